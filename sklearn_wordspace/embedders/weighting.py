"""A words × contexts matrix W of weighted counts, held in stripes where the corpus lives."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from .._core.jit import kernel
from ..text.counting.shards import Counts
from .glove.parameters import interleave

_CELLS_PER_STRIPE = 2_000_000


class WeightedCounts:
    """Counts X, weighted once for each distinct pair of a word and a context.

    ``"count"`` is X. ``"ppmi"`` is max(0, log(X · total / (row total · column total))).
    ``"tfidf"`` is X / (n(word) · n(context)), where n of a document is its column total.
    """

    def __init__(
        self,
        counts: Counts,
        weighting: str,
        word_counts: np.ndarray,
        context_counts: np.ndarray | None,
    ) -> None:
        self.runner = runner = counts.runner
        n_stripes = max(counts.stripes_for(_CELLS_PER_STRIPE), min(counts.n_cells / 40_000, 8))
        groups = counts.deal_words(min(counts.n_words, 2 * math.ceil(n_stripes / 2)) or 1)
        counted = [runner.split(both, 2) for both in counts.map_rows(_with_totals, groups)]
        kept = runner.keep([handle for pair in counted for handle in pair])
        self.stripes, totals = kept[::2], runner.fetch(kept[1::2], "Counting")
        self.row_totals = interleave([rows for rows, _ in totals])
        self.column_totals = np.sum([columns for _, columns in totals], axis=0)
        if weighting == "count":
            return
        rows, columns = self.row_totals / (self.row_totals.sum() or 1), self.column_totals
        if weighting == "tfidf":
            rows, columns = word_counts, columns if context_counts is None else context_counts
        divisors = [rows[group].astype(np.float64) for group in groups]
        shared = runner.everywhere(columns.astype(np.float64), weighting == "ppmi")
        self.stripes = runner.keep(runner.map(_weigh, self.stripes, divisors, *shared, pinned=True))

    def require_signal(self) -> None:
        """Refuse weights that are all zero."""
        if not any(self.runner.fetch(self.runner.map(_has_cells, self.stripes))):
            raise ValueError(
                "No word has a context more often than chance predicts, so every PPMI weight is 0. "
                "Pass several different documents, not one text or copies of it."
            )

    def rows(self, function: Callable[..., np.ndarray], *shared: Any, label: str) -> np.ndarray:
        """Return ``function(stripe, *shared)`` of every stripe, in vocabulary order."""
        columns = self.runner.everywhere(*shared)
        parts = self.runner.map(function, self.stripes, *columns, label=label, pinned=True)
        return interleave(self.runner.fetch(parts, label))


def _with_totals(stripe: sparse.csr_matrix) -> tuple[sparse.csr_matrix, tuple[np.ndarray, ...]]:
    totals = (stripe @ np.ones(stripe.shape[1]), stripe.T @ np.ones(stripe.shape[0]))
    return _like(stripe, stripe.data.astype(np.float32), stripe.indices, stripe.indptr), totals


def _has_cells(stripe: sparse.csr_matrix) -> bool:
    return stripe.nnz > 0


def _like(stripe: sparse.csr_matrix, *cells: np.ndarray) -> sparse.csr_matrix:
    return sparse.csr_matrix(cells, stripe.shape)


def cells_of(stripe: sparse.csr_matrix) -> tuple[np.ndarray, ...]:
    """Return a stripe's arrays in the one set of types that the kernels are compiled for."""
    return (
        stripe.indptr.astype(np.int64),
        np.require(stripe.indices, np.int32, "W"),
        np.require(stripe.data, np.float32, "W"),
    )


def _weigh(
    stripe: sparse.csr_matrix, rows: np.ndarray, columns: np.ndarray, logarithm: bool
) -> sparse.csr_matrix:
    indptr = np.zeros(stripe.shape[0] + 1, np.int64)
    indices, ratios = np.empty(stripe.nnz, np.int32), np.empty(stripe.nnz, np.float32)
    _divide(*cells_of(stripe), rows, columns, float(logarithm), indptr, indices, ratios)
    kept = ratios[: indptr[-1]]
    return _like(
        stripe, np.log(kept, out=kept) if logarithm else kept, indices[: len(kept)], indptr
    )


def multiply(stripe: sparse.csr_matrix, dense: np.ndarray) -> np.ndarray:
    """Return ``stripe @ dense``, without the GIL."""
    if len(dense) != stripe.shape[1]:
        raise ValueError(f"Cannot multiply shapes {stripe.shape} and {dense.shape}.")
    product = np.zeros((stripe.shape[0], dense.shape[1]), np.float32)
    _multiply(*cells_of(stripe), dense, product)
    return product


@kernel
def _divide(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    least: float,
    kept_indptr: np.ndarray,
    kept_indices: np.ndarray,
    ratios: np.ndarray,
) -> None:
    """Divide each count by its row's and its column's number, and keep those above `least`."""
    size = np.uint64(0)
    for row in range(len(rows)):
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            kept_indices[size] = indices[cell]
            ratios[size] = counts[cell] / (rows[row] * columns[np.uint32(indices[cell])])
            size += np.uint64(ratios[size] > least)
        kept_indptr[row + 1] = size


@kernel
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    dense: np.ndarray,
    product: np.ndarray,
) -> None:
    for row in range(len(product)):
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column, weight = np.uint32(indices[cell]), weights[cell]
            for k in range(product.shape[1]):
                product[row, k] += weight * dense[column, k]
