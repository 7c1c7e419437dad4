"""Running documents through a pipeline once, keeping what each stage made of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from ..documents.embedded_corpus import EmbeddedCorpus
from ..text.corpus import Corpus
from ..text.tokenizing.rules import TextRules
from .clusterer import NO_TOPIC


class Clustered(NamedTuple):
    """Documents as a pipeline sees them."""

    #: The embedder's output, which has `term_counts`, `coverage` and `vectors.words`.
    embedded: EmbeddedCorpus
    #: What the last step was given.
    features: np.ndarray
    labels: np.ndarray
    #: What was tokenized, which earlier steps may have cleaned or picked from a table.
    documents: Any
    #: The share of the training tokens that was dropped as boilerplate, if any was looked for.
    boilerplate_share: float | None = None
    #: How the documents were tokenized.
    rules: TextRules | None = None


def flat_steps(pipeline: Any) -> list[Any]:
    """Return the estimators of a pipeline, or of a search's best one, with nesting undone."""
    if isinstance(pipeline, FrozenEstimator):
        return flat_steps(pipeline.estimator)
    pipeline = getattr(pipeline, "best_estimator_", pipeline)
    if not isinstance(pipeline, Pipeline):
        return [] if pipeline is None or pipeline == "passthrough" else [pipeline]
    return [inner for _, step in pipeline.steps for inner in flat_steps(step)]


def run_steps(steps: list[Any], documents: Any) -> tuple[EmbeddedCorpus | None, Any, Any]:
    """Return the embedder's output, the last step's, and what was tokenized."""
    data, embedded = documents, None
    for step in steps:
        if embedded is None and not isinstance(data, Corpus):
            data = documents = list(data) if isinstance(data, Iterator) else data
        data = step.transform(data)
        embedded = data if isinstance(data, EmbeddedCorpus) else embedded
    return embedded, data, documents


def fit_clusters(pipeline: Pipeline, documents: list[str], known_labels: Any = None) -> Clustered:
    """Fit the four steps of a topic pipeline, and return what they made of its `documents`."""
    vectorizer, embedder, pooler, clusterer = pipeline
    embedded = embedder.fit_transform(vectorizer.fit_transform(documents))
    features = pooler.fit_transform(embedded)
    n_known = np.count_nonzero(embedded.has_vector)
    if clusterer.n_clusters != "auto" and n_known < clusterer.n_clusters:
        raise ValueError(
            f"Only {n_known:,} document(s) have a known word, too few for "
            f"{clusterer.n_clusters:,} topics. Ask for fewer, or check that this is the text."
        )
    labels = clusterer.fit_predict(features, known_labels=known_labels)
    return Clustered(embedded, features, labels, documents, *_cleaning([vectorizer]))


def _cleaning(steps: list[Any]) -> tuple[float | None, TextRules | None]:
    """Return the share of boilerplate, and the rules of the first step that tokenizes."""
    reader = next((step for step in steps if hasattr(step, "text_rules_")), None)
    return getattr(reader, "boilerplate_share_", None), getattr(reader, "text_rules_", None)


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
    if embedded is None or (labels is None and clusterer is None):
        raise TypeError(
            "pipeline must be a fitted Pipeline with an embedder among its steps and a clusterer "
            "at its end, such as make_pipeline(GloVeEmbedder(), DocumentVectorizer(), KMeans())."
        )
    if not len(embedded):
        raise ValueError(
            "There are no documents. If they are a generator or a file, it may have been read "
            "already."
        )
    given = clusterer.predict(data) if labels is None else labels
    labels = np.asarray(given)
    # NumPy would make strings of any -1 or NaN among names, and floats of pandas's whole numbers.
    if labels.dtype.kind in "Uf":
        labels = np.asarray(given, object)
    if labels.shape != (len(embedded),):
        raise ValueError(
            f"labels must hold one label for each of the {len(embedded):,} documents, but its "
            f"shape is {labels.shape}. Pass the documents that the labels belong to."
        )
    if labels.dtype == object:
        missing = [label is None or str(label == label) != "True" for label in labels.tolist()]
        labels = np.where(missing, NO_TOPIC, labels)
    return Clustered(embedded, np.asarray(data), labels, documents, *_cleaning(steps))
