"""Every function and class that benchsuite exports has an example, and every example is true."""

import doctest
import inspect
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

import benchsuite

EXPORTED = {name: getattr(benchsuite, name) for name in benchsuite.__all__}
FUNCTIONS_AND_CLASSES = {
    name: public
    for name, public in EXPORTED.items()
    if inspect.isfunction(public) or (inspect.isclass(public) and not issubclass(public, Exception))
}


def docstrings():
    """Those of the exported names, and of their public methods and properties."""
    for name, public in FUNCTIONS_AND_CLASSES.items():
        yield name, public.__doc__
        for key, member in vars(public).items():
            is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
            if is_code and not key.startswith("_"):
                yield f"{name}.{key}", member.__doc__


EXAMPLES = {name: text for name, text in docstrings() if ">>> " in (text or "")}


def test_every_exported_function_and_class_has_an_example():
    assert FUNCTIONS_AND_CLASSES.keys() - EXAMPLES.keys() == set()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_prints_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    owner = name.partition(".")[0]
    names = {"benchsuite": benchsuite, "np": np, "Path": Path, owner: EXPORTED[owner]}
    example = doctest.DocTestParser().get_doctest(EXAMPLES[name], names, name, None, 0)
    report = []
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert attempted
    assert not failed, "".join(report)
