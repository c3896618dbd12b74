"""The tables of one dataset, among them what the methods agree on there."""

from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np

from benchsuite.reports import run_tables
from benchsuite.reports.run_tables import METHOD, measure_cell, name_cell, p_cell, skill
from benchsuite.reports.table import Cell, Column, Table, number, percentage
from benchsuite.reports.wording import gene_name, percent, series
from benchsuite.statistics import claims
from benchsuite.statistics.leaderboard import Leaderboard, Standing
from benchsuite.statistics.measures import is_from_hook
from benchsuite.statistics.scores import Score

_BESIDE_THE_SCORE = ("accuracy", "balanced_accuracy", "lift", "n_genes", "seconds")
_MOST_SHOWN = 10
_MOST_BICLUSTERS = 30


def scores(leaderboard: Leaderboard, dataset: str) -> Table:
    """Make the table of each method's score, with its interval and tests."""
    main, scored = leaderboard.main_measure, leaderboard.scores_on(dataset)
    standings, shown = scored.keys(), scored.values()
    lows, highs = zip(*(score.interval(main.name) for score in shown), strict=True)
    cells: dict[Column, Iterable[Cell]] = {
        METHOD: [name_cell(leaderboard, standing) for standing in standings],
        Column(main.heading, main.meaning): [
            measure_cell(main, score.main_score)._replace(shade=skill([score])) for score in shown
        ],
        Column("low", "With high, the ends of its 95% interval."): map(percentage, lows),
        Column("high"): map(percentage, highs),
    }
    if any(score.is_chance_raised for score in shown):
        column = Column("chance (%)", leaderboard.measures["chance"].meaning)
        cells[column] = [percentage(score.chance) for score in shown]
    meaning = "Two-sided and uncorrected; 1 for a score that is not above it."
    margins = [claims.over_chance([score]) for score in shown]
    cells[Column("p against chance", meaning)] = [p_cell(m.p, m.is_untested) for m in margins]
    if tests := leaderboard.mcnemar(dataset):
        leader = leaderboard.by_method[tests[0].method]
        p_values = {test.other: test.p_holm for test in tests if test.method == leader.method}
        is_untested = scored[leader].luck is None
        meaning = "McNemar's two-sided test, corrected by Holm's method."
        against = [p_values.get(standing.method) for standing in standings]
        column = Column(f"p against {leader.short_name}", meaning)
        cells[column] = [p_cell(p, bool(p) and is_untested) for p in against]
    others = [name for name in _BESIDE_THE_SCORE if name != main.name]
    cells |= _measure_columns(leaderboard, standings, dataset, others)
    table = Table.of(f"Scores on {dataset}", cells)
    lines = dict(zip(standings, table.lines, strict=True))
    groups = leaderboard.grouped(standings).items()
    table.groups = {group: [lines[s] for s in members] for group, members in groups if members}
    return table


def _measure_columns(
    leaderboard: Leaderboard, standings: Collection[Standing], dataset: str, names: Iterable[str]
) -> dict[Column, list[Cell]]:
    """Make a column of each named measure that some method has on a dataset."""
    columns = {}
    for name in names:
        measure, values = leaderboard.measures[name], [s.value(name, [dataset]) for s in standings]
        if set(values) - {None}:
            heading = Column(measure.heading, measure.meaning)
            columns[heading] = [measure_cell(measure, value) for value in values]
    return columns


def hook_measures(leaderboard: Leaderboard, dataset: str) -> Table | None:
    """Make the table of the measures that plugins supply."""
    names = list(filter(is_from_hook, run_tables.in_reading_order(leaderboard)))
    scored = leaderboard.scores_on(dataset)
    standings = [standing for standing, score in scored.items() if score.measures.keys() & names]
    cells = {METHOD: [name_cell(leaderboard, standing) for standing in standings]}
    cells |= _measure_columns(leaderboard, standings, dataset, names)
    return Table.of(f"Other measures on {dataset}", cells) if standings else None


def confusion(score: Score) -> Table:
    """Make the table of one method's predictions, by true class."""
    lines = []
    for truth, counts in score.confusion.items():
        cells, size = [Cell(truth)], sum(counts.values())
        for predicted, count in counts.items():
            shade = count / size if predicted == truth else -count / size
            cells.append(Cell(f"{round(count, 1):g}", count, shade=shade))
        lines.append([*cells, percentage(score.recall[truth])])
    headings = [
        Column(predicted or "(abstained)") for predicted in next(iter(score.confusion.values()))
    ]
    notes = ["A column counts the samples taken for its class; recall is the share that was right."]
    if score.n_seeds > 1:
        notes.append(f"Counts are means over {score.n_seeds} seeds.")
    return Table(
        f"Predictions of {score.result.method} on {score.dataset.name}",
        [Column("true class", is_text=True), *headings, Column("recall (%)")],
        {"": lines},
        notes,
    )


def hard_patients(voters: list[Score]) -> Table | None:
    """Make the table of the samples that most methods get wrong. A method's seeds share a vote."""
    dataset, truth = voters[0].dataset, voters[0].truth
    wrong = (1 - np.mean([score.hits.mean(axis=0) for score in voters], axis=0)).round(9)
    if not len(worst := np.argsort(-wrong, kind="stable")[: (wrong > 0.5).sum()]):
        return None
    labels = np.unique(np.concatenate([score.predicted[:, worst].ravel() for score in voters]))
    votes = np.sum([(s.predicted[:, worst, None] == labels).mean(axis=0) for s in voters], axis=0)
    votes[truth[worst, None] == labels] = -1
    mistakes = labels[votes.argmax(axis=1)].tolist()
    who, share = "most methods get", "The share of methods and seeds; controls have no vote."
    if len(voters) == 1:
        who, share = f"{voters[0].result.method} gets", "The share of its seeds."
    cells = {
        Column("sample", is_text=True): [Cell(dataset.samples[i]) for i in worst],
        Column("class", is_text=True): [Cell(dataset.truth[i]) for i in worst],
        Column("taken for", is_text=True): [Cell(label or "(abstained)") for label in mistakes],
        Column("wrong (%)", share): [*map(percentage, wrong[worst].tolist())],
    }
    return Table.of(f"Patients whom {who} wrong in {dataset.name}", cells, most_shown=_MOST_SHOWN)


def popular_genes(voters: list[Score]) -> Table | None:
    """Make the table of the genes that were chosen, by how often and then by their separation."""
    results = [s.result for s in voters if s.result.genes and not s.result.keeps_every_gene]
    if not results:
        return None
    dataset = voters[0].dataset
    shares = np.zeros((len(results), len(dataset.genes)))
    separations = np.full(len(dataset.genes), np.nan)
    for line, result in zip(shares, results, strict=True):
        line[result.genes] = result.gene_shares
        if result.gene_separations:
            separations[result.genes] = result.gene_separations
    mean, n_methods = shares.mean(axis=0).round(9), np.count_nonzero(shares, axis=0)
    genes = np.lexsort((-separations, -mean))
    genes = genes[n_methods[genes] > 0]
    cells = {Column("gene", is_text=True): [Cell(gene_name(dataset, gene)) for gene in genes]}
    averaged = ""
    if len(results) > 1:
        averaged = f", averaged over {len(results)} methods"
        cells[Column("methods")] = [number(count, "d") for count in n_methods[genes].tolist()]
    folds = Column("folds (%)", f"The share of training sets in which it was chosen{averaged}.")
    apart = Column("separation (%)", "The share of its variance that lies between the classes.")
    cells[folds] = [*map(percentage, mean[genes].tolist())]
    cells[apart] = [*map(percentage, separations[genes].tolist())]
    notes, last = [], genes[:_MOST_SHOWN][-1]
    if (n_tied := np.count_nonzero(mean == mean[last])) > 1:
        is_unknown = np.isnan(separations[last])
        order = "in the order of the data" if is_unknown else "ordered by separation"
        notes.append(f"{n_tied:,} genes tie at {percent(mean[last])}%, and are {order}.")
    if any(result.is_abridged for result in results):
        notes.append("Shipped results hold only their most used genes, so shares can be too low.")
    title = f"Genes chosen most often in {dataset.name}"
    return Table.of(title, cells, notes=notes, most_shown=_MOST_SHOWN)


def biclusters(score: Score, *, name_samples: bool) -> Table:
    """Make the table of one method's biclusters."""
    dataset, found = score.dataset, score.result.biclusters

    def classes(samples: list[int]) -> Cell:
        counts = Counter(dataset.training_labels[i] for i in samples).most_common()
        return Cell(series([f"{label} ({count})" for label, count in counts], 50))

    strongest = Column("strongest genes", "Those that set its samples apart most.", is_text=True)
    cells = {
        Column("bicluster"): [number(place, "d") for place in range(1, len(found) + 1)],
        Column("genes"): [number(len(each.genes), "d") for each in found],
        Column("samples"): [number(len(each.samples), "d") for each in found],
        Column("their classes", is_text=True): [classes(each.samples) for each in found],
        strongest: [Cell(", ".join(gene_name(dataset, i) for i in b.genes[:8])) for b in found],
    }
    if name_samples:
        names = (", ".join(dataset.training_samples[i] for i in each.samples) for each in found)
        cells[Column("its samples", is_text=True)] = [*map(Cell, names)]
    notes = ["They come from the first seed's fit on all training samples."]
    title = f"Biclusters of {score.result.method} on {dataset.name}"
    return Table.of(title, cells, notes=notes, most_shown=_MOST_BICLUSTERS)


def tuning(leaderboard: Leaderboard, score: Score) -> Table:
    """Make the table of a tuned method's settings."""
    picks = Counter(pick for repeat in score.result.repeats for pick in repeat.picks)
    grid = score.result.grid
    meaning = "With this setting throughout. The best of these is optimistic."
    picked = Column("picked (%)", "The share of predictions for which tuning chose it.")
    cells = {
        Column("setting", is_text=True): [*map(Cell, grid)],
        Column(leaderboard.main_measure.heading, meaning): [*map(percentage, grid.values())],
        picked: [percentage(picks[setting] / score.hits.size) for setting in grid],
    }
    note = f"Tuning on the training samples alone scores {percent(score.main_score)}%."
    title = f"Settings of {score.result.method} on {score.dataset.name}"
    return Table.of(title, cells, notes=[note])


def voters(leaderboard: Leaderboard, dataset: str) -> list[Score]:
    """List the results that vote on patients and genes. Controls choose nothing, so do not."""
    return [score for s, score in leaderboard.scores_on(dataset).items() if not s.is_control]
