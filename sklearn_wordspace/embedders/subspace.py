"""The leading singular vectors of a sparse matrix."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dtrtri

from .._core.threads import serial_blas, spans, thread_map
from .weighting import multiply

#: A singular value below this share of the largest counts as 0.
LEAST_VALUE = 1e-5
_ROWS_PER_TASK = 1024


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
            basis = _straighten(basis, n_jobs)
        image = multiply(out, basis, n_jobs)
        squares, axes = np.linalg.eigh(gram(image, n_jobs))
        values, rotation = np.sqrt(squares[::-1].clip(0)), axes[:, ::-1]
        rank = np.count_nonzero(values > LEAST_VALUE * values[0])
        values, rotation = values[:rank], rotation[:, :rank]
        left = times(image, rotation / values, n_jobs) if tall else times(basis, rotation, n_jobs)
    return left, values.astype(np.float32)


def gram(columns: np.ndarray, n_jobs: int | None, scales: np.ndarray | None = None) -> np.ndarray:
    """Return the dot products of a tall matrix's columns.

    They are taken in float64, or in the type of the `scales` that the rows are multiplied by.
    """

    def square(span: slice) -> np.ndarray:
        part = columns[span]
        part = part.astype(np.float64) if scales is None else part * scales[span, None]
        return (part.T @ part).astype(np.float64, copy=False)

    return reduce(np.add, thread_map(square, spans(len(columns), _ROWS_PER_TASK), n_jobs))


def _straighten(columns: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Return an orthonormal basis of the columns, in which those that add nothing are short."""
    products = gram(columns, n_jobs)
    # Lengths that are lost in rounding must not be divided by.
    products[np.diag_indices_from(products)] += 1e-14 * products.trace() + 1e-60
    inverse, _ = dtrtri(np.linalg.cholesky(products).T)
    return times(columns, inverse, n_jobs, out=columns)


def times(
    tall: np.ndarray, small: np.ndarray, n_jobs: int | None, out: np.ndarray | None = None
) -> np.ndarray:
    """Return ``tall @ small`` in float32. `out` may be `tall`."""
    product = np.empty((len(tall), small.shape[1]), np.float32) if out is None else out
    small, tasks = small.astype(np.float32), spans(len(tall), _ROWS_PER_TASK)
    list(thread_map(lambda span: np.matmul(tall[span], small, out=product[span]), tasks, n_jobs))
    return product
