"""Marker genes: each gene's tie to the phenotype, tested by shuffling the labels."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from benchsuite.core.arrays import Labels, Matrix
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.data.units import Shuffler, batch_codes, sample_units

_STATISTICS = ("s2n", "t", "correlation")
_BATCH_CELLS = 2**18  # scores held at once

# From labellings x samples to labellings x classes x genes.
_Scorer = Callable[[Labels], Matrix]


def markers(
    dataset: Dataset, *, statistic: str = "s2n", permutations: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """Test every gene for being high in every class: one row each, the classes' best first.

    The columns are class, rank (within the class), gene, column (of `dataset.X`), score, p
    (one-sided), fdr and fwer; the last two correct for the whole table. Under "correlation" the
    labels are numbers, and the classes are "positive" and "negative".
    """
    if statistic not in _STATISTICS:
        raise unknown("statistic", statistic, _STATISTICS)
    for name, value, least in (("permutations", permutations, 1), ("seed", seed, 0)):
        if not isinstance(value, int | np.integer) or value < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    classes, scorer = (
        _against_number(dataset) if statistic == "correlation" else _by_class(dataset, statistic)
    )
    scores = scorer(dataset.y[None])[0]
    order = np.argsort(-scores, axis=1, kind="stable")
    # A shuffle that ties with the observed score is a hit, whatever rounding did to either.
    bars = scores - 1e-9 * (1 + np.abs(scores))
    ranked_bars = np.take_along_axis(bars, order, axis=1)

    shuffler = Shuffler(dataset.y, sample_units(dataset), batch_codes(dataset))
    rng = np.random.default_rng(seed)
    batch = max(4, _BATCH_CELLS // scores.size)
    own, pooled = 1 + np.zeros_like(scores), _reaching(scores, ranked_bars)
    maxima = [np.inf]  # like the 1 above, it stands for the observed labels
    for done in range(0, permutations, batch):
        size = min(batch, permutations - done)
        null = scorer(shuffler.shuffles(rng, size))
        own += (null >= bars).sum(axis=0)
        pooled += _reaching(null.swapaxes(0, 1), ranked_bars)
        maxima.extend(null.max(axis=(1, 2)))

    n_genes, n_labellings = len(dataset.genes), permutations + 1
    p = np.take_along_axis(own, order, axis=1).ravel() / n_labellings
    # A gene's own p is at least 1 / n_labellings, too coarse to correct for thousands of genes.
    fdr = false_discovery_control(pooled.ravel() / (n_labellings * n_genes))
    table = pd.DataFrame(
        {
            "class": np.repeat(classes, n_genes),
            "rank": np.tile(np.arange(1, n_genes + 1), len(classes)),
            "gene": dataset.genes[order.ravel()],
            "column": order.ravel(),
            "score": np.take_along_axis(scores, order, axis=1).ravel(),
            "p": p,
            "fdr": np.maximum(fdr, p),
            "fwer": _reaching(np.array([maxima]), ranked_bars.reshape(1, -1))[0] / n_labellings,
        }
    )
    return table.sort_values(["rank", "score"], ascending=[True, False], ignore_index=True)


def _reaching(values: Matrix, bars: Matrix) -> Matrix:
    """Count, row by row, the values that are at least each bar."""
    counts = [
        row.size - np.sort(row, axis=None).searchsorted(levels)
        for row, levels in zip(values, bars, strict=True)
    ]
    return np.array(counts, dtype=np.float64)


def _by_class(dataset: Dataset, statistic: str) -> tuple[Labels, _Scorer]:
    classes, sizes = np.unique(dataset.y, return_counts=True)
    if len(classes) < 2:
        raise InputError(
            f"{dataset.name}: markers need two classes, but all are {listing(classes)}."
        )
    if (sizes < 2).any():
        raise InputError(
            f"{dataset.name}: a class needs 2 samples, but {listing(classes[sizes < 2])} has one. "
            "Leave it out, or pass --statistic correlation if the labels are measurements."
        )
    genes = _GeneStatistics(dataset.X)
    measure = genes.signal_to_noise if statistic == "s2n" else genes.welch_t

    def scorer(labellings: Labels) -> Matrix:
        members = (labellings[:, None] == classes[:, None]).reshape(-1, len(dataset.y))
        return measure(members.astype(np.float64)).reshape(len(labellings), len(classes), -1)

    return classes, scorer


def _against_number(dataset: Dataset) -> tuple[Labels, _Scorer]:
    numbers = pd.to_numeric(dataset.y, errors="coerce").astype(np.float64)
    if len(words := np.unique(dataset.y[~np.isfinite(numbers)])):
        raise InputError(
            f"{dataset.name}: correlation needs numbers as labels, not {listing(words)}. "
            "For classes, pass --statistic s2n or --statistic t."
        )
    if not np.ptp(numbers):
        raise InputError(
            f"{dataset.name}: correlation needs labels that differ, but all are equal."
        )
    genes = _GeneStatistics(dataset.X)

    def scorer(labellings: Labels) -> Matrix:
        r = genes.correlation((labellings.astype(np.float64) - numbers.mean()) / numbers.std())
        return np.stack([r, -r], axis=1)

    return np.array(["positive", "negative"]), scorer


_NO_VARIANCE = 1e-12  # as a share of the variance over all samples


class _GeneStatistics:
    """Statistics of every gene. Each takes labellings x samples and returns labellings x genes.

    A gene is judged on the samples in which it is present, and scores 0 if they are too few or it
    is constant.
    """

    def __init__(self, X: Matrix) -> None:
        missing = np.isnan(X)
        self.counts = (~missing).sum(axis=0)
        # Without missing values one column of counts serves every gene.
        self.present = (~missing if missing.any() else ~missing[:, :1]).astype(np.float64)
        # No statistic depends on a gene's units, and on z-scores sums of squares lose no precision.
        # Subtracting the minimum first makes a constant gene exactly 0.
        values = np.where(missing, 0, X - np.fmin.reduce(X))
        values = np.where(missing, 0, values - values.sum(axis=0) / self.counts.clip(min=1))
        spreads = np.sqrt(np.square(values).sum(axis=0) / self.counts.clip(min=1))
        self.values = values / np.where(spreads > 0, spreads, 1)
        self.squares = np.square(self.values)
        self.total_squares = self.squares.sum(axis=0)

    def signal_to_noise(self, members: Matrix) -> Matrix:
        """Divide the gap between two groups' means by the sum of their standard deviations."""
        signal, variances, _ = self._two_groups(members)
        return _ratio(signal, np.sqrt(variances[0]) + np.sqrt(variances[1]))

    def welch_t(self, members: Matrix) -> Matrix:
        """Divide the gap between two groups' means by its standard error."""
        signal, variances, sizes = self._two_groups(members)
        return _ratio(signal, np.sqrt(variances[0] / sizes[0] + variances[1] / sizes[1]))

    def correlation(self, phenotypes: Matrix) -> Matrix:
        """Give Pearson's correlation with phenotypes that are z-scores."""
        counts = self.counts.clip(min=1)
        means = phenotypes @ self.present / counts
        variances = np.square(phenotypes) @ self.present / counts - np.square(means)
        defined = (variances > _NO_VARIANCE) & (counts > 2)
        r = phenotypes @ self.values / counts / np.sqrt(np.where(defined, variances, np.inf))
        return np.asarray(r.clip(-1, 1))

    def _two_groups(self, members: Matrix) -> tuple[Matrix, list[Matrix], list[Matrix]]:
        """Give the members' mean less the others', and both groups' variances and sizes."""
        sizes = [members @ self.present, (1 - members) @ self.present]
        defined = np.minimum(*sizes) >= 2
        sizes = [size.clip(min=2) for size in sizes]
        sums, squares = members @ self.values, members @ self.squares
        variances = []
        # Each gene sums to 0, so the others' sum is the members' with its sign turned.
        for size, total in zip(sizes, (squares, self.total_squares - squares), strict=True):
            variance = (total - np.square(sums) / size) / (size - 1)
            variances.append(variance * (variance > _NO_VARIANCE))
        return sums * (defined * (1 / sizes[0] + 1 / sizes[1])), variances, sizes


def _ratio(signal: Matrix, noise: Matrix) -> Matrix:
    """Divide, with a finite result even for a gene that is constant within both groups."""
    return np.asarray(signal / noise.clip(min=np.sqrt(_NO_VARIANCE)))
