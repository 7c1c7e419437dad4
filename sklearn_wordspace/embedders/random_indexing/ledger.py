"""The counts that ``partial_fit`` keeps between calls, as a list of plain tuples.

An entry is (words, how often each occurs, their words × contexts counts). Entries are merged only
with others of about their size, so on average a batch costs in proportion to its own.
"""

from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np
from scipy import sparse

from ...text.stream import look_up, offsets_of
from ...text.vocabulary import WordTally, add_tallies, rank_words
from ...vectors.word_vectors import WordVectors

Entry: TypeAlias = tuple[Sequence[str], np.ndarray, sparse.csr_matrix]


def record(ledger: list[Entry], entry: Entry, documents: bool) -> list[Entry]:
    """Return the ledger with one more entry. `documents` says what the contexts are."""
    ledger = [*ledger, entry]
    while len(ledger) > 1 and 2 * _size(ledger[-1]) > _size(ledger[-2]):
        ledger[-2:] = [merge(ledger[-2:], documents)]
    return ledger


def _size(entry: Entry) -> int:
    return len(entry[0]) + entry[2].nnz + 1


def merge(ledger: list[Entry], documents: bool) -> Entry:
    """Return the sum of the entries."""
    vocabulary, counts = _pooled([entry[:2] for entry in ledger])
    starts = offsets_of([matrix.shape[1] for _, _, matrix in ledger])
    n_slots = max(matrix.shape[1] // max(len(words), 1) for words, _, matrix in ledger)
    shape = (len(vocabulary), starts[-1] if documents else n_slots * len(vocabulary))
    total = sparse.csr_matrix(shape)
    for (words, _, matrix), start in zip(ledger[::-1], starts[-2::-1], strict=True):
        rows = look_up(words, vocabulary)
        if documents:
            columns = start + np.arange(matrix.shape[1])
        else:
            columns = (np.arange(n_slots)[:, None] * len(vocabulary) + rows).ravel()
        cells = matrix.tocoo()
        # By way of columns, because a transposition sorts in linear time.
        moved = sparse.csr_matrix((cells.data, (columns[cells.col], rows[cells.row])), shape[::-1])
        total += moved.T.tocsr()
    return tuple(vocabulary), counts, total


def blend(parts: list[tuple[WordVectors, np.ndarray]], add: bool) -> tuple[WordVectors, np.ndarray]:
    """Return the sum of the vectors, or their mean weighted by word counts, and the counts."""
    vocabulary, counts = _pooled([(vectors.words, counts) for vectors, counts in parts])
    matrix = np.zeros((len(vocabulary), parts[0][0].matrix.shape[1]), np.float32)
    for vectors, own_counts in parts:
        rows = look_up(vectors.words, vocabulary)
        shares = np.ones(len(rows)) if add else own_counts / np.maximum(counts[rows], 1)
        matrix[rows] += shares[:, None] * vectors.matrix
    return WordVectors(vocabulary, matrix), counts


def _pooled(parts: list[tuple[Sequence[str], np.ndarray]]) -> tuple[dict[str, int], np.ndarray]:
    """Return the vocabulary of all the parts, in the order that one fit gives, and its counts."""
    tally = reduce(add_tallies, (WordTally(words, counts[None]) for words, counts in parts))
    ranked = rank_words(tally, np.ones(len(tally.words), bool))
    return {tally.words[place]: row for row, place in enumerate(ranked)}, tally.counts[ranked]
