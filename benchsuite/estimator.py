"""The benchmark's pipeline as a scikit-learn classifier."""

import warnings
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from benchsuite.core.arrays import Mask, Matrix
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError
from benchsuite.core.protocol import Align, Features, LeaveOneOut, Scale, ScopeName
from benchsuite.core.watch import Watch
from benchsuite.data.scale import with_scale
from benchsuite.evaluation.cross_validate import train
from benchsuite.model.classifiers import Prediction
from benchsuite.model.cohort_scope import WHOLE_COHORT
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import MethodLike
from benchsuite.running.inputs import Loader
from benchsuite.running.options import Options


class BiclusterClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One method of the benchmark as a scikit-learn classifier.

    The arguments are those of `run`, for one method. A grid is tuned within `fit`.

    Attributes:
        biclusters_: The biclusters, whose indices are into the `X` that was fitted: a list for
            each class, or in the cohort scope one list.
        setting_: The pick of a grid.

    Example:
        >>> data = benchsuite.load_dataset("leukemia-small")
        >>> model = benchsuite.BiclusterClassifier("signature").fit(data.X[1:], data.y[1:])
        >>> model.predict(data.X[:1]).tolist()
        ['ALL']
    """

    def __init__(
        self,
        method: MethodLike = "mnd",
        *,
        scope: ScopeName = Options.scope,
        features: Features = "activity",
        align: Align | None = None,
        distance: str = Options.distance[0],
        strategy: str = Options.strategy[0],
        classifier: str | None = None,
        preprocess: str | Sequence[str] = (),
        max_biclusters: int = Options.max_biclusters,
        gene_budget: int = Options.gene_budget,
        leave_one_out: LeaveOneOut | None = None,
        scale: Scale | None = None,
        plugin: str | Path | Sequence[str | Path] = (),
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.scope = scope
        self.features = features
        self.align = align
        self.distance = distance
        self.strategy = strategy
        self.classifier = classifier
        self.preprocess = preprocess
        self.max_biclusters = max_biclusters
        self.gene_budget = gene_budget
        self.leave_one_out = leave_one_out
        self.scale = scale
        self.plugin = plugin
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        batches: ArrayLike | None = None,
    ) -> Self:
        """Tune and fit. `groups` keeps samples together; `remove-batch` needs `batches`."""
        matrix, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError("y has only one class; it needs two.")
        keywords = self.get_params(deep=False) | {"seed": self._seed(), "repeats": 1}
        del keywords["method"], keywords["random_state"]
        loader = Loader(options := Options.from_keywords(keywords))
        method = loader.method(self.method)
        dataset = Dataset(
            matrix, labels, name="X", scale=self.scale, groups=groups, batches=batches
        )
        dataset, _ = with_scale(dataset, options.preprocess)
        problem = Problem.of(dataset, options.protocol, loader.registry)
        self._model, self.setting_, found = train(problem, method, Watch())
        # The harness sorts the classes as text, and scikit-learn sorts numbers as numbers.
        self._position_of_code = np.argsort(self.classes_.astype(str))
        self.biclusters_ = found.get(WHOLE_COHORT, found)
        return self

    def predict(self, X: ArrayLike, batches: ArrayLike | None = None) -> NDArray[Any]:
        """Give each sample's class. Missing values are filled from the training samples."""
        codes = self._prediction(X, batches).codes
        return np.asarray(self.classes_[self._position_of_code[codes]])

    def predict_proba(self, X: ArrayLike, batches: ArrayLike | None = None) -> Matrix:
        """Give each sample's class scores, in the order of `classes_`. They sum to 1."""
        scores = self._prediction(X, batches).class_scores
        return scores[:, np.argsort(self._position_of_code)]

    def get_support(self) -> Mask:
        """Tell which genes are in use."""
        check_is_fitted(self)
        genes, everything = self._model.chain.genes, np.arange(self.n_features_in_)
        return np.isin(everything, everything if genes is None else genes[self._model.columns])

    def _prediction(self, X: ArrayLike, batches: ArrayLike | None) -> Prediction:
        check_is_fitted(self)
        matrix = validate_data(
            self, X, dtype=np.float64, order="C", ensure_all_finite="allow-nan", reset=False
        )
        names = None if batches is None else np.asarray(batches).astype(str)
        new = self._model.preprocess("The new X", matrix, names, self.align, Watch())
        # Only a warning, since an error in one fold would end a whole cross-validation.
        if new.is_outside:
            warnings.warn(self._model.outside_message(new), stacklevel=3)
        return self._model.predict(new)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain pickle would refer to a plugin file's module, which a new process does not have.
        return _restored, (type(self), cloudpickle.dumps(self.__getstate__()))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.poor_score = True  # on two features there is nothing to bicluster
        return tags


def _restored(kind: type[BiclusterClassifier], state: bytes) -> BiclusterClassifier:
    estimator = object.__new__(kind)
    estimator.__setstate__(cloudpickle.loads(state))
    return estimator
