"""What a results folder says of how its run was made, and whether two runs say the same."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from itertools import chain
from typing import Any

from msgspec import convert, to_builtins
from msgspec.structs import asdict

from benchsuite.core.errors import InputError, flag, listing, valid_text
from benchsuite.core.records import FORMAT, DatasetInfo, Manifest, MeasureInfo, Run
from benchsuite.data.align import TEST_PREFIX
from benchsuite.data.loading import Loaded, suites_within
from benchsuite.model.problem import Problem
from benchsuite.pathways.gene_sets import known_symbols
from benchsuite.registry.methods import Method
from benchsuite.registry.plugin import fingerprints
from benchsuite.registry.registry import Registry
from benchsuite.running.inputs import Loader
from benchsuite.running.options import READING, Options


def describe_run(
    loader: Loader,
    inputs: Sequence[Loaded],
    methods: Mapping[str, Method],
    problems: Mapping[str, Problem],
) -> Run:
    """Make the record of a run that is yet to start: its manifest and its datasets."""
    options, registry, configuration = loader.options, loader.registry, loader.options.recorded
    datasets = {name: _dataset_info(problem, registry) for name, problem in problems.items()}
    calls = [call for method in methods.values() for call in method.calls]
    for problem in problems.values():
        calls += [*problem.chain.calls, *(c for c in problem.measures if not c.plugin.is_built_in)]
        if problem.pathways:
            configuration["gene_sets_digest"] = problem.pathways.digest
    plugins = {f"{call.plugin.kind} {call.name}": call.plugin for call in calls}
    hashes = fingerprints(plugins.values())
    of_data = (*READING, "test", "test_labels")
    data = {key: configuration[key] for key in of_data if _is_given(configuration[key])}
    sweeps: dict[str, dict[str, dict[str, Any]]] = {}
    for each in inputs:
        for text, values in each.sweeps.items():
            sweeps.setdefault(text, {})[each.dataset.name] = values
    manifest = Manifest(
        format=FORMAT,
        commands=[_command(options, inputs, methods.values())],
        protocol=options.protocol,
        configuration=configuration,
        rank_by=options.rank_by,
        sweeps=sweeps,
        suites=suites_within(registry, problems),
        measures=measure_infos(registry),
        methods=list(methods),
        datasets={name: dataset.digest for name, dataset in datasets.items()},
        versions=_versions(),
        plugins={
            name: {"provider": p.provider.name, "version": p.provider.version, "source": hashes[p]}
            for name, p in plugins.items()
        },
        citations={p.name: p.citation for p in plugins.values() if p.citation},
        dataset_arguments={
            each.dataset.name: {**data, "datasets": each.source, "exclude_class": each.excluded}
            for each in inputs
        },
        method_arguments={name: dict(method.arguments) for name, method in methods.items()},
    )
    manifest = convert(_with_valid_text(to_builtins(manifest)), Manifest)
    return Run(manifest=manifest, datasets=datasets, results=[])


def measure_infos(registry: Registry) -> dict[str, MeasureInfo]:
    """Describe each registered measure."""
    return {
        name: MeasureInfo(
            summary=plugin.summary,
            higher_is_better=getattr(plugin.function, "higher_is_better", True),
        )
        for name, plugin in registry.named("measure").items()
    }


def _dataset_info(problem: Problem, registry: Registry) -> DatasetInfo:
    """Describe a problem's dataset as it is stored, without its expression values."""
    dataset, scored, training = problem.dataset, problem.scored_rows, slice(problem.n_training)
    prefix = TEST_PREFIX if problem.protocol.has_test_set else ""
    symbols = problem.pathways.symbols if problem.pathways else known_symbols(registry, dataset)
    return DatasetInfo(
        name=dataset.name,
        digest=dataset.digest,
        genes=dataset.genes.tolist(),
        symbols=[] if symbols is None else symbols.tolist(),
        samples=[sample.removeprefix(prefix) for sample in dataset.samples[scored].tolist()],
        truth=dataset.y[scored].tolist(),
        units=problem.units[scored].tolist(),
        batches=[] if dataset.batches is None else dataset.batches[scored].tolist(),
        training_samples=dataset.samples[training].tolist(),
        training_labels=dataset.y[training].tolist(),
        is_planted=any((dataset.planted or {}).values()),
        n_missing=dataset.n_missing,
        source=dataset.source,
        caveat=dataset.caveat,
        citation=dataset.citation,
    )


def _is_given(value: Any) -> bool:
    return value is not None and value is not False and value != []  # 0 is a value


def _with_valid_text(value: Any) -> Any:
    """Escape whatever is not UTF-8, as a path can be and run.json must not."""
    if isinstance(value, dict):
        return {_with_valid_text(key): _with_valid_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_valid_text(item) for item in value]
    return valid_text(value) if isinstance(value, str) else value


def _command(options: Options, inputs: Iterable[Loaded], methods: Iterable[Method]) -> str:
    """Spell the command that repeats the run."""
    sources = [("-d", text) for each in inputs for text in each.sweeps or [each.source]]
    asked = [("-m", method.arguments["methods"]) for method in methods if method.kind != "batch"]
    return options.command("run", *chain(*dict.fromkeys([*sources, *asked])))


@cache
def _versions() -> dict[str, str]:
    libraries = ("benchsuite", "numpy", "scipy", "numba", "scikit-learn")
    return {"python": platform.python_version(), **{name: version(name) for name in libraries}}


def require_resumable(stored: Manifest, current: Manifest) -> None:
    """Refuse to resume a run if anything that shapes its results has changed."""

    def changed(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
        return [key for key in {**old, **new} if old.get(key) != new.get(key)]

    old, new = (
        asdict(each.protocol) | {"gene_sets": each.configuration.get("gene_sets")}
        for each in (stored, current)
    )
    reasons = [f"{flag(key)} was {old[key]!r} and is now {new[key]!r}" for key in changed(old, new)]
    if "gene_sets_digest" in changed(stored.configuration, current.configuration):
        reasons.append("the gene sets changed")
    if methods := set(stored.methods) ^ set(current.methods):
        reasons.append(f"the methods differ in {listing(sorted(methods))}")
    elif plugins := changed(stored.plugins, current.plugins):
        reasons.append(f"the plugin source changed for {listing(plugins)}")
    if datasets := changed(stored.datasets, current.datasets):
        reasons.append(f"the data differ in {listing(datasets)}")
    if libraries := changed(stored.versions, current.versions):
        reasons.append(f"the version changed for {listing(libraries)}")
    if reasons:
        raise InputError(
            f"Cannot resume: {'; '.join(reasons)}. The run was started as\n  {stored.commands[0]}"
        )
