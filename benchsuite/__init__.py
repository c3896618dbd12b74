"""Judge biclustering algorithms by how well their genes classify held-out patients.

Names are imported on first use, so that a plugin or `--help` pays only for what it touches.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchsuite.adapters.environment import from_environment as from_environment
    from benchsuite.adapters.program import from_program as from_program
    from benchsuite.adapters.sklearn import from_sklearn as from_sklearn
    from benchsuite.api.discover import Discovery as Discovery
    from benchsuite.api.discover import apply as apply
    from benchsuite.api.discover import discover as discover
    from benchsuite.api.discover import load_discovery as load_discovery
    from benchsuite.api.predict import markers as markers
    from benchsuite.api.predict import predict as predict
    from benchsuite.api.run import load_dataset as load_dataset
    from benchsuite.api.run import load_results as load_results
    from benchsuite.api.run import run as run
    from benchsuite.core.arrays import Indices as Indices
    from benchsuite.core.arrays import Labels as Labels
    from benchsuite.core.arrays import Matrix as Matrix
    from benchsuite.core.bicluster import Bicluster as Bicluster
    from benchsuite.core.dataset import Dataset as Dataset
    from benchsuite.core.errors import DownloadError as DownloadError
    from benchsuite.core.errors import InputError as InputError
    from benchsuite.core.hooks import Evaluation as Evaluation
    from benchsuite.core.hooks import hookimpl as hookimpl
    from benchsuite.core.kernel import kernel as kernel
    from benchsuite.estimator import BiclusterClassifier as BiclusterClassifier
    from benchsuite.reports.results import Results as Results
    from benchsuite.storage.references import update_reference as update_reference

_MODULES = {
    "Bicluster": "core.bicluster",
    "BiclusterClassifier": "estimator",
    "Dataset": "core.dataset",
    "Discovery": "api.discover",
    "DownloadError": "core.errors",
    "Evaluation": "core.hooks",
    "Indices": "core.arrays",
    "InputError": "core.errors",
    "Labels": "core.arrays",
    "Matrix": "core.arrays",
    "Results": "reports.results",
    "apply": "api.discover",
    "discover": "api.discover",
    "load_discovery": "api.discover",
    "from_environment": "adapters.environment",
    "from_program": "adapters.program",
    "from_sklearn": "adapters.sklearn",
    "hookimpl": "core.hooks",
    "kernel": "core.kernel",
    "load_dataset": "api.run",
    "load_results": "api.run",
    "markers": "api.predict",
    "predict": "api.predict",
    "run": "api.run",
    "update_reference": "storage.references",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'benchsuite' has no attribute {name!r}")
    return getattr(import_module(f"benchsuite.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
