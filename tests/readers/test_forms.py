"""Whatever form a dataset is saved in, it reads back the same."""

import numpy as np
import pytest

from benchsuite import Dataset
from benchsuite.data.readers.assembly import read_dataset
from benchsuite.data.readers.options import ReadOptions
from tests.readers.forms import FORMS, WITHOUT_SAMPLE_IDS, read_samples

AWKWARD = [
    "007",
    "NA",
    "1E5",
    "SEPT2",
    "a b",
    "a,b",
    "x;y",
    "5'UTR",
    'q"q',
    "Müller",
    "1.0",
    "TRUE",
]
pytestmark = pytest.mark.filterwarnings("ignore:Variable names are not unique")


def random_dataset(seed):
    rng = np.random.default_rng(seed)
    n_samples, n_genes = rng.integers(6, 12), rng.integers(2, 30)
    shape = (n_samples, n_genes)
    X = [
        rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape),
        rng.normal(8, 2, shape).round(2),
        rng.poisson(300, shape).astype(float),
    ][seed % 3]
    X[:, 1:][rng.random((n_samples, n_genes - 1)) < rng.choice([0, 0.1, 0.5])] = np.nan
    genes = rng.choice(AWKWARD + [f"gene{i}" for i in range(20)], n_genes)
    samples = rng.permutation([f"{name}_" for name in AWKWARD] + ["01", "1", "null"])[:n_samples]
    y = rng.permutation(np.resize(rng.choice(AWKWARD, 2, replace=False), n_samples))
    return Dataset(X, y, genes, samples, "cohort")


def assert_same(read, saved, form):
    np.testing.assert_array_equal(read.X, saved.X)
    assert read.name == saved.name
    assert read.genes.tolist() == saved.genes.tolist()
    if form not in WITHOUT_SAMPLE_IDS:
        assert read.samples.tolist() == saved.samples.tolist()


@pytest.mark.parametrize("form", FORMS)
def test_round_trip(form, tmp_path):
    for seed in range(12):
        saved = random_dataset(seed)
        path, options = FORMS[form](saved, tmp_path)
        read = read_dataset(path, ReadOptions(**options, keep=["NA"]))
        assert_same(read, saved, form)
        assert read.y.tolist() == saved.y.tolist()


@pytest.mark.parametrize("form", FORMS)
def test_new_samples_need_no_labels(form, tmp_path):
    X = np.random.default_rng(0).normal(size=(6, 6))
    saved = Dataset(X, list("ababab"), name="cohort")
    path, options = FORMS[form](saved, tmp_path)
    read = read_samples(path, saved.genes[::-1], ReadOptions(**options))
    assert_same(read, saved, form)
    assert set(read.y) == {"?"}


@pytest.mark.parametrize("form", FORMS)
def test_constant_genes_and_gaps_give_one_digest(form, tmp_path):
    X = np.random.default_rng(0).normal(size=(8, 40))
    X[:, 0], X[:, 5], X[:, 7], X[3, 9] = 0, 2.5, np.nan, np.nan
    saved = Dataset(X, list("aabbabab"), name="cohort")
    path, options = FORMS[form](saved, tmp_path)
    assert read_dataset(path, ReadOptions(**options)).digest == saved.digest
