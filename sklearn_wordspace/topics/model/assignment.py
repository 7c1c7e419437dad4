"""Documents with their topics."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..describe import summarize
from ..description import ClusterDescription
from ..fitted_pipeline import Clustered
from ..names import Names
from ..novelty import score_novelty
from ..tree import NO_TOPIC


class Assignment:
    """What a model made of some documents; what :meth:`TopicModel.assign` returns.

    The documents were read once, so asking this for several results is quicker than asking the
    model for each. It keeps the topics as they were at that time.
    """

    def __init__(
        self, clustered: Clustered, keys: Sequence[Any] | None = None, names: Names | None = None
    ) -> None:
        self._clustered, self._keys, self._names = clustered, keys, names

    def labels(self, level: int = 0) -> np.ndarray:
        """Return each document's topic, or its subtopic on a `level` below; -1 for none."""
        clustered = self._clustered
        if clustered.tree is not None:
            return clustered.tree.at_level(level)[clustered.cells]
        # KMeans gives a topic to anything.
        return np.where(clustered.embedded.has_vector, clustered.labels, NO_TOPIC)

    def novelty(self) -> np.ndarray:
        """Return a score from 0 to 1 for each document, as :func:`novelty_scores` does."""
        clustered = self._clustered
        return score_novelty(clustered.embedded, clustered.features, clustered.clusterer)

    def describe(
        self,
        *,
        dates: ArrayLike | None = None,
        keys: Sequence[Any] | None = None,
        n_words: int = 10,
        n_documents: int = 3,
        n_themes: int | str = "auto",
    ) -> ClusterDescription:
        """Describe the topics in these documents, as :func:`describe_clusters` does.

        `keys` has something for each document by which a reader can find it.
        """
        keys = self._keys if keys is None else keys
        return summarize(self._clustered, n_words, n_documents, keys, dates, n_themes, self._names)
