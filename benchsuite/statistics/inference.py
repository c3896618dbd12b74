"""Intervals and tests, as functions of arrays. docs/calibration.md gives the reasoning.

`hits` is seeds x samples: whether each prediction was right. `units` numbers the samples from 0,
and those that share a number are not independent. Neither seeds nor such samples add to n.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import ArrayLike

from benchsuite.core.accuracy import effective_size
from benchsuite.core.arrays import Indices, Matrix

ALPHA = 0.05
DIGITS = 12  # accuracies that agree this far are tied
_MOST_ENUMERATED = 13  # datasets; scipy.stats.wilcoxon draws the same line


@dataclass(frozen=True)
class Estimate:
    """A difference of two accuracies, with its variance and Student's t degrees of freedom."""

    value: float
    variance: float
    freedom: float

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, kept within -1 and 1."""
        from scipy.special import stdtrit

        margin = float(stdtrit(self.freedom, 1 - ALPHA / 2)) * sqrt(self.variance)
        return max(self.value - margin, -1.0), min(self.value + margin, 1.0)

    @property
    def p(self) -> float:
        """The two-sided p against no difference."""
        from scipy.special import stdtr

        return 2 * float(stdtr(self.freedom, -abs(self.value) / sqrt(self.variance)))


def mean_estimate(parts: Sequence[Estimate]) -> Estimate:
    """Average independent estimates, with Welch-Satterthwaite degrees of freedom."""
    total = sum(part.variance for part in parts)
    freedom = total**2 / sum(part.variance**2 / part.freedom for part in parts)
    return Estimate(fmean(part.value for part in parts), total / len(parts) ** 2, freedom)


def _spread(values: ArrayLike) -> float:
    array = np.asarray(values)
    return float(array.var(ddof=1)) if len(array) > 1 else 0.0


def wilson(accuracy: float, size: float) -> tuple[float, float]:
    """Give Wilson's score interval, for an accuracy that is worth `size` independent samples."""
    weight = NormalDist().inv_cdf(1 - ALPHA / 2) ** 2 / size
    accuracy = min(max(accuracy, 0.0), 1.0)
    centre = accuracy + weight / 2
    margin = sqrt(weight * accuracy * (1 - accuracy) + weight**2 / 4)
    low, high = (round((centre + side) / (1 + weight), DIGITS) for side in (-margin, margin))
    return abs(low), high


def widening_for(n_values: int) -> float:
    """Give how much wider Student's interval is than a normal one, if its sd is from so few."""
    from scipy.special import stdtrit

    return float(stdtrit(n_values - 1, 1 - ALPHA / 2)) / NormalDist().inv_cdf(1 - ALPHA / 2)


def lift(
    hits: Matrix, control_hits: Matrix, controls: Matrix, units: Indices, inflation: float = 1
) -> Estimate:
    """Accuracy minus that of random genes. `controls` holds accuracies, seeds x controls.

    `inflation` widens the patients' part of the variance. The controls' spread has it already.
    """
    gains = hits - control_hits
    by_unit = np.bincount(units, gains.mean(axis=0) - gains.mean())
    patients = inflation * len(by_unit) * _spread(by_unit) / len(units) ** 2
    between_controls = fmean(map(_spread, controls))
    variance = (
        # A method with no skill is just one more control, so it is at least as noisy as one.
        max(patients, between_controls)
        + between_controls / controls.shape[1]
        + _spread(gains.mean(axis=1)) / len(gains)
        # One patient's worth of doubt, or a unanimous handful would give an interval of no width.
        + 1 / effective_size(units) ** 2
    )
    value = round(float(hits.mean() - controls.mean()), DIGITS) + 0.0  # never -0.0
    return Estimate(value, variance, max(len(by_unit) - 1, 1))


def discordance(first: Matrix, second: Matrix, units: Indices) -> tuple[float, float]:
    """Count the patients only `first`, and only `second`, gets right, in a mean pair of seeds.

    With units of several samples the counts shrink until (b - c)^2 / (b + c) is the clustered
    statistic, (sum of d)^2 / (sum of d^2) over the units' net differences d.
    """
    ours, theirs = (np.array([np.bincount(units, seed) for seed in h]) for h in (first, second))
    net = (ours[:, None] - theirs[None]).round(DIGITS)
    if not net.any():
        return 0.0, 0.0
    scale = np.abs(net).sum() / (net**2).sum() / (len(first) * len(second))
    return float(net[net > 0].sum() * scale), float(np.abs(net[net < 0]).sum() * scale)


def mcnemar(wins: float, losses: float) -> float:
    """Give the exact two-sided p: a binomial tail, in the beta form that takes averaged counts."""
    from scipy.special import betainc

    fewer, more = sorted((wins, losses))
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more else 1.0


def permutation_p(accuracy: float, permuted: Sequence[float]) -> float:
    """Give the share of labellings that scored as well, counting the true one."""
    as_good = sum(round(value - accuracy, DIGITS) >= 0 for value in permuted)
    return (as_good + 1) / (len(permuted) + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for their number by Holm's method, keeping their order."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in stepped[np.argsort(order)]]


def mean_ranks(accuracies: Matrix) -> Matrix:
    """Average each method's ranks in methods x datasets. The best gets 1, and ties share."""
    lead = np.round(accuracies[None] - accuracies[:, None], DIGITS)
    ranks: Matrix = (lead > 0).sum(axis=1) + ((lead == 0).sum(axis=1) + 1) / 2
    return np.asarray(ranks.mean(axis=1))


def friedman(accuracies: Matrix) -> tuple[float, float]:
    """Give Friedman's statistic and p, from methods x datasets."""
    from scipy.stats import friedmanchisquare

    rounded = accuracies.round(DIGITS)
    if (rounded == rounded[0]).all():
        return 0.0, 1.0
    statistic, p = friedmanchisquare(*rounded)
    return float(statistic), float(p)


def wilcoxon(accuracies: Matrix) -> list[float]:
    """Give the two-sided signed-rank p of every pair of methods, in the order of `combinations`."""
    from scipy import stats

    gaps = np.round([first - second for first, second in combinations(accuracies, 2)], DIGITS)
    if gaps.shape[1] > _MOST_ENUMERATED:
        return [float(stats.wilcoxon(gap).pvalue) if gap.any() else 1.0 for gap in gaps]
    # What stats.wilcoxon does when there are ties, but for all pairs in one pass.
    ranks = stats.rankdata(np.abs(gaps), axis=1) - (gaps == 0).sum(axis=1, keepdims=True)
    test = stats.permutation_test(
        (np.sign(gaps) * ranks,), np.sum, permutation_type="samples", axis=1, batch=256
    )
    return [float(p) for p in test.pvalue]


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """Give the gap between two mean ranks that Nemenyi's test calls significant."""
    from scipy.stats import studentized_range

    quantile = float(studentized_range.ppf(1 - ALPHA, n_methods, np.inf))
    return quantile * sqrt(n_methods * (n_methods + 1) / (12 * n_datasets))
