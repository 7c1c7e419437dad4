"""Documents with their topics."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..confidence import confidences
from ..describe import summarize
from ..description import ClusterDescription
from ..fitted_pipeline import Clustered
from ..names import Names
from ..novelty import score_novelty
from ..tree import NO_TOPIC, TopicTree
from .new_subjects import with_new_subjects
from .shares import Mentions


class Assignment:
    """What a model made of some documents; what :meth:`TopicModel.assign` returns.

    The documents were read once, so asking this for several results is quicker than asking the
    model for each. It keeps the topics as they were at that time.
    """

    def __init__(
        self,
        clustered: Clustered,
        keys: Sequence[Any] | None = None,
        names: Names | None = None,
        pipeline: Any = None,
    ) -> None:
        self._pipeline = pipeline
        self._clustered, self._keys, self._names = clustered, keys, names

    def labels(self, level: int = 0) -> np.ndarray:
        """Return each document's topic, or its subtopic on a `level` below; -1 for none."""
        clustered = self._clustered
        if clustered.tree is not None:
            return clustered.tree.at_level(level)[clustered.cells[self.main_passages]]
        # KMeans gives a topic to anything.
        return np.where(clustered.embedded.has_vector, clustered.labels, NO_TOPIC)

    def other_topics(self) -> list[list[int]]:
        """Return the further topics that each document's passages have, by falling share."""
        shares, topics = self.mentions.shares(self._tree), np.array(self._tree.topics)
        owners = np.repeat(np.arange(shares.shape[0]), np.diff(shares.indptr))
        found, main = topics[shares.indices], self.labels()
        order = np.lexsort((-shares.data, owners))
        others: list[list[int]] = [[] for _ in main]
        for owner, topic in np.c_[owners, found][order[(found != main[owners])[order]]].tolist():
            others[owner].append(topic)
        return others

    def confidence(self) -> np.ndarray:
        """Return how sure each document's topic is, from 0 to 1, as :class:`TopicModel` does."""
        clustered = self._clustered
        found = confidences(
            self._tree, clustered.features, clustered.labels, clustered.embedded.threads
        )
        if clustered.passages is None:
            return found
        # One sure passage is enough for the document to have that topic.
        is_main = clustered.labels == self.labels()[clustered.passages.owners]
        return np.maximum.reduceat(found * is_main, clustered.passages.offsets[:-1])

    def novelty(self) -> np.ndarray:
        """Return a score from 0 to 1 for each document, as :func:`novelty_scores` does."""
        clustered = self._clustered
        scores = score_novelty(clustered.embedded, clustered.features, clustered.clusterer)
        if clustered.passages is None:
            return scores
        places, _, weights, offsets = self.mentions
        return 1 - np.add.reduceat((1 - scores[places]) * weights, offsets[:-1]).clip(0, 1)

    def describe(
        self,
        *,
        dates: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        keys: Sequence[Any] | None = None,
        n_words: int = 10,
        n_documents: int = 3,
        n_themes: int | str = "auto",
    ) -> ClusterDescription:
        """Describe the topics in these documents, as :func:`describe_clusters` does.

        `keys` has something for each document by which a reader can find it. Documents other than
        the training ones are compared with those.
        """
        keys = self._keys if keys is None else keys
        clustered, options = self._clustered, (keys, dates, n_themes, groups, self._names)
        description = summarize(clustered, n_words, n_documents, *options)
        if not description.is_compared:
            return description
        return with_new_subjects(description, clustered, self._pipeline, keys, n_documents)

    def deciding_passage(self, row: int) -> tuple[Any, int]:
        """Return the text that gives a document its topic, and its cell.

        :meta private:
        """
        clustered = self._clustered
        place = np.arange(len(clustered.cells))[self.main_passages][row]
        return clustered.documents[place], int(clustered.cells[place])

    @cached_property
    def mentions(self) -> Mentions:
        """The passages of each document; without a `unit`, it is its own only one.

        :meta private:
        """
        clustered = self._clustered
        lengths = clustered.embedded.batches.local("A unit").stream.lengths
        offsets = clustered.passages.offsets if clustered.passages else np.arange(len(lengths) + 1)
        return Mentions.of(self._tree, clustered.cells, lengths, offsets)

    @cached_property
    def main_passages(self) -> Any:
        """Selects the passage that gives each document its topic.

        :meta private:
        """
        if self._clustered.passages is None:
            return slice(None)
        return self.mentions.places[self.mentions.main(self._tree)]

    @property
    def _tree(self) -> TopicTree:
        if self._clustered.tree is None:
            raise ValueError("This needs a model that ends in a TopicClusterer.")
        return self._clustered.tree
