"""Fitting a method, and the one model that then serves every kind of new sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.errors import InputError, listing
from benchsuite.core.protocol import Align
from benchsuite.core.watch import Watch
from benchsuite.data.align import NEW_BATCH, Spread, TrainingGenes
from benchsuite.model import class_scope, cohort_scope
from benchsuite.model.activities import Activities
from benchsuite.model.classifiers import Always, Classifier, Fit, Prediction, Rule, columns_of
from benchsuite.model.cohort_scope import CohortRule
from benchsuite.model.fold import Fold
from benchsuite.model.plugin_calls import Caller
from benchsuite.model.preprocessing import Chain, FittedChain
from benchsuite.registry.methods import Setting
from benchsuite.registry.registry import Registry


def fit(fold: Fold, setting: Setting, caller: Caller, n_controls: int = 0) -> Fit:
    """Fit one setting of a method on a fold's training samples, with its random controls."""
    problem = fold.problem
    caller.watch.fold = fold.name
    if not np.ptp(fold.codes):  # shuffles and mixed groups can leave a fold with one class
        genes, rule = problem.all_genes, Always(fold.codes[0], len(problem.classes))
        return Fit(FittedChain((), genes), rule, genes[:0], len(genes))
    if setting.biclusterers:
        scope = class_scope if problem.protocol.scope == "class" else cohort_scope
        fitted: Fit = scope.fit(fold, setting, caller, n_controls)
        return fitted
    X, chain = fold.preprocessed(caller)
    columns = np.arange(X.shape[1])
    classifier = Classifier(
        setting.rule_call, [X], fold.y, columns_of([columns]), problem.classes, caller
    )
    return Fit(chain, classifier, classifier.selected(columns), X.shape[1])


class NewSamples(NamedTuple):
    """Samples after a model's preprocessing, ready for it to label or place."""

    name: str
    X: Matrix
    is_absent: Mask  # for each column, whether no sample had a value; it is filled in `X`
    is_outside: bool  # whether they lie outside the training cohort, as another platform's do
    notes: list[str]  # what was assumed about them, for the user


@dataclass(frozen=True)
class Model:
    """A method that was fitted on a whole cohort, for samples that come from elsewhere.

    It serves `--test`, `predict`, the estimator and a discovery. Apart from a `rule` that compares
    samples with the training ones, it is plain data and holds no patient's values.

    Attributes:
        training: The genes that `data.align` lays new samples on.
        chain: The fitted preprocessing, which fills missing values too.
        spread: Where the training samples lie, after those steps.
        columns: The columns of the steps' output that the method reads.
        activities: What places samples in the biclusters, in the cohort scope.
        rule: What labels samples. A discovery has none.
    """

    training: TrainingGenes
    chain: FittedChain
    spread: Spread
    columns: Indices
    activities: Activities | None
    rule: Rule | None = None

    @classmethod
    def of(cls, fold: Fold, fitted: Fit, caller: Caller) -> "Model":
        """Make a model of a fold's fit."""
        training = TrainingGenes.of(fold.problem.dataset)
        spread = Spread.of(fold.preprocessed(caller)[0])
        return cls(training, fitted.chain, spread, fitted.columns, fitted.activities, fitted.rule)

    @classmethod
    def of_biclusters(
        cls, fold: Fold, biclusters: Sequence[Bicluster], X: Matrix, caller: Caller
    ) -> tuple["Model", Matrix]:
        """Make a model without a rule, from biclusters of `X`, the fold's preprocessed samples.

        Also gives those samples' activities, as samples x biclusters.
        """
        training, (_, chain) = TrainingGenes.of(fold.problem.dataset), fold.preprocessed(caller)
        if not biclusters:
            return cls(training, chain, Spread.of(X), np.empty(0, np.intp), None), X[:, :0]
        activities, values = Activities.fit(X, biclusters)
        return cls(training, chain, Spread.of(X), activities.columns, activities), values[0]

    @property
    def cuts(self) -> Matrix:
        """The activity above which a sample is placed in each bicluster."""
        return self.activities.cuts[0] if self.activities else np.empty(0)

    def preprocess(
        self, name: str, X: Matrix, batches: Labels | None, align: Align | None, watch: Watch
    ) -> NewSamples:
        """Put samples that lie on the training genes through the fitted steps.

        A gene that is NaN in every sample is absent. Samples that name no batch are a new one.
        """
        notes = []
        if batches is None and any(step.uses_batches for step in self.chain.steps):
            batches = np.full(len(X), NEW_BATCH)
            notes.append(f"{name} names no batches, so it is taken for a new one.")
        lacks_gene, genes = np.asarray(np.isnan(X).all(axis=0)), self.chain.genes
        is_absent = np.zeros(len(self.spread.centres), bool) if genes is None else lacks_gene[genes]
        values = self.chain.transform(X, batches, watch)
        share_absent = (lacks_gene if genes is None else is_absent).mean()
        if share_absent > 0.5 and self._pools(lacks_gene, X, batches, values, watch):
            raise InputError(
                f"{name} lacks {share_absent:.0%} of the genes of {self.training.name}, so its "
                "values cannot be normalised as those were. Give all its genes, and not only those "
                "that the method uses."
            )
        if align == "cohort":
            values = self.spread.imposed_on(values)
        is_outside = align is None and self.spread.excludes(np.where(is_absent, np.nan, values))
        values = np.where(is_absent, self.spread.centres, values)
        if lacking := self._names(self.columns[is_absent[self.columns]]):
            notes.append(
                f"{name} lacks {len(lacking):,} of the {len(self.columns):,} genes in use, and is "
                f"scored without them: {listing(lacking)}."
            )
        return NewSamples(name, values, is_absent, is_outside, notes)

    def _pools(
        self, lacks_gene: Mask, X: Matrix, batches: Labels | None, values: Matrix, watch: Watch
    ) -> bool:
        """Tell whether other values in the absent genes would have changed those that are there."""
        if self.chain.genes is None:
            return True
        probe = np.where(lacks_gene, 2 * np.nanmax(np.abs(X)) + 1, X[:1])
        changed = self.chain.transform(probe, None if batches is None else batches[:1], watch)
        return not np.isclose(changed[0], values[0])[~lacks_gene[self.chain.genes]].all()

    def _names(self, columns: Indices) -> list[str]:
        genes = self.chain.genes
        return [] if genes is None else self.training.genes[genes[columns]].tolist()

    def outside_message(self, new: NewSamples) -> str:
        """Explain that samples lie outside the training cohort, and what to do about it."""
        return (
            f"{new.name} lies outside {self.training.name}: most genes are at levels that no group "
            "of its patients has, as happens on another platform or in other units. Give --align "
            "cohort to standardise each gene within each cohort, which needs enough samples and a "
            "like mix of patients. Or give --align none to use the values as they are."
        )

    def place(self, new: NewSamples) -> tuple[Matrix, Mask]:
        """Give each sample's activity in each bicluster, and whether it is that of a member.

        A bicluster that has under half of its genes gives NaN, and no member.
        """
        if self.activities is None:
            return np.empty((len(new.X), 0)), np.empty((len(new.X), 0), dtype=bool)
        activities = self._activities_for(new).transform(new.X)
        return activities[0], self.activities.place(activities)[0]

    def predict(self, new: NewSamples) -> Prediction:
        """Label the samples, which need half of the genes in use, or of one bicluster's."""
        assert self.rule is not None
        if isinstance(self.rule, CohortRule):
            return replace(self.rule, activities=self._activities_for(new)).predict(new.X)
        if 2 * new.is_absent[self.columns].sum() > len(self.columns):
            raise self._too_few_genes(new)
        return self.rule.predict(new.X)

    def _activities_for(self, new: NewSamples) -> Activities:
        assert self.activities is not None
        if not new.is_absent.any():
            return self.activities
        activities = self.activities.without(new.is_absent)
        if np.isnan(activities.weights[0]).all():
            raise self._too_few_genes(new)
        return activities

    def _too_few_genes(self, new: NewSamples) -> InputError:
        lacking = self._names(self.columns[new.is_absent[self.columns]])
        return InputError(
            f"{new.name} lacks {len(lacking):,} of the {len(self.columns):,} genes in use: "
            f"{listing(lacking)}. Cut {self.training.name} to the genes that they share."
        )

    def save(self, file: BinaryIO | Path) -> None:
        """Write everything but the rule as NumPy's .npz, which holds arrays and no code."""
        steps = self.chain.steps
        if not self.chain.can_be_saved:
            raise InputError(
                "A model with a plugin's preprocessing step cannot be saved, since what that step "
                "learnt may not be plain data."
            )
        calls = {id(step.call): step.call.text for step in steps}  # one call can make several steps
        records: dict[str, dict[str, Any]] = {
            "model": {
                "calls": list(calls.values()),
                "genes": self.chain.genes,
                "columns": self.columns,
            },
            "training": vars(self.training),
            "spread": vars(self.spread),
            "activities": vars(self.activities) if self.activities else {},
        }
        for number, step in enumerate(steps):
            learnt = vars(step.transformer).items()
            records[f"step{number}"] = {key: value for key, value in learnt if key.endswith("_")}
        arrays = {
            f"{record}.{key}": value
            for record, values in records.items()
            for key, value in values.items()
            if value is not None
        }
        np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, file: BinaryIO | Path, registry: Registry) -> "Model":
        """Read what `save` wrote."""
        records: dict[str, dict[str, Any]] = {}
        with np.load(file) as arrays:
            for name, array in arrays.items():
                record, _, key = name.partition(".")
                records.setdefault(record, {})[key] = array if array.ndim else array.item()
        own = records["model"]
        unknown: dict[str, Any] = {"symbols": None, "scale": None}
        training = TrainingGenes(**unknown | records["training"])
        calls = tuple(registry.call("preprocessor", text) for text in own["calls"].tolist())
        steps = Chain(calls, training.scale).steps(Caller(0, Watch()))
        for number, step in enumerate(steps):
            vars(step.transformer).update(records.get(f"step{number}", {}))
        activities = Activities(**records["activities"]) if "activities" in records else None
        spread = Spread(**records["spread"])
        return cls(
            training, FittedChain(steps, own.get("genes")), spread, own["columns"], activities
        )
