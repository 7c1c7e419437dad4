"""Saying what each cluster is about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import check_integer
from ..text.cleaning.dropped import dropped_passages
from ..text.corpus import Corpus
from ..text.tokenizing.containers import pandas_index, read_chunks
from ..vectors.neighbours import unit_rows
from .clusterer import NO_TOPIC
from .description import Cluster, ClusterDescription, Theme
from .fitted_pipeline import Clustered, flat_steps, read_clusters
from .keywords import WordFinder
from .naming import name_clusters
from .sample import draw_sample, text_of
from .themes import count_themes, cut_themes, link_topics
from .trends import check_dates, find_trends

#: Names are made from so many keywords, however few are asked for.
_NAME_WORDS = 8


def describe_clusters(
    pipeline: Any,
    documents: Any,
    *,
    labels: ArrayLike | None = None,
    dates: ArrayLike | None = None,
    n_words: int = 10,
    n_documents: int = 3,
    n_themes: int | str = "auto",
) -> ClusterDescription:
    """Give each cluster a name, keywords and typical documents, and join them into themes.

    A distinctive word is in at least two of the cluster's documents, and at least twice as common
    in the cluster as outside it. Keywords are those words with the phrases that they stand in, less
    numbers and function words. Typical documents are those nearest to the cluster's mean.

    Parameters
    ----------
    pipeline : Pipeline, or a search such as GridSearchCV over one
        Fitted, with an embedder among its steps and a clusterer or classifier at its end.
    documents : iterable of str or of token lists
        The training documents or any others. They are read once.
    labels : array-like of shape (len(documents),), default=None
        Each document's cluster, in place of the pipeline's prediction. For a clusterer without
        ``predict``, pass its ``labels_`` along with the training documents. A missing one is -1.
    dates : array-like of shape (len(documents),), default=None
        Dates, datetimes or ISO strings, of which some may be missing. They add each cluster's
        share over time, and which are growing.
    n_words : int, default=10
        The most words and keywords for a cluster.
    n_documents : int, default=3
        The most typical documents for a cluster. With 0, the description and its report hold no
        document at all.
    n_themes : int or "auto", default="auto"
        ``"auto"`` is the root of the number of clusters, rounded up.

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
      name: cat, dog
      words: cat, dog
      [1] the cat and the dog
    <BLANKLINE>
    Cluster 1: 1 document
      name: bank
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
    index = pandas_index(documents)
    model = flat_steps(pipeline)[-1] if labels is None else None
    keys = None if index is None else index.tolist()
    return summarize(clustered, n_words, n_documents, keys, model, dates, n_themes)


def group_documents(
    clustered: Clustered, finder: WordFinder, model: Any = None
) -> dict[Any, np.ndarray]:
    """Return the rows of each cluster's documents that have a known word.

    With the `model` that gave the labels, empty clusters are there too, and -1 is not.
    """
    known = np.flatnonzero(finder.known)
    labels = clustered.labels[known]
    names = set(labels.tolist()) - ({NO_TOPIC} if model is not None else set())
    ordered = sorted({*names, *_possible_labels(model)}, key=lambda x: (isinstance(x, str), x))
    return {name: known[labels == name] for name in ordered}


def summarize(
    clustered: Clustered,
    n_words: int,
    n_documents: int,
    keys: Sequence[Any] | None = None,
    model: Any = None,
    dates: ArrayLike | None = None,
    n_themes: int | str = "auto",
    given_names: Mapping[Any, str] | None = None,
) -> ClusterDescription:
    """Describe documents that `model`, if any, has clustered; `keys` names them for the reader."""
    finder = WordFinder(clustered.embedded)
    groups = group_documents(clustered, finder, model)
    # -1 is a class like any other for a classifier.
    noise = None if hasattr(model, "classes_") else NO_TOPIC
    topics = {label: rows for label, rows in groups.items() if label != noise}
    documents = [item for chunk in read_chunks(clustered.documents) for item in chunk.documents]
    keys = range(len(documents)) if keys is None else keys
    found = finder.find(list(groups.values()), max(n_words, _NAME_WORDS))
    names = name_clusters(groups, [words.keywords for words in found], given=given_names)
    clusters = []
    for (label, rows), (words, keywords), name in zip(groups.items(), found, names, strict=True):
        typical = _typical(clustered.features, documents, rows, n_documents)
        positions = tuple(typical.values())
        examples = (tuple(typical), positions, tuple(keys[row] for row in positions))
        name = name if label in topics else "No topic"
        clusters.append(
            Cluster(label, len(rows), words[:n_words], *examples, name, keywords[:n_words])
        )
    everything = np.arange(len(documents))
    unknown = everything[~finder.known].tolist()
    unassigned = np.delete(everything, np.concatenate([everything[:0], *topics.values()])).tolist()
    description = ClusterDescription(
        tuple(clusters),
        unknown_positions=tuple(unknown),
        unknown_keys=tuple(keys[row] for row in unknown),
        themes=_themes(clustered.features, finder, topics, model, n_themes, n_words),
        unassigned_positions=tuple(unassigned),
        unassigned_keys=tuple(keys[row] for row in unassigned),
        boilerplate_share=clustered.boilerplate_share,
        boilerplate=(
            dropped_passages(documents, clustered.rules) if clustered.rules and n_documents else ()
        ),
        sample=draw_sample(
            [*groups.values()], clustered.features, documents if n_documents else None, keys
        ),
    )
    if dates is None:
        return description
    return _with_trends(description, check_dates(dates, len(documents)), groups, noise)


def _themes(
    features: np.ndarray,
    finder: WordFinder,
    topics: dict[Any, np.ndarray],
    model: Any,
    n_themes: int | str,
    n_words: int,
) -> tuple[Theme, ...]:
    """Return the themes of a TopicClusterer's tree, or else of a tree of the clusters' means."""
    if hasattr(model, "themes"):
        theme_of = model.themes(n_themes, list(topics))
    else:
        topics = {label: rows for label, rows in topics.items() if len(rows)}
        if not topics:
            return ()
        means = np.array([features[rows].mean(axis=0, dtype=float) for rows in topics.values()])
        sizes = np.array([len(rows) for rows in topics.values()])
        tree = link_topics(unit_rows(means))
        theme_of = cut_themes(tree, sizes, count_themes(n_themes, len(topics)))
    members: dict[int, list[Any]] = {}
    for theme, label in zip(theme_of.tolist(), topics, strict=True):
        members.setdefault(theme, []).append(label)
    rows = [np.concatenate([topics[label] for label in labels]) for labels in members.values()]
    keywords = [words.keywords for words in finder.find(rows, max(n_words, _NAME_WORDS))]
    names = name_clusters(members, keywords, "Theme")
    themes = [
        Theme(
            theme,
            len(own),
            name,
            words[:n_words],
            tuple(sorted(labels, key=lambda label: -len(topics[label]))),
        )
        for (theme, labels), own, name, words in zip(
            members.items(), rows, names, keywords, strict=True
        )
    ]
    return tuple(sorted(themes, key=lambda theme: (-theme.size, theme.label)))


def _with_trends(
    description: ClusterDescription, dates: np.ndarray, groups: dict[Any, np.ndarray], noise: Any
) -> ClusterDescription:
    trends = find_trends(dates, list(groups.values()))
    figures = zip(description.clusters, trends.shares.tolist(), trends.growth.tolist(), strict=True)
    clusters = [
        one._replace(shares=tuple(shares), growth=growth) for one, shares, growth in figures
    ]
    fastest = [clusters[at].label for at in np.argsort(-trends.growth) if trends.growing[at]]
    growing = tuple(label for label in fastest if label != noise)
    return replace(description, clusters=tuple(clusters), periods=trends.periods, growing=growing)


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
            found.setdefault(text_of(documents[row]), row)
    return found


def _possible_labels(model: Any) -> Iterable[Any]:
    """Return the labels that `model` can give, so that a cluster with no document is listed."""
    for name in ("classes_", "topics_"):
        if hasattr(model, name):
            return np.asarray(getattr(model, name)).tolist()
    return range(len(getattr(model, "cluster_centers_", getattr(model, "means_", ()))))
