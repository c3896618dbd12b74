import inspect
import os
import re
import time

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

import benchsuite
from benchsuite import Bicluster, InputError
from benchsuite.cli import main
from benchsuite.running.options import READING
from tests.discovery.cohorts import (
    FIRST,
    SECOND,
    clinical,
    discover,
    members,
    oracle,
    planted,
    sequenced_twice,
    with_follow_up,
)
from tests.harness.lab_cohorts import with_failed_libraries

STEP = """
import benchsuite
from sklearn.preprocessing import StandardScaler

@benchsuite.hookimpl
def benchsuite_preprocessors():
    return {"own": lambda: StandardScaler()}
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    gmt = tmp_path_factory.mktemp("sets") / "sets.gmt"
    sets = {f"set {i}": [f"G{j}" for j in range(i, i + 25)] for i in range(0, 300, 25)}
    gmt.write_text("".join("\t".join([name, "na", *genes]) + "\n" for name, genes in sets.items()))
    return discover(planted(), labels=clinical(planted()), gene_sets=gmt)


def test_the_tables_describe_the_planted_subgroups(found):
    assert found.biclusters.n_genes.tolist() == [40, 30]  # no budget cuts them
    assert found.biclusters.stability.tolist() == pytest.approx([1, 1])
    assert [members(found.samples, b) for b in (1, 2)] == [FIRST.tolist(), SECOND.tolist()]
    assert len(found.samples) == 2 * 60
    frame, genes = planted(), found.genes[found.genes.bicluster == 1].set_index("gene")
    assert set(genes.index[genes.direction == "down"]) == {f"G{j}" for j in range(30, 40)}
    gap = (frame.iloc[FIRST].mean() - frame.drop(frame.index[FIRST]).mean())[genes.index]
    assert genes.difference.tolist() == pytest.approx(gap.tolist())
    assert genes.effect.tolist() == pytest.approx((gap / frame[genes.index].std(ddof=0)).tolist())
    assert genes.effect.abs().is_monotonic_decreasing


def test_activity_follows_the_first_singular_vector(found):
    block = planted().iloc[:, :40]
    z = ((block - block.mean()) / block.std(ddof=0)).to_numpy()
    expected = z @ np.linalg.svd(z[FIRST])[2][0]
    expected *= np.sign(expected[FIRST].sum()) / expected.std()
    assert found.samples.activity[:60].tolist() == pytest.approx(expected.tolist(), abs=1e-3)


def test_columns_and_pathways_are_matched_to_their_subgroups(found):
    assert found.biclusters.best_gene_set.tolist() == ["set 0", "set 50"]
    assert found.biclusters.best_level.tolist() == ["basal", "lower"]
    assert (found.biclusters.batch_q < 0.05).tolist() == [False, True]
    assert found.associations.groupby("bicluster").column.first().tolist() == ["batch", "batch"]
    assert set(found.associations.column) == {"batch", "subtype", "age", "sex"}
    assert "bicluster 2 go with the batch" in str(found)
    assert "basal" in found._repr_html_()


def test_pathways_have_a_direction_and_rest_on_genes_that_the_method_was_not_shown(tmp_path):
    frame, sets = planted(), {"faint": range(100, 130), "lost": range(30, 40), "all": range(300)}
    frame.iloc[FIRST, 100:130] += 1.5
    lines = ("\t".join([name, "na", *frame.columns[genes]]) for name, genes in sets.items())
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    steps = "top-variance(n_genes=70)"
    found = discover(
        frame, lambda X: oracle(X)[:1], gene_sets=tmp_path / "sets.gmt", preprocess=steps
    )
    enriched = found.pathways[found.pathways.q < 0.05]
    assert dict(zip(enriched.gene_set, enriched.direction, strict=True)) == {
        "faint": "up",
        "lost": "down",
    }
    assert set(found.pathways.set_size[found.pathways.gene_set == "all"]) == {300}
    assert len(found.ranked_genes) == 300
    assert found.ranked_genes.gene.tail(10).isin(frame.columns[30:40]).all()
    assert "The method was shown 70 genes" in str(found)


def test_subtypes_are_the_patterns_of_membership(found):
    position = np.arange(60)
    patterns = 2 * np.isin(position, FIRST) + np.isin(position, SECOND)
    is_pure = patterns < 3  # the three patients in both are too few for a subtype
    assert adjusted_rand_score(patterns[is_pure], found.subtypes.subtype[is_pure]) == 1
    roles = found.subtype_biclusters.query("role == 'in'")
    assert sorted(roles.bicluster) == [1, 2]
    assert "33 of 60 patients in no bicluster" in str(found)
    assert discover(planted(), subtypes=4).subtypes.subtype.value_counts().tolist() == [
        33,
        12,
        12,
        3,
    ]
    assert set(discover(planted(), subtypes=1).subtypes.subtype) == {1}


def test_follow_up_is_tested_with_its_censoring_or_not_at_all(capsys):
    frame, columns = planted(), with_follow_up(planted())
    found = discover(frame, labels=columns, adjust=["age", "sex"])
    assert found.survival.low[0] > 1
    assert found.survival.adjusted_low[0] > 1
    assert (found.survival.q < 0.05).tolist() == [True, False]
    assert found.figures["survival-bicluster-1"].axes[1].texts[0].get_text() == "15"  # at risk
    assert not found.associations.column.str.startswith("OS").any()
    for unusable in (columns.drop(columns="OS_STATUS"), columns.assign(OS_STATUS=[1, 2] * 30)):
        untested = discover(frame, labels=unusable)
        assert untested.survival.empty
        assert "OS_MONTHS" not in set(untested.associations.column)
        assert "--survival TIME," in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(2))
def test_a_patient_who_was_sequenced_twice_is_no_subgroup(seed):
    counts, patients = sequenced_twice(seed)
    found = benchsuite.discover(counts, labels=patients, samples_in="rows", quiet=True)
    assert found.biclusters.empty
    assert found.subtypes.subtype.tolist() == [1] * len(counts)


def test_copies_count_once_and_are_all_placed():
    frame = planted()
    found = discover(pd.concat([frame, frame.iloc[:30].add_prefix("again ", axis=0)]))
    assert members(found.samples, 1) == [*FIRST, *(FIRST + 60)]
    assert found.biclusters.n_patients.tolist() == [15, 15]
    assert found.genes.effect.tolist() == pytest.approx(discover(frame).genes.effect.tolist())


def test_the_cells_of_a_few_donors_are_all_searched():
    found = discover(planted(n_samples=120), groups=np.arange(120) % 4)
    assert members(found.samples, 1) == FIRST.tolist()
    assert found.ranked_genes.t.max() > 10


def test_failed_libraries_are_named_and_are_no_subgroup(capsys):
    found = benchsuite.discover(with_failed_libraries(0), quiet=True)
    assert found.biclusters.empty
    assert "Failed libraries" in capsys.readouterr().err
    assert all(repr(sample) in str(found) for sample in found.subtypes["sample"][:4])


def test_a_plugins_step_costs_the_folder_only_its_model(tmp_path):
    (tmp_path / "step.py").write_text(STEP)
    discover(planted(), plugin=tmp_path / "step.py", preprocess="own", out=tmp_path / "out")
    loaded = benchsuite.load_discovery(tmp_path / "out")
    assert members(loaded.samples, 1) == FIRST.tolist()
    with pytest.raises(InputError, match="without a model"):
        benchsuite.apply(loaded, planted())


def test_new_patients_are_placed_whatever_their_genes_order(found):
    new = planted(seed=5).iloc[:, ::-1].drop(columns=["G200", "G299"])
    scored = found.score(new)
    assert [members(scored, b) for b in (1, 2)] == [FIRST.tolist(), SECOND.tolist()]
    alone = found.score(new.iloc[[7]])
    assert alone.activity.tolist() == pytest.approx(scored.activity[[7, 67]].tolist())
    pd.testing.assert_frame_equal(found.score(planted()), found.samples)
    with pytest.warns(UserWarning, match="scored without them: 'G3'"):
        assert members(found.score(new.drop(columns="G3")), 1) == FIRST.tolist()
    with pytest.raises(InputError, match="lacks 60 of the 70 genes in use"):
        found.score(planted().iloc[:, 70:])


def test_counts_need_no_flag_and_depth_does_not_place_a_patient():
    counts = np.exp2(planted()).round().astype(int)
    found = discover(counts, scale=None)
    assert found.genes.difference[found.genes.direction == "up"].between(1, 5).all()
    deeper = found.score(10 * counts.iloc[:, :200])
    assert [members(deeper, b) for b in (1, 2)] == [FIRST.tolist(), SECOND.tolist()]
    with pytest.raises(InputError, match="log scale"):
        found.score(planted())


def test_an_anndata_gains_its_memberships():
    anndata = pytest.importorskip("anndata")
    adata = anndata.AnnData(planted())
    found = discover(adata)
    adata = adata[::-1, ::-1].copy()
    found.annotate(adata)
    assert set(adata.obs_names[adata.obs.bicluster_2]) == {f"P{i}" for i in SECOND}
    assert set(adata.var_names[adata.var.bicluster_2]) == {f"G{j}" for j in range(50, 80)}
    assert adata.var.bicluster_1_effect["G35"] < 0
    assert found.score(adata).member.sum() == 30
    assert adata.obs.bicluster_subtype.astype(int).tolist() == found.subtypes.subtype.tolist()[::-1]
    with pytest.raises(InputError, match="Choose another prefix"):
        found.annotate(adata)
    with pytest.raises(InputError, match="none of the biclusters' genes"):
        found.annotate(anndata.AnnData(planted().add_prefix("other ")))


def test_the_default_method_finds_the_subgroups_and_none_in_noise(tmp_path):
    found = discover(planted(), "strata")
    assert sorted(members(found.samples, b) for b in (1, 2)) == [FIRST.tolist(), SECOND.tolist()]
    noise = np.random.default_rng(0).normal(8, 1, (60, 1000))
    nothing = benchsuite.discover(noise, quiet=True, out=tmp_path)
    assert nothing.score(noise).empty
    assert "found no bicluster" in (tmp_path / "report.html").read_text()
    assert pd.read_csv(tmp_path / "samples.csv").columns.tolist() == list(found.samples)


def test_a_method_that_takes_the_first_rows_does_not_look_stable():
    found = discover(planted(), lambda X: [Bicluster([0, 1], range(20))], resamples=10)
    assert members(found.samples, 1) != list(range(20))  # it never sees the file's order
    assert found.biclusters.stability[0] < 0.3


def test_a_failure_on_resamples_alone_costs_only_the_stability(capsys):
    found = discover(planted(), lambda X: [Bicluster([0, 1], [58, 59])])
    assert found.biclusters.stability.tolist() == [0]
    assert "failed on 3 of the 3 resamples" in capsys.readouterr().err


def test_groups_that_follow_sex_are_called_that_and_a_gene_is_named_once():
    frame = planted()
    frame.iloc[FIRST, :6] += 9
    symbols = ["RPS4Y1", "RPS4Y1", "RPS4Y1", "DDX3Y", "KDM5D", "USP9Y", *frame.columns[6:]]
    cohort = benchsuite.Dataset(frame, ["?"] * len(frame), symbols=symbols, scale="log")
    text = " ".join(str(discover(cohort)).split())
    assert re.search(r"XIST or Y genes mark subtypes? [^.]* bicluster 1, which", text)
    assert not re.search(r"RPS4Y1, (\w+, )?RPS4Y1", text)
    assert "XIST" not in str(discover(frame))


def test_new_patients_are_corrected_for_their_batch():
    batch = np.array(["a", "b"] * 30)
    shifted = planted() + 3 * (batch == "a")[:, None]
    found = discover(shifted, batch=batch, preprocess="remove-batch")
    assert members(found.score(shifted, batch=batch), 1) == FIRST.tolist()


def test_the_command_writes_inert_files_and_never_overwrites(tmp_path):
    frame = planted().rename({"P5": "=1+1<script>"}).rename(columns={"G0": "@SUM($x_$)<img>"})
    frame.T.to_csv(tmp_path / "x.tsv", sep="\t")
    clinical(frame).replace("basal", "<b>basal").to_csv(tmp_path / "clinical.csv")
    words = ["discover", "-d", tmp_path / "x.tsv", "--labels", tmp_path / "clinical.csv"]
    words = list(map(str, [*words, "-m", "pca(n_biclusters=2)", "--out", tmp_path / "out"]))
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 0, result.output
    columns = {
        "biclusters": {"n_genes", "n_samples", "stability"},
        "genes": {"gene", "direction", "effect"},
        "samples": {"sample", "member", "activity"},
        "pathways": {"gene_set", "overlap", "p", "q"},
    }
    for name, wanted in columns.items():
        assert {"bicluster", *wanted} <= set(pd.read_csv(tmp_path / "out" / f"{name}.csv"))
    samples = pd.read_csv(tmp_path / "out/samples.csv")
    assert (samples["sample"][5], samples.member.dtype) == ("'=1+1<script>", bool)
    page = (tmp_path / "out/report.html").read_text()
    assert page.count("<svg") == len(list((tmp_path / "out/figures").glob("*.svg"))) == 6
    assert ">P59</text>" in page
    assert "=1+1&lt;script&gt;" in page
    assert not any(text in page for text in ("1<script>", "<img>", "<b>basal"))
    again = CliRunner().invoke(main, words)
    assert (again.exit_code, "never overwritten" in again.output) == (2, True)


def test_a_bicluster_of_all_samples_is_reported_as_no_subgroup(tmp_path):
    found = discover(planted(), lambda X: [Bicluster(range(40), range(len(X)))], out=tmp_path)
    assert found.genes.effect.isna().all()
    assert sorted(found.genes.direction.value_counts()) == [10, 30]
    assert "it is no subgroup" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda X: 1 / 0, "ZeroDivisionError"),
        (lambda X: os._exit(3), "exited with status 3"),
        (lambda X: time.sleep(60), "time-out"),
        (lambda X: [Bicluster([999], [0])], "out of range"),
    ],
)
def test_a_faulty_method_gives_a_message_and_no_folder(tmp_path, fault, message):
    with pytest.raises(InputError, match=f"lambda failed.*{message}"):
        discover(planted(), fault, timeout=0.5, preprocess="none", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"method": "s2n-knn"}, "finds no biclusters"),
        ({"method": "pca(n_biclusters=[1, 2])"}, "grid to tune"),
        ({"out": f"{__file__}/out"}, "not a writable folder"),
        ({"subtypes": "many"}, "--subtypes must be auto, or a number from 1 to 30"),
        ({"survival": "t,e"}, "give --labels"),
        ({"survival": "time,sex", "labels": clinical(planted())}, "Unknown column 'time'"),
        ({"adjust": "age"}, "--adjust is for survival"),
        ({"resamples": -1}, "--resamples must be"),
        ({"groups": ["one", "two"] * 30}, "2 distinct patients"),
        ({"preprocess": "remove-batch"}, "--batch"),
    ],
)
def test_bad_arguments_are_explained(keywords, message):
    with pytest.raises(InputError, match=message):
        discover(planted(), **keywords)


def test_every_flag_is_a_documented_keyword():
    keywords = {*inspect.signature(benchsuite.discover).parameters, *READING} - {"reading"}
    assert {parameter.name for parameter in main.commands["discover"].params} == keywords
    assert all(f"{keyword}: " in benchsuite.discover.__doc__ for keyword in keywords)


def test_a_keyword_that_only_a_run_takes_is_refused():
    with pytest.raises(InputError, match="Unknown option 'folds'"):
        discover(planted(), folds=3)
