"""The tests of a whole leaderboard.

A leader is chosen after the fact, so each p is Holm-corrected for all that might have led. The
user's own methods were named beforehand, so they are corrected only for their own tests.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from benchsuite.core.arrays import Matrix
from benchsuite.statistics import claims, inference
from benchsuite.statistics.claims import Margin
from benchsuite.statistics.leaderboard import CEILING, CONTENDERS, UNRANKED, Leaderboard, Standing
from benchsuite.statistics.scores import Score

Margins = dict[Standing, Margin]


class Comparison(NamedTuple):
    """The test between two methods."""

    method: str  # the one with the better score
    other: str
    difference: float
    p: float
    p_holm: float
    n_corrected: int  # how many tests `p_holm` is corrected for


class Comparisons:
    """Every claim of a leaderboard, corrected for their number."""

    def __init__(self, leaderboard: Leaderboard) -> None:
        self.leaderboard = leaderboard

    @cached_property
    def over_chance(self) -> Margins:
        return self._corrected(claims.over_chance)

    @cached_property
    def over_random(self) -> Margins:
        return self._corrected(claims.over_random)

    def _corrected(self, claim: Callable[[Sequence[Score]], Margin | None]) -> Margins:
        """Make a claim for each method that it applies to. Each group is corrected on its own."""
        corrected = {}
        for group in (CONTENDERS, CEILING, UNRANKED):
            margins = {
                standing: margin
                for standing in self.leaderboard.groups[group]
                if (margin := claim(list(standing.scores.values()))) is not None
            }
            is_own = [standing in self.leaderboard.own for standing in margins]
            p_values = _holm([margin.p for margin in margins.values()], is_own)
            for (standing, margin), (p, _) in zip(margins.items(), p_values, strict=True):
                corrected[standing] = margin._replace(p=p)
        return corrected

    def mcnemar(self, dataset: str) -> list[Comparison]:
        """Test every pair on one dataset, in the protocol's main measure."""
        return self._on_one_dataset(self.leaderboard.rivals_on(dataset))

    def _on_one_dataset(self, scores: Sequence[Score]) -> list[Comparison]:
        margins = [claims.between(*pair) for pair in combinations(scores, 2)]
        differences, p_values = [m.difference for m in margins], [m.p for m in margins]
        return self._comparisons([score.result.method for score in scores], differences, p_values)

    @cached_property
    def wilcoxon(self) -> list[Comparison]:
        """The test of each pair of ranked methods across datasets, in the ranking measure."""
        leaderboard = self.leaderboard
        if min(leaderboard.merits.shape) < 2:
            return []
        means = {each.method: leaderboard.mean(each) or 0 for each in leaderboard.ranked}
        differences = [first - second for first, second in combinations(means.values(), 2)]
        # The test weighs ranks, so it can favour the worse mean. That is no win for either.
        p_values = [
            p if p >= inference.ALPHA or _signed_rank_sum(first - second) > 0 else 1.0
            for p, (first, second) in zip(
                inference.wilcoxon(leaderboard.merits),
                combinations(leaderboard.merits, 2),
                strict=True,
            )
        ]
        return self._comparisons(list(means), differences, p_values)

    def _comparisons(
        self, methods: list[str], differences: list[float], p_values: list[float]
    ) -> list[Comparison]:
        pairs, own = list(combinations(methods, 2)), {each.method for each in self.leaderboard.own}
        corrected = _holm(p_values, [not own.isdisjoint(pair) for pair in pairs])
        rows = zip(pairs, differences, p_values, corrected, strict=True)
        return [Comparison(*pair, difference, p, *holm) for pair, difference, p, holm in rows]

    @cached_property
    def friedman(self) -> tuple[float, float] | None:
        n_methods, n_conditions = self.leaderboard.merits.shape
        if n_methods < 3 or n_conditions < 2:
            return None
        return inference.friedman(self.leaderboard.merits)

    @property
    def is_across_datasets(self) -> bool:
        return len(self.leaderboard.compared) > 1

    @cached_property
    def pairs(self) -> dict[tuple[str, str], Comparison]:
        """The tests that the verdict rests on. One dataset allows a test only of an accuracy."""
        leaderboard, pairs = self.leaderboard, []
        if self.is_across_datasets:
            pairs = self.wilcoxon
        elif leaderboard.measure.is_accuracy:
            measure = leaderboard.measure.name
            ranked = [list(each.scores.values()) for each in leaderboard.ranked]
            if all(len(scores) == 1 for scores in ranked):
                scores = [Score(s.result, s.dataset, s.protocol, measure) for (s,) in ranked]
                pairs = self._on_one_dataset(scores)
        return {(pair.method, pair.other): pair for pair in pairs}

    def pair(self, first: Standing, second: Standing) -> Comparison | None:
        """Find the test between two methods, whichever is the better."""
        names = first.method, second.method
        return self.pairs.get(names) or self.pairs.get(names[::-1])

    def beats(self, first: Standing, second: Standing) -> bool:
        """Tell whether the first method is significantly better."""
        pair = self.pairs.get((first.method, second.method))
        return bool(pair and pair.difference and pair.p_holm < inference.ALPHA)

    def has_too_few_datasets(self, first: Standing, second: Standing) -> bool:
        """Tell whether even winning on every dataset would not separate two methods."""
        pair, smallest_p = self.pair(first, second), 2.0 ** (1 - len(self.leaderboard.compared))
        return bool(
            pair and self.is_across_datasets and pair.n_corrected * smallest_p >= inference.ALPHA
        )


def _holm(p_values: Sequence[float], is_own: Sequence[bool]) -> list[tuple[float, int]]:
    """Correct each p, and count its tests: the user's own among themselves, the rest among all."""
    corrected = [(p, len(p_values)) for p in inference.holm(p_values)]
    own = np.flatnonzero(is_own).tolist()
    for position, p in zip(own, inference.holm([p_values[i] for i in own]), strict=True):
        corrected[position] = p, len(own)
    return corrected


def _signed_rank_sum(gaps: Matrix) -> float:
    from scipy.stats import rankdata

    gaps = gaps[gaps.round(inference.DIGITS) != 0].round(inference.DIGITS)
    return float(np.sign(gaps) @ rankdata(np.abs(gaps)))
