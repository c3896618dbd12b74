"""The figures of a discovery: heat maps, the evidence for its subtypes, and survival curves."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from benchsuite.core.arrays import Indices, Mask, Matrix
from benchsuite.discovery.analysis import Analysis
from benchsuite.discovery.cohort import Covariate
from benchsuite.discovery.report import MOST_DESCRIBED, MOST_GENES_DRAWN
from benchsuite.discovery.survival import kaplan_meier
from benchsuite.reports.escaping import label
from benchsuite.reports.figures.heatmap import Band, heatmap
from benchsuite.reports.figures.style import (
    CATEGORIES,
    GREY,
    INK,
    VERMILION,
    WHITE,
    new_figure,
    styled,
)
from benchsuite.reports.wording import with_symbol

_MOST_TRACKS, _MOST_LEVELS = 8, 12
_MOST_MARKERS = 48  # in the heat map of the subtypes, shared among them
_SUBTYPE = "Subtype found"  # its track, whose name no column is likely to have


def drawings(analysis: Analysis) -> dict[str, Callable[[], Figure]]:
    """Give a function that draws each figure, by the name of its file."""
    groups, tables = analysis.groups, analysis.tables
    described = range(1, min(len(tables.biclusters), MOST_DESCRIBED) + 1)
    has_curves = len(tables.survival) > 0 and tables.survival.n.max() > 0
    figures: dict[str, Callable[[Analysis], Figure]] = {}
    if (analysis.model.markers.direction == "up").any():
        figures["subtypes"] = _subtypes
    if analysis.consensus.size:
        figures["consensus"] = _consensus
    if len(tables.subtype_choice):
        figures["number-of-subtypes"] = _number_of_subtypes
    if groups.n_subtypes > 1 and has_curves:
        figures["survival-subtypes"] = _survival_of_subtypes
    if described:
        figures["biclusters"] = _biclusters
    for number in described:
        if not np.isnan(groups.activities[number - 1]).any():
            figures[f"bicluster-{number}"] = partial(_bicluster, number)
        if has_curves and not np.isnan(tables.survival.p[number - 1]):
            figures[f"survival-bicluster-{number}"] = partial(_survival_of_bicluster, number)
    return {name: partial(draw, analysis) for name, draw in figures.items()}


def _subtype_colour(subtype: int) -> str:
    return CATEGORIES[(subtype - 1) % len(CATEGORIES)]


def _by_subtype(analysis: Analysis) -> Indices:
    """Order the drawn samples by subtype, with the surest first."""
    groups, rows = analysis.groups, analysis.drawn
    return np.lexsort((-groups.confidences[rows], groups.subtypes[rows]))


def _band(
    analysis: Analysis, title: str, genes: DataFrame, order: Indices, members: Mask | None = None
) -> Band:
    """Make a band of some of the model's genes, with the drawn samples in `order`."""
    names = list(map(with_symbol, genes.gene, genes.symbol))
    return Band(title, names, analysis.z_scores[np.ix_(order, genes.column)].T, members)


def _subtypes(analysis: Analysis) -> Figure:
    """Draw the genes that are most up in each subtype, with the surest patients first."""
    markers, order = analysis.model.markers, _by_subtype(analysis)
    n_each = max(1, _MOST_MARKERS // analysis.groups.n_subtypes)
    bands = [
        _band(analysis, f"Up in subtype {subtype}", genes.head(n_each), order)
        for subtype, genes in markers[markers.direction == "up"].groupby("subtype")
    ]
    return _heatmap(analysis, bands, analysis.drawn[order], analysis.tables.subtype_associations)


def _biclusters(analysis: Analysis) -> Figure:
    """Draw each bicluster's members and activities, with the samples in order of subtype."""
    groups, rows = analysis.groups, analysis.drawn
    members = groups.members[:MOST_DESCRIBED]
    rows = rows[np.lexsort([*~members[::-1, rows], groups.subtypes[rows]])]
    bands = [
        Band(f"Bicluster {i + 1}", ["activity"], groups.activities[i, rows][None], inside[rows])
        for i, inside in enumerate(members)
    ]
    return _heatmap(analysis, bands, rows, analysis.tables.associations)


def _bicluster(number: int, analysis: Analysis) -> Figure:
    """Draw its strongest genes, those that are up first, and its most active members first."""
    rows, genes, tests = analysis.drawn, analysis.model.genes, analysis.tables.associations
    members, activity = analysis.groups.members[number - 1], analysis.groups.activities[number - 1]
    order = np.lexsort((-activity[rows], ~members[rows]))
    genes = genes[genes.bicluster == number].head(MOST_GENES_DRAWN)
    genes = genes.sort_values("direction", ascending=False, kind="stable")
    band = _band(analysis, f"Bicluster {number}", genes, order, members[rows[order]])
    return _heatmap(analysis, [band], rows[order], tests[tests.bicluster == number], members)


def _heatmap(
    analysis: Analysis,
    bands: Sequence[Band],
    rows: Indices,
    tests: DataFrame,
    members: Mask | None = None,
) -> Figure:
    """Put the subtypes above the bands, then the batch and the columns that test best.

    Only one bicluster's heat map, which has `members`, names the samples.
    """
    cohort, groups = analysis.cohort, analysis.groups
    tracks: dict[str, Any] = {}
    colours: dict[str, Mapping[str, str]] = {}
    if groups.n_subtypes > 1:
        tracks[_SUBTYPE] = groups.subtypes[rows].astype(str)
        colours[_SUBTYPE] = {str(s): _subtype_colour(s) for s in np.unique(groups.subtypes)}
    # The columns' colours start after the subtypes', so that no match is suggested.
    spare = np.roll(CATEGORIES, -groups.n_subtypes if tracks else 0).tolist()
    best_p = tests.groupby("column").p.min()
    ranked = sorted(cohort.covariates, key=lambda c: (not c.is_batch, best_p.get(c.name, 1)))
    chosen = {covariate.name for covariate in ranked[:_MOST_TRACKS]}
    for covariate in cohort.covariates:
        if covariate.name in chosen:
            tracks[covariate.name] = _track(covariate, members)[rows]
            if covariate.numbers is None:
                colours[covariate.name] = dict(zip(covariate.levels, cycle(spare), strict=False))
    names = [] if members is None else cohort.samples[rows].tolist()
    return heatmap(bands, names, tracks, colours)


@styled
def _consensus(analysis: Analysis) -> Figure:
    """Draw how often the runs of k-means put each two patients together."""
    order = _by_subtype(analysis)
    subtypes, n = analysis.groups.subtypes[analysis.drawn[order]], len(order)
    figure = new_figure(3.7, 3.2)
    axes = figure.add_subplot()
    # Viewers smooth an image that they enlarge, so each cell is a block of pixels.
    enlarged = np.arange(n).repeat(max(1, 500 // n))
    style: dict[str, Any] = {"interpolation": "none", "aspect": "auto"}
    shades = LinearSegmentedColormap.from_list("consensus", [WHITE, INK])
    shares = analysis.consensus[np.ix_(order[enlarged], order[enlarged])]
    image = axes.imshow(shares, shades, vmin=0, vmax=1, extent=(0, n, n, 0), **style)
    strip = to_rgba_array([_subtype_colour(subtype) for subtype in subtypes[enlarged]])
    axes.imshow(strip[None], extent=(0, n, -0.01 * n, -0.05 * n), **style)
    for subtype in np.unique(subtypes):
        middle = np.flatnonzero(subtypes == subtype).mean() + 0.5
        axes.text(middle, -0.06 * n, str(subtype), ha="center", va="bottom")
    axes.set(xlim=(0, n), ylim=(n, -0.12 * n))
    axes.set_axis_off()
    figure.colorbar(image, label="Share of runs together", shrink=0.7)
    return figure


@styled
def _number_of_subtypes(analysis: Analysis) -> Figure:
    """Draw the criterion, and its factors, against the number of subtypes."""
    choices = analysis.tables.subtype_choice
    figure = new_figure(3.7, 3.2)
    axes = figure.add_subplot()
    axes.plot(choices.k, choices.agreement, "--", color=GREY, label="Agreement")
    axes.plot(choices.k, choices.silhouette, ":", color=GREY, label="Silhouette")
    axes.plot(choices.k, choices.explained, "-.", color=GREY, label="Explained")
    axes.plot(choices.k, choices.criterion, "o-", color=INK, markersize=4, label="Criterion")
    for marker, colour, name, marked in (
        ("x", GREY, "A subtype is too small", choices[~choices.eligible]),
        ("o", VERMILION, "Chosen", choices[choices.chosen]),
    ):
        if len(marked):
            axes.scatter(
                marked.k, marked.criterion, 60, colour, marker=marker, label=name, zorder=3
            )
    axes.set(xlabel="Number of subtypes", xticks=choices.k, ylim=(0, 1.03))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _survival_of_subtypes(analysis: Analysis) -> Figure:
    """Draw a Kaplan-Meier curve for each subtype."""
    subtypes, test = analysis.groups.subtypes, analysis.tables.subtype_survival.iloc[0]
    groups = [(f"Subtype {s}", _subtype_colour(s), subtypes == s) for s in np.unique(subtypes)]
    return _curves(analysis, groups, _log_rank(test.overall_p, test.overall_q))


def _survival_of_bicluster(number: int, analysis: Analysis) -> Figure:
    """Draw a Kaplan-Meier curve for its members, and one for the others."""
    members = analysis.groups.members[number - 1]
    test = analysis.tables.survival.iloc[number - 1]
    title = _log_rank(test.p, test.q)
    if not np.isnan(test.hazard_ratio):
        title += f"\nHazard ratio {test.hazard_ratio:.2f} ({test.low:.2f} to {test.high:.2f})"
    groups = [(f"Bicluster {number}", INK, members), ("Others", "#9aa3ac", ~members)]
    return _curves(analysis, groups, title)


@styled
def _curves(analysis: Analysis, groups: Sequence[tuple[str, str, Mask]], title: str) -> Figure:
    """Draw each group's curve, with ticks for the censored, above the numbers at risk."""
    follow_up = analysis.cohort.follow_up
    assert follow_up is not None
    rows = follow_up.known(analysis.cohort.tested)
    longest = follow_up.time[rows].max() or 1.0
    ticks = np.array(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, longest))
    ticks = ticks[ticks <= longest]
    figure = new_figure(3.8, 3.0 + 0.17 * len(groups))
    axes, table = figure.subplots(2, height_ratios=[2.2, 0.17 * len(groups)])
    for line, (_, colour, inside) in enumerate(groups):
        own = rows[inside[rows]]
        time, has_event = follow_up.time[own], follow_up.has_event[own]
        for tick in ticks:
            table.text(tick, line, f"{(time >= tick).sum():,}", ha="center", va="center")
        if len(own):
            times, shares = kaplan_meier(time, has_event)
            axes.step(times, shares, where="post", color=colour)
            censored = np.unique(time[~has_event])
            heights: Matrix = shares[np.searchsorted(times, censored, side="right") - 1]
            axes.plot(censored, heights, "|", color=colour, markersize=4, markeredgewidth=0.6)
    reach = (-0.06 * longest, 1.04 * longest)
    axes.set(xlim=reach, xticks=ticks, ylim=(0, 1.03), ylabel="Share without the event")
    axes.set(title=title, xlabel=label(follow_up.time_column))
    table.set(xlim=reach, xticks=[], ylim=(len(groups) - 0.5, -0.5), frame_on=False)
    table.set_title("At risk", loc="left")
    table.set_yticks(range(len(groups)), [name for name, _, _ in groups], fontweight="bold")
    table.tick_params(length=0)
    for name, (_, colour, _) in zip(table.get_yticklabels(), groups, strict=True):
        name.set_color(colour)
    return figure


def _log_rank(p: float, q: float) -> str:
    return "Too few to test" if np.isnan(p) else f"Log-rank p = {p:.2g}, q = {q:.2g}"


def _track(covariate: Covariate, members: Mask | None) -> Any:
    """Give a column's values to draw. Of too many levels, the members' commonest are kept."""
    if covariate.numbers is not None:
        return np.where(covariate.is_known, covariate.numbers, np.nan)
    text = np.where(covariate.is_known, covariate.text, "unknown")
    if len(covariate.levels) <= _MOST_LEVELS + 1:
        return text
    counts = Counter(text if members is None else text[members])
    commonest = [level for level, _ in counts.most_common(_MOST_LEVELS)]
    return np.where(np.isin(text, commonest), text, "(another)")
