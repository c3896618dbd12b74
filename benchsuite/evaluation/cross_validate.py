"""Predicting held-out samples, with any grid tuned on the training samples alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from benchsuite.core.accuracy import sample_weights
from benchsuite.core.arrays import Indices, Mask, Matrix, read_only
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.errors import InputError
from benchsuite.core.hooks import FoldFit
from benchsuite.core.watch import Watch
from benchsuite.evaluation.splits import SeededSplit, protocol_splits, require_enough_samples
from benchsuite.model import class_scope, cohort_scope
from benchsuite.model.classifiers import ABSTAINED, Always, Fit, Prediction
from benchsuite.model.cohort_scope import WHOLE_COHORT
from benchsuite.model.fitted import Model, fit
from benchsuite.model.fold import Fold, Split, Workspace
from benchsuite.model.plugin_calls import CacheEntries, Caller, are_built_in, for_each_seed
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method, Setting


class Labelling(NamedTuple):
    """The labels that are learnt, true or shuffled, and those that splits are stratified by."""

    codes: Indices
    strata: Indices


class HeldOut(NamedTuple):
    """A fit, and what it made of the fold's test samples."""

    fit: Fit
    X: Matrix  # those samples, preprocessed
    prediction: Prediction
    placed: Mask  # those samples x the cohort scope's biclusters


def fit_and_predict(fold: Fold, setting: Setting, caller: Caller, n_controls: int = 0) -> HeldOut:
    """Fit a setting on a fold's training samples, and label its test samples.

    Scoring, tuning and every check against luck go through this. The fit may share the workspace's
    buffers, so it cannot predict once the next one is made.
    """
    problem, test = fold.problem, fold.split.test
    fitted = fit(fold, setting, caller, n_controls)
    X, batches, placed = problem.X[test], problem.batches(test), np.empty((len(test), 0), bool)
    if test[0] >= problem.n_training:  # an external test set, which may lack genes
        model = Model.of(fold, fitted, caller)
        new = model.preprocess("The test set", X, batches, problem.protocol.align, caller.watch)
        X, prediction, (_, placed) = new.X, model.predict(new), model.place(new)
    else:
        X = fitted.chain.transform(X, batches, caller.watch)
        prediction = fitted.rule.predict(X)
        if fitted.activities:
            placed = fitted.activities.place(fitted.activities.transform(X))[0]
    return HeldOut(fitted, X, prediction.with_controls(n_controls), placed)


def count_controls(problem: Problem, method: Method) -> int:
    """Count a method's random controls. Only a biclusterer has any."""
    return problem.protocol.random_controls if method.kind == "biclusterer" else 0


def main_scores(problem: Problem, predicted: Indices, truth: Indices) -> Matrix:
    """Score each row of predictions in the protocol's main measure."""
    weights = sample_weights(truth, problem.protocol.main_measure)
    return np.asarray((predicted == truth) @ weights / len(truth))


def predict_with_each_setting(
    workspace: Workspace, method: Method, codes: Indices, splits: Sequence[Split], caller: Caller
) -> Indices:
    """Label the test samples of each split in turn, giving settings x samples."""
    if (together := _predict_in_one_call(workspace, method, codes, splits, caller)) is not None:
        return together
    folds = (Fold(workspace, split, codes) for split in splits)
    return np.hstack(
        [[fit_and_predict(f, s, caller).prediction.codes for s in method.settings] for f in folds]
    )


def _predict_in_one_call(
    workspace: Workspace, method: Method, codes: Indices, splits: Sequence[Split], caller: Caller
) -> Indices | None:
    """Use a classifier's shortcut `predict_held_out`, if it has one.

    That is shown every sample and label, so only a built-in classifier's is used. The tests hold it
    equal to the plain loop.
    """
    problem, call = workspace.problem, method.settings[0].rule_call
    if method.kind != "classifier" or not are_built_in([call]) or not problem.chain.is_done:
        return None
    if splits[0].test[0] >= problem.n_training and problem.protocol.align == "cohort":
        return None
    with caller.watch.calling(call.name, len(splits) * len(method.settings)):
        grid = [setting.rule_call() for setting in method.settings]
        if not hasattr(grid[0], "predict_held_out"):
            return None
        caller.watch.fold = "a batch of folds"
        is_held_out = np.ones((len(splits), len(codes)), dtype=bool)
        is_tested = np.zeros_like(is_held_out)
        for i, split in enumerate(splits):
            is_held_out[i, split.train], is_tested[i, split.test] = False, True
        inputs = read_only(problem.X), read_only(codes), read_only(is_held_out)
        predicted = np.array(grid[0].predict_held_out(grid, *inputs))
    return np.asarray(predicted[:, is_tested[is_held_out]])


def tune(
    workspace: Workspace,
    method: Method,
    rows: Indices,
    caller: Caller,
    labelling: Labelling | None = None,
) -> Setting:
    """Pick the setting that cross-validates best on some training samples; the first on a tie."""
    if not method.is_tuned:
        return method.settings[0]
    problem = workspace.problem
    codes, strata = labelling or (problem.codes, problem.codes)
    seed = caller.use_seed() if problem.protocol.folds else 0  # leave-one-out draws nothing
    splits = protocol_splits(problem, strata, rows, seed)
    predicted = predict_with_each_setting(workspace, method, codes, splits, caller)
    truth = codes[np.concatenate([split.test for split in splits])]
    return method.settings[main_scores(problem, predicted, truth).round(12).argmax()]


class Trained(NamedTuple):
    """A method that was tuned and fitted on all of a dataset."""

    model: Model
    setting: str  # the pick of a grid
    biclusters: dict[str, list[Bicluster]]  # by class, with the dataset's own indices


def train(problem: Problem, method: Method, watch: Watch) -> Trained:
    """Tune and fit a method on all of a dataset, to label new samples."""
    if not method.settings:
        raise InputError(f"{method.name} is a control, not a method that can be trained.")
    caller, setting = Caller(problem.protocol.seed, watch), method.settings[0]
    if method.is_tuned:
        require_enough_samples(problem, tuning=False)  # the inner loop is the only one here
        tuning = Workspace(problem.after_per_sample_steps(watch), watch)
        setting = tune(tuning, method, problem.training_rows, caller)
    fold = Fold.of_all(Workspace(replace(problem, chain=problem.chain.with_imputer()), watch))
    fitted = fit(fold, setting, caller)
    if isinstance(fitted.rule, Always) and fitted.rule.code == ABSTAINED:
        what = "bicluster that leaves out a sample" if len(fitted.columns) else "bicluster"
        raise InputError(f"{method.name} found no {what}, so it cannot predict.")
    biclusters = {
        label: [fitted.in_dataset(bicluster, fold.rows) for bicluster in own]
        for label, own in fitted.biclusters.items()
    }
    return Trained(Model.of(fold, fitted, caller), setting.label, biclusters)


def recurring_classes(problem: Problem, splits: Iterable[Split]) -> list[Indices]:
    """List the sets of one class's samples that several splits bicluster alike."""
    if not problem.protocol.shows_labels or not problem.chain.is_done:
        return []
    times = Counter(
        train[problem.codes[train] == code].tobytes()
        for train in (problem.training_rows, *(split.train for split in splits))
        for code in np.unique(problem.codes[train])
    )
    return [np.frombuffer(rows, dtype=np.intp) for rows, n in times.items() if n > 1]


def bicluster_ahead(
    workspace: Workspace, methods: Sequence[Method], row_sets: Sequence[Indices]
) -> CacheEntries:
    """Bicluster some of the `recurring_classes`, for every worker to reuse."""
    problem, watch = workspace.problem, workspace.watch
    entries: CacheEntries = {}
    for rows in row_sets:
        code = int(problem.codes[rows[0]])
        watch.fold = f"any with {len(rows)} of class {problem.classes[code]}"
        for method in methods:
            with watch.working_on(method.name):
                for call in method.biclusterers.values():
                    work = partial(class_scope.bicluster_rows, workspace, code, rows, call)
                    for_each_seed(problem.protocol.seeds, watch, work)
        entries.update(workspace.biclusters.recent)
        workspace.biclusters.recent.clear()
    return entries


@dataclass
class Outcome:
    """What one method did on one split, under one seed."""

    fold_fit: FoldFit
    prediction: Prediction
    pick: str  # the setting that tuning chose
    by_setting: Indices  # the labels that each setting would have given: settings x test samples
    by_shuffle: Indices  # those under each of the `cheap_shuffles`, if the method has them
    n_columns_used: int
    keeps_every_gene: bool


def has_cheap_shuffles(problem: Problem, method: Method) -> bool:
    """Tell whether only the discriminant sees the labels, so that shuffles call no plugin."""
    if problem.protocol.shows_labels or problem.protocol.has_test_set:
        return False
    if method.is_tuned or method.is_told_classes:
        return False
    return method.kind == "biclusterer" and method.settings[0].rule_call.plugin.kind != "classifier"


def cross_validate(
    workspace: Workspace, methods: Sequence[Method], splits: Sequence[SeededSplit]
) -> tuple[dict[str, list[list[Outcome]]], CacheEntries]:
    """Run methods on some splits.

    Returns the outcomes by method and split, one for each seed or one that stands for all; and the
    biclusters that `--permutations` can reuse.
    """
    problem, watch = workspace.problem, workspace.watch
    outcomes: dict[str, list[list[Outcome]]] = {method.name: [] for method in methods}
    for split, seeds in splits:
        fold = Fold(workspace, split, problem.codes)
        for method in methods:
            with watch.working_on(method.name):
                work = partial(_outcome, fold, method)
                outcomes[method.name].append(for_each_seed(seeds, watch, work))
    is_reused = problem.protocol.permutations and not problem.protocol.shows_labels
    return outcomes, dict(workspace.biclusters.recent) if is_reused else {}


def _outcome(fold: Fold, method: Method, caller: Caller) -> Outcome:
    problem, split = fold.problem, fold.split
    picked = tune(fold.workspace, method, split.train, caller)
    n_controls = count_controls(problem, method)
    fitted, X, prediction, placed = fit_and_predict(fold, picked, caller, n_controls)
    by_setting = [
        (prediction if each is picked else fit_and_predict(fold, each, caller).prediction).codes
        for each in method.settings
    ]
    by_shuffle = np.empty((0, len(X)), dtype=np.intp)
    if has_cheap_shuffles(problem, method):
        # The fit has left this in the cache.
        embedding = cohort_scope.embed(fold, picked.biclusterers, caller, n_controls)
        shuffles = problem.cheap_shuffles[:, fold.rows]
        by_shuffle = cohort_scope.predict_under_shuffles(fitted, embedding, shuffles, X)
    genes, biclusters = fitted.chain.genes, fitted.biclusters.get(WHOLE_COHORT, [])
    # In the cohort scope each bicluster is a feature of its own, so each must hold every gene.
    n_genes = [len(bicluster.genes) for bicluster in biclusters] or [len(fitted.columns)]
    return Outcome(
        FoldFit(
            split.train,
            split.test,
            None if genes is None else genes[fitted.columns].astype(np.int32),
            [fitted.in_dataset(bicluster, fold.rows) for bicluster in biclusters],
            placed,
        ),
        prediction,
        picked.label,
        np.array(by_setting),
        by_shuffle,
        len(fitted.columns),
        min(n_genes) == fitted.n_columns,
    )
