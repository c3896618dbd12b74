"""The same tasks on Dask distributed.

Each Dask thread hands its tasks to a supervised process of its own, so a plugin that hangs or
crashes is handled as it is locally. Dask itself reruns the tasks of a worker that is lost.
"""

import pickle
import threading
import uuid
import warnings
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from benchsuite.core.errors import InputError
from benchsuite.core.progress import Progress
from benchsuite.core.watch import Watch
from benchsuite.workers.pool import Pool
from benchsuite.workers.tasks import Done, Fault, Job, Task, pickled

try:
    import distributed
except ImportError:
    raise InputError('--scheduler needs Dask: install benchsuite with its "dask" extra.') from None

CONNECT_SECONDS = 15
_pools: dict[tuple[str, int], tuple[str, Pool]] = {}  # on a Dask worker, by run and thread
_starting = threading.Lock()  # starting a process briefly changes state that the threads share


class Cluster:
    """An `Executor` on a Dask scheduler."""

    def __init__(self, job: Job, address: str, progress: Progress) -> None:
        try:
            self._client = distributed.Client(
                address, set_as_default=False, timeout=CONNECT_SECONDS
            )
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from None
        if not self._client.nthreads():
            progress.warn(f"Waiting for workers to join the scheduler at {address}.")
        self._job, self._run = job, uuid.uuid4().hex
        self._shipped: dict[str, Any] = {}
        self._tickets: dict[Any, int] = {}
        self._ended: SimpleQueue[Any] = SimpleQueue()
        self._client.register_plugin(_Cleanup(self._run))

    @property
    def size(self) -> int:
        # A spare task for each thread hides the round trip; a queue waits for workers to start.
        return max(2 * sum(self._client.nthreads().values()), 4)

    def submit(self, ticket: int, task: Task) -> None:
        if task.dataset not in self._shipped:
            # As a task, not scattered data, so that it survives the worker that holds it.
            part = replace(self._job, problems={task.dataset: self._job.problems[task.dataset]})
            key = f"dataset-{self._run}-{len(self._shipped)}"
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                shipped = self._client.submit(bytes, pickled(part), key=key)
            self._shipped[task.dataset] = shipped
        arguments = self._run, self._shipped[task.dataset], pickle.dumps(task)
        future = self._client.submit(_supervise, *arguments, key=f"task-{self._run}-{ticket}")
        self._tickets[future] = ticket
        future.add_done_callback(self._ended.put)

    def wait(self) -> tuple[int, Done | Fault]:
        future = self._ended.get()
        ticket = self._tickets.pop(future)
        try:
            return ticket, future.result()
        except Exception as error:
            return ticket, Fault("", Watch().failure(error))

    def close(self) -> None:
        if self._client.status == "running":
            self._client.cancel([*self._tickets])
            self._client.unregister_worker_plugin(self._run)
        self._client.close()


def _supervise(run: str, pickled_job: bytes, pickled_task: bytes) -> Done | Fault:
    """Run a task on a Dask worker, in a supervised process that this thread keeps."""
    task, key = pickle.loads(pickled_task), (run, threading.get_ident())
    dataset, pool = _pools.get(key, (None, None))
    if pool is None or dataset != task.dataset:
        if pool:
            pool.close()
        pool = Pool(pickle.loads(pickled_job).setup, 1, "forkserver")
        _pools[key] = task.dataset, pool
    with _starting:
        pool.submit(0, task)
    return pool.wait()[1]


class _Cleanup(distributed.WorkerPlugin):  # type: ignore[misc]
    def __init__(self, run: str) -> None:
        self.name = run

    def teardown(self, worker: object) -> None:
        for key in [key for key in _pools if key[0] == self.name]:
            _pools.pop(key)[1].close()
