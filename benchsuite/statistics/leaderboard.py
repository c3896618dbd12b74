"""The methods of a run, grouped, put in order by one measure, and tested against each other."""

import re
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from functools import cached_property
from itertools import combinations, product
from statistics import fmean, median, stdev
from typing import Literal, NamedTuple

import numpy as np

from benchsuite.core.arrays import Matrix
from benchsuite.core.errors import InputError, unknown
from benchsuite.core.records import MethodKind, MethodResult, Run
from benchsuite.statistics import claims, inference, measures, sweeps
from benchsuite.statistics.claims import Comparison, Margin
from benchsuite.statistics.inference import ALPHA, DIGITS
from benchsuite.statistics.measures import Measure
from benchsuite.statistics.scores import Score

_SMALLEST_SUITE = 5  # conditions


class Group(StrEnum):
    """The headings that methods are listed under. Only contenders and controls are ranked."""

    CONTENDERS = ""  # those that can lead
    CEILING = "supervised ceiling"  # they see the labels in the cohort scope
    UNRANKED = "unranked"  # the measure does not apply to them
    CONTROLS = "control"
    INCOMPLETE = "incomplete"


class Place(NamedTuple):
    """Where a method comes among its rivals, from 1. Ties share the better place."""

    number: int
    mean: float


class Standing:
    """One method across all the datasets of a run."""

    def __init__(self, method: str, run: Run, short_name: str) -> None:
        self.method, self.short_name = method, short_name
        stored = {result.dataset: result for result in run.results if result.method == method}
        self.results: dict[str, MethodResult] = {
            dataset: stored[dataset] for dataset in run.manifest.datasets if dataset in stored
        }
        self.scores = {
            dataset: Score(result, run.datasets[dataset], run.manifest.protocol)
            for dataset, result in self.results.items()
            if not result.failure
        }
        self.kind: MethodKind | None = next((result.kind for result in stored.values()), None)
        due = list(run.manifest.datasets)
        if self.kind == "batch":
            due = [name for name in due if name in run.datasets and run.datasets[name].batches]
        # The datasets on which it should have a score, and has none.
        self.gaps = [dataset for dataset in due if dataset not in self.scores]

    @property
    def is_tuned(self) -> bool:
        """Whether it chose among settings, which it does by the training samples' labels."""
        return any(result.grid for result in self.results.values())

    def status(self, dataset: str) -> str:
        """Give its result's status on a dataset, or "missing"."""
        return self.results[dataset].status if dataset in self.results else "missing"

    @cached_property
    def is_control(self) -> bool:
        """Whether it chooses nothing: a guess, or a biclusterer that keeps every gene."""
        keeps_all = set(map(_chooses_no_genes, self.scores.values())) == {True}
        return self.is_guess or (self.kind == "biclusterer" and keeps_all)

    @property
    def is_guess(self) -> bool:
        """Whether it looks at no expression value."""
        return self.kind in ("majority", "batch")

    @cached_property
    def values(self) -> dict[str, dict[str, float]]:
        """Dataset -> measure -> value."""
        return {dataset: measures.values(score) for dataset, score in self.scores.items()}

    @property
    def holds_every_sample(self) -> bool:
        """Whether it found biclusters, but they set no sample apart and so predict nothing."""
        scores = self.scores.values()
        return any(score.n_genes for score in scores) and all(
            score.abstained == 1 and score.protocol.features == "membership" for score in scores
        )

    def value(self, measure: str, datasets: Iterable[str]) -> float | None:
        """Give the mean over some datasets; None unless it has the measure on all of them."""
        return _mean([self.values.get(dataset, {}).get(measure) for dataset in datasets])

    def mean(self, measure: str, conditions: Iterable[Collection[str]]) -> float | None:
        """Give the mean in which each condition, however many datasets it has, counts once."""
        mean = _mean([self.value(measure, datasets) for datasets in conditions])
        return None if mean is None or self.gaps else round(mean, DIGITS)

    def spread(self, measure: str, datasets: list[str]) -> float | None:
        """Give the standard deviation over a condition's datasets, or else over its own seeds."""
        if len(datasets) > 1:
            return stdev(self.values[dataset][measure] for dataset in datasets)
        return self.scores[datasets[0]].sd(measure)


def _chooses_no_genes(score: Score) -> bool:
    # Biclusters that share out all the genes among them can still recover planted ones.
    shares_out = score.measures.get("bicluster_genes", score.n_genes) < score.n_genes
    is_judged_by_biclusters = shares_out and score.dataset.is_planted
    return score.result.keeps_every_gene and score.n_genes > 0 and not is_judged_by_biclusters


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None


class Leaderboard:
    """Every method of a run, in its group and in order of the measure that ranks."""

    def __init__(self, run: Run) -> None:
        self.run, self.protocol = run, run.manifest.protocol
        self.datasets = list(run.manifest.datasets)
        self.is_planted = all(dataset.is_planted for dataset in run.datasets.values())
        self.conditions = sweeps.conditions(run.manifest)
        self.short_names, self.usual_arguments = sweeps.short_dataset_names(self.conditions)
        self.by_method = {
            method: Standing(method, run, short_name)
            for method, short_name in sweeps.short_method_names(run.manifest.methods).items()
        }
        self.results = [
            standing.results[dataset]
            for dataset in self.datasets
            for standing in self.by_method.values()
            if dataset in standing.results
        ]
        undescribed = {
            name: Measure(name, "", measures.NEITHER)
            for standing in self.by_method.values()
            for score in standing.scores.values()
            for name in score.measures
        }
        self.measures = measures.catalogue(run.manifest.measures)
        self.measures |= {name: m for name, m in undescribed.items() if name not in self.measures}
        self.main_measure = self.measures[self.protocol.main_measure]
        self._means: dict[tuple[Standing, str | None], float | None] = {}
        self._measured: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def measure(self) -> Measure:
        """What ranks: the first that any result has of the one asked for and the defaults."""
        for name in (self.run.manifest.rank_by, "recovery" if self.is_planted else None):
            measure = self.measures.get(name or "")
            if measure and measure.higher_is_better is not None and self.measured(measure.name):
                return measure
        return self.main_measure

    def measured(self, measure: str) -> dict[str, list[str]]:
        """Give the conditions in which some method has this measure."""
        if measure not in self._measured:
            self._measured[measure] = {
                condition: datasets
                for condition, datasets in self.conditions.items()
                if any(s.value(measure, datasets) is not None for s in self.by_method.values())
            }
        return self._measured[measure]

    @cached_property
    def compared(self) -> dict[str, list[str]]:
        """The conditions that the order, the ranks and the tests between methods rest on."""
        return self.measured(self.measure.name) or self.conditions

    def mean(self, standing: Standing, measure: str | None = None) -> float | None:
        """Average over the conditions with the measure; None if the method lacks it in any."""
        if (standing, measure) not in self._means:
            conditions = self.measured(measure) if measure else self.compared
            mean = standing.mean(measure or self.measure.name, conditions.values())
            self._means[standing, measure] = mean
        return self._means[standing, measure]

    def group_of(self, standing: Standing) -> Group:
        """Give the heading under which a method is listed."""
        if standing.gaps:
            return Group.INCOMPLETE
        if standing.is_control:
            return Group.CONTROLS
        if self._is_ceiling(standing):
            return Group.CEILING
        return Group.UNRANKED if self.mean(standing) is None else Group.CONTENDERS

    def _is_ceiling(self, standing: Standing) -> bool:
        if any(result.is_told_classes for result in standing.results.values()):
            return True
        return standing.kind == "classifier" and self.protocol.scope == "cohort"

    def grouped(self, standings: Iterable[Standing]) -> dict[Group, list[Standing]]:
        """Share out some methods among all the groups, keeping their order."""
        groups: dict[Group, list[Standing]] = {group: [] for group in Group}
        for standing in standings:
            groups[self.group_of(standing)].append(standing)
        return groups

    @cached_property
    def groups(self) -> dict[Group, list[Standing]]:
        """Every group, even if it is empty, with its best method first."""
        return self.grouped(self._best_first)

    @property
    def contenders(self) -> list[Standing]:
        """The methods that can lead, best first."""
        return self.groups[Group.CONTENDERS]

    @cached_property
    def standings(self) -> list[Standing]:
        """Every method, in the order shown."""
        return [standing for members in self.groups.values() for standing in members]

    @cached_property
    def _best_first(self) -> list[Standing]:
        def key(standing: Standing) -> tuple[bool, float]:
            if (mean := self.mean(standing)) is not None:
                return False, -self.measure.merit(mean)
            return True, -(self.mean(standing, self.main_measure.name) or 0)

        return sorted(self.by_method.values(), key=key)

    @cached_property
    def ranked(self) -> list[Standing]:
        """The contenders, and the controls that have the measure, best first."""
        return [
            standing
            for standing in self._best_first
            if self.mean(standing) is not None
            and not self._is_ceiling(standing)
            and not (standing.is_control and standing.holds_every_sample)  # which is no bar at all
        ]

    @cached_property
    def merits(self) -> Matrix:
        """Ranked methods x compared conditions, signed so that more is better."""
        table = [
            [standing.value(self.measure.name, datasets) for datasets in self.compared.values()]
            for standing in self.ranked
        ]
        values = np.array(table, float).reshape(-1, len(self.compared))
        return values if self.measure.higher_is_better else -values

    @cached_property
    def ranks(self) -> dict[Standing, float]:
        """Each ranked method's mean rank over the compared conditions."""
        return dict(zip(self.ranked, inference.mean_ranks(self.merits).tolist(), strict=True))

    @cached_property
    def own(self) -> list[Standing]:
        """The user's methods, where their results were merged with shipped ones."""
        names = self.run.manifest.configuration.get("own_methods", ())
        return [s for s in self.standings if s.method in names and not s.is_control]

    @cached_property
    def highlighted(self) -> list[Standing]:
        """The user's methods beside others: `own`, or else those that use a plugin of theirs."""
        plugins = {
            kind_and_name.split()[-1]
            for kind_and_name, plugin in self.run.manifest.plugins.items()
            if plugin["provider"] != "benchsuite" and "source" in plugin  # a reference's have none
        }
        found = self.own or [
            standing
            for standing in self.standings
            if plugins & set(re.split(r"[\s(+]", standing.method)) and not standing.is_control
        ]
        return found if len(found) < len(self.standings) else []

    @cached_property
    def subject(self) -> Standing | None:
        """The method that the verdict is about.

        That is the best of the user's own, or else the best biclusterer, or else the best method.
        """
        judged = [*self.contenders, *self.groups[Group.CEILING], *self.groups[Group.UNRANKED]]
        candidates = [s for s in judged if s in self.own] or self.contenders or judged
        biclusterers = [s for s in candidates if s.kind == "biclusterer"]
        return next(iter(biclusterers or candidates), None)

    def rivals(self, standing: Standing) -> list[Standing]:
        """List the other contenders of a method's kind, best first."""
        return [s for s in self.contenders if s.kind == standing.kind and s is not standing]

    def place(self, contender: Standing) -> int:
        """Give a contender's place among its rivals, over all the compared conditions."""
        return self.places(contender, self.compared.values())[contender].number

    def places(
        self, standing: Standing, conditions: Collection[list[str]]
    ) -> dict[Standing, Place]:
        """Rank a method and its rivals, best first, by their means over some conditions."""
        kin = [s for s in self.contenders if s.kind == standing.kind]
        means = {}
        for each in (*kin, standing):
            mean = _mean([each.value(self.measure.name, datasets) for datasets in conditions])
            if mean is not None:
                means[each] = round(mean, DIGITS)
        best_first = sorted(means, key=lambda each: -self.measure.merit(means[each]))
        ordered = [means[each] for each in best_first]
        return {each: Place(ordered.index(means[each]) + 1, means[each]) for each in best_first}

    @cached_property
    def suites(self) -> dict[str, list[list[str]]]:
        """The compared conditions of each suite that is part of the run, and not too small."""
        parts = {
            name: [each for each in self.compared.values() if set(each) <= set(members)]
            for name, members in self.run.manifest.suites.items()
            if set(members) <= set(self.datasets)
        }
        sizes = range(_SMALLEST_SUITE, len(self.compared))
        return {name: conditions for name, conditions in parts.items() if len(conditions) in sizes}

    @cached_property
    def halves(self) -> tuple[str, str] | None:
        """Two suites that share out the compared conditions, or else another suite."""
        wholes = [sorted(whole) for whole in (self.compared.values(), *self.suites.values())]
        for whole, (first, second) in product(wholes, combinations(self.suites, 2)):
            if sorted(self.suites[first] + self.suites[second]) == whole:
                return first, second
        return None

    @cached_property
    def costed_datasets(self) -> list[str]:
        """The datasets on which every complete method that has costs has them."""
        costs = self.run.costs
        measured = {method for own in costs.values() for method in own}
        methods = {s.method for s in self.standings if s.method in measured and not s.gaps}
        return [name for name, own in costs.items() if methods and methods <= own.keys()]

    def cost(self, standing: Standing, resource: str) -> float | None:
        """Give a method's median "time" or "memory" over `costed_datasets`, as `Cost` counts it."""
        values = [standing.value(f"relative_{resource}", [name]) for name in self.costed_datasets]
        known = [value for value in values if value is not None]
        return median(known) if known and len(known) == len(values) else None

    def scores_on(self, dataset: str) -> dict[Standing, Score]:
        """Give the finished results of one dataset, best first by the protocol's main measure."""
        if dataset not in self.datasets:
            raise unknown("dataset", dataset, self.datasets)
        scores = [(s, s.scores[dataset]) for s in self.standings if dataset in s.scores]
        return dict(sorted(scores, key=lambda pair: -round(pair[1].main_score, DIGITS)))

    def rivals_on(self, dataset: str) -> dict[Standing, Score]:
        """Give `scores_on` without the supervised ceiling, which is compared with nothing."""
        return {s: score for s, score in self.scores_on(dataset).items() if not self._is_ceiling(s)}

    def score(self, dataset: str, method: str) -> Score:
        """Find one finished result, or raise an error that says why there is none."""
        if dataset not in self.datasets:
            raise unknown("dataset", dataset, self.datasets)
        if method not in self.by_method:
            raise unknown("method", method, self.by_method)
        standing = self.by_method[method]
        if dataset not in standing.scores:
            raise InputError(f"{method!r} has no score on {dataset!r}: {standing.status(dataset)}.")
        return standing.scores[dataset]

    # The tests, each corrected for their number

    @cached_property
    def over_chance(self) -> dict[Standing, Margin]:
        """Each method's test against chance. Controls and incomplete methods have none."""
        return self._corrected(claims.over_chance)

    @cached_property
    def over_random(self) -> dict[Standing, Margin]:
        """The same against random genes, for the methods that have a lift."""
        return self._corrected(claims.over_random)

    def _corrected(
        self, claim: Callable[[Collection[Score]], Margin | None]
    ) -> dict[Standing, Margin]:
        """Make a claim for each method that it applies to. Each group is corrected on its own."""
        found = {}
        for group in (Group.CONTENDERS, Group.CEILING, Group.UNRANKED):
            members = self.groups[group]
            margins = {s: margin for s in members if (margin := claim(s.scores.values()))}
            corrected = claims.corrected(margins.values(), [s in self.own for s in margins])
            for standing, (p, _) in zip(margins, corrected, strict=True):
                found[standing] = margins[standing]._replace(p=p)
        return found

    def mcnemar(self, dataset: str) -> list[Comparison]:
        """Test every pair on one dataset, in the protocol's main measure."""
        scores = list(self.rivals_on(dataset).values())
        return claims.on_one_dataset(scores, {s.method for s in self.own})

    @cached_property
    def wilcoxon(self) -> list[Comparison]:
        """The test of each pair of ranked methods across datasets, in the ranking measure."""
        if min(self.merits.shape) < 2:
            return []
        means = {standing.method: self.mean(standing) or 0 for standing in self.ranked}
        return claims.across_datasets(means, self.merits, {s.method for s in self.own})

    @cached_property
    def friedman(self) -> tuple[float, float] | None:
        """Friedman's statistic and p, if there are 3 ranked methods and 2 conditions."""
        if len(self.ranked) < 3 or not self.is_across_datasets:
            return None
        return inference.friedman(self.merits)

    @property
    def is_across_datasets(self) -> bool:
        """Whether methods are compared over several conditions, and not patient by patient."""
        return len(self.compared) > 1

    @cached_property
    def pairs(self) -> dict[tuple[str, str], Comparison]:
        """The tests that the verdict rests on. One dataset allows a test only of an accuracy."""
        pairs = []
        if self.is_across_datasets:
            pairs = self.wilcoxon
        elif self.measure.is_accuracy and all(len(s.scores) == 1 for s in self.ranked):
            scores = [
                Score(score.result, score.dataset, score.protocol, self.measure.name)
                for standing in self.ranked
                for score in standing.scores.values()
            ]
            pairs = claims.on_one_dataset(scores, {s.method for s in self.own})
        return {(pair.method, pair.other): pair for pair in pairs}

    def pair(self, first: Standing, second: Standing) -> Comparison | None:
        """Find the test between two methods, whichever is the better."""
        names = first.method, second.method
        return self.pairs.get(names) or self.pairs.get(names[::-1])

    def versus(self, first: Standing, second: Standing) -> Literal["better", "worse", "unclear"]:
        """Tell whether the first method is significantly better or worse than the second."""
        pair = self.pair(first, second)
        if pair and pair.difference and pair.p_holm < ALPHA:
            return "better" if pair.method == first.method else "worse"
        return "unclear"

    def has_too_few_datasets(self, first: Standing, second: Standing) -> bool:
        """Tell whether even winning on every dataset would not separate two methods."""
        pair, smallest_p = self.pair(first, second), 2.0 ** (1 - len(self.compared))
        return bool(pair and self.is_across_datasets and pair.n_corrected * smallest_p >= ALPHA)
