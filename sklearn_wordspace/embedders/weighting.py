"""A words × contexts matrix W of weighted counts, held in stripes where the corpus lives."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from .._core.jit import kernel
from .._core.row_sums import sum_rows
from .._core.threads import thread_map
from ..text.corpus import Corpus
from ..text.counting.context_counts import ContextCounts, deal_words, interleave

_CELLS_PER_TASK = 50_000


class _Totals(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray


class _Stripe(NamedTuple):
    cells: sparse.csr_matrix
    totals: _Totals


class WeightedCounts:
    """Counts X, weighted once for each distinct pair of a word and a context.

    ``"count"`` is X. ``"ppmi"`` is max(0, log(X · total / (row total · column total))).
    ``"tfidf"`` is X / (n(word) · n(context)), where n of a document is its column total.
    """

    def __init__(
        self,
        counts: ContextCounts,
        weighting: str,
        word_counts: np.ndarray,
        context_counts: np.ndarray | None,
    ) -> None:
        self.runner = runner = counts.runner
        groups = deal_words(counts.shape[0], counts.n_stripes())
        counted = counts.run_stripes([(rows, partial(_with_totals)) for rows in groups])
        stripes = runner.keep([runner.fields(stripe, _Stripe) for stripe in counted])
        self.stripes = [stripe.cells for stripe in stripes]
        totals = runner.fetch([stripe.totals for stripe in stripes], "Counting")
        self.row_totals = interleave([part.rows for part in totals])
        self.column_totals = np.sum([part.columns for part in totals], axis=0)
        del counted
        if weighting == "count":
            return
        rows, columns = self.row_totals / (self.row_totals.sum() or 1), self.column_totals
        if weighting == "tfidf":
            rows, columns = word_counts, columns if context_counts is None else context_counts
        rows, columns = rows.astype(np.float64), runner.share(columns.astype(np.float64))
        calls = (
            partial(_weigh, stripe, rows[group], columns, logarithm=weighting == "ppmi")
            for stripe, group in zip(self.stripes, groups, strict=True)
        )
        self.stripes = runner.keep(runner.run(calls, pinned=True))

    def require_signal(self) -> None:
        """Refuse weights that are all zero."""
        found = self.runner.run(partial(_has_cells, stripe) for stripe in self.stripes)
        if not any(self.runner.fetch(found)):
            raise ValueError(
                "No word has a context more often than chance predicts, so every PPMI weight is 0. "
                "Pass several different documents, not one text or copies of it."
            )

    def times[T](
        self, product: Callable[[sparse.csr_matrix, T], np.ndarray], factor: T, label: str
    ) -> np.ndarray:
        """Return ``product(W, factor)``, worked out stripe by stripe."""
        factor = self.runner.share(factor)
        calls = (partial(product, stripe, factor) for stripe in self.stripes)
        return interleave(self.runner.fetch(self.runner.run(calls, label, pinned=True), label))


def tfidf_rows(corpus: Corpus) -> sparse.csr_matrix:
    """Return the documents × words matrix of sublinear tf-idf, with rows of unit length."""
    return TfidfTransformer(sublinear_tf=True).fit_transform(corpus.term_counts)


def _with_totals(stripe: sparse.csr_matrix) -> _Stripe:
    totals = _Totals(stripe @ np.ones(stripe.shape[1]), stripe.T @ np.ones(stripe.shape[0]))
    cells = _like(stripe, stripe.data.astype(np.float32), stripe.indices, stripe.indptr)
    return _Stripe(cells, totals)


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


def multiply(stripe: sparse.csr_matrix, dense: np.ndarray, n_jobs: int | None = 1) -> np.ndarray:
    """Return ``stripe @ dense``, without the GIL."""
    if len(dense) != stripe.shape[1]:
        raise ValueError(f"Cannot multiply shapes {stripe.shape} and {dense.shape}.")
    product = np.empty((stripe.shape[0], dense.shape[1]), np.float32)
    (starts, *cells), dense = cells_of(stripe), np.require(dense, np.float32, ["C", "W"])

    def multiply_rows(span: slice) -> None:
        _multiply(starts[span.start : span.stop + 1], *cells, dense, product[span])

    cuts = np.searchsorted(starts, np.arange(0, stripe.nnz or 1, _CELLS_PER_TASK)).tolist()
    list(
        thread_map(multiply_rows, map(slice, cuts, [*cuts[1:], len(product)], strict=True), n_jobs)
    )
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
        sum_rows(dense, indices, weights, indptr[row], indptr[row + 1], product[row])
