"""Saying what each cluster is about."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import check_integer
from ..text.cleaning.dropped import dropped_passages
from ..text.corpus import Corpus
from ..text.tokenizing.containers import row_keys
from ..vectors.neighbours import unit_rows
from .compare import with_comparisons
from .confidence import confidences
from .describing.distinctive import find_words
from .describing.summary import UNSURE, Cluster
from .description import ClusterDescription
from .fitted_pipeline import Clustered, read_clusters
from .names import Names
from .sample import draw_sample, text_of
from .themes import count_themes, cut_themes, link_topics
from .tree import NO_TOPIC


def describe_clusters(
    pipeline: Any,
    documents: Any,
    *,
    labels: ArrayLike | None = None,
    dates: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    n_words: int = 10,
    n_documents: int = 3,
    n_themes: int | str = "auto",
) -> ClusterDescription:
    """Give each cluster a name, keywords and typical documents, and join them into themes.

    A :class:`TopicClusterer`'s subtopics are described by what tells them from their siblings.

    A distinctive word is in at least two of the cluster's documents, and at least twice as common
    in the cluster as outside it. Keywords are words and phrases for people to read, without
    numbers and function words. A name is up to four of them that together speak for most of the
    cluster. Typical documents are those nearest to the cluster's mean.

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
        share over time, and what rose, fell or spiked.
    groups : array-like of shape (len(documents),), default=None
        Each document's team, product, country or the like. They add each cluster's share of each
        group, and what is peculiar to which. Trends are then judged within groups.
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
    return summarize(clustered, n_words, n_documents, row_keys(documents), dates, n_themes, groups)


def summarize(
    clustered: Clustered,
    n_words: int,
    n_documents: int,
    keys: Sequence[Any] | None = None,
    dates: ArrayLike | None = None,
    n_themes: int | str = "auto",
    groups: ArrayLike | None = None,
    names: Names | None = None,
) -> ClusterDescription:
    """Describe clustered documents; `keys` names them for the reader."""
    check_integer("n_words", n_words, 0)
    check_integer("n_documents", n_documents, 0)
    model, tree, names = clustered.clusterer, clustered.tree, names or Names(clustered)
    members, documents = dict(names.groups), names.documents
    # -1 is a class like any other for a classifier.
    noise = None if hasattr(model, "classes_") else NO_TOPIC
    topics = {label: rows for label, rows in members.items() if label != noise}
    # With a unit, rows are passages. What is counted and named are the documents that own them.
    owners = clustered.passages.owners if clustered.passages else np.arange(len(documents))
    n_owners, whole = int(owners[-1]) + 1, clustered.whole or documents
    keys = range(n_owners) if keys is None else keys
    families = tree.families if tree else {}
    sure: Any = tree and confidences(
        tree, clustered.features, clustered.labels, clustered.embedded.threads
    )

    is_clear = tree.is_clear if tree and tree.is_clear is not None else names.is_clear
    typical_rows: dict[Any, list[int]] = {}

    def holders(rows: np.ndarray) -> np.ndarray:
        return np.unique(owners[rows]) if clustered.passages else rows

    def node(label: Any, rows: np.ndarray, name: str, keywords: Any, words: Any = ()) -> Cluster:
        typical = _typical(clustered.features, documents, rows, n_documents)
        typical_rows[label] = list(typical.values())
        positions = tuple(owners[list(typical.values())].tolist())
        is_rated = tree and is_clear and label in topics and len(rows)
        return Cluster(
            label,
            len(holders(rows)),
            words,
            tuple(typical),
            positions,
            tuple(keys[row] for row in positions),
            "No topic" if label == noise else name,
            keywords[:n_words],
            parent=tree.parents[label] if tree else NO_TOPIC,
            clusters=tuple(families.get(label, ())),
            stability=float(sure[rows].mean(dtype=float)) if is_rated else None,
        )

    words = find_words(clustered.embedded, list(members.values()), n_words)
    clusters = list(
        map(node, members, members.values(), *names.of_clusters(n_words), words, strict=True)
    )
    subtopics = []
    if tree and tree.n_levels > 1:
        tree = tree if tree.is_named else names.named_tree()
        rows, all_names = tree.members(clustered.cells), tree.names
        for label in sorted(set(rows) - set(members), key=tree.paths.__getitem__):
            members[label] = own = rows[label][names.known[rows[label]]]
            subtopics.append(node(label, own, all_names[label], tree.keywords.get(label, ())))
    placed = np.concatenate([owners[:0], *topics.values()])
    unknown, unassigned = (
        np.delete(np.arange(n_owners), owners[rows]).tolist() for rows in (names.known, placed)
    )
    themes = _themes(clustered.features, names, topics, model, n_themes, n_words, holders)
    first_rows = [typical_rows[label] for label in names.groups]
    share, dropped = dropped_passages(whole, clustered.rules) if clustered.rules else (0.0, ())
    shown = documents if n_documents else None
    description = ClusterDescription(
        tuple(clusters),
        unknown_positions=tuple(unknown),
        unknown_keys=tuple(keys[row] for row in unknown),
        themes=themes,
        unassigned_positions=tuple(unassigned),
        unassigned_keys=tuple(keys[row] for row in unassigned),
        boilerplate_share=None if clustered.passages else clustered.boilerplate_share,
        boilerplate=dropped if shown else (),
        dropped_share=None if clustered.boilerplate_share is None else share,
        subtopics=tuple(subtopics),
        sample=draw_sample(
            [*names.groups.values()], first_rows, clustered.features, shown, keys, owners
        ),
        n_documents=n_owners,
        n_passages=len(owners) if clustered.passages else None,
        is_clear=is_clear,
        unsure_share=float(np.mean(sure[placed] < UNSURE)) if tree and len(placed) else None,
    )
    return with_comparisons(description, clustered, members, dates, groups)


def _themes(
    features: np.ndarray,
    names: Names,
    topics: dict[Any, np.ndarray],
    model: Any,
    n_themes: int | str,
    n_words: int,
    holders: Callable[[np.ndarray], np.ndarray],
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
    named = names.of_groups(dict(zip(members, rows, strict=True)), n_words, "Theme")
    is_named = hasattr(model, "tree_") and hasattr(model, "themes") and model.tree_.names
    themes = [
        Cluster(
            theme,
            len(holders(own)),
            name=model.tree_.theme_name(labels) if is_named else name,
            keywords=words,
            clusters=tuple(sorted(labels, key=lambda label: -len(topics[label]))),
        )
        for (theme, labels), own, name, words in zip(members.items(), rows, *named, strict=True)
    ]
    return tuple(sorted(themes, key=lambda theme: (-theme.size, theme.label)))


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
