"""What a discovery says, from its tables alone: as a page, in a terminal and in a notebook."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from pandas import DataFrame, concat, isna

from benchsuite.core.arrays import Mask
from benchsuite.core.errors import clipped, visible
from benchsuite.discovery.associations import NO_DIFFERENCE, clear_tests
from benchsuite.discovery.folder import FIGURES, REPORT, Tables
from benchsuite.discovery.replication import FEWEST_PATIENTS
from benchsuite.discovery.search import correlations
from benchsuite.discovery.subtypes import STRUCTURE_LEVEL
from benchsuite.pathways.enrichment import SIGNIFICANT
from benchsuite.reports.escaping import label
from benchsuite.reports.html import own_citation, render, with_figures
from benchsuite.reports.table import Cell, Column, Table, number
from benchsuite.reports.wording import counted, series, with_symbol

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DESCRIBED = 20  # biclusters with a section of the page
MOST_GENES_DRAWN = 40  # of a bicluster
_MOST_LISTED = 20  # new samples that get a line each
_STABLE = 0.7  # which the biclusters of mere noise can reach
_SURE = 0.8  # a confidence
_APART = 0.25  # a silhouette
_TWINS = 0.7  # the least correlation of two biclusters' memberships that the page points out
_FEWEST_DONORS = 3  # of a bicluster, where patients have many samples each
_SEX_GENES = {"XIST", "RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "USP9Y", "UTY", "ZFY", "TXLNGY"}
_RATE = "The false discovery rate"


def as_text(tables: Tables) -> str:
    """Give the answers and the overviews, for a terminal."""
    summary = _Summary(tables, is_narrow=True)
    answers = [
        fill(visible(f"{topic}: {text}"), 100, subsequent_indent="    ")
        for topic, text in summary.answers().items()
    ]
    overviews = [table.plain_text() for table in summary.overviews()]
    return "\n\n".join([visible(summary.headline()), "\n".join(answers), *overviews]).strip()


def for_notebook(tables: Tables) -> str:
    """Give the same as HTML."""
    return render("discovery/notebook.html", summary=_Summary(tables))


def pictures(tables: Tables, drawings: Mapping[str, Callable[[], "Figure"]]) -> dict[str, bytes]:
    """Make the page, and an SVG of each figure, by their paths in the folder."""

    def text(placeholders: Mapping[str, str]) -> str:
        return render(
            "discovery/report.html",
            summary=_Summary(tables),
            tables=tables,
            about=tables.about,
            figures=placeholders,
            citations=[own_citation(), *tables.about.citations],
            most_drawn=MOST_GENES_DRAWN,
        )

    page, svgs = with_figures(text, drawings)
    texts = {REPORT: page} | {f"{FIGURES}/{name}.svg": svg for name, svg in svgs.items()}
    return {path: text.encode(errors="backslashreplace") for path, text in texts.items()}


class _Group:
    """One bicluster or subtype, as `kind` says, and its rows of each table."""

    def __init__(self, tables: Tables, kind: str, number: int, inside: Mask) -> None:
        self.kind, self.number, self.inside, self.name = kind, number, inside, f"{kind} {number}"
        is_subtype = kind == "subtype"
        self.anchor = f"{kind}-{number}" if is_subtype or number <= MOST_DESCRIBED else ""
        self.link = Cell(str(number), number, link=self.anchor)
        self.associations = self.rows(
            tables.subtype_associations if is_subtype else tables.associations
        )
        self.ranked_genes = self.rows(tables.subtype_genes if is_subtype else tables.ranked_genes)
        self.pathways = self.rows(tables.subtype_pathways if is_subtype else tables.pathways)
        self.survival = self.rows(tables.subtype_survival if is_subtype else tables.survival)

    def rows(self, table: DataFrame) -> DataFrame:
        """Keep its own rows of a table, which may have no columns."""
        return table[table[self.kind] == self.number] if self.kind in table else table

    def best_column(self, is_batch: bool) -> Cell | None:
        """Name the batch or the other column that it goes with most clearly, if any."""
        tests = clear_tests(self.associations[self.associations.is_batch == is_batch])
        if tests.empty:
            return None
        test = tests.iloc[0]
        text = test.level if is_batch else f"{test.column}: {test.level}"
        return Cell(label(text, 36), aside=f"({test.effect:.2f})", hint=f"q = {test.q:.2g}")

    def best_pathway(self, most: int) -> Cell:
        """Name the most enriched gene set, and say which way its genes go."""
        if self.pathways.empty or self.pathways.q.iloc[0] >= SIGNIFICANT:
            return Cell("none")
        test = self.pathways.iloc[0]
        return Cell(f"{test.direction}: {clipped(test.gene_set, most)}", hint=f"q = {test.q:.2g}")

    @cached_property
    def differing(self) -> DataFrame:
        """Those of its ranked genes that are up or down."""
        return self.ranked_genes[self.ranked_genes.direction != ""]

    def markers(self, direction: str, most: int) -> list[str]:
        """Name the genes that differ most in one direction. A gene's probes count once."""
        if self.ranked_genes.empty:
            return []
        genes = self.differing[self.differing.direction == direction]
        best = genes if direction == "up" else genes[::-1]
        return list(best.symbol.where(best.symbol != "", best.gene).unique()[:most])

    @property
    def follows_sex(self) -> bool:
        """Whether several of its best markers are XIST or genes of the Y chromosome."""
        markers = {name.upper() for way in ("up", "down") for name in self.markers(way, 5)}
        return len(markers & _SEX_GENES) >= 3

    @cached_property
    def outlook(self) -> str:
        """How its members fare: "Worse", "Better", or "" without a clear difference."""
        test = next(self.survival.itertuples())
        if isna(test.q) or test.q >= SIGNIFICANT:
            return ""
        excess = test.hazard_ratio - 1
        if isna(excess):  # one side alone has events
            excess = test.member_events / test.events - test.n_members / test.n
        return "Worse" if excess > 0 else "Better"

    def hazard(self, prefix: str = "") -> Cell:
        """Give the hazard ratio with its interval, shaded if it is significant."""
        ratio, low, high, q = (
            self.survival[prefix + name].iloc[0] for name in ("hazard_ratio", "low", "high", "q")
        )
        if isna(ratio):
            return Cell()
        interval, parts = f"({low:.2f} to {high:.2f})", {"low": low, "high": high}
        cell = Cell(f"{ratio:.2f}", ratio, aside=interval, parts=parts)
        if q < SIGNIFICANT:
            return cell._replace(marks="*", shade=-0.4 if ratio > 1 else 0.4)
        return cell

    def column_table(self) -> Table:
        """Lay out its test against each column."""
        columns = [
            Column("Column", is_text=True),
            Column("Members are", is_text=True),
            Column("Members", "The share that has this value, or the median of a number."),
            Column("Others"),
            Column("Correlation"),
            Column("q", f"{_RATE}, over all {self.kind}s and columns."),
            Column("Counts", "How many of the patients with each value are members.", True),
        ]
        lines = []
        for test in self.associations.itertuples():
            is_clear = test.q < SIGNIFICANT
            figures = [number(test.inside, ".4g"), number(test.outside, ".4g")]
            if test.kind == "categorical":
                shares = (test.inside, test.outside) if is_clear else (None, None)
                figures = [number(share, ".0%") for share in shares]
            is_unnamed_batch = test.is_batch and test.column != "batch"
            lines.append(
                [
                    Cell(test.column, aside="(batch)" if is_unnamed_batch else ""),
                    Cell(test.level if is_clear else NO_DIFFERENCE),
                    *figures,
                    number(test.effect, ".2f"),
                    _q(test.q),
                    Cell(test.counts or f"{test.n:,} patients"),
                ]
            )
        return Table(f"Columns of {self.name}", columns, {"": lines}, is_searchable=len(lines) > 15)

    def pathway_table(self) -> Table:
        """Lay out its significant gene sets, those of the genes that are up first."""
        columns = [
            Column("Gene set", is_text=True),
            Column("Overlap", "Its genes that differ in this direction."),
            Column("Set size", "Its genes that were measured."),
            Column("q", f"{_RATE}, over all gene sets."),
            Column("Genes", is_text=True),
        ]
        groups: dict[str, list[list[Cell]]] = {}
        enriched = [test for test in self.pathways.itertuples() if test.q < SIGNIFICANT]
        for test in sorted(enriched, key=lambda test: test.direction == "down"):
            sizes = number(test.overlap, ","), number(test.set_size, ",")
            line = [Cell(test.gene_set), *sizes, _q(test.q), Cell(test.genes.replace(";", ", "))]
            groups.setdefault(f"Genes that are {test.direction}", []).append(line)
        return Table(f"Pathways of {self.name}", columns, groups, most_shown=8)


class _Summary:
    """Everything that the templates show. `is_narrow` shortens the overviews, for a terminal."""

    def __init__(self, tables: Tables, is_narrow: bool = False) -> None:
        self.tables, self.about, self.is_narrow = tables, tables.about, is_narrow
        n_samples, n_subtypes = len(tables.subtypes), tables.subtype_biclusters.subtype.nunique()
        self.noun = "patient" if self.about.n_patients == n_samples else "sample"
        self.members: Mask = tables.samples.member.to_numpy(dtype=bool).reshape(-1, n_samples)
        self.biclusters = [
            _Group(tables, "bicluster", n, inside) for n, inside in enumerate(self.members, 1)
        ]
        self.subtypes = []  # none if the cohort is of one kind
        if n_subtypes > 1:
            for n in range(1, n_subtypes + 1):
                inside = tables.subtypes.subtype.to_numpy() == n
                self.subtypes.append(_Group(tables, "subtype", n, inside))
        self.groups = [*self.subtypes, *self.biclusters]
        self.described = self.biclusters[:MOST_DESCRIBED]
        self.verdicts = [_verdict(test) for test in tables.replication.itertuples()]

    def headline(self) -> str:
        """Say in one sentence what was found, or applied."""
        about, count = self.about, len(self.biclusters)
        cohort = f"the {counted(len(self.tables.subtypes), 'sample')} of {about.cohort}"
        found = counted(count, "bicluster") if count else "no bicluster"
        kinds = counted(len(self.subtypes) or 1, "subtype")
        if about.discovered_in:
            return f"The {found} and {kinds} of {about.discovered_in}, applied to {cohort}."
        return f"{about.method} found {found} and {kinds} in {cohort}."

    def answers(self) -> dict[str, str]:
        """Answer what a reader asks first, by topic."""
        shown = counted(self.about.n_shown, "gene")
        answers = {
            "Replication": self._replication(),
            "Subtypes": self._kinds(),
            "In none": self._in_none(),
            "Survival": self._survival(),
            "Weak": self._weak(),
            "Batch": self._batch(),
            "Sex": self._sex(),
            "Genes": "" if self.about.discovered_in else f"The method was shown {shown}.",
            "Take care": " ".join(self.about.warnings),
        }
        return {topic: text for topic, text in answers.items() if text}

    def _kinds(self) -> str:
        about, p = self.about, self.about.structure_p
        if self.subtypes:
            sizes = series([f"{group.inside.sum():,}" for group in self.subtypes])
            text = f"{len(self.subtypes)} kinds, of {sizes} {self.noun}s."
            if about.discovered_in:
                return text
            source = "as you asked" if about.is_count_given else "from the data"
            return f"{text} The number was chosen {source}."
        if about.is_count_given or about.discovered_in:
            return "One."
        if p is None:
            return "One. No set of genes sets a group of patients apart from the others."
        if p > STRUCTURE_LEVEL:
            return (
                f"One. The patients vary by degrees, with no clear sign of groups (p = {p:.2g}). "
                "To split them anyway, give --subtypes a number."
            )
        return "One. Every way to split the patients leaves a group too small to be a subtype."

    def _in_none(self) -> str:
        if not self.biclusters:
            return ""
        n_samples, n_outside = self.members.shape[1], int((~self.members.any(axis=0)).sum())
        text = f"{n_outside:,} of {counted(n_samples, self.noun)} in no bicluster"
        if self.subtypes:
            n_unsure = (self.tables.subtypes.confidence < _SURE).sum()
            text += f", and {n_unsure:,} between subtypes (confidence under {_SURE})"
        return f"{text}."

    def _replication(self) -> str:
        if not self.verdicts:
            return ""
        if self.about.n_patients < FEWEST_PATIENTS:
            return f"Not tested, which takes {FEWEST_PATIENTS} patients."
        n_replicated = sum(verdict.startswith("yes") for verdict in self.verdicts)
        sentences = [f"{n_replicated} of {counted(len(self.verdicts), 'bicluster')} replicated."]
        for verdict, lead in (
            ("yes, as a gradient", "As a gradient, with no sign of two groups"),
            ("no", "Not replicated"),
            ("not tested", "Not tested, for want of genes"),
        ):
            if numbers := [str(n) for n, own in enumerate(self.verdicts, 1) if own == verdict]:
                sentences.append(f"{lead}: {series(numbers, 60)}.")
        return " ".join(sentences)

    def _survival(self) -> str:
        tests, columns = self.tables.survival, self.about.follow_up
        if tests.empty:
            return ""
        if tests.p.isna().all() and self.tables.subtype_survival.p.isna().all():
            return f"Too few patients or events to test ({columns})."
        sentences = []
        p, q = self.tables.subtype_survival[["overall_p", "overall_q"]].iloc[0]
        if not isna(q):
            verdict = "differ" if q < SIGNIFICANT else "show no clear difference"
            sentences.append(f"The subtypes {verdict} (p = {p:.2g}, q = {q:.2g}).")
        for word in ("Worse", "Better"):
            if groups := [group for group in self.groups if group.outlook == word]:
                sentences.append(f"{word} in {_named(groups)}.")
        if not (tests.q < SIGNIFICANT).any():
            sentences.append("No bicluster shows a clear difference.")
        if adjusted_for := series(self.about.adjusted_for):
            left = [g for g in self.groups if (g.survival.adjusted_q < SIGNIFICANT).any()]
            verdict = f"clear in {_named(left)}" if left else "no clear difference"
            sentences.append(f"Adjusted for {adjusted_for}: {verdict}.")
        return " ".join([*sentences, f"Read from {columns}."])

    def _weak(self) -> str:
        about, table, sentences = self.about, self.tables.biclusters, []
        if about.discovered_in:
            return self._unsupported_subtypes()
        if not self.biclusters:
            return ""
        if self.subtypes:
            choice = self.tables.subtype_choice
            if (about.structure_p or 0) > STRUCTURE_LEVEL:
                sentences.append("The subtypes: the cohort shows no sign of groups.")
            elif (choice.silhouette[choice.chosen] < _APART).any():
                sentences.append("The subtypes merge into each other.")
        reasons = {
            f"a stability under {_STABLE}": table.stability < _STABLE,
            f"under {_FEWEST_DONORS} patients": table.n_patients < _FEWEST_DONORS,
            "every sample": table.n_samples == self.members.shape[1],
        }
        for reason, applies in reasons.items():
            if groups := [self.biclusters[i] for i in np.flatnonzero(applies)]:
                sentences.append(f"{_named(groups).capitalize()}, with {reason}.")
        if table.stability.isna().all():
            sentences.append("Stability was not measured.")
        return " ".join(sentences) or f"None. Each bicluster has a stability of {_STABLE} or more."

    def _unsupported_subtypes(self) -> str:
        tests, roles = self.tables.replication, self.tables.subtype_biclusters
        defining = roles[roles.role != ""]
        has_failed = defining.bicluster.isin(tests.bicluster[tests.q >= SIGNIFICANT])
        all_failed = has_failed.groupby(defining.subtype).all()
        groups = [group for group in self.subtypes if all_failed.get(group.number, False)]
        if not groups:
            return ""
        return f"{_named(groups).capitalize()}, defined only by biclusters that did not replicate."

    def _batch(self) -> str:
        if not self.biclusters:
            return ""
        if not self.tables.associations.is_batch.any():
            return "Not checked, since no column tells batches apart."
        groups = [group for group in self.groups if group.best_column(is_batch=True)]
        if not groups:
            return "Nothing goes with the batch."
        return (
            f"{_named(groups).capitalize()} {'go' if len(groups) > 1 else 'goes'} with the batch, "
            "and may be technical. See whether the step remove-batch changes the result."
        )

    def _sex(self) -> str:
        groups = [group for group in [*self.subtypes, *self.described] if group.follows_sex]
        if not groups:
            return ""
        return (
            f"XIST or Y genes mark {_named(groups)}, which may only tell women from men. To look "
            "past that, leave those genes out of the data."
        )

    def overviews(self) -> list[Table]:
        """Lay out the subtypes and the biclusters, after the samples if they are few and new."""
        tables = [self._subtype_table(), self.bicluster_table()]
        if self.about.discovered_in and len(self.tables.subtypes) <= _MOST_LISTED:
            tables.insert(0, self._sample_table())
        return [table for table in tables if table.lines]

    def _sample_table(self) -> Table:
        table = self.tables.subtypes
        cells = {
            Column("Sample", is_text=True): [*map(Cell, table["sample"])],
            Column("Subtype"): _numbers(table.subtype),
            Column("Confidence"): _numbers(table.confidence, ".2f"),
            Column("Biclusters", is_text=True): [
                _listed(np.flatnonzero(is_member) + 1) for is_member in self.members.T
            ],
        }
        return _table("Samples", cells)

    def _subtype_table(self) -> Table:
        groups, n_markers = self.subtypes, 3 if self.is_narrow else 5
        meaning = "Those that it is mostly in, or out of, unlike the rest."
        cells = {
            Column("Subtype"): [group.link for group in groups],
            Column(f"{self.noun.capitalize()}s"): _numbers(int(g.inside.sum()) for g in groups),
            Column("Biclusters", meaning, True): [Cell(self.defining(group)) for group in groups],
        }
        if len(self.tables.subtype_genes):
            for direction in ("up",) if self.is_narrow else ("up", "down"):
                column = Column(f"Most {direction}", is_text=True)
                cells[column] = [_listed(group.markers(direction, n_markers)) for group in groups]
        return _table("Subtypes", cells | self._shared_cells(groups))

    def bicluster_table(self) -> Table:
        """Lay out a line for each bicluster."""
        groups, table = self.biclusters, self.tables.biclusters
        cells = {
            Column("Bicluster"): [group.link for group in groups],
            Column("Samples"): _numbers(table.n_samples),
            Column("Up", "Its genes that are higher in the members."): _numbers(table.n_up),
            Column("Down", "Those that are lower."): _numbers(table.n_genes - table.n_up),
        }
        if self.about.discovered_in:
            cells[Column("Replicates", is_text=True)] = [*map(Cell, self.verdicts)]
        else:
            meaning = (
                "How well the same patients are found again when a fifth of the cohort is left "
                "out, from 0 to 1. Methods that also split mere noise reach 0.4 to 0.7 there."
            )
            cells[Column("Stability", meaning)] = _numbers(table.stability, ".2f")
        return _table("Biclusters", cells | self._shared_cells(groups))

    def _shared_cells(self, groups: Sequence[_Group]) -> dict[Column, list[Cell]]:
        """Give the columns that both overviews end with, as far as the cohort has them."""
        tests, cells, level = self.tables.associations, {}, f"at q < {SIGNIFICANT}"
        for is_batch, column in (
            (True, Column("Batch", f"The batch that it favours, {level}.", True)),
            (False, Column("Goes with", f"Your best column {level}, and its correlation.", True)),
        ):
            if (tests.is_batch == is_batch).any():
                cells[column] = [group.best_column(is_batch) or Cell("none") for group in groups]
        if self.about.has_gene_sets:
            column = Column("Pathway", f"The most enriched gene set {level}.", True)
            cells[column] = [group.best_pathway(24 if self.is_narrow else 60) for group in groups]
        if len(self.tables.survival):
            meaning = f"Against the other patients, with its 95% interval; * {level}."
            cells[Column("Hazard ratio", meaning)] = [group.hazard() for group in groups]
        return cells

    def survival_table(self) -> Table:
        """Lay out each group's test against the other patients."""
        groups, tests = self.groups, concat(group.survival for group in self.groups)
        names = [Cell(group.name.capitalize(), link=group.anchor) for group in groups]
        ratio = "Against the other patients. Above 1, the event comes sooner."
        cells = {
            Column("Group", is_text=True): names,
            Column("Patients", "Its members whose follow-up is known."): _numbers(tests.n_members),
            Column("Events"): _numbers(tests.member_events),
            Column("Hazard ratio", ratio): [group.hazard() for group in groups],
            Column("p", "Of the log-rank test."): _numbers(tests.p, ".2g"),
            Column("q", f"{_RATE}, over all biclusters and subtypes."): [*map(_q, tests.q)],
        }
        if adjusted_for := series(self.about.adjusted_for):
            column = Column("Adjusted", f"For {adjusted_for}.")
            cells[column] = [group.hazard("adjusted_") for group in groups]
            cells[Column("Its q")] = [*map(_q, tests.adjusted_q)]
        return _table("Survival", cells)

    def replication_table(self) -> Table:
        """Lay out each bicluster's test in the new cohort."""
        tests = self.tables.replication
        coherence = (
            "The median rank correlation of a gene with the others, in the saved directions."
        )
        gradient = "A gradient: the patients' activities fit one bell curve, and not two groups."
        at_first = "In the cohort that it was found in."
        cells = {
            Column("Bicluster"): [group.link for group in self.biclusters],
            Column("Replicates", gradient, True): [*map(Cell, self.verdicts)],
            Column("Genes found"): [
                Cell(f"{test.genes_found:,}", test.genes_found, aside=f"of {test.n_genes:,}")
                for test in tests.itertuples()
            ],
            Column("Coherence", coherence): _numbers(tests.coherence, ".2f"),
            Column("Of random genes"): _numbers(tests.random_coherence, "z.2f"),
            Column("q", f"{_RATE}, over all biclusters."): [*map(_q, tests.q)],
            Column("Members"): _numbers(tests.share, ".0%"),
            Column("At first", at_first): _numbers(tests.first_share, ".0%"),
        }
        return _table("Replication", cells)

    def gene_table(self, group: _Group) -> Table:
        """Lay out every gene of a bicluster."""
        genes = group.rows(self.tables.genes)
        cohort = self.about.discovered_in or self.about.cohort
        effect = f"The members' mean minus the others' in {cohort}, in standard deviations."
        cells = {
            Column("Gene", is_text=True): [*map(Cell, map(with_symbol, genes.gene, genes.symbol))],
            Column("Direction", is_text=True): [*map(Cell, genes.direction)],
            Column("Effect", effect): _numbers(genes.effect, "+.2f"),
        }
        return Table.of(f"Genes of {group.name}", cells, is_searchable=len(genes) > 0)

    def defining(self, subtype: _Group) -> str:
        """Say which biclusters a subtype is in, and which it is out of."""
        roles = subtype.rows(self.tables.subtype_biclusters)
        parts = [
            f"{lead} {', '.join(map(str, roles.bicluster[roles.role == role]))}"
            for role, lead in (("in", "in"), ("out", "out of"))
            if (roles.role == role).any()
        ]
        return "; ".join(parts) or "none"

    def sentences(self, group: _Group) -> dict[str, str]:
        """Describe one group, by topic."""
        said = {}
        if group.kind == "subtype":
            said["Biclusters"] = self.defining(group).capitalize()
        else:
            row = self.tables.biclusters.iloc[group.number - 1]
            likeness = correlations(group.inside[None], self.members[: group.number - 1])[0]
            if group.inside.all() and not self.about.discovered_in:
                said["Take care"] = "It holds every sample, so it is no subgroup."
            if (likeness >= _TWINS).any():
                said["Overlap"] = (
                    f"It splits the samples as bicluster {likeness.argmax() + 1} does."
                )
            if not isna(row.stability):
                said["Stability"] = (
                    f"{row.stability:.2f}, and {row.gene_stability:.2f} for its genes"
                )
        if batch := group.best_column(is_batch=True):
            said["Batch"] = (
                f"It favours {batch.text}. Whatever else it goes with may be due to that."
            )
        for direction in ("up", "down"):
            if markers := ", ".join(group.markers(direction, 12)):
                count = counted(int((group.differing.direction == direction).sum()), "gene")
                is_whole = not self.about.discovered_in  # a model keeps only the first few
                said[direction.capitalize()] = f"{count}, led by {markers}" if is_whole else markers
        if self.about.has_gene_sets and not group.pathway_table().lines:
            said["Pathways"] = f"No gene set is enriched at q < {SIGNIFICANT}."
        return said

    def sample_names(self, group: _Group) -> list[str]:
        """List a group's samples, the surest or the most active first."""
        strengths = self.tables.subtypes.confidence.to_numpy()
        if group.kind == "bicluster":
            strengths = group.rows(self.tables.samples).activity.to_numpy()
        order = np.argsort(-strengths, kind="stable")
        return list(self.tables.subtypes["sample"].to_numpy()[order[group.inside[order]]])

    def look_up(self) -> dict[str, Any]:
        """Give what the page's search field needs: every sample, and every gene."""
        tables, own = self.tables, self.tables.genes.groupby("gene").bicluster.agg(list).to_dict()
        listed = tables.genes, tables.ranked_genes, tables.subtype_genes
        genes = concat(t[["gene", "symbol"]] for t in listed if "gene" in t).drop_duplicates("gene")
        effects = {}
        for group in [*self.subtypes, *self.described]:
            if len(group.ranked_genes) and not tables.about.discovered_in:
                by_gene = group.differing.drop_duplicates("gene").set_index("gene").effect
                tenths = (10 * by_gene.reindex(genes.gene).fillna(0)).round().astype(int)
                effects[group.name] = tenths.tolist()
        return {
            "samples": tables.subtypes["sample"].tolist(),
            "subtypes": tables.subtypes.subtype.tolist(),
            "confidences": tables.subtypes.confidence.round(2).tolist(),
            "sampleBiclusters": [(np.flatnonzero(row) + 1).tolist() for row in self.members.T],
            "genes": [*map(with_symbol, genes.gene, genes.symbol)],
            "geneBiclusters": [own.get(gene, []) for gene in genes.gene],
            "tenthsOfEffects": list(effects.items()),
        }


def _named(groups: Sequence[_Group]) -> str:
    """Name some groups, as in "subtype 2, and biclusters 1 and 3"."""
    parts = []
    for kind in ("subtype", "bicluster"):
        if numbers := [str(group.number) for group in groups if group.kind == kind]:
            parts.append(f"{kind}{'s' if len(numbers) > 1 else ''} {series(numbers, 60)}")
    return ", and ".join(parts)


def _verdict(test: Any) -> str:
    if isna(test.q):
        return "not tested"
    if test.q >= SIGNIFICANT:
        return "no"
    return "yes" if test.gradient_q < SIGNIFICANT else "yes, as a gradient"


def _table(title: str, cells: Mapping[Column, Sequence[Cell]]) -> Table:
    """Make a table from its columns. A long one gets a search field."""
    return Table.of(title, cells, is_searchable=any(len(own) > 40 for own in cells.values()))


def _numbers(values: Iterable[float], spec: str = ",") -> list[Cell]:
    return [number(value, spec) for value in values]


def _listed(items: Iterable[object]) -> Cell:
    return Cell(", ".join(map(str, items)) or "none")


def _q(q: float) -> Cell:
    return Cell() if isna(q) else Cell(f"{q:.2g}", q, shade=0.4 if q < SIGNIFICANT else 0.0)
