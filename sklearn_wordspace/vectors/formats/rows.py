"""What the word2vec and GloVe formats share: the header, and rows of a word and its vector."""

import re
from collections.abc import Sequence

import numpy as np

from .lines import BLOCK_BYTES, MAX_COMPONENTS, decode

match_header = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|\Z)"
).match
_UNWRITABLE = re.compile("[ \t\n\r\v\f\0\ud800-\udfff]")


class Rows:
    """The rows read so far. Memory follows what the file holds, never what its header claims."""

    def __init__(self, width: int) -> None:
        self.words: list[str] = []
        self._width = width
        self._numbers = bytearray()

    @property
    def matrix(self) -> np.ndarray:
        return np.frombuffer(self._numbers, np.float32).reshape(-1, self._width)

    def extend(self, words: list[bytes], matrix: np.ndarray, encoding: str, errors: str) -> None:
        try:
            self.words += [word.decode(encoding, errors) for word in words]
        except UnicodeError:
            for row, word in enumerate(words, len(self.words) + 1):
                decode(word, f"The word in row {row:,}", encoding, errors)
            raise
        self._numbers += matrix.astype(np.float32, copy=False).data

    def check_length(self, promised: int) -> None:
        if len(self.words) < promised:
            raise ValueError(
                f"The header promises {promised:,} rows, but row {len(self.words) + 1:,} is "
                "missing or cut short. Fetch the file again, or correct its header."
            )
        if len(self.words) > promised:
            raise surplus_error(promised)


def surplus_error(promised: int) -> ValueError:
    """Build the error for a file that holds more than its header says."""
    return ValueError(
        f"The header promises {promised:,} rows, but the file goes on to row {promised + 1:,}. "
        'Correct the header, or pass format="glove" if the first line is not one.'
    )


def parse_header(data: bytes) -> tuple[int, int, int]:
    """Return the rows and the width that `data` begins by promising, and the header's size."""
    header = match_header(data)
    if header is None:
        raise ValueError(
            f"Line 1 should give the numbers of words and components, but begins {data[:30]!r}. "
            "Leave out `format` to have it detected."
        )
    return int(header[1]), check_width(int(header[2])), header.end()


def check_width(width: int) -> int:
    """Return `width` if vectors in these formats may have that many components."""
    if not 1 <= width <= MAX_COMPONENTS:
        raise ValueError(
            f"Vectors of {width:,} components are outside the limits of 1 to {MAX_COMPONENTS:,} "
            'for word2vec and GloVe files. The "wordspace" format has no upper limit.'
        )
    return width


def check_writable(words: Sequence[str], max_bytes: int, advice: str) -> None:
    """Refuse words that a format with no escaping would garble."""
    for word in words:
        if not word or _UNWRITABLE.search(word) or len(word.encode()) > max_bytes:
            raise ValueError(
                f"Cannot write the word {word[:60]!r}: this format takes 1 to {max_bytes:,} bytes "
                f"of UTF-8 with no space, tab, line break or NUL. {advice}"
            )


def rows_per_block(matrix: np.ndarray) -> int:
    """Return how many rows to write at a time."""
    return BLOCK_BYTES // (matrix.shape[1] * matrix.itemsize)
