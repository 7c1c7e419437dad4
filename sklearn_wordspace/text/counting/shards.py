"""Co-occurrence counts as embedders get them: some rows at a time, where the corpus lives."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, repeat
from operator import add
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._core.runner import Handle, Runner
from ..batches import Batches
from ..stream import Batch, TokenStream, join_streams, offsets_of
from ..window import Window
from .counters import BYTES_PER_CELL, WindowCounter, check_cells_fit, estimate_cells
from .sampling import Sampling, sample_stream

#: Partitions are joined into shards of about this many tokens, each counted on its own. Larger
#: shards repeat fewer cells; smaller ones are easier to hold and to move.
SHARD_TOKENS = 1 << 25


class Counts(NamedTuple):
    """A words × contexts matrix that is the sum of what each of its counters counts."""

    runner: Runner
    counters: Sequence[Handle]
    n_words: int
    #: An estimate, which errs on the high side if there are several counters.
    n_cells: int

    def stripes_for(self, cells_each: float) -> int:
        """Return how many stripes keep each within `cells_each` and a worker's memory."""
        fitting = self.runner.task_bytes / (3 * BYTES_PER_CELL)  # Two stripes and their sum.
        return math.ceil(self.n_cells / min(cells_each, fitting))

    def deal_words(self, n_groups: int) -> list[np.ndarray]:
        """Deal the words round-robin, so that each group gets its share of frequent ones."""
        return [np.arange(group, self.n_words, n_groups) for group in range(n_groups)]

    def map_rows(
        self, function: Callable[..., Any], groups: Sequence[np.ndarray], *columns: Iterable[Any]
    ) -> list[Handle]:
        """Call ``function(matrix[rows], ...)`` for each group of rows, and drop the rows again."""
        runner = self.runner
        if len(self.counters) == 1:
            counters = [self.counters[0]] * len(groups)
            functions = [function] * len(groups)
            calls = (functions, counters, groups, *columns)
            return runner.map(_count_then, *calls, label="Counting", pinned=True)
        stripes = [
            runner.reduce(add, runner.map(_count, self.counters, *runner.everywhere(rows)))
            for rows in groups
        ]
        return runner.map(function, stripes, *columns, pinned=True)


def _count(counter: Any, rows: np.ndarray) -> sparse.csr_matrix:
    return counter.count(rows)


def _count_then(function: Callable[..., Any], counter: Any, rows: np.ndarray, *rest: Any) -> Any:
    return function(counter.count(rows), *rest)


def _sample_batches(
    runner: Runner, batches: Batches, vocabulary: dict[str, int], sampling: Sampling, first: int
) -> list[Handle]:
    starts = (first + offsets_of(batches.heights)[:-1]).tolist()
    shared = runner.everywhere(vocabulary, sampling)
    return runner.map(_sample_batch, batches.handles, starts, *shared)


def _sample_batch(
    batch: Batch, start: int, vocabulary: dict[str, int], sampling: Sampling
) -> TokenStream:
    return sample_stream(batch.known(vocabulary), start, sampling)


def _shards(
    runner: Runner, streams: Sequence[Handle], token_totals: np.ndarray
) -> list[list[list[Handle]]]:
    """Group neighbouring streams, each group as the columns of one call."""
    shard_of = (np.cumsum(token_totals) - token_totals) // min(SHARD_TOKENS, runner.task_bytes / 12)
    groups = groupby(range(len(streams)), shard_of.__getitem__)
    return [[[streams[member]] for member in members] for _, members in groups]


def count_windows(
    runner: Runner,
    batches: Batches,
    vocabulary: dict[str, int],
    sampling: Sampling,
    first_document: int,
    n_kept: float,
    window: Window,
) -> Counts:
    """Prepare to count words × words in a view that keeps about `n_kept` tokens."""
    streams = _sample_batches(runner, batches, vocabulary, sampling, first_document)
    n_words, totals = len(vocabulary), np.array(batches.token_totals)
    counters = []
    for shard in _shards(runner, streams, totals * (n_kept / max(totals.sum(), 1))):
        counters += runner.map(_index_shard, [n_words], [window], *shard)
    counters = runner.keep(counters)
    n_cells = sum(runner.fetch(runner.map(estimate_cells, counters)))
    if runner.local:
        check_cells_fit(n_cells)
    return Counts(runner, counters, n_words, min(n_cells, n_words**2 * len(window.slots)))


def count_documents(
    runner: Runner,
    batches: Batches,
    vocabulary: dict[str, int],
    sampling: Sampling,
    first_document: int,
) -> Counts:
    """Prepare to count words × documents."""
    streams = _sample_batches(runner, batches, vocabulary, sampling, first_document)
    shape, starts = (len(vocabulary), len(batches)), offsets_of(batches.heights).tolist()
    counters = runner.map(_index_documents, streams, starts, repeat(shape))
    return Counts(runner, counters, len(vocabulary), sum(batches.token_totals))


def _index_documents(stream: TokenStream, start: int, shape: tuple[int, int]) -> "StoredCounter":
    own = stream.term_counts(shape[0]).T.tocsr()
    cells = (own.data.astype(np.float64), own.indices.astype(np.int64) + start, own.indptr)
    return StoredCounter(sparse.csr_matrix(cells, shape))


def _index_shard(n_words: int, window: Window, *streams: TokenStream) -> WindowCounter:
    return WindowCounter(join_streams(*streams), n_words, window)


class StoredCounter(NamedTuple):
    """Rows that are counted already."""

    matrix: sparse.csr_matrix

    def count(self, rows: np.ndarray) -> sparse.csr_matrix:  # type: ignore[override]
        return self.matrix[rows]


def stored_counts(runner: Runner, matrix: sparse.csr_matrix) -> Counts:
    """Present a checked matrix as counts."""
    return Counts(runner, [StoredCounter(matrix)], matrix.shape[0], matrix.nnz)
