"""The calls into plugins: preprocessing, then biclustering the cohort and its resamples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pandas import DataFrame, concat

from benchsuite.core.arrays import Indices, Mask, Matrix, indicators, z_scores
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.errors import InputError
from benchsuite.core.watch import Watch
from benchsuite.discovery.subtypes import MOST_PATIENTS
from benchsuite.model import cohort_scope
from benchsuite.model.fitted import Model
from benchsuite.model.fold import Fold, Workspace
from benchsuite.model.plugin_calls import Caller, generator
from benchsuite.model.problem import Problem
from benchsuite.registry.plugin import Call

SHARE_KEPT = 0.8  # of the patients, in a resample
_GENE_COLUMNS = {"bicluster": int, "column": int, "direction": object, "effect": float}


def stability_method(n_resamples: int) -> str:
    """Say how stability was measured, for a paper's methods."""
    return (
        f"The method ran again on {n_resamples} random draws of {SHARE_KEPT:.0%} of the patients, "
        "with the same genes. Stability is the mean correlation between membership of a bicluster "
        "and of its best match. That of its genes is their mean Jaccard index with the match's."
    )


class Search(NamedTuple):
    """The biclusters of a cohort. Arrays over its samples are in the shuffled order of `rows`."""

    model: Model
    rows: Indices  # the samples that were searched
    values: Matrix  # what the method was shown of the first of them, which are enough to draw
    members: Mask  # biclusters x samples
    activities: Matrix  # the same
    genes: DataFrame  # bicluster, column (among the genes shown), direction and effect


class Stability(NamedTuple):
    """How well each bicluster comes back in the resamples."""

    of_patients: Matrix
    of_genes: Matrix
    failures: list[str]  # of resamples, which then count as having no bicluster


def search(
    problem: Problem, rows: Indices, calls: Sequence[Call], n_resamples: int, watch: Watch
) -> Iterator[Search | Stability]:
    """Bicluster the samples `rows` as the cohort scope does a fold, and then each resample."""
    seed = problem.protocol.seed
    caller = Caller(seed, watch)
    workspace = Workspace(replace(problem, chain=problem.chain.with_imputer()), watch)
    fold = Fold.of_all(workspace, rows)
    X, chain = fold.preprocessed(caller)
    if chain.genes is None:
        raise InputError("Biclusters of genes need preprocessing that keeps the genes apart.")
    biclusters = cohort_scope.search(fold, calls, caller)
    model, activities = Model.of_biclusters(fold, biclusters, X, caller)
    members = indicators([bicluster.samples for bicluster in biclusters], len(X))
    genes = [DataFrame(columns=list(_GENE_COLUMNS)).astype(_GENE_COLUMNS)]
    for i, bicluster in enumerate(biclusters):
        table = _describe_genes(X[:, bicluster.genes], members[i], activities[:, i])
        genes.append(table.assign(bicluster=i + 1, column=bicluster.genes[table.index]))
    drawn, table = np.array(X[:MOST_PATIENTS]), concat(genes, ignore_index=True)
    yield Search(model, fold.rows, drawn, members, activities.T, table)

    resamples, failures = [], []
    draws = draw_resamples(problem.units[fold.rows], n_resamples, generator(seed, "resamples"))
    for number, kept in enumerate(draws if biclusters else (), 1):
        found: list[Bicluster] = []
        try:
            for call in calls:
                found += caller.bicluster(call, X[kept], f"resample {number}")
        except Exception as error:  # some methods need more samples than a resample has
            found = []
            failures.append(f"{type(error).__name__}: {error}")
        resamples.append((kept, found))
    yield Stability(*stability(biclusters, resamples, X.shape), failures)


def _describe_genes(values: Matrix, members: Mask, activity: Matrix) -> DataFrame:
    """Give the direction and effect of each column of `values`, the largest effect first."""
    scores = z_scores(values)
    if members.all():  # there are no others to differ from
        strengths, effects = activity @ scores, np.full(values.shape[1], np.nan)
    else:
        strengths = effects = scores[members].mean(axis=0) - scores[~members].mean(axis=0)
    table = DataFrame({"direction": np.where(strengths >= 0, "up", "down"), "effect": effects})
    return table.iloc[np.argsort(-np.abs(strengths), kind="stable")]


def draw_resamples(patients: Indices, count: int, rng: np.random.Generator) -> list[Indices]:
    """Draw the rows of each resample. `patients` numbers each row's, and a patient is kept whole.

    Patients are drawn without replacement: the copies in a bootstrap would form biclusters.
    The rows are shuffled, so that a method which favours the first ones does not look stable.
    """
    names = np.unique(patients)
    n_kept = max(1, int(SHARE_KEPT * len(names)))
    kept = (np.isin(patients, rng.choice(names, n_kept, replace=False)) for _ in range(count))
    return [rng.permutation(np.flatnonzero(is_kept)) for is_kept in kept]


def stability(
    biclusters: Sequence[Bicluster],
    resamples: Sequence[tuple[Indices, Sequence[Bicluster]]],
    shape: tuple[int, int],
) -> tuple[Matrix, Matrix]:
    """Measure how well each bicluster's patients come back, and its genes, from 0 to 1.

    A resample is its rows and its biclusters, whose samples index those rows. Patients agree by
    the absolute correlation of membership, which is near 0 by chance at any size and does not mind
    which side of a split is called the subgroup. Genes agree by their Jaccard index. A bicluster
    that holds every patient has only its genes to be judged by.
    """
    n_samples, n_genes = shape
    members = indicators([b.samples for b in biclusters], n_samples)
    genes = indicators([b.genes for b in biclusters], n_genes)
    each = np.arange(len(biclusters))
    of_patients, of_genes, n_judged = np.zeros((3, len(biclusters)))
    for rows, found in resamples:
        present = members[:, rows]
        n_judged += present.any(axis=1)  # a resample with none of its patients says nothing
        if not found:
            continue
        by_genes = _jaccard(genes, indicators([b.genes for b in found], n_genes))
        by_patients = correlations(present, indicators([b.samples for b in found], len(rows)))
        agreement = np.where(present.all(axis=1, keepdims=True), by_genes, by_patients)
        best = (agreement + 1e-9 * by_genes).argmax(axis=1)  # genes settle a tie
        of_patients += agreement[each, best]
        of_genes += np.where(present.any(axis=1), by_genes[each, best], 0)
    n_judged[n_judged == 0] = np.nan
    return of_patients / n_judged, of_genes / n_judged


def _jaccard(ours: Mask, theirs: Mask) -> Matrix:
    both = ours.astype(float) @ theirs.T
    return np.asarray(both / (ours.sum(axis=1)[:, None] + theirs.sum(axis=1) - both))


def correlations(ours: Mask, theirs: Mask) -> Matrix:
    """Correlate each of our rows with each of theirs, in absolute value. A constant gives 0."""
    both, n = ours.astype(float) @ theirs.T, ours.shape[1]
    a, b = ours.sum(axis=1, dtype=float)[:, None], theirs.sum(axis=1, dtype=float)
    spread = np.sqrt(a * (n - a) * b * (n - b))
    return np.asarray(np.abs(n * both - a * b) / np.maximum(spread, 1))
