"""Names for the kinds of array in use, and small helpers for them."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = NDArray[np.str_]
Mask = NDArray[np.bool_]

_Array = TypeVar("_Array", bound=NDArray[Any])
_Item = TypeVar("_Item")
_Sliceable = TypeVar("_Sliceable", list[str], NDArray[Any])


def read_only(array: _Array) -> _Array:
    """Make a view that refuses writes. The caller's own array keeps its flags."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view


def interleaved(lists: Iterable[Iterable[_Item]]) -> list[_Item]:
    """Merge ranked lists: each one's first item, then each one's second, and so on."""
    return [item for level in zip_longest(*lists) for item in level if item is not None]


def indicators(sets: Sequence[Indices], length: int) -> Mask:
    """Make a row for each set of indices, true at its members."""
    table = np.zeros((len(sets), length), dtype=bool)
    for row, indices in zip(table, sets, strict=True):
        row[indices] = True
    return table


def z_scores(X: Matrix, negligible: float = 0.0) -> Matrix:
    """Standardise each column. One whose spread is at most `negligible` becomes 0."""
    centred = X - X.mean(axis=0)
    spreads = np.sqrt(np.square(centred).mean(axis=0))
    return np.asarray(centred / np.where(spreads > negligible, spreads, np.inf))


def evenly_spaced(items: _Sliceable, most: int) -> _Sliceable:
    """Take up to `most` items, or rows, at equal steps from the first."""
    return items[:: len(items) // most + 1]
