"""Ways to turn other people's algorithms into biclusterers, and what those ways share."""

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature
from typing import Any

from benchsuite.core.bicluster import Bicluster

Biclusterer = Callable[..., list[Bicluster]]

SEED_LIMIT = 2**31  # R's set.seed and C's int take nothing larger
_OUTPUT_SHOWN = 4000  # characters, from the end


def declare(
    function: Biclusterer, name: str, doc: str, defaults: Mapping[str, Any], *, seeded: bool
) -> Biclusterer:
    """Wrap `function`, which then gets every parameter in `defaults`, and `rng` if `seeded`."""
    parameters = [Parameter("X", Parameter.POSITIONAL_OR_KEYWORD)]
    parameters += [
        Parameter(key, Parameter.KEYWORD_ONLY, default=defaults[key]) for key in defaults
    ]
    if seeded:
        parameters.append(Parameter("rng", Parameter.KEYWORD_ONLY))
    signature = Signature(parameters)

    def biclusterer(*args: Any, **kwargs: Any) -> list[Bicluster]:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        return function(**call.arguments)

    biclusterer.__name__ = biclusterer.__qualname__ = name
    biclusterer.__doc__ = doc
    vars(biclusterer)["__signature__"] = signature
    return biclusterer


def with_output(fault: str, output: str) -> str:
    """Add the end of what a process printed to a message."""
    end = output.strip()[-_OUTPUT_SHOWN:]
    return f"{fault}:\n{end}" if end else fault
