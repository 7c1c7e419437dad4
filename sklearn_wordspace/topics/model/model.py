"""A topic model that can be corrected, saved and fitted again."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self
from zlib import crc32

import numpy as np
from sklearn.base import ClusterMixin, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..._core.checks import check_flag, check_running, refuse
from ..._core.estimator import Estimator
from ..._core.files import FilePath
from ..._core.readable import listing
from ..._core.threads import serial_blas
from ...text.tokenizing.containers import column_names, iterate_documents, join_columns, row_keys
from ...vectors.neighbours import unit_rows
from ..clusterer import TopicClusterer
from ..description import ClusterDescription
from ..fitted_pipeline import fit_features, flat_steps, read_clusters, run_steps
from ..names import Names
from ..pipeline import topic_pipeline
from ..sample import text_of
from ..tree import NO_TOPIC, TopicTree
from .assignment import Assignment
from .files import KIND, read_model, write_model
from .known_labels import number_labels, with_labels
from .topic_list import apply_list, write_list

#: A warm start goes by the documents that it has seen before, if they are this share of all.
#: Otherwise the half of the documents that fit the old topics best stand in for them.
LEAST_SEEN = 0.2
_BRIDGE_DOCUMENTS = 5000


class TopicModel(ClusterMixin, Estimator):
    """Find a tree of named topics in documents, and keep the corrections that are made to it.

    Documents are strings, or a data frame whose columns are joined. Level 0 of the tree is the
    topics, and each of up to three more levels divides the one above. Every node has a number.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of topics, those of `known_labels` included.
    stop_words : collection of str, default=None
        Words or phrases to leave out of topics and names, such as your company's name. Function
        words need not be listed.
    pipeline : Pipeline, default=None
        Any chain that ends in a :class:`TopicClusterer`, in place of :func:`topic_pipeline`. It is
        cloned, and gets those of the other parameters that are not at their defaults.
    warm_start : bool, default=False
        Let a later `fit` keep the numbers, names and corrections. It learns the words anew, and
        opens topics for new subjects.
    random_state : int, RandomState or None, default=None
        One value gives the same topics for any `n_jobs`.
    n_jobs : int, default=None
        Threads; None is every core that the process may use.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    labels_ : ndarray of shape (n_documents,)
        Each training document's topic, or -1.
    names_ : dict
        The name of each topic and subtopic, by its number.
    parents_ : dict
        The number of the node above each, or -1 for a topic.
    topics_ : ndarray of shape (n_topics,)
        The numbers of the topics, in order.
    n_levels_ : int
        The depth of the tree, from 1 to 4.
    pipeline_ : Pipeline
        The fitted pipeline. Its ``predict`` follows the corrections too.
    text_columns_ : list of str
        The columns that it learned from, if it was given a table.

    Examples
    --------
    >>> texts = ["cats chase mice", "mice fear cats", "cats eat mice", "money in banks",
    ...          "banks lend money", "rain and wind", "wind brings rain"]
    >>> model = TopicModel(3, random_state=0).fit(texts, known_labels=["Pets", *[None] * 6])
    >>> model.merge(1, 2).rename({1: "Other"}).predict(["cats", "rain", "money"])
    array([0, 1, 1])
    >>> model.names_[0], model.names_[1]
    ('Pets', 'Other')
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        stop_words: Collection[str] | None = None,
        pipeline: Pipeline | None = None,
        warm_start: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.stop_words = stop_words
        self.pipeline = pipeline
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, known_labels: Any = None) -> Self:
        """Find the topics of the documents `X`, and name them.

        Parameters
        ----------
        X : iterable of str, or a data frame
        y : ignored
        known_labels : array-like of shape (n_documents,), default=None
            The names, or the numbers, of some documents' topics; -1, None or "" for the others.
        """
        self.fit_assign(X, known_labels=known_labels)
        return self

    def fit_assign(self, X: Any, y: Any = None, known_labels: Any = None) -> Assignment:
        """Fit, and return the training documents with their topics, without reading them again."""
        pipeline, documents = self._new_pipeline(), list(iterate_documents(join_columns(X)))
        earlier = self._tree if self.warm_start and hasattr(self, "pipeline_") else None
        known, classes = np.full(len(documents), NO_TOPIC), dict[int, str]()
        if known_labels is not None:
            known, classes = number_labels(known_labels, len(documents), earlier)
        clustered, clusterer = fit_features(pipeline, documents), flat_steps(pipeline)[-1]
        n_known = np.count_nonzero(clustered.features.any(axis=1) | (known >= 0))
        if not n_known:
            raise ValueError(
                "There is no topic to find: there is only one document, or all have the same words."
            )
        if type(clusterer.n_clusters) is int and n_known < clusterer.n_clusters:
            raise ValueError(
                f"Only {n_known:,} document(s) have a known word, too few for "
                f"{clusterer.n_clusters:,} topics. Ask for fewer, or check that this is the text."
            )
        hashes = np.array(
            [crc32(text_of(one).encode(errors="replace")) for one in documents], np.uint32
        )
        if earlier is None:
            clusterer.fit(clustered.features, known_labels=known)
        else:
            cells = self._earlier_cells(documents, hashes)
            bridge = self._bridge(documents, clustered.features)
            clusterer.refit(clustered.features, *with_labels(earlier, cells, known), bridge)
        tree = clusterer.tree_.with_classes(classes)
        clustered = clustered._replace(
            labels=clusterer.labels_, clusterer=clusterer, tree=tree, cells=clusterer.cells_
        )
        names = Names(clustered, is_fit=True)
        clusterer.tree_ = names.named_tree()
        self.pipeline_, self._hashes = pipeline, hashes
        self.text_columns_ = list(map(str, column_names(X)))
        clustered = clustered._replace(tree=clusterer.tree_, clusterer=copy(clusterer))
        return Assignment(clustered, row_keys(X), names)

    def assign(self, X: Any) -> Assignment:
        """Read the documents `X` once, for their topics, their novelty and their description."""
        check_is_fitted(self, "pipeline_")
        return Assignment(read_clusters(self.pipeline_, self._texts(X)), row_keys(X))

    def predict(self, X: Any, level: int = 0) -> np.ndarray:
        """Return each document's topic, or -1.

        With a `level` above 0, it is the subtopic on that level, or the last one above it.
        """
        check_is_fitted(self, "pipeline_")
        *steps, clusterer = flat_steps(self.pipeline_)
        if not isinstance(clusterer, TopicClusterer):
            return self.assign(X).labels()
        return clusterer.predict(run_steps(steps, self._texts(X))[1], level)

    def novelty(self, X: Any) -> np.ndarray:
        """Return a score from 0 to 1 for each document, which is high where no topic fits."""
        return self.assign(X).novelty()

    def describe(self, X: Any, **options: Any) -> ClusterDescription:
        """Describe the topics in the documents `X`. See :meth:`Assignment.describe`."""
        return self.assign(X).describe(**options)

    def merge(self, *topics: int) -> Self:
        """Make one topic, with the first number, whose subtopics are the given nodes.

        What the first one held becomes a subtopic with a new number.
        """
        if len(topics) < 2:
            raise ValueError(f"Merging takes two or more topics, as in merge(4, 7); got {topics}.")
        return self._with(self._tree.merged(*topics))

    def split(self, topic: int) -> Self:
        """Put a topic's subtopics in its place. They keep their numbers."""
        return self._with(self._tree.split(topic))

    def drop(self, topic: int) -> Self:
        """Give -1 to the documents of a topic or subtopic, now and later."""
        return self._with(self._tree.dropped(topic))

    def rename(self, names: Mapping[int, str]) -> Self:
        """Give names to some topics or subtopics. A given name is never replaced by a made one."""
        return self._with(self._tree.renamed(names))

    def write_topics(self, path: FilePath | None = None) -> None:
        """Write the topic list as CSV, TSV or xlsx, or else print it."""
        write_list(self._tree, path)

    def edit_topics(self, path: FilePath, encoding: str = "utf-8") -> Self:
        """Make the corrections that were written into a topic list: all of them, or none."""
        return self._with(apply_list(self._tree, path, encoding))

    def save(self, path: FilePath) -> None:
        """Write the model in the skops format, for `load`."""
        check_is_fitted(self, "pipeline_")
        write_model(self, path)

    @classmethod
    def load(cls, path: FilePath) -> "TopicModel":
        """Read a model, or a pipeline from text to clusters, from a skops file. It runs no code."""
        found = read_model(path)
        model = cls._around(found) if isinstance(found, Pipeline) else found
        steps = flat_steps(getattr(model, "pipeline_", None))
        if not (isinstance(model, TopicModel) and steps and hasattr(steps[-1], "cluster_centers_")):
            raise ValueError(
                f"Cannot read {path}. It is not {KIND}, nor another pipeline from text to "
                "clusters, or it is not fitted."
            )
        # Whether there was a terminal is no part of a model.
        model.verbose = False
        _set_everywhere(model.pipeline_, "verbose", False)
        return model

    @property
    def labels_(self) -> np.ndarray:
        return self._clusterer.labels_

    @property
    def names_(self) -> dict[int, str]:
        clusterer = self._clusterer
        return clusterer.tree_.names if isinstance(clusterer, TopicClusterer) else {}

    @property
    def parents_(self) -> dict[int, int]:
        return dict(self._clusterer.parents_)

    @property
    def topics_(self) -> np.ndarray:
        return self._clusterer.topics_

    @property
    def n_levels_(self) -> int:
        return self._clusterer.n_levels_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    @property
    def _clusterer(self) -> Any:
        check_is_fitted(self, "pipeline_")
        return flat_steps(self.pipeline_)[-1]

    @property
    def _tree(self) -> TopicTree:
        if not isinstance(clusterer := self._clusterer, TopicClusterer):
            raise ValueError(
                f"This model ends in {type(clusterer).__name__}, so it has no tree of topics."
            )
        return clusterer.tree_

    def _with(self, tree: TopicTree) -> Self:
        self._clusterer.tree_ = tree
        return self

    def _new_pipeline(self) -> Pipeline:
        check_flag("warm_start", self.warm_start)
        check_running(self.n_jobs, self.verbose)
        pipeline = topic_pipeline() if self.pipeline is None else self.pipeline
        steps = flat_steps(pipeline) if isinstance(pipeline, Pipeline) else []
        if len(steps) < 2 or not isinstance(steps[-1], TopicClusterer):
            raise refuse("pipeline", pipeline, "a Pipeline that ends in a TopicClusterer", [None])
        pipeline = clone(pipeline)
        if any(isinstance(step, Pipeline) for _, step in pipeline.steps):
            pipeline = make_pipeline(*flat_steps(pipeline), memory=pipeline.memory)
        for name, default in (("random_state", None), ("n_jobs", None), ("verbose", False)):
            if getattr(self, name) is not default:
                _set_everywhere(pipeline, name, getattr(self, name))
        if self.stop_words is not None and not _set_everywhere(
            pipeline, "stop_words", self.stop_words
        ):
            raise ValueError(
                "stop_words needs a CooccurrenceVectorizer among the pipeline's steps."
            )
        if not (isinstance(self.n_clusters, str) and self.n_clusters == "auto"):
            flat_steps(pipeline)[-1].n_clusters = self.n_clusters
        return pipeline

    def _texts(self, X: Any) -> Any:
        """Return later documents; of a frame, the columns that were learned from."""
        names = column_names(X)
        if not (names and self.text_columns_) or len(names) == len(self.text_columns_) == 1:
            return join_columns(X)
        by_text = {str(name): name for name in names}
        if missing := [name for name in self.text_columns_ if name not in by_text]:
            raise ValueError(
                f"X lacks the column(s) {listing(missing)}, which the model learned from."
            )
        wanted = [by_text[name] for name in self.text_columns_]
        return join_columns(
            X if wanted == names else X.select(wanted) if hasattr(X, "select") else X[wanted]
        )

    def _bridge(self, documents: list[Any], features: np.ndarray) -> np.ndarray:
        """Return the linear map that best takes the last fit's document vectors to the new ones."""
        rows = np.random.default_rng(0).permutation(len(documents))[:_BRIDGE_DOCUMENTS]
        *steps, _ = flat_steps(self.pipeline_)
        old = np.asarray(run_steps(steps, [documents[row] for row in rows.tolist()])[1])
        old, new = unit_rows(old), unit_rows(features[rows])
        with serial_blas():
            return np.linalg.solve(old.T @ old + np.eye(old.shape[1]), old.T @ new)

    def _earlier_cells(self, documents: list[Any], hashes: np.ndarray) -> np.ndarray:
        """Return the cells that the last fit gave to these documents, and -1 for the new ones."""
        seen, rows = np.unique(self._hashes, return_index=True)
        cells = np.full(len(documents), -1)
        # Its pipeline may have been fitted again by itself, on other documents.
        if len(self._hashes) == len(self._clusterer.cells_):
            is_seen = np.isin(hashes, seen)
            cells[is_seen] = self._clusterer.cells_[rows[seen.searchsorted(hashes[is_seen])]]
        if np.mean(cells >= 0) < LEAST_SEEN:
            clustered = read_clusters(self.pipeline_, documents)
            novelty = Assignment(clustered).novelty()
            cells = np.where((cells < 0) & (novelty <= np.median(novelty)), clustered.cells, cells)
        return cells

    @classmethod
    def _around(cls, pipeline: Pipeline) -> "TopicModel":
        """Return a model for a fitted pipeline, such as the command line of 0.2.0 saved."""
        names, column = (vars(pipeline).pop(key, None) for key in ("topic_names_", "text_column_"))
        model = cls(pipeline=clone(pipeline))
        model.pipeline_, model._hashes = pipeline, np.empty(0, np.uint32)
        model.text_columns_ = [column] if column else []
        # Those names belong to the fit of that release, and not to a later one.
        if names and getattr(model._clusterer, "_is_of_0_2", False):
            keywords = {topic: tuple(name.split(", ")) for topic, name in names.items()}
            given = {topic: name for topic, name in names.items() if ", " not in name}
            model._with(
                replace(model._tree, keywords=keywords, made_names=names, given_names=given)
            )
        return model


def _set_everywhere(pipeline: Pipeline, name: str, value: Any) -> bool:
    """Return whether any step has that parameter."""
    steps = [step for step in flat_steps(pipeline) if name in getattr(step, "get_params", dict)()]
    for step in steps:
        setattr(step, name, value)
    return bool(steps)
