"""What a run says on stderr while it works."""

import sys
import time
from textwrap import fill, indent

from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import visible
from benchsuite.core.records import MethodResult

_CLEAR_LINE = "\r\x1b[K"


class Progress:
    """Writes to stderr. When `quiet`, it writes only warnings and failures."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._finished = self._total = 0
        self._last_shown = time.monotonic()
        self._has_compiled = False
        self._is_terminal = sys.stderr.isatty()

    def warn(self, text: str) -> None:
        """Write a message, even if quiet. Control characters are spelt out."""
        start = _CLEAR_LINE if self._is_terminal else ""
        print(start + "\n".join(map(visible, text.split("\n"))), file=sys.stderr, flush=True)

    def say(self, text: str) -> None:
        """Write a message, unless quiet."""
        if not self._quiet:
            self.warn(text)

    def read(self, dataset: Dataset) -> None:
        """Say what a dataset holds."""
        self.say(dataset.summary())
        if "NA" in dataset.y:
            self.warn("    'NA' is read as a class. If it means missing, add --exclude-class NA.")
        if dataset.caveat:
            self.say(indent(fill(dataset.caveat, 96), "    "))

    def compiling(self) -> None:
        """Explain, once, the pause while kernels are compiled."""
        if not self._has_compiled:
            self._has_compiled = True
            self.say("Compiling the algorithms' inner loops. Later runs take them from a cache.")

    def start(self, finished: int, total: int) -> None:
        """Begin to count results, of which a resumed run has some already."""
        self._finished, self._total = finished, total

    def working(self, dataset: str, methods: list[str], share: float) -> None:
        """Show a line that a terminal rewrites in place, and that a log gets now and then."""
        if self._quiet or time.monotonic() - self._last_shown < (0.1 if self._is_terminal else 30):
            return
        self._last_shown = time.monotonic()
        text = f"[{self._finished}/{self._total}] {share:4.0%} of a stage, {dataset}: "
        text = visible(text + ", ".join(methods))[:79]
        if self._is_terminal:
            print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)
        else:
            self.say(text)

    def finished(self, result: MethodResult) -> None:
        """Count a result, and show its time or its failure."""
        self._finished += 1
        self._last_shown = time.monotonic()
        heading = f"[{self._finished}/{self._total}] {result.dataset}: {result.method}"
        if failure := result.failure:
            where = f"{failure.plugin or 'the harness'}, fold: {failure.fold or 'none'}"
            self.warn(
                f"{heading} {result.status} in {where}: {failure.message}\n{failure.traceback}"
            )
        else:
            self.say(f"{heading} ({result.seconds or 0:.1f} s)")
