"""What sets a group of patients apart from the others: their columns, genes and pathways.

A group is a bicluster or a subtype: a row of a mask over the samples. Each table numbers the
groups from 1, in its column `group`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame
from scipy.stats import false_discovery_control, hypergeom, mannwhitneyu, ttest_ind_from_stats

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.dataset import UNLABELLED, Dataset
from benchsuite.data.readers.tables import column_numbers
from benchsuite.pathways.enrichment import SIGNIFICANT, Pathways

_MOST_CODES = 5  # a column with no more distinct numbers than this holds codes, such as a grade
_MOST_CLASSES = 30  # the same, for the column of classes
_NAME_OF_IDS = re.compile(r"(^|[\W_])(id|barcode|uuid)$", re.IGNORECASE)
NO_DIFFERENCE = "no clear difference"
MOST_RANKED = 5_000  # samples, drawn at random, that genes are ranked on
LEAST_EFFECT = 0.5  # in standard deviations, of a gene that is said to differ

COLUMN_METHOD = (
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
PATHWAY_METHOD = (
    "The genes that are up, and apart from them those that are down, get a hypergeometric test "
    "against all the ranked genes. q is Benjamini and Hochberg's, over all the gene sets."
)


@dataclass(frozen=True)
class Covariate:
    """`text` is "" where a value is missing. `numbers` is None for categories."""

    name: str
    text: Labels
    numbers: Matrix | None = None
    is_batch: bool = False

    @property
    def is_known(self) -> Mask:
        return np.asarray(self.text != "" if self.numbers is None else np.isfinite(self.numbers))

    @property
    def levels(self) -> list[str]:
        return sorted(set(self.text[self.is_known].tolist()))


def covariates_of(dataset: Dataset) -> tuple[list[Covariate], list[str]]:
    """The batch, the classes and the other columns; and the names of those that say nothing."""
    columns = dict(dataset.covariates)
    own = {"batch": dataset.batches, "class": np.where(dataset.y == UNLABELLED, "", dataset.y)}
    ordered = []
    for role, text in own.items():
        if text is None or (text == "").all():
            continue
        # Each keeps the name of the column that it came from, and is tested once.
        name = next((n for n, values in columns.items() if np.array_equal(values, text)), None)
        if name is None:
            name = f"{role} (in use)" if role in dataset.covariates else role
        columns.pop(name, None)
        if role == "batch":
            ordered.append(Covariate(name, text, is_batch=True))
        else:
            ordered.append(_read(name, text, most_codes=min(_MOST_CLASSES, len(text) // 4)))
    ordered += [_read(name, text) for name, text in columns.items()]
    useful = [c for c in ordered if _is_informative(c, dataset.groups)]
    names = {covariate.name for covariate in useful}
    return useful, [covariate.name for covariate in ordered if covariate.name not in names]


def _read(name: str, text: Labels, most_codes: int = 0) -> Covariate:
    """Among numbers, a word such as "[Not Available]" is a missing value."""
    numbers, _ = column_numbers(text.tolist(), decimal=".")
    is_number = np.isfinite(numbers)
    n_numbers = len(np.unique(numbers[is_number]))
    n_words = len(np.unique(text[~is_number & (text != "")]))
    return Covariate(
        name, text, numbers if n_numbers > max(_MOST_CODES, most_codes, n_words) else None
    )


def _is_informative(covariate: Covariate, patients: Labels | None) -> bool:
    """False for a constant column, and for one that tells samples or patients apart."""
    n_levels, n_known = len(covariate.levels), covariate.is_known.sum()
    if n_levels < 2 or (patients is not None and np.array_equal(covariate.text, patients)):
        return False
    if covariate.is_batch:
        return True
    has_few_repeats = bool(n_levels > n_known / 2)
    if covariate.numbers is None:
        return not has_few_repeats
    numbers = np.sort(covariate.numbers[covariate.is_known])
    counts_rows = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return not (counts_rows or (has_few_repeats and _NAME_OF_IDS.search(covariate.name)))


class _Test(NamedTuple):
    level: str  # the category that the members favour, or "higher" or "lower"
    inside: float  # its share among the members, or their median
    outside: float  # the same among the others
    effect: float  # a correlation, from -1 to 1
    p: float
    counts: str = ""  # for each category, how many of its patients are members


def one_sample_each(patients: Indices, rng: np.random.Generator) -> Indices:
    """Pick one row of each patient. At random, since the first is often of one kind."""
    order = rng.permutation(len(patients))
    return np.sort(order[np.unique(patients[order], return_index=True)[1]])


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


def _categorical(inside: Mask, text: Labels) -> _Test:
    """Fisher's one-sided test of each level. The best is multiplied by the number of levels."""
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
    """Mann and Whitney's two-sided test, with the rank-biserial correlation."""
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
    names = ("group", "gene", "difference", "effect", "t", "p", "q")
    parts: list[Any] = [[np.empty(0, dtype=int)] * 2 + [np.empty(0)] * 5]
    for row, size in enumerate(groups.sum(axis=1)):
        if min(size, n - size) < 2:
            continue
        inside = moments(sums[row], squares[row], size)
        outside = moments(sums[-1] - sums[row], squares[-1] - squares[row], n - size)
        t, p = ttest_ind_from_stats(*inside, *outside)
        difference, order = inside[0] - outside[0], np.argsort(-t, kind="stable")
        columns = np.full(len(t), row + 1), varying, difference, difference / spreads, t, p
        parts.append([column[order] for column in (*columns, q_values(p))])
    table = DataFrame(dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True)))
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
