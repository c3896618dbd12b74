"""One dataset saved in every form that can be read.

`FORMS[name](dataset, folder)` returns the file and the reading options. Every form keeps the
values, labels, gene ids and sample order; those in `WITHOUT_SAMPLE_IDS` number the samples.
"""

import csv
import gzip
import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from benchsuite.data.readers.assembly import read_dataset

WITHOUT_SAMPLE_IDS = {"class-headers"}


def cells(values, missing="NA", decimal="."):
    return [missing if np.isnan(v) else repr(v).replace(".", decimal) for v in values.tolist()]


def gene_rows(data, **style):
    rows = ([gene, *cells(x, **style)] for gene, x in zip(data.genes, data.X.T, strict=True))
    return [["gene", *data.samples], *rows]


def sample_rows(data, **style):
    rows = zip(data.samples, data.X, data.y, strict=True)
    body = ([sample, *cells(x, **style), label] for sample, x, label in rows)
    return [["sample", *data.genes, "class"], *body]


def write(path, rows, delimiter="\t", encoding="utf-8", lineterminator="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=lineterminator, **dialect).writerows(rows)
    content = text.getvalue().encode(encoding)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def label_file(data, folder, header=(("sample", "class"),)):
    """In reverse order, so that only a join by id gives the right answer."""
    rows = list(zip(data.samples, data.y, strict=True))[::-1]
    return {"labels": str(write(folder / "labels.csv", [*header, *rows], ","))}


def cls_file(data, folder, numbered=True):
    names = list(dict.fromkeys(data.y))
    labels = [names.index(label) for label in data.y] if numbered else data.y
    rows = [[len(data.y), len(names), 1], ["#", *names], labels]
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    (folder / "labels.cls").write_text(text, encoding="utf-8")
    return {"labels": str(folder / "labels.cls")}


def genes_in_rows(data, folder, suffix=".tsv", missing="NA", decimal=".", **dialect):
    rows = gene_rows(data, missing=missing, decimal=decimal)
    return write(folder / f"{data.name}{suffix}", rows, **dialect), label_file(data, folder)


def samples_in_rows(data, folder, suffix=".csv", missing="", decimal=".", delimiter=",", **dialect):
    rows = sample_rows(data, missing=missing, decimal=decimal)
    return write(folder / f"{data.name}{suffix}", rows, delimiter, **dialect), {"labels": "class"}


def samples_with_label_file(data, folder):
    rows = [row[:-1] for row in sample_rows(data)]
    return write(folder / f"{data.name}.tsv", rows), label_file(data, folder, header=())


def label_row(data, folder):
    header, *rows = gene_rows(data)
    path = write(folder / f"{data.name}.tsv", [header, ["class", *data.y], *rows])
    return path, {"labels": "class"}


def class_headers(data, folder):
    return write(folder / f"{data.name}.txt", [["GENES", *data.y], *gene_rows(data)[1:]]), {}


def r_table(data, folder):
    def quoted(name):
        return '"' + name.replace('"', '""') + '"'

    header, *rows = gene_rows(data)
    lines = [map(quoted, header[1:]), *([quoted(gene), *values] for gene, *values in rows)]
    path = folder / f"{data.name}.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
    return path, label_file(data, folder)


def annotated(data, folder):
    header, *rows = gene_rows(data)
    rows = [[gene, f'kinase, "type" {i}', *values] for i, (gene, *values) in enumerate(rows)]
    path = write(folder / f"{data.name}.csv", [["probe", "symbol", *header[1:]], *rows], ",")
    return path, label_file(data, folder)


def untidy(data, folder):
    header, *rows = ([f" {cell} " for cell in row] + [""] for row in sample_rows(data))
    titles = [["Expression, normalised"], [], ["Exported", "today"], [""] * len(header)]
    titles = titles[:2] if len(header) < 7 else titles
    path = write(folder / f"{data.name}.csv", [*titles, header, rows[0], [], *rows[1:], []], ",")
    return path, {"labels": "CLASS"}


def frame(data):
    return pd.DataFrame(data.X, index=data.samples, columns=data.genes)


def xlsx(data, folder):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["Expression"])
    sheet.append(["gene", *data.samples.tolist()])
    for gene, values in zip(data.genes.tolist(), data.X.T, strict=True):
        # openpyxl writes 16 digits, so a value that needs 17 is stored as text.
        exact = (v if float(f"{v:.16g}") == v else repr(v) for v in values.tolist())
        sheet.append([gene, *(None if v == "nan" else v for v in exact)])
    book.save(path := folder / f"{data.name}.xlsx")
    return path, label_file(data, folder)


def parquet(data, folder):
    pytest.importorskip("pyarrow")
    frame(data).T.to_parquet(path := folder / f"{data.name}.parquet")
    return path, label_file(data, folder)


def gct_1_2(data, folder):
    header, *rows = ([name, "na", *rest] for name, *rest in gene_rows(data, missing=""))
    top = [["#1.2", "", ""], [*data.X.T.shape, ""], ["Name", "Description", *header[2:]]]
    return write(folder / f"{data.name}.gct", top + rows), cls_file(data, folder)


def gct_1_3(data, folder):
    header, *rows = ([name, "7", *rest] for name, *rest in gene_rows(data, missing="NaN"))
    top = [["#1.3"], [*data.X.T.shape, 1, 2], ["id", "entrez", *header[2:]]]
    metadata = [["age", "-666", *range(len(data.y))], ["class", "-666", *data.y]]
    return write(folder / f"{data.name}.gct", top + metadata + rows), {"labels": "class"}


def res(data, folder):
    def paired(values, call):
        return [cell for value in values for cell in (value, call)]

    top = [["Description", "Accession", *paired(data.samples, "")], ["", *paired(data.samples, "")]]
    rows = [["a gene", gene, *paired(values, "P")] for gene, *values in gene_rows(data)[1:]]
    path = write(folder / f"{data.name}.res", [*top, [len(rows)], *rows])
    return path, cls_file(data, folder, numbered=False)


def series_matrix(data, folder, key="class"):
    # Every other sample lacks the age, which moves its class up a line.
    described = [
        (f"{key}: {label}", "") if i % 2 else ("age: 50", f"{key}: {label}")
        for i, label in enumerate(data.y)
    ]
    rows = [
        ["!Series_title", "A study"],
        [],
        ["!Sample_geo_accession", *data.samples],
        ["!Sample_description", *["two\rlines"] * len(data.y)],
        *(["!Sample_characteristics_ch1", *line] for line in zip(*described, strict=True)),
        ["!series_matrix_table_begin"],
        ["ID_REF", *data.samples],
        *gene_rows(data, missing="null")[1:],
        ["!series_matrix_table_end"],
    ]
    return write(folder / f"{data.name}.txt.gz", rows, lineterminator="\r\n"), {"labels": key}


def arff(data, folder):
    def quoted(name):
        return "'" + name.replace("'", "\\'") + "'"

    lines = [
        "% A study",
        "@RELATION study",
        "@ATTRIBUTE sample STRING",
        *(f"@attribute {quoted(gene)} numeric" for gene in data.genes),
        f"@attribute class {{{','.join(map(quoted, np.unique(data.y)))}}}",
        "@DATA",
        *(
            ",".join([quoted(sample), *values, quoted(label)])
            for sample, *values, label in sample_rows(data, missing="?")[1:]
        ),
    ]
    (path := folder / f"{data.name}.arff").write_text("\n".join(lines), encoding="utf-8")
    return path, {}


def npz(data, folder):
    path = folder / f"{data.name}.npz"
    np.savez(path, X=data.X, y=data.y, genes=data.genes, samples=data.samples)
    return path, {}


def mat(data, folder):
    text = {"Y": data.y, "genes": data.genes, "samples": data.samples}
    arrays = {key: array.astype(object) for key, array in text.items()}
    savemat(path := folder / f"{data.name}.mat", {"X": data.X, **arrays})
    return path, {}


def h5ad(data, folder, matrix=np.array):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"class": pd.Categorical(data.y.astype(object))}, index=data.samples)
    obs.index = obs.index.astype(object)
    var = pd.DataFrame(index=pd.Index(data.genes, dtype=object))
    anndata.AnnData(matrix(data.X), obs, var).write_h5ad(path := folder / f"{data.name}.h5ad")
    return path, {"labels": "class"}


FORMS = {
    "tsv": genes_in_rows,
    "tsv-gzip": partial(genes_in_rows, suffix=".tsv.gz", missing="null"),
    "tsv-utf16-crlf": partial(genes_in_rows, encoding="utf-16", lineterminator="\r\n"),
    "csv-quoted": partial(genes_in_rows, suffix=".csv", delimiter=",", quoting=csv.QUOTE_ALL),
    "csv": samples_in_rows,
    "csv-bom": partial(samples_in_rows, encoding="utf-8-sig", missing="NaN"),
    "csv-semicolon": partial(samples_in_rows, delimiter=";", decimal=","),
    "csv-untidy": untidy,
    "samples-with-label-file": samples_with_label_file,
    "label-row": label_row,
    "class-headers": class_headers,
    "r-table": r_table,
    "annotated": annotated,
    "xlsx": xlsx,
    "parquet": parquet,
    "gct-1.2": gct_1_2,
    "gct-1.3": gct_1_3,
    "res": res,
    "series-matrix": series_matrix,
    "arff": arff,
    "npz": npz,
    "mat": mat,
    "h5ad": h5ad,
    "h5ad-sparse": partial(h5ad, matrix=sparse.csr_matrix),
}


def read_cohort(source, options, genes=()):
    return read_dataset(source, options, "optional", genes)


def read_samples(source, genes, options):
    return read_dataset(source, options, "skipped", list(genes))
