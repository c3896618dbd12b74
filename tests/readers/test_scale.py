"""Telling counts, intensities and logarithms apart, on simulations of each."""

import numpy as np
import pytest
from scipy import sparse

from benchsuite import Dataset, DownloadError, InputError
from benchsuite.data.readers.options import ReadOptions
from benchsuite.data.scale import guess_scale, with_scale
from benchsuite.registry.registry import Registry
from tests.readers.forms import read_cohort


def simulations(rng, n, p):
    depth = rng.uniform(0.5, 2, (n, 1))
    means = rng.lognormal(3, 2.5, p)
    counts = rng.poisson(depth * means * rng.gamma(5, 0.2, (n, p))).astype(float)
    intensities = rng.lognormal(5, 1.3, p) * rng.lognormal(0, 0.3, (n, p))
    subtracted = (intensities + rng.normal(-50, 80, (n, p))).round()
    ratios = (rng.lognormal(-1.5, 1.4, (n, p)) * (rng.random((n, p)) > 0.08)).round(4)
    ratios[:, 0] += 35
    return {
        "counts": {
            "reads": counts,
            "filtered": counts[:, means > 3],
            "filtered hard": counts[:, means > 100],
            "shallow": rng.poisson(means / 100 * depth),
            "with a pseudocount": counts + 1,
            "estimated": np.where(rng.random(p) < 0.5, counts, (counts * 0.913).round(2)),
            "tpm": 1e6 * counts / counts.sum(axis=1, keepdims=True),
            "poisson": rng.poisson(5, (n, p)),
            "poisson at two depths": rng.poisson(np.resize([[200], [400]], (n, 1)), (n, p)),
            "negative binomial": rng.negative_binomial(5, 0.05, (n, p)),
        },
        "raw": {
            "intensities": intensities,
            "less a background": subtracted,
            "with a floor": subtracted.clip(20, 16_000),
        },
        None: {
            "two-colour ratios": ratios,
            "high bell curve": rng.normal(1000, 100, (n, p)),
            "rounded bell curve": rng.normal(1000, 100, (n, p)).round(),
        },
        "log": {
            "log intensities": np.log2(intensities),
            "log counts": np.log2(counts + 1),
            "z-scores": rng.normal(size=(n, p)),
            "wide bell curve": rng.normal(0, 500, (n, p)),
            "rounded logs": rng.normal(8, 1, (n, p)).round(),
            "genotypes": rng.integers(0, 3, (n, p)),
            "constant": np.ones((n, p)),
        },
    }


@pytest.mark.parametrize("shape", [(12, 300), (60, 3000)])
@pytest.mark.parametrize("seed", range(3))
def test_simulated_data(seed, shape):
    rng = np.random.default_rng(seed)
    for scale, kinds in simulations(rng, *shape).items():
        for kind, X in kinds.items():
            X = np.where(rng.random(X.shape) < 0.02, np.nan, X)
            assert guess_scale(X, kind) == scale, kind
            assert guess_scale(sparse.csr_array(X), kind) == scale, kind


@pytest.mark.parametrize("mean", [-50, 0, 3, 8, 40, 1e4])
@pytest.mark.parametrize("sd", [0.01, 1, 15, 1e3])
def test_a_bell_curve_is_never_counts(mean, sd):
    X = np.random.default_rng(0).normal(mean, sd, (12, 40))
    X[:6, :5] += 5 * sd
    assert guess_scale(X, "test") != "counts"


def test_fractions_of_uneven_depth_with_no_zeros_are_ambiguous():
    rng = np.random.default_rng(0)
    X = rng.lognormal(4, 2, 500) * rng.uniform(0.3, 3, (20, 1))
    with pytest.raises(InputError, match="--scale counts"):
        guess_scale(X, "test")


@pytest.mark.parametrize("kind", ["cut at zero", "rounded and cut"])
def test_intensities_that_resemble_counts_are_not_taken_for_them(kind):
    rng = np.random.default_rng(0)
    X = rng.lognormal(5.5, 1.3, 2000) * rng.lognormal(0, 0.3, (20, 2000))
    if "cut" in kind:
        X = (X + rng.normal(-50, 80, X.shape)).clip(0)
    with pytest.raises(InputError, match="--scale raw"):
        guess_scale(X.round() if "rounded" in kind else X, "test")


def test_fpkm_is_asked_about_and_tpm_is_not():
    rng = np.random.default_rng(0)
    rates = rng.poisson(rng.lognormal(2, 2.5, 3000), (20, 3000)) / rng.lognormal(0, 1, 3000)
    shares = rates / rates.sum(axis=1, keepdims=True)
    assert guess_scale(1e6 * shares, "tpm") == guess_scale(1e4 * shares, "per 10,000") == "counts"
    with pytest.raises(InputError, match="FPKM"):
        guess_scale(shares * rng.uniform(2e5, 5e5, (20, 1)), "fpkm")


def test_ratios_are_used_as_they_are():
    X = simulations(np.random.default_rng(0), 12, 300)[None]["two-colour ratios"]
    data, note = with_scale(Dataset(X, list("ab") * 6), ())
    assert (data.scale, "used as they are" in note) == (None, True)
    assert np.array_equal(data.X, X)


@pytest.mark.parametrize("name", sorted(Registry().named("dataset")))
def test_a_shipped_dataset_without_its_scale(name):
    try:
        data = Registry().call("dataset", name)()
    except DownloadError:
        pytest.skip(f"{name} is absent")
    if isinstance(data, Dataset):
        assert guess_scale(data.stored, name) == data.scale
    else:
        assert all(isinstance(member, str) for member in data)  # a suite


@pytest.mark.parametrize("scale", [None, "raw"])
def test_zeros_far_below_intensities_are_undetected(scale):
    rng = np.random.default_rng(0)
    X = (rng.lognormal(17, 2, (10, 50)) * (rng.random((10, 50)) > 0.2)).round()
    data = read_cohort(X, ReadOptions(scale=scale))
    np.testing.assert_array_equal(data.X, np.where(X == 0, np.nan, X))
    assert (data.scale, "undetected" in data.caveat) == ("raw", True)
    for low in (3, -3):  # counts and arrays reach down to zero
        X[5, 5] = low
        assert read_cohort(X, ReadOptions(scale=scale)).n_missing == 0
