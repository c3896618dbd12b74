"""`pytest --benchsuite-baseline DIR`: one regression test for each result in a folder.

pytest loads this in every project, so it imports nothing until the option is given.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from benchsuite.regression import Case


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the two options."""
    group = parser.getgroup("benchsuite")
    group.addoption(
        "--benchsuite-baseline",
        action="append",
        default=[],
        metavar="DIR",
        help="rerun each result in a folder as a test",
    )
    group.addoption(
        "--benchsuite-max-seconds",
        type=float,
        default=float("inf"),
        metavar="S",
        help="skip the results that took longer than this",
    )


@pytest.hookimpl(tryfirst=True)  # before -k selects
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    """Add a test for each result of each baseline."""
    for folder in session.config.getoption("benchsuite_baseline"):
        from benchsuite.core.errors import InputError
        from benchsuite.regression import cases

        try:
            found = cases(session.config.invocation_params.dir / folder)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        items += [
            ResultItem.from_parent(
                session, name=case.name, nodeid=f"{folder}::{case.name}", case=case
            )
            for case in found
        ]


class ResultItem(pytest.Item):
    """A `Case` as a pytest test."""

    def __init__(self, *, case: "Case", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case = case

    def runtest(self) -> None:
        self.case.verify(self.config.getoption("benchsuite_max_seconds"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
