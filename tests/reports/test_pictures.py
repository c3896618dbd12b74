"""What the figures and the per-dataset lists show."""

import numpy as np
import pytest
from matplotlib.colors import to_hex

from benchsuite.core.records import FoundBicluster, Heatmap
from benchsuite.reports import dataset_tables
from benchsuite.reports.figures import charts
from benchsuite.reports.figures.heatmap import Band, heatmap
from benchsuite.reports.figures.style import FAINT, level_colours
from benchsuite.statistics.leaderboard import Leaderboard
from tests.reports.factory import PAPER, dataset, field, first_right, result, results


def voters(data, records):
    return dataset_tables.voters(Leaderboard(results([data], records).run), data.name)


def test_cliques_are_the_longest_runs():
    assert charts.cliques([1, 1.5, 2.4, 3.2, 6], gap=2) == [(1, 2.4), (1.5, 3.2)]
    assert charts.cliques([1, 3], gap=1) == []


def test_costs_are_plotted_and_an_unknown_time_is_not():
    data = dataset("d", "ab" * 5)
    records = [result(data, f"m{g}", first_right(data, n), n_genes=g) for n, g in ((9, 99), (6, 9))]
    figures = results([data], records).figures
    assert list(figures) == ["accuracy-genes"]
    dots = figures["accuracy-genes"].axes[0].collections[0]
    assert dots.get_offsets().tolist() == [[9, 60], [99, 90]]
    assert figures["accuracy-genes"] is figures["accuracy-genes"]


def test_the_lift_plot_is_scaled_to_the_means():
    run = results(*field(n_methods=5))
    axes = run.figures["lift"].axes[0]
    dots = [line.get_xdata()[0] for line in axes.lines if line.get_marker() == "o"]
    assert dots == pytest.approx(sorted(100 * run.leaderboard().lift[:3], reverse=True))
    assert axes.get_xlim()[1] < 100 * run.scores.lift_high.max()


def test_a_heat_map_has_a_band_for_each_bicluster_and_names_genes_and_patients():
    data = dataset("d", "ababab", symbols=[""] * 9 + ["TP53"] + [""] * 490)
    values = np.arange(18.0).reshape(3, 6) / 8
    biclusters = [
        FoundBicluster(label="b", genes=[9, 7, 400], samples=[1, 5], coherence={}),
        FoundBicluster(label="a", genes=[8], samples=[4], coherence={}),
    ]
    stored = Heatmap(genes=[7, 8, 9], values=values.tolist())
    record = result(data, "m", data.truth, biclusters=biclusters, heatmap=stored)
    cells, names, _ = results([data], [record]).figures["heatmap-01-d-01-m"].axes
    assert [text.get_text() for text in (*names.texts, *cells.texts)] == [
        *("class", "Bicluster 1 in b: 3 genes, 2 samples", "members", "TP53 (g9)", "g7"),
        *("Bicluster 2 in a: 1 gene, 1 sample", "members", "g8"),
        *("s4", "s0", "s2", "s1", "s5", "s3"),
    ]
    _, members, shades, *_ = (image.get_array().astype(int) for image in cells.images)
    tall, wide = shades.shape[0] // 2, shades.shape[1] // 6
    assert min(tall, wide) >= 10  # pixels a cell, so that no viewer blurs it
    # The paler a positive z-score, the more blue it has.
    drawn = values[[2, 0]][:, [4, 0, 2, 1, 5, 3]]
    assert np.argsort(-shades[::tall, ::wide, 2], None).tolist() == np.argsort(drawn, None).tolist()
    assert (members[0, ::wide, 0] < 128).tolist() == [False, False, False, True, True, False]


@pytest.mark.parametrize("how", ["merged", "plugin"])
def test_a_large_page_draws_the_users_own_biclusters_though_they_come_last(how):
    own = {"own_methods": ["method-11"]} if how == "merged" else {}
    run = results(*field({"x": (30, 30), "y": (30, 30)}, 18), **own)
    if how == "plugin":
        run.run.manifest.plugins["biclusterer method-11"] = {"provider": "mine.py", "source": "1"}
    drawn = list(run.figures.heatmaps)
    assert len(drawn) <= 6
    assert {("x", "method-11"), ("y", "method-11")} < set(drawn)


def test_the_leading_biclusterer_has_a_heat_map_even_where_it_is_not_the_best():
    run = results(*field(n_methods=7))
    table = run.leaderboard()
    leader = next(method for method in table.index if not method.startswith("s2n"))
    assert any(table[name].idxmax() != leader for name in PAPER)
    assert {(name, leader) for name in PAPER} <= run.figures.heatmaps.keys()


def test_a_level_keeps_its_colour_whichever_levels_are_drawn():
    colours = {"subtype": level_colours("abc")}
    band = Band("", ["g"], np.zeros((1, 2)))
    figure = heatmap([band], ["s", "t"], {"subtype": ["c", "unknown"]}, colours)
    pixels = figure.axes[0].images[0].get_array()[0] / 255
    assert [to_hex(pixels[0]), to_hex(pixels[-1])] == [colours["subtype"]["c"], FAINT]


def test_each_method_has_one_vote_on_the_hard_patients_and_a_control_has_none():
    data = dataset("d", "aabc")
    records = [
        result(data, "seeded", *["bbbb"] * 5),
        result(data, "second", "aabb"),
        result(data, "third", ["c", "a", "b", ""]),
        result(data, "majority", "aaaa", kind="majority"),
        result(data, "all-genes", "aabc", kind="biclusterer", n_genes=500),
    ]
    table = dataset_tables.hard_patients(voters(data, records))
    assert [[cell.text for cell in line] for line in table.lines] == [
        ["s3", "c", "b", "100.0"],
        ["s0", "a", "b", "66.7"],
    ]


def test_popular_genes_leave_out_methods_that_keep_every_gene():
    data = dataset("d", "aabb", genes=["x", "y", "z"])
    records = [
        result(data, "m", "aabb", n_genes=1, genes=[1, 0], gene_shares=[0.75, 0.25]),
        result(data, "n", "aabb", n_genes=1, genes=[1], gene_shares=[1.0]),
        result(data, "svm", "aabb", n_genes=3, genes=[0, 1, 2], gene_shares=[1.0] * 3),
    ]
    table = dataset_tables.popular_genes(voters(data, records))
    assert [[cell.text for cell in line] for line in table.lines] == [
        ["y", "2", "87.5", "-"],
        ["x", "1", "12.5", "-"],
    ]


def test_genes_that_tie_are_counted_ordered_by_separation_and_all_offered():
    data = dataset("d", "aabb")
    shares = {"gene_shares": [1.0] * 40, "gene_separations": [i / 100 for i in range(40)]}
    record = result(data, "m", "aabb", genes=list(range(40)), seconds=1, **shares)
    table = dataset_tables.popular_genes(voters(data, [record]))
    assert table.notes[0] == "40 genes tie at 100.0%, and are ordered by separation."
    assert [line.split(",")[0] for line in table.csv().splitlines()[1:]] == [
        f"g{i}" for i in reversed(range(40))
    ]
