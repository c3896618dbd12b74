"""The shipped references: a quick part is rerun, through the authors' pytest plugin.

`pytest --benchsuite-baseline FOLDER` reruns the whole of one.
"""

from functools import partial

import pytest
from click.testing import CliRunner

import benchsuite
from benchsuite.data.loading import members
from benchsuite.registry.registry import Registry
from benchsuite.regression import cases
from benchsuite_baselines import REFERENCES, refresh

# Every method in both scopes, and each kind of method after preprocessing.
QUICK = {
    "reference": refresh.FIELD,
    "reference-standard": ["mnd", "signature", "signature [ridge]", "s2n-knn"],
    "reference-cohort": [*refresh.IN_COHORTS, "class-markers"],
}
QUICK_DATASET = "brain-small"


@pytest.fixture(scope="module")
def frozen():
    return {
        name: {(case.result.dataset, case.result.method): case for case in cases(REFERENCES / name)}
        for name in refresh.RECIPES
    }


@pytest.mark.parametrize(("name", "method"), [(name, m) for name in QUICK for m in QUICK[name]])
def test_the_first_seed_gives_the_frozen_predictions_and_lift(frozen, name, method):
    rerun = partial(frozen[name][QUICK_DATASET, method].changes, repeats=1, isolate=False)
    try:
        changes = rerun()
    except benchsuite.DownloadError:  # of the gene sets
        changes = [change for change in rerun(gene_sets=None) if "enriched" not in change]
    assert changes == []


def test_the_field_is_every_built_in_method():
    own = [plugin for plugin in Registry() if plugin.provider.name == "benchsuite"]
    assert {p.name for p in own if p.kind in ("biclusterer", "classifier")} <= {
        *refresh.FIELD,
        "class-markers",
    }


@pytest.mark.parametrize("name", refresh.RECIPES)
def test_a_reference_has_all_its_methods_on_all_its_datasets(frozen, name):
    recipe = refresh.RECIPES[name]
    datasets = {member for text in recipe.datasets for member in members(Registry(), text)}
    methods = {method for part in recipe.parts for method in part.methods}
    assert frozen[name].keys() >= {(dataset, method) for dataset in datasets for method in methods}


def test_no_shipped_method_is_taken_for_the_users():
    printed = str(benchsuite.load_results("reference-cohort", datasets="starter"))
    assert "unpast" in printed
    assert "Your method" not in printed


def test_the_references_are_text_and_take_under_10_mb():
    assert sum(len(path.read_text().encode()) for path in REFERENCES.rglob("*.*")) < 10_000_000


def test_a_refresh_redoes_only_what_is_asked_and_gives_slow_methods_fewer_seeds(
    tmp_path, monkeypatch
):
    def files():
        return {path: path.read_text() for path in tmp_path.rglob("*.json")}

    def refreshed(*methods):
        words = ["reference-cohort", "-d", QUICK_DATASET, *(f"-m{method}" for method in methods)]
        assert CliRunner().invoke(refresh.main, words, catch_exceptions=False).exit_code == 0
        return files()

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UNPAST_PYTHON", raising=False)
    monkeypatch.setattr(refresh, "REFERENCES", tmp_path / "shipped")
    monkeypatch.delitem(refresh.RECIPES["reference-cohort"].parts[0].options, "gene_sets")
    monkeypatch.setattr(refresh, "SLOW", {"ridge": 2})
    assert refreshed("all-genes", "ridge") == refreshed("all-genes", "unpast")
    results = benchsuite.load_results(tmp_path / "shipped/reference-cohort").run.results
    assert {result.method: len(result.repeats) for result in results} == {
        "all-genes": 5,
        "ridge": 2,
    }
