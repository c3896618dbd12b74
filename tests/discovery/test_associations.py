import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact, mannwhitneyu, ttest_ind

from benchsuite import Dataset
from benchsuite.discovery.associations import column_tests, gene_tests
from benchsuite.discovery.cohort import covariates_of, one_sample_each


def described(n, **columns):
    return covariates_of(Dataset(np.ones((n, 1)), ["?"] * n, covariates=columns))


def test_columns_are_read_as_categories_numbers_or_ids():
    n = 20
    covariates, skipped = described(
        n,
        grade=np.arange(n) % 3,
        age=[*np.arange(n - 2) * 1.5, "", "[Withheld]"],
        barcode=[f"b{i}" for i in range(n)],
        row=np.arange(n)[::-1],
        donor_id=np.arange(n) ** 2,
        site=["Oslo"] * n,
    )
    assert [(c.name, c.numbers is not None, c.is_known.sum()) for c in covariates] == [
        ("grade", False, 20),
        ("age", True, 18),
    ]
    assert skipped == ["barcode", "row", "donor_id", "site"]


@pytest.mark.parametrize(("n_values", "is_numeric"), [(11, False), (40, True)])
def test_numbered_classes_stay_categories(n_values, is_numeric):
    (classes,), _ = covariates_of(Dataset(np.ones((80, 1)), np.arange(80) % n_values))
    assert (classes.numbers is not None) == is_numeric


def test_the_tests_are_scipys_on_the_known_values():
    rng = np.random.default_rng(0)
    inside = np.arange(50) < 12
    kind = np.where(inside & (rng.random(50) < 0.8), "x", rng.choice(["x", "y", "z", ""], 50))
    size = rng.normal(size=50) + inside
    covariates, _ = described(50, kind=kind, size=size)
    table = column_tests(inside[None], covariates, np.arange(50)).set_index("column")
    known = kind != ""
    counts = [
        [(known & a & b).sum() for b in (kind == "x", kind != "x")] for a in (inside, ~inside)
    ]
    assert table.level.to_dict() == {"kind": "x", "size": "higher"}
    assert table.p["kind"] == pytest.approx(3 * fisher_exact(counts, "greater").pvalue)
    assert table.p["size"] == pytest.approx(mannwhitneyu(size[inside], size[~inside]).pvalue)
    assert table.q.tolist() == pytest.approx(false_discovery_control(table.p).tolist())


def test_repeated_patients_do_not_make_chance_significant():
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    columns = {"age": rng.random(30)[patients], "sex": rng.choice(["F", "M"], 30)[patients]}
    members = (rng.random((100, 30)) < 0.4)[:, patients]
    covariates, _ = described(120, **columns)
    rows = one_sample_each(patients, rng)
    assert patients[rows].tolist() == list(range(30))
    assert (column_tests(members, covariates, rows).p < 0.05).mean() < 0.08
    assert (column_tests(members, covariates, np.arange(120)).p < 0.05).mean() > 0.2


def test_every_level_is_counted_and_no_direction_is_named_without_a_difference():
    inside, kind = np.arange(20) < 8, np.array(["x", "y"] * 10)
    covariates, _ = described(20, kind=kind, size=np.arange(20) % 8 + 0.1 * inside)
    table = column_tests(inside[None], covariates, np.arange(20)).set_index("column")
    assert table.counts["kind"] == "x: 4 of 10; y: 4 of 10"
    assert table.level["size"] == "no clear difference"


def test_genes_are_ranked_by_students_t_from_blocks_of_samples():
    X, inside = np.random.default_rng(0).normal(5, 1, (30, 40)), np.arange(30) % 3 == 0
    X[inside, :3] += [3, -3, 3]
    X[:, 39] = 7.1
    groups = np.array([np.arange(30) < 1, inside])
    table = gene_tests(groups, [X[:7], X[7:]])
    assert set(table.group) == {2}
    assert table.t.is_monotonic_decreasing
    table, expected = table.sort_values("gene"), ttest_ind(X[inside, :39], X[~inside, :39])
    assert table.t.to_numpy() == pytest.approx(expected.statistic)
    assert table.q.to_numpy() == pytest.approx(false_discovery_control(expected.pvalue))
    assert table.direction.tolist()[:3] == ["up", "down", "up"]
