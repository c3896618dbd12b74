"""Which cells of a plain table are ids, which describe samples or genes, and which are values."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from benchsuite.core.arrays import Mask
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.data.readers import names
from benchsuite.data.readers.labels import LabelSource, LabelTable, Measurements, OrderedLabels
from benchsuite.data.readers.names import are_like, find, find_or_refuse, is_like, picked_by
from benchsuite.data.readers.options import ReadOptions
from benchsuite.data.readers.tables import DataTable

_FEW = 30  # the most clinical columns that are looked for beside the genes
_SETTLE = "Say where the samples are: --samples-in rows or --samples-in columns."


class Layout:
    """Works out where a table's ids, samples and genes are.

    `rows` and `columns` mask those that are in use. `genes` are the training genes, if any.
    """

    def __init__(
        self, table: DataTable, labels: LabelSource, options: ReadOptions, genes: Sequence[str]
    ) -> None:
        self.table, self.labels, self.options, self.genes = table, labels, options, genes
        self.labelled = set(map(str.casefold, getattr(labels, "ids", ())))
        self.header = header = pd.Index(table.header)
        is_ignored = picked_by(options.ignore, header)
        is_filled = table.is_number.any(axis=0) | table.is_text.any(axis=0)
        self.columns = ~is_ignored & ((header != "") | is_filled)
        self.id_column = self._id_column()
        self.columns &= (header != "") & (np.arange(len(header)) != self.id_column)
        ids = [""] * len(table.values) if self.id_column is None else table.column(self.id_column)
        self.row_ids, self.rows = pd.Index(ids), ~picked_by(options.ignore, ids)
        self.left_out = [*header[is_ignored], *self.row_ids[~self.rows]]

    def measurements(self, needs_labels: bool) -> Measurements:
        """Take the table's values as samples x genes, with what describes them."""
        table, header, keep = self.table, self.header, self.options.keep
        is_annotation = are_like(names.GENE_ANNOTATION, header, excepting=keep)
        is_annotation &= ~header.duplicated(keep=False)
        is_annotation |= are_like(names.DETECTION, header, excepting=keep)
        is_labelled = header.str.casefold().isin(self.labelled)
        numeric = self.columns & (is_labelled | (table.is_numeric & ~is_annotation))
        in_rows = self._are_samples_in_rows(header[numeric].tolist(), needs_labels)
        measured = self._samples_in_rows() if in_rows else self._samples_in_columns(numeric)
        measured.left_out = self.left_out + measured.left_out
        if not table.has_header:
            measured.notes.append("The table has no header, so its first line was read as values.")
        return measured

    def _samples_in_rows(self) -> Measurements:
        table, header, rows = self.table, self.header, self.rows
        is_words = table.is_text[rows].any(axis=0) & ~table.is_number[rows].any(axis=0)
        described = self.columns & self._described(header, is_words, table.declared or [])
        genes = self.columns & ~described
        samples = [] if self.id_column is None else self.row_ids[rows].tolist()
        X, fields = table.matrix(rows, genes), _by_name(header, described, table.column, rows)
        measured = Measurements(X, samples, header[genes].tolist(), fields, {})
        measured.label_field, measured.left_out = table.label_column, list(fields)
        # The labels or other text may cut a few numbers off from a much larger block of genes.
        blocks = described.cumsum()[genes]
        apart = header[genes][blocks != np.bincount(blocks).argmax()].tolist()
        measured.stray_genes = apart if len(apart) <= min(_FEW, len(blocks) // 10) else []
        return measured

    def _samples_in_columns(self, columns: Mask) -> Measurements:
        table, header, ids = self.table, self.header, self.row_ids
        is_words = table.is_text[:, columns].any(axis=1) & ~table.is_number[:, columns].any(axis=1)
        described = self.rows & self._described(ids, is_words & (self.id_column is not None), [])
        genes, samples = self.rows & ~described, header[columns].tolist()
        X, fields = table.matrix(genes, columns).T, _by_name(ids, described, table.row, columns)
        is_symbol = are_like(names.SYMBOL, header) & ~columns
        annotation = _by_name(header, is_symbol, table.column, genes)
        if has_classes := _are_class_names(samples) and not self.labelled:
            fields = {**fields, "header": samples}
        if has_classes or not (table.has_header or self.labelled):
            samples = []
        measured = Measurements(X, samples, ids[genes].tolist(), fields, annotation)
        measured.label_field, measured.stray_genes = "header" if has_classes else None, []
        measured.left_out = [*header[self.columns & ~columns], *ids[described]]
        return measured

    def _described(self, ids: pd.Index, is_words: Any, declared: list[int]) -> Mask:
        """Mark what describes the samples, among the genes. Text among numbers is a bad cell."""
        is_named = are_like(f"{names.PATIENT_OR_BATCH}|{names.NOT_A_GENE}", ids)
        is_kept = picked_by(self.options.keep, ids) | ids.isin(self.genes)
        described: Mask = (is_named & ~is_kept) | picked_by(self.options.covariate, ids)
        described[declared + self._named_fields(ids.tolist())] = True
        are_unread = is_words.sum() > max(_FEW, len(ids) // 2)  # values in some other form
        return described if are_unread else described | is_words

    def _named_fields(self, ids: list[str]) -> list[int]:
        wanted = filter(None, [*self.options.named_fields, self.table.label_column])
        return [at for name in wanted if (at := find(name, ids)) is not None]

    def _id_column(self) -> int | None:
        """Find the position of the column of row ids, if there is one."""
        table, header, is_numeric = self.table, self.table.header, self.table.is_numeric
        taken = self._named_fields(header)
        free: list[int] = [j for j in np.flatnonzero(self.columns).tolist() if j not in taken]
        if stray := [j for j in free[1:] if not header[j]]:
            raise InputError(
                f"column {stray[0] + 1} has content, but no name in the header. Name it, or move "
                "the header one cell to the right if it lacks its first cell."
            )
        if self.options.id_column:
            return find_or_refuse(self.options.id_column, header, "--id-column")

        def is_unique(column: int) -> bool:
            return len(set(table.column(column))) == len(table.values)

        # A patient who has several samples cannot be their id, and nor can a batch.
        edges = free[:_FEW] + free[_FEW:][-_FEW:]
        edges = [j for j in edges if not is_like(names.PATIENT_OR_BATCH, header[j]) or is_unique(j)]
        named = [j for j in edges if is_like(names.ID, header[j]) and header[j] not in self.genes]
        texts = (j for j in edges if header[j] and not is_numeric[j] and is_unique(j))
        if not edges or edges[0] != free[0] or table.declared is not None:
            return named[0] if named else next(texts, None)
        first = edges[0]
        if not header[first]:  # R and pandas write row numbers here, if the ids are a column
            rivals = named or [j for j in edges[1:2] if j in texts]
            return rivals[0] if rivals and self._only_counts_rows(first, rivals[0]) else first
        if named and (is_numeric[first] or is_like(names.DESCRIPTION, header[first])):
            return named[0]
        return None if is_numeric[first] and self._holds_values(first) else first

    def _only_counts_rows(self, column: int, rival: int) -> bool:
        """Tell whether a column counts from 0 or 1, and the labels do not prefer it to a rival."""
        cells, ids = self.table.column(column), self.labelled
        counts = cells in ([str(start + row) for row in range(len(cells))] for start in (0, 1))
        rival_cells = map(str.casefold, self.table.column(rival))
        return counts and (not ids.issuperset(cells) or ids.issuperset(rival_cells))

    def _holds_values(self, column: int) -> bool:
        """Tell whether a leading column of numbers is part of the matrix, and not numeric ids."""
        table, labels, name = self.table, self.labels, self.table.header[column]
        cells = table.column(column)
        is_gene = (
            (isinstance(labels, str) and find(labels, table.header) is not None)
            or (isinstance(labels, OrderedLabels) and len(labels.labels) == len(cells))
            or name in self.genes
            or is_like(names.A_GENE, name)
            or not table.has_header
        )
        is_sample = name.casefold() in self.labelled or table.header.count(name) > 1
        half = len(cells) / 2
        are_ids = sum(map(str.isdigit, cells)) >= half and len(set(cells)) > half
        return (is_gene or is_sample or not are_ids) and not self.labelled.issuperset(cells)

    def _are_samples_in_rows(self, columns: list[str], needs_labels: bool) -> bool:
        """Tell whether the rows fit better as samples than the columns. The shape never counts."""
        table, labels, genes, header = self.table, self.labels, self.genes, self.table.header
        if table.declared is not None:
            return True
        if self.options.samples_in:
            return self.options.samples_in == "rows"
        rows = self.row_ids[self.rows].tolist()
        words = list(filter(None, compress(header, ~table.is_numeric)))
        fit: Sequence[float]  # how well the rows fit as samples, and the columns
        # With another kind of id, none is found here, and the genes are later matched by symbol.
        sides = (header, rows) if genes else ()
        n_found = [(names.match_genes(genes, ids) >= 0).sum() for ids in sides]
        if any(n_found):
            fit, fault = n_found, ""
        elif isinstance(labels, str):
            fit = [find(labels, ids) is not None for ids in (header, rows)]
            fault = "--labels names neither a file nor a column."
        elif isinstance(labels, LabelTable):
            fit = [labels.share_of(ids) for ids in (rows, columns)]
            fit = [len(rows), len(columns)] if fit == [1, 1] else fit  # both are numbered
            fault = f"it shares no sample id with {labels.name} ({listing(labels.ids, 3)})."
        elif isinstance(labels, OrderedLabels):
            fit = [len(ids) == len(labels.labels) for ids in (rows, columns)]
            fault = (
                f"--labels has {len(labels.labels)} labels, for {len(rows):,} rows and "
                f"{len(columns):,} columns of numbers. Leave out what is no sample with --ignore."
            )
        elif _are_class_names(columns) or needs_labels:
            fit = [False, _are_class_names(columns)]
            fault = "it needs labels. Give --labels FILE (sample id and class, or CLS) or COLUMN."
            fault += f" Its columns of text: {listing(words)}." if words else ""
        else:
            lead = names.gene_likeness(columns) - names.gene_likeness(rows)
            corner = "" if self.id_column is None else header[self.id_column]
            by_corner = [is_like(kind, corner) for kind in (names.SAMPLE_ID, names.GENE_ID)]
            fit = [lead > 0, lead < 0] if lead else by_corner
            fault = f"its genes cannot be told from its samples. {_SETTLE}"
        if fit[0] != fit[1]:
            return bool(fit[0] > fit[1])
        if fit[0]:
            raise InputError(f"its rows and its columns both fit as samples. {_SETTLE}")
        if isinstance(labels, str) and table.has_header and not genes:
            choices = filter(None, words + header[:5000] + rows[:20])
            fault += f" {unknown('column', labels, choices)}"
        miss = names.near_miss(columns[:3] + rows[:2], getattr(labels, "ids", genes))
        start = listing(rows, 3) if any(rows) else "not named"
        raise InputError(f"{fault}{miss} Its rows are {start}. {table.header_advice()}")


def _are_class_names(headers: list[str]) -> bool:
    return bool(headers) and len(set(headers)) <= len(headers) / 2


def _by_name(
    ids: pd.Index, chosen: Mask, read: Callable[[int], list[str]], kept: Mask
) -> dict[str, list[str]]:
    return {ids[at]: list(compress(read(at), kept)) for at in np.flatnonzero(chosen).tolist()}
