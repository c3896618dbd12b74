"""The figures that a run has the data for. Each is drawn when it is first asked for."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from matplotlib.figure import Figure

from benchsuite.core.arrays import interleaved
from benchsuite.reports.escaping import file_stem, slug
from benchsuite.reports.figures import charts, genes
from benchsuite.reports.wording import counted
from benchsuite.statistics import sweeps
from benchsuite.statistics.leaderboard import Leaderboard, Standing
from benchsuite.statistics.measures import COSTS

# What the page has room for. `--export` and `Results.figures` have more.
_DATASETS_WITH_HEATMAPS = 8
_HEATMAPS_OF_A_DATASET, _HEATMAPS_OF_A_LONE_DATASET = 3, 24
_GRIDS = 4
_ALL_EXPORTED = 24  # heat maps; of more, only the chief ones are exported
_CROWDED = " The best here are named; benchsuite report --export draws every method apart."


class Exhibit(NamedTuple):
    """A figure that can be drawn, with its words."""

    name: str  # of its files
    title: str
    caption: str
    draw: Callable[[], Figure]


class Gallery(Mapping[str, Figure]):
    """A run's matplotlib figures by name."""

    def __init__(self, leaderboard: Leaderboard) -> None:
        self.curves, curves_apart = _curves(leaderboard)
        self.ranks = list(_ranks(leaderboard))
        self.lifts = list(_lifts(leaderboard))
        self.costs = list(_costs(leaderboard))
        grids = list(_grids(leaderboard))
        self.grids = grids[:_GRIDS]
        every_heatmap = {
            (dataset, standing.method): _heatmap(leaderboard, dataset, standing)
            for dataset in leaderboard.datasets
            for standing, score in leaderboard.scores_on(dataset).items()
            if genes.can_draw(score) and not standing.is_control
        }
        chief = _chief_heatmaps(leaderboard, list(every_heatmap))
        is_lone = len(leaderboard.conditions) <= 1
        most = _HEATMAPS_OF_A_LONE_DATASET if is_lone else _HEATMAPS_OF_A_DATASET
        self.heatmaps = {  # those on the page, by dataset and method
            (dataset, method): every_heatmap[dataset, method]
            for dataset in list(chief)[:_DATASETS_WITH_HEATMAPS]
            for method in chief[dataset][:most]
        }
        overview = [*self.curves, *self.ranks, *self.lifts, *self.costs]
        self.on_the_page = [*self.heatmaps.values(), *overview, *self.grids]
        overview += [*grids, *curves_apart]
        exported = [(dataset, method) for dataset, methods in chief.items() for method in methods]
        if len(every_heatmap) <= _ALL_EXPORTED:
            exported = list(every_heatmap)
        self.exported = overview + [every_heatmap[key] for key in exported]
        self._drawers = {e.name: cache(e.draw) for e in (*overview, *every_heatmap.values())}

    def __getitem__(self, name: str) -> Figure:
        return self._drawers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._drawers

    def __iter__(self) -> Iterator[str]:
        return iter(self._drawers)

    def __len__(self) -> int:
        return len(self._drawers)

    def __repr__(self) -> str:
        return f"<figures: {', '.join(self)}>"


def _curves(leaderboard: Leaderboard) -> tuple[list[Exhibit], list[Exhibit]]:
    """List each sweep's figures with all the methods together, and those with a panel for each."""
    manifest = leaderboard.run.manifest
    short_names, _ = sweeps.short_dataset_names(manifest.sweeps)
    time = COSTS["time"] if leaderboard.costed_datasets else leaderboard.measures["seconds"]
    together, apart = [], []
    for sweep in sweeps.drawable(manifest):
        number = list(manifest.sweeps).index(sweep.text) + 1
        for measure in dict.fromkeys([leaderboard.measure, *([time] if sweep.is_of_size else [])]):
            if not (n_curves := len(charts.on_sweep(leaderboard, sweep, measure))):
                continue
            is_crowded = n_curves > charts.MOST_COLOURED
            caption = f"{short_names[sweep.text]}. A band is one standard deviation over seeds."
            exhibit = Exhibit(
                f"curve-{number:02}-{slug(sweep.parameter)}-{slug(measure.name)}",
                f"{measure.words} against {sweep.parameter}{_setting_of(sweep, short_names)}",
                caption + (_CROWDED if is_crowded else ""),
                partial(charts.curves, leaderboard, sweep, measure),
            )
            together.append(exhibit)
            if is_crowded and len(sweep.panels) == 1 and measure != time:
                draw = partial(charts.curves_apart, leaderboard, sweep, measure)
                apart.append(exhibit._replace(name=f"{exhibit.name}-apart", draw=draw))
    return together, apart


def _setting_of(sweep: sweeps.Sweep, short_names: dict[str, str]) -> str:
    """Say what sets a sweep apart from the run's others, as in " (model='additive')"."""
    if short_names[sweep.text] == sweep.text:
        return ""
    given = sweeps.arguments(short_names[sweep.text].partition("(")[2].removesuffix(")"))
    fixed = [f"{name}={value}" for name, value in given.items() if not value.startswith("[")]
    return f" ({', '.join(fixed)})" if fixed else ""


def _ranks(leaderboard: Leaderboard) -> Iterator[Exhibit]:
    if min(leaderboard.merits.shape) > 1:
        yield Exhibit(
            "critical-difference",
            f"Mean rank by {leaderboard.measure.words}",
            "The best is on the left. A blue bar joins methods whose ranks are closer than "
            "Nemenyi's critical difference at the 5% level. That depends on which other methods "
            "were run, so the verdict rests on the test of each pair.",
            partial(charts.critical_difference, leaderboard),
        )


def _lifts(leaderboard: Leaderboard) -> Iterator[Exhibit]:
    if leaderboard.over_random:
        yield Exhibit(
            "lift",
            "Lift over random genes",
            f"Lift is {leaderboard.main_measure.words} minus that of the same "
            "biclusters on as many random genes, averaged over the datasets. Higher is better. "
            "Bars are 95% intervals. A dot is filled if it is significant after correction.",
            partial(charts.lifts, leaderboard),
        )


def _costs(leaderboard: Leaderboard) -> Iterator[Exhibit]:
    measure = leaderboard.measure

    def mean_of(name: str) -> Callable[[Standing], float | None]:
        return lambda standing: None if name == measure.name else leaderboard.mean(standing, name)

    # Each cost's noun, axis label, meaning and value.
    costs = [
        ("time", "seconds per dataset", "Shared work counts for each method.", mean_of("seconds"))
    ]
    if leaderboard.costed_datasets:
        costs = [
            (noun, cost.words, cost.meaning, partial(leaderboard.cost, resource=noun))
            for noun, cost in COSTS.items()
        ]
    costs.append(
        ("genes", "genes used", leaderboard.measures["n_genes"].meaning, mean_of("n_genes"))
    )
    for noun, axis_label, meaning, cost_of in costs:
        if len(points := charts.cost_points(leaderboard, cost_of)) > 1:
            yield Exhibit(
                f"{slug(measure.name)}-{noun}",
                f"Mean {measure.words} against {noun}",
                f"{meaning} Hollow dots are controls.",
                partial(charts.against_cost, leaderboard, points, axis_label),
            )


def _grids(leaderboard: Leaderboard) -> Iterator[Exhibit]:
    for standing in dict.fromkeys([*leaderboard.highlighted, *leaderboard.standings]):
        if charts.grid_scores(leaderboard, standing):
            n_datasets = counted(len(standing.scores), "dataset")
            yield Exhibit(
                f"grid-{file_stem(list(leaderboard.by_method), standing.method)}",
                f"{standing.short_name} against its parameters",
                f"A dot is one setting, used throughout, on {n_datasets}. To pick the best dot "
                "would be optimistic: the score to report is the dashed line, for which each "
                "training set chose its own setting.",
                partial(charts.against_parameters, leaderboard, standing),
            )


def _heatmap(leaderboard: Leaderboard, dataset: str, standing: Standing) -> Exhibit:
    score, method = standing.scores[dataset], standing.method
    stems = file_stem(leaderboard.datasets, dataset), file_stem(list(leaderboard.by_method), method)
    return Exhibit(
        "-".join(["heatmap", *stems]),
        f"Genes of {standing.short_name} on {dataset}",
        genes.caption(score),
        partial(genes.draw_biclusters, score),
    )


def _chief_heatmaps(
    leaderboard: Leaderboard, drawable: list[tuple[str, str]]
) -> dict[str, list[str]]:
    """Choose the heat maps that a reader is likely to want, for each condition's first dataset.

    They are the verdict's method, the user's, and the best biclusterer there; with one dataset,
    all. The datasets on which the verdict's method does best and worst come first, alternately.
    """
    subject = leaderboard.subject
    wanted = [standing.method for standing in (subject, *leaderboard.highlighted) if standing]
    chief, places = {}, {}
    for dataset, *others in leaderboard.conditions.values():
        methods = [method for name, method in drawable if name == dataset]  # the best first
        best = [m for m in methods if leaderboard.by_method[m].kind == "biclusterer"][:1]
        rest = methods if len(leaderboard.conditions) == 1 else []
        if own := [m for m in dict.fromkeys([*wanted, *best, *rest]) if m in methods]:
            chief[dataset] = own
            order = [*leaderboard.places(subject, [[dataset, *others]])] if subject else []
            places[dataset] = order.index(subject) if subject in order else len(order)
    ordered = sorted(chief, key=places.__getitem__)
    return {dataset: chief[dataset] for dataset in interleaved([ordered, reversed(ordered)])}
