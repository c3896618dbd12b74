"""`benchsuite.predict` and `benchsuite.markers`: the other uses of a labelled dataset."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np

from benchsuite.core.arrays import Labels, Matrix
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError
from benchsuite.core.protocol import Align, Features, LeaveOneOut, ScopeName
from benchsuite.core.watch import Watch
from benchsuite.data.align import TrainingGenes
from benchsuite.data.loading import DatasetLike, Files
from benchsuite.data.readers.options import Names, Reading
from benchsuite.evaluation.cross_validate import train
from benchsuite.model.plugin_calls import Caller
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method, MethodLike
from benchsuite.running.inputs import Loader
from benchsuite.running.options import DEFAULT_METHODS, Options
from benchsuite.workers.pool import supervised

if TYPE_CHECKING:
    from pandas import DataFrame


def predict(
    training: DatasetLike,
    new: DatasetLike,
    method: MethodLike | None = None,
    *,
    scope: ScopeName = Options.scope,
    features: Features = "activity",
    align: Align | None = None,
    distance: str = Options.distance[0],
    strategy: str = Options.strategy[0],
    classifier: str | None = None,
    preprocess: Names = (),
    max_biclusters: int = Options.max_biclusters,
    gene_budget: int = Options.gene_budget,
    leave_one_out: LeaveOneOut | None = None,
    seed: int = Options.seed,
    plugin: Files = (),
    exclude_class: Names = (),
    timeout: float | None = None,
    quiet: bool = False,
    **reading: Unpack[Reading],
) -> "DataFrame":
    """Train on a labelled dataset and label new samples, matching genes by id or symbol.

    The result has the columns `sample`, `predicted` and `confidence`, the predicted class's score.
    The other keywords are those of `run`.

    Args:
        training: The labelled data.
        new: A path, a dataset's name, a `Dataset`, or a DataFrame of samples x genes.
        method: The default is `mnd`, or `strata` in the cohort scope.
        align: `"cohort"` standardises each gene within each cohort, and `"none"` takes the values
            as they are. Without it, samples that lie outside the training cohort are refused.

    Example:
        >>> data = benchsuite.load_dataset("leukemia-small")
        >>> old, new = data.subset(slice(2, None)), data.subset(slice(2))
        >>> benchsuite.predict(old, new, "s2n-knn", quiet=True).predicted.tolist()
        ['ALL', 'ALL']
    """
    loader = Loader(Options.among(locals(), repeats=1))
    from pandas import DataFrame

    resolved = loader.method(method or DEFAULT_METHODS[scope][0])
    known = loader.dataset(training)
    samples = loader.new_samples(new, TrainingGenes.of(known), "skipped")
    problem = Problem.of(known, loader.options.protocol, loader.registry)
    labelling = partial(_train_and_label, problem, resolved, samples, align)
    with supervised(labelling, loader.options.timeout, loader.progress) as fetch:
        predicted, confidence, notes = fetch()
    for note in notes:
        loader.progress.warn(note)
    columns = {"sample": samples.samples, "predicted": predicted, "confidence": confidence.round(4)}
    return DataFrame(columns)


def _train_and_label(
    problem: Problem, method: Method, samples: Dataset, align: Align | None, watch: Watch
) -> Iterator[tuple[Labels, Matrix, list[str]]]:
    """Yield each sample's class and that class's score, and any notes for the user."""
    model = train(problem, method, watch).model
    new = model.preprocess(samples.name, samples.X, samples.batches, align, watch)
    codes, class_scores, _ = model.predict(new)
    if new.is_outside:
        raise InputError(model.outside_message(new))
    yield problem.classes[codes], class_scores[np.arange(len(codes)), codes], new.notes


def markers(
    dataset: DatasetLike,
    *,
    statistic: Literal["s2n", "t", "correlation"] = "s2n",
    permutations: int = 1000,
    heatmap: str | Path | None = None,
    top: int = 50,
    cluster: bool = False,
    preprocess: Names = (),
    seed: int = Options.seed,
    plugin: Files = (),
    exclude_class: Names = (),
    quiet: bool = False,
    **reading: Unpack[Reading],
) -> "DataFrame":
    """Rank the genes that mark each class, with permutation p-values.

    Preprocessing is fitted on all samples. The other keywords are those of `run`.

    Args:
        dataset: The labelled data.
        statistic: Signal-to-noise, Welch's t, or the correlation with numeric labels.
        permutations: The number of shuffles of the labels.
        heatmap: An image file for the best genes.
        top: The number of genes in the heat map.
        cluster: Whether the heat map's genes and samples are clustered.

    Example:
        >>> benchsuite.markers("leukemia-small", permutations=20, quiet=True)["class"].nunique()
        2
    """
    loader = Loader(Options.among(locals()))
    from benchsuite.statistics.markers import markers as rank_markers

    data = loader.dataset(dataset)
    if loader.options.preprocess or data.scale == "counts":
        data = _preprocessed(Problem.of(data, loader.options.protocol, loader.registry))
    table = rank_markers(data, statistic=statistic, permutations=permutations, seed=seed)
    if heatmap:
        from benchsuite.reports.figures.genes import draw_markers

        draw_markers(data, table, heatmap, top=top, cluster=cluster)
    return table


def _preprocessed(problem: Problem) -> Dataset:
    data, caller = problem.dataset, Caller(problem.protocol.seed, Watch())
    try:
        # No labels: a step that used them would void the permutation test.
        X, chain = problem.chain.fit(data.X, None, data.batches, caller)
    except Exception as error:
        raise InputError(f"{data.name}: preprocessing failed: {error}") from error
    if chain.genes is None:
        raise InputError("Marker genes need preprocessing that keeps genes apart.")
    return data.subset(genes=chain.genes).replace(X=X)
