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
        except (OSError, RuntimeError, ValueError):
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
    frame = ax.get_window_extent().get_points() / per_point
    taken = np.stack([anchors - 1, anchors + 1], axis=1)[: len(anchors) if beside else 0]
    labels = []
    for point, anchor, text in zip(points, anchors, texts, strict=True):
        label = ax.annotate(text, point, (0, 0), textcoords="offset points", **style)
        label.set_in_layout(False)
        half = label.get_window_extent().size / per_point / 2 + _MARGIN
        offset = _free_offset(anchor, half, taken, frame, beside)
        label.set_position(offset)
        taken = np.concatenate([taken, [[anchor + offset - half, anchor + offset + half]]])
        edge = _nearest_edge(offset, half)
        if np.hypot(*edge) > (_NEAR if beside else 0):
            line = {"arrowstyle": "-", "color": "0.5", "lw": 0.6, "shrinkA": 0, "shrinkB": 2}
            leader = ax.annotate("", point, edge, textcoords="offset points", arrowprops=line)
            leader.set(in_layout=False, zorder=label.get_zorder() - 0.1, usetex=False)
            trail = anchor + _ALONG * edge
            taken = np.concatenate([taken, np.stack([trail - 1, trail + 1], axis=1)])
        labels.append(label)
    return labels


def _free_offset(
    anchor: np.ndarray, half: np.ndarray, taken: np.ndarray, frame: np.ndarray, beside: bool
) -> np.ndarray:
    """Return the first offset at which a box covers the least of `taken` and stays in `frame`."""
    directions = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]
    clearance = (half + 2) * directions / np.abs(directions).max(axis=1, keepdims=True)
    offsets = np.concatenate([radius * directions + beside * clearance for radius in _RADII])
    low, high = anchor + offsets - half, anchor + offsets + half

    def overlap(boxes: np.ndarray) -> np.ndarray:
        sides = np.minimum(high[:, None], boxes[:, 1]) - np.maximum(low[:, None], boxes[:, 0])
        return sides.clip(0).prod(axis=2).sum(axis=1)

    hidden = overlap(taken) + 4 * half.prod() - overlap(frame[None])
    trails = (anchor + _ALONG * _nearest_edge(offsets, half)[:, None])[:, :, None]
    # Dots are smaller than any label's margins, and a line may pass over them.
    texts = taken[(taken[:, 1] - taken[:, 0]).min(axis=1) > 2 * _MARGIN]
    crossed = ((texts[:, 0] < trails) & (trails < texts[:, 1])).all(axis=3).any(axis=(1, 2))
    return offsets[np.lexsort((crossed & beside, hidden.round(3)))[0]]


def _nearest_edge(offsets: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Return the spot of a label's box that is nearest to its point, as an offset."""
    return offsets - np.clip(offsets, -half, half)
