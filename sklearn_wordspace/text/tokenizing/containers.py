"""Reading whatever holds the user's documents, once, in order and in chunks."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import islice
from os import PathLike
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._core.runner import is_dask
from .scanner import count_words

#: Characters or tokens in a chunk: enough to hide Python's overhead, few enough to share out.
CHUNK_SIZE = 1 << 21
#: Positions inside a chunk are 32-bit, and a character takes up to four bytes.
MAX_DOCUMENT_LENGTH = 1_000_000_000
#: A token may be a phrase, but one of so many words is a text.
_WORDS_IN_A_TEXT = 4

_EXPECTED = "X must be an ordered collection of documents, each a string or a list of tokens"


class Chunk(NamedTuple):
    """Consecutive documents, all strings or all token lists."""

    documents: list[Any]
    #: The position of the first one in the whole input.
    start: int


def pandas_index(X: Any) -> Any:
    """Return the row labels of a pandas object, and None for any other container."""
    return X.index if hasattr(X, "iloc") else None


def row_keys(X: Any) -> list[Any] | None:
    """Return `pandas_index` as a list."""
    return None if (index := pandas_index(X)) is None else index.tolist()


def column_names(X: Any) -> list[Any]:
    """Return those of a data frame, and none for any other container."""
    return list(getattr(X, "column_names", getattr(X, "columns", ())))


def is_missing(value: Any) -> bool:
    """Tell whether a value is None, NaN, NaT or NA. The last is neither true nor false."""
    return value is None or str(value == value) != "True"


def join_columns(X: Any) -> Any:
    """Return a text for each row of a data frame, and any other container as it is."""
    if not hasattr(X, "columns") or is_dask(X):
        return X
    by_place = (X.iloc[:, at] for at in range(X.shape[1])) if hasattr(X, "iloc") else None
    columns = map(iterate_documents, by_place or (X[name] for name in column_names(X)))
    return [
        "\n".join(str(cell) for cell in row if not is_missing(cell))
        for row in zip(*columns, strict=True)
    ]


def iterate_documents(X: Any) -> Iterator[Any]:
    """Return an iterator over the documents in `X`, or explain why it holds none."""
    if isinstance(X, str | bytes):
        raise ValueError(f"{_EXPECTED}, not one bare string. Pass a list: [text].")
    if isinstance(X, PathLike):
        raise ValueError(f"{_EXPECTED}, not a path. Pass open(path, encoding='utf-8').")
    if isinstance(X, Mapping):
        raise ValueError(f"{_EXPECTED}, not a dict. Pass a list, such as list(X.values()).")
    if isinstance(X, Set):
        raise ValueError(f"{_EXPECTED}, but a set has no order. Pass a list, such as sorted(X).")
    if sparse.issparse(X):
        raise TypeError(
            f"{_EXPECTED}, not a sparse matrix. For counts made elsewhere, use "
            "GloVeEmbedder.fit_cooccurrence."
        )
    if not isinstance(X, Iterable) and hasattr(X, "__array__"):
        X = np.asarray(X)
    shape = getattr(X, "shape", (None,))
    if len(shape) != 1:
        if shape[1:] != (1,):
            raise ValueError(
                f"{_EXPECTED}, but its shape is {shape}. Pass the one column that holds the text."
            )
        X = np.asarray(X, dtype=object)[:, 0]
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(X, method):
            return iter(getattr(X, method)())
    try:
        return iter(X)
    except TypeError:
        raise TypeError(f"{_EXPECTED}; got {type(X).__name__}.") from None


def _checked(document: Any, position: int) -> Any:
    """Return a document as a string or a list of tokens."""
    if isinstance(document, str | list | tuple):
        return document
    if isinstance(document, bytes | bytearray):
        raise ValueError(
            f"The document at position {position} is bytes. Decode it, or open the file in text "
            "mode."
        )
    if isinstance(document, Iterable) and not isinstance(document, Mapping | Set):
        return list(document)
    raise ValueError(
        f"The document at position {position} is {document!r:.60}, but must be a string or a list "
        "of tokens. Drop missing documents (None, NaN), or replace them with '', for example "
        "with fillna('')."
    )


def refuse_rows(documents: list[Any]) -> None:
    """Refuse lists that are the rows of a table: all as long, with different texts in one place."""
    rows = documents[:1000]
    if len(rows) < 3 or len(set(map(len, rows))) > 1:
        return
    for column in islice(zip(*rows, strict=True), 100):
        texts = [cell[:200] for cell in column if isinstance(cell, str) and cell]
        if 2 * len(set(texts)) > len(texts) and median(map(count_words, texts)) >= _WORDS_IN_A_TEXT:
            raise ValueError(
                f"{_EXPECTED}, but these lists look like the rows of a table: {texts[0]!r:.60} "
                "would be one token. Join each row's cells, as with map(' '.join, rows). If it "
                "is meant as a token, write its spaces as underscores."
            )


def read_chunks(X: Any) -> Iterator[Chunk]:
    """Yield the documents of `X` in chunks, holding only one chunk of a stream at a time."""
    documents: list[Any] = []
    start = size = 0
    kind: type = str
    for document in iterate_documents(X):
        if type(document) is not kind:
            document = _checked(document, start + len(documents))
            if documents and isinstance(document, str) != (kind is str):
                size = CHUNK_SIZE
            kind = str if isinstance(document, str) else list
        if size >= CHUNK_SIZE:
            yield Chunk(documents, start)
            start, size, documents = start + len(documents), 0, []
        documents.append(document)
        size += len(document) + 1
        if size > MAX_DOCUMENT_LENGTH:
            raise ValueError(
                f"The document at position {start + len(documents) - 1} is over the limit of "
                f"{MAX_DOCUMENT_LENGTH:,} characters. Split it into several documents."
            )
    if documents:
        yield Chunk(documents, start)
