"""The figures of one method on one dataset."""

from collections import Counter, defaultdict
from functools import cached_property
from statistics import fmean

import numpy as np

from benchsuite.core.accuracy import (
    effective_size,
    largest_class_guess,
    luck_of_shuffles,
    sample_weights,
    score_by_batch_alone,
)
from benchsuite.core.arrays import Matrix
from benchsuite.core.protocol import Protocol
from benchsuite.core.records import DatasetInfo, LuckCheck, MethodResult
from benchsuite.statistics import inference
from benchsuite.statistics.inference import Estimate

ENOUGH_SHUFFLES = 20  # the fewest that can give a p below 0.05


class Score:
    """A result that finished. Figures are means over seeds, and an abstention is wrong."""

    def __init__(
        self, result: MethodResult, dataset: DatasetInfo, protocol: Protocol, measure: str = ""
    ) -> None:
        # Accuracy or balanced accuracy: what `main_score`, the weights and the tests are in.
        self.measure = measure or protocol.main_measure
        self.result, self.dataset, self.protocol = result, dataset, protocol
        self.truth = np.array(dataset.truth)
        self.predicted = np.array([repeat.predicted for repeat in result.repeats])
        self.units = np.unique(dataset.units, return_inverse=True)[1]
        self.hits: Matrix = (self.predicted == self.truth).astype(float)
        self.weights = sample_weights(self.truth, self.measure)
        self.n_seeds = len(result.repeats)
        self.accuracy = float(self.hits.mean())
        self.abstained = float((self.predicted == "").mean())
        self.n_genes = float(np.mean([repeat.n_genes for repeat in result.repeats]))

    @cached_property
    def by_seed(self) -> dict[str, list[float]]:
        """Each seed's accuracy, balanced accuracy and measures from the hook."""
        values = defaultdict(list)
        balancing = sample_weights(self.truth, "balanced_accuracy")
        for repeat, hits in zip(self.result.repeats, self.hits, strict=True):
            accuracies = {"accuracy": hits.mean(), "balanced_accuracy": (hits * balancing).mean()}
            for name, value in (repeat.measures | accuracies).items():
                values[name].append(float(value))
        return dict(values)

    @cached_property
    def measures(self) -> dict[str, float]:
        """The mean of each of `by_seed`, and the measures that belong to no single seed."""
        return self.result.measures | {name: fmean(own) for name, own in self.by_seed.items()}

    def sd(self, measure: str) -> float | None:
        """Give a measure's standard deviation over seeds, if several seeds have it."""
        values = self.by_seed.get(measure, [])
        return float(np.std(values, ddof=1)) if len(values) > 1 else None

    @property
    def main_score(self) -> float:
        """The accuracy, or balanced accuracy, that is tested."""
        return self.measures[self.measure]

    @cached_property
    def luck(self) -> LuckCheck | None:
        """What tells this score from luck: enough permutations, or else the run's own check."""
        result = self.result
        if len(result.permuted) >= ENOUGH_SHUFFLES:
            weights = sample_weights(self.truth, self.protocol.main_measure)
            luck = luck_of_shuffles(result.permuted, self.units, weights)
            luck.inflation *= inference.widening_for(len(result.permuted)) ** 2
            return luck
        if self.protocol.has_test_set or result.kind in ("majority", "batch"):
            return LuckCheck(chance=0, inflation=1)  # these predictions are independent
        if result.luck and result.luck.score == result.luck.chance == 0 and self.abstained < 1:
            return None  # it needs more than two thirds of the samples to find anything
        return result.luck

    @property
    def inflation(self) -> float:
        """How many times a binomial's variance the score has by luck."""
        return self.luck.inflation if self.luck else 1.0

    @cached_property
    def largest_class_score(self) -> float:
        """The score of always naming the largest class."""
        return float(((largest_class_guess(self.truth) == self.truth) * self.weights).mean())

    @cached_property
    def chance(self) -> float:
        """The score to beat: that of naming the largest class, or what shuffled labels give.

        Labels are shuffled within batches, so reading the batch earns a method nothing.
        """
        batches = self.dataset.batches or [""] * len(self.truth)
        levels = [
            self.largest_class_score,
            score_by_batch_alone(self.predicted, self.truth, batches, self.measure),
        ]
        # Without batches, shuffles stay at chance unless plain leave-one-out gives the label away.
        is_raised = self.dataset.batches or self.protocol.leave_one_out == "plain"
        if self.luck and is_raised and self.measure == self.protocol.main_measure:
            levels.append(self.luck.chance)
        return max(levels)

    @property
    def is_chance_raised(self) -> bool:
        """Whether shuffled labels score more than naming the largest class does."""
        return self.chance > self.largest_class_score + 1e-9

    @property
    def variance_by_chance(self) -> float:
        """The variance of a score whose mean is `chance`."""
        size = effective_size(self.units, self.weights)
        return self.inflation * (max(self.chance * (1 - self.chance), 0) / size)

    @property
    def checked_score(self) -> float:
        """The score on the folds that check it against luck, which are often its own."""
        return self.main_score + self._check_offset

    @cached_property
    def _check_offset(self) -> float:
        if self.luck and self.luck.score is not None:
            return self.luck.score - self.measures[self.protocol.main_measure]
        # Half a sample, since the few scores that a test set can give are no smooth curve.
        return -0.5 / len(self.truth) if self.protocol.has_test_set else 0.0

    def interval(self, measure: str = "accuracy") -> tuple[float, float]:
        """Give Wilson's interval of an accuracy, widened for luck. It spans the checked score's."""
        size = effective_size(self.units, sample_weights(self.truth, measure)) / self.inflation
        value = self.measures[measure]
        ends = [*inference.wilson(value, size), *inference.wilson(value + self._check_offset, size)]
        if self.result.luck and not self.luck:  # the check failed, so luck is not ruled out
            ends.append(self.chance)
        return min(ends), max(ends)

    @cached_property
    def recall(self) -> dict[str, float]:
        """The share of each class's samples that was predicted rightly."""
        classes = sorted(set(self.dataset.truth))
        return {name: float(self.hits[:, self.truth == name].mean()) for name in classes}

    @cached_property
    def confusion(self) -> dict[str, dict[str, float]]:
        """Truth -> prediction -> samples per seed. Abstentions come last, under ""."""
        labels = {*self.dataset.truth, *self.predicted.ravel().tolist()}
        columns = sorted(labels, key=lambda name: (not name, name))
        counts = Counter(
            pair
            for repeat in self.result.repeats
            for pair in zip(self.dataset.truth, repeat.predicted, strict=True)
        )
        return {
            truth: {label: counts[truth, label] / self.n_seeds for label in columns}
            for truth in self.recall
        }

    @cached_property
    def lift(self) -> Estimate | None:
        """The score minus that of random genes. `claims` tests it, and gives its interval."""
        repeats = self.result.repeats
        if not repeats[0].control_scores:
            return None
        control_hits = np.array([repeat.control_hits for repeat in repeats]) * self.weights
        controls = np.array([repeat.control_scores for repeat in repeats])
        inflation = self.result.luck.inflation if self.result.luck else 1
        return inference.lift(
            self.hits * self.weights, control_hits, controls, self.units, inflation
        )
