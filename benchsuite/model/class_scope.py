"""The papers' scope: each class is biclustered apart, and a sample gets the nearest class."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from benchsuite.core.arrays import Indices, Matrix, read_only
from benchsuite.core.bicluster import Bicluster
from benchsuite.model.classifiers import (
    ABSTAINED,
    Always,
    Classifier,
    Fit,
    Prediction,
    Rule,
    columns_of,
    softmax,
)
from benchsuite.model.fold import Controls, Fold, Workspace
from benchsuite.model.plugin_calls import Caller, are_built_in, checked_bicluster, guarded
from benchsuite.registry.methods import Setting
from benchsuite.registry.plugin import Call

_TIED = 1e-12  # of the distance: the order of summation must not decide between classes
_SOFTNESS = 0.05  # a class that is further by this share of the mean distance scores 1 / e as much


def fit(fold: Fold, setting: Setting, caller: Caller, n_controls: int) -> Fit:
    """Bicluster each class, make each class's profile, and fit the rule on the profiles."""
    assert setting.strategy is not None
    classes = fold.problem.classes
    biclusters = {
        label: _biclusters_of_class(fold, code, setting.biclusterers, caller)
        for code, label in enumerate(classes.tolist())
    }
    X, chain = fold.preprocessed(caller)
    profiles = _profiles(setting.strategy, biclusters, X, fold, caller)
    is_used = np.zeros(X.shape[1], dtype=bool)
    for profile in profiles.values():
        is_used[profile.genes] = True
    columns = np.flatnonzero(is_used)

    can_move = any(len(profile.genes) < X.shape[1] for profile in profiles.values())
    controls = fold.controls(X, chain, n_controls) if n_controls and can_move else None
    rule: Rule
    if len(profiles) < 2:
        rule = Always(next(iter(profiles), ABSTAINED), len(classes))
    elif setting.rule_call.plugin.kind == "distance":
        rule = NearestProfile(setting.rule_call, X, profiles, len(classes), controls, caller)
    else:
        rows = slice(None) if len(profiles) == len(classes) else np.isin(fold.codes, [*profiles])
        moved = controls(columns).T if controls and not is_used.all() else ()
        features = columns_of([columns, *moved])
        rule = Classifier(
            setting.rule_call, features(X[rows]), fold.y[rows], features, classes, caller
        )
    return Fit(chain, rule, columns, X.shape[1], biclusters)


def bicluster_rows(
    workspace: Workspace, code: int, rows: Indices, call: Call, caller: Caller
) -> list[Bicluster]:
    """Bicluster some samples of one class, once for all the folds that train on just those.

    That is right only where no step is fitted, so that the other classes have no say.
    """
    label = str(workspace.problem.classes[code])

    def find(caller: Caller) -> list[Bicluster]:
        return caller.bicluster(call, workspace.take_rows(rows, of_class=code), label)

    return caller.cached(workspace.biclusters, (call.key, code, rows.tobytes()), find)


def _biclusters_of_class(
    fold: Fold, code: int, calls: Sequence[Call], caller: Caller
) -> list[Bicluster]:
    """Pool the biclusters that each call finds in a class. Their samples index the fold's."""
    members, label = np.flatnonzero(fold.codes == code), str(fold.problem.classes[code])
    if not len(members):
        return []

    def found_by(call: Call) -> list[Bicluster]:
        if fold.problem.chain.is_done:
            return bicluster_rows(fold.workspace, code, fold.rows[members], call, caller)
        return caller.cached(
            fold.workspace.biclusters,
            (call.key, code, fold.rows.tobytes(), fold.codes.tobytes()),
            lambda caller: caller.bicluster(call, fold.preprocessed(caller)[0][members], label),
        )

    return [bicluster.within(members) for call in calls for bicluster in found_by(call)]


def _profiles(
    strategy: Call,
    biclusters: Mapping[str, Sequence[Bicluster]],
    X: Matrix,
    fold: Fold,
    caller: Caller,
) -> dict[int, Bicluster]:
    """Have the strategy turn the biclusters into a profile for each class, by class code."""
    if not any(biclusters.values()):
        return {}
    labels = list(biclusters)
    with caller.seeded_call(strategy):
        profiles = caller.call(strategy, biclusters, X, fold.y)
        if not isinstance(profiles, Mapping) or not set(profiles) <= set(labels):
            raise TypeError(f"expected {{class: Bicluster}} for some of the classes {labels}")
        profiles = {label: checked_bicluster(strategy, b, X) for label, b in profiles.items()}
    return {code: profiles[label] for code, label in enumerate(labels) if profiles.get(label)}


class NearestProfile:
    """Malhotra and Lin's rule: a sample gets the class whose profile's samples are nearest."""

    def __init__(
        self,
        distance: Call,
        X: Matrix,
        profiles: Mapping[int, Bicluster],
        n_classes: int,
        controls: Controls | None,
        caller: Caller,
    ) -> None:
        self._distance, self._X, self._n_classes, self._caller = distance, X, n_classes, caller
        self._codes = np.array(sorted(profiles))
        self._profiles = [profiles[code] for code in self._codes]
        # Under `union` every class has the same genes, and they are moved only once.
        self._moved: list[Indices | None] = []
        for i, profile in enumerate(self._profiles):
            if controls is None:
                self._moved.append(None)
            elif i and np.array_equal(profile.genes, self._profiles[i - 1].genes):
                self._moved.append(self._moved[-1])
            else:
                self._moved.append(controls(profile.genes))

    def predict(self, X: Matrix) -> Prediction:
        """Give each sample the nearest class, on the method's genes and on each control's."""
        function = self._distance.plugin.function
        # functools.wraps copies the attribute onto a function that may compute something else.
        is_by_gene = hasattr(function, "by_gene") and not hasattr(function, "__wrapped__")
        measure = self._by_gene if is_by_gene else self._plain
        # Samples x classes x the method and its controls.
        distances = np.stack([*map(partial(measure, read_only(X)), self._profiles, self._moved)], 1)
        if not np.isfinite(distances).all():
            raise ValueError("a distance is NaN or infinite")
        if is_by_gene and not are_built_in([self._distance]):
            plain = self._plain(X[:1], self._profiles[0], None)
            if not np.allclose(distances[0, 0, 0], plain, rtol=1e-6, atol=0):
                raise ValueError("by_gene disagrees with the distance itself")
        least = distances.min(axis=1, keepdims=True)
        codes = self._codes[(distances <= least + _TIED * abs(least)).argmax(axis=1)]
        own, scores = distances[:, :, 0], np.zeros((len(X), self._n_classes))
        typical = abs(own).mean(axis=1, keepdims=True)
        scores[:, self._codes] = softmax(-own / (_SOFTNESS * np.where(typical, typical, 1)))
        return Prediction(codes[:, 0], scores, codes[:, 1:])

    def _by_gene(self, X: Matrix, profile: Bicluster, moved: Indices | None) -> Matrix:
        """Measure a distance that is a mean over genes: one sweep serves every gene set."""
        call, genes = self._distance, profile.genes
        by_gene = partial(cast(Any, call.plugin.function).by_gene, **call.arguments)
        sums = np.empty((len(X), 1 if moved is None else 1 + moved.shape[1]))
        for sample, own in zip(X, sums, strict=True):
            inputs = [guarded(call, value) for value in (self._X, profile.samples, sample)]
            with self._caller.watch.calling(call.name):
                terms = by_gene(*inputs)
                own[0] = terms.take(genes).sum()
                if moved is not None:
                    own[1:] = np.ones(len(genes)) @ terms.take(moved)
        return sums / len(genes)

    def _plain(self, X: Matrix, profile: Bicluster, moved: Indices | None) -> Matrix:
        """Measure the mean distance to a profile's samples, on its genes and on each control's."""
        call, rows = self._distance, self._X[profile.samples]
        gene_sets = [profile.genes] if moved is None else [profile.genes, *moved.T]
        means = np.empty((len(X), len(gene_sets)))
        for columns, own in zip(gene_sets, means.T, strict=True):
            block = rows.take(columns, axis=1)
            for i, sample in enumerate(X):
                with self._caller.watch.calling(call.name):
                    distances = np.asarray(self._caller.call(call, block, sample[columns]), float)
                    if distances.shape != (len(block),):
                        raise ValueError(f"expected {len(block)} distances, not {distances.shape}")
                own[i] = distances.mean()
        return means
