"""How workers start, how many there are, and what they may use."""

import os
import subprocess
import sys
import textwrap

import pytest

import benchsuite
from benchsuite.core.files import write_atomically
from benchsuite.core.progress import Progress
from benchsuite.workers import pool
from tests.harness.support import noise, plugin_file, run


@pytest.fixture(autouse=True)
def outside_slurm(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems never fork")

# A pool of threads as a compiled library has one: a fork copies the pool without its threads.
THREADED_LIBRARY = """
    import os
    from concurrent.futures import ThreadPoolExecutor
    pool, imported_in = ThreadPoolExecutor(1), os.getpid()
    def call(): return pool.submit(int).result()
"""


def python(folder, script):
    (folder / "script.py").write_text("import os, benchsuite\n" + textwrap.dedent(script))
    threads = {f"{library}_NUM_THREADS": "2" for library in ("OMP", "OPENBLAS", "NUMBA")}
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=folder,
        env=os.environ | threads,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@on_linux
def test_workers_are_forked_until_a_library_has_threads_and_then_do_not_hang(tmp_path):
    (tmp_path / "library.py").write_text(textwrap.dedent(THREADED_LIBRARY))
    lines = [f"s{i},{'ab'[i % 2]},{i}.5,{i % 3}.5,{i % 5}.5" for i in range(8)]
    (tmp_path / "data.csv").write_text("\n".join(["sample,class,g1,g2,g3", *lines]))
    script = """
        import library, numpy as np
        from benchsuite.core.processes import start_method

        def report(X):
            import library
            library.call()
            raise ValueError("spawned" if library.imported_in == os.getpid() else "forked")

        for _ in range(2):
            np.ones((300, 300)) @ np.ones((300, 300))
            results = benchsuite.run("data.csv", report, labels="class", jobs=2)
            print(results.failed[0].failure.message.split()[-1])
            library.call()
        print(start_method(runs_outside_code=False))
    """
    assert python(tmp_path, script) == ["forked", "spawned", "fork"]


def test_a_run_after_a_polars_call_does_not_hang(tmp_path):
    if subprocess.run([sys.executable, "-c", "import polars"], capture_output=True).returncode:
        pytest.skip("Polars is not installed")
    script = """
        import polars
        def sort(X):
            polars.DataFrame(X.T).sort("column_0").group_by("column_1").len()
            return []
        sort(benchsuite.load_dataset("brain-small").X)
        print(benchsuite.run("brain-small", sort, folds=2, repeats=1, jobs=2).scores.status[0])
    """
    assert python(tmp_path, script) == ["ok"]


def test_a_worker_holds_numba_and_blas_to_one_thread(tmp_path):
    script = """
        from benchsuite.core.progress import Progress
        from benchsuite.workers.pool import supervised
        def threads(watch):
            import numba, threadpoolctl
            numba.njit(lambda: 0)()
            pools = threadpoolctl.threadpool_info()
            yield numba.get_num_threads(), max(pool["num_threads"] for pool in pools)
        for _ in range(2):
            with supervised(threads, None, Progress()) as fetch:
                print(*fetch())
            import numba
    """
    assert python(tmp_path, script) == ["1"] * 4


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": "5000"}),
        (
            "0::/slurm/job/step",
            {"slurm/job/memory.max": "5000", "slurm/job/step/memory.max": "max"},
        ),
        ("5:cpu:/x\n4:memory:/job", {"memory/job/memory.limit_in_bytes": "5000"}),
        ("4:memory:/docker/hidden", {"memory/memory.limit_in_bytes": "5000"}),
    ],
)
def test_the_memory_limit_is_that_of_the_cgroup(tmp_path, membership, files):
    assert pool.memory_limit(tmp_path) > 10**8
    write_atomically(tmp_path / "proc/self/cgroup", membership.encode())
    for name, limit in files.items():
        write_atomically(tmp_path / "sys/fs/cgroup" / name, f"{limit}\n".encode())
    assert pool.memory_limit(tmp_path) == 5000


@pytest.mark.parametrize(("cores", "memory", "jobs"), [(3, 10**6, 3), (64, 8000, 2), (64, 10, 1)])
def test_the_default_number_of_workers_keeps_to_both_limits(monkeypatch, cores, memory, jobs):
    monkeypatch.setattr("joblib.cpu_count", lambda: cores)
    monkeypatch.setattr(pool, "memory_limit", lambda: memory)
    assert pool.default_jobs(1000) == jobs


@pytest.mark.parametrize(
    ("variables", "jobs", "megabytes"),
    [
        ({"CPUS_PER_TASK": "4", "CPUS_ON_NODE": "8", "MEM_PER_NODE": "90"}, 4, 90),
        ({"CPUS_ON_NODE": "8", "MEM_PER_CPU": "10"}, 8, 80),
        ({"CPUS_ON_NODE": "8", "MEM_PER_NODE": "9"}, 2, 9),
        ({"CPUS_PER_TASK": "", "CPUS_ON_NODE": "128", "MEM_PER_NODE": "0"}, 16, None),
    ],
)
def test_a_slurm_job_keeps_to_what_it_was_given(monkeypatch, variables, jobs, megabytes):
    unconfined = pool.memory_limit()
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert pool.default_jobs(2**20) == jobs
    assert pool.memory_limit() == (megabytes * 2**20 if megabytes else unconfined)


def test_compiling_is_announced_once_and_is_no_hang(tmp_path, capsys):
    source = """
        import benchsuite
        @benchsuite.kernel()
        def first(X): return X[0, 0]
        def f(X): return [Bicluster(range(9 + (first(X) > 0)), range(len(X)))]
    """
    plugin = plugin_file(tmp_path, source, biclusterers="f")
    assert not run(noise(), "f", plugin=plugin, jobs=2, timeout=1).failed
    assert capsys.readouterr().err.count("Compiling") == 1


def test_a_supervised_generator_gives_its_values_or_names_the_plugin():
    def stages(watch):
        yield os.getppid()
        with watch.calling("slow"):
            sum(range(10**14))

    with pool.supervised(stages, 0.2, Progress()) as fetch:
        assert fetch() == os.getpid()
        with pytest.raises(benchsuite.InputError, match=r"(?s)slow.*time-out of 0\.2 s.*in stages"):
            fetch()
