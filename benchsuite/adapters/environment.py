"""A Python function from another virtual environment as a biclusterer."""

import multiprocessing
import os
import pickle
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Any

import numpy as np

from benchsuite.adapters import SEED_LIMIT, Biclusterer, declare, with_output
from benchsuite.adapters.environment_server import PICKLE_PROTOCOL
from benchsuite.core.arrays import Matrix
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.errors import InputError
from benchsuite.core.processes import how_it_ended

_SERVER = Path(__file__).with_name("environment_server.py")
_SECONDS_TO_EXIT = 2


def from_environment(
    python: str | os.PathLike[str],
    script: str | os.PathLike[str],
    function: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    description: str = "A function from another environment.",
) -> Biclusterer:
    """Make a biclusterer of the named function of `script`, run by the interpreter `python`.

    The function gets X (samples x genes), its parameters, and `seed` if it takes one. It returns a
    `(genes, samples)` pair for each bicluster. `parameters` maps names to defaults.

    Example:
        >>> import sys
        >>> _ = Path("theirs.py").write_text("def find(X, low): return [(X[0] > low, [0])]")
        >>> find = benchsuite.from_environment(sys.executable, "theirs.py", "find", {"low": 0.5})
        >>> find(np.eye(2), rng=np.random.default_rng(0))
        [Bicluster(genes=array([0]), samples=array([0]))]
    """
    if not isinstance(function, str):
        raise InputError(f"from_environment needs the function's name, not {function!r}.")
    if reserved := {"X", "rng", "seed"}.intersection(parameters or {}):
        raise InputError(f"{min(reserved)!r} cannot be a parameter: the run supplies it.")
    # Links are not followed: a virtual environment's interpreter is a link that leads out of it.
    python, script = (Path(shutil.which(python) or python).absolute(), Path(script).absolute())
    command = [str(python), str(script), function]
    servers = _Servers()

    def run(X: Matrix, rng: np.random.Generator, **chosen: Any) -> list[Bicluster]:
        # Drawing from `rng` asks the run for repeats, so that waits until the seed has been used.
        seed = int(deepcopy(rng).integers(SEED_LIMIT))
        pairs, used_seed = servers.current(*command).call(X, seed, chosen)
        if used_seed:
            rng.integers(SEED_LIMIT)
        return [bicluster for pair in pairs if (bicluster := Bicluster(*pair))]

    biclusterer = declare(run, function, description, parameters or {}, seeded=True)
    vars(biclusterer)["command"] = command  # so that --resume notices an edited script
    return biclusterer


class _Servers(threading.local):
    """One server for each process and thread that calls, started on first use."""

    _server: "_Server | None" = None

    def current(self, python: str, script: str, function: str) -> "_Server":
        if self._server is None or not self._server.is_usable():
            self._server = _Server(python, script, function)
        return self._server

    def __reduce__(self) -> tuple[Any, ...]:
        return _Servers, ()  # a copy starts its own


class _Server:
    """A running environment_server.py."""

    def __init__(self, python: str, script: str, function: str) -> None:
        if not shutil.which(python):
            raise InputError(f"{python} is not an interpreter: give one such as venv/bin/python.")
        self._name, self._owner = f"{function} in {script}", os.getpid()
        self._connection, theirs = multiprocessing.Pipe()
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  (_stop closes it)
        with theirs:
            # It stays in our process group, so that a time-out which kills the group ends it too.
            self._process = subprocess.Popen(
                [python, "-u", _SERVER, str(theirs.fileno()), script, function],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                env=_variables(),
            )
        weakref.finalize(self, _stop, self._owner, self._process, self._connection, self._output)

    def is_usable(self) -> bool:
        """Tell whether it is still running, and was started by this very process."""
        return self._owner == os.getpid() and self._process.poll() is None

    def call(self, X: Matrix, seed: int, parameters: dict[str, Any]) -> tuple[list[Any], bool]:
        """Give the function's (genes, samples) pairs, and whether they depend on the seed."""
        request = X.shape, np.asarray(X, dtype=float).tobytes(), seed, _plain(parameters)
        self._output.seek(0)
        self._output.truncate()
        try:
            reply = self._exchange(pickle.dumps(request, PICKLE_PROTOCOL))
        except (EOFError, ConnectionError):
            ending = how_it_ended(self._process.wait())
            self._output.seek(0)
            output = self._output.read().decode(errors="replace")
            raise RuntimeError(with_output(f"{self._name} {ending}", output)) from None
        except BaseException:  # after Ctrl-C, this call's reply would be taken for the next one's
            self._process.kill()
            self._process.wait()
            raise
        if "error" in reply:
            error = RuntimeError(reply["error"])
            error.add_note(f"In the other environment:\n{reply['traceback']}")
            raise error
        return reply["pairs"], reply["used_seed"]

    def _exchange(self, request: bytes) -> Any:
        self._connection.send_bytes(request)
        # Polled, since a child of the function can keep a dead server's connection open.
        while not self._connection.poll(0.2):
            if self._process.poll() is not None:
                raise EOFError
        return pickle.loads(self._connection.recv_bytes())


def _variables() -> dict[str, str]:
    """Copy our environment variables, but for those that would mix the two Pythons."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    # With a fixed hash seed, sets of strings have the same order in every worker.
    return kept | {"PYTHONHASHSEED": "0", "PYTHONFAULTHANDLER": "1"}


def _plain(value: Any) -> Any:
    """Replace NumPy's types, which NumPy 1 cannot unpickle from NumPy 2."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _stop(
    owner: int, process: subprocess.Popen[bytes], connection: Connection, output: IO[bytes]
) -> None:
    if os.getpid() == owner:
        # Asked first, so that it can end any processes of its own.
        with suppress(ConnectionError, subprocess.TimeoutExpired):
            connection.send_bytes(b"")
            process.wait(_SECONDS_TO_EXIT)
        process.kill()
        process.wait()
    connection.close()
    output.close()
