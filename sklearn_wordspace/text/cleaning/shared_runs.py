"""Finding the runs of tokens that many otherwise different documents share word for word.

Runs are first counted in a small table of buckets, so that only those of full buckets are held.
"""

import math
from functools import partial

import numpy as np

from ..batches import Batches
from ..stream import Batch, join_batches
from ..tokenizing.boilerplate import FULL, fill_buckets, find_runs
from ..tokenizing.fingerprints import BASE, Coded, coded
from .templates import RunCounts, judge_runs

#: A run is shared if this share of the distinct documents has it, and at least this many.
LEAST_SHARE = 0.01
LEAST_DOCUMENTS = 10
#: Shared runs are judged on so many documents, of which some dozens have even the rarest.
SAMPLE_DOCUMENTS = 4000


def learn_boilerplate(batches: Batches) -> np.ndarray:
    """Return the sorted hashes of the runs that are boilerplate, however the batches are cut."""
    rows = batches.choose_distinct(near=False, damped=False)
    least = max(LEAST_DOCUMENTS, math.ceil(LEAST_SHARE * len(rows)))
    if len(rows) < least or not len((shared := _shared_runs(batches, rows, least)).hashes):
        return np.empty(0, np.uint64)
    sample = batches.select(rows[:SAMPLE_DOCUMENTS])
    stream, codes = coded(join_batches(sample.gather(partial(_used_words))))
    return judge_runs(Coded(stream.take(np.argsort(sample.numbers)), codes), shared, least)


def _shared_runs(batches: Batches, rows: np.ndarray, least: int) -> RunCounts:
    """Return the runs that at `least` so many of the documents at `rows` have."""
    counted = np.zeros(len(batches), np.bool_)
    counted[rows] = True
    # Chance fills a bucket to a quarter of `least`, and a full one holds at most 64 other runs.
    n_buckets = max(1 << 16, int(sum(batches.token_totals) / min(least / 4, 64)))
    buckets = batches.coded.total(partial(fill_buckets, n_buckets=n_buckets), _add_buckets, counted)
    full = (buckets >= min(least, FULL)).astype(np.uint16)
    if not full.any():
        return _NO_RUNS
    hashes, counts = batches.coded.total(partial(_count, wanted=full), _add_counts, counted)
    return RunCounts(hashes[counts >= least], counts[counts >= least])


_NO_RUNS = RunCounts(np.empty(0, np.uint64), np.empty(0))


def _add_buckets(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first + np.minimum(second, FULL - first)


def _count(batch: Coded, counted: np.ndarray, wanted: np.ndarray) -> RunCounts:
    """Count the runs in `wanted` buckets."""
    found = [_NO_RUNS]
    for _, runs in find_runs(batch, counted, wanted):
        # A document counts once for a run, however often it has it.
        pairs = runs.hashes + runs.documents.astype(np.uint64) * BASE
        once = np.unique(pairs, return_index=True)[1]
        found.append(RunCounts(*np.unique(runs.hashes[once], return_counts=True)))
        if sum(len(one.hashes) for one in found[1:]) > len(found[0].hashes):
            found = [_add_counts(*found)]
    return _add_counts(*found)


def _add_counts(*found: RunCounts) -> RunCounts:
    hashes, counts = map(np.concatenate, zip(*found, strict=True))
    distinct, places = np.unique(hashes, return_inverse=True)
    return RunCounts(distinct, np.bincount(places, counts, len(distinct)))


def _used_words(batch: Batch) -> Batch:
    """Return a copy of `batch` that lists only the words that it has."""
    used = np.bincount(batch.stream.ids, minlength=len(batch.words)) > 0
    words = [batch.words[place] for place in np.flatnonzero(used).tolist()]
    return Batch(batch.stream.renumber(np.cumsum(used, dtype=np.int32) - 1), words)
