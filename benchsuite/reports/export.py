"""Writing a run's page, tables and pictures to disk."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchsuite.core.errors import InputError
from benchsuite.core.files import new_folder, write_atomically
from benchsuite.core.processes import on_all_cores
from benchsuite.core.records import MethodResult
from benchsuite.reports import escaping, frames
from benchsuite.statistics.leaderboard import Leaderboard
from benchsuite.storage import folder as store


def write_reports(
    leaderboard: Leaderboard, folder: Path, jobs: int | None, *, with_records: bool = False
) -> None:
    """Write report.html, predictions.csv and scores.csv, and if asked the records behind them."""

    def page() -> str:
        from benchsuite.reports import html

        return html.report(leaderboard, jobs)

    def write_the_rest() -> str:
        if with_records:
            store.create(folder, leaderboard.run)
        write_atomically(folder / "predictions.csv", frames.predictions_csv(leaderboard))
        scores = escaping.csv_text(frames.scores(leaderboard))
        write_atomically(folder / "scores.csv", scores.encode())
        return ""

    text, _ = on_all_cores([page, write_the_rest], jobs)
    write_atomically(folder / "report.html", text.encode())


def export(leaderboard: Leaderboard, folder: Path) -> None:
    """Write the figures, and each method's genes and biclusters, to a new folder."""
    require_unused_for_export(folder)
    files = [*_figure_files(leaderboard), *_gene_files(leaderboard)]
    with new_folder(folder) as aside:
        for name, data in files:
            write_atomically(aside / name, data)


def require_unused_for_export(folder: Path) -> None:
    """Refuse a folder that holds anything."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{str(folder)!r} is in use, and files are never overwritten. Choose another --export."
        )


def _figure_files(leaderboard: Leaderboard) -> list[tuple[str, bytes]]:
    from benchsuite.reports.figures.gallery import Exhibit, Gallery
    from benchsuite.reports.figures.style import FILE_FORMATS, as_bytes

    def files(exhibit: Exhibit) -> list[tuple[str, bytes]]:
        figure = exhibit.draw()
        return [(f"figures/{exhibit.name}.{kind}", as_bytes(figure, kind)) for kind in FILE_FORMATS]

    drawn = on_all_cores([partial(files, exhibit) for exhibit in Gallery(leaderboard).exported])
    return [file for own in drawn for file in own]


def _gene_files(leaderboard: Leaderboard) -> Iterator[tuple[str, bytes]]:
    for method, standing in leaderboard.by_method.items():
        results = list(standing.results.values())
        stem = escaping.file_stem(list(leaderboard.by_method), method)
        for kind, frame_of, sets_of in (
            ("genes", frames.genes, _gene_sets),
            ("biclusters", frames.biclusters, _bicluster_sets),
        ):
            if len(frame := frame_of(leaderboard, results)):
                lines = []
                for result in results:
                    for fields in sets_of(result, leaderboard.run.datasets[result.dataset].genes):
                        lines.append("\t".join(map(escaping.gmt, fields)) + "\n")
                yield f"{kind}/{stem}.csv", escaping.csv_text(frame).encode()
                yield f"{kind}/{stem}.gmt", "".join(lines).encode()


def _gene_sets(result: MethodResult, names: list[str]) -> Iterator[list[str]]:
    """Yield GMT lines: a name, a description, then the genes."""
    shares = list(zip(result.genes, result.gene_shares, strict=True))
    for suffix, least in (("any-fold", 0), ("most-folds", 0.5)):
        if genes := [names[gene] for gene, share in shares if share > least]:
            yield [f"{result.dataset}:{suffix}", result.method, *dict.fromkeys(genes)]


def _bicluster_sets(result: MethodResult, names: list[str]) -> Iterator[list[str]]:
    for number, found in enumerate(result.biclusters, 1):
        if genes := dict.fromkeys(names[gene] for gene in found.genes):
            yield [f"{result.dataset}:{found.label}:{number}", result.method, *genes]
