"""Checking a co-occurrence matrix that was made elsewhere, before any kernel sees it."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.checks import check_words
from ...text.stream import look_up
from ...text.vocabulary import index_words

_SMALLEST, _LARGEST = 1e-18, 1e18


def read_frame(frame: Any, words: tuple[str, ...] | None) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return a DataFrame's numbers, with the columns in the order of the rows, and the rows' names.

    Rows without labels of their own have `words`. Columns are taken by position only if one of the
    two sides is merely numbered.
    """
    values, columns = frame.to_numpy(), list(map(str, frame.columns))
    if values.dtype == object:  # As from pandas's nullable types.
        with suppress(TypeError, ValueError):
            values = frame.to_numpy(dtype=np.float64, na_value=np.nan)
    numbers = list(map(str, range(len(values))))
    rows = list(map(str, getattr(frame, "index", numbers)))
    labels = words if rows == numbers and words and set(words) == set(columns) else rows
    if sorted(labels) == sorted(set(columns)) and len(labels) == len(columns):
        values = values[:, look_up(labels, index_words(columns))]
    elif len(columns) == len(rows) and numbers not in (rows, columns) and columns != rows:
        raise ValueError(
            "The rows and the columns of the frame must have the same labels, each once, but "
            f"differ in {sorted(set(columns) ^ set(rows))[:5] or columns[:5]}. Rename them, or "
            "pass frame.to_numpy() to go by position."
        )
    return values, check_words("words", rows) if words is None else words


def check_cooccurrence(matrix: Any) -> sparse.csr_matrix:
    """Return a square matrix of positive counts as a canonical float64 CSR copy."""
    if not sparse.issparse(matrix):
        matrix = np.asarray(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise ValueError(
            "The co-occurrence matrix must be square and hold real numbers; got shape "
            f"{matrix.shape} and dtype {matrix.dtype}."
        )
    try:
        # SciPy's own conversions trust the indices, so they are checked first, on a copy.
        if hasattr(matrix, "check_format"):
            matrix = matrix.copy()
            matrix.check_format(full_check=True)
        elif sparse.issparse(matrix):
            cells = matrix.tocoo()
            matrix = sparse.coo_matrix((cells.data, (cells.row, cells.col)), cells.shape)
    except ValueError as error:
        raise ValueError(f"The co-occurrence matrix has bad indices: {error}.") from None
    counts = sparse.csr_matrix(matrix.astype(np.float64, copy=False))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    usable = (counts.data >= _SMALLEST) & (counts.data <= _LARGEST)
    if not usable.all():
        cell = usable.argmin()
        row = np.searchsorted(counts.indptr, cell, "right") - 1
        raise ValueError(
            f"The count at [{row}, {counts.indices[cell]}] is {counts.data[cell]}. Counts cannot "
            f"be negative, NaN or infinite: each is 0, or from {_SMALLEST:g} to {_LARGEST:g}."
        )
    if not counts.nnz:
        raise ValueError("The co-occurrence matrix is all zeros, so no word has a context.")
    return counts
