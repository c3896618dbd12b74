"""Orientation, the join with the labels, and what must not become a gene."""

import numpy as np
import pandas as pd
import pytest

from benchsuite.data.readers.options import ReadOptions
from tests.readers.forms import read_samples

GENES_IN_ROWS = "gene,a,b,c\ng1,1.5,3,5\ng2,2,4,6\n"
SAMPLES_IN_ROWS = "id,g1,g2\na,1.5,2\nb,3,4\nc,5,6\n"
VALUES = [[1.5, 2], [3, 4], [5, 6]]
LABELS = "sample,class\na,x\nb,y\nc,x\n"
CLS = "3 2 1\n# x y\n0 1 0\n"


@pytest.mark.parametrize("table", [GENES_IN_ROWS, SAMPLES_IN_ROWS])
@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        CLS,
        "b\ty\nc\tx\na\tx\n",
        "class,sample\ny,b\nx,c\nx,a\n",
        "Cohort 1\n\nID;Diagnosis\n B ; y\nC;x\nA;x\n",
        ",0\nb,y\na,x\nc,x\n",
        '"x"\n"b" "y"\n"a" "x"\n"c" "x"\n',
        ",sample,status\n0,b,y\n1,a,x\n2,c,x\n",
        "sample,age,class\nb,50,y\na,60,x\nc,70,x\n",
    ],
)
def test_neither_transposing_nor_reordering_matters(read, table, labels):
    data = read(table, labels)
    assert (data.X.tolist(), data.y.tolist()) == (VALUES, list("xyx"))


def test_unmatched_ids_are_named_on_both_sides(read, refusal):
    labels = LABELS.replace("c,x", "d,x")
    message = refusal(GENES_IN_ROWS, labels)
    assert "In the data but not in labels.txt: 'c'" in message
    assert "In labels.txt but not in the data: 'd'" in message
    for settled in ({"drop_unmatched": True}, {"ignore": ["c", "d"]}):
        data = read(GENES_IN_ROWS, labels, **settled)
        assert (data.samples.tolist(), data.caveat) == (["a", "b"], "Left out: 'c'.")


@pytest.mark.parametrize(
    ("table", "labels", "cause"),
    [
        (GENES_IN_ROWS, "d,x\na,x\nb,y\nc,x\n", "not in the data: 'd'"),
        (GENES_IN_ROWS, LABELS + "a,y\n", "repeated: 'a'"),
        (GENES_IN_ROWS.replace(",c", ",a"), LABELS, "repeated: 'a'"),
        (GENES_IN_ROWS, "p,x\nq,y\n", "shares no sample id"),
        (GENES_IN_ROWS, "x\ny\nx\n", "needs two columns"),
        (GENES_IN_ROWS, LABELS.replace("b,y", "b,"), "no label: 'b'"),
        (GENES_IN_ROWS, "id,er,pr\na,x,x\nb,y,x\nc,x,y\n", "--label-column"),
        (GENES_IN_ROWS, "4 2 1\n# x y\n0 1 0 1\n", "has 4 labels"),
        (GENES_IN_ROWS, "lables.csv", "no label file"),
        (GENES_IN_ROWS, "lables", "neither a file nor a column"),
        (GENES_IN_ROWS, None, "needs labels"),
        (GENES_IN_ROWS + "g3,7,8,9\n", CLS, "--samples-in"),
        ("x1,1,3,5\nx2,2,4,6\n", CLS, "no header"),
        ("gene,a,b,c\ng1,1.5,NA,5\ng2,2,NA,6\n", LABELS, "no values: 'b'"),
        ("gene,len,a,b,c\ng1,900,1.5,3,5\ng2,800,2,4,6\n", LABELS, "not in labels.txt: 'len'"),
        ("gene,a,b,c\ng1,1.5,low,5\ng2,2,low,6\n", LABELS, "'low' is not a number"),
        ("id,g1,class\na,1,x\nb,2,y\n", "clas", "Did you mean 'class'"),
        ("id,class,g1,class\na,x,1,x\nb,y,2,y\n", "class", "2 fields are named"),
    ],
)
def test_refusals(refusal, table, labels, cause):
    assert cause in refusal(table, labels)


def test_a_square_table_is_settled_by_option(read):
    table = GENES_IN_ROWS + "g3,7,8,9\n"
    assert read(table, CLS, samples_in="columns").samples.tolist() == list("abc")
    assert read(table, CLS, samples_in="rows").genes.tolist() == list("abc")


def test_numbered_axes_are_settled_by_the_label_ids(read):
    labels = "id,class\n2,x\n1,y\n0,x\n"
    assert read(",0,1\n0,1.5,2\n1,3,4\n2,5,6\n", labels).X.tolist() == VALUES
    assert read(",0,1,2\n0,1.5,3,5\n1,2,4,6\n", labels).X.tolist() == VALUES


def test_row_numbers_in_the_label_file_do_not_pass_for_numeric_ids(read):
    data = read("gene,1,2,3\ng1,1.5,3,5\ng2,2,4,6\n", ",sample,class\n1,3,z\n2,1,x\n3,2,y\n")
    assert data.y.tolist() == list("xyz")


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        ("g1,g2\n1,2\n3,4\n5,6\n", CLS),
        ("g1,g2,class\n1,2,x\n3,4,y\n5,6,x\n", "class"),
        ("a,b,c\n1,3,5\n2,4,6\n", LABELS),
        ("EntrezGene,a,b,c\n7157,1,3,5\n672,2,4,6\n", LABELS),
        ("animal,g1,g2\n11,1,2\n12,3,4\n13,5,6\n", "13,x\n12,y\n11,x\n"),
    ],
)
def test_a_first_column_of_numbers(read, table, labels):
    assert read(table, labels).X.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_rows_that_describe_the_samples(read):
    described = "id,a,b,c\nsex,f,m,NA\nsite,p,q,NA\nclass,x,y,x\n"
    table = described + "".join(f"g{i},1.5,2,3\n" for i in range(9))
    data = read(table, "class")
    assert (data.X.shape, data.caveat) == ((3, 9), "Left out: 'sex', 'site'.")
    assert data.covariates["sex"].tolist() == ["f", "m", ""]


def test_class_headers_without_gene_ids(read):
    assert read("x,y,x,y\n1,2,3,4\n5,6,7,8\n").y.tolist() == list("xyxy")


def test_labels_that_differ_by_case(read, refusal):
    labels = "a,Tumor\nb,tumor\nc,tumor\n"
    assert "--label-case" in refusal(GENES_IN_ROWS, labels)
    assert set(read(GENES_IN_ROWS, labels, label_case="merge").y) == {"tumor"}
    assert set(read(GENES_IN_ROWS, labels, label_case="keep").y) == {"Tumor", "tumor"}


def test_composed_and_decomposed_accents_are_one_class(read):
    assert set(read(GENES_IN_ROWS, "a,\xe9\nb,e\u0301\nc,\xe9\n").y) == {"\xe9"}


def test_groups_come_from_the_table_or_the_label_file(read, refusal):
    table = "id,donor,g1,class\na,7,1.5,x\nb,7,3,y\nc,8,5,\nd,9,5,x\n"
    data = read(table, "class", groups="Donor", drop_unmatched=True)
    assert (data.groups.tolist(), data.genes.tolist()) == (list("779"), ["g1"])
    labels = "id,donor,status\nc,8,x\nb,7,y\na,7,x\n"
    assert read(GENES_IN_ROWS, labels, groups="donor").groups.tolist() == list("778")
    assert "--groups" in refusal(GENES_IN_ROWS, LABELS, groups="donor")


@pytest.fixture
def cohort():
    X = np.random.default_rng(0).normal(size=(12, 40))
    frame = pd.DataFrame(X, [f"p{i}" for i in range(12)], [f"g{j}" for j in range(40)])
    return frame.assign(diagnosis=["x", "y"] * 6)


@pytest.mark.parametrize(
    ("name", "at", "values", "doubt"),
    [
        ("code", 20, [0, 1] * 6, "copy of the labels"),
        ("n", 20, range(1, 13), "ids or codes"),
        ("mrn", 0, np.arange(12) ** 2 + 500, "ids or codes"),
        ("nodes", 40, [0, 3, np.nan, 1] * 3, "ids or codes"),
        ("psa", 41, np.linspace(1, 9, 12), "stands apart"),
    ],
)
def test_other_numbers_do_not_become_genes(read, refusal, cohort, name, at, values, doubt):
    cohort.insert(at, name, values)
    table = cohort.to_csv()
    message = refusal(table, "diagnosis")
    assert repr(name) in message
    assert doubt in message
    assert len(read(table, "diagnosis", ignore=[name]).genes) == 40
    assert len(read(table, "diagnosis", keep=[name]).genes) == 41
    data = read(table, "diagnosis", covariate=[name])
    assert (len(data.genes), list(data.covariates)) == (40, [name])


def test_a_column_named_like_a_clinical_variable_is_a_covariate(read, refusal, save, cohort):
    cohort.insert(20, "Age at diagnosis", np.arange(12) + 30.5)
    for table in (cohort.to_csv(), cohort.T.to_csv()):
        data = read(table, "diagnosis")
        assert (len(data.genes), data.covariates["Age at diagnosis"][1]) == (40, "31.5")
        assert "'Age at diagnosis'" in data.caveat
        kept = read(table, "diagnosis", keep="age*").genes
        assert len(kept) == len(read_samples(save(table), kept, ReadOptions()).genes) == 41
    assert "Unknown --covariate" in refusal(table, "diagnosis", covariate="psa")


def test_values_that_rounding_made_whole_are_genes(read, refusal, cohort):
    labels = cohort.pop("diagnosis").to_csv()
    large = np.random.default_rng(0).integers(1000, 9999, 12)
    tpm = np.exp(cohort + 3).assign(g39=large).T.to_csv(float_format="%.4g")
    assert read(tpm, labels).X[:, -1].tolist() == large.tolist()
    logs = (cohort + 10).round(2).assign(g39=large).T.to_csv()
    assert "'g39' holds whole numbers" in refusal(logs, labels)


def test_a_copy_of_the_labels_is_caught_in_any_form(refusal, cohort, tmp_path):
    labels = cohort.pop("diagnosis")
    cohort["code"] = [1, 2] * 6
    assert "copy of the labels" in refusal(cohort.T.to_csv(), labels.to_csv())
    np.savez(tmp_path / "data.npz", X=cohort.to_numpy(), y=labels.to_numpy(dtype=str))
    assert "'g41' has one value for each class" in refusal(tmp_path / "data.npz")


def test_rising_ids_among_counts(refusal, cohort):
    counts = cohort.assign(**(cohort.iloc[:, :40].abs() * 500).round())
    counts.index = pd.Index(np.arange(12) ** 2, name="animal")
    assert "'animal' holds whole numbers" in refusal(counts.to_csv(), "diagnosis")


def test_small_counts_may_follow_the_classes_by_chance(read, refusal, cohort):
    labels = cohort.pop("diagnosis").to_csv()
    counts = cohort.abs().round()
    assert len(read(counts.assign(g20=[0, 1] * 6).to_csv(), labels).genes) == 40
    assert "copy of the labels" in refusal(counts.assign(g39=[0, 1] * 6).to_csv(), labels)


def test_one_sample_of_fractions_does_not_make_codes_of_the_genes(read, cohort):
    labels = cohort.pop("diagnosis").to_csv()
    rounded = (cohort.abs() * 500).round()
    rounded.iloc[0, 1:] += 0.5
    assert len(read(rounded.to_csv(), labels).genes) == 40


def test_real_genes_pass(read, cohort):
    names = ["AGER", "ID1", "OS9", "BMI1", "MAX", "SET", "TIMELESS", "BMI-1", "Id2", "SUMO1"]
    cohort.columns = [*names, *cohort.columns[10:]]
    assert read(cohort.to_csv(), "diagnosis").genes[:10].tolist() == names


def test_text_columns_are_left_out_and_reported(read, refusal, cohort):
    cohort.insert(0, "sex", ["f", "m", "m"] * 4)
    table = cohort.to_csv()
    assert read(table, "diagnosis").caveat == "Left out: 'sex'."
    assert len(read(table, "diagnosis", ignore=["G1*"]).genes) == 29
    assert "Unknown --ignore 'sec'" in refusal(table, "diagnosis", ignore=["sec"])


@pytest.mark.parametrize("table", [GENES_IN_ROWS, SAMPLES_IN_ROWS, "g1,g2\n1.5,2\n3,4\n5,6\n"])
def test_training_genes_orient_new_samples(save, table):
    data = read_samples(save(table), np.array(["g2", "g1", "g9"]), ReadOptions())
    assert (data.X.tolist(), data.genes.tolist()) == (VALUES, ["g1", "g2"])


def test_new_samples_with_another_kind_of_id_are_read_to_be_matched_by_symbol(save):
    data = read_samples(save("gene,a,b\nTP53,1.5,2\nMYC,3,4\n"), np.array(["7157"]), ReadOptions())
    assert data.genes.tolist() == ["TP53", "MYC"]


@pytest.mark.parametrize("table", ["gene,a\ng1,1.5\ng2,2\n", "id,g1,g2\na,1.5,2\n"])
def test_one_new_sample(save, table):
    assert read_samples(save(table), np.array(["g1", "g2"]), ReadOptions()).X.tolist() == [[1.5, 2]]


def test_words_that_look_like_headers_may_be_classes(read):
    assert read("status,g1,g2\ncase,1.5,2\ncontrol,3,4\ncase,5,6\n", "status").X.tolist() == VALUES
    assert read("gene,start,end,start,end\ng1,1,2,3,4\n").y.tolist() == ["start", "end"] * 2
    labels = "run,treatment\na,treatment\nb,None\nc,treatment\n"
    assert read(GENES_IN_ROWS, labels, label_column="treatment").y[1] == "None"


def test_detection_p_values_are_not_samples(read):
    table = "gene,a,Detection Pval,b,Detection Pval,c,c.Detection.Pval\ng1,1.5,0,3,0,5,0.1\n"
    assert read(table, LABELS).X.tolist() == [[1.5], [3], [5]]


def test_a_label_file_can_be_named_from_the_home_folder(read, save, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    save("sample,class\np,x\nq,y\n", "clinic.csv")
    assert read("gene,p,q\ng1,1.5,2\ng2,3,4.5\n", "~/clinic.csv").y.tolist() == ["x", "y"]
