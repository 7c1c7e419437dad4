"""Checks on the matrix of a `WordVectors`."""

import mmap

import numpy as np
from numpy.typing import ArrayLike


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
        array = array.base
    return isinstance(array, mmap.mmap) and memoryview(array).readonly
