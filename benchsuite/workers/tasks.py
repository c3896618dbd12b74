"""The unit of work that a worker runs, wherever it is, and how it travels there."""

import io
import marshal
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from types import CodeType
from typing import Any, NamedTuple, Protocol, cast

import cloudpickle

from benchsuite.core.records import Failure
from benchsuite.core.watch import Watch
from benchsuite.model.fold import Workspace
from benchsuite.model.plugin_calls import CacheEntries, are_built_in
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method


class Done(NamedTuple):
    """The reply to a task that ended well: its value, and each method's time in it."""

    value: Any
    seconds: dict[str, float]


class Fault(NamedTuple):
    """The reply to a task that raised an error, crashed or ran out of time."""

    method: str  # empty if no single method is to blame
    failure: Failure


class WorkerSetup(NamedTuple):
    """What a worker is given once. There, `begin` makes the function that replies to each task."""

    begin: Callable[[Watch], Callable[[Any], Done | Fault]]
    timeout: float | None
    runs_outside_code: bool


@dataclass(frozen=True)
class Job:
    """A run's problems and methods, which each worker has, so that tasks need only name them."""

    problems: Mapping[str, Problem]
    methods: Mapping[str, Method | bytes | Exception]
    timeout: float | None = None

    @property
    def setup(self) -> WorkerSetup:
        """What a worker needs to run this job's tasks."""
        calls = [call for m in self.methods.values() if isinstance(m, Method) for call in m.calls]
        calls += [call for p in self.problems.values() for call in (*p.chain.calls, *p.measures)]
        return WorkerSetup(partial(TaskRunner, self), self.timeout, not are_built_in(calls))

    def __getstate__(self) -> dict[str, Any]:
        """Pickle each method apart, so that one which cannot travel fails alone."""
        methods = dict(self.methods)
        for name, method in methods.items():
            if isinstance(method, Method):
                try:
                    methods[name] = pickled(method)
                except Exception as error:
                    methods[name] = RuntimeError(f"it cannot be sent to a worker: {error}")
        return vars(self) | {"methods": methods}


@dataclass(frozen=True)
class Task:
    """A call of `function(workspace, methods, *arguments)`, on a dataset and methods of the job."""

    dataset: str
    methods: tuple[str, ...]
    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    cached: CacheEntries | None = None  # biclusters that other tasks found


class TaskRunner:
    """Runs a job's tasks in turn. It keeps the last dataset's workspace for the next task."""

    def __init__(self, job: Job, watch: Watch) -> None:
        self._job, self._methods, self._watch = job, dict(job.methods), watch
        self._workspace: Workspace | None = None

    def __call__(self, task: Task) -> Done | Fault:
        """Run a task, and turn any error into a fault."""
        watch = self._watch
        watch.reset()
        problem = self._job.problems[task.dataset]
        if self._workspace is None or self._workspace.problem is not problem:
            self._workspace = Workspace(problem, watch)
        workspace = self._workspace
        workspace.biclusters.received = task.cached or {}
        try:
            methods = [self._method(name) for name in task.methods]
            return Done(task.function(workspace, methods, *task.arguments), watch.seconds)
        except (Exception, SystemExit) as error:
            return Fault(watch.method, watch.failure(error))

    def _method(self, name: str) -> Method:
        method = self._methods[name]
        if isinstance(method, Method):
            return method
        self._watch.method = self._watch.plugin = name
        if isinstance(method, Exception):
            raise method
        self._methods[name] = unpickled = cast(Method, pickle.loads(method))
        return unpickled


class Executor(Protocol):
    """Runs tasks: on local workers, on Dask, or in this process."""

    @property
    def size(self) -> int:
        """How many tasks can be under way at a time."""

    def submit(self, ticket: int, task: Task) -> None:
        """Start a task, under a number by which its reply is known."""

    def wait(self) -> tuple[int, Done | Fault]:
        """Wait for any task to end, and give its ticket and its reply."""

    def close(self) -> None:
        """End all that was started."""


class InProcess:
    """An `Executor` in this process, with no isolation: for debuggers, and for tests."""

    size = 1

    def __init__(self, job: Job) -> None:
        from threadpoolctl import threadpool_limits

        self._runner = TaskRunner(job, Watch())
        self._limits = threadpool_limits(1)  # as in a worker, so that sums round the same way

    def submit(self, ticket: int, task: Task) -> None:
        self._pending = ticket, task

    def wait(self) -> tuple[int, Done | Fault]:
        ticket, task = self._pending
        return ticket, self._runner(task)

    def close(self) -> None:
        self._limits.restore_original_limits()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        # cloudpickle drops the file's name, and a traceback would then not say where a fault lies.
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def pickled(value: object, **options: Any) -> bytes:
    """Pickle a value as `cloudpickle.dumps` does, keeping the names of its code's files."""
    with io.BytesIO() as file:
        _Pickler(file, **options).dump(value)
        return file.getvalue()
