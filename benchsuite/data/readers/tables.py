"""From a grid of cells or a DataFrame to a table: its header, and its cells as numbers."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, pairwise, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchsuite.core.arrays import Mask, Matrix
from benchsuite.core.errors import InputError, listing
from benchsuite.data.readers import names
from benchsuite.data.readers.files import Grid, as_text, check_shape
from benchsuite.data.readers.names import are_like, is_like
from benchsuite.data.readers.options import ReadOptions

_MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?")
_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_BLOCK = 300_000  # cells that are parsed at once
_TOP = 20  # rows that are parsed apart, as they may describe the samples in words
_MOST_TITLES = 1_000
_ORANGE_NUMBERS = ("continuous", "c")
_ORANGE_TYPES = {*_ORANGE_NUMBERS, "discrete", "d", "string", "s"}
_ORANGE_ROLES = {"", "class", "meta", "ignore", "weight", "c", "m", "i", "w"}


def parse_numbers(
    cells: Any, decimal: str | None, *, is_plain: bool = False
) -> tuple[Matrix, Mask]:
    """Parse an Arrow array of text, with NaN for anything but a number, and mark the text cells.

    Arrow rounds correctly, so the values are exact. A comma separates thousands only once the
    decimal mark is known. `is_plain` says that there are probably just numbers and gaps.
    """
    if decimal == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "'"), ",", ".")
    if is_plain:
        with suppress(pa.ArrowInvalid):
            _floats(cells[:200])  # a cast is slow to fail
            return _floats(cells), np.zeros(len(cells), bool)
        with suppress(pa.ArrowInvalid):
            is_gap = pc.is_in(cells, pa.array(["", "NA", "null"]))
            return _floats(pc.if_else(is_gap, None, cells)), np.zeros(len(cells), bool)
    cells = pc.ascii_lower(pc.utf8_trim_whitespace(cells))
    cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
    separator = "[, '\xa0\u202f]" if decimal else "[ '\xa0\u202f]"
    grouped = pc.match_substring_regex(cells, rf"^[+-]?[1-9]\d?\d?({separator}\d{{3}})+(\.\d*)?$")
    cells = pc.if_else(grouped, pc.replace_substring_regex(cells, separator, ""), cells)
    is_other = pc.invert(pc.match_substring_regex(cells, _NUMBER))
    is_text = pc.and_not(is_other, pc.is_in(cells, pa.array(_MISSING)))
    return _floats(pc.if_else(is_other, None, cells)), np.asarray(is_text)


def _floats(cells: Any) -> Matrix:
    return np.asarray(pc.cast(cells, pa.float64()))


def are_numbers(cells: list[str], decimal: str) -> Mask:
    """Mark the cells that are numbers, with this decimal mark."""
    return ~np.isnan(parse_numbers(pa.array(cells, pa.string()), decimal)[0])


def shown_decimal_mark(cells: list[str]) -> str | None:
    """Find the decimal mark that makes numbers of the most cells, if any cell tells them apart."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    by_point, by_comma = are_numbers(marked, "."), are_numbers(marked, ",")
    if (by_point == by_comma).all():
        return None
    return "." if by_point.sum() >= by_comma.sum() else ","


def column_numbers(cells: list[str], decimal: str | None = None) -> tuple[Matrix, str | None]:
    """Parse a clinical column, with NaN for all but numbers, and name a cell that was guessed at.

    The column's own cells settle its decimal mark, or else `decimal` does. Failing both, 1,234 is
    in thousands, and so is 1.234 beside a number such as 980.
    """
    text = pa.array([cell.removesuffix("%") for cell in cells], pa.string())
    by_point, by_comma = parse_numbers(text, ".")[0], parse_numbers(text, ",")[0]
    mark, guessed = shown_decimal_mark(text.to_pylist()) or decimal, None
    if mark is None:
        guessed = next((cells[i] for i in np.flatnonzero(np.abs(by_point - by_comma) > 0)), None)
        has_hundreds = any(len(cell) == 3 and cell.isdigit() for cell in cells)
        mark = "," if guessed and "." in guessed and has_hundreds else "."
    usual, other = (by_point, by_comma) if mark == "." else (by_comma, by_point)
    return np.where(np.isnan(usual), other, usual), guessed  # typed by hand, it may have both


def _matrix_decimal_mark(columns: list[list[str]], usual: str) -> str | None:
    """Find the mark that a matrix's columns show, if any. `usual` suits the delimiter."""
    marked = [cell for cells in columns for cell in cells if "." in cell or "," in cell]
    if shown := shown_decimal_mark(marked):
        return shown
    # Only cells like 1,234 and 1.234 are left. Counts in thousands mix them with 56 in one column.
    either = {marked[i] for i in np.flatnonzero(are_numbers(marked, "."))}
    n_mixed = sum(
        any(cell.isdigit() and cell != "0" for cell in cells) and not either.isdisjoint(cells)
        for cells in columns
    )
    has_integers = any(cell.isdigit() for cells in columns for cell in cells)
    mark = usual if has_integers or any("," in cell for cell in either) else "."
    if n_mixed > 1 or any(mark not in cell for cell in either):
        raise InputError(
            f"{min(either)!r} could be in decimals or in thousands. "
            "Give the decimal mark: --decimal . or --decimal ,"
        )
    return mark if either else None


@dataclass
class DataTable:
    """A header over rows, in which any cell can be had as a number or as it was written."""

    header: list[str]
    values: Matrix  # NaN for anything but a number
    is_text: Mask  # neither a number nor missing
    row: Callable[[int], list[str]]
    column: Callable[[int], list[str]]
    lines: Sequence[int] = ()  # of the rows, in a file
    has_header: bool = True  # or else the columns were given the names V1, V2 and so on
    declared: list[int] | None = None  # the columns that are no genes, if the format says so
    label_column: str | None = None  # and the one with the classes

    @cached_property
    def is_number(self) -> Mask:
        """Whether each cell holds a number."""
        return ~np.isnan(self.values)

    @cached_property
    def is_numeric(self) -> Mask:
        """Whether each column mostly holds numbers, in the rows that hold any."""
        n_text = np.count_nonzero(self.is_text & self.is_number.any(1, keepdims=True), axis=0)
        return np.asarray(np.count_nonzero(self.is_number, axis=0) >= np.maximum(n_text, 1))

    def matrix(self, rows: Any, columns: Any) -> Matrix:
        """Take the values under two masks or slices. A cell of text is an error."""
        rows, columns = np.arange(len(self.values))[rows], np.arange(len(self.header))[columns]
        if not len(rows) or not len(columns):
            raise InputError(f"it has no numbers. {self.header_advice()}")
        is_text = self.is_text[_span(rows)][:, _span(columns)]
        if is_text.any():
            row, column = np.unravel_index(is_text.argmax(), is_text.shape)
            raise self._not_a_number(rows[row], columns[column])
        return np.asarray(self.values[_span(rows)][:, _span(columns)])

    def header_advice(self) -> str:
        """Say what was taken for the header, and how to change that."""
        if self.has_header:
            return f"Its header has {listing(self.header, 4)}; if not, give --header-line."
        return (
            "It has no header (or else give --header-line 1), so its columns are called V1 to "
            f"V{len(self.header)}. Use those names, or give --labels one column of classes in the "
            "samples' order. Files of one sample each, as HTSeq's, must be joined into one table."
        )

    def _not_a_number(self, row: int, column: int) -> InputError:
        cells = self.row(row)
        fix = "Write a missing value as NA, or else remove or --ignore its row or column."
        if any(are_numbers([cells[column]], mark)[0] for mark in ".,"):
            fix = "Use one decimal mark throughout, and name it with --decimal."
        place = f"line {self.lines[row]}" if self.lines else f"row {row + 1}"
        return InputError(
            f"{place} ({listing(cells[:1])}), column {listing([self.header[column]])}: "
            f"{listing([cells[column]])} is not a number. {fix}"
        )


def _span(positions: Any) -> Any:
    """Turn positions that have no gaps into a slice, since that needs no copy."""
    has_gaps = not len(positions) or positions[-1] - positions[0] >= len(positions)
    return positions if has_gaps else slice(positions[0], positions[-1] + 1)


def grid_table(grid: Grid, header: list[str], start: int, decimal: str | None) -> DataTable:
    """Parse the grid's rows from `start` on."""
    body = grid.body(start, len(header))
    n_rows, width = shape = len(body.rows), len(header)
    step = width // 30 | 1  # odd, as values and calls may alternate
    spread = (body.row(row)[1::step] for row in range(0, n_rows, n_rows // 20 + 1))
    sample = list(map(list, zip(*spread, strict=True)))
    decimal = decimal or _matrix_decimal_mark(sample, usual="," if grid.delimiter == ";" else ".")
    # Numbers are parsed many times faster if no text is among them.
    _, is_text = parse_numbers(body.cells(slice(n_rows // 2, None, n_rows // 10 + 1)), decimal)
    has_text = is_text.reshape(-1, width).any(axis=0)
    values, is_text = np.empty(shape, order="F"), np.empty(shape, bool, order="F")
    for top, bottom in pairwise([0, *range(_TOP, n_rows, _BLOCK // width + 1), n_rows]):
        rows, height = slice(top, bottom), bottom - top
        cells = body.cells(rows)
        for columns, is_plain in ((has_text, False), (~has_text, True)):
            chosen = cells.filter(np.tile(columns, height))
            parsed = parse_numbers(chosen, decimal, is_plain=is_plain)
            block = rows, _span(np.flatnonzero(columns))
            values[block], is_text[block] = (array.reshape(height, -1) for array in parsed)
    return DataTable(header, values, is_text, body.row, body.column, body.lines)


def frame_table(frame: pd.DataFrame) -> DataTable:
    """Make a table of a DataFrame, with its index first. Booleans are text, as in a file."""
    check_shape(*frame.shape)
    if frame.empty:
        raise InputError("it is empty.")
    header = as_text([*frame.index.names, *frame.columns])
    frame = frame.reset_index(allow_duplicates=True)

    def column(position: int) -> list[str]:
        return as_text(frame.iloc[:, position])

    typed = np.array([dtype.kind in "fiu" for dtype in frame.dtypes])
    values, is_text = np.empty(frame.shape, order="F"), np.zeros(frame.shape, bool, order="F")
    values[:, typed] = frame.iloc[:, typed].to_numpy(dtype=np.float64, na_value=np.nan)
    for position in np.flatnonzero(~typed).tolist():
        values[:, position], is_text[:, position] = parse_numbers(pa.array(column(position)), None)
    return DataTable(header, values, is_text, lambda row: as_text(frame.iloc[row]), column)


def find_header(grid: Grid, line: int | None, flag: str) -> tuple[list[str], int]:
    """Find the header and its row. It gets an empty name for the row ids if R left that out."""
    if line and line not in grid.lines:
        raise InputError(f"{flag} {line} is not a filled line.")
    at = grid.lines.index(line) if line else _header_row(grid)
    header = grid.filled(at)
    if len(header) + 1 == grid.width:
        is_short = at + 1 < len(grid.rows) and len(grid.row(at)) < len(grid.row(at + 1))
        header = ["", *header] if is_short else [*header, ""]
    return header, at


def data_table(grid: Grid, options: ReadOptions, expected: Set[str]) -> DataTable:
    """Find the header and parse the rows. `expected` has the ids that are known from elsewhere."""
    line, decimal = options.header_line, options.decimal
    header, at = find_header(grid, line, "--header-line")
    if line == 0 or (line is None and _is_row_of_values(grid, header, at, options, expected)):
        header = [f"V{column + 1}" for column in range(max(grid.width, len(header)))]
        return replace(grid_table(grid, header, at, decimal), has_header=False)
    # Orange declares the columns' types under the header, and then perhaps their roles.
    types, flags = (grid.filled(min(at + below, len(grid.rows) - 1)) for below in (1, 2))
    n_continuous = sum(kind in _ORANGE_NUMBERS for kind in types)
    if types[0] not in _ORANGE_TYPES or n_continuous < len(header) / 2:
        return grid_table(grid, header, at + 1, decimal)
    if _ORANGE_ROLES.issuperset(flags):
        table = grid_table(grid, header, at + 3, decimal)
    else:
        table, flags = grid_table(grid, header, at + 2, decimal), []
    columns = list(enumerate(zip_longest(types, flags, fillvalue="")))[: len(header)]
    table.declared = [j for j, (kind, flag) in columns if flag or kind not in _ORANGE_NUMBERS]
    table.label_column = next((header[j] for j, (_, flag) in columns if flag[:1] == "c"), None)
    return table


def _full_rows(grid: Grid) -> Iterator[tuple[int, list[str]]]:
    """Yield the position and cells of each early row that is as wide as the table."""
    width = grid.width
    for at in range(min(len(grid.rows), _MOST_TITLES)):
        cells = grid.filled(at)
        may_lack_corner = width > 2 and not cells[0].startswith("#")  # as R writes a header
        is_wide = len(cells) >= (width - 1 if may_lack_corner else width)
        if is_wide and len(cells) - cells.count("") >= width / 2:
            yield at, cells


def _header_row(grid: Grid) -> int:
    """Find the first row that is as wide as the table, and is neither a comment nor a title."""
    in_comments = False
    for (at, cells), (_, following) in pairwise(chain(_full_rows(grid), [(0, [""])])):
        # One line that starts with # may be the header. Several, as in cBioPortal, are comments.
        if is_comment := cells[0].startswith("#"):
            in_comments |= following[0].startswith("#") or len(cells) > grid.width
        is_title = (
            cells[0]
            and is_like(names.ID, following[0])
            and len(set(following)) == len(following) == grid.width
            and not are_numbers(following, ".").any()
            and not are_like(f"#? ?({names.ID})", cells).any()
        )
        if not is_title and not (is_comment and in_comments):
            return at
    return 0


def _is_row_of_values(
    grid: Grid, first: list[str], at: int, options: ReadOptions, expected: Set[str]
) -> bool:
    """Tell whether the first row is data. A header may have numbers, as sample or Entrez ids."""
    if not first[0] or is_like(names.ID, first[0]):
        return False
    is_number = are_numbers(first, ".") | are_numbers(first, ",")
    numbers = list(compress(first, is_number))
    n_words = len(first) - len(numbers) - sum(cell.casefold() in _MISSING for cell in first)
    if not numbers or n_words > 2 + len(numbers) // 4:
        return False
    if len(set(numbers)) < len(numbers):
        return True
    is_numbering = first == [str(column) for column in range(len(first))]  # pandas's default
    if is_numbering or len(expected & set(numbers)) > len(numbers) / 2:
        return False
    label = options.labels.strip().casefold() if isinstance(options.labels, str) else None
    if named := [cell for cell in first if cell.casefold() == label and cell not in numbers]:
        return any(named[0] in grid.row(row) for row in range(at + 1, len(grid.rows)))  # a class
    is_gene = is_like(f"{names.A_GENE}|{names.A_COMMON_SYMBOL}|{names.COUNTER_SUMMARY}", first[0])
    if is_gene or not all(map(str.isdecimal, numbers)):
        return True
    raise InputError(
        f"it seems to have no header: its first line is {listing(first, 4)}. "
        f"Confirm that with --header-line 0, or this header with --header-line {grid.lines[at]}."
    )
