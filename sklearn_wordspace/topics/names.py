"""Names and keywords for clustered documents: of their clusters, their tree, or any groups."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ..text.tokenizing.containers import iterate_documents
from ..text.tokenizing.rules import rules_for
from ..text.tokenizing.tokenizer import cut, drop_stop_words
from .describing.clarity import has_topics
from .describing.keywords import KeywordFinder
from .describing.naming import Wording, name_clusters
from .finding.cells import group
from .fitted_pipeline import Clustered
from .tree import NO_TOPIC, TopicTree

#: How many keywords a model keeps of a topic, and of a subtopic.
_OF_A_TOPIC, _OF_A_SUBTOPIC = 10, 5

#: The names of some groups, and the keywords of each.
Named = tuple[list[str], list[tuple[str, ...]]]


class Names:
    """Counts the terms of some documents once, for all that is to be named."""

    def __init__(self, clustered: Clustered, is_fit: bool = False) -> None:
        embedded, tree = clustered.embedded, clustered.tree
        self._tree, self._cells = tree, clustered.cells
        self.known = embedded.has_vector
        #: The rows of each cluster's documents that have a known word.
        self.groups = _groups(clustered.labels, self.known, clustered.clusterer)
        self.documents = list(iterate_documents(clustered.documents))
        smallest = list(self.groups.values())
        if tree and (is_fit or not tree.is_named):
            smallest = group(np.where(self.known, self._cells, -1) + 1, 1)[1:]
        self._rules = rules = clustered.rules or rules_for(())
        self._finder = KeywordFinder(embedded, clustered.features, self.documents, rules, smallest)

    @property
    def is_clear(self) -> bool:
        """Whether the documents have topics at all."""
        terms = self._finder.terms
        return has_topics(terms.stream.take(terms.originality > 0.5), len(terms.words) - 1)

    def of_clusters(self, n_keywords: int) -> Named:
        """Return those of the `groups`. Names that the model has are kept."""
        return self.of_groups(self.groups, n_keywords, given=self._tree and self._tree.names)

    def of_groups(
        self, groups: dict[Any, np.ndarray], n_keywords: int, kind: str = "Topic", given: Any = None
    ) -> Named:
        """Return those that tell some groups of rows from each other."""
        found = self._finder.find(list(groups.values()), max(n_keywords, _OF_A_SUBTOPIC))
        names = name_clusters(groups, found, kind, given)
        return names, [wording.keywords[:n_keywords] for wording in found]

    def named_tree(self) -> TopicTree:
        """Return the tree with keywords for its nodes, and a name for each that has none."""
        tree: Any = self._tree
        rows, found = tree.members(self._cells), dict[int, Wording]()
        for parent, nodes in tree.families.items():
            count = _OF_A_TOPIC if parent == NO_TOPIC else _OF_A_SUBTOPIC
            found |= zip(nodes, self._finder.find([rows[n] for n in nodes], count), strict=True)
        kept = self._without_stop_words(tree.made_names)
        made = zip(found, name_clusters(found, found.values(), given=kept), strict=True)
        keywords = {
            node: one.keywords or tree.keywords.get(node, ()) for node, one in found.items()
        }
        names = tree.made_names | dict(made)
        self._tree = replace(tree, keywords=tree.keywords | keywords, made_names=names)
        return self._tree

    def of_themes(self, theme_of: np.ndarray) -> list[tuple[list[int], str]]:
        """Return the topics and the name of each theme, given the theme of each of the `groups`."""
        topics = [np.array([*self.groups])[own].tolist() for own in group(theme_of, 1)]
        rows = (np.concatenate([self.groups[topic] for topic in own]) for own in topics)
        return list(zip(topics, self.of_groups(dict(enumerate(rows)), 0, "Theme")[0], strict=True))

    def _without_stop_words(self, names: dict[int, str]) -> dict[int, str]:
        """Return those `names` of an earlier fit that hold none of this fit's stop words."""
        if not self._rules["stop_words"]:
            return names
        whole = cut(list(names.values()), self._rules | {"stop_pattern": ""})
        left = drop_stop_words(cut(list(names.values()), self._rules), self._rules)
        return dict(compress(names.items(), left.stream.lengths == whole.stream.lengths))


def _groups(labels: np.ndarray, known: np.ndarray, model: Any) -> dict[Any, np.ndarray]:
    """With the `model` that gave the labels, empty clusters are there too, and -1 is not."""
    rows, labels = np.flatnonzero(known), labels[known]
    names = set(labels.tolist()) - ({NO_TOPIC} if model is not None else set())
    ordered = sorted({*names, *_possible_labels(model)}, key=lambda x: (isinstance(x, str), x))
    return {name: rows[labels == name] for name in ordered}


def _possible_labels(model: Any) -> Iterable[Any]:
    for name in ("classes_", "topics_"):
        if hasattr(model, name):
            return np.asarray(getattr(model, name)).tolist()
    return range(len(getattr(model, "cluster_centers_", getattr(model, "means_", ()))))
