"""A few quick trials that catch the usual mistakes in a new method."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from benchsuite.core.arrays import Matrix, indicators, read_only
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.dataset import Dataset
from benchsuite.core.protocol import Protocol
from benchsuite.core.records import Failure
from benchsuite.evaluation.cross_validate import fit_and_predict
from benchsuite.model.cohort_scope import WHOLE_COHORT
from benchsuite.model.fitted import fit
from benchsuite.model.fold import Fold, Split, Workspace
from benchsuite.model.plugin_calls import Caller, generator
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method
from benchsuite.registry.registry import Registry
from benchsuite.workers.pool import Pool
from benchsuite.workers.tasks import Done, Fault, Job, Task


class _Suite(NamedTuple):
    """How many matrices a biclusterer gets for each seed, and their mean size."""

    name: str
    calls: int
    samples: int
    genes: int


_SUITES = {
    "class": _Suite("paper", 1_100, 57, 11_150),
    "cohort": _Suite("subtypes", 200, 110, 2_000),
}
_LEAST_AGREEMENT = 0.6  # random samples reach about 0.3
_UNTOUCHED = "leaves its input alone"
_SWAPPED = "Genes and samples look swapped. X is samples x genes: genes index its columns."
_ADVICE = {
    "read-only": "X is read-only: work on X.copy().",
    "out of range": "Indices count from 0, and X is samples x genes.",
    "expected a list of Bicluster": "Return [Bicluster(genes=..., samples=...)], or [] for none.",
}


class TrialResult(NamedTuple):
    """Whether a method passed a trial, and what to change if not."""

    trial: str
    passed: bool
    detail: str = ""


def check(
    method: Method, protocol: Protocol, registry: Registry, timeout: float
) -> Iterator[TrialResult]:
    """Try a method on small matrices, each in a worker of its own."""

    def trial(X: Matrix, function: Callable[..., Any] = _fit) -> Done | Fault:
        dataset = Dataset(X, np.repeat(["a", "b"], len(X) // 2), scale="log")
        problems = {"trial": Problem.of(dataset, protocol, registry)}
        with closing(Pool(Job(problems, {method.name: method}, timeout).setup, 1)) as pool:
            pool.submit(0, Task("trial", (method.name,), function))
            return pool.wait()[1]

    ordinary = _example(12, 500)
    first = trial(ordinary)
    if isinstance(first, Fault):
        if "read-only" in first.failure.message:
            yield _failed(_UNTOUCHED, first.failure)
        elif isinstance(swapped := trial(ordinary, _is_swapped), Done) and swapped.value:
            yield _failed("axes", first.failure, _SWAPPED)
        else:
            yield _failed("valid result", first.failure)
        return
    found = "" if first.value[1] else "It found nothing in a matrix with a planted block."
    yield TrialResult("valid result", True, found)
    yield TrialResult("axes", True)
    wrote = isinstance(writing := trial(ordinary, _writes_to_input), Done) and writing.value
    advice = "It changed X, perhaps through an overwrite option of SciPy: pass X.copy() there."
    yield _judged(_UNTOUCHED, not wrote, advice)

    again = trial(ordinary, _fit_repeatedly)
    repeats = isinstance(again, Done) and again.value == [first.value] * 3
    advice = "Take a keyword-only argument `rng`, draw from it alone, and keep no state."
    yield _judged("same seed, same result", repeats, advice)

    if protocol.features == "membership" and method.kind == "biclusterer":
        agreement = trial(_example(50, 500), _agreement_of_genes_and_samples)
        is_unmarked = isinstance(agreement, Done) and agreement.value < _LEAST_AGREEMENT
        advice = (
            "In a cohort of two clear groups, no bicluster's genes tell its samples apart. The "
            "cohort scope places patients by the genes, so return just the samples that they mark."
        )
        yield _judged("its genes mark its samples", not is_unmarked, advice)

    constant = ordinary.copy()
    constant[:, ::5], constant[:, 1::25] = 0.0, 3.0
    for name, X, advice in (
        ("constant genes", constant, "Guard against dividing by a gene's zero variance."),
        ("classes of 2 samples", _example(2, 500), "Return [] if there are too few samples."),
    ):
        if isinstance(reply := trial(X), Fault):
            yield _failed(name, reply.failure, advice)
        else:
            yield TrialResult(name, True)
    yield _estimate(trial, protocol)


def _judged(trial: str, passed: bool, advice: str) -> TrialResult:
    return TrialResult(trial, passed, "" if passed else advice)


def _failed(trial: str, failure: Failure, advice: str = "") -> TrialResult:
    known = [text for symptom, text in _ADVICE.items() if symptom in failure.message]
    advice = advice or (known[0] if known else failure.traceback.strip())
    return TrialResult(trial, False, f"{failure.plugin}: {failure.message}\n{advice}")


def _example(class_size: int, n_genes: int) -> Matrix:
    """Two classes of log-like noise, each with a block of raised genes."""
    X = np.random.default_rng(0).normal(8, 1, (2 * class_size, n_genes))
    X[:class_size, -40:] = X[:class_size, -40:] / 10 + 12
    X[class_size:, -80:-40] = X[class_size:, -80:-40] / 10 + 12
    return X


def _fit(
    workspace: Workspace, methods: Sequence[Method], caller: Caller | None = None
) -> tuple[Any, ...]:
    """Fit and predict in a new workspace, so that nothing comes from a cache."""
    problem, rows = workspace.problem, workspace.problem.training_rows
    fold = Fold(Workspace(problem, workspace.watch), Split(rows, rows[[0, -1]]), problem.codes)
    caller = caller or Caller(0, workspace.watch)
    fitted, _, prediction, _ = fit_and_predict(fold, methods[0].settings[0], caller)
    return fitted.biclusters, fitted.columns.tolist(), prediction.codes.tolist()


def _fit_repeatedly(workspace: Workspace, methods: Sequence[Method]) -> list[tuple[Any, ...]]:
    """Fit three times, or not at all if a biclusterer without `rng` uses a global generator."""
    for call in methods[0].biclusterers.values():
        caller = Caller(0, workspace.watch)
        caller.bicluster(call, workspace.problem.X, "check")
        if caller.has_used_seed and not call.plugin.takes("rng"):
            return []
    return [_fit(workspace, methods) for _ in range(3)]


def _agreement_of_genes_and_samples(workspace: Workspace, methods: Sequence[Method]) -> float:
    """Give the best correlation between a bicluster's samples and those that its genes place."""
    fold, caller = Fold.of_all(workspace), Caller(0, workspace.watch)
    fitted = fit(fold, methods[0].settings[0], caller)
    if fitted.activities is None:
        return np.inf  # finding nothing is reported elsewhere
    X, _ = fold.preprocessed(caller)
    placed = fitted.activities.place(fitted.activities.transform(X))[0].T
    own = indicators([bicluster.samples for bicluster in fitted.biclusters[WHOLE_COHORT]], len(X))
    pairs = zip(own, placed, strict=True)
    return max((float(np.corrcoef(a, b)[0, 1]) for a, b in pairs if a.std() and b.std()), default=0)


def _unguarded(workspace: Workspace, method: Method, X: Matrix) -> Iterator[Bicluster]:
    for call in method.biclusterers.values():
        supplied = {"rng": generator(0, "check")} if call.plugin.takes("rng") else {}
        with workspace.watch.calling(call.name):
            found = list(call(read_only(X), **supplied))
        yield from found


def _is_swapped(workspace: Workspace, methods: Sequence[Method]) -> bool:
    X, swapped = workspace.problem.X[workspace.problem.codes == 0], False
    for found in _unguarded(workspace, methods[0], X):
        Bicluster(found.samples, found.genes).check_bounds(*X.shape)
        swapped |= bool(found.samples.max(initial=0) >= len(X))
    return swapped


def _writes_to_input(workspace: Workspace, methods: Sequence[Method]) -> bool:
    X = workspace.problem.X.copy()
    list(_unguarded(workspace, methods[0], X))
    return not np.array_equal(X, workspace.problem.X)


def _time(workspace: Workspace, methods: Sequence[Method]) -> tuple[float, bool]:
    """Time one fit, after a first has paid for imports and compiling."""
    _fit(workspace, methods)
    start, caller = time.perf_counter(), Caller(0, workspace.watch)
    _fit(workspace, methods, caller)
    return time.perf_counter() - start, caller.has_used_seed


def _estimate(trial: Callable[..., Done | Fault], protocol: Protocol) -> TrialResult:
    """Time ever more genes until a call is slow, then extrapolate the growth."""
    suite, times = _SUITES[protocol.scope], []
    name, calls_per_fit = f"time for the suite {suite.name}", 2 if protocol.scope == "class" else 1
    for n_genes in (suite.genes // share for share in (64, 16, 4, 1) if suite.genes >= 100 * share):
        result = trial(_example(suite.samples * calls_per_fit // 2, n_genes), _time)
        if isinstance(result, Fault):
            return _failed(name, result.failure, f"This was on {suite.samples} x {n_genes:,}.")
        seconds, is_random = result.value
        times.append(seconds / calls_per_fit)
        if times[-1] > 0.4 and len(times) > 1:
            break
    power = min(max(math.log(times[-1] / times[-2], 4), 0), 3)
    total = suite.calls * times[-1] * (suite.genes / n_genes) ** power
    amount = f"{total:.0f} s" if total < 120 else f"{total / 60:,.0f} min"
    per_seed = ", for each seed" if is_random or protocol.folds else ""
    return TrialResult(name, True, f"roughly {amount} on one core{per_seed}")
