"""Gathering a method's outcomes into the result that is stored."""

from collections.abc import Mapping, Sequence
from math import isfinite
from numbers import Real
from typing import NamedTuple

import numpy as np

from benchsuite.core.accuracy import best_guess_by_batch, largest_class_guess
from benchsuite.core.arrays import Indices, Labels, Matrix, interleaved, z_scores
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.hooks import Evaluation, FoldFit
from benchsuite.core.records import Failure, FoundBicluster, Heatmap, MethodResult, Repeat
from benchsuite.evaluation.cross_validate import Outcome, main_scores
from benchsuite.evaluation.final_fit import FinalFit
from benchsuite.evaluation.null_checks import luck_check
from benchsuite.evaluation.splits import in_sample_order
from benchsuite.model.cohort_scope import WHOLE_COHORT
from benchsuite.model.fold import Workspace
from benchsuite.model.plugin_calls import Caller, of_seed
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method
from benchsuite.registry.plugin import Call

_SHUFFLES_FOR_MEASURES = 20
_DRAWN_BICLUSTERS, _GENES_PER_BICLUSTER, _GENES_OF_A_CLASSIFIER = 12, 20, 40


class MethodOutputs(NamedTuple):
    """All that was computed for a method. A list by seed can have one item that stands for all."""

    seeds: list[tuple[int, ...]]  # those of each split
    outcomes: list[list[Outcome]]  # by split, then by seed
    final_fits: list[FinalFit]  # by seed
    thirds: list[Indices]  # by draw


def guess_result(problem: Problem, method: Method) -> MethodResult:
    """Make the result of `majority` or `batch`, which look at no expression value."""
    rows = problem.scored_rows
    truth, batches = problem.dataset.y[rows], problem.batches(rows)
    if method.kind == "batch" and batches is not None:
        guess = best_guess_by_batch(truth, batches, problem.protocol.main_measure)
    else:
        guess = largest_class_guess(truth)
    repeat = Repeat(seed=problem.protocol.seed, predicted=guess.tolist(), n_genes=[0] * len(truth))
    name = problem.dataset.name
    return MethodResult(dataset=name, method=method.name, kind=method.kind, repeats=[repeat])


def failed_result(dataset: str, method: Method, failure: Failure) -> MethodResult:
    """Make the result of a method that has no predictions, and says why."""
    return MethodResult(dataset=dataset, method=method.name, kind=method.kind, failure=failure)


def assemble_results(
    workspace: Workspace, methods: Sequence[Method], outputs: Mapping[str, MethodOutputs]
) -> dict[str, MethodResult]:
    """Turn each method's outputs into its result. Measures are plugins, so a worker does this."""
    problem, results = workspace.problem, {}
    workspace.watch.fold = "after the folds"
    shuffles = problem.classes[problem.shuffled_codes("measures", _SHUFFLES_FOR_MEASURES)]
    for method in methods:
        with workspace.watch.working_on(method.name):
            results[method.name] = _result(workspace, method, outputs[method.name], shuffles)
    return results


def _result(
    workspace: Workspace, method: Method, outputs: MethodOutputs, shuffles: Labels
) -> MethodResult:
    problem = workspace.problem
    by_seed = _by_seed(problem, outputs)
    everything = [outcome for outcomes in by_seed.values() for outcome in outcomes]
    result = MethodResult(
        dataset=problem.dataset.name,
        method=method.name,
        kind=method.kind,
        is_told_classes=method.is_told_classes,
        luck=luck_check(problem, method, list(by_seed.values()), outputs.thirds),
        cost=outputs.final_fits[0].cost,
        keeps_every_gene=all(outcome.keeps_every_gene for outcome in everything),
        biclusters=outputs.final_fits[0].biclusters,
    )
    evaluations = []
    for i, (seed, outcomes) in enumerate(by_seed.items()):
        result.repeats.append(repeat := _repeat(problem, method, seed, outcomes))
        final = of_seed(outputs.final_fits, i)
        evaluations.append(_evaluation(problem, method, repeat, outcomes, final, shuffles))
    for repeat, evaluation in zip(result.repeats, evaluations, strict=True):
        evaluation.all_seeds, caller = evaluations, Caller(repeat.seed, workspace.watch)
        repeat.measures = _measured(problem.measures, evaluation, caller)
    if method.is_tuned:
        truth = problem.codes[np.concatenate([outcome.fold_fit.test for outcome in everything])]
        scores = main_scores(problem, np.hstack([o.by_setting for o in everything]), truth)
        result.grid = dict(zip((s.label for s in method.settings), scores.tolist(), strict=True))
    _add_genes(result, problem, [outcome.fold_fit for outcome in everything])
    return result


def _by_seed(problem: Problem, outputs: MethodOutputs) -> dict[int, list[Outcome]]:
    """Sort the outcomes by seed. Only the first seed is kept if the others would be the same."""
    seeds = problem.protocol.seeds
    by_seed: dict[int, list[Outcome]] = {seed: [] for seed in seeds}
    for own_seeds, outcomes in zip(outputs.seeds, outputs.outcomes, strict=True):
        for i, seed in enumerate(own_seeds):
            by_seed[seed].append(of_seed(outcomes, i))
    is_random = bool(outputs.final_fits[1:]) or any(len(own) > 1 for own in outputs.outcomes)
    splits_differ_by_seed = outputs.seeds[0] != seeds
    if is_random or splits_differ_by_seed:
        return by_seed
    return {seeds[0]: by_seed[seeds[0]]}


def _repeat(problem: Problem, method: Method, seed: int, outcomes: Sequence[Outcome]) -> Repeat:
    """Put one seed's predictions back into the order of the samples."""
    tests = [outcome.fold_fit.test for outcome in outcomes]
    fold_of_sample = in_sample_order([np.full(len(test), i) for i, test in enumerate(tests)], tests)
    codes = in_sample_order([outcome.prediction.all_codes for outcome in outcomes], tests)
    scores = in_sample_order([outcome.prediction.class_scores.T for outcome in outcomes], tests)
    repeat = Repeat(
        seed=seed,
        predicted=np.append(problem.classes, "")[codes[0]].tolist(),
        n_genes=[outcomes[i].n_columns_used for i in fold_of_sample],
        class_scores=scores.T.tolist(),
        picks=[outcomes[i].pick for i in fold_of_sample] if method.is_tuned else [],
    )
    if len(codes) > 1:
        truth, controls = problem.codes[problem.scored_rows], codes[1:]
        repeat.control_hits = (controls == truth).mean(axis=0).tolist()
        repeat.control_scores = main_scores(problem, controls, truth).tolist()
    return repeat


def _evaluation(
    problem: Problem,
    method: Method,
    repeat: Repeat,
    outcomes: Sequence[Outcome],
    final: FinalFit,
    shuffles: Labels,
) -> Evaluation:
    """Lay out one seed's outputs as the measures take it."""
    labels = problem.classes.tolist() if problem.protocol.scope == "class" else [WHOLE_COHORT]
    return Evaluation(
        dataset=problem.dataset,
        scope=problem.protocol.scope,
        classes=problem.classes,
        truth=problem.dataset.y[problem.scored_rows],
        predicted=np.array(repeat.predicted),
        class_scores=np.array(repeat.class_scores),
        folds=[outcome.fold_fit for outcome in outcomes],
        biclusters={
            label: [Bicluster(b.genes, b.samples) for b in final.biclusters if b.label == label]
            for label in labels
            if method.biclusterers
        },
        coherence=[bicluster.coherence for bicluster in final.biclusters],
        shown_genes=final.shown_genes,
        shuffled_labels=shuffles,
        pathways=problem.pathways,
    )


def _measured(measures: Sequence[Call], evaluation: Evaluation, caller: Caller) -> dict[str, float]:
    """Call each measure, and keep the values of those that apply."""
    values = {}
    for call in measures:
        with caller.seeded_call(call):
            value = caller.call(call, evaluation)
            if not isinstance(value, Real | np.bool_ | None):
                raise TypeError(f"expected a number or None, not {type(value).__name__}")
        if value is not None and isfinite(value):
            values[call.name] = float(value)
    return values


def _add_genes(result: MethodResult, problem: Problem, folds: Sequence[FoldFit]) -> None:
    """Record which genes the folds used, and the values of a few for the heat maps."""
    counts = np.zeros(problem.X.shape[1])
    for fold in folds:
        if fold.genes is None:
            return
        counts[fold.genes] += 1
    used = np.flatnonzero(counts)
    separations = _separations(_training_values(problem, used), problem.codes[: problem.n_training])
    order = np.lexsort((-separations, -counts[used]))
    result.genes = used[order].tolist()
    result.gene_shares = (counts[used][order] / len(folds)).round(4).tolist()
    result.gene_separations = separations[order].tolist()
    if drawn := _strongest_genes(result.biclusters) or result.genes[:_GENES_OF_A_CLASSIFIER]:
        scores = z_scores(_training_values(problem, np.array(drawn)))
        result.heatmap = Heatmap(genes=drawn, values=scores.T.round(2).tolist())


def _training_values(problem: Problem, genes: Indices) -> Matrix:
    """Give some genes' training values, centred, with 0 for a missing one."""
    values = problem.X[: problem.n_training].take(genes, axis=1)
    if not problem.dataset.n_missing:
        values -= values.mean(axis=0)
        return values
    present = np.ma.masked_invalid(values)
    return np.asarray((present - present.mean(axis=0)).filled(0))


def _separations(centred: Matrix, codes: Indices) -> Matrix:
    """Give the share of each gene's variance that lies between the classes."""
    members = np.equal.outer(np.unique(codes), codes).astype(np.float64)
    between = (1 / members.sum(axis=1)) @ np.square(members @ centred)
    total = np.einsum("sg,sg->g", centred, centred)
    is_constant = np.ptp(centred, axis=0) == 0
    return np.asarray((between / np.where(is_constant, np.inf, total)).round(4))


def _strongest_genes(biclusters: Sequence[FoundBicluster]) -> list[int]:
    """List the first biclusters' strongest genes. Every class's first comes before any second."""
    labels = dict.fromkeys(bicluster.label for bicluster in biclusters)
    by_class = [[b for b in biclusters if b.label == label] for label in labels]
    first = interleaved(by_class)[:_DRAWN_BICLUSTERS]
    return list(dict.fromkeys(g for b in first for g in b.genes[:_GENES_PER_BICLUSTER]))
