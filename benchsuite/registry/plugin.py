"""One registered callable, one choice of its parameters, and a hash that changes with its code."""

import hashlib
import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from math import prod
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from benchsuite.core.errors import InputError, unknown

SUPPLIED = ("rng", "data_scale")  # by the harness, so not parameters
_MOST_SETTINGS = 10_000


def require_small_grid(name: str, *axes: Sized) -> None:
    """Refuse a grid of too many settings, before it is built."""
    if (size := prod(map(len, axes))) > _MOST_SETTINGS:
        raise InputError(
            f"The lists in {name} make {size:,} combinations, and the limit is {_MOST_SETTINGS:,}."
        )


@dataclass(frozen=True)
class Provider:
    """A distribution or file that registers plugins. `sources` are its files and folders."""

    name: str
    version: str = ""
    sources: tuple[Path, ...] = ()


@dataclass(frozen=True, eq=False)
class Plugin:
    """A registered callable, of a kind such as biclusterer or dataset."""

    kind: str
    name: str
    function: Callable[..., Any]
    provider: Provider

    @cached_property
    def _signature(self) -> Mapping[str, inspect.Parameter]:
        return dict(inspect.signature(self.function).parameters)

    @cached_property
    def is_built_in(self) -> bool:
        """Whether it comes with benchsuite, whose tests then vouch for how it treats its input."""
        return self.provider.name == "benchsuite" and bool(self.provider.version)

    @property
    def is_told_classes(self) -> bool:
        """Whether it is a biclusterer that is given the labels too, as a ceiling for the others."""
        return getattr(self.function, "is_told_classes", False)

    @property
    def returns(self) -> Any:
        """The annotation of what it returns."""
        return getattr(self.function, "__annotations__", {}).get("return")

    def takes(self, argument: str) -> bool:
        """Tell whether the callable has an argument of this name."""
        return argument in self._signature

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """Each parameter's default, which is `inspect.Parameter.empty` if it has none."""
        # A factory, such as an estimator class, gets no positional arguments from the harness.
        factory = self.kind in ("classifier", "preprocessor", "dataset")
        return {
            name: p.default
            for name, p in self._signature.items()
            if name not in SUPPLIED
            and (p.kind is p.KEYWORD_ONLY or (factory and p.kind is p.POSITIONAL_OR_KEYWORD))
        }

    @property
    def summary(self) -> str:
        """The first line of its docstring."""
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def citation(self) -> str:
        """The paragraph of its docstring that starts with "Cite: "."""
        found = re.search(
            r"^Cite: (.+?)(\n\n|\Z)", inspect.getdoc(self.function) or "", re.M | re.S
        )
        return " ".join(found[1].split()) if found else ""

    def grid(self, arguments: Mapping[str, Any]) -> list["Call"]:
        """Make one call for each combination of the values given as lists, in the order typed."""
        axes = {key: v if isinstance(v, list) else [v] for key, v in arguments.items()}
        for key, values in axes.items():
            self._check(key, values)
        for key, default in self.parameters.items():
            if default is inspect.Parameter.empty and key not in arguments:
                raise InputError(f"{self.name} needs a value: write {self.name}({key}=...).")
        require_small_grid(self.name, *axes.values())
        tuned = tuple(key for key, values in axes.items() if len(values) > 1)
        return [
            Call(self, dict(zip(axes, values, strict=True)), tuned)
            for values in product(*axes.values())
        ]

    def _check(self, key: str, values: list[Any]) -> None:
        takes_any = any(p.kind is p.VAR_KEYWORD for p in self._signature.values())
        if self.takes(key) and key not in (*self.parameters, *SUPPLIED):
            raise InputError(f"{key} is not keyword-only: put `*,` before it in {self.name}.")
        if key in SUPPLIED or (key not in self.parameters and not takes_any):
            raise unknown(f"parameter of {self.name}:", key, self.parameters)
        if not values:
            raise InputError(f"The grid for {key} in {self.name} is empty.")
        # Any text is true, so a quoted 'False' would silently switch an option on.
        default = self.parameters.get(key)
        if isinstance(default, int | float) and any(isinstance(v, str) for v in values):
            if isinstance(default, bool):
                raise InputError(f"{key} in {self.name} must be True or False, without quotes.")
            if self._signature[key].annotation in (int, float, "int", "float"):
                raise InputError(f"{key} in {self.name} must be a number, without quotes.")


@dataclass(frozen=True, eq=False)
class Call:
    """A plugin with values for its parameters. `tuned` names those that a grid varies."""

    plugin: Plugin
    arguments: Mapping[str, Any]
    tuned: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.plugin.name

    @property
    def text(self) -> str:
        """The call as it would be typed."""
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.arguments.items())
        return f"{self.name}({arguments})" if arguments else self.name

    @cached_property
    def key(self) -> str:
        """Text that is the same for calls that do the same work, however they were typed."""
        defaults = self.plugin.parameters
        changed = [
            f"{key}={value!r}"
            for key, value in sorted(self.arguments.items())
            if key not in defaults or repr(value) != repr(defaults[key])
        ]
        return f"{self.name}({', '.join(changed)})" if changed else self.name

    def __call__(self, *inputs: Any, **supplied: Any) -> Any:
        return self.plugin.function(*inputs, **self.arguments, **supplied)

    @property
    def title(self) -> str:
        """How a message names it."""
        return f"The {self.plugin.kind} {self.name!r} (from {self.plugin.provider.name})"

    def load(self) -> Any:
        """Call a plugin that loads data. Any failure becomes a message that names it."""
        try:
            return self()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"{self.title} did not load: {cause}") from error


def fingerprints(plugins: Iterable[Plugin]) -> dict[Plugin, str]:
    """Hash each plugin's source, and any script that it runs."""
    by_provider: dict[Provider, bytes] = {}
    hashes = {}
    for plugin in plugins:
        if plugin.provider not in by_provider:
            by_provider[plugin.provider] = _hash_files(plugin.provider.sources)
        digest = hashlib.sha256(by_provider[plugin.provider])
        # An adapter names the program and the scripts that it runs.
        words = getattr(plugin.function, "command", ())
        digest.update(_hash_files(map(Path, filter(os.path.isfile, words))))
        if not plugin.provider.sources:
            for part in _parts(plugin.function, {}):
                digest.update(part)
        hashes[plugin] = digest.hexdigest()[:16]
    return hashes


def _hash_files(sources: Iterable[Path]) -> bytes:
    digest = hashlib.sha256()
    for source in sources:
        for path in sorted(source.rglob("*.py")) if source.is_dir() else [source]:
            digest.update(path.read_bytes())
    return digest.digest()


def _parts(value: Any, seen: dict[int, object]) -> Iterator[bytes]:
    """Yield the code of a function that has no file, and the values that it refers to."""
    if isinstance(value, FunctionType | Mapping | list):
        if id(value) in seen:
            return
        seen[id(value)] = value  # held, so that its id is not used again
    inner: Iterable[Any] = ()
    if isinstance(value, FunctionType):
        used = inspect.getclosurevars(value)
        own = {
            name: item
            for name, item in used.globals.items()
            if not callable(item) or getattr(item, "__module__", None) == value.__module__
        }
        defaults = value.__defaults__, value.__kwdefaults__
        inner = value.__code__, defaults, sorted(used.nonlocals.items()), sorted(own.items())
    elif isinstance(value, CodeType):
        yield value.co_code
        inner = value.co_consts, value.co_names
    elif isinstance(value, partial):
        inner = value.func, value.args, value.keywords
    elif isinstance(value, Mapping):
        inner = value.items()
    elif isinstance(value, list | tuple):
        inner = value
    elif hasattr(value, "__array_interface__"):
        yield value.tobytes()
    else:
        yield re.sub(r" at 0x\w+", "", repr(value)).encode()
    for item in inner:
        yield from _parts(item, seen)
