"""Numbers, names and commands as every output spells them."""

import shlex
from collections.abc import Mapping, Sequence

from benchsuite.core.records import DatasetInfo, Manifest


def percent(fraction: float) -> str:
    """Write 0.712 as `71.2`."""
    return f"{100 * fraction:.1f}"


def points(difference: float) -> str:
    """Write a difference of 0.05 as `+5.0`."""
    return f"{100 * difference:+z.1f}"


def span(interval: tuple[float, float]) -> str:
    """Write an interval of differences as `-1.0 to +5.0`."""
    return f"{points(interval[0])} to {points(interval[1])}"


def p_clause(p: float) -> str:
    """Write a p-value for a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def counted(count: int, noun: str) -> str:
    """Write `1 gene` or `1,200 genes`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(place: int) -> str:
    """Write `1st`, `2nd` or `11th`."""
    endings = {} if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


def series(names: Sequence[str], room: int | None = None) -> str:
    """Write `a, b and c`; or `a, b and 5 more`, if the names would take over `room` characters."""
    n_named = len(names)
    while room and n_named > 1 and len(", ".join(names[:n_named])) > room:
        n_named -= 1
    if n_named < len(names):
        names = [*names[:n_named], f"{len(names) - n_named} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def gene_name(dataset: DatasetInfo, gene: int) -> str:
    """Name one of a dataset's genes, by its position."""
    return with_symbol(dataset.genes[gene], dataset.symbol(gene))


def with_symbol(gene_id: str, symbol: str) -> str:
    """Write a gene's id, after its symbol if that says more."""
    return gene_id if symbol in ("", gene_id) else f"{symbol} ({gene_id})"


def script(manifest: Manifest) -> str:
    """Give the lines that make a results folder's report; the last one lacks its --out."""
    return str(manifest.configuration.get("report_command") or "\n".join(manifest.commands))


def merging_script(folders: Mapping[str, Manifest], arguments: Sequence[str]) -> str:
    """Make each folder, then report on them. A shipped reference needs no making."""
    lines = [f"{script(manifest)} --out {shlex.quote(name)}" for name, manifest in folders.items()]
    return "\n".join([*lines, shlex.join(["benchsuite", "report", *arguments])])
