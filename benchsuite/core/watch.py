"""Which plugin is running, for which method and fold: what it takes to blame a fault."""

import os
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import numpy as np

from benchsuite.core.errors import InputError, valid_text
from benchsuite.core.processes import no_return_from_forks
from benchsuite.core.records import Failure


class Watch:
    """Knows the `method` and `plugin` that are running, and each method's `seconds`.

    `fold` is how a failure's message says where: "holding out s3", or "after the folds".
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget the last task."""
        self.method = self.fold = self.plugin = ""
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def working_on(self, method: str) -> Iterator[None]:
        """Charge a method the time that passes, and blame it for any fault."""
        self.method, start = method, time.perf_counter()
        with np.errstate():  # which undoes a plugin's np.seterr, lest it fail the next method
            yield
        self.seconds[method] += time.perf_counter() - start

    def calling(self, plugin: str, calls: int = 1) -> AbstractContextManager[None]:
        """Wrap a call into a plugin, with the check of what it returns."""
        self.plugin = plugin
        return no_return_from_forks()

    def failure(self, error: BaseException) -> Failure:
        """Describe an error as the failure of whatever is running."""
        stack = "" if isinstance(error, InputError) else _plugin_traceback(error)
        return Failure(
            status="failed",
            plugin=self.plugin,
            fold=self.fold,
            message=valid_text(f"{type(error).__name__}: {_text_of(error)}"),
            traceback=valid_text(stack),
        )


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # its __str__ is the plugin's code too
        return "(its message cannot be shown)"


def _plugin_traceback(error: BaseException) -> str:
    """Format a traceback from the plugin's first frame, or else the harness's last."""
    trace = error.__traceback__
    while trace and trace.tb_next and is_harness(trace.tb_frame.f_code.co_filename):
        trace = trace.tb_next
    return "".join(traceback.format_exception(type(error), error, trace))


def is_harness(text: str) -> bool:
    """Tell whether a path, or a line that quotes one, points into this package."""
    return f"{Path(__file__).parents[1]}{os.sep}" in text
