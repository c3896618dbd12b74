"""The tables that span all the datasets of a run, and the columns that they are made of."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean, stdev
from typing import NamedTuple

from benchsuite.reports.escaping import label
from benchsuite.reports.table import Cell, Column, Table, number
from benchsuite.reports.verdict import subject_of
from benchsuite.reports.wording import counted, ordinal, p_value, percent, series, span
from benchsuite.statistics import claims
from benchsuite.statistics.comparisons import Comparisons
from benchsuite.statistics.leaderboard import (
    CEILING,
    CONTENDERS,
    INCOMPLETE,
    UNRANKED,
    Leaderboard,
    Standing,
)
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


def of_methods(leaderboard: Leaderboard, title: str, shown: Sequence[MethodColumn]) -> Table:
    """Make a table with a line for each method, in the leaderboard's groups."""
    groups = {
        group: [[name_cell(leaderboard, s), *(column.cell(s) for column in shown)] for s in members]
        for group, members in leaderboard.groups.items()
        if members
    }
    return Table(title, [METHOD, *(column.heading for column in shown)], groups)


def name_cell(leaderboard: Leaderboard, standing: Standing) -> Cell:
    """A method's short name, marked if it was tuned and highlighted if it is the user's."""
    return Cell(
        standing.short_name,
        marks=TUNED if standing.is_tuned else "",
        hint="" if standing.short_name == standing.method else standing.method,
        full_text=standing.method,
        is_highlighted=standing in leaderboard.highlighted,
    )


def measure_cell(measure: Measure, value: float | None) -> Cell:
    """A value in its measure's unit."""
    return Cell() if value is None else Cell(measure.text(value), measure.scaled(value))


def p_cell(p: float | None, is_untested: bool = False) -> Cell:
    """A p-value, or the word that there was no test."""
    if is_untested:
        return Cell("not tested")
    return Cell() if p is None else Cell(p_value(p), p)


def failure_id(leaderboard: Leaderboard, dataset: str, method: str) -> str:
    """The id of the part of the page that shows a failed result."""
    methods = leaderboard.run.manifest.methods
    return f"failure-{leaderboard.datasets.index(dataset) + 1}-{methods.index(method) + 1}"


# The leaderboard


def leaderboard_table(leaderboard: Leaderboard, shown: Sequence[MethodColumn]) -> Table:
    """Make the leaderboard from some columns, with the notes that they need."""
    measure = leaderboard.measure
    direction = "" if measure.higher_is_better else ", lower is better"
    table = of_methods(leaderboard, f"Methods by {measure.heading}{direction}", shown)
    table.notes = [*_legend(leaderboard, table), *_names_in_full(leaderboard, table)]
    return table


def _legend(leaderboard: Leaderboard, table: Table) -> list[str]:
    used = "".join(cell.marks + cell.aside for line in table.lines for cell in line)
    protocol, words = leaderboard.protocol, leaderboard.measure.words
    holding_all = [s.short_name for s in leaderboard.standings if s.holds_every_sample]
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
        "The supervised ceiling sees the labels, and is not ranked.": leaderboard.groups[CEILING],
        f"Unranked methods lack {words}.": leaderboard.groups[UNRANKED],
    }
    fewer_seeds = [
        f"{method} ran {arguments['repeats']} of the {protocol.repeats} seeds."
        for method, arguments in leaderboard.run.manifest.method_arguments.items()
        if method in leaderboard.by_method
        and arguments.get("repeats", protocol.repeats) < protocol.repeats
    ]
    return [note for note, applies in notes.items() if applies] + fewer_seeds


def _names_in_full(leaderboard: Leaderboard, table: Table) -> list[str]:
    shortened = [s for s in leaderboard.standings if s.short_name != s.method]
    notes = [f"{standing.short_name} is {standing.method}." for standing in shortened]
    if any(column.full_name in leaderboard.conditions for column in table.columns):
        notes += usual_arguments(leaderboard)
    return notes


def usual_arguments(leaderboard: Leaderboard) -> list[str]:
    """Say what the datasets' short names leave out."""
    return [
        f"Unless its name says otherwise, a dataset is {c}." for c in leaderboard.usual_arguments
    ]


def summary(leaderboard: Leaderboard, most_suites: int | None = None) -> list[MethodColumn]:
    """The mean, each suite's mean, what they must be read beside, and the rank, genes and lift."""
    ranking = leaderboard.measure
    rank = Column("rank", "The mean rank over the datasets; 1 is best, and controls count.")
    suites = list(dict.fromkeys([*(leaderboard.halves or ()), *leaderboard.suites]))[:most_suites]
    return [
        _mean(leaderboard, ranking.name, "mean", f"The mean {ranking.words} over the datasets. "),
        *(_suite_mean(leaderboard, suite) for suite in suites),
        *(
            _mean(leaderboard, name)
            for name in COMPANIONS.get(ranking.name, ())
            if leaderboard.measured(name)
        ),
        MethodColumn(rank, lambda standing: number(leaderboard.ranks.get(standing), ".1f")),
        _mean(leaderboard, "n_genes", "genes"),
        _mean(leaderboard, "lift", "lift"),
    ]


def _suite_mean(leaderboard: Leaderboard, suite: str) -> MethodColumn:
    measure, conditions = leaderboard.measure, leaderboard.suites[suite]
    return MethodColumn(
        Column(suite, f"The mean over this suite's {len(conditions)} datasets."),
        lambda standing: measure_cell(measure, standing.mean(measure.name, conditions)),
    )


def _mean(
    leaderboard: Leaderboard, name: str, heading: str = "", preface: str = ""
) -> MethodColumn:
    measure = leaderboard.measures[name]
    return MethodColumn(
        Column(heading or measure.heading, preface + measure.meaning),
        lambda standing: measure_cell(measure, leaderboard.mean(standing, name)),
    )


def telling_means(leaderboard: Leaderboard, *, cautions: bool = False) -> list[list[MethodColumn]]:
    """The best measures to add where there is room, each with those it must be read beside."""
    names = [leaderboard.main_measure.name, *_TELLING, *(_CAUTIONS if cautions else ())]
    return [
        [_mean(leaderboard, each) for each in together if _is_worth_showing(leaderboard, each)]
        for name in dict.fromkeys(names)
        if name != leaderboard.measure.name and _is_worth_showing(leaderboard, name)
        for together in [(name, *COMPANIONS.get(name, ()))]
    ]


def further_means(leaderboard: Leaderboard) -> Table | None:
    """The table of all the means that `summary` leaves out."""
    shown = [
        _mean(leaderboard, name)
        for name in in_reading_order(leaderboard, "balanced_accuracy", "accuracy", *_CAUTIONS)
        if name != leaderboard.measure.name and _is_worth_showing(leaderboard, name)
    ]
    return of_methods(leaderboard, "Other means", shown) if shown else None


def in_reading_order(leaderboard: Leaderboard, *first: str) -> list[str]:
    """Some measures and then all those from the hook, each before those it is read beside."""
    names = [*first, *_TELLING, *filter(is_from_hook, leaderboard.measures)]
    ordered = (each for name in names for each in (name, *COMPANIONS.get(name, ())))
    return [name for name in dict.fromkeys(ordered) if name in leaderboard.measures]


def _is_worth_showing(leaderboard: Leaderboard, name: str) -> bool:
    means = {leaderboard.mean(standing, name) for standing in leaderboard.standings} - {None}
    return any(means) if name == "abstained" else bool(means)


def against_subject(comparisons: Comparisons) -> list[MethodColumn]:
    """How each method compares with the one that the verdict is about, if that was tested."""
    subject = subject_of(comparisons.leaderboard)
    contenders = comparisons.leaderboard.groups[CONTENDERS]
    if not (subject and subject in contenders and contenders[1:] and comparisons.pairs):
        return []
    if any(comparisons.has_too_few_datasets(subject, other) for other in contenders):
        return []

    def cell(standing: Standing) -> Cell:
        if standing is subject or standing not in contenders:
            return Cell()
        if comparisons.beats(standing, subject):
            return Cell("better")
        return Cell("worse" if comparisons.beats(subject, standing) else "unclear")

    meaning = "Whether a method is significantly better or worse than that one (corrected)."
    heading = Column(f"vs {label(subject.short_name, 20)}", meaning, is_text=True)
    return [MethodColumn(heading, cell)]


def missing_scores(leaderboard: Leaderboard) -> list[MethodColumn]:
    """A column that counts each method's gaps, if any has some."""

    def cell(standing: Standing) -> Cell:
        if not (gaps := standing.gaps):
            return Cell()
        statuses = {standing.status(dataset) for dataset in gaps}
        return Cell(f"{len(gaps)} {'failed' if len(statuses) > 1 else min(statuses)}")

    return [MethodColumn(Column("no score"), cell)] if leaderboard.groups[INCOMPLETE] else []


# A column for each condition


def _by_condition(
    leaderboard: Leaderboard, cell: Callable[[Standing, list[str]], Cell]
) -> list[MethodColumn]:
    """`cell` is given a condition's datasets, if the method has a score on them all."""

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
    """Why a method has no score on some datasets, linked to the traceback; None if it has."""
    for dataset in standing.gaps:
        if dataset in datasets:
            has_failed = dataset in standing.results
            link = failure_id(leaderboard, dataset, standing.method) if has_failed else ""
            return Cell(standing.status(dataset), link=link)
    return None


def ranking_columns(leaderboard: Leaderboard) -> list[MethodColumn]:
    """The ranking measure in each condition, with its spread, interval and marks."""
    return _by_condition(leaderboard, partial(_ranking_cell, leaderboard))


def _ranking_cell(leaderboard: Leaderboard, standing: Standing, datasets: list[str]) -> Cell:
    measure = leaderboard.measure
    cell = measure_cell(measure, standing.value(measure.name, datasets))
    if cell.value is None:
        return cell
    scores = [standing.scores[dataset] for dataset in datasets]
    spread, parts = None, {}
    if len(scores) > 1:
        spread = stdev(standing.values[dataset][measure.name] for dataset in datasets)
    elif len(scores[0].by_seed.get(measure.name, ())) > 1:
        spread = scores[0].sd(measure.name)
    if spread is not None:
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
    """The share of the way from chance to a perfect score, or to zero if below chance."""
    chance = fmean(score.chance for score in scores)
    gain = round(fmean(score.main_score for score in scores) - chance, 9)
    return gain / (1 - chance if gain > 0 else chance) if gain else 0.0


def supplements(leaderboard: Leaderboard) -> dict[str, Table]:
    """The tables that only some runs have, by their short names."""

    def cell(name: str, standing: Standing, datasets: list[str]) -> Cell:
        value = standing.value(name, datasets)
        if name == "permutation_p":  # a mean of p-values is no p-value
            return Cell() if datasets[1:] else p_cell(value)
        return measure_cell(leaderboard.measures[name], value)

    tables = {
        short: _where_present(leaderboard, title, _by_condition(leaderboard, partial(cell, name)))
        for name, short, title in _SUPPLEMENTS
    }
    return {short: table for short, table in tables.items() if table}


def _where_present(leaderboard: Leaderboard, title: str, shown: list[MethodColumn]) -> Table | None:
    """A table of the methods that have a value other than 0 in it, if there are any."""
    table = of_methods(leaderboard, title, shown)
    table.groups = {"": [line for line in table.lines if any(cell.value for cell in line)]}
    return table if table.lines else None


def lifts(leaderboard: Leaderboard) -> Table | None:
    """The table of each method's lift in each condition."""

    def cell(standing: Standing, datasets: list[str]) -> Cell:
        interval = claims.lift_interval([standing.scores[dataset] for dataset in datasets])
        if not interval or standing.is_control:
            return Cell()
        lift = measure_cell(leaderboard.measures["lift"], standing.value("lift", datasets))
        parts = {"low": 100 * interval[0], "high": 100 * interval[1]}
        return lift._replace(aside=f"({span(interval)})", parts=parts)

    title = "Lift on each dataset (points), with its 95% interval"
    return _where_present(leaderboard, title, _by_condition(leaderboard, cell))


# One method against the field


def _difference(measure: Measure, name: str = "difference") -> Measure:
    return measure._replace(unit="points" if measure.unit else "", name=name)


def places(leaderboard: Leaderboard, standing: Standing) -> Table | None:
    """The table of a method's place and gap to its best rival in each condition, worst first."""
    measure, gap = leaderboard.measure, _difference(leaderboard.measure, "gap")
    lines: list[tuple[float, list[Cell]]] = []
    for condition, datasets in leaderboard.compared.items():
        order = leaderboard.places(standing, [datasets])
        if (rival := next((other for other in order if other is not standing), None)) is None:
            continue
        figures = [_gap_cell(leaderboard, standing, datasets) or Cell(), Cell(), Cell()]
        lead = -float("inf")
        if own := order.get(standing):
            lead = measure.merit(difference := own.mean - order[rival].mean)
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


def on_the_halves(leaderboard: Leaderboard) -> list[str]:
    """Say whether the lead on one half of the datasets carries over to the other."""
    subject = subject_of(leaderboard)
    if not leaderboard.halves or not subject or subject not in leaderboard.groups[CONTENDERS]:
        return []
    first, second = leaderboard.halves
    order = {h: leaderboard.places(subject, leaderboard.suites[h]) for h in (first, second)}
    if len(order[first]) < 2:
        return []
    sentences = []
    for standing in order[first]:
        name, place = standing.short_name, {half: order[half][standing].number for half in order}
        led, other = sorted(place, key=place.__getitem__)
        if place[other] == 1:
            sentences.append(f"{name} is first on both {first} and {second}.")
        elif place[led] == 1:
            leader, best = next(iter(order[other].items()))
            behind = abs(best.mean - order[other][standing].mean)
            gap = _difference(leaderboard.measure).text(behind)
            unit = " points" if leaderboard.measure.unit else ""
            sentences.append(
                f"{name}'s lead on {led} does not carry over to {other}, where it is "
                f"{ordinal(place[other])}, {gap.lstrip('+')}{unit} behind {leader.short_name}."
            )
        elif standing is subject:
            both = series([f"{ordinal(place[half])} on {half}" for half in place])
            sentences.append(f"{name} is {both}.")
    return sentences


def costs(leaderboard: Leaderboard) -> Table | None:
    """The table of each method's score beside its time and peak memory."""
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
    """The table of each method's enrichment, beside what it depends on, most enriched first."""
    if not (conditions := leaderboard.measured("enriched")):
        return None

    def column(name: str) -> MethodColumn:
        measure = leaderboard.measures[name]

        def cell(standing: Standing) -> Cell:
            # A method that found nothing on a dataset has no size there.
            values = [standing.value(name, datasets) for datasets in conditions.values()]
            known = [value for value in values if value is not None]
            is_measured = known and leaderboard.mean(standing, "enriched") is not None
            return measure_cell(measure, fmean(known)) if is_measured else Cell()

        return MethodColumn(Column(measure.heading, measure.meaning), cell)

    names = ("enriched", *COMPANIONS["enriched"], "bicluster_samples", "n_biclusters")
    shown = [column(name) for name in names if leaderboard.measured(name)]
    table = of_methods(leaderboard, "Enrichment", shown)
    table.groups = {
        group: sorted(measured, key=lambda line: -(line[1].value or 0))
        for group, lines in table.groups.items()
        if (measured := [line for line in lines if line[1].value is not None])
    }
    table.notes = [f"Means over the {counted(len(conditions), 'dataset')} with known gene sets."]
    lacking = [
        standing.short_name
        for standing in leaderboard.groups[CONTENDERS]
        if standing.kind == "biclusterer" and leaderboard.mean(standing, "enriched") is None
    ]
    if lacking:
        table.notes.append(f"Not measured on them all, as without --gene-sets: {series(lacking)}.")
    return table if table.lines else None


def pairs(comparisons: Comparisons) -> Table:
    """The table of the test of every pair of ranked methods."""
    leaderboard = comparisons.leaderboard
    difference = _difference(leaderboard.measure)
    # On one dataset, the test of a pair rests on the better one's test against chance.
    untested = {
        standing.method
        for standing in leaderboard.ranked
        if not comparisons.is_across_datasets
        and claims.over_chance(list(standing.scores.values())).is_untested
    }
    lines = [
        [
            *(name_cell(leaderboard, leaderboard.by_method[m]) for m in (pair.method, pair.other)),
            measure_cell(difference, pair.difference),
            *(p_cell(p, pair.method in untested) for p in (pair.p, pair.p_holm)),
        ]
        for pair in comparisons.pairs.values()
    ]
    headings = [
        METHOD,
        Column("against", is_text=True),
        Column(difference.heading, f"In mean {leaderboard.measure.words}."),
        Column("p", "Two-sided."),
        Column("corrected p", "By Holm's method; under 0.05 is significant."),
    ]
    test = "Wilcoxon's signed-rank test" if comparisons.is_across_datasets else "McNemar's test"
    note = f"Each p is corrected for all {counted(len(lines), 'pair')}."
    if (fewest := min(pair.n_corrected for pair in comparisons.pairs.values())) < len(lines):
        note = (
            f"Your methods were named beforehand, so their {counted(fewest, 'pair')} are corrected "
            f"among themselves. The others are corrected for all {len(lines)}."
        )
    return Table(
        f"{test} of each pair", headings, {"": lines}, [note], is_searchable=len(lines) > 3
    )
