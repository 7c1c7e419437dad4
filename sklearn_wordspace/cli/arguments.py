"""The commands' options."""

import io
from argparse import ArgumentError, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any, NoReturn

from .. import WordVectors
from ..tables import DATE_ORDERS, INPUT_FORMATS
from . import topic_commands, word_commands
from .demo import demo
from .options import EMBEDDERS


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # Each enclosing parser passes the error through here again.
        hint = "" if message.endswith("--help.") else f". See {self.prog} --help."
        raise ArgumentError(None, message + hint)


def make_parser() -> ArgumentParser:
    """Return the parser; its result's ``run`` is the command to call with that result."""
    parser = _Parser(prog="wordspace", description="Word vectors and clusters from your own text.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(run: Callable[..., None], summary: str) -> Callable[..., Any]:
        subparser = subparsers.add_parser(run.__name__, help=summary, description=summary)
        subparser.set_defaults(run=run)
        return subparser.add_argument

    add = command(topic_commands.cluster, "Find the topics of documents, and label each one.")
    _add_corpus(add)
    _add_results(add)
    add(
        "-k",
        "--clusters",
        type=_whole_or("auto"),
        default="auto",
        metavar="N",
        help="how many topics (default: auto, which chooses)",
    )
    _add_column(add, "known", "the column that names the topics of some rows")
    add("--topics", metavar="FILE", help="your own topics: a table with name, and maybe keywords")
    add(
        "--unit",
        type=_whole_or("document", "sentence"),
        metavar="UNIT",
        help="learn from each document (default), each sentence, or passages of so many words",
    )
    add("--encoder", metavar="NAME", help="learn from this sentence-transformers model as well")
    add("--stop-words", metavar="FILE", help="words to leave out, separated by line ends or commas")
    keep = {"action": "store_const", "const": False}
    add("--keep-boilerplate", dest="boilerplate", help="do not drop footers and banners", **keep)
    add("--keep-markup", dest="markup", help="do not drop tags, addresses and identifiers", **keep)
    add("--save", metavar="FILE", help="write the model here, for predict")
    add(
        "--from", dest="earlier", metavar="MODEL", help="keep this model's topics, and add new ones"
    )
    _add_training(add)

    add = command(topic_commands.topics, "List a model's topics, or correct them from that list.")
    add("model", metavar="MODEL", help="a file from cluster --save")
    add("-o", "--output", metavar="FILE", help="write the list here, as CSV, TSV or xlsx")
    add("--edit", metavar="LIST", help="make the corrections that were written into this list")
    add("--save", metavar="FILE", help="write the corrected model here")
    _add_encoding(add, "--encoding", "the edited list")

    add = command(topic_commands.predict, "Label new documents with a saved model's topics.")
    add("model", metavar="MODEL", help="a file from cluster --save")
    _add_corpus(add)
    _add_results(add)

    add = command(word_commands.train, "Learn word vectors and save them.")
    _add_corpus(add)
    add("-o", "--output", metavar="FILE", required=True, help="the vector file to write")
    add(
        "--format",
        choices=WordVectors.FORMATS,
        help="default: by the suffix (.txt, .vec, .bin or .npz)",
    )
    window = _whole_or("document")
    add("--window", type=window, metavar="N", help='context words to each side, or "document"')
    add("--subwords", action="store_true", help="learn from spelling too, and place unseen words")
    _add_training(add)

    add = command(word_commands.similar, "Print the words nearest to a word, or to a sum of words.")
    _add_vectors(add)
    add("words", nargs="+", metavar="WORD", help="the words to add up")
    add("--minus", help="words to subtract", metavar="WORD", **_several())
    add("-n", "--top", type=_whole(1), default=10, metavar="N", help="how many (default: 10)")

    add = command(word_commands.evaluate, "Score word vectors on analogies or rated word pairs.")
    _add_vectors(add)
    add("--analogies", help="four words to a line", metavar="FILE", **_several())
    add("--pairs", help="two words and a rating to a line", metavar="FILE", **_several())
    _add_encoding(add, "--encoding", "those files")

    add = command(demo, "Cluster SciPy's docstrings, and compare the result with TF-IDF's.")
    _add_report(add)
    _add_model(add)
    return parser


def _several() -> dict[str, Any]:
    return {"nargs": "+", "action": "extend", "default": []}


def _add_corpus(add: Callable[..., Any]) -> None:
    add(
        "input",
        metavar="INPUT",
        help="a table (CSV, TSV, JSON, a workbook or Parquet) or a text file with a document on "
        "each line, plain or compressed; a folder with a document in each file; or - for "
        "standard input",
    )
    _add_column(add, "text", "repeat it to join several (default: the one that plainly holds text)")
    add("--input-format", choices=INPUT_FORMATS, help="default: by the suffix and the contents")
    add("--sheet", metavar="NAME", help="of a workbook (default: the one with the columns)")
    _add_encoding(add, "--encoding", "the input")


def _add_results(add: Callable[..., Any]) -> None:
    add(
        "-o",
        "--output",
        metavar="FILE",
        help="write the table with its topics, or the labels, here, and describe the topics",
    )
    _add_report(add)
    _add_column(add, "date", "the column of dates, for trends")
    _add_column(add, "group", "the column of teams, products or the like, to compare them")
    add("--date-order", choices=DATE_ORDERS, help="for dates such as 01/02/2024")
    add(
        "--date-format", metavar="FORMAT", help="for dates that are not understood, as in %%y%%m%%d"
    )


def _add_column(add: Callable[..., Any], role: str, summary: str) -> None:
    add(f"--{role}-column", action="append", metavar="NAME", help=summary)


def _add_report(add: Callable[..., Any]) -> None:
    add("--report", metavar="FILE", help="write a web page about the topics here")


def _add_vectors(add: Callable[..., Any]) -> None:
    add("vectors", metavar="VECTORS", help="a vector file: from train, word2vec or GloVe")
    _add_encoding(add, "--vector-encoding", "its words")


def _add_encoding(add: Callable[..., Any], option: str, what: str) -> None:
    add(option, type=_encoding, default="utf-8", metavar="NAME", help=f"of {what} (default: utf-8)")


def _add_training(add: Callable[..., Any]) -> None:
    add(
        "--min-count",
        type=_whole(1),
        metavar="N",
        help="drop rarer words (default: by corpus size)",
    )
    add("--phrases", action="store_const", const=True, help="join collocations, as in new_york")
    add("--segmented", action="store_true", help="the words are cut already: split at spaces only")
    size = _whole(1)
    add("--components", dest="n_components", type=size, metavar="N", help="the vectors' length")
    add("--jobs", dest="n_jobs", type=_whole(1), metavar="N", help="threads (default: all cores)")
    _add_model(add)


def _add_model(add: Callable[..., Any]) -> None:
    add("--embedder", choices=list(EMBEDDERS), help="default: glove")
    seed = _whole(0, 2**32 - 1)
    add("--seed", dest="random_state", type=seed, default=0, metavar="N", help="default: 0")


def _whole(low: int, high: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise ArgumentTypeError(f"must be a whole number from {low} to {high:,}; got {text!r}")
        return int(text)

    return parse


def _whole_or(*words: str) -> Callable[[str], int | str]:
    def parse(text: str) -> int | str:
        if text not in words and not text.lstrip("-").isdecimal():
            raise ArgumentTypeError(f"must be {', '.join(words)} or a whole number; got {text!r}")
        return text if text in words else _whole(1)(text)

    return parse


def _encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise ArgumentTypeError(f"{name!r} is not a text encoding, such as cp1252") from None
    return name
