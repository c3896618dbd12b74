"""Starting processes: by a fork, which takes milliseconds, wherever that cannot hang.

A fork copies a library's pool of threads without the threads, so work that is handed to it waits
for ever. A spawned process starts afresh, which takes a good part of a second.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, TypeVar

# No plugin waits on these: allocators, and the plumbing of notebooks, debuggers and pytest-xdist.
_HARMLESS_THREAD_NAMES = ("jemalloc_bg", "ZMQbg/")
_HARMLESS_PACKAGES = {"ipykernel", "IPython", "debugpy", "pydevd", "execnet", "tqdm"}
_fork_safe_threads: set[str] = set()
_Outcome = TypeVar("_Outcome")
_MOST_PROCESSES = 8


def start_method(runs_outside_code: bool = True) -> str:
    """Choose between a fork and a spawn. Only outside code would use unknown threads."""
    if sys.platform != "linux" or _numba_has_threads():
        return "spawn"
    if runs_outside_code and _has_unknown_threads():
        # OpenBLAS retires its threads at a fork, so whatever outlives one belongs to another.
        with _no_fork_warning():
            child = os.fork()
        if not child:
            os._exit(0)
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
        if _has_unknown_threads():
            return "spawn"
    return "fork"


@contextmanager
def fork_safe_threads() -> Iterator[None]:
    """Wrap a call to a library that mends its own threads after a fork, as pyarrow does."""
    before = _native_threads()
    try:
        yield
    finally:
        _fork_safe_threads.update(_native_threads().keys() - before.keys())


def start(method: str, target: Callable[..., None], *arguments: Any) -> BaseProcess:
    """Start a process that does not rerun the user's script."""
    context: Any = multiprocessing.get_context(method)
    process: BaseProcess = context.Process(target=target, args=arguments, daemon=False)
    main, parent = sys.modules["__main__"], multiprocessing.current_process()
    was_daemon = parent.daemon
    try:
        if method != "fork":  # the child would rerun the user's script, and needs nothing from it
            sys.modules["__main__"] = ModuleType("__main__")
        parent.daemon = False  # a daemon, such as a Dask worker, is barred from having children
        with _no_fork_warning():
            process.start()
    finally:
        sys.modules["__main__"], parent.daemon = main, was_daemon
    return process


def kill_group(process: BaseProcess) -> None:
    """End a process that leads a group, with the children that are still in it."""
    process.kill()
    assert process.pid
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def how_it_ended(exit_code: int) -> str:
    """Say how a process ended, from its exit code."""
    if exit_code < 0:
        return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"exited with status {exit_code}"


@contextmanager
def no_return_from_forks() -> Iterator[None]:
    """Wrap a plugin's code, so that a child which it forks ends there and does not do our work."""
    parent, status = os.getpid(), 0
    try:
        yield
    except BaseException as error:
        code = error.code if isinstance(error, SystemExit) else 1
        status = code if isinstance(code, int) else int(code is not None)
        raise
    finally:
        if os.getpid() != parent:
            os._exit(status)


@contextmanager
def _no_fork_warning() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This process .* is multi-threaded")
        yield


def _numba_has_threads() -> bool:
    if "numba" in sys.modules:
        with suppress(ValueError):  # no parallel function has run
            return bool(sys.modules["numba"].threading_layer())
    return False


def _has_unknown_threads() -> bool:
    suspects = [
        thread
        for thread, name in _native_threads().items()
        if thread not in _fork_safe_threads and not name.startswith(_HARMLESS_THREAD_NAMES)
    ]
    n_harmless = sum(
        thread == threading.get_ident() or _is_harmless(frame)
        for thread, frame in sys._current_frames().items()
    )
    return len(suspects) > n_harmless


def _is_harmless(innermost: FrameType) -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(innermost))
    return any(module.partition(".")[0] in _HARMLESS_PACKAGES for module in modules)


def _native_threads() -> dict[str, str]:
    """Give each thread's name by its id, or nothing where the system is not Linux."""
    threads = {}
    for path in Path("/proc/self/task").glob("*"):
        with suppress(OSError):  # it has just ended
            threads[path.name] = (path / "comm").read_text(errors="replace")
    return threads


def on_all_cores(
    tasks: Sequence[Callable[[], _Outcome]], jobs: int | None = None
) -> list[_Outcome]:
    """Call each task, and return their outcomes in order. Put the longest tasks first.

    Up to `jobs` processes take them in turn: this one, and forks that inherit its data and need no
    copy. A task's error is raised here.
    """
    from joblib import cpu_count

    n_forks = min(jobs or cpu_count(), _MOST_PROCESSES, len(tasks)) - 1
    if n_forks < 1 or start_method(runs_outside_code=False) != "fork":
        return [task() for task in tasks]
    n_taken = multiprocessing.get_context("fork").Value("i", 0)

    def work() -> dict[int, _Outcome]:
        outcomes: dict[int, _Outcome] = {}
        while True:
            with n_taken.get_lock():
                place = n_taken.value
                n_taken.value += 1
            if place >= len(tasks):
                return outcomes
            outcomes[place] = tasks[place]()

    def work_in_fork(reader: Connection, writer: Connection) -> None:
        reader.close()  # or it would wait for ever to write, should the parent be killed
        with suppress(KeyboardInterrupt, BrokenPipeError):
            try:
                writer.send(work())
            except BaseException as error:
                writer.send(error)

    forks = {}
    # A collection would visit every record of the run, and so make each fork copy them all.
    gc.freeze()
    try:
        for _ in range(n_forks):
            reader, writer = multiprocessing.Pipe(duplex=False)
            with writer:
                forks[reader] = start("fork", work_in_fork, reader, writer)
        done = work()
        for reader in forks:
            try:
                delivered = reader.recv()
            except EOFError:
                raise ChildProcessError(
                    "A process died while writing the report. Try `benchsuite report` again."
                ) from None
            if isinstance(delivered, BaseException):
                raise delivered
            done |= delivered
    finally:
        gc.unfreeze()
        for reader, fork in forks.items():
            fork.kill()
            fork.join()
            reader.close()
    return [done[place] for place in range(len(tasks))]
