"""Passages as the hashes of their runs of tokens: finding them in documents, and dropping them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._core.jit import kernel
from ..._core.random import below
from ..stream import Batch, TokenStream, offsets_of
from .fingerprints import BASE, NUMBER, Coded, coded

#: Anything shorter may be a phrase that many people simply say. Saved hashes are of runs of this
#: length, so it must never change.
RUN_LENGTH = 10

FULL: int = np.iinfo(np.uint16).max
_TOKENS_AT_A_TIME = 1 << 16
_LEAVING = np.uint64(pow(int(BASE), RUN_LENGTH + 1, 2**64))
_RING = 16


class Runs(NamedTuple):
    """Places where runs stand."""

    hashes: np.ndarray
    documents: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def take(self, kept: np.ndarray) -> Runs:
        return Runs(*(column[kept] for column in self))


def drop_boilerplate(batch: Batch, hashes: np.ndarray) -> Batch:
    """Drop the runs that have `hashes`, except from a document that would have no word left."""
    if not len(hashes):
        return batch
    ids, size, lengths = np.empty_like(batch.stream.ids), 0, [np.empty(0, np.int64)]
    for part, own in own_tokens(batch, hashes):
        kept = part.ids if own is None else part.ids[own]
        ids[size : size + len(kept)] = kept
        size += len(kept)
        lengths.append(part.lengths if own is None else _sums(own, part))
    return batch._replace(stream=TokenStream(ids[:size], offsets_of(np.concatenate(lengths))))


def own_tokens(batch: Batch, hashes: np.ndarray) -> Iterator[tuple[TokenStream, np.ndarray | None]]:
    """Yield some documents at a time, with which of their tokens stay; None if all do."""
    whole, everything = coded(batch), np.ones(len(batch.stream.lengths), np.bool_)
    for part, runs in find_runs(whole, everything, _buckets_of(hashes), hashes):
        own = None
        if len(runs.hashes):
            own = uncovered(part, runs)
            wordless = _sums(own & (whole.codes[part.ids] & NUMBER == 0), part) == 0
            own |= np.repeat(wordless, part.lengths)
        yield part, own


def fill_buckets(batch: Coded, counted: np.ndarray, n_buckets: int) -> np.ndarray:
    """Return how many runs of the `counted` documents fall into each bucket, up to `FULL`."""
    buckets = np.zeros(n_buckets, np.uint16)
    _scan(*batch, counted, buckets, fill=True)
    return buckets


def find_runs(
    batch: Coded, counted: np.ndarray, wanted: np.ndarray, hashes: np.ndarray | None = None
) -> Iterator[tuple[TokenStream, Runs]]:
    """Yield some documents at a time, with their runs in `wanted` buckets and among `hashes`."""
    wanted = np.require(wanted, requirements="W")  # Dask may deliver it read-only.
    for span, part in batch.stream.parts(_TOKENS_AT_A_TIME):
        runs = _scan(part, batch.codes, counted[span], wanted, fill=False)
        if hashes is not None:
            found = hashes.take(np.searchsorted(hashes, runs.hashes), mode="clip") == runs.hashes
            runs = runs.take(found)
        yield part, runs


def runs_among(batch: Coded, hashes: np.ndarray) -> Runs:
    """Return all the runs of a batch that have one of `hashes`."""
    everything, found = np.ones(len(batch.stream.lengths), np.bool_), []
    n_documents = n_tokens = np.int64(0)
    for part, runs in find_runs(batch, everything, _buckets_of(hashes), hashes):
        starts, ends = (bound.astype(np.int64) + n_tokens for bound in (runs.starts, runs.ends))
        found.append(Runs(runs.hashes, runs.documents + n_documents, starts, ends))
        n_documents, n_tokens = n_documents + len(part.lengths), n_tokens + len(part.ids)
    return Runs(*map(np.concatenate, zip(*found, strict=True)))


def uncovered(part: TokenStream, runs: Runs) -> np.ndarray:
    """Return which tokens lie in none of the runs."""
    edges = np.zeros(len(part.ids) + 1, np.int8)
    edges[runs.starts] += 1
    edges[runs.ends] -= 1
    return np.cumsum(edges[:-1], dtype=np.int8) == 0


def _buckets_of(hashes: np.ndarray) -> np.ndarray:
    """Return a table in which the buckets of `hashes`, and few others, are not 0."""
    buckets = np.zeros(min(64 * len(hashes), 1 << 20), np.uint16)
    buckets[(hashes >> np.uint64(32)) * np.uint64(len(buckets)) >> np.uint64(32)] = 1
    return buckets


def _sums(flags: np.ndarray, part: TokenStream) -> np.ndarray:
    return np.diff(offsets_of(flags)[part.offsets])


def _scan(
    stream: TokenStream, codes: np.ndarray, counted: np.ndarray, buckets: np.ndarray, fill: bool
) -> Runs:
    room = 0 if fill else len(stream.ids)
    runs = Runs(np.empty(room, np.uint64), *np.empty((3, room), np.uint32))
    ring = np.zeros((2, _RING), np.uint64)
    size = _scan_runs(*stream, codes, counted, buckets, fill, *ring, *runs)
    return Runs(*(column[:size] for column in runs))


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
                buckets[bucket] += buckets[bucket] < FULL
            elif buckets[bucket]:
                hashes[size], documents[size], ends[size] = rolling, document, position
                starts[size] = recent_starts[(length - np.uint64(RUN_LENGTH)) & ring]
                size += 1
    return size
