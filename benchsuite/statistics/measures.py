"""The numeric columns of scores.csv: what each means, which way is better, and its value."""

from collections.abc import Mapping
from math import isfinite
from typing import NamedTuple

from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.core.records import MeasureInfo
from benchsuite.statistics import claims, inference
from benchsuite.statistics.scores import Score

HIGHER, LOWER, NEITHER = True, False, None
ABSENT = "-"  # how a missing value is written


class Measure(NamedTuple):
    """A numeric column of scores.csv."""

    name: str
    summary: str
    higher_is_better: bool | None
    unit: str = ""  # "%" or "points" for a fraction that is shown times 100

    @property
    def words(self) -> str:
        """The name as it reads in a sentence."""
        return _IN_WORDS.get(self.name, self.name)

    @property
    def is_accuracy(self) -> bool:
        """Whether it counts right predictions, so that one dataset allows a test."""
        return self.name in ("accuracy", "balanced_accuracy")

    @property
    def heading(self) -> str:
        """The name with its unit."""
        return f"{self.words} ({self.unit})" if self.unit else self.words

    @property
    def meaning(self) -> str:
        """The summary, and which way is better."""
        better = {HIGHER: " Higher is better.", LOWER: " Lower is better.", NEITHER: ""}
        summary = self.summary.rstrip(".")
        sentence = f"{summary}." if summary else ""
        return (sentence + better[self.higher_is_better]).strip()

    def scaled(self, value: float) -> float:
        """Put a value in the unit that is shown."""
        return 100 * value if self.unit else value

    def text(self, value: float | None) -> str:
        """Write a value for a table, without its unit."""
        if value is None:
            return ABSENT
        if self.unit:
            return format(100 * value, "+z.1f" if self.unit == "points" else "z.1f")
        if self.name in _COUNTS or 100 <= abs(value) < 1e6:
            return f"{value:.0f}"
        if self.name == "n_biclusters":
            return f"{value:.1f}"
        if self.name.startswith(("subtype_match", "enriched", "recovery")):  # shares, however small
            return f"{value:z.3f}"
        return format(value, "z.3f" if 0.001 <= abs(value) <= 1 or not value else "z.3g")

    def amount(self, value: float | None) -> str:
        """Write a value with its unit, for a sentence."""
        return self.text(value) + (" points" if self.unit == "points" else self.unit)

    def difference(self, name: str = "difference") -> "Measure":
        """Make the measure of the gap between two values of this one."""
        return self._replace(name=name, unit="points" if self.unit else "")

    def merit(self, value: float) -> float:
        """Sign a value so that more is better."""
        return value if self.higher_is_better else -value


_IN_WORDS = {
    "balanced_accuracy": "balanced accuracy",
    "optimistic_best_of_grid": "optimistic best of grid",
    "relative_time": "relative time",
    "relative_memory": "relative memory",
}
_COUNTS = ("n_genes", "n_samples", "n_seeds", "bicluster_genes", "bicluster_samples")
_OWN = (
    Measure("accuracy", "The share of held-out samples that were classified rightly", HIGHER, "%"),
    Measure("accuracy_sd", "The standard deviation of accuracy over seeds", LOWER, "%"),
    Measure("balanced_accuracy", "Accuracy within each class, averaged over classes", HIGHER, "%"),
    Measure("n_genes", "The mean number of genes that a prediction used", LOWER),
    Measure("n_samples", "The number of samples predicted", NEITHER),
    Measure(
        "abstained", "The share of samples with no prediction; they count as wrong", LOWER, "%"
    ),
    Measure(
        "lift", "The score minus that of the same biclusters on random genes", HIGHER, "points"
    ),
    Measure("seconds", "Time, summed over workers and seeds", LOWER),
    Measure("n_seeds", "The number of seeds that gave results of their own", NEITHER),
    Measure("accuracy_low", "The low end of accuracy's 95% interval", HIGHER, "%"),
    Measure("accuracy_high", "The high end of accuracy's 95% interval", HIGHER, "%"),
    Measure("lift_low", "The low end of lift's 95% interval", HIGHER, "points"),
    Measure("lift_high", "The high end of lift's 95% interval", HIGHER, "points"),
    Measure("control_accuracy", "The score of the same biclusters on random genes", NEITHER, "%"),
    Measure("majority_accuracy", "The accuracy of always guessing the largest class", NEITHER, "%"),
    Measure("majority_p", "The two-sided p against chance, or 1 if not above it", NEITHER),
    Measure("permutation_p", "The share of shuffles of the labels that scored as well", LOWER),
    Measure(
        "optimistic_best_of_grid",
        "The score of the setting that turned out best; it is optimistic, and never ranks",
        NEITHER,
        "%",
    ),
)
_OWN_LAST = (
    Measure("balanced_accuracy_low", "The low end of balanced accuracy's interval", HIGHER, "%"),
    Measure("balanced_accuracy_high", "The high end of balanced accuracy's interval", HIGHER, "%"),
    Measure("chance", "The score to beat: that of guessing, or of shuffled labels", NEITHER, "%"),
)
COSTS = {
    "time": Measure(
        "relative_time",
        "One fit's time, as a multiple of a fixed NumPy job's on its machine",
        LOWER,
    ),
    "memory": Measure(
        "relative_memory", "The peak that one fit adds, as a multiple of the matrix's size", LOWER
    ),
}
COHERENCE = ("msr", "smsr", "virtual_error")
# Columns even in a run that did not measure them, so that scripts can rely on them.
_ALWAYS_FROM_HOOK = (
    *COHERENCE,
    *("n_biclusters", "bicluster_samples", "fold_stability", "seed_stability"),
    *("recovery", "relevance", "clustering_error", "consensus", "auc", "subtype_match", "enriched"),
)
# What must be seen beside a measure to judge it.
COMPANIONS = {
    "subtype_match": ("subtype_match_shuffled",),
    "enriched": ("enriched_control", "bicluster_genes"),
}


def catalogue(from_hook: Mapping[str, MeasureInfo]) -> dict[str, Measure]:
    """Give every measure by name, in the order of scores.csv."""
    measures = {measure.name: measure for measure in _OWN}
    for name in (*_ALWAYS_FROM_HOOK, *from_hook):
        info = from_hook.get(name, MeasureInfo(summary="", higher_is_better=NEITHER))
        measures.setdefault(name, Measure(name, info.summary, info.higher_is_better))
    return measures | {measure.name: measure for measure in _OWN_LAST}


def is_from_hook(name: str) -> bool:
    """Tell whether a measure is a plugin's, and not one that the harness works out itself."""
    return all(measure.name != name for measure in (*_OWN, *_OWN_LAST))


def require_rankable(name: str, from_hook: Mapping[str, MeasureInfo]) -> Measure:
    """Find the measure that `--rank-by` names, or say why it cannot rank."""
    measures = catalogue(from_hook)
    rankable = [key for key, measure in measures.items() if measure.higher_is_better is not NEITHER]
    if name in rankable:
        return measures[name]
    if name not in measures:
        raise unknown("--rank-by measure", name, rankable)
    if name == "optimistic_best_of_grid":
        reason = "it picks a setting by the held-out labels"
    elif is_from_hook(name) and name not in from_hook:
        reason = "this run did not measure it"
    else:
        reason = "neither more nor less of it is better"
    raise InputError(f"Cannot rank by {name!r}: {reason}. Choose from {listing(rankable, 30)}.")


def values(score: Score) -> dict[str, float]:
    """Give the measures that apply to one method on one dataset."""
    over_chance, permuted = claims.over_chance([score]), score.result.permuted
    found: dict[str, float | None] = {
        **score.measures,
        "accuracy": score.accuracy,
        "accuracy_sd": score.sd("accuracy") or 0.0,
        "n_genes": score.n_genes,
        "abstained": score.abstained,
        "seconds": score.result.seconds,
        "n_seeds": score.n_seeds,
        "chance": score.chance,
        "majority_p": None if over_chance.is_untested else over_chance.p,
        "permutation_p": inference.permutation_p(score.main_score, permuted) if permuted else None,
        "optimistic_best_of_grid": max(score.result.grid.values(), default=None),
    }
    for name in ("accuracy", "balanced_accuracy"):
        found[f"{name}_low"], found[f"{name}_high"] = score.interval(name)
    if cost := score.result.cost:  # which depends on the machine, and so is not in scores.csv
        found["relative_time"], found["relative_memory"] = cost.time, cost.memory
    if score.lift and (over_random := claims.over_random([score])):
        found["lift"] = score.lift.value
        found["lift_low"], found["lift_high"] = over_random.interval
        found["control_accuracy"] = score.main_score - score.lift.value
    return {name: value for name, value in found.items() if value is not None and isfinite(value)}
