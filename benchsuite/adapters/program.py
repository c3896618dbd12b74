"""An external program as a biclusterer."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchsuite.adapters import SEED_LIMIT, Biclusterer, declare, with_output
from benchsuite.core.arrays import Matrix
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.errors import InputError
from benchsuite.core.processes import how_it_ended


def from_program(
    command: Sequence[str | os.PathLike[str]],
    parameters: Mapping[str, Any] | None = None,
    *,
    description: str = "An external program.",
) -> Biclusterer:
    """Make a biclusterer that runs `command MATRIX OUTPUT SEED name=value...`, without a shell.

    MATRIX is tab-separated, samples x genes. For each bicluster the program writes two lines of
    flags to OUTPUT, such as `genes 1 0 1` and `samples 0 1`.
    `parameters` maps names to defaults.

    Example:
        >>> script = '{ echo genes 1 0 1; echo samples 0 1; } > "$2"'
        >>> fixed = benchsuite.from_program(["sh", "-c", script, "sh"])
        >>> fixed(np.ones((2, 3)), rng=np.random.default_rng(0))
        [Bicluster(genes=array([0, 2]), samples=array([1]))]
    """
    if isinstance(command, str | os.PathLike) or not command:
        raise InputError(
            f"from_program needs a list of arguments such as ['Rscript', 'my.R'], not {command!r}."
        )
    words = [os.fspath(word) for word in command]

    def run(X: Matrix, rng: np.random.Generator, **chosen: Any) -> list[Bicluster]:
        with tempfile.TemporaryDirectory(prefix="benchsuite-") as folder:
            matrix, output = Path(folder, "matrix.tsv"), Path(folder, "biclusters.txt")
            np.savetxt(matrix, X, fmt="%.17g", delimiter="\t")
            arguments = [str(matrix), str(output), str(rng.integers(SEED_LIMIT))]
            arguments += [f"{name}={_as_text(value)}" for name, value in chosen.items()]
            _execute(words, arguments, output)
            return _parse(output.read_text(encoding="utf-8-sig", errors="replace"), *X.shape)

    biclusterer = declare(run, Path(words[0]).stem, description, parameters or {}, seeded=True)
    vars(biclusterer)["command"] = words  # so that --resume notices an edited script
    return biclusterer


def _as_text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _execute(command: list[str], arguments: list[str], output: Path) -> None:
    # The child stays in our process group, so that a time-out which kills the group ends it too.
    try:
        child = subprocess.run(
            command + arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            errors="replace",
        )
    except OSError as error:
        raise RuntimeError(f"cannot start {command[0]!r}: {error.strerror}") from None
    if child.returncode:
        fault = how_it_ended(child.returncode)
    elif not output.exists():
        fault = "wrote no output file (to report no bicluster, write an empty one)"
    else:
        return
    raise RuntimeError(with_output(f"{shlex.join(command)} {fault}", child.stderr))


def _parse(text: str, n_samples: int, n_genes: int) -> list[Bicluster]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    genes = [_flags(*line, "genes", n_genes) for line in lines[::2]]
    samples = [_flags(*line, "samples", n_samples) for line in lines[1::2]]
    if len(samples) < len(genes):
        raise _bad_line(lines[-1][0], "no 'samples' line follows it")
    return [bicluster for bicluster in map(Bicluster, genes, samples) if bicluster]


def _flags(number: int, line: str, axis: str, size: int) -> NDArray[np.bool_]:
    # Flags rather than indices: R counts from 1 and C from 0, and a mix-up would pass unnoticed.
    label, *flags = line.split()
    if label != axis:
        raise _bad_line(number, f"it must start with {axis!r}, not {label[:20]!r}")
    if bad := next((flag for flag in flags if flag not in ("0", "1")), None):
        raise _bad_line(number, f"write 0 or 1 for each of the {size} {axis}, not {bad[:20]!r}")
    if len(flags) != size:
        raise _bad_line(
            number, f"it has {len(flags)} flags for {size} {axis} (the matrix is samples x genes)"
        )
    return np.array([flag == "1" for flag in flags])


def _bad_line(number: int, fault: str) -> ValueError:
    return ValueError(f"line {number} of the program's output: {fault}")
