"""Subtypes: one kind for each patient, from the biclusters, which may overlap.

A patient is a point, with a coordinate for each bicluster that says how far inside or outside it
the patient is. Subtypes are the consensus of many runs of k-means on those points.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pandas import DataFrame
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from scipy.special import softmax

from benchsuite.core.arrays import Indices, Mask, Matrix

MOST_SUBTYPES = 12  # that are tried, unless a number is asked for
FEWEST_PATIENTS = 5  # in a subtype
MOST_PATIENTS = 1_000  # that the rule is learnt from; every sample is then placed by it
N_RUNS, SHARE_KEPT = 50, 0.8
STRUCTURE_LEVEL = 0.02  # the highest p at which a cohort counts as having groups
_N_NULLS, _N_COMPONENTS, _MOST_GENES = 199, 6, 2_000  # in that test
_N_STEPS = 15  # of k-means

METHOD = (
    "Each patient is a point, whose coordinate for bicluster i is tanh((activity - cut) / 2) / "
    f"i^0.3. For each k up to {MOST_SUBTYPES}, k-means ran on {N_RUNS} draws of {SHARE_KEPT:.0%} "
    f"of the patients (of at most {MOST_PATIENTS:,}). Among the k whose subtypes all have "
    f"{FEWEST_PATIENTS} patients, the criterion is the product of the runs' agreement, the "
    "silhouette and the root of the variance explained. There is one subtype unless the principal "
    f"components cluster better than a Gaussian cloud's, at p <= {STRUCTURE_LEVEL}. A sample has "
    "the subtype with the nearest centre. Its confidence falls as another centre comes near, and "
    "is on average the share of patients that a run places alike."
)


@dataclass(frozen=True)
class SubtypeRule:
    """Gives a sample the subtype with the nearest centre. It holds no patient's values."""

    cuts: Matrix  # for each bicluster, the activity between its members and the others
    weights: Matrix  # for each bicluster
    centres: Matrix  # subtypes x biclusters
    softness: float  # the squared distance over which a subtype's odds fall by e

    def points(self, activities: Matrix) -> Matrix:
        """Turn activities into points. They level off, so that no extreme patient is a subtype."""
        return np.asarray(np.tanh((activities - self.cuts) / 2) * self.weights)

    def assign(self, activities: Matrix) -> tuple[Indices, Matrix]:
        """Give each sample's subtype, from 1, and confidence. Biclusters of NaN are left out."""
        used = ~np.isnan(activities).any(axis=0)
        distances = cdist(self.points(activities)[:, used], self.centres[:, used], "sqeuclidean")
        return distances.argmin(axis=1) + 1, _confidence(distances, self.softness)


class Subtyping(NamedTuple):
    """A rule, and the evidence for its number of subtypes."""

    rule: SubtypeRule
    choices: DataFrame  # a row for each number that was tried
    structure_p: float | None  # of the test that the cohort is one cloud of patients, if made
    consensus: Matrix  # patients x patients: the share of the runs that put the two together


class _Clustering(NamedTuple):
    centres: Matrix  # the largest cluster first
    labels: Indices
    runs: Matrix  # runs x clusters x points: 1 for a member
    consensus: Matrix


def find_subtypes(
    values: Matrix,
    activities: Matrix,
    cuts: Matrix,
    count: int | None,
    rng: np.random.Generator,
) -> Subtyping:
    """Learn `count` subtypes, or as many as the data suggest.

    `values` has the genes that the method was shown. It and `activities` have a row a patient.
    """
    n_patients, n_biclusters = activities.shape
    weights = np.arange(1, n_biclusters + 1) ** -0.3  # a method lists its best biclusters first
    single = SubtypeRule(cuts, weights, np.zeros((1, n_biclusters)), softness=1.0)
    points = single.points(activities)
    n_distinct = len(np.unique(points, axis=0))
    most = min(MOST_SUBTYPES, n_patients // FEWEST_PATIENTS, 2 ** int(np.isfinite(cuts).sum()))
    wanted = {*range(2, most + 1), count or 2}
    tried = [k for k in sorted(wanted) if 1 < k <= n_distinct]
    clusterings = {k: _cluster(points, k, rng) for k in tried}
    choices = _judge(points, clusterings)
    structure_p = structure_test(values, rng) if tried else None

    choices["eligible"] = choices.smallest >= FEWEST_PATIENTS
    eligible = choices[choices.eligible]
    has_groups = structure_p is not None and structure_p <= STRUCTURE_LEVEL
    if count is None and has_groups and len(eligible):
        count = int(eligible.k[eligible.criterion.idxmax()])
    choices["chosen"] = choices.k == count
    if count not in clusterings:
        return Subtyping(single, choices, structure_p, np.empty((0, 0)))
    chosen = clusterings[count]
    rule = SubtypeRule(cuts, weights, chosen.centres, _softness(points, chosen))
    return Subtyping(rule, choices, structure_p, chosen.consensus)


def _unit_columns(X: Matrix) -> Matrix:
    """Centre each column and give it length 1, so that products are correlations."""
    centred = X - X.mean(axis=-2, keepdims=True)
    lengths = np.linalg.norm(centred, axis=-2, keepdims=True)
    return np.asarray(centred / np.where(lengths > 1e-9, lengths, np.inf))


def _cluster(points: Matrix, k: int, rng: np.random.Generator) -> _Clustering:
    """Run k-means on many draws of the points, and finish the run most like their consensus."""
    n_kept = max(k, int(SHARE_KEPT * len(points)))
    draws = np.array([rng.permutation(points)[:n_kept] for _ in range(N_RUNS)])
    centres = _k_means(draws, _spread_out(draws, k, rng))
    runs = _members(points, centres)
    stacked = runs.reshape(-1, len(points))
    consensus = stacked.T @ stacked / N_RUNS
    likeness = np.vecdot(stacked @ (consensus - 0.5), stacked).reshape(N_RUNS, k).sum(axis=1)
    best = _k_means(points[None], centres[likeness.round(6).argmax()][None])[0]
    sizes = _members(points, best).sum(axis=1)
    best = best[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    return _Clustering(best, _members(points, best).argmax(axis=0), runs, consensus)


def _judge(points: Matrix, clusterings: dict[int, _Clustering]) -> DataFrame:
    """Measure how well each number of subtypes repeats, and how far apart its subtypes lie."""
    from sklearn.metrics import silhouette_score

    records, distances = [], cdist(points, points)
    for k, clustering in clusterings.items():
        consensus, sizes = clustering.consensus, np.bincount(clustering.labels)
        # 1 if every run gives the same groups, and 0 if the runs are unrelated.
        agreement = consensus.var() / max(consensus.mean() * (1 - consensus.mean()), 1e-12)
        silhouette = 0.0
        if 1 < len(sizes) < len(points):
            silhouette = silhouette_score(distances, clustering.labels, metric="precomputed")
        within = np.square(points - clustering.centres[clustering.labels]).mean()
        explained = max(0.0, 1 - within / points.var(axis=0).mean())
        criterion = agreement * silhouette * np.sqrt(explained)
        records.append((k, agreement, silhouette, explained, criterion, sizes.min()))
    names = ["k", "agreement", "silhouette", "explained", "criterion", "smallest"]
    return DataFrame(records, columns=names)


def _confidence(distances: Matrix, softness: float) -> Matrix:
    return np.asarray(softmax(-distances / softness, axis=1).max(axis=1))


def _softness(points: Matrix, clustering: _Clustering) -> float:
    """Find the softness at which the mean confidence is the share that a run places alike.

    Each of a run's clusters stands for the subtype that most of its patients have.
    """
    shared = clustering.runs @ np.eye(len(clustering.centres))[clustering.labels]
    alike = min(shared.max(axis=2).sum(axis=1).mean() / len(points), 0.99)
    distances = cdist(points, clustering.centres, "sqeuclidean")

    def excess(log_softness: float) -> float:
        return float(_confidence(distances, np.exp(log_softness)).mean() - alike)

    return float(np.exp(brentq(excess, -30, 30))) if excess(-30) > 0 > excess(30) else 1.0


def structure_test(values: Matrix, rng: np.random.Generator) -> float:
    """Test whether the patients are one Gaussian cloud, of any shape. Returns the p-value.

    The principal components of such a cloud point in uniformly random directions among the
    patients, however its genes correlate. So k-means on the cohort's components is compared with
    k-means on random ones. No bicluster is used, since a method can carve those out of noise.
    """
    genes = _unit_columns(values[:, np.argsort(-values.var(axis=0))[:_MOST_GENES]])
    # Genes with close partners count more, which brings out a subgroup of a few dozen genes.
    # The weights depend on the genes' correlations alone, so the test stays exact.
    closeness = np.square(np.square(genes.T @ genes)).sum(axis=0)
    weighted = genes * np.maximum(closeness - np.quantile(closeness, 0.25), 1e-6)
    strengths, components = np.linalg.eigh(weighted @ weighted.T)
    is_real = strengths > 1e-12 * strengths[-1]
    is_one_patient = np.square(components).max(axis=0) > 0.5
    n_components = min(_N_COMPONENTS, max(1, len(genes) // FEWEST_PATIENTS - 1))
    components = components[:, is_real & ~is_one_patient][:, ::-1][:, :n_components]
    if not components.size:
        return 1.0
    random = np.linalg.qr(_unit_columns(rng.normal(size=(_N_NULLS, *components.shape)))).Q
    # Each coordinate lies in one run of memory, which halves the time.
    clouds = np.concatenate([components[None], random]).mT.copy().mT
    # The first q components can hold q + 1 groups.
    spreads = np.array(
        [_log_spread(clouds[:, :, :q], q + 1, rng) for q in range(1, components.shape[1] + 1)]
    ).T
    tightness = ((spreads.mean(axis=0) - spreads) / (spreads.std(axis=0) + 1e-12)).max(axis=1)
    return float((tightness >= tightness[0]).mean())


def _log_spread(clouds: Matrix, k: int, rng: np.random.Generator) -> Matrix:
    """Give the logarithm of each cloud's sum of squares within k clusters, at best of three."""
    least = np.full(len(clouds), np.inf)
    for _ in range(3):
        centres = _k_means(clouds, _spread_out(clouds, k, rng), n_steps=5)
        gaps = clouds.mT - centres.mT @ _members(clouds, centres)
        least = np.minimum(least, np.square(gaps).sum(axis=(1, 2)))
    return np.asarray(np.log(least + 1e-12))


# Thousands of small runs of k-means are needed. A call to scikit-learn costs more than such a run,
# so these functions do a whole stack of them at once: `clouds` is runs x points x coordinates.


def _spread_out(clouds: Matrix, k: int, rng: np.random.Generator) -> Matrix:
    """Choose starting centres, as k-means++ does."""
    each, centres = np.arange(len(clouds)), []
    distances = np.ones(clouds.shape[:2])
    for _ in range(k):
        totals = distances.cumsum(axis=1)
        drawn = (totals >= rng.random((len(clouds), 1)) * totals[:, -1:]).argmax(axis=1)
        centres.append(clouds[each, drawn])
        gaps = clouds - centres[-1][:, None]
        to_newest = np.einsum("rpc,rpc->rp", gaps, gaps)
        distances = to_newest if len(centres) == 1 else np.minimum(distances, to_newest)
    return np.stack(centres, axis=1)


def _k_means(clouds: Matrix, centres: Matrix, n_steps: int = _N_STEPS) -> Matrix:
    for _ in range(n_steps):
        members = _members(clouds, centres)
        sizes = members.sum(axis=2, keepdims=True)
        centres = np.where(sizes > 0, members @ clouds / np.maximum(sizes, 1), centres)
    return centres


def _members(points: Matrix, centres: Matrix) -> Matrix:
    """Give centres x points: 1 where a centre is the nearest, or the first of those that tie."""
    closeness = centres @ points.mT
    closeness -= np.vecdot(centres, centres)[..., None] / 2
    best = closeness.max(axis=-2)
    for row in np.moveaxis(closeness, -2, 0):  # many times faster than argmax over so few
        row[:] = is_nearest = row == best
        best += is_nearest  # which no later centre then equals
    return np.asarray(closeness)


def defining_biclusters(in_subtype: Mask, members: Mask) -> DataFrame:
    """Give the share of members, for each subtype and bicluster (the rows of the two masks).

    `role` is "in" if most of the subtype are members and most others are not, and "out" the other
    way round, where the shares differ by at least 0.4.
    """
    sizes, n_samples = in_subtype.sum(axis=1, keepdims=True), members.shape[1]
    shared = in_subtype.astype(float) @ members.T
    with np.errstate(invalid="ignore"):
        inside, outside = shared / sizes, (members.sum(axis=1) - shared) / (n_samples - sizes)
    is_in = (inside > 0.5) & (inside - outside >= 0.4)
    is_out = (outside > 0.5) & (outside - inside >= 0.4)
    subtypes, biclusters = np.indices(shared.shape) + 1
    columns = {"subtype": subtypes, "bicluster": biclusters, "inside": inside, "outside": outside}
    columns["role"] = np.select([is_in, is_out], ["in", "out"], "")
    return DataFrame({name: values.ravel() for name, values in columns.items()})
