"""The heat map: genes by samples, in bands, under tracks that annotate the samples.

Everything is placed by hand, in inches from the top left corner, since matplotlib's own layout
measures each of several hundred names twice.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from benchsuite.core.arrays import Mask, Matrix
from benchsuite.reports.escaping import label
from benchsuite.reports.figures.style import (
    BLUE,
    CATEGORIES,
    FAINT,
    GREY,
    INK,
    VERMILION,
    WHITE,
    level_colours,
    room_for,
    styled,
)

MOST_NAMED_SAMPLES = MOST_NAMED_GENES = 200
_Z_LIMIT = 2.5
_Z_COLOURS = LinearSegmentedColormap.from_list("z", [BLUE, WHITE, VERMILION]).with_extremes(
    bad=GREY
)
_NAME_SIZE = 7.0  # points
_CELL_WIDTH, _ROW, _TITLE, _TREE, _PAD = 0.105, 0.125, 0.22, 0.7, 0.05  # inches
_PIXELS_PER_INCH = 100  # at least; see `_draw_cells`


class Band(NamedTuple):
    """One bicluster, or any other list of genes."""

    title: str
    genes: Sequence[str]
    z_scores: Matrix  # genes x samples
    members: Mask | None = None  # per sample
    tree: Matrix | None = None  # a SciPy linkage, in the order of whose leaves the genes are

    @property
    def cells_height(self) -> float:
        """The inches that its genes take."""
        return _ROW * min(len(self.genes), MOST_NAMED_GENES)

    @property
    def height(self) -> float:
        """The inches that it takes, with its title and its strip of members."""
        return _TITLE + (0 if self.members is None else _ROW) + self.cells_height


@styled
def heatmap(
    bands: Sequence[Band],
    samples: Sequence[str],
    tracks: Mapping[str, ArrayLike],
    colours: Mapping[str, Mapping[str, str]] | None = None,
    sample_tree: Matrix | None = None,
) -> Figure:
    """Draw the bands, with the samples in the order given.

    A track holds a label, or a float, for each sample. `colours` maps a track's name to the colour
    of each label; a label that it leaves out is grey. `sample_tree` is as `Band.tree`.
    """
    sample_names = [label(name, 28) for name in samples if len(samples) <= MOST_NAMED_SAMPLES]
    row_names = ["members", *tracks, *(gene for band in bands for gene in band.genes)]
    left = room_for((label(name, 32) for name in row_names), _NAME_SIZE) + 2 * _PAD
    right = left + (max(4.5, _CELL_WIDTH * len(samples)) if sample_names else 8.0)
    width = right + _PAD + (_TREE if any(band.tree is not None for band in bands) else 0)
    strips = {
        name: _track(name, np.asarray(values), (colours or {}).get(name))
        for name, values in tracks.items()
    }
    key = _key_places([entry for _, entries in strips.values() for entry in entries], width)
    top = max((y for _, y, _, _ in key), default=_PAD) + 2 * _ROW
    top += 0 if sample_tree is None else _TREE
    bottom = top + _ROW * len(tracks) + sum(band.height for band in bands)
    height = bottom + room_for(sample_names, _NAME_SIZE) + 2 * _PAD

    figure = Figure(figsize=(width, height))
    cells, names, legend = (_layer(figure, gid) for gid in ("cells", "pinned_names", "pinned_key"))
    # What scrolls under the names is hidden.
    names.add_artist(Rectangle((0, top - 0.02), left - 0.01, height - top, color=WHITE, lw=0))
    _draw_key(legend, key)
    if sample_tree is not None:
        _draw_tree(cells, sample_tree, (left, top - 0.02), (right - left, 0), (0, _PAD - _TREE))

    def strip(name: str, pixels: Matrix, y: float, **style: Any) -> None:
        # A little thinner than its row, which sets it apart from the next.
        _draw_cells(cells, pixels[None], left, right, y, y + 0.8 * _ROW)
        _write(names, left - _PAD, y + 0.4 * _ROW, label(name, 32), **style)

    for name, (pixels, _) in strips.items():
        strip(name, pixels, top)
        top += _ROW
    for band in bands:
        top += _TITLE
        _write(names, left, top - 0.08, label(band.title, 70), ha="left", fontweight="bold")
        if band.members is not None:
            strip("members", to_rgba_array([FAINT, INK])[band.members.astype(int)], top, color=GREY)
            top += _ROW
        if len(band.genes) <= MOST_NAMED_GENES:
            for place, gene in enumerate(band.genes):
                _write(names, left - _PAD, top + (place + 0.5) * _ROW, label(gene, 32))
        shades = _Z_COLOURS(Normalize(-_Z_LIMIT, _Z_LIMIT)(np.ma.masked_invalid(band.z_scores)))
        _draw_cells(cells, shades, left, right, top, top + band.cells_height)
        if band.tree is not None:
            _draw_tree(cells, band.tree, (right + 0.02, top), (0, band.cells_height), (_TREE, 0))
        top += band.cells_height
    for place, name in enumerate(sample_names):
        x = left + (place + 0.5) * (right - left) / len(samples)
        _write(cells, x, bottom + _PAD, name, rotation=90, rotation_mode="anchor")
    return figure


def _layer(figure: Figure, gid: str) -> Axes:
    """Add bare axes that cover the figure, and count in inches."""
    width, height = figure.get_size_inches()
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), gid=gid)
    axes.set_axis_off()
    return axes


_KeyEntry = tuple[str, str]  # a colour and what it stands for
_PlacedEntry = tuple[float, float, str, str]  # x and y, then the entry


def _track(
    name: str, values: Any, colours: Mapping[str, str] | None
) -> tuple[Matrix, list[_KeyEntry]]:
    """Give a track's colour for each sample, and its entries in the key."""
    name = label(name, 20)
    if values.dtype.kind == "f":
        numbers = np.ma.masked_invalid(values)
        if not numbers.count():
            return to_rgba_array([FAINT] * len(values)), [(FAINT, f"{name}: unknown")]
        reach = f"{name}: {numbers.min():.3g} (pale) to {numbers.max():.3g}"
        greens = colormaps["Greens"].with_extremes(bad=FAINT)
        return greens(Normalize()(numbers)), [("#2a8a4a", reach)]
    levels, codes = np.unique(values.astype(str), return_inverse=True)
    colours = colours or level_colours(levels.tolist())
    shown = {level: colours.get(level, FAINT) for level in levels.tolist()}
    entries = [(colour, f"{name}: {label(level, 28)}") for level, colour in shown.items()]
    if len(levels) > len(CATEGORIES):
        entries = [(FAINT, f"{name}: {len(levels)} values, colours repeat")]
    return to_rgba_array(list(shown.values()))[codes], entries


def _key_places(entries: list[_KeyEntry], width: float) -> list[_PlacedEntry]:
    """Set the entries like words in lines, under the scale. A short key fits a phone's screen."""
    widths = [room_for([text], _NAME_SIZE) + 0.25 for _, text in entries]
    line_width = min(width, 3.7 if sum(widths) < 18 else 8)
    x, y, placed = _PAD, _PAD + 1.8 * _ROW, []
    for entry, entry_width in zip(entries, widths, strict=True):
        if x + entry_width > line_width and x > _PAD:
            x, y = _PAD, y + 1.2 * _ROW
        placed.append((x, y, *entry))
        x += entry_width
    return placed


def _draw_key(axes: Axes, entries: list[_PlacedEntry]) -> None:
    middle = _PAD + _ROW / 2
    _write(axes, 0.75, middle, f"z-score  {-_Z_LIMIT:g}")
    _draw_cells(axes, _Z_COLOURS(np.linspace(0, 1, 50))[None], 0.8, 1.8, _PAD, _PAD + _ROW)
    _write(axes, 1.85, middle, f"{_Z_LIMIT:g}", ha="left")
    for x, y, colour, text in entries:
        axes.add_artist(Rectangle((x, y - 0.05), 0.1, 0.1, color=colour, linewidth=0))
        _write(axes, x + 0.14, y, text, ha="left")


def _draw_cells(
    axes: Axes, colours: Matrix, left: float, right: float, top: float, bottom: float
) -> None:
    """Fill a box with rows x columns of RGBA colours.

    Many viewers smooth an image that they enlarge, so each cell is a block of many pixels.
    """
    pixels = (255 * np.asarray(colours)).round().astype(np.uint8)
    for axis, inches in enumerate((bottom - top, right - left)):
        if (count := pixels.shape[axis]) > 1:
            pixels = pixels.repeat(int(np.ceil(_PIXELS_PER_INCH * inches / count)), axis)
    if pixels.size:
        axes.imshow(pixels, extent=(left, right, bottom, top), aspect="auto", interpolation="none")


def _draw_tree(axes: Axes, tree: Matrix, corner: Any, along: Any, outwards: Any) -> None:
    """Draw a dendrogram whose leaves run from `corner` to `corner + along`."""
    from scipy.cluster.hierarchy import dendrogram

    drawn = dendrogram(tree, no_plot=True)
    places = np.array(drawn["icoord"]) / (10 * len(drawn["leaves"]))  # leaves are at 5, 15, 25, ...
    heights = np.array(drawn["dcoord"]) / (tree[:, 2].max() or 1)
    points = corner + places[..., None] * along + heights[..., None] * outwards
    axes.add_collection(LineCollection(points, colors=INK, linewidths=0.6), autolim=False)


def _write(axes: Axes, x: float, y: float, text: str, ha: str = "right", **style: Any) -> None:
    axes.text(x, y, text, ha=ha, va="center", fontsize=_NAME_SIZE, **style)
