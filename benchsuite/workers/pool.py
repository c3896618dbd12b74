"""Worker processes that can crash or hang at no cost to each other, and how many to start."""

import ctypes
import multiprocessing
import os
import pickle
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import dropwhile, takewhile
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, cast

from threadpoolctl import threadpool_limits

from benchsuite.core import processes
from benchsuite.core.errors import InputError
from benchsuite.core.kernel import announce_compile, on_compile, preload
from benchsuite.core.progress import Progress
from benchsuite.core.records import Failure
from benchsuite.core.watch import Watch, is_harness
from benchsuite.workers.tasks import Done, Fault, WorkerSetup, pickled
from benchsuite.workers.worker import COMPILING, LOG, SEPARATOR, Packed, serve

Stages = Callable[[Watch], Iterator[Any]]
_kernels_in_use: list[bytes] = []
_WORKER_FOOTPRINT = 4  # times the matrix


class Pool:
    """Worker processes. They start when first needed, and one that dies is replaced."""

    def __init__(self, setup: WorkerSetup, size: int, start_method: str | None = None) -> None:
        self.size, self._timeout = size, setup.timeout
        self._start_method = start_method or processes.start_method(setup.runs_outside_code)
        self._setup = setup if self._start_method == "fork" else Packed(setup)
        self._limits = ExitStack()
        if self._setup is setup:
            preload(_kernels_in_use)
            # Set after a fork, the limit would first start BLAS threads that spin for a while.
            self._limits.enter_context(threadpool_limits(1))
        _kernels_in_use.clear()
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, int] = {}

    def submit(self, ticket: int, task: object) -> None:
        """Hand a task to an idle worker, or to a new one."""
        worker = self._idle.pop() if self._idle else _Worker(self._start_method, self._setup)
        self._busy[worker] = ticket
        with suppress(ConnectionError):  # `wait` reports the death
            worker.connection.send(task)

    def wait(self) -> tuple[int, Done | Fault]:
        """Wait for any task to end, and give its ticket and its reply."""
        while True:
            # Polled as well, since a plugin's child can keep a dead worker's pipe open.
            ready = wait([worker.connection for worker in self._busy], timeout=0.2)
            for worker in self._busy:
                has_news = worker.connection in ready or not worker.process.is_alive()
                if has_news and (reply := self._hear(worker)):
                    return self._busy.pop(worker), reply

    def _hear(self, worker: "_Worker") -> Done | Fault | None:
        message = worker.receive()
        if message is None:
            fault = worker.cause_of_death(self._timeout)
            worker.stop()
            return fault
        if message == COMPILING:
            announce_compile()
            return None
        reply, kernels = message
        _kernels_in_use.extend(kernels)
        self._idle.append(worker)
        return cast(Done | Fault, reply)

    def close(self) -> None:
        """End every worker."""
        workers = {*self._idle, *self._busy}
        self._idle, self._busy = [], {}
        for worker in workers:
            processes.kill_group(worker.process)
        for worker in workers:
            worker.stop()
        self._limits.close()


@contextmanager
def supervised(
    stages: Stages, timeout: float | None, progress: Progress
) -> Iterator[Callable[[], Any]]:
    """Run a generator in a worker, and give a function that fetches its next value.

    The worker computes each value while the last one is in use. The generator wraps its calls to
    plugins in `watch.calling`, and `timeout` limits each of those. Any fault becomes an
    `InputError` that names the plugin.
    """
    try:
        pool = Pool(WorkerSetup(partial(_begin_stages, stages), timeout, runs_outside_code=True), 1)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The method cannot be sent to a worker: {error}") from error

    def fetch() -> Any:
        _, reply = pool.wait()
        if isinstance(reply, Fault):
            failure = reply.failure
            culprit = failure.plugin or "The harness"
            raise InputError(f"{culprit} failed: {failure.message}\n{failure.traceback}".rstrip())
        pool.submit(0, None)
        if isinstance(value := pickle.loads(reply.value), InputError):
            raise value
        return value

    with on_compile(progress.compiling), closing(pool):
        pool.submit(0, None)
        yield fetch


def _begin_stages(stages: Stages, watch: Watch) -> Callable[[Any], Done | Fault]:
    """Make the function that replies to each task with a generator's next value."""
    values = stages(watch)

    def reply(_: object) -> Done | Fault:
        try:
            return Done(pickled(next(values, None)), {})
        except InputError as error:
            return Done(pickled(error), {})
        except (Exception, SystemExit) as error:
            return Fault("", watch.failure(error))

    return reply


class _Worker:
    """One process, as its supervisor sees it."""

    def __init__(self, start_method: str, setup: WorkerSetup | Packed) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self._activity: Any = multiprocessing.RawArray(ctypes.c_char, 4000)
        self._scratch = Path(tempfile.mkdtemp(prefix="benchsuite-"))
        with theirs:
            arguments = setup, theirs, self._activity, self._scratch
            self.process = processes.start(start_method, serve, *arguments)

    def receive(self) -> Any:
        """Give the next message, or None if the worker has died."""
        with suppress(EOFError, OSError):
            return self.connection.recv() if self.connection.poll() else None
        return None

    def cause_of_death(self, timeout: float | None) -> Fault:
        """Work out whose call ended the process, and how."""
        self.process.join(5)
        names = self._activity.value.decode(errors="replace").split(SEPARATOR)
        method, fold, plugin = names if len(names) == 3 else ("", "", "")
        log = self._scratch / LOG
        stack = log.read_text(errors="replace") if log.exists() else ""
        if timed_out := stack.startswith("Timeout ("):
            message = f"one call ran past the time-out of {timeout:g} s"
        else:
            message = f"the worker {processes.how_it_ended(self.process.exitcode or 0)}"
        failure = Failure(
            status="timeout" if timed_out else "failed",
            plugin=plugin,
            fold=fold,
            message=message,
            traceback=_plugin_frames(stack),
        )
        return Fault(method, failure)

    def stop(self) -> None:
        processes.kill_group(self.process)
        self.process.join()
        self.process.close()
        self.connection.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _plugin_frames(dump: str) -> str:
    """Cut faulthandler's dump, innermost frame first, where the harness made the call."""
    python_stacks = dump.partition("C stack trace")[0]  # which Python 3.14 and later append
    main_thread = python_stacks.rpartition("(most recent call first):\n")[2]
    frames = [line for line in main_thread.splitlines() if line.startswith("  File")]
    own = list(takewhile(lambda frame: not is_harness(frame), dropwhile(is_harness, frames)))
    return "\n".join(["Traceback (most recent call first):", *own, ""]) if own else ""


def default_jobs(largest_matrix_bytes: int) -> int:
    """Count a worker for each core, unless their copies of the data would exhaust the memory."""
    from joblib import cpu_count

    room = memory_limit() // (_WORKER_FOOTPRINT * max(largest_matrix_bytes, 1))
    return max(1, min(int(cpu_count()), _slurm_cores() or room, room))


def memory_limit(root: Path = Path("/")) -> int:
    """Give the bytes that this process may use. Dask's function misses a SLURM job's cgroup."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if megabytes := _slurm_megabytes():
        limits.append(megabytes * 2**20)
    for file in _limit_files(root):
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(file.read_text()))
    return min(limits)


def _slurm_cores() -> int:
    """Read a job's cores. By default SLURM does not confine a job, and only tells it."""
    return _slurm_number("SLURM_CPUS_PER_TASK") or _slurm_number("SLURM_CPUS_ON_NODE")


def _slurm_megabytes() -> int:
    for_cores = _slurm_number("SLURM_MEM_PER_CPU") * _slurm_cores()
    return _slurm_number("SLURM_MEM_PER_NODE") or for_cores


def _slurm_number(variable: str) -> int:
    """Read a variable. 0 stands for no limit, as it does in `--mem=0`."""
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() else 0


def _limit_files(root: Path) -> list[Path]:
    """List the memory limits of this process's cgroup and those above it, in versions 1 and 2."""
    membership, files = root / "proc/self/cgroup", []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, own = line.split(":", 2)
        for group in (Path(own.lstrip("/")), *Path(own.lstrip("/")).parents):
            if not controllers:
                files.append(root / "sys/fs/cgroup" / group / "memory.max")
            elif "memory" in controllers.split(","):
                files.append(root / "sys/fs/cgroup/memory" / group / "memory.limit_in_bytes")
    return files
