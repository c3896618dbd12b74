"""A broken plugin costs its own row, and a broken run can be completed."""

import ctypes
import os
import signal
import subprocess

import pandas as pd
import psutil
import pytest

import benchsuite
from benchsuite.core import processes
from benchsuite.registry.registry import Registry
from benchsuite.running.options import read_study
from tests.harness.support import (
    cli,
    command,
    is_gone,
    noise,
    plugin_file,
    predicted,
    run,
    saved,
    wait_until,
)

FAULTS = {
    "raises": ("raise KeyError('oops')", "KeyError: 'oops'"),
    "garbles": ("raise OSError(os.fsdecode(b'caf\\xe9'))", "caf\\udce9"),
    "unspeakable": ("raise type('Odd', (Exception,), {'__str__': None})", "Odd: (its message"),
    "quits": ("raise SystemExit(0)", "SystemExit"),
    "exits": ("os._exit(7)", "exited with status 7"),
    "segfaults": ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
    "sleeps": ("time.sleep(600)", "time-out of 1 s"),
    "holds_the_gil": ("sum(range(10**14))", "time-out of 1 s"),
    "negative": ("return [Bicluster([-1], [0])]", "gene index -1 is out of range"),
    "too_large": ("return [Bicluster([0], [99])]", "sample index 99 is out of range"),
    "short_mask": ("return [Bicluster([True], [0])]", "mask has 1 entries"),
    "none": ("return None", "expected a list of Bicluster"),
    "writes": ("X[0] = 0", "read-only"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_biclusterer_costs_only_its_own_rows(tmp_path, name):
    body, message = FAULTS[name]
    source = f"""
        def bad(X):
            if len(X) == 4:
                {body}
            return []
    """
    plugin, data = plugin_file(tmp_path, source, biclusterers="bad"), noise((7, 5))
    timeout = 1 if "time-out" in message else None
    results = run(data, ["all-genes+bad", "all-genes"], plugin=plugin, jobs=2, timeout=timeout)
    (row,) = results.failed
    assert (row.method, row.status) == ("all-genes+bad", "timeout" if timeout else "failed")
    assert row.failure.plugin == "bad"
    assert message in row.failure.message
    assert row.failure.fold == "any with 4 of class b"
    if name in ("raises", "segfaults", "sleeps", "holds_the_gil"):
        assert "extra.py" in row.failure.traceback
    assert predicted(results, "all-genes") == predicted(run(data, "all-genes"))


@pytest.mark.parametrize(
    ("hook", "option", "source"),
    [
        ("distances", "distance", "def bad(X, sample): return np.full(len(X), np.nan)"),
        ("distances", "distance", "def bad(X, sample): return 1.0"),
        ("gene_strategies", "strategy", "def bad(found, X, y): return {'z': found['a'][0]}"),
        ("gene_strategies", "strategy", "def bad(f, X, y): return {'a': Bicluster([0], [len(X)])}"),
        ("classifiers", "classifier", "def bad(): os._exit(1)"),
        ("classifiers", "classifier", "class bad:\n fit = print\n def predict(s, X): return ['z']"),
        (
            "preprocessors",
            "preprocess",
            "class bad:\n fit = print\n def fit_transform(s, X, y): return X * np.nan",
        ),
        (
            "preprocessors",
            "preprocess",
            "class bad:\n fit = per_sample = print\n def fit_transform(s, X): os._exit(1)",
        ),
    ],
)
def test_nonsense_from_any_hook_fails_the_row_and_names_the_plugin(tmp_path, hook, option, source):
    plugin = plugin_file(tmp_path, source, **{hook: "bad"})
    results = run(noise(), ["all-genes", "majority"], plugin=plugin, jobs=2, **{option: "bad"})
    assert results.scores.status.tolist() == ["failed", "ok"]
    assert results.failed[0].failure.plugin == "bad"


def test_the_command_exits_with_1_and_gives_no_mean_to_a_method_that_failed_somewhere(tmp_path):
    source = """
        def bad(X):
            print("chatter")
            return os.abort() if X.shape[1] == 30 else [Bicluster([0], [0])]
    """
    plugin = plugin_file(tmp_path, source, biclusterers="bad")
    files = saved(noise(), tmp_path), saved(noise(n_genes=30).replace(name="other"), tmp_path)
    arguments = "-m", "bad", "-m", "all-genes", "--plugin", plugin, "--jobs", 1, "--out", "out"
    done = cli(tmp_path, "run", "-d", files[0], "-d", files[1], *arguments)
    assert done.returncode == 1
    assert "other: bad failed in bad, fold:" in done.stderr
    assert "failed" in done.stdout
    assert "chatter" not in done.stdout
    assert pd.read_csv(tmp_path / "out/scores.csv").status.tolist() == ["ok", "ok", "failed", "ok"]
    board = benchsuite.load_results(tmp_path / "out").leaderboard()
    assert board.mean_accuracy.isna().to_dict() == {"all-genes": False, "bad": True}


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("options", [{"jobs": 1}, {"jobs": 2, "timeout": 60}])
def test_a_forked_child_that_returns_from_the_plugin_ends_there(options):
    def forks(X):
        if not (child := os.fork()):
            return []
        assert os.waitpid(child, 0)[1] == 0
        if not (child := os.fork()):
            raise SystemExit(3)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
        return [benchsuite.Bicluster(range(X.shape[1]), range(len(X)))]

    results = run(noise((3, 3)), [forks, "all-genes"], **options)
    assert not results.failed
    assert predicted(results, "forks") == predicted(results, "all-genes")


def test_names_and_exceptions_that_are_not_utf_8_reach_the_report(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    try:
        folder.mkdir()
    except OSError:
        pytest.skip("this file system takes UTF-8 names only")
    source = "def bad(X): raise ValueError(__file__)"
    plugin = plugin_file(folder, source, name=f"{folder.name}.py", biclusterers="bad")
    data = saved(noise(), folder).rename(folder / f"{folder.name}.npz")
    arguments = "-m", "bad", "-m", "all-genes", "--plugin", plugin, "--out", folder / "out"
    done = cli(tmp_path, "run", "-d", data, *arguments)
    assert done.returncode == 1, done.stderr
    scores = pd.read_csv(folder / "out/scores.csv")
    assert scores.dataset.tolist() == ["caf\\udce9"] * 2
    assert scores.status.tolist() == ["failed", "ok"]
    assert "ValueError" in (folder / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("source", "start_method", "ending"),
    [
        ("import ctypes; ctypes.string_at(0)", "fork", "Segmentation fault"),
        ("import ctypes; ctypes.string_at(0)", "spawn", "Segmentation fault"),
        ("@hookimpl\ndef benchsuite_biclusterers(): os._exit(0)", "fork", "status 0"),
    ],
)
def test_a_plugin_that_crashes_on_import_is_reported_and_left_out(
    tmp_path, monkeypatch, source, start_method, ending
):
    monkeypatch.setattr(processes, "start_method", lambda *_: start_method)
    good = plugin_file(tmp_path, "def f(X): return []", name="good.py", biclusterers="f")
    registry = Registry([plugin_file(tmp_path, source), good])
    (problem,) = registry.load_errors
    assert "extra.py did not load" in problem
    assert ending in problem
    assert "f" in registry.named("method")


@pytest.mark.parametrize("text", ["", "# nothing yet\n"])
def test_an_empty_study_is_refused(tmp_path, text):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(benchsuite.InputError, match=r"study\.toml' is empty"):
        read_study(tmp_path / "study.toml")


def test_only_a_child_in_a_session_of_its_own_outlives_kill_9(tmp_path):
    source = """
        import subprocess
        def starts(X):
            own = [subprocess.Popen(["sleep", "60"], start_new_session=new) for new in (0, 1)]
            open("pids", "w").write(f"{own[0].pid} {own[1].pid} .")
            time.sleep(600)
    """
    plugin, pids = plugin_file(tmp_path, source, biclusterers="starts"), tmp_path / "pids"
    words = "run", "-d", saved(noise(), tmp_path), "--plugin", plugin, "-m", "starts", "--jobs", 1
    with subprocess.Popen(command(*words), cwd=tmp_path) as process:
        try:
            wait_until(lambda: pids.exists() and pids.read_text().endswith("."))
        finally:
            process.kill()
    ordinary, detached = map(int, pids.read_text().split()[:2])
    wait_until(lambda: is_gone(ordinary))
    assert not is_gone(detached)
    os.kill(detached, signal.SIGKILL)


def test_a_crash_in_predict_names_the_plugin():
    def crashes(X):
        ctypes.string_at(0)

    with pytest.raises(
        benchsuite.InputError, match=r"(?s)crashes failed.*Segmentation.*in crashes"
    ):
        benchsuite.predict(noise(), noise(seed=1), crashes)


def test_loading_libraries_does_not_count_against_the_time_out(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for i in range(10):
        (tmp_path / f"slow_{i}.py").write_text("import time; time.sleep(0.2)")

    def importer(X):
        return [found for i in range(10) for found in vars(__import__(f"slow_{i}")).get("x", [])]

    assert not run(noise(), importer, timeout=1.5).failed


def test_a_time_out_ends_the_plugins_children_too(tmp_path):
    pids = tmp_path / "pids"
    program = benchsuite.from_program(["sh", "-c", f"echo $$ >> '{pids}'; exec sleep 600"])
    assert run(noise(), program, timeout=1).scores.status[0] == "timeout"
    wait_until(lambda: all(is_gone(int(pid)) for pid in pids.read_text().split()))


def test_workers_that_are_not_forked_take_functions_and_plugin_files(tmp_path, monkeypatch):
    (tmp_path / "beside.py").write_text("def first(n): return list(range(n))")
    source = "from beside import first\ndef filed(X): return [Bicluster(first(7), [0, 1])]"
    methods = ["filed", lambda X: [benchsuite.Bicluster(range(9), [0, 1])], "msb"]
    plugin = plugin_file(tmp_path, source, biclusterers="filed")
    expected = run(noise(), methods, plugin=plugin).predictions
    monkeypatch.setattr(processes, "start_method", lambda *_: "spawn")
    assert run(noise(), methods, plugin=plugin, jobs=2).predictions.equals(expected)


STALLS = """
    import subprocess
    def stalls(X, *, rng):
        if os.path.exists("stall") and os.path.getsize("calls") > 8:  # once `counted` has run
            child = subprocess.Popen(["sleep", "600"])
            open("stalled", "w").close()
            sum(range(10**14))
        return [Bicluster(rng.choice(X.shape[1], 9), range(len(X)))]

    def counted(X):
        with open("calls", "a") as log:
            log.write(".")
        return [Bicluster(range(9), range(len(X)))]
"""


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_resume_completes_a_broken_run_and_nothing_is_left_running(tmp_path, interruption):
    plugin = plugin_file(tmp_path, STALLS, biclusterers="stalls counted")
    arguments = "run", "-d", saved(noise(), tmp_path), "--plugin", plugin, "--jobs", 1
    arguments += "-m", "counted", "-m", "stalls", "--out"
    (tmp_path / "stall").touch()
    with subprocess.Popen(
        command(*arguments, "broken"),
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(
                lambda: (tmp_path / "stalled").exists() and any(tmp_path.glob("*/rows/*.gz"))
            )
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(interruption)
    assert process.returncode == (130 if interruption == signal.SIGINT else -9)
    assert len(family) >= 2
    wait_until(lambda: all(is_gone(member.pid) for member in family))

    (tmp_path / "stall").unlink()
    calls = (tmp_path / "calls").read_text()
    assert cli(tmp_path, *arguments, "broken", "--resume").returncode == 0
    assert (tmp_path / "calls").read_text() == calls
    assert cli(tmp_path, *arguments, "unbroken").returncode == 0
    assert (tmp_path / "calls").read_text() == calls * 2
    broken, unbroken = (tmp_path / name / "predictions.csv" for name in ("broken", "unbroken"))
    assert broken.read_text() == unbroken.read_text()


def test_resume_refuses_a_changed_run_and_says_why(tmp_path):
    plugin = plugin_file(tmp_path, "def f(X): return []", biclusterers="f")
    options = {"plugin": plugin, "out": tmp_path / "out"}
    run(noise(), "f", **options)
    for data, method, changed, reason in [
        (noise(), "f", {"resume": False}, "never overwritten"),
        (noise(seed=1), "f", {}, "the data differ in 'noise'"),
        (noise(), "f", {"seed": 1}, "--seed was 0 and is now 1"),
        (noise(), ["f", "mnd"], {}, "the methods differ in 'mnd'"),
    ]:
        with pytest.raises(benchsuite.InputError, match=reason):
            run(data, method, **options, **{"resume": True, **changed})
    plugin_file(tmp_path, "def f(X): return ()", biclusterers="f")
    with pytest.raises(benchsuite.InputError, match="source changed for 'biclusterer f'"):
        run(noise(), "f", resume=True, **options)


def test_resume_retries_a_failed_row(tmp_path):
    def flaky(X):
        (tmp_path / "ready").stat()
        return []

    assert run(noise(), flaky, out=tmp_path / "out").failed
    (tmp_path / "ready").touch()
    assert not run(noise(), flaky, out=tmp_path / "out", resume=True).failed
