"""The figures that compare methods: ranks, lifts, costs, and curves along a sweep or a grid."""

from collections.abc import Callable, Sequence
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from benchsuite.reports.escaping import label
from benchsuite.reports.figures.style import (
    BLUE,
    CATEGORIES,
    FAINT,
    GREY,
    INK,
    VERMILION,
    WHITE,
    new_figure,
    room_for,
    styled,
)
from benchsuite.reports.run_tables import TUNED
from benchsuite.statistics import inference
from benchsuite.statistics.leaderboard import Leaderboard, Standing
from benchsuite.statistics.measures import Measure
from benchsuite.statistics.sweeps import Sweep, arguments

_LINE = 0.19  # inches
_BAR = 0.45  # lines
_PANELS_ACROSS = 3
MOST_COLOURED = 7  # curves in one panel; of more, the rest are grey
_BEST_COLOURED = 4
_TIMES = ("seconds", "relative_time")  # which get a logarithmic axis
_PALE = "#b9c1c9"


def _name(standing: Standing) -> str:
    return label(standing.short_name) + (TUNED if standing.is_tuned else "")


def _colour(leaderboard: Leaderboard, standing: Standing, usual: str) -> str:
    if standing in leaderboard.highlighted:
        return VERMILION
    return GREY if standing.is_control else usual


def _name_style(leaderboard: Leaderboard, standing: Standing) -> dict[str, Any]:
    weight = {"fontweight": "bold"} if standing in leaderboard.highlighted else {}
    return {"color": _colour(leaderboard, standing, INK), **weight}


def _plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 1, 2, 5, 10 and not in powers."""
    low, high = axis.get_view_interval()
    steps = [1, 2, 5] if high > 6 * low else [1, 1.5, 2, 3, 5, 7]
    if high > 60 * low:
        steps = [1]
    axis.set_major_locator(LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_locator(NullLocator())


@styled
def critical_difference(leaderboard: Leaderboard) -> Figure:
    """Draw the critical-difference diagram of Demšar (2006)."""
    ranks = dict(sorted(leaderboard.ranks.items(), key=lambda item: item[1]))
    count, half = len(ranks), (len(ranks) + 1) // 2
    gap = inference.critical_difference(count, len(leaderboard.compared))
    bars = cliques(list(ranks.values()), gap)
    names = [f"{_name(standing)} ({rank:.1f})" for standing, rank in ranks.items()]
    first_name = 1.2 + _BAR * len(bars)
    depth = first_name + half - 0.5
    figure = new_figure(
        min(4, 2 + 0.1 * count) + room_for(names[:half]) + room_for(names[half:]),
        0.7 + _LINE * depth,
    )
    axes = figure.add_subplot(xlim=(1, count), ylim=(depth, 0), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.set_xticks(range(1, count + 1, 1 + count // 12))
    axes.set_title(f"mean rank; the critical difference is {gap:.2f}")
    overhang = 0.03 * (count - 1)
    for place, (standing, rank) in enumerate(ranks.items()):
        if place < half:
            y, end = first_name + place, 1 - overhang
            x, side = end - overhang / 2, "right"
        else:
            y, end = first_name + (count - 1 - place), count + overhang
            x, side = end + overhang / 2, "left"
        axes.plot([rank, rank, end], [0, y, y], color=GREY, linewidth=0.7, clip_on=False)
        axes.text(x, y, names[place], ha=side, va="center", **_name_style(leaderboard, standing))
    for level, ends in enumerate(bars):
        axes.plot(ends, [0.6 + _BAR * level] * 2, color=BLUE, linewidth=3, clip_on=False)
    return figure


def cliques(ranks: list[float], gap: float) -> list[tuple[float, float]]:
    """Find the ends of each longest run of sorted ranks that lie within `gap` of each other."""
    starts: dict[int, int] = {}
    for first, rank in enumerate(ranks):
        last = sum(other - rank < gap for other in ranks) - 1
        if last > first:
            starts.setdefault(last, first)
    return [(ranks[first], ranks[last]) for last, first in starts.items()]


@styled
def lifts(leaderboard: Leaderboard) -> Figure:
    """Draw each method's mean lift, with its interval."""
    margins = dict(sorted(leaderboard.over_random.items(), key=lambda item: -item[1].difference))
    names = [_name(standing) for standing in margins]
    figure = new_figure(2.9 + room_for(names), 0.7 + 0.2 * len(margins))
    axes = figure.add_subplot()
    axes.axvline(0, color=GREY, linewidth=0.8)
    for place, margin in enumerate(margins.values()):
        low, high = margin.interval
        colour = fill = BLUE if margin.wins else VERMILION
        if not (margin.wins or margin.loses):
            colour, fill = GREY, WHITE
        axes.plot([100 * low, 100 * high], [place, place], color=colour)
        axes.plot(100 * margin.difference, place, "o", color=colour, markerfacecolor=fill)
    axes.set_yticks(range(len(names)), names)
    for text, standing in zip(axes.get_yticklabels(), margins, strict=True):
        text.set(**_name_style(leaderboard, standing))
    axes.set(
        ylim=(len(names) - 0.5, -0.5),
        xlabel=f"lift (points of {leaderboard.main_measure.words})",
    )
    axes.grid(axis="y")
    return figure


def cost_points(
    leaderboard: Leaderboard, cost: Callable[[Standing], float | None]
) -> dict[Standing, tuple[float, float]]:
    """Give each method's cost and score, the lowest score first. A cost of 0 cannot be drawn."""
    points = {
        standing: (price, leaderboard.measure.scaled(score))
        for standing in leaderboard.standings
        if not (standing.is_guess or standing.holds_every_sample)
        and (price := cost(standing))
        and (score := leaderboard.mean(standing)) is not None
    }
    return dict(sorted(points.items(), key=lambda item: item[1][1]))


@styled
def against_cost(
    leaderboard: Leaderboard, points: dict[Standing, tuple[float, float]], axis_label: str
) -> Figure:
    """Draw the ranking measure against what it costs."""
    names = [_name(standing) for standing in points]
    figure = new_figure(2.8 + room_for(names), max(2.6, 0.17 * len(points) + 0.7))
    axes = figure.add_subplot(xscale="log")
    colours = [_colour(leaderboard, standing, BLUE) for standing in points]
    fills = [WHITE if colour == GREY else colour for colour in colours]
    prices, scores = zip(*points.values(), strict=True)
    axes.scatter(prices, scores, s=24, c=fills, edgecolors=colours, zorder=4)
    axes.set(
        xlim=(min(prices) / 1.6, max(prices) * 1.6),
        ylim=axes.get_ylim(),
        xlabel=f"{axis_label} (log scale)",
        ylabel=f"mean {leaderboard.measure.heading}",
    )
    # Names stand in a column beside the plot, in the order of the scores, so none can overlap.
    heights = np.linspace(*axes.get_ylim(), 2 * len(points) + 1)[1::2]
    for standing, name, height in zip(points, names, heights, strict=True):
        price, score = points[standing]
        axes.plot([price, axes.get_xlim()[1]], [score, height], color=FAINT, linewidth=0.8)
        style = _name_style(leaderboard, standing)
        axes.text(1.02, height, name, transform=axes.get_yaxis_transform(), va="center", **style)
    _plain_log_ticks(axes.xaxis)
    return figure


def on_sweep(leaderboard: Leaderboard, sweep: Sweep, measure: Measure) -> list[Standing]:
    """List the methods that have a curve along a sweep, the best along it first."""
    points = [datasets for panel in sweep.panels.values() for datasets in panel.values()]
    merits = {}
    for standing in leaderboard.standings:
        values = [standing.value(measure.name, datasets) for datasets in points]
        known = [measure.merit(value) for value in values if value is not None]
        if known and not (standing.is_guess and measure.name in _TIMES):
            merits[standing] = len(known), fmean(known)
    return sorted(merits, key=merits.__getitem__, reverse=True)


@styled
def curves(leaderboard: Leaderboard, sweep: Sweep, measure: Measure) -> Figure:
    """Draw each method's curve along a sweep. Of many, only the user's and the best stand out."""
    standings = on_sweep(leaderboard, sweep, measure)
    named = standings
    if len(standings) > MOST_COLOURED:
        others = [standing for standing in standings if standing not in leaderboard.highlighted]
        named = [s for s in standings if s not in others[_BEST_COLOURED:]]
    rest = [standing for standing in standings if standing not in named]
    names = [*map(_name, named), *([f"{len(rest)} others"] if rest else [])]

    across = min(len(sweep.panels), _PANELS_ACROSS)
    down = ceil(len(sweep.panels) / across)
    width = 3.2 * across + 0.7
    key_across = max(1, int(width / (room_for(names) + 0.6)))
    figure = new_figure(width, 2.5 * down + _LINE * ceil(len(names) / key_across))
    for place, (setting, panel) in enumerate(sweep.panels.items(), 1):
        axes = figure.add_subplot(down, across, place, sharey=next(iter(figure.axes), None))
        pale = [_draw_curve(axes, s, measure, panel, color=_PALE, linewidth=0.7) for s in rest]
        lines = []
        for standing in named:
            has_band = not rest or standing in leaderboard.highlighted
            look = _look(leaderboard, standing)
            lines.append(_draw_curve(axes, standing, measure, panel, has_band, **look))
        axes.set(title=label(setting, 48), xlabel=sweep.parameter, ylabel=measure.heading)
        _set_positions(axes, sweep, panel)
    if measure.name in _TIMES:
        figure.axes[0].set_yscale("log")
        _plain_log_ticks(figure.axes[0].yaxis)
    figure.legend([*lines, *pale[:1]], names, loc="outside lower left", ncols=key_across)
    return figure


@styled
def curves_apart(leaderboard: Leaderboard, sweep: Sweep, measure: Measure) -> Figure:
    """Draw each method's curve in a small panel of its own, beside the user's."""
    standings, (panel,) = on_sweep(leaderboard, sweep, measure), sweep.panels.values()
    own = [standing for standing in standings if standing in leaderboard.highlighted][:1]
    down = ceil(len(standings) / 5)
    figure = new_figure(7.5, 1.3 * down + 0.4)
    grid = figure.subplots(down, 5, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, standing in zip(grid, standings, strict=False):
        for each in dict.fromkeys([*own, standing]):
            colour = VERMILION if each in own else BLUE
            _draw_curve(axes, each, measure, panel, has_band=each is standing, color=colour)
        axes.set_title(label(_name(standing), 22), **_name_style(leaderboard, standing))
        _set_positions(axes, sweep, panel)
    for axes in grid[len(standings) :]:
        axes.remove()
    for axes in grid[: len(standings)][-5:]:
        axes.tick_params(labelbottom=True)
    figure.supxlabel(sweep.parameter, fontsize="medium")
    figure.supylabel(measure.heading, fontsize="medium")
    return figure


def _look(leaderboard: Leaderboard, standing: Standing) -> dict[str, Any]:
    """Choose a method's colour and marker, which are the same in every figure of a run."""
    place = leaderboard.standings.index(standing)
    look = {"marker": "os^Dv"[place % 5], "markersize": 3.5, "zorder": 3}
    if leaderboard.highlighted[:1] == [standing]:
        return look | {"color": VERMILION, "linewidth": 2.4, "zorder": 4}
    colours = [colour for colour in CATEGORIES if colour not in (VERMILION, "#aaaaaa", "#f0e442")]
    style = ":" if standing.is_control else "-"
    return look | {"color": colours[place % len(colours)], "linestyle": style, "linewidth": 1.2}


def _set_positions(axes: Axes, sweep: Sweep, panel: dict[Any, list[str]]) -> None:
    if sweep.is_of_size and all(not isinstance(size, str) and size > 0 for size in panel):
        axes.set_xscale("log")
        axes.set_xticks(list(panel), [f"{size:,g}" for size in panel])
        axes.set_xticks([], minor=True)
    elif all(isinstance(position, int) for position in panel):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.grid(True, axis="y")


def _draw_curve(
    axes: Axes,
    standing: Standing,
    measure: Measure,
    panel: dict[Any, list[str]],
    has_band: bool = False,
    **look: Any,
) -> Line2D:
    if not any(isinstance(position, str) for position in panel):
        panel = dict(sorted(panel.items()))
    means, spreads = np.transpose([_point(standing, measure, each) for each in panel.values()])
    positions = [label(each, 16) if isinstance(each, str) else each for each in panel]
    if has_band:
        # On a logarithmic axis, a band that reached zero would have no end.
        low = np.maximum(means - spreads, means / 10 if measure.name in _TIMES else -np.inf)
        axes.fill_between(positions, low, means + spreads, color=look["color"], alpha=0.13, lw=0)
    return axes.plot(positions, means, **look)[0]


def _point(standing: Standing, measure: Measure, datasets: list[str]) -> tuple[float, float]:
    """Give the mean and its spread: over the datasets' seeds, or else over the method's own."""
    if (mean := standing.value(measure.name, datasets)) is None:
        return np.nan, np.nan
    return measure.scaled(mean), measure.scaled(standing.spread(measure.name, datasets) or 0.0)


def grid_scores(leaderboard: Leaderboard, standing: Standing) -> dict[str, float]:
    """Average each setting's untuned score over the datasets on which the method was tuned."""
    grids = [score.result.grid for score in standing.scores.values() if score.result.grid]
    return {
        setting: leaderboard.main_measure.scaled(fmean(grid[setting] for grid in grids))
        for setting in next(iter(grids), ())
        if all(setting in grid for grid in grids)
    }


@styled
def against_parameters(leaderboard: Leaderboard, standing: Standing) -> Figure:
    """Draw a tuned method's score against each parameter of its grid, a panel for each."""
    measure = leaderboard.main_measure
    by_value: dict[str, dict[str, list[float]]] = {}
    for setting, score in grid_scores(leaderboard, standing).items():
        for parameter, value in arguments(setting).items():
            by_value.setdefault(parameter, {}).setdefault(value, []).append(score)
    tuned = fmean(score.main_score for score in standing.scores.values() if score.result.grid)
    across = min(len(by_value), _PANELS_ACROSS)
    down = ceil(len(by_value) / across)
    figure = new_figure(max(3.7, 2 * across + 0.6), 2.2 * down + 0.3)
    for place, (parameter, scores) in enumerate(by_value.items(), 1):
        axes = figure.add_subplot(down, across, place, sharey=next(iter(figure.axes), None))
        values = _in_order(list(scores))
        dots = [(x, score) for x, value in enumerate(values) for score in scores[value]]
        lines = [
            *axes.plot(*zip(*dots, strict=True), ".", color=_PALE),
            *axes.plot([fmean(scores[value]) for value in values], "o-", color=BLUE, markersize=4),
            axes.axhline(measure.scaled(tuned), color=VERMILION, linestyle="--", linewidth=1),
        ]
        step = ceil(len(values) / 12)
        names = [label(value.strip("'"), 12) for value in values[::step]]
        is_crowded = room_for(names) * len(names) > 1.6
        axes.set_xticks(range(0, len(values), step), names, rotation=90 if is_crowded else 0)
        axes.set(xlabel=label(parameter, 24), xlim=(-0.4, len(values) - 0.6))
        axes.grid(axis="y")
        if (place - 1) % across == 0:
            axes.set_ylabel(measure.heading)
    figure.legend(lines, ["a setting", "their mean", "tuned"], loc="outside lower left", ncols=3)
    return figure


def _in_order(values: Sequence[str]) -> list[str]:
    """Sort values if they are all numbers, and else leave them as they were typed."""
    try:
        return sorted(values, key=float)
    except ValueError:
        return list(values)
