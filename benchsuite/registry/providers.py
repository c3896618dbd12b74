"""Importing the modules that provide plugins: entry points and single files."""

import faulthandler
import hashlib
import inspect
import multiprocessing
import os
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from benchsuite.core import processes
from benchsuite.core.errors import InputError
from benchsuite.registry.plugin import Provider

_imported_by_files: list[str] = []

Loader = Callable[[], tuple[object, Provider]]


def find_providers(files: Sequence[Path]) -> Iterator[tuple[str, Loader]]:
    """Yield each provider's name, and a function that imports it."""
    for point, name, version in _installed():
        load = partial(_load_entry_point, point, name, version)
        is_proven = name == "benchsuite" or point.module in sys.modules
        yield name, load if is_proven else partial(load_after_trial, load, point.value)
    for path in {path.resolve(): path for path in files}.values():
        if not path.is_file():
            raise InputError(f"There is no plugin file {str(path)!r}.")
        source = path.resolve(), path.stat().st_mtime_ns, path.stat().st_size
        yield str(path), partial(load_after_trial, partial(_load_file, path), source)


@cache
def _installed() -> list[tuple[EntryPoint, str, str]]:
    points = entry_points(group="benchsuite")
    metadata = {dist: dist.metadata for dist in {point.dist for point in points} if dist}
    found = [(p, metadata[p.dist]["Name"], metadata[p.dist]["Version"]) for p in points if p.dist]
    return sorted(found, key=lambda item: (item[1] != "benchsuite", item[1]))


def _load_entry_point(point: EntryPoint, name: str, version: str) -> tuple[object, Provider]:
    module = point.load()
    package = sys.modules[point.module.partition(".")[0]]
    sources = getattr(package, "__path__", None) or [inspect.getfile(package)]
    return module, Provider(name, version, tuple(map(Path, sources)))


def _load_file(path: Path) -> tuple[object, Provider]:
    """Run a plugin file as a module, and note the neighbours that it imports."""
    import cloudpickle

    location = path.resolve()
    module = ModuleType(f"benchsuite_file_{hashlib.sha256(bytes(location)).hexdigest()[:12]}")
    module.__file__ = str(location)
    # Another file's neighbour may have the same name, and this one's may have been edited.
    while _imported_by_files:
        sys.modules.pop(_imported_by_files.pop(), None)
    known = {name.partition(".")[0] for name in sys.modules}
    sys.modules[module.__name__] = module
    sys.path.append(str(location.parent))
    wrote_bytecode = sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # cached bytecode misses an edit made within the same second
    try:
        exec(compile(location.read_bytes(), location, "exec"), vars(module))
    finally:
        sys.path.remove(str(location.parent))
        sys.dont_write_bytecode = wrote_bytecode
        new = [name for name in [*sys.modules] if name.partition(".")[0] not in known]
        _imported_by_files.extend(name for name in new if _lies_in(location.parent, name))
    used = {getattr(inspect.getmodule(value), "__name__", "") for value in vars(module).values()}
    earlier = [name for name in used if "." not in name and _lies_in(location.parent, name)]
    modules = {module, *(sys.modules[name] for name in (*_imported_by_files, *earlier))}
    sources = {
        Path(inspect.getfile(each)): each for each in modules if getattr(each, "__file__", None)
    }
    for each in sources.values():
        # A worker on another machine cannot import these, so they travel with the job.
        cloudpickle.register_pickle_by_value(each)
    return module, Provider(path.name, sources=tuple(sorted(sources)))


def _lies_in(folder: Path, name: str) -> bool:
    """Tell whether a module is a file in the folder, or part of a package there."""
    top = name.partition(".")[0]
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    return top != "benchsuite" and (file == folder / f"{top}.py" or folder / top in file.parents)


_Loaded = TypeVar("_Loaded", bound=tuple[object, Any])
_survived: set[Hashable] = set()


def load_after_trial(load: Callable[[], _Loaded], source: Hashable) -> _Loaded:
    """Import a plugin, first in a throwaway process, since a crash cannot be caught in this one.

    `load` returns the plugin's module first. It is tried once for each `source`.
    """
    if source not in _survived:
        _require_survival(load)
        _survived.add(source)
    with processes.no_return_from_forks():
        return load()


def _require_survival(load: Callable[[], _Loaded]) -> None:
    ours, theirs = multiprocessing.Pipe()
    with ours, theirs:
        process = processes.start(processes.start_method(), _try, load, theirs)
        try:
            # Polled, since a child of the plugin's can keep the process's pipes open.
            while process.is_alive():
                process.join(0.05)
        finally:
            processes.kill_group(process)
        steps = []
        while ours.poll():
            steps.append(ours.recv())
    if steps == ["started"]:
        ending = processes.how_it_ended(process.exitcode or 0)
        raise ImportError(f"the process that imported it {ending}")


def _try(load: Callable[[], _Loaded], connection: Connection) -> None:
    """Import and call the hooks in silence. The real import prints, and reports any error."""
    os.setpgid(0, 0)
    faulthandler.disable()
    silence = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(silence, stream)
    sys.stdout = sys.stderr = os.fdopen(silence, "w")  # a notebook has replaced these
    connection.send("started")
    with suppress(BaseException), processes.no_return_from_forks():
        module = load()[0]
        for name in dir(module):
            if name.startswith("benchsuite_"):
                getattr(module, name)()
    connection.send("finished")
    os._exit(0)
