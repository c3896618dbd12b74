"""From a cohort to its tables: by finding biclusters in it, or by applying those of another."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.dataset import Dataset, made_dense
from benchsuite.core.errors import InputError, listing
from benchsuite.core.protocol import Align
from benchsuite.core.watch import Watch
from benchsuite.data.align import NEW_BATCH
from benchsuite.data.units import sample_units
from benchsuite.discovery import associations, replication, subtypes, survival
from benchsuite.discovery.associations import by_kind, clear_tests, column_tests, q_values
from benchsuite.discovery.cohort import Cohort
from benchsuite.discovery.folder import About, DiscoveryModel, Tables
from benchsuite.discovery.search import Search, Stability, search, stability_method
from benchsuite.model.fitted import Model, NewSamples
from benchsuite.model.plugin_calls import generator
from benchsuite.model.preprocessing import SCALE_GENES, TOP_VARIANCE, FittedChain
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


class Groups:
    """The biclusters and subtypes of some samples. Each matrix has a row for each group."""

    def __init__(self, members: Mask, activities: Matrix, rule: subtypes.SubtypeRule) -> None:
        self.members, self.activities, self.rule = members, activities, rule
        self.subtypes, self.confidences = rule.assign(activities.T)
        self.n_subtypes = len(rule.centres)
        self.in_subtype: Mask = self.subtypes == np.arange(1, self.n_subtypes + 1)[:, None]


class Analysis(NamedTuple):
    """A cohort's tables and model, and what its figures need besides."""

    tables: Tables
    model: DiscoveryModel
    cohort: Cohort
    groups: Groups
    drawn: Indices  # the samples that the heat maps show
    z_scores: Matrix  # those samples x the genes that the method was shown; NaN if absent
    consensus: Matrix = np.empty((0, 0))  # of the same samples


def discover(source: Any, method: MethodLike, options: DiscoveryOptions, command: str) -> Analysis:
    """Find a cohort's biclusters and subtypes. The input is checked before the method runs."""
    loader = Loader(options)
    progress, n_resamples = loader.progress, options.resamples
    biclusterer = _biclusterer(loader, method)
    dataset = loader.dataset(source, "optional")
    problem = Problem.of(dataset, options.protocol, loader.registry)
    cohort = Cohort(dataset, problem.units, options)
    if len(cohort.tested) < _FEWEST_PATIENTS:
        raise InputError(
            f"{dataset.name} has {len(cohort.tested)} distinct patients; subgroups need "
            f"{_FEWEST_PATIENTS}. To take each sample for one, give --groups none."
        )
    # A patient's repeated samples would be a subgroup of their own, so one is searched. But the
    # groups among single cells lie within each patient.
    has_cells = len(cohort.samples) > _MOST_REPEATS * len(cohort.tested)
    searched = cohort.sound if has_cells else cohort.tested
    n_asked = _number_of_subtypes(options.subtypes, len(searched))
    pathways = _pathways(loader, dataset)

    if len(searched) < len(cohort.samples):
        progress.say(f"The search uses {len(searched):,} of the samples, and places the rest.")
    progress.say(f"Running {biclusterer.name} on the cohort, then on {n_resamples} resamples.")
    calls = biclusterer.settings[0].biclusterers
    job = partial(search, problem, searched, calls, n_resamples)
    with supervised(job, options.timeout, progress) as fetch:
        found: Search = fetch()
        # The worker now runs the resamples, so all that can do without them is done meanwhile.
        members, activities = _with_other_samples(found, dataset)
        drawn, rng = found.rows[: len(found.values)], generator(options.seed, "subtypes")
        subtyping = subtypes.find_subtypes(
            found.values, activities.T[drawn], found.model.cuts, n_asked, rng
        )
        groups = Groups(members, activities, subtyping.rule)
        ranked = _ranked_genes(found, groups, dataset)
        model = _model(found, groups, ranked, pathways.symbols, biclusterer)
        steps = ", ".join(call.text for call in problem.chain.calls) or "None"
        users = "The tests" if has_cells else "The search, the heat maps and the tests"
        methods = {
            "Data": f"{dataset.summary()}. {dataset.caveat}".strip(),
            "Preprocessing": f"{steps}. The method was shown {len(_shown(found.model)):,} genes.",
            "Method": f"{' + '.join(call.text for call in calls)}, with seed {options.seed}, in "
            f"benchsuite {version('benchsuite')}.",
            "Patients": _patients_method(cohort, users),
            "Stability": stability_method(n_resamples) if n_resamples and len(members) else "",
            "Subtypes": subtypes.METHOD,
            "Genes": associations.GENE_METHOD,
            "Pathways": associations.pathway_method(pathways),
        }
        tables = _tables(cohort, groups, model, command, methods)
        tables.subtype_choice = subtyping.choices
        enriched = associations.pathway_tests(ranked, pathways)
        tables.pathways, tables.subtype_pathways = by_kind(enriched, len(members))
        named = _with_names(ranked, dataset.genes, pathways.symbols)
        tables.ranked_genes, tables.subtype_genes = by_kind(named, len(members))
        stability: Stability = fetch()

    tables.biclusters = _bicluster_table(tables, cohort, groups).assign(
        stability=stability.of_patients, gene_stability=stability.of_genes
    )
    warnings = list(cohort.warnings)
    if stability.failures:
        warnings.append(
            f"The method failed on {len(stability.failures)} of the {n_resamples} resamples, which "
            f"count as a stability of 0. The first error: {stability.failures[0]}"
        )
    if n_asked and groups.n_subtypes < n_asked:
        warnings.append(f"The biclusters tell too few patients apart for {n_asked} subtypes.")
    if not found.model.chain.can_be_saved:
        warnings.append(
            "A plugin's preprocessing step cannot be saved, so the folder has no model."
        )
    tables.about = replace(
        tables.about,
        warnings=warnings,
        has_gene_sets=options.gene_sets is not None,
        structure_p=subtyping.structure_p,
        is_count_given=n_asked is not None,
    )
    z_scores = _z_scores(found.values, found.model)
    return Analysis(tables, model, cohort, groups, drawn, z_scores, subtyping.consensus)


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
    training = model.placing.training
    dataset = Loader(options).new_samples(source, training, "optional")
    cohort, n_samples = Cohort(dataset, sample_units(dataset), options), len(dataset.samples)
    new, members, activities = place(model.placing, dataset, options.align)
    groups = Groups(members, activities, model.subtypes)

    aligned = " Each gene was standardised within each cohort." if options.align == "cohort" else ""
    methods = {
        "Data": f"{dataset.name}: {n_samples:,} samples, with {(~new.is_absent).sum():,} of "
        f"the {len(new.is_absent):,} genes that the method was shown. {dataset.caveat}".strip(),
        "Method": f"The biclusters that {model.method} found in {training.name} were applied by "
        f"benchsuite {version('benchsuite')}, with their preprocessing, weights, cuts and subtype "
        f"centres unchanged.{aligned}",
        "Patients": _patients_method(cohort, "The tests"),
        "Replication": replication.METHOD,
    }
    tables = _tables(cohort, groups, model, command, methods)
    tables.subtype_genes = model.markers.drop(columns="column")
    tables.biclusters = _bicluster_table(tables, cohort, groups)
    tables.replication = _replication_table(model, dataset, cohort, groups, new, options.seed)

    warnings = [*new.notes, *cohort.warnings]
    if first is not None and (repeated := _seen_before(tables.samples, first)):
        warnings.append(
            f"The samples {listing(repeated)} seem to be in {training.name} too. A cohort that "
            "shares its patients is no validation."
        )
    tables.about = replace(tables.about, warnings=warnings, discovered_in=training.name)
    drawn = np.sort(generator(options.seed, "drawn").permutation(n_samples)[:_MOST_DRAWN])
    z_scores = np.where(new.is_absent, np.nan, _z_scores(new.X[drawn], model.placing))
    return Analysis(tables, model, cohort, groups, drawn, z_scores)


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


def _patients_method(cohort: Cohort, users: str) -> str:
    if len(cohort.tested) == len(cohort.samples):
        return ""
    return (
        f"{users} use one sample, drawn at random, of each of {len(cohort.tested):,} patients. All "
        f"{len(cohort.samples):,} samples are placed. To count each sample, give --groups none."
    )


def _shown(model: Model) -> Indices:
    assert model.chain.genes is not None  # the search refuses steps that mix genes
    return model.chain.genes


def _preprocessed(dataset: Dataset, chain: FittedChain, rows: Indices) -> Iterator[Matrix]:
    """Put some samples through fitted steps, a few at a time, so that sparse data stays small."""
    batches = np.full(len(dataset.y), NEW_BATCH) if dataset.batches is None else dataset.batches
    for block in np.array_split(rows, min(len(rows), 1 + len(rows) * len(dataset.genes) // _BLOCK)):
        X = made_dense(dataset.stored[block], dataset.name)
        yield chain.transform(X, batches[block], Watch())


def _before_selection(chain: FittedChain, n_genes: int) -> tuple[FittedChain, Indices]:
    """Drop the last steps, which only choose and scale genes. Also gives the genes then left."""
    kept, genes = list(chain.steps), np.arange(n_genes)
    while kept and kept[-1].call.name in (TOP_VARIANCE, SCALE_GENES):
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
        blocks = _preprocessed(dataset, found.model.chain, others)
        placed = np.concatenate([fitted.transform(block) for block in blocks], axis=1)
        members[:, others], activities[:, others] = fitted.place(placed)[0].T, placed[0].T
        # An exact copy goes where the method put its original.
        originals = {activities[:, row].round(6).tobytes(): row for row in found.rows}
        for row in others:
            members[:, row] = members[:, originals.get(activities[:, row].round(6).tobytes(), row)]
    return members, activities


def _model(
    found: Search, groups: Groups, ranked: DataFrame, symbols: Labels, method: Method
) -> DiscoveryModel:
    """Keep what new samples will need."""
    shown, ids = _shown(found.model), found.model.training.genes
    differences = ranked[["group", "gene", "difference"]].rename(columns={"group": "bicluster"})
    genes = found.genes.assign(gene=shown[found.genes.column]).merge(differences, "left")
    in_subtype = groups.in_subtype[:, found.rows]
    citations = (call.plugin.citation for call in method.settings[0].biclusterers)
    return DiscoveryModel(
        placing=found.model,
        subtypes=groups.rule,
        genes=_with_names(genes, ids, symbols),
        markers=_with_names(_markers(ranked, len(found.members), shown), ids, symbols),
        subtype_biclusters=subtypes.defining_biclusters(in_subtype, found.members),
        shares=found.members.mean(axis=1),
        method=method.name,
        citations=[citation for citation in citations if citation],
    )


def _z_scores(values: Matrix, model: Model) -> Matrix:
    """Standardise preprocessed values as the first cohort's were."""
    spread = model.spread
    return np.asarray((values - spread.centres) / np.where(spread.deviations, spread.deviations, 1))


def _ranked_genes(found: Search, groups: Groups, dataset: Dataset) -> DataFrame:
    """Rank all the genes, and not only those shown, for each bicluster and then each subtype."""
    rows = found.rows[: associations.MOST_RANKED]
    earlier, genes = _before_selection(found.model.chain, len(dataset.genes))
    inside = np.vstack([groups.members, groups.in_subtype])[:, rows]
    ranked = associations.gene_tests(inside, _preprocessed(dataset, earlier, rows))
    return ranked.assign(gene=genes[ranked.gene])


def _markers(ranked: DataFrame, n_biclusters: int, shown: Indices) -> DataFrame:
    """Keep each subtype's genes that are most up and most down, of those that were shown."""
    _, genes = by_kind(ranked[ranked.gene.isin(shown) & (ranked.direction != "")], n_biclusters)
    places = genes.t.abs().groupby([genes.subtype, genes.direction]).rank("first", ascending=False)
    best = genes.loc[places <= _N_MARKERS, ["subtype", "gene", "direction", "effect"]]
    return best.assign(column=np.searchsorted(shown, best.gene)).reset_index(drop=True)


def _with_names(table: DataFrame, ids: Labels, symbols: Labels) -> DataFrame:
    """Turn the column `gene` from indices into ids and symbols, and put those second."""
    named = table.drop(columns="gene")
    named.insert(1, "gene", ids.astype(object)[table.gene])
    named.insert(2, "symbol", symbols.astype(object)[table.gene])
    return named


def _tables(
    cohort: Cohort, groups: Groups, model: DiscoveryModel, command: str, methods: dict[str, str]
) -> Tables:
    """Make the tables that `discover` and `apply` share, all but the summary `biclusters`."""
    rows, follow_up = cohort.tested, cohort.follow_up
    methods = methods | {"Columns": associations.column_method(cohort)}
    citations = [*model.citations, cohort.citation]
    if follow_up:
        methods["Survival"] = survival.survival_method(follow_up, cohort.adjusted_for)
        citations.append(survival.CITATION)
    about = About(
        cohort=cohort.name,
        method=model.method,
        n_patients=len(np.unique(cohort.patients)),
        n_shown=len(_shown(model.placing)),
        command=command,
        methods={topic: text for topic, text in methods.items() if text},
        citations=[text for text in dict.fromkeys(citations) if text],
        warnings=cohort.warnings,
        follow_up=f"{follow_up.time_column} and {follow_up.event_column}" if follow_up else "",
        adjusted_for=cohort.adjusted_for,
    )
    of_biclusters = column_tests(groups.members, cohort.covariates, rows)
    of_subtypes = column_tests(groups.in_subtype, cohort.covariates, rows)
    tables = Tables(
        about,
        biclusters=DataFrame(),
        genes=model.genes.drop(columns="column"),
        samples=sample_table(cohort.samples, groups.members, groups.activities),
        associations=of_biclusters.rename(columns={"group": "bicluster"}),
        subtypes=DataFrame(
            {"sample": cohort.samples, "subtype": groups.subtypes, "confidence": groups.confidences}
        ),
        subtype_biclusters=model.subtype_biclusters.copy(),
        subtype_associations=of_subtypes.rename(columns={"group": "subtype"}),
    )
    if follow_up:
        tables.survival, tables.subtype_survival = survival.survival_tables(
            groups.members, groups.in_subtype, follow_up, rows, cohort.adjusters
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


def _bicluster_table(tables: Tables, cohort: Cohort, groups: Groups) -> DataFrame:
    """Sum up each bicluster in a row. Its stability is left blank."""
    genes, tests = tables.genes, tables.associations
    batch, column = _best(tests[tests.is_batch]), _best(clear_tests(tests[~tests.is_batch]))
    table = DataFrame(
        {
            "n_genes": genes.groupby("bicluster").size(),
            "n_samples": groups.members.sum(axis=1),
            "stability": np.nan,
            "gene_stability": np.nan,
            "n_up": (genes.direction == "up").groupby(genes.bicluster).sum(),
            "n_patients": [len(np.unique(cohort.patients[inside])) for inside in groups.members],
            "batch_level": batch.level,
            "batch_effect": batch.effect,
            "batch_q": batch.q,
            "best_column": column.column,
            "best_level": column.level,
            "best_column_effect": column.effect,
            "best_column_q": column.q,
        },
        index=range(1, len(groups.members) + 1),
    )
    if len(tables.pathways.columns):
        pathway = _best(tables.pathways[tables.pathways.q < SIGNIFICANT])
        table["best_gene_set"], table["best_gene_set_q"] = pathway.gene_set, pathway.q
        table["best_gene_set_direction"] = pathway.direction
    return table.reset_index(names="bicluster")


def _best(tests: DataFrame) -> DataFrame:
    """Keep each bicluster's test with the lowest p."""
    return tests.sort_values("p", kind="stable").drop_duplicates("bicluster").set_index("bicluster")


def _replication_table(
    model: DiscoveryModel,
    dataset: Dataset,
    cohort: Cohort,
    groups: Groups,
    new: NewSamples,
    seed: int,
) -> DataFrame:
    """Test each bicluster in a new cohort, on its values before they are scaled."""
    rng = generator(seed, "replication")
    rows = np.sort(rng.permutation(cohort.tested)[: replication.MOST_PATIENTS])
    earlier, genes = _before_selection(model.placing.chain, len(dataset.genes))
    columns = np.searchsorted(genes, _shown(model.placing))
    values = np.vstack([block[:, columns] for block in _preprocessed(dataset, earlier, rows)])
    values[:, new.is_absent] = 0
    batches = None if dataset.batches is None else dataset.batches[rows]
    test = replication.ReplicationTest(values, batches, model.genes.column.to_numpy())
    is_blank, records = np.asarray(np.isnan(groups.activities).any(axis=1)), []
    for number, own in model.genes.groupby("bicluster"):
        result = replication.Replication()
        if not is_blank[number - 1]:
            result = test(own.column.to_numpy(), np.where(own.direction == "up", 1.0, -1.0), rng)
        records.append((number, len(own), np.count_nonzero(~new.is_absent[own.column]), *result))
    names = ["bicluster", "n_genes", "genes_found", *replication.Replication._fields]
    table = DataFrame(records, columns=names)
    table.insert(names.index("p") + 1, "q", q_values(table.p))
    table["gradient_q"] = q_values(table.gradient_p)
    shares = np.where(is_blank, np.nan, groups.members.mean(axis=1))
    return table.assign(share=shares, first_share=model.shares)


def _seen_before(new: DataFrame, first: DataFrame) -> list[str]:
    """List the samples that have the id of one in the first cohort, and its activities too."""
    both = new.merge(first, on=["bicluster", "sample"])
    gaps = (both.activity_x - both.activity_y).abs().groupby(both["sample"]).max()
    # Alignment shifts the activities a little, but then most namesakes must agree, and not a few
    # strangers by chance.
    do_most_agree = len(gaps) >= replication.FEWEST_PATIENTS and gaps.median() < 0.1
    return list(gaps.index[gaps < (0.1 if do_most_agree else 1e-6)])
