"""Whether a dataset's values are read counts, raw intensities or logarithms, and what follows."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from benchsuite.core.arrays import Mask, Matrix
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError, listing
from benchsuite.core.protocol import NO_PREPROCESSING, Scale

LARGEST_LOG = 30  # no instrument measures 2 ** 30
_WEAKEST_INTENSITY = 1_000  # counts that have zeros also have smaller values than this
_SAMPLES_EXAMINED, _GENES_EXAMINED = 1_000, 2_000
_SHORTFALL = 5  # how many times fewer reads than a shallow library a failed one has
_FEWEST_GENES = 20  # for their sum to say anything of sequencing depth
_TAKEN_FOR = {
    "raw": "taken for raw intensities",
    "log": "taken for logarithms",
    "counts": "taken for read counts: they are scaled for depth and become logarithms, and barely "
    "expressed genes are dropped",
    None: "used as they are, since nothing shows their scale",
}


def with_scale(dataset: Dataset, preprocess: Sequence[str]) -> tuple[Dataset, str]:
    """Guess the dataset's scale if it has none, and add a sentence on that if one is due."""
    if NO_PREPROCESSING in preprocess or dataset.scale in ("raw", "log"):
        return dataset, ""
    told = copy.copy(dataset)
    told.scale = dataset.scale or guess_scale(dataset.stored, dataset.name)
    if dataset.scale is None and told.scale == "counts" and len(dataset.genes) < _FEWEST_GENES:
        told.scale = "raw"
    if told.scale == "counts":
        _require_reads(told)
    return told, f"The values are {_TAKEN_FOR[told.scale]}. --scale overrides that."


def with_undetected_missing(dataset: Dataset) -> Dataset:
    """Make a dataset's zeros missing, if they lie far below intensities, as in proteomics."""
    if dataset.is_sparse or dataset.scale in ("log", "counts"):
        return dataset
    weakest = LARGEST_LOG if dataset.scale == "raw" else _WEAKEST_INTENSITY
    X = dataset.X
    if any(((sample != 0) & (sample < weakest)).any() for sample in X):
        return dataset
    is_zero = X == 0
    if not is_zero.any() or not (X > 0).any():
        return dataset
    _require_reads(dataset)
    note = (
        f"{is_zero.sum():,} zeros among raw intensities are taken for undetected, and so missing."
    )
    caveat = f"{dataset.caveat} {note}".strip()
    return dataset.replace(X=np.where(is_zero, np.nan, X), scale="raw", caveat=caveat)


def require_same_scale(new: Dataset, training_name: str, training_scale: Scale | None) -> None:
    """Refuse new samples whose scale is not that of the training samples.

    Only counts are told apart by their values: raw and log arrays can be too alike.
    """
    scale = new.scale
    if scale is None and training_scale == "counts":
        with suppress(InputError):
            scale = "log" if guess_scale(new.stored, new.name) == "log" else None
    if scale and training_scale and scale != training_scale:
        raise InputError(
            f"{new.name} is on the {scale} scale and {training_name} on the {training_scale}. "
            "If they are in the same units, say which with --scale."
        )
    if training_scale == "counts":
        _require_reads(new)


def _require_reads(dataset: Dataset) -> None:
    if empty := dataset.samples[(dataset.stored > 0).sum(axis=1) == 0].tolist():
        raise InputError(
            f"{dataset.name}: samples {listing(empty)} have no reads. Leave them out with --ignore."
        )


def failed_libraries(dataset: Dataset) -> Mask:
    """Mark the samples with under a fifth of the reads of the lower quartile, and fewer genes seen.

    They look alike, whatever their patients are like. The totals of TPM hide the reads, but then
    the faintest values that are seen are higher.
    """
    if dataset.scale != "counts":
        return np.zeros(len(dataset.samples), dtype=bool)
    X = dataset.stored
    samples = (X.data[start:end] for start, end in pairwise(X.indptr)) if dataset.is_sparse else X
    measures = []
    for counts in samples:
        seen = counts[counts > 0].astype(np.float64)
        faint = np.quantile(seen, 0.05, method="lower") if len(seen) else 1
        measures.append((len(seen), seen.sum(), seen.sum() / faint))
    n_genes, totals, reads = (np.array(measures) / np.quantile(measures, 0.25, axis=0).clip(1e-9)).T
    return np.asarray((n_genes < 1) & (np.minimum(totals, reads) < 1 / _SHORTFALL))


def dense(X: Any) -> Matrix:
    """Make a few rows or columns of a dense or sparse matrix a dense array."""
    return np.asarray(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64)


def guess_scale(X: Any, name: str) -> Scale | None:
    """Guess the scale of a dense or sparse samples x genes matrix. It is None if nothing shows.

    "counts" includes estimated counts and TPM, and "log" includes z-scores and codes. Values that
    need a transform, but do not show which, are an error.
    """
    samples = X[:: X.shape[0] // _SAMPLES_EXAMINED + 1]
    X = dense(samples[:, :: X.shape[1] // _GENES_EXAMINED + 1])
    X = X[:, ~np.isnan(X).all(axis=0)]
    values = X[~np.isnan(X)]
    if not values.size or values.min() == values.max() or values.max() <= 3:
        return "log"
    low, median, high = np.quantile(values, [0.01, 0.5, 0.99])
    has_long_tail = high - median > 3 * (median - low)
    if values.min() < 0:  # old Affymetrix software subtracts a background
        return "raw" if has_long_tail and high > 100 and np.mean(values < 0) < 0.45 else "log"
    whole_share = np.mean(values[values > 0] % 1 == 0)
    has_floor = _has_floor(values)
    if not has_long_tail or values.max() <= LARGEST_LOG:
        if has_floor and median > LARGEST_LOG:
            return "raw"
        if whole_share == 1 and not has_floor and (has_long_tail or _vary_as_counts(X)):
            return "counts"
        return None if median > LARGEST_LOG else "log"

    if has_floor:
        return "raw"
    # RSEM and salmon give a fraction only to a gene that shares reads with another.
    if whole_share > 0.25 or _has_fixed_totals(samples, has_zeros=low == 0):
        if not _is_cut_at_zero(X, high):
            return "counts"
    elif high <= LARGEST_LOG:  # such as two-colour ratios
        return None
    elif low > 0 and median > 2 and (values.min() >= 2 or _depth_ratio(X) <= 1.8):
        return "raw"
    raise InputError(
        f"{name}: the values could be read counts or raw array intensities. Give --scale counts "
        "(also for FPKM and normalised counts) or --scale raw, or else --scale log to use them "
        "as they are."
    )


def _has_fixed_totals(samples: Any, has_zeros: bool) -> bool:
    """Tell whether each sample was divided by its total, as for TPM.

    Arrays are scaled alike too, but they have no zeros, and their total is not a million.
    """
    totals = np.array([np.nansum(dense(samples[[i]])) for i in range(min(samples.shape[0], 100))])
    usual = np.median(totals)
    if np.median(np.abs(totals - usual)) > 0.01 * usual:
        return False
    return bool(abs(usual / 1e6 - 1) < 0.02 or (has_zeros and len(totals) > 2))


def _has_floor(values: Matrix) -> bool:
    """Tell whether low values were raised to a threshold such as 20. One of 1 is a pseudocount."""
    distinct, counts = np.unique(values, return_counts=True)
    return bool(distinct[0] > 1 and counts[0] > max(5 * counts[1], 0.01 * len(values)))


def _is_cut_at_zero(X: Matrix, high: float) -> bool:
    # A gene that often has no reads has few otherwise. An array's noise is far greater.
    faint = X[:, np.mean(X == 0, axis=0) > 0.25]
    return bool((faint > 0).any() and np.median(faint[faint > 0]) > max(3, high / 1000))


def _vary_as_counts(X: Matrix) -> bool:
    # A count's variance is at least its mean. If it is much more, the counts are also skewed.
    residuals = X - np.nanmean(X, axis=0)
    variance = np.nanmean(residuals**2) * len(X) / max(1, len(X) - 1)
    dispersion = variance / np.nanmean(X)
    is_skewed = np.nanmean(residuals**3) > 0.25 * variance**1.5
    return bool(_depth_ratio(X) > 1.1 or (dispersion > 0.8 and (dispersion < 1.25 or is_skewed)))


def _depth_ratio(X: Matrix) -> float:
    """Measure how many times the high samples exceed the low ones: 1 if that may be chance."""
    logs = np.log1p(X)
    residuals = np.nan_to_num(logs - np.nanmean(logs, axis=0))
    depths = residuals.mean(axis=1)
    if depths.var() * X.shape[1] <= 5 * residuals.var():
        return 1.0
    shallow, deep = np.quantile(depths, [0.1, 0.9])
    return float(np.exp(deep - shallow))
