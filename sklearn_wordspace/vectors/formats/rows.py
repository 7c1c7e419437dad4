"""What the word2vec and GloVe formats share: the header, and rows of a word and its vector."""

import re
from collections.abc import Sequence

import numpy as np

from ..._core.checks import MAX_COMPONENTS
from ..._core.files import EXEMPT_BYTES, MAX_EXPANSION
from ..._core.memory import require_memory
from .lines import BLOCK_BYTES, decode

match_header = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|\Z)"
).match
_MEMORY_STEP = 1 << 26
_UNWRITABLE = re.compile("[ \t\n\r\v\f\0\ud800-\udfff]")


class Rows:
    """The rows read so far. Memory follows what the file holds, never what its header claims."""

    def __init__(self, width: int) -> None:
        self.words: list[str] = []
        self._width = width
        self._numbers = bytearray()
        self._distinct: set[str] = set()
        self._useful_bytes = self._checked_bytes = 0

    @property
    def matrix(self) -> np.ndarray:
        return np.frombuffer(self._numbers, np.float32).reshape(-1, self._width)

    @property
    def has_repeats(self) -> bool:
        return len(self._distinct) < len(self.words)

    def extend(self, words: list[bytes], matrix: np.ndarray, encoding: str, errors: str) -> None:
        decoded = decode(words, len(self.words) + 1, "The word in row", encoding, errors)
        n_known = len(self._distinct)
        self.words += decoded
        self._distinct.update(decoded)
        self._numbers += matrix.astype(np.float32, copy=False).data
        row_bytes = 4 * self._width + sum(map(len, words)) // max(len(words), 1)
        self._useful_bytes += (len(self._distinct) - n_known) * row_bytes

    def check_growth(self, n_bytes: int) -> None:
        """Refuse a file that grows without giving vectors, or past memory, after `n_bytes` of it.

        How well it compresses is no sign: vectors of mostly zeros shrink a thousandfold.
        """
        if n_bytes > EXEMPT_BYTES + MAX_EXPANSION * self._useful_bytes:
            raise ValueError(
                f"It expands to over {MAX_EXPANSION} times the size of its vectors, which is the "
                "limit: it is mostly blanks or repeated rows. Check that this is the right file."
            )
        if len(self._numbers) > self._checked_bytes + _MEMORY_STEP:
            self._checked_bytes = len(self._numbers)
            require_memory(4 * _MEMORY_STEP, "Reading on", "Load a file with fewer words.")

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
