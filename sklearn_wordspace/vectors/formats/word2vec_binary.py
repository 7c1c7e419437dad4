"""The binary format of word2vec: a header, then each word, a space and little-endian float32s."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

from ..._core.jit import kernel
from ..._core.threads import spans
from .lines import BLOCK_BYTES, MAX_LINE_BYTES
from .rows import Rows, parse_header, rows_per_block, surplus_error

_NEWLINE, _SPACE = b"\n "


def read_binary(stream: BinaryIO, encoding: str, errors: str) -> Rows:
    """Read rows with or without the newline that the C tool puts after each."""
    block = stream.read(BLOCK_BYTES)
    promised, width, used = parse_header(block)
    rows = Rows(width)
    while True:
        block = block[used:]
        room = min(promised - len(rows.words), len(block) // (4 * width))
        vectors = np.empty((room, 4 * width), np.uint8)
        starts, ends, used = _split_rows(np.frombuffer(block, np.uint8), vectors)
        words = [block[s:e] for s, e in zip(starts.tolist(), ends.tolist(), strict=True)]
        rows.extend(words, vectors[: len(words)].view("<f4"), encoding, errors)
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


@kernel
def _split_rows(data: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Copy whole rows' bytes to `vectors`; return their words' bounds and the bytes used."""
    room, size = vectors.shape
    starts, ends = np.empty(room, dtype=np.int64), np.empty(room, dtype=np.int64)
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
    return starts[:rows], ends[:rows], used


def format_binary(words: Sequence[str], matrix: np.ndarray) -> Iterator[bytes]:
    """Yield blocks of rows, laid out as the C tool does, which every reader accepts."""
    for span in spans(len(words), rows_per_block(matrix)):
        rows = zip(words[span], matrix[span].astype("<f4", copy=False), strict=True)
        yield b"".join(b"%b %b\n" % (word.encode(), vector.data) for word, vector in rows)
