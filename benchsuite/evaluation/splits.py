"""The ways to split samples into those that are trained on and those that are predicted.

`codes` numbers each sample's class, and `units` the samples that must stay together.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchsuite.core.arrays import Indices
from benchsuite.core.errors import InputError, listing
from benchsuite.core.protocol import COHORT_FOLDS
from benchsuite.data.units import unit_values
from benchsuite.model.fold import Split
from benchsuite.model.problem import Problem


class SeededSplit(NamedTuple):
    """A split, and the seeds that methods are run with on it."""

    split: Split
    seeds: tuple[int, ...]


def balanced_leave_one_out(codes: Indices, units: Indices) -> Iterator[Split]:
    """Leave out one unit of every class at a time, so that class sizes say nothing of its label.

    Smaller classes start over, and a unit is predicted the first time that it is left out.
    """
    strata, unit_of = unit_values(codes, units)
    places = np.empty(len(strata), dtype=np.intp)
    for stratum in np.unique(strata):
        places[strata == stratum] = np.arange(np.count_nonzero(strata == stratum))
    place, class_size = places[unit_of], np.bincount(strata)[strata][unit_of]
    for k in range(class_size.max()):
        yield Split(np.flatnonzero(place != k % class_size), np.flatnonzero(place == k))


def plain_leave_one_out(codes: Indices, units: Indices) -> Iterator[Split]:
    """Leave out one unit at a time, as in the papers."""
    # Class by class, so that consecutive training sets differ little.
    for unit in dict.fromkeys(units[np.argsort(codes, kind="stable")].tolist()):
        yield Split(np.flatnonzero(units != unit), np.flatnonzero(units == unit))


def stratified_folds(codes: Indices, units: Indices, k: int, seed: int) -> Iterator[Split]:
    """Draw `k` folds, or as many as the largest class has units."""
    from sklearn.model_selection import StratifiedKFold

    strata, unit_of = unit_values(codes, units)
    k = min(k, np.bincount(strata).max())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splitter = StratifiedKFold(k, shuffle=True, random_state=seed % 2**32)
        folds = list(splitter.split(strata, strata))
    for _, tested_units in folds:
        is_tested = np.isin(unit_of, tested_units)
        yield Split(np.flatnonzero(~is_tested), np.flatnonzero(is_tested))


def thirds(codes: Indices, units: Indices, rng: np.random.Generator) -> Iterator[Split]:
    """Deal each class's units into three folds at random, without loading scikit-learn."""
    strata, unit_of = unit_values(codes, units)
    third_of_unit = np.empty(len(strata), dtype=np.intp)
    third_of_unit[np.lexsort((rng.random(len(strata)), strata))] = np.arange(len(strata)) % 3
    for is_tested in third_of_unit[unit_of] == np.arange(3)[:, None]:
        yield Split(np.flatnonzero(~is_tested), np.flatnonzero(is_tested))


def protocol_splits(problem: Problem, codes: Indices, rows: Indices, seed: int) -> list[Split]:
    """Split some samples by the protocol's scheme: all for scoring, or a fold's for tuning."""
    protocol, codes, units = problem.protocol, codes[rows], problem.units[rows]
    if protocol.folds:
        splits = stratified_folds(codes, units, protocol.folds, seed)
    elif protocol.leave_one_out == "plain":
        splits = plain_leave_one_out(codes, units)
    else:
        splits = balanced_leave_one_out(codes, units)
    return [Split(rows[split.train], rows[split.test]) for split in splits]


def outer_splits(problem: Problem, codes: Indices) -> list[SeededSplit]:
    """List the splits that are scored. K-fold is drawn anew for each seed; other splits are not."""
    protocol, rows = problem.protocol, problem.training_rows
    if protocol.has_test_set:
        return [SeededSplit(Split(rows, problem.scored_rows), protocol.seeds)]
    seed_sets = [(seed,) for seed in protocol.seeds] if protocol.folds else [protocol.seeds]
    return [
        SeededSplit(split, seeds)
        for seeds in seed_sets
        for split in protocol_splits(problem, codes, rows, seeds[0])
    ]


def require_enough_samples(problem: Problem, *, tuning: bool) -> None:
    """Refuse a problem unless every class keeps two units in every fold, inner folds included."""
    name, classes, protocol = problem.dataset.name, problem.classes, problem.protocol
    if len(classes) < 2:
        raise InputError(f"{name} has only one class, {listing(classes)}; it needs two.")
    sizes, needed = _class_sizes(problem, problem.training_rows), 4 if tuning else 3
    if small := classes[sizes < needed].tolist():
        counts = [f"{c!r} has {n}" for c, n in zip(small, sizes[sizes < needed], strict=True)]
        rest = f" and {len(small) - 8} more have too few" if len(small) > 8 else ""
        raise InputError(
            f"{name}: every class needs {needed} distinct samples"
            f"{' when tuning' if tuning else ''} (copies and groups count once), but "
            f"{', '.join(counts[:8])}{rest}. Leave a class out with --exclude-class {small[0]!r}."
        )
    if not (k := protocol.folds):
        return
    splits = outer_splits(problem, problem.codes)
    most = len(splits) // protocol.repeats
    is_default = (protocol.scope, k) == ("cohort", COHORT_FOLDS)  # which shrinks to fit
    if most < k and not is_default and not protocol.has_test_set:
        raise InputError(f"{name}: --folds cannot exceed {most}, the largest class's size.")
    for outer, seeds in splits:
        for split in (
            protocol_splits(problem, problem.codes, outer.train, seeds[0]) if tuning else [outer]
        ):
            if small := classes[_class_sizes(problem, split.train) < 2].tolist():
                raise InputError(
                    f"{name}: with --folds {k}, class {listing(small)} keeps "
                    "under 2 training samples. Use more folds, or --exclude-class."
                )


def in_sample_order(parts: Sequence[NDArray[Any]], tests: Sequence[Indices]) -> NDArray[Any]:
    """Join each split's columns, one for each of its `tests`, in the order of the samples."""
    return np.hstack(parts)[..., np.concatenate(tests).argsort()]


def _class_sizes(problem: Problem, rows: Indices) -> Indices:
    """Count each class's units among some samples."""
    n_classes = len(problem.classes)
    pairs = np.unique(problem.units[rows] * n_classes + problem.codes[rows])
    return np.bincount(pairs % n_classes, minlength=n_classes)
