"""The reader of each format of values or labels, and the choice among them.

A binary file is known by its suffix, and text by its first line. Nothing is ever unpickled.
"""

import os
import re
import warnings
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from io import BytesIO
from itertools import compress, product
from os.path import commonprefix
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from benchsuite.core.errors import InputError, listing
from benchsuite.core.processes import fork_safe_threads
from benchsuite.data.readers import files, tables
from benchsuite.data.readers.files import NUL, Grid, as_text, check_shape, read_bytes, reading_as
from benchsuite.data.readers.labels import LabelSource, LabelTable, Measurements, OrderedLabels
from benchsuite.data.readers.names import MAXQUANT_VALUES, find, find_or_refuse, picked_by
from benchsuite.data.readers.options import ReadOptions
from benchsuite.data.readers.tables import DataTable, grid_table

_WORKBOOKS = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"
_KEYED = "_characteristics"  # the tag of the lines whose cells are "key: value"
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_COMMENT_OR_WEIGHT = re.compile(rf"({_QUOTED})|%.*|,\s*\{{[\d.eE+-]+\}}")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_MAXQUANT_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")
_NUMERIC = ("numeric", "real", "integer")


def read(source: Any, options: ReadOptions, expected: Set[str]) -> DataTable | Measurements:
    """Read a file or an object in memory. `expected` has the ids that are known from elsewhere."""
    if isinstance(source, pd.DataFrame):
        return tables.frame_table(source)
    if hasattr(source, "obs"):
        return _read_anndata(source, options)
    if not isinstance(source, Path):
        X = _as_matrix(source)
        return Measurements(X.T if options.samples_in == "columns" else X, [], [], {}, {})
    suffix = files.without_gz(source).suffix.lower()
    if suffix == ".h5ad":
        return _read_h5ad(source, options)
    if suffix == ".npz":
        return _read_npz(read_bytes(source), options)
    if suffix == ".mat":
        return _read_mat(read_bytes(source), options)
    if suffix in _PARQUET:
        return tables.frame_table(_parquet(source))
    if suffix in _WORKBOOKS:
        grid = files.sheet_grid(read_bytes(source), options.sheet, "--sheet")
        return tables.data_table(grid, options, expected)
    lines = files.read_lines(source, options.encoding)
    starts = map(_line_start, lines)
    top = next((start for start in starts if start and not re.match(r"%|#(?!1\.\d)", start)), "")
    if suffix == ".cls" or _is_cls(lines):
        raise InputError("it holds labels only. Give it as --labels, beside a GCT or a table.")
    if _is_series_matrix(lines):
        return _read_series_matrix(lines, options)
    if suffix == ".arff" or top.startswith("@relation"):
        return _read_arff(lines)
    grid = files.text_grid(lines, options.delimiter)
    del lines
    if suffix == ".gct" or re.match(r"#1\.\d\b", top):
        return _read_gct(grid, options)
    if suffix == ".res" or re.match(r"description\taccession\t[^\t]+\t\t", top):
        return _read_res(grid, options)
    if top.startswith("protein ids\t") and not options.id_column:
        for prefix in MAXQUANT_VALUES:
            if any(name.startswith(prefix) for name in grid.row(0)):
                return _read_maxquant(grid, prefix, options)
    if grid.width == 1:
        raise InputError("no tab, semicolon, comma, bar or space splits it. Give its --delimiter.")
    return tables.data_table(grid, options, expected)


def split_labels(data: Any, options: ReadOptions) -> tuple[Any, ReadOptions]:
    """Move the labels of data in memory into the options."""
    labels, is_frame = options.labels, isinstance(data, pd.DataFrame)
    if isinstance(data, tuple):
        if len(data) != 2 or labels is not None:
            raise InputError("Give a dataset as (X, y), or as X with labels=y, but not both.")
        return split_labels(data[0], replace(options, labels=data[1]))
    if isinstance(labels, pd.Series) and not is_frame and not hasattr(data, "obs"):
        labels = labels.to_numpy()
    is_ordered = not isinstance(labels, str | os.PathLike | pd.Series | pd.DataFrame | None)
    is_bare = is_frame and labels is None and all(isinstance(a, pd.RangeIndex) for a in data.axes)
    samples_in = options.samples_in or ("rows" if is_ordered or is_bare else None)
    return data, replace(options, labels=labels, samples_in=samples_in)


def read_labels(options: ReadOptions) -> LabelSource:
    """Read whatever `--labels` gives: a file, a field's name, or values in memory."""
    labels = options.labels
    if isinstance(labels, str | os.PathLike) and str(labels).startswith("~/"):
        labels = Path(labels).expanduser()
    # Unlike Path.is_file, os.path.isfile is false for a column name that no file could have.
    if isinstance(labels, os.PathLike) or (isinstance(labels, str) and os.path.isfile(labels)):  # noqa: PTH113
        with files.naming_file(Path(labels).name):
            return _label_file(Path(labels), options)
    if isinstance(labels, str) and re.search(r"(?i)\.(csv|tsv|txt|cls|xlsx|parquet|gz)$", labels):
        raise InputError(f"There is no label file {labels!r}.")
    if labels is None or isinstance(labels, str):
        return labels
    if isinstance(labels, pd.Series):
        frame = labels.to_frame(labels.name or "class")
        return _label_frame("the Series (its .to_numpy() would label by position)", frame)
    if isinstance(labels, pd.DataFrame):
        return _label_frame("labels", labels)
    column = np.asarray(labels, dtype=object)
    if column.ndim == 0 or column.shape[1:] not in ((), (1,)):
        raise InputError("labels must be a column name, a file, a Series or one label per sample.")
    return OrderedLabels(as_text(column.ravel()))


def _label_file(path: Path, options: ReadOptions) -> LabelTable | OrderedLabels:
    name, suffix, line = path.name, files.without_gz(path).suffix.lower(), options.label_header_line
    if suffix in _PARQUET:
        return _label_frame(name, _parquet(path))
    if suffix in _WORKBOOKS:
        grid = files.sheet_grid(read_bytes(path), options.label_sheet, "--label-sheet")
    else:
        lines = files.read_lines(path, options.encoding)
        if suffix == ".cls" or _is_cls(lines):
            return OrderedLabels(_read_cls(lines, options))
        if _is_series_matrix(lines):
            fields = _geo_fields(lines, options)
            return LabelTable(name, [[key, *cells] for key, cells in fields.items()])
        grid = files.text_grid(lines, options.delimiter)
    if all(len(grid.filled(row)) == 1 for row in range(len(grid.rows))):
        first, *rest = grid.column(0)
        return OrderedLabels([first, *rest] if first in rest else rest, is_bare_list=True)
    header, at = tables.find_header(grid, line, "--label-header-line")
    columns = zip(header, *grid.body(at + 1, len(header)), strict=True)
    return LabelTable(name, list(map(list, columns)), has_header=bool(line))


def _label_frame(name: str, frame: pd.DataFrame) -> LabelTable:
    table = tables.frame_table(frame)
    return LabelTable(name, [[title, *table.column(j)] for j, title in enumerate(table.header)])


def _parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with reading_as("Parquet"), fork_safe_threads():
        file = parquet.ParquetFile(BytesIO(read_bytes(path)))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return file.read(use_threads=False).to_pandas(use_threads=False)


# GenePattern and GSEA: GCT and RES hold values, and CLS labels.


def _read_gct(grid: Grid, options: ReadOptions) -> Measurements:
    if (version := grid.row(0)[0]) not in ("#1.2", "#1.3"):
        raise InputError("a GCT file starts with #1.2 or #1.3. Name a plain table .tsv.")
    # Version 1.2 always has one column of descriptions, and no rows of metadata.
    sizes = _declared_size(grid, 1, 4) if version == "#1.3" else [*_declared_size(grid, 1, 2), 1, 0]
    n_genes, n_samples, n_annotations, n_fields = sizes
    header, first = grid.filled(2), 1 + n_annotations
    table = grid_table(grid, header, 3, options.decimal)
    ids, samples = table.column(0), header[first:]
    _check_count("samples", n_samples, len(samples))
    _check_count("genes", n_genes, len(ids[n_fields:]))
    fields = {ids[i]: _gct_metadata(table.row(i)[first:]) for i in range(n_fields)}
    annotation = {header[j]: _gct_metadata(table.column(j)[n_fields:]) for j in range(1, first)}
    X = table.matrix(slice(n_fields, None), slice(first, None)).T
    return Measurements(X, samples, ids[n_fields:], fields, annotation)


def _gct_metadata(cells: list[str]) -> list[str]:
    return ["" if cell in ("-666", "-666.0") else cell for cell in cells]


def _read_res(grid: Grid, options: ReadOptions) -> Measurements:
    """Read a RES file, in which each sample heads two columns: its values and its calls."""
    top = next((at for at, row in enumerate(grid.rows) if not row.startswith("#")), 0)
    header = grid.filled(top)
    if [cell.lower() for cell in header[:2]] != ["description", "accession"] or any(header[3::2]):
        raise InputError("a RES file starts with Description, Accession and the samples.")
    # The line of sample descriptions may be blank, and so not be a row.
    at = top + 1 if top + 1 < len(grid.rows) and len(grid.filled(top + 1)) == 1 else top + 2
    (n_genes,), samples = _declared_size(grid, at, 1), header[2::2]
    header = ["Description", "Accession", *(cell for name in samples for cell in (name, "call"))]
    table = grid_table(grid, header, at + 1, options.decimal)
    _check_count("genes", n_genes, len(table.values))
    X = table.matrix(slice(None), slice(2, None, 2)).T
    return Measurements(X, samples, table.column(1), {}, {})


def _declared_size(grid: Grid, at: int, how_many: int) -> list[int]:
    """Read the counts of rows and columns that a line declares."""
    words = " ".join(grid.row(at)).split() if at + 1 < len(grid.rows) else []
    if len(words) != how_many or not all(map(_is_count, words)):
        raise InputError(f"line {at + 1} must give the size of the table, which must follow it.")
    check_shape(*map(int, words[:2]))
    return [int(word) for word in words]


def _is_cls(lines: list[str]) -> bool:
    top = "\n".join([line[:50] for line in lines[:5] if line.strip()])
    return bool(re.match(r"\s*(#numeric|\d+\s+\d+\s+1\s*\n\s*#)", top, re.IGNORECASE))


def _read_cls(lines: list[str], options: ReadOptions) -> list[str]:
    lines = [line.strip(" \t,;") for line in lines if line.strip(" \t,;")]
    if lines and lines[0].lower() == "#numeric":
        return _cls_phenotype(lines[1:], options)
    counts = lines[0].split() if lines else []
    if len(lines) < 3 or len(counts) != 3 or not all(map(_is_count, counts)) or lines[1][0] != "#":
        raise InputError("a CLS file has three lines: 'N CLASSES 1', '# NAMES' and the N labels.")
    labels = _cls_words("labels", "\t".join(lines[2:]), int(counts[0]))
    names = _cls_words("class names", lines[1][1:], int(counts[1]))
    meaning = _cls_classes(list(dict.fromkeys(labels)), names, options.cls_order)
    return [meaning[label] for label in labels]


def _cls_words(what: str, line: str, declared: int) -> list[str]:
    """Split a line, by tabs alone if that gives enough words, so that a name can hold a space."""
    words = [word.strip() for word in line.split("\t") if word.strip()]
    words = words if len(words) == declared else line.split()
    _check_count(what, declared, len(words))
    return words


def _cls_classes(seen: list[str], names: list[str], order: str | None) -> dict[str, str]:
    """Map each label to its class. `seen` is in order of first appearance."""
    are_numbers = all(map(_is_count, seen))
    is_name = [label.casefold() in map(str.casefold, names) for label in seen]
    if all(is_name) and (not are_numbers or len(seen) == len(names)):
        return {label: label for label in seen}
    check_shape(len(seen) * len(names))
    readings = {}
    if are_numbers:
        start = 1 if max(map(int, seen)) == len(names) else 0
        if all(0 <= int(label) - start < len(names) for label in seen):
            readings["genepattern"] = {label: names[int(label) - start] for label in seen}
    if len(seen) == len(names) and (are_numbers or not any(is_name)):
        if not are_numbers:
            readings["genepattern"] = _by_spelling(seen, names)
        readings["gsea"] = dict(zip(seen, names, strict=True))
    if not readings:
        raise InputError(f"the labels {listing(seen)} do not fit {listing(names)}.")
    if order in readings:
        return readings[order]
    chosen, *others = readings.values()
    if others and others != [chosen]:
        first = next(label for label in seen if chosen[label] != others[0][label])
        raise InputError(
            f"it is ambiguous: label {listing([first])} is {listing([chosen[first]])} by its "
            f"{'number' if are_numbers else 'spelling'} (--cls-order genepattern), but "
            f"{listing([others[0][first]])} by the order of first appearance (--cls-order gsea)."
        )
    return chosen


def _by_spelling(seen: list[str], names: list[str]) -> dict[str, str]:
    """Give labels such as T and N the names that they resemble, and the others theirs in order."""
    meaning: dict[str, str] = {}
    for label, name in sorted(product(seen, names), key=_shared_start, reverse=True):
        if label not in meaning and name not in meaning.values():
            meaning[label] = name
    return meaning


def _shared_start(words: tuple[str, str]) -> int:
    return len(commonprefix([word.lower() for word in words]))  # noqa: RUF071


def _cls_phenotype(lines: list[str], options: ReadOptions) -> list[str]:
    """Read a continuous phenotype's values, as text."""
    blocks = [block.partition("\n") for block in "\n".join(["", *lines]).split("\n#")[1:]]
    names = [title.strip() for title, _, _ in blocks]
    if not options.label_column and len(names) != 1:
        raise InputError(f"it has the phenotypes [{listing(names)}]. Choose with --label-column.")
    chosen = find_or_refuse(options.label_column or names[0], names, "--label-column")
    return blocks[chosen][2].split()


def _is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 20


def _check_count(what: str, declared: int, found: int) -> None:
    if declared != found or not found:
        raise InputError(
            f"it declares {declared:,} {what}, but holds {found:,}. "
            "It is cut short, or was edited without correcting the counts at its top."
        )


def _read_maxquant(grid: Grid, prefix: str, options: ReadOptions) -> Measurements:
    """Read the columns of proteinGroups.txt that have a prefix, without decoys and contaminants."""
    table = grid_table(grid, grid.filled(0), 1, options.decimal)
    header = pd.Index(table.header)
    is_sample = header.str.startswith(prefix) & ~picked_by(options.ignore, header)
    is_protein = np.ones(len(table.values), dtype=bool)
    for flag in np.flatnonzero(header.isin(_MAXQUANT_FLAGS)).tolist():
        is_protein &= [cell != "+" for cell in table.column(flag)]

    def column(position: int) -> list[str]:
        return [cell[: files.MAX_ID] for cell in compress(table.column(position), is_protein)]

    X = table.matrix(is_protein, is_sample).T
    samples = header[is_sample].str.removeprefix(prefix).tolist()
    symbols = {name: column(j) for j, name in enumerate(header) if name == "Gene names"}
    measured = Measurements(np.where(X == 0, np.nan, X), samples, column(0), {}, symbols)
    measured.scale, measured.left_out = "raw", header[1:][~is_sample[1:]].tolist()
    measured.notes.append(
        f"MaxQuant's columns {listing([f'{prefix}*'])} are read, with 0 as missing. Its "
        "decoys and contaminants are left out."
    )
    return measured


# GEO's series matrix, as data or as the label file of a series' supplementary counts.


def _is_series_matrix(lines: list[str]) -> bool:
    return _line_start(next(filter(str.strip, lines), "")).startswith(("!series_", "!sample_"))


def _read_series_matrix(lines: list[str], options: ReadOptions) -> Measurements:
    begin, end = _find_line(lines, _BEGIN), _find_line(lines, _END)
    if sum(bool(line.strip()) for line in lines[begin + 1 : end]) < 2:
        raise InputError(
            "its table of values is empty, as is usual for RNA-seq series. Download the counts "
            "from the series' supplementary files on GEO, and give that table, with this file as "
            "--labels and --label-column KEY."
        )
    grid = files.text_grid(lines[begin + 1 : end], options.delimiter, first_line=begin + 2)
    table = grid_table(grid, grid.filled(0), 1, options.decimal)
    samples, fields = table.header[1:], {}
    if any(_line_start(line).startswith("!sample_") for line in lines[:begin]):
        fields = _geo_fields(lines, options).to_dict("list")
    are_as_many = all(len(cells) == len(samples) for cells in fields.values())
    if not are_as_many or fields.get("geo_accession", samples) != samples:
        raise InputError("the table's samples are not those of !Sample_geo_accession, in order.")
    X = table.matrix(slice(None), slice(1, None)).T
    return Measurements(X, samples, table.column(0), fields, {})


def _geo_fields(lines: list[str], options: ReadOptions) -> pd.DataFrame:
    """Read the characteristics by key, then the other `!Sample_` lines by their tag."""
    start, stop = _find_line(lines, "!sample_"), _find_line([*lines, _BEGIN], _BEGIN)
    grid = files.text_grid(lines[start:stop], options.delimiter, first_line=start + 1)
    width = len(grid.filled(0))
    body = _unwrapped(grid, width).body(0, width)
    # A sample that lacks a key shifts its later ones up a line, so each cell is read alone.
    samples: list[dict[str, str]] = [{} for _ in body.row(0)[1:]]
    rows = sorted(body, key=lambda row: _KEYED not in row[0])
    keys = set()
    for tag, *cells in rows:
        for fields, cell in zip(samples, cells, strict=True):
            key, colon, value = (part.strip() for part in cell.partition(":"))
            if colon and _KEYED in tag:
                key = key.lower() + (" (ch2)" if tag.endswith("ch2") else "")
                keys.add(key)
            else:
                key, value = tag.removeprefix("!Sample_"), cell
                key += " (tag)" if key in keys else ""
            if value and fields.setdefault(key, value) != value:
                fields[key] += f"; {value}"
    if not any(samples):
        raise InputError("its !Sample_ lines are empty.")
    return pd.DataFrame(samples).fillna("")


def _unwrapped(grid: Grid, width: int) -> Grid:
    """Rejoin each row whose cells run on to further lines of the same tag."""
    rows: dict[int, str] = {}
    start = 0
    for line, row in zip(grid.lines, grid.rows, strict=True):
        tag, delimiter, cells = row.partition(grid.delimiter)
        above = rows.get(start, "")
        if above.startswith(tag + delimiter) and above.count(grid.delimiter) + 1 < width:
            rows[start] += delimiter + cells
        else:
            rows[line], start = row, line
    return Grid.from_rows(rows.items(), grid.delimiter)


def _line_start(line: str) -> str:
    return line[:100].lstrip(' \t"').lower()


def _find_line(lines: list[str], marker: str) -> int:
    for at, line in enumerate(lines):
        if _line_start(line).startswith(marker):
            return at
    raise InputError(f"it has no line {marker}: it is cut short, or is no series matrix.")


def _read_arff(lines: list[str]) -> DataTable:
    """Read Weka's ARFF with liac-arff, since SciPy refuses the strings that hold sample ids.

    liac-arff knows no trailing comments, weights, tabs or repeated names, so it sees none.
    """
    import arff

    names, types, simplified, numbers = [], [], [], []
    for number, line in enumerate(lines, 1):
        line = (_COMMENT_OR_WEIGHT.sub(r"\1", line) if "%" in line or "{" in line else line).strip()
        if found := _ATTRIBUTE.match(line):
            bare = found[1][1:-1] if found[1][0] in "'\"" else found[1]
            names.append(re.sub(r"\\(.)", r"\1", bare).strip())
            types.append(found[2].lower())
            line = f"@attribute a{number} {found[2] if found[2].startswith('{') else 'string'}"
        elif line[:9].lower() == "@relation":
            line = "@relation data"
        elif line.startswith("{"):
            raise InputError("it is sparse ARFF. Save it dense, with Weka's SparseToNonSparse.")
        elif line:
            numbers.append(number)
        simplified.append(line if "," in line else line.replace("\t", ","))
    with reading_as("ARFF"):
        data = arff.load(simplified)["data"]
    cells = (NUL.join("?" if cell is None else cell for cell in row) for row in data)
    rows = zip(numbers[len(numbers) - len(data) :], cells, strict=True)
    table = grid_table(Grid.from_rows(rows), names, 0, ".")
    table.declared = [j for j, kind in enumerate(types) if kind not in _NUMERIC]
    nominal = (name for name, kind in zip(names, types, strict=True) if kind.startswith("{"))
    table.label_column = next((n for n in nominal if n.lower() == "class" or n == names[-1]), None)
    return table


# Sources that hold the matrix as an array.


def _read_npz(content: bytes, options: ReadOptions) -> Measurements:
    with reading_as("a NumPy archive"), files.open_archive(content) as archive:
        for member in archive.namelist():
            with archive.open(member) as file:
                np.lib.format.read_magic(file)
                shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            _check_array(shape)
            if dtype.hasobject:
                raise InputError(f"nothing is unpickled, so save {member!r} with dtype=str.")
        arrays = dict(np.load(BytesIO(content), allow_pickle=False))
        if {"format", "shape", "data"} <= arrays.keys():  # as scipy.sparse.save_npz writes
            arrays = {"X": sparse.load_npz(BytesIO(content))}
    return _from_arrays(arrays, options)


def _read_mat(content: bytes, options: ReadOptions) -> Measurements:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("it is a MATLAB 7.3 file. Save it again with save(..., '-v7').")
    with reading_as("a MATLAB file"):
        declared = whosmat(BytesIO(content))
        for _, shape, kind in declared:
            check_shape(*([max(shape)] if kind == "sparse" else shape))
        shapes = {key: shape for key, shape, _ in declared}
        loaded = loadmat(BytesIO(content), simplify_cells=True)
        for key in shapes.keys() & {"X", "x"}:
            loaded[key] = loaded[key].reshape(shapes[key])  # loading squeezed it
    return _from_arrays({key: loaded[key] for key in shapes if key in loaded}, options)


def _read_h5ad(path: Path, options: ReadOptions) -> Measurements:
    """Read one matrix of an AnnData file, and leave the others on disk."""
    with reading_as("AnnData"), warnings.catch_warnings(action="ignore"):  # about old formats
        import anndata
        import h5py

        source = path if path == files.without_gz(path) else BytesIO(read_bytes(path))
        with h5py.File(source) as file:
            if isinstance(file["obs"], h5py.Dataset):  # before version 0.7, which has other names
                file.visititems(lambda _, item: _check_array(getattr(item, "shape", None) or ()))
                return _read_anndata(anndata.read_h5ad(source), options)
            layers = dict(file.get("layers", {}))
            X, is_raw, notes = _chosen_layer(file.get("X"), layers, file.get("raw/X"), options)
            var = file["raw/var" if is_raw else "var"]
            if isinstance(X, h5py.Dataset):
                check_shape(*X.shape)
            else:
                _check_array(X["data"].shape)
            X, obs, var = map(anndata.io.read_elem, (X, file["obs"], var))
    return _from_anndata(X, obs, var, notes)


def _read_anndata(data: Any, options: ReadOptions) -> Measurements:
    raw = None if data.raw is None else data.raw.X
    X, is_raw, notes = _chosen_layer(data.X, data.layers, raw, options)
    return _from_anndata(X, data.obs, data.raw.var if is_raw else data.var, notes)


def _chosen_layer(
    X: Any, layers: Mapping[str, Any], raw: Any, options: ReadOptions
) -> tuple[Any, bool, list[str]]:
    """Choose the matrix, tell whether it is `raw`, and note the others if the user chose none."""
    raw_name = ".raw" if "raw" in layers else "raw"
    matrices = {**layers, raw_name: raw, "X": X}
    names = [name for name, matrix in matrices.items() if name and matrix is not None]
    if options.layer:
        name = names[find_or_refuse(options.layer, names, "--layer")]
        return matrices[name], name == raw_name, []
    others = listing(name for name in names if name != "X")
    if X is None:
        raise InputError(f"it has no X. Choose one of [{others}] with --layer.")
    return X, False, [f"X is read; --layer chooses {others} instead."] if others else []


def _from_anndata(X: Any, obs: Any, var: Any, notes: list[str]) -> Measurements:
    fields = {str(key).strip(): as_text(column) for key, column in obs.items()}
    annotation = {str(key).strip(): as_text(column) for key, column in var.items()}
    samples, genes = as_text(obs.index), as_text(var.index)
    measured = Measurements(_as_matrix(X), samples, genes, fields, annotation)
    measured.notes = notes
    return measured


def _as_matrix(X: Any) -> Any:
    """Convert a sparse matrix to CSR form, and an array, masked array or nested lists to floats."""
    with reading_as("a matrix of numbers"):
        X = X.to_memory() if hasattr(X, "to_memory") else X  # AnnData may leave it on disk
        if sparse.issparse(X):
            _check_array([X.nnz])
            check_shape(max(X.shape))
        else:
            check_shape(*getattr(X, "shape", ()))
            X = np.ma.asanyarray(X)
        if X.ndim != 2 or 0 in X.shape or X.dtype.kind in "cmM":
            raise InputError(f"X must be numbers, samples x genes, not {X.dtype} {X.shape}.")
        if not sparse.issparse(X):
            return np.asarray(X.astype(np.float64, copy=False).filled(np.nan))
        if hasattr(X, "check_format"):
            X.check_format()  # SciPy trusts a file's indices, and crashes on damaged ones
        return sparse.csr_array(X)


def _check_array(shape: Sequence[int]) -> None:
    """Refuse a shape as `check_shape` does, but let a vector hold a sparse matrix's values."""
    if len(shape) != 1 or shape[0] > files.MAX_VALUES:
        check_shape(*shape)


def _from_arrays(arrays: Mapping[str, Any], options: ReadOptions) -> Measurements:
    """Take X, y, samples, genes and groups from named arrays, and turn X to fit them."""
    names, wanted = list(arrays), ("X", "y", "samples", "groups", "genes")
    keys = {role: names[at] for role in wanted if (at := find(role, names)) is not None}
    if "X" not in keys:
        raise InputError(
            f"it needs the matrix as X and the labels as y. It has [{listing(names)}]."
        )
    X = _as_matrix(arrays[matrix_key := keys.pop("X")])
    others = (key for key in names if key != matrix_key and np.squeeze(arrays[key]).ndim <= 1)
    vectors = {k: as_text(np.ravel(arrays[k])) for k in others if np.size(arrays[k]) in X.shape}

    def misfits(n_samples: int, n_genes: int) -> list[str]:
        lengths = {key: n_genes if role == "genes" else n_samples for role, key in keys.items()}
        return [key for key, length in lengths.items() if len(vectors.get(key, ())) != length]

    if not misfits(*X.T.shape) and (misfits(*X.shape) or options.samples_in == "columns"):
        X = X.T
    if wrong := misfits(*X.shape):
        raise InputError(f"X of shape {X.shape} does not fit {listing(wrong)}, either way round.")
    samples, genes = (vectors.pop(keys.get(role, ""), []) for role in ("samples", "genes"))
    fields, annotation = ({k: v for k, v in vectors.items() if len(v) == n} for n in X.shape)
    measured = Measurements(X, samples, genes, fields, annotation)
    measured.label_field, measured.group_field = keys.get("y"), keys.get("groups")
    return measured
