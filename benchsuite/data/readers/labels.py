"""An oriented matrix, the columns that describe its samples, and the join of a label table."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import compress
from typing import Any

import pandas as pd

from benchsuite.core.arrays import Mask
from benchsuite.core.errors import InputError, listing
from benchsuite.core.protocol import Scale
from benchsuite.data.readers.files import MAX_ID, as_text
from benchsuite.data.readers.names import (
    A_TCGA_PATIENT,
    BATCH,
    ID,
    MAXQUANT_VALUES,
    PATIENT,
    SYMBOL,
    are_like,
    find,
    find_or_refuse,
    is_like,
    picked_by,
    told_apart,
)
from benchsuite.data.readers.options import ReadOptions
from benchsuite.data.readers.tables import DataTable

Columns = Mapping[str, Sequence[str]]  # by name; "" where a value is missing
_IN_A_FOLDER = r"[/\\](quant(\.genes)?\.sf|abundance\.\w+|(Aligned|ReadsPerGene)\.[\w.]+)$"
_FILE_ENDING = re.compile(
    r"([._-]?(Aligned|ReadsPerGene)|[._](sorted\w*|dedup|markdup|out|tab|genes|isoforms|results"
    r"|htseq|counts?|quant|sf|[bs]am|cram|cel|txt|tsv|csv|gz))+$",
    re.IGNORECASE,
)


class Measurements:
    """A samples x genes matrix, dense or sparse, and its ids, numbered if the file has none.

    `fields` describes the samples, and `annotation` the genes, of which only the symbols are kept.
    """

    def __init__(
        self, X: Any, samples: list[str], genes: list[str], fields: Columns, annotation: Columns
    ) -> None:
        self.X, self.has_sample_ids = X, bool(samples)
        self.samples = pd.Index(samples or [f"s{i + 1}" for i in range(X.shape[0])])
        self.genes = pd.Index([g or f"g{j + 1}" for j, g in enumerate(genes or [""] * X.shape[1])])
        self.fields = pd.DataFrame(fields, range(X.shape[0]), dtype=object)
        symbols = next((cells for name, cells in annotation.items() if is_like(SYMBOL, name)), ())
        self.symbols = ["" if symbol in ("NA", "---") else symbol[:MAX_ID] for symbol in symbols]
        self.label_field: str | None = None  # at first, where the format itself keeps the classes
        self.group_field: str | None = None  # and the patients
        self.scale: Scale | None = None  # if the format says
        self.stray_genes: list[str] | None = None  # of a plain table: cut off from the rest
        self.left_out: list[str] = []  # names of columns and rows
        self.notes: list[str] = []  # sentences for the user

    def check_sample_ids(self) -> None:
        """Refuse a sample id that is empty or repeated."""
        if "" in self.samples:
            raise InputError(f"sample {list(self.samples).index('') + 1} has no id. Give it one.")
        if repeated := self.samples[self.samples.duplicated()].unique().tolist():
            raise InputError(
                f"sample ids are repeated: {listing(repeated)}. If these are not the ids, name the "
                "right column with --id-column, or leave this one out with --ignore."
            )

    def leave_out(self, samples: Mask, genes: Mask) -> None:
        """Drop the masked samples and genes, and remember their names."""
        if samples.all() or genes.all():
            raise InputError("--ignore leaves nothing to read.")
        if samples.any() or genes.any():
            self.left_out += [*self.samples[samples], *self.genes[genes]]
            self.X, self.fields = self.X[~samples][:, ~genes], self.fields[~samples].copy()
            self.samples, self.genes = self.samples[~samples], self.genes[~genes]
            self.symbols = list(compress(self.symbols, ~genes))

    def field(self, given: Any, option: str) -> str:
        """The field that an option names. If it gives each sample's value, they become a field."""
        if isinstance(given, str):
            names: list[str] = self.fields.columns.tolist()
            return names[find_or_refuse(given, names, f"--{option} file, column or key")]
        if self.has_sample_ids and isinstance(given, pd.Series):
            given = self.samples.map(dict(zip(as_text(given.index), given, strict=True)))
        n_samples, n_genes = self.X.shape
        if len(given) != n_samples:
            hint = " The matrix seems to be transposed." if len(given) == n_genes else ""
            raise InputError(f"--{option} has {len(given)} entries, for {n_samples} samples.{hint}")
        self.fields[name := "class" if option == "labels" else option] = as_text(given)
        return name

    def repeating_field(self, pattern: str) -> str | None:
        """A field of such a name that groups the samples: `batch` before `extraction batch`."""
        for name in sorted(self.fields.columns[are_like(pattern, self.fields.columns)], key=len):
            known = list(filter(None, self.fields[name]))
            if name != self.label_field and 1 < len(set(known)) < len(known):
                return str(name)
        return None


@dataclass
class OrderedLabels:
    """Labels that carry no ids, and so follow the order of the samples."""

    labels: list[str]
    is_bare_list: bool = False  # a text file, which unlike CLS makes no promise about its order


class LabelTable:
    """A table of sample ids, classes and any other columns that describe the samples.

    Each column starts with its name, though without `has_header` that may prove a sample's.
    """

    def __init__(self, name: str, columns: list[list[str]], has_header: bool = True) -> None:
        self.name, self.columns, self.has_header = name, columns, has_header
        self.header = [cells[0] for cells in columns]
        self.candidates = {  # for the sample ids
            j: cells[1:] if has_header or is_like(ID, cells[0]) else cells
            for j, cells in enumerate(columns)
            if j == 0 or 2 * len(set(cells[1:])) >= len(cells)
        }
        self.ids = [cell for cells in self.candidates.values() for cell in cells if cell]

    def turned_to_fit(self, data: DataTable | Measurements) -> "LabelTable":
        """The table with a sample in each row, if its header holds the data's sample ids."""
        ids = data.header + data.column(0) if isinstance(data, DataTable) else data.samples
        known = set(map(str.casefold, ids))
        across = sum(cell.casefold() in known for cell in self.header[1:])
        down = sum(cell.casefold() in known for cell in set(self.ids) - set(self.header))
        if across <= max(down, 3):
            return self
        return LabelTable(self.name, list(map(list, zip(*self.columns, strict=True))))

    def join(self, measured: Measurements, options: ReadOptions, needs_labels: bool) -> None:
        """Add the columns to `measured.fields`, and name the one with the classes."""
        samples, name = measured.samples.tolist(), self.name
        key = self._id_column(samples)
        header, columns = self.header, [cells[1:] for cells in self.columns]
        if self._starts_with_a_sample(key, samples, options):
            header, columns = [f"V{j + 1}" for j in range(len(header))], self.columns
        ids, is_ignored = columns[key], picked_by(options.ignore, header)
        if repeated := [sample for sample, count in Counter(ids).items() if sample and count > 1]:
            raise InputError(f"in {name}, sample ids are repeated: {listing(repeated)}.")
        described = [j for j in range(len(header)) if j != key and not is_ignored[j]]
        others = [j for j in described if any(columns[j])]
        others = [j for j in others if header[j]] or others
        chosen = _class_column(name, header, others, options, needs_labels)
        rows = pair_ids(samples, ids)

        absent, spare = _unpaired(samples, rows, options), _unpaired(ids, rows.values(), options)
        sides = {f"In the data but not in {name}": absent, f"In {name} but not in the data": spare}
        faults = " ".join(f"{side}: {listing(names, 5)}." for side, names in sides.items() if names)
        # A clinical table, unlike a list of labels, usually covers more samples than were measured.
        is_unmatched = absent or (spare and len(others) < 2)
        if not rows or (is_unmatched and needs_labels and not options.drop_unmatched):
            fix = ", or leave them out with --ignore NAME or --drop-unmatched" if rows else ""
            fault = "the sample ids do not match" if rows else f"it shares no sample id with {name}"
            raise InputError(f"{fault}. {faults}{near_miss(absent, spare)} Correct them{fix}.")
        if faults and not options.drop_unmatched:
            measured.notes.append(faults)
        if near := [i for i, row in rows.items() if samples[i].casefold() != ids[row].casefold()]:
            measured.notes.append(
                f"{len(near):,} sample ids were joined to the labels by a near match, such as "
                f"{listing([samples[near[0]]])} to {listing([ids[rows[near[0]]]])}."
            )
        order = [rows.get(sample, -1) for sample in range(len(samples))]
        # R and pandas number the rows in a first column that has no name.
        used = [j for j in described if j in others or header[j] or (j and any(columns[j]))]
        titles = [
            title or ("class" if j == chosen else f"V{j + 1}") for j, title in enumerate(header)
        ]
        titles = told_apart(titles)
        table = pd.DataFrame({titles[j]: columns[j] for j in [*used, chosen] if j is not None})
        joined = table.reindex(order, fill_value="").reset_index(drop=True)
        measured.fields = pd.DataFrame({**measured.fields, **joined}, joined.index)
        measured.label_field = None if chosen is None else titles[chosen]

    def _id_column(self, samples: list[str]) -> int:
        """The column that names the most samples. Row numbers can rival numeric ids."""
        counts = {j: len(pair_ids(samples, cells)) for j, cells in self.candidates.items()}
        fitting = [j for j, count in counts.items() if 2 * count > max(counts.values())] or [0]
        named = [j for j in fitting if is_like(ID, self.header[j])] or fitting
        best, *rivals = [j for j in named if counts[j] == max(counts[j] for j in named)]
        if any(
            pair_ids(samples, self.columns[j]) != pair_ids(samples, self.columns[best])
            for j in rivals
        ):
            raise InputError(
                f"in {self.name}, each of {listing(self.header[j] for j in named)} could hold the "
                "sample ids. Name the right column, and only that one, 'sample'."
            )
        return best

    def _starts_with_a_sample(self, key: int, samples: list[str], options: ReadOptions) -> bool:
        """Whether the first row is a sample's, and so no header."""
        corner = self.header[key]
        if self.has_header or not corner or is_like(ID, corner):
            return False
        has_class = len(self.header) == 2 and any(c[0] and c[0] in c[1:] for c in self.columns)
        return bool(pair_ids(samples, [corner])) or (has_class and not options.label_column)


LabelSource = LabelTable | OrderedLabels | str | None  # a string names a column, row or key


def _unpaired(ids: list[str], paired: Collection[int], options: ReadOptions) -> list[str]:
    is_excused = picked_by(options.ignore, ids)
    is_excused[list(paired)] = True
    return [name for name, excused in zip(ids, is_excused, strict=True) if name and not excused]


def _class_column(
    name: str, header: list[str], others: list[int], options: ReadOptions, needs_labels: bool
) -> int | None:
    """The position of the classes among the `others`, if any column holds them."""
    if options.label_column:
        return find_or_refuse(options.label_column, header, "--label-column")
    free = [j for j in others if j not in {find(field, header) for field in options.named_fields}]
    likely = [j for j in free if is_like("class(es)?|labels?", header[j])] or free
    traits = [j for j in likely if not is_like(f"{PATIENT}|{BATCH}", header[j])]
    if not needs_labels:
        return traits[0] if len(likely) == len(traits) == 1 else None
    if not likely:
        raise InputError(f"{name} needs two columns: the sample id and the class.")
    if len(traits or likely) > 1:
        choices = listing((header[j] for j in free), 20)
        raise InputError(f"in {name}, the class could be {choices}. Choose with --label-column.")
    return (traits or likely)[0]


def _r_name(name: str) -> str:
    """What R's make.names, and so read.csv, turns a column name into."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _file_stem(name: str) -> str:
    """The sample that a tool's output file is named for. Some tools name its folder instead."""
    name = re.sub(_IN_A_FOLDER, "", name)
    return _FILE_ENDING.sub("", re.split(r"[/\\]", name.rstrip("/"))[-1])


def _without_maxquant_prefix(name: str) -> str:
    return re.sub(f"^({'|'.join(MAXQUANT_VALUES)})", "", name)


def _accession(name: str) -> str:
    """A GEO accession, or a TCGA barcode up to its sample type, without what follows."""
    found = re.match(rf"GSM\d+|{A_TCGA_PATIENT}[.-]\d\d", name)
    return found[0].replace(".", "-") if found else name


def _tcga_patient(name: str) -> str:
    """The patient of a TCGA tumour. A patient's labels do not describe their normal tissue."""
    found = re.match(rf"({A_TCGA_PATIENT})-0\d", _accession(name))
    return found[1] if found else name


# How a sample id and a label file's id are rewritten to be compared, from the safest pair on.
_REWRITES: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
    (str, str),
    (str.casefold, str.casefold),
    (str, _r_name),
    (_r_name, str),
    (_file_stem, _file_stem),
    (_file_stem, _r_name),
    (str, _without_maxquant_prefix),
    (_accession, _accession),
]


def pair_ids(samples: Sequence[str], ids: Sequence[str]) -> dict[int, int]:
    """Map positions in `samples` to positions in `ids`, even where a tool has rewritten one side.

    A rewritten id must be unambiguous, but all the tumours of a TCGA patient share its row.
    """
    pairs: dict[int, int] = {}
    for of_sample, of_id in _REWRITES:
        if len(pairs) == min(len(samples), len(ids)):
            break
        taken = set(pairs.values())
        theirs = _unique([of_id(name) for name in ids])
        for key, sample in _unique([of_sample(name) for name in samples]).items():
            if key in theirs and sample not in pairs and theirs[key] not in taken:
                pairs[sample] = theirs[key]
    rows = _unique(list(ids))
    for sample, name in enumerate(samples):
        if sample not in pairs and name.startswith("TCGA"):
            row = rows.get(_accession(name), rows.get(_tcga_patient(name)))
            if row is not None:
                pairs[sample] = row
    return pairs


def _unique(keys: list[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: position for position, key in enumerate(keys) if key and counts[key] == 1}


def near_miss(samples: Sequence[str], ids: Sequence[str]) -> str:
    """A sentence that shows two ids that nearly match, if any do."""
    candidates = [name for name in ids[:2000] if 1 < len(name) < 200]
    for sample in samples[:5]:
        inside = [name for name in candidates if name in sample or sample in name]
        if close := inside or get_close_matches(sample[:200], candidates, 1, 0.7):
            return f" {listing([sample])} nearly matches {listing([max(close, key=len)])}."
    return ""
