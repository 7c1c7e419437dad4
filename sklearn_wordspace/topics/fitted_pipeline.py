"""Running documents through a pipeline once, keeping what each stage made of them."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from ..documents.embedded_corpus import EmbeddedCorpus
from ..embedders.base import BaseEmbedder
from ..text.corpus import Corpus
from ..text.passages import Passages
from ..text.tokenizing.containers import is_missing
from ..text.tokenizing.rules import TextRules
from ..text.vectorizer import CooccurrenceVectorizer
from ..vectors.word_vectors import WordVectors
from .clusterer import TopicClusterer
from .tree import NO_TOPIC, TopicTree


class Clustered(NamedTuple):
    """Documents as a pipeline sees them."""

    #: The embedder's output, which has `term_counts`, `coverage` and `vectors.words`.
    embedded: EmbeddedCorpus
    #: What the last step was given.
    features: np.ndarray
    #: What was tokenized, which earlier steps may have cleaned or picked from a table.
    documents: Any
    #: The share of the training tokens that was dropped as boilerplate, if any was looked for.
    boilerplate_share: float | None
    #: How the documents were tokenized.
    rules: TextRules | None
    labels: Any = None
    #: The last step, if it gave the labels.
    clusterer: Any = None
    #: If that is a TopicClusterer, its tree and each document's cell in it.
    tree: TopicTree | None = None
    cells: Any = None
    #: With a unit, all the above is about these, and they were cut from the `whole` documents.
    passages: Passages | None = None
    whole: Any = None
    #: How many rows a TopicModel was trained on, if these are later ones.
    n_trained: int = 0


def flat_steps(pipeline: Any) -> list[Any]:
    """Return the estimators of a pipeline, a TopicModel or a search's best, with nesting undone."""
    if isinstance(pipeline, FrozenEstimator):
        return flat_steps(pipeline.estimator)
    pipeline = getattr(pipeline, "best_estimator_", pipeline)
    pipeline = getattr(pipeline, "pipeline_", pipeline)
    if not isinstance(pipeline, Pipeline):
        return [] if pipeline is None or pipeline == "passthrough" else [pipeline]
    return [inner for _, step in pipeline.steps for inner in flat_steps(step)]


def run_steps(steps: list[Any], documents: Any) -> tuple[EmbeddedCorpus | None, Any, Any]:
    """Return the embedder's output, the last step's, and what was tokenized."""
    data, embedded = documents, None
    for step in steps:
        reads_text = step is steps[0] or hasattr(step, "text_rules_")
        if reads_text and embedded is None and not isinstance(data, Corpus):
            data = documents = list(data) if isinstance(data, Iterator) else data
        data = step.transform(data)
        embedded = data if isinstance(data, EmbeddedCorpus) else embedded
    return embedded, data, documents


def fit_features(
    pipeline: Pipeline, documents: list[Any], teacher: Callable[[Corpus, Any], Any] | None = None
) -> Clustered:
    """Fit a flat `pipeline` up to its last step, in stretches whose results describing needs.

    `teacher` makes the embedder's parameter of that name, from its input and what was tokenized.
    """
    kinds = (CooccurrenceVectorizer, BaseEmbedder)
    reading = [at for at, (_, step) in enumerate(pipeline.steps) if isinstance(step, kinds)]
    first, last = min(reading, default=0), max(reading, default=-1)
    tokenized = _fit_stretch(pipeline, 0, first, documents)
    if teacher is None:
        embedded = _fit_stretch(pipeline, first, last + 1, tokenized)
    else:
        corpus = _fit_stretch(pipeline, first, last, tokenized)
        embedded = pipeline[last].fit_transform(corpus, teacher=teacher(corpus, tokenized))
    features = _fit_stretch(pipeline, last + 1, -1, embedded)
    return _clustered(flat_steps(pipeline), embedded, features, tokenized)


def _fit_stretch(pipeline: Pipeline, start: int, end: int, data: Any) -> Any:
    if len(stretch := pipeline[start:end]):
        data = stretch.fit_transform(data)
        pipeline.steps[start:end] = stretch.steps  # With `memory`, those are clones.
    return data


def _clustered(steps: list[Any], embedded: Any, features: Any, documents: Any) -> Clustered:
    # Other vectors, such as LSA's, say nothing of words, so those are counted for describing.
    if not isinstance(embedded, EmbeddedCorpus):
        corpus = CooccurrenceVectorizer(window="document").fit_transform(documents)
        embedded = EmbeddedCorpus(
            corpus, WordVectors(corpus.words, np.ones((len(corpus.words), 1)))
        )
    reader = next((step for step in steps if hasattr(step, "text_rules_")), None)
    cleaning = getattr(reader, "boilerplate_share_", None), getattr(reader, "text_rules_", None)
    return Clustered(embedded, np.asarray(features), documents, *cleaning)


def read_clusters(pipeline: Any, documents: Any, labels: ArrayLike | None = None) -> Clustered:
    """Tokenize, embed and cluster `documents` with a fitted pipeline, or take given `labels`."""
    steps = flat_steps(pipeline)
    ends_in_model = steps and any(hasattr(steps[-1], name) for name in ("predict", "fit_predict"))
    clusterer: Any = steps.pop() if ends_in_model else None
    if labels is None and clusterer is not None and not hasattr(clusterer, "predict"):
        raise TypeError(
            f"{type(clusterer).__name__} has no predict method, so it cannot assign documents to "
            "clusters. Use one that has, such as KMeans. To describe or draw its clusters, pass "
            "the training documents and labels=pipeline[-1].labels_."
        )
    embedded, data, documents = run_steps(steps, documents)
    has_tree = labels is None and isinstance(clusterer, TopicClusterer)
    if (embedded is None and not (has_tree and steps)) or (labels is None and clusterer is None):
        raise TypeError(
            "pipeline must be a fitted Pipeline with an embedder among its steps and a clusterer "
            "at its end, such as make_pipeline(GloVeEmbedder(), DocumentVectorizer(), KMeans())."
        )
    if not len(documents if embedded is None else embedded):
        raise ValueError(
            "There are no documents. If they are a generator or a file, it may have been read "
            "already."
        )
    if embedded is not None:
        embedded.batches.local("Describing")
    clustered = _clustered(steps, embedded, data, documents)
    if has_tree:
        tree, cells = clusterer.tree_, clusterer.find_cells(data)
        clusterer = copy(clusterer)  # A later correction then changes nothing here.
        return clustered._replace(
            labels=tree.at_level(0)[cells], clusterer=clusterer, tree=tree, cells=cells
        )
    n_documents = len(clustered.embedded)
    clustered = clustered._replace(clusterer=clusterer if labels is None else None)
    given = clusterer.predict(data) if labels is None else labels
    labels = np.asarray(given)
    # NumPy would make strings of any -1 or NaN among names, and floats of pandas's whole numbers.
    if labels.dtype.kind in "Uf":
        labels = np.asarray(given, object)
    if labels.shape != (n_documents,):
        raise ValueError(
            f"labels must hold one label for each of the {n_documents:,} documents, but its "
            f"shape is {labels.shape}. Pass the documents that the labels belong to."
        )
    if labels.dtype == object:
        labels = np.where(list(map(is_missing, labels.tolist())), NO_TOPIC, labels)
    return clustered._replace(labels=labels)
