"""The tree of topics as people see it, and the corrections that they make to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain, zip_longest
from numbers import Integral
from typing import Any

import numpy as np

from .._core.checks import check_integer
from ..vectors.neighbours import unit_rows
from .describing.naming import NAME_TERMS, Wording, name_clusters
from .finding.cells import Cells, group
from .finding.tuning import MOST_LEVELS

#: The label of a document that is in no topic, and the parent of a topic.
NO_TOPIC = -1


@dataclass(frozen=True, eq=False)
class TopicTree:
    """Numbered nodes over the fitted cells. A correction gives a new tree over the same cells."""

    cells: Cells
    #: The training rows that ended in each cell.
    counts: np.ndarray
    #: The node of each cell that has none below it; -1 for any other, and for one that was dropped.
    node_of: np.ndarray
    #: Merging can push nodes below the last level. They are not shown until a split lifts them.
    parents: dict[int, int]
    #: No number below this is given to a new node.
    unused: int = 0
    keywords: dict[int, tuple[str, ...]] = field(default_factory=dict)
    made_names: dict[int, str] = field(default_factory=dict)
    given_names: dict[int, str] = field(default_factory=dict)
    #: The known label that opened a node. It still means that node after a new name was given.
    classes: dict[int, str] = field(default_factory=dict)
    #: The centres that other fits gave to the top cells.
    rivals: list[np.ndarray] = field(default_factory=list)
    #: Whether the training text had topics at all; None if that was not asked.
    is_clear: bool | None = None
    #: The novelty above which a document fits no topic.
    novelty_limit: float | None = None
    #: The topics of each theme as it was fitted, with its name.
    theme_names: list[tuple[list[int], str]] = field(default_factory=list)

    def as_data(self) -> dict[str, Any]:
        """Return the tree as plain data, for saving."""
        return {one.name: getattr(self, one.name) for one in fields(self)} | {
            "cells": [*self.cells]
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> TopicTree:
        """Undo `as_data`."""
        return replace(cls(**data), cells=Cells(*data["cells"]))

    @cached_property
    def paths(self) -> dict[int, tuple[int, ...]]:
        """For each node, the nodes from its topic down to itself."""
        paths: dict[int, tuple[int, ...]] = {}
        for node in sorted(self.parents):
            path = [node]
            while (parent := self.parents[path[0]]) != NO_TOPIC:
                path.insert(0, parent)
            paths[node] = tuple(path)
        return paths

    @cached_property
    def shown_parents(self) -> dict[int, int]:
        """The parent of each node on the levels that are shown."""
        return {n: self.parents[n] for n, path in self.paths.items() if len(path) <= MOST_LEVELS}

    @property
    def n_levels(self) -> int:
        return min(max(map(len, self.paths.values())), MOST_LEVELS)

    @property
    def topics(self) -> list[int]:
        return self.children(NO_TOPIC)

    @property
    def next_number(self) -> int:
        return max(self.unused, max(self.parents, default=-1) + 1)

    @property
    def names(self) -> dict[int, str]:
        """The name of each shown node that has one."""
        names = self.made_names | self.given_names
        return {node: names[node] for node in self.shown_parents if node in names}

    @property
    def is_named(self) -> bool:
        return self.shown_parents.keys() <= self.made_names.keys()

    @cached_property
    def sizes(self) -> dict[int, int]:
        """How many training rows each node has."""
        sizes = dict.fromkeys(self.parents, 0)
        for lowest, count in zip(self.node_of.tolist(), self.counts.tolist(), strict=True):
            for node in self.paths.get(lowest, ()):
                sizes[node] += count
        return sizes

    @property
    def families(self) -> dict[int, list[int]]:
        """The shown nodes below each that has any, the topics first."""
        families: dict[int, list[int]] = {NO_TOPIC: []}
        for node, parent in self.shown_parents.items():
            families.setdefault(parent, []).append(node)
        return families

    def members(self, cells: np.ndarray) -> dict[int, np.ndarray]:
        """Return the rows of each shown node, given each row's cell."""
        nodes, rows = np.array([NO_TOPIC, *self.shown_parents]), dict[int, np.ndarray]()
        for level in range(self.n_levels):
            found = group(nodes.searchsorted(self.at_level(level))[cells], len(nodes))
            own = zip(nodes.tolist()[1:], found[1:], strict=True)
            rows |= {node: part for node, part in own if len(self.paths[node]) == level + 1}
        return rows

    def theme_name(self, topics: Iterable[int]) -> str:
        """Return the name that some topics were fitted with, or one made of their names."""
        topics = sorted(topics, key=lambda topic: (-self.sizes[topic], topic))
        fitted = (name for own, name in self.theme_names if set(own) == set(topics))
        terms = _in_turns(self.names.get(topic, "").split(", ") for topic in topics)
        return next(fitted, ", ".join(terms[:NAME_TERMS]))

    def children(self, node: int) -> list[int]:
        return sorted(child for child, parent in self.parents.items() if parent == node)

    def at_level(self, level: int) -> np.ndarray:
        """Return each cell's node on `level` or its last above, and at the end a -1 for cell -1."""
        check_integer("level", level, 0)
        paths = (self.paths.get(node, (NO_TOPIC,)) for node in [*self.node_of.tolist(), NO_TOPIC])
        return np.array([path[: min(level + 1, MOST_LEVELS)][-1] for path in paths])

    @cached_property
    def topic_of_cells(self) -> np.ndarray:
        """Each cell's topic, or -1; NaN for one whose parts lie in several."""
        above, topic_of = self.cells.above, self.at_level(0)[:-1]
        low = np.where(np.isin(np.arange(len(above)), above), np.inf, topic_of)
        high = np.where(np.isinf(low), -np.inf, low)
        for cell in np.flatnonzero(above >= 0)[::-1]:
            low[above[cell]] = min(low[above[cell]], low[cell])
            high[above[cell]] = max(high[above[cell]], high[cell])
        return np.where(low == high, low, np.nan)

    def _whole_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the highest cells that lie wholly in one topic, by topic, and their starts."""
        low = self.topic_of_cells
        cells = np.flatnonzero((low >= 0) & np.isnan(np.r_[low, np.nan][self.cells.above]))
        cells = cells[np.argsort(low[cells], kind="stable")]
        return cells, np.searchsorted(low[cells], self.topics)

    def topic_centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the centres of all topics, and where those of each topic start."""
        cells, starts = self._whole_cells()
        return self.cells.centres[cells], starts

    def mean_centres(self) -> np.ndarray:
        """Return one direction for each topic."""
        cells, starts = self._whole_cells()
        weights = self.cells.summed_up(self.counts)[cells, None] + 1
        return unit_rows(np.add.reduceat(self.cells.centres[cells] * weights, starts)).astype(
            np.float32
        )

    def merged(self, first: int, *others: int) -> TopicTree:
        """Return the tree in which `first` has the `others`, and what it had, as its subtopics."""
        first, *rest = nodes = self._checked(first, *others)
        if not rest or len(set(nodes)) < len(nodes):
            raise ValueError(f"Merging takes two or more different topics; got {nodes}.")
        for node in rest:
            if holder := [other for other in self.paths[node][:-1] if other in nodes]:
                raise ValueError(f"Cannot merge {node}: it is a part of {holder[0]} already.")
            if node in self.paths[first]:
                raise ValueError(f"Cannot merge {node} into {first}, which is a part of it.")
        own, given = self.next_number, self.given_names.get(first)
        parents = {n: own if parent == first else parent for n, parent in self.parents.items()}
        keywords = _in_turns(self.keywords.get(node, ()) for node in nodes)[:10]
        names = {own if n == first else n: name for n, name in self.made_names.items()}
        if names:
            terms = _in_turns(self.made_names.get(node, "").split(", ") for node in nodes)
            wording = Wording(terms[:NAME_TERMS], keywords)
            names[first] = name_clusters([first], [wording], given=names)[0]
        return replace(
            self,
            node_of=np.where(self.node_of == first, own, self.node_of),
            parents=parents | dict.fromkeys([own, *rest], first),
            keywords=self.keywords | {own: self.keywords.get(first, ())} | {first: keywords},
            made_names=names,
            given_names=self.given_names | ({own: given} if given else {}),
        )._tidied()

    def split(self, node: int) -> TopicTree:
        """Return the tree in which the subtopics of `node` take its place."""
        (node,) = self._checked(node)
        if not (children := self.children(node)):
            raise ValueError(f"Cannot split {node}: it has no subtopics.")
        parents = self.parents | dict.fromkeys(children, self.parents[node])
        return replace(self, parents=parents)._tidied()

    def dropped(self, *nodes: int) -> TopicTree:
        """Return the tree in which the documents of the `nodes` have no topic."""
        unwanted = set(self._checked(*nodes))
        gone = [node for node, path in self.paths.items() if unwanted.intersection(path)]
        node_of = np.where(np.isin(self.node_of, gone), NO_TOPIC, self.node_of)
        if (node_of == NO_TOPIC).all():
            raise ValueError(f"Cannot drop {', '.join(map(str, nodes))}: no topic would be left.")
        return replace(self, node_of=node_of)._tidied()

    def renamed(self, names: Mapping[int, str]) -> TopicTree:
        """Return the tree in which some nodes have the given `names`."""
        if not isinstance(names, Mapping):
            raise TypeError(
                f"Give a mapping from numbers to names, as in {{2: 'Bags'}}; got {names!r:.60}."
            )
        given = dict(self.given_names)
        for node, name in zip(self._checked(*names), names.values(), strict=True):
            if not isinstance(name, str) or not name.strip():
                raise ValueError(f"The name for {node} must be text; got {name!r:.60}.")
            given[node] = " ".join(name.split())
        return replace(self, given_names=given)

    def with_classes(self, names: dict[int, str]) -> TopicTree:
        """Return the tree in which some nodes are named by known labels."""
        return replace(self.renamed(names), classes=self.classes | names)

    def _checked(self, *nodes: Any) -> list[int]:
        for node in nodes:
            if (
                isinstance(node, bool)
                or not isinstance(node, Integral)
                or node not in self.shown_parents
            ):
                topics = ", ".join(map(str, self.topics[:30])) + ", …" * (len(self.topics) > 30)
                raise ValueError(
                    f"There is no topic or subtopic {node!r:.60}. Topics go by their numbers, "
                    f"which are {topics}."
                )
        return list(map(int, nodes))

    def _tidied(self) -> TopicTree:
        """Return the tree without the nodes that have no cell left."""
        used = {
            node for lowest in set(self.node_of.tolist()) for node in self.paths.get(lowest, ())
        }
        tables = ("parents", "keywords", "made_names", "given_names", "classes")
        kept: dict[str, Any] = {
            name: {node: value for node, value in getattr(self, name).items() if node in used}
            for name in tables
        }
        return replace(self, unused=self.next_number, **kept)


def _in_turns(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """Return the first term of each list, then the second, and so on, without repeats."""
    return tuple(dict.fromkeys(filter(None, chain(*zip_longest(*lists)))))
