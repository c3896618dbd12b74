"""Several runs as one leaderboard, provided that their results are comparable."""

import re
from collections.abc import Collection, Mapping
from copy import deepcopy
from itertools import combinations
from typing import Any, NamedTuple

from msgspec.structs import replace

from benchsuite.core.errors import InputError, flag
from benchsuite.core.progress import Progress
from benchsuite.core.records import Manifest, MethodResult, Run
from benchsuite.storage.folder import in_order
from benchsuite.storage.migrations import redefined_measures

# These add evidence, and change no prediction.
_MAY_DIFFER = ("repeats", "random_controls", "permutations")
_OF_GENE_SETS = ("gene_sets", "gene_sets_digest")
_OF_ONE_REPORT = ("own_methods", "report_command")  # which a saved merge has


class _Candidate(NamedTuple):
    """A result, and the run that it comes from."""

    result: MethodResult
    source: str
    manifest: Manifest

    @property
    def n_seeds_run(self) -> int:
        """Its run's number of seeds, unless it is a slow method of a reference."""
        arguments = self.manifest.method_arguments.get(self.result.method, {})
        return int(arguments.get("repeats", self.manifest.protocol.repeats))

    @property
    def is_same_for_every_seed(self) -> bool:
        is_guess = self.result.kind in ("majority", "batch")
        return is_guess or len(self.result.repeats) < self.n_seeds_run

    @property
    def evidence(self) -> tuple[int, bool, int, int, int]:
        result = self.result
        return (
            self.n_seeds_run,
            result.luck is not None,
            len(result.permuted),
            len(result.repeats[0].control_scores),
            len(result.genes),
        )


def only(run: Run, datasets: Collection[str]) -> Run:
    """Cut a run to some of its datasets."""
    kept = {name: digest for name, digest in run.manifest.datasets.items() if name in datasets}
    sweeps = {
        text: members
        for text, whole in run.manifest.sweeps.items()
        if (members := {name: values for name, values in whole.items() if name in kept})
    }
    suites = {name: own for name, own in run.manifest.suites.items() if kept.keys() >= set(own)}
    manifest = replace(run.manifest, datasets=kept, sweeps=sweeps, suites=suites)
    return in_order(replace(run, manifest=manifest))


def merge(runs: Mapping[str, Run]) -> Run:
    """Join runs into one. `runs` is keyed by what to call each in a message."""
    first, *others = runs.values()
    if not others:
        return first
    for (first_name, one), (name, other) in combinations(runs.items(), 2):
        if reason := _why_incomparable(one, other) or _why_mixed(one, other):
            raise InputError(f"Cannot merge {name} with {first_name}: {reason}.")
    first, *others = (runs := _with_like_measures(runs)).values()
    manifest, datasets = first.manifest, dict(first.datasets)
    for run in others:
        manifest = _joined(manifest, run.manifest)
        for name, dataset in run.datasets.items():
            datasets[name] = datasets.get(name, dataset).with_names_of(dataset)
    merged = Run(manifest=manifest, datasets=datasets, results=[])
    return in_order(_on_shared_seeds(merged, _fullest_results(runs)))


def _with_like_measures(runs: Mapping[str, Run]) -> Mapping[str, Run]:
    """Drop from older runs the measures that the newer ones compute in another way."""
    redefined = {name: redefined_measures(run.manifest) for name, run in runs.items()}
    if all(redefined.values()):
        return runs
    alike = dict(runs)
    for name, measures in redefined.items():
        if measures:
            alike[name] = run = deepcopy(runs[name])
            run.manifest.computed_in_format = None
            for measure in measures:
                del run.manifest.measures[measure]
                for repeat in (repeat for result in run.results for repeat in result.repeats):
                    repeat.measures.pop(measure, None)
            if run.manifest.protocol.scope == "cohort":
                Progress().warn(f"{name} has an older {min(measures)}, which is left out.")
    return alike


def _why_incomparable(first: Run, second: Run) -> str | None:
    a, b = first.manifest, second.manifest
    differences = [
        f"{'--test' if key == 'has_test_set' else flag(key)} {theirs} against {ours}"
        for key, (ours, theirs) in a.protocol.differences(b.protocol).items()
        if key not in _MAY_DIFFER
    ]
    if differences:
        return f"the protocols differ ({'; '.join(differences)})"
    for name in a.datasets.keys() & b.datasets.keys():
        if a.datasets[name] != b.datasets[name]:
            return f"their data for {name!r} differ, in values, labels, scale, groups or batches"
    for name in a.measures.keys() & b.measures.keys():
        if {a.measures[name].higher_is_better, b.measures[name].higher_is_better} == {True, False}:
            return f"they disagree on whether a higher {name!r} is better"
    gene_sets = [manifest.configuration.get("gene_sets") for manifest in (a, b)]
    digests = [manifest.configuration.get("gene_sets_digest") for manifest in (a, b)]
    if len(set(digests if all(digests) else gene_sets) - {None}) > 1:
        return f"their gene sets differ (--gene-sets {gene_sets[1]} against {gene_sets[0]})"
    return None


def _why_mixed(first: Run, second: Run) -> str | None:
    """Say why one name would stand for two versions of a method, if it would."""
    old, new = (
        {key: plugin for key, plugin in run.manifest.plugins.items() if "source" in plugin}
        for run in (first, second)
    )
    edited = {key.partition(" ")[2] for key in old.keys() & new if old[key] != new[key]}
    for key in (key for key in old.keys() & new if old[key]["source"] != new[key]["source"]):
        is_outside = old[key]["provider"] != "benchsuite"
        if is_outside and key.startswith(("preprocessor ", "measure ")):
            return f"the {key} was edited between them"
    ours, theirs = (
        {(r.dataset, r.method): r for r in run.results if not r.failure} for run in (first, second)
    )
    for dataset, method in (key for key in ours if key in theirs):
        pairs = zip(ours[dataset, method].repeats, theirs[dataset, method].repeats, strict=False)
        if any(one.predicted != other.predicted for one, other in pairs):
            return (
                f"both have {method!r} on {dataset!r}, with different predictions. "
                "Give the two versions different names"
            )
    # Where one run covers all of the other's datasets, the predictions above are proof enough.
    only_ours, only_theirs = ours.keys() - theirs.keys(), theirs.keys() - ours.keys()
    for method in {method for _, method in only_ours} & {method for _, method in only_theirs}:
        if changed := edited.intersection(re.split(r"[\s()+\[\],]", method)):
            return f"{min(changed)} was edited between them, so {method!r} would mix two versions"
    return None


def _joined(a: Manifest, b: Manifest) -> Manifest:
    def union(first: list[Any], second: list[Any]) -> list[Any]:
        return list(dict.fromkeys(first + second))

    most = {key: max(getattr(a.protocol, key), getattr(b.protocol, key)) for key in _MAY_DIFFER}
    shared_options = {
        "plugin": union(a.configuration["plugin"], b.configuration["plugin"]),
        **{key: a.configuration.get(key) or b.configuration.get(key) for key in _OF_GENE_SETS},
    }
    configuration = b.configuration | a.configuration | shared_options
    versions = {
        key: ", ".join(
            union(*(m.versions[key].split(", ") if key in m.versions else [] for m in (a, b)))
        )
        for key in a.versions | b.versions
    }
    return replace(
        a,
        commands=union(a.commands, b.commands),
        protocol=replace(a.protocol, **most),
        configuration={k: v for k, v in configuration.items() if k not in _OF_ONE_REPORT},
        rank_by=a.rank_by or b.rank_by,
        methods=union(a.methods, b.methods),
        datasets=a.datasets | b.datasets,
        sweeps={
            text: a.sweeps.get(text, {}) | b.sweeps.get(text, {}) for text in a.sweeps | b.sweeps
        },
        suites=a.suites | b.suites,
        measures=a.measures | b.measures,
        computed_in_format=min(
            filter(None, (a.computed_in_format, b.computed_in_format)), default=None
        ),
        versions=versions,
        plugins=b.plugins | a.plugins,
        citations=b.citations | a.citations,
        dataset_arguments=b.dataset_arguments | a.dataset_arguments,
        method_arguments=b.method_arguments | a.method_arguments,
    )


def _fullest_results(runs: Mapping[str, Run]) -> list[_Candidate]:
    """Keep one result of each method on each dataset: that with the most evidence."""
    kept: dict[tuple[str, str], _Candidate] = {}
    for source, run in runs.items():
        for result in run.results:
            new, key = _Candidate(result, source, run.manifest), (result.dataset, result.method)
            old = kept.setdefault(key, new)
            if old.result.failure or (not result.failure and new.evidence > old.evidence):
                kept[key] = new
    return list(kept.values())


def _on_shared_seeds(merged: Run, candidates: list[_Candidate]) -> Run:
    """Cut the results to the seeds that every run has, so that all were given the same folds.

    A result that no seed changes limits nothing. Nor does a reference's slow method, whose own
    number of seeds stays on record.
    """
    manifest = merged.manifest
    seeded = [c for c in candidates if not c.result.failure and not c.is_same_for_every_seed]
    limits = {candidate.source: candidate.manifest.protocol.repeats for candidate in seeded}
    shared = min(limits.values(), default=manifest.protocol.repeats)
    if any(len(candidate.result.repeats) > shared for candidate in seeded):
        Progress().warn(
            f"{min(limits, key=limits.__getitem__)} ran {shared} of the "
            f"{manifest.protocol.repeats} seeds, so every method is scored on "
            f"{'that one' if shared == 1 else 'those'} alone."
        )
    fewer = {c.result.method: {"repeats": c.n_seeds_run} for c in seeded if c.n_seeds_run < shared}
    arguments = {
        method: {key: value for key, value in own.items() if key != "repeats"}
        | fewer.get(method, {})
        for method, own in manifest.method_arguments.items()
    }
    protocol = replace(manifest.protocol, repeats=shared)
    return replace(
        merged,
        manifest=replace(manifest, protocol=protocol, method_arguments=arguments),
        results=[_first_seeds(candidate.result, shared) for candidate in candidates],
    )


def _first_seeds(result: MethodResult, n_seeds: int) -> MethodResult:
    if len(result.repeats) <= n_seeds:
        return result
    # These were averaged over all the seeds, and would be too narrow a null for fewer.
    return replace(result, repeats=result.repeats[:n_seeds], permuted=[])
