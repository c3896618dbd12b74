"""The options of a run: as keywords of `benchsuite.run`, as flags, or in a study file."""

import os
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, get_args

from msgspec import convert

from benchsuite.core.errors import InputError, flag, unknown
from benchsuite.core.protocol import (
    COHORT_FOLDS,
    NO_PREPROCESSING,
    Align,
    Features,
    LeaveOneOut,
    Protocol,
    ScopeName,
)
from benchsuite.data.readers.options import ReadOptions
from benchsuite.registry.methods import DEFAULT_DISTANCE, DEFAULT_STRATEGY

READING = [f.name for f in fields(ReadOptions)]
DEFAULT_DATASETS = ("starter",)
DEFAULT_METHODS = {
    "class": ("mnd", "msb", "mnd+msb", "s2n-knn", "all-genes", "majority"),
    "cohort": ("strata", "pca", "k-means", "las", "svm", "majority"),
}
IN_MEMORY = "<in memory>"  # stands for an object in a command

_REPEATABLE = ("distance", "strategy", "preprocess", "plugin", "exclude_class", "adjust")
_CHOICES = {
    "scope": get_args(ScopeName),
    "leave_one_out": get_args(LeaveOneOut),
    "features": get_args(Features),
    "align": get_args(Align),
}
_LIMITS = {
    "seed": (0, 2**63 - 2**10),
    "repeats": (1, 1_000),
    "random_controls": (0, 10_000),
    "permutations": (0, 1_000_000),
    "folds": (2, 100_000),
    "max_biclusters": (1, 1_000),
    "gene_budget": (1, 1_000_000),
    "jobs": (1, 1_024),
    "resamples": (0, 1_000),
}
_UNRECORDED = ("reading", "out", "resume", "quiet", "isolate", "scheduler")
_DEFAULT = Protocol()


@dataclass(frozen=True)
class Options:
    """Every option, checked. `benchsuite.run` explains each."""

    # What is computed.
    scope: ScopeName = _DEFAULT.scope
    features: Features | None = None
    leave_one_out: LeaveOneOut | None = None
    folds: int | None = None
    test: Any = None
    test_labels: Any = None
    align: Align | None = None
    distance: tuple[str, ...] = (DEFAULT_DISTANCE,)
    strategy: tuple[str, ...] = (DEFAULT_STRATEGY,)
    classifier: str | None = None
    preprocess: tuple[str, ...] = ()
    max_biclusters: int = _DEFAULT.max_biclusters
    gene_budget: int = _DEFAULT.gene_budget
    plugin: tuple[str | Path, ...] = ()
    exclude_class: tuple[str, ...] = ()
    seed: int = _DEFAULT.seed
    repeats: int = _DEFAULT.repeats
    random_controls: int = _DEFAULT.random_controls
    permutations: int = _DEFAULT.permutations
    gene_sets: str | Path | None = None
    rank_by: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    # Where and how, which changes no result.
    jobs: int | None = None
    timeout: float | None = None
    scheduler: str | None = None
    isolate: bool = False
    out: str | Path | None = None
    resume: bool = False
    quiet: bool = False

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Check some keywords. None is the default; a repeatable one takes one value or more."""
        own = [f.name for f in fields(cls) if f.name != "reading"]
        given = {}
        for key, value in keywords.items():
            if key not in own + READING:
                raise unknown("option", key, own + READING)
            if key in _REPEATABLE:
                value = tuple(as_list(value)) or None
            if value is not None:
                given[key] = _checked(key, value)
        reading = ReadOptions(**{key: given.pop(key) for key in READING if key in given})
        return cls(**given, reading=reading)

    @classmethod
    def among(cls, arguments: Mapping[str, Any], **fixed: Any) -> Self:
        """Check the options among a public function's `locals()`, with those in its `**reading`."""
        keywords = {f.name: arguments[f.name] for f in fields(cls) if f.name in arguments}
        reading = keywords.pop("reading")
        return cls.from_keywords(keywords | reading | fixed)

    @property
    def recorded(self) -> dict[str, Any]:
        """The options that a record keeps, as plain values."""
        given = vars(self) | vars(self.reading)
        return {key: _plain(value) for key, value in given.items() if key not in _UNRECORDED}

    def command(self, *words: Any) -> str:
        """Spell the command that starts with these words, and has these options as flags."""
        spelt = [str(word) if isinstance(word, str | os.PathLike) else IN_MEMORY for word in words]
        defaults = type(self)().recorded
        for key, value in self.recorded.items():
            if value != defaults[key] and key != "jobs":
                for item in as_list(value):
                    spelt += [flag(key)] if item is True else [flag(key), str(item)]
        return shlex.join(["benchsuite", *spelt])

    def __post_init__(self) -> None:
        has_rule = (self.distance, self.strategy) != (Options.distance, Options.strategy)
        budgets = self.max_biclusters, self.gene_budget
        has_budget = budgets != (Options.max_biclusters, Options.gene_budget)
        if self.folds and self.leave_one_out:
            raise InputError(
                "--folds and --leave-one-out are different ways to split: give only one."
            )
        if self.test_labels is not None and self.test is None:
            raise InputError("--test-labels needs --test.")
        if self.resume and self.out is None:
            raise InputError("--resume needs --out, the folder of the run to complete.")
        if NO_PREPROCESSING in self.preprocess and len(self.preprocess) > 1:
            raise InputError(f"--preprocess {NO_PREPROCESSING} cannot be combined with a step.")
        if has_rule and self.scope == "cohort":
            raise InputError(
                "--distance and --strategy belong to the class scope. With --scope cohort, "
                "--classifier changes the rule."
            )
        if has_budget and self.scope == "class":
            raise InputError("--max-biclusters and --gene-budget need --scope cohort.")
        if self.features == "membership" and self.scope == "class":
            raise InputError("--features membership needs --scope cohort.")

    @property
    def protocol(self) -> Protocol:
        """The options that decide what the numbers mean, with the scope's defaults filled in."""
        folds, is_cohort = self.folds, self.scope == "cohort"
        if is_cohort and not self.leave_one_out:
            folds = folds or COHORT_FOLDS
        filled_in: dict[str, Any] = {
            "leave_one_out": None if folds else self.leave_one_out or "balanced",
            "folds": folds,
            "has_test_set": self.test is not None,
            "align": self.align or "none",
            "features": (self.features or "membership") if is_cohort else _DEFAULT.features,
            "preprocess": tuple(step.strip() for step in self.preprocess),
        }
        return convert(vars(self) | filled_in, Protocol)


@dataclass(frozen=True)
class DiscoveryOptions(Options):
    """The options of `discover` and `apply`, which explain those that a run lacks."""

    scope: ScopeName = "cohort"
    subtypes: str | int = "auto"
    survival: str | Sequence[str] | None = None
    adjust: tuple[str, ...] = ()
    resamples: int = 10

    @property
    def recorded(self) -> dict[str, Any]:
        """The same, with the two columns of follow-up in one value, as their flag takes them."""
        return super().recorded | {"survival": ",".join(map(str, as_list(self.survival))) or None}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if isinstance(value, str | int | float | None) else IN_MEMORY


def as_list(value: Any) -> list[Any]:
    """Make a list of no value, one value or several."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def _checked(key: str, value: Any) -> Any:
    """Refuse a value that is of the wrong kind or past its limit."""
    if key in _LIMITS:
        least, most = _LIMITS[key]
        if not isinstance(value, Integral) or not least <= int(value) <= most:
            raise InputError(
                f"{flag(key)} must be a whole number from {least} to {most:,}, not {value!r}."
            )
        return int(value)
    if key in _CHOICES and value not in _CHOICES[key]:
        raise unknown(flag(key), str(value), _CHOICES[key])
    if key == "timeout":
        if not isinstance(value, Real) or not 0 < float(value) < 1e7:
            raise InputError(f"--timeout must be a number of seconds above 0, not {value!r}.")
        return float(value)
    if key in ("distance", "strategy", "preprocess", "classifier"):
        if not all(isinstance(text, str) for text in as_list(value)):
            raise InputError(
                f"{key} is given by name. Register a function of your own as a plugin."
            )
        if key == "classifier" and not isinstance(value, str):
            raise InputError("Give one classifier.")
    return tuple(map(str, value)) if key == "exclude_class" else value


_MAY_BE_PATHS = ("datasets", "plugin", "labels", "test", "test_labels", "gene_sets")


def read_study(path: Path) -> dict[str, Any]:
    """Read a study file as keywords for `benchsuite.run`. Its paths are relative to it."""
    if path.suffix.lower() != ".toml":
        raise InputError(f"A study is a .toml file. For a dataset, write: -d {path}")
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the study {str(path)!r}: {error}") from None
    if not document:
        raise InputError(f'The study {str(path)!r} is empty. Give it, say: methods = ["mnd"]')
    study = {key.replace("-", "_"): value for key, value in document.items()}
    for singular in ("dataset", "method"):
        if singular in study:
            raise InputError(f"{path}: the key is {singular}s, not {singular}.")
    if "methods" in study:
        study["methods"] = [_method(method, path) for method in as_list(study["methods"])]
    for key in study.keys() & _MAY_BE_PATHS:
        located = [_beside(path, value) for value in as_list(study[key])]
        study[key] = located if isinstance(study[key], list) else located[0]
    if "out" in study:
        study["out"] = path.parent / str(study["out"])
    return study


def _method(method: Any, path: Path) -> Any:
    """Turn a table with a name and parameters into the typed form."""
    if not isinstance(method, dict):
        return method
    if "name" not in method:
        raise InputError(f"{path}: each [[methods]] table needs a name.")
    arguments = ", ".join(f"{key}={value!r}" for key, value in method.items() if key != "name")
    return f"{method['name']}({arguments})" if arguments else method["name"]


def _beside(path: Path, value: Any) -> Any:
    """Locate a value beside the study file, if it names a file there."""
    return (
        str(path.parent / value)
        if isinstance(value, str) and (path.parent / value).is_file()
        else value
    )
