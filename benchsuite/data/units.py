"""Units: the sets of samples that are not independent, and so stay together."""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.dataset import Dataset
from benchsuite.data.readers.names import MISSING_FIELD, NO_PATIENT, are_like


def sample_units(dataset: Dataset) -> Indices:
    """Number the units in dataset order: identical samples, and a group's, share a number."""
    find_copies = _first_sparse_copies if dataset.is_sparse else _first_copies
    units = find_copies(dataset.stored)
    if dataset.groups is not None:
        from scipy.cluster.hierarchy import DisjointSet

        is_named = names_a_patient(dataset.groups)
        patients = [name if is_named[i] else i for i, name in enumerate(dataset.groups.tolist())]
        linked = DisjointSet(range(len(units)))
        for firsts in (units, _first_equals(patients)):
            for sample, first in enumerate(firsts.tolist()):
                linked.merge(sample, first)
        units = _first_equals(linked[sample] for sample in range(len(units)))
    return np.unique(units, return_inverse=True)[1]


def names_a_patient(ids: Labels) -> Mask:
    """Tell which ids are a patient's, and not blank or a word such as "unknown"."""
    return ~are_like(f"|{NO_PATIENT}|{MISSING_FIELD}", ids.tolist())


def _first_equals(keys: Iterable[Hashable]) -> Indices:
    """Find, for each key, the position of the first one that equals it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(key, i) for i, key in enumerate(keys)], dtype=np.intp)


def _fingerprint(values: Matrix) -> int:
    return hash(np.where(np.isnan(values), np.inf, values + 0.0).tobytes())  # -0 is 0


def _first_copies(X: Matrix) -> Indices:
    # A few genes tell most samples apart, which saves reading the rest.
    alike = _first_equals(map(_fingerprint, X[:, :: 1 + X.shape[1] // 64]))
    is_in_doubt = np.bincount(alike)[alike] > 1
    return _first_equals(_fingerprint(X[i]) if is_in_doubt[i] else (i,) for i in range(len(X)))


def _first_sparse_copies(X: Any) -> Indices:
    rows = (slice(start, end) for start, end in pairwise(X.indptr))
    return _first_equals((hash(X.indices[r].tobytes()), _fingerprint(X.data[r])) for r in rows)


def unit_values(values: Indices, units: Indices) -> tuple[Indices, Indices]:
    """Find the value that each unit's samples share, and each sample's unit, numbered from 0.

    Units whose samples differ, such as a patient's tumour and normal, get one more value.
    """
    _, first, unit_of = np.unique(units, return_index=True, return_inverse=True)
    is_mixed = np.bincount(unit_of, weights=values != values[first][unit_of]) > 0
    return np.where(is_mixed, values.max() + 1, values[first]), unit_of


class Shuffler:
    """Deals labels anew among the units that have one label, and within each other unit.

    No label leaves its block, such as a batch. Units that span blocks are a block of their own.
    """

    def __init__(self, y: NDArray[Any], units: Indices, blocks: Indices | None = None) -> None:
        codes = np.unique(y, return_inverse=True)[1]
        blocks = np.zeros(len(y), dtype=np.intp) if blocks is None else blocks
        unit_codes, self._unit_of = unit_values(codes, units)
        unit_blocks, _ = unit_values(blocks, units)
        is_mixed = unit_codes > codes.max()
        self._first = np.unique(units, return_index=True)[1]
        self._exchangeable_units = [
            np.flatnonzero(~is_mixed & (unit_blocks == block)) for block in np.unique(unit_blocks)
        ]
        self._exchangeable_samples = [
            np.flatnonzero((self._unit_of == unit) & (blocks == block))
            for unit in np.flatnonzero(is_mixed)
            for block in np.unique(blocks[self._unit_of == unit])
        ]
        self._y = y

    def shuffles(self, rng: np.random.Generator, count: int = 1) -> NDArray[Any]:
        """Draw shuffled labels, as shuffles x samples."""
        by_unit = np.tile(self._first, (count, 1))
        for units in self._exchangeable_units:
            by_unit[:, units] = rng.permuted(by_unit[:, units], axis=1)
        donors = by_unit[:, self._unit_of]
        for samples in self._exchangeable_samples:
            donors[:, samples] = rng.permuted(np.tile(samples, (count, 1)), axis=1)
        return np.asarray(self._y[donors])


def batch_codes(dataset: Dataset) -> Indices:
    """Number each sample's batch. Without batches, all are 0."""
    if dataset.batches is None:
        return np.zeros(len(dataset.samples), dtype=np.intp)
    return np.unique(dataset.batches, return_inverse=True)[1]
