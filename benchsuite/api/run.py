"""`run`, and the functions that load what goes into a run and what comes out of one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.core.protocol import Align, Features, LeaveOneOut, ScopeName
from benchsuite.core.records import Run
from benchsuite.data.loading import (
    DatasetLike,
    Files,
    expanded,
    is_registered,
    load_one,
    require_classes,
    without_classes,
)
from benchsuite.data.readers.options import Names, PerSample, Reading, documents_reading
from benchsuite.registry.methods import MethodLike
from benchsuite.registry.registry import Registry
from benchsuite.reports.results import Results
from benchsuite.reports.wording import merging_script
from benchsuite.running.inputs import Loader
from benchsuite.running.options import Options, as_list
from benchsuite.running.plan import make_plan
from benchsuite.running.runner import carry_out
from benchsuite.storage import folder as store
from benchsuite.storage import merge as merging


@documents_reading
def run(
    datasets: "DatasetLike | Sequence[DatasetLike] | None" = None,
    methods: MethodLike | Sequence[MethodLike] | Mapping[str, MethodLike] | None = None,
    *,
    scope: ScopeName = Options.scope,
    features: Features | None = None,
    leave_one_out: LeaveOneOut | None = None,
    folds: int | None = None,
    test: "DatasetLike | None" = None,
    test_labels: PerSample = None,
    align: Align | None = None,
    distance: Names = Options.distance,
    strategy: Names = Options.strategy,
    classifier: str | None = None,
    preprocess: Names = (),
    max_biclusters: int = Options.max_biclusters,
    gene_budget: int = Options.gene_budget,
    seed: int = Options.seed,
    repeats: int = Options.repeats,
    random_controls: int = Options.random_controls,
    permutations: int = Options.permutations,
    gene_sets: str | Path | None = None,
    rank_by: str | None = None,
    plugin: Files = (),
    exclude_class: Names = (),
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    isolate: bool = False,
    out: str | Path | None = None,
    resume: bool = False,
    quiet: bool = False,
    **reading: Unpack[Reading],
) -> Results:
    """Score methods on datasets. The keywords are the flags of `benchsuite run`.

    Args:
        datasets: Names, suites, paths, `Dataset`s, DataFrames or AnnDatas, or one `(X, y)` pair.
            The default is the suite `starter`.
        methods: Text such as `"msb(alpha=0.4)"`, or biclustering functions. `{name: function}`
            names them. A list among a method's parameters is a grid to tune.
        scope: Bicluster each `"class"` apart, or the whole `"cohort"` without its labels.
        features: What the cohort scope classifies from: each sample's `"membership"` of the
            biclusters (the default), or its `"activity"`, which judges their genes alone.
        leave_one_out: `"balanced"`, the class scope's default, or the papers' `"plain"`.
        folds: Split into this many stratified folds. The cohort scope's default is 5.
        test: An external test set to score on. The split then serves tuning alone.
        test_labels: Its labels, if `labels` does not give them.
        align: `"cohort"` standardises each gene within the test set, as for another platform.
        distance: How far a sample is from a class's profile. Several multiply the methods.
        strategy: How biclusters become profiles. Several multiply the methods.
        classifier: A classifier to use in place of the scope's own rule.
        preprocess: Steps that replace the scope's default, or `"none"`.
        max_biclusters: How many biclusters count, in the cohort scope.
        gene_budget: How many genes of each count, in the cohort scope.
        seed: The first seed.
        repeats: The number of seeds, for K-fold and for methods that draw random numbers.
        random_controls: The number of random gene sets behind each lift.
        permutations: Rerun everything on this many shuffles of the labels.
        gene_sets: A GMT file, `"wikipathways"` or `"reactome"`, for the measure `enriched`.
        rank_by: The column of `scores.csv` that ranks the methods.
        plugin: Python files of plugins.
        exclude_class: Classes to leave out.
        jobs: The number of worker processes. With 1 and no `timeout`, all runs in this process.
        timeout: The most seconds that one call to a plugin may take.
        scheduler: The address of a Dask scheduler to run on.
        isolate: Use a worker process even with `jobs=1`.
        out: A new folder for the results. Without it nothing is written.
        resume: Complete the run in `out`.
        quiet: Show no progress.
        **reading: The keywords below. `labels`, `groups` and `batch` also take the values
            themselves, as a Series or an array.

    Example:
        >>> results = benchsuite.run("leukemia-small", ["s2n-knn", "majority"], quiet=True)
        >>> results.scores.accuracy.round(2).tolist()
        [0.94, 0.65]
    """
    results = run_without_report(datasets, methods, Options.among(locals()))
    if out is not None:
        results.write_reports(out, jobs)
    return results


def run_without_report(datasets: Any, methods: Any, options: Options) -> Results:
    """Do all of `run` but write the page and the CSV files, so that a command can print first."""
    if options.out is not None and not options.resume:
        store.require_unused(Path(options.out))
    loader = Loader(options)
    return Results(carry_out(make_plan(loader, datasets, methods), loader.progress))


def load_dataset(
    source: DatasetLike,
    *,
    plugin: Files = (),
    exclude_class: Names = (),
    **reading: Unpack[Reading],
) -> Dataset:
    """Load one dataset, by name or path. The keywords are those of `run`.

    Example:
        >>> benchsuite.load_dataset("leukemia-small").X.shape
        (72, 1868)
    """
    options = Options.among(locals())
    dataset = load_one(Loader(options).registry, source, options.reading)
    require_classes(options.exclude_class, [dataset])
    return without_classes(dataset, options.exclude_class)


def load_results(
    *sources: str | Path, datasets: Names | None = None, rank_by: str | None = None
) -> Results:
    """Open results folders or shipped references, merged into one leaderboard.

    A reference is cut to the datasets that the folders have, and all of them to `datasets`.
    `rank_by` names the column of `scores.csv` that ranks the methods.

    Example:
        >>> list(benchsuite.load_results("reference", datasets="leukemia").run.datasets)
        ['leukemia']
    """
    registry = Registry()
    references = registry.named("reference")
    folders = {str(s): store.read_run(Path(s)) for s in sources if Path(s).exists()}
    runs = dict(folders)
    for name in (str(source) for source in sources if str(source) not in folders):
        if name not in references:
            raise InputError(
                f"There is no folder {name!r}. {unknown('reference', name, references)}"
            )
        runs[name] = store.read_run(Path(references[name].function()))
        if folders:
            own = {dataset for folder in folders.values() for dataset in folder.manifest.datasets}
            if not own & runs[name].manifest.datasets.keys():
                raise InputError(
                    f"{name} has no results on {listing(sorted(own))}. "
                    "To compare on your own data, add the built-in methods to the run with -m."
                )
            runs[name] = merging.only(runs[name], own)
    if not runs:
        raise InputError("Name at least one results folder.")
    merged = merging.merge(runs)
    if wanted := [name for text in as_list(datasets) for name in _members(registry, merged, text)]:
        merged = merging.only(merged, wanted)
    own_methods = [method for folder in folders.values() for method in folder.manifest.methods]
    words = [*runs, *(word for text in as_list(datasets) for word in ("-d", text))]
    words += ["--rank-by", rank_by] if rank_by else []
    is_as_stored = words == list(folders) and len(words) == 1
    script = merging_script({name: run.manifest for name, run in folders.items()}, words)
    return Results(
        merged,
        rank_by,
        own_methods=dict.fromkeys(own_methods) if len(folders) < len(runs) else (),
        repeat_command=None if is_as_stored else script,
    )


def _members(registry: Registry, run: Run, text: str) -> list[str]:
    """List the datasets of these results that a name, sweep or suite stands for."""
    if text in run.datasets:
        return [text]
    if not is_registered(registry, text):
        raise unknown("dataset", text, run.datasets)
    named = expanded(registry, text)
    suite = named[0].call() if len(named) == 1 else None
    if isinstance(suite, list):
        named = [each for member in suite for each in expanded(registry, member)]
    if not (members := [each.text for each in named if each.text in run.datasets]):
        raise InputError(f"These results have nothing on {text!r}, only {listing(run.datasets)}.")
    return members
