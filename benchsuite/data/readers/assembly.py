"""Measurements and labels, checked against each other, become a Dataset."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress, pairwise, takewhile
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from benchsuite.core.arrays import Indices, Mask, Matrix, evenly_spaced
from benchsuite.core.dataset import UNLABELLED, Dataset
from benchsuite.core.errors import InputError, listing, unknown, valid_text
from benchsuite.core.protocol import Scale
from benchsuite.data.readers import formats, names
from benchsuite.data.readers.files import MAX_ID, as_text, naming_file, without_gz
from benchsuite.data.readers.labels import LabelSource, LabelTable, Measurements, OrderedLabels
from benchsuite.data.readers.layout import Layout
from benchsuite.data.readers.names import are_like, is_like, picked_by
from benchsuite.data.readers.options import OFF, LabelUse, ReadOptions
from benchsuite.data.readers.tables import DataTable, column_numbers, shown_decimal_mark
from benchsuite.data.scale import LARGEST_LOG, dense, with_undetected_missing

_IDLE_ENDING = re.compile(r"(?<=\w)\.$|(?<=\d)\.0$")  # "Serous." is Serous, and 1.0 is 1
_BY_CHANCE = 0.01
_FEWEST_SAMPLES = 6
_FEW_CODES = 5  # so few numbers among as many words are categories
_BLOCK = 256  # samples that are made dense at once


def read_dataset(
    source: Any, options: ReadOptions, use: LabelUse = "needed", genes: Sequence[str] = ()
) -> Dataset:
    """Read a file, DataFrame, array, AnnData or `(X, y)` pair, with its labels.

    `genes` are the training genes, which settle the orientation of a table of new samples. The
    dataset's `caveat` says what was left out, how ids were joined, and which columns were taken
    for the patients and the batches.
    """
    needs_labels, skips_labels = use == "needed", use == "skipped"
    if isinstance(source, str | PathLike):
        source = Path(source).expanduser()
        title, name = valid_text(source.name), valid_text(without_gz(source).stem)
    else:
        source, options = formats.split_labels(source, options)
        title, name = f"The {type(source).__name__}", "dataset"
    field = options.labels if isinstance(options.labels, str) else None
    labels = field if skips_labels else formats.read_labels(options)
    with naming_file(title):
        measured = formats.read(source, options, {*genes, *getattr(labels, "ids", ())})
        if isinstance(labels, LabelTable):
            labels = labels.turned_to_fit(measured)
        if isinstance(measured, DataTable):
            measured = Layout(measured, labels, options, genes).measurements(needs_labels)
        if skips_labels:
            is_total = are_like(names.COUNTER_SUMMARY, measured.genes, excepting=options.keep)
            measured.leave_out(picked_by(options.ignore, measured.samples), is_total)
            measured.fields = _blanked(names.MISSING_FIELD, measured.fields, options)
            _tidy_fields(measured, options, ids=options.named_fields)
            described: dict[str, Any] = {"y": [UNLABELLED] * len(measured.samples)}
        else:
            _add_labels(measured, labels, options, needs_labels)
            described = _describe_samples(measured, options, needs_labels)
        _check_ids_and_values(measured, described["y"])
    if measured.left_out:
        measured.notes.insert(0, f"Left out: {listing(dict.fromkeys(measured.left_out))}.")
    dataset = Dataset(
        measured.X,
        genes=measured.genes,
        samples=measured.samples,
        name=name,
        scale=options.scale or measured.scale or _known_scale(measured),
        covariates={name: c.str[:MAX_ID] for name, c in measured.fields.items() if any(c)},
        symbols=measured.symbols or None,
        source=title,
        caveat=valid_text(" ".join(measured.notes)),
        **described,
    )
    return with_undetected_missing(dataset)


def _add_labels(
    measured: Measurements, labels: LabelSource, options: ReadOptions, needs_labels: bool
) -> None:
    """Make the labels one of the fields of `measured`."""
    known = [*measured.left_out, *measured.fields, *measured.samples]
    if isinstance(labels, LabelTable):
        known += labels.header + labels.ids
    known += measured.genes.tolist()
    for flag, patterns in (("--ignore", options.ignore), ("--covariate", options.covariate)):
        for pattern in patterns:
            if not picked_by([pattern], known).any():
                raise unknown(flag, pattern, known[:5000])
    if isinstance(labels, LabelTable):
        labels.join(measured, options, needs_labels)
    elif isinstance(labels, OrderedLabels):
        if labels.is_bare_list and measured.has_sample_ids:
            raise InputError(
                "it names its samples, so the label file needs two columns, the sample id and the "
                "class. If it has two, name the character between them with --delimiter."
            )
        measured.label_field = measured.field(labels.labels, "labels")
    elif labels:
        measured.label_field = measured.field(labels, "labels")
    elif needs_labels and not measured.label_field:
        choices = f", or one of {listing(measured.fields, 20)}" if measured.fields.size else ""
        raise InputError(f"it needs labels. Give --labels a file (id and class, or CLS){choices}.")


def _describe_samples(
    measured: Measurements, options: ReadOptions, needs_labels: bool
) -> dict[str, Any]:
    """Leave out what is not to be scored, and take the classes, patients and batches."""
    label, group, batch = measured.label_field, measured.group_field, None
    if options.groups is not None:
        group = None if str(options.groups) == OFF else measured.field(options.groups, "groups")
    if options.batch is not None and str(options.batch) != OFF:
        batch = measured.field(options.batch, "batch")
    columns = measured.fields.columns
    is_kept = columns.isin([label, group, batch]) | ~picked_by(options.ignore, columns)
    measured.fields = _blanked(names.MISSING_FIELD, measured.fields.loc[:, is_kept], options)
    is_total = are_like(names.COUNTER_SUMMARY, measured.genes, excepting=options.keep)
    is_no_gene = is_total | picked_by(options.ignore, measured.genes)
    measured.leave_out(_unwanted_samples(measured, options, needs_labels), is_no_gene)

    fields = measured.fields
    if label:
        fields[label] = _checked_spelling(fields[label].tolist(), options)
    if group and group != label:
        fields[group] = _blanked(names.NO_PATIENT, fields[group], options)
    # Classes that are to be predicted stay text. A cohort's only column may well be a measure.
    ids = [name for name in (group, batch, label if needs_labels else None) if name]
    remarks = _tidy_fields(measured, options, ids)
    if not needs_labels:  # only then are the other columns put to use
        measured.notes += remarks
    labels = fields[label].tolist() if label else [""] * len(fields)
    _check_genes(measured, labels, options)
    if options.groups is None and not group:
        group = _find_patients(measured)
    if options.batch is None and (batch := measured.repeating_field(names.BATCH)):
        measured.notes.append(
            f"The column {listing([batch])} puts the samples in {fields[batch].nunique():,} "
            "batches (--batch none turns this off)."
        )
    measured.left_out = [name for name in measured.left_out if name not in (label, group, batch)]
    patients = _patients(measured, group) if group else None
    used = {group, batch, label if needs_labels else None} - {None}
    measured.fields = fields.drop(columns=list(used))
    return {
        "y": [cell or UNLABELLED for cell in labels],
        "groups": patients,
        "batches": [cell or "unknown" for cell in fields[batch]] if batch else None,
    }


def _unwanted_samples(measured: Measurements, options: ReadOptions, needs_labels: bool) -> Mask:
    """Mark the samples to leave out. One with no label is an error, unless it may be dropped."""
    samples, label = measured.samples, measured.label_field
    is_ignored = picked_by(options.ignore, samples)
    is_summary = are_like(names.NOT_A_SAMPLE, samples, excepting=options.keep)
    if not label:
        return is_ignored | is_summary
    is_blank: Mask = (measured.fields[label] == "").to_numpy()
    is_unwanted = is_ignored | (is_summary & is_blank)
    if not needs_labels and not options.drop_unmatched:
        return is_unwanted
    if is_blank.all():
        raise InputError("no sample has a label. Check what --labels names.")
    if (absent := samples[is_blank & ~is_unwanted]).size and not options.drop_unmatched:
        raise InputError(
            f"these samples have no label: {listing(absent)}. Label them, or leave them out with "
            "--drop-unmatched. If a word such as NA is a class here, say so with --keep NA."
        )
    return is_unwanted | is_blank


def _find_patients(measured: Measurements) -> str | None:
    """Find the field of patients, if some have several samples. TCGA's barcodes can supply it."""
    field = measured.repeating_field(names.PATIENT)
    source = f"The column {listing([field])}"
    barcodes = measured.samples.str.extract(f"^({names.A_TCGA_PATIENT})", expand=False)
    if field is None and barcodes.dropna().has_duplicates:
        field, source = "TCGA patient", "The TCGA barcode"
        measured.fields[field] = barcodes.fillna("").str.replace(".", "-").tolist()
    if field:
        n_patients = len(set(_patients(measured, field)))
        measured.notes.append(
            f"{source} puts the samples in {n_patients:,} groups, and each group is held out "
            "together (--groups none turns this off)."
        )
    return field


def _patients(measured: Measurements, field: str) -> list[str]:
    """List each sample's patient. A sample that has none is its own."""
    cells = zip(measured.fields[field], measured.samples, strict=True)
    return [patient or f"sample {name}" for patient, name in cells]


# The columns that describe the samples.


def _blanked(pattern: str, cells: Any, options: ReadOptions) -> Any:
    """Empty the cells of a DataFrame or Series that match a pattern, unless `--keep` picks them."""
    words = list(set(cells.to_numpy().ravel()))
    blanks = compress(words, are_like(pattern, words, excepting=options.keep))
    return cells.mask(cells.isin(list(blanks)), "")


def _tidy_fields(measured: Measurements, options: ReadOptions, ids: Sequence[str]) -> list[str]:
    """Give each category one spelling and each number a decimal point, and say what was odd.

    Patients, batches and the fields in `ids` are never read as numbers.
    """
    fields, remarks = measured.fields, []
    decimal = options.decimal or shown_decimal_mark(list(set(fields.to_numpy().ravel())))
    for name in fields:
        cells = fields[name].tolist()
        if name != measured.label_field:
            if is_like(names.PATIENT, name):
                cells = _blanked(names.NO_PATIENT, fields[name], options).tolist()
            if options.label_case != "keep" and not _are_genotypes(cells):
                cells, alike = _commonest_spelling(cells)
                if alike:
                    remarks.append(f"In {listing([name])}, spellings are merged: {listing(alike)}.")
        if name not in ids and not is_like(names.PATIENT_OR_BATCH, name):
            cells = _with_plain_numbers(name, cells, decimal, remarks)
        fields[name] = cells
    if empty := [name for name in fields if not any(fields[name])]:
        remarks.append(f"These columns hold no value: {listing(empty, 30)}.")
    return remarks


def _with_plain_numbers(
    name: str, cells: list[str], decimal: str | None, remarks: list[str]
) -> list[str]:
    """Write each number of a column as `float` reads it. Any other column is unchanged."""
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    numbers, doubtful = column_numbers(distinct, decimal)
    is_number = np.isfinite(numbers)
    words = list(compress(distinct, ~is_number))
    if is_number.sum() <= min(len(words), _FEW_CODES):
        return cells
    texts = compress(zip(distinct, as_text(numbers), strict=True), is_number)
    plain = {cell: text for cell, text in texts if not _is_float(cell, float(text))}  # 007 stays
    if doubtful in plain:
        remarks.append(
            f"In {listing([name])}, {doubtful!r} is read as {plain[doubtful]}; --decimal overrules."
        )
    if words:
        remarks.append(f"In {listing([name])}, these are no numbers: {listing(words)}.")
    return [plain.get(cell, cell) for cell in cells]


def _is_float(cell: str, number: float) -> bool:
    """Tell whether Python reads the cell as that number."""
    try:
        return float(cell) == number
    except ValueError:
        return False


def _are_genotypes(cells: list[str]) -> bool:
    """Tell whether case is all that the cells say, as in AA, Aa and aa."""
    folded = {cell.casefold() for cell in cells if cell}
    return len(folded) == 1 and is_like(r"(\w)/?\1", folded.pop())


def _commonest_spelling(cells: list[str]) -> tuple[list[str], list[str]]:
    """Give each cell its commonest spelling, and list those that differ only by case or ending."""
    counts, spellings = Counter(cells), defaultdict(list)
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        spellings[_IDLE_ENDING.sub("", normalize("NFKC", cell).casefold())].append(cell)
    usual = {cell: group[0] for group in spellings.values() for cell in group}
    alike = [cell for group in spellings.values() if len(group) > 1 for cell in group]
    return [usual[cell] for cell in cells], alike


def _checked_spelling(labels: list[str], options: ReadOptions) -> list[str]:
    """Treat the labels that differ only by case as `--label-case` says."""
    labels = [normalize("NFC", label) for label in labels]
    merged, alike = _commonest_spelling(labels)
    if alike and options.label_case is None:
        raise InputError(
            f"the labels {listing(alike)} differ only by case or a final period. Make them one "
            "class with --label-case merge, or keep them apart with --label-case keep."
        )
    return merged if options.label_case == "merge" else labels


# The values, and the numbers among them that are no genes.


def _check_ids_and_values(measured: Measurements, labels: list[str]) -> None:
    X, samples = measured.X, measured.samples
    measured.check_sample_ids()
    if len(longest := max([*measured.genes.tolist(), *samples, *labels], key=len)) > MAX_ID:
        raise InputError(f"{listing([longest])} is too long: the limit is {MAX_ID:,} characters.")
    suspects = np.flatnonzero(np.isnan(dense(X[:, :1])))
    if empty := [samples[i] for i in suspects if np.isnan(dense(X[[i]])).all()]:
        raise InputError(f"samples with no values: {listing(empty)}. Leave them out with --ignore.")


def _known_scale(measured: Measurements) -> Scale | None:
    """Tell the scale, if the file shows which tool wrote its whole numbers."""
    sample, left_out = dense(measured.X[:1]), measured.left_out
    if (np.floor(sample) < sample).any():
        return None
    is_featurecounts = {"Chr", "Strand", "Length"} <= set(left_out)
    if is_featurecounts or are_like(names.COUNTER_SUMMARY, left_out).any():
        return "counts"
    has_calls = are_like("call|abs_call", left_out).any()
    has_probes = are_like(names.A_PROBE, measured.genes[:1000]).mean() > 0.5
    return "raw" if (has_calls or has_probes) and (sample > LARGEST_LOG).any() else None


def _check_genes(measured: Measurements, labels: list[str], options: ReadOptions) -> None:
    """Refuse a gene that is probably something else, unless the user has vouched for it."""
    X, genes, strays = measured.X, measured.genes, measured.stray_genes
    doubts: dict[str, Any] = {}
    doubts["has one value for each class, like a copy of the labels"] = _label_copies(X, labels)
    remedies = "Leave it out with --ignore NAME"
    if strays is not None:
        doubts["holds whole numbers that look like ids or codes"] = _codes(X)
        doubts["stands apart from the genes, like a clinical variable"] = genes.isin(strays)
        remedies += ", make it a clinical column with --covariate NAME"
    for doubt, chosen in doubts.items():
        if doubted := genes[chosen][~picked_by(options.keep, genes[chosen])].tolist():
            subject = f"each of {listing(doubted)}" if len(doubted) > 1 else listing(doubted)
            raise InputError(
                f"{subject} {doubt}, and would be scored as a gene. {remedies}, or confirm it "
                "with --keep NAME."
            )


def _whole_genes(X: Any) -> Indices:
    """Find the genes whose values start with whole numbers."""
    top = dense(X[:3])
    return np.flatnonzero((top == np.round(top)).all(axis=0))


def _label_copies(X: Any, labels: list[str]) -> list[int]:
    """Find the genes that have one whole number for each class."""
    n_samples, n_genes = X.shape
    order = np.argsort(labels)
    is_same_class = np.take(labels, order[1:]) == np.take(labels, order[:-1])
    if is_same_class.all():
        return []
    genes = whole = _whole_genes(X)
    varies = np.zeros(n_genes, dtype=bool)
    # The first few samples rule out nearly every gene.
    for start, stop in pairwise([0, *range(8, n_samples - 1, _BLOCK), n_samples - 1]):
        block = dense(X[np.ix_(order[start : stop + 1], genes)])
        differs = block[1:] != block[:-1]
        varies[genes] |= differs.any(axis=0)
        genes = genes[~differs[is_same_class[start:stop]].any(axis=0)]
    genes = genes[varies[genes]]
    # Among few samples and many small counts, some gene follows the classes by chance.
    # Seldom the first or the last one, though, which is where a label is put.
    at_edge = np.isin(genes, (0, n_genes - 1)).any()
    chance = (1 if at_edge else len(whole)) * 0.5 ** (n_samples - 1)
    return genes.tolist() if chance < _BY_CHANCE and len(genes) < n_genes / 2 else []


def _codes(X: Matrix) -> list[int]:
    """Find genes that count the samples, a first one that rises, and integers beside fractions."""
    n_samples, n_genes = X.shape
    if n_samples < _FEWEST_SAMPLES:
        return []
    counters = _whole_genes(X)
    for sample in range(1, n_samples):
        counters = counters[X[sample, counters] == X[0, counters] + sample]
    found, spread = set(counters.tolist()), evenly_spaced(X, 10)
    fractions = spread[np.floor(spread) < spread]
    rounded_from = _whole_by_rounding(fractions)

    def varies_in_integers(gene: int) -> bool:
        values = X[~np.isnan(X[:, gene]), gene]
        are_whole = (values == np.round(values)).all()
        return bool(are_whole and (values != values[:1]).any() and values.min() < rounded_from)

    if len(fractions) > np.sum(np.floor(spread) == spread):
        for from_edge in (range(n_genes), reversed(range(n_genes))):
            found.update(takewhile(varies_in_integers, from_edge))
    elif varies_in_integers(0) and (np.diff(X[:, 0]) > 0).all():
        found.add(0)
    return sorted(found) if len(found) < n_genes / 2 else []


def _whole_by_rounding(fractions: Matrix) -> float:
    """Find the size from which every value is whole, as 1,000 is at four significant digits."""
    exponents = defaultdict(set)  # by the number of significant digits
    for value in np.abs(evenly_spaced(fractions, 1000)).tolist():
        mantissa, _, exponent = f"{value:.14e}".partition("e")
        exponents[len(mantissa.rstrip("0")) - 1].add(exponent)
    digits = max(exponents, default=0)
    # With a fixed number of decimals, only the largest values have the most digits.
    return 10.0 ** (digits - 1) if len(exponents[digits]) > 1 else np.inf
