"""What the report shows of a description."""

import colorsys
import math
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ..._core.readable import flowing
from ..describing.layout import label_spot, lay_out
from ..describing.summary import LEAST_FOR_THEMES, NO_CLEAR_TOPICS, Cluster, Summary
from ..sample import MOST_CHARACTERS, DocumentSample

#: With the plotting library's 5 MB and the topics' own text, a page then stays under 10 MB.
_TEXT_BYTES = 3_000_000
#: Documents are cut to the first of these lengths at which all fit; after that, fewer are kept.
_LENGTHS = (MOST_CHARACTERS, 1000, 500, 300, 200)
_GREY = "#a3a9b3"
_DISTINCT = (
    "#2b6cbf", "#e07b1a", "#2e9e4f", "#cc3340", "#8455c9", "#17a5b8",
    "#8a5a3c", "#db5fae", "#a8a416", "#1d3a6b", "#e6b422", "#14604f",
)  # fmt: skip


class Topic(NamedTuple):
    """A cluster on the page."""

    #: Its number in the page's data.
    place: int
    cluster: Cluster
    colour: str
    growing: bool

    @property
    def rise(self) -> str:
        """How much it has grown."""
        growth = self.cluster.growth or 0
        return "new" if growth == math.inf else f"{growth:.1f}×"


class Contents:
    """The figures and the lists for the template, and the `data` for the script."""

    def __init__(self, description: Summary) -> None:
        self.description, clusters = description, description.clusters
        themed = {label for theme in description.themes for label in theme.clusters}
        colours = _colours(description)
        every = [
            Topic(place, one, colours.get(one.label, _GREY), one.label in description.growing)
            for place, one in enumerate(clusters)
        ]
        by_label = {topic.cluster.label: topic for topic in every}
        real = [t for t in every if t.cluster.size and (t.cluster.label in themed or not themed)]
        self.topics = sorted(real, key=lambda topic: -topic.cluster.size)
        self.themes: list[tuple[Cluster, list[Topic]]] = [
            (theme, [by_label[label] for label in theme.clusters if by_label[label].cluster.size])
            for theme in description.themes
            if theme.size and len(real) >= LEAST_FOR_THEMES
        ]
        #: The subtopics of each node that have a document, the largest first.
        self.below: dict[Any, list[Cluster]] = {}
        for one in sorted(description.subtopics, key=lambda one: -one.size):
            self.below.setdefault(one.parent, []).extend([one] * bool(one.size))
        self.growing = [by_label[label] for label in description.growing]
        self.n_documents = description.n_documents
        #: What the list, the map and the search hold, and how many of them there are.
        self.unit = "passage" if description.n_passages else "document"
        self.n_rows = description.n_passages or self.n_documents
        self.n_left = self.n_documents - sum(topic.cluster.size for topic in real)
        self.n_left = (
            len(description.unassigned_positions) if description.n_passages else self.n_left
        )
        self.warning = "" if description.is_clear else NO_CLEAR_TOPICS
        self.largest = max((topic.cluster.size for topic in real), default=1)

        # Descriptions that were saved by 0.1.0 have no sample.
        sample = description.sample or DocumentSample(np.empty(0, int), (), (), np.empty((0, 0)))
        keys, texts, self.cut_at = _fitting(sample)
        self.n_held = len(texts)
        self.n_mapped = min(len(sample.features), len(texts) or len(sample.features))
        places = sample.places[: max(self.n_held, self.n_mapped)]
        places = np.where(np.isin(places, [topic.place for topic in real]), places, -1)
        self.data = {
            "topics": {
                topic.place: {
                    "colour": topic.colour,
                    "size": topic.cluster.size,
                    "shares": _shares(topic.cluster),
                }
                for topic in real
            },
            "bySize": [topic.place for topic in self.topics],
            "growing": [topic.place for topic in self.growing],
            "periods": list(map(str, description.periods)),
            "grey": _GREY,
            "unit": self.unit,
            "places": places.tolist(),
            "keys": keys,
            "texts": texts,
            **_map(sample.features[: self.n_mapped], places[: self.n_mapped]),
        }

    @property
    def period(self) -> str:
        """What each step of the trends is."""
        first, second = (self.description.periods * 2)[:2]
        days = (second - first).total_seconds() / 86_400
        steps = {"hour": 0.5, "day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
        return next((name for name, most in steps.items() if days <= most), "period")


def _shares(cluster: Cluster) -> list[float | None]:
    return [None if math.isnan(share) else round(share, 4) for share in cluster.shares]


def _colours(description: Summary) -> dict[Any, str]:
    """Give each theme a hue, and its topics shades of it; a few topics get a hue each."""
    families = [theme.clusters for theme in description.themes]
    labels = [label for family in families for label in family]
    labels = labels or [one.label for one in description.clusters]
    if len(labels) <= len(_DISTINCT) or not families:
        return dict(zip(labels, cycle(_DISTINCT), strict=False))
    colours = {}
    for number, family in enumerate(families):
        for turn, label in enumerate(family):
            # Steps of the golden ratio never come back to the same place.
            hue = 0.59 + 0.382 * number + 0.07 * ((0.5 + 0.618 * turn) % 1 - 0.5)
            lightness = 0.45 + 0.3 * ((0.5 + 0.414 * turn) % 1 - 0.5)
            rgb = colorsys.hls_to_rgb(hue % 1, lightness, 0.62)
            colours[label] = "#" + bytes(round(255 * part) for part in rgb).hex()
    return colours


def _fitting(sample: DocumentSample) -> tuple[list[str], list[str], int | None]:
    """Return the keys and the texts that fit into the page, and the length at which any is cut."""
    keys = [flowing(str(key), 80) for key in sample.keys]
    probes = sample.texts[:: 1 + len(keys) // 500]
    fits = (
        length
        for length in _LENGTHS
        if sum(_size(text[:length]) + 20 for text in probes) * len(keys)
        <= _TEXT_BYTES * len(probes)
    )
    length, texts, room = next(fits, _LENGTHS[-1]), [], _TEXT_BYTES
    for key, text in zip(keys, sample.texts, strict=True):
        text = flowing(text, length)
        if (room := room - _size(key + text) - 10) < 0:
            break
        texts.append(text)
    is_cut = any(len(text) > length for text in sample.texts)
    return keys[: len(texts)], texts, length if is_cut else None


def _size(text: str) -> int:
    """Return at least the bytes that `text` takes in the page's JSON."""
    return len(text.encode(errors="replace")) + 5 * sum(map(text.count, "<>&'\"\\"))


def _map(features: np.ndarray, places: np.ndarray) -> dict[str, Any]:
    if not len(features):
        return {"x": [], "y": [], "spots": {}}
    points = lay_out(features, places)
    # The page is wider than it is high.
    points = (points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]).round(3)
    spots = {place: label_spot(points[places == place]).tolist() for place in set(places.tolist())}
    return {"x": points[:, 0].tolist(), "y": points[:, 1].tolist(), "spots": spots}
