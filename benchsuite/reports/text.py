"""The leaderboard in the formats that `benchsuite report --format` offers."""

import json
import textwrap
from collections.abc import Callable, Iterator

from benchsuite.core.errors import unknown, visible
from benchsuite.reports import escaping, frames, run_tables
from benchsuite.reports.run_tables import MethodColumn
from benchsuite.reports.table import Cell, Column, Table
from benchsuite.reports.verdict import Verdict, on_the_halves, verdict
from benchsuite.reports.wording import counted, ordinal, series
from benchsuite.statistics.leaderboard import Leaderboard, Standing
from benchsuite.statistics.measures import COSTS

WIDTH = 100
_VERDICT_LINES = 4  # the command adds the path of the report
_NARROWEST_NAME, _WIDEST_NAME = len("method"), 24
_MOST_BESIDE_THE_MEANS = 10  # conditions
_MOST_SUITES = 3  # in a terminal
_NARROW_HEADINGS = {"subtype_match": "match", "subtype_match_shuffled": "luck"}


def render(leaderboard: Leaderboard, format: str) -> str:
    """Write the leaderboard in one of `FORMATS`, without a final newline."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    return FORMATS[format](leaderboard)


def _for_terminal(leaderboard: Leaderboard) -> str:
    """Write it 100 columns wide, with at most five lines after the table and no timing."""
    table = _with_datasets(leaderboard) or _means_alone(leaderboard)
    main = leaderboard.main_measure
    points = "points" if leaderboard.measure == main else f"points of {main.words}"
    legend = [*table.notes, *(["< Your method."] if leaderboard.highlighted else [])]
    findings = [*on_the_halves(leaderboard), *_worst_datasets(leaderboard)]
    lines = [
        *_wrapped(f"{table.title}; lift is in {points} over random genes"),
        *_wrapped(" ".join(legend)),
        *_wrapped(" ".join(findings)),
        "",
        table.text(WIDTH),
        *_closing(verdict(leaderboard)),
    ]
    return "\n".join(lines)


def _wrapped(words: str, max_lines: int | None = None) -> list[str]:
    return textwrap.wrap(visible(words), WIDTH, break_on_hyphens=False, max_lines=max_lines)


def _closing(found: Verdict) -> list[str]:
    words = found.headline
    for remark in found.remarks:
        if len(_wrapped(f"{words} {remark}")) > _VERDICT_LINES:
            break
        words += f" {remark}"
    return _wrapped(words, max_lines=_VERDICT_LINES + 1)


def _worst_datasets(leaderboard: Leaderboard) -> list[str]:
    """Name the datasets on which the user's best method is furthest behind."""
    if len(leaderboard.conditions) <= _MOST_BESIDE_THE_MEANS or not leaderboard.highlighted:
        return []
    standing = leaderboard.highlighted[0]
    table = run_tables.places(leaderboard, standing)
    worst = [
        f"{name.text} ({ordinal(int(place.value))}, {gap.text})"
        for name, _, place, gap, *_ in (table.lines if table else [])
        if place.value and place.value > 1
    ]
    return [f"{standing.short_name} trails the best most on {series(worst[:3])}."] if worst else []


def _with_datasets(leaderboard: Leaderboard) -> Table | None:
    """Make a column for each dataset and then the means, if they fit."""
    if len(leaderboard.conditions) > WIDTH // len(" 100.0"):
        return None
    supplements = run_tables.supplements(leaderboard)

    def table_of(shown: list[MethodColumn]) -> Table:
        table = run_tables.leaderboard_table(leaderboard, shown)
        table.notes += [f"{short}: {own.title}." for short, own in supplements.items()]
        for members in table.groups.values():
            members[:] = [each for line in members for each in _with_supplements(line, supplements)]
        return table

    shown = [*run_tables.ranking_columns(leaderboard), *run_tables.summary(leaderboard)]
    if not table_of(shown).fits(WIDTH, _NARROWEST_NAME):
        return None
    return _widened(table_of, shown, run_tables.telling_means(leaderboard))


def _with_supplements(line: list[Cell], supplements: dict[str, Table]) -> Iterator[list[Cell]]:
    """Yield a method's line, and then its line in each supplement, padded to the same width."""
    yield line
    for short, supplement in supplements.items():
        for name, *figures in supplement.lines:
            if name == line[0]:
                padding = [Cell("")] * (len(line) - len(figures) - 1)
                yield [Cell(f"  {short}"), *figures, *padding]


def _means_alone(leaderboard: Leaderboard) -> Table:
    versus = run_tables.against_subject(leaderboard)
    telling = run_tables.telling_means(leaderboard, cautions=True)
    extras = [versus, *([_narrowed(column) for column in each] for each in telling)]
    table = _widened(
        lambda shown: run_tables.leaderboard_table(leaderboard, shown),
        run_tables.summary(leaderboard, _MOST_SUITES) + run_tables.missing_scores(leaderboard),
        extras,
    )
    table.title += f" on {counted(len(leaderboard.compared), 'dataset')}"
    table.notes += [
        f"{column.heading.name}: {column.heading.meaning}"
        for column in versus
        if column.heading in table.columns
    ]
    table.notes += [f"{c.name}: {c.full_name}." for c in table.columns if c.full_name]
    table.notes.append("Each dataset's scores are in report.html and scores.csv.")
    return table


def _narrowed(column: MethodColumn) -> MethodColumn:
    name = column.heading.name
    if name not in _NARROW_HEADINGS:
        return column
    return column._replace(heading=Column(_NARROW_HEADINGS[name], full_name=name))


def _widened(
    table_of: Callable[[list[MethodColumn]], Table],
    shown: list[MethodColumn],
    extras: list[list[MethodColumn]],
) -> Table:
    """Add each set of extra columns that still fits."""
    table = table_of(shown)
    for more in extras:
        wider = table_of(shown + more)
        if wider.fits(WIDTH, _WIDEST_NAME):
            table, shown = wider, shown + more
    return table


def _tables(leaderboard: Leaderboard) -> list[Table]:
    """List the tables for a paper."""
    by_dataset = run_tables.ranking_columns(leaderboard)
    means = run_tables.summary(leaderboard)
    if len(by_dataset) <= _MOST_BESIDE_THE_MEANS:
        tables = [run_tables.leaderboard_table(leaderboard, by_dataset + means)]
    else:
        means += run_tables.against_subject(leaderboard)
        means += [column for each in run_tables.telling_means(leaderboard) for column in each]
        tables = [run_tables.leaderboard_table(leaderboard, each) for each in (means, by_dataset)]
    tables[0].notes += on_the_halves(leaderboard)
    further = [
        *(run_tables.places(leaderboard, standing) for standing in leaderboard.highlighted[:1]),
        run_tables.costs(leaderboard),
        run_tables.enrichment(leaderboard),
        *run_tables.supplements(leaderboard).values(),
    ]
    return [*tables, *filter(None, further)]


def _markdown(leaderboard: Leaderboard) -> str:
    found = verdict(leaderboard)
    opening = escaping.markdown(" ".join([found.headline, *found.remarks]))
    return "\n\n".join(
        [f"Verdict: {opening}", *(table.markdown() for table in _tables(leaderboard))]
    )


def _latex(leaderboard: Leaderboard) -> str:
    return "\n\n\\clearpage\n".join(table.latex() for table in _tables(leaderboard))


def _csv(leaderboard: Leaderboard) -> str:
    return escaping.csv_text(frames.standings(leaderboard)).removesuffix("\r\n")


def _json(leaderboard: Leaderboard) -> str:
    document = {
        "verdict": verdict(leaderboard)._asdict(),
        "rank_by": leaderboard.measure.name,
        "halves": on_the_halves(leaderboard),
        "leaderboard": [_record(leaderboard, standing) for standing in leaderboard.standings],
        "scores": frames.score_records(leaderboard),
    }
    return json.dumps(document, indent=2)


def _record(leaderboard: Leaderboard, standing: Standing) -> dict[str, object]:
    record: dict[str, object] = {
        "method": standing.method,
        "control": standing.is_control,
        "group": leaderboard.group_of(standing) or "ranked",
        **frames.means(leaderboard, standing),
        **{cost.name: leaderboard.cost(standing, noun) for noun, cost in COSTS.items()},
    }
    conditions = leaderboard.conditions.items()
    for measure in ("accuracy", leaderboard.measure.name):
        if measure not in ("n_genes", "lift"):  # whose names the means have
            record[measure] = {name: standing.value(measure, own) for name, own in conditions}
    return record


FORMATS = {
    "text": _for_terminal,
    "markdown": _markdown,
    "latex": _latex,
    "csv": _csv,
    "json": _json,
}
