"""The commands that learn, query and score word vectors."""

from argparse import Namespace

from sklearn.pipeline import make_pipeline

from .. import CooccurrenceVectorizer, GloVeEmbedder, WordVectors
from ..tables import cell, check_outputs, naming_encoding
from .options import source_of, with_options


def train(args: Namespace) -> None:
    """Learn word vectors and save them."""
    source = source_of(args, keep=False)
    check_outputs([args.output], source.holds)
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
