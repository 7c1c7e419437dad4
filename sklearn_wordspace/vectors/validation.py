"""Checks on the words and the matrix of a `WordVectors`."""

from collections import Counter
from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike


def check_words(words: Iterable[str]) -> tuple[str, ...]:
    """Return `words` as a tuple of distinct plain strings."""
    if isinstance(words, str | bytes | set | frozenset):
        raise TypeError(f"words must be a list with a word per row, not a {type(words).__name__}.")
    words = tuple(words)
    if set(map(type, words)) - {str}:
        for row, word in enumerate(words):
            if not isinstance(word, str):
                raise TypeError(f"words[{row}] is {word!r}, not a string. Convert it with str().")
        words = tuple(map(str, words))
    if len(set(words)) < len(words):
        word, count = Counter(words).most_common(1)[0]
        raise ValueError(f"words must be distinct, but {word!r} occurs {count} times. Keep one.")
    return words


def check_matrix(matrix: ArrayLike, words: tuple[str, ...], *, copy: bool) -> np.ndarray:
    """Return `matrix` as read-only, C-contiguous, finite float32 with a row per word."""
    array = np.asarray(matrix)
    if array.ndim != 2 or len(array) != len(words) or array.shape[1] == 0:
        raise ValueError(
            f"matrix must be a dense array with one row for each of the {len(words):,} words and "
            f"at least one column, got a {type(matrix).__name__} of shape {np.shape(matrix)}."
        )
    if array.dtype.kind not in "biufO":
        raise TypeError(f"matrix must hold real numbers, got dtype {array.dtype}.")
    copy = (copy and not _is_read_only_map(array)) or not array.flags.aligned
    with np.errstate(over="ignore"):
        array = array.astype(np.float32, order="C", copy=copy).view()
    # The extremes reveal any NaN or infinity without a temporary as large as the matrix.
    if array.size and not np.isfinite([array.min(), array.max()]).all():
        row = int(np.isfinite(array).all(axis=1).argmin())
        raise ValueError(
            f"The vector of {words[row]!r} (row {row + 1:,} of {len(words):,}) holds NaN, "
            "infinity or a number too large for float32. Drop or repair that row."
        )
    array.flags.writeable = False
    return array


def _is_read_only_map(array: object) -> bool:
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and array.mode == "r":
            return True
        array = array.base
    return False


def check_count(value: int, name: str) -> int:
    """Return `value` if it is a whole number of at least 1."""
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, got {value!r}.")
    return int(value)
