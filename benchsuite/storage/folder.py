"""The results folder: run.json, and one file for each dataset and each finished result."""

import gzip
import hashlib
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from benchsuite.core.errors import InputError
from benchsuite.core.files import write_atomically, writing
from benchsuite.core.protocol import Protocol
from benchsuite.core.records import FORMAT, DatasetInfo, Manifest, MethodResult, Run
from benchsuite.storage import migrations, references

MANIFEST = "run.json"
_DATASETS, _RESULTS = "cohorts", "rows"
_Record = TypeVar("_Record")


class DamagedError(InputError):
    """A file is missing or cannot be decoded. Resuming the run writes it again."""


class _Origin(msgspec.Struct, kw_only=True):
    """What a result was computed from, so that a file copied from another run is noticed."""

    digest: str
    protocol: Protocol
    plugins: str  # a hash of `Manifest.plugins`
    seeds: list[int]

    @classmethod
    def of(cls, result: MethodResult, manifest: Manifest) -> "_Origin":
        plugins = hashlib.sha256(msgspec.json.encode(manifest.plugins, order="sorted"))
        return cls(
            digest=manifest.datasets[result.dataset],
            protocol=manifest.protocol,
            plugins=plugins.hexdigest()[:16],
            seeds=[repeat.seed for repeat in result.repeats],
        )

    def require_same(self, stored: "_Origin | None") -> None:
        """Raise ValueError if a stored result comes from another run."""
        if stored is None:
            raise ValueError("it was made by an older benchsuite")
        if stored.digest != self.digest:
            raise ValueError("it was computed from other data")
        if stored.protocol != self.protocol:
            raise ValueError("it was computed under another protocol")
        if stored.plugins != self.plugins:
            raise ValueError("it comes from a run with other plugins")
        if stored.seeds != self.seeds:
            raise ValueError(f"it has the seeds {self.seeds}, and should have {stored.seeds}")


class _StoredResult(MethodResult, kw_only=True):
    origin: _Origin | None = None  # format 1 has none


def fresh_folder() -> Path:
    """Make a new, empty folder under the working directory."""
    stamp, parent = time.strftime("%Y%m%d-%H%M%S"), Path("benchsuite-results")
    parent.mkdir(exist_ok=True)
    folder, attempt = parent / stamp, 1
    while True:
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
        attempt += 1
        folder = parent / f"{stamp}-{attempt}"


def require_unused(folder: Path) -> None:
    """Refuse a folder that holds anything, since results are never overwritten."""
    if folder.exists() and not (folder.is_dir() and _holds_nothing(folder)):
        resumable = ", or add --resume to complete it" if (folder / MANIFEST).exists() else ""
        raise InputError(
            f"{str(folder)!r} is in use, and results are never overwritten. "
            f"Choose another --out{resumable}."
        )


def _holds_nothing(folder: Path) -> bool:
    """Tell whether a folder is empty but for hidden files, or a run.json that was cut short."""
    names = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
    if names != [MANIFEST]:
        return not names
    try:
        _read(folder / MANIFEST, object)
    except DamagedError:
        return True
    return False


def create(folder: Path, run: Run) -> None:
    """Start a results folder, with any results that the run has already."""
    path = folder / MANIFEST
    was_left = path.exists()
    require_unused(folder)
    with writing(path):
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("wb" if was_left else "xb") as file:  # exclusive, in case two runs race
            file.write(_manifest_text(run.manifest))
    _write_datasets(folder, run)
    for result in run.results:
        write_result(folder, run.manifest, result)


def resume(folder: Path, run: Run, require_resumable: Callable[[Manifest, Manifest], None]) -> Run:
    """Add to `run` the results that the folder has. Lost and failed ones are left out."""
    if not folder.is_dir() or _holds_nothing(folder):
        create(folder, run)
        return run
    try:
        manifest = _read_manifest(folder)
    except DamagedError:
        if not (folder / _DATASETS).is_dir():
            require_unused(folder)
        manifest = run.manifest  # each result still has to prove that it is from this run
    if manifest.format != FORMAT:
        raise InputError(
            f"Cannot resume {str(folder)!r}: an older benchsuite made it, and its results are "
            "never rewritten. `benchsuite report` still reads it. Choose another --out."
        )
    require_resumable(manifest, run.manifest)
    resumed = replace(run, manifest=manifest, results=[])
    for dataset, method in product(manifest.datasets, manifest.methods):
        with suppress(DamagedError):
            result = _read_result(folder, manifest, run.datasets[dataset], method)
            if not result.failure:
                resumed.results.append(result)
    write_atomically(folder / MANIFEST, _manifest_text(manifest))
    _write_datasets(folder, resumed)
    return resumed


def write_result(folder: Path, manifest: Manifest, result: MethodResult) -> None:
    """Store one result, with a note of what it was computed from."""
    stored = _StoredResult(**asdict(result), origin=_Origin.of(result, manifest))
    _write(_path(folder / _RESULTS, result.dataset, result.method), stored)


def read_run(folder: Path) -> Run:
    """Read a results folder of any format, or a reference. Stray files are ignored."""
    if (folder / references.MANIFEST).is_file():
        return references.read_reference(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{str(folder)!r} is not a results folder: it has no {MANIFEST}.")
    manifest = _read_manifest(folder)
    run = Run(manifest=manifest, datasets={}, results=[])
    for name in manifest.datasets:
        finished = [m for m in manifest.methods if _path(folder / _RESULTS, name, m).exists()]
        if finished or _path(folder / _DATASETS, name).exists():
            run.datasets[name] = dataset = _read_dataset(folder, manifest, name)
            run.results += [_read_result(folder, manifest, dataset, method) for method in finished]
    return migrations.upgraded_run(run)


def is_current(folder: Path) -> bool:
    """Tell whether a folder holds a run in today's format, so that its reports may be rewritten."""
    return (folder / MANIFEST).is_file() and _read_manifest(folder).format == FORMAT


def in_order(run: Run) -> Run:
    """Keep the datasets and results that the manifest names, in its order."""
    results = {(result.dataset, result.method): result for result in run.results}
    datasets, methods = run.manifest.datasets, run.manifest.methods
    return Run(
        manifest=run.manifest,
        datasets={name: run.datasets[name] for name in datasets if name in run.datasets},
        results=[results[key] for key in product(datasets, methods) if key in results],
    )


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    found = _read(path, dict).get("format")
    if found not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} has format {found}, and this benchsuite reads formats up to {FORMAT}. "
            "Upgrade it."
        )
    return _read(path, Manifest, migrations.upgraded_manifest)


def _read_dataset(folder: Path, manifest: Manifest, name: str) -> DatasetInfo:
    path = _path(folder / _DATASETS, name)
    dataset = _read(path, DatasetInfo)
    if (dataset.name, dataset.digest) != (name, manifest.datasets[name]):
        raise InputError(
            f"{path} describes other data than this run's {name!r}. "
            "Repeat the run with --resume to write it again."
        )
    return dataset


def _read_result(
    folder: Path, manifest: Manifest, dataset: DatasetInfo, method: str
) -> MethodResult:
    path = _path(folder / _RESULTS, dataset.name, method)
    upgrade = None
    if manifest.format < FORMAT:
        stored = _read(_path(folder / _DATASETS, dataset.name), dict)
        upgrade = partial(migrations.upgraded_result, dataset=stored, protocol=manifest.protocol)
    fields = asdict(_read(path, _StoredResult, upgrade))
    origin = fields.pop("origin")
    result = MethodResult(**fields)
    try:
        dataset.require_whole(result, method)
        if origin or manifest.format > 1:
            _Origin.of(result, manifest).require_same(origin)
    except ValueError as flaw:
        raise InputError(
            f"{path} is not the result of {method!r} on {dataset.name!r}: {flaw}. "
            "Delete that file; --resume then computes it again."
        ) from None
    return result


def _manifest_text(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"


def _write_datasets(folder: Path, run: Run) -> None:
    for dataset in run.datasets.values():
        _write(_path(folder / _DATASETS, dataset.name), dataset)


def _path(folder: Path, *names: str) -> Path:
    # Named by a hash, since datasets and methods can be called anything.
    return folder / f"{hashlib.sha256(msgspec.json.encode(names)).hexdigest()[:16]}.json.gz"


def _write(path: Path, record: object) -> None:
    write_atomically(path, gzip.compress(msgspec.json.encode(record), compresslevel=3, mtime=0))


def _read(path: Path, kind: type[_Record], upgrade: Callable[[Any], Any] | None = None) -> _Record:
    try:
        data = path.read_bytes()
        fields = msgspec.json.decode(gzip.decompress(data) if path.suffix == ".gz" else data)
        return msgspec.convert(upgrade(fields) if upgrade else fields, kind)
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise DamagedError(
            f"{path} is damaged or missing ({getattr(error, 'strerror', None) or error}). "
            "Repeat the run with --resume to write it again."
        ) from None
