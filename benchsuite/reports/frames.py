"""The long tables behind the CSV files and the DataFrames."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from benchsuite.core.records import DatasetInfo, MethodResult
from benchsuite.reports.escaping import csv_text
from benchsuite.statistics.claims import Comparison
from benchsuite.statistics.leaderboard import Leaderboard, Standing
from benchsuite.statistics.measures import COHERENCE

if TYPE_CHECKING:
    from pandas import DataFrame

_PREDICTION = ("dataset", "method", "seed", "sample", "truth", "predicted", "n_genes", "pick")


def _frame(columns: Sequence[str], lines: Iterable[Iterable[object]]) -> "DataFrame":
    from pandas import DataFrame

    # NaN keeps a column numeric even when it is empty throughout.
    cells = [[np.nan if cell is None else cell for cell in line] for line in lines]
    return DataFrame(cells, columns=list(columns))


def _score_columns(leaderboard: Leaderboard) -> list[str]:
    return ["dataset", "method", "status", *leaderboard.measures]


def score_records(leaderboard: Leaderboard) -> list[dict[str, Any]]:
    """List the lines of scores.csv, with None for what does not apply."""
    records = []
    for result in leaderboard.results:
        truth = leaderboard.run.datasets[result.dataset].truth
        values = leaderboard.by_method[result.method].values.get(result.dataset, {}) | {
            "dataset": result.dataset,
            "method": result.method,
            "status": result.status,
            "n_samples": len(truth),
            "seconds": result.seconds,
            "majority_accuracy": max(map(truth.count, set(truth))) / len(truth),
        }
        records.append({name: values.get(name) for name in _score_columns(leaderboard)})
    return records


def scores(leaderboard: Leaderboard) -> "DataFrame":
    """Make one line per dataset and method."""
    lines = (record.values() for record in score_records(leaderboard))
    return _frame(_score_columns(leaderboard), lines)


def predictions(leaderboard: Leaderboard) -> "DataFrame":
    """Make one line per dataset, method, seed and sample, with a column for every class."""
    from pandas import concat

    columns = _prediction_columns(leaderboard)
    blocks = list(_prediction_blocks(leaderboard))
    return concat(blocks, ignore_index=True)[columns] if blocks else _frame(columns, [])


def predictions_csv(leaderboard: Leaderboard) -> bytes:
    """Write `predictions` as CSV without building it whole, since most of its cells are blank."""
    columns = _prediction_columns(leaderboard)
    texts = [csv_text(_frame(columns, []))]
    for block in _prediction_blocks(leaderboard):
        n_used = max(map(columns.index, block.columns)) + 1
        padded = block.reindex(columns=columns[:n_used], fill_value="")
        texts.append(csv_text(padded, header=False, n_blank_columns=len(columns) - n_used))
    return b"".join(text.encode() for text in texts)


def _prediction_columns(leaderboard: Leaderboard) -> list[str]:
    scored = dict.fromkeys(r.dataset for r in leaderboard.results if _has_class_scores(r))
    names = (name for each in scored for name in _class_columns(leaderboard.run.datasets[each]))
    return [*_PREDICTION, *dict.fromkeys(names)]


def _has_class_scores(result: MethodResult) -> bool:
    return any(repeat.class_scores for repeat in result.repeats)


def _class_columns(dataset: DatasetInfo) -> list[str]:
    return [f"score_{label}" for label in sorted(set(dataset.training_labels))]


def _prediction_blocks(leaderboard: Leaderboard) -> Iterator["DataFrame"]:
    """Yield the predictions in order, in runs of lines that have the same columns."""
    from pandas import DataFrame

    finished = (result for result in leaderboard.results if result.repeats)
    for (name, is_scored), own in groupby(finished, lambda r: (r.dataset, _has_class_scores(r))):
        dataset = leaderboard.run.datasets[name]
        methods, repeats = zip(*((r.method, one) for r in own for one in r.repeats), strict=True)
        size = len(dataset.samples)
        block = DataFrame(
            {
                "dataset": name,
                "method": np.array(methods, object).repeat(size),
                "seed": np.repeat([repeat.seed for repeat in repeats], size),
                "sample": dataset.samples * len(repeats),
                "truth": dataset.truth * len(repeats),
                "predicted": [label for repeat in repeats for label in repeat.predicted],
                "n_genes": np.concatenate([repeat.n_genes for repeat in repeats]),
                "pick": [pick for repeat in repeats for pick in repeat.picks or [""] * size],
            }
        )
        if is_scored:
            classes = _class_columns(dataset)
            blank = np.full((size, len(classes)), np.nan)
            values = np.concatenate([repeat.class_scores or blank for repeat in repeats])
            block = block.join(DataFrame(values, columns=classes))
        yield block


def means(leaderboard: Leaderboard, standing: Standing) -> dict[str, float | None]:
    """Give a method's figures over all the datasets, named as in CSV and JSON."""
    ranking = leaderboard.measure.name
    found = {
        f"mean_{ranking}": leaderboard.mean(standing),
        "mean_rank": leaderboard.ranks.get(standing),
        "n_genes": leaderboard.mean(standing, "n_genes"),
        "lift": leaderboard.mean(standing, "lift"),
    }
    for name in ("accuracy", leaderboard.main_measure.name):
        found.setdefault(f"mean_{name}", leaderboard.mean(standing, name))
    for suite, conditions in leaderboard.suites.items():
        found[f"mean_on_{suite}"] = standing.mean(ranking, conditions)
    if any(other.is_tuned for other in leaderboard.standings):
        found["tuned"] = standing.is_tuned
    return found


def standings(leaderboard: Leaderboard) -> "DataFrame":
    """Make one line per method: the ranking measure in each condition, then `means`."""
    ranking, conditions = leaderboard.measure.name, leaderboard.conditions
    figures = {standing: means(leaderboard, standing) for standing in leaderboard.standings}
    lines = [
        [s.method, *(s.value(ranking, datasets) for datasets in conditions.values()), *own.values()]
        for s, own in figures.items()
    ]
    return _frame(["method", *conditions, *next(iter(figures.values()), ())], lines)


def pairs(comparisons: Iterable[Comparison]) -> "DataFrame":
    """Make one line per pair of methods."""
    columns = ("method", "other", "difference", "p", "p_holm")
    return _frame(columns, ([getattr(pair, name) for name in columns] for pair in comparisons))


def genes(leaderboard: Leaderboard, results: Iterable[MethodResult]) -> "DataFrame":
    """Make one line per gene that a method used, with the share of folds that used it."""
    lines = []
    for result in results:
        dataset = leaderboard.run.datasets[result.dataset]
        separations: Sequence[float | None] = result.gene_separations or [None] * len(result.genes)
        for gene, share, apart in zip(result.genes, result.gene_shares, separations, strict=True):
            figures = dataset.genes[gene], share, dataset.symbol(gene), apart
            lines.append((result.dataset, result.method, *figures))
    return _frame(("dataset", "method", "gene", "share", "symbol", "separation"), lines)


def biclusters(leaderboard: Leaderboard, results: Iterable[MethodResult]) -> "DataFrame":
    """Make one line per gene and per sample of each bicluster, so that no cell holds a list."""
    lines = []
    for result in results:
        dataset = leaderboard.run.datasets[result.dataset]
        for number, found in enumerate(result.biclusters, 1):
            key = result.dataset, result.method, number, found.label
            coherence = [found.coherence.get(measure) for measure in COHERENCE]
            members = [("gene", dataset.genes[i], dataset.symbol(i)) for i in found.genes]
            members += [("sample", dataset.training_samples[i], "") for i in found.samples]
            lines += [(*key, axis, name, *coherence, symbol) for axis, name, symbol in members]
    names = ("dataset", "method", "bicluster", "label", "axis", "member", *COHERENCE, "symbol")
    return _frame(names, lines)
