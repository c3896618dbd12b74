"""A table for people to read, laid out once for the page, the terminal, Markdown, LaTeX and CSV."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from math import ceil, isnan
from typing import Any, NamedTuple

from benchsuite.core.errors import visible
from benchsuite.reports import escaping
from benchsuite.statistics.measures import ABSENT


class Column(NamedTuple):
    """The heading of a column, and how its cells are aligned."""

    name: str
    meaning: str = ""  # a sentence or two, shown with the table
    is_text: bool = False
    full_name: str = ""  # for CSV, if `name` is short for it


class Cell(NamedTuple):
    """One entry of a table: its text, and what some outputs add to that."""

    text: str = ABSENT
    value: float | None = None  # the number behind `text`, in the same unit; to sort by and for CSV
    marks: str = ""
    aside: str = ""  # in small print
    shade: float = 0.0  # from -1 (orange) to 1 (blue)
    hint: str = ""  # shown under the pointer
    link: str = ""  # the id of a part of the page
    parts: Mapping[str, float] = {}  # the numbers behind `aside` and `hint`; a column each in CSV
    full_text: str = ""  # for CSV, if `text` is short for it
    is_highlighted: bool = False  # in a line's first cell, it highlights the line

    @property
    def shown(self) -> str:
        """The text with its marks and its aside."""
        return f"{self.text}{self.marks} {self.aside}".strip()


@lru_cache(maxsize=2**14, typed=True)
def number(value: float | None, spec: str = ".3g") -> Cell:
    """Make a cell that shows a number in the format `spec`. None and NaN are absent."""
    return Cell() if value is None or isnan(value) else Cell(format(value, spec), value)


def percentage(fraction: float | None) -> Cell:
    """Make a cell that shows a fraction times 100."""
    return number(None if fraction is None else 100 * fraction, ".1f")


@dataclass
class Table:
    """Lines of cells, in groups. Every download holds every line."""

    title: str
    columns: list[Column]
    groups: dict[str, list[list[Cell]]]  # heading -> lines; the main group's heading is ""
    notes: list[str] = field(default_factory=list)
    most_shown: int | None = None  # lines of each group, on the page
    is_searchable: bool = False  # on the page, its lines scroll under a search field

    @classmethod
    def of(cls, title: str, cells: Mapping[Column, Iterable[Cell]], **layout: Any) -> "Table":
        """Make a table of one group from its columns."""
        lines = [list(line) for line in zip(*cells.values(), strict=True)]
        return cls(title, list(cells), {"": lines}, **layout)

    @property
    def lines(self) -> list[list[Cell]]:
        """The lines of all the groups, in order."""
        return [line for lines in self.groups.values() for line in lines]

    def csv(self) -> str:
        """Write unrounded numbers. Marks, spreads, intervals and groups get their own columns."""
        from pandas import DataFrame

        lines = self.lines
        named = [
            part
            for place, column in enumerate(self.columns)
            for part in _csv_columns(column, [line[place] for line in lines])
        ]
        if any(self.groups):
            named.append(("group", [group for group, own in self.groups.items() for _ in own]))
        names, columns = zip(*named, strict=True)
        frame = DataFrame(list(zip(*columns, strict=True)), columns=names, dtype=object)
        return escaping.csv_text(frame)

    def markdown(self) -> str:
        """Write the title, a pipe table and the notes. A highlighted line's name is bold."""
        from tabulate import tabulate

        body = []
        for group, members in self.groups.items():
            for first, *rest in members:
                name = escaping.markdown(f"{first.shown} ({group})" if group else first.shown)
                texts = (escaping.markdown(cell.shown) for cell in rest)
                body.append([f"**{name}**" if first.is_highlighted else name, *texts])
        heading = [escaping.markdown(column.name) for column in self.columns]
        grid = tabulate(body, heading, "pipe", disable_numparse=True, colalign=self._alignment)
        return "\n\n".join(
            [f"{escaping.markdown(self.title)}:", grid, *map(escaping.markdown, self.notes)]
        )

    @property
    def _alignment(self) -> list[str]:
        return ["left" if column.is_text else "right" for column in self.columns]

    def text(self, width: int = 100) -> str:
        """Lay out the headings and lines for a terminal.

        Asides go on a line of their own. So does a name that would make its line wider than
        `width`, so that it stays whole and can be copied.
        """
        names, rows, rules = self._terminal_rows()
        longest = max(map(len, names))
        figures = self._tabulated(rows, gap=2)
        if longest + max(map(len, figures)) > width:
            figures = self._tabulated(rows, gap=1)
        room = max(0, min(longest, width - max(map(len, figures))))
        total = room + max(map(len, figures))
        lines = []
        for row, (name, numbers) in enumerate(zip(names, figures, strict=True)):
            if row in rules:
                lines.append(rules[row].ljust(total, "-"))
            if len(name) > room:
                lines += [*textwrap.wrap(name, width), " " * room + numbers]
            else:
                lines.append(name.ljust(room) + numbers)
        return "\n".join([*(line.rstrip() for line in lines), "-" * total])

    def plain_text(self) -> str:
        """Lay out the headings and lines for a terminal, one line a row and without small print."""
        from tabulate import tabulate

        lines = [[visible(cell.text + cell.marks) for cell in line] for line in self.lines]
        names = [column.name for column in self.columns]
        return str(tabulate(lines, names, disable_numparse=True, colalign=self._alignment))

    def fits(self, width: int, room_for_names: int) -> bool:
        """Tell whether `text` keeps within `width` while it leaves that much room to the names."""
        names, rows, _ = self._terminal_rows()
        figures = self._tabulated(rows, gap=1)
        return min(max(map(len, names)), room_for_names) + max(map(len, figures)) <= width

    def _terminal_rows(self) -> tuple[list[str], list[list[str]], dict[int, str]]:
        """Give the first column, the other columns, and the heading of the rule above some rows."""
        hangs = [max(len(cell.marks) for cell in own) for own in zip(*self.lines, strict=True)]
        headings = [_broken(escaping.label(column.name, 60)) for column in self.columns]
        rows = [list(row) for row in zip_longest(*map(reversed, headings), fillvalue="")][::-1]
        rules = {}
        for group, members in self.groups.items():
            rules[len(rows)] = f"-- {group} " if group else ""
            for first, *rest in members:
                # Marks hang to the right, so that the digits line up.
                pairs = list(zip(rest, hangs[1:], strict=True))
                name = f"{first.shown} <" if first.is_highlighted else first.shown
                rows.append([name, *(cell.text + cell.marks.ljust(n) for cell, n in pairs)])
                if any(cell.aside for cell in rest):
                    rows.append(["", *(cell.aside + " " * n for cell, n in pairs)])
        rows = [[visible(text) for text in row] for row in rows]
        return [row[0] for row in rows], [row[1:] for row in rows], rules

    def _tabulated(self, rows: list[list[str]], gap: int) -> list[str]:
        from tabulate import simple_separated_format, tabulate

        # tabulate strips spaces, so they pass through it as a character that is never printed.
        cells = [[_SPACE * gap, *(text.replace(" ", _SPACE) for text in row)] for row in rows]
        alignment = ["left", *self._alignment[1:]]
        layout = simple_separated_format(" " * gap)
        grid = tabulate(cells, tablefmt=layout, disable_numparse=True, colalign=alignment)
        return [line[gap:].replace(_SPACE, " ") for line in grid.split("\n")]

    def latex(self) -> str:
        """Write the table in 8-point type, cut into as many floats as A4 paper needs.

        Every piece repeats the headings and the first column. No package is needed.
        """
        heading = [
            [row for part in _broken(column.name) for row in _wrapped(part)]
            for column in self.columns
        ]
        lines: list[_PaperLine] = []
        for group, members in self.groups.items():
            if group:
                lines.append((r"\hline\textit", [[group], *([""] for _ in self.columns[1:])]))
            for line in members:
                style = r"\textbf" if line[0].is_highlighted else ""
                lines.append((style, [_wrapped(cell.shown) for cell in line]))
        widths = [
            max(_points_wide(text) for texts in column for text in texts)
            for column in zip(heading, *(cells for _, cells in lines), strict=True)
        ]
        pieces: list[str] = []
        for block in _side_by_side(widths):
            rows = [row for line in lines for row in _latex_rows(line, block)]
            n_pages = max(1, ceil(len(rows) / _ROWS_ON_PAPER))
            for page in range(n_pages):
                start, end = (len(rows) * each // n_pages for each in (page, page + 1))
                words = [f"{self.title}, continued."] if pieces else [f"{self.title}.", *self.notes]
                piece = _FLOAT.format(
                    # LaTeX stops if some fifty floats wait for a page.
                    flush="\\clearpage\n" if len(pieces) % 10 == 9 else "",
                    same_number="\\addtocounter{table}{-1}" if pieces else "",
                    caption=escaping.latex(" ".join(words)),
                    alignment="".join(self._alignment[place][0] for place in block),
                    heading="".join(_latex_rows(("", heading), block)),
                    body="".join(rows[start:end]),
                )
                pieces.append(piece)
        return "\n\n".join(pieces)


def _csv_columns(column: Column, cells: list[Cell]) -> Iterator[tuple[str, Sequence[object]]]:
    name = column.full_name or column.name
    yield name, [_raw(cell) for cell in cells]
    parts = dict.fromkeys(part for cell in cells for part in cell.parts)
    for part in parts:
        yield f"{name} {part}", [_tidied(cell.parts.get(part)) for cell in cells]
    if not parts and any(cell.aside for cell in cells):
        yield f"{name} note", [cell.aside for cell in cells]
    if any(cell.marks for cell in cells):
        yield f"{name} marks", [cell.marks for cell in cells]


def _raw(cell: Cell) -> object:
    if cell.value is not None:
        return _tidied(cell.value)
    return None if cell.text == ABSENT else cell.full_text or cell.text


def _tidied(value: float | None) -> float | None:
    """Drop the last digits that multiplying by 100 leaves."""
    return round(value, 10) if value is not None and abs(value) > 1 else value


_SPACE = "\ue000"
_WIDEST_HEADING = 10  # characters
_PAPER_WIDTH, _COLUMN_GAP = 345, 6  # points; the class `article` has the narrowest text
_ROWS_ON_PAPER = 40
_PaperLine = tuple[str, list[list[str]]]  # the command around its name, and each cell's rows
_FLOAT = r"""{flush}\begin{{table}}[!htbp]
\centering\footnotesize\setlength{{\tabcolsep}}{{3pt}}{same_number}
\caption{{{caption}}}\smallskip
\begin{{tabular}}{{{alignment}}}
\hline
{heading}\hline
{body}\hline
\end{{tabular}}
\end{{table}}"""


def _broken(heading: str) -> list[str]:
    """Break a heading after spaces, hyphens and brackets, and underscores outside a parameter."""
    lines = [""]
    for piece in re.split(r"(?<=[ -])|(?<=\w\()|(?<=_)(?!\w*=)", heading):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > _WIDEST_HEADING:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _wrapped(text: str) -> list[str]:
    """Break a cell into rows, so that any two columns fit the paper side by side."""
    rows, n_characters = [text], 40
    while max(map(_points_wide, rows)) > _PAPER_WIDTH / 2 - _COLUMN_GAP:
        rows = textwrap.wrap(visible(text), n_characters) or [""]
        n_characters -= 6
    return rows


@lru_cache(maxsize=2**14)
def _points_wide(text: str) -> float:
    """Estimate, a little high, the width of some text in 8-point Computer Modern."""
    n_narrow = len(re.findall(r"[ .,:;()\[\]'il-]", text))
    n_wide = len(re.findall(r"[^a-lnopqrstuvxyz0-9 .,:;()\[\]'-]", text))
    return 4.5 * len(text) - 1.2 * n_narrow + 2.9 * n_wide


def _side_by_side(widths: list[float]) -> list[list[int]]:
    """Share out the columns among blocks that fit the paper. Each block starts with column 0."""
    blocks = [[0]]
    for place in range(1, len(widths)):
        needed = sum(widths[each] + _COLUMN_GAP for each in (*blocks[-1], place))
        if needed > _PAPER_WIDTH and len(blocks[-1]) > 1:
            blocks.append([0])
        blocks[-1].append(place)
    return blocks


def _latex_rows(line: _PaperLine, block: list[int]) -> Iterator[str]:
    style, cells = line
    for texts in zip_longest(*(cells[place] for place in block), fillvalue=""):
        name, *rest = map(escaping.latex, texts)
        yield " & ".join([f"{style}{{{name}}}" if style else name, *rest]) + " \\\\\n"
