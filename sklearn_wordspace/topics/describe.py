"""Saying what each cluster is about."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import check_integer
from ..text.cleaning.dropped import dropped_passages
from ..text.corpus import Corpus
from ..text.tokenizing.containers import read_chunks, row_keys
from ..vectors.neighbours import unit_rows
from .describing.keywords import WordFinder, Words
from .describing.naming import name_clusters
from .describing.summary import Cluster
from .describing.trends import check_dates, find_trends
from .description import ClusterDescription
from .finding.cells import group
from .fitted_pipeline import Clustered, read_clusters
from .sample import draw_sample, text_of
from .themes import count_themes, cut_themes, link_topics
from .tree import NO_TOPIC, TopicTree

#: Names are made from so many keywords, however few are asked for.
_NAME_WORDS = 8
#: How many keywords a model keeps of each node, and from how many of its tokens.
_FOR_TOPICS, _FOR_SUBTOPICS = (10, 50_000), (5, 2500)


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

    A :class:`TopicClusterer`'s subtopics are described by what tells them from their siblings.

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
    if isinstance(documents, Corpus):
        raise TypeError("A Corpus keeps no text to show. Pass the documents that it was made from.")
    clustered = read_clusters(pipeline, documents, labels)
    return summarize(clustered, n_words, n_documents, row_keys(documents), dates, n_themes)


def name_tree(clustered: Clustered) -> TopicTree:
    """Return the documents' tree with keywords for its nodes, and a name for each that has none."""
    tree: Any = clustered.tree
    finder, rows = WordFinder(clustered.embedded), _rows_of_nodes(clustered)
    keywords: dict[int, tuple[str, ...]] = {}
    for parent, nodes in _families(tree).items():
        effort = _FOR_TOPICS if parent == NO_TOPIC else _FOR_SUBTOPICS
        found = finder.find([rows[node] for node in nodes], *effort)
        keywords |= {node: words.keywords for node, words in zip(nodes, found, strict=True)}
    names = name_clusters(keywords, keywords.values(), given=tree.made_names)
    keywords = {node: words or tree.keywords.get(node, ()) for node, words in keywords.items()}
    made = dict(zip(keywords, names, strict=True))
    return replace(tree, keywords=tree.keywords | keywords, made_names=tree.made_names | made)


def _families(tree: TopicTree) -> dict[int, list[int]]:
    """Return the nodes below each that has any, the topics first."""
    families: dict[int, list[int]] = {NO_TOPIC: []}
    for node, parent in tree.shown_parents.items():
        families.setdefault(parent, []).append(node)
    return families


def _rows_of_nodes(clustered: Clustered) -> dict[int, np.ndarray]:
    tree: Any = clustered.tree
    nodes, rows = np.array([NO_TOPIC, *tree.shown_parents]), dict[int, np.ndarray]()
    for level in range(tree.n_levels):
        found = group(nodes.searchsorted(tree.at_level(level))[clustered.cells], len(nodes))
        own = zip(nodes.tolist()[1:], found[1:], strict=True)
        rows |= {node: part for node, part in own if len(tree.paths[node]) == level + 1}
    return rows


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
    dates: ArrayLike | None = None,
    n_themes: int | str = "auto",
) -> ClusterDescription:
    """Describe clustered documents; `keys` names them for the reader."""
    check_integer("n_words", n_words, 0)
    check_integer("n_documents", n_documents, 0)
    finder, model, tree = WordFinder(clustered.embedded), clustered.clusterer, clustered.tree
    groups = group_documents(clustered, finder, model)
    # -1 is a class like any other for a classifier.
    noise = None if hasattr(model, "classes_") else NO_TOPIC
    topics = {label: rows for label, rows in groups.items() if label != noise}
    documents = [item for chunk in read_chunks(clustered.documents) for item in chunk.documents]
    keys = range(len(documents)) if keys is None else keys
    families = _families(tree) if tree else {}

    def node(label: Any, rows: np.ndarray, words: Words, name: str) -> Cluster:
        typical = _typical(clustered.features, documents, rows, n_documents)
        positions = tuple(typical.values())
        return Cluster(
            label,
            len(rows),
            words.words[:n_words],
            tuple(typical),
            positions,
            tuple(keys[row] for row in positions),
            "No topic" if label == noise else name,
            words.keywords[:n_words],
            parent=tree.parents[label] if tree else NO_TOPIC,
            clusters=tuple(families.get(label, ())),
        )

    found = finder.find(list(groups.values()), max(n_words, _NAME_WORDS))
    names = name_clusters(
        groups, [words.keywords for words in found], given=tree.names if tree else None
    )
    clusters = list(map(node, groups, groups.values(), found, names))
    subtopics = []
    if tree and tree.n_levels > 1:
        if not set(tree.shown_parents) <= set(tree.made_names):
            made = dict(zip(groups, names, strict=True)) | tree.made_names
            tree = name_tree(clustered._replace(tree=replace(tree, made_names=made)))
        rows, all_names = _rows_of_nodes(clustered), tree.names
        for label in sorted(set(rows) - set(groups), key=tree.paths.__getitem__):
            own = rows[label][finder.known[rows[label]]]
            words = Words((), tree.keywords.get(label, ()))
            subtopics.append(node(label, own, words, all_names[label]))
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
        subtopics=tuple(subtopics),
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
) -> tuple[Cluster, ...]:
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
        Cluster(
            theme,
            len(own),
            name=name,
            keywords=words[:n_words],
            clusters=tuple(sorted(labels, key=lambda label: -len(topics[label]))),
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
