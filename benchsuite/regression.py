"""Rerunning one result of a folder, to see whether its predictions and measures still hold."""

from dataclasses import dataclass
from math import isclose, nan
from pathlib import Path
from statistics import fmean
from typing import Any

import pytest
from msgspec.structs import asdict

from benchsuite.api.run import run
from benchsuite.core.errors import DownloadError, InputError, listing
from benchsuite.core.records import MethodResult, Run
from benchsuite.registry.methods import PASSED_FUNCTION
from benchsuite.running.inputs import Loader
from benchsuite.running.options import Options
from benchsuite.storage.folder import read_run
from benchsuite.storage.migrations import redefined_measures

_ROUNDING = 1e-4  # a reference stores five digits
_LUCK, _PERMUTED = "the check against luck", "the score on shuffled labels"
_NOT_RERUN: dict[int | None, set[str]] = {1: {_LUCK, _PERMUTED}, 2: {_LUCK}}  # by older format


@dataclass(frozen=True)
class Case:
    """One result of a baseline, as a regression test."""

    run: Run
    result: MethodResult

    @property
    def name(self) -> str:
        return f"{self.result.dataset}-{self.result.method}"

    def verify(self, max_seconds: float) -> None:
        """Pass, skip or fail as a pytest test."""
        if reason := self._why_not_rerun(max_seconds):
            pytest.skip(reason)
        try:
            changes = self.changes()
        except DownloadError as error:
            pytest.skip(f"the dataset is absent: {error}")
        except InputError as error:
            changes = [str(error)]
        if changes:
            heading = f"{self.result.method} on {self.result.dataset}:"
            pytest.fail("\n".join([heading, *changes]), pytrace=False)

    def changes(self, **overrides: Any) -> list[str]:
        """Rerun the result, with any keywords of `benchsuite.run` changed, and say what differs."""
        keywords = self._keywords() | overrides
        rerun, dataset = run(**keywords).run, self.run.datasets[self.result.dataset]
        new = next((r for r in rerun.results if r.method == self.result.method), None)
        if new is None:
            return [f"its arguments now give {listing(rerun.manifest.methods)}"]
        if new.failure:
            return [f"{new.status}: {new.failure.message}", new.failure.traceback]
        is_same_data = dataset.digest in rerun.manifest.datasets.values()
        if not is_same_data and dataset.digest not in _older_digests(keywords):
            return ["the data are not those of the baseline"]
        old = self.result.repeats[: keywords["repeats"]]
        if len(new.repeats) != len(old):
            return [f"{len(old)} seeds were run, and now {len(new.repeats)}"]
        changes = [
            f"seed {before.seed}, sample {sample} (truly {truth}): was {was!r}, now {now!r}"
            for before, after in zip(old, new.repeats, strict=True)
            for sample, truth, was, now in zip(
                dataset.samples, dataset.truth, before.predicted, after.predicted, strict=True
            )
            if was != now
        ]
        return changes + self._changed_measures(new)

    def _changed_measures(self, new: MethodResult) -> list[str]:
        """Compare every number that the baseline stores, but for time and memory."""
        manifest, was, now = self.run.manifest, _measures(self.result), _measures(new)
        # Some seeds alone were asked for, or a merge may have cut the others off.
        if len(new.repeats) < len(self.result.repeats) or len(manifest.commands) > 1:
            was = {key: value for key, value in was.items() if key in now and _is_per_seed(*key)}
        skipped = redefined_measures(manifest) | _NOT_RERUN.get(manifest.computed_in_format, set())
        if manifest.computed_in_format == 1:
            skipped |= self.result.measures.keys()  # which it took from the folds
        return [
            f"{where}: {name} was {value:.5g}, and is now {now.get((where, name), nan):.5g}"
            for (where, name), value in was.items()
            if name not in skipped
            and not isclose(
                value, now.get((where, name), nan), rel_tol=_ROUNDING, abs_tol=_ROUNDING / 100
            )
        ]

    def _why_not_rerun(self, max_seconds: float) -> str | None:
        manifest, result = self.run.manifest, self.result
        plugin = manifest.plugins.get(f"biclusterer {result.method.partition(' ')[0]}", {})
        if result.failure:
            return f"the baseline has no result: {result.failure.message}"
        if (result.seconds or 0) > max_seconds:
            return "slower than --benchsuite-max-seconds"
        if manifest.dataset_arguments[result.dataset]["datasets"] is None:
            return "the baseline's dataset was held in memory, so it cannot be loaded again"
        if plugin.get("provider") == PASSED_FUNCTION:
            return "the method was a function passed in Python; register it as a plugin"
        if plugin.get("provider", "").endswith(".py") and not manifest.configuration["plugin"]:
            return f"the reference does not ship {plugin['provider']}"
        return None

    def _keywords(self) -> dict[str, Any]:
        manifest, result = self.run.manifest, self.result
        protocol, is_enriched = asdict(manifest.protocol), "enriched" in result.repeats[0].measures
        if not protocol.pop("has_test_set"):
            del protocol["align"]
        return {
            **protocol,
            **{key: manifest.configuration[key] for key in ("timeout", "plugin")},
            "gene_sets": manifest.configuration.get("gene_sets") if is_enriched else None,
            **manifest.dataset_arguments[result.dataset],
            **manifest.method_arguments[result.method],
            "random_controls": len(result.repeats[0].control_scores),
            "permutations": len(result.permuted),
            "jobs": 1,
            "isolate": True,
            "quiet": True,
        }


def _older_digests(keywords: dict[str, Any]) -> list[str]:
    """Digest the data as older formats did: without planted truth, or a file's scale either."""
    data_keywords = {k: v for k, v in keywords.items() if k not in ("datasets", "methods")}
    (only,) = Loader(Options.from_keywords(data_keywords)).datasets(keywords["datasets"])
    unplanted = only.dataset.replace(planted=None)
    return [unplanted.digest, unplanted.replace(scale=None).digest]


def _measures(result: MethodResult) -> dict[tuple[str, str], float]:
    """Gather a result's numbers, each under the seed or setting that it is for and its name."""
    values = {("all seeds", name): value for name, value in result.measures.items()}
    for repeat in result.repeats:
        own = repeat.measures | {"the number of genes": fmean(repeat.n_genes)}
        if repeat.control_scores:
            own["the score of random genes, behind the lift,"] = fmean(repeat.control_scores)
        values |= {(f"seed {repeat.seed}", name): value for name, value in own.items()}
    values |= {(setting, "its untuned score"): score for setting, score in result.grid.items()}
    if result.permuted:
        values["all seeds", _PERMUTED] = fmean(result.permuted)
    for name, value in asdict(result.luck).items() if result.luck else ():
        if value is not None:
            values[f"the {name}", _LUCK] = value
    return values


def _is_per_seed(where: str, name: str) -> bool:
    return where.startswith("seed ") and name != "seed_stability"


def cases(folder: Path) -> list[Case]:
    """List the tests of a results folder."""
    baseline = read_run(folder)
    if not baseline.results:
        raise InputError(f"{str(folder)!r} has no finished results.")
    return [Case(baseline, result) for result in baseline.results]
