import gzip

import numpy as np
import pytest

from benchsuite import Dataset, InputError
from benchsuite.pathways.gene_sets import (
    UnmappedGenes,
    known_symbols,
    load_pathways,
    read_gmt,
    symbols_of,
)
from benchsuite.registry.plugin import Provider
from benchsuite.registry.registry import Registry

N = 60
SYMBOLS = [f"Sym{i}" for i in range(N)]
KINDS = {
    "symbol": SYMBOLS,
    "upper": [symbol.upper() for symbol in SYMBOLS],
    "entrez": [str(700 + 3 * i) for i in range(N)],
    "ensembl": [f"ENSG{i:011}" for i in range(N)],
    "versioned": [f"ENSG{i:011}.{i % 9}" for i in range(N)],
    "tcga": [f"Sym{i}|{700 + 3 * i}" for i in range(N)],
    "several": [f"Sym{i};Other{i}" if i % 2 else f"Sym{i} /// Other{i}" for i in range(N)],
    "both": [f"ENSG{i:011}|Sym{i}" for i in range(N)],
    "probe": [f"{i}_at" for i in range(N)],
}
SETS = {"one, two": ["A", "B"], "three": ["C", "D", "E"]}


def registry_with(**tables):
    registry = Registry()
    registry.named("gene symbols").clear()
    for name, table in tables.items():
        registry.add("gene symbols", name, table, Provider("test"))
    return registry


def table(kind):
    return lambda *, download=True: dict(zip(KINDS[kind], SYMBOLS, strict=True))


def unavailable():
    raise OSError("offline")


@pytest.fixture(scope="module")
def registry():
    return registry_with(**{kind: table(kind) for kind in ("entrez", "ensembl", "probe")})


def dataset(genes, **more):
    return Dataset(np.ones((2, len(genes))), ["a", "b"], genes, **more)


def gmt(folder, ids):
    path = folder / "sets.gmt"
    path.write_text(
        "\t".join(["first", "", *ids[:12]]) + "\n" + "\t".join(["rest", "", *ids[12:40]])
    )
    return path


@pytest.mark.parametrize("of_sets", ["upper", "entrez", "ensembl"])
@pytest.mark.parametrize("of_genes", KINDS)
def test_every_kind_of_id_meets_every_other(registry, tmp_path, of_genes, of_sets):
    pathways = load_pathways(registry, gmt(tmp_path, KINDS[of_sets]), dataset(KINDS[of_genes]))
    (row,) = pathways.test([np.arange(10)], np.arange(N)).itertuples()
    assert (row.gene_set, row.overlap, row.set_size) == ("first", 10, 12)
    assert "40 of their 40 genes are among the 60" in pathways.note


def test_probes_of_one_gene_count_once_and_need_no_table(tmp_path):
    data = dataset([f"p{i}" for i in range(2 * N)], symbols=np.repeat(SYMBOLS, 2))
    pathways = load_pathways(registry_with(any=unavailable), gmt(tmp_path, SYMBOLS), data)
    (row,) = pathways.test([np.arange(6)], np.arange(2 * N)).itertuples()
    assert (row.overlap, row.set_size, row.genes) == (3, 12, "Sym0;Sym1;Sym2")


def test_too_few_mapped_genes_are_an_error(registry, tmp_path):
    data = dataset([*SYMBOLS[:3], *(f"mouse{i}" for i in range(N))])
    with pytest.raises(UnmappedGenes, match=r"Too few genes .* 3, where 10 are needed"):
        load_pathways(registry, gmt(tmp_path, SYMBOLS), data)
    with pytest.raises(InputError, match=r"Too few genes .* offline"):
        load_pathways(registry_with(any=unavailable), gmt(tmp_path, SYMBOLS), data)


def test_row_numbers_are_not_taken_for_entrez_ids(registry, tmp_path):
    data = dataset(np.arange(1, 801))
    with pytest.raises(InputError, match="Too few genes"):
        load_pathways(registry, gmt(tmp_path, KINDS["entrez"]), data)
    assert known_symbols(registry, data) is None


def test_known_symbols_ask_only_tables_that_can_stay_offline(registry):
    assert known_symbols(registry, dataset(KINDS["probe"])).tolist() == SYMBOLS
    assert known_symbols(registry, dataset(SYMBOLS)) is None
    tables = {"online": lambda: pytest.fail("called"), "broken": lambda *, download: 1 / 0}
    assert known_symbols(registry_with(**tables), dataset(KINDS["probe"])) is None


@pytest.mark.parametrize(
    ("source", "message"), [("absent.gmt", "no file of gene sets"), ("kegg", "Unknown gene sets")]
)
def test_an_unknown_source_is_named(registry, source, message):
    with pytest.raises(InputError, match=message):
        load_pathways(registry, source, dataset(SYMBOLS))


@pytest.mark.parametrize(
    "content",
    [
        b"one, two\tna\tA\tB\nthree\t\tC\tD\tE",
        b'\xef\xbb\xbf"one, two"\tna\tA\tB\t\r\n\t\t\t\t\r\nthree\tna\t C\tD \tE\r\n',
        b"# made today\none, two\t\tA,1.0\tB,-0.5\nempty\tna\nthree\t\tC,1\t\tD,2e-05\tE",
        b'one, two\t"Core" genes\tA\tB\nthree\t"open\tC\tD\tE',
        "one, two\tna\tA\tB\nthree\tna\tC\tD\tE\n".encode("utf-16"),
        gzip.compress(b"one, two\tna\tA\tB\nthree\t\tC\tD\tE\n" * 2, mtime=0),
    ],
    ids=["plain", "excel", "enrichr", "quotes", "utf-16", "gzip"],
)
def test_gmt_files_as_people_save_them(tmp_path, content):
    (tmp_path / "sets.gmt").write_bytes(content)
    assert read_gmt(tmp_path / "sets.gmt").members == SETS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("one,na,A,B", "line 1: a GMT line is"),
        ("one\tna\tA, B, C", "separate the genes"),
        ("one\tna", "no gene set"),
    ],
)
def test_a_malformed_gmt_file_is_explained(tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_gmt(tmp_path / "sets.gmt")


def test_known_symbols_look_up_few_ids_in_a_table_that_does_not_apply():
    asked = []

    class Watched(dict):
        def __contains__(self, gene):
            asked.append(gene)
            return super().__contains__(gene)

    table = Watched({f"{i}_at": f"Sym{i}" for i in range(0, 5000, 5)})
    registry = registry_with(watched=lambda *, download: table)
    assert known_symbols(registry, dataset([f"g{i}" for i in range(5000)])) is None
    assert len(asked) < 500
    symbols = known_symbols(registry, dataset([f"{i}_at" for i in range(5000)]))
    assert symbols[:6].tolist() == ["Sym0", "", "", "", "", "Sym5"]


@pytest.mark.parametrize(
    ("of_genes", "of_sets"),
    [
        ("sp|Q{0}|S{0}_HUMAN",) * 2,
        ("sp|Q{0}|S{0}_HUMAN", "Q{0}"),
        ("a|b{0}",) * 2,
        ("A{0};B{0}", "B{0}"),
    ],
)
def test_ids_with_several_parts(registry, tmp_path, of_genes, of_sets):
    genes, members = ([pattern.format(i) for i in range(N)] for pattern in (of_genes, of_sets))
    pathways = load_pathways(registry, gmt(tmp_path, members), dataset(genes))
    (row,) = pathways.test([np.arange(10)], np.arange(N)).itertuples()
    assert (row.overlap, row.set_size) == (10, 12)


def test_fewer_than_ten_matches_stop_however_small_the_sets(registry, tmp_path):
    with pytest.raises(UnmappedGenes, match="9, where 10 are needed"):
        load_pathways(registry, gmt(tmp_path, SYMBOLS[:9]), dataset(SYMBOLS))
    assert "10 of" in load_pathways(registry, gmt(tmp_path, SYMBOLS[:10]), dataset(SYMBOLS)).note


def test_sets_of_one_name_are_told_apart(tmp_path):
    (path := tmp_path / "sets.gmt").write_text("one\tna\tA\none\tna\tB\none\tna\tA")
    assert read_gmt(path).members == {"one": ["A"], "one (2)": ["B"]}


@pytest.mark.parametrize("of_sets", ["upper", "entrez", "ensembl"])
@pytest.mark.parametrize("of_genes", ["symbol", "entrez"])
def test_a_file_without_descriptions_is_refused(registry, tmp_path, of_genes, of_sets):
    path = gmt(tmp_path, KINDS[of_sets])
    path.write_text(path.read_text().replace("\t\t", "\t"))
    with pytest.raises(InputError, match="genes in its second column"):
        load_pathways(registry, path, dataset(KINDS[of_genes]))


@pytest.mark.parametrize("kind", ["symbol", "entrez", "versioned", "tcga", "several", "probe"])
def test_symbols_of_any_kind_of_id(registry, kind):
    assert symbols_of(registry, dataset([*KINDS[kind], "odd"])).tolist() == [*SYMBOLS, "odd"]


def test_symbols_that_are_at_hand_need_no_table():
    offline = registry_with(any=unavailable)
    assert symbols_of(offline, dataset(["1_at", "2_at"], symbols=["A", ""])).tolist() == [
        "A",
        "2_at",
    ]
    assert symbols_of(offline, dataset(["TP53", "MYC"])).tolist() == ["TP53", "MYC"]


def test_the_digest_follows_the_sets_and_not_the_dataset(registry, tmp_path):
    def digest(members, kind):
        return load_pathways(registry, gmt(tmp_path, members), dataset(KINDS[kind])).digest

    assert digest(SYMBOLS, "symbol") == digest(SYMBOLS, "entrez") != digest(SYMBOLS[1:], "symbol")
