"""The `benchsuite` command. Each subcommand imports what it needs when it runs."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from textwrap import fill, indent
from typing import Any, get_args

import click

import benchsuite
from benchsuite.core.errors import InputError, flag, visible
from benchsuite.core.files import write_atomically
from benchsuite.data.readers.options import ReadOptions
from benchsuite.registry.plugin import Plugin
from benchsuite.registry.registry import MAJORITY, Registry
from benchsuite.reports.escaping import csv_text
from benchsuite.running.options import (
    DEFAULT_DATASETS,
    DEFAULT_METHODS,
    READING,
    DiscoveryOptions,
    Options,
    read_study,
)

BAD_INPUT, INTERRUPTED = 2, 130

# The flag of each option, but for those of `ReadOptions`: what stands for its value, and its help.
_FLAGS = {
    "scope": ("class|cohort", "Bicluster each class apart, or all samples without labels."),
    "features": (
        "membership|activity",
        "What the cohort scope classifies from.  [default: membership; for predict, activity]",
    ),
    "max_biclusters": ("N", "The biclusters that count in the cohort scope."),
    "gene_budget": ("N", "The genes of each that count in the cohort scope."),
    "distance": ("D", "How far a sample is from a class's profile."),
    "strategy": ("S", "How biclusters become profiles."),
    "classifier": ("C", "A classifier to use in place of the scope's own rule."),
    "preprocess": ("STEP", "A preprocessing step, or none. Repeated steps chain."),
    "plugin": ("FILE", "A Python file of plugins. Repeatable."),
    "seed": ("N", "The first seed."),
    "repeats": ("N", "Seeds for a stochastic method, and repetitions of --folds."),
    "random_controls": ("N", "Random gene sets behind each lift."),
    "permutations": ("N", "Rerun everything on this many shuffles of the labels."),
    "leave_one_out": ("balanced|plain", "plain is the papers' own split.  [default: balanced]"),
    "folds": ("K", "Stratified K-fold in place of leave-one-out. The cohort scope has 5."),
    "test": ("NAME|FILE", "Score on this external test set in place of leave-one-out."),
    "test_labels": ("FILE|COLUMN", "The test set's labels, if --labels does not give them."),
    "align": ("cohort|none", "For new samples: standardise each gene within each cohort."),
    "gene_sets": ("GMT|NAME", "A GMT file, wikipathways or reactome."),
    "rank_by": ("MEASURE", "The column of scores.csv that ranks the methods."),
    "subtypes": ("auto|N", "How many subtypes to make."),
    "survival": (
        "TIME,EVENT",
        "The columns of follow-up. EVENT=VALUE says which value is an event.  "
        "[default: those with the usual names]",
    ),
    "adjust": ("COLUMN", "A column to adjust the hazard ratios for. Repeatable."),
    "resamples": ("N", "Reruns on part of the cohort, to measure stability."),
    "jobs": ("N", "Worker processes.  [default: all cores]"),
    "timeout": ("SECONDS", "The longest that one call to a plugin may take."),
    "scheduler": ("ADDRESS", "Run on this Dask scheduler."),
    "out": ("DIR", "The results folder.  [default: a new one in benchsuite-results]"),
    "resume": (None, "Complete the run in --out."),
    "quiet": (None, "Show no progress."),
    "exclude_class": ("CLASS", "Leave out a class. Repeatable."),
}
_RULE = ("scope", "features", "max_biclusters", "gene_budget", "distance", "strategy", "classifier")
_COMMON = ("plugin", "seed", "quiet", "exclude_class", *READING)
_FIELDS: dict[str, Any] = {
    field.name: field for kind in (DiscoveryOptions, Options, ReadOptions) for field in fields(kind)
}
_Command = Callable[..., Any]


def _flags(*keys: str) -> Callable[[_Command], _Command]:
    """Give a command the flags of these options."""

    def add(command: _Command) -> _Command:
        for key in reversed(keys):
            command = _flag(key)(command)
        return command

    return add


def _flag(key: str) -> Callable[[_Command], _Command]:
    """Make an option's flag. Its default is only shown, and is left to the function."""
    field = _FIELDS[key]
    metavar, explanation = _FLAGS.get(key) or (None, field.metadata["help"])
    names = [flag(key), "-q"] if key == "quiet" else [flag(key)]
    if field.default is False:
        return click.option(*names, is_flag=True, help=explanation)
    kind, *_ = get_args(field.type) or [field.type]  # the first type of a union
    is_repeatable = isinstance(field.default, tuple)
    if field.default not in (None, ()):
        shown = ", ".join(field.default) if is_repeatable else field.default
        explanation += f"  [default: {shown}]"
    return click.option(
        *names,
        type=kind if kind in (int, float) else None,
        metavar=metavar or "|".join(get_args(kind)) or None,
        multiple=is_repeatable,
        help=explanation,
    )


def _given(values: dict[str, Any]) -> dict[str, Any]:
    """Keep the values that the user gave, and leave the others to the functions' defaults."""
    return {k: v for k, v in values.items() if v is not None and v is not False and v != ()}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="benchsuite")
def main() -> None:
    """Judge biclustering algorithms by how well their genes classify held-out patients.

    Exit status: 0 if every method was scored, 1 if some failed, 2 for bad arguments or input.
    """


@main.command()
@click.argument("study", required=False, type=click.Path(path_type=Path), metavar="[STUDY.toml]")
@click.option(
    "--dataset",
    "-d",
    "datasets",
    multiple=True,
    metavar="NAME|SUITE|FILE",
    help=f"Repeatable.  [default: {', '.join(DEFAULT_DATASETS)}]",
)
@click.option(
    "--method",
    "-m",
    "methods",
    multiple=True,
    metavar="METHOD",
    help="Such as mnd, 'msb(alpha=0.4)' or mnd+msb; a list is a grid to tune. Repeatable.  "
    f"[default: {', '.join(DEFAULT_METHODS['class'])}; in the cohort scope "
    f"{', '.join(DEFAULT_METHODS['cohort'])}]",
)
@_flags(*_RULE, "preprocess", "repeats", "random_controls", "permutations", "leave_one_out")
@_flags("folds", "test", "test_labels", "align", "gene_sets", "rank_by", "jobs", "timeout")
@_flags("scheduler", "out", "resume", *_COMMON)
def run(study: Path | None, **values: Any) -> None:
    """Score methods on datasets, print the leaderboard and write the results.

    Repeated -d, -m, --distance and --strategy multiply. Flags override a STUDY file's settings.
    """
    from benchsuite.api.run import run_without_report
    from benchsuite.storage.folder import fresh_folder

    keywords = (read_study(study) if study else {}) | _given(values) | {"isolate": True}
    inputs = keywords.pop("datasets", None), keywords.pop("methods", None)
    options = Options.from_keywords(keywords)
    folder = fresh_folder() if options.out is None else Path(options.out)
    try:
        results = run_without_report(*inputs, replace(options, out=folder))
        try:
            click.echo(results)  # before anything is drawn
        finally:  # whoever reads that may have closed the pipe
            results.write_reports(folder, options.jobs)
    except KeyboardInterrupt:
        click.echo(f"\nInterrupted. To go on, add: --out {folder} --resume", err=True)
        raise
    finally:
        if options.out is None:
            with suppress(OSError):  # these go only if the run never started
                folder.rmdir()
                folder.parent.rmdir()
    click.echo(f"\nReport: {folder / 'report.html'}", err=True)
    sys.exit(1 if results.failed else 0)


@main.command()
@click.argument("sources", nargs=-1, required=True, metavar="DIR...")
@click.option("--dataset", "-d", "datasets", multiple=True, help="Keep only this dataset or suite.")
@click.option("--rank-by", metavar="COLUMN", help="Order and test by this column of scores.csv.")
@click.option("--format", "style", help="Only print the table: text, markdown, latex, csv or json.")
@click.option("--out", type=click.Path(path_type=Path), help="A new folder for the merged results.")
@click.option(
    "--export",
    "exports",
    type=click.Path(path_type=Path),
    help="Write figures (SVG, PDF, PNG) and gene sets (CSV, GMT) to this new folder.",
)
def report(
    sources: tuple[str, ...],
    datasets: tuple[str, ...],
    rank_by: str | None,
    style: str | None,
    out: Path | None,
    exports: Path | None,
) -> None:
    """Redraw a results folder's report, or merge several. No method is rerun.

    A DIR can also be the name of shipped results, such as `reference`.
    """
    from benchsuite.reports.export import require_unused_for_export
    from benchsuite.storage import folder as store

    if exports:
        require_unused_for_export(exports)
        if out and out.resolve().is_relative_to(exports.resolve()):
            raise InputError("--export needs a folder of its own. Choose one that --out is not in.")
    results = benchsuite.load_results(*sources, datasets=datasets, rank_by=rank_by)
    table = results.render(style or "text")
    # A folder of an older format is never rewritten, since its tables hold that version's tests.
    is_one_folder = len(sources) == 1 and not datasets and store.is_current(Path(sources[0]))
    if out:
        store.require_unused(out)
    try:
        click.echo(table)  # before anything is drawn
    finally:  # whoever reads that may have closed the pipe
        if out or not (style or is_one_folder):
            out = out or store.fresh_folder()
            results.save(out)
        elif not style:
            out = Path(sources[0])
            results.write_reports(out)
        if out:
            click.echo(f"Report: {out / 'report.html'}", err=True)
        if exports:
            results.export(exports)
            click.echo(f"Figures and gene sets: {exports}", err=True)


@main.command()
@click.argument("method")
@_flags(*_RULE, "plugin")
@click.option("--timeout", default=20.0, show_default=True, help="Seconds allowed for one call.")
def check(method: str, **values: Any) -> None:
    """Try a method on small matrices, say what to change, and estimate its running time."""
    from benchsuite.running import conformance
    from benchsuite.running.inputs import Loader

    loader, all_passed = Loader(Options.from_keywords(_given(values))), True
    if not (resolved := loader.method(method)).settings:
        raise InputError(f"{method} is computed by the harness, so there is nothing to check.")
    protocol, timeout = loader.options.protocol, values["timeout"]
    for trial, passed, detail in conformance.check(resolved, protocol, loader.registry, timeout):
        click.echo(f"{'ok  ' if passed else 'FAIL'}  {trial}")
        if detail:
            click.echo(indent(detail, " " * 8))
        all_passed &= passed
    sys.exit(0 if all_passed else 1)


_HEADINGS = {
    "biclusterer": "Biclusterers (-m)",
    "classifier": "Classifiers (-m, --classifier)",
    "distance": "Distances (--distance)",
    "strategy": "Gene strategies (--strategy)",
    "preprocessor": "Preprocessing steps (--preprocess)",
    "dataset": "Datasets and suites (-d)",
    "measure": "Measures (columns of scores.csv, --rank-by)",
    "gene sets": "Gene sets (--gene-sets)",
    "reference": "Reference results (benchsuite report)",
}


@main.command("list")
@_flags("plugin")
def list_plugins(plugin: tuple[str, ...]) -> None:
    """Show the methods, datasets and other plugins, with parameters and [providers]."""
    registry = Registry(plugin)
    for kind, heading in _HEADINGS.items():
        click.secho(heading, bold=True)
        for found in registry:
            if found.kind == kind:
                _show_plugin(_signature(found), found.provider.name, found.summary)
        if kind == "classifier":
            _show_plugin(MAJORITY, "benchsuite", "Always the dataset's largest class (-m only).")
        click.echo()
    for message in registry.load_errors:
        click.echo(message, err=True)


def _signature(plugin: Plugin) -> str:
    parameters = ", ".join(
        name if default is inspect.Parameter.empty else f"{name}={default!r}"
        for name, default in plugin.parameters.items()
    )
    return f"{plugin.name}({parameters})" if parameters else plugin.name


def _show_plugin(signature: str, provider: str, summary: str) -> None:
    heading = f"{signature}  [{provider}]"
    click.echo(indent(fill(heading, 98, subsequent_indent="  ", break_on_hyphens=False), "  "))
    if summary:
        click.echo(indent(fill(summary, 94, break_on_hyphens=False), " " * 6))


@main.command()
@click.option("--dataset", "-d", required=True, metavar="NAME|FILE", help="It needs no labels.")
@click.option("--method", "-m", metavar="METHOD", help="Any biclusterer.  [default: strata]")
@_flags("gene_sets", "subtypes", "survival", "adjust", "resamples", "out", "preprocess", "timeout")
@_flags(*_COMMON)
def discover(**values: Any) -> None:
    """Find the subtypes of a cohort, with their genes, pathways and survival.

    Every column of the --labels file is tested against every bicluster and subtype.
    """
    _show_discovery(benchsuite.discover(**_given(values)), values["out"])


@main.command()
@click.argument("discovery", metavar="FOLDER")
@click.argument("new")
@_flags("align", "survival", "adjust", "out", *_COMMON)
def apply(**values: Any) -> None:
    """Give NEW samples the subtypes that discover saved in FOLDER, and test whether they hold.

    NEW is a file or a dataset's name. Nothing is refitted.
    """
    _show_discovery(benchsuite.apply(**_given(values)), values["out"])


def _show_discovery(discovery: "benchsuite.Discovery", folder: str | Path | None) -> None:
    """Print a discovery, and save it if no --out did."""
    from benchsuite.storage.folder import fresh_folder

    click.echo(discovery)
    if folder is None:
        discovery.save(folder := fresh_folder())
    click.echo(f"\nReport: {Path(folder, 'report.html')}", err=True)


def _new_file(_context: click.Context, _option: click.Parameter, path: str | None) -> Path | None:
    """Refuse an option's file if it exists."""
    if path and Path(path).exists():
        raise InputError(f"{path!r} exists, and results are never overwritten.")
    return Path(path) if path else None


def _save_table(table: Any, path: Path) -> None:
    write_atomically(path, csv_text(table).encode())
    click.echo(f"Table: {path}", err=True)


@main.command()
@click.argument("new", metavar="NEW_SAMPLES")
@click.option("--dataset", "-d", "training", required=True, help="The labelled training data.")
@click.option("--method", "-m", help="A grid is tuned.  [default: mnd; in the cohort scope strata]")
@click.option("--out", callback=_new_file, metavar="FILE", help="Save the CSV, not print it.")
@_flags(*_RULE, "align", "leave_one_out", "timeout", "preprocess", *_COMMON)
def predict(out: Path | None, **values: Any) -> None:
    """Train on a labelled dataset and label new samples, matching genes by id or symbol."""
    table = benchsuite.predict(**_given(values))
    if out:
        _save_table(table, out)
    else:
        click.echo(csv_text(table), nl=False)


@main.command()
@click.option("--dataset", "-d", required=True, metavar="NAME|FILE")
@click.option("--statistic", help="s2n, t, or correlation with numeric labels.  [default: s2n]")
@click.option("--permutations", type=int, help="Shuffles of the labels.  [default: 1000]")
@click.option("--top", type=click.IntRange(1), default=50, show_default=True, help="Genes to show.")
@click.option("--heatmap", callback=_new_file, metavar="FILE", help="A .png, .svg or .pdf.")
@click.option("--cluster", is_flag=True, help="Cluster the heat map's genes and samples.")
@click.option("--out", callback=_new_file, metavar="FILE", help="Save every gene as CSV.")
@_flags("preprocess", *_COMMON)
def markers(out: Path | None, **values: Any) -> None:
    """Rank the genes that mark each class, with permutation p-values."""
    from tabulate import tabulate

    table = benchsuite.markers(**_given(values))
    shown = table.head(values["top"]).drop(columns="column").sort_values(["class", "rank"])
    cells = [
        [f"{cell:.3g}" if isinstance(cell, float) else visible(str(cell)) for cell in row]
        for row in shown.itertuples(index=False)
    ]
    click.echo(tabulate(cells, list(shown.columns), disable_numparse=True))
    click.echo()
    least = max(0.001, table.p.min())  # few shuffles cannot reach 0.001
    for label, genes in table.groupby("class"):
        click.echo(
            f"{visible(label)}: {(genes.p <= least).sum():,} genes at p <= {least:.2g}, "
            f"{(genes.fdr <= 0.05).sum():,} at fdr <= 0.05, "
            f"{(genes.fwer <= 0.05).sum():,} at fwer <= 0.05"
        )
    if out:
        _save_table(table, out)
