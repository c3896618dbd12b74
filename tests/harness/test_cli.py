"""The command, as users type it."""

import inspect
import json
import shlex
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import benchsuite
from benchsuite.cli import main
from benchsuite.core.errors import flag
from benchsuite.data.readers.options import Reading, ReadOptions
from tests.harness.support import noise, plugin_file, predicted, run, saved
from tests.readers.forms import FORMS


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoked(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoked


def test_a_run_writes_a_new_folder_each_time(invoke, tmp_path):
    words = "run", "-d", saved(noise(), tmp_path), "-m", "msb", "-m", "majority", "--repeats", 2
    result = invoke(*words)
    assert "noise: 11 samples x 60 genes; classes a 6, b 5; 0 missing values" in result.stderr
    assert "majority" in result.stdout
    invoke(*words)
    first, second = sorted(tmp_path.glob("benchsuite-results/*"))
    predictions, scores = (pd.read_csv(first / f"{name}.csv") for name in ("predictions", "scores"))
    assert predictions.equals(pd.read_csv(second / "predictions.csv"))
    assert list(predictions)[:7] == [
        "dataset",
        "method",
        "seed",
        "sample",
        "truth",
        "predicted",
        "n_genes",
    ]
    hits = (predictions.truth == predictions.predicted).groupby(predictions.method).mean()
    assert scores.accuracy.tolist() == pytest.approx([hits["msb"], 6 / 11])
    manifest = json.loads((first / "run.json").read_text())
    assert (manifest["format"], manifest["protocol"]["repeats"]) == (3, 2)
    assert (first / "report.html").exists()
    assert "never overwritten" in invoke(*words, "--out", first, status=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run -m mdn", "Did you mean 'mnd'"),
        ("run -d startr", "Did you mean 'starter'"),
        ("run -d absent.csv", "no file 'absent.csv'"),
        ("run --distance euclid", "Did you mean 'euclidean'"),
        ("run --strategy perclass", "Did you mean 'per-class'"),
        ("run --preprocess standrd", "Did you mean 'standard'"),
        ("run --classifier mnd", "is a biclusterer"),
        ("run --plugin absent.py", "no plugin file"),
        ("run --repeat 2", "--repeats"),
        ("run --seed -1", "--seed must be"),
        ("run --resume", "needs --out"),
        ("run absent.toml", "Cannot read the study"),
        ("report absent", "no folder 'absent'"),
        ("report .", "not a results folder"),
        ("report reference --format latx", "Did you mean 'latex'"),
        ("check mdn", "Did you mean 'mnd'"),
        ("markers -d starter", "is a suite"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_nothing_behind(invoke, tmp_path, words, message):
    assert message in invoke(*words.split(), status=2).stderr
    assert not any(tmp_path.iterdir())


def test_list_shows_parameters_providers_and_broken_plugins(invoke, tmp_path):
    good = plugin_file(tmp_path, 'def f(X, *, n=3, rng):\n "Mine."', "good.py", biclusterers="f")
    result = invoke("list", "--plugin", good, "--plugin", plugin_file(tmp_path, "1 / 0"))
    assert "f(n=3)  [good.py]\n      Mine." in result.stdout
    assert "lung  [benchsuite]" in result.stdout
    assert "extra.py did not load: ZeroDivisionError" in result.stderr


@pytest.mark.parametrize(("word", "also"), [("--help", {"numpy"}), ("list", set())])
def test_help_and_list_import_no_heavy_library(word, also):
    words = sys.executable, "-X", "importtime", "-m", "benchsuite", word
    log = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "scipy", "sklearn", "pandas", "matplotlib", "pooch", *also}


def test_a_study_file_stands_for_the_flags(invoke, tmp_path):
    (tmp_path / "study").mkdir()
    saved(noise(), tmp_path / "study")
    (tmp_path / "study/grid.toml").write_text(
        'datasets = ["noise.npz"]\nrandom-controls = 2\nseed = 5\nout = "out"\n'
        '[[methods]]\nname = "s2n-knn"\nk = [1, 3]\nstandardize = true\n'
    )
    invoke("run", "study/grid.toml", "--seed", 7)
    stored = benchsuite.load_results("study/out")
    method = "s2n-knn(k=[1, 3], standardize=True)"
    assert predicted(stored, method) == predicted(run(noise(), method))
    assert stored.run.manifest.configuration["seed"] == 7


def test_the_stored_command_repeats_the_run(invoke, tmp_path):
    options = {"distance": ["l1", "euclidean"], "preprocess": "standard", "scale": "log", "seed": 3}
    first = run(saved(noise(), tmp_path), ["msb(alpha=0.4)", "s2n-knn"], **options)
    invoke(*shlex.split(first.run.manifest.commands[0])[1:], "--out", "again")
    assert benchsuite.load_results("again").predictions.equals(first.predictions)


@pytest.mark.parametrize("form", FORMS)
def test_every_file_form_gives_the_same_predictions(invoke, tmp_path, form):
    data = noise((6, 5, 4), shift=1)
    path, options = FORMS[form](data, tmp_path)
    flags = [
        word for key, value in options.items() for word in (flag(key), value) if word is not True
    ]
    invoke("run", "-d", path, "-m", "mnd", *flags, "--out", "out")
    assert predicted(benchsuite.load_results("out")) == predicted(run(data, "mnd"))


def test_report_redraws_merges_and_refuses(invoke, tmp_path):
    def stored(name, method, data=None, **options):
        return run(data or noise(), method, out=tmp_path / name, **options)

    stored("a", ["mnd", "majority"])
    page = (tmp_path / "a/report.html").read_text()
    (tmp_path / "a/report.html").unlink()
    invoke("report", "a", "--export", "files")
    assert (tmp_path / "a/report.html").read_text() == page
    assert any(tmp_path.glob("files/genes/*mnd*.gmt"))

    stored("b", ["s2n-knn", "majority"])
    invoke("report", "a", "b", "--out", "both")
    together = run(noise(), ["mnd", "majority", "s2n-knn"])
    assert benchsuite.load_results("both").predictions.equals(together.predictions)
    assert "| s2n-knn" in invoke("report", "a", "b", "--format", "markdown").stdout.replace(
        "\\", ""
    )

    stored("data", "s2n-knn", noise(seed=1))
    stored("steps", "s2n-knn", preprocess="scale-genes")
    stored("folds", "s2n-knn", folds=3)
    stored("f", {"f": lambda X: []})
    stored("clash", {"f": lambda X: [benchsuite.Bicluster([0], [0])]})
    for other, reason in [
        ("data", "data for 'noise' differ"),
        ("steps", "--preprocess"),
        ("folds", "--folds"),
        ("clash", "different predictions"),
    ]:
        assert reason in invoke("report", "f", other, status=2).stderr


def test_a_damaged_or_newer_folder_is_named(invoke, tmp_path):
    run(noise(), "mnd", out="out")
    row = next(tmp_path.glob("out/rows/*"))
    row.write_bytes(row.read_bytes()[:40])
    assert f"{row.name} is damaged" in invoke("report", "out", status=2).stderr
    (tmp_path / "out/run.json").write_text('{"format": 99}')
    assert "has format 99" in invoke("report", "out", status=2).stderr


def test_a_new_method_is_ranked_against_the_shipped_results(invoke, tmp_path):
    plugin = plugin_file(tmp_path, "def f(X): return [Bicluster([0], [0])]", biclusterers="f")
    invoke("run", "-d", "brain-small", "-m", "f", "--plugin", plugin, "--out", "mine")
    board = json.loads(invoke("report", "mine", "reference", "--format", "json").stdout)
    assert {"f", "mnd", "plaid"} <= {line["method"] for line in board["leaderboard"]}
    assert {line["dataset"] for line in board["scores"]} == {"brain-small"}


def test_predict_labels_a_file_of_new_samples(invoke, tmp_path):
    training, new = noise((8, 8), shift=4), noise(seed=1, shift=4)
    frame = pd.DataFrame(training.X, training.samples, training.genes).assign(kind=training.y)
    frame.to_csv("training.csv")
    pd.DataFrame(new.X, [f"={s}" for s in new.samples], new.genes).T[::-1].to_csv("new.csv")
    words = "predict", "new.csv", "-d", "training.csv", "--labels", "kind", "-m", "s2n-knn"
    assert invoke(*words).stdout.split()[1:] == [
        f"'={sample},{label},1.0" for sample, label in zip(new.samples, new.y, strict=True)
    ]


def test_markers_finds_the_planted_genes(invoke, tmp_path):
    path = saved(noise((10, 10), shift=4), tmp_path)
    invoke("markers", "-d", path, "--out", "m.csv", "--heatmap", "m.png", "--preprocess", "impute")
    table = pd.read_csv("m.csv")
    assert set(table.gene[table.fwer < 0.01]) == {f"g{i}" for i in np.arange(1, 11)}
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


MISTAKES = {
    "return [Bicluster(np.arange(len(X)), np.argsort(X.var(axis=0))[:30])]": "look swapped",
    "return [Bicluster(X.mean(axis=1) > 0, X.mean(axis=0) > 0)]": "look swapped",
    "return [Bicluster(np.arange(1, X.shape[1] + 1), [0])]": "count from 0",
    "return [Bicluster(np.random.choice(X.shape[1], 9), [0])]": "argument `rng`",
    "X -= 1": "X.copy()",
    "__import__('scipy.linalg').linalg.qr(X.T, True, mode='economic'); return []": "changed X",
    "return [([0], [0])]": "Return [Bicluster(",
    "return [Bicluster([np.asarray_chkfinite(1 / X.std(axis=0)).argmax()], [0])]": "zero variance",
    "return [Bicluster([0], [0, 1, 2])]": "too few samples",
}


@pytest.mark.parametrize("body", MISTAKES)
def test_check_says_what_to_change(invoke, tmp_path, body):
    plugin = plugin_file(tmp_path, f"def f(X):\n    {body}", biclusterers="f")
    report = invoke("check", "f", "--plugin", plugin, status=1).stdout
    assert report.count("FAIL") == 1
    assert MISTAKES[body] in report


@pytest.mark.parametrize("method", ["mnd+msb", "s2n-knn"])
@pytest.mark.parametrize("scope", ["class", "cohort"])
def test_check_passes_a_sound_method(invoke, method, scope):
    assert "on one core" in invoke("check", method, "--scope", scope).stdout


@pytest.mark.parametrize("command", ["run", "discover", "apply", "predict", "markers"])
def test_every_keyword_is_a_flag_and_every_flag_a_keyword(command):
    keywords = set(inspect.signature(getattr(benchsuite, command)).parameters)
    if "reading" in keywords:
        keywords = keywords - {"reading"} | Reading.__annotations__.keys()
    flags = {parameter.name for parameter in main.commands[command].params}
    assert flags - {"study", "out"} == keywords - {"isolate", "out"}


def test_every_keyword_of_run_is_documented():
    keywords = [*inspect.signature(benchsuite.run).parameters, *Reading.__annotations__]
    assert all(f"{name}: " in benchsuite.run.__doc__ for name in keywords)
    assert list(Reading.__annotations__) == [field.name for field in fields(ReadOptions)]
