"""Telling which documents fit none of a model's topics."""

from functools import partial
from typing import Any

import numpy as np

from .._core.runner import is_dask
from .._core.threads import serial_blas
from ..documents.embedded_corpus import EmbeddedCorpus
from .finding.blocks import Blocks, best_cosines, directions
from .fitted_pipeline import flat_steps, run_steps


def novelty_scores(model: Any, documents: Any) -> np.ndarray:
    """Return a score from 0 to 1 for each document, which is high where no topic fits.

    It is 1 − cosine · coverage: the cosine with the nearest part of any topic, times the share of
    the document's tokens that the model knows. A document without a known word scores 1. What is
    high depends on the text, so take a threshold from the scores of held-out ordinary documents.

    Parameters
    ----------
    model : Pipeline, or a search such as GridSearchCV over one
        Fitted, with an embedder among its steps, and at its end a :class:`TopicClusterer` or
        another clusterer with ``cluster_centers_``.
    documents : iterable of str or of token lists
        For a Dask collection, the result is a Dask array.

    Examples
    --------
    >>> from sklearn_wordspace import topic_pipeline
    >>> texts = ["cats chase mice", "mice fear cats", "money in banks", "banks lend money"]
    >>> model = topic_pipeline(random_state=0).fit(texts)
    >>> novelty_scores(model, ["mice chase cats", "mice chase the moon", "moon"]).round(1)
    array([0. , 0.5, 1. ])
    """
    *steps, clusterer = flat_steps(model) or [None]
    embedded, features, _ = run_steps(steps, documents)
    if embedded is None or not hasattr(clusterer, "cluster_centers_"):
        raise TypeError(
            "model must be a fitted Pipeline with an embedder among its steps and a clusterer with "
            "cluster_centers_ at its end, such as topic_pipeline()."
        )
    return score_novelty(embedded, features, clusterer)


def score_novelty(embedded: EmbeddedCorpus, features: Any, clusterer: Any) -> np.ndarray:
    """Return `novelty_scores`, given what the model's steps made of the documents."""
    parts = getattr(clusterer, "subcluster_centers_", clusterer.cluster_centers_[:0])
    centres = directions(np.r_[clusterer.cluster_centers_, parts])[0]
    blocks = Blocks(features if is_dask(features) else np.asarray(features), embedded.threads)
    with serial_blas(wait=False):
        cosines = blocks.stack(partial(best_cosines, centres=centres), np.empty(0, np.float32))
    return 1 - cosines.clip(0, 1) * embedded.coverage
