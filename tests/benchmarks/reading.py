"""Reading a table, checks included, against bare pandas.read_csv."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchsuite.data.readers.assembly import read_dataset
from benchsuite.data.readers.options import ReadOptions
from tests.benchmarks.timing import Comparison, timed

CASES = [  # samples, genes, where the samples are, decimals, share missing
    (100, 20_000, "columns", 4, 0),
    (400, 20_000, "columns", 4, 0),
    (400, 20_000, "columns", 4, 0.02),
    (100, 20_000, "columns", None, 0),
    (100, 20_000, "columns", 0, 0),
    (100, 20_000, "rows", 4, 0),
    (400, 20_000, "rows", 4, 0),
]


def save(folder, X, samples_in):
    n_samples, n_genes = X.shape
    samples, genes = [f"s{i}" for i in range(n_samples)], [f"g{i}" for i in range(n_genes)]
    frame = pd.DataFrame(X, samples, genes)
    labels = pd.Series(np.resize(["a", "b"], n_samples), samples, name="class")
    path = folder / "table.csv"
    if samples_in == "rows":
        frame.join(labels).to_csv(path)
        return path, ReadOptions(labels="class")
    frame.T.to_csv(path, na_rep="NA")
    labels.to_csv(folder / "labels.csv")
    return path, ReadOptions(labels=folder / "labels.csv")


def comparisons():
    for n_samples, n_genes, samples_in, decimals, missing in CASES:
        rng = np.random.default_rng(0)
        X = rng.normal(8, 2, (n_samples, n_genes))
        X = X if decimals is None else X.round(decimals)
        X[rng.random(X.shape) < missing] = np.nan
        if decimals == 0:
            X = rng.poisson(rng.lognormal(3, 2, n_genes), X.shape)
        with TemporaryDirectory() as folder:
            path, options = save(Path(folder), X, samples_in)
            _, baseline_seconds = timed(partial(pd.read_csv, path))
            dataset, seconds = timed(partial(read_dataset, path, options))
        digits = {None: "17 digits", 0: "counts"}.get(decimals, f"{decimals} decimals")
        gaps = f", {missing:.0%} missing" if missing else ""
        yield Comparison(
            job=f"read {n_samples} x {n_genes:,}, samples in {samples_in}, {digits}{gaps}",
            baseline="pandas.read_csv",
            baseline_seconds=baseline_seconds,
            seconds=seconds,
            target=1 / 1.5,
            answers="exact" if np.array_equal(dataset.X, X, equal_nan=True) else "DIFFERENT",
        )
