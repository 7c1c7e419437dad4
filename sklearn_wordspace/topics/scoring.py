"""Scoring clusters without labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.metrics import mutual_info_score

from .._core.threads import serial_blas
from ..documents.vectorizer import DocumentVectorizer
from ..embedders.svd import SVDEmbedder
from ..embedders.weighting import tfidf_rows
from ..text.batches import Batches
from ..text.corpus import Corpus
from ..text.tokenizing.rules import rules_for
from ..text.vectorizer import CooccurrenceVectorizer
from ..text.window import Window
from ..vectors.neighbours import nearest_rows
from .tree import NO_TOPIC

#: Finding neighbours is quadratic, and more documents than this hardly change the score.
MAX_DOCUMENTS = 4000
N_NEIGHBOURS = 20


def topic_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Score how well a fitted pipeline's clusters keep together documents that use like words.

    Pass it as ``scoring=`` to ``GridSearchCV``. Each held-out document is linked to its nearest
    others, by shared words and by words that occur together. The links come from `X` alone, so
    every candidate is judged on the same ones, whatever its embedder or its dimensions. The score
    is I / (H + 1 bit): the information that a document's cluster gives about a linked document's
    cluster, beyond chance, over what it costs to name a cluster. So it prefers neither the fewest
    clusters nor the most. A document that gets -1 is in no cluster: its links tell nothing.

    Parameters
    ----------
    estimator : fitted estimator
        Anything whose ``predict`` takes documents and returns a cluster for each.
    X : documents or Corpus
        Held-out documents; a few hundred at least. A fixed sample of 4,000 is used. A table with
        several columns is refused: tune on its text column.
    y : ignored

    Returns
    -------
    float
        About 0 for random clusters or a single one, and below 1. Higher is better. Compare only
        scores on the same documents.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cats chase mice", "mice fear cats", "banks lend money", "money in banks"] * 20
    >>> model = make_pipeline(SVDEmbedder(2), DocumentVectorizer(), KMeans(2)).fit(texts)
    >>> round(topic_scorer(model, texts), 1)
    0.5
    """
    X = list(X) if isinstance(X, Iterator) else X
    corpus = X
    if not isinstance(X, Corpus):
        corpus = CooccurrenceVectorizer(min_count=1).fit_transform(X)
    corpus.require_local("topic_scorer")
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(corpus))[:MAX_DOCUMENTS]
    names, clusters = np.unique(np.asarray(estimator.predict(X))[rows], return_inverse=True)
    first, second = _links(corpus.batches.take(rows))
    assigned = np.array([name != NO_TOPIC for name in names.tolist()])[clusters]
    kept = assigned[first] & assigned[second]
    if not kept.any():
        return 0.0
    first, second, shuffled = first[kept], second[kept], clusters.copy()
    shuffled[assigned] = rng.permutation(clusters[assigned])
    gain = _information(clusters, first, second) - _information(shuffled, first, second)
    cost = mutual_info_score(clusters[first], clusters[first]) + np.log(2)
    return float(kept.mean() * gain / cost)


def _information(clusters: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
    return mutual_info_score(clusters[first], clusters[second])


def _links(batches: Batches) -> tuple[np.ndarray, np.ndarray]:
    """Return both ends of each link, once in each direction."""
    shared = batches.tally.ranked(batches.tally.document_counts > 1).vocabulary
    if not shared:
        raise ValueError("topic_scorer needs documents that share words. Hold out more of them.")
    corpus = Corpus.from_batches(batches, shared, Window("document"), rules_for(()), None)
    spaces = [tfidf_rows(corpus)]
    if (np.diff(corpus.offsets) > 1).any():
        pooler = DocumentVectorizer(weighting="tfidf", normalize=True)
        spaces.append(
            np.asarray(pooler.fit_transform(SVDEmbedder(50, random_state=0).fit_transform(corpus)))
        )
    first, second = np.hstack([_nearest(space) for space in spaces])
    return np.r_[first, second], np.r_[second, first]


def _nearest(space: Any) -> np.ndarray:
    """Return pairs of a row and one of its nearest others, by cosine; the rows have unit length."""
    n_rows = space.shape[0]
    count = int(np.clip(n_rows // 10, 1, N_NEIGHBOURS))
    with serial_blas():
        nearest, cosines = nearest_rows(space, np.ones(n_rows), space, count + 1)
    others = (nearest != np.arange(n_rows)[:, None]) & (cosines > 0)
    rows, ranks = np.nonzero(others & (others.cumsum(axis=1) <= count))
    return np.stack([rows, nearest[rows, ranks]])
