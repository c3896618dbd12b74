"""What luck would give: shuffled labels, or the thirds check where those would cost too much.

In cross-validation, sample a helps to predict b and b helps to predict a. So on noise the errors
move together, by an amount that depends on the method, and a binomial test finds too much. The
thirds check scores a method again on four random splits into three folds. A pattern among many
labels rarely survives the loss of a third of them, so that mean varies about as a binomial does,
whatever the method.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

import numpy as np

from benchsuite.core.accuracy import luck_of_shuffles, sample_weights, score_by_batch_alone
from benchsuite.core.arrays import Indices
from benchsuite.core.records import LuckCheck
from benchsuite.data.units import batch_codes
from benchsuite.evaluation.cross_validate import (
    Labelling,
    Outcome,
    count_controls,
    fit_and_predict,
    has_cheap_shuffles,
    main_scores,
    predict_with_each_setting,
    tune,
)
from benchsuite.evaluation.splits import in_sample_order, outer_splits, thirds
from benchsuite.model.fold import Fold, Split, Workspace
from benchsuite.model.plugin_calls import Caller, are_built_in, for_each_seed, generator
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method

THIRDS_DRAWS = 4


def needs_thirds(problem: Problem, method: Method) -> bool:
    """Tell whether a method gets the thirds check. A test set's predictions need no check."""
    return not problem.protocol.has_test_set and not has_cheap_shuffles(problem, method)


def predict_thirds(
    workspace: Workspace, methods: Sequence[Method], draw: int
) -> dict[str, Indices]:
    """Predict each third of the samples from the other two, with this draw's folds and seed.

    Each method gives (1 + controls) x samples, or nothing if it cannot run on so few.
    """
    problem, watch, predictions = workspace.problem, workspace.watch, defaultdict(list)
    seed = problem.protocol.seed + draw
    splits = list(thirds(problem.codes, problem.units, generator(seed, "thirds")))
    for split in splits:
        fold = Fold(workspace, split, problem.codes)
        for method in (method for method in methods if needs_thirds(problem, method)):
            with watch.working_on(method.name):
                if (predicted := _predict_third(fold, method, Caller(seed, watch))) is not None:
                    predictions[method.name].append(predicted)
    tests = [split.test for split in splits]
    return {name: in_sample_order(own, tests) for name, own in predictions.items() if len(own) == 3}


def _predict_third(fold: Fold, method: Method, caller: Caller) -> Indices | None:
    # A setting may need more samples than two thirds. Then the first that can run is used.
    settings, n_controls = method.settings, count_controls(fold.problem, method)
    with suppress(Exception):
        settings = (tune(fold.workspace, method, fold.split.train, caller),)
    for setting in settings:
        with suppress(Exception):
            return fit_and_predict(fold, setting, caller, n_controls).prediction.all_codes
    return None


def luck_check(
    problem: Problem,
    method: Method,
    by_seed: Sequence[Sequence[Outcome]],
    draws: Sequence[Indices],
) -> LuckCheck:
    """Sum up the check that a method got. `draws` are its `predict_thirds`."""
    if needs_thirds(problem, method):
        return _luck_of_thirds(problem, draws)
    if problem.protocol.has_test_set:
        luck = LuckCheck(chance=0.0, inflation=1.0)  # its predictions are independent
    else:
        luck = luck_of_cheap_shuffles(problem, by_seed)
    # Only here can a method and its controls differ in their level of chance.
    if problem.protocol.has_test_set or problem.dataset.batches is not None:
        predicted = [
            in_sample_order([o.prediction.all_codes for o in own], [o.fold_fit.test for o in own])
            for own in by_seed
        ]
        luck.lift = _lift_beyond_luck(problem, np.array(predicted))
    return luck


def _luck_of_thirds(problem: Problem, draws: Sequence[Indices]) -> LuckCheck:
    if len(draws) < THIRDS_DRAWS:  # it failed in one, and scores nothing
        return LuckCheck(chance=0.0, inflation=1.0, score=0.0)
    predicted = np.array(draws)
    score, chance = _score_and_chance(problem, predicted[:, 0])
    lift = _lift_beyond_luck(problem, predicted)
    return LuckCheck(chance=round(chance, 9), inflation=1.0, score=round(score, 9), lift=lift)


def _lift_beyond_luck(problem: Problem, predicted: Indices) -> float | None:
    """Give the lift of some runs x (1 + controls) x samples, less what shuffled labels give.

    Without any skill, a method beats its controls if it more often names the largest class, or if
    it reads the batch better.
    """
    if predicted.shape[1] == 1:
        return None
    score, chance = _score_and_chance(problem, predicted[:, 0])
    control_score, control_chance = _score_and_chance(problem, predicted[:, 1:])
    return round((score - chance) - (control_score - control_chance), 9)


def _score_and_chance(problem: Problem, predicted: Indices) -> tuple[float, float]:
    """Give the mean score of rows of predictions, and that on labels shuffled within batches."""
    rows = problem.scored_rows
    truth, batches = problem.codes[rows], batch_codes(problem.dataset)[rows]
    chance = score_by_batch_alone(predicted, truth, batches, problem.protocol.main_measure)
    return float(main_scores(problem, predicted, truth).mean()), chance


def luck_of_cheap_shuffles(problem: Problem, by_seed: Sequence[Sequence[Outcome]]) -> LuckCheck:
    """Sum up the scores under the shuffles that came with the folds.

    Each seed counts apart, since a mean over seeds varies no more than one of them does.
    """
    shuffles, measure = problem.cheap_shuffles, problem.protocol.main_measure
    # These are the weights of balanced accuracy, for all the shuffles at once.
    is_in_class = shuffles[..., None] == np.arange(len(problem.classes))
    sizes = is_in_class.sum(axis=1)  # which shuffles change only where units differ in size
    weights = shuffles.shape[1] / (sizes.shape[1] * np.take_along_axis(sizes, shuffles, axis=1))
    scores = []
    for outcomes in by_seed:
        tests = [outcome.fold_fit.test for outcome in outcomes]
        predicted = in_sample_order([outcome.by_shuffle for outcome in outcomes], tests)
        scores += ((predicted == shuffles) * weights).mean(axis=1).tolist()
    return luck_of_shuffles(scores, problem.units, sample_weights(problem.codes, measure))


def permuted_scores(
    workspace: Workspace, methods: Sequence[Method], shuffles: Sequence[int]
) -> dict[str, list[float]]:
    """Run the whole evaluation again, tuning included, under each of some numbered shuffles."""
    problem, watch, scores = workspace.problem, workspace.watch, defaultdict(list)
    true_splits = outer_splits(problem, problem.codes)
    for number in shuffles:
        (codes,) = problem.shuffled_codes(f"shuffle {number}")
        for method in methods:
            # On the same splits, biclusters that never saw a label can be used again.
            keeps_splits = method.biclusterers and not problem.protocol.shows_labels
            labelling = Labelling(codes, problem.codes if keeps_splits else codes)
            seeded = true_splits if keeps_splits else outer_splits(problem, codes)
            by_seed = []
            with watch.working_on(method.name):
                for seeds, own in groupby(seeded, key=lambda each: each.seeds):
                    work = partial(_score, workspace, method, labelling, [s.split for s in own])
                    by_seed += for_each_seed(seeds, watch, work)
            scores[method.name].append(float(np.mean(by_seed)))
    return scores


def _score(
    workspace: Workspace,
    method: Method,
    labelling: Labelling,
    splits: Sequence[Split],
    caller: Caller,
) -> float:
    codes = labelling.codes

    def tuned_prediction(split: Split) -> Indices:
        setting = tune(workspace, method, split.train, caller, labelling)
        return fit_and_predict(Fold(workspace, split, codes), setting, caller).prediction.codes

    if method.is_tuned:
        predicted = np.hstack([tuned_prediction(split) for split in splits])
    else:
        (predicted,) = predict_with_each_setting(workspace, method, codes, splits, caller)
    truth = codes[np.concatenate([split.test for split in splits])]
    return float(main_scores(workspace.problem, predicted, truth))


def may_keep_state(problem: Problem, method: Method) -> bool:
    """Tell whether a method runs outside code, which could remember its earlier calls."""
    return not are_built_in([*problem.chain.calls, *method.settings[0].calls])


def trial_fits(workspace: Workspace, methods: Sequence[Method]) -> dict[str, Hashable]:
    """Make one fixed fit of each method that `may_keep_state`. It varies only if one does."""
    problem = workspace.problem
    results: dict[str, Hashable] = {}
    for method in (method for method in methods if may_keep_state(problem, method)):
        rows, results[method.name] = problem.training_rows, None
        rest, third = next(thirds(problem.codes[rows], problem.units[rows], generator(0, "trial")))
        fold = Fold(Workspace(problem, workspace.watch), Split(rest, third), problem.codes)
        with workspace.watch.working_on(method.name), suppress(Exception):
            caller = Caller(problem.protocol.seed, workspace.watch)
            fitted, _, prediction, _ = fit_and_predict(fold, method.settings[0], caller)
            biclusters = tuple(tuple(own) for own in fitted.biclusters.values())
            results[method.name] = biclusters, fitted.columns.tobytes(), prediction.codes.tobytes()
    return results
