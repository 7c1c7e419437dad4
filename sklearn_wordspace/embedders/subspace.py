"""The leading singular vectors of a sparse matrix."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from .._core.threads import serial_blas, spans, thread_map
from .weighting import multiply

#: A singular value below this share of the largest counts as 0.
LEAST_VALUE = 1e-5
_ROWS_PER_TASK = 4096


def truncated_svd(
    matrix: sparse.csr_matrix,
    transposed: sparse.csr_matrix,
    width: int,
    rounds: Iterable[Any],
    seed: int,
    n_jobs: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `width` columns of U, and Σ, by subspace iteration on threads."""
    # The basis is kept on the shorter side, where it is cheaper to straighten.
    tall = matrix.shape[0] > matrix.shape[1]
    out, back = (matrix, transposed) if tall else (transposed, matrix)
    basis = np.random.default_rng(seed).random((out.shape[1], width), np.float32) - 0.5
    with serial_blas():
        for _ in rounds:
            basis = multiply(back, multiply(out, basis, n_jobs), n_jobs)
            lengths, rotation = _axes(basis, n_jobs)
            # Lengths that are lost in rounding must not be divided by.
            basis = _times(basis, rotation / np.maximum(lengths, 1e-7 * lengths[0] + 1e-30), n_jobs)
        image = multiply(out, basis, n_jobs)
        values, rotation = _axes(image, n_jobs)
        rank = np.count_nonzero(values > LEAST_VALUE * values[0])
        values, rotation = values[:rank], rotation[:, :rank]
        left = _times(image, rotation / values, n_jobs) if tall else _times(basis, rotation, n_jobs)
    return left, values.astype(np.float32)


def _axes(columns: np.ndarray, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Return a tall matrix's singular values, largest first, and its right singular vectors."""

    def square(span: slice) -> np.ndarray:
        part = columns[span].astype(np.float64)
        return part.T @ part

    squares, axes = np.linalg.eigh(
        sum(thread_map(square, spans(len(columns), _ROWS_PER_TASK), n_jobs))
    )
    return np.sqrt(squares[::-1].clip(0)), axes[:, ::-1]


def _times(tall: np.ndarray, small: np.ndarray, n_jobs: int | None) -> np.ndarray:
    product, small = np.empty((len(tall), small.shape[1]), np.float32), small.astype(np.float32)
    tasks = spans(len(tall), _ROWS_PER_TASK)
    list(thread_map(lambda span: np.matmul(tall[span], small, out=product[span]), tasks, n_jobs))
    return product
