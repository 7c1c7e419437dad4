"""The binary format of word2vec: a header, then each word, a space and little-endian float32s."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

from ..._core.jit import kernel
from ..._core.threads import spans
from .lines import BLOCK_BYTES, MAX_LINE_BYTES
from .rows import Rows, parse_header, rows_per_block, surplus_error

_NEWLINE, _SPACE = b"\n "
_LARGEST = 1e12


def read_binary(stream: BinaryIO, encoding: str, errors: str) -> Rows:
    """Read rows with or without the newline that the C tool puts after each."""
    block = stream.read(BLOCK_BYTES)
    promised, width, used = parse_header(block)
    rows, n_bytes = Rows(width), 0
    while True:
        block = block[used:]
        room = min(promised - len(rows.words), len(block) // (4 * width))
        vectors = np.empty((room, 4 * width), np.uint8)
        bounds = np.empty((2, len(vectors)), np.int64)
        n_read, used = _split_rows(np.frombuffer(block, np.uint8), vectors, *bounds)
        starts, ends = bounds[:, :n_read]
        words = [block[s:e] for s, e in zip(starts.tolist(), ends.tolist(), strict=True)]
        matrix = vectors[: len(words)].view("<f4")
        _check_alignment(block, words, ends + 1 + 4 * width, matrix, len(rows.words) + 1)
        rows.extend(words, matrix, encoding, errors)
        rows.check_growth(n_bytes := n_bytes + used)
        if len(rows.words) == promised and block[used:].strip():
            raise surplus_error(promised)
        if len(block) - used > MAX_LINE_BYTES:
            raise ValueError(
                f"Row {len(rows.words) + 1:,} is longer than the limit of {MAX_LINE_BYTES:,} "
                "bytes. Check that this is the right file."
            )
        if not (more := stream.read(BLOCK_BYTES)):
            rows.check_length(promised)
            return rows
        block, used = block[used:] + more, 0


def _check_alignment(
    block: bytes, words: list[bytes], row_ends: np.ndarray, matrix: np.ndarray, first_row: int
) -> None:
    """Refuse a word that holds a space, whose rest would be read as numbers.

    A newline shows where a row ends, but gensim writes none. Then the signs are an empty word, a
    first number whose bytes are text, or numbers of a size that only misplaced bytes give.
    """
    suspect = np.fromiter(map(len, words), int, len(words)) == 0
    following = np.frombuffer(block, np.uint8)[row_ends[row_ends < len(block)]]
    if (following != _NEWLINE).any():
        first = matrix[:, :1].view(np.uint8)
        suspect |= (first[:, 3] == _SPACE) & (first[:, :3] >= _SPACE).all(axis=1)
        suspect |= (np.abs(matrix) > _LARGEST).any(axis=1)
    if suspect.any():
        row = int(suspect.argmax())
        raise ValueError(
            f"The word in row {first_row + row:,}, which starts with {words[row][:60]!r}, seems to "
            "be blank or to hold a space, which this format cannot tell from the end of a word. "
            "Save the vectors as text instead; in gensim, with binary=False."
        )


@kernel
def _split_rows(
    data: np.ndarray, vectors: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[int, int]:
    """Copy whole rows' bytes to `vectors`, note their words' bounds, and count rows and bytes."""
    room, size = vectors.shape
    rows = used = 0
    while rows < room:
        start = used
        while start < len(data) and data[start] == _NEWLINE:
            start += 1
        end = start
        while end < len(data) and data[end] != _SPACE:
            end += 1
        if end + 1 + size > len(data):
            break
        source, vector = data[end + 1 :], vectors[rows]
        for byte in range(size):
            vector[byte] = source[byte]
        starts[rows], ends[rows] = start, end
        rows, used = rows + 1, end + 1 + size
    return rows, used


def format_binary(words: Sequence[str], matrix: np.ndarray) -> Iterator[bytes]:
    """Yield blocks of rows, laid out as the C tool does, which every reader accepts."""
    for span in spans(len(words), rows_per_block(matrix)):
        rows = zip(words[span], matrix[span].astype("<f4", copy=False), strict=True)
        yield b"".join(b"%b %b\n" % (word.encode(), vector.data) for word, vector in rows)
