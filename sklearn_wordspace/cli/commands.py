"""What each command does with its parsed arguments."""

from argparse import Namespace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from .._core.files import writing
from ..embedders.glove.embedder import GloVeEmbedder
from ..embedders.random_indexing.embedder import RandomIndexingEmbedder
from ..embedders.svd import SVDEmbedder
from ..text.vectorizer import CooccurrenceVectorizer
from ..topics.describe import summarize
from ..topics.fitted_pipeline import Clustered
from ..topics.pipeline import topic_pipeline
from ..vectors.word_vectors import WordVectors
from .output import cell, check_output, on_terminal
from .sources import Source, naming_encoding

EMBEDDERS = {"glove": GloVeEmbedder, "random-indexing": RandomIndexingEmbedder, "svd": SVDEmbedder}


def with_options(model: Pipeline, args: Namespace) -> Pipeline:
    """Set a pipeline's vectorizer and embedder; an option that was not given keeps its setting."""

    def given(*names: str) -> dict[str, Any]:
        chosen = {name: getattr(args, name, None) for name in (*names, "n_jobs")}
        settings = {name: value for name, value in chosen.items() if value is not None}
        return settings | {"verbose": on_terminal()}

    if not isinstance(model[1], kind := EMBEDDERS[args.embedder]):
        model.steps[1] = (kind.__name__.lower(), kind())
    model[0].set_params(**given("window", "min_count", "phrases"))
    model[1].set_params(**given("n_components", "random_state"))
    return model


def cluster_topics(documents: list[str], n_clusters: int, args: Namespace) -> tuple[Clustered, Any]:
    """Fit the topic pipeline, and return what it made of the documents and its clusterer."""
    settings = {"random_state": args.random_state, "n_jobs": getattr(args, "n_jobs", None)}
    model = with_options(topic_pipeline(n_clusters, **settings), args)
    corpus = model[0].fit_transform(documents)
    if (n_known := np.count_nonzero(corpus.coverage)) < n_clusters:
        raise ValueError(
            f"Only {n_known:,} document(s) have a known word, too few for {n_clusters:,} "
            "clusters. Lower --clusters, or check that there is one document to a line."
        )
    # Fitting on a blank line would shift the random draws, and so the labels, of the others.
    model[2].fit(model[1].fit_transform(corpus[corpus.coverage > 0]))
    embedded = model[1].transform(corpus)
    features = model[2].transform(embedded)
    return Clustered(embedded, features, model[3].fit_predict(features), documents), model[3]


def cluster(args: Namespace) -> None:
    """Print a label for each document, or write the labels and print what the clusters are."""
    source = Source(args.input, args.encoding)
    if args.output is not None:
        check_output(args.output, source)
    clustered, clusterer = cluster_topics(list(source), args.clusters, args)
    rows = list(map(str, clustered.labels.tolist()))
    if source.files is not None:
        rows = [f"{row}\t{cell(name)}" for row, name in zip(rows, source.files, strict=True)]
    if args.output is None:
        print(*rows, sep="\n")
        return
    with writing(args.output) as file:
        file.writelines(f"{row}\n".encode() for row in rows)
    keys = source.files or [f"line {number}" for number in range(1, len(rows) + 1)]
    print(summarize(clustered, n_words=10, n_documents=3, keys=keys, model=clusterer))


def train(args: Namespace) -> None:
    """Learn word vectors and save them."""
    source = Source(args.input, args.encoding)
    check_output(args.output, source)
    model = with_options(make_pipeline(CooccurrenceVectorizer(), GloVeEmbedder()), args)
    vectors = model.fit(iter(source))[1].vectors_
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
