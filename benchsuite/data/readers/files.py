"""From a path to bytes, lines and a grid of cells, within the limits on size."""

import csv
import gzip
import math
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from statistics import median_high
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit

from benchsuite.core.arrays import evenly_spaced
from benchsuite.core.errors import InputError, listing
from benchsuite.data.readers.names import find_or_refuse

MAX_VALUES = 250_000_000
MAX_LENGTH = 2_000_000  # rows, or columns
MAX_ID = 1_000  # characters; an array of ids is as wide as its longest
MAX_BYTES = 4 * 2**30
_MAX_EXPANSION = 250  # deflate peaks near 1,000, on one repeated byte
_ALWAYS_UNPACKED = 32 * 2**20
NUL = "\0"  # stands for a delimiter inside a cell


@contextmanager
def naming_file(name: str) -> Iterator[None]:
    """Start each refusal with the name of its file, so that no reader needs to know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


@contextmanager
def reading_as(form: str) -> Iterator[None]:
    """Turn a library's failure into a refusal; on a damaged file they raise almost anything."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError:
        raise InputError(f'to read {form}, install benchsuite with its "formats" extra.') from None
    except Exception as error:
        raise InputError(f"it cannot be read as {form}: {str(error)[:300]}") from None


def check_shape(*shape: int) -> None:
    """Refuse a matrix that is too large, before memory is spent on it."""
    if math.prod(map(int, shape)) > MAX_VALUES or max(shape, default=0) > MAX_LENGTH:
        raise InputError(
            f"{' x '.join(f'{length:,}' for length in shape)} is too large. The limit is "
            f"{MAX_VALUES:,} values, and {MAX_LENGTH:,} rows or columns."
        )


def check_bytes(size: int, on_disk: int) -> None:
    """Refuse a file that unpacks to too many bytes."""
    if size > MAX_BYTES:
        raise InputError(f"it is too large: the limit is {MAX_BYTES // 2**30} GiB, unpacked.")
    if size > max(_ALWAYS_UNPACKED, _MAX_EXPANSION * on_disk):
        raise InputError(f"it unpacks to over {_MAX_EXPANSION} times its size. Save it unpacked.")


def without_gz(path: Path) -> Path:
    """Drop a final .gz, so that the suffix shows the format."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def read_bytes(path: Path) -> bytes:
    """Read a file, and unpack it if it is gzipped."""
    with reading_as("a file"):
        size = path.stat().st_size
        check_bytes(size, on_disk=size)
        content = path.read_bytes()
    if not content.startswith(b"\x1f\x8b"):
        return content
    packed, unpacked = BytesIO(content), BytesIO()
    with reading_as("gzip"), gzip.open(packed) as stream:
        while block := stream.read(2**20):
            unpacked.write(block)
            check_bytes(unpacked.tell(), packed.tell())
    return unpacked.getvalue()


def open_archive(content: bytes) -> ZipFile:
    """Open a zip archive, unless it unpacks to too many bytes."""
    archive = ZipFile(BytesIO(content))
    check_bytes(sum(member.file_size for member in archive.infolist()), len(content))
    return archive


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Read a text file's lines. A byte-order mark, or else `encoding`, says how it is decoded."""
    encodings = [encoding] if encoding else ["utf-8", "windows-1252"]
    text = UnicodeDammit(read_bytes(path) or b"\n", user_encodings=encodings).unicode_markup or ""
    # Not splitlines: a quoted cell may hold a lone carriage return.
    lines = text.split("\n" if text.find("\n", 0, -1) >= 0 else "\r", MAX_LENGTH)
    if len(lines) > MAX_LENGTH:
        raise InputError(f"it is too large: the limit is {MAX_LENGTH:,} lines.")
    del text
    return [line.rstrip("\r\n\x1a") for line in lines]


@dataclass
class Grid:
    """The rows that are not blank. Each is one string, which takes far less room than its cells.

    Quotes are gone, and NUL stands for a delimiter inside a cell. In a worksheet it is the
    delimiter.
    """

    lines: list[int]  # of the rows, as the user counts them
    rows: list[str]
    delimiter: str

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[int, str]], delimiter: str = NUL) -> "Grid":
        """Make a grid of those (line number, row) pairs that are not blank."""
        blank = f" \t\xa0{delimiter}"
        if not (filled := {line: row for line, row in rows if row.lstrip(blank)}):
            raise InputError("it is empty.")
        return cls(list(filled), list(filled.values()), delimiter)

    @cached_property
    def width(self) -> int:
        """The number of cells in a usual row, up to its last filled one."""
        height, delimiter = len(self.rows), self.delimiter
        later = self.rows[height // 3 :: height // 20 + 1]
        width = median_high(row.rstrip(f" {delimiter}").count(delimiter) + 1 for row in later)
        check_shape(height, width)
        return width

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.row, range(len(self.rows)))

    def row(self, row: int) -> list[str]:
        """Split a row into its cells."""
        return self._text(self.rows[row].split(self.delimiter))

    def filled(self, row: int) -> list[str]:
        """Split a row into its cells, without the empty ones at its end."""
        return self._text(self.rows[row].rstrip(f" {self.delimiter}").split(self.delimiter))

    def column(self, column: int) -> list[str]:
        """Take one cell from each row."""
        return self._text(row.split(self.delimiter, column + 1)[column] for row in self.rows)

    def _text(self, cells: Iterable[str]) -> list[str]:
        return [cell.replace(NUL, self.delimiter).strip() for cell in cells]

    def cells(self, rows: slice) -> pa.Array:
        """Split some rows into one array of cells, row after row."""
        cells = pc.split_pattern(pa.array(self.rows[rows]), self.delimiter).flatten()
        has_nul = any(NUL in row for row in self.rows[rows])
        return pc.replace_substring(cells, NUL, self.delimiter) if has_nul else cells

    def body(self, start: int, width: int) -> "Grid":
        """Take the rows from `start` on, all of one width. A short line of text is never padded."""
        check_shape(len(self.rows) - start, width)
        rows, delimiter = {}, self.delimiter
        for line, row in zip(self.lines[start:], self.rows[start:], strict=True):
            surplus = row.count(delimiter) + 1 - width
            if surplus > 0 and not "".join(row.rsplit(delimiter, surplus)[1:]).strip():
                row = row.rsplit(delimiter, surplus)[0]
            elif surplus < 0 and delimiter == NUL:
                row += NUL * -surplus
            elif surplus < 0 and row.startswith("#"):
                continue
            elif surplus:
                raise InputError(
                    f"line {line} ({row[:30]!r}): {width + surplus:,} cells, "
                    f"where the header has {width:,}. Complete or remove the line, or else give "
                    "--header-line (--label-header-line for a label file) or --delimiter."
                )
            rows[line] = row
        if not rows:
            raise InputError("it has a header, but no rows under it.")
        return Grid(list(rows), list(rows.values()), delimiter)


def text_grid(lines: list[str], delimiter: str | None, first_line: int = 1) -> Grid:
    """Split delimited text into cells."""
    if any(NUL in line for line in lines):
        raise InputError(
            "it is not a table of text. Name its --encoding, or save it as CSV, .xlsx, .parquet, "
            ".h5ad, .mat or .npz."
        )
    delimiter = _delimiter(lines, delimiter)
    if delimiter == " ":  # aligned columns
        lines = [re.sub("  +", " ", line).strip() for line in lines]
    with reading_as("a table (is a quote left open?)"):
        return Grid.from_rows(_unquoted_rows(lines, delimiter, first_line), delimiter)


def _unquoted_rows(lines: list[str], delimiter: str, first_line: int) -> Iterator[tuple[int, str]]:
    """Yield each row's line number, and the row without its quotes.

    The csv module is slow, so it reads a line only up to its last quote.
    """
    per_row = median_high(line.count(delimiter) for line in evenly_spaced(lines, 20) or [""])
    numbered = enumerate(lines, first_line)
    for number, line in numbered:
        if end := line.rfind('"') + 1:
            end = len(line) if line.count('"') % 2 else end
            quoted = (f"{text}\n" for _, text in chain([(number, line[:end])], numbered))
            cells = next(csv.reader(quoted, delimiter=delimiter, skipinitialspace=True))
            line = delimiter.join(cell.replace(delimiter, NUL) for cell in cells) + line[end:]
            # A cell may hold line breaks, but not whole rows.
            widths = [part.count(NUL) + part.count(delimiter) for part in line.split("\n")]
            if widths.count(max(1, per_row)) > 1:
                raise InputError(f'line {number}: a quote (") is not closed. Close or remove it.')
        yield number, line


def _delimiter(lines: list[str], given: str | None) -> str:
    """Find the character that splits the most lines alike. Decimal commas mislead csv.Sniffer.

    One --delimiter serves the data and the label file, so it is used only where it splits lines.
    """
    spread = [line for line in lines[:3] + lines[3 :: len(lines) // 20 + 1] if line.strip()]
    sample = [re.sub('"[^"]*"', "x", line).strip(" ") for line in spread if line[0] != "#"]

    def agreement(delimiter: str) -> int:
        counts = [line.count(delimiter) for line in sample if delimiter in line]
        return sum(abs(count - median_high(counts)) <= 1 for count in counts)

    half = len(sample) / 2
    if given and sum(given in line for line in sample) > half:
        return given
    best = max("\t;,|", key=agreement)
    if agreement(best) <= half and agreement(" ") > half:
        return " "
    return best


def sheet_grid(content: bytes, title: str | None, flag: str) -> Grid:
    """Read the named sheet or the only table as text, for a sheet may store a number as either."""
    with reading_as("an Excel workbook"), warnings.catch_warnings(action="ignore"):  # about styles
        import openpyxl

        open_archive(content).close()
        book = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True)
        sheets, tables = book.worksheets, []
        for sheet in sheets:
            sheet.reset_dimensions()  # the declared size is often wrong
            is_table = any(len(row) - row.count(None) > 1 for row in islice(sheet.values, 1000))
            if is_table and sheet.sheet_state == "visible":
                tables.append(sheet)
        if title is not None:
            all_titles = [sheet.title.strip() for sheet in sheets]
            tables = [sheets[find_or_refuse(title, all_titles, flag)]]
        if len(tables) > 1:
            titles = listing(sheet.title for sheet in tables)
            raise InputError(f"it has the sheets {titles}. Choose with {flag} NAME.")
        rows = []
        for line, values in enumerate((tables or sheets)[0].values, 1):
            check_shape(line, len(values))
            rows.append((line, NUL.join(as_text(values))))
    return Grid.from_rows(rows)


def as_text(values: Iterable[Any]) -> list[str]:
    """Write typed values as a text file would: 1.0 as 1, and nothing where one is missing."""
    return [_text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value).strip()
