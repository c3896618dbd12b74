"""Write docs/api.md from the docstrings of benchsuite's public names."""

import inspect
import re
from functools import cached_property
from pathlib import Path
from textwrap import dedent, fill

import benchsuite

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# API reference

`make docs` writes this page from the docstrings. `help(benchsuite.run)` adds an example.
In a signature, `...` stands for keywords of [`run`](#run), such as those for reading files.
`Matrix`, `Indices` and `Labels` are NumPy arrays of floats, integers and text.
"""
ONLY_RETURNED = ("Discovery", "Evaluation", "Results")  # so their constructors are left out


def split_docstring(documented):
    """Give a docstring's text without its example, and its arguments or attributes by name."""
    text = (inspect.getdoc(documented) or "").partition(">>> ")[0]
    text, *section = re.split(r"\n(?:Args|Attributes):\n", text.rstrip().removesuffix("Example:"))
    entries = re.split(r"\n(?=\S)", dedent(section[0])) if section else []
    return text.strip(), dict(" ".join(entry.split()).split(": ", 1) for entry in entries)


def shared_keywords(function):
    """Name the keywords whose default and meaning are as for `run`, which alone explains them."""
    if function is benchsuite.run:
        return set()
    own, runs = (inspect.signature(each).parameters for each in (function, benchsuite.run))
    meanings, run_meanings = (split_docstring(each)[1] for each in (function, benchsuite.run))
    return {
        name
        for name in meanings.keys() & run_meanings.keys()
        if meanings[name] == run_meanings[name]
        and (name not in own or own[name].default == runs[name].default)
    }


def call(name, function, left_out=frozenset()):
    """Write a signature without its annotations, and with `...` for the keywords left out."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in {"self", *left_out}
    ]
    text = f"{name}{inspect.Signature(parameters)}"
    return text.replace("**reading", "..., **reading") if left_out else text


def members(kind):
    """Describe each public method and property of a class in one line."""
    for name, member in vars(kind).items():
        if name.startswith("_") or not member.__doc__:
            continue
        summary = " ".join(split_docstring(member)[0].split())
        if isinstance(member, property | cached_property):
            yield f"- `.{name}`: {summary}"
        elif inspect.isfunction(member) and member.__module__ == kind.__module__:
            yield f"- `.{call(name, member)}`: {summary}"


def section(name, public):
    """Write the part of the page on one function or class."""
    text, meanings = split_docstring(public)
    if inspect.isclass(public) and issubclass(public, Exception):
        return f"## {name}\n\n{text}\n"
    shared = shared_keywords(public)
    signature = call(name, public, shared)
    signature = fill(signature, 100, subsequent_indent="    ", break_on_hyphens=False)
    lines = [f"- `{key}`: {meaning}" for key, meaning in meanings.items() if key not in shared]
    if inspect.isclass(public):
        lines += members(public)
    parts = [
        f"## {name}",
        "" if name in ONLY_RETURNED else f"```text\n{signature}\n```",
        text,
        "\n".join(lines),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def page():
    """Write the whole page: `run`, the other functions, then the classes."""
    named = {name: getattr(benchsuite, name) for name in ["run", *benchsuite.__all__]}
    sections = [
        section(name, public)
        for is_wanted in (inspect.isfunction, inspect.isclass)
        for name, public in named.items()
        if is_wanted(public) and public.__module__.startswith("benchsuite")
    ]
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(page())
