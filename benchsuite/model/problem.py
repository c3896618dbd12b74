"""A dataset made ready for methods to be fitted on it, under a protocol."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from benchsuite.core.arrays import Indices, Labels, Matrix, read_only
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError
from benchsuite.core.protocol import Protocol
from benchsuite.core.watch import Watch
from benchsuite.data.units import Shuffler, batch_codes, sample_units
from benchsuite.model.plugin_calls import Caller, generator
from benchsuite.model.preprocessing import Chain, default_steps
from benchsuite.pathways.enrichment import Pathways
from benchsuite.registry.plugin import Call
from benchsuite.registry.registry import Registry

_CHEAP_SHUFFLES = 100


@dataclass(frozen=True, eq=False)
class Problem:
    """A dataset, the preprocessing that it gets, and the protocol.

    Attributes:
        units: Each sample's unit. Copies, and the samples of one patient, share a number.
        n_training: How many samples can be trained on. Any test set follows them.
        X_after_per_sample: The matrix after the steps that are done once for all folds, if any.
    """

    dataset: Dataset
    chain: Chain
    protocol: Protocol
    units: Indices
    n_training: int
    X_after_per_sample: Matrix | None = None
    measures: tuple[Call, ...] = ()
    pathways: Pathways | None = None

    @classmethod
    def of(cls, dataset: Dataset, protocol: Protocol, registry: Registry, n_test: int = 0) -> Self:
        """Set up a dataset's problem, whose last `n_test` samples are an external test set."""
        texts = protocol.preprocess or default_steps(protocol.scope, dataset.scale)
        chain, watch = Chain.resolve(registry, texts, dataset), Watch()
        try:
            steps = chain.steps(Caller(0, watch))
        except (Exception, SystemExit) as error:
            cause = error if isinstance(error, ValueError) else repr(error)
            raise InputError(
                f"{dataset.name}: cannot preprocess with {watch.plugin}: {cause}"
            ) from error
        for step in steps:
            if step.uses_batches and dataset.batches is None:
                raise InputError(
                    f"{dataset.name}: {step.call.name} needs each sample's batch. "
                    "Name the column with --batch."
                )
        return cls(dataset, chain, protocol, sample_units(dataset), len(dataset.y) - n_test)

    def after_per_sample_steps(self, watch: Watch) -> "Problem":
        """Apply the leading steps that need no fitting, so that no fold repeats them."""
        chain = self.chain.without_per_sample(watch)
        if not chain.n_done:
            return self
        return replace(
            self, X_after_per_sample=self.chain.apply_per_sample(self.X, watch), chain=chain
        )

    @property
    def X(self) -> Matrix:
        """The matrix that folds are cut from."""
        return self.dataset.X if self.X_after_per_sample is None else self.X_after_per_sample

    @cached_property
    def classes(self) -> Labels:
        """The sorted class names."""
        return np.unique(self.dataset.y)

    @cached_property
    def codes(self) -> Indices:
        """Each sample's class, as its position in `classes`."""
        return np.searchsorted(self.classes, self.dataset.y)

    @cached_property
    def all_genes(self) -> Indices:
        return read_only(np.arange(len(self.dataset.genes)))

    @property
    def training_rows(self) -> Indices:
        """The samples that can be trained on: all but any test set."""
        return np.arange(self.n_training)

    @property
    def scored_rows(self) -> Indices:
        """The samples that are predicted: the test set, or else all."""
        return np.arange(self.n_training if self.protocol.has_test_set else 0, len(self.codes))

    def batches(self, rows: Indices) -> Labels | None:
        """Give some samples' batches, if the dataset has any."""
        return None if self.dataset.batches is None else self.dataset.batches[rows]

    def shuffled_codes(self, purpose: str, count: int = 1) -> Indices:
        """Shuffle the training labels within their batches, giving shuffles x samples."""
        shuffled = self._shuffler.shuffles(generator(self.protocol.seed, purpose), count)
        return np.hstack([shuffled, np.tile(self.codes[self.n_training :], (count, 1))])

    @cached_property
    def cheap_shuffles(self) -> Indices:
        """The shuffles that a method gets unasked, if it need not be called again for them."""
        return self.shuffled_codes("cheap shuffles", _CHEAP_SHUFFLES)

    @cached_property
    def _shuffler(self) -> Shuffler:
        rows = self.training_rows
        return Shuffler(self.codes[rows], self.units[rows], batch_codes(self.dataset)[rows])
