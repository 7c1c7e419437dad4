"""The last step of the topic pipeline: from document vectors to topics."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._core.checks import check_integer, check_number, check_running, refuse
from .._core.estimator import Estimator
from .._core.random import draw_seed
from .._core.runner import is_dask
from .._core.threads import serial_blas
from .finding.blocks import Blocks, best_cosines, directions
from .finding.cells import Cells
from .finding.named import Hints
from .growing import grow_tree, place_rows, regrow_tree
from .themes import count_themes, cut_themes, link_topics
from .tree import NO_TOPIC, TopicTree

#: The tree's table of costs grows with the square of this.
MAX_CLUSTERS = 5000


class TopicClusterer(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, Estimator):
    """Find topics among document vectors, by k-means with cosines, and divide them into subtopics.

    It takes any dense matrix, such as a transformer's embeddings, and Dask arrays. A row of zeros
    gets -1 and takes no part. Copies of a row count once, and the order of the rows plays no part.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of topics, those of `known_labels` included. ``"auto"`` tries from 2 to 300.
    min_similarity : float, default=None
        Give -1 to a row whose cosine with every centre is below this. It does not move the centres.
    random_state : int, RandomState or None, default=None
        One value gives the same bits for any `n_jobs`.
    n_jobs : int, default=None
        Threads; None is every core that the process may use.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each training row's topic, or -1. Topics are numbered by falling size, after any known ones.
    n_clusters_ : int
        The number of topics.
    cluster_centers_ : ndarray of shape (n_topics, n_features)
        The topics' directions, of unit length. A topic with several centres has their mean.
    topics_ : ndarray of shape (n_topics,)
        The number of each row of `cluster_centers_`: 0, 1, 2 and so on, unless `known_labels`
        leave gaps.
    sizes_ : ndarray of shape (n_topics,)
        How many training rows each topic has.
    parents_ : dict
        For the number of each topic and subtopic, that of the node above it, or -1 for a topic.
    n_levels_ : int
        The depth of that tree, from 1 to 4. Level 0 is the topics.
    subcluster_centers_ : ndarray of shape (n_subclusters, n_features)
        The directions of all the nodes as they were fitted, by which :func:`novelty_scores` knows
        the topics' shapes.
    linkage_ : ndarray of shape (n_topics - 1, 4)
        The tree of themes over the rows of `cluster_centers_`, for ``scipy.cluster.hierarchy``.

    Examples
    --------
    >>> X = [[9, 1], [8, 0], [7, 1], [0, 5], [1, 6], [0, 0]]
    >>> TopicClusterer(random_state=0).fit_predict(X)
    array([ 0,  0,  0,  1,  1, -1])
    >>> TopicClusterer(2).fit_predict(X, known_labels=[-1, -1, -1, 7, -1, -1])
    array([ 8,  8,  8,  7,  7, -1])
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        min_similarity: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_similarity = min_similarity
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, known_labels: ArrayLike | None = None) -> Self:
        """Find the topics of the rows of `X`.

        Parameters
        ----------
        X : array-like or Dask array of shape (n_samples, n_features)
        y : ignored
            As in KMeans, so that a search which is scored against labels cannot leak them.
        known_labels : array-like of int of shape (n_samples,), default=None
            The topics of some rows, and -1 for the others. A row keeps its label, and the other
            rows join and shape those topics. With ``"auto"`` or a larger `n_clusters`, rows that
            fit none of them open new topics, with higher numbers. A topic whose rows are on several
            subjects gets a centre for each.
        """
        return self.fit_named(X, None, known_labels)

    def fit_named(self, X: Any, hints: Hints | None, known_labels: ArrayLike | None) -> Self:
        """Fit, with the `hints` that the names of the first topics give.

        :meta private:
        """
        blocks, seed, wanted = self._prepare(X)
        known = _check_known(known_labels, len(blocks))
        numbers = np.union1d(known[known >= 0], np.arange(len(hints.vectors) if hints else 0))
        if len(numbers) > (wanted or MAX_CLUSTERS):
            given = "names and known labels" if hints else "known_labels"
            limit = f"at least the {len(numbers):,} topics of {given}"
            raise refuse("n_clusters", self.n_clusters, f"{limit}, and at most {MAX_CLUSTERS:,}")
        if wanted and wanted > len(blocks):
            raise ValueError(f"n_samples={len(blocks)} is too few for n_clusters={wanted}.")
        with serial_blas():
            self._fitted(
                *grow_tree(blocks, known, wanted, seed, self.min_similarity, self.n_jobs, hints)
            )
        if wanted and self.n_clusters_ < wanted:
            warnings.warn(
                f"The rows have only {self.n_clusters_} direction(s) to tell apart, fewer than "
                f"n_clusters={wanted}. Most are copies.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return self

    def refit(self, X: Any, tree: TopicTree, cells: np.ndarray, bridge: np.ndarray) -> Self:
        """Fit an earlier `tree` to new vectors, given some rows' `cells`, and open new topics.

        `bridge` takes the earlier vectors to the new ones, for the cells that have no row.

        :meta private:
        """
        blocks, seed, wanted = self._prepare(X)
        with serial_blas():
            self._fitted(
                *regrow_tree(
                    blocks, tree, cells, bridge, wanted, seed, self.min_similarity, self.n_jobs
                )
            )
        if wanted and max(self.n_clusters_, len(tree.cells.top)) < wanted:
            warnings.warn(
                f"There are {self.n_clusters_} topics, fewer than n_clusters={wanted}: only new "
                "documents can open topics. Split a topic instead.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: Any, level: int = 0) -> np.ndarray:
        """Return each row's topic, or -1; a Dask array for Dask input.

        With a `level` above 0, it is the row's subtopic on that level, or its last one above.
        """
        return self._map(
            X, _nodes, np.empty(0, int), nodes=self.tree_.at_level(level), **self._routing
        )

    def find_cells(self, X: Any) -> np.ndarray:
        """Return each row's lowest cell in `tree_`, or -1.

        :meta private:
        """
        cells = np.r_[: len(self.tree_.node_of), -1]
        return self._map(X, _nodes, cells[:0], nodes=cells, **self._routing)

    def transform(self, X: Any) -> np.ndarray:
        """Return each row's cosine distance, 1 − cosine, to the nearest centre of each topic."""
        centres, starts = self.tree_.topic_centres()
        like = np.empty((0, self.n_clusters_), np.float32)
        return self._map(X, _distances, like, centres=centres, starts=starts)

    def score_samples(self, X: Any) -> np.ndarray:
        """Return each row's cosine with its nearest topic; -1 for a row of zeros."""
        centres = self.tree_.topic_centres()[0]
        return self._map(X, best_cosines, np.empty(0, np.float32), centres=centres)

    def score(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return the mean of `score_samples`. To compare pipelines, use :func:`topic_scorer`."""
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(self.score_samples(X), weights=weights))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column of `transform`, which ends in its topic's number."""
        super().get_feature_names_out(input_features)
        return np.array([f"{type(self).__name__.lower()}{n}" for n in self.topics_], object)

    @property
    def tree_(self) -> TopicTree:
        """The tree. Setting a corrected one brings the other attributes up to date.

        :meta private:
        """
        check_is_fitted(self, "cluster_centers_")
        return self._tree

    @tree_.setter
    def tree_(self, tree: TopicTree) -> None:
        self._tree, self.parents_ = tree, tree.shown_parents
        self.n_levels_, self.topics_ = tree.n_levels, np.array(tree.topics)
        self.n_clusters_, self.labels_ = len(self.topics_), tree.at_level(0)[self.cells_]
        self.sizes_ = np.array([tree.sizes[topic] for topic in tree.topics])
        self.cluster_centers_ = tree.mean_centres()
        with serial_blas():
            self.linkage_ = link_topics(self.cluster_centers_)

    def themes(self, n_themes: int | str = "auto", topics: ArrayLike | None = None) -> np.ndarray:
        """Join the topics into broader themes, which are numbered by falling size.

        Parameters
        ----------
        n_themes : int or "auto", default="auto"
            ``"auto"`` is the root of the number of topics, rounded up.
        topics : array-like of int, default=None
            The topics whose themes to return, such as `topics_` or a result of `predict`. By
            default `labels_`, which gives each training row's theme. -1 stays -1.
        """
        check_is_fitted(self, "cluster_centers_")
        count = count_themes(n_themes, self.n_clusters_)
        themes = np.append(cut_themes(self.linkage_, self.sizes_, count), NO_TOPIC)
        return themes[self._places(self.labels_ if topics is None else np.asarray(topics))]

    def subtopics(self, X: Any, topic: int, n_clusters: int | str = "auto") -> np.ndarray:
        """Cluster the rows of one topic anew, and give -1 to the other rows of `X`.

        For the subtopics that were fitted, use ``predict(X, level=1)``. For a pipeline, `X` is
        ``model[:-1].transform(documents)``.
        """
        inside = np.asarray(self.predict(X)) == topic
        if topic not in self.topics_ or not inside.any():
            raise refuse("topic", topic, "one of topics_ that some row of X is in")
        rows = X[inside] if is_dask(X) else np.asarray(X)[inside]
        labels = np.full(len(inside), NO_TOPIC)
        splitter = clone(self).set_params(n_clusters=n_clusters, min_similarity=None)
        labels[inside] = splitter.fit_predict(rows)
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def _blocks(self, X: Any, reset: bool = False) -> Blocks:
        if not is_dask(X):
            options = {"dtype": [np.float64, np.float32], "ensure_min_samples": int(reset)}
            return Blocks(validate_data(self, X, reset=reset, **options), self.n_jobs)
        if not hasattr(X, "rechunk") or X.ndim != 2:
            raise ValueError("On Dask, X must be an array of documents × features.")
        validate_data(self, np.zeros((1, X.shape[1])), reset=reset)
        return Blocks(X, self.n_jobs)

    def _prepare(self, X: Any) -> tuple[Blocks, int, int | None]:
        """Return the rows, the seed, and the number of topics or None."""
        check_integer("n_clusters", self.n_clusters, 1, MAX_CLUSTERS, others=["auto"])
        check_number("min_similarity", self.min_similarity, 1, zero=True, others=[None])
        check_running(self.n_jobs, False)
        wanted = None if isinstance(self.n_clusters, str) else int(self.n_clusters)
        return self._blocks(X, reset=True), draw_seed(self.random_state), wanted

    def _fitted(self, tree: TopicTree, cells: np.ndarray) -> None:
        self.cells_, self.subcluster_centers_ = cells, tree.cells.centres
        self.tree_, self._is_of_0_2 = tree, False

    @property
    def _routing(self) -> dict[str, Any]:
        return {"cells": self._tree.cells, "least": self.min_similarity}

    def _map(self, X: Any, function: Any, like: np.ndarray, **shared: Any) -> Any:
        blocks = self._blocks(X)
        with serial_blas(wait=False):
            return blocks.stack(partial(function, **shared), like)

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        return state | {"_tree": self._tree.as_data()} if "_tree" in state else state

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        if "_tree" in state:
            self._tree = TopicTree.from_data(state["_tree"])

    def _upgrade(self, state: dict[str, Any], version: int) -> None:
        """Release 0.2.0 had topics, and no subtopics."""
        if "topics_" in state:
            topics, sizes = state["topics_"], state["sizes_"]
            tree = TopicTree(
                Cells.of(state["cluster_centers_"]),
                sizes,
                topics,
                dict.fromkeys(topics.tolist(), NO_TOPIC),
            )
            places = topics.searchsorted(state["labels_"])
            cells = np.where(np.isin(state["labels_"], topics), places, -1)
            state.update(
                _tree=tree.as_data(), cells_=cells, parents_=dict(tree.parents), n_levels_=1
            )
            state["_is_of_0_2"] = True

    def _places(self, topics: np.ndarray) -> np.ndarray:
        """Return each topic's row in `cluster_centers_`, or -1."""
        places = np.minimum(np.searchsorted(self.topics_, topics), self.n_clusters_ - 1)
        return np.where(self.topics_[places] == topics, places, -1)


def _check_known(known_labels: ArrayLike | None, n_rows: int) -> np.ndarray:
    if known_labels is None:
        return np.full(n_rows, NO_TOPIC)
    labels = np.asarray(known_labels)
    labels = np.asarray(labels.tolist()) if labels.dtype == object else labels
    if labels.shape != (n_rows,):
        raise ValueError(
            f"known_labels must hold a number for each of the {n_rows:,} rows, -1 where the topic "
            f"is unknown, but its shape is {labels.shape}."
        )
    if labels.dtype.kind in "iuf":
        wrong = labels[~((labels >= -1) & (labels < 2**31) & (np.floor(labels) == labels))]
    else:
        wrong = labels
    if len(wrong):
        raise ValueError(
            f"known_labels must be whole numbers from 0, and -1 where the topic is unknown, but "
            f"holds {wrong[:1].tolist()[0]!r:.60}. pandas.factorize numbers names in that way."
        )
    return labels.astype(np.int64)


def _distances(block: Any, centres: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.clip(1 - np.maximum.reduceat(directions(block)[0] @ centres.T, starts, axis=1), 0, 2)


def _nodes(block: Any, cells: Cells, least: float | None, nodes: np.ndarray) -> np.ndarray:
    return nodes[place_rows(block, None, cells, least)]
