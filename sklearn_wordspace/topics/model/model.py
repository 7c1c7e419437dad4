"""A topic model that can be corrected, saved and fitted again."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin, TransformerMixin, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..._core.checks import check_flag, check_integer, check_running, refuse
from ..._core.estimator import Estimator
from ..._core.files import FilePath
from ..._core.random import draw_seed
from ..._core.readable import listing
from ...text.passages import cut_passages
from ...text.tokenizing.containers import column_names, iterate_documents, join_columns, row_keys
from ..clusterer import TopicClusterer
from ..confidence import with_rivals
from ..description import ClusterDescription
from ..finding.named import Hints
from ..fitted_pipeline import Clustered, fit_features, flat_steps, read_clusters, run_steps
from ..names import Names
from ..pipeline import topic_pipeline
from ..sample import checksums
from ..tree import NO_TOPIC, TopicTree
from .assignment import Assignment
from .encoding import Teacher
from .explaining import Explanation, explain_cell
from .files import KIND, read_model, write_model
from .known_labels import number_labels, number_names, with_labels
from .new_subjects import novelty_limit
from .own_topics import check_topics, make_hints
from .reading import fitted_rules, rules_of_whole
from .shares import Mentions
from .topic_list import apply_list, write_list
from .warm_start import bridge, earlier_cells, labels_from_names


class TopicModel(ClusterMixin, TransformerMixin, Estimator):
    """Find a tree of named topics in documents, and keep the corrections that are made to it.

    Documents are strings, or a data frame whose columns are joined. Level 0 of the tree is the
    topics, and each of up to three more levels divides the one above. Every node has a number.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of topics, those of `topics` and `known_labels` included.
    topics : list of str, or a mapping from names to strings of keywords, default=None
        Your own topics, which get the numbers 0, 1, 2 and so on. If `n_clusters` is their number,
        every document gets one of them. Otherwise what fits none opens topics of its own.
    unit : "document", "sentence" or int, default="document"
        What topics are learned from: whole documents, their sentences, or passages of so many
        words. The last two suit documents that speak of several things.
    encoder : str, path or callable, default=None
        A pretrained model to learn from as well: the name or folder of a sentence-transformers
        model, which needs the ``encoder`` extra, or a function from a list of strings to an array.
        Only `fit` uses it, on a sample, and `save` leaves it out.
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
    is_clear_ : bool
        False if the training text has no clear topics, as words drawn at random have none.
    teacher_share_ : float
        How far the word vectors follow the `encoder` rather than the text, from 0 to 1.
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

    #: What the last fit had: its unit, its names, and with a unit its boilerplate and `Mentions`.
    _unit: str | int = "document"
    _named: Sequence[str] = ()
    _boilerplate: np.ndarray | None = None
    _mentions: list[np.ndarray] | None = None

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        topics: Collection[str] | Mapping[str, str] | None = None,
        unit: str | int = "document",
        encoder: Any = None,
        stop_words: Collection[str] | None = None,
        pipeline: Pipeline | None = None,
        warm_start: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.topics = topics
        self.unit = unit
        self.encoder = encoder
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
        topics, earlier = check_topics(self.topics), self._tree if self._goes_on else None
        if len(topics) > len(documents):
            raise ValueError(
                f"topics has {len(topics):,} names, but there are only {len(documents):,} "
                "document(s). Give more text, or fewer names."
            )
        new = number_names(topics, earlier, self._named if earlier else ())
        known, classes = number_labels(known_labels, len(documents), earlier, new)
        passages, texts, boilerplate = None, documents, None
        if self.unit != "document":
            rules = rules_of_whole(pipeline, documents)
            passages, boilerplate = cut_passages(documents, self.unit, rules), rules["boilerplate"]
            texts, known = passages.texts, known[passages.owners]
        teacher = None if self.encoder is None else Teacher(self.encoder, pipeline)
        clustered, clusterer = fit_features(pipeline, texts, teacher), flat_steps(pipeline)[-1]
        if teacher is None and self._goes_on and self.teacher_share_:
            warnings.warn(
                "The earlier fit learned from an encoder, which a saved model does not keep. This "
                "one has none: to use it again, set encoder, or --encoder.",
                stacklevel=2,
            )
        clustered = clustered._replace(passages=passages, whole=documents)
        _check_enough(clustered.features.any(axis=1) | (known >= 0), clusterer.n_clusters)
        hints = make_hints(topics, flat_steps(pipeline)[:-1], clustered, teacher) if new else None
        self._fit_tree(pipeline, clustered, known, new, hints)

        clustered = clustered._replace(
            labels=clusterer.labels_,
            clusterer=clusterer,
            tree=clusterer.tree_.with_classes(classes),
            cells=clusterer.cells_,
            rules=fitted_rules(pipeline, boilerplate),
        )
        names = Names(clustered, is_fit=True)
        clusterer.tree_ = replace(
            names.named_tree(),
            is_clear=names.is_clear,
            novelty_limit=novelty_limit(clustered),
            theme_names=names.of_themes(clusterer.themes(topics=clusterer.topics_)),
        )
        clustered = clustered._replace(tree=clusterer.tree_, clusterer=copy(clusterer))
        assignment = Assignment(clustered, row_keys(X), names)
        self._named = sorted({*topics, *(self._named if earlier else ())})
        self.pipeline_, self._hashes, self._boilerplate = pipeline, checksums(texts), boilerplate
        self._unit, self._mentions = self.unit, list(assignment.mentions) if passages else None
        self.text_columns_ = list(map(str, column_names(X)))
        return assignment

    def assign(self, X: Any) -> Assignment:
        """Read the documents `X` once, for their topics, their novelty and their description."""
        check_is_fitted(self, "pipeline_")
        if self._unit != "document":
            return self._passages(X, self._unit)
        return self._later(read_clusters(self.pipeline_, self._texts(X)), X)

    def predict(self, X: Any, level: int = 0) -> np.ndarray:
        """Return each document's topic, or -1. With a `unit`, it is that of most of its text.

        With a `level` above 0, it is the subtopic on that level, or the last one above it.
        """
        check_is_fitted(self, "pipeline_")
        *steps, clusterer = flat_steps(self.pipeline_)
        if self._unit != "document" or not isinstance(clusterer, TopicClusterer):
            return self.assign(X).labels(level)
        return clusterer.predict(run_steps(steps, self._texts(X))[1], level)

    def transform(self, X: Any) -> np.ndarray:
        """Return each document's share of each of `topics_`, from its sentences or passages.

        A row sums to 1, or to less where some of them have no topic.
        """
        tree, unit = self._tree, "sentence" if self._unit == "document" else self._unit
        return self._passages(X, unit).mentions.shares(tree).toarray()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column of `transform`, which ends in its topic's number."""
        return np.array([f"{type(self).__name__.lower()}{n}" for n in self.topics_], object)

    def confidence(self, X: Any) -> np.ndarray:
        """Return how sure each document's topic is, from 0 to 1; 0 for a document without one.

        It is about the chance that a fit with another seed would keep the document in that topic.
        """
        return self.assign(X).confidence()

    def explain(self, text: str) -> Explanation:
        """Return a document's ``topic``, its ``runner_up``, and the ``words`` that decided.

        Each word comes with its share in the lead, the largest first. The shares sum to 1, and are
        negative for words that speak for the runner-up. With a `unit`, they are the words of the
        passage that gave the document its topic.
        """
        if not isinstance(text, str):
            raise TypeError(f"explain takes one document as a string; got {text!r:.60}.")
        tree, (text, cell) = self._tree, self.assign([text]).deciding_passage(0)
        return explain_cell(flat_steps(self.pipeline_)[:-1], tree, text, cell)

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
        write_model(copy(self).set_params(encoder=None), path)

    @classmethod
    def load(cls, path: FilePath) -> TopicModel:
        """Read a model, or a pipeline from text to clusters, from a skops file. It runs no code."""
        found = read_model(path)
        model = cls._around(found) if isinstance(found, Pipeline) else found
        steps = flat_steps(getattr(model, "pipeline_", None))
        if not (isinstance(model, TopicModel) and steps and hasattr(steps[-1], "cluster_centers_")):
            raise ValueError(
                f"Cannot read {path}. It is not {KIND}, nor another pipeline from text to "
                "clusters, or it is not fitted."
            )
        # Whether there was a terminal is no part of a model, and no file may ask for a download.
        model.verbose, model.encoder = False, None
        _set_everywhere(model.pipeline_, "verbose", False)
        return model

    @property
    def labels_(self) -> np.ndarray:
        clusterer = self._clusterer
        if self._mentions is None:
            return clusterer.labels_
        mentions = Mentions(*self._mentions)
        return self._tree.at_level(0)[mentions.cells[mentions.main(self._tree)]]

    @property
    def names_(self) -> dict[int, str]:
        clusterer = self._clusterer
        return clusterer.tree_.names if isinstance(clusterer, TopicClusterer) else {}

    @property
    def is_clear_(self) -> bool:
        return getattr(getattr(self._clusterer, "tree_", None), "is_clear", None) is not False

    @property
    def teacher_share_(self) -> float:
        check_is_fitted(self, "pipeline_")
        return max(getattr(step, "teacher_share_", 0.0) for step in flat_steps(self.pipeline_))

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
        tags.transformer_tags.preserves_dtype = []
        return tags

    @property
    def _goes_on(self) -> bool:
        return bool(self.warm_start) and hasattr(self, "pipeline_")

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
        check_integer("unit", self.unit, 1, others=["document", "sentence"])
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

    def _passages(self, X: Any, unit: str | int) -> Assignment:
        """Read later documents in passages."""
        documents = list(iterate_documents(self._texts(X)))
        rules = fitted_rules(self.pipeline_, self._boilerplate)
        passages = cut_passages(documents, unit, rules)
        clustered = read_clusters(self.pipeline_, passages.texts)
        return self._later(clustered._replace(passages=passages, whole=documents, rules=rules), X)

    def _later(self, clustered: Clustered, X: Any) -> Assignment:
        """Let documents be compared with the training ones, unless they are those."""
        n_trained = len(getattr(self._clusterer, "cells_", ()))
        if len(clustered.features) == len(self._hashes):
            hashes = checksums(list(iterate_documents(clustered.documents)))
            n_trained *= not np.array_equal(np.sort(hashes), np.sort(self._hashes))
        return Assignment(
            clustered._replace(n_trained=n_trained), row_keys(X), None, self.pipeline_
        )

    def _fit_tree(
        self,
        pipeline: Pipeline,
        clustered: Clustered,
        known: np.ndarray,
        new: dict[str, int],
        hints: Hints | None,
    ) -> None:
        """Fit the last step; `new` has the numbers of the names that are no topics yet."""
        clusterer, features = flat_steps(pipeline)[-1], clustered.features
        if not self._goes_on:
            clusterer.fit_named(features, hints, known)
            if not hints and (known == NO_TOPIC).all():
                seed = draw_seed(clusterer.random_state)
                clusterer.tree_ = with_rivals(clusterer.tree_, features, seed, clusterer.n_jobs)
            return
        if hints:
            numbers = [new.get(name, -1) for name in check_topics(self.topics)]
            found = labels_from_names(clusterer, features, hints, numbers)
            known = np.where(known >= 0, known, found)
        texts = clustered.passages.texts if clustered.passages else clustered.whole
        cells = earlier_cells(self.pipeline_, self._hashes, texts, checksums(texts))
        tree, cells = with_labels(self._tree, cells, known, new.values())
        clusterer.refit(features, tree, cells, bridge(self.pipeline_, texts, features))

    @classmethod
    def _around(cls, pipeline: Pipeline) -> TopicModel:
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


def _check_enough(is_known: np.ndarray, n_clusters: Any) -> None:
    if not (n_known := np.count_nonzero(is_known)):
        raise ValueError(
            "There is no topic to find: there is only one document, or all have the same words."
        )
    if type(n_clusters) is int and n_known < n_clusters:
        raise ValueError(
            f"Only {n_known:,} document(s) have a known word, too few for {n_clusters:,} topics. "
            "Ask for fewer, or check that this is the text."
        )


def _set_everywhere(pipeline: Pipeline, name: str, value: Any) -> bool:
    """Return whether any step has that parameter."""
    steps = [step for step in flat_steps(pipeline) if name in getattr(step, "get_params", dict)()]
    for step in steps:
        setattr(step, name, value)
    return bool(steps)
