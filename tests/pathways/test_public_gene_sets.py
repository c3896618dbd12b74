import numpy as np
import pytest

import benchsuite
from benchsuite.pathways.gene_sets import load_pathways
from benchsuite.registry.registry import Registry
from benchsuite_datasets import gene_sets


def loaded(function):
    try:
        return function()
    except benchsuite.DownloadError:
        pytest.skip(f"the file of {function.__name__} is absent")


@pytest.mark.parametrize(
    ("collection", "size"), [(gene_sets.wikipathways, 986), (gene_sets.reactome, 2556)]
)
def test_a_collection_is_whole_and_its_genes_have_symbols(collection, size):
    sets, symbols = loaded(collection), loaded(gene_sets.entrez)
    genes = {gene for members in sets.values() for gene in members}
    assert len(sets) == size
    assert len(genes & symbols.keys()) > 0.95 * len(genes)


def test_three_kinds_of_id_name_the_same_gene():
    assert loaded(gene_sets.entrez)["7157"] == "TP53"
    assert loaded(gene_sets.ensembl)["ENSG00000141510"] == "TP53"
    assert loaded(gene_sets.hg_u95)["1939_at"] == "TP53"


def test_probes_of_replication_genes_find_that_pathway():
    loaded(gene_sets.wikipathways), loaded(gene_sets.entrez)
    symbols = loaded(gene_sets.hg_u95)
    data = benchsuite.Dataset(np.ones((2, len(symbols))), ["a", "b"], list(symbols))
    pathways = load_pathways(Registry(), "wikipathways", data)
    chosen = np.isin(pathways.symbols, ["MCM2", "MCM3", "MCM4", "PCNA", "POLE", "RFC2", "RPA1"])
    best = pathways.test([np.flatnonzero(chosen)], np.arange(len(symbols))).iloc[0]
    assert (best.gene_set, best.overlap) == ("DNA replication (WP466)", 7)


def test_a_table_that_is_not_at_hand_is_empty_without_a_download(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHSUITE_DATA", str(tmp_path))
    assert gene_sets.hg_u95(download=False) == {}
