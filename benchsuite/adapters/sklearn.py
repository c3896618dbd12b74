"""A scikit-learn-style estimator as a biclusterer."""

from inspect import getdoc
from typing import Any

import numpy as np

from benchsuite.adapters import SEED_LIMIT, Biclusterer, declare
from benchsuite.core.arrays import Matrix
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.errors import InputError


def from_sklearn(estimator: Any) -> Biclusterer:
    """Make a biclusterer of an estimator that sets `rows_` (samples) and `columns_` (genes).

    Each call fits a fresh copy. Its parameters become the biclusterer's, except `random_state`.

    Example:
        >>> from sklearn.cluster import SpectralCoclustering
        >>> dhillon = benchsuite.from_sklearn(SpectralCoclustering(2))
        >>> X = np.kron(np.eye(2), np.ones((2, 3))) + 0.1
        >>> sorted(b.genes.tolist() for b in dhillon(X, rng=np.random.default_rng(0)))
        [[0, 1, 2], [3, 4, 5]]
    """
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise InputError(
            "from_sklearn needs an estimator instance with a fit method, "
            f"such as SpectralCoclustering(), not {estimator!r}."
        )
    name = type(estimator).__name__
    follows_sklearn = hasattr(estimator, "get_params")
    settings = estimator.get_params() if follows_sklearn else vars(estimator)
    seeds = [key for key in settings if key.rpartition("__")[2] == "random_state"]
    # Nested, private and fitted attributes are not parameters.
    defaults = {
        key: value
        for key, value in settings.items()
        if key not in seeds and "__" not in key and key == key.strip("_")
    }

    def fit(X: Matrix, rng: np.random.Generator | None = None, **chosen: Any) -> list[Bicluster]:
        from sklearn.base import clone

        model = clone(estimator, safe=False)
        chosen = {key: value for key, value in chosen.items() if value is not defaults[key]}
        if rng is not None:
            chosen |= {key: int(rng.integers(SEED_LIMIT)) for key in seeds}
        if follows_sklearn:
            model.set_params(**chosen)
        else:
            vars(model).update(chosen)
        model.fit(X)
        if not (hasattr(model, "rows_") and hasattr(model, "columns_")):
            raise ValueError(f"{name} is not a biclusterer: fit did not set rows_ and columns_")
        found = (
            Bicluster(genes=_mask(columns), samples=_mask(rows))
            for rows, columns in zip(model.rows_, model.columns_, strict=True)
        )
        return [bicluster for bicluster in found if bicluster]

    return declare(fit, name, getdoc(estimator) or name, defaults, seeded=bool(seeds))


def _mask(indicators: Any) -> Any:
    """Make a mask of indicators, whose 0 and 1 must not be taken for indices."""
    values = np.asarray(indicators)
    mask = values.astype(bool)
    if (mask != values).any():
        raise ValueError("rows_ and columns_ must hold True or False for every row and column")
    return mask
