"""`benchsuite.discover`, `apply` and `load_discovery`, and the `Discovery` that they return."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from pandas import DataFrame, Index

from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.core.progress import Progress
from benchsuite.core.protocol import Align
from benchsuite.data.loading import DatasetLike, Files
from benchsuite.data.readers.names import match_genes
from benchsuite.data.readers.options import Names, Reading, documents_reading
from benchsuite.discovery import analysis, report
from benchsuite.discovery import folder as store
from benchsuite.registry.methods import MethodLike
from benchsuite.running.inputs import Loader
from benchsuite.running.options import DEFAULT_METHODS, READING, DiscoveryOptions, Options

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Discovery(store.Tables):
    """The biclusters and subtypes of one cohort, each numbered from 1, as DataFrames.

    A table that was not made has no columns. Those of the subtypes are `subtype_biclusters`,
    `subtype_choice`, `subtype_associations`, `subtype_genes`, `subtype_pathways` and
    `subtype_survival`.

    Attributes:
        biclusters: Each one's size, stability, and best column and gene set.
        genes: Its genes, with their direction and effect.
        samples: Every sample's membership of it, and activity.
        associations: Its test against each column that describes the samples.
        ranked_genes: Every gene, from the most up in its members to the most down.
        pathways: The gene sets among the genes that are up, and among those that are down.
        survival: Its members' hazard ratio, and the log-rank test.
        replication: From `apply`, whether its genes rise and fall together in the new cohort.
        subtypes: Each sample's subtype, and the confidence of it.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(40, 300))
        >>> X[:15, :30] += 4
        >>> found = benchsuite.discover(X, resamples=0, quiet=True)
        >>> found.score(X[[0, 39]]).member.tolist()
        [True, False]
    """

    def __init__(
        self,
        tables: store.Tables,
        model: store.DiscoveryModel | None,
        source: analysis.Analysis | Path,
    ) -> None:
        super().__init__(**vars(tables))
        self._saved_model, self._source = model, source

    @property
    def _model(self) -> store.DiscoveryModel:
        if self._saved_model is None:
            raise InputError(f"The discovery in {str(self._source)!r} was saved without a model.")
        return self._saved_model

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """The report's matplotlib figures, by the names of their files."""
        return {name: draw() for name, draw in self._drawings().items()}

    def _drawings(self) -> dict[str, Callable[[], "Figure"]]:
        from benchsuite.discovery.figures import drawings

        if isinstance(self._source, Path):
            raise InputError(
                "A saved discovery holds no expression values to draw. Its figures are the files "
                f"in {str(self._source / store.FIGURES)!r}."
            )
        return drawings(self._source)

    def score(self, new: Any, *, align: Align | None = None, **keywords: Any) -> DataFrame:
        """Give each new sample's activity in each bicluster, and whether it is that of a member.

        The arguments are those of `benchsuite.apply`, which also gives subtypes and tests.
        """
        loader = Loader(Options.from_keywords({**keywords, "align": align, "quiet": True}))
        samples = loader.new_samples(new, self._model.placing.training, "optional")
        prepared, members, activities = analysis.place(self._model.placing, samples, align)
        for note in prepared.notes:
            warnings.warn(note, stacklevel=2)
        return analysis.sample_table(samples.samples, members, activities)

    def annotate(self, adata: Any, prefix: str = "bicluster") -> None:
        """Write the groups into the AnnData that was biclustered, matching rows by id.

        `obs` gains `bicluster_subtype`, and for each bicluster `bicluster_1` (true or false) and
        `bicluster_1_activity`. `var` gains `bicluster_1` and `bicluster_1_effect`. No column is
        overwritten.
        """
        rows = Index(self.subtypes["sample"]).get_indexer(adata.obs_names)
        if (rows < 0).any():
            raise InputError(
                f"The samples {listing(adata.obs_names[rows < 0])} were not biclustered. "
                "Cut the AnnData to those that were, or place the others with `score`."
            )
        ids = self.genes.gene.to_numpy(dtype=str)
        matched = np.append(ids, "")[match_genes(adata.var_names, ids)] if len(ids) else ids
        if len(ids) and (matched == "").all():
            raise InputError(
                f"The AnnData has none of the biclusters' genes. Its ids are such as "
                f"{listing(adata.var_names[:3])}, and not {listing(ids[:3])}."
            )
        subtypes = self.subtypes.subtype.astype(str).astype("category")
        obs: dict[str, Any] = {f"{prefix}_subtype": subtypes.array[rows]}
        var: dict[str, Any] = {}
        for number, samples in self.samples.groupby("bicluster"):
            name, genes = f"{prefix}_{number}", self.genes[self.genes.bicluster == number]
            effects = genes.drop_duplicates("gene").set_index("gene").effect
            obs[name] = samples.member.to_numpy()[rows]
            obs[f"{name}_activity"] = samples.activity.to_numpy()[rows]
            var[name] = np.isin(matched, effects.index)
            var[f"{name}_effect"] = effects.reindex(matched).to_numpy()
        if taken := sorted(obs.keys() & set(adata.obs) | var.keys() & set(adata.var)):
            raise InputError(f"The AnnData has {listing(taken)} already. Choose another prefix.")
        adata.obs, adata.var = adata.obs.assign(**obs), adata.var.assign(**var)

    def save(self, folder: str | Path) -> None:
        """Write the tables, the report, its figures and the model, into a folder not in use."""
        store.require_writable(Path(folder))
        store.write(Path(folder), self._saved_model, self._pictures() | store.table_files(self))

    def _pictures(self) -> dict[str, bytes]:
        if isinstance(self._source, Path):
            return store.read_pictures(self._source)
        return report.pictures(self._source.tables, self._drawings())

    def __repr__(self) -> str:
        return report.as_text(self)

    def _repr_html_(self) -> str:
        return report.for_notebook(self)


@documents_reading
def discover(
    dataset: DatasetLike,
    method: MethodLike = DEFAULT_METHODS["cohort"][0],
    *,
    gene_sets: str | Path | None = None,
    subtypes: int | str = "auto",
    survival: str | Sequence[str] | None = None,
    adjust: Names = (),
    preprocess: Names = (),
    resamples: int = DiscoveryOptions.resamples,
    seed: int = Options.seed,
    plugin: Files = (),
    exclude_class: Names = (),
    timeout: float | None = None,
    out: str | Path | None = None,
    quiet: bool = False,
    **reading: Unpack[Reading],
) -> Discovery:
    """Bicluster a whole cohort, give each patient a subtype, and describe each group.

    Args:
        dataset: A name, a path, a `Dataset`, a DataFrame, an AnnData or an array of samples x
            genes. It needs no labels.
        method: A biclusterer, as text such as `"strata(n_biclusters=5)"` or as a function.
        gene_sets: A GMT file, `"wikipathways"` or `"reactome"`, to test each bicluster against.
        subtypes: How many subtypes to make, or `"auto"` to choose that from the data.
        survival: The columns of follow-up time and event, as `"TIME,EVENT"`. Write
            `"TIME,EVENT=VALUE"` to say which value is an event. Usual names are found unasked.
        adjust: Columns to adjust the hazard ratios for.
        preprocess: Steps that replace the cohort scope's default, or `"none"`.
        resamples: How often the method is run again on part of the cohort, to measure stability.
        seed: The seed of the resamples, and of a method that draws random numbers.
        plugin: Python files of plugins.
        exclude_class: Classes to leave out.
        timeout: The most seconds that one call to a plugin may take.
        out: A new folder for the tables, the report and the model. Without it nothing is written.
        quiet: Show no progress.
        **reading: How files are read, as for `run`. Each column of the file or DataFrame `labels`
            is tested against each bicluster; the method never sees them.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(40, 300))
        >>> X[:15, :30] += 4
        >>> found = benchsuite.discover(X, resamples=0, quiet=True)
        >>> found.subtypes.subtype.value_counts().tolist()
        [25, 15]
    """
    options = _options(locals())
    chosen = [] if method == DEFAULT_METHODS["cohort"][0] else ["-m", method]
    command = options.command("discover", "-d", dataset, *chosen)
    return _finish(analysis.discover(dataset, method, options, command), out)


def apply(
    discovery: Discovery | str | Path,
    new: DatasetLike,
    *,
    align: Align | None = None,
    survival: str | Sequence[str] | None = None,
    adjust: Names = (),
    seed: int = Options.seed,
    plugin: Files = (),
    exclude_class: Names = (),
    out: str | Path | None = None,
    quiet: bool = False,
    **reading: Unpack[Reading],
) -> Discovery:
    """Give new samples a discovery's biclusters and subtypes, and test whether those hold there.

    Nothing is refitted. The other keywords, such as `labels`, are those of `discover`.

    Args:
        discovery: What `discover` returned, or the folder that it wrote.
        new: One or more samples, in any form that `discover` takes.
        align: `"cohort"` standardises each gene within each cohort, for another platform. It needs
            a like mix of patients. `"none"` uses the values as they are. By default they are used
            as they are, unless they lie outside the first cohort, which is an error.

    Example:
        >>> first, second = np.random.default_rng(0).normal(size=(2, 40, 300))
        >>> first[:15, :30] += 4
        >>> second[:10, :30] += 4
        >>> found = benchsuite.discover(first, resamples=0, quiet=True)
        >>> benchsuite.apply(found, second, quiet=True).replication.q.tolist()
        [0.0005]
    """
    options = _options(locals())
    if isinstance(discovery, Discovery):
        model, first = discovery._model, discovery.samples
    else:
        folder = Path(discovery).expanduser()
        model, first = store.read_model(folder), store.read_samples_if_any(folder)
    command = options.command("apply", discovery, new)
    return _finish(analysis.apply(model, first, new, options, command), out)


def load_discovery(folder: str | Path) -> Discovery:
    """Open the folder that `discover` or `apply` wrote. The cohort's own files are not needed.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(40, 300))
        >>> _ = benchsuite.discover(X, quiet=True, out="found")
        >>> benchsuite.load_discovery("found").subtypes.shape
        (40, 3)
    """
    path = Path(folder).expanduser()
    return Discovery(store.read_tables(path), store.read_model_if_any(path), path)


def _options(arguments: Mapping[str, Any]) -> DiscoveryOptions:
    for key in arguments["reading"].keys() - READING:
        raise unknown("option", key, [*arguments, *READING])
    options = DiscoveryOptions.among(arguments)
    if options.out is not None:
        store.require_writable(Path(options.out))
    return options


def _finish(done: analysis.Analysis, out: str | Path | None) -> Discovery:
    """Pass the warnings on to the user, and save the discovery if that was asked for."""
    for warning in done.tables.about.warnings:
        Progress().warn(warning)
    discovery = Discovery(done.tables, done.model, done)
    if out is not None:
        discovery.save(out)
    return discovery
