"""From a cohort to its tables: by finding biclusters in it, or by applying those of another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame, Series

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.dataset import Dataset, made_dense
from benchsuite.core.errors import InputError, listing
from benchsuite.core.progress import Progress
from benchsuite.core.protocol import Align
from benchsuite.core.watch import Watch
from benchsuite.data.align import NEW_BATCH
from benchsuite.data.scale import failed_libraries
from benchsuite.data.units import sample_units
from benchsuite.discovery import replication
from benchsuite.discovery.associations import (
    COLUMN_METHOD,
    GENE_METHOD,
    MOST_RANKED,
    NO_DIFFERENCE,
    PATHWAY_METHOD,
    Covariate,
    column_tests,
    covariates_of,
    gene_tests,
    one_sample_each,
    pathway_tests,
    q_values,
)
from benchsuite.discovery.folder import About, DiscoveryModel, Tables
from benchsuite.discovery.search import Search, Stability, search, stability_method
from benchsuite.discovery.subtypes import METHOD as SUBTYPE_METHOD
from benchsuite.discovery.subtypes import SubtypeRule, defining_biclusters, find_subtypes
from benchsuite.discovery.survival import (
    CITATIONS,
    FollowUp,
    adjusters,
    columns_that_need_censoring,
    named_follow_up,
    survival_method,
    survival_tables,
    usual_follow_up,
)
from benchsuite.model.fitted import Model, NewSamples
from benchsuite.model.plugin_calls import are_built_in, generator
from benchsuite.model.preprocessing import SCALE_GENES, FittedChain
from benchsuite.model.problem import Problem
from benchsuite.pathways.enrichment import SIGNIFICANT, Pathways
from benchsuite.pathways.gene_sets import known_symbols, load_pathways
from benchsuite.registry.methods import Method, MethodLike
from benchsuite.running.inputs import Loader
from benchsuite.running.options import DiscoveryOptions
from benchsuite.workers.pool import supervised

_MOST_SUBTYPES = 50
_FEWEST_PATIENTS = 4
_MOST_REPEATS = 20  # samples a patient, on average; more are taken for single cells
_BLOCK = 2**20  # values that are preprocessed at once
_N_MARKERS = 12  # of each subtype and direction, that the model keeps
_MOST_DRAWN = 1_000  # new samples in a heat map


@dataclass(frozen=True)
class Clinical:
    """What is known of a cohort's samples besides their expression."""

    covariates: list[Covariate]
    skipped: list[str]  # columns that say nothing
    censored: list[str]  # columns of follow-up, which are not tested as numbers
    follow_up: FollowUp | None
    adjusted_for: list[str]  # columns
    adjust_for: Matrix | None  # the same, as terms of Cox's model
    warnings: list[str]

    @classmethod
    def of(cls, dataset: Dataset, options: DiscoveryOptions) -> "Clinical":
        """Read a dataset's columns. Only follow-up that was asked for can stop the work."""
        columns, follow_up, warnings = dataset.covariates, None, []
        censored = columns_that_need_censoring(columns)
        if options.survival is not None:
            follow_up = named_follow_up(columns, options.survival)
        else:
            try:
                follow_up = usual_follow_up(columns)
            except InputError as error:
                warnings.append(f"Survival was not tested. {error}")
        if follow_up:
            censored = [*dict.fromkeys([follow_up.time_column, follow_up.event_column, *censored])]
        elif options.adjust:
            raise InputError(
                "--adjust is for survival: name its columns with --survival TIME,EVENT."
            )
        elif censored and not warnings:
            warnings.append(
                f"Not tested, as follow-up without a column of events: {listing(censored)}. "
                "Name the two with --survival TIME,EVENT."
            )
        covariates, skipped = covariates_of(dataset)
        covariates = [covariate for covariate in covariates if covariate.name not in censored]
        skipped = [name for name in skipped if name not in censored]
        adjust_for = adjusters(covariates, options.adjust)
        return cls(
            covariates, skipped, censored, follow_up, [*options.adjust], adjust_for, warnings
        )

    def method(self) -> str:
        """Say how the columns were tested, and which were not."""
        text = COLUMN_METHOD if self.covariates else "None to test: give a table with --labels."
        if self.skipped:
            text += (
                f" Not tested, being ids, constant or nearly empty: {listing(self.skipped, 30)}."
            )
        if self.censored:
            text += f" Follow-up is tested only with its censoring: {listing(self.censored, 30)}."
        return text


@dataclass
class Cohort:
    """Samples, and the groups that they are in. `members` is biclusters x samples."""

    samples: Labels
    patients: Indices
    tested: Indices  # one sample of each patient
    clinical: Clinical
    members: Mask
    activities: Matrix
    rule: SubtypeRule

    def __post_init__(self) -> None:
        self.subtypes, self.confidences = self.rule.assign(self.activities.T)
        self.n_subtypes = len(self.rule.centres)

    @property
    def in_subtype(self) -> Mask:
        return np.asarray(self.subtypes == np.arange(1, self.n_subtypes + 1)[:, None])


class Analysis(NamedTuple):
    """A cohort's tables and model, and what its figures need besides."""

    tables: Tables
    model: DiscoveryModel
    cohort: Cohort
    drawn: Indices  # the samples that the heat maps show
    z_scores: Matrix  # those samples x the genes that the method was shown; NaN if absent
    symbols: Labels  # of those genes, or ""
    consensus: Matrix = np.empty((0, 0))  # of the same samples


def discover(source: Any, method: MethodLike, options: DiscoveryOptions, command: str) -> Analysis:
    """Find a cohort's biclusters and subtypes. The input is checked before the method runs."""
    loader = Loader(options)
    progress, n_resamples = loader.progress, options.resamples
    biclusterer = _biclusterer(loader, method)
    dataset = loader.dataset(source, "optional")
    problem = Problem.of(dataset, options.protocol, loader.registry)
    clinical = Clinical.of(dataset, options)
    patients, is_failed = problem.units, failed_libraries(dataset)
    tested = _one_sample_each(patients, is_failed, options.seed)
    if len(tested) < _FEWEST_PATIENTS:
        raise InputError(
            f"{dataset.name} has {len(tested)} distinct patients; subgroups need "
            f"{_FEWEST_PATIENTS}. To take each sample for one, give --groups none."
        )
    # A patient's repeated samples would be a subgroup of their own, so one is searched. But the
    # groups among single cells lie within each patient.
    has_cells = len(patients) > _MOST_REPEATS * len(tested)
    searched = np.flatnonzero(~is_failed) if has_cells else tested
    n_asked = _number_of_subtypes(options.subtypes, len(searched))
    pathways = _pathways(loader, dataset)

    if len(searched) < len(patients):
        progress.say(f"The search uses {len(searched):,} of the samples, and places the rest.")
    progress.say(f"Running {biclusterer.name} on the cohort, then on {n_resamples} resamples.")
    calls = biclusterer.settings[0].biclusterers
    job = partial(search, problem, searched, calls, n_resamples)
    with supervised(job, options.timeout, progress) as fetch:
        found: Search = fetch()
        members, activities = _with_other_samples(found, dataset)
        drawn, rng = found.rows[: len(found.values)], generator(options.seed, "subtypes")
        subtyping = find_subtypes(found.values, activities.T[drawn], found.model.cuts, n_asked, rng)
        cohort = Cohort(
            dataset.samples, patients, tested, clinical, members, activities, subtyping.rule
        )
        ranked = _ranked_genes(cohort, dataset, found.model.steps, found.rows[:MOST_RANKED])
        model = _model(found, cohort, ranked, pathways.symbols, biclusterer)
        stability: Stability = fetch()
    shown = _shown(found.model)

    warnings = [*_failed_warning(dataset, is_failed), *clinical.warnings]
    if stability.failures:
        warnings.append(
            f"The method failed on {len(stability.failures)} of the {n_resamples} resamples, which "
            f"count as a stability of 0. The first error: {stability.failures[0]}"
        )
    if n_asked and cohort.n_subtypes < n_asked:
        warnings.append(f"The biclusters tell too few patients apart for {n_asked} subtypes.")
    if not are_built_in(problem.chain.calls):
        warnings.append(
            "A plugin's preprocessing step cannot be saved, so the folder has no model."
        )
    steps = ", ".join(call.text for call in problem.chain.calls) or "None"
    done = {
        "Data": f"{dataset.summary()}. {dataset.caveat}".strip(),
        "Preprocessing": f"{steps}. The method was shown {len(shown):,} genes.",
        "Method": f"{' + '.join(call.text for call in calls)}, with seed {options.seed}, in "
        f"benchsuite {version('benchsuite')}.",
        "Patients": _patients_method(
            cohort, "The tests use" if has_cells else "The search, the heat maps and the tests use"
        ),
        "Stability": stability_method(n_resamples if len(members) else 0),
        "Subtypes": SUBTYPE_METHOD,
        "Genes": GENE_METHOD,
        "Pathways": f"{pathways.note} {PATHWAY_METHOD}"
        if pathways.note
        else "None were tested. Add --gene-sets with a GMT file, wikipathways or reactome.",
    }
    about = replace(
        _about(dataset, cohort, model, command, done, warnings, progress),
        has_gene_sets=options.gene_sets is not None,
        structure_p=None if np.isnan(subtyping.structure_p) else subtyping.structure_p,
        is_count_given=n_asked is not None,
    )
    tables = _tables(about, cohort, model)
    tables.subtype_choice = subtyping.choices
    tables.pathways, tables.subtype_pathways = _by_kind(pathway_tests(ranked, pathways), cohort)
    named = _with_names(ranked, dataset.genes, pathways.symbols)
    tables.ranked_genes, tables.subtype_genes = _by_kind(named, cohort)
    tables.biclusters = _bicluster_table(tables, cohort, stability.of_patients, stability.of_genes)
    z_scores, symbols = _z_scores(found.values, found.model), pathways.symbols[shown]
    return Analysis(tables, model, cohort, drawn, z_scores, symbols, subtyping.consensus)


def apply(
    model: DiscoveryModel,
    first: DataFrame | None,
    source: Any,
    options: DiscoveryOptions,
    command: str,
) -> Analysis:
    """Place new samples by a model, which is not refitted, and test its groups among them.

    `first` is the first cohort's table `samples`, if it is at hand.
    """
    loader, training = Loader(options), model.placing.training
    dataset = loader.new_samples(source, training, "optional")
    clinical, progress = Clinical.of(dataset, options), loader.progress
    new, members, activities = place(model.placing, dataset, options.align)
    patients, is_failed = sample_units(dataset), failed_libraries(dataset)
    tested = _one_sample_each(patients, is_failed, options.seed)
    cohort = Cohort(
        dataset.samples, patients, tested, clinical, members, activities, model.subtypes
    )

    warnings = [*new.notes, *_failed_warning(dataset, is_failed), *clinical.warnings]
    placed = sample_table(dataset.samples, members, activities)
    if first is not None and (repeated := _seen_before(placed, first)):
        warnings.append(
            f"The samples {listing(repeated)} seem to be in {training.name} too. A cohort that "
            "shares its patients is no validation."
        )
    aligned = " Each gene was standardised within each cohort." if options.align == "cohort" else ""
    done = {
        "Data": f"{dataset.name}: {len(patients):,} samples, with {(~new.is_absent).sum():,} of "
        f"the {len(new.is_absent):,} genes that the method was shown. {dataset.caveat}".strip(),
        "Method": f"The biclusters that {model.method} found in {training.name} were applied by "
        f"benchsuite {version('benchsuite')}, with their preprocessing, weights, cuts and subtype "
        f"centres unchanged.{aligned}",
        "Patients": _patients_method(cohort, "The tests use"),
        "Replication": replication.METHOD,
    }
    about = _about(dataset, cohort, model, command, done, warnings, progress)
    tables = _tables(replace(about, discovered_in=training.name), cohort, model)
    tables.subtype_genes = model.markers.drop(columns="column")
    tables.replication = _replication_table(model, dataset, cohort, new.is_absent, options.seed)
    tables.biclusters = _bicluster_table(tables, cohort, np.nan, np.nan)

    drawn = np.sort(generator(options.seed, "drawn").permutation(len(patients))[:_MOST_DRAWN])
    z_scores = np.where(new.is_absent, np.nan, _z_scores(new.X[drawn], model.placing))
    symbols = np.full(len(new.is_absent), "", dtype=object)
    if training.symbols is not None:
        symbols[:] = training.symbols[_shown(model.placing)]
    for genes in (model.genes, model.markers):
        symbols[genes.column] = genes.symbol
    return Analysis(tables, model, cohort, drawn, z_scores, symbols.astype(str))


def place(model: Model, samples: Dataset, align: Align | None) -> tuple[NewSamples, Mask, Matrix]:
    """Preprocess aligned samples, and give their memberships and activities, a row a bicluster."""
    new = model.preprocess(samples.name, samples.X, samples.batches, align, Watch())
    activities, members = model.place(new)
    if new.is_outside:
        raise InputError(model.outside_message(new))
    return new, members.T, activities.T


def _biclusterer(loader: Loader, given: MethodLike) -> Method:
    method = loader.method(given)
    if method.kind != "biclusterer":
        raise InputError(f"{method.name} finds no biclusters. `benchsuite list` has those that do.")
    if method.is_told_classes:
        raise InputError(f"{method.name} is told the classes, so it discovers nothing.")
    if method.is_tuned:
        raise InputError(
            f"A list is a grid to tune, which needs labels: {method.name!r}. Give one value, or "
            "compare the values with `benchsuite run --scope cohort`."
        )
    return method


def _number_of_subtypes(given: int | str, n_patients: int) -> int | None:
    most = min(_MOST_SUBTYPES, n_patients // 2)
    if given == "auto":
        return None
    if not (str(given).isdecimal() and 1 <= int(given) <= most):
        raise InputError(f"--subtypes must be auto, or a number from 1 to {most}, not {given!r}.")
    return int(given)


def _pathways(loader: Loader, dataset: Dataset) -> Pathways:
    """Load the gene sets. Without any, the result still has the genes' symbols."""
    if loader.options.gene_sets is None:
        known = known_symbols(loader.registry, dataset)
        symbols = np.full(len(dataset.genes), "") if known is None else known
        return Pathways({}, dataset.genes.tolist(), symbols, note="")
    pathways = load_pathways(loader.registry, loader.options.gene_sets, dataset)
    loader.progress.say(fill(pathways.note, 100, subsequent_indent="    "))
    return pathways


def _one_sample_each(patients: Indices, is_failed: Mask, seed: int) -> Indices:
    sound = np.flatnonzero(~is_failed)
    return sound[one_sample_each(patients[sound], generator(seed, "one sample each"))]


def _patients_method(cohort: Cohort, subject: str) -> str:
    if len(cohort.tested) == len(cohort.samples):
        return ""
    return (
        f"{subject} one sample, drawn at random, of each of {len(cohort.tested):,} patients. All "
        f"{len(cohort.samples):,} samples are placed. To count each sample, give --groups none."
    )


def _failed_warning(dataset: Dataset, is_failed: Mask) -> list[str]:
    if not is_failed.any():
        return []
    return [
        f"Failed libraries, with under a fifth of the reads of a shallow sample: "
        f"{listing(dataset.samples[is_failed], 30)}. They count as no evidence, and the groups "
        "that they are placed in mean little."
    ]


def _shown(model: Model) -> Indices:
    assert model.steps.genes is not None  # the search refuses steps that mix genes
    return model.steps.genes


def _preprocessed(dataset: Dataset, steps: FittedChain, rows: Indices) -> Iterator[Matrix]:
    """Put some samples through fitted steps, a few at a time, so that sparse data stays small."""
    batches = np.full(len(dataset.y), NEW_BATCH) if dataset.batches is None else dataset.batches
    for block in np.array_split(rows, min(len(rows), 1 + len(rows) * len(dataset.genes) // _BLOCK)):
        X = made_dense(dataset.stored[block], dataset.name)
        yield steps.transform(X, batches[block], Watch())


def _before_selection(steps: FittedChain, n_genes: int) -> tuple[FittedChain, Indices]:
    """Drop the last steps, which only choose and scale genes. Also gives the genes then left."""
    kept, genes = list(steps.steps), np.arange(n_genes)
    while kept and kept[-1].call.name in ("top-variance", SCALE_GENES):
        kept.pop()
    for step in kept:
        if hasattr(step.transformer, "get_support"):
            genes = genes[step.transformer.get_support()]
    return FittedChain(kept, genes), genes


def _with_other_samples(found: Search, dataset: Dataset) -> tuple[Mask, Matrix]:
    """Give every sample's memberships and activities. Those that were not searched are placed."""
    shape = len(found.members), len(dataset.samples)
    members, activities = np.zeros(shape, dtype=bool), np.zeros(shape)
    members[:, found.rows], activities[:, found.rows] = found.members, found.activities
    others, fitted = np.setdiff1d(np.arange(shape[1]), found.rows), found.model.activities
    if len(others) and fitted:
        blocks = _preprocessed(dataset, found.model.steps, others)
        placed = np.concatenate([fitted.transform(block) for block in blocks], axis=1)
        members[:, others], activities[:, others] = fitted.place(placed)[0].T, placed[0].T
        # An exact copy goes where the method put its original.
        originals = {activities[:, row].round(6).tobytes(): row for row in found.rows}
        for row in others:
            members[:, row] = members[:, originals.get(activities[:, row].round(6).tobytes(), row)]
    return members, activities


def _model(
    found: Search, cohort: Cohort, ranked: DataFrame, symbols: Labels, method: Method
) -> DiscoveryModel:
    """Keep what new samples will need."""
    shown, ids = _shown(found.model), found.model.training.genes
    differences = ranked[["group", "gene", "difference"]].rename(columns={"group": "bicluster"})
    genes = found.genes.assign(gene=shown[found.genes.column]).merge(differences, "left")
    citations = (call.plugin.citation for call in method.settings[0].biclusterers)
    return DiscoveryModel(
        placing=found.model,
        subtypes=cohort.rule,
        genes=_with_names(genes, ids, symbols),
        markers=_with_names(_markers(ranked, cohort, shown), ids, symbols),
        subtype_biclusters=defining_biclusters(cohort.in_subtype[:, found.rows], found.members),
        shares=found.members.mean(axis=1),
        method=method.name,
        citations=[citation for citation in citations if citation],
    )


def _z_scores(values: Matrix, model: Model) -> Matrix:
    """Standardise preprocessed values as the first cohort's were."""
    spread = model.spread
    return np.asarray((values - spread.centres) / np.where(spread.deviations, spread.deviations, 1))


def _ranked_genes(cohort: Cohort, dataset: Dataset, steps: FittedChain, rows: Indices) -> DataFrame:
    """Rank all the genes, and not only those shown, for each bicluster and then each subtype."""
    earlier, genes = _before_selection(steps, len(dataset.genes))
    groups = np.vstack([cohort.members, cohort.in_subtype])[:, rows]
    ranked = gene_tests(groups, _preprocessed(dataset, earlier, rows))
    return ranked.assign(gene=genes[ranked.gene])


def _markers(ranked: DataFrame, cohort: Cohort, shown: Indices) -> DataFrame:
    """Keep each subtype's genes that are most up and most down, of those that were shown."""
    genes = _by_kind(ranked[ranked.gene.isin(shown) & (ranked.direction != "")], cohort)[1]
    by_direction = genes.groupby(["subtype", "direction"]).t
    places = by_direction.transform(lambda t: t.abs().rank(method="first", ascending=False))
    best = genes.loc[places <= _N_MARKERS, ["subtype", "gene", "direction", "effect"]]
    return best.assign(column=np.searchsorted(shown, best.gene)).reset_index(drop=True)


def _with_names(table: DataFrame, ids: Labels, symbols: Labels) -> DataFrame:
    """Turn the column `gene` from indices into ids and symbols, and put those second."""
    named = table.drop(columns="gene")
    named.insert(1, "gene", ids.astype(object)[table.gene])
    named.insert(2, "symbol", symbols.astype(object)[table.gene])
    return named


def _by_kind(table: DataFrame, cohort: Cohort) -> tuple[DataFrame, DataFrame]:
    """Split a table whose groups are the biclusters and then the subtypes."""
    n_biclusters = len(cohort.members)
    of_biclusters = table[table.group <= n_biclusters]
    of_subtypes = table[table.group > n_biclusters]
    of_subtypes = of_subtypes.assign(group=of_subtypes.group - n_biclusters)
    return _numbered_as("bicluster", of_biclusters), _numbered_as("subtype", of_subtypes)


def _numbered_as(kind: str, table: DataFrame) -> DataFrame:
    return table.rename(columns={"group": kind}).reset_index(drop=True)


def _about(
    dataset: Dataset,
    cohort: Cohort,
    model: DiscoveryModel,
    command: str,
    done: dict[str, str],
    warnings: list[str],
    progress: Progress,
) -> About:
    """Gather what `discover` and `apply` both say, and pass the warnings on to the user."""
    clinical, follow_up = cohort.clinical, cohort.clinical.follow_up
    for warning in warnings:
        progress.warn(warning)
    methods = {
        **done,
        "Columns": clinical.method(),
        "Survival": survival_method(follow_up, clinical.adjusted_for) if follow_up else "",
    }
    citations = [*model.citations, dataset.citation, *(CITATIONS if follow_up else ())]
    return About(
        cohort=dataset.name,
        method=model.method,
        n_patients=len(np.unique(cohort.patients)),
        n_shown=len(_shown(model.placing)),
        command=command,
        methods={topic: text for topic, text in methods.items() if text},
        citations=[text for text in dict.fromkeys(citations) if text],
        warnings=warnings,
        follow_up=f"{follow_up.time_column} and {follow_up.event_column}" if follow_up else "",
        adjusted_for=clinical.adjusted_for,
    )


def _tables(about: About, cohort: Cohort, model: DiscoveryModel) -> Tables:
    """Make the tables that `discover` and `apply` share, all but the summary `biclusters`."""
    clinical, rows = cohort.clinical, cohort.tested
    columns = {
        "sample": cohort.samples,
        "subtype": cohort.subtypes,
        "confidence": cohort.confidences,
    }
    of_biclusters = column_tests(cohort.members, clinical.covariates, rows)
    of_subtypes = column_tests(cohort.in_subtype, clinical.covariates, rows)
    tables = Tables(
        about,
        biclusters=DataFrame(),
        genes=model.genes.drop(columns="column"),
        samples=sample_table(cohort.samples, cohort.members, cohort.activities),
        associations=_numbered_as("bicluster", of_biclusters),
        subtypes=DataFrame(columns),
        subtype_biclusters=model.subtype_biclusters.copy(),
        subtype_associations=_numbered_as("subtype", of_subtypes),
    )
    if clinical.follow_up:
        tables.survival, tables.subtype_survival = survival_tables(
            cohort.members, cohort.in_subtype, clinical.follow_up, rows, clinical.adjust_for
        )
    return tables


def sample_table(samples: Labels, members: Mask, activities: Matrix) -> DataFrame:
    """Make a row for every sample in every bicluster."""
    return DataFrame(
        {
            "bicluster": np.arange(1, len(members) + 1).repeat(len(samples)),
            "sample": np.tile(samples.astype(object), len(members)),
            "member": members.ravel(),
            "activity": activities.ravel(),
        }
    )


def _bicluster_table(
    tables: Tables, cohort: Cohort, stability: Matrix | float, gene_stability: Matrix | float
) -> DataFrame:
    """Sum up each bicluster in a row."""
    genes, tests = tables.genes.groupby("bicluster"), tables.associations
    table = DataFrame(
        {
            "n_genes": genes.size(),
            "n_samples": cohort.members.sum(axis=1),
            "stability": stability,
            "gene_stability": gene_stability,
            "n_up": (tables.genes.direction == "up").groupby(tables.genes.bicluster).sum(),
            "n_patients": [len(np.unique(cohort.patients[inside])) for inside in cohort.members],
        }
    )
    is_clear = (tests.q < SIGNIFICANT) & (tests.level != NO_DIFFERENCE)
    batch, column = _best(tests[tests.is_batch]), _best(tests[is_clear & ~tests.is_batch])
    summary: dict[str, Series] = {
        "batch_level": batch.level,
        "batch_effect": batch.effect,
        "batch_q": batch.q,
        "best_column": column.column,
        "best_level": column.level,
        "best_column_effect": column.effect,
        "best_column_q": column.q,
    }
    if len(tables.pathways.columns):
        pathway = _best(tables.pathways[tables.pathways.q < SIGNIFICANT])
        summary["best_gene_set"], summary["best_gene_set_q"] = pathway.gene_set, pathway.q
        summary["best_gene_set_direction"] = pathway.direction
    return table.assign(
        **{name: of.reindex(table.index) for name, of in summary.items()}
    ).reset_index()


def _best(tests: DataFrame) -> DataFrame:
    """Keep each bicluster's test with the lowest p."""
    return tests.sort_values("p", kind="stable").drop_duplicates("bicluster").set_index("bicluster")


def _replication_table(
    model: DiscoveryModel, dataset: Dataset, cohort: Cohort, is_absent: Mask, seed: int
) -> DataFrame:
    """Test each bicluster in a new cohort. `is_absent` marks the shown genes that it lacks."""
    rng = generator(seed, "replication")
    rows = np.sort(rng.permutation(cohort.tested)[: replication.MOST_PATIENTS])
    earlier, genes = _before_selection(model.placing.steps, len(dataset.genes))
    columns = np.searchsorted(genes, _shown(model.placing))
    values = np.vstack([block[:, columns] for block in _preprocessed(dataset, earlier, rows)])
    values[:, is_absent] = 0
    test = replication.ReplicationTest(
        values,
        None if dataset.batches is None else dataset.batches[rows],
        model.genes.column.to_numpy(),
    )
    records = []
    for (number, own), activity in zip(
        model.genes.groupby("bicluster"), cohort.activities, strict=True
    ):
        result = replication.Replication()
        if not np.isnan(activity).any():
            result = test(own.column.to_numpy(), np.where(own.direction == "up", 1.0, -1.0), rng)
        records.append((number, len(own), np.count_nonzero(~is_absent[own.column]), *result))
    names = ["bicluster", "n_genes", "genes_found", *replication.Replication._fields]
    table = DataFrame(records, columns=names)
    table.insert(names.index("p") + 1, "q", q_values(table.p))
    table["gradient_q"] = q_values(table.gradient_p)
    shares = np.where(np.isnan(cohort.activities), np.nan, cohort.members).mean(axis=1)
    return table.assign(share=shares, first_share=model.shares)


def _seen_before(new: DataFrame, first: DataFrame) -> list[str]:
    """List the samples that have the id of one in the first cohort, and its activities too."""
    both = new.merge(first, on=["bicluster", "sample"])
    gaps = (both.activity_x - both.activity_y).abs().groupby(both["sample"]).max()
    # Alignment shifts the activities a little, but then most namesakes must agree, and not a few
    # strangers by chance.
    do_most_agree = len(gaps) >= replication.FEWEST_PATIENTS and gaps.median() < 0.1
    return list(gaps.index[gaps < (0.1 if do_most_agree else 1e-6)])
