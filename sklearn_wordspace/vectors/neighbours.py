"""Exact search for the rows of a matrix that are nearest by cosine."""

import numpy as np
from scipy import sparse

from .._core.jit import helper, kernel
from .._core.threads import serial_blas, spans, thread_map

_QUERIES_PER_TASK = 256
# Dot products are taken in tiles of this many, which are still in cache when they are ranked.
_TILE_SIZE = 1 << 18
_RUN = 256


def row_norms(matrix: np.ndarray) -> np.ndarray:
    """Return each row's length, in float64."""
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))


def inverse_norms(matrix: np.ndarray) -> np.ndarray:
    """Return 1 / length for each row, and 0 for a row of zeros."""
    norms = row_norms(matrix)
    return np.divide(1.0, norms, out=np.zeros_like(norms), where=norms > 0)


def unit_rows(matrix: np.ndarray, in_place: bool = False) -> np.ndarray:
    """Scale each row to length 1, in a float64 copy or `in_place`. A row of zeros stays so.

    In place, the squares must fit the matrix's own type, as those of learned vectors do.
    """
    units = matrix if in_place else matrix.astype(np.float64)
    norms = np.sqrt(np.einsum("ij,ij->i", units, units))
    norms[norms == 0] = 1
    units /= norms[:, None]
    return units


def nearest_rows(
    matrix: np.ndarray,
    scales: np.ndarray,
    queries: np.ndarray,
    count: int,
    n_jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's `count` nearest rows and their cosines, best first, ties by row.

    `scales` is ``inverse_norms(matrix)``. A zero vector has no direction, so it neither is nor has
    a neighbour. Places that cannot be filled hold row -1. Sparse `queries` must have unit length.
    """
    is_sparse = sparse.issparse(queries)
    units = (queries if is_sparse else unit_rows(queries)).astype(np.float32)
    shape = (units.shape[0], max(1, min(count, len(scales))))
    rows, cosines = np.full(shape, -1, dtype=np.int64), np.full(shape, -np.inf)

    numbers = np.arange(shape[0])

    def search(task: slice) -> None:
        for tile in spans(len(scales), _TILE_SIZE // len(numbers[task])):
            with np.errstate(over="ignore", invalid="ignore"):
                dots = units[task] @ matrix[tile].T
            dots = dots.toarray().astype(np.float32) if is_sparse else dots
            keep_best(dots, scales[tile], tile.start, numbers[task], rows, cosines)

    with serial_blas(wait=False):
        list(thread_map(search, spans(shape[0], _QUERIES_PER_TASK), n_jobs))
    rows[np.ravel(abs(units).sum(axis=1)) == 0] = -1
    order = np.lexsort((rows, -cosines))
    return np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1).clip(-1, 1)


@kernel
def keep_best(
    dots: np.ndarray,
    scales: np.ndarray,
    first_row: int,
    queries: np.ndarray,
    rows: np.ndarray,
    cosines: np.ndarray,
) -> None:
    """Offer a tile to the heaps of its `queries`. A root is the worst neighbour kept so far."""
    for place, query in enumerate(queries):
        products, kept_rows, kept_cosines = dots[place], rows[query], cosines[query]
        for start in range(0, len(products), _RUN):
            run, run_scales = products[start : start + _RUN], scales[start : start + _RUN]
            # Few runs hold a contender, and a loop without branches finds that out with SIMD.
            contenders, worst = 0, kept_cosines[0]
            for column in range(len(run)):
                contenders += run[column] * run_scales[column] > worst
            for column in range(len(run) if contenders else 0):
                cosine = run[column] * run_scales[column]
                if cosine > kept_cosines[0] and run_scales[column] > 0:
                    _replace_root(kept_rows, kept_cosines, first_row + start + column, cosine)


@helper
def _replace_root(rows: np.ndarray, cosines: np.ndarray, row: int, cosine: float) -> None:
    node, child = 0, 1
    while child < len(rows):
        other = child + 1
        if other < len(rows) and (cosines[other], rows[child]) < (cosines[child], rows[other]):
            child = other
        if cosine <= cosines[child]:  # Rows come in order, so the newcomer loses a tie.
            break
        rows[node], cosines[node] = rows[child], cosines[child]
        node, child = child, 2 * child + 1
    rows[node], cosines[node] = row, cosine
