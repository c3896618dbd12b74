"""The look that all figures share, and how one becomes a file or a part of a page."""

import io
import re
import warnings
from collections.abc import Iterable
from itertools import cycle
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

# Okabe and Ito's palette for colour-blind readers, less its yellow; then darker and paler ones.
BLUE, VERMILION = "#0072b2", "#d55e00"
CATEGORIES = (
    *(BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", VERMILION, "#000000"),
    *("#882255", "#999933", "#332288", "#aaaaaa", "#f0e442", "#8c564b", "#99ddcc"),
)
INK, GREY, FAINT, WHITE = "#1f2933", "#69737d", "#dde2e7", "#ffffff"
FONT_SIZE = 8.5

# Each format's metadata. Without a date, the same results give the same bytes.
FILE_FORMATS: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}
_DPI, _MOST_PIXELS = 300, 25e6

_SETTINGS: dict[Any, Any] = {
    # A `$` in a name stays a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    # Text stays text, in the TrueType fonts that journals ask for.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "benchsuite",  # the same figure gives the same file
    "svg.image_inline": True,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": FONT_SIZE,
    "text.color": INK,
    "axes.titlesize": FONT_SIZE,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "legend.frameon": False,
}

# A decorator for each function that makes or saves a figure.
styled = rc_context(_SETTINGS)


def level_colours(levels: Iterable[str]) -> dict[str, str]:
    """Give each level a colour, in the order given. Past 14 levels the colours repeat."""
    return dict(zip(dict.fromkeys(levels), cycle(CATEGORIES), strict=False))


def new_figure(width: float, height: float) -> Figure:
    """Make a figure, sized in inches, in which matplotlib finds room for the labels."""
    return Figure(figsize=(width, height), layout="constrained")


def room_for(labels: Iterable[str], font_size: float = FONT_SIZE) -> float:
    """Estimate how many inches the longest of some labels takes."""
    ems = (0.58 * len(text) + 0.17 * len(re.findall("[^ -?a-ln-vx-z]", text)) for text in labels)
    return font_size / 72 * max(ems, default=0)


@styled
def as_bytes(figure: Figure, file_format: str) -> bytes:
    """Save a figure in one of `FILE_FORMATS`."""
    file = io.BytesIO()
    dpi = min(_DPI, int((_MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5))
    with warnings.catch_warnings():
        # matplotlib's font lacks some scripts; an SVG is drawn in the viewer's fonts anyway.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(file, format=file_format, dpi=dpi, metadata=FILE_FORMATS[file_format])
    return file.getvalue()


def inline_svg(figure: Figure) -> str:
    """Save a figure as an `<svg>` element. Axes whose gid starts with "pinned" stay in sight."""
    document = as_bytes(figure, "svg").decode()
    element = re.sub(r'<g id="pinned\w*"', '<g class="pinned"', document[document.index("<svg") :])
    # Every figure numbers its groups from 1, and a page's ids must be unique.
    return re.sub(r'<g id="\w+"', "<g", element)
