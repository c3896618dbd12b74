"""Dividing the work on a dataset into tasks, and keeping the workers busy with them."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from typing import Any, TypeVar

from benchsuite.core.records import Failure, MethodResult
from benchsuite.evaluation.cross_validate import bicluster_ahead, cross_validate, recurring_classes
from benchsuite.evaluation.final_fit import final_fits
from benchsuite.evaluation.null_checks import (
    THIRDS_DRAWS,
    needs_thirds,
    permuted_scores,
    predict_thirds,
    trial_fits,
)
from benchsuite.evaluation.results import MethodOutputs, assemble_results, failed_result
from benchsuite.evaluation.splits import SeededSplit
from benchsuite.model.fold import Workspace
from benchsuite.model.plugin_calls import CacheEntries
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method
from benchsuite.workers.tasks import Done, Executor, Fault, Task

_Item = TypeVar("_Item")
_TASKS_PER_WORKER = 3
_KEEPS_STATE = (
    "the same input and seed gave two different results, so the score would depend on --jobs. "
    "Keep no state between calls, and draw random numbers only from a keyword argument `rng`."
)


def group_by_biclusterer(methods: Iterable[Method]) -> list[list[Method]]:
    """Group the methods that share a biclusterer, so that they can share its work."""
    groups: list[list[Method]] = []
    for method in methods:
        kin = [g for g in groups if any(m.biclusterers.keys() & method.biclusterers for m in g)]
        groups = [group for group in groups if group not in kin]
        groups.append([*(member for group in kin for member in group), method])
    return groups


class MethodGroup:
    """Methods that are evaluated together on one dataset, in stages of parallel tasks.

    Methods that fail drop out of `running`, and every method ends up in `finished`.
    `first_trials` has each outside plugin's `trial_fits`, from a fresh process.
    """

    def __init__(
        self,
        problem: Problem,
        splits: Sequence[SeededSplit],
        methods: Sequence[Method],
        first_trials: Mapping[str, Hashable],
    ) -> None:
        self.problem, self._splits = problem, splits
        self.running = {method.name: method for method in methods}
        self.seconds: dict[str, float] = defaultdict(float)
        self.finished: list[MethodResult] = []
        self._first_trials = first_trials

    def stages(self, n_workers: int) -> Generator[list[Task], list[Any], None]:
        """Yield each stage's tasks, and be sent their values."""
        problem, splits, most_tasks = self.problem, self._splits, _TASKS_PER_WORKER * n_workers

        # 1. Bicluster what many folds will reuse.
        cached: CacheEntries = {}
        if any(method.biclusterers for method in self.running.values()):
            chunks = _chunks(recurring_classes(problem, (each.split for each in splits)), n_workers)
            for entries in (yield [self._task(bicluster_ahead, chunk) for chunk in chunks]):
                cached |= entries

        # 2. Predict the folds, fit on all samples, and check against luck.
        first_chunk, *other_chunks = _chunks(splits, most_tasks)
        has_thirds = any(needs_thirds(problem, method) for method in self.running.values())
        draws = range(THIRDS_DRAWS if has_thirds else 0)
        first, *others = yield [
            self._task(_cross_validate_then_fit_all, first_chunk, cached=cached),
            *(self._task(cross_validate, chunk, cached=cached) for chunk in other_chunks),
            *(self._task(predict_thirds, draw) for draw in draws),
        ]
        first_validated, fits, trials = first
        validated = [first_validated, *others[: len(other_chunks)]]
        thirds = others[len(other_chunks) :]
        for name in list(self.running):
            if name in self._first_trials and self._first_trials[name] != trials[name]:
                self.fail(name, Failure(plugin=name, fold="a repeat", message=_KEEPS_STATE))

        # 3. Measure, and permute if that was asked for.
        outputs = {
            name: MethodOutputs(
                [each.seeds for each in splits],
                [outcomes for by_method, _ in validated for outcomes in by_method[name]],
                fits[name],
                [draw[name] for draw in thirds if name in draw],
            )
            for name in self.running
        }
        cached = {key: entry for _, entries in validated for key, entry in entries.items()}
        shuffles = _chunks(range(problem.protocol.permutations), most_tasks)
        results, *permuted = yield [
            self._task(assemble_results, outputs),
            *(self._task(permuted_scores, chunk, cached=cached) for chunk in shuffles),
        ]
        for name in self.running:
            results[name].seconds = self.seconds[name]
            results[name].permuted = [score for chunk in permuted for score in chunk[name]]
            self.finished.append(results[name])

    def fail(self, name: str, failure: Failure) -> None:
        """End a method with a failure in place of its result."""
        if method := self.running.pop(name, None):
            self.finished.append(failed_result(self.problem.dataset.name, method, failure))
            self.finished[-1].seconds = self.seconds[name]

    def _task(
        self, function: Callable[..., Any], *arguments: Any, cached: CacheEntries | None = None
    ) -> Task:
        return Task(self.problem.dataset.name, tuple(self.running), function, arguments, cached)


def _cross_validate_then_fit_all(
    workspace: Workspace, methods: Sequence[Method], splits: Sequence[SeededSplit]
) -> tuple[Any, ...]:
    """Give the values of `cross_validate`, `final_fits` and `trial_fits`.

    The splits come first, so that the cost of the final fit includes no importing or compiling.
    """
    validated = cross_validate(workspace, methods, splits)
    return validated, final_fits(workspace, methods), trial_fits(workspace, methods)


def _chunks(items: Sequence[_Item], most: int) -> list[Sequence[_Item]]:
    """Divide items into at most so many runs of nearly equal length."""
    n_chunks, n = min(most, len(items)), len(items)
    return [items[i * n // n_chunks : (i + 1) * n // n_chunks] for i in range(n_chunks)]


def run_groups(
    groups: Sequence[MethodGroup], executor: Executor, on_task: Callable[[MethodGroup, float], None]
) -> Iterator[MethodResult]:
    """Run every group's stages, the earliest group first, and yield each result as it ends.

    `on_task` is told what share of a stage is done.
    """
    stages = [group.stages(executor.size) for group in groups]
    tasks: dict[int, list[Task]] = {}  # each group's current stage
    values: dict[int, dict[int, Any]] = {}  # those of its tasks that are done
    queue: list[tuple[int, int]] = []  # (group, task)
    in_flight: dict[int, tuple[int, int]] = {}
    tickets = count()

    def advance(index: int, last_values: Any) -> None:
        values[index] = {}
        with suppress(StopIteration):
            tasks[index] = []
            while not (next_tasks := stages[index].send(last_values)):
                last_values = []
            tasks[index] = next_tasks
        for position in range(len(tasks[index])):
            heapq.heappush(queue, (index, position))

    def fill() -> None:
        room = executor.size - len(in_flight) if queue else 0
        while queue and room > 0:
            index, position = heapq.heappop(queue)
            if running := tuple(groups[index].running):
                in_flight[ticket := next(tickets)] = index, position
                executor.submit(ticket, replace(tasks[index][position], methods=running))
                room -= 1

    for index in range(len(groups)):
        advance(index, None)
    fill()
    # A task whose methods have all failed is not worth waiting for.
    while any(groups[index].running for index, _ in chain(in_flight.values(), queue)):
        ticket, reply = executor.wait()
        index, position = in_flight.pop(ticket)
        group, done = groups[index], values[index]
        if isinstance(reply, Fault):
            for name in [reply.method] if reply.method else list(group.running):
                group.fail(name, reply.failure)
            heapq.heappush(queue, (index, position))  # again, for the methods that remain
        else:
            done[position] = reply.value
            for name, seconds in reply.seconds.items():
                group.seconds[name] += seconds
            on_task(group, len(done) / len(tasks[index]))
            if len(done) == len(tasks[index]):
                advance(index, [done[i] for i in range(len(done))])
        fill()
        while group.finished:
            yield group.finished.pop(0)


def run_tasks(tasks: Sequence[Task], executor: Executor) -> list[Done | Fault]:
    """Run some tasks that do not depend on each other, and give their replies in order."""
    replies: dict[int, Done | Fault] = {}
    n_submitted = 0
    while len(replies) < len(tasks):
        while n_submitted < min(len(tasks), len(replies) + executor.size):
            executor.submit(n_submitted, tasks[n_submitted])
            n_submitted += 1
        ticket, reply = executor.wait()
        replies[ticket] = reply
    return [replies[ticket] for ticket in range(len(tasks))]
