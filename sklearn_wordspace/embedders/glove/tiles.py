"""Cutting a co-occurrence matrix into tiles that can be trained on independently.

Word ``w`` is number ``w // n_groups`` of group ``w % n_groups``. Tile (p, q) holds the cells
whose row is in group p and whose column is in group q, so the tiles of one diagonal share no
vector: they need no locks, and the order in which they run cannot change a bit.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._core.jit import kernel
from ..._core.random import below, random_bits
from ...text.counting.context_counts import ContextCounts
from ...text.stream import offsets_of

#: A word's number within its group takes 16 bits.
MAX_GROUP_SIZE = 1 << 16
_CELLS_PER_STRIPE = 8_000_000


class Loss(NamedTuple):
    """Which quantity a cell's value is, and how its weight follows from that."""

    #: Whether counts are divided by their row's total, in which case there are no biases.
    probabilities: bool
    #: ``x_max`` or ``p_max``.
    ceiling: float
    alpha: float

    def weights(self, log_values: np.ndarray) -> np.ndarray:
        """Return f = min(1, (value / ceiling) ** alpha)."""
        exponents = log_values - np.float32(math.log(self.ceiling))
        np.minimum(exponents, 0, out=exponents)
        exponents *= np.float32(self.alpha)
        return np.exp(exponents, out=exponents)


class Tile(NamedTuple):
    """Cells in random order."""

    #: The row's number within its group in the upper 16 bits, the column's in the lower.
    pairs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


class Margins(NamedTuple):
    """What training needs to know of some rows of the matrix as a whole."""

    row_totals: np.ndarray
    column_totals: np.ndarray
    n_cells: int
    total_weight: float


class Stripe(NamedTuple):
    """Some rows of one group, ready for training."""

    #: What they add to each of the group's tiles.
    pieces: list[Tile]
    margins: Margins


def choose_cuts(counts: ContextCounts) -> tuple[int, int]:
    """Return into how many groups to deal the words, and in how many stripes to count each group.

    More groups keep a tile's vectors in cache and more cores busy, but each tile costs a call.
    Locally the number of threads plays no part. On Dask a stripe must fit into one thread's share
    of a worker's memory, so another cluster may cut, and so train, differently.
    """
    n_stripes, n_words = counts.stripes_for(_CELLS_PER_STRIPE), counts.shape[0]
    if counts.runner.local:
        n_groups = 2 ** int(math.log2(np.clip(math.sqrt(counts.n_cells / 40_000), 1, 16)))
    else:  # A tile must be no larger than a stripe.
        wanted = max(math.sqrt(n_stripes), min(counts.n_cells / 20_000_000, 64))
        n_groups = 4 * math.ceil(wanted / 4) or 1
    n_groups = max(min(n_groups, n_words), math.ceil(counts.shape[1] / MAX_GROUP_SIZE))
    return n_groups, int(np.clip(math.ceil(n_stripes / n_groups), 1, n_words // n_groups))


def cut_stripe(
    stripe: sparse.csr_matrix, rows: np.ndarray, seed: int, n_groups: int, loss: Loss
) -> Stripe:
    """Cut the counts of some `rows` of one group by the groups of their columns."""
    numbers, groups = np.divmod(np.arange(stripe.shape[1], dtype=np.uint32), np.uint32(n_groups))
    cells = (stripe.indptr.astype(np.int64), stripe.indices.astype(np.int32, copy=False))
    row_totals, column_totals = np.zeros(stripe.shape[0]), np.zeros(stripe.shape[1])
    sizes = np.zeros(n_groups, np.int64)
    _add_up(*cells, stripe.data, groups, row_totals, column_totals, sizes)

    bounds = offsets_of(sizes)
    pairs, values = np.empty(stripe.nnz, np.uint32), np.empty(stripe.nnz, np.float32)
    divisors = row_totals if loss.probabilities else np.ones_like(row_totals)
    _deal(
        *cells, stripe.data, divisors, numbers[rows], groups, numbers, bounds.copy(), pairs, values
    )
    _shuffle(bounds, seed, pairs, values)
    targets = np.log(values, out=values)
    weights = loss.weights(targets)
    columns = (np.split(array, bounds[1:-1]) for array in (pairs, targets, weights))
    margins = Margins(row_totals, column_totals, stripe.nnz, float(weights.sum()))
    return Stripe(list(map(Tile, *columns, strict=True)), margins)


@kernel
def _add_up(
    indptr: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    groups: np.ndarray,
    row_totals: np.ndarray,
    column_totals: np.ndarray,
    sizes: np.ndarray,
) -> None:
    for row in range(len(row_totals)):
        total = 0.0
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(columns[cell])
            total += counts[cell]
            column_totals[column] += counts[cell]
            sizes[groups[column]] += 1
        row_totals[row] = total


@kernel
def _deal(
    indptr: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    divisors: np.ndarray,
    row_numbers: np.ndarray,
    groups: np.ndarray,
    numbers: np.ndarray,
    next_free: np.ndarray,
    pairs: np.ndarray,
    values: np.ndarray,
) -> None:
    for row in range(len(divisors)):
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(columns[cell])
            place = np.uint64(next_free[groups[column]])
            next_free[groups[column]] += 1
            pairs[place] = row_numbers[row] << 16 | numbers[column]
            values[place] = counts[cell] / divisors[row]


@kernel
def _shuffle(bounds: np.ndarray, seed: int, pairs: np.ndarray, values: np.ndarray) -> None:
    for tile in range(len(bounds) - 1):
        start = bounds[tile]
        for cell in range(start, bounds[tile + 1]):
            here = np.uint64(cell)
            there = np.uint64(start) + below(random_bits(seed, cell), cell - start + 1)
            pairs[here], pairs[there] = pairs[there], pairs[here]
            values[here], values[there] = values[there], values[here]
