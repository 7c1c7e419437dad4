"""Running documents through a fitted pipeline once, keeping what each stage made of them."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from ..documents.embedded_corpus import EmbeddedCorpus


class Clustered(NamedTuple):
    """Documents as a pipeline sees them."""

    #: The embedder's output, which has `term_counts`, `coverage` and `vectors.words`.
    embedded: EmbeddedCorpus
    #: What the last step was given.
    features: np.ndarray
    labels: np.ndarray


def flat_steps(pipeline: Any) -> list[Any]:
    """Return the estimators of a pipeline, or of a search's best one, with nesting undone."""
    pipeline = getattr(pipeline, "best_estimator_", pipeline)
    if not isinstance(pipeline, Pipeline):
        return [] if pipeline is None or pipeline == "passthrough" else [pipeline]
    return [inner for _, step in pipeline.steps for inner in flat_steps(step)]


def read_clusters(pipeline: Any, documents: Any) -> Clustered:
    """Tokenize, embed and cluster `documents` with a fitted pipeline."""
    *transformers, clusterer = flat_steps(pipeline)
    data, embedded = documents, None
    for step in transformers:
        data = step.transform(data)
        embedded = data if isinstance(data, EmbeddedCorpus) else embedded
    if embedded is None:
        raise TypeError(
            "pipeline must be a fitted Pipeline with an embedder among its steps and a clusterer "
            "at its end, such as make_pipeline(GloVeEmbedder(), DocumentVectorizer(), KMeans())."
        )
    return Clustered(embedded, np.asarray(data), np.asarray(clusterer.predict(data)))
