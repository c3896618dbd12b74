"""A discovery as plain data, and the folder that holds it.

`model.json` and `model.npz` are all that new samples need, and hold no patient's values.
`tables.json` lists the CSV files, with what the report says about them.
"""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from pandas import DataFrame

from benchsuite.core.arrays import Matrix
from benchsuite.core.errors import InputError
from benchsuite.core.files import new_folder, writing
from benchsuite.core.processes import on_all_cores
from benchsuite.discovery.subtypes import SubtypeRule
from benchsuite.model.fitted import Model
from benchsuite.registry.registry import Registry
from benchsuite.reports.escaping import csv_text
from benchsuite.storage.folder import require_unused

FORMAT = 1  # every later release must open the folders of this one
REPORT, FIGURES = "report.html", "figures"
_MODEL, _ARRAYS, _TABLES = "model.json", "model.npz", "tables.json"


@dataclass(frozen=True)
class DiscoveryModel:
    """What was learnt from a cohort, without its patients."""

    placing: Model  # gives new samples their activities and memberships
    subtypes: SubtypeRule
    genes: DataFrame  # the table `genes`, with each one's `column` among the genes shown
    markers: DataFrame  # the ends of the table `subtype_genes` among the genes shown, likewise
    subtype_biclusters: DataFrame
    shares: Matrix  # of the patients, that each bicluster holds
    method: str
    citations: list[str]


@dataclass(frozen=True)
class About:
    """What a report says besides its tables."""

    cohort: str
    method: str
    n_patients: int
    n_shown: int  # genes that the method was shown
    command: str
    methods: dict[str, str]  # what was done, by topic
    citations: list[str]
    warnings: list[str]
    has_gene_sets: bool = False
    follow_up: str = ""  # the two columns, if survival was tested
    adjusted_for: list[str] = field(default_factory=list)
    structure_p: float | None = None  # of the test that the cohort is one cloud of patients
    is_count_given: bool = False  # whether the user chose the number of subtypes
    discovered_in: str = ""  # the first cohort, if these are new samples


@dataclass(repr=False, eq=False)
class Tables:
    """The tables of one cohort. Each is saved under its name, unless it has no columns."""

    about: About
    biclusters: DataFrame
    genes: DataFrame
    samples: DataFrame
    associations: DataFrame
    subtypes: DataFrame
    subtype_biclusters: DataFrame
    subtype_associations: DataFrame
    ranked_genes: DataFrame = field(default_factory=DataFrame)
    pathways: DataFrame = field(default_factory=DataFrame)
    survival: DataFrame = field(default_factory=DataFrame)
    subtype_choice: DataFrame = field(default_factory=DataFrame)
    subtype_genes: DataFrame = field(default_factory=DataFrame)
    subtype_pathways: DataFrame = field(default_factory=DataFrame)
    subtype_survival: DataFrame = field(default_factory=DataFrame)
    replication: DataFrame = field(default_factory=DataFrame)

    def by_name(self) -> dict[str, DataFrame]:
        """Give the tables that have columns."""
        tables = {each.name: getattr(self, each.name) for each in fields(Tables)[1:]}
        return {name: table for name, table in tables.items() if len(table.columns)}


def require_writable(folder: Path) -> None:
    """Refuse a folder that cannot be saved to. This is asked before the work, to lose none."""
    require_unused(folder)
    parent = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise InputError(f"Cannot write {str(folder)!r}: {str(parent)!r} is not a writable folder.")


def table_files(tables: Tables) -> dict[str, bytes]:
    """Make the CSV files and the list of them, by path."""
    saved = tables.by_name()
    types = {name: table.dtypes.astype(str).to_dict() for name, table in saved.items()}
    written = on_all_cores([partial(csv_text, table) for table in saved.values()])
    texts = {f"{name}.csv": text for name, text in zip(saved, written, strict=True)}
    texts[_TABLES] = _json({"about": asdict(tables.about), "tables": types})
    return {name: text.encode(errors="backslashreplace") for name, text in texts.items()}


def write(folder: Path, model: DiscoveryModel | None, files: Mapping[str, bytes]) -> None:
    """Write the whole folder, or nothing. `files` has the tables and the pictures, by path."""
    with new_folder(folder) as aside, writing(folder):
        if model and model.placing.chain.can_be_saved:
            model.placing.save(aside / _ARRAYS)
            (aside / _MODEL).write_text(_json(_plain(model)))
        for name, content in files.items():
            (aside / name).parent.mkdir(exist_ok=True)
            (aside / name).write_bytes(content)


def _plain(model: DiscoveryModel) -> dict[str, Any]:
    """Give all of a model but its arrays over genes, in JSON's types. NaN becomes None."""
    rule = model.subtypes
    return {
        "method": model.method,
        "citations": model.citations,
        "shares": model.shares.tolist(),
        "subtype_weights": rule.weights.tolist(),
        "subtype_centres": rule.centres.tolist(),
        "subtype_softness": rule.softness,
        "genes": _columns(model.genes),
        "markers": _columns(model.markers),
        "subtype_biclusters": _columns(model.subtype_biclusters),
    }


def _columns(table: DataFrame) -> dict[str, Any]:
    values = table.astype(object).where(table.notna(), None).to_dict("list")
    return {"types": table.dtypes.astype(str).to_dict(), "values": values}


def _json(record: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **record}, allow_nan=False)


def read_model(folder: Path) -> DiscoveryModel:
    """Read a folder's model, which needs none of its other files."""
    with _reading(folder, _MODEL) as record:
        placing = Model.load(folder / _ARRAYS, Registry())
        weights, centres = (np.array(record[f"subtype_{key}"]) for key in ("weights", "centres"))
        genes, markers, subtype_biclusters = (
            DataFrame(record[name]["values"]).astype(record[name]["types"])
            for name in ("genes", "markers", "subtype_biclusters")
        )
        return DiscoveryModel(
            placing,
            SubtypeRule(placing.cuts, weights, centres, record["subtype_softness"]),
            genes,
            markers,
            subtype_biclusters,
            np.array(record["shares"]),
            record["method"],
            record["citations"],
        )


def read_model_if_any(folder: Path) -> DiscoveryModel | None:
    """Read a folder's model, unless it was saved without one."""
    return read_model(folder) if (folder / _MODEL).exists() else None


def read_tables(folder: Path) -> Tables:
    """Read all of a folder's tables."""
    with _reading(folder, _TABLES) as record:
        tables = {name: _table(folder, name, types) for name, types in record["tables"].items()}
        return Tables(About(**record["about"]), **tables)


def read_samples_if_any(folder: Path) -> DataFrame | None:
    """Read the table `samples`, unless the model was passed on without it."""
    with suppress(InputError), _reading(folder, _TABLES) as record:
        return _table(folder, "samples", record["tables"]["samples"])
    return None


def read_pictures(folder: Path) -> dict[str, bytes]:
    """Read the report and the figures, by path."""
    paths = [*folder.glob(REPORT), *folder.glob(f"{FIGURES}/*.*")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _table(folder: Path, name: str, types: dict[str, str]) -> DataFrame:
    """Read a CSV file back as it was. Blank text is "", except in the summary `biclusters`."""
    texts = [column for column, kind in types.items() if kind == "object"]
    blanks = {column: [""] for column in types if column not in texts or name == "biclusters"}
    table = pd.read_csv(
        folder / f"{name}.csv", dtype=types, keep_default_na=False, na_values=blanks
    )
    for column in texts:  # undo the guard against formulas
        table[column] = table[column].str.removeprefix("'").astype(object)
    return table[list(types)]


@contextmanager
def _reading(folder: Path, name: str) -> Iterator[Any]:
    """Give the record in one of the JSON files, and explain whatever then cannot be read."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {str(folder)!r}.")
    if not (folder / name).is_file():
        raise InputError(
            f"{str(folder)!r} has no {name}. Name a folder that `benchsuite discover` wrote. If it "
            "is from release 0.2.0, which saved no model, run `discover` again."
        )
    try:
        record = json.loads((folder / name).read_bytes())
        if record["format"] > FORMAT:
            raise InputError(
                f"{str(folder)!r} was saved by a later benchsuite. Upgrade to open it."
            )
        yield record
    except InputError:
        raise
    except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile, zlib.error) as error:
        raise InputError(
            f"The discovery in {str(folder)!r} is damaged: {type(error).__name__}: {error}"
        ) from None
