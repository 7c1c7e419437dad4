"""Checking a co-occurrence matrix that was made elsewhere, before any kernel sees it."""

from typing import Any

import numpy as np
from scipy import sparse

_SMALLEST, _LARGEST = 1e-18, 1e18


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
