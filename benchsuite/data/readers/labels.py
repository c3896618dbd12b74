"""An oriented matrix, the columns that describe its samples, and the join of a label table."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import pandas as pd

from benchsuite.core.arrays import Mask, evenly_spaced
from benchsuite.core.errors import InputError, listing
from benchsuite.core.protocol import Scale
from benchsuite.data.readers import names
from benchsuite.data.readers.files import MAX_ID, as_text
from benchsuite.data.readers.names import are_like, find, find_or_refuse, is_like, picked_by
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
        symbols = next((annotation[key] for key in annotation if is_like(names.SYMBOL, key)), ())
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
        """Find the field that an option names, or make one if it gives each sample's value."""
        if isinstance(given, str):
            known: list[str] = self.fields.columns.tolist()
            return known[find_or_refuse(given, known, f"--{option} file, column or key")]
        if self.has_sample_ids and isinstance(given, pd.Series):
            given = self.samples.map(dict(zip(as_text(given.index), given, strict=True)))
        n_samples, n_genes = self.X.shape
        if len(given) != n_samples:
            hint = " The matrix seems to be transposed." if len(given) == n_genes else ""
            raise InputError(f"--{option} has {len(given)} entries, for {n_samples} samples.{hint}")
        self.fields[name := "class" if option == "labels" else option] = as_text(given)
        return name

    def repeating_field(self, pattern: str) -> str | None:
        """Find a field so named that groups the samples: `batch` before `extraction batch`."""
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
            j: cells[1:] if has_header or is_like(names.ID, cells[0]) else cells
            for j, cells in enumerate(columns)
            if j == 0 or len(set(cells[1:])) >= len(cells) / 2
        }
        self.ids = [cell for cells in self.candidates.values() for cell in cells if cell]

    def turned_to_fit(self, data: DataTable | Measurements) -> "LabelTable":
        """Turn the table to a sample in each row, if its header holds the data's sample ids."""
        ids = data.header + data.column(0) if isinstance(data, DataTable) else data.samples
        known = set(map(str.casefold, ids))
        across = sum(cell.casefold() in known for cell in self.header[1:])
        down = sum(cell.casefold() in known for cell in set(self.ids) - set(self.header))
        if across <= max(down, 3):
            return self
        return LabelTable(self.name, list(map(list, zip(*self.columns, strict=True))))

    def share_of(self, samples: list[str]) -> float:
        """Estimate the share of these sample ids that the table's best column holds."""
        spread = evenly_spaced(samples, 300) or [""]
        return max(len(pair_ids(spread, ids)) for ids in self.candidates.values()) / len(spread)

    def join(self, measured: Measurements, options: ReadOptions, needs_labels: bool) -> None:
        """Add the columns to `measured.fields`, and name the one with the classes."""
        measured.check_sample_ids()
        samples, name = measured.samples.tolist(), self.name
        key = self._id_column(samples)
        header, columns = self.header, [cells[1:] for cells in self.columns]
        if self._starts_with_a_sample(key, samples, options):
            header, columns = [f"V{j + 1}" for j in range(len(header))], self.columns
        ids, is_ignored = columns[key], picked_by(options.ignore, header)
        if repeated := [sample for sample, count in Counter(ids).items() if sample and count > 1]:
            raise InputError(f"in {name}, sample ids are repeated: {listing(repeated)}.")
        described = [j for j in range(len(header)) if j != key and not is_ignored[j]]
        filled = [j for j in described if any(columns[j])]
        others = [j for j in filled if header[j]] or filled
        chosen = _class_column(name, header, others, options, needs_labels)

        rows = pair_ids(samples, ids)
        absent, spare = _unpaired(samples, rows, options), _unpaired(ids, rows.values(), options)
        sides = {f"In the data but not in {name}": absent, f"In {name} but not in the data": spare}
        faults = " ".join(f"{side}: {listing(alone, 5)}." for side, alone in sides.items() if alone)
        if not rows:
            miss = names.near_miss(absent, spare)
            raise InputError(f"it shares no sample id with {name}. {faults}{miss} Correct them.")
        if faults and not options.drop_unmatched:
            # A clinical table, unlike a list of labels, may cover samples never measured.
            if needs_labels and (absent or len(others) < 2):
                raise InputError(
                    f"the sample ids do not match. {faults}{names.near_miss(absent, spare)} "
                    "Correct them, or leave them out with --ignore NAME or --drop-unmatched."
                )
            measured.notes.append(faults)
        if near := [i for i, row in rows.items() if samples[i].casefold() != ids[row].casefold()]:
            measured.notes.append(
                f"{len(near):,} sample ids were joined to the labels by a near match, such as "
                f"{listing([samples[near[0]]])} to {listing([ids[rows[near[0]]]])}."
            )

        # R and pandas number the rows in a first column that has no name.
        used = [j for j in described if j in others or header[j] or (j > 0 and j in filled)]
        titles = names.told_apart(
            title or ("class" if j == chosen else f"V{j + 1}") for j, title in enumerate(header)
        )
        table = pd.DataFrame({titles[j]: columns[j] for j in [*used, chosen] if j is not None})
        order = [rows.get(sample, -1) for sample in range(len(samples))]
        joined = table.reindex(order, fill_value="").reset_index(drop=True)
        measured.fields = pd.DataFrame({**measured.fields, **joined}, joined.index)
        measured.label_field = None if chosen is None else titles[chosen]

    def _id_column(self, samples: list[str]) -> int:
        """Find the column that names the most samples. Row numbers can rival numeric ids."""
        counts = {j: len(pair_ids(samples, cells)) for j, cells in self.candidates.items()}
        fitting = [j for j, count in counts.items() if count > max(counts.values()) / 2] or [0]
        named = [j for j in fitting if is_like(names.ID, self.header[j])] or fitting
        best, *rivals = [j for j in named if counts[j] == max(counts[j] for j in named)]
        ids = self.columns[best]
        if any(pair_ids(samples, self.columns[j]) != pair_ids(samples, ids) for j in rivals):
            raise InputError(
                f"in {self.name}, each of {listing(self.header[j] for j in named)} could hold the "
                "sample ids. Name the right column, and only that one, 'sample'."
            )
        return best

    def _starts_with_a_sample(self, key: int, samples: list[str], options: ReadOptions) -> bool:
        """Tell whether the first row is a sample's, and so no header."""
        corner = self.header[key]
        if self.has_header or not corner or is_like(names.ID, corner):
            return False
        has_class = len(self.header) == 2 and any(c[0] and c[0] in c[1:] for c in self.columns)
        return bool(pair_ids(samples, [corner])) or (has_class and not options.label_column)


LabelSource = LabelTable | OrderedLabels | str | None  # a string names a column, row or key


def _unpaired(ids: list[str], paired: Collection[int], options: ReadOptions) -> list[str]:
    is_excused = picked_by(options.ignore, ids)
    is_excused[list(paired)] = True
    return [name for name in compress(ids, ~is_excused) if name]


def _class_column(
    name: str, header: list[str], others: list[int], options: ReadOptions, needs_labels: bool
) -> int | None:
    """Find the position of the classes among the `others`, if any column holds them."""
    if options.label_column:
        return find_or_refuse(options.label_column, header, "--label-column")
    free = [j for j in others if j not in {find(field, header) for field in options.named_fields}]
    likely = [j for j in free if is_like("class(es)?|labels?", header[j])] or free
    traits = [j for j in likely if not is_like(names.PATIENT_OR_BATCH, header[j])]
    if not needs_labels:
        return traits[0] if len(likely) == len(traits) == 1 else None
    if not likely:
        raise InputError(f"{name} needs two columns: the sample id and the class.")
    if len(traits or likely) > 1:
        choices = listing((header[j] for j in free), 20)
        raise InputError(f"in {name}, the class could be {choices}. Choose with --label-column.")
    return (traits or likely)[0]


def _r_name(name: str) -> str:
    """Rewrite a column name as R's make.names, and so read.csv, does."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _file_stem(name: str) -> str:
    """Find the sample that a tool's output file, or with some tools its folder, is named for."""
    name = re.sub(_IN_A_FOLDER, "", name)
    return _FILE_ENDING.sub("", re.split(r"[/\\]", name.rstrip("/"))[-1])


def _without_maxquant_prefix(name: str) -> str:
    return re.sub(f"^({'|'.join(names.MAXQUANT_VALUES)})", "", name)


def _accession(name: str) -> str:
    """Cut off what follows a GEO accession, or the sample type of a TCGA barcode."""
    found = re.match(rf"GSM\d+|{names.A_TCGA_PATIENT}[.-]\d\d", name)
    return found[0].replace(".", "-") if found else name


def _tcga_patient(name: str) -> str:
    """Find the patient of a TCGA tumour. A patient's labels do not describe their normal tissue."""
    found = re.match(rf"({names.A_TCGA_PATIENT})-0\d", _accession(name))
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
