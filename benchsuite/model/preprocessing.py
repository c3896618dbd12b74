"""A chain of preprocessing steps, fitted on training samples alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from benchsuite.core.arrays import Indices, Labels, Matrix
from benchsuite.core.dataset import Dataset, made_dense
from benchsuite.core.errors import InputError
from benchsuite.core.protocol import NO_PREPROCESSING, Scale, ScopeName
from benchsuite.core.watch import Watch
from benchsuite.model.plugin_calls import Caller, are_built_in, guarded, held_out_blocks
from benchsuite.registry.plugin import Call
from benchsuite.registry.registry import Registry

IMPUTER, TOP_VARIANCE, SCALE_GENES = "impute", "top-variance", "scale-genes"
_LOGARITHM, _COUNTS_PER_MILLION, _EXPRESSED = "log2", "log-cpm", "expressed"
_FOR_COUNTS = (_COUNTS_PER_MILLION, _EXPRESSED)


def default_steps(scope: ScopeName, scale: Scale | None) -> list[str]:
    """List the preprocessing of a scope, for when the user gives none."""
    if scope == "class":
        return []
    steps = [f"{TOP_VARIANCE}(n_genes=2000)", SCALE_GENES]
    return [_LOGARITHM, *steps] if scale == "raw" else steps


class Step(NamedTuple):
    """One transformer of a chain, and the call that made it."""

    call: Call
    transformer: Any
    is_random: bool

    @property
    def uses_batches(self) -> bool:
        """Whether it must be told each sample's batch."""
        return getattr(self.transformer, "uses_batches", False)

    @property
    def is_per_sample(self) -> bool:
        """Whether its output for a sample depends on that sample alone."""
        return getattr(self.transformer, "per_sample", False) and not self.is_random

    def fit_transform(self, X: Any, y: Labels | None, batches: Labels | None) -> Any:
        """Fit the step on training samples, and transform them."""
        inputs = self._given(X), guarded(self.call, y)
        return self._checked(self.transformer.fit_transform(*inputs, **self._extra(batches)), X)

    def apply_alone(self, sample: Matrix) -> Any:
        """Fit and transform a single sample, as a per-sample step allows."""
        return self._checked(self.transformer.fit_transform(guarded(self.call, sample)), sample)

    def transform(self, X: Matrix, batches: Labels | None, watch: Watch) -> Matrix:
        """Transform held-out samples."""
        blocks: list[Matrix] = []
        for rows in held_out_blocks(self.call, len(X)):
            extra = self._extra(None if batches is None else batches[rows])
            with watch.calling(self.call.name):
                output = self.transformer.transform(guarded(self.call, X[rows]), **extra)
                blocks.append(self._checked(output, X[rows]))
        return np.vstack(blocks) if len(blocks) > 1 else blocks[0]

    def _given(self, X: Any) -> Any:
        """Hand values to the step, which gets them sparse only if it says that it takes that."""
        if not getattr(self.transformer, "takes_sparse", False):
            X = made_dense(X, f"The input of {self.call.name}")
        return guarded(self.call, X)

    def _extra(self, batches: Labels | None) -> dict[str, Any]:
        if self.uses_batches and batches is None:
            raise InputError(f"{self.call.name} needs each sample's batch.")
        return {"batches": guarded(self.call, batches)} if self.uses_batches else {}

    def _checked(self, output: Any, given: Any) -> Any:
        is_sparse, n_samples = hasattr(output, "tocsr") and hasattr(given, "tocsr"), given.shape[0]
        X = output.tocsr() if is_sparse else np.ascontiguousarray(output, dtype=np.float64)
        if X.ndim != 2 or X.shape[0] != n_samples:
            raise ValueError(f"expected {n_samples} transformed samples, not the shape {X.shape}")
        if not X.shape[1]:
            raise ValueError("no gene is left")
        return guarded(self.call, X)  # the step may keep its output, and write to it


@dataclass(frozen=True)
class FittedChain:
    """Fitted steps. `genes` gives each output column's gene, or is None if they mixed genes."""

    steps: Sequence[Step]
    genes: Indices | None

    @property
    def can_be_saved(self) -> bool:
        """Whether all that the steps learnt is plain data, as only the built-in ones promise."""
        return are_built_in(step.call for step in self.steps)

    def transform(self, X: Matrix, batches: Labels | None, watch: Watch) -> Matrix:
        """Put held-out samples through the steps."""
        for step in self.steps:
            X = step.transform(X, batches, watch)
        if self.steps:
            _require_finite(X)
        return X


@dataclass(frozen=True)
class Chain:
    """The preprocessing steps of a dataset, before they are fitted."""

    calls: tuple[Call, ...] = ()
    scale: Scale | None = None
    n_done: int = 0  # leading steps that the data has already been through
    is_done: bool = True  # whether no step is left
    imputer: Call | None = None  # the step that `with_imputer` adds

    @classmethod
    def resolve(cls, registry: Registry, texts: Sequence[str], dataset: Dataset) -> "Chain":
        """Look up the steps that were asked for, and add those that counts and gaps need."""
        calls = [registry.call("preprocessor", t) for t in texts if t != NO_PREPROCESSING]
        names, first = {call.name for call in calls}, []
        if dataset.scale == "log" and _COUNTS_PER_MILLION in names:
            raise InputError(
                f"{dataset.name}: {_COUNTS_PER_MILLION} needs counts, and these values are taken "
                "for logarithms. If they are counts, give --scale counts."
            )
        if dataset.scale == "counts" and NO_PREPROCESSING not in texts:
            # Later steps see logarithms, so a log2 among them has nothing left to do.
            calls = [call for call in calls if call.name != _LOGARITHM]
            if _COUNTS_PER_MILLION not in names:
                first = [name for name in _FOR_COUNTS if name not in names]
        calls = [registry.call("preprocessor", name) for name in first] + calls
        imputer = registry.call("preprocessor", IMPUTER)
        chain = cls(tuple(calls), dataset.scale, is_done=not calls, imputer=imputer)
        return chain.with_imputer() if dataset.n_missing else chain

    def with_imputer(self) -> "Chain":
        """Add the step that fills missing values, unless it is there."""
        if self.imputer is None or any(call.name == IMPUTER for call in self.calls):
            return self
        # A gene's mean count would be too high for a shallow sample, and so reveal its depth.
        place = len([*takewhile(lambda call: call.name in _FOR_COUNTS, self.calls)])
        calls = *self.calls[:place], self.imputer, *self.calls[place:]
        return replace(self, calls=calls, is_done=False)

    def steps(self, caller: Caller) -> list[Step]:
        """Build the steps that are not done yet, unfitted."""
        steps, scale = [], self.scale
        for call in self.calls:
            supplied = {"data_scale": scale} if call.plugin.takes("data_scale") else {}
            own = Caller(caller.seed, caller.watch)
            with caller.watch.calling(call.name):
                built = own.build(call, **supplied)
            steps += [Step(call, part, own.has_used_seed) for part in pipeline_parts(built)]
            if own.has_used_seed:
                caller.use_seed()
            scale = "log" if call.name == _COUNTS_PER_MILLION else scale
        return steps[self.n_done :]

    def fit(
        self, X: Any, y: Labels | None, batches: Labels | None, caller: Caller
    ) -> tuple[Matrix, FittedChain]:
        """Fit the steps on training samples. Returns their values, and the fitted steps.

        A sparse `X` stays sparse for as long as the steps allow. The values are always dense.
        """
        steps = self.steps(caller)
        genes: Indices | None = np.arange(X.shape[1])
        for step in steps:
            n_columns = X.shape[1]
            with caller.seeded_call(step.call):
                X = step.fit_transform(X, y, batches)
                genes = _surviving(genes, step.transformer, n_columns, X.shape[1])
        X = made_dense(X, "What preprocessing leaves")
        if steps:
            _require_finite(X)
        return X, FittedChain(steps, genes)

    def without_per_sample(self, watch: Watch) -> "Chain":
        """Give the chain that is left once `apply_per_sample` has run."""
        steps = self.steps(Caller(0, watch))
        n_leading = len(_leading(steps))
        return replace(self, n_done=n_leading, is_done=n_leading == len(steps))

    def apply_per_sample(self, X: Matrix, watch: Watch) -> Matrix:
        """Apply the leading steps that need no fitting, once for all folds.

        Each sample passes through alone, so a step cannot leak even if its claim is false.
        """
        steps = self.steps(Caller(0, watch))
        leading = _leading(steps)
        result = np.empty_like(X)
        for i in range(len(X)):
            row = X[i : i + 1]
            for step in leading:
                with watch.calling(step.call.name):
                    row = step.apply_alone(row)
                    if row.shape[1] != X.shape[1]:
                        raise ValueError("a per_sample step must keep every gene")
            result[i] = row
        if len(leading) == len(steps):
            _require_finite(result)
        return result


def pipeline_parts(estimator: Any) -> Iterator[Any]:
    """Yield the steps of a scikit-learn Pipeline, or else the estimator itself."""
    if not hasattr(estimator, "steps"):
        yield estimator
        return
    for _, step in estimator.steps:
        if step is not None and not isinstance(step, str):
            yield from pipeline_parts(step)


def _leading(steps: Sequence[Step]) -> list[Step]:
    return list(takewhile(lambda step: step.is_per_sample, steps))


def _surviving(genes: Indices | None, selector: Any, n_before: int, n_after: int) -> Indices | None:
    if genes is None or not hasattr(selector, "get_support"):
        return genes if n_before == n_after else None
    kept: Indices = genes[selector.get_support()]
    if len(kept) != n_after:
        raise ValueError(f"get_support() names {len(kept)} genes, but {n_after} came out")
    return kept


def _require_finite(X: Matrix) -> None:
    if not np.isfinite(X.sum()):
        raise ValueError("preprocessing left values that are missing or infinite")
