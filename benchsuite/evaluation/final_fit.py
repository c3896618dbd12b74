"""The fit on all training samples: its biclusters, which are exported and drawn, and its cost."""

import ctypes
import re
import resource
import time
import timeit
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from benchsuite.core.arrays import Indices, Matrix, z_scores
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.records import Cost, FoundBicluster
from benchsuite.evaluation.cross_validate import tune
from benchsuite.model import cohort_scope
from benchsuite.model.fitted import fit
from benchsuite.model.fold import Fold, Workspace
from benchsuite.model.plugin_calls import Caller, for_each_seed
from benchsuite.registry.methods import Method, Setting

_ROUNDING = 1e-12  # this far below a block's largest value, a mean or a spread counts as zero


class FinalFit(NamedTuple):
    """What a method found in all training samples, under one seed."""

    biclusters: list[FoundBicluster]
    shown_genes: Indices | None  # those that preprocessing left; None if it mixed them
    cost: Cost | None = None  # measured under the first seed


def final_fits(workspace: Workspace, methods: Sequence[Method]) -> dict[str, list[FinalFit]]:
    """Fit each method on all training samples: for each seed, or once if it draws no number."""
    watch, fits = workspace.watch, {}
    for method in methods:
        with watch.working_on(method.name):
            work = partial(_final_fit, workspace, method)
            fits[method.name] = for_each_seed(workspace.problem.protocol.seeds, watch, work)
    return fits


def _final_fit(workspace: Workspace, method: Method, caller: Caller) -> FinalFit:
    problem, cost = workspace.problem, None
    is_first_seed = caller.seed == problem.protocol.seed
    setting = method.settings[0]
    if method.biclusterers:
        setting = tune(workspace, method, problem.training_rows, caller)
    elif not is_first_seed:  # a classifier is fitted only for its cost
        return FinalFit([], None)
    fold = Fold.of_all(workspace)
    X, chain = fold.preprocessed(caller)
    if is_first_seed:
        with workspace.computing_afresh():
            cost = _measure_cost(partial(_run_plugins, fold, setting, caller), setting, X.nbytes)
    if not method.biclusterers:
        return FinalFit([], None, cost)
    fitted = fit(fold, setting, caller)

    def described(label: str, bicluster: Bicluster) -> FoundBicluster:
        values = X.take(bicluster.genes, axis=1)
        strengths = np.abs(z_scores(values)[bicluster.samples].mean(axis=0)).round(9)
        strongest = bicluster.genes[np.argsort(-strengths, kind="stable")]
        return FoundBicluster(
            label=label,
            genes=[] if chain.genes is None else chain.genes[strongest].tolist(),
            samples=np.sort(fold.rows[bicluster.samples]).tolist(),
            coherence=coherence(values[bicluster.samples]),
        )

    found = [described(label, b) for label, own in fitted.biclusters.items() for b in own]
    return FinalFit(found, chain.genes, cost)


def _run_plugins(fold: Fold, setting: Setting, caller: Caller) -> object:
    """Do the method's own part of a fit, whose biclusters the whole fit then finds in the cache."""
    if setting.biclusterers and fold.problem.protocol.scope == "cohort":
        caller.watch.fold = fold.name
        return cohort_scope.search(fold, setting.biclusterers, caller)
    return fit(fold, setting, caller)


def coherence(block: Matrix) -> dict[str, float | None]:
    """Measure how far a block (samples x genes) is from a perfect pattern, which scores 0.

    A single sample or gene fits every pattern, so it has no score.
    """
    if min(block.shape) < 2:
        return dict.fromkeys(("msr", "smsr", "virtual_error"))
    by_sample, by_gene = block.mean(axis=1, keepdims=True), block.mean(axis=0)
    overall = by_gene.mean()
    zero = _ROUNDING * np.abs(block).max()
    scalable = min(np.abs(by_sample).min(), np.abs(by_gene).min()) > zero
    additive_residues = block - by_sample - by_gene + overall
    scaling_residues = 1 - block / by_sample * (overall / by_gene) if scalable else None
    return {
        "msr": float(np.square(additive_residues).mean()),
        "smsr": None if scaling_residues is None else float(np.square(scaling_residues).mean()),
        "virtual_error": float(np.abs(z_scores(block, zero) - z_scores(by_sample, zero)).mean()),
    }


def _measure_cost(work: Callable[[], object], setting: Setting, matrix_bytes: int) -> Cost:
    """Do some work, and give its time in yardsticks and its peak memory in matrices.

    Time is the processor's, so that other work on the machine does not count.
    """
    runs_program = any(hasattr(call.plugin.function, "command") for call in setting.calls)
    seconds, peak = _in_other_processes(work) if runs_program else _in_this_process(work)
    memory = None if peak is None else float(f"{peak / matrix_bytes:.3g}")
    return Cost(time=float(f"{seconds / _yardstick_seconds():.3g}"), memory=memory)


@cache
def _yardstick_seconds() -> float:
    """Time the yardstick: sorting a fixed matrix by gene, and multiplying it by itself."""
    X = np.random.default_rng(0).normal(size=(100, 1000))
    job = timeit.Timer(lambda: (np.sort(X, axis=0), X @ X.T), timer=time.process_time)
    return max(min(job.repeat(repeat=3, number=1)), 1e-6)


def _processor_seconds() -> float:
    """Count the time of this process, and of its children that have ended."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + ended.ru_utime + ended.ru_stime


def _in_this_process(work: Callable[[], object]) -> tuple[float, int | None]:
    """Give the seconds, and the most bytes that were added. Only Linux can tell the second."""
    before = None
    with suppress(OSError, AttributeError):
        ctypes.CDLL(None).malloc_trim(0)  # or freed memory would be used again, and not counted
        Path("/proc/self/clear_refs").write_text("5")  # which resets the peak
        before = _peak_bytes()
    start = _processor_seconds()
    work()
    seconds = _processor_seconds() - start
    return seconds, None if before is None else max(_peak_bytes() - before, 0)


def _peak_bytes() -> int:
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


def _in_other_processes(work: Callable[[], object]) -> tuple[float, int | None]:
    """Give the seconds, and the most bytes that one child held, its interpreter included."""
    import psutil

    def of_children(read: Callable[[psutil.Process], float]) -> list[float]:
        values = []
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):  # it has just ended
                values.append(read(child))
        return values

    def seconds() -> float:
        return _processor_seconds() + sum(of_children(lambda child: sum(child.cpu_times()[:4])))

    def poll() -> tuple[float, int | None]:
        peak = 0
        while not is_done.wait(0.05):
            peak = int(max([peak, *of_children(lambda child: child.memory_info().rss)]))
        return time.thread_time(), peak or None

    is_done, start = Event(), seconds()
    with ThreadPoolExecutor(1) as poller:
        polled = poller.submit(poll)
        try:
            work()
        finally:
            is_done.set()
    polling_seconds, peak = polled.result()
    return max(seconds() - start - polling_seconds, 0), peak
