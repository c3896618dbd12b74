"""Writing files and folders so that no reader ever sees half of one."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchsuite.core.errors import InputError

_OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class WriteError(InputError, OSError):
    """A file could not be written. The message names it."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the path in an error, which the system does not do for a full disk."""
    try:
        yield
    except OSError as error:
        advice = " Free some space, and try again."
        raise WriteError(
            f"Cannot write {str(path)!r}: {error.strerror or error}."
            + (advice if error.errno in _OUT_OF_SPACE else "")
        ) from None


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file aside, and rename it into place."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Build a folder aside, and move it into place only when it is whole.

    The place must be free, or an empty folder. So an interrupted write leaves nothing in the way.
    """
    folder = folder.resolve()
    partial = folder.with_name(f".{folder.name}.{os.getpid()}.partial")
    try:
        with writing(folder):
            partial.mkdir(parents=True)
        yield partial
        with writing(folder):
            if not folder.exists():
                partial.rename(folder)
            else:  # it may be the working directory, or hold hidden files
                for path in partial.iterdir():
                    path.rename(folder / path.name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
