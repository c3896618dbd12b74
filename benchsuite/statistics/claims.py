"""The three claims that a report can make: a method beats chance, random genes, or another method.

Each claim has one test, and the interval that goes with it is that test turned round. Both allow
for luck as the result's `LuckCheck` measured it.

A leader is chosen after the fact, so each p is Holm-corrected for all that might have led. The
user's own methods were named beforehand, so they are corrected only for their own tests.
"""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import nan, sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from benchsuite.core.arrays import Matrix
from benchsuite.statistics import inference
from benchsuite.statistics.inference import ALPHA, DIGITS, Estimate
from benchsuite.statistics.scores import Score


class Margin(NamedTuple):
    """How far a method is above some bar, averaged over the datasets, and the two-sided p."""

    difference: float
    p: float
    is_untested: bool = False  # a result has no check against luck, so p is 1
    interval: tuple[float, float] = (nan, nan)  # 95%; only a lift has one

    @property
    def wins(self) -> bool:
        """Whether it is significantly above the bar."""
        return self.difference > 0 and self.p < ALPHA

    @property
    def loses(self) -> bool:
        """Whether it is significantly below the bar."""
        return self.difference < 0 and self.p < ALPHA


class Comparison(NamedTuple):
    """The test between two methods."""

    method: str  # the one with the better score
    other: str
    difference: float
    p: float
    p_holm: float
    n_corrected: int  # how many tests `p_holm` is corrected for


def over_chance(scores: Collection[Score]) -> Margin:
    """Test a method against `Score.chance`. Falling below it is no finding, and has p = 1."""
    chance = fmean(score.chance for score in scores)
    difference = _tidied(fmean(score.main_score for score in scores) - chance)
    if any(score.luck is None for score in scores):
        return Margin(difference, 1.0, is_untested=True)
    lead = min(difference, fmean(score.checked_score for score in scores) - chance)
    spread = sqrt(sum(score.variance_by_chance for score in scores)) / len(scores)
    if lead <= 0 or not spread:
        return Margin(difference, 1.0)
    return Margin(difference, 2 * NormalDist().cdf(-lead / spread))


def over_random(scores: Collection[Score]) -> Margin | None:
    """Test a method against its own biclusters on random genes, if every score has a lift.

    The interval excludes 0 just if the test is significant.
    """
    lifts = [score.lift for score in scores if score.lift]
    if len(lifts) < len(scores):
        return None
    lift = inference.mean_estimate(lifts)
    checked = Estimate(fmean(map(_checked_lift, scores, lifts)), lift.variance, lift.freedom)
    ends = [*lift.interval, *checked.interval]
    is_untested = any(score.luck is None for score in scores)
    p = 1.0
    if is_untested:
        ends.append(0.0)
    elif lift.value * checked.value > 0:
        p = max(lift.p, checked.p)
    return Margin(_tidied(lift.value), p, is_untested, (min(ends), max(ends)))


def _checked_lift(score: Score, lift: Estimate) -> float:
    """Give the lift on the folds that check it against luck, which are often its own."""
    luck = score.result.luck
    return lift.value if luck is None or luck.lift is None else luck.lift


def between(first: Score, second: Score) -> Margin:
    """Test one method against another on one dataset, by McNemar's test.

    Where neither has any skill a gap is luck, so the better one must also beat chance.
    """
    difference = _tidied(first.main_score - second.main_score)
    better, worse = (first, second) if difference >= 0 else (second, first)
    skill = over_chance([better])
    if worse.result.kind == "majority":  # which is the very question of chance
        return skill._replace(difference=difference)
    hits = better.hits * better.weights, worse.hits * worse.weights
    inflation = max(first.inflation, second.inflation)
    wins, losses = (count / inflation for count in inference.discordance(*hits, better.units))
    p = inference.mcnemar(wins, losses) if wins > losses else 1.0
    return Margin(difference, max(p, skill.p), skill.is_untested)


def on_one_dataset(scores: Sequence[Score], own: Collection[str]) -> list[Comparison]:
    """Test every pair of scores, which come best first. `own` names the user's methods."""
    margins = [between(*pair) for pair in combinations(scores, 2)]
    return _comparisons([score.result.method for score in scores], margins, own)


def across_datasets(
    means: dict[str, float], merits: Matrix, own: Collection[str]
) -> list[Comparison]:
    """Test every pair of methods by Wilcoxon's test. `merits` is methods x datasets, best first."""
    differences = [first - second for first, second in combinations(means.values(), 2)]
    gaps = [first - second for first, second in combinations(merits, 2)]
    margins = []
    for difference, gap, p in zip(differences, gaps, inference.wilcoxon(merits), strict=True):
        # The test weighs ranks, so it can favour the worse mean. That is no win for either.
        favours_the_worse = p < ALPHA and _signed_rank_sum(gap) <= 0
        margins.append(Margin(difference, 1.0 if favours_the_worse else p))
    return _comparisons(list(means), margins, own)


def _signed_rank_sum(gaps: Matrix) -> float:
    from scipy.stats import rankdata

    gaps = gaps[gaps.round(DIGITS) != 0].round(DIGITS)
    return float(np.sign(gaps) @ rankdata(np.abs(gaps)))


def _comparisons(
    methods: list[str], margins: list[Margin], own: Collection[str]
) -> list[Comparison]:
    pairs = list(combinations(methods, 2))
    is_own = [first in own or second in own for first, second in pairs]
    rows = zip(pairs, margins, corrected(margins, is_own), strict=True)
    return [Comparison(*pair, margin.difference, margin.p, *holm) for pair, margin, holm in rows]


def corrected(margins: Collection[Margin], is_own: Sequence[bool]) -> list[tuple[float, int]]:
    """Correct each p, and count its tests: the user's own among themselves, the rest among all."""
    p_values = [margin.p for margin in margins]
    found = [(p, len(p_values)) for p in inference.holm(p_values)]
    own = np.flatnonzero(is_own).tolist()
    for position, p in zip(own, inference.holm([p_values[i] for i in own]), strict=True):
        found[position] = p, len(own)
    return found


def _tidied(difference: float) -> float:
    return round(difference, DIGITS - 1) + 0.0  # never -0.0
