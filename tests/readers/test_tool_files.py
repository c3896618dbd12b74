"""Files as counting tools, portals, R and other programs write them."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchsuite import InputError
from benchsuite.data.readers.assembly import read_dataset
from benchsuite.data.readers.options import ReadOptions
from benchsuite.data.scale import with_scale
from tests.readers.forms import read_cohort, read_samples

SAMPLES = ["ctl-1", "ctl-2", "3h", "4h"]
CLASSES = ["x", "x", "y", "y"]
GENES = [f"ENSG0000000000{i}" for i in range(1, 6)]
COUNTS = np.random.default_rng(0).poisson(300, (4, 5))
LABELS = "sample,class\n" + "".join(f"{s},{c}\n" for s, c in zip(SAMPLES, CLASSES, strict=True))


def lines(*rows, delimiter="\t"):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def counts(corner=("gene",), samples=SAMPLES, beside=(), delimiter="\t"):
    rows = ([gene, *beside, *values] for gene, values in zip(GENES, COUNTS.T, strict=True))
    return lines([*corner, *samples], *rows, delimiter=delimiter)


def named(pattern):
    return [pattern.format(sample) for sample in SAMPLES]


def totals(*names):
    return lines(*([name, 9000, 9100, 100, 110] for name in names))


def assert_read(data):
    assert data.X.tolist() == COUNTS.tolist()
    assert (data.genes.tolist(), data.y.tolist()) == (GENES, CLASSES)


def test_featurecounts(read):
    comment = '# Program:featureCounts v2.0.6; Command:"featureCounts" "-a" "genes.gtf"\n'
    header = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
    for beside in (["1;1", "10;90", "50;120", "+;+", 72], [1, 10, 50, "+", 41]):
        data = read(comment + counts(header, named("/bam/{}.sorted.bam"), beside), LABELS)
        assert_read(data)
        assert data.scale == "counts"
        assert "'Length'" in data.caveat
        assert "'/bam/ctl-1.sorted.bam' to 'ctl-1'" in data.caveat


@pytest.mark.parametrize(
    "names",
    [
        ["__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned"],
        ["no_feature", "alignment_not_unique"],
        ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"],
    ],
)
def test_a_counters_totals_are_not_genes(read, names):
    header, body = counts([""]).split("\n", 1)
    for text in (counts() + totals(*names), f"{header}\n{totals(*names)}{body}"):
        data = read(text, LABELS)
        assert_read(data)
        assert data.scale == "counts"
        assert all(repr(name) in data.caveat for name in names)


def test_htseq_without_a_header_is_labelled_by_position(read, refusal):
    text = counts().split("\n", 1)[1] + totals("__no_feature")
    assert_read(read(text, "x\nx\ny\ny\n"))
    assert_read(read(text, "4 2 1\n# x y\n0 0 1 1\n"))


def test_a_label_file_can_name_the_columns_of_a_table_without_a_header(read, refusal):
    text = counts().split("\n", 1)[1] + totals("__no_feature")
    assert "its columns are called V1 to V5" in refusal(text, LABELS)
    assert_read(read(text, "V5,y\nV4,y\nV3,x\nV2,x\n"))
    assert_read(read("\t".join(["gene", *SAMPLES]) + "\n" + text, LABELS))


def test_a_label_file_names_the_rows_of_a_table_without_a_header(read):
    text = lines(*([sample, *values] for sample, values in zip(SAMPLES, COUNTS / 7, strict=True)))
    data = read(text, LABELS)
    assert (data.X.tolist(), data.y.tolist()) == ((COUNTS / 7).tolist(), CLASSES)


@pytest.mark.parametrize("genes", [GENES, ["A1BG", "A2M", "NAT1", "NAT2", "TP53"]])
def test_one_htseq_file_is_one_sample(refusal, save, genes):
    text = lines(*zip(genes, COUNTS[0], strict=True), ["__no_feature", 9000])
    assert "joined into one table" in refusal(text, LABELS)
    data = read_samples(save(text), np.array(genes), ReadOptions())
    assert (data.X.tolist(), data.genes.tolist()) == (COUNTS[:1].tolist(), genes)


@pytest.mark.parametrize(
    "samples",
    [
        named("{}_ReadsPerGene.out.tab"),
        named("star/{}Aligned.sortedByCoord.out.bam"),
        named('"rsem/{}.genes.results"'),
        named("quants/{}/quant.sf"),
        named("{}_quant"),
        named("C:\\runs\\{}.counts.txt"),
        ["ctl.1", "ctl.2", "X3h", "X4h"],
    ],
)
def test_ids_that_a_tool_rewrote_are_joined(read, samples):
    data = read(counts([""], samples), LABELS)
    assert_read(data)
    assert "near match" in data.caveat


def test_a_near_match_is_never_a_guess(refusal):
    twice = ["a/ctl-1.bam", "b/ctl-1.bam", "3h.bam", "4h.bam"]
    assert "'a/ctl-1.bam' nearly matches 'ctl-1'" in refusal(counts(samples=twice), LABELS)
    assert "'ctl-1_L001' nearly matches 'ctl-1'" in refusal(
        counts(samples=named("{}_L001")), LABELS
    )
    signed = LABELS.replace("ctl-1", "ER-")
    assert "do not match" in refusal(counts(samples=["ER+", *SAMPLES[1:]]), signed)


def test_salmon_with_gene_names(read):
    data = read(counts(["gene_id", "gene_name"], beside=["TP53"]), LABELS)
    assert_read(data)
    assert data.symbols.tolist() == ["TP53"] * 5


def test_cbioportal(read):
    clinical = lines(
        ["#Patient Identifier", "Sample Identifier", "Kind"],
        ["#The patient", "The sample", "Kind of tissue"],
        ["#STRING", "STRING", "STRING"],
        ["#1", 1, 1],
        ["PATIENT_ID", "SAMPLE_ID", "KIND"],
        *zip("pqpq", SAMPLES, CLASSES, strict=True),
        ["r", "not-sequenced", "[Not Available]"],
    )
    text = counts(["Hugo_Symbol", "Entrez_Gene_Id"], beside=[7157])
    data = read(text, clinical, label_column="KIND")
    assert_read(data)
    assert data.groups.tolist() == list("pqpq")
    assert "'not-sequenced'" in data.caveat


def test_xena(read, refusal):
    patients = [f"TCGA-AA-000{i}" for i in range(5)]
    text = counts(["sample"], [f"{patient}-01A" for patient in patients[:4]])
    rows = zip(patients, [*CLASSES, "x"], strict=True)
    phenotypes = lines(["sampleID", "_PATIENT", "kind"], *([f"{p}-01", p, c] for p, c in rows))
    assert_read(read(text, phenotypes, label_column="kind"))
    by_patient = lines(["PATIENT_ID", "kind"], *zip(patients, CLASSES, strict=False))
    assert_read(read(text, by_patient))
    assert "do not match" in refusal(text.replace("0003-01A", "0003-11A"), by_patient)


@pytest.mark.parametrize(
    "samples", [SAMPLES, [f"GSM{i}" for i in range(4)], [f"GSM{i}_lib.txt.gz" for i in range(4)]]
)
def test_geo_counts_with_their_series_matrix(read, samples):
    series = lines(
        ["!Series_title", '"A study"'],
        [],
        ["!Sample_title", *named('"{}"')],
        ["!Sample_geo_accession", *(f'"GSM{i}"' for i in range(4))],
        ["!Sample_characteristics_ch1", *(f'"disease: {c}"' for c in CLASSES)],
        ["!Sample_characteristics_ch1", *(f'"donor id: {d}"' for d in "1212")],
        ["!series_matrix_table_begin"],
        ['"ID_REF"', *(f'"GSM{i}"' for i in range(4))],
        ["!series_matrix_table_end"],
    )
    data = read(counts(samples=samples), series, label_column="disease")
    assert_read(data)
    assert data.groups.tolist() == list("1212")


@pytest.mark.parametrize("word", ["NA", "[Not Available]", "NaN", "#N/A", "'--", "not reported"])
def test_a_missing_label_is_no_class(read, refusal, word):
    labels = (
        f'"","sample","class"\n"1","ctl-1",{word}\n"2","ctl-2","x"\n"3","3h","y"\n"4","4h","y"\n'
    )
    assert "no label: 'ctl-1'" in refusal(counts(), labels)
    assert read(counts(), labels, drop_unmatched=True).y.tolist() == CLASSES[1:]
    assert read(counts(), labels, keep=[word]).y[0] == word


def test_affymetrix_calls_are_left_out(read):
    header = ["gene", *(cell for sample in SAMPLES for cell in (sample, "call"))]
    rows = (
        [gene, *(cell for value in values for cell in (value, "P"))]
        for gene, values in zip(GENES, COUNTS.T, strict=True)
    )
    data = read(lines(header, *rows), LABELS)
    assert_read(data)
    assert (data.caveat, data.scale) == ("Left out: 'call'.", "raw")
    assert read(counts().replace("ENSG", "ILMN_"), LABELS).scale == "raw"


def test_descriptions_are_neither_ids_nor_clinical_variables(read):
    rows = (["Type II collagen", g, *x] for g, x in zip(GENES, COUNTS.T, strict=True))
    assert_read(read(lines(["Description", "Accession", *SAMPLES], *rows), LABELS))
    described = counts().replace(GENES[0], "Tumor necrosis factor receptor")
    assert read(described, LABELS).X.shape == (4, 5)


def test_orange(read):
    text = lines(
        [*GENES, "weight_kg", "status"],
        [*["continuous"] * 6, "discrete"],
        [*[""] * 5, "meta", "class"],
        *([*values, 70.5, label] for values, label in zip(COUNTS, CLASSES, strict=True)),
    )
    assert_read(read(text, "status", name="data.tab"))
    assert_read(read(text, name="data.tab"))


def test_res_under_a_comment(read):
    header = ["Description", "Accession", *(cell for s in SAMPLES for cell in (s, ""))]
    rows = (
        ["a gene", gene, *(cell for value in values for cell in (value, "A"))]
        for gene, values in zip(GENES, COUNTS.T, strict=True)
    )
    text = lines(["# scaled"], header, ["", "scan"], [5], *rows)
    assert_read(read(text, LABELS, name="a.res"))
    assert_read(read(text, LABELS, name="a.txt"))


@pytest.mark.parametrize("ending", [" % checked", ", {2.5}", ",{1} % 'odd", "%"])
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_arff_comments_and_weights(read, ending, delimiter):
    attributes = "".join(f"@attribute\t{gene}\tinteger % a gene\n" for gene in GENES)
    rows = (
        delimiter.join(map(str, [*values, label])) + ending
        for values, label in zip(COUNTS, ["x", "x", "'5% y'", "'5% y'"], strict=True)
    )
    text = f"@relation r\n{attributes}@attribute class {{x,'5% y'}}\n@data\n" + "\n".join(rows)
    data = read(text, name="data.arff")
    assert (data.X.tolist(), data.y.tolist()) == (COUNTS.tolist(), ["x", "x", "5% y", "5% y"])


def test_a_backed_sparse_anndata(tmp_path):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"class": CLASSES}, SAMPLES)
    var = pd.DataFrame({"gene_symbols": list("ABCDE")}, GENES)
    anndata.AnnData(sparse.csr_matrix(COUNTS), obs, var).write_h5ad(path := tmp_path / "a.h5ad")
    data = read_dataset(anndata.read_h5ad(path, backed="r"), ReadOptions(labels="class"))
    assert_read(data)
    assert data.symbols.tolist() == list("ABCDE")


@pytest.mark.parametrize("X", [COUNTS / 7, COUNTS % 3], ids=["fractions", "small counts"])
def test_a_table_without_a_header(read, refusal, X):
    text = lines(*([*values, label] for values, label in zip(X, CLASSES, strict=True)))
    assert "no header" in refusal(text, "x")
    assert "no header" in refusal(text)
    data = read(text, "V6")
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), CLASSES)
    for labels in ("1\n1\n0\n0\n", "y\n1\n1\n0\n0\n"):
        data = read(lines(*X), labels)
        assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), list("1100"))
        assert "no header" in data.caveat


def test_a_header_of_numbers_is_still_a_header(read):
    rows = [[*values, label] for values, label in zip(COUNTS, CLASSES, strict=True)]
    for genes in ([7157, 672, 675, 1956, 2064], [100.5, 101.2, 103.9, 110.1, 120.7]):
        assert read(lines([*genes, "class"], *rows), "class").X.tolist() == COUNTS.tolist()
    assert_read(read(counts(["spot"], [11, 12, 21, 22]), "11,x\n12,x\n21,y\n22,y\n"))


def test_reading_options_reach_the_label_file(read, refusal):
    titled = lines(
        ["sample", "title", "class"],
        *([s, "rep; mouse; RNA-Seq", c] for s, c in zip(SAMPLES, CLASSES, strict=True)),
        delimiter=",",
    )
    assert_read(read(counts(), titled))
    assert_read(read(counts(), titled, delimiter=","))
    assert_read(read(counts(), LABELS.replace(",", ":"), delimiter=":"))
    assert_read(
        read(counts(), "Made,today\n" + LABELS.replace("sample", "rat"), label_header_line=2)
    )


@pytest.mark.parametrize(("word", "encoding"), [("рак", "cp1251"), ("肿瘤", "gbk")])
def test_a_label_file_in_another_script_is_read_by_its_encoding(read, save, word, encoding):
    labels = save(LABELS.replace(",x", f",{word}").encode(encoding), "labels.csv")
    assert read(counts(), labels, encoding=encoding).y[0] == word


def test_a_tcga_patients_tumours_share_a_label_and_stay_together(read):
    barcodes = ["TCGA-AA-0001-01A", "TCGA-AA-0001-06A", "TCGA-AA-0002-01A", "TCGA-AA-0003-01A"]
    labels = "bcr_patient_barcode,class\nTCGA-AA-0003,y\nTCGA-AA-0002,y\nTCGA-AA-0001,x\n"
    for samples in (barcodes, [barcode.replace("-", ".") for barcode in barcodes]):
        assert_read(data := read(counts(samples=samples), labels))
        assert data.groups.tolist() == [barcode[:12] for barcode in barcodes]
    assert read(counts(samples=barcodes), labels, groups="none").groups is None


def test_maxquant(read):
    header = ["Protein IDs", "Gene names", "Score", "Intensity", *named("Intensity {}")]
    header += [*named("LFQ intensity {}"), "Reverse", "Potential contaminant", "id"]
    rows = [
        ["P1;P2", "TP53;TP63", 9.5, 4, 1, 1, 1, 1, 5e6, 0, 7e6, 8e6, "", "", 0],
        ["REV__P3", "", 1.5, 4, 1, 1, 1, 1, 1e6, 1e6, 1e6, 1e6, "+", "", 1],
        ["CON__P4", "KRT1", 2.5, 4, 1, 1, 1, 1, 1e6, 1e6, 1e6, 1e6, "", "+", 2],
        ["P5", "", 3.5, 4, 1, 1, 1, 1, 1e7, 2e7, 3e7, 4e7, "", "", 3],
    ]
    for labels in (LABELS, lines(*zip(named("LFQ intensity {}"), CLASSES, strict=True))):
        data = read(lines(header, *rows), labels, name="proteinGroups.txt")
        np.testing.assert_array_equal(data.X.T, [[5e6, np.nan, 7e6, 8e6], [1e7, 2e7, 3e7, 4e7]])
        assert (data.samples.tolist(), data.y.tolist(), data.scale) == (SAMPLES, CLASSES, "raw")
        assert (data.genes.tolist(), data.symbols.tolist()) == (["P1;P2", "P5"], ["TP53;TP63", ""])


def test_a_series_matrix_whose_line_runs_on(read):
    text = lines(
        ["!Sample_geo_accession", *SAMPLES],
        ["!Sample_characteristics_ch1", *(f"kind: {c}" for c in CLASSES[:3])],
        ["!Sample_characteristics_ch1", f"kind: {CLASSES[3]}"],
        ["!Sample_characteristics_ch1", *["sex: f"] * 4],
        ["!series_matrix_table_begin"],
    )
    assert_read(read(text + counts(["ID_REF"]) + "!series_matrix_table_end\n", "kind"))


def test_an_h5ad_file_from_before_anndata_0_7(read, tmp_path):
    pytest.importorskip("anndata")
    with pytest.importorskip("h5py").File(path := tmp_path / "old.h5ad", "w") as file:
        file["X"] = COUNTS.astype(np.float32)
        codes = list(zip(SAMPLES, [0, 0, 1, 1], strict=True))
        file["obs"] = np.array(codes, dtype=[("index", "S5"), ("kind", "i1")])
        file["var"] = np.array([(gene,) for gene in GENES], dtype=[("index", "S15")])
        file["uns/kind_categories"] = np.array([b"x", b"y"])
    assert_read(read(path, "kind"))


def test_a_layer_or_raw_is_chosen(tmp_path):
    anndata = pytest.importorskip("anndata")
    obs, var = pd.DataFrame({"class": CLASSES}, SAMPLES), pd.DataFrame(index=GENES)
    whole = anndata.AnnData(sparse.csr_matrix(COUNTS), obs, var)
    data = anndata.AnnData(COUNTS[:, :2] / 7, obs, var[:2], layers={"counts": COUNTS[:, :2]})
    data.raw = whole
    data.write_h5ad(path := tmp_path / "a.h5ad")
    for source in (data, path):

        def read(source=source, **options):
            return read_dataset(source, ReadOptions(labels="class", **options))

        assert read().X.tolist() == (COUNTS[:, :2] / 7).tolist()
        assert "--layer chooses 'counts', 'raw'" in read().caveat
        assert read(layer="counts").X.tolist() == COUNTS[:, :2].tolist()
        assert_read(read(layer="raw"))
        with pytest.raises(InputError, match="Did you mean 'counts'"):
            read(layer="count")
    data.layers["raw"] = COUNTS[:, :2] + 1
    assert read(data, layer="raw").X.tolist() == (COUNTS[:, :2] + 1).tolist()
    assert_read(read(data, layer=".raw"))


def test_sparse_values_stay_sparse_beyond_the_limit_for_dense_ones(tmp_path):
    anndata = pytest.importorskip("anndata")
    rng = np.random.default_rng(0)
    n = 20_000
    cells = np.arange(n).repeat(20), rng.integers(n, size=20 * n)
    X = sparse.csr_matrix((rng.geometric(0.5, 20 * n).astype(np.float32), cells), (n, n))
    data = anndata.AnnData(X, pd.DataFrame({"kind": ["a", "b"] * (n // 2)}, map(str, range(n))))
    data.write_h5ad(tmp_path / "a.h5ad")
    sparse.save_npz(tmp_path / "a.npz", X)
    for source in (data, tmp_path / "a.h5ad", X.tocsc(), tmp_path / "a.npz"):
        labels = "kind" if source is data else None
        cohort, _ = with_scale(read_cohort(source, ReadOptions(labels=labels)), ())
        assert (cohort.scale, (cohort.stored != X).nnz) == ("counts", 0)
        assert read_samples(source, cohort.genes, ReadOptions()).is_sparse


def test_a_copy_of_the_labels_is_caught_among_sparse_values():
    X = np.random.default_rng(0).poisson(0.05, (700, 30))
    X[:, 7] = np.arange(700) % 3 == 0
    with pytest.raises(InputError, match="'g8' has one value for each class"):
        read_dataset((sparse.csr_array(X), np.arange(700) % 3), ReadOptions())
    X[698, 7] = 1
    assert read_dataset((sparse.csr_array(X), np.arange(700) % 3), ReadOptions()).is_sparse
