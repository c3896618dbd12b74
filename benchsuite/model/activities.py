"""A sample's activity in a bicluster, and whether that places it among the members.

Genes are z-scored by the training samples. A bicluster's weights are the first right singular
vector of its own block of z-scores, and an activity is a sample's z-scores times those weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchsuite.core.arrays import Indices, Mask, Matrix
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.kernel import kernel
from benchsuite.model.fold import Controls

_ROUNDING = 1e-12  # a spread this far below the mean is that of a constant


@dataclass(frozen=True)
class Activities:
    """Gives samples their activity in some biclusters. It is plain data, and holds no sample.

    Activities have mean 0 and sd 1 over the training samples, and members score high. An array's
    first axis is the method and then its random controls. The biclusters' genes lie end to end.

    Attributes:
        columns: The columns of X that any bicluster reads.
        centres: Their training means.
        genes: Each bicluster's genes, as positions in `columns`.
        ends: Where each bicluster's genes end.
        weights: What each gene's centred value is multiplied by.
        shares: Each gene's squared loading: its share of the bicluster's pattern.
        cuts: The activity above which a sample is placed in each bicluster.
    """

    columns: Indices
    centres: Matrix
    genes: Indices
    ends: Indices
    weights: Matrix
    shares: Matrix
    cuts: Matrix

    @classmethod
    def fit(
        cls, X: Matrix, biclusters: Sequence[Bicluster], controls: Controls | None = None
    ) -> tuple["Activities", Matrix]:
        """Learn the weights and cuts from the training samples, and give their activities too."""
        own = np.concatenate([bicluster.genes for bicluster in biclusters])
        gene_sets = np.c_[own, controls(own)].T if controls else own[None]
        is_read = np.bincount(gene_sets.ravel(), minlength=X.shape[1]) > 0
        columns, genes = np.flatnonzero(is_read), (is_read.cumsum() - 1).take(gene_sets)
        sizes = [len(bicluster.genes) for bicluster in biclusters]
        ends, scores = np.cumsum(sizes), _by_gene(X, columns)
        centres = scores.mean(axis=1)
        scores -= centres[:, None]
        inverse_spreads = _inverse_spreads(scores, _ROUNDING * np.abs(centres))
        scores *= inverse_spreads[:, None]
        vectors = np.hstack(
            [
                _first_singular_vectors(scores, part.copy(), bicluster.samples)
                for part, bicluster in zip(np.split(genes, ends[:-1], 1), biclusters, strict=True)
            ]
        )
        sums = _weighted_sums(scores, genes, vectors, ends)
        scales = _inverse_spreads(sums, _ROUNDING)
        sums *= scales[:, :, None]
        weights = vectors * inverse_spreads[genes] * scales.repeat(sizes, axis=1)
        cuts = _cuts(sums, np.array([len(bicluster.samples) for bicluster in biclusters]))
        return cls(columns, centres, genes, ends, weights, vectors**2, cuts), sums.mT

    def transform(self, X: Matrix) -> Matrix:
        """Give the activities of preprocessed samples: (1 + controls) x samples x biclusters."""
        centred = _by_gene(X, self.columns)
        centred -= self.centres[:, None]
        return _weighted_sums(centred, self.genes, self.weights, self.ends).mT

    def place(self, activities: Matrix) -> Mask:
        """Tell which of the activities from `transform` are those of a member."""
        return activities > self.cuts[:, None]

    def count_genes(self, is_counted: Mask) -> Indices:
        """Count each bicluster's genes among the columns of X that are marked."""
        return self._sum_by_bicluster(is_counted[self.columns][self.genes].astype(np.intp))

    def without(self, is_absent: Mask) -> "Activities":
        """Adapt to samples that lack some columns of X.

        The other genes' weights grow to make up for them. A bicluster that keeps under half of its
        genes gives NaN.
        """
        sizes, is_present = np.diff(self.ends, prepend=0), ~is_absent[self.columns][self.genes]
        share_left = self._sum_by_bicluster(self.shares * is_present)
        has_enough = (2 * self.count_genes(~is_absent) >= sizes) & (share_left > 0)
        share_left = np.where(has_enough, share_left, np.nan).repeat(sizes, axis=1)
        return replace(self, weights=self.weights * is_present / share_left)

    def _sum_by_bicluster(self, by_gene: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(by_gene, np.append(0, self.ends[:-1]), axis=1)


def _by_gene(X: Matrix, columns: Indices) -> Matrix:
    """Copy some columns as genes x samples, so that the kernels read each gene in one run."""
    return np.ascontiguousarray(X.T[columns])


def _cuts(activities: Matrix, n_members: Indices) -> Matrix:
    """Cut each bicluster of k samples midway between its k-th and (k + 1)-th highest activity."""
    descending, each = np.sort(activities)[..., ::-1], np.arange(len(n_members))
    padded = np.pad(descending, ((0, 0), (0, 0), (0, 1)), constant_values=-np.inf)
    return np.asarray((padded[:, each, n_members - 1] + padded[:, each, n_members]) / 2)


def _inverse_spreads(centred: Matrix, negligible: Matrix | float) -> Matrix:
    """Give one over the standard deviation along the last axis, or 0 for a constant."""
    spreads = np.sqrt(np.vecdot(centred, centred) / centred.shape[-1])
    return np.asarray(1 / np.where(spreads > negligible, spreads, np.inf))


@kernel()
def _weighted_sums(by_gene: Matrix, genes: Indices, weights: Matrix, ends: Indices) -> Matrix:
    """Sum each bicluster's weighted genes, giving (1 + controls) x biclusters x samples."""
    sums = np.zeros((len(genes), len(ends), by_gene.shape[1]))
    for c in range(len(genes)):
        b = 0
        for g in range(genes.shape[1]):
            b += g == ends[b]
            total, values, weight = sums[c, b], by_gene[genes[c, g]], weights[c, g]
            for s in range(len(values)):
                total[s] += weight * values[s]
    return sums


@kernel(fastmath=True)
def _first_singular_vectors(by_gene: Matrix, gene_sets: Indices, samples: Indices) -> Matrix:
    """Find the first singular vector of each gene set's block, signed so its samples score high."""
    n_genes, n_samples = gene_sets.shape[1], len(samples)
    vectors, block = np.empty(gene_sets.shape), np.empty((n_genes, n_samples))
    for c in range(len(gene_sets)):
        for g in range(n_genes):
            values = by_gene[gene_sets[c, g]]
            for s in range(n_samples):
                block[g, s] = values[np.uintp(samples[s])]
        if n_samples < n_genes:
            vector = np.dot(block, _first_eigenvector(np.dot(block.T, block)))
        else:
            vector = _first_eigenvector(np.dot(block, block.T))
        length = max(np.sqrt(np.dot(vector, vector)), 1e-300)
        sign = -1.0 if np.dot(vector, block).sum() < 0 else 1.0
        for g in range(n_genes):
            vectors[c, g] = sign * vector[g] / length
    return vectors


@kernel(fastmath=True)
def _first_eigenvector(gram: Matrix) -> Matrix:
    """Find the first eigenvector, of any length. Squaring a small matrix is quicker than LAPACK."""
    spare, trace = np.empty_like(gram), np.trace(gram)
    if trace == 0:
        return gram[0]  # type: ignore[no-any-return]
    gram *= 1 / trace
    trace = 1.0
    for _ in range(64):  # which only a tie between eigenvalues would use up
        np.dot(gram, gram, spare)
        gram, spare = spare, gram
        purity = np.trace(gram) / trace**2  # 1 at rank one
        trace = np.trace(gram)
        if trace < 1e-30:  # long before the next squares could underflow
            gram *= 1 / trace
            trace = 1.0
        if purity > 0.9:
            break
    # The second eigenvalue is now under 1 / 300 of the first, and each product divides it again.
    vector = gram[np.diag(gram).argmax()].copy()
    for _ in range(4):
        vector = np.dot(gram, vector)
    return vector / trace**5  # type: ignore[no-any-return]
