"""Patients, batches and covariates, and cohorts whose labels are optional."""

import numpy as np
import pandas as pd
import pytest

from benchsuite import Dataset, InputError
from benchsuite.data.readers.assembly import read_dataset
from benchsuite.data.readers.options import ReadOptions
from benchsuite.discovery.cohort import covariates_of
from tests.readers.forms import read_cohort, read_samples

X = np.random.default_rng(0).normal(size=(6, 8))
VALUES = pd.DataFrame(X, list("abcdef"), [f"ENSG0000000000{j}" for j in range(8)])
ABOUT = pd.DataFrame(
    {
        "Patient ID": [1, 1, 2, 2, 3, 3],
        "batch": [1, 2, 1, 2, 1, 2],
        "sex": ["f", "f", "m", "m", None, None],
        "status": list("xxyyxy"),
    },
    VALUES.index,
)
TABLE = ABOUT.join(VALUES)


def anndata(**options):
    data = pytest.importorskip("anndata").AnnData(VALUES, ABOUT.copy())
    return read_dataset(data, ReadOptions(labels="status", **options))


@pytest.fixture(params=["columns", "rows", "label file", "frame", "anndata"])
def described(request, read):
    return {
        "columns": lambda **o: read(TABLE.to_csv(), "status", **o),
        "rows": lambda **o: read(TABLE.T.to_csv(), "status", **o),
        "label file": lambda **o: read(VALUES.to_csv(), ABOUT.to_csv(), label_column="status", **o),
        "frame": lambda **o: read_dataset(TABLE, ReadOptions(labels="status", **o)),
        "anndata": anndata,
    }[request.param]


def test_patients_and_batches_are_picked_up(described):
    data = described()
    assert np.array_equal(data.X, X)
    assert (data.groups.tolist(), data.batches.tolist()) == (list("112233"), list("121212"))
    assert {k: v.tolist() for k, v in data.covariates.items()} == {"sex": [*"ffmm", "", ""]}
    assert "'Patient ID' puts the samples in 3 groups" in data.caveat
    assert "'batch' puts the samples in 2 batches" in data.caveat


def test_none_turns_them_off(described):
    data = described(groups="none", batch="none")
    assert np.array_equal(data.X, X)
    assert (data.groups, data.batches) == (None, None)
    assert list(data.covariates) == ["Patient ID", "batch", "sex"]


def test_a_batch_is_named_or_given(read):
    table = TABLE.rename(columns={"batch": "plate"})
    assert read(table.to_csv(), "status", batch="Plate").batches.tolist() == list("121212")
    for batch in (list("ppqqrr"), pd.Series(list("rrqqpp"), list("fedcba"))):
        data = read_dataset(TABLE, ReadOptions(labels="status", batch=batch))
        assert data.batches.tolist() == list("ppqqrr")


def test_a_patient_column_that_repeats_is_not_the_sample_id(read):
    data = read(TABLE.to_csv(index=False), "status")
    assert (data.groups.tolist(), data.samples[0]) == (list("112233"), "s1")


@pytest.mark.parametrize("patients", [range(6), [7] * 6])
def test_a_column_that_groups_nothing_is_not_used(read, patients):
    assert read(TABLE.assign(**{"Patient ID": patients}).to_csv(), "status").groups is None


@pytest.mark.parametrize("groups", [None, "Patient ID"])
@pytest.mark.parametrize("nobody", ["NA", "", "unknown", "Unknown", "-", ".", "None", "n.d."])
def test_samples_of_unknown_patients_stand_alone(read, save, nobody, groups):
    table = TABLE.assign(**{"Patient ID": ["p", "P", nobody, nobody, nobody, "q"]}).to_csv()
    patients = read(table, "status", groups=groups).groups
    assert (patients[0] == patients[1], len(set(patients))) == (True, 5)
    new = read_samples(save(table), VALUES.columns, ReadOptions())
    assert new.covariates["Patient ID"][2:].tolist() == ["", "", "", "q"]


def test_the_labels_are_not_also_the_batches(read):
    assert read(TABLE.to_csv(), "batch").batches is None


@pytest.mark.parametrize("table", [VALUES, VALUES.T])
def test_a_cohort_without_labels_is_oriented_by_its_ids(save, table):
    for source in (table, save(table.to_csv())):
        data = read_cohort(source, ReadOptions())
        assert (data.X.tolist(), set(data.y)) == (X.tolist(), {"?"})


def test_a_cohort_whose_ids_say_nothing_asks(save):
    table = VALUES.set_axis(list("klmnopqr"), axis=1).T
    with pytest.raises(InputError, match="--samples-in"):
        read_cohort(save(table.to_csv()), ReadOptions())
    for source, options in (
        (save(table.to_csv(), "a.csv"), {"samples_in": "columns"}),
        (save(table.to_csv(index_label="gene")), {}),
        (X, {}),
        (pd.DataFrame(X), {}),
    ):
        assert np.array_equal(read_cohort(source, ReadOptions(**options)).X, X)


def test_a_cohort_keeps_every_column_and_every_sample(save):
    path, labels = save(VALUES.T.to_csv()), save(ABOUT[1:].to_csv(), "about.csv")
    data = read_cohort(path, ReadOptions(labels=labels))
    assert set(data.y) == {"?"}
    assert data.covariates["status"].tolist() == ["", *"xyyxy"]
    assert data.batches.tolist() == ["unknown", *"21212"]
    data = read_cohort(path, ReadOptions(labels=labels, label_column="status"))
    assert (data.y.tolist(), list(data.covariates)) == (list("?xyyxy"), ["sex", "status"])


@pytest.mark.parametrize(
    ("name", "is_patient"),
    [
        *((name, True) for name in ["donor", "_PATIENT", "bcr_patient_barcode", "subject id:ch1"]),
        *((name, False) for name in ["case", "donor_sex", "is_patient", "subject status"]),
    ],
)
def test_which_names_mean_a_patient(read, name, is_patient):
    labels = ABOUT.rename(columns={"Patient ID": name}).to_csv()
    assert (read(VALUES.to_csv(), labels, label_column="status").groups is not None) == is_patient


def test_new_samples_keep_their_batch(save):
    data = read_samples(save(TABLE.to_csv()), VALUES.columns, ReadOptions())
    assert data.covariates["batch"].tolist() == list("121212")


def test_an_ignored_column_groups_nothing(described):
    data = described(ignore=["patient*"])
    assert (data.groups, list(data.covariates)) == (None, ["sex"])


def clinical(save, delimiter=";", options=(), **columns):
    labels = save(pd.DataFrame(columns, VALUES.index).to_csv(sep=delimiter), "clinical.csv")
    return read_cohort(save(VALUES.to_csv()), ReadOptions(labels=labels, **dict(options)))


@pytest.mark.parametrize("delimiter", [";", ",", "\t"])
@pytest.mark.parametrize(
    "cells",
    [
        "9 37,5 980 1200 2500 12000",
        "9 37.5 980 1,200 2,500 12,000",
        "9 37,5 980 1.200 2.500 12.000",
        "9% 37,5% 980% 1200% 2500% 12000%",
        "9,0 37.5 980,0 1200 2500 12000",
    ],
)
@pytest.mark.parametrize("others", [{}, {"sex": list("ffmmfm")}], ids=["alone", "with others"])
def test_clinical_numbers_read_alike(save, delimiter, cells, others):
    data = clinical(save, delimiter, marker=cells.split(), **others)
    expected = [9, 37.5, 980, 1200, 2500, 12000]
    assert data.covariates["marker"].astype(float).tolist() == expected
    assert [c.name for c in covariates_of(data)[0]] == ["marker", *others]


@pytest.mark.parametrize("mark", ",.")
def test_thousands_that_nothing_confirms_are_announced(save, mark):
    days = f"9 45 980 1{mark}200 2{mark}501 3{mark}007".split()
    data = clinical(save, days=days)
    assert data.covariates["days"].tolist() == ["9", "45", "980", "1200", "2501", "3007"]
    assert f"'1{mark}200' is read as 1200" in data.caveat
    assert float(clinical(save, days=days, dose=[f"1{mark}5"] * 6).covariates["days"][3]) == 1.2


def test_a_dataset_built_in_python_gets_the_same_parser():
    data = Dataset(X, ["?"] * 6, covariates={"dose": ["1", "2,5", "3", "4", "5,5", "7"]})
    assert covariates_of(data)[0][0].numbers.tolist() == [1, 2.5, 3, 4, 5.5, 7]


def test_what_cannot_be_used_is_named(save):
    data = clinical(save, age=[50, 61, ">89", "NA", 47, "007"], notes=["NA"] * 6)
    assert data.covariates["age"].tolist() == ["50", "61", ">89", "", "47", "007"]
    assert "In 'age', these are no numbers: '>89'." in data.caveat
    assert "hold no value: 'notes'" in data.caveat


def test_no_clinical_column_is_lost_to_its_name(read):
    labels = "id,class,size,size,\n" + "".join(f"{s},x,1,2,3\n" for s in VALUES.index)
    assert list(read(VALUES.to_csv(), labels).covariates) == ["size", "size (2)", "V5"]


def test_levels_that_differ_by_case_are_one(save):
    columns = {
        "histology": ["Serous", "serous", "Serous", "clear", "Clear.", "clear"],
        "event": ["1", "0", "1.0", "0", "1", "0"],
        "allele": ["AA", "Aa", "aa"] * 2,
    }
    data = clinical(save, **columns)
    assert data.covariates["histology"].tolist() == ["Serous"] * 3 + ["clear"] * 3
    assert data.covariates["allele"].tolist() == columns["allele"]
    assert data.covariates["event"].tolist() == list("101010")
    assert "'Serous', 'serous'" in data.caveat
    kept = clinical(save, options={"label_case": "keep"}, **columns)
    assert kept.covariates["histology"].tolist() == columns["histology"]


def test_a_clinical_table_with_a_sample_in_each_column(read):
    for values in (VALUES, VALUES.T):
        data = read(values.to_csv(), ABOUT[::-1].T.to_csv(sep="\t"), label_column="status")
        assert (data.y.tolist(), data.groups.tolist()) == (list("xxyyxy"), list("112233"))


def test_a_clinical_note_of_several_lines(read):
    note = "fever, cough, rash, pain\nseen again"
    labels = pd.DataFrame({"class": list("xxyyxy"), "note": [note, *"abcde"]}, VALUES.index)
    assert read(VALUES.to_csv(), labels.to_csv()).covariates["note"].tolist() == [note, *"abcde"]


def test_a_row_of_totals_is_no_sample(save):
    table = pd.concat([VALUES, VALUES.sum().to_frame("Total").T])
    for source in (table, table.T):
        data = read_cohort(save(source.to_csv()), ReadOptions())
        assert (data.X.tolist(), data.caveat) == (X.tolist(), "Left out: 'Total'.")
    assert len(read_cohort(table, ReadOptions(keep="total")).samples) == 7


def test_training_genes_orient_a_new_cohort_that_keeps_its_patients(save):
    table = ABOUT.join(VALUES.set_axis(list("klmnopqr"), axis=1))
    for source in (table, table.T):
        data = read_cohort(save(source.to_csv()), ReadOptions(labels="status"), list("klm"))
        assert data.X.tolist() == X.tolist()
        assert (data.y.tolist(), data.groups.tolist()) == (list("xxyyxy"), list("112233"))
