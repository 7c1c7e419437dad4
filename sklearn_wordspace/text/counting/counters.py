"""Counting rows of the co-occurrence matrix.

Rows are independent, so they can be counted on any thread or machine and in any grouping.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from ..._core.jit import helper, kernel
from ..._core.memory import require_memory
from ..._core.simd import lowest_bit, prefetch
from ..._core.threads import thread_count, thread_map
from ..stream import TokenStream, offsets_of
from ..window import Window

#: Token positions are 32-bit.
MAX_TOKENS = 4_000_000_000
#: A column index and a float64 count; GloVe's tiles happen to take the same.
BYTES_PER_CELL = 12
_CELLS_PER_PIECE = 1 << 20
_LEAST_TOKENS_PER_PART = 1 << 18
_SAMPLED_CELLS = 1 << 15
_BOUNDARY = -1


class Counter(Protocol):
    """Something that can count any rows of a matrix."""

    def count(self, rows: np.ndarray) -> sparse.csr_matrix:
        """Return the given rows."""


class StoredCounter:
    """Rows that are counted already."""

    def __init__(self, matrix: sparse.csr_matrix) -> None:
        self.matrix = matrix

    def __sizeof__(self) -> int:
        """Tell Dask how large this is."""
        return self.matrix.nnz * BYTES_PER_CELL + self.matrix.indptr.nbytes

    def count(self, rows: np.ndarray) -> sparse.csr_matrix:
        """Return the given rows of the matrix."""
        return self.matrix[rows]


class JoinedCounter:
    """The columns of several counters side by side. None stands for one that counts nothing."""

    def __init__(self, widths: Sequence[int], *counters: Counter | None) -> None:
        self.parts = list(zip(counters, widths, strict=True))

    def __sizeof__(self) -> int:
        """Tell Dask how large this is."""
        return sum(counter.__sizeof__() for counter, _ in self.parts)

    def count(self, rows: np.ndarray) -> sparse.csr_matrix:
        """Return the given rows of the matrix."""
        blocks = [
            counter.count(rows) if counter else sparse.csr_matrix((len(rows), width))
            for counter, width in self.parts
        ]
        return sparse.hstack(blocks, "csr")


class WindowCounter:
    """Counts within a numeric window, from an index of where each word occurs."""

    def __init__(
        self, stream: TokenStream, n_words: int, window: Window, n_jobs: int | None
    ) -> None:
        length = len(stream.ids) + len(stream.offsets)
        if length > MAX_TOKENS:
            raise ValueError(
                f"One process can count at most {MAX_TOKENS:,} tokens. Pass the documents as a "
                "Dask bag."
            )
        self.sides = window.weights(int(stream.lengths.max(initial=0)))
        self.tokens = np.empty(length, np.int32)
        self.positions = np.empty(len(stream.ids), np.uint32)
        counts = self._index(stream, n_words, n_jobs)
        self.starts = offsets_of(counts)
        #: The most cells that each row can have.
        self.bounds = np.sum([_most_cells(counts, *sides, n_words) for sides in self.sides], axis=0)

    def _index(self, stream: TokenStream, n_words: int, n_jobs: int | None) -> np.ndarray:
        """Fill `tokens` and `positions`, a part for each thread, and return the words' counts."""
        size = max(-(-len(stream.ids) // thread_count(n_jobs)), _LEAST_TOKENS_PER_PART)
        parts = list(stream.parts(size))
        counts = thread_map(lambda part: part[1].frequencies(n_words)[0], parts, n_jobs)
        before = np.cumsum([np.zeros(n_words, np.int64), *counts], axis=0)
        starts, self.tokens[0] = offsets_of(before[-1])[:-1], _BOUNDARY
        calls = (
            partial(_index_positions, stream.ids, stream.offsets, span.start, span.stop, starts + n)
            for (span, _), n in zip(parts, before, strict=False)
        )
        list(thread_map(lambda call: call(self.tokens, self.positions), calls, n_jobs))
        return before[-1]

    def __sizeof__(self) -> int:
        """Tell Dask how large this is."""
        return self.tokens.nbytes + self.positions.nbytes + 2 * self.starts.nbytes

    def count(self, rows: np.ndarray) -> sparse.csr_matrix:
        """Return the given rows of the matrix, with the window's slots side by side."""
        slots = [self._count(rows, left, right) for left, right in self.sides]
        return sparse.hstack(slots, "csr") if len(slots) > 1 else slots[0]

    def _count(self, rows: np.ndarray, left: np.ndarray, right: np.ndarray) -> sparse.csr_matrix:
        n_words, counts = len(self.bounds), self.starts[rows + 1] - self.starts[rows]
        capacity = int(_most_cells(counts, left, right, n_words).sum()) + 1
        indptr = np.zeros(len(rows) + 1, np.int64)
        columns, values = np.empty(capacity, np.int32), np.empty(capacity)
        marks = np.zeros((2, n_words // 64 + 1), np.uint64)
        index = (self.tokens, self.starts, self.positions, left, right)
        _count_rows(rows, *index, np.zeros(n_words), *marks, indptr, columns, values)
        for array in (columns, values):
            array.resize(indptr[-1], refcheck=False)
        return sparse.csr_matrix((values, columns, indptr), (len(rows), n_words))


def _most_cells(
    counts: np.ndarray, left: np.ndarray, right: np.ndarray, n_words: int
) -> np.ndarray:
    return np.minimum(counts * (np.count_nonzero(left) + np.count_nonzero(right)), n_words)


class DocumentCounter:
    """Counts within whole documents: TᵀT for term counts T, less each token's pair with itself."""

    def __init__(self, stream: TokenStream, n_words: int) -> None:
        self.by_document = stream.term_counts(n_words).astype(np.float64)
        self.by_word = self.by_document.T.tocsr()
        reach = self.by_word.sign() @ np.diff(self.by_document.indptr)
        self.bounds = np.minimum(reach, n_words).astype(np.int64)

    def count(self, rows: np.ndarray) -> sparse.csr_matrix:
        """Return the given rows of the matrix."""
        occurrences = self.by_word[rows]
        own = (np.ravel(occurrences.sum(axis=1)), (np.arange(len(rows)), rows))
        counts = occurrences @ self.by_document
        return (counts - sparse.csr_matrix(own, counts.shape)).sorted_indices()


def make_counter(
    stream: TokenStream, n_words: int, window: Window, n_jobs: int | None
) -> WindowCounter | DocumentCounter:
    """Prepare to count the exact matrix."""
    if window.size == "document":
        return DocumentCounter(stream, n_words)
    return WindowCounter(stream, n_words, window, n_jobs)


def estimate_cells(counter: WindowCounter | DocumentCounter) -> int:
    """Return about how many cells the matrix has, from a sample of rows of all sizes."""
    most = int(counter.bounds.sum())
    step = int(np.clip(most // _SAMPLED_CELLS, 1, len(counter.bounds) // 200 + 1))
    sample = np.argsort(-counter.bounds, kind="stable")[step // 2 :: step].copy()
    return most * counter.count(sample).nnz // max(int(counter.bounds[sample].sum()), 1)


def check_cells_fit(cells: int) -> None:
    """Refuse a matrix that memory cannot hold, with the room that working on it takes."""
    require_memory(
        cells * BYTES_PER_CELL * 1.25,
        f"The {cells:,} or so cells of the co-occurrence matrix",
        "Raise min_count, set max_features, narrow the window, or pass the documents as a Dask "
        "bag on a cluster.",
    )


def count_matrix(counter: WindowCounter | DocumentCounter, n_jobs: int | None) -> sparse.csr_matrix:
    """Return the whole matrix."""
    n_cells = estimate_cells(counter)
    check_cells_fit(n_cells)
    n_words = len(counter.bounds)
    cuts = np.flatnonzero(np.diff(np.cumsum(counter.bounds) // _CELLS_PER_PIECE)) + 1
    pieces = thread_map(counter.count, np.split(np.arange(n_words), cuts), n_jobs)
    return _stack_rows(pieces, n_words, n_cells + n_cells // 4)


def _stack_rows(pieces: Iterable[sparse.csr_matrix], n_words: int, room: int) -> sparse.csr_matrix:
    """Like ``sparse.vstack``, but piece by piece into about enough `room`, at half the memory."""
    columns, values, lengths = np.empty(room, np.int32), np.empty(room), []
    size = 0
    for piece in pieces:
        for whole, part in ((columns, piece.indices), (values, piece.data)):
            if len(whole) < size + piece.nnz:
                whole.resize(size + piece.nnz, refcheck=False)
            whole[size : size + piece.nnz] = part
        size += piece.nnz
        lengths.append(np.diff(piece.indptr))
    indptr = offsets_of(np.concatenate(lengths))
    return sparse.csr_matrix((values[:size], columns[:size], indptr), (n_words, n_words))


@kernel
def _index_positions(
    ids: np.ndarray,
    offsets: np.ndarray,
    first: int,
    end: int,
    next_free: np.ndarray,
    tokens: np.ndarray,
    positions: np.ndarray,
) -> None:
    """Copy some documents with a boundary after each, and list the positions word by word."""
    for document in range(first + 1, end + 1):
        for source in range(np.uint64(offsets[document - 1]), np.uint64(offsets[document])):
            word, position = np.uint32(ids[source]), source + np.uint64(document)
            tokens[position] = word
            positions[np.uint64(next_free[word])] = position
            next_free[word] += 1
        tokens[offsets[document] + document] = _BOUNDARY


@helper
def _add_side(
    tokens: np.ndarray,
    position: Any,
    step: Any,
    weights: np.ndarray,
    row: np.ndarray,
    rare: bool,
    met: np.ndarray,
    n_met: np.uint64,
) -> np.uint64:
    """Add one side of a token's window to `row`, and list the new columns if the word is `rare`."""
    for distance in range(len(weights)):
        context = tokens[np.uint64(position + step * (distance + 1))]
        if context == _BOUNDARY:
            break
        before = row[np.uint32(context)]
        row[np.uint32(context)] = before + weights[distance]
        if rare:
            met[n_met] = context
            n_met += np.uint64((before == 0) & (weights[distance] > 0))
    return n_met


@helper
def _sort_columns(
    columns: np.ndarray, first: np.uint64, end: np.uint64, marks: np.ndarray, summary: np.ndarray
) -> None:
    """Set a bit in `marks` for each column, one in `summary` for each 64, and read them off."""
    one, six, low = np.uint64(1), np.uint64(6), np.uint64(63)
    for place in range(first, end):
        column = np.uint64(columns[place])
        marks[column >> six] |= one << (column & low)
        summary[column >> six >> six] |= one << (column >> six & low)
    for top in range(len(marks) // 64 + 1):
        while summary[top]:
            group = np.uint64(top) << six | lowest_bit(summary[top])
            summary[top] &= summary[top] - one
            bits, marks[group] = marks[group], 0
            while bits:
                columns[first] = group << six | lowest_bit(bits)
                bits &= bits - one
                first += one


@kernel
def _count_rows(
    rows: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    positions: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    row: np.ndarray,
    marks: np.ndarray,
    summary: np.ndarray,
    indptr: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """Add each word's windows into the dense scratch `row`, then move its cells out, in order.

    A frequent word's row is swept whole. For a rare one that would cost words × words in all, so
    its columns are listed as they are met, and then sorted.
    """
    size = np.uint64(0)
    for slot in range(len(rows)):
        first, end = starts[rows[slot]], starts[rows[slot] + 1]
        rare = (end - first) * (len(left) + len(right)) < len(row)
        listed = size
        for occurrence in range(first, end):
            if occurrence + 8 < len(positions):
                ahead = np.int64(positions[np.uint64(occurrence + 8)])
                prefetch(tokens, ahead - len(left))
                prefetch(tokens, ahead)
                prefetch(tokens, ahead + len(right))
            position = np.int64(positions[np.uint64(occurrence)])
            listed = _add_side(tokens, position, np.int64(-1), left, row, rare, columns, listed)
            listed = _add_side(tokens, position, np.int64(1), right, row, rare, columns, listed)
        if rare:
            _sort_columns(columns, size, listed, marks, summary)
            for place in range(size, listed):
                column = np.uint32(columns[place])
                values[place], row[column] = row[column], 0
            size = listed
        else:
            for index in range(len(row)):
                columns[size], values[size], row[index] = index, row[index], 0
                size += np.uint64(values[size] != 0)
        indptr[slot + 1] = size
