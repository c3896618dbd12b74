"""Sweeps and grids: a generator of datasets, or a method, with lists for some of its parameters."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from benchsuite.core.records import Manifest

_SIZES = ("n_genes", "n_samples", "class_size", "n_classes")
_LONGEST_NAME = 40  # characters; a longer one is shortened where that can be done
_NEXT_ARGUMENT = re.compile(r",\s*(?=[\w.-]+=)")


class Sweep(NamedTuple):
    """A sweep as it is drawn: one parameter along the axis, and a panel for each of the others."""

    text: str
    parameter: str
    # The other parameters' values, as text -> this one's value -> the datasets, one for each seed.
    panels: dict[str, dict[Any, list[str]]]

    @property
    def is_of_size(self) -> bool:
        """Whether the parameter along the axis is a size of the data."""
        return self.parameter in _SIZES


def conditions(manifest: Manifest) -> dict[str, list[str]]:
    """Group the datasets by condition. Those of a sweep that differ only by seed share one.

    Any other dataset is a condition of its own. Tests across datasets count conditions.
    """
    shared_names: dict[str, str] = {}
    for members in manifest.sweeps.values():
        first_with: dict[str, str] = {}
        for dataset, values in members.items():
            if "seed" in values:
                first = first_with.setdefault(_setting(values, "seed"), dataset)
                shared_names[dataset] = _without_seed(first)
    grouped: dict[str, list[str]] = {}
    for dataset in manifest.datasets:
        grouped.setdefault(shared_names.get(dataset, dataset), []).append(dataset)
    return {
        name if others else first: [first, *others] for name, (first, *others) in grouped.items()
    }


def drawable(manifest: Manifest) -> Iterator[Sweep]:
    """Yield the sweeps in which something other than the seed varies among the datasets at hand."""
    for text, all_members in manifest.sweeps.items():
        members = {name: all_members[name] for name in manifest.datasets if name in all_members}
        varied = [
            parameter
            for parameter in next(iter(members.values()), ())
            if parameter != "seed" and len({str(each[parameter]) for each in members.values()}) > 1
        ]
        if not varied:
            continue
        numeric = [
            parameter
            for parameter in varied
            if all(type(each[parameter]) in (int, float) for each in members.values())
        ]
        parameter = (numeric or varied)[0]
        panels: dict[str, dict[Any, list[str]]] = {}
        for dataset, values in members.items():
            panel = panels.setdefault(_setting(values, "seed", parameter), {})
            position = values[parameter] if numeric else str(values[parameter])
            panel.setdefault(position, []).append(dataset)
        yield Sweep(text, parameter, panels)


def arguments(text: str) -> dict[str, str]:
    """Split `k=3, n=[1, 2]` into each parameter's value, as it was typed."""
    pairs = (part.partition("=") for part in _NEXT_ARGUMENT.split(text))
    return {name: value for name, _, value in pairs}


def short_method_names(methods: Iterable[str]) -> dict[str, str]:
    """Give each method's name for tables and figures: a long grid loses its values, `m(k=[…])`."""
    names = {
        method: re.sub(r"=\s*\[[^][]*\]", "=[…]", method) if len(method) > _LONGEST_NAME else method
        for method in methods
    }
    n_sharing, seen = Counter(names.values()), Counter[str]()
    for method, short in names.items():
        if n_sharing[short] > 1:
            seen[short] += 1
            names[method] = f"{short} #{seen[short]}"
    return names


def short_dataset_names(datasets: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """Shorten each dataset's, or sweep's, name for tables and figures, and say what is left out.

    Long calls of one generator lose the arguments that most of them share.
    """
    names = {dataset: dataset for dataset in datasets}
    calls: dict[str, dict[str, dict[str, str]]] = {}
    for dataset in names:
        if len(dataset) > _LONGEST_NAME and (call := re.fullmatch(r"([\w-]+)\((.+)\)", dataset)):
            calls.setdefault(call[1], {})[dataset] = arguments(call[2])
    left_out = []
    for generator, members in calls.items():
        counts = Counter(pair for given in members.values() for pair in given.items())
        usual = [
            (name, value)
            for (name, value), count in counts.items()
            if count > max(1, len(members) / 2) and all(name in given for given in members.values())
        ]
        for dataset, given in members.items():
            names[dataset] = _call(generator, (pair for pair in given.items() if pair not in usual))
        if usual:
            left_out.append(_call(generator, usual))
    if len(set(names.values())) < len(names):
        return {dataset: dataset for dataset in names}, []
    return names, left_out


def _call(generator: str, pairs: Iterable[tuple[str, str]]) -> str:
    return f"{generator}({', '.join(f'{name}={value}' for name, value in pairs)})"


def _setting(values: Mapping[str, Any], *left_out: str) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items() if name not in left_out)


def _without_seed(dataset: str) -> str:
    return re.sub(r",\s*seed=\d+|(?<=\()seed=\d+(,\s*)?", "", dataset).removesuffix("()")
