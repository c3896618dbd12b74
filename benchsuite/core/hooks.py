"""The hooks a plugin can implement, and the `Evaluation` that a measure is given.

Each hook returns `{name: callable}`. A callable's keyword-only arguments are its parameters. One
that takes `rng` is given a seeded `numpy.random.Generator`. Matrices are read-only float64,
samples x genes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

if TYPE_CHECKING:  # so that `--help` loads no NumPy
    from numpy.typing import NDArray

    from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
    from benchsuite.core.bicluster import Bicluster
    from benchsuite.core.dataset import Dataset
    from benchsuite.core.protocol import ScopeName

hookspec = pluggy.HookspecMarker("benchsuite")
hookimpl = pluggy.HookimplMarker("benchsuite")

Callables = Mapping[str, Callable[..., Any]]


@hookspec
def benchsuite_biclusterers() -> Callables | None:
    """Offer biclusterers: `(X of one class, or of the whole cohort) -> list[Bicluster]`.

    One whose attribute `is_told_classes` is true gets `(X, y)`, and is a supervised ceiling.
    """


@hookspec
def benchsuite_distances() -> Callables | None:
    """Offer distances: `(X, sample) -> one distance per row of X`, on a profile's genes."""


@hookspec
def benchsuite_gene_strategies() -> Callables | None:
    """Offer strategies: `({class: list[Bicluster]}, X, y) -> {class: Bicluster}`, indexing X."""


@hookspec
def benchsuite_classifiers() -> Callables | None:
    """Offer classifiers: `() -> scikit-learn classifier`; any `get_support()` marks its genes."""


@hookspec
def benchsuite_preprocessors() -> Callables | None:
    """Offer steps: `() -> scikit-learn transformer`; any `get_support()` marks the genes kept."""


@hookspec
def benchsuite_datasets() -> Callables | None:
    """Offer datasets: `() -> Dataset`, or `() -> list of dataset names` for a suite."""


@hookspec
def benchsuite_references() -> Callables | None:
    """Offer references: `() -> Path` of a folder that `benchsuite report` can merge by name."""


@hookspec
def benchsuite_measures() -> Callables | None:
    """Offer columns of scores.csv: `(Evaluation) -> a number, or None where it does not apply`."""


@hookspec
def benchsuite_gene_sets() -> Callables | None:
    """Offer collections for `--gene-sets`: `() -> {name of a gene set: its gene ids}`."""


@hookspec
def benchsuite_gene_symbols() -> Callables | None:
    """Offer symbols: `() -> {id: symbol}` for one kind of gene id, such as Ensembl's."""


class FoldFit(NamedTuple):
    """What a method did in one fold. All indices are into the dataset."""

    train: Indices
    test: Indices
    genes: NDArray[Any] | None  # those in use; None if preprocessing mixed them
    biclusters: Sequence[Bicluster]  # those that counted; kept in the cohort scope only
    placed: Mask  # test samples x those biclusters: whether its genes place a sample in it


@dataclass(eq=False)
class Evaluation:
    r"""The argument of a measure. Indices are into `dataset`, which ends with any test set.

    Attributes:
        dataset: The data, before preprocessing.
        scope: `"class"` or `"cohort"`.
        classes: The sorted class names.
        truth: The label of each sample that was predicted.
        predicted: Its held-out prediction, or `""` for an abstention.
        class_scores: Those samples x `classes`. Each sample's scores sum to 1.
        folds: Each fold's `train` and `test` samples, the `genes` that it used and, in the cohort
            scope, its `biclusters` and which test samples are `placed` in each.
        biclusters: From a fit on all training samples, by the class that they were found in, or
            under `""` in the cohort scope. It is empty for a classifier.
        coherence: The `msr`, `smsr` and `virtual_error` of each of those biclusters.
        shown_genes: The genes that preprocessing left in that fit.
        shuffled_labels: Some shuffles of `dataset.y`, to measure what luck gives.
        pathways: The gene sets of `--gene-sets`, or None.
        all_seeds: The evaluations of every seed, this one included.

    Example:
        >>> _ = Path("folds.py").write_text(
        ...     "import benchsuite\n"
        ...     "@benchsuite.hookimpl\n"
        ...     "def benchsuite_measures():\n"
        ...     "    return {'n_folds': lambda evaluation: len(evaluation.folds)}"
        ... )
        >>> results = benchsuite.run("brain-small", "mnd", folds=3, plugin="folds.py", quiet=True)
        >>> results.scores.n_folds.tolist()
        [3.0]
    """

    dataset: Dataset
    scope: ScopeName
    classes: Labels
    truth: Labels
    predicted: Labels
    class_scores: Matrix
    folds: Sequence[FoldFit]
    biclusters: Mapping[str, Sequence[Bicluster]]
    coherence: Sequence[Mapping[str, float | None]]
    shown_genes: Indices | None
    shuffled_labels: Labels
    pathways: Any
    all_seeds: Sequence[Evaluation] = field(default=(), repr=False)
