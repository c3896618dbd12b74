"""Everything that a run will do, checked before any of it starts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError, listing
from benchsuite.core.protocol import NO_PREPROCESSING
from benchsuite.core.records import Run
from benchsuite.evaluation.splits import require_enough_samples
from benchsuite.model.problem import Problem
from benchsuite.pathways.enrichment import Pathways
from benchsuite.pathways.gene_sets import UnmappedGenes, load_pathways
from benchsuite.registry.methods import Method
from benchsuite.running import provenance
from benchsuite.running.inputs import Loader
from benchsuite.running.options import DEFAULT_DATASETS, DEFAULT_METHODS, Options
from benchsuite.statistics.measures import is_from_hook, require_rankable


@dataclass(frozen=True)
class Plan:
    """A run's methods and problems, by name, and its record, which has no result yet."""

    options: Options
    methods: dict[str, Method]
    problems: dict[str, Problem]
    run: Run

    def methods_on(self, dataset: str) -> list[Method]:
        """List the methods for a dataset. The guess `batch` is only for those with batches."""
        has_batches = self.problems[dataset].dataset.batches is not None
        return [method for method in self.methods.values() if has_batches or method.kind != "batch"]


def make_plan(loader: Loader, datasets: Any, asked: Any) -> Plan:
    """Load the datasets and the methods that were asked for, so that bad input fails early."""
    options, registry = loader.options, loader.registry
    for name in registry.named("measure"):
        if not is_from_hook(name) or name in ("dataset", "method", "status"):
            raise InputError(f"scores.csv has a column {name!r} already. Rename that measure.")
    if options.rank_by:
        require_rankable(options.rank_by, provenance.measure_infos(registry))
    if options.align and options.test is None:
        raise InputError("--align is for new samples: it needs --test.")
    methods = loader.methods(DEFAULT_METHODS[options.scope] if asked is None else asked)
    for step in set(options.preprocess) - {NO_PREPROCESSING}:  # a typo need not wait for a download
        registry.call("preprocessor", step)
    inputs = loader.datasets(DEFAULT_DATASETS if datasets is None else datasets)
    if not methods or not inputs:
        raise InputError("A run needs at least one dataset and one method.")
    rule_options = options.distance, options.strategy, options.classifier
    has_biclusterer = any(method.kind == "biclusterer" for method in methods.values())
    if rule_options != (Options.distance, Options.strategy, None) and not has_biclusterer:
        loader.progress.warn("--distance, --strategy and --classifier apply only to biclusterers.")
    if any(each.dataset.batches is not None for each in inputs):
        name = "batch (control)" if "batch" in methods else "batch"
        methods[name] = Method(name, "batch", (), {"methods": "majority"})

    measures = tuple(registry.call("measure", name) for name in registry.named("measure"))
    problems = {}
    for each in inputs:
        problem = Problem.of(each.dataset, options.protocol, registry, each.n_test)
        require_enough_samples(problem, tuning=any(m.is_tuned for m in methods.values()))
        problems[each.dataset.name] = replace(problem, measures=measures)
    if options.gene_sets:
        matched = _pathways(loader, options.gene_sets, (each.dataset for each in inputs))
        problems |= {name: replace(problems[name], pathways=own) for name, own in matched.items()}
    run = provenance.describe_run(loader, inputs, methods, problems)
    return Plan(options, methods, problems, run)


def _pathways(
    loader: Loader, source: str | Path, datasets: Iterable[Dataset]
) -> dict[str, Pathways]:
    """Match the gene sets to each dataset, skipping those whose genes do not map."""
    pathways, errors = {}, {}
    for dataset in datasets:
        try:
            pathways[dataset.name] = load_pathways(loader.registry, source, dataset)
            loader.progress.say(pathways[dataset.name].note)
        except UnmappedGenes as error:
            errors[dataset.name] = error
    if not pathways:
        raise next(iter(errors.values()))
    if errors:
        names = listing(errors, 100)
        loader.progress.warn(f"No enrichment is measured where the genes do not map: {names}.")
    return pathways
