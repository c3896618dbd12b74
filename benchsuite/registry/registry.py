"""Every plugin by kind and name, and the syntax that calls one: `name(key=value, ...)`."""

import ast
import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from benchsuite.core import hooks as hookspecs
from benchsuite.core.errors import InputError, unknown
from benchsuite.registry.plugin import Call, Plugin, Provider
from benchsuite.registry.providers import find_providers

HOOKS = {
    "benchsuite_biclusterers": "biclusterer",
    "benchsuite_classifiers": "classifier",
    "benchsuite_distances": "distance",
    "benchsuite_gene_strategies": "strategy",
    "benchsuite_preprocessors": "preprocessor",
    "benchsuite_datasets": "dataset",
    "benchsuite_references": "reference",
    "benchsuite_measures": "measure",
    "benchsuite_gene_sets": "gene sets",
    "benchsuite_gene_symbols": "gene symbols",
}
MAJORITY = "majority"


NAME = r"[^\s()+]+"
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""


class Term(NamedTuple):
    """A name and its arguments, as they were typed."""

    name: str
    arguments: dict[str, Any]


def parse(text: str) -> list[Term]:
    """Read terms that are joined by `+`. Values are Python literals, and are never evaluated."""
    return [_term(piece.strip(), text) for piece in _split_on_plus(text)]


def _split_on_plus(text: str) -> list[str]:
    pieces, start, depth = [], 0, 0
    for token in re.finditer(rf"{_STRING}|[()+]", text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == "+" and not depth:
            pieces.append(text[start : token.start()])
            start = token.end()
    return [*pieces, text[start:]]


def _term(piece: str, text: str) -> Term:
    malformed = InputError(f"Cannot read {text!r}. Write name or name(key=value, ...).")
    if not (match := re.fullmatch(rf"({NAME})\s*(\(.*\))?", piece, re.DOTALL)):
        raise malformed
    try:
        call = ast.parse("f" + (match[2] or "()"), mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        raise malformed from None
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
        raise malformed
    arguments = {}
    for keyword in call.keywords:
        if keyword.arg is None:
            raise malformed
        if keyword.arg in arguments:
            raise InputError(f"{keyword.arg} is given twice in {text!r}.")
        try:
            arguments[keyword.arg] = ast.literal_eval(keyword.value)
        except (ValueError, TypeError):
            raise InputError(
                f"In {text!r}, {ast.unparse(keyword)} is not a Python literal such as "
                "0.5, True, None, 'quoted text', (a, tuple) or [a, grid]."
            ) from None
    return Term(match[1], arguments)


def _namespace(kind: str) -> str:
    return "method" if kind in ("biclusterer", "classifier") else kind


class Registry:
    """The installed plugins and those in `files`. `load_errors` has those that failed."""

    def __init__(self, files: Sequence[str | Path] = ()) -> None:
        self._plugins: dict[str, dict[str, Plugin]] = {_namespace(k): {} for k in HOOKS.values()}
        self.load_errors: list[str] = []
        for name, load in find_providers([*map(Path, files)]):
            try:
                module, provider = load()
            except (Exception, SystemExit) as error:
                self._report(name, error)
            else:
                self._register(module, provider)

    def _report(self, provider: str, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [
            frame.lineno for frame in frames if Path(frame.filename).name == Path(provider).name
        ]
        where = f" (line {lines[-1]})" if lines else ""
        self.load_errors.append(
            f"Plugin {provider} did not load: {type(error).__name__}: {error}{where}"
        )

    def _register(self, module: object, provider: Provider) -> None:
        # A manager each, since pluggy would stop at the first provider that raises.
        manager = pluggy.PluginManager("benchsuite")
        manager.add_hookspecs(hookspecs)
        try:
            manager.register(module)
        except pluggy.PluginValidationError:
            raise InputError(f"Plugin {provider.name}: a hook takes no arguments.") from None
        hooks = {hook.name: hook for hook in manager.get_hookcallers(module) or []}
        for name in hooks.keys() - HOOKS.keys():
            raise InputError(f"Plugin {provider.name}: {unknown('hook', name, HOOKS)}")
        for name in HOOKS.keys() - hooks.keys():
            if callable(getattr(module, name, None)):
                raise InputError(f"Plugin {provider.name}: {name} lacks its @hookimpl decorator.")
        if not hooks:
            self.load_errors.append(
                f"Plugin {provider.name} registers nothing: it has no @hookimpl."
            )
        try:
            offers = [(name, offer) for name, hook in hooks.items() for offer in hook()]
        except (Exception, SystemExit) as error:
            self._report(provider.name, error)
            return
        for hook, offer in offers:
            if not isinstance(offer, Mapping) or not all(map(callable, offer.values())):
                raise InputError(f"Plugin {provider.name}: {hook} must return {{name: callable}}.")
            for name, function in offer.items():
                self.add(HOOKS[hook], name, function, provider)

    def add(self, kind: str, name: str, function: Callable[..., Any], provider: Provider) -> None:
        """Register a callable under a name that is still free."""
        if not isinstance(name, str) or not re.fullmatch(NAME, name):
            raise InputError(
                f"Plugin {provider.name}: the name {name!r} must be text without spaces, "
                "brackets or '+'."
            )
        plugins = self._plugins[_namespace(kind)]
        if name in plugins or (_namespace(kind), name) == ("method", MAJORITY):
            owner = plugins[name].provider.name if name in plugins else "benchsuite"
            raise InputError(
                f"The {_namespace(kind)} name {name!r} is claimed twice: "
                f"by {owner} and by {provider.name}. Rename one, or load only one of them."
            )
        plugins[name] = Plugin(kind, name, function, provider)

    def __iter__(self) -> Iterator[Plugin]:
        return (plugin for plugins in self._plugins.values() for plugin in plugins.values())

    def named(self, namespace: str) -> Mapping[str, Plugin]:
        """Give the plugins of one kind; biclusterers and classifiers together are "method"."""
        return self._plugins[namespace]

    def grid(self, namespace: str, term: Term) -> list[Call]:
        """Make the calls that a term stands for."""
        plugins = self._plugins[namespace]
        if term.name not in plugins:
            names = [*plugins, MAJORITY] if namespace == "method" else plugins
            raise unknown(namespace, term.name, names)
        return plugins[term.name].grid(term.arguments)

    def calls(self, namespace: str, text: str) -> list[Call]:
        """Make the calls that one typed name, with its arguments, stands for."""
        term, *others = parse(text)
        if others:
            raise InputError(f"Only biclusterers can be pooled with '+': {text!r}.")
        return self.grid(namespace, term)

    def call(self, namespace: str, text: str) -> Call:
        """Make the one call that some text stands for. A grid is refused."""
        call, *others = self.calls(namespace, text)
        if others:
            raise InputError(
                f"A list is a grid to tune, and a {namespace} cannot be tuned: {text!r}. "
                "Write a plain sequence as a tuple."
            )
        return call
