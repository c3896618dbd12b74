"""The inside of a worker process."""

import ctypes
import faulthandler
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Any

from threadpoolctl import threadpool_limits

from benchsuite.core.kernel import newly_loaded, on_compile
from benchsuite.core.watch import Watch
from benchsuite.workers.tasks import WorkerSetup, pickled

LOG = "faults.log"
COMPILING = "compiling"  # a message that can come before a task's reply
SEPARATOR = "\x1f"
_THREAD_LIMITS = (
    *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")),
    "POLARS_MAX_THREADS",
)


class Packed:
    """A setup for processes that are not forked, with its arrays in memory that they all share."""

    def __init__(self, setup: WorkerSetup) -> None:
        buffers: list[pickle.PickleBuffer] = []
        self._pickled = pickled(setup, protocol=5, buffer_callback=buffers.append)
        self._shared = [multiprocessing.RawArray(ctypes.c_char, len(b.raw())) for b in buffers]
        for shared, buffer in zip(self._shared, buffers, strict=True):
            memoryview(shared).cast("B")[:] = buffer.raw()

    def unpack(self) -> WorkerSetup:
        """Make the setup again, in the worker, without copying its arrays."""
        setup: WorkerSetup = pickle.loads(self._pickled, buffers=self._shared)
        return setup


class Clock:
    """Ends the process when a call runs too long, and leaves its stack in `log`.

    Loading a library or compiling a kernel is not a hang, so each starts the count anew.
    """

    def __init__(self, timeout: float, log: IO[str]) -> None:
        self._timeout, self._log = timeout, log
        self._allowance = 0.0  # of the call that is running
        self._lock = threading.Lock()
        threading.Thread(target=self._excuse_loading, daemon=True).start()

    @contextmanager
    def timing(self, call: AbstractContextManager[None], calls: int) -> Iterator[None]:
        """Enter the context of a call, which has the time of so many `calls`."""
        with self._lock:
            self._allowance = self._timeout * calls
            self._restart()
        try:
            with call:
                yield
        finally:
            with self._lock:
                self._allowance = 0.0
                faulthandler.cancel_dump_traceback_later()

    def _restart(self) -> None:
        # faulthandler's timer needs no GIL, so it also ends a loop in compiled code.
        if self._allowance:
            faulthandler.dump_traceback_later(self._allowance, exit=True, file=self._log)

    def _excuse_loading(self) -> None:
        most_modules = len(sys.modules)
        while True:
            time.sleep(min(max(self._timeout / 20, 0.005), 0.1))
            if len(sys.modules) > most_modules or _is_compiling():
                most_modules = max(len(sys.modules), most_modules)
                with self._lock:
                    self._restart()


def _is_compiling() -> bool:
    stack = traceback.walk_stack(sys._current_frames()[threading.main_thread().ident or 0])
    return any(frame.f_globals.get("__name__") == "numba.core.dispatcher" for frame, _ in stack)


class _WorkerWatch(Watch):
    """Times each call, and writes who makes it where the supervisor can read it after a crash."""

    def __init__(self, activity: Any, clock: Clock | None) -> None:
        super().__init__()
        self._activity, self._clock = activity, clock

    def calling(self, plugin: str, calls: int = 1) -> AbstractContextManager[None]:
        names = SEPARATOR.join((self.method, self.fold, plugin))
        self._activity.value = names.encode(errors="replace")[: len(self._activity) - 1]
        call = super().calling(plugin, calls)
        return self._clock.timing(call, calls) if self._clock else call


def serve(
    setup: WorkerSetup | Packed, connection: Connection, activity: Any, scratch: Path
) -> None:
    """Answer tasks until killed. `activity` and the log in `scratch` outlive a crash."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the supervisor decides what Ctrl-C ends
    _guard = _die_with_parent(scratch)
    tempfile.tempdir = os.environ["TMPDIR"] = str(scratch)
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))  # for what is yet to be loaded
    os.dup2(2, 1)  # a plugin's prints must not land in the leaderboard, or in a printed table
    sys.stdout = sys.stderr
    with (scratch / LOG).open("w") as log, on_compile(lambda: connection.send(COMPILING)):
        faulthandler.enable(log, all_threads=False)
        if isinstance(setup, Packed):
            setup = setup.unpack()
            threadpool_limits(1)
        elif setup.runs_outside_code:
            _limit_loaded_numba()
        clock = Clock(setup.timeout, log) if setup.timeout else None
        execute = setup.begin(_WorkerWatch(activity, clock))
        while True:
            reply = execute(connection.recv())
            activity.value = b""
            sys.stdout.flush()
            connection.send((reply, newly_loaded()))


def _die_with_parent(scratch: Path) -> subprocess.Popen[bytes]:
    """Lead a process group that ends, plugins' children too, even if the parent is killed.

    The guard is a process of its own because a thread would starve while a plugin holds the GIL.
    """
    os.setpgid(0, 0)
    parent = multiprocessing.parent_process()
    assert parent is not None
    script = 'read -r _; rm -rf -- "$0"; kill -s KILL 0'
    return subprocess.Popen(["/bin/sh", "-c", script, scratch], stdin=parent.sentinel)


def _limit_loaded_numba() -> None:
    """Hold numba to one thread if the parent had loaded it. Built-in kernels use none."""
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()  # which it refuses to do once its threads have started
        with warnings.catch_warnings(action="ignore"):  # about an old TBB, which it passes over
            numba.set_num_threads(1)
        threadpool_limits(1, "openmp")  # which starting numba's threads has raised
