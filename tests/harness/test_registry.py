import re

import pytest

from benchsuite import Bicluster, InputError
from benchsuite.registry.methods import resolve_method
from benchsuite.registry.registry import Registry, parse
from tests.harness.support import plugin_file


def test_values_are_literals_and_plus_splits_only_outside_them():
    assert parse(" a-b(x=1e+3, s='p+q)', t=(1, 2)) + c ") == [
        ("a-b", {"x": 1000.0, "s": "p+q)", "t": (1, 2)}),
        ("c", {}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mdn", "Did you mean 'mnd'"),
        ("MSB", "Did you mean 'msb'"),
        ("majorty", "Did you mean 'majority'"),
        ("mnd(alfa=2)", "Did you mean 'alpha'"),
        ("msb(rng=1)", "Unknown parameter"),
        ("mnd(1.2)", "name(key=value"),
        ("mnd(alpha=2", "Cannot read"),
        ("mnd(alpha=2)(x=1)", "Cannot read"),
        ("mnd+", "Cannot read"),
        ("mnd(alpha=print(1))", "not a Python literal"),
        ("mnd(alpha=[])", "is empty"),
        ("mnd(alpha=2, alpha=3)", "given twice"),
        ("mnd(alpha='2')", "must be a number"),
        ("msb(additive='False')", "True or False"),
        ("mnd+s2n-knn", "Only biclusterers"),
        ("mnd+majority", "cannot be pooled"),
    ],
)
def test_a_mistyped_method_gets_a_message(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        resolve_method(Registry(), text)


def test_lists_multiply_in_the_order_typed():
    method = resolve_method(
        Registry(), "mnd(max_genes=[0.1, 0.2])", strategy="union(samples=['all', 'bicluster'])"
    )
    assert [setting.label for setting in method.settings] == [
        f"mnd.max_genes={share}, union.samples={rule!r}"
        for share in (0.1, 0.2)
        for rule in ("all", "bicluster")
    ]


@pytest.mark.parametrize(
    ("source", "hooks", "message"),
    [
        ("def f(X): ...", {"biclusterer": "f"}, "extra.py.*Did you mean 'benchsuite_biclusterers'"),
        ("def mnd(X): ...", {"classifiers": "mnd"}, "'mnd' is claimed twice.*benchsuite.*extra.py"),
        ("def majority(X): ...", {"biclusterers": "majority"}, "claimed twice"),
        ("f = 3", {"distances": "f"}, "extra.py.*must return"),
        ("def benchsuite_distances(): ...", {}, "extra.py.*@hookimpl"),
    ],
)
def test_a_wrong_registration_names_its_provider(tmp_path, source, hooks, message):
    with pytest.raises(InputError, match=message):
        Registry([plugin_file(tmp_path, source, **hooks)])


@pytest.mark.parametrize("source", ["import no_such_module", "raise SystemExit(3)", "def ("])
def test_a_plugin_that_fails_to_import_leaves_the_rest_working(tmp_path, source):
    good = plugin_file(tmp_path, "def f(X): ...", "good.py", biclusterers="f")
    registry = Registry([plugin_file(tmp_path, source), good])
    (problem,) = registry.load_errors
    assert "extra.py did not load" in problem
    assert {"f", "mnd"} <= registry.named("method").keys()


def test_a_bicluster_takes_indices_or_masks():
    assert Bicluster([3, 1, 3], {0}) == Bicluster([False, True, False, True], range(1))
    assert not Bicluster([], [1])
    with pytest.raises(ValueError, match="integer indices"):
        Bicluster([0.5], [0])
