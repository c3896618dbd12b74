"""Matching one table's genes to another's."""

import numpy as np
import pytest

from benchsuite.data.readers.names import match_genes
from benchsuite.data.readers.options import ReadOptions
from tests.readers.forms import read_samples

A, B = "ENSG00000000003", "ENSMUSG00000000005"


@pytest.mark.parametrize(
    ("wanted", "available", "expected"),
    [
        ("a b c", "c a", [1, -1, 0]),
        ("a b a a", "a a b", [0, 2, 1, -1]),
        (f"{A} {B}.2", f"{B}.7 {A}.1", [1, 0]),
        (f"{A}", f"{A}.1 {A}.2", [-1]),
        (f"{A}.1 {A}.2", f"{A}", [-1, -1]),
        (f"{A}.2", f"{A}.1 {A}.2", [1]),
        (f"{A}", f"{A}.1_PAR_Y {A}.1", [1]),
        ("AC0001.1", "AC0001.2", [-1]),
    ],
)
def test_matching(wanted, available, expected):
    assert match_genes(wanted.split(), available.split()).tolist() == expected


def test_new_samples_with_other_versions_are_oriented(save):
    data = read_samples(save(f",p,q\n{A}.5,1,2\n{B}.5,3,4\n"), np.array([A, B]), ReadOptions())
    assert data.X.tolist() == [[1, 3], [2, 4]]
