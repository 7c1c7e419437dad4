"""Saying what each cluster is about."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import check_integer
from ..text.corpus import Corpus
from ..text.tokenizing.containers import pandas_index, read_chunks
from .description import Cluster, ClusterDescription
from .fitted_pipeline import Clustered, flat_steps, read_clusters
from .keywords import distinctive_words


def describe_clusters(
    pipeline: Any,
    documents: Any,
    *,
    labels: ArrayLike | None = None,
    n_words: int = 10,
    n_documents: int = 3,
) -> ClusterDescription:
    """Give each cluster's size, its most distinctive words and its most typical documents.

    A distinctive word is in at least two of the cluster's documents, and at least twice as common
    in the cluster as outside it. Typical documents are those nearest to the cluster's mean.

    Parameters
    ----------
    pipeline : Pipeline, or a search such as GridSearchCV over one
        Fitted, with an embedder among its steps and a clusterer or classifier at its end.
    documents : iterable of str or of token lists
        The training documents or any others. They are read once.
    labels : array-like of shape (len(documents),), default=None
        Each document's cluster, in place of the pipeline's prediction. For a clusterer without
        ``predict``, pass its ``labels_`` along with the training documents.
    n_words : int, default=10
        The most words for a cluster.
    n_documents : int, default=3
        The most typical documents for a cluster.

    Returns
    -------
    ClusterDescription

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_wordspace import PretrainedEmbedder, WordVectors
    >>> vectors = WordVectors(["cat", "dog", "bank", "the"], [[4, 1], [4, 0], [0, 4], [1, 1]])
    >>> texts = ["the cat", "the cat and the dog", "the dog", "the bank", "?"]
    >>> kmeans = KMeans(2, init=[[3, 0], [0, 3]])
    >>> model = make_pipeline(PretrainedEmbedder(vectors), kmeans).fit(texts)
    >>> describe_clusters(model, texts, n_documents=1)
    Cluster 0: 3 documents
      words: cat, dog
      [1] the cat and the dog
    <BLANKLINE>
    Cluster 1: 1 document
      words: bank
      [3] the bank
    <BLANKLINE>
    No known word in 1 document: [4]
    """
    check_integer("n_words", n_words, 0)
    check_integer("n_documents", n_documents, 0)
    if isinstance(documents, Corpus):
        raise TypeError("A Corpus keeps no text to show. Pass the documents that it was made from.")
    clustered = read_clusters(pipeline, documents, labels)
    possible = _possible_labels(flat_steps(pipeline)[-1]) if labels is None else ()
    index = pandas_index(documents)
    keys = None if index is None else index.tolist()
    return summarize(clustered, n_words, n_documents, keys, possible)


def group_documents(
    clustered: Clustered, n_words: int, possible: Iterable[Any] = ()
) -> list[tuple[Any, np.ndarray, tuple[str, ...]]]:
    """Return each cluster's label, the rows of its documents with a known word, and its words."""
    counts = clustered.embedded.term_counts
    known = np.flatnonzero(np.diff(counts.indptr))
    labels = clustered.labels[known]
    if any(label is None or label != label for label in set(labels.tolist())):
        raise ValueError("labels has missing values. Give those documents a label of their own.")
    names = sorted({*labels.tolist(), *possible})
    members = [known[labels == name] for name in names]
    words = distinctive_words(counts, clustered.embedded.vectors.words, members, n_words)
    return list(zip(names, members, words, strict=True))


def summarize(
    clustered: Clustered,
    n_words: int,
    n_documents: int,
    keys: Sequence[Any] | None = None,
    possible: Iterable[Any] = (),
) -> ClusterDescription:
    """Describe documents that have been clustered; `keys` names them for the reader."""
    groups = group_documents(clustered, n_words, possible)
    documents = [item for chunk in read_chunks(clustered.documents) for item in chunk.documents]
    keys = range(len(documents)) if keys is None else keys
    clusters, unknown = [], np.ones(len(documents), bool)
    for label, rows, words in groups:
        unknown[rows] = False
        typical = _typical(clustered.features, documents, rows, n_documents)
        positions = tuple(typical.values())
        named = tuple(keys[position] for position in positions)
        clusters.append(Cluster(label, len(rows), words, tuple(typical), positions, named))
    positions = tuple(np.flatnonzero(unknown).tolist())
    return ClusterDescription(tuple(clusters), positions, tuple(keys[row] for row in positions))


def _typical(
    features: np.ndarray, documents: list[Any], rows: np.ndarray, limit: int
) -> dict[str, int]:
    """Return the distinct texts that are nearest to the mean of `rows`, with their positions."""
    found: dict[str, int] = {}
    if len(rows):
        own = features[rows]
        distances = np.linalg.norm(own - own.mean(axis=0, dtype=float), axis=1)
        for row in rows[np.argsort(distances, kind="stable")].tolist():
            if len(found) == limit:
                break
            document = documents[row]
            found.setdefault(document if isinstance(document, str) else " ".join(document), row)
    return found


def _possible_labels(model: Any) -> Iterable[Any]:
    """Return the labels that `model` can give, so that a cluster with no document is listed."""
    if hasattr(model, "classes_"):
        return np.asarray(model.classes_).tolist()
    return range(len(getattr(model, "cluster_centers_", getattr(model, "means_", ()))))
