"""What the heat map is used for in a report: a method's biclusters, and a dataset's markers."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from benchsuite.core.arrays import Indices, Mask, Matrix, interleaved
from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError
from benchsuite.core.files import write_atomically
from benchsuite.core.records import FoundBicluster, MethodResult
from benchsuite.reports.escaping import label
from benchsuite.reports.figures.heatmap import MOST_NAMED_SAMPLES, Band, heatmap
from benchsuite.reports.figures.style import FILE_FORMATS, as_bytes
from benchsuite.reports.wording import counted, gene_name
from benchsuite.statistics.scores import Score

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_BANDS = 12
_ROOM_FOR_GENES, _FEWEST_GENES, _MOST_GENES = 60, 5, 25  # in all, and in one band


def can_draw(score: Score) -> bool:
    """Tell whether a result holds the values that its heat map needs."""
    result = score.result
    if not result.heatmap or not result.heatmap.genes:
        return False
    return bool(_drawn(result)) if result.biclusters else not result.keeps_every_gene


def caption(score: Score) -> str:
    """Say what `draw_biclusters` shows."""
    n_drawn, n_found = len(_drawn(score.result)), len(score.result.biclusters)
    sentences = ["The genes that it used most, in every training sample."]
    if n_found:
        sentences = [
            "Each band is one bicluster: its strongest genes in every training sample, under a "
            "strip that is dark for its members."
        ]
    if n_drawn < n_found:
        sentences.append(f"{n_drawn} of the {n_found:,} biclusters are drawn.")
    if len(score.dataset.training_samples) > MOST_NAMED_SAMPLES:
        sentences.append("The samples are too many to name here.")
    sentences.append("The picture shows what was found, and is no evidence of accuracy.")
    return " ".join(sentences)


def draw_biclusters(score: Score) -> Figure:
    """Draw a band for each of a result's first biclusters, or else its most used genes."""
    dataset, stored = score.dataset, score.result.heatmap
    assert stored is not None
    drawn = _drawn(score.result)
    classes = np.array(dataset.training_labels)
    members = {n: np.isin(range(len(classes)), found.samples) for n, found in drawn.items()}
    # Within a class, each bicluster's members are together as far as their overlaps allow.
    order = np.lexsort((*(~mask for mask in reversed(members.values())), classes))
    z_scores = dict(zip(stored.genes, np.array(stored.values, float)[:, order], strict=True))

    def band(title: str, genes: list[int], members: Mask | None = None) -> Band:
        names = [gene_name(dataset, gene) for gene in genes]
        return Band(title, names, np.array([z_scores[gene] for gene in genes]), members)

    n_genes = int(np.clip(_ROOM_FOR_GENES // max(len(drawn), 1), _FEWEST_GENES, _MOST_GENES))
    bands = []
    for number, found in drawn.items():
        strongest = list(takewhile(z_scores.__contains__, found.genes[:n_genes]))
        bands.append(band(_title(number, found), strongest, members[number][order]))
    tracks = {"class": classes[order]}
    if dataset.batches and dataset.samples == dataset.training_samples:
        tracks["batch"] = np.array(dataset.batches)[order]
    samples = [dataset.training_samples[i] for i in order]
    return heatmap(bands or [band("Most used genes", stored.genes[:n_genes])], samples, tracks)


def _drawn(result: MethodResult) -> dict[int, FoundBicluster]:
    """Number those whose strongest gene was stored, taking each class's first before any second."""
    stored = set(result.heatmap.genes if result.heatmap else ())
    by_class = defaultdict(list)
    for number, found in enumerate(result.biclusters, 1):
        if found.genes and found.genes[0] in stored:
            by_class[found.label].append(number)
    numbers = sorted(interleaved(by_class.values())[:_MOST_BANDS])
    return {number: result.biclusters[number - 1] for number in numbers}


def _title(number: int, found: FoundBicluster) -> str:
    where = f" in {label(found.label, 20)}" if found.label else ""
    size = f"{counted(len(found.genes), 'gene')}, {counted(len(found.samples), 'sample')}"
    return f"Bicluster {number}{where}: {size}"


def draw_markers(
    dataset: Dataset, table: "DataFrame", path: str | Path, *, top: int = 50, cluster: bool = False
) -> None:
    """Draw the first `top` distinct genes of a `markers` table, z-scored, and save the picture.

    Genes and samples are ordered by class, or with `cluster` by average linkage.
    """
    from pandas import DataFrame

    path = Path(path)
    if (file_format := path.suffix[1:].lower()) not in FILE_FORMATS:
        raise InputError(f"{path}: a heat map's name must end in .png, .svg or .pdf.")
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    shown = table.drop_duplicates("column").head(top).sort_values(["class", "rank"])
    values = DataFrame(dataset.X[:, shown["column"].to_numpy()])
    varies = values.max() > values.min()
    z = ((values - values.mean()) / values.std().where(varies, np.inf)).to_numpy().T
    # A table of correlations names directions, not the dataset's classes.
    is_numeric = not set(shown["class"]) <= set(dataset.y)
    phenotype = dataset.y.astype(np.float64) if is_numeric else dataset.y

    genes, gene_tree = np.arange(len(z)), None
    samples, sample_tree = np.argsort(phenotype, kind="stable"), None
    if cluster:
        samples, sample_tree = _clustered(z.T)
        if len(z) > 1:
            genes, gene_tree = _clustered(z)
    pairs = shown.iloc[genes][["gene", "class"]].to_numpy()
    names = [f"{label(gene, 18)} ({label(marked, 11)})" for gene, marked in pairs]
    title = "Marker genes" + ("; grey is missing" if np.isnan(z).any() else "")
    figure = heatmap(
        [Band(title, names, z[genes][:, samples], tree=gene_tree)],
        dataset.samples[samples].tolist(),
        {"phenotype" if is_numeric else "class": phenotype[samples]},
        sample_tree=sample_tree,
    )
    write_atomically(path, as_bytes(figure, file_format))


def _clustered(rows: Matrix) -> tuple[Indices, Matrix]:
    """Give the rows' order by average linkage, and their tree."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    tree = linkage(np.nan_to_num(rows), "average")
    return leaves_list(tree), tree
