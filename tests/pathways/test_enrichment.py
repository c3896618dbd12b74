import pickle

import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact

from benchsuite.pathways.enrichment import Pathways


def random_case(seed, n_genes=120):
    rng = np.random.default_rng(seed)
    names = [f"G{i}" for i in rng.integers(n_genes, size=n_genes + 30)]  # some have two probes
    sets = {
        f"set {i}": [f"G{g}" for g in rng.choice(n_genes + 20, rng.integers(1, n_genes), False)]
        for i in range(12)
    }
    shown = rng.choice(len(names), 100, replace=False)
    lists = [rng.choice(shown, size, replace=False) for size in (0, 1, 15, 90, 100)]
    lists.append(shown[np.isin(np.array(names)[shown], sets["set 0"])])
    return Pathways(sets, names, np.array([""] * len(names)), ""), sets, names, lists, shown


@pytest.mark.parametrize("seed", range(4))
def test_p_is_fishers_exact_test_on_distinct_shown_genes(seed):
    pathways, sets, names, lists, shown = random_case(seed)
    table = pickle.loads(pickle.dumps(pathways)).test(lists, shown)
    universe = {names[i] for i in shown}
    for position, genes in enumerate(lists):
        chosen, rows = {names[i] for i in genes}, table[table["list"] == position]
        assert set(rows.gene_set) == {name for name in sets if chosen & set(sets[name])}
        for row in rows.itertuples():
            members = universe & set(sets[row.gene_set])
            counts = [
                [len(chosen & members), len(chosen - members)],
                [len(members - chosen), len(universe - chosen - members)],
            ]
            assert row.p == pytest.approx(fisher_exact(counts, "greater").pvalue, rel=1e-9)
            assert (row.overlap, row.set_size) == (len(chosen & members), len(members))
            assert set(row.genes.split(";")) == chosen & members
        assert rows.p.is_monotonic_increasing
        assert rows.q.tolist() == pytest.approx(false_discovery_control(rows.p).tolist())
        n_apart = sum(bool(universe & set(members)) for members in sets.values()) - len(rows)
        over_all = false_discovery_control([*rows.p, *[1.0] * n_apart])[: len(rows)]
        assert rows.q_all_sets.tolist() == pytest.approx(over_all.tolist())
    expected = [(table.q_all_sets[table["list"] == i] < 0.05).any() for i in range(len(lists))]
    assert pathways.significant(lists, shown).tolist() == expected


def test_no_list_gives_an_empty_table_with_its_columns():
    pathways, *_, shown = random_case(0)
    assert {"gene_set", "overlap", "p", "q"} <= set(pathways.test([], shown))
    assert pathways.significant([], shown).shape == (0,)


@pytest.mark.parametrize("size", [3, 10, 30])
def test_random_genes_are_seldom_significant(size):
    rng = np.random.default_rng(size)
    names = np.array([f"G{i}" for i in range(2000)])
    sets = {str(i): rng.choice(names, rng.integers(1, 30), False).tolist() for i in range(500)}
    pathways = Pathways(sets, names.tolist(), names, "")
    lists = [rng.choice(2000, size, replace=False) for _ in range(300)]
    assert pathways.significant(lists, np.arange(2000)).mean() <= 0.05
