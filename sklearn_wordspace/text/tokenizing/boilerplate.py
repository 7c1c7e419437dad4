"""Finding and dropping passages that many otherwise different documents share word for word.

A passage is known by the hashes of its runs of tokens, in which all numbers are alike. Runs are
first counted in a small table of buckets, so that only those of the full buckets are ever held.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._core.jit import kernel
from ..._core.random import below
from ..stream import Batch, TokenStream, offsets_of
from .fingerprints import BASE, NUMBER, Coded, document_hashes, word_codes

if TYPE_CHECKING:
    from ..batches import Batches

# The tuned constants. Saved hashes are of runs of this length, so it must never change.
#: Anything shorter may be a phrase that many people simply say.
RUN_LENGTH = 10
#: A run is boilerplate if this share of the distinct documents has it, and at least this many.
LEAST_SHARE = 0.01
LEAST_DOCUMENTS = 10
#: Only documents with so many words of their own in a row count. Others are copies of the passage.
LEAST_OWN_WORDS = 3
#: A run that overlaps one this many times as common only reaches into the documents' own text.
EDGE_RATIO = 8

_TOKENS_AT_A_TIME = 1 << 16
_FULL = np.iinfo(np.uint16).max
_LEAVING = np.uint64(pow(int(BASE), RUN_LENGTH + 1, 2**64))
_RING = 16


class _Runs(NamedTuple):
    """Places where runs stand."""

    hashes: np.ndarray
    documents: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


class _Tally(NamedTuple):
    """In how many documents each of some sorted hashes occurs."""

    hashes: np.ndarray
    counts: np.ndarray

    def at_least(self, least: int) -> "_Tally":
        return _Tally(self.hashes[self.counts >= least], self.counts[self.counts >= least])


def learn_boilerplate(batches: "Batches") -> np.ndarray:
    """Return the sorted hashes of the runs that are boilerplate, however the batches are cut."""
    originals, batches = batches.find_originals(document_hashes), batches.coded
    least = max(LEAST_DOCUMENTS, math.ceil(LEAST_SHARE * originals.sum()))
    if originals.sum() < least:
        return np.empty(0, np.uint64)
    # Chance fills a bucket to a quarter of `least`, and a full one holds at most 64 other runs.
    n_buckets = max(1 << 16, int(sum(batches.token_totals) / min(least / 4, 64)))
    buckets = batches.total(partial(_fill, n_buckets=n_buckets), _add_buckets, rows=originals)
    full = (buckets >= min(least, _FULL)).astype(np.uint16)
    if not full.any():
        return np.empty(0, np.uint64)
    tally = batches.total(partial(_count, wanted=full), _add_tallies, rows=originals)
    shared = tally.at_least(least)
    if len(shared.hashes):
        call = partial(_count, wanted=_buckets_of(shared.hashes), shared=shared)
        shared = batches.total(call, _add_tallies, rows=originals).at_least(least)
    return shared.hashes


def drop_boilerplate(batch: Batch, hashes: np.ndarray) -> Batch:
    """Drop the runs that have `hashes`, except from a document that would have no word left."""
    if not len(hashes):
        return batch
    codes, ids, lengths = word_codes(batch.words), np.empty_like(batch.stream.ids), []
    size, everything = 0, np.ones(len(batch.stream.offsets) - 1, np.bool_)
    for part, runs in _find(batch.stream, codes, everything, _buckets_of(hashes), hashes):
        kept, part_lengths = part.ids, part.lengths
        if len(runs.hashes):
            own = _uncovered(part, runs)
            wordless = _sums(own & (codes[part.ids] & NUMBER == 0), part) == 0
            own |= np.repeat(wordless, part_lengths)
            kept, part_lengths = kept[own], _sums(own, part)
        ids[size : size + len(kept)] = kept
        size += len(kept)
        lengths.append(part_lengths)
    offsets = offsets_of(np.concatenate([np.empty(0, np.int64), *lengths]))
    return batch._replace(stream=TokenStream(ids[:size], offsets))


def _fill(batch: Coded, counted: np.ndarray, n_buckets: int) -> np.ndarray:
    buckets = np.zeros(n_buckets, np.uint16)
    _scan(*batch, counted, buckets, fill=True)
    return buckets


def _add_buckets(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first + np.minimum(second, _FULL - first)


def _buckets_of(hashes: np.ndarray) -> np.ndarray:
    """Return a table in which the buckets of `hashes`, and few others, are not 0."""
    buckets = np.zeros(min(64 * len(hashes), 1 << 20), np.uint16)
    buckets[(hashes >> np.uint64(32)) * np.uint64(len(buckets)) >> np.uint64(32)] = 1
    return buckets


def _count(
    batch: Coded, counted: np.ndarray, wanted: np.ndarray, shared: _Tally | None = None
) -> _Tally:
    """Count the runs in `wanted` buckets; or the `shared` ones, where there is other text too."""
    codes, tallies = batch.codes, [_Tally(np.empty(0, np.uint64), np.empty(0))]
    for part, runs in _find(batch.stream, codes, counted, wanted, shared and shared.hashes):
        hashes, documents = runs.hashes, runs.documents
        if shared is not None and len(hashes):
            inner = _is_inner(runs, shared.counts[np.searchsorted(shared.hashes, hashes)])
            own = _uncovered(part, _Runs(*(column[inner] for column in runs)))
            kept = inner & _has_own_words(part, own, codes)[documents]
            hashes, documents = hashes[kept], documents[kept]
        # A document counts once for a run, however often it has it.
        once = np.unique(hashes + documents.astype(np.uint64) * BASE, return_index=True)[1]
        tallies.append(_Tally(*np.unique(hashes[once], return_counts=True)))
        if sum(len(tally.hashes) for tally in tallies[1:]) > len(tallies[0].hashes):
            tallies = [_add_tallies(*tallies)]
    return _add_tallies(*tallies)


def _add_tallies(*tallies: _Tally) -> _Tally:
    hashes, counts = map(np.concatenate, zip(*tallies, strict=True))
    distinct, places = np.unique(hashes, return_inverse=True)
    return _Tally(distinct, np.bincount(places, counts, len(distinct)))


def _find(
    stream: TokenStream,
    codes: np.ndarray,
    counted: np.ndarray,
    wanted: np.ndarray,
    hashes: np.ndarray | None,
) -> Iterator[tuple[TokenStream, _Runs]]:
    """Yield some documents at a time, with their runs in `wanted` buckets and among `hashes`."""
    wanted = np.require(wanted, requirements="W")  # Dask may deliver it read-only.
    for span, part in stream.parts(_TOKENS_AT_A_TIME):
        runs = _scan(part, codes, counted[span], wanted, fill=False)
        if hashes is not None:
            found = hashes.take(np.searchsorted(hashes, runs.hashes), mode="clip") == runs.hashes
            runs = _Runs(*(column[found] for column in runs))
        yield part, runs


def _is_inner(runs: _Runs, counts: np.ndarray) -> np.ndarray:
    """Return which runs overlap none that is far more common."""
    inner = np.ones(len(counts), np.bool_)
    for step in range(1, RUN_LENGTH):
        overlap = runs.starts[step:] < runs.ends[:-step]
        inner[step:] &= ~(overlap & (counts[:-step] >= EDGE_RATIO * counts[step:]))
        inner[:-step] &= ~(overlap & (counts[step:] >= EDGE_RATIO * counts[:-step]))
    return inner


def _uncovered(part: TokenStream, runs: _Runs) -> np.ndarray:
    """Return which tokens lie in none of the runs."""
    edges = np.zeros(len(part.ids) + 1, np.int8)
    edges[runs.starts] += 1
    edges[runs.ends] -= 1
    return np.cumsum(edges[:-1], dtype=np.int8) == 0


def _has_own_words(part: TokenStream, own: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return which documents have enough words in one stretch outside the runs."""
    opens = ~own
    opens[part.offsets[:-1][part.lengths > 0]] = True
    starts = np.flatnonzero(opens)
    words = np.add.reduceat(own & (codes[part.ids] & NUMBER == 0), starts, dtype=np.int32)
    found = np.zeros(len(part.lengths), np.bool_)
    found[np.searchsorted(part.offsets, starts[words >= LEAST_OWN_WORDS], "right") - 1] = True
    return found


def _sums(flags: np.ndarray, part: TokenStream) -> np.ndarray:
    return np.diff(offsets_of(flags)[part.offsets])


def _scan(
    stream: TokenStream, codes: np.ndarray, counted: np.ndarray, buckets: np.ndarray, fill: bool
) -> _Runs:
    room = 0 if fill else len(stream.ids)
    runs = _Runs(np.empty(room, np.uint64), *np.empty((3, room), np.uint32))
    ring = np.zeros((2, _RING), np.uint64)
    size = _scan_runs(*stream, codes, counted, buckets, fill, *ring, *runs)
    return _Runs(*(column[:size] for column in runs))


@kernel
def _scan_runs(
    ids: np.ndarray,
    offsets: np.ndarray,
    codes: np.ndarray,
    counted: np.ndarray,
    buckets: np.ndarray,
    fill: bool,
    recent_codes: np.ndarray,
    recent_starts: np.ndarray,
    hashes: np.ndarray,
    documents: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
) -> int:
    """Roll a hash over each `counted` document, in which numbers in a row are one token.

    Either `fill` each run's bucket, or write down the runs whose bucket is not 0.
    """
    size, ring = 0, np.uint64(_RING - 1)
    for document in range(len(counted)):
        if not counted[document]:
            continue
        position, end = np.uint64(offsets[document]), np.uint64(offsets[document + 1])
        rolling, length = np.uint64(0), np.uint64(0)
        while position < end:
            recent_starts[length & ring] = position
            code = codes[np.uint32(ids[position])]
            position += np.uint64(1)
            if code & NUMBER:
                code = NUMBER
                while position < end and codes[np.uint32(ids[position])] & NUMBER:
                    position += np.uint64(1)
            rolling = (rolling + code) * BASE
            recent_codes[length & ring] = code
            if length >= RUN_LENGTH:
                rolling -= recent_codes[(length - np.uint64(RUN_LENGTH)) & ring] * _LEAVING
            length += np.uint64(1)
            if length < RUN_LENGTH:
                continue
            bucket = below(rolling, len(buckets))
            if fill:
                buckets[bucket] += buckets[bucket] < _FULL
            elif buckets[bucket]:
                hashes[size], documents[size], ends[size] = rolling, document, position
                starts[size] = recent_starts[(length - np.uint64(RUN_LENGTH)) & ring]
                size += 1
    return size
