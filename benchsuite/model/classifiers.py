"""Rules that label preprocessed samples, and the fit of a method that each is part of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from benchsuite.core.arrays import Indices, Labels, Matrix
from benchsuite.core.bicluster import Bicluster
from benchsuite.model.activities import Activities
from benchsuite.model.plugin_calls import Caller, guarded, held_out_blocks
from benchsuite.model.preprocessing import FittedChain, pipeline_parts
from benchsuite.registry.plugin import Call

ABSTAINED = -1  # the code of no class
SHRINKAGE = 0.2
_TIED = 1e-10  # of the evidence: the order of summation must not decide between classes


class Prediction(NamedTuple):
    """A rule's labels for some samples. A class's code is its position among the sorted names."""

    codes: Indices
    class_scores: Matrix  # samples x classes; each sample's sum to 1
    control_codes: Indices  # samples x random controls

    @property
    def all_codes(self) -> Indices:
        """The method's codes and then each control's, as (1 + controls) x samples."""
        return np.vstack([self.codes, self.control_codes.T])

    def with_controls(self, count: int) -> "Prediction":
        """Fill in the controls of a rule that had no genes to move: it is its own control."""
        if self.control_codes.shape[1] == count:
            return self
        return self._replace(control_codes=np.tile(self.codes[:, None], count))


class Rule(Protocol):
    """Labels preprocessed samples."""

    def predict(self, X: Matrix) -> Prediction:
        """Label some samples, for the method and for each of its random controls."""


@dataclass
class Fit:
    """One setting of a method, fitted on one fold.

    Attributes:
        chain: The fitted preprocessing.
        rule: What labels samples after those steps.
        columns: Which of the steps' `n_columns` columns the rule reads.
        biclusters: By the class that they were found in, or under "" if in the whole cohort. They
            index the steps' columns and the fold's `rows`.
        activities: In the cohort scope, what places samples in those biclusters.
    """

    chain: FittedChain
    rule: Rule
    columns: Indices
    n_columns: int
    biclusters: Mapping[str, list[Bicluster]] = field(default_factory=dict)
    activities: Activities | None = None

    def in_dataset(self, bicluster: Bicluster, rows: Indices) -> Bicluster:
        """Give a bicluster the dataset's own indices. It has no genes if the steps mixed them."""
        genes = self.chain.genes
        return Bicluster([] if genes is None else genes[bicluster.genes], rows[bicluster.samples])


@dataclass
class Always:
    """The rule that gives every sample one class, or abstains."""

    code: int
    n_classes: int

    def predict(self, X: Matrix) -> Prediction:
        n, n_classes = len(X), self.n_classes
        scores = np.eye(n_classes)[self.code]
        if self.code == ABSTAINED:
            scores = np.full(n_classes, 1 / n_classes)
        return Prediction(np.full(n, self.code), np.tile(scores, (n, 1)), np.empty((n, 0), np.intp))


class Discriminant:
    """Linear discriminant analysis, of many sets of features or many labellings at once.

    It is scikit-learn's `LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2)`, with equal
    priors. `features` is sets x samples x features and `codes` is labellings x samples, where the
    sets or the labellings are just one.
    """

    def __init__(self, features: Matrix, codes: Indices, n_classes: int) -> None:
        is_in_class = codes[:, None] == np.arange(n_classes)[:, None]
        sizes = is_in_class.sum(axis=2, keepdims=True)
        averaging = is_in_class / np.maximum(sizes, 1)
        means = averaging @ features
        residuals = features - is_in_class.mT @ means
        weights = averaging.sum(axis=1) / np.count_nonzero(sizes, axis=1)
        covariance = (residuals * weights[:, :, None]).mT @ residuals
        n_features = features.shape[2]
        variance = np.maximum(np.trace(covariance, axis1=1, axis2=2) / n_features, 1e-12)
        sphere = variance[:, None, None] * np.eye(n_features)
        self._slopes = np.linalg.solve((1 - SHRINKAGE) * covariance + SHRINKAGE * sphere, means.mT)
        self._offsets = -0.5 * (means.mT * self._slopes).sum(axis=1, keepdims=True)
        self._offsets[np.broadcast_to(sizes.mT == 0, self._offsets.shape)] = -np.inf

    def codes(self, features: Matrix) -> Indices:
        """Label samples, giving a row for each set or labelling."""
        evidence = features @ self._slopes + self._offsets
        most = evidence.max(axis=2, keepdims=True)
        return np.asarray((evidence >= most - _TIED * (1 + abs(most))).argmax(axis=2))

    def predict(self, features: Matrix) -> Prediction:
        """Label samples. The first set of features is the method's, and the rest its controls'."""
        codes, evidence = self.codes(features), features[0] @ self._slopes[0] + self._offsets[0]
        return Prediction(codes[0], softmax(evidence), codes[1:].T)


def softmax(evidence: Matrix) -> Matrix:
    """Turn each sample's evidence for the classes into scores that sum to 1."""
    odds = np.exp(evidence - evidence.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


# From what a rule is given to the features of the method, and then those of each random control.
FeatureSets = Callable[[Matrix], Iterable[Matrix]]


def columns_of(column_sets: list[Indices]) -> FeatureSets:
    """Make the feature sets that are simply some columns of the samples."""
    return lambda X: (X if len(c) == X.shape[1] else X.take(c, axis=1) for c in column_sets)


class Classifier:
    """A classifier plugin as a rule: fitted once for the method, and once for each control."""

    def __init__(
        self,
        call: Call,
        training: Iterable[Matrix],
        y: Labels,
        features: FeatureSets,
        classes: Labels,
        caller: Caller,
    ) -> None:
        self._call, self._features, self._watch = call, features, caller.watch
        self._code_of = {label: code for code, label in enumerate(classes.tolist())}
        self._estimators = []
        for X in training:
            with caller.seeded_call(call):
                self._estimators.append(caller.build(call))
                self._estimators[-1].fit(guarded(call, X), guarded(call, y))

    def selected(self, columns: Indices) -> Indices:
        """Keep those of its columns that the method's classifier says it uses."""
        with self._watch.calling(self._call.name):
            for part in pipeline_parts(self._estimators[0]):
                if hasattr(part, "get_support") and (
                    getattr(part, "n_features_in_", len(columns)) == len(columns)
                ):
                    columns = columns[part.get_support()]
        return columns

    def predict(self, X: Matrix) -> Prediction:
        """Label samples with the method's classifier, and with each control's."""
        n_samples = X.shape[-2]
        codes = np.empty((n_samples, len(self._estimators)), dtype=np.intp)
        scores = np.empty((n_samples, len(self._code_of)))
        for i, features in enumerate(self._features(X)):
            for rows in held_out_blocks(self._call, n_samples):
                with self._watch.calling(self._call.name):
                    codes[rows, i] = self._codes(self._estimators[i], features[rows])
                    if i == 0:
                        scores[rows] = self._scores(features[rows], codes[rows, 0])
        return Prediction(codes[:, 0], scores, codes[:, 1:])

    def _codes(self, estimator: Any, X: Matrix) -> list[int]:
        labels = np.ravel(estimator.predict(guarded(self._call, X))).tolist()
        if len(labels) != len(X) or not self._code_of.keys() >= set(labels):
            raise ValueError(f"expected one of the class names, not {labels[:3]}")
        return [self._code_of[label] for label in labels]

    def _scores(self, X: Matrix, predicted: Indices) -> Matrix:
        """Give class scores, from probabilities or decision values, or else 1 for the label."""
        estimator, n_classes = self._estimators[0], len(self._code_of)
        known = [self._code_of.get(str(label)) for label in getattr(estimator, "classes_", [None])]
        given: Matrix = np.empty(0)
        if hasattr(estimator, "predict_proba"):
            given = np.asarray(estimator.predict_proba(guarded(self._call, X)))
        elif hasattr(estimator, "decision_function"):
            values = np.asarray(estimator.decision_function(guarded(self._call, X)))
            given = softmax(np.outer(values, [-1, 1]) if values.ndim == 1 else values)
        if None in known or given.shape != (len(X), len(known)) or not np.isfinite(given).all():
            return np.eye(n_classes)[predicted]
        scores = np.zeros((len(X), n_classes))
        scores[:, np.array(known)] = given
        return scores
