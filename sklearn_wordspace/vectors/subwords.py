"""Finding the words that are spelled most like a string.

All of this follows from the words themselves, so nothing is stored with the vectors. Saved models
rely on it: a change to the constants needs a new version of the state and of the vector file.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._core.jit import helper, kernel
from .._core.simd import prefetch
from .._core.threads import spans, thread_map
from ..text.stream import offsets_of
from ..text.tokenizing.fingerprints import code_points, with_letter

SHORTEST_PIECE = 3
LONGEST_PIECE = 5
#: A longer string is no word, and has no pieces.
LONGEST_WORD = 40
#: A piece that more words have says little, and is not followed to them.
MOST_SHARERS = 100
N_ALIKE = 4
#: A word that is less alike than this is unrelated.
LEAST_LIKENESS = 0.15
#: A string of this length or more may be a word with one letter wrong, missing, added or moved.
LEAST_FOR_TYPOS = 4
#: Such a word's likeness is 1 − this / the string's length, and less the further down it stands.
TYPO_COST = 1.0
RANK_COST = 0.04
#: Words count by their likeness to this power, against a doubt that shortens a poor guess.
SHARPNESS = 3
DOUBT = 0.04

_QUERIES_PER_TASK = 1024


class Alike(NamedTuple):
    """For each string, the rows of the words most like it, the best first, and how alike."""

    rows: np.ndarray
    #: From 0 to 1, and 0 where there are fewer such words.
    likeness: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        """How much of each of those words' vectors the string gets."""
        weights = self.likeness**SHARPNESS
        return weights / (weights.sum(axis=1, keepdims=True) + np.float32(DOUBT))


class _Pieces(NamedTuple):
    """Hashes: string ``s`` has ``keys[starts[s] : starts[s + 1]]``."""

    keys: np.ndarray
    starts: np.ndarray


class _Table(NamedTuple):
    """The words that have each key: those of slot ``s`` start at ``starts[s]`` in `members`."""

    slots: np.ndarray
    starts: np.ndarray
    members: np.ndarray


class SubwordIndex:
    """The words that have a vector, by their pieces and by what is left when a letter is."""

    def __init__(self, words: Sequence[str], usable: np.ndarray) -> None:
        self._letters, self._usable = code_points(words), usable
        self._own = _cut(*self._letters, usable)
        self._table, places = _index(self._own)
        n_sharers = np.diff(self._table.starts)
        #: Each piece's squared idf; an empty slot has that of a piece which no word has.
        self._weights = (np.log((len(words) + 2) / (n_sharers + 1)) ** 2).astype(np.float32)
        totals = np.r_[0, np.cumsum(self._weights[places], dtype=np.float64)]
        self._scales = (np.diff(totals[self._own.starts]) + 1e-6).astype(np.float32) ** -0.5

    @cached_property
    def _typos(self) -> _Table:
        return _index(_cut(*self._letters, self._usable, typos=True))[0]

    def shared_pieces(self) -> sparse.csr_matrix:
        """Return pieces × words, for the pieces that several words have, the commonest first.

        A cell is 1 over the root of the word's number of pieces.
        """
        _, starts, members = self._table
        sizes = np.diff(starts)
        slots = np.flatnonzero(sizes > 1)
        slots = slots[np.argsort(-sizes[slots], kind="stable")]
        values = (np.diff(self._own.starts) + np.float32(1)).astype(np.float32) ** -0.5
        return sparse.csr_matrix((values[members], members, starts), (len(sizes), len(values)))[
            slots
        ]

    def among_themselves(self, n_jobs: int | None = None) -> Alike:
        """Return the other words that share most pieces with each word."""
        return self._search(self._own, np.arange(len(self._scales)), n_jobs)

    def find(self, strings: Sequence[str], n_jobs: int | None = None) -> Alike:
        """Return the words that share most pieces with each string, or are one slip from it."""
        letters, every = code_points(strings), np.ones(len(strings), bool)
        alike = self._search(_cut(*letters, every), np.full(len(strings), -1), n_jobs)
        _offer_typos(*letters, *_cut(*letters, every, True), *self._letters, *self._typos, *alike)
        return alike

    def _search(self, pieces: _Pieces, own_rows: np.ndarray, n_jobs: int | None) -> Alike:
        shape = (len(own_rows), N_ALIKE)
        alike = Alike(np.zeros(shape, np.int32), np.zeros(shape, np.float32))

        def search(span: slice) -> None:
            scores = np.zeros(len(self._scales), np.float32)
            met = np.empty(3 * LONGEST_WORD * MOST_SHARERS, np.int32)
            _offer_sharers(
                *(pieces.keys, pieces.starts[span.start : span.stop + 1], own_rows[span]),
                *(*self._table, self._weights, self._scales),
                *(scores, met, alike.rows[span], alike.likeness[span]),
            )

        list(thread_map(search, spans(len(own_rows), _QUERIES_PER_TASK), n_jobs))
        return alike


def _cut(
    letters: np.ndarray, bounds: np.ndarray, usable: np.ndarray, typos: bool = False
) -> _Pieces:
    """Hash the pieces of strings; or with `typos`, each string with and without each letter."""
    lengths = np.diff(bounds)
    digits = np.diff(offsets_of(letters - np.uint32(ord("0")) < 10)[bounds])
    # Numbers and codes that look alike mean nothing alike.
    usable = usable & (lengths <= LONGEST_WORD) & (digits < np.minimum(3, lengths / 2))
    sizes = range(SHORTEST_PIECE, LONGEST_PIECE + 1)
    if typos:
        counts = (lengths + 1) * (lengths >= LEAST_FOR_TYPOS - 1)
    else:
        counts = sum(np.maximum(lengths + 3 - size, 0) for size in sizes)
    starts = offsets_of(counts * usable)
    pieces = _Pieces(np.empty(starts[-1], np.uint32), starts)
    _hash_pieces(letters, bounds, typos, *pieces)
    return pieces


def _index(pieces: _Pieces) -> tuple[_Table, np.ndarray]:
    """Return the table of `pieces`, and each one's slot."""
    size = 1 << (len(pieces.keys) + 1).bit_length()
    table = _Table(
        np.zeros(size, np.uint32),
        np.zeros(size + 1, np.int32),
        np.empty(len(pieces.keys), np.int32),
    )
    places = np.empty(len(pieces.keys), np.int32)
    _fill(*pieces, places, *table)
    return table, places


@helper
def _key(code: Any) -> np.uint32:
    """Return 32 bits that are not 0, which marks an empty slot."""
    return np.uint32(code >> np.uint64(32)) | np.uint32(1 << 31)


@helper
def _slot(slots: np.ndarray, key: Any) -> np.uint64:
    mask = np.uint64(len(slots) - 1)
    slot = np.uint64(key) & mask
    while slots[slot] != key and slots[slot]:
        slot = (slot + np.uint64(1)) & mask
    return slot


@helper
def _offer(rows: np.ndarray, likeness: np.ndarray, query: int, row: int, value: Any) -> None:
    """Put a word in its place among the best so far, or raise it if it is there."""
    place = N_ALIKE - 1
    for other in range(N_ALIKE):
        if rows[query, other] == row and likeness[query, other] > 0:
            place = other
    if value <= likeness[query, place]:
        return
    while place and likeness[query, place - 1] < value:
        rows[query, place], likeness[query, place] = (
            rows[query, place - 1],
            likeness[query, place - 1],
        )
        place -= 1
    rows[query, place], likeness[query, place] = row, value


@kernel
def _hash_pieces(
    letters: np.ndarray, bounds: np.ndarray, typos: bool, keys: np.ndarray, starts: np.ndarray
) -> None:
    for word in range(len(starts) - 1):
        first, end, place = bounds[word], bounds[word + 1], starts[word]
        if place == starts[word + 1]:
            continue
        if typos:
            for skipped in range(first, end + 1):
                code = np.uint64(0)
                for at in range(first, end):
                    code = code if at == skipped else with_letter(code, letters[np.uint64(at)])
                keys[place + skipped - first] = _key(code)
            continue
        # A space stands before and after the word.
        for start in range(first - 1, end):
            code = np.uint64(0)
            for at in range(start, min(start + LONGEST_PIECE, end + 1)):
                code = with_letter(
                    code, letters[np.uint64(at)] if first <= at < end else np.uint32(32)
                )
                if at - start + 1 >= SHORTEST_PIECE:
                    keys[np.uint64(place)] = _key(code)
                    place += 1


@kernel
def _fill(
    keys: np.ndarray,
    key_starts: np.ndarray,
    places: np.ndarray,
    slots: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
) -> None:
    for piece in range(len(keys)):
        slot = _slot(slots, keys[piece])
        slots[slot], places[piece] = keys[piece], slot
        starts[slot] += 1
    for place in range(len(slots)):
        starts[place + 1] += starts[place]
    for word in range(len(key_starts) - 2, -1, -1):
        for piece in range(key_starts[word], key_starts[word + 1]):
            starts[places[piece]] -= 1
            members[starts[places[piece]]] = word


@kernel
def _offer_sharers(
    keys: np.ndarray,
    key_starts: np.ndarray,
    own_rows: np.ndarray,
    slots: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    scales: np.ndarray,
    scores: np.ndarray,
    met: np.ndarray,
    rows: np.ndarray,
    likeness: np.ndarray,
) -> None:
    """Likeness is the cosine between two strings' pieces, each weighted by its idf."""
    mask = np.uint64(len(slots) - 1)
    for query in range(len(own_rows)):
        total, n_met = np.float32(1e-6), np.uint64(0)
        for piece in range(key_starts[query], key_starts[query + 1]):
            if piece + 16 < len(keys):
                later = np.uint64(keys[np.uint64(piece + 16)]) & mask
                prefetch(slots, later)
                prefetch(starts, later)
                prefetch(weights, later)
                prefetch(members, starts[np.uint64(keys[np.uint64(piece + 6)]) & mask])
            slot = _slot(slots, keys[np.uint64(piece)])
            first, end, weight = starts[slot], starts[slot + np.uint64(1)], weights[slot]
            total += weight
            for place in range(first, end if end - first <= MOST_SHARERS else first):
                row = np.uint32(members[np.uint64(place)])
                met[n_met] = row
                n_met += np.uint64(scores[row] == 0)
                scores[row] += weight
        scale, least = 1 / np.sqrt(total), np.float32(LEAST_LIKENESS)
        for number in range(n_met):
            row = np.uint32(met[number])
            value, scores[row] = scores[row] * scales[row] * scale, 0
            if value > least and row != own_rows[query]:
                _offer(rows, likeness, query, row, min(value, 1))
                least = max(least, likeness[query, N_ALIKE - 1])


@helper
def _one_slip(first: np.ndarray, second: np.ndarray) -> bool:
    """Tell whether one letter is wrong, missing, added, or swapped with the next."""
    shorter, head, tail = min(len(first), len(second)), 0, 0
    while head < shorter and first[head] == second[head]:
        head += 1
    while tail < shorter - head and first[-1 - tail] == second[-1 - tail]:
        tail += 1
    rest = max(len(first), len(second)) - head - tail
    swapped = rest == 2 and len(first) == len(second)
    return rest < 2 or (
        swapped and first[head] == second[head + 1] and first[head + 1] == second[head]
    )


@kernel
def _offer_typos(
    letters: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    key_starts: np.ndarray,
    word_letters: np.ndarray,
    word_bounds: np.ndarray,
    slots: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    rows: np.ndarray,
    likeness: np.ndarray,
) -> None:
    """Two strings that are one slip apart are equal once each has lost at most one letter."""
    for query in range(len(rows)):
        length = bounds[query + 1] - bounds[query]
        if length < LEAST_FOR_TYPOS:
            continue
        string = letters[bounds[query] : bounds[query + 1]]
        for piece in range(key_starts[query], key_starts[query + 1]):
            slot = np.int64(_slot(slots, keys[piece]))
            for place in range(starts[slot], min(starts[slot + 1], starts[slot] + MOST_SHARERS)):
                row = members[place]
                if _one_slip(string, word_letters[word_bounds[row] : word_bounds[row + 1]]):
                    value = (1 - TYPO_COST / length) * (row + 1) ** -RANK_COST
                    _offer(rows, likeness, query, row, np.float32(value))
