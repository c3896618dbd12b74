"""DataFrames, arrays and AnnData."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchsuite import Dataset, InputError
from benchsuite.data.readers.assembly import read_dataset
from benchsuite.data.readers.options import ReadOptions

X = np.random.default_rng(0).normal(size=(4, 4))
Y = ["x", "y", "y", "x"]
EXPECTED = Dataset(X, Y)
FRAME = pd.DataFrame(X, EXPECTED.samples, EXPECTED.genes)
SERIES = pd.Series(Y, EXPECTED.samples).iloc[[1, 0, 2, 3]]


@pytest.mark.parametrize(
    ("data", "labels"),
    [
        (FRAME.assign(Class=Y), "class"),
        (FRAME.assign(Class=pd.Categorical(Y)).convert_dtypes().reset_index(), "class"),
        (FRAME.assign(Class=Y).set_index("Class", append=True), "class"),
        (FRAME.assign(Class=Y).T, "class"),
        (FRAME, SERIES),
        (FRAME.T, SERIES),
        (FRAME, SERIES.to_frame("status")),
        (FRAME, Y),
        (X, np.array(Y)[:, None]),
        (X.tolist(), pd.Series(Y)),
        (sparse.csr_array(X), Y),
        ((X, Y), None),
        ((FRAME, SERIES), None),
    ],
)
def test_every_form_is_the_same_dataset(data, labels):
    dataset = read_dataset(data, ReadOptions(labels=labels))
    assert dataset.digest == EXPECTED.digest
    assert np.array_equal(dataset.X, X)


def test_a_default_index_joins_by_its_numbers():
    shuffled = pd.DataFrame(X, columns=EXPECTED.genes).iloc[[2, 3, 0, 1]]
    assert read_dataset((shuffled, pd.Series(Y)), ReadOptions()).y.tolist() == list("yxxy")


def test_anndata():
    obs = pd.DataFrame({"status": Y, "donor": [1, 1, 2, 3]}, EXPECTED.samples.astype(object))
    data = pytest.importorskip("anndata").AnnData(X, obs)
    dataset = read_dataset(data, ReadOptions(labels="status", groups="donor", scale="log"))
    assert (dataset.y.tolist(), dataset.groups.tolist()) == (Y, list("1123"))
    assert dataset.scale == "log"
    assert read_dataset(data, ReadOptions(labels=SERIES)).y.tolist() == Y


def test_groups_as_an_array_or_a_series():
    for groups in ([7, 7, 8, 9], pd.Series([9, 8, 7, 7], EXPECTED.samples[::-1])):
        assert read_dataset((FRAME, Y), ReadOptions(groups=groups)).groups.tolist() == list("7789")


def test_a_coded_target_is_no_gene():
    assert np.array_equal(read_dataset((FRAME.assign(target=[0, 1, 1, 0]), Y), ReadOptions()).X, X)


def test_masked_values_are_missing():
    assert read_dataset((np.ma.masked_equal(X, X[0, 0]), Y), ReadOptions()).n_missing == 1


@pytest.mark.parametrize(
    ("data", "labels", "cause"),
    [
        (X, None, "needs labels"),
        (X[:2], Y, "transposed"),
        (FRAME[:2], Y, "transposed"),
        (X[0], Y, "samples x genes"),
        ({"X": X}, Y, "samples x genes"),
        (X, ["x", None, "y", np.nan], "no label: 's2', 's4'"),
        (X, np.eye(4), "one label per sample"),
        ((X, Y), Y, "not both"),
        (FRAME, pd.Series(Y), "shares no sample id"),
        (pd.DataFrame(X), pd.Series(Y), "--samples-in"),
        (FRAME, SERIES[:3], "'s4'"),
        (FRAME.assign(g2=[1, 2, "high", 4]), Y, "row 3 .*'high' is not a number"),
    ],
)
def test_refusals(data, labels, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(data, ReadOptions(labels=labels))
