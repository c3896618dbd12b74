"""Turning the names, paths and objects that users give into datasets."""

import copy
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from benchsuite.core.bicluster import Bicluster
from benchsuite.core.dataset import UNLABELLED, Dataset
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.core.protocol import Scale
from benchsuite.data.align import TrainingGenes
from benchsuite.data.readers.options import OFF, LabelUse, ReadOptions
from benchsuite.data.scale import with_undetected_missing
from benchsuite.registry.plugin import Call, Plugin
from benchsuite.registry.registry import Registry

if TYPE_CHECKING:
    from anndata import AnnData
    from pandas import DataFrame

DatasetLike: TypeAlias = "str | Path | Dataset | DataFrame | AnnData | ArrayLike | tuple[Any, Any]"
Files: TypeAlias = str | Path | Sequence[str | Path]


_MOST_SWEPT = 2_000  # datasets


class Named(NamedTuple):
    """One of the datasets that a name or a sweep stands for."""

    text: str
    call: Call
    sweep: str | None  # the text of the sweep that it belongs to


class Loaded(NamedTuple):
    """A dataset, and how it was asked for."""

    dataset: Dataset
    source: str | None  # the name or path that loads it again; None if it is held in memory
    sweeps: Mapping[str, dict[str, Any]] = {}  # its values of the parameters of each
    excluded: Sequence[str] = ()  # the classes that --exclude-class took out of it
    n_test: int = 0  # how many of its last samples are an external test set


def load_datasets(
    registry: Registry,
    source: Any,
    reading: ReadOptions,
    use: LabelUse = "needed",
    genes: Sequence[str] = (),
) -> Iterator[Loaded]:
    """Load the datasets that a name, suite, sweep, path or object stands for.

    `use` and `genes` are for `read_dataset`.
    """
    if is_registered(registry, source):
        for named in expanded(registry, source):
            yield from _registered(registry, named, reading)
    elif isinstance(source, Dataset):
        dataset = _with_options(source, reading, source.name, reading.scale or source.scale)
        yield Loaded(with_undetected_missing(dataset), None)
    else:
        from benchsuite.data.readers.assembly import read_dataset  # which loads pandas

        path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        source = source if path is None else _existing(registry, path)
        yield Loaded(read_dataset(source, reading, use, genes), path)


def load_one(
    registry: Registry,
    source: Any,
    reading: ReadOptions,
    use: LabelUse = "needed",
    genes: Sequence[str] = (),
) -> Dataset:
    """Load one dataset. A suite is refused."""
    has_own_labels = is_registered(registry, source) or isinstance(source, Dataset)
    if use == "optional" and has_own_labels and reading.labels is not None:
        raise InputError("--labels is for files and tables; this dataset has its own.")
    loaded = load_datasets(registry, source, reading, use, genes)
    first, second = next(loaded, None), next(loaded, None)
    if first is None or second is not None:
        example = f", such as {first.dataset.name!r}" if first else ""
        raise InputError(f"{source!r} is a suite. Choose one of its datasets{example}.")
    return first.dataset


def load_new_samples(
    registry: Registry, source: Any, training: TrainingGenes, reading: ReadOptions, use: LabelUse
) -> Dataset:
    """Load samples for a model. A bare array has the model's genes, in their order."""
    genes = training.genes.tolist()
    if isinstance(source, str | os.PathLike | Dataset | tuple):
        return load_one(registry, source, reading, use, genes)
    if hasattr(source, "obs") or hasattr(source, "columns"):
        return load_one(registry, source, reading, use, genes).replace(name="new")
    new = load_one(registry, source, replace(reading, samples_in="rows"), use)
    if len(new.genes) != len(genes):
        raise InputError(
            f"An array needs the {len(genes):,} genes of {training.name}, in order, "
            f"and not {len(new.genes):,}. To name its genes, make it a DataFrame."
        )
    return new.replace(genes=genes, name="new")


def brings_labels(registry: Registry, source: Any) -> bool:
    """Tell whether a source has labels of its own, so that `--labels` is not for it."""
    return is_registered(registry, source) or isinstance(source, Dataset | tuple)


def is_registered(registry: Registry, source: Any) -> bool:
    """Tell whether a source names a plugin's dataset or suite."""
    if not isinstance(source, str):
        return False
    name = source.partition("(")[0].strip()
    return name in registry.named("dataset") and (name == source or not os.path.isfile(source))  # noqa: PTH113


def _existing(registry: Registry, source: str) -> Path:
    """Return the path of a file, or explain that there is no such file or dataset."""
    path = Path(source).expanduser()
    if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return path
    if path.suffix.lstrip(".").isalnum() or len(path.parts) > 1:
        raise InputError(f"There is no file {source!r}.")
    raise unknown("dataset", source.partition("(")[0], registry.named("dataset"))


def expanded(registry: Registry, text: str) -> list[Named]:
    """List the datasets of a sweep, one for each combination of the lists in its parameters."""
    text = text.strip()
    calls = registry.calls("dataset", text)
    if len(calls) == 1:
        return [Named(text, calls[0], None)]
    if len(calls) > _MOST_SWEPT:
        raise InputError(f"A sweep can have {_MOST_SWEPT:,} datasets; this has {len(calls):,}.")
    return [Named(call.text, call, text) for call in calls]


def suites_within(registry: Registry, datasets: Collection[str]) -> dict[str, list[str]]:
    """List the members of each built-in suite that lies wholly among some datasets."""
    return {
        name: list(members(registry, name))
        for name, plugin in registry.named("dataset").items()
        if _is_suite(plugin) and all(member in datasets for member in members(registry, name))
    }


def members(registry: Registry, text: str) -> Iterator[str]:
    """Name the datasets of a sweep or a built-in suite, and load none."""
    for each in expanded(registry, text):
        if _is_suite(each.call.plugin):
            yield from (name for member in each.call() for name in members(registry, member))
        else:
            yield each.text


def _is_suite(plugin: Plugin) -> bool:
    return plugin.is_built_in and plugin.returns in (list[str], "list[str]")


def _registered(registry: Registry, named: Named, reading: ReadOptions) -> Iterator[Loaded]:
    text, call, sweep = named
    loaded = call.load()
    if isinstance(loaded, Dataset):
        sweeps = {sweep: {key: call.arguments[key] for key in call.tuned}} if sweep else {}
        scale = loaded.scale or reading.scale  # so that files can be run beside it with theirs
        yield Loaded(_with_options(loaded, reading, text, scale), text, sweeps)
    elif isinstance(loaded, Sequence) and all(isinstance(name, str) for name in loaded):
        for name in loaded:
            yield from load_datasets(registry, name, reading)
    else:
        raise InputError(f"{call.title} must return a Dataset or a list of dataset names.")


def _with_options(
    dataset: Dataset, reading: ReadOptions, name: str, scale: Scale | None
) -> Dataset:
    """Give a dataset its name and scale, and any groups and batches that the user chose."""
    dataset = copy.copy(dataset)
    dataset.name, dataset.scale = name, scale
    given = {"groups": ("--groups", reading.groups), "batches": ("--batch", reading.batch)}
    changes = {
        field: _per_sample(dataset, option, value)
        for field, (option, value) in given.items()
        if value is not None
    }
    return dataset.replace(**changes) if changes else dataset


def _per_sample(dataset: Dataset, option: str, value: Any) -> Any:
    if not isinstance(value, str):
        has_ids = hasattr(value, "reindex") and set(value.index) >= set(dataset.samples)
        return value.reindex(dataset.samples) if has_ids else value
    if value == OFF:
        return None
    columns = {column.casefold(): values for column, values in dataset.covariates.items()}
    if value.casefold() not in columns:
        has = f"only {listing(dataset.covariates)}" if columns else "no columns"
        raise InputError(f"{option} names the column {value!r}, but {dataset.name} has {has}.")
    return columns[value.casefold()]


def without_classes(dataset: Dataset, excluded: Sequence[str]) -> Dataset:
    """Leave out some classes' samples."""
    kept = ~np.isin(dataset.y, excluded)
    if kept.all():
        return dataset
    if not kept.any():
        raise InputError(f"--exclude-class leaves no sample in {dataset.name}.")
    position = kept.cumsum() - 1
    planted = {
        label: [Bicluster(b.genes, position[b.samples[kept[b.samples]]]) for b in truth]
        for label, truth in (dataset.planted or {}).items()
        if label not in excluded
    }
    return dataset.subset(samples=kept).replace(planted=planted or None)


def require_classes(names: Sequence[str], datasets: Sequence[Dataset]) -> None:
    """Refuse to exclude a class that none of the datasets has."""
    classes = sorted({label for dataset in datasets for label in dataset.y.tolist()})
    if names and classes == [UNLABELLED]:
        raise InputError(
            f"--exclude-class needs classes, and {datasets[0].name} has none. Name their column "
            "with --labels or --label-column, or leave samples out with --ignore."
        )
    if absent := set(names) - set(classes):
        raise unknown("class", min(absent), classes)
