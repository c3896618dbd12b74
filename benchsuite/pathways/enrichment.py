"""The hypergeometric test of gene lists against gene sets."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchsuite.core.arrays import Indices, Labels, Matrix

if TYPE_CHECKING:
    from pandas import DataFrame

SIGNIFICANT = 0.05  # a q-value below this


class _Tests(NamedTuple):
    """One list's tests: an entry for each set that shares a gene with it."""

    sets: Indices
    overlap: Indices
    set_size: Indices
    p: Matrix
    q: Matrix
    q_all_sets: Matrix


_NO_TESTS = _Tests(*np.empty((3, 0), dtype=np.intp), *np.empty((3, 0)))


class Pathways:
    """Gene sets, matched to the genes of one dataset.

    `names` gives each of the dataset's genes the name that the sets would call it by. Genes with
    the same name, such as the probes of one gene, count once. `symbols` has each gene's symbol, or
    "" where it is unknown, and `note` says how many genes were matched. `digest` is a SHA-256 of
    the sets as they were read, and so the same for every dataset.

    In both methods, `gene_lists` and `shown` are indices into the dataset's genes. `shown` is the
    universe: the genes that the lists were chosen from.
    """

    def __init__(
        self,
        sets: Mapping[str, Sequence[str]],
        names: Sequence[str],
        symbols: Labels,
        note: str,
        digest: str = "",
    ) -> None:
        from scipy.sparse import csc_array

        self.symbols, self.note, self.digest = symbols, note, digest
        self._set_names = np.array(list(sets), dtype=object)
        row_of = {name: row for row, name in enumerate(dict.fromkeys(names))}
        self._row_of_gene = np.array([row_of[name] for name in names], dtype=np.intp)
        self._labels = np.array(list(row_of), dtype=object)
        self._labels[self._row_of_gene[symbols != ""]] = symbols[symbols != ""]
        rows = [[row_of[name] for name in row_of.keys() & members] for members in sets.values()]
        starts = np.cumsum([0, *map(len, rows)])
        by_set = np.ones(starts[-1], dtype=bool), list(chain(*rows)), starts
        self._membership = csc_array(by_set, shape=(len(row_of), len(sets))).tocsr()

    def significant(self, gene_lists: Sequence[Indices], shown: Indices) -> NDArray[np.bool_]:
        """Tell whether each list has a set whose `q_all_sets` is below 0.05."""
        tested = self._tested(gene_lists, shown)
        return np.array([(tests.q_all_sets < SIGNIFICANT).any() for _, tests in tested], dtype=bool)

    def test(self, gene_lists: Sequence[Indices], shown: Indices) -> "DataFrame":
        """Tabulate each list against each set that shares a gene with it, the lowest p first.

        `list` is the list's position, `set_size` counts the set's genes in the universe, and
        `genes` names those in the overlap. `q` is Benjamini and Hochberg's over the list's rows,
        as in gseapy. That forgets the sets that were tried and shared no gene, so a short list of
        random genes often passes. `q_all_sets` corrects for every set with a gene in the universe.
        """
        from pandas import DataFrame

        tested = list(self._tested(gene_lists, shown))
        genes = []
        for rows, tests in tested:
            by_set = self._membership[rows].tocsc()
            members = self._labels[rows[by_set.indices]].tolist()
            starts = by_set.indptr.tolist()
            genes += [";".join(members[starts[j] : starts[j + 1]]) for j in tests.sets.tolist()]
        every = [_NO_TESTS, *(tests for _, tests in tested)]
        figures = _Tests(*map(np.concatenate, zip(*every, strict=True)))._asdict()
        columns = {
            "list": np.arange(len(tested)).repeat([len(tests.p) for _, tests in tested]),
            "gene_set": self._set_names[figures.pop("sets")],
            **figures,
            "genes": np.array(genes, dtype=object),
        }
        order = np.lexsort((columns["p"], columns["list"]))
        return DataFrame({name: values[order] for name, values in columns.items()})

    def _tested(
        self, gene_lists: Sequence[Indices], shown: Indices
    ) -> Iterator[tuple[Indices, _Tests]]:
        from scipy.special import gammaln
        from scipy.stats import false_discovery_control

        is_shown = np.zeros(len(self._labels), dtype=bool)
        is_shown[self._row_of_gene[shown]] = True
        universe = np.flatnonzero(is_shown)
        set_sizes = self._overlaps(universe)
        log_factorial = gammaln(np.arange(len(universe) + 1) + 1)
        for genes in gene_lists:
            rows = np.unique(self._row_of_gene[np.asarray(genes, dtype=np.intp)])
            rows = rows[is_shown[rows]]
            overlaps = self._overlaps(rows)
            sets = np.flatnonzero(overlaps)
            p = _upper_tails(overlaps[sets], set_sizes[sets], len(rows), log_factorial)
            q = false_discovery_control(p) if len(p) > 1 else p
            # The other sets have p = 1, so they rank last and only add to the number of tests.
            q_all_sets = np.minimum(q * np.count_nonzero(set_sizes) / max(len(p), 1), 1.0)
            yield rows, _Tests(sets, overlaps[sets], set_sizes[sets], p, q, q_all_sets)

    def _overlaps(self, rows: Indices) -> Indices:
        """Count how many of these genes each set holds."""
        return np.bincount(self._membership[rows].indices, minlength=len(self._set_names))


def _upper_tails(overlap: Indices, set_size: Indices, drawn: int, log_factorial: Matrix) -> Matrix:
    """Compute each set's chance of at least this overlap with `drawn` random genes.

    The terms of all the sets are summed in one pass, far faster than `scipy.stats.hypergeom.sf`.
    """
    universe = len(log_factorial) - 1

    def log_choose(n: Indices | int, k: Indices | int) -> Matrix:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    n_terms = np.minimum(set_size, drawn) - overlap + 1
    starts = np.cumsum(n_terms) - n_terms
    hits = np.arange(n_terms.sum()) + np.repeat(overlap - starts, n_terms)
    size = np.repeat(set_size, n_terms)
    ways = log_choose(size, hits) + log_choose(universe - size, drawn - hits)
    return np.minimum(np.add.reduceat(np.exp(ways - log_choose(universe, drawn)), starts), 1.0)
