"""Reading older formats as today's records. Their files are never changed."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from benchsuite.core.accuracy import sample_weights
from benchsuite.core.protocol import NO_PREPROCESSING, Protocol
from benchsuite.core.records import FORMAT, Manifest, MeasureInfo, Run

_PROTOCOL = ("preprocess", "folds", "seed", "repeats", "random_controls", "permutations")
_MEASURES = {
    "msr": ("Mean squared residue of the biclusters.", False),
    "smsr": ("Scaling mean squared residue of the biclusters.", False),
    "virtual_error": ("Virtual error of the biclusters.", False),
    "n_biclusters": ("Biclusters per class.", None),
    "bicluster_samples": ("Samples per bicluster.", None),
    "fold_stability": ("How well the folds agree on the genes.", True),
    "seed_stability": ("How well the seeds agree on the genes.", True),
    "recovery": ("How well the planted biclusters were found.", True),
    "relevance": ("How much of what was found was planted.", True),
    "clustering_error": ("The share of cells on which found and planted biclusters differ.", False),
    "consensus": ("The match of found and planted biclusters, one to one.", True),
}


def upgraded_manifest(fields: dict[str, Any]) -> dict[str, Any]:
    """Bring the fields of a run.json up to date, but for its `format`."""
    if fields["format"] == FORMAT:
        return fields
    fields = fields | {"computed_in_format": fields["format"]}
    if fields["format"] == 1:
        return _manifest_of_format_1(fields)
    if fields["protocol"]["scope"] == "cohort":  # whose only rule is no longer the default
        fields["commands"] = [
            command + " --features activity" if command.startswith("benchsuite run") else command
            for command in fields["commands"]
        ]
    return fields


def _manifest_of_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    configuration = dict(fields["configuration"])
    protocol = {key: configuration.pop(key) for key in _PROTOCOL}
    protocol["leave_one_out"] = None if protocol["folds"] else "plain"
    protocol["has_test_set"] = configuration["test"] is not None
    # These were not automatic then, so a rerun has to turn them off.
    turned_off = {"groups": "none", "batch": "none"}
    # Nor was a scale guessed. Data without one was treated as raw, and never as counts.
    turned_off |= {"scale": "raw"} if protocol["preprocess"] else {"preprocess": NO_PREPROCESSING}
    split = "" if protocol["folds"] else " --leave-one-out plain"
    return fields | {
        "commands": [command + split for command in fields["commands"]],
        "protocol": protocol,
        "configuration": configuration,
        "dataset_arguments": {
            name: turned_off | arguments for name, arguments in fields["dataset_arguments"].items()
        },
    }


def upgraded_result(
    fields: dict[str, Any], dataset: dict[str, Any], protocol: Protocol
) -> dict[str, Any]:
    """Bring the fields of an older result up to date. `dataset` has its dataset's stored fields."""
    _rename(fields, "quality", "measures")
    for repeat in fields.get("repeats", ()):
        _rename(repeat, "control_accuracies", "control_scores")
    for bicluster in fields.get("biclusters", ()):
        _rename(bicluster, "quality", "coherence")
    fields.setdefault("seconds", 0.0)  # which was the default, and is no longer
    check = fields.get("forward_check")
    if check and any(check["predicted"]) and not protocol.has_test_set:
        fields["luck"] = _luck_of_forward_check(check, dataset, protocol)
    return fields


def _luck_of_forward_check(
    check: dict[str, Any], dataset: dict[str, Any], protocol: Protocol
) -> dict[str, Any]:
    """Turn format 2's check, which predicted samples from earlier ones, into today's."""
    truth = np.array(dataset["truth"])[np.array(dataset["stages"]) > 0]
    hits = np.array(check["predicted"]) == truth
    score = float((hits * sample_weights(truth, protocol.main_measure)).mean())
    return {
        "chance": score - check["over_chance"]["value"],
        "inflation": len(dataset["truth"]) / len(truth),
        "score": score,
        "lift": (check.get("over_controls") or {}).get("value"),
    }


def redefined_measures(manifest: Manifest) -> set[str]:
    """Name the measures of a run that are computed in another way today."""
    if manifest.computed_in_format == 2:  # on the training samples, where it is now held out
        return {"subtype_match", "subtype_match_shuffled"} & manifest.measures.keys()
    return set()


def upgraded_run(run: Run) -> Run:
    """Mark an older run as up to date, adding what format 1 recorded only through its results."""
    if run.manifest.format != 1:
        return replace(run, manifest=replace(run.manifest, format=FORMAT))
    measured = {name for result in run.results for name in result.measures}
    measures = {
        name: MeasureInfo(summary=summary, higher_is_better=higher_is_better)
        for name, (summary, higher_is_better) in _MEASURES.items()
        if name in measured
    }
    planted = {result.dataset for result in run.results if "recovery" in result.measures}
    return replace(
        run,
        manifest=replace(run.manifest, format=FORMAT, measures=measures),
        datasets={
            name: replace(dataset, is_planted=name in planted)
            for name, dataset in run.datasets.items()
        },
    )


def _rename(fields: dict[str, Any], old: str, new: str) -> None:
    if old in fields:
        fields[new] = fields.pop(old)
