"""A fold: the training samples, which are all that a plugin is shown while it learns."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from benchsuite.core.arrays import Indices, Labels, Matrix, read_only
from benchsuite.core.kernel import kernel
from benchsuite.core.watch import Watch
from benchsuite.model.plugin_calls import Cache, Caller, generator
from benchsuite.model.preprocessing import FittedChain
from benchsuite.model.problem import Problem

_MOST_GENE_INDICES = 2**25  # in cached biclusters, if each result named every gene once
_MOST_EMBEDDINGS = 256
_MOST_PREPROCESSED_BYTES = 2**27
_MOST_SHARED_ROWS = 1_000  # larger folds would push each other out of that cache before any reuse


class Split(NamedTuple):
    """The samples to train on, and those to predict. A sample can be in neither."""

    train: Indices
    test: Indices


class Workspace:
    """What one worker keeps from fold to fold while it works on one problem."""

    def __init__(self, problem: Problem, watch: Watch) -> None:
        self.problem, self.watch = problem, watch
        self.biclusters = Cache(max(_MOST_GENE_INDICES // len(problem.all_genes), 64))
        self.embeddings = Cache(_MOST_EMBEDDINGS)
        self.preprocessed = Cache(_MOST_PREPROCESSED_BYTES, lambda fitted: fitted[0].nbytes)
        self._buffers: dict[int | None, _RowBuffer] = defaultdict(_RowBuffer)

    @contextmanager
    def computing_afresh(self) -> Iterator[None]:
        """Set the cached biclusters aside for a while, so that the next are really computed."""
        kept, self.biclusters = self.biclusters, Cache(int(self.biclusters.recent.maxsize))
        try:
            yield
        finally:
            kept.recent.update(self.biclusters.recent)
            self.biclusters = kept

    def take_rows(self, rows: Indices, of_class: int | None = None) -> Matrix:
        """Return `X[rows]`, which is valid until the next call for that class."""
        return self._buffers[of_class].take(self.problem.X, rows)


class _RowBuffer:
    """A copy of some rows. Consecutive folds differ in a few, so only those are rewritten."""

    def __init__(self) -> None:
        self._rows = np.empty(0, dtype=np.intp)
        self._storage = np.empty((0, 0))

    def take(self, X: Matrix, rows: Indices) -> Matrix:
        if len(rows) > len(self._rows):
            self._rows = np.full(len(rows) + 1, -1)  # one spare, for the fit on all samples
            self._storage = np.empty((len(self._rows), X.shape[1]))
        for position in np.flatnonzero(rows != self._rows[: len(rows)]):
            self._storage[position] = X[rows[position]]
        self._rows[: len(rows)] = rows
        return read_only(self._storage[: len(rows)])


class Fold:
    """The training side of a split, under true or shuffled labels.

    Attributes:
        rows: The training samples, in the order in which plugins see them.
        codes: Their classes.
    """

    def __init__(self, workspace: Workspace, split: Split, all_codes: Indices) -> None:
        self.workspace, self.problem, self.split = workspace, workspace.problem, split
        self.rows = split.train
        if not self.problem.protocol.shows_labels:
            # Files often list one class after another, so their order would give the labels away.
            self.rows = generator(0, "order of samples").permutation(split.train)
        self.codes = all_codes[self.rows]
        self._preprocessed = Cache(1)

    @classmethod
    def of_all(cls, workspace: Workspace, rows: Indices | None = None) -> "Fold":
        """Make the fold that holds nothing out: all training samples, or those in `rows`."""
        problem = workspace.problem
        train = problem.training_rows if rows is None else rows
        return cls(workspace, Split(train, train[:0]), problem.codes)

    @cached_property
    def name(self) -> str:
        """How a failure's message refers to this fold."""
        samples = self.problem.dataset.samples[self.split.test].tolist()
        others = f" and {len(samples) - 3} more" if len(samples) > 3 else ""
        return f"holding out {', '.join(samples[:3])}{others}" if samples else "all samples"

    @cached_property
    def y(self) -> Labels:
        """The training samples' class names."""
        return self.problem.classes[self.codes]

    def preprocessed(self, caller: Caller) -> tuple[Matrix, FittedChain]:
        """Fit the preprocessing on the training samples, once. Gives their values and the chain."""
        problem = self.problem
        if problem.chain.is_done:
            return self.workspace.take_rows(self.rows), FittedChain((), problem.all_genes)

        def fit_chain(caller: Caller) -> tuple[Matrix, FittedChain]:
            y = self.y if problem.protocol.shows_labels else None
            X = problem.dataset.stored if problem.X_after_per_sample is None else problem.X
            return problem.chain.fit(X[self.rows], y, problem.batches(self.rows), caller)

        def fit_or_reuse(caller: Caller) -> tuple[Matrix, FittedChain]:
            # Steps that see no labels depend on the rows alone, so other tasks' folds share them.
            if problem.protocol.shows_labels or len(self.rows) > _MOST_SHARED_ROWS:
                return fit_chain(caller)
            return caller.cached(self.workspace.preprocessed, self.rows.tobytes(), fit_chain)

        return caller.cached(self._preprocessed, None, fit_or_reuse)

    def controls(self, X: Matrix, chain: FittedChain, count: int) -> "Controls":
        """Make `count` random controls for the columns of this fold's preprocessed `X`."""
        genes, n_genes = chain.genes, len(self.problem.all_genes)
        if genes is None:
            genes, n_genes = np.arange(X.shape[1]), X.shape[1]
        return Controls(gene_permutations(self.problem.protocol.seed, count, n_genes), genes)


@lru_cache(maxsize=1)
def gene_permutations(seed: int, count: int, n_genes: int) -> Indices:
    """Draw genes x controls. They depend on no fold, so a control is as stable as its method."""
    rng = generator(seed, "random controls")
    return np.column_stack([rng.permutation(n_genes) for _ in range(count)])


class Controls:
    """Random controls: they move a method's genes onto others, through the run's permutations.

    `genes` gives the gene of each column that the fold's preprocessing kept.
    """

    def __init__(self, permutations: Indices, genes: Indices) -> None:
        self._permutations, self._genes = permutations, genes

    def __call__(self, columns: Indices) -> Indices:
        """Move some columns, giving columns x controls."""
        permutations, genes = self._permutations, self._genes
        if len(genes) == len(permutations):
            return permutations.take(columns, axis=0)
        column_of = np.full(len(permutations), -1)
        column_of[genes] = np.arange(len(genes))
        moved = permutations[genes[columns]]
        _follow_cycles(moved, permutations, column_of)
        return moved


@kernel()
def _follow_cycles(moved: Indices, permutations: Indices, column_of: Indices) -> None:
    """Turn genes into columns, going on past dropped genes so that each map stays one to one."""
    for i in range(len(moved)):
        for control in range(moved.shape[1]):
            gene = moved[i, control]
            while column_of[gene] < 0:
                gene = permutations[gene, control]
            moved[i, control] = column_of[gene]
