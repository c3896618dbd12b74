"""What the algorithms that factorise the matrix share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchsuite import Indices, Matrix

Floats = NDArray[np.floating[Any]]

_MOST_FOR_EXACT = 600  # rows; past this a randomised SVD is the faster


def centred(X: Matrix) -> NDArray[np.float32]:
    """Each gene minus its mean, in a unit that single precision holds. Constant genes are 0."""
    deviations: Matrix = X - X[0]  # exact for a constant gene, whose mean may be rounded
    deviations -= deviations.mean(axis=0)
    deviations /= max(deviations.max(), -deviations.min()) or 1
    return deviations.astype(np.float32)


def leading_components(X: Floats, count: int) -> tuple[Floats, Floats]:
    """The best `scores @ loadings` of at most that rank. Columns of `scores` have length 1.

    Each component's largest loading is positive.
    """
    if len(X) <= _MOST_FOR_EXACT:
        from scipy.linalg import eigh

        kept = max(len(X) - count, 0), len(X) - 1
        scores = eigh(X @ X.T, subset_by_index=kept)[1][:, ::-1].copy()
    else:
        from sklearn.utils.extmath import randomized_svd
        from threadpoolctl import threadpool_limits

        # It alternates between NumPy's BLAS and SciPy's, whose idle threads slow each other down.
        with threadpool_limits(1):
            scores = randomized_svd(X, count, random_state=0)[0]
    loadings = scores.T @ X
    lengths = np.linalg.norm(loadings, axis=1)
    real = lengths > 1e-3 * lengths[0]  # smaller ones are lost in the rounding of X @ X.T
    signs = np.copysign(1, loadings.max(axis=1) + loadings.min(axis=1))
    return (scores * signs)[:, real], (loadings * signs[:, None])[real]


def top_genes(scores: Floats, count: int) -> Indices:
    """At most `count` genes with the highest scores, all of them above 0."""
    best = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    return best[scores[best] > 0]


def upper_side(values: Floats) -> NDArray[np.bool_]:
    """The higher of the two groups that leave the least sum of squares within them."""
    ordered, sizes = np.sort(values), np.arange(1, len(values))
    sums = np.cumsum(ordered - ordered.mean(), dtype=float)[:-1]
    return np.asarray(values > ordered[np.argmax(sums**2 / (sizes * sizes[::-1]))])
