"""The tables that span all the datasets of a run, and the columns that they are made of."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from benchsuite.reports.escaping import label
from benchsuite.reports.table import Cell, Column, Table, number
from benchsuite.reports.wording import counted, percent, series, span
from benchsuite.statistics import claims
from benchsuite.statistics.leaderboard import Group, Leaderboard, Standing
from benchsuite.statistics.measures import COMPANIONS, COSTS, Measure, is_from_hook
from benchsuite.statistics.scores import Score

METHOD = Column("method", is_text=True)
NOT_ABOVE_CHANCE, NOT_ABOVE_RANDOM, UNTESTED, TUNED = "†", "‡", "?", "*"
_TELLING = ("recovery", "subtype_match", "enriched", "auc")
_CAUTIONS = ("abstained", "optimistic_best_of_grid")
# The measure, its short name in the terminal, and its table's title.
_SUPPLEMENTS = (
    ("permutation_p", "perm p", "Permutation p (labels shuffled, uncorrected)"),
    ("optimistic_best_of_grid", "grid", "Best of grid (%): optimistic, and never ranked"),
    ("abstained", "abstain", "Abstained (%): no prediction, counted as wrong"),
)
_RULES = {
    "membership": "Judged by membership: the class is predicted from the biclusters that a "
    "held-out sample falls in.",
    "activity": "Judged by activity, which judges a bicluster's genes alone and not its samples.",
}


class MethodColumn(NamedTuple):
    """A column of a table that has a line for each method."""

    heading: Column
    cell: Callable[[Standing], Cell]


def of_methods(
    leaderboard: Leaderboard,
    title: str,
    shown: Sequence[MethodColumn],
    groups: Mapping[Group, list[Standing]] | None = None,
) -> Table:
    """Make a table with a line for each method of `groups`, by default the leaderboard's."""
    lines: dict[str, list[list[Cell]]] = {
        group: [[name_cell(leaderboard, s), *(column.cell(s) for column in shown)] for s in members]
        for group, members in (groups or leaderboard.groups).items()
        if members
    }
    return Table(title, [METHOD, *(column.heading for column in shown)], lines)


def measure_column(
    measure: Measure, value: Callable[[Standing], float | None], heading: Column | None = None
) -> MethodColumn:
    """Make a column of each method's value, by default under the measure's own heading."""
    heading = heading or Column(measure.heading, measure.meaning)
    return MethodColumn(heading, lambda standing: measure_cell(measure, value(standing)))


def name_cell(leaderboard: Leaderboard, standing: Standing) -> Cell:
    """Show a method's short name, marked if it was tuned and highlighted if it is the user's."""
    return Cell(
        standing.short_name,
        marks=TUNED if standing.is_tuned else "",
        hint="" if standing.short_name == standing.method else standing.method,
        full_text=standing.method,
        is_highlighted=standing in leaderboard.highlighted,
    )


def measure_cell(measure: Measure, value: float | None) -> Cell:
    """Show a value in its measure's unit."""
    return Cell() if value is None else Cell(measure.text(value), measure.scaled(value))


def p_cell(p: float | None, is_untested: bool = False) -> Cell:
    """Show a p-value, or the word that there was no test."""
    if is_untested:
        return Cell("not tested")
    if p is None:
        return Cell()
    return Cell("<0.001" if p < 0.001 else f"{p:.3f}", p)


def failure_id(leaderboard: Leaderboard, dataset: str, method: str) -> str:
    """Give the id of the part of the page that shows a failed result."""
    methods = leaderboard.run.manifest.methods
    return f"failure-{leaderboard.datasets.index(dataset) + 1}-{methods.index(method) + 1}"


# The leaderboard


def leaderboard_table(leaderboard: Leaderboard, shown: Sequence[MethodColumn]) -> Table:
    """Make the leaderboard from some columns, with the notes that they need."""
    measure = leaderboard.measure
    direction = "" if measure.higher_is_better else ", lower is better"
    table = of_methods(leaderboard, f"Methods by {measure.heading}{direction}", shown)
    table.notes = _legend(leaderboard, table)
    shortened = [s for s in leaderboard.standings if s.short_name != s.method]
    table.notes += [f"{standing.short_name} is {standing.method}." for standing in shortened]
    if any(column.full_name in leaderboard.conditions for column in table.columns):
        table.notes += usual_arguments(leaderboard)
    return table


def _legend(leaderboard: Leaderboard, table: Table) -> list[str]:
    used = "".join(cell.marks + cell.aside for line in table.lines for cell in line)
    protocol, words = leaderboard.protocol, leaderboard.measure.words
    holding_all = [s.short_name for s in leaderboard.standings if s.holds_every_sample]
    ceiling = leaderboard.groups[Group.CEILING]
    has_sweep_seeds = len(leaderboard.conditions) < len(leaderboard.datasets)
    notes = {
        _RULES[protocol.features]: protocol.scope == "cohort",
        f"{TUNED} Tuned: its settings were chosen with the training labels.": TUNED in used,
        f"{NOT_ABOVE_CHANCE} Not significantly above chance (5% level, uncorrected).": (
            NOT_ABOVE_CHANCE in used
        ),
        f"{NOT_ABOVE_RANDOM} Not significantly above random genes.": NOT_ABOVE_RANDOM in used,
        f"{UNTESTED} Not tested against chance, which would take --permutations.": UNTESTED in used,
        f"Holds every sample, and so predicts nothing: {series(holding_all)}.": holding_all,
        "± Standard deviation over seeds.": "±" in used,
        "Datasets that differ only by seed are averaged, and count as one.": has_sweep_seeds,
        "The supervised ceiling sees the labels, and is not ranked.": ceiling,
        f"Unranked methods lack {words}.": leaderboard.groups[Group.UNRANKED],
    }
    fewer_seeds = [
        f"{method} ran {arguments['repeats']} of the {protocol.repeats} seeds."
        for method, arguments in leaderboard.run.manifest.method_arguments.items()
        if method in leaderboard.by_method
        and arguments.get("repeats", protocol.repeats) < protocol.repeats
    ]
    return [note for note, applies in notes.items() if applies] + fewer_seeds


def usual_arguments(leaderboard: Leaderboard) -> list[str]:
    """Say what the datasets' short names leave out."""
    return [
        f"Unless its name says otherwise, a dataset is {c}." for c in leaderboard.usual_arguments
    ]


def summary(leaderboard: Leaderboard, most_suites: int | None = None) -> list[MethodColumn]:
    """Show the mean, each suite's, what they must be read beside, and the rank, genes and lift."""
    ranking = leaderboard.measure
    mean = Column("mean", f"The mean {ranking.words} over the datasets. {ranking.meaning}")
    rank = Column("rank", "The mean rank over the datasets; 1 is best, and controls count.")
    suites = list(dict.fromkeys([*(leaderboard.halves or ()), *leaderboard.suites]))[:most_suites]
    companions = filter(leaderboard.measured, COMPANIONS.get(ranking.name, ()))
    return [
        measure_column(ranking, lambda standing: leaderboard.mean(standing, ranking.name), mean),
        *(_suite_mean(leaderboard, suite) for suite in suites),
        *(_mean(leaderboard, name) for name in companions),
        MethodColumn(rank, lambda standing: number(leaderboard.ranks.get(standing), ".1f")),
        _mean(leaderboard, "n_genes", "genes"),
        _mean(leaderboard, "lift", "lift"),
    ]


def _suite_mean(leaderboard: Leaderboard, suite: str) -> MethodColumn:
    measure, conditions = leaderboard.measure, leaderboard.suites[suite]
    heading = Column(suite, f"The mean over this suite's {len(conditions)} datasets.")
    return measure_column(measure, lambda s: s.mean(measure.name, conditions), heading)


def _mean(leaderboard: Leaderboard, name: str, short_name: str = "") -> MethodColumn:
    measure = leaderboard.measures[name]
    heading = Column(short_name or measure.heading, measure.meaning)
    return measure_column(measure, lambda standing: leaderboard.mean(standing, name), heading)


def telling_means(leaderboard: Leaderboard, *, cautions: bool = False) -> list[list[MethodColumn]]:
    """List the best measures to add where there is room, each with those it must be read beside."""
    names = [leaderboard.main_measure.name, *_TELLING, *(_CAUTIONS if cautions else ())]
    return [
        _further(leaderboard, [name, *COMPANIONS.get(name, ())])
        for name in dict.fromkeys(names)
        if _is_worth_adding(leaderboard, name)
    ]


def further_means(leaderboard: Leaderboard) -> Table | None:
    """Make the table of all the means that `summary` leaves out."""
    names = in_reading_order(leaderboard, "balanced_accuracy", "accuracy", *_CAUTIONS)
    shown = _further(leaderboard, names)
    return of_methods(leaderboard, "Other means", shown) if shown else None


def in_reading_order(leaderboard: Leaderboard, *first: str) -> list[str]:
    """List some measures and then all those from the hook, each before those it is read beside."""
    names = [*first, *_TELLING, *filter(is_from_hook, leaderboard.measures)]
    ordered = (each for name in names for each in (name, *COMPANIONS.get(name, ())))
    return [name for name in dict.fromkeys(ordered) if name in leaderboard.measures]


def _further(leaderboard: Leaderboard, names: list[str]) -> list[MethodColumn]:
    return [_mean(leaderboard, name) for name in names if _is_worth_adding(leaderboard, name)]


def _is_worth_adding(leaderboard: Leaderboard, name: str) -> bool:
    if name == leaderboard.measure.name:
        return False
    means = {leaderboard.mean(standing, name) for standing in leaderboard.standings} - {None}
    return any(means) if name == "abstained" else bool(means)


def against_subject(leaderboard: Leaderboard) -> list[MethodColumn]:
    """Show how each method compares with the one that the verdict is about, if that was tested."""
    subject, contenders = leaderboard.subject, leaderboard.contenders
    if subject is None or subject not in contenders or len(contenders) < 2 or not leaderboard.pairs:
        return []
    if any(leaderboard.has_too_few_datasets(subject, other) for other in contenders):
        return []

    def cell(standing: Standing) -> Cell:
        if standing is subject or standing not in contenders:
            return Cell()
        return Cell(leaderboard.versus(standing, subject))

    meaning = "Whether a method is significantly better or worse than that one (corrected)."
    heading = Column(f"vs {label(subject.short_name, 20)}", meaning, is_text=True)
    return [MethodColumn(heading, cell)]


def missing_scores(leaderboard: Leaderboard) -> list[MethodColumn]:
    """Make a column that counts each method's gaps, if any has some."""

    def cell(standing: Standing) -> Cell:
        if not (gaps := standing.gaps):
            return Cell()
        statuses = {standing.status(dataset) for dataset in gaps}
        return Cell(f"{len(gaps)} {'failed' if len(statuses) > 1 else min(statuses)}")

    return [MethodColumn(Column("no score"), cell)] if leaderboard.groups[Group.INCOMPLETE] else []


# A column for each condition


def _by_condition(
    leaderboard: Leaderboard, cell: Callable[[Standing, list[str]], Cell]
) -> list[MethodColumn]:
    """Make a column for each condition. `cell` gets its datasets, if all of them have a score."""

    def guarded(datasets: list[str], standing: Standing) -> Cell:
        if gap := _gap_cell(leaderboard, standing, datasets):
            return gap
        return cell(standing, datasets) if standing.scores.keys() >= set(datasets) else Cell()

    return [
        MethodColumn(
            Column(short, full_name="" if short == name else name),
            partial(guarded, leaderboard.conditions[name]),
        )
        for name, short in leaderboard.short_names.items()
    ]


def _gap_cell(leaderboard: Leaderboard, standing: Standing, datasets: list[str]) -> Cell | None:
    """Say why a method has no score on some datasets, linked to the traceback; None if it has."""
    for dataset in standing.gaps:
        if dataset in datasets:
            has_failed = dataset in standing.results
            link = failure_id(leaderboard, dataset, standing.method) if has_failed else ""
            return Cell(standing.status(dataset), link=link)
    return None


def ranking_columns(leaderboard: Leaderboard) -> list[MethodColumn]:
    """Show the ranking measure in each condition, with its spread, interval and marks."""
    return _by_condition(leaderboard, partial(_ranking_cell, leaderboard))


def _ranking_cell(leaderboard: Leaderboard, standing: Standing, datasets: list[str]) -> Cell:
    measure = leaderboard.measure
    cell = measure_cell(measure, standing.value(measure.name, datasets))
    if cell.value is None:
        return cell
    scores = [standing.scores[dataset] for dataset in datasets]
    parts = {}
    if (spread := standing.spread(measure.name, datasets)) is not None:
        parts["sd"] = measure.scaled(spread)
        cell = cell._replace(aside=f"±{measure.text(spread).lstrip('+')}")
    if measure == leaderboard.main_measure and not standing.holds_every_sample:
        cell = cell._replace(marks=_marks(standing, scores), shade=skill(scores))
        if len(scores) == 1:
            low, high = scores[0].interval(measure.name)
            parts |= {"low": 100 * low, "high": 100 * high}
            cell = cell._replace(hint=f"95% interval: {percent(low)} to {percent(high)}")
    return cell._replace(parts=parts)


def _marks(standing: Standing, scores: Sequence[Score]) -> str:
    if standing.is_guess:
        return ""
    if (over_chance := claims.over_chance(scores)).is_untested:
        return UNTESTED
    marks = "" if over_chance.wins else NOT_ABOVE_CHANCE
    over_random = None if standing.is_control else claims.over_random(scores)
    return marks + NOT_ABOVE_RANDOM if over_random and not over_random.wins else marks


def skill(scores: Sequence[Score]) -> float:
    """Give the share of the way from chance to a perfect score, or to zero if below chance."""
    chance = fmean(score.chance for score in scores)
    gain = round(fmean(score.main_score for score in scores) - chance, 9)
    return gain / (1 - chance if gain > 0 else chance) if gain else 0.0


def supplements(leaderboard: Leaderboard) -> dict[str, Table]:
    """Make the tables that only some runs have, by their short names."""

    def cell(name: str, standing: Standing, datasets: list[str]) -> Cell:
        value = standing.value(name, datasets)
        if name == "permutation_p":  # a mean of p-values is no p-value
            return Cell() if len(datasets) > 1 else p_cell(value)
        return measure_cell(leaderboard.measures[name], value)

    tables = {
        short: _where_present(leaderboard, title, _by_condition(leaderboard, partial(cell, name)))
        for name, short, title in _SUPPLEMENTS
    }
    return {short: table for short, table in tables.items() if table}


def _where_present(leaderboard: Leaderboard, title: str, shown: list[MethodColumn]) -> Table | None:
    """Make a table of the methods that have a value other than 0 in it, if there are any."""
    table = of_methods(leaderboard, title, shown)
    table.groups = {"": [line for line in table.lines if any(cell.value for cell in line)]}
    return table if table.lines else None


def lifts(leaderboard: Leaderboard) -> Table | None:
    """Make the table of each method's lift in each condition."""

    def cell(standing: Standing, datasets: list[str]) -> Cell:
        margin = claims.over_random([standing.scores[dataset] for dataset in datasets])
        if not margin or standing.is_control:
            return Cell()
        lift = measure_cell(leaderboard.measures["lift"], standing.value("lift", datasets))
        parts = {"low": 100 * margin.interval[0], "high": 100 * margin.interval[1]}
        return lift._replace(aside=f"({span(margin.interval)})", parts=parts)

    title = "Lift on each dataset (points), with its 95% interval"
    return _where_present(leaderboard, title, _by_condition(leaderboard, cell))


# One method against the field


def places(leaderboard: Leaderboard, standing: Standing) -> Table | None:
    """Tabulate a method's place and gap to its best rival in each condition, worst first."""
    measure, gap = leaderboard.measure, leaderboard.measure.difference("gap")
    lines: list[tuple[float, list[Cell]]] = []
    for condition, datasets in leaderboard.compared.items():
        order = leaderboard.places(standing, [datasets])
        if (rival := next((other for other in order if other is not standing), None)) is None:
            continue
        figures = [_gap_cell(leaderboard, standing, datasets) or Cell(), Cell(), Cell()]
        lead = -float("inf")
        if own := order.get(standing):
            difference = own.mean - order[rival].mean
            lead = measure.merit(difference)
            place = Cell(f"{own.number} of {len(order)}", own.number, parts={"of": len(order)})
            figures = [measure_cell(measure, own.mean), place, measure_cell(gap, difference)]
        name = Cell(leaderboard.short_names[condition], full_text=condition)
        best = name_cell(leaderboard, rival)._replace(is_highlighted=False)
        lines.append((lead, [name, *figures, best, measure_cell(measure, order[rival].mean)]))
    if len(lines) < 2:
        return None
    headings = [
        Column("dataset", is_text=True),
        Column(measure.heading),
        Column("place", f"Among the {standing.kind}s that are ranked."),
        Column(gap.heading, "Its score minus the best rival's. It is not tested."),
        Column("best rival", is_text=True),
        Column("rival's score"),
    ]
    worst_first = [line for _, line in sorted(lines, key=lambda pair: pair[0])]
    title = f"{standing.short_name} on each dataset, worst first"
    return Table(title, headings, {"": worst_first}, usual_arguments(leaderboard))


def costs(leaderboard: Leaderboard) -> Table | None:
    """Make the table of each method's score beside its time and peak memory."""
    if not leaderboard.costed_datasets:
        return None

    def cell(resource: str, standing: Standing) -> Cell:
        cost = leaderboard.cost(standing, resource)
        return number(cost, ",.0f" if cost and cost >= 10 else ".1f")

    shown = [
        MethodColumn(Column(cost.words, cost.meaning), partial(cell, resource))
        for resource, cost in COSTS.items()
    ]
    score = _mean(leaderboard, leaderboard.measure.name)
    table = of_methods(leaderboard, "Time and peak memory", [score, *shown])
    table.notes = [
        f"Medians over {counted(len(leaderboard.costed_datasets), 'dataset')}, of one fit's time "
        "as a multiple of a fixed NumPy job's, and its memory as a multiple of the matrix."
    ]
    return table


def enrichment(leaderboard: Leaderboard) -> Table | None:
    """Tabulate each method's enrichment, beside what it depends on, most enriched first."""
    if not (conditions := leaderboard.measured("enriched")):
        return None

    def mean(name: str, standing: Standing) -> float | None:
        # A method that found nothing on a dataset has no size there.
        values = [standing.value(name, datasets) for datasets in conditions.values()]
        known = [value for value in values if value is not None]
        return fmean(known) if known else None

    names = ("enriched", *COMPANIONS["enriched"], "bicluster_samples", "n_biclusters")
    shown = [
        measure_column(leaderboard.measures[name], partial(mean, name))
        for name in filter(leaderboard.measured, names)
    ]
    measured = [s for s in leaderboard.standings if leaderboard.mean(s, "enriched") is not None]
    measured.sort(key=lambda standing: -(mean("enriched", standing) or 0))
    table = of_methods(leaderboard, "Enrichment", shown, leaderboard.grouped(measured))
    table.notes = [f"Means over the {counted(len(conditions), 'dataset')} with known gene sets."]
    biclusterers = [s for s in leaderboard.contenders if s.kind == "biclusterer"]
    if lacking := [s.short_name for s in biclusterers if s not in measured]:
        table.notes.append(f"Not measured on them all, as without --gene-sets: {series(lacking)}.")
    return table if table.lines else None


def pairs(leaderboard: Leaderboard) -> Table:
    """Make the table of the test of every pair of ranked methods."""
    tests, difference = leaderboard.pairs.values(), leaderboard.measure.difference()
    names = {standing.method: name_cell(leaderboard, standing) for standing in leaderboard.ranked}
    # On one dataset, the test of a pair rests on the better one's test against chance.
    untested = {
        standing.method
        for standing in leaderboard.ranked
        if not leaderboard.is_across_datasets
        and claims.over_chance(standing.scores.values()).is_untested
    }
    gap = Column(difference.heading, f"In mean {leaderboard.measure.words}.")
    corrected = Column("corrected p", "By Holm's method; under 0.05 is significant.")
    cells = {
        METHOD: [names[test.method] for test in tests],
        Column("against", is_text=True): [names[test.other] for test in tests],
        gap: [measure_cell(difference, test.difference) for test in tests],
        Column("p", "Two-sided."): [p_cell(test.p, test.method in untested) for test in tests],
        corrected: [p_cell(test.p_holm, test.method in untested) for test in tests],
    }
    note = f"Each p is corrected for all {counted(len(tests), 'pair')}."
    if (fewest := min(test.n_corrected for test in tests)) < len(tests):
        note = (
            f"Your methods were named beforehand, so their {counted(fewest, 'pair')} are corrected "
            f"among themselves. The others are corrected for all {len(tests)}."
        )
    name = "Wilcoxon's signed-rank test" if leaderboard.is_across_datasets else "McNemar's test"
    return Table.of(f"{name} of each pair", cells, notes=[note], is_searchable=len(tests) > 3)
