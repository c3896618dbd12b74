"""Judge biclustering algorithms by how well their genes classify held-out patients.

The public names are listed in __init__.pyi. Each is imported on first use, so that a plugin or
`--help` pays only for what it touches.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
