"""Choosing the format of a vector file, to read it or to write it."""

import io
import math
import warnings
from collections.abc import Sequence

import numpy as np

from ..._core.checks import check_option
from ..._core.files import FilePath, as_utf8, reading, split_compression, writing
from . import npz
from .rows import check_width, check_writable, match_header
from .word2vec_binary import format_binary, read_binary
from .word2vec_text import BOTH_HALVES, format_text, holds_biases, looks_numeric, read_text

FORMATS: tuple[str, ...] = ("wordspace", "word2vec", "word2vec-binary", "glove")
_FORMAT_OF_SUFFIX = {".txt": "word2vec", ".vec": "word2vec", ".bin": "word2vec-binary"}
_MAX_WORD_BYTES = 10_000
_FOREIGN_MAGIC = {
    b"\xba\x16\x4f\x2f": "It is a fastText model. Load the .vec file that comes with it.",
    **dict.fromkeys(
        [b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"],
        "It is a pickle, which could run code. From gensim, export with save_word2vec_format.",
    ),
}


def read_vectors(
    path: FilePath, format: str | None, mmap: bool, encoding: str, errors: str
) -> tuple[list[str], np.ndarray, bool]:
    """Return the distinct words in a file, their matrix, and whether they have subwords."""
    check_option("format", format, [*FORMATS, None])
    with reading(path) as contents:
        found = format or _detect(contents.head(), encoding)
        if mmap and (found != "wordspace" or contents.compressed):
            raise ValueError(
                'mmap=True needs the "wordspace" format, not compressed. Convert the file once: '
                'WordVectors.load(path).save("vectors.npz").'
            )
        if found == "wordspace":
            return npz.read_npz(contents, mmap)
        contents.plausible = math.inf  # The rows are checked as they come.
        if found == "word2vec-binary":
            rows = read_binary(contents, encoding, errors)
        else:
            rows = read_text(contents, found == "word2vec", encoding, errors)
        if format is None and found == "glove" and holds_biases(rows.words, rows.matrix):
            raise ValueError(f'{BOTH_HALVES} If it is not, pass format="glove".')
    words, matrix = rows.words, rows.matrix
    return *(_drop_repeats(words, matrix) if rows.has_repeats else (words, matrix)), False


def write_vectors(
    path: FilePath, format: str | None, words: Sequence[str], matrix: np.ndarray, subwords: bool
) -> None:
    """Write a file atomically, having checked first that its format can hold the vectors."""
    check_option("format", format, [*FORMATS, None])
    name, compression = split_compression(path)
    format = format or _FORMAT_OF_SUFFIX.get(name.suffix.lower(), "wordspace")
    if format == "wordspace":
        with writing(path) as stream:
            # A zip archive is finished by seeking back, which a compressor cannot do.
            archive = io.BytesIO() if compression else stream
            npz.write_npz(archive, words, matrix, subwords)
            if isinstance(archive, io.BytesIO):
                stream.write(archive.getbuffer())
        return
    check_width(matrix.shape[1])
    check_writable(words, _MAX_WORD_BYTES, 'Rename it, or save with format="wordspace".')
    if format == "glove" and (not words or words[0].startswith(("\ufeff", "PK\x03\x04", "BZh"))):
        raise ValueError(
            "A GloVe file has no header, so it needs a first word that cannot be taken for a "
            'byte-order mark or an archive. Save with format="word2vec".'
        )
    with writing(path) as stream:
        if format != "glove":
            stream.write(b"%d %d\n" % matrix.shape)
        format_rows = format_binary if format == "word2vec-binary" else format_text
        stream.writelines(format_rows(words, matrix))


def _detect(head: bytes, encoding: str) -> str:
    if head.startswith(npz.MAGIC):
        return "wordspace"
    for magic, advice in _FOREIGN_MAGIC.items():
        if head.startswith(magic):
            raise ValueError(advice)
    head = as_utf8(io.BytesIO(head), encoding, "replace").read()
    header = match_header(head)
    if header is None:
        return "glove"
    # Raw floats hardly ever spell a number. A vote keeps a faulty text row from deciding.
    lines = [fields for line in head[header.end() :].splitlines() if (fields := line.split())]
    votes = [bool(looks_numeric(fields[-1])) for fields in lines if len(fields) > 1]
    return "word2vec" if 2 * sum(votes) >= len(votes) and any(votes) else "word2vec-binary"


def _drop_repeats(words: list[str], matrix: np.ndarray) -> tuple[list[str], np.ndarray]:
    first_rows: dict[str, int] = {}
    repeats = [row for row, word in enumerate(words) if first_rows.setdefault(word, row) != row]
    warnings.warn(
        f"Dropped {len(repeats):,} duplicate row(s), starting with {words[repeats[0]]!r} in row "
        f"{repeats[0] + 1:,}. Each word keeps its first vector.",
        stacklevel=4,
    )
    return list(first_rows), np.delete(matrix, repeats, axis=0)
