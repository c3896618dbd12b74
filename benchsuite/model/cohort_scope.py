"""The scope that biclusterers are built for: all training samples together, without labels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from benchsuite.core.arrays import Indices, Mask, Matrix, indicators, interleaved
from benchsuite.core.bicluster import Bicluster
from benchsuite.model.activities import Activities
from benchsuite.model.classifiers import (
    ABSTAINED,
    Always,
    Classifier,
    Discriminant,
    Fit,
    Prediction,
    Rule,
)
from benchsuite.model.fold import Fold
from benchsuite.model.plugin_calls import Caller, generator
from benchsuite.model.preprocessing import FittedChain
from benchsuite.registry.methods import Method, Setting
from benchsuite.registry.plugin import Call

WHOLE_COHORT = ""  # in place of the class that a bicluster was found in
_LABELS_AT_ONCE = 10_000  # of shuffles, so that a large cohort's arrays stay in the cache


def asking_for(n_biclusters: int, method: Method) -> Method:
    """Ask each biclusterer that takes `n_biclusters` for this many, unless it has a number."""

    def asked(call: Call) -> Call:
        if "n_biclusters" not in call.plugin.parameters:
            return call
        return replace(call, arguments={"n_biclusters": n_biclusters, **call.arguments})

    settings = tuple(
        replace(setting, biclusterers=tuple(map(asked, setting.biclusterers)))
        for setting in method.settings
    )
    return replace(method, settings=settings)


def search(fold: Fold, calls: Sequence[Call], caller: Caller) -> list[Bicluster]:
    """Bicluster a fold's samples, which the biclusters index. Pooled biclusterers alternate."""

    def found_by(call: Call) -> list[Bicluster]:
        # The labels reach only the supervised ceiling, which `is_told_classes`.
        return caller.cached(
            fold.workspace.biclusters,
            _key(fold, [call]),
            lambda caller: caller.bicluster(call, fold.preprocessed(caller)[0], "cohort", fold.y),
        )

    return interleaved(map(found_by, calls))


@dataclass(frozen=True)
class Memberships:
    """Turns memberships into z-scored features, leaving out biclusters that hold every sample."""

    varies: Mask
    fractions: Matrix  # of the training samples that each of the other biclusters holds

    def features(self, is_member: Matrix) -> Matrix:
        """Standardise samples x biclusters of 1 and 0 by the training samples' fractions."""
        spreads = np.sqrt(self.fractions * (1 - self.fractions))
        return np.asarray((is_member[..., self.varies] - self.fractions) / spreads)


@dataclass(frozen=True)
class CohortRule:
    """Labels samples from the biclusters that they are placed in, or else from their activities."""

    activities: Activities
    memberships: Memberships | None
    classifier: Classifier | Discriminant

    def features(self, X: Matrix) -> Matrix:
        """Give what the classifier reads of samples: (1 + controls) x samples x features."""
        features = activities = self.activities.transform(X)
        if self.memberships:
            placed = np.where(np.isnan(activities), np.nan, self.activities.place(activities))
            features = self.memberships.features(placed)
        # A bicluster whose genes are absent says nothing, like the average sample.
        return np.where(np.isnan(features), 0, features)

    def predict(self, X: Matrix) -> Prediction:
        return self.classifier.predict(self.features(X))


class Embedding(NamedTuple):
    """All of a fit that does not depend on the labels, so that their shuffles can share it."""

    chain: FittedChain
    n_columns: int
    biclusters: list[Bicluster]
    activities: Activities | None = None
    memberships: Memberships | None = None
    # The training samples' features: (1 + controls) x samples x features. Memberships are one set.
    training: Matrix = np.empty((1, 0, 0))


def fit(fold: Fold, setting: Setting, caller: Caller, n_controls: int) -> Fit:
    """Bicluster a fold's samples, then learn the classes from the biclusters."""
    embedding = embed(fold, setting.biclusterers, caller, n_controls)
    activities, training, classes = embedding.activities, embedding.training, fold.problem.classes
    rule: Rule = Always(ABSTAINED, len(classes))
    columns = np.empty(0, dtype=np.intp)
    if activities is not None:
        columns = activities.columns[np.unique(activities.genes[0])]
    if activities is not None and training.size:
        classifier: Classifier | Discriminant
        if setting.rule_call.plugin.kind == "classifier":
            sets = np.broadcast_to(training, (len(activities.genes), *training.shape[1:]))
            # The rule hands it a set of features for each control, which `iter` takes as they are.
            classifier = Classifier(setting.rule_call, sets, fold.y, iter, classes, caller)
        else:
            classifier = Discriminant(training, fold.codes[None], len(classes))
        rule = CohortRule(activities, embedding.memberships, classifier)
    biclusters = {WHOLE_COHORT: embedding.biclusters}
    return Fit(embedding.chain, rule, columns, embedding.n_columns, biclusters, activities)


def embed(fold: Fold, calls: Sequence[Call], caller: Caller, n_controls: int) -> Embedding:
    """Find a fold's biclusters, and describe its samples by them."""
    protocol = fold.problem.protocol

    def compute(caller: Caller) -> Embedding:
        counted = search(fold, calls, caller)[: protocol.max_biclusters]
        X, chain = fold.preprocessed(caller)
        if not counted:
            return Embedding(chain, X.shape[1], [])
        controls = fold.controls(X, chain, n_controls) if n_controls else None
        cut = _within_budget(counted, protocol.gene_budget, caller)
        activities, training = Activities.fit(X, cut, controls)
        memberships = None
        if protocol.features == "membership":
            # The samples that the algorithm returned, and not those that the genes would place.
            own = indicators([bicluster.samples for bicluster in counted], len(X)).T.astype(float)
            fractions = own.mean(axis=0)
            memberships = Memberships(fractions < 1, fractions[fractions < 1])
            training = memberships.features(own)[None]
        return Embedding(chain, X.shape[1], counted, activities, memberships, training)

    return caller.cached(fold.workspace.embeddings, (_key(fold, calls), n_controls), compute)


def _key(fold: Fold, calls: Sequence[Call]) -> Hashable:
    """Name all that some calls' biclusters depend on."""
    sees_labels = any(call.plugin.is_told_classes for call in calls)
    labels = fold.codes.tobytes() if sees_labels else None
    return tuple(call.key for call in calls), fold.rows.tobytes(), labels


def predict_under_shuffles(fitted: Fit, embedding: Embedding, codes: Indices, X: Matrix) -> Indices:
    """Label samples as the rule would have, had it learnt each row of `codes` for the labels."""
    if not isinstance(fitted.rule, CohortRule):
        return np.full((len(codes), len(X)), ABSTAINED)
    # The first set of features is the method's own, and the rest are its controls'.
    training, new, n_classes = embedding.training[:1], fitted.rule.features(X)[:1], codes.max() + 1
    parts = np.array_split(codes, min(len(codes), 1 + codes.size // _LABELS_AT_ONCE))
    return np.vstack([Discriminant(training, part, n_classes).codes(new) for part in parts])


def _within_budget(biclusters: Sequence[Bicluster], budget: int, caller: Caller) -> list[Bicluster]:
    """Cut each bicluster that has too many genes to some of them, drawn at random."""
    if all(len(bicluster.genes) <= budget for bicluster in biclusters):
        return list(biclusters)
    rng = generator(caller.use_seed(), "gene budget")
    return [
        Bicluster(rng.choice(bicluster.genes, budget, replace=False), bicluster.samples)
        if len(bicluster.genes) > budget
        else bicluster
        for bicluster in biclusters
    ]
