"""Frozen results to ship and to rank against: reference.json, and a text file for each dataset.

They hold no timings, versions, paths or expression values, so only a changed result changes them.
The costs stand apart, in costs.json. A field that has a value for each sample is one short string
for each seed, which keeps a reference small and its diffs readable.
"""

import json
import os
import string
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, get_origin
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from benchsuite.core.errors import InputError, listing
from benchsuite.core.files import write_atomically
from benchsuite.core.protocol import Protocol
from benchsuite.core.records import Cost, DatasetInfo, Manifest, MethodResult, Repeat, Run
from benchsuite.storage import migrations

MANIFEST, COSTS = "reference.json", "costs.json"
N_GENES = 10  # the most used genes that a result keeps
SIGNIFICANT_DIGITS = 5
CODES = string.digits + string.ascii_letters
_RIGHT, _ABSTAINED, _ABSENT = ".", "-", "-"
_LEFT_OUT = ("dataset", "seconds", "cost", "is_abridged", "repeats", "biclusters", "heatmap")
_TABLES = [f.name for f in msgspec.structs.fields(Manifest) if get_origin(f.type) is dict]
_GENE_FIELDS = ("genes", "gene_shares", "gene_separations")

Fields = dict[str, Any]
_Costs = dict[str, dict[str, Cost]]


def read_reference(folder: Path) -> Run:
    """Read a reference as a run."""
    path = folder / MANIFEST
    try:
        fields = migrations.upgraded_manifest(msgspec.json.decode(path.read_bytes()))
        manifest = msgspec.convert(fields, Manifest)
        path = folder / COSTS
        costs = msgspec.json.decode(path.read_bytes() if path.exists() else b"{}", type=_Costs)
        run = Run(manifest=manifest, datasets={}, results=[])
        for name, digest in manifest.datasets.items():
            path = _path(folder, name)
            packed = msgspec.json.decode(path.read_bytes())
            run.datasets[name] = dataset = _unpack_dataset(packed["dataset"])
            if (dataset.name, dataset.digest) != (name, digest):
                raise ValueError("it describes other data")
            for fields in packed["results"]:
                result = _unpack_result(fields, packed["dataset"], dataset, manifest.protocol)
                run.results.append(result)
                result.cost = costs.get(name, {}).get(result.method)
                dataset.require_whole(result, result.method)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged or missing: {error}") from None
    return migrations.upgraded_run(run)


def update_reference(
    folder: str | os.PathLike[str], run: Run, *, command: str, repeats: int | None = None
) -> None:
    """Put the finished results of `run` (a `Results.run`) into the reference in `folder`.

    They replace those of the same method and dataset. The others stay, unless their data changed.
    `command` is how reports say that the reference was made. `repeats` is the reference's number
    of seeds, to be given if `run` has fewer because its methods are slow.

    Example:
        >>> results = benchsuite.run("brain-small", "mnd", quiet=True)
        >>> benchsuite.update_reference("frozen", results.run, command="python freeze.py")
        >>> benchsuite.load_results("frozen").scores.method.tolist()
        ['mnd']
    """
    folder = Path(folder)
    _require_freezable(run)
    manifest = _frozen(run.manifest, command, repeats or run.manifest.protocol.repeats)
    datasets = dict(run.datasets)
    results: dict[tuple[str, str], MethodResult] = {}
    if (folder / MANIFEST).exists():
        old = read_reference(folder)
        manifest = _joined(old.manifest, manifest, folder)
        for name, was in old.datasets.items():
            now = datasets.get(name, was)
            if (now.digest, now.units) == (was.digest, was.units):
                datasets[name] = now.with_names_of(was)
                results |= {(name, r.method): r for r in old.results if r.dataset == name}
    for new in (result for result in run.results if not result.failure):
        key, dataset = (new.dataset, new.method), datasets[new.dataset]
        # A cost is measured anew in every run, so it is replaced only along with its result.
        if (kept := results.get(key)) and kept.cost:
            before, after = (_pack_result(r, dataset, manifest.protocol) for r in (kept, new))
            new = replace(new, cost=kept.cost) if before == after else new
        results[key] = new
    costs: _Costs = {}
    for name in manifest.datasets:
        own = [results[name, m] for m in manifest.methods if (name, m) in results]
        costs[name] = {result.method: result.cost for result in own if result.cost}
        if name in run.datasets:
            packed = [_pack_result(result, datasets[name], manifest.protocol) for result in own]
            document = {"dataset": _pack_dataset(datasets[name], own), "results": packed}
            _write(_path(folder, name), document)
    _write(folder / COSTS, msgspec.to_builtins(costs))
    _write(folder / MANIFEST, msgspec.to_builtins(manifest))


def _require_freezable(run: Run) -> None:
    n_classes = (len({*info.training_labels, *info.truth}) for info in run.datasets.values())
    most = len(CODES)
    if max(n_classes, default=0) > most or run.manifest.protocol.random_controls >= most:
        raise InputError(f"A reference holds up to {most} classes and {most - 1} random controls.")


def _frozen(manifest: Manifest, command: str, repeats: int) -> Manifest:
    """Drop from a manifest whatever depends on the machine, the day or the version."""
    own_repeats = manifest.protocol.repeats
    if own_repeats > repeats:
        raise InputError(f"The run has {own_repeats} seeds, and the reference only {repeats}.")
    fewer = {"repeats": own_repeats} if own_repeats < repeats else {}
    gene_sets = {key: manifest.configuration.get(key) for key in ("gene_sets", "gene_sets_digest")}
    return replace(
        manifest,
        commands=[command],
        protocol=replace(manifest.protocol, repeats=repeats),
        configuration={"plugin": [], "timeout": None, **gene_sets},
        versions={},
        plugins={
            name: {"provider": plugin["provider"]} for name, plugin in manifest.plugins.items()
        },
        method_arguments={
            name: arguments | fewer for name, arguments in manifest.method_arguments.items()
        },
    )


def _joined(old: Manifest, new: Manifest, folder: Path) -> Manifest:
    """Join two manifests. What was there keeps its place, so that redoing a part moves nothing."""
    differences = [*old.protocol.differences(new.protocol)]
    if migrations.redefined_measures(old) != migrations.redefined_measures(new):
        differences.append("subtype_match")
    if old.configuration.get("gene_sets") != new.configuration.get("gene_sets"):
        differences.append("gene_sets")
    if differences:
        raise InputError(
            f"The reference in {str(folder)!r} has another protocol, in {listing(differences)}. "
            "Delete it to start a new one."
        )
    tables = {key: getattr(old, key) | getattr(new, key) for key in _TABLES}
    return replace(new, methods=list(dict.fromkeys(old.methods + new.methods)), **tables)


def _path(folder: Path, dataset: str) -> Path:
    return folder / "datasets" / f"{quote(dataset, safe='')}.json"


def _write(path: Path, document: Any) -> None:
    data = f"{json.dumps(document, indent=0, ensure_ascii=False)}\n".encode()
    if not path.exists() or path.read_bytes() != data:
        write_atomically(path, data)


def _pack_dataset(dataset: DatasetInfo, results: Iterable[MethodResult]) -> Fields:
    """Shorten a dataset's description. Of the genes, only those that `results` keep are named."""
    fields: Fields = msgspec.to_builtins(dataset)
    kept = sorted({gene for result in results for gene in result.genes[:N_GENES]})
    fields["n_genes"] = len(dataset.genes)
    for key in {"genes", "symbols"} & fields.keys():
        fields[key] = {str(gene): fields[key][gene] for gene in kept if fields[key][gene]}
    if dataset.training_samples == dataset.samples:
        del fields["training_samples"], fields["training_labels"]
    fields["units"] = _spaced(dataset.units)
    fields["classes"] = classes = _classes(dataset)
    fields["truth"] = "".join(CODES[classes.index(label)] for label in dataset.truth)
    return fields


def _unpack_dataset(packed: Fields) -> DatasetInfo:
    fields = dict(packed)
    for key in {"genes", "symbols"} & fields.keys():
        fields[key] = [packed[key].get(str(gene), "") for gene in range(packed["n_genes"])]
    fields["units"] = _numbers(fields["units"])
    fields["truth"] = [fields["classes"][CODES.index(code)] for code in fields["truth"]]
    same_samples = {"training_samples": fields["samples"], "training_labels": fields["truth"]}
    return msgspec.convert(same_samples | fields, DatasetInfo)


def _pack_result(result: MethodResult, dataset: DatasetInfo, protocol: Protocol) -> Fields:
    """Shorten a result to its predictions, its measures and its most used genes."""
    whole = msgspec.to_builtins(msgspec.structs.replace(result, repeats=[], heatmap=None))
    fields: Fields = {key: value for key, value in whole.items() if key not in _LEFT_OUT}
    for key in fields.keys() & _GENE_FIELDS:
        values = fields[key][:N_GENES]
        fields[key] = _spaced(values if key == "genes" else [f"{v:.3g}" for v in values])
    for key in fields.keys() & {"measures", "grid", "luck"}:
        fields[key] = _rounded(fields[key])
    repeats = result.repeats
    fields["predicted"] = [_pack_predictions(r.predicted, dataset.truth, dataset) for r in repeats]
    fields["n_genes"] = [_pack_counts(repeat.n_genes) for repeat in repeats]
    if repeats[0].picks:
        fields["picks"] = [repeat.picks for repeat in repeats]
    if n_controls := len(repeats[0].control_scores):
        steps = _score_steps(dataset, protocol)
        fields["control_hits"] = [
            "".join(CODES[round(share * n_controls)] for share in r.control_hits) for r in repeats
        ]
        fields["control_scores"] = [
            _spaced(round(score * steps) for score in repeat.control_scores) for repeat in repeats
        ]
    if names := sorted({name for repeat in repeats for name in repeat.measures}):
        fields["measures_by_seed"] = {
            name: _spaced(_rounded(repeat.measures.get(name, _ABSENT)) for repeat in repeats)
            for name in names
        }
    return fields


def _unpack_result(
    packed: Fields, packed_dataset: Fields, dataset: DatasetInfo, protocol: Protocol
) -> MethodResult:
    fields = packed | {key: _numbers(packed[key]) for key in packed.keys() & _GENE_FIELDS}
    if check := packed.get("forward_check"):  # of format 2
        stages = _numbers(packed_dataset["stages"])
        predicted = _unpack_predictions(
            check["predicted"], [*compress(dataset.truth, stages)], dataset
        )
        fields["forward_check"] = check | {"predicted": predicted}
        fields = migrations.upgraded_result(
            fields, {"truth": dataset.truth, "stages": stages}, protocol
        )
    result = msgspec.convert(
        fields | {"dataset": dataset.name, "seconds": None, "is_abridged": True}, MethodResult
    )
    result.repeats = [
        _unpack_repeat(packed, index, dataset, protocol)
        for index in range(len(packed["predicted"]))
    ]
    return result


def _unpack_repeat(packed: Fields, index: int, dataset: DatasetInfo, protocol: Protocol) -> Repeat:
    repeat = Repeat(
        seed=protocol.seeds[index],
        predicted=_unpack_predictions(packed["predicted"][index], dataset.truth, dataset),
        n_genes=_unpack_counts(packed["n_genes"][index], len(dataset.samples)),
        picks=packed["picks"][index] if "picks" in packed else [],
    )
    if "control_scores" in packed:
        steps = _score_steps(dataset, protocol)
        scores = [score / steps for score in _numbers(packed["control_scores"][index])]
        shares = {code: count / len(scores) for count, code in enumerate(CODES)}
        repeat.control_scores = scores
        repeat.control_hits = [shares[code] for code in packed["control_hits"][index]]
    for name, line in packed.get("measures_by_seed", {}).items():
        if (value := line.split()[index]) != _ABSENT:
            repeat.measures[name] = float(value)
    return repeat


def _classes(dataset: DatasetInfo) -> list[str]:
    return sorted({*dataset.training_labels, *dataset.truth})


def _score_steps(dataset: DatasetInfo, protocol: Protocol) -> int:
    """Give the steps in which a control's score is stored: right predictions, or millionths."""
    return len(dataset.samples) if protocol.main_measure == "accuracy" else 10**6


def _pack_predictions(predicted: Sequence[str], truth: Sequence[str], dataset: DatasetInfo) -> str:
    """Write a dot if right, a dash for an abstention, and else the code of the wrong class."""
    codes = dict(zip(_classes(dataset), CODES, strict=False)) | {"": _ABSTAINED}
    pairs = zip(predicted, truth, strict=True)
    return "".join(_RIGHT if guess == label else codes[guess] for guess, label in pairs)


def _unpack_predictions(line: str, truth: Sequence[str], dataset: DatasetInfo) -> list[str]:
    labels = dict(zip(CODES, _classes(dataset), strict=False)) | {_ABSTAINED: ""}
    pairs = zip(line, truth, strict=True)
    return [label if code == _RIGHT else labels[code] for code, label in pairs]


def _pack_counts(counts: Sequence[int]) -> str:
    """Write counts as the shortest of "7" if all are 7, "7 9 9 7" in full, and "7 9:0110"."""
    distinct = list(dict.fromkeys(counts))
    if len(distinct) == 1 or len(distinct) > len(CODES):
        return _spaced(distinct if len(distinct) == 1 else counts)
    coded = f"{_spaced(distinct)}:" + "".join(CODES[distinct.index(count)] for count in counts)
    return min(_spaced(counts), coded, key=len)


def _unpack_counts(line: str, n_samples: int) -> list[int]:
    numbers, _, codes = line.partition(":")
    counts = _numbers(numbers)
    if codes:
        return [counts[CODES.index(code)] for code in codes]
    return counts * n_samples if len(counts) == 1 else counts


def _spaced(values: Iterable[object]) -> str:
    return " ".join(map(str, values))


def _numbers(line: str) -> list[Any]:
    return msgspec.json.decode(f"[{line.replace(' ', ',')}]", type=list[int | float])


def _rounded(value: Any) -> Any:
    """Drop the last digits, on which machines disagree."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in sorted(value.items())}
    if isinstance(value, float):
        return float(f"{round(value, 12):.{SIGNIFICANT_DIGITS}g}") + 0.0  # never -0.0
    return value
