"""Writing users' words on a plot: literally, in fonts that have them, and clear of each other."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from .._core.extras import import_extra

#: In points: the room that a label keeps around itself, and the rings on which it may stand.
_MARGIN = 2.0
_RADII = (0, 5, 10, 16, 24, 34, 46, 60, 80, 105)
#: A label further than this from its point gets a line to it.
_NEAR = 8.0
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_DIRECTIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]
#: Where a line is tested for running through a label.
_ALONG = np.linspace(0.1, 1, 10)[:, None]


def literal_style(texts: Sequence[str]) -> dict[str, Any]:
    """Return the text properties that show `texts` as they are: no mathtext, no TeX, no boxes."""
    families = list(import_extra("matplotlib", "plot").rcParams["font.family"])
    missing = {ord(character) for text in texts for character in text if not character.isspace()}
    for family in families:
        missing -= _characters(family)
    for family in _installed_families() if missing else ():
        if not missing.isdisjoint(_characters(family)):
            families.append(family)
            missing -= _characters(family)
        if not missing:
            break
    return {"parse_math": False, "usetex": False, "fontfamily": families}


@cache
def _installed_families() -> list[str]:
    """Return the families of the regular fonts, sans-serif ones first."""
    fonts = import_extra("matplotlib.font_manager", "plot")
    # matplotlib lists the fonts once and for all, so it misses those installed since.
    listed = {font.fname for font in fonts.fontManager.ttflist}
    for path in sorted(set(fonts.findSystemFonts()) - listed):
        try:
            fonts.fontManager.addfont(path)
        except OSError, RuntimeError, ValueError:
            continue
    names = {
        font.name
        for font in fonts.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        # This one has a placeholder for every character.
        and "LastResort" not in font.name.replace(" ", "")
    }
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def _characters(family: str) -> frozenset[int]:
    fonts = import_extra("matplotlib.font_manager", "plot")
    return _charmap(fonts.findfont(fonts.FontProperties(family=[family])))


@cache
def _charmap(path: str) -> frozenset[int]:
    return frozenset(import_extra("matplotlib.font_manager", "plot").get_font(path).get_charmap())


def place_labels(
    ax: Any, points: np.ndarray, texts: Sequence[str], *, beside: bool, **style: Any
) -> list[Any]:
    """Write each text on its point, or `beside` it, moving it as little as keeps it readable."""
    style = {"ha": "center", "va": "center", **literal_style(texts), **style}
    # Sizes and positions on the page are known only once the layout has been worked out.
    root = ax.figure.figure
    root.draw_without_rendering()
    per_point = root.dpi / 72
    anchors = ax.transData.transform(points) / per_point
    page = _Page(ax.get_window_extent().get_points() / per_point)
    for anchor in anchors if beside else ():
        page.cover(anchor, np.ones(2))
    renderer = root.canvas.get_renderer() if hasattr(root.canvas, "get_renderer") else None
    labels = []
    for point, anchor, text in zip(points, anchors, texts, strict=True):
        label = ax.annotate(text, point, (0, 0), textcoords="offset points", **style)
        label.set_in_layout(False)
        half = label.get_window_extent(renderer).size / per_point / 2 + _MARGIN
        offset = page.free_offset(anchor, half, beside)
        label.set_position(offset)
        page.cover(anchor + offset, half, is_label=True)
        edge = _nearest_edge(offset, half)
        if np.hypot(*edge) > (_NEAR if beside else 0):
            line = {"arrowstyle": "-", "color": "0.5", "lw": 0.6, "shrinkA": 0, "shrinkB": 2}
            leader = ax.annotate("", point, edge, textcoords="offset points", arrowprops=line)
            leader.set(in_layout=False, zorder=label.get_zorder() - 0.1, usetex=False)
            for spot in anchor + _ALONG * edge:
                page.cover(spot, np.ones(2))
        labels.append(label)
    return labels


class _Page:
    """What is covered, in cells of a point, so that a label costs the same however many came first.

    All that is outside the `frame` counts as covered.
    """

    def __init__(self, frame: np.ndarray) -> None:
        self.corner, self.size = frame[0], np.ceil(frame[1] - frame[0]).astype(int)
        self.covered = np.zeros(self.size, np.int32)
        self.lettered = np.zeros(self.size + 1, bool)

    def _cells(self, spots: np.ndarray) -> np.ndarray:
        return np.clip(np.rint(spots - self.corner), 0, self.size).astype(int)

    def cover(self, centre: np.ndarray, half: np.ndarray, is_label: bool = False) -> None:
        box = tuple(map(slice, *self._cells(np.array([centre - half, centre + half])), strict=True))
        self.covered[box] += 1
        self.lettered[box] |= is_label

    def free_offset(self, anchor: np.ndarray, half: np.ndarray, beside: bool) -> np.ndarray:
        """Return the first offset that leaves a box least covered, and its line clear."""
        clearance = (half + 2) * _DIRECTIONS / np.abs(_DIRECTIONS).max(axis=1, keepdims=True)
        offsets = np.concatenate([radius * _DIRECTIONS + beside * clearance for radius in _RADII])
        low, high = anchor + offsets - half, anchor + offsets + half
        outside = (self.corner - low).clip(0) + (high - self.corner - self.size).clip(0)
        low, high = self._cells(low), self._cells(high)
        first, last = low.min(axis=0), high.max(axis=0)
        near = self.covered[tuple(map(slice, first, last, strict=True))]
        sums = np.pad(near.cumsum(axis=0).cumsum(axis=1), (1, 0))
        (left, bottom), (right, top) = (low - first).T, (high - first).T
        hidden = sums[right, top] - sums[left, top] - sums[right, bottom] + sums[left, bottom]
        trails = self._cells(anchor + _ALONG * _nearest_edge(offsets, half)[:, None])
        crossed = self.lettered[trails[..., 0], trails[..., 1]].any(axis=1)
        return offsets[np.lexsort((crossed & beside, hidden + outside @ (2 * half[::-1])))[0]]


def _nearest_edge(offsets: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Return the spot of a label's box that is nearest to its point, as an offset."""
    return offsets - np.clip(offsets, -half, half)
