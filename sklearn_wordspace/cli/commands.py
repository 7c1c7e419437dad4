"""What each command does with its parsed arguments."""

from argparse import Namespace
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline

from .._core.files import writing
from ..documents.vectorizer import DocumentVectorizer
from ..embedders.glove.embedder import GloVeEmbedder
from ..embedders.random_indexing.embedder import RandomIndexingEmbedder
from ..embedders.svd import SVDEmbedder
from ..text.vectorizer import CooccurrenceVectorizer
from ..topics.describe import summarize
from ..topics.fitted_pipeline import Clustered
from ..vectors.word_vectors import WordVectors
from .output import cell, check_output, on_terminal
from .sources import Source, naming_encoding

EMBEDDERS = {"glove": GloVeEmbedder, "random-indexing": RandomIndexingEmbedder, "svd": SVDEmbedder}
#: The label of a document that has no known word.
NO_CLUSTER = -1


def text_steps(args: Namespace) -> tuple[CooccurrenceVectorizer, Any]:
    """Return the vectorizer and the embedder; an option that was not given keeps its default."""

    def given(*names: str) -> dict[str, Any]:
        chosen = {name: getattr(args, name, None) for name in (*names, "n_jobs")}
        return {name: value for name, value in chosen.items() if value is not None}

    settings = given("window", "min_count", "phrases")
    vectorizer = CooccurrenceVectorizer(**settings, verbose=on_terminal())
    settings = given("n_components", "random_state")
    return vectorizer, EMBEDDERS[args.embedder](**settings, verbose=on_terminal())


def cluster_topics(documents: list[str], n_clusters: int, args: Namespace) -> Clustered:
    """Cluster with the topic recipe, leaving out the documents that have no known word."""
    vectorizer, embedder = text_steps(args)
    corpus = vectorizer.set_params(window="document").fit_transform(documents)
    # As zero vectors they would draw a cluster to themselves.
    known = corpus.coverage > 0
    if known.sum() < n_clusters:
        raise ValueError(
            f"Only {known.sum():,} document(s) have a known word, too few for {n_clusters:,} "
            "clusters. Lower --clusters, or check that there is one document to a line."
        )
    recipe = make_pipeline(embedder, DocumentVectorizer(weighting="tfidf", normalize=True))
    vectors = recipe.fit_transform(corpus[known])
    features = np.zeros((len(corpus), vectors.shape[1]), vectors.dtype)
    labels = np.full(len(corpus), NO_CLUSTER)
    features[known], labels[known] = vectors, kmeans_labels(vectors, n_clusters, args.random_state)
    return Clustered(embedder.transform(corpus), features, labels, documents)


def kmeans_labels(features: Any, n_clusters: int, seed: int) -> np.ndarray:
    """Return the best of a few runs of KMeans, since one can end far from a good clustering."""
    return KMeans(n_clusters, n_init=3, random_state=seed).fit_predict(features)


def cluster(args: Namespace) -> None:
    """Print a label for each document, or write the labels and print what the clusters are."""
    source = Source(args.input, args.encoding)
    if args.output is not None:
        check_output(args.output, source)
    clustered = cluster_topics(list(source), args.clusters, args)
    rows = list(map(str, clustered.labels.tolist()))
    if source.files is not None:
        rows = [f"{row}\t{cell(name)}" for row, name in zip(rows, source.files, strict=True)]
    if args.output is None:
        print(*rows, sep="\n")
        return
    with writing(args.output) as file:
        file.writelines(f"{row}\n".encode() for row in rows)
    keys = source.files or [f"line {number}" for number in range(1, len(rows) + 1)]
    print(summarize(clustered, n_words=10, n_documents=3, keys=keys))


def train(args: Namespace) -> None:
    """Learn word vectors and save them."""
    source = Source(args.input, args.encoding)
    check_output(args.output, source)
    vectorizer, embedder = text_steps(args)
    vectors = embedder.fit(vectorizer.fit_transform(iter(source))).vectors_
    vectors.save(args.output, args.format)
    n_words, n_components = vectors.matrix.shape
    print(f"Saved {n_words:,} words of {n_components:,} components to {cell(args.output)}")


def similar(args: Namespace) -> None:
    """Print the nearest words and their cosines."""
    for word, cosine in _load(args).most_similar(args.words, args.minus, args.top):
        print(f"{cell(word)}\t{cosine:.4f}")


def evaluate(args: Namespace) -> None:
    """Print the score and the coverage on each file."""
    if not args.analogies and not args.pairs:
        raise ValueError("Nothing to evaluate on. Give --analogies FILE or --pairs FILE.")
    vectors, rows = _load(args), ["file\tmeasure\tscore\tcoverage\tscored\ttotal"]
    for measure, score, paths in (
        ("accuracy", vectors.evaluate_analogies, args.analogies),
        ("spearman", vectors.evaluate_word_pairs, args.pairs),
    ):
        for path in paths:
            with naming_encoding("--encoding"):
                result = score(path, encoding=args.encoding)
            rows.append(
                f"{cell(path)}\t{measure}\t{result.score:.4f}\t{result.coverage:.4f}\t"
                f"{result.n_scored}\t{result.n_total}"
            )
    print(*rows, sep="\n")


def _load(args: Namespace) -> WordVectors:
    with naming_encoding("--vector-encoding"):
        return WordVectors.load(args.vectors, encoding=args.vector_encoding)
