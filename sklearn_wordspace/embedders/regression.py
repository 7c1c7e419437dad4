"""Ridge regression from a sparse matrix to rows of numbers, by coordinate descent."""

import numpy as np
from scipy import sparse

from .._core.jit import kernel
from .._core.row_sums import add_row, sum_rows
from .._core.threads import thread_count, thread_map
from .weighting import cells_of


def fit_ridge(
    features: sparse.csr_matrix,
    targets: np.ndarray,
    penalties: np.ndarray,
    n_sweeps: int,
    n_jobs: int | None,
) -> np.ndarray:
    """Return W near the least of ‖featuresᵀ W − targets‖² + Σ penalty · ‖a row of W‖².

    `features` has a row for each feature. Each column of `targets` is a problem of its own, so
    threads share the columns, and their number changes no bit.
    """
    cells, penalties = cells_of(features), penalties.astype(np.float32)

    def solve(columns: np.ndarray) -> np.ndarray:
        residuals = np.array(columns, np.float32, order="C")
        weights = np.zeros((features.shape[0], columns.shape[1]), np.float32)
        step = np.empty((1, columns.shape[1]), np.float32)
        for _ in range(n_sweeps):
            _sweep(*cells, penalties, residuals, weights, step)
        return weights

    n_parts = min(thread_count(n_jobs), -(-targets.shape[1] // 32), 1 + features.nnz // 20_000)
    return np.hstack(list(thread_map(solve, np.array_split(targets, n_parts, axis=1), n_jobs)))


@kernel
def _sweep(
    starts: np.ndarray,
    samples: np.ndarray,
    values: np.ndarray,
    penalties: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
    step: np.ndarray,
) -> None:
    """`step` is a matrix of one row."""
    only = len(step) - 1
    for feature in range(len(weights)):
        first, end = starts[feature], starts[feature + 1]
        curvature = penalty = penalties[feature]
        for cell in range(np.uint64(first), np.uint64(end)):
            curvature += values[cell] * values[cell]
        sum_rows(residuals, samples, values, first, end, step[only])
        add_row(step, only, weights, feature, -penalty)
        scale = np.float32(1) / curvature
        add_row(weights, feature, step, only, scale)
        for cell in range(np.uint64(first), np.uint64(end)):
            add_row(residuals, np.int64(samples[cell]), step, only, -scale * values[cell])
