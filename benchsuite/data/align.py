"""Matching new samples to the data that a model was trained on."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from benchsuite.core.arrays import Labels, Matrix, evenly_spaced
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import DownloadError, InputError, listing
from benchsuite.core.protocol import Align, Scale
from benchsuite.data.readers.names import BATCH, PATIENT, is_like, match_genes
from benchsuite.data.readers.options import OFF
from benchsuite.data.scale import require_same_scale, with_scale
from benchsuite.data.units import names_a_patient, sample_units

TEST_PREFIX = "test set: "
NEW_BATCH = "new samples"
FEWEST_TO_ALIGN = 10  # samples, for their own means and spreads to stand for their platform's
_MOST_EXAMINED, _FEWEST_EXAMINED = 500, 10  # genes, to tell whether samples lie outside a cohort
_FARTHEST_GROUP = 0.8
_SAME_SAMPLES = 0.95  # the mean correlation of a gene between two sets of samples with the same ids

SymbolsOf = Callable[["Dataset | TrainingGenes"], Labels]  # each gene's symbol, or else its id


@dataclass(frozen=True)
class TrainingGenes:
    """The genes that a model was trained on, and what their values were. It holds no sample."""

    name: str
    genes: Labels
    symbols: Labels | None
    scale: Scale | None

    @classmethod
    def of(cls, dataset: Dataset) -> "TrainingGenes":
        """Take the genes and the scale of a dataset."""
        return cls(dataset.name, dataset.genes, dataset.symbols, dataset.scale)


def align(
    new: Dataset,
    training: TrainingGenes,
    symbols_of: SymbolsOf,
    how: Align | None = None,
    batch_column: str | None = None,
) -> Dataset:
    """Lay new samples on the training genes, in the training scale. An absent gene is all NaN.

    Genes are matched by id, or by symbol if the two sets have different kinds of id. The scales
    must agree, unless `how` is "cohort", which will remove each gene's level and spread anyway.
    """
    if how == "cohort":
        if len(new.y) < FEWEST_TO_ALIGN:
            raise InputError(
                f"--align cohort needs at least {FEWEST_TO_ALIGN} samples, with a mix of patients "
                f"like that of {training.name}, but {new.name} has {len(new.y)}."
            )
        new = _on_scale(new, training.scale)
    else:
        require_same_scale(new, training.name, training.scale)
    batches = new.batches
    if batches is None and (named := _covariate(new, batch_column, BATCH)) is not None:
        batches = np.where(named == "", NEW_BATCH, named)  # a lone batch is not read as batches
    X = _on_genes(new, training, symbols_of)
    if blank := new.samples[np.isnan(X).all(axis=1)].tolist():
        raise InputError(
            f"In {new.name}, the samples {listing(blank)} have no value for any gene of "
            f"{training.name}. Leave them out."
        )
    genes, symbols = training.genes, training.symbols
    return new.replace(X=X, genes=genes, symbols=symbols, batches=batches, planted=None)


def _on_genes(new: Dataset, training: TrainingGenes, symbols_of: SymbolsOf) -> Matrix:
    columns = match_genes(training.genes, new.genes)
    n_matched = np.count_nonzero(columns >= 0)
    if n_matched < min(len(training.genes), len(new.genes)) / 2:
        with suppress(DownloadError):
            X = _by_symbol(new.X, symbols_of(new), symbols_of(training))
            if np.count_nonzero(~np.isnan(X).all(axis=0)) > n_matched:
                return X
    if not n_matched:
        raise InputError(
            f"{new.name} has none of the genes of {training.name}. Its ids are such as "
            f"{listing(new.genes[:3])}, and not {listing(training.genes[:3])}. Check that its "
            "samples are not taken for genes."
        )
    X = new.X.take(columns, axis=1)
    X[:, columns < 0] = np.nan
    return X


def _by_symbol(X: Matrix, symbols: Labels, wanted: Labels) -> Matrix:
    """Give each wanted symbol the mean of the columns that have it, such as a gene's probes."""
    from pandas import DataFrame

    means = DataFrame(X.T).groupby(np.char.upper(symbols)).mean()
    return np.array(means.reindex(np.char.upper(wanted)).T, order="C")


def _on_scale(new: Dataset, scale: Scale | None) -> Dataset:
    """Convert values so that the training data's preprocessing makes logarithms of them."""
    new, _ = with_scale(new, ())
    if scale is None or new.scale == scale:
        return new
    logs = new.X
    if new.scale == "counts":
        logs = np.log2(1 + 1e6 * logs / np.nansum(logs, axis=1, keepdims=True))
    elif new.scale == "raw":
        logs = np.log2(np.maximum(logs, 1))
    return new.replace(X=logs if scale == "log" else np.exp2(logs - np.nanmin(logs)), scale=scale)


def _covariate(dataset: Dataset, column: str | None, usual_names: str) -> Labels | None:
    """Find the named column, or else the shortest of those that have a usual name."""
    pattern = usual_names if column is None else re.escape(column)
    names = [name for name in dataset.covariates if is_like(pattern, name)]
    return dataset.covariates[min(names, key=len)] if names else None


@dataclass(frozen=True)
class Spread:
    """Where a cohort's values lie, column by column. It holds no sample.

    `reach` is how far its most unusual patient is from `centres`, as `distance` measures that.
    """

    centres: Matrix
    deviations: Matrix
    reach: float

    @classmethod
    def of(cls, X: Matrix) -> "Spread":
        """Summarise a matrix that has no missing value."""
        centres = X.mean(axis=0)
        variances = np.einsum("sg,sg->g", X, X) / len(X) - centres**2
        deviations = np.sqrt(np.where(variances > 1e-12 * centres**2, variances, 0))
        columns = evenly_spaced(np.flatnonzero(deviations), _MOST_EXAMINED)
        if not len(columns):
            return cls(centres, deviations, np.inf)
        values = X[np.ix_(evenly_spaced(np.arange(len(X)), _MOST_EXAMINED), columns)]
        z_scores = np.abs(values - centres[columns]) / deviations[columns]
        return cls(centres, deviations, float(np.median(z_scores, axis=1).max()))

    def distance(self, X: Matrix) -> float:
        """Measure how many deviations the typical gene's mean in `X` is from its centre."""
        columns = np.flatnonzero((self.deviations > 0) & ~np.isnan(X).all(axis=0))
        if len(columns) < _FEWEST_EXAMINED:
            return 0.0
        gaps = np.abs(np.nanmean(X[:, columns], axis=0) - self.centres[columns])
        return float(np.median(gaps / self.deviations[columns]))

    def excludes(self, X: Matrix) -> bool:
        """Tell whether new samples are further from the cohort than a group of its own could be."""
        # One patient may be as unusual as any in training. In a group that averages out, and what
        # is left, such as a subtype's pattern, does not move most genes by a whole deviation.
        farthest = 1.25 * self.reach
        return self.distance(X) > min(farthest, _FARTHEST_GROUP + farthest / len(X))

    def imposed_on(self, X: Matrix) -> Matrix:
        """Standardise each column of `X`, then give it this cohort's centre and deviation."""
        own = Spread.of(X)
        ratios = self.deviations / np.where(own.deviations > 0, own.deviations, np.inf)
        return np.asarray((X - own.centres) * ratios + self.centres)


def with_test_set(training: Dataset, test: Dataset, patient_column: str | None) -> Dataset:
    """Append an aligned test set to the training samples, provided that it shares no patient.

    Its ids get a prefix to keep them apart. `patient_column` is "none" to trust the patients' ids.
    """
    if unseen := sorted(set(test.y.tolist()) - set(training.y.tolist())):
        raise InputError(
            f"The test set has classes that {training.name} lacks: {listing(unseen)}. "
            "Correct the labels, or leave them out with --exclude-class."
        )
    samples = np.append(training.samples, np.char.add(TEST_PREFIX, test.samples))
    own_groups = np.split(np.char.add("sample ", samples), [len(training.y)])
    own_batches = np.full(len(training.y), "training set"), np.full(len(test.y), NEW_BATCH)
    joined = training.replace(
        X=np.vstack([training.X, test.X]),
        y=np.append(training.y, test.y),
        samples=samples,
        groups=_joined([training.groups, test.groups], own_groups),
        batches=_joined([training.batches, test.batches], own_batches),
        covariates=None,
    )
    _require_no_copies(training, test, joined)
    if patient_column != OFF:
        _require_other_patients(training, test, patient_column)
    return joined


def _joined(parts: Sequence[Labels | None], defaults: Sequence[Labels]) -> Labels | None:
    """Join the two sets' groups or batches. A set that names none gets its defaults."""
    if all(part is None for part in parts):
        return None
    pairs = zip(parts, defaults, strict=True)
    return np.concatenate([default if part is None else part for part, default in pairs])


def _require_no_copies(training: Dataset, test: Dataset, joined: Dataset) -> None:
    shared = joined.subset(genes=~np.isnan(test.X).all(axis=0))
    training_units, test_units = np.split(sample_units(shared), [len(training.y)])
    is_leaked = np.isin(test_units, training_units)
    # A copy that was rounded, filled in or scaled on its way into another file is no longer
    # identical. But its genes depart from their means just as the original's do.
    _, ours, theirs = np.intersect1d(training.samples, test.samples, return_indices=True)
    for i, j in zip(ours, theirs, strict=True):
        sample, namesake = shared.X[i], shared.X[len(training.y) + j]
        gaps = np.abs(sample - namesake)[~np.isnan(sample - namesake)]
        is_leaked[j] |= len(gaps) > 0 and gaps.max() <= np.nanstd(sample) / 100
    if len(ours) > 2 and len(shared.genes) >= _FEWEST_EXAMINED:
        pair = (_z_scores(shared.X[rows]) for rows in (ours, len(training.y) + theirs))
        agreement = np.ma.masked_invalid(np.multiply(*pair)).mean()
        is_leaked[theirs] |= bool(agreement > _SAME_SAMPLES)
    if leaked := test.samples[is_leaked].tolist():
        raise InputError(
            f"Test samples {listing(leaked)} are copies of training samples or share a group "
            "with them, which would flatter the score. Remove them from one of the two sets."
        )


def _z_scores(X: Matrix) -> Matrix:
    """Standardise each gene, giving NaN for one that is constant or has a gap."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray((X - X.mean(axis=0)) / X.std(axis=0))


def _require_other_patients(training: Dataset, test: Dataset, column: str | None) -> None:
    """Refuse a patient with one sample in each set, who is a group in neither."""

    def patients(dataset: Dataset) -> set[str]:
        ids = _covariate(dataset, column, PATIENT) if dataset.groups is None else dataset.groups
        return set() if ids is None else set(ids[names_a_patient(ids)].tolist())

    ours, theirs = patients(training), patients(test)
    if len(ours) > 1 and (shared := sorted(ours & theirs)):
        raise InputError(
            f"Patients {listing(shared)} are in the training set and the test set, which would "
            "flatter the score. Remove them from one, or give --groups none if they only share ids."
        )
