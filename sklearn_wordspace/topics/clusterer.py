"""The last step of the topic pipeline: from document vectors to topics."""

import math
import warnings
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
from . import tuning
from .blocks import Blocks, are_repeated, best_cosines, directions
from .finding import extend_topics, find_topics, swamping_rows
from .kmeans import Groups, Rows
from .themes import count_themes, cut_themes, link_topics, ranks

#: The label of a document that is in no topic.
NO_TOPIC = -1
#: The tree's table of costs grows with the square of this.
MAX_CLUSTERS = 5000


class TopicClusterer(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, Estimator):
    """Find topics among document vectors, by k-means with cosines, and choose how many.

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
        The topics' directions, of unit length.
    topics_ : ndarray of shape (n_topics,)
        The number of each row of `cluster_centers_`: 0, 1, 2 and so on, unless `known_labels`
        leave gaps.
    sizes_ : ndarray of shape (n_topics,)
        How many training rows each topic has.
    subcluster_centers_ : ndarray of shape (n_subclusters, n_features)
        The directions of some hundred small clusters, by which :func:`novelty_scores` knows the
        topics' shapes.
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
            fit none of them open new topics, with higher numbers. A row of zeros keeps its label
            too, but cannot make a topic of it.
        """
        check_integer("n_clusters", self.n_clusters, 1, MAX_CLUSTERS, others=["auto"])
        check_number("min_similarity", self.min_similarity, 1, zero=True, others=[None])
        check_running(self.n_jobs, False)
        blocks, seed = self._blocks(X, reset=True), draw_seed(self.random_state)
        known = _check_known(known_labels, len(blocks))
        wanted = None if isinstance(self.n_clusters, str) else int(self.n_clusters)
        with serial_blas():
            centres, old, leaves = self._find(blocks, known, wanted, seed)
            nearest = np.asarray(self._nearest(blocks, centres))
            free = nearest[(known < 0) & (nearest >= 0)]
            new_ranks = ranks(np.bincount(free, minlength=len(centres))[len(old) :])
            numbers = np.r_[old, known.max(initial=-1) + 1 + new_ranks]
            self.cluster_centers_ = centres[np.argsort(numbers)]
            self.subcluster_centers_ = leaves.centres[leaves.sizes >= tuning.LEAST_LEAF_ROWS]
            self.linkage_ = link_topics(self.cluster_centers_)
        self.labels_ = np.where(known >= 0, known, np.append(numbers, NO_TOPIC)[nearest])
        self.topics_, self.n_clusters_ = np.sort(numbers), len(numbers)
        self.sizes_ = np.bincount(self._places(self.labels_) + 1, minlength=len(numbers) + 1)[1:]
        if wanted and self.n_clusters_ < wanted:
            warnings.warn(
                f"The rows have only {self.n_clusters_} direction(s) to tell apart, fewer than "
                f"n_clusters={wanted}. Most are copies.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's nearest topic, or -1; a Dask array for Dask input."""
        check_is_fitted(self, "cluster_centers_")
        return self._nearest(self._blocks(X), self.cluster_centers_, self.topics_)

    def transform(self, X: Any) -> np.ndarray:
        """Return each row's cosine distance, 1 − cosine, to each of `cluster_centers_`."""
        check_is_fitted(self, "cluster_centers_")
        like = np.empty((0, self.n_clusters_), np.float32)
        return self._map(self._blocks(X), _distances, like, centres=self.cluster_centers_)

    def score_samples(self, X: Any) -> np.ndarray:
        """Return each row's cosine with its nearest topic; -1 for a row of zeros."""
        check_is_fitted(self, "cluster_centers_")
        like = np.empty(0, np.float32)
        return self._map(self._blocks(X), best_cosines, like, centres=self.cluster_centers_)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean of `score_samples`. To compare pipelines, use :func:`topic_scorer`."""
        return float(self.score_samples(X).mean())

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
        """Split one topic: return the sub-topic of each row of `X`, and -1 for other topics' rows.

        For a pipeline, `X` is ``model[:-1].transform(documents)``.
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

    def _find(
        self, blocks: Blocks, known: np.ndarray, wanted: int | None, seed: int
    ) -> tuple[np.ndarray, np.ndarray, Groups]:
        """Return the centres, the numbers of the known topics that are first, and the leaves."""
        size = max(tuning.MOST_ROWS, tuning.ROWS_PER_TOPIC * (wanted or 0))
        units, labels, copies = blocks.sample(known, size, seed)
        if not len(units):
            raise ValueError(
                "Every row of X is all zeros, so there is no topic to find. For text, that means "
                "that no document has a known word, or that all documents are the same."
            )
        if wanted and wanted > len(blocks):
            raise ValueError(f"n_samples={len(blocks)} is too few for n_clusters={wanted}.")
        rows, old = Rows(units, self.n_jobs), np.unique(labels[labels >= 0])
        if len(old) > (wanted or MAX_CLUSTERS):
            limit = (
                f"at least the {len(old):,} topics of known_labels, and at most {MAX_CLUSTERS:,}"
            )
            raise refuse("n_clusters", self.n_clusters, limit)
        if wanted and wanted > len(old) and (labels >= 0).all():
            raise ValueError(
                f"n_clusters={wanted} asks for more than the {len(old)} known topics, but every "
                "row has a label. Give -1 to the rows that may open new topics."
            )
        least = tuning.N_LEAVES if wanted and not len(old) else tuning.N_FINE_LEAVES
        leaves, leaf_of = rows.leaves(max(least, 2 * (wanted or len(old))))
        if not len(old):
            centres = find_topics(rows, leaves, wanted, seed)
            repeated = are_repeated(copies, len(blocks))
            if repeated.any():
                scale = (len(blocks) - copies[repeated].sum()) / max(copies[~repeated].sum(), 1)
                own = swamping_rows(
                    rows, centres, copies * np.where(repeated, 1, scale), repeated, bool(wanted)
                )
                if wanted and 0 < len(own) < wanted:
                    centres = find_topics(rows, leaves, wanted - len(own), seed)
                if len(own) < (wanted or MAX_CLUSTERS):
                    centres = rows.fill(np.r_[units[own], centres], wanted or 0)
            return centres, old, leaves
        places = np.where(labels >= 0, np.searchsorted(old, labels), -1)
        n_new = wanted and wanted - len(old)
        return extend_topics(rows, leaves, leaf_of, places, n_new), old, leaves

    def _nearest(self, blocks: Blocks, centres: np.ndarray, names: np.ndarray | None = None) -> Any:
        names = np.arange(len(centres)) if names is None else names
        least = -math.inf if self.min_similarity is None else self.min_similarity
        return self._map(blocks, _nearest, names[:0], centres=centres, names=names, least=least)

    def _map(self, blocks: Blocks, function: Any, like: np.ndarray, **shared: Any) -> Any:
        with serial_blas(wait=False):
            return blocks.map(function, like, **shared)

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


def _distances(block: Any, centres: np.ndarray) -> np.ndarray:
    return np.clip(1 - directions(block)[0] @ centres.T, 0, 2)


def _nearest(block: Any, centres: np.ndarray, names: np.ndarray, least: float) -> np.ndarray:
    units, hashes = directions(block)
    cosines = units @ centres.T
    best = cosines.argmax(axis=1)
    fits = (hashes > 0) & (cosines[np.arange(len(best)), best] >= least)
    return np.where(fits, names[best], NO_TOPIC)
