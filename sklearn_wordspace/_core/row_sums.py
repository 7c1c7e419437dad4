"""Adding up rows of C-contiguous float32 matrices, for kernels.

Callers pass each position as an int64: any other type would be compiled anew.
"""

import numpy as np

from .jit import helper
from .simd import LANES, load, spread, store


@helper
def sum_rows(
    matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray, first: int, end: int, out: np.ndarray
) -> None:
    """Set `out` to ``weights[first:end] @ matrix[rows[first:end]]``.

    The sums stay in registers, four sets of lanes at a time. The last sets overlap, and then hold
    the same numbers.
    """
    width = matrix.shape[1]
    last = width - LANES
    if last < 0:
        for k in range(width):
            total = np.float32(0)
            for cell in range(first, end):
                total += weights[cell] * matrix[rows[cell], k]
            out[k] = total
        return
    for start in range(0, width, 4 * LANES):
        a, b = min(start, last), min(start + LANES, last)
        c, d = min(start + 2 * LANES, last), min(start + 3 * LANES, last)
        sum_a = sum_b = sum_c = sum_d = spread(np.float32(0))
        for cell in range(np.uint64(first), np.uint64(end)):
            at, weight = rows[cell] * width, spread(weights[cell])
            sum_a = sum_a + weight * load(matrix, at + a)
            sum_b = sum_b + weight * load(matrix, at + b)
            sum_c = sum_c + weight * load(matrix, at + c)
            sum_d = sum_d + weight * load(matrix, at + d)
        store(out, a, sum_a)
        store(out, b, sum_b)
        store(out, c, sum_c)
        store(out, d, sum_d)


@helper
def add_row(sums: np.ndarray, to: int, matrix: np.ndarray, row: int, weight: np.float32) -> None:
    """Add `weight` times a `row` of `matrix` to row `to` of `sums`."""
    width = sums.shape[1]
    target, source, last = to * width, row * width, width - LANES
    if last < 0:
        for k in range(width):
            sums[to, k] += weight * matrix[row, k]
        return
    factor = spread(weight)
    # The last lanes overlap those before them, so they are read first.
    tail = load(sums, target + last) + factor * load(matrix, source + last)
    for k in range(0, last, LANES):
        store(sums, target + k, load(sums, target + k) + factor * load(matrix, source + k))
    store(sums, target + last, tail)
