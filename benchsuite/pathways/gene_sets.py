"""Loading gene sets, and matching their genes to a dataset's, by symbol if the ids differ."""

import hashlib
import json
import re
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from math import ceil
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchsuite.core.arrays import Labels
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.data.align import TrainingGenes
from benchsuite.data.readers.names import A_COMMON_SYMBOL, are_like, told_apart
from benchsuite.pathways.enrichment import Pathways
from benchsuite.registry.plugin import Call, Plugin
from benchsuite.registry.registry import Registry

SymbolTable = Mapping[str, str]

_FEWEST_MATCHES = 10  # or 5% of the smaller side, if that is more
# A table that knows a smaller share of the ids is for another kind, and matches by coincidence.
_LEAST_KNOWN = 0.2
_PROBED = 300  # ids, to rule a table out without looking up every gene
_LAYOUT = "a name, a description and the genes, each after a tab"
_WEIGHT = re.compile(r",\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$")  # Enrichr writes TP53,1.0
_SEPARATOR = re.compile(r"\s*(?:[;|]|///)\s*")  # between several ids in one cell
_DECORATED = re.compile(
    r"""(ENS[A-Z]*G\d+)[.|].*     # Ensembl's version: ENSG00000141510.17
      | (\d+)\.0                  # an Entrez id that was stored as a decimal
      | ([^?|]+)\|\d+             # TCGA's TP53|7157
      | (?:sp|tr)\|([^|]+)\|.*    # UniProt's sp|P04637|P53_HUMAN
      | (.+?)\s*(?:;|///).*       # the first of several""",
    re.VERBOSE | re.IGNORECASE,
)


class UnmappedGenes(InputError):
    """Too few of a dataset's genes are in the gene sets for a test to mean anything."""


class GeneSets(NamedTuple):
    """Gene sets as they were read, with the genes of each by its name."""

    title: str
    members: dict[str, list[str]]
    descriptions: Sequence[str] = ()  # those that could be a gene


class _Match:
    """A common name for each of the dataset's genes, and for each id in the sets."""

    def __init__(self, genes: Sequence[str], members: Mapping[str, str], how: str) -> None:
        self.how = how
        # Case does not count, since some write C1orf54 as C1ORF54.
        self.of_members = {member: name.upper() for member, name in members.items()}
        in_sets = set(self.of_members.values())
        self.of_genes = [_known_name(gene.upper(), in_sets) for gene in genes]
        in_dataset = set(self.of_genes)
        self.n_in_sets, self.n_in_dataset = len(in_sets), len(in_dataset)
        self.n_shared = len(in_sets & in_dataset)
        self.n_needed = max(_FEWEST_MATCHES, ceil(min(len(in_dataset), len(members)) / 20))


def _known_name(gene: str, known: Container[str]) -> str:
    """Return the gene's bare id, or if only that is known, another of the ids in its cell."""
    bare = bare_id(gene)
    if bare in known or not _SEPARATOR.search(gene):
        return bare
    return next((name for name in map(bare_id, _SEPARATOR.split(gene)) if name in known), bare)


def load_pathways(registry: Registry, source: str | PathLike[str], dataset: Dataset) -> Pathways:
    """Load the gene sets of a GMT file or a registered name, matched to the dataset's genes.

    Raises `UnmappedGenes` if too few match.
    """
    sets, ids = _read(registry, source), dataset.genes.tolist()
    symbols = [""] * len(ids) if dataset.symbols is None else dataset.symbols.tolist()
    members = {gene: bare_id(gene) for gene in dict.fromkeys(chain(*sets.members.values()))}
    # Row numbers name no gene, except in sets that were written for this very dataset.
    if _are_row_numbers(ids) and not set(members.values()) <= set(ids):
        ids = [f"row {number}" for number in ids]

    tables: dict[str, SymbolTable] = {}
    match = _Match(ids, members, "by id")
    if any(symbols):
        by_symbol = _Match(_symbols_or_ids(symbols, ids), members, "by symbol")
        match = by_symbol if by_symbol.n_shared > match.n_shared else match
    if match.n_shared >= match.n_needed:
        known = known_symbols(registry, dataset)
        symbols = symbols if known is None else known.tolist()
    else:
        try:
            tables = _load_tables(registry)
        except InputError as error:
            raise type(error)(
                f"{_too_few(match, dataset, sets)} Ids of different kinds are translated by a "
                f"table, which did not load. {error}"
            ) from None
        match, symbols = _translated(ids, symbols, members, tables)
    _require_descriptions(sets, match, tables)
    if match.n_shared < match.n_needed:
        raise UnmappedGenes(
            f"{_too_few(match, dataset, sets)} Use sets of the same organism, with the same "
            f"kind of id or one that can be translated to symbols: {listing(tables)}."
        )
    note = (
        f"{sets.title}: {len(sets.members):,} gene sets. {match.n_shared:,} of their "
        f"{match.n_in_sets:,} genes are among the "
        f"{match.n_in_dataset:,} distinct genes of {dataset.name}, mapped {match.how}."
    )
    renamed = {name: [match.of_members[g] for g in genes] for name, genes in sets.members.items()}
    content = {name: sorted(genes) for name, genes in sets.members.items()}
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return Pathways(renamed, match.of_genes, np.array(symbols), note, digest)


def _translated(
    ids: list[str],
    symbols: list[str],
    members: Mapping[str, str],
    tables: Mapping[str, SymbolTable],
) -> tuple[_Match, list[str]]:
    """Match again with both sides as symbols, and return the symbols of the dataset's genes too."""
    of_genes, gene_kinds = _translation(ids, tables)
    of_members, member_kinds = _translation(list(members.values()), tables)
    symbols = _symbols_or_ids(of_genes, symbols)
    members = dict(zip(members, _symbols_or_ids(of_members, list(members.values())), strict=True))
    how = f"by symbol, after translating {' and '.join(sorted({*gene_kinds, *member_kinds}))} ids"
    return _Match(_symbols_or_ids(symbols, ids), members, how), symbols


def _symbols_or_ids(symbols: Sequence[str], ids: Sequence[str]) -> list[str]:
    return [symbol or gene for symbol, gene in zip(symbols, ids, strict=True)]


def _require_descriptions(sets: GeneSets, match: _Match, tables: Mapping[str, SymbolTable]) -> None:
    """Refuse a GMT file that lacks its column of descriptions, as each set would lose a gene."""
    genes = {*match.of_genes, *map(str.upper, match.of_members)}
    symbols, _ = _translation(sets.descriptions, tables)
    n_genes = sum(
        bool(symbol) or bare_id(text).upper() in genes
        for text, symbol in zip(sets.descriptions, symbols, strict=True)
    )
    if n_genes > len(sets.members) / 2:
        raise InputError(
            f"{sets.title} has genes in its second column, which GMT keeps for a description. "
            "Insert a column there; it may be empty."
        )


def _too_few(match: _Match, dataset: Dataset, sets: GeneSets) -> str:
    return (
        f"Too few genes of {dataset.name} map to {sets.title}: {match.n_shared}, where "
        f"{match.n_needed} are needed. The dataset has ids such as "
        f"{listing(dataset.genes[:3])}, and the sets have {listing(list(match.of_members)[:3])}."
    )


def _read(registry: Registry, source: str | PathLike[str]) -> GeneSets:
    registered = registry.named("gene sets")
    if not isinstance(source, str | PathLike):
        raise InputError(f"--gene-sets is a GMT file or one of {listing(registered)}.")
    if isinstance(source, str) and source in registered:
        sets = _call_for_mapping(registered[source])
        return GeneSets(source, {str(name): list(map(str, genes)) for name, genes in sets.items()})
    path = Path(source).expanduser()
    if path.is_file():
        return read_gmt(path)
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no file of gene sets {str(source)!r}.")
    raise unknown("gene sets", str(source), registered)


def read_gmt(path: Path) -> GeneSets:
    """Read a GMT file: on each line a set's name, a description and its genes, after tabs."""
    from benchsuite.data.readers.files import naming_file, read_lines

    with naming_file(path.name):
        lines = read_lines(path)
    sets: dict[tuple[str, frozenset[str]], list[str]] = {}  # a line that is repeated counts once
    descriptions = []
    for number, line in enumerate(lines, 1):
        where = f"{path.name}, line {number}"
        cells = [cell.strip() for cell in line.split("\t")]
        if '"' in line:
            cells = list(map(_unquoted, cells))
        if not any(cells) or (cells[0].startswith("#") and not any(cells[2:])):
            continue
        if len(cells) < 2 or not cells[0]:
            raise InputError(f"{where}: a GMT line is {_LAYOUT}, not {line[:60]!r}.")
        name, description, *rest = cells
        genes = [_WEIGHT.sub("", gene) if "," in gene else gene for gene in rest if gene]
        if len(genes) == 1 and re.search(r"[,; ]", genes[0]):
            raise InputError(f"{where}: separate the genes {genes[0][:60]!r} by tabs.")
        if genes:
            sets[name, frozenset(genes)] = genes
        if description not in (name, str(len(genes))):
            descriptions.append(_WEIGHT.sub("", description))
    if not sets:
        raise InputError(f"{path.name} has no gene set. A GMT line is {_LAYOUT}.")
    names = told_apart(name for name, _ in sets)
    return GeneSets(path.name, dict(zip(names, sets.values(), strict=True)), descriptions)


def _unquoted(cell: str) -> str:
    """Remove the quotes that a spreadsheet puts around a name with a comma. GMT has none."""
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').strip()
    return cell


# From gene ids of any kind to symbols, through the tables that plugins register.


def bare_id(gene: str) -> str:
    """Strip an id of its version, or of a second id."""
    match = None if gene.isalnum() else _DECORATED.fullmatch(gene)
    return match[match.lastindex or 0] if match else gene


def symbols_of(registry: Registry, dataset: Dataset | TrainingGenes) -> Labels:
    """Name each gene by the dataset's own symbol, or else its id translated, or else its bare id.

    The tables are downloaded if need be, unless the ids are plainly symbols already.
    """
    ids = [bare_id(gene) for gene in dataset.genes.tolist()]
    if dataset.symbols is not None and any(dataset.symbols):
        symbols = [bare_id(symbol) for symbol in dataset.symbols.tolist()]
    elif _are_row_numbers(ids) or are_like(A_COMMON_SYMBOL, ids).sum() >= 2:
        symbols = ids
    else:
        symbols, _ = _translation(ids, _load_tables(registry))
    return np.array(_symbols_or_ids(symbols, ids))


def known_symbols(registry: Registry, dataset: Dataset) -> Labels | None:
    """Give each gene its symbol or "", if the dataset or a table that needs no download has any.

    A table can be asked only if its function takes `download`, which is then False.
    """
    if dataset.symbols is not None:
        return dataset.symbols
    probed = np.random.default_rng(0).choice(dataset.genes, _PROBED).tolist()
    few, tables = [bare_id(gene) for gene in probed], {}
    for name, plugin in registry.named("gene symbols").items():
        if plugin.takes("download"):
            with suppress(InputError):
                table = _call_for_mapping(plugin, download=False)
                # Half the share that counts, so that the draw drops no table that applies.
                if sum(gene in table for gene in few) >= _LEAST_KNOWN / 2 * _PROBED:
                    tables[name] = table
    if not tables or _are_row_numbers(ids := dataset.genes.tolist()):
        return None
    symbols, used = _translation(ids, tables)
    return np.array(symbols) if used else None


def _translation(
    ids: Sequence[str], tables: Mapping[str, SymbolTable]
) -> tuple[list[str], list[str]]:
    """Look up each id's symbol or "", and name the tables that gave them."""
    ids = [bare_id(gene) for gene in ids]
    symbols: dict[str, str] = {}
    used, distinct = [], set(ids)
    for name, table in tables.items():
        known = {gene: table[gene] for gene in distinct if gene in table}
        if len(known) >= _LEAST_KNOWN * len(distinct):
            symbols = known | symbols
            used.append(name)
    return [symbols.get(gene, "") for gene in ids], used


def _are_row_numbers(ids: Sequence[str]) -> bool:
    """Tell whether the genes are numbered 1, 2, 3..., which would pass for Entrez ids."""
    if not all(bare_id(gene).isdecimal() for gene in ids):
        return False
    numbers = sorted(int(bare_id(gene)) for gene in ids)
    return numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(ids)))


def _load_tables(registry: Registry) -> dict[str, SymbolTable]:
    """Load every registered table, and download it if need be."""
    return {name: _call_for_mapping(p) for name, p in registry.named("gene symbols").items()}


def _call_for_mapping(plugin: Plugin, **keywords: Any) -> Mapping[str, Any]:
    """Get a plugin's gene sets or table of symbols."""
    call = Call(plugin, keywords)
    if not isinstance(mapping := call.load(), Mapping):
        raise InputError(f"{call.title} must be a dictionary, not {type(mapping).__name__}.")
    return mapping
