"""Reshaping learned word vectors, so that their mean over a document says what it is about."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from .._core.threads import serial_blas
from ..vectors.neighbours import unit_rows
from .subspace import gram, times

# The tuned constants of reshaping.
#: With fewer tokens, the statistics that reshaping rests on are noise.
LEAST_TOKENS = 10_000
#: At most this share of the directions that hold any variance is levelled.
MOST_LEVELLED = 0.75
#: A direction holds variance if it has this share of the strongest one's.
LEAST_VARIANCE = 1e-4
#: Added to each relative variance, so that an empty direction is not blown up.
_LEAST_EVENED = 0.01


def center(matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Subtract the weighted mean row, in place, from every row that has weight."""
    shares = (weights / weights.sum()).astype(np.float32)
    matrix -= np.einsum("w,wk->k", shares, matrix)
    matrix[weights == 0] = 0
    return matrix


def level(matrix: np.ndarray, weights: np.ndarray, share: float, n_jobs: int | None) -> np.ndarray:
    """Shrink the strongest directions of centred rows until they have equal variance, in place.

    A few broad contrasts otherwise drown all finer ones. How many directions are levelled is a
    `share` of the effective rank, so noise is never lifted where there is little structure.
    """
    with serial_blas():
        variances, directions = _principal_axes(matrix, weights, n_jobs)
        rank = variances.sum() ** 2 / ((variances**2).sum() or 1)
        used = np.count_nonzero(variances > LEAST_VARIANCE * variances[-1])
        count = int(min(share * rank, MOST_LEVELLED * used))
        if count > 0:
            strongest = directions[:, -count:]
            cuts = 1 - (variances[-count - 1] / variances[-count:]) ** 0.5
            times(matrix, np.eye(len(variances)) - strongest * cuts @ strongest.T, n_jobs, matrix)
    return matrix


def even_out(matrix: np.ndarray, weights: np.ndarray, power: float, n_jobs: int | None) -> None:
    """Scale each principal direction by its variance to minus a `power`, in place."""
    if not weights.any():
        return
    with serial_blas():
        variances, directions = _principal_axes(center(matrix.copy(), weights), weights, n_jobs)
        scales = (variances / (variances.mean() or 1) + _LEAST_EVENED) ** -power
        times(matrix, directions * scales @ directions.T, n_jobs, matrix)


def _principal_axes(
    matrix: np.ndarray, weights: np.ndarray, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted variances of centred rows, rising, and their directions."""
    roots = np.sqrt(weights / weights.sum()).astype(np.float32)
    return np.linalg.eigh(gram(matrix, n_jobs, roots))


def rotation(rows: np.ndarray, onto: np.ndarray) -> np.ndarray:
    """Return the orthogonal matrix that takes `rows` nearest to those of `onto`."""
    with serial_blas():
        return orthogonal_procrustes(rows, onto)[0]


def set_lengths(matrix: np.ndarray, lengths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the rows lengths in proportion to `lengths`, with a weighted mean of 1, in place."""
    unit_rows(matrix, in_place=True)
    matrix *= (lengths / (np.average(lengths, weights=weights) or 1)).astype(np.float32)[:, None]
    return matrix
