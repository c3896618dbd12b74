"""A method as a leaderboard lists it: with its decision rule, and their grid of settings."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from benchsuite.core.errors import InputError
from benchsuite.core.records import MethodKind
from benchsuite.registry.plugin import Call, Provider, require_small_grid
from benchsuite.registry.registry import MAJORITY, Registry, parse

DEFAULT_DISTANCE = "l1"
DEFAULT_STRATEGY = "union"
PASSED_FUNCTION = "a function passed in Python"

MethodLike = str | Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Setting:
    """One point of a grid. `rule_call` is a distance or a classifier, which may stand alone.

    The cohort scope ignores a distance and the strategy, and has a `Discriminant` in their place.
    """

    rule_call: Call
    biclusterers: tuple[Call, ...] = ()
    strategy: Call | None = None

    @property
    def calls(self) -> list[Call]:
        return [*self.biclusterers, self.rule_call, *([self.strategy] if self.strategy else [])]

    @property
    def label(self) -> str:
        """The values that tell it from the grid's other settings."""
        tuned = [call for call in self.calls if call.tuned]
        return ", ".join(
            f"{call.name + '.' if len(tuned) > 1 else ''}{key}={call.arguments[key]!r}"
            for call in tuned
            for key in call.tuned
        )


@dataclass(frozen=True, eq=False)
class Method:
    """A row of the leaderboard: one setting, or a grid of them that is tuned in each fold."""

    name: str
    kind: MethodKind
    settings: tuple[Setting, ...]
    arguments: Mapping[str, str | None]  # those of `resolve_method` that give this method

    @property
    def is_tuned(self) -> bool:
        return len(self.settings) > 1

    @property
    def calls(self) -> list[Call]:
        """Every call of every setting."""
        return [call for setting in self.settings for call in setting.calls]

    @property
    def is_told_classes(self) -> bool:
        return any(call.plugin.is_told_classes for s in self.settings[:1] for call in s.calls)

    @property
    def biclusterers(self) -> dict[str, Call]:
        """The distinct calls to biclusterers in all its settings, by key."""
        return {call.key: call for setting in self.settings for call in setting.biclusterers}


def method_text(registry: Registry, method: MethodLike, name: str | None = None) -> str:
    """Give a method as it would be typed. A function is registered, by default under its name."""
    if isinstance(method, str):
        if name not in (None, method):
            raise InputError(f"Only functions can be named: write {method!r} as its own key.")
        return method.strip()
    if not callable(method):
        raise InputError(
            f"A method is a name or a function, not {type(method).__name__}. "
            "Wrap a scikit-learn biclusterer in benchsuite.from_sklearn."
        )
    own_name = getattr(getattr(method, "func", method), "__name__", type(method).__name__)
    name = name or re.sub(r"[<>]", "", own_name)
    if not (taken := registry.named("method").get(name)):
        registry.add("biclusterer", name, method, Provider(PASSED_FUNCTION))
    elif taken.function is not method:
        raise InputError(
            f"The method name {name!r} is taken by {taken.provider.name}. "
            "Pass the methods as {name: function} to give each its own."
        )
    return name


def resolve_method(
    registry: Registry,
    text: str,
    distance: str = DEFAULT_DISTANCE,
    strategy: str = DEFAULT_STRATEGY,
    classifier: str | None = None,
) -> Method:
    """Look up the plugins of a typed method, and lay out its grid."""
    terms = parse(text)
    if any(term.name == MAJORITY for term in terms):
        if terms != [(MAJORITY, {})]:
            raise InputError(f"{MAJORITY} takes no parameters and cannot be pooled: {text!r}.")
        return Method(text, "majority", (), {"methods": text})
    grids = [registry.grid("method", term) for term in terms]
    distances = registry.calls("distance", distance)
    strategies = registry.calls("strategy", strategy)
    rules = registry.calls("method", classifier) if classifier else distances
    if classifier and rules[0].plugin.kind != "classifier":
        raise InputError(f"--classifier needs a classifier, but {classifier!r} is a biclusterer.")
    if classifier and distance != DEFAULT_DISTANCE:
        raise InputError("--classifier replaces the distance rule: give only one of the two.")

    if any(grid[0].plugin.kind == "classifier" for grid in grids):
        if len(grids) > 1:
            raise InputError(f"Only biclusterers can be pooled with '+': {text!r}.")
        return Method(text, "classifier", tuple(map(Setting, grids[0])), {"methods": text})

    require_small_grid(" + ".join(term.name for term in terms), *grids, rules, strategies)
    settings = tuple(
        Setting(rule, pooled, chosen)
        for pooled, rule, chosen in product(product(*grids), rules, strategies)
    )
    changed = [
        part
        for part, default in ((distance, DEFAULT_DISTANCE), (strategy, DEFAULT_STRATEGY))
        if part != default
    ] + ([classifier] if classifier else [])
    return Method(
        f"{text} [{', '.join(changed)}]" if changed else text,
        "biclusterer",
        settings,
        {"methods": text, "distance": distance, "strategy": strategy, "classifier": classifier},
    )
