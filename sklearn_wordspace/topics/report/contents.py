"""What the report shows of a description."""

import colorsys
import math
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._core.readable import flowing
from ..describing.groups import NO_GROUP
from ..describing.layout import label_spot, lay_out
from ..describing.summary import LEAST_FOR_THEMES, N_HEADLINES, NO_CLEAR_TOPICS, Cluster, Summary
from ..sample import DocumentSample
from .packing import fitting, pack

#: The filter offers so many groups, and the heat map shows so many. The rest are taken together.
_IN_FILTER, _IN_HEAT_MAP = 100, 12
_MOST_FINDINGS = 100
_GREY = "#a3a9b3"
_DISTINCT = (
    "#2b6cbf", "#e07b1a", "#2e9e4f", "#cc3340", "#8455c9", "#17a5b8",
    "#8a5a3c", "#db5fae", "#a8a416", "#1d3a6b", "#e6b422", "#14604f",
)  # fmt: skip


class Node(NamedTuple):
    """A topic, a subtopic or a theme on the page."""

    #: Its row in the page's counts.
    place: int
    cluster: Cluster
    colour: str = _GREY
    badges: tuple[tuple[str, str], ...] = ()


class Contents:
    """The figures and the lists for the template, and the packed `data` for the script."""

    def __init__(self, description: Summary) -> None:
        self.description, colours = description, _colours(description)
        self.nodes: dict[Any, Node] = {}
        for place, one in enumerate([*description.clusters, *description.subtopics]):
            colour = self.nodes[one.parent].colour if one.parent != -1 else colours.get(one.label)
            self.nodes[one.label] = Node(place, one, colour or _GREY, _badges(description, one))
        themed = {label for theme in description.themes for label in theme.clusters}
        real = [
            self.nodes[one.label]
            for one in description.clusters
            if one.label in themed or not themed
        ]
        self.topics = sorted(real, key=lambda topic: -topic.cluster.size)
        self.themes = [
            (Node(place, theme), [self.nodes[label] for label in theme.clusters])
            for place, theme in enumerate(description.themes, len(self.nodes))
            if len(real) >= LEAST_FOR_THEMES
        ]
        #: The subtopics of each node, the largest first.
        self.below: dict[Any, list[Node]] = {}
        for one in sorted(description.subtopics, key=lambda one: -one.size):
            self.below.setdefault(one.parent, []).append(self.nodes[one.label])
        self.n_documents = description.n_documents
        #: What the list, the map and the search hold, and how many of them there are.
        self.unit = "passage" if description.n_passages else "document"
        self.n_rows = description.n_passages or self.n_documents
        self.n_left = self.n_documents - sum(topic.cluster.size for topic in real)
        self.n_left = (
            len(description.unassigned_positions) if description.n_passages else self.n_left
        )
        self.left_place = len(self.nodes) + len(description.themes)
        self.warning = "" if description.is_clear else NO_CLEAR_TOPICS
        self.largest = max((topic.cluster.size for topic in real), default=1) or 1
        self.findings = (
            description.findings[:N_HEADLINES],
            description.findings[N_HEADLINES:_MOST_FINDINGS],
        )
        self.groups = [str(name) if name != NO_GROUP else "(empty)" for name in description.groups]
        self.heat_groups = self.groups[:_IN_HEAT_MAP]
        if len(self.groups) > _IN_FILTER:
            self.groups[_IN_FILTER - 1 :] = [
                f"The {len(self.groups) - _IN_FILTER + 1} smallest groups"
            ]
        if description.breakdown and self.groups:
            totals = description.breakdown.counts[-1].toarray().reshape(len(description.groups), -1)
            self.group_sizes = totals.sum(axis=1).tolist()
        self.data = pack(self._counts() | self._documents())

    def group_place(self, group: Any) -> int | str:
        """Return a group's number in the filter, or "" if it has none of its own."""
        groups = self.description.groups
        own = groups[: _IN_FILTER - 1] if len(groups) > _IN_FILTER else groups
        return own.index(group) if group in own else ""

    @property
    def period(self) -> str:
        """What each step of the trends is."""
        first, second = (self.description.periods * 2)[:2]
        days = (second - first).total_seconds() / 86_400
        steps = {"hour": 0.5, "day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
        return next((name for name, most in steps.items() if days <= most), "period")

    def _counts(self) -> dict[str, Any]:
        description, width = self.description, len(self.description.periods) + 1
        if description.breakdown:
            found = description.breakdown.counts.tocoo()
            columns = np.minimum(found.col // width, _IN_FILTER - 1) * width + found.col % width
            table = sparse.csr_matrix((found.data, (found.row, columns)), found.shape)
        else:  # Releases before 0.3.0 kept only the shares of each period.
            nodes = [*description.clusters, *description.subtopics, *description.themes]
            sizes = [*(one.size for one in nodes), self.n_left, self.n_documents]
            table = sparse.csr_matrix(np.array(sizes)[:, None])
        changed = (
            one.label for one in description.findings if one.kind in ("rise", "spike", "fall")
        )
        return {
            "counts": [table.indptr.tolist(), table.indices.tolist(), table.data.tolist()],
            "shares": None
            if description.breakdown
            else [np.nan_to_num(one.shares).tolist() for one in description.clusters],
            "nodes": [
                [flowing(str(one.cluster.label), 30), one.colour] for one in self.nodes.values()
            ],
            "left": self.left_place,
            "bySize": [topic.place for topic in self.topics],
            "changed": [
                self.nodes[label].place for label in dict.fromkeys([*changed, *description.growing])
            ],
            "spikes": [
                [self.nodes[one.label].place, str(one.start)]
                for one in description.findings
                if one.kind == "spike"
            ],
            "periods": list(map(str, description.periods)),
            "period": self.period if description.periods else "",
            "unit": self.unit,
        }

    def _documents(self) -> dict[str, Any]:
        # Descriptions that were saved by 0.1.0 have no sample.
        sample = self.description.sample or DocumentSample(
            np.empty(0, int), (), (), np.empty((0, 0))
        )
        keys, texts, self.cut_at = fitting(sample)
        self.n_held = len(texts)
        self.n_mapped = min(len(sample.features), len(texts) or len(sample.features))
        places = sample.places[: max(self.n_held, self.n_mapped)]
        places = np.where(
            np.isin(places, [one.place for one in self.topics]), places, self.left_place
        )
        breakdown = self.description.breakdown
        groups = (
            breakdown.groups[: len(places)].clip(max=_IN_FILTER - 1) if breakdown else places[:0]
        )
        return {
            "places": places.tolist(),
            "groups": groups.tolist() if self.groups else [],
            "keys": keys,
            "texts": texts,
            **_map(sample.features[: self.n_mapped], places[: self.n_mapped]),
        }


def _badges(description: Summary, one: Cluster) -> tuple[tuple[str, str], ...]:
    """Return the kind and the text of each mark beside a name."""
    kinds = {finding.kind for finding in description.findings if finding.label == one.label}
    kinds |= {"rise"} if one.label in description.growing else set()
    growth = "new" if one.growth == math.inf else f"{one.growth or 0:.1f}×"
    texts = {
        "rise": f"▲ {growth}",
        "fall": f"▼ {growth}",
        "spike": "spike",
        "more": "▲ more",
        "less": "▼ less",
    }
    badges = [(kind, text) for kind, text in texts.items() if kind in kinds]
    return (*badges, *[("loose", "loose")] * (one.steadiness == "loose"))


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


def _map(features: np.ndarray, places: np.ndarray) -> dict[str, Any]:
    if not len(features):
        return {"x": [], "y": [], "spots": {}}
    points = lay_out(features, places)
    # The page is wider than it is high.
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    points = (points - points.min(axis=0) + 1e-6) / (np.ptp(points, axis=0) + 2e-6)
    points = (0.04 + 0.92 * points).round(4)
    spots = {place: label_spot(points[places == place]).tolist() for place in set(places.tolist())}
    return {"x": points[:, 0].tolist(), "y": points[:, 1].tolist(), "spots": spots}
