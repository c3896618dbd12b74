"""The speed of `discover`, `apply` and the test of gene sets, and studies of their answers.

`python -m tests.benchmarks.discovery subtypes|nulls|pairs` prints a study.
"""

import sys
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score, silhouette_score
from tabulate import tabulate
from threadpoolctl import threadpool_limits

import benchsuite
from benchsuite.data.loading import expanded
from benchsuite.data.readers.options import ReadOptions
from benchsuite.pathways.gene_sets import load_pathways
from benchsuite.registry.registry import Registry
from benchsuite_plugins.biclusterers.strata import strata
from tests.benchmarks.timing import Comparison, compare, timed
from tests.discovery.cohorts import sequenced_twice
from tests.readers.forms import read_cohort

N_GENES, N_SHOWN, N_SETS = 20_000, 2_000, 1_000
GENES = np.array([f"G{j}" for j in range(N_GENES)])


def comparisons(n_samples=1_000):
    with TemporaryDirectory() as scratch:
        folder, rng = Path(scratch), np.random.default_rng(0)
        write_sets(folder / "sets.gmt", rng)
        yield whole_job(folder, n_samples, rng)
        yield from applying(folder, rng)
        if find_spec("gseapy"):
            yield from enrichment(folder / "sets.gmt", rng)


def write_sets(path, rng):
    """About as many and as large as those of WikiPathways."""
    sizes = rng.geometric(1 / 40, N_SETS) + 2
    sets = {f"set {i}": rng.choice(GENES, n, replace=False).tolist() for i, n in enumerate(sizes)}
    path.write_text("".join("\t".join([name, "na", *sets[name]]) + "\n" for name in sets))


def whole_job(folder, n_samples, rng):
    """The baseline's one call gets only the genes that `discover` shows the method."""
    X = rng.normal(8, 1, (n_samples, N_GENES))
    for first in range(0, 1_000, 100):
        X[rng.random(n_samples) < 0.15, first : first + 100] += 3
    samples = pd.Index([f"P{i}" for i in range(n_samples)], name="sample")
    columns = {
        "subtype": rng.choice(list("ABCD"), n_samples),
        "batch": rng.choice(list("xyz"), n_samples),
        "age": rng.integers(30, 90, n_samples),
    }
    pd.DataFrame(columns, samples).to_csv(labels := folder / "labels.csv")
    with (path := folder / "cohort.tsv").open("w") as file:
        print("gene", *samples, sep="\t", file=file)
        line = "%s" + "\t%.3f" * n_samples + "\n"
        file.writelines(line % (gene, *values) for gene, values in zip(GENES, X.T, strict=True))
    shown = X[:, np.sort(np.argsort(-X.var(axis=0))[:N_SHOWN])]
    shown = (shown - shown.mean(axis=0)) / shown.std(axis=0)

    def ours():
        keywords = {"labels": labels, "gene_sets": folder / "sets.gmt", "quiet": True}
        return benchsuite.discover(path, out=mkdtemp(dir=folder), **keywords)

    strata(shown)  # warms the kernels
    _, reading = timed(lambda: read_cohort(path, ReadOptions(labels=labels)))
    with threadpool_limits(1):  # as in a worker
        _, one_call = timed(lambda: strata(shown))
    found, seconds = timed(ours, budget=10)
    return Comparison(
        f"discover, {n_samples:,} x {N_GENES:,}, with its report",
        f"the reading plus 30 calls of {one_call:.2g} s",
        reading + 30 * one_call,
        seconds,
        1,
        f"{len(found.biclusters)} biclusters",
    )


def applying(folder, rng, n_genes=5_000):
    """A saved discovery of 300 patients, beside discovering afresh on as many samples."""

    def cohort(n_samples):
        X = rng.normal(8, 1, (n_samples, n_genes))
        for first in range(0, 500, 100):
            X[rng.random(n_samples) < 0.2, first : first + 100] += 3
        return benchsuite.Dataset(X, ["?"] * n_samples, scale="log")

    first, saved = cohort(300), folder / "saved"
    benchsuite.discover(first, quiet=True, out=saved)
    for new, again in ((cohort(1), first), (many := cohort(5_000), many)):
        yield compare(
            f"apply a saved discovery, {len(new.y):,} x {n_genes:,}",
            partial(benchsuite.apply, saved, new, quiet=True),
            f"discover on {len(again.y):,}",
            partial(benchsuite.discover, again, quiet=True),
            1,
        )


def enrichment(path, rng):
    """The test alone, which a benchmark repeats in every fold; then with the file's loading."""
    import gseapy

    dataset = benchsuite.Dataset(np.ones((2, N_GENES)), ["a", "b"], GENES)
    shown, registry = np.arange(N_GENES), Registry()
    lists = [rng.choice(N_GENES, size, replace=False) for size in (30, 60, 100, 200, 400) * 2]

    def theirs(sets):
        keywords = {"background": GENES.tolist(), "no_plot": True}
        return [gseapy.enrich(GENES[genes].tolist(), sets, **keywords).results for genes in lists]

    def same(table, tables):
        for position, other in enumerate(tables):
            own = table[table["list"] == position].set_index("gene_set").sort_index()[["p", "q"]]
            other = other.set_index("Term").sort_index()[["P-value", "Adjusted P-value"]]
            if not own.index.equals(other.index) or not np.allclose(own, other, 1e-8, 0):
                return False
        return True

    job, peer = f"enrichment, {len(lists)} lists x {N_SETS:,} sets", f"gseapy {gseapy.__version__}"
    pathways, sets = load_pathways(registry, path, dataset), gseapy.read_gmt(str(path))
    yield compare(job, lambda: pathways.test(lists, shown), peer, lambda: theirs(sets), 10, same)
    yield compare(
        f"{job}, with reading the GMT and mapping ids",
        lambda: load_pathways(registry, path, dataset).test(lists, shown),
        peer,
        lambda: theirs(gseapy.read_gmt(str(path))),
        1,
        same,
    )


def subtypes(suite="cohorts"):
    """The adjusted Rand index of the subtypes with each study's known classes."""
    (named,), scores = expanded(Registry(), suite), []
    for name in named.call():
        dataset = benchsuite.load_dataset(name)
        found = benchsuite.discover(dataset, resamples=0, quiet=True)
        shown = found._source  # what the method was shown, with the samples in its order
        y, ours = dataset.y[shown.drawn], found.subtypes.subtype[shown.drawn]
        labellings = ours, *consensus_k_means(shown.z_scores)
        scores.append([adjusted_rand_score(y, labels) for labels in labellings])
        yield name, len(set(y)), ours.max(), *np.round(scores[-1], 3)
    yield "mean", "", "", *np.mean(scores, axis=0).round(3)


def consensus_k_means(X, most=12, n_runs=50):
    """Monti et al. (2003): the labels with k by the silhouette, and by the least ambiguity."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform
    from sklearn.cluster import KMeans

    rng, n = np.random.default_rng(0), len(X)
    left, strengths, _ = np.linalg.svd(X, full_matrices=False)
    X = left * strengths  # the same distances, in fewer columns
    candidates = []
    for k in range(2, min(most, n // 5) + 1):
        together, drawn = np.zeros((2, n, n))
        for seed in range(n_runs):
            rows = rng.permutation(n)[: int(0.8 * n)]
            labels = KMeans(k, n_init=1, random_state=seed).fit_predict(X[rows])
            together[np.ix_(rows, rows)] += labels[:, None] == labels
            drawn[np.ix_(rows, rows)] += 1
        consensus = together / np.maximum(drawn, 1)
        labels = fcluster(
            linkage(squareform(1 - consensus, checks=False), "average"), k, "maxclust"
        )
        ambiguity = ((consensus > 0.1) & (consensus < 0.9)).mean()
        candidates.append((labels, silhouette_score(X, labels), ambiguity))
    return max(candidates, key=lambda c: c[1])[0], min(candidates, key=lambda c: c[2])[0]


def nulls(n_runs=200, n_samples=80, n_genes=600):
    """How often something is claimed where there is nothing to find."""

    def noise(rng):
        return rng.normal(8, 1, (n_samples, n_genes))

    def planted(rng):
        X = noise(rng)
        for first, share in zip(range(0, 150, 30), (0.1, 0.15, 0.2, 0.3, 0.4), strict=True):
            X[rng.permutation(n_samples) < share * n_samples, first : first + 30] += 3
        return X

    def one_factor(rng):
        return noise(rng) + rng.normal(size=(n_samples, 1)) * rng.uniform(0.3, 1.5, n_genes)

    def other_modules(rng):
        return noise(rng) + rng.normal(size=(n_samples, 20))[:, rng.integers(20, size=n_genes)]

    def same_modules(rng):
        return noise(rng) + rng.normal(size=(n_samples, 20)).repeat(n_genes // 20, axis=1)

    def cohort(X, **columns):
        return benchsuite.Dataset(X, ["?"] * len(X), scale="log", covariates=columns)

    claims = Counter()
    for seed in range(n_runs):
        rng, settings = np.random.default_rng(seed), {"quiet": True, "seed": seed}
        death, last_seen = rng.exponential(size=(2, n_samples))
        follow_up = {"time": np.minimum(death, last_seen), "event": 1 * (death < last_seen)}
        found = benchsuite.discover(cohort(planted(rng), **follow_up), resamples=0, **settings)
        q = [*found.survival.q, *found.subtype_survival.q, *found.subtype_survival.overall_q]
        claims["survival, unrelated to five subgroups"] += np.nanmin(q) < 0.05
        for simulate in (noise, one_factor, other_modules, same_modules, planted):
            applied = benchsuite.apply(found, cohort(simulate(rng)), align="cohort", **settings)
            replicated = applied.replication[applied.replication.q < 0.05]
            claims[f"replication in {simulate.__name__}"] += len(replicated) > 0
            if simulate is same_modules:
                claims["... and not as a gradient"] += (replicated.gradient_q < 0.05).any()
        for simulate in (noise, same_modules):
            split = benchsuite.discover(cohort(simulate(rng)), "pca", resamples=0, **settings)
            claims[f"several subtypes by pca in {simulate.__name__}"] += (
                split.subtypes.subtype.max() > 1
            )
    for claim, count in claims.items():
        yield claim, n_runs, count
    found_in = 0
    for counts, patients in map(sequenced_twice, range(20)):
        found = benchsuite.discover(counts, labels=patients, samples_in="rows", quiet=True)
        found_in += len(found.biclusters) > 0
    yield "a bicluster where 8 of 40 patients are sequenced twice", 20, found_in


def pairs():
    """The balanced accuracy of `predict` in a second cohort, as it is and aligned."""
    for first, second in (
        ("aml-verhaak", "aml-kohlmann"),
        ("aml-verhaak", "aml-balgobind"),
        ("smith", "amc"),
        ("lenz-chop", "lenz-rchop"),
    ):
        truth = benchsuite.load_dataset(second).y
        predict = partial(benchsuite.predict, first, second, scope="cohort", quiet=True)
        predictions = (predict(align=align).predicted for align in ("none", "cohort"))
        yield (
            first,
            second,
            *(round(100 * balanced_accuracy_score(truth, p), 1) for p in predictions),
        )


STUDIES = {
    "subtypes": (subtypes, ["Study", "Classes", "k", "Ours", "Genes, silhouette", "Genes, PAC"]),
    "nulls": (nulls, ["Claim", "Runs", "Made in"]),
    "pairs": (pairs, ["Trained on", "Applied to", "--align none", "--align cohort"]),
}

if __name__ == "__main__":
    study, headers = STUDIES[sys.argv[1]]
    print(tabulate(study(*sys.argv[2:]), headers, "github"))
