"""What `benchsuite.run` returns."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from benchsuite.core.errors import InputError
from benchsuite.core.files import new_folder
from benchsuite.core.records import MethodResult, Run
from benchsuite.reports import export, frames, text
from benchsuite.statistics.leaderboard import Leaderboard
from benchsuite.statistics.measures import require_rankable
from benchsuite.storage import folder as store

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame, Series


class Results:
    """A run's scores, tests, genes and figures, each worked out when it is first asked for.

    `print(results)` shows the leaderboard. Accuracies are fractions, averaged over seeds.

    `rank_by` names the column of `scores` that orders the methods, in place of the run's own.
    The verdict is about `own_methods`, if any are named. `repeat_command` holds the commands that
    make this report from results folders. All three are kept by `save`.

    >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
    >>> results.scores.set_index("method").loc["majority", "accuracy"].round(3).item()
    0.653
    """

    def __init__(
        self,
        run: Run,
        rank_by: str | None = None,
        own_methods: Iterable[str] = (),
        repeat_command: str | None = None,
    ) -> None:
        given = {"own_methods": list(own_methods), "report_command": repeat_command}
        manifest = replace(
            run.manifest,
            rank_by=rank_by or run.manifest.rank_by,
            configuration=run.manifest.configuration | {k: v for k, v in given.items() if v},
        )
        self.run = replace(run, manifest=manifest)
        if rank_by:
            require_rankable(rank_by, manifest.measures)
            if not self._leaderboard.measured(rank_by):
                raise InputError(
                    f"Cannot rank by {rank_by!r}: no method has a value of it in these results."
                )

    @cached_property
    def _leaderboard(self) -> Leaderboard:
        return Leaderboard(self.run)

    @cached_property
    def scores(self) -> "DataFrame":
        """One line per dataset and method."""
        return frames.scores(self._leaderboard)

    @cached_property
    def predictions(self) -> "DataFrame":
        """One line per dataset, method, seed and sample."""
        return frames.predictions(self._leaderboard)

    @cached_property
    def genes(self) -> "DataFrame":
        """The genes that each method used, with the share of folds that used them."""
        return frames.genes(self._leaderboard, self._leaderboard.results)

    @cached_property
    def biclusters(self) -> "DataFrame":
        """One line per gene and per sample of each bicluster."""
        return frames.biclusters(self._leaderboard, self._leaderboard.results)

    @property
    def failed(self) -> list[MethodResult]:
        """The results that failed or timed out; each one's `failure` says why."""
        return [result for result in self.run.results if result.failure]

    def leaderboard(self) -> "DataFrame":
        """Tabulate methods by datasets in the measure that ranks, in the order that `print` shows.

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> list(results.leaderboard().columns[:3])
        ['leukemia-small', 'mean_accuracy', 'mean_rank']
        """
        frame = frames.standings(self._leaderboard)
        # By position, since a dataset may be called "method" too.
        return frame.iloc[:, 1:].set_index(frame.iloc[:, 0])

    def confusion(self, dataset: str, method: str) -> "DataFrame":
        """Count samples per seed, truth by prediction. Abstentions are in a column named "".

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> results.confusion("leukemia-small", "majority").loc["AML"].to_dict()
        {'ALL': 25.0, 'AML': 0.0}
        """
        from pandas import DataFrame

        counts = self._leaderboard.score(dataset, method).confusion
        frame = DataFrame.from_dict(counts, orient="index")
        return frame.rename_axis(index="truth", columns="predicted")

    def recall(self, dataset: str, method: str) -> "Series":
        """Give the share of each class's samples that was predicted correctly.

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> results.recall("leukemia-small", "majority").to_dict()
        {'ALL': 1.0, 'AML': 0.0}
        """
        from pandas import Series

        shares = self._leaderboard.score(dataset, method).recall
        return Series(shares, name="recall").rename_axis("truth")

    def mcnemar(self, dataset: str) -> "DataFrame":
        """Test every pair of methods on one dataset by McNemar's test, in the protocol's score.

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> list(results.mcnemar("leukemia-small").columns)
        ['method', 'other', 'difference', 'p', 'p_holm']
        """
        return frames.pairs(self._leaderboard.mcnemar(dataset))

    def wilcoxon(self) -> "DataFrame":
        """Test every pair of ranked methods across datasets, by the signed-rank test.

        >>> results = benchsuite.load_results("reference")
        >>> pairs = results.wilcoxon().set_index(["method", "other"])
        >>> bool(pairs.loc[("s2n-knn", "majority"), "difference"] > 0)
        True
        """
        return frames.pairs(self._leaderboard.wilcoxon)

    def friedman(self) -> tuple[float, float] | None:
        """Give Friedman's statistic and p, or None without 3 ranked methods and 2 datasets.

        >>> results = benchsuite.load_results("reference")
        >>> statistic, p = results.friedman()
        >>> p < 0.05
        True
        """
        return self._leaderboard.friedman

    @cached_property
    def figures(self) -> "Mapping[str, Figure]":
        """The report's figures and every heat map, by name, as matplotlib figures."""
        from benchsuite.reports.figures.gallery import Gallery

        return Gallery(self._leaderboard)

    def render(self, format: str = "text") -> str:
        """Write the leaderboard as text, markdown, latex, csv or json.

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> results.render("csv").split(",")[:3]
        ['method', 'leukemia-small', 'mean_accuracy']
        """
        return text.render(self._leaderboard, format)

    def save(self, folder: str | Path) -> None:
        """Write a new results folder, as a run with `out` does.

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> results.save("saved")
        >>> benchsuite.load_results("saved").scores.equals(results.scores)
        True
        """
        store.require_unused(Path(folder))
        with new_folder(Path(folder)) as partial:
            export.write_reports(self._leaderboard, partial, jobs=None, with_records=True)

    def write_reports(self, folder: str | Path, jobs: int | None = None) -> None:
        """Write predictions.csv, scores.csv and report.html, in place of any that are there.

        `jobs` is the most processes to use; by default, one for each core.

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> results.write_reports(".")
        >>> sorted(path.name for path in Path().iterdir())
        ['predictions.csv', 'report.html', 'scores.csv']
        """
        export.write_reports(self._leaderboard, Path(folder), jobs)

    def export(self, folder: str | Path) -> None:
        """Write figures (SVG, PDF, PNG) and gene sets (CSV, GMT) to a new folder.

        >>> results = benchsuite.load_results("reference", datasets="leukemia-small")
        >>> results.export("exported")
        >>> sorted(path.name for path in Path("exported/figures").glob("lift.*"))
        ['lift.pdf', 'lift.png', 'lift.svg']
        """
        export.export(self._leaderboard, Path(folder))

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        from benchsuite.reports import html

        return html.notebook(self._leaderboard)
