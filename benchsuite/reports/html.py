"""The HTML report, and the table that Jupyter shows.

A page extends base.html, and uses the macros of parts.html.
"""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from benchsuite.core.processes import on_all_cores
from benchsuite.core.protocol import Protocol
from benchsuite.reports import dataset_tables, escaping, run_tables, wording
from benchsuite.reports.table import Table
from benchsuite.reports.verdict import on_the_halves, verdict
from benchsuite.statistics.leaderboard import Leaderboard, Standing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FRAMEWORK = (
    "Baljeet Malhotra and Guohui Lin. A biclustering based classification framework for cancer "
    "diagnosis and prognosis. Department of Computing Science, University of Alberta, Edmonton; "
    "undated manuscript."
)
_MOST_WITH_SPREADS = 10  # conditions; beyond that, a spread is shown under the pointer
_ROOM_FOR_METHODS = 200  # parts of the page that show one method on one dataset


def render(template: str, **values: object) -> str:
    """Fill a template."""
    return _environment().get_template(template).render(**values)


def with_figures(
    text: Callable[[Mapping[str, Markup]], str],
    figures: Mapping[str, Callable[[], "Figure"]],
    jobs: int | None = None,
) -> tuple[str, dict[str, str]]:
    """Make a page's text while its figures are drawn. Gives the page, and each figure's SVG.

    `text` is given a placeholder for each figure, which no user's text can look like.
    """
    from benchsuite.reports.figures.style import inline_svg

    def drawn(name: str) -> str:
        return inline_svg(figures[name]())

    placeholders = {name: Markup(f"<!--figure {i}-->") for i, name in enumerate(figures)}
    tasks = [partial(text, placeholders), *(partial(drawn, name) for name in figures)]
    page, *svgs = on_all_cores(tasks, jobs)
    page = re.sub(r"<!--figure (\d+)-->", lambda found: svgs[int(found[1])], page)
    return page, dict(zip(figures, svgs, strict=True))


def report(leaderboard: Leaderboard, jobs: int | None) -> str:
    """Make report.html. Its text and its figures share `jobs` cores."""
    from benchsuite.reports.figures.gallery import Gallery

    gallery = Gallery(leaderboard)

    def text(placeholders: Mapping[str, Markup]) -> str:
        return render(
            "report.html",
            placeholders=placeholders,
            leaderboard=leaderboard,
            manifest=leaderboard.run.manifest,
            script=wording.script(leaderboard.run.manifest),
            verdict=verdict(leaderboard),
            halves=on_the_halves(leaderboard),
            main_table=_main_table(leaderboard),
            gallery=gallery,
            protocol=_in_words(leaderboard.protocol),
            citations=_citations(leaderboard),
            failures={
                run_tables.failure_id(leaderboard, result.dataset, result.method): result
                for result in leaderboard.results
                if result.failure
            },
            places=[
                table
                for standing in leaderboard.highlighted
                if (table := run_tables.places(leaderboard, standing))
            ],
            described={
                first: leaderboard.short_names[condition]
                for condition, (first, *_) in leaderboard.conditions.items()
                if first in leaderboard.run.datasets
            },
            detailed=partial(_detailed, leaderboard, gallery.heatmaps),
            run_tables=run_tables,
            dataset_tables=dataset_tables,
            Counter=Counter,
        )

    return with_figures(text, {each.name: each.draw for each in gallery.on_the_page}, jobs)[0]


def notebook(leaderboard: Leaderboard) -> str:
    """Make the verdict and the leaderboard, for Jupyter."""
    return render(
        "notebook.html", verdict=verdict(leaderboard), main_table=_main_table(leaderboard)
    )


def own_citation() -> str:
    """Say how to cite benchsuite itself."""
    return (
        f"benchsuite, version {version('benchsuite')}: a benchmark that judges biclustering "
        "algorithms by how well they classify held-out patients. Python software."
    )


def _main_table(leaderboard: Leaderboard) -> Table:
    """Make the leaderboard with the summary first, in sight however many datasets follow."""
    shown = [
        *run_tables.summary(leaderboard),
        *run_tables.against_subject(leaderboard),
        *run_tables.ranking_columns(leaderboard),
    ]
    table = run_tables.leaderboard_table(leaderboard, shown)
    if len(leaderboard.conditions) > _MOST_WITH_SPREADS:
        for line in table.lines:
            line[:] = [c._replace(aside="", hint=f"{c.aside} {c.hint}".strip()) for c in line]
        table.notes = [note for note in table.notes if not note.startswith("±")]
    return table


def _detailed(
    leaderboard: Leaderboard, drawn: Collection[tuple[str, str]], dataset: str
) -> list[Standing]:
    """List the methods that get a part of a dataset's section: all, unless there are very many."""
    scored = [s for s in leaderboard.scores_on(dataset) if s.kind != "majority"]
    if len(leaderboard.conditions) * len(scored) <= _ROOM_FOR_METHODS:
        return scored
    chief = [*leaderboard.highlighted, *list(leaderboard.rivals_on(dataset))[:1]]
    return [s for s in scored if s in chief or (dataset, s.method) in drawn]


def _in_words(protocol: Protocol) -> str:
    split = f"{protocol.leave_one_out} leave-one-out"
    if protocol.has_test_set:
        split = "an external test set"
    elif protocol.folds:
        split = f"{protocol.folds} folds x {protocol.repeats}"
    rule = f" by {protocol.features}" if protocol.scope == "cohort" else ""
    steps = f", preprocessing: {', '.join(protocol.preprocess)}" if protocol.preprocess else ""
    return f"{protocol.scope} scope{rule}, {split}{steps}"


def _citations(leaderboard: Leaderboard) -> dict[str, list[str]]:
    """Give each citation once, with the plugins and datasets that it is for."""
    run = leaderboard.run
    of_data = ((name, dataset.citation) for name, dataset in run.datasets.items())
    names = {own_citation(): ["this report"], _FRAMEWORK: ["the evaluation"]}
    for name, citation in (*run.manifest.citations.items(), *of_data):
        if citation:
            names.setdefault(citation, []).append(name)
    return names


def _breakable(heading: str) -> Markup:
    """Let a heading break after an underscore or a bracket, which keeps its column narrow."""
    return Markup("<wbr>").join(re.split(r"(?<=_)|(?<=\w\()", heading))


def _data_url(text: str, media_type: str) -> Markup:
    return Markup(f"data:{media_type};charset=utf-8;base64,{b64encode(text.encode()).decode()}")


def _tint(shade: float) -> str:
    """Give a colour from vermilion at -1 to blue at 1, pale enough to carry dark text."""
    return f"{'#0072b2' if shade > 0 else '#d55e00'}{round(130 * min(abs(shade), 1)):02x}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("benchsuite.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        breakable=_breakable,
        counted=wording.counted,
        p_clause=wording.p_clause,
        slug=escaping.slug,
        data_url=_data_url,
        tint=_tint,
    )
    return environment
