"""The files and formats: users' text stays text, and odd runs still get a report."""

import csv
import io
import json
import re
import shutil
import subprocess
from base64 import b64decode
from functools import partial
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from benchsuite import InputError, Results
from benchsuite.cli import report
from benchsuite.core.files import write_atomically
from benchsuite.core.processes import on_all_cores
from benchsuite.reports import escaping, run_tables
from benchsuite.reports.table import Cell, Column, Table
from benchsuite.reports.text import FORMATS
from benchsuite.statistics.leaderboard import Leaderboard
from benchsuite.storage import folder as store
from tests.reports.factory import (
    COHORT,
    as_shipped,
    awkward,
    dataset,
    failed,
    field,
    result,
    results,
    simulated,
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    awkward().export(folder)
    awkward().write_reports(folder)
    return folder


def test_no_cell_is_a_formula(folder):
    cells = {cell for path in folder.rglob("*.csv") for line in read_csv(path) for cell in line}
    assert {"-1", "'=1+1", "''quoted", "'@SUM(A1)"} <= cells
    for cell in cells:
        if cell.strip().startswith(tuple("=+-@")):
            assert np.isfinite(float(cell))


def test_csv_reads_back_by_the_documented_rule(folder):
    table = pd.read_csv(folder / "predictions.csv", dtype=str, keep_default_na=False)
    table = table.map(lambda text: text.removeprefix("'"))
    assert table.to_numpy().tolist() == awkward().predictions.astype(str).to_numpy().tolist()


def test_gmt_reads_back(folder):
    run = awkward().run
    first, names = run.results[0], run.datasets[run.results[0].dataset].genes

    def read(kind):
        lines = next(folder.glob(f"{kind}/01-*.gmt")).read_text("utf-8").splitlines()
        assert not any(re.search(r"(^|\t)[=+@-]", line) for line in lines)
        return [[unquote(word) for word in line.split("\t")] for line in lines]

    assert read("genes")[0] == [
        f"{first.dataset}:any-fold",
        first.method,
        *(names[i] for i in first.genes),
    ]
    assert len(read("genes")[1]) - 2 == sum(share > 0.5 for share in first.gene_shares)
    assert [line[2:] for line in read("biclusters")[: len(first.biclusters)]] == [
        [names[i] for i in found.genes] for found in first.biclusters
    ]


def test_exported_files_have_plain_names_and_open(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    assert all(
        re.fullmatch(r"(\w+/)?[\w+-]+\.\w+", p.relative_to(folder).as_posix()) for p in paths
    )
    figures = sorted(folder.glob("figures/*.svg"))
    assert len(figures) == 4 + 7
    assert all(path.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for path in figures)
    assert all(path.with_suffix(".png").read_bytes().startswith(b"\x89PNG") for path in figures)
    words = {text for path in figures for text in ElementTree.parse(path).getroot().itertext()}
    assert {r"$\nonsense{$", "<i>x</i>"} <= words


def test_names_add_no_markup(folder):
    shown = Page((folder / "report.html").read_text("utf-8"))
    assert shown.tags.count("script") == 1
    assert "</pre><i>boom</i>" in "".join(shown.texts)
    markdown = MarkdownIt().enable(["table", "strikethrough"]).render(awkward().render("markdown"))
    for page in (shown, Page(awkward()._repr_html_()), Page(markdown)):
        assert not {"i", "img"} & set(page.tags)
        texts = {text.removesuffix(" (incomplete)") for text in page.texts}
        assert set(awkward().run.manifest.methods) <= texts


def test_latex_by_hand():
    assert escaping.latex(r"[a_b] 5% $\x{&}--# é β") == (
        r"{[}a\_b{]} 5\% \$\textbackslash{}x\{\&\}-{}-\# é $\beta$"
    )


def downloads(folder, ending):
    """By file name, the text behind each of a page's links."""
    page = (folder / "report.html").read_text("utf-8")
    links = re.findall(rf'download="([^"]*)\.{ending}" href="[^,]*,([^"]*)"', page)
    assert len(dict(links)) == len(links)
    return {name: b64decode(data).decode() for name, data in links}


def typeset(tables, folder):
    """The text that pdflatex puts on A4 pages. Nothing may stick out of them."""
    document = rf"\documentclass[a4paper]{{article}}\begin{{document}}{tables}\end{{document}}"
    (folder / "table.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "table.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    assert b"Float too large" not in log
    command = ["pdftotext", "-layout", "table.pdf", "-"]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.decode()


needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="pdflatex or pdftotext is not installed",
)


@needs_latex
def test_awkward_names_compile_without_packages(folder, tmp_path):
    tables = [awkward().render("latex"), *downloads(folder, "tex").values(), escaping.latex("字")]
    assert len(tables) > 10
    text = typeset("\\clearpage".join(tables), tmp_path)
    assert "β" in text
    assert "U+5B57" in text


@needs_latex
def test_large_tables_reach_the_paper_whole_and_unshrunk(tmp_path):
    run = results(*field({f"a-long-study-{i}": (4, 4) for i in range(25)}, 20))
    leaderboard = Leaderboard(run.run)
    tables = run.render("latex") + "\\clearpage" + run_tables.pairs(leaderboard).latex()
    assert not re.search("resizebox|scalebox|tiny|scriptsize", tables)
    leaderboard, _, pairs = typeset(tables, tmp_path).partition("signed-rank test of each pair")
    assert len(re.findall(r"\d\.\d{3} +\S*\d\.\d{3}$", pairs, re.MULTILINE)) == 20 * 19 // 2
    by_dataset = re.findall(r"^ *majority (.*)", leaderboard, re.MULTILINE)
    assert " ".join(by_dataset).split().count("50.0") == 1 + 25


def test_a_download_holds_what_the_page_shows_and_is_named_for_its_dataset(tmp_path):
    run = results(*field({"x": (9, 9), "y": (9, 9)}, 4))
    run.write_reports(tmp_path)
    files = {
        name: pd.read_csv(io.StringIO(text), index_col=0)
        for name, text in downloads(tmp_path, "csv").items()
    }
    score = run.scores.set_index(["dataset", "method"]).loc["y", "msb"]
    shown = files["Methods-by-accuracy"].loc["msb", ["y", "y sd", "y low", "y high"]]
    stored = score[["accuracy", "accuracy_sd", "accuracy_low", "accuracy_high"]]
    assert shown.tolist() == pytest.approx((100 * stored).tolist())
    (lifts,) = (table for name, table in files.items() if name.startswith("Lift-on"))
    assert lifts.loc["msb", "y high"] == pytest.approx(100 * score.lift_high)
    n_genes = run.genes.query("dataset == 'x' and method != 'all-genes'").gene.nunique()
    assert len(files["Genes-chosen-most-often-in-x"]) == n_genes > 10
    assert downloads(tmp_path, "tex")["Genes-chosen-most-often-in-x"].count("\ng") >= n_genes


def test_predictions_csv_is_the_dataframe(tmp_path):
    first, second = dataset("d", "aabb"), dataset("e", "bbcc")
    records = [result(data, method, data.truth) for data in (first, second) for method in "mn"]
    for record in records[::2]:
        record.repeats[0].class_scores = [[0.75, 0.25]] * 4
    run = results([first, second], records)
    run.write_reports(tmp_path)
    expected = run.predictions.to_csv(index=False, lineterminator="\r\n")
    assert (tmp_path / "predictions.csv").read_bytes().decode() == expected


def test_the_page_is_the_same_on_one_core_and_on_two(folder, tmp_path):
    for jobs in (1, 2):
        awkward().write_reports(tmp_path, jobs)
        assert (tmp_path / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_tasks_on_several_cores_keep_their_order_and_raise_their_errors():
    assert on_all_cores([partial(pow, n, 2) for n in range(50)], 3) == [n * n for n in range(50)]
    with pytest.raises(ZeroDivisionError):
        on_all_cores([int, lambda: 1 / 0] * 4, 3)


@needs_latex
def test_names_in_wide_letters_fit_the_paper(tmp_path):
    line = [Cell("CENTRAL_NERVOUS_SYSTEM_OF_A_WOMAN"), Cell("W" * 50), Cell("word " * 900)]
    columns = [Column("A" * 60, is_text=True)] * 3
    assert typeset(Table("T", columns, {"": [line]}).latex(), tmp_path).count("word") == 900


def test_the_terminal_gets_no_control_characters():
    data = dataset("d\x1b[2J", "aabb")
    text = str(results([data], [result(data, "m\r\x07", "aabb")]))
    assert text.replace("\n", "").isprintable()
    assert r"m\r\x07" in text


def test_json_and_csv_hold_the_leaderboard():
    run = results(*field(n_methods=4))
    board = run.leaderboard()
    standings = json.loads(run.render("json"))["leaderboard"]
    assert [s["mean_accuracy"] for s in standings] == board.mean_accuracy.tolist()
    assert [s["accuracy"]["lung"] for s in standings] == board.lung.tolist()
    assert [s["control"] for s in standings] == [False, False, True, True]
    lines = list(csv.DictReader(run.render("csv").splitlines()))
    assert [float(line["mean_rank"]) for line in lines] == board.mean_rank.tolist()
    with pytest.raises(InputError, match="Did you mean 'latex'"):
        run.render("latx")


def odd_runs():
    d, e = dataset("d", "aaabbb"), dataset("e", "aaabbb")
    many = dataset("many", [f"class {i}" for i in range(60)] * 2)
    rng = np.random.default_rng(0)
    nothing = np.zeros((20, 6))
    no_heatmap = simulated(d, "m", 0.8, rng)
    no_heatmap.heatmap = None
    interrupted = results([d, e], [result(d, "m", d.truth)])
    del interrupted.run.datasets["e"]
    empty = results([d], [result(d, "m", d.truth)])
    empty.run.results.clear()
    one_patient = dataset("one", "aaa", units=[7, 7, 7])
    return {
        "one by one": results([d], [result(d, "m", d.truth)]),
        "all failed": results([d, e], [failed(x, m) for x in (d, e) for m in "mn"]),
        "all abstained": results(
            [d], [result(d, m, [""] * 6, controls=nothing, n_genes=0) for m in "mn"]
        ),
        "all tied": results(
            [d, e], [result(x, m, x.truth, seconds=1) for x in (d, e) for m in "mno"]
        ),
        "two by two": results([d, e], [simulated(x, m, 0.8, rng) for x in (d, e) for m in "mn"]),
        "only majority": results(
            [d], [result(d, "majority", "aaaaaa", kind="majority", n_genes=0)]
        ),
        "no heat map": results([d], [no_heatmap]),
        "60 classes": results([many], [simulated(many, "m", 0.8, rng)]),
        "one patient": results(
            [one_patient], [result(one_patient, "m", "aba", controls=np.ones((1, 3)))]
        ),
        "interrupted": interrupted,
        "no results": empty,
        "only a ceiling": results([d], [result(d, "svm", d.truth)], COHORT),
        "shipped": results([d, e], as_shipped([simulated(x, "m", 0.8, rng) for x in (d, e)])),
        "own method failed": results(
            [d], [failed(d, "mine"), result(d, "m", d.truth)], own_methods=["mine"]
        ),
    }


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", odd_runs())
def test_odd_runs_get_every_output(case, tmp_path):
    run = odd_runs()[case]
    run.export(tmp_path)
    run.write_reports(tmp_path)
    page = " ".join(Page((tmp_path / "report.html").read_text("utf-8")).texts)
    for text in (page, run._repr_html_(), *(run.render(name) for name in FORMATS)):
        assert not re.search(r"\b(nan|NaN|inf|Infinity)\b", text.replace("isNaN", ""))
    assert len(read_csv(tmp_path / "scores.csv")) - 1 == len(run.scores) == len(run.run.results)
    assert sorted(run.leaderboard().index) == sorted(run.run.manifest.methods)


def test_export_refuses_a_used_folder_before_anything_is_written(tmp_path):
    results(*field({"d": (5, 5)}, 3)).save(tmp_path / "run")
    used = tmp_path / "used"
    used.mkdir()
    (used / "edited.svg").write_text("mine")
    for target in (used, used / "edited.svg", tmp_path / "new"):
        words = [tmp_path / "run", "--out", tmp_path / "new", "--export", target]
        outcome = CliRunner().invoke(report, list(map(str, words)))
        assert isinstance(outcome.exception, InputError)
        assert "--export" in str(outcome.exception)
    assert not (tmp_path / "new").exists()
    assert [path.read_text() for path in used.iterdir()] == ["mine"]


def test_a_saved_report_keeps_its_ranking_subject_and_command(tmp_path):
    command = "benchsuite report mine reference -d d"
    options = {"rank_by": "subtype_match", "own_methods": ["msb"], "repeat_command": command}
    run = results(*field({"d": (5, 5)}, 4), **options)
    run.save(tmp_path)
    assert str(Results(store.read_run(tmp_path))) == str(run)
    page = " ".join(Page((tmp_path / "report.html").read_text("utf-8")).texts)
    assert command in page
    assert "Malhotra" in page


def test_one_method_on_one_dataset_is_not_compared_with_others(tmp_path):
    data = dataset("d", "ab" * 10)
    results([data], [simulated(data, "m", 0.7, np.random.default_rng(0))]).write_reports(tmp_path)
    page = " ".join(Page((tmp_path / "report.html").read_text("utf-8")).texts)
    assert "Patients whom m gets wrong" in page
    assert not re.search("most methods|best here|leads|other method|methods differ", page)


def test_a_folder_of_an_older_format_is_left_as_it_is(tmp_path, monkeypatch, pytestconfig):
    def contents():
        return {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}

    stored = pytestconfig.rootpath / "tests/harness/format_1/results"
    old = shutil.copytree(stored, tmp_path / "old")
    (old / "scores.csv").write_text("as that version wrote it")
    before = contents()
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(report, ["old"]).exit_code == 0
    assert contents() == before
    assert len(list(tmp_path.glob("benchsuite-results/*/report.html"))) == 1


@pytest.mark.parametrize("verb", ["save", "export"])
def test_an_interrupted_write_leaves_nothing_in_the_way(verb, tmp_path, monkeypatch):
    def interrupted(path, data):
        write_atomically(path, data)
        raise KeyboardInterrupt

    write = getattr(results(*field({"d": (5, 5)}, 3)), verb)
    monkeypatch.setattr("benchsuite.reports.export.write_atomically", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "out")
    monkeypatch.undo()
    assert not list(tmp_path.iterdir())
    write(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_csv_file_gives_back_every_float_exactly():
    rng = np.random.default_rng(0)
    odd = [0.0, -0.0, 1.0, -3.0, 1e21, 5e-324, np.inf, -np.inf, np.nan]
    floats = np.append(rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500), odd)
    frame = pd.DataFrame({"any": floats, "whole": 2.0})
    text = io.StringIO(escaping.csv_text(frame))
    assert pd.read_csv(text, float_precision="round_trip").equals(frame)
