"""A labelled expression matrix."""

import hashlib
import inspect
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from benchsuite.core.arrays import Labels, Matrix, read_only
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.core.protocol import Scale

UNLABELLED = "?"  # in place of a class
_MOST_DENSE_VALUES = 250_000_000  # 2 GB, of which every worker of a run makes copies


class Dataset:
    """Expression values (samples x genes, NaN where missing) and each sample's class.

    `scale` says whether the values are raw intensities, logarithms or read counts. Samples that
    share a name in `groups` are held out together, and `batches` names each sample's batch.
    `covariates` holds any other columns that describe the samples, as text with "" for a missing
    value. `symbols` has each gene's symbol, or "" where it is unknown. `planted` holds each class's
    true biclusters where they are known; their samples index `X`. Reports quote `source`, `caveat`
    and `citation`.

    `X` may be a SciPy sparse matrix. The attribute `stored` then holds it in CSR form, and the
    attribute `X`, which is always a dense array, is made only when something asks for it.

    >>> Dataset([[1.5, 2.0], [3.5, np.nan]], ["tumour", "normal"], genes=["TP53", "MYC"])
    <Dataset dataset: 2 samples x 2 genes; classes normal 1, tumour 1; 1 missing values>
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        genes: ArrayLike | None = None,
        samples: ArrayLike | None = None,
        name: str = "dataset",
        *,
        scale: Scale | None = None,
        groups: ArrayLike | None = None,
        batches: ArrayLike | None = None,
        covariates: Mapping[str, ArrayLike] | None = None,
        symbols: ArrayLike | None = None,
        planted: Mapping[str, Sequence[Bicluster]] | None = None,
        source: str = "",
        caveat: str = "",
        citation: str = "",
    ) -> None:
        self.name = name
        self.stored = self._as_matrix(X)
        n_samples, n_genes = self.stored.shape
        if genes is None:
            genes = getattr(X, "columns", [f"g{i + 1}" for i in range(n_genes)])
        if samples is None:
            samples = getattr(X, "index") if hasattr(X, "columns") else None  # noqa: B009
        if samples is None:
            samples = [f"s{i + 1}" for i in range(n_samples)]
        self.genes = self._as_labels(genes, n_genes, "gene ids")
        self.samples = self._as_labels(samples, n_samples, "sample ids")
        self.y = self._label_of_each_sample(y, "labels", X)
        self.groups = None if groups is None else self._label_of_each_sample(groups, "groups", X)
        self.batches = (
            None if batches is None else self._label_of_each_sample(batches, "batches", X)
        )
        self.covariates = {
            column: self._as_labels(values, n_samples, f"values of {column!r}")
            for column, values in (covariates or {}).items()
        }
        self.symbols = (
            None if symbols is None else self._as_labels(symbols, n_genes, "gene symbols")
        )
        if scale not in (None, *get_args(Scale)):
            raise unknown("scale", str(scale), get_args(Scale))
        self.scale, self.planted = scale, planted
        self.source, self.caveat, self.citation = source, caveat, citation
        if repeated := [sample for sample, count in Counter(self.samples).items() if count > 1]:
            raise InputError(f"{name}: sample ids are repeated: {listing(repeated)}.")
        self._require_finite()

    def _as_matrix(self, X: Any) -> Any:
        try:
            if hasattr(X, "tocsr"):
                matrix = _as_sparse_rows(X)
            else:
                matrix = read_only(np.ascontiguousarray(X, dtype=np.float64))
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.name}: X must hold numbers only ({error}).") from None
        if matrix.ndim != 2 or 0 in matrix.shape:
            raise InputError(f"{self.name}: X must be samples x genes, not {matrix.shape}.")
        return matrix

    def _as_labels(self, values: ArrayLike, length: int, what: str) -> Labels:
        text = np.asarray(values).astype(str)
        if text.shape != (length,):
            n_samples, n_genes = self.stored.shape
            raise InputError(
                f"{self.name}: X has {n_samples} samples x {n_genes} genes, "
                f"which needs {length} {what}, but their shape is {text.shape}."
            )
        return read_only(text)

    def _label_of_each_sample(self, values: Any, what: str, X: Any) -> Labels:
        """Read a label for each sample. A Series with ids is joined to a DataFrame by them."""
        if hasattr(values, "reindex") and hasattr(X, "columns"):
            is_numbered = list(values.index) == list(range(len(values)))
            has_same_ids = set(values.index) == set(X.index)
            if values.index.is_unique and (has_same_ids or not is_numbered):
                values = values.reindex(X.index)
        text = self._as_labels(values, len(self.samples), what)
        absent = [
            sample
            for sample, value, name in zip(self.samples, np.asarray(values), text, strict=True)
            if not name or (not isinstance(value, str) and name in ("None", "nan", "<NA>"))
        ]
        if absent:
            raise InputError(f"{self.name}: {what} are missing for samples {listing(absent)}.")
        return text

    def _require_finite(self) -> None:
        if not np.isinf(self._stored_values).any():
            return
        for sample, values in zip(self.samples, self._dense_rows(), strict=True):
            if len(genes := self.genes[np.isinf(values)]):
                raise InputError(
                    f"{self.name}: the value of gene {listing(genes[:1])} "
                    f"in sample {listing([sample])} is infinite."
                )

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.stored, np.ndarray)

    @cached_property
    def X(self) -> Matrix:
        """The values as a dense array that cannot be written to."""
        return made_dense(self.stored, self.name)

    @property
    def _stored_values(self) -> Any:
        return self.stored.data if self.is_sparse else self.stored

    def _dense_rows(self) -> Iterator[Matrix]:
        for start in range(0, len(self.samples), 256):
            block = self.stored[start : start + 256]
            yield from block.toarray() if self.is_sparse else block

    def replace(self, **changes: Any) -> "Dataset":
        """Make a copy with some of the constructor's arguments changed.

        >>> Dataset([[3, 0], [5, 1]], ["a", "b"]).replace(scale="counts").scale
        'counts'
        """
        names = inspect.signature(Dataset).parameters
        arguments = {name: getattr(self, "stored" if name == "X" else name) for name in names}
        return Dataset(**arguments | changes)

    def subset(self, samples: Any = slice(None), genes: Any = slice(None)) -> "Dataset":
        """Take some samples and genes, by index or mask. Planted biclusters are not carried over.

        >>> data = Dataset([[1, 2, 3], [4, 5, 6]], ["a", "b"])
        >>> data.subset(samples=data.y == "b", genes=[0, 2]).X
        array([[4., 6.]])
        """

        def cut(values: Labels | None, kept: Any) -> Labels | None:
            return None if values is None else values[kept]

        return self.replace(
            X=self.stored[samples][:, genes],
            y=self.y[samples],
            genes=self.genes[genes],
            symbols=cut(self.symbols, genes),
            samples=self.samples[samples],
            groups=cut(self.groups, samples),
            batches=cut(self.batches, samples),
            covariates={column: values[samples] for column, values in self.covariates.items()},
            planted=None,
        )

    @cached_property
    def n_missing(self) -> int:
        """How many values are NaN."""
        return int(np.count_nonzero(np.isnan(self._stored_values)))

    @property
    def digest(self) -> str:
        """A SHA-256 of everything that a result depends on, which the name is not part of.

        >>> data = Dataset([[1, 2], [3, 4]], ["a", "b"])
        >>> data.digest == data.replace(name="other").digest != data.replace(y=["b", "a"]).digest
        True
        """
        columns = [self.y, self.genes, self.samples, self.groups]
        if self.batches is not None:
            columns.append(self.batches)
        text = json.dumps([self.scale, *(c if c is None else c.tolist() for c in columns)])
        digest = hashlib.sha256(text.encode())
        # Single precision, because platforms disagree on a logarithm's last bit.
        for sample in self._dense_rows():
            digest.update(sample.astype(np.float32).data)
        for label, biclusters in sorted((self.planted or {}).items()):
            for bicluster in biclusters:
                truth = [str(label), bicluster.genes.tolist(), bicluster.samples.tolist()]
                digest.update(json.dumps(truth).encode())
        return digest.hexdigest()

    def summary(self) -> str:
        """Describe the size, the classes and the missing values in one line.

        >>> Dataset([[1, 2, 3], [4, 5, 6]], ["a", "a"], name="pilot").summary()
        'pilot: 2 samples x 3 genes; classes a 2; 0 missing values'
        """
        classes = ", ".join(f"{name} {size}" for name, size in sorted(Counter(self.y).items()))
        labels = "no classes" if (self.y == UNLABELLED).all() else f"classes {classes}"
        return (
            f"{self.name}: {len(self.samples):,} samples x {len(self.genes):,} genes; "
            f"{labels}; {self.n_missing:,} missing values"
        )

    def __repr__(self) -> str:
        return f"<Dataset {self.summary()}>"


def made_dense(X: Any, name: str) -> Matrix:
    """Give a dense array as it is, and a sparse one as a read-only array, if that can fit."""
    if isinstance(X, np.ndarray):
        return X
    if math.prod(X.shape) > _MOST_DENSE_VALUES:
        raise InputError(
            f"{name}: {X.shape[0]:,} samples x {X.shape[1]:,} genes is too large: the limit is "
            f"{_MOST_DENSE_VALUES:,} values, zeros included. Choose fewer samples or genes. Only "
            "`discover` takes more, if its steps choose genes first, as they do by default."
        )
    return read_only(np.asarray(X.astype(np.float64, copy=False).toarray()))


def _as_sparse_rows(X: Any) -> Any:
    """Give a CSR array of floats with sorted genes and no stored zeros, copying only if need be."""
    from scipy.sparse import csr_array

    rows = csr_array(X)
    precision = np.float32 if rows.dtype == np.float32 else np.float64
    rows = rows.astype(precision, casting="same_kind", copy=False)
    if not rows.has_canonical_format or not rows.data.all():
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    return rows
