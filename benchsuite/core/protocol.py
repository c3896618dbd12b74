"""The choices that decide what a run's numbers mean."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

ScopeName = Literal["class", "cohort"]
LeaveOneOut = Literal["balanced", "plain"]

Features = Literal["membership", "activity"]  # what the cohort scope classifies from
Align = Literal["none", "cohort"]  # whether new samples are standardised within their own cohort
Scale = Literal["raw", "log", "counts"]  # raw intensities, logarithms, or sequencing read counts

NO_PREPROCESSING = "none"
COHORT_FOLDS = 5
_COHORT_SCOPE_ONLY = ("features", "max_biclusters", "gene_budget")


class Protocol(Struct, kw_only=True, frozen=True):
    """How methods are evaluated. Each field but `has_test_set` is a keyword of `benchsuite.run`.

    Exactly one of `leave_one_out` and `folds` is set. With a test set, it splits the training
    samples for tuning.
    """

    scope: ScopeName = "class"
    leave_one_out: LeaveOneOut | None = "balanced"
    folds: int | None = None
    has_test_set: bool = False
    preprocess: tuple[str, ...] = ()  # as typed; empty for the scope's default
    align: Align = "none"
    features: Features = "activity"  # for old records, which name none; a run defaults otherwise
    max_biclusters: int = 10
    gene_budget: int = 30
    seed: int = 0
    repeats: int = 5
    random_controls: int = 20
    permutations: int = 0

    @property
    def seeds(self) -> tuple[int, ...]:
        """The seed of each repeat."""
        return tuple(range(self.seed, self.seed + self.repeats))

    @property
    def main_measure(self) -> str:
        """What tuning, lift and the tests against chance are measured in."""
        return "balanced_accuracy" if self.scope == "cohort" else "accuracy"

    @property
    def shows_labels(self) -> bool:
        """Whether preprocessing is given the labels, and a biclusterer each class apart."""
        return self.scope == "class"

    def differences(self, other: "Protocol") -> dict[str, tuple[Any, Any]]:
        """Give the two values of each field that differs, among those that both scopes use."""
        ours, theirs = (
            asdict(each) | {"preprocess": ["".join(step.split()) for step in each.preprocess]}
            for each in (self, other)
        )
        unused = () if self.scope == other.scope == "cohort" else _COHORT_SCOPE_ONLY
        return {k: (ours[k], theirs[k]) for k in ours if ours[k] != theirs[k] and k not in unused}
