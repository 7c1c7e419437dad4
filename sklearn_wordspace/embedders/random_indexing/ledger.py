"""What ``partial_fit`` accumulates between calls."""

import threading
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...text.stream import look_up, offsets_of
from ...text.vocabulary import WordTally, add_tallies
from ...vectors.word_vectors import WordVectors


class Entry(NamedTuple):
    """The counts of some batches."""

    words: Sequence[str]
    word_counts: np.ndarray
    #: Words × contexts.
    matrix: sparse.csr_matrix

    @property
    def size(self) -> int:
        return len(self.words) + self.matrix.nnz + 1


class Space(NamedTuple):
    """Finished word vectors."""

    vectors: WordVectors
    word_counts: np.ndarray
    #: What the parameter `normalize` resolved to.
    normalize: bool | str


class Ledger:
    """The counts of all batches, on top of the result of a ``fit`` if one came first.

    Entries are merged only with others of about their size, so on average a batch costs in
    proportion to its own.
    """

    def __init__(self, documents: bool, base: Space | None, entries: Sequence[Entry] = ()) -> None:
        #: Whether the contexts are documents rather than words.
        self.documents = documents
        self.base, self.entries = base, entries
        #: Held by the thread that turns the counts into vectors.
        self.lock = threading.Lock()

    def plus(self, entry: Entry) -> Ledger:
        """Return a ledger with one more batch."""
        entries = [*self.entries, entry]
        while len(entries) > 1 and 2 * entries[-1].size > entries[-2].size:
            entries[-2:] = [self._merge(entries[-2:])]
        return Ledger(self.documents, self.base, entries)

    def total(self) -> Entry:
        """Return the counts of all the batches."""
        self.entries = [self._merge(self.entries)]
        return self.entries[0]

    def on_base(self, later: Space, add: bool) -> Space:
        """Return the sum of the base's vectors and `later`'s, or their mean weighted by counts."""
        if self.base is None:
            return later
        parts = (self.base, later)
        tally = _pooled([(part.vectors.words, part.word_counts) for part in parts])
        vocabulary = tally.vocabulary
        matrix = np.zeros((len(vocabulary), later.vectors.matrix.shape[1]), np.float32)
        for vectors, counts, _ in parts:
            rows = look_up(vectors.words, vocabulary)
            shares = np.ones(len(rows)) if add else counts / np.maximum(tally.counts[rows], 1)
            matrix[rows] += shares[:, None] * vectors.matrix
        return Space(WordVectors(tally.words, matrix), tally.counts, later.normalize)

    def _merge(self, entries: Sequence[Entry]) -> Entry:
        tally = _pooled([(entry.words, entry.word_counts) for entry in entries])
        vocabulary, n_words = tally.vocabulary, len(tally.words)
        starts = offsets_of([entry.matrix.shape[1] for entry in entries])
        n_slots = max(entry.matrix.shape[1] // max(len(entry.words), 1) for entry in entries)
        shape = (n_words, starts[-1] if self.documents else n_slots * n_words)
        total = sparse.csr_matrix(shape)
        for (words, _, matrix), start in zip(entries[::-1], starts[-2::-1], strict=True):
            rows = look_up(words, vocabulary)
            if self.documents:
                columns = start + np.arange(matrix.shape[1])
            else:
                columns = (np.arange(n_slots)[:, None] * n_words + rows).ravel()
            cells = matrix.tocoo()
            # By way of columns, because a transposition sorts in linear time.
            moved = (cells.data, (columns[cells.col], rows[cells.row]))
            total += sparse.csr_matrix(moved, shape[::-1]).T.tocsr()
        return Entry(tuple(tally.words), tally.counts, total)


def _pooled(parts: list[tuple[Sequence[str], np.ndarray]]) -> WordTally:
    """Return the words of all the parts, in the order that one fit gives, and their counts."""
    tally = reduce(add_tallies, (WordTally(words, counts[None]) for words, counts in parts))
    return tally.ranked(np.ones(len(tally.words), bool))
