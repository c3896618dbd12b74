"""What sets a group of patients apart from the others: their columns, genes and pathways.

A group is a bicluster or a subtype: a row of a mask over the samples. Each table numbers the
groups from 1, in its column `group`.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame, concat
from scipy.stats import false_discovery_control, hypergeom, mannwhitneyu, ttest_ind_from_stats

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.errors import listing
from benchsuite.discovery.cohort import Cohort, Covariate
from benchsuite.pathways.enrichment import SIGNIFICANT, Pathways

NO_DIFFERENCE = "no clear difference"
MOST_RANKED = 5_000  # samples, drawn at random, that genes are ranked on
LEAST_EFFECT = 0.5  # in standard deviations, of a gene that is said to differ
_STATISTICS = ("difference", "effect", "t", "p", "q")
_RANKED_COLUMNS = {"group": int, "gene": int} | dict.fromkeys(_STATISTICS, float)

_COLUMN_METHOD = (
    "Categories are tested by Fisher's exact test of each level, times the number of levels, and "
    "numbers by the Mann-Whitney test. An association can be due to another column, and says "
    "little if that column was itself called from these genes."
)
GENE_METHOD = (
    "Every gene that preprocessing keeps before it picks the most variable is ranked by Student's "
    f"t, members against others, on up to {MOST_RANKED:,} samples. "
    f"A gene differs at q < {SIGNIFICANT} and an effect of "
    f"{LEAST_EFFECT} standard deviations. The groups were found in these same values, so the "
    "p-values rank the genes, and prove nothing."
)
_PATHWAY_METHOD = (
    "The genes that are up, and apart from them those that are down, get a hypergeometric test "
    "against all the ranked genes. q is Benjamini and Hochberg's, over all the gene sets."
)


def column_method(cohort: Cohort) -> str:
    """Say how the columns were tested, and which were not."""
    text = _COLUMN_METHOD if cohort.covariates else "None to test: give a table with --labels."
    if cohort.skipped:
        text += f" Not tested, being ids, constant or nearly empty: {listing(cohort.skipped, 30)}."
    if cohort.censored:
        text += f" Follow-up is tested only with its censoring: {listing(cohort.censored, 30)}."
    return text


def pathway_method(pathways: Pathways) -> str:
    """Say how the gene sets were tested, if there were any."""
    if not pathways.note:
        return "None were tested. Add --gene-sets with a GMT file, wikipathways or reactome."
    return f"{pathways.note} {_PATHWAY_METHOD}"


def by_kind(table: DataFrame, n_biclusters: int) -> tuple[DataFrame, DataFrame]:
    """Split a table whose groups are the biclusters and then the subtypes."""
    of_biclusters = table[table.group <= n_biclusters].rename(columns={"group": "bicluster"})
    of_subtypes = table[table.group > n_biclusters].rename(columns={"group": "subtype"})
    of_subtypes["subtype"] -= n_biclusters
    return of_biclusters.reset_index(drop=True), of_subtypes.reset_index(drop=True)


class _Test(NamedTuple):
    level: str  # the category that the members favour, or "higher" or "lower"
    inside: float  # its share among the members, or their median
    outside: float  # the same among the others
    effect: float  # a correlation, from -1 to 1
    p: float
    counts: str = ""  # for each category, how many of its patients are members


def q_values(p: Any, method: str = "bh") -> Matrix:
    """Give false discovery rates, by a `method` of SciPy's. A p of NaN is no test, and stays."""
    q = np.array(p, dtype=float)
    is_test = ~np.isnan(q)
    if is_test.sum() > 1:
        q[is_test] = false_discovery_control(q[is_test], method=method)
    return q


def column_tests(groups: Mask, covariates: Sequence[Covariate], rows: Indices) -> DataFrame:
    """Test each group against each covariate, among the samples `rows`. The batch comes first."""
    records = []
    for covariate in covariates:
        known = rows[covariate.is_known[rows]]
        kind = "categorical" if covariate.numbers is None else "numeric"
        for number, inside in enumerate(groups[:, known], 1):
            if inside.all() or not inside.any():
                continue
            if covariate.numbers is None:
                test = _categorical(inside, covariate.text[known])
            else:
                test = _numeric(inside, covariate.numbers[known])
            records.append((number, covariate.name, kind, covariate.is_batch, len(known), *test))
    types = {"group": int, "column": object, "kind": object, "is_batch": bool, "n": int}
    types |= dict.fromkeys(_Test._fields, float) | {"level": object, "counts": object}
    table = DataFrame(records, columns=list(types)).astype(types)
    table.insert(table.columns.get_loc("counts"), "q", q_values(table.p))
    medians_disagree = (table.inside - table.outside) * table.effect < 0
    is_unclear = (table.q >= SIGNIFICANT) | medians_disagree
    table.loc[is_unclear & (table.kind == "numeric"), "level"] = NO_DIFFERENCE
    return table.sort_values(
        ["group", "is_batch", "p"], ascending=[True, False, True], ignore_index=True
    )


def clear_tests(tests: DataFrame) -> DataFrame:
    """Keep the rows of `column_tests` that show a clear difference."""
    return tests[(tests.q < SIGNIFICANT) & (tests.level != NO_DIFFERENCE)]


def _categorical(inside: Mask, text: Labels) -> _Test:
    """Run Fisher's one-sided test of each level, and multiply the best p by their number."""
    levels, codes, sizes = np.unique(text, return_inverse=True, return_counts=True)
    n, n_inside = len(inside), int(inside.sum())
    hits = np.bincount(codes[inside], minlength=len(levels))
    p = hypergeom.sf(hits - 1, n, sizes, n_inside)
    best = p.argmin()
    share, others = hits[best] / n_inside, (sizes - hits)[best] / (n - n_inside)
    effect = np.corrcoef(inside, codes == best)[0, 1] if len(levels) > 1 else 0.0
    counts = "; ".join(map("{}: {} of {}".format, levels, hits, sizes))
    return _Test(str(levels[best]), share, others, effect, min(1.0, p[best] * len(levels)), counts)


def _numeric(inside: Mask, numbers: Matrix) -> _Test:
    """Run Mann and Whitney's two-sided test, with the rank-biserial correlation."""
    ours, others = numbers[inside], numbers[~inside]
    wins, p = mannwhitneyu(ours, others)
    effect = 2 * wins / (len(ours) * len(others)) - 1
    medians = float(np.median(ours)), float(np.median(others))
    return _Test("higher" if effect > 0 else "lower", *medians, effect, np.nan_to_num(p, nan=1.0))


def gene_tests(groups: Mask, blocks: Iterable[Matrix]) -> DataFrame:
    """Rank every gene for each group, from the most up to the most down, by Student's t.

    `blocks` are the samples' values, some rows at a time. The column `gene` is a position in
    them. A group with under two members, or under two others, has no rows.
    """
    # The last row sums over all the samples.
    weights = np.vstack([groups, np.ones(groups.shape[1])])
    sums: Any = 0.0
    squares: Any = 0.0
    start = 0
    for block in blocks:
        part = weights[:, start : start + len(block)]
        sums += part @ block
        squares += part @ block**2
        start += len(block)

    def moments(total: Matrix, squared: Matrix, n: float) -> tuple[Matrix, Matrix, float]:
        return total / n, np.sqrt(np.maximum(squared - total**2 / n, 0) / (n - 1)), n

    means, spreads, n = moments(sums[-1], squares[-1], start)
    varying = np.flatnonzero(spreads > 1e-6 * np.abs(means))
    sums, squares = sums[:, varying], squares[:, varying]
    spreads = spreads[varying] * np.sqrt((n - 1) / n)
    parts = [DataFrame(columns=list(_RANKED_COLUMNS)).astype(_RANKED_COLUMNS)]
    for row, size in enumerate(groups.sum(axis=1)):
        if min(size, n - size) < 2:
            continue
        inside = moments(sums[row], squares[row], size)
        outside = moments(sums[-1] - sums[row], squares[-1] - squares[row], n - size)
        t, p = ttest_ind_from_stats(*inside, *outside)
        difference = inside[0] - outside[0]
        columns = row + 1, varying, difference, difference / spreads, t, p, q_values(p)
        ranked = DataFrame(dict(zip(_RANKED_COLUMNS, columns, strict=True)))
        parts.append(ranked.take(np.argsort(-t, kind="stable")))
    table = concat(parts, ignore_index=True)
    differs = (table.q < SIGNIFICANT) & (table.effect.abs() >= LEAST_EFFECT)
    table["direction"] = np.where(differs, np.where(table.t > 0, "up", "down"), "")
    return table


def pathway_tests(ranked: DataFrame, pathways: Pathways) -> DataFrame:
    """Test each group's genes that are up, and apart from them those that are down.

    `ranked` is from `gene_tests`, with `gene` indexing the dataset. All its genes are the universe.
    """
    lists = ranked[ranked.direction != ""].groupby(["group", "direction"]).gene.unique()
    table = pathways.test(list(lists), ranked.gene.unique())
    whose = lists.index.to_frame(index=False).iloc[table.pop("list")].reset_index(drop=True)
    table["q"] = table.q_all_sets
    return whose.join(table).sort_values(["group", "p"], kind="stable", ignore_index=True)
