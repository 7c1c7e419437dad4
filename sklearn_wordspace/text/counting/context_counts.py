"""Counts as embedders get them: some rows at a time, where the corpus lives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.runner import Handle, Runner
from .counters import BYTES_PER_CELL, Counter, JoinedCounter, StoredCounter

_CELLS_PER_STRIPE = 2_000_000


@dataclass(frozen=True, repr=False)
class ContextCounts:
    """How often each word has each context; what :meth:`BaseEmbedder.count_contexts` returns.

    The matrix is never held whole. `map_rows` counts it in stripes of rows, on threads or on Dask.

    Attributes
    ----------
    shape : tuple of int
        Words × contexts.
    n_cells : int
        About how many counts are not 0. On Dask it errs on the high side.

    Examples
    --------
    >>> from sklearn_wordspace import Corpus
    >>> counts = Corpus([0, 1, 0, 2], [0, 2, 4], ["a", "b", "c"], window=1).count_contexts()
    >>> counts.map_rows(lambda rows: rows[:, :2].toarray())
    array([[0., 1.],
           [1., 0.],
           [1., 0.]])
    """

    runner: Runner
    #: The matrix is the sum of what each of these counts.
    counters: Sequence[Handle[Counter]]
    shape: tuple[int, int]
    n_cells: int

    def map_rows(self, function: Callable[..., Any], **shared: Any) -> Any:
        """Return ``function(rows, **shared)`` for all the words, in the order of the vocabulary.

        `rows` is a sparse matrix with the counts of some words. `function` returns an array or a
        sparse matrix with a row for each of them, which must not depend on the other rows.
        """
        groups = deal_words(self.shape[0], self.n_stripes())
        call = partial(function, **{key: self.runner.share(value) for key, value in shared.items()})
        parts = self.run_stripes([(rows, call) for rows in groups])
        return interleave(self.runner.fetch(parts, "Counting"))

    def run_stripes[T](self, tasks: Sequence[tuple[np.ndarray, partial[T]]]) -> list[Handle[T]]:
        """For each pair of word numbers and a call, make the call on those words' counts.

        The counts are the call's first argument. Its result stays where it was computed.
        """
        runner = self.runner
        if len(self.counters) == 1:
            calls = (
                partial(_count_then, self.counters[0], rows, call.func, **call.keywords)
                for rows, call in tasks
            )
            return runner.run(calls, label="Counting", pinned=True)
        return runner.run(
            (partial(call.func, self._sum(rows), **call.keywords) for rows, call in tasks),
            pinned=True,
        )

    def beside(self, other: ContextCounts) -> ContextCounts:
        """Return these counts with the columns of `other` after their own.

        :meta private:
        """
        widths = (self.shape[1], other.shape[1])
        pairs = zip_longest(self.counters, other.counters)
        counters = self.runner.run(partial(JoinedCounter, widths, *pair) for pair in pairs)
        shape, n_cells = (self.shape[0], sum(widths)), self.n_cells + other.n_cells
        return ContextCounts(self.runner, self.runner.keep(counters), shape, n_cells)

    def n_stripes(self) -> int:
        """Return a number of stripes that keeps each small, and several cores busy."""
        wanted = max(self.stripes_for(_CELLS_PER_STRIPE), min(self.n_cells / 40_000, 8))
        return min(self.shape[0], 2 * math.ceil(wanted / 2)) or 1

    def stripes_for(self, cells_each: float) -> int:
        """Return how many stripes keep each within `cells_each` and a worker's memory."""
        fitting = self.runner.task_bytes / (3 * BYTES_PER_CELL)  # Two stripes and their sum.
        return math.ceil(self.n_cells / min(cells_each, fitting))

    def _sum(self, rows: np.ndarray) -> Handle[sparse.csr_matrix]:
        rows = self.runner.share(rows)
        parts = self.runner.run(partial(_count, counter, rows) for counter in self.counters)
        return self.runner.reduce(add, parts)


def stored_counts(runner: Runner, matrix: sparse.csr_matrix) -> ContextCounts:
    """Present a checked matrix as counts."""
    return ContextCounts(runner, [StoredCounter(matrix)], matrix.shape, matrix.nnz)


def deal_words(n_words: int, n_groups: int) -> list[np.ndarray]:
    """Deal the words round-robin, so that each group gets its share of frequent ones."""
    return [np.arange(group, n_words, n_groups) for group in range(n_groups)]


def interleave(parts: Sequence[Any]) -> Any:
    """Put the rows of dealt groups, dense or sparse, back in vocabulary order."""
    n_words = sum(part.shape[0] for part in parts)
    if sparse.issparse(parts[0]):
        order = np.argsort(np.concatenate(deal_words(n_words, len(parts))))
        return sparse.vstack(parts, "csr")[order]
    whole = np.empty((n_words, *parts[0].shape[1:]), parts[0].dtype)
    for group, part in enumerate(parts):
        whole[group :: len(parts)] = part
    return whole


def _count(counter: Counter, rows: np.ndarray) -> sparse.csr_matrix:
    return counter.count(rows)


def _count_then[T](
    counter: Counter, rows: np.ndarray, then: Callable[..., T], /, **named: Any
) -> T:
    return then(counter.count(rows), **named)
