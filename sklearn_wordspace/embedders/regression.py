"""Ridge regression from a sparse matrix to rows of numbers, by coordinate descent."""

import numpy as np
from scipy import sparse

from .._core.jit import kernel
from .._core.threads import thread_count, thread_map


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
    cells = (features.indptr.astype(np.int64), features.indices.astype(np.int32, copy=False))
    values, penalties = features.data.astype(np.float32, copy=False), penalties.astype(np.float32)

    def solve(columns: np.ndarray) -> np.ndarray:
        residuals = np.array(columns, np.float32, order="C")
        weights = np.zeros((features.shape[0], columns.shape[1]), np.float32)
        for _ in range(n_sweeps):
            _sweep(
                *cells,
                values,
                penalties,
                residuals,
                weights,
                np.empty(columns.shape[1], np.float32),
            )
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
    for feature in range(len(weights)):
        curvature = penalties[feature]
        for k in range(len(step)):
            step[k] = -curvature * weights[feature, k]
        for cell in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
            sample, value = np.uint32(samples[cell]), values[cell]
            curvature += value * value
            for k in range(len(step)):
                step[k] += value * residuals[sample, k]
        for k in range(len(step)):
            step[k] /= curvature
            weights[feature, k] += step[k]
        for cell in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
            sample, value = np.uint32(samples[cell]), values[cell]
            for k in range(len(step)):
                residuals[sample, k] -= value * step[k]
