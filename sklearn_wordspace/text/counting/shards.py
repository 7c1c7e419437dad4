"""Preparing to count a corpus where it lives: in one piece, or on Dask in shards."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np
from scipy import sparse

from ..._core.runner import Handle, Runner
from ..batches import Batches
from ..stream import Batch, TokenStream, join_streams, offsets_of
from ..tokenizing.fingerprints import fingerprints
from ..window import Window
from .context_counts import ContextCounts
from .counters import StoredCounter, WindowCounter, check_cells_fit, estimate_cells
from .sampling import Sampling, sample_stream

#: Partitions are joined into shards of about this many tokens, each counted on its own. Larger
#: shards repeat fewer cells; smaller ones are easier to hold and to move.
SHARD_TOKENS = 1 << 25


def sample_batches(
    runner: Runner, batches: Batches, vocabulary: dict[str, int], sampling: Sampling, first: int
) -> list[Handle[TokenStream]]:
    """Return each batch's known tokens in a random view; its numbers count from `first`."""
    keys = first + batches.numbers
    if sampling.shuffle:  # Then a document's draws stay the same in any order and any batch.
        found = batches.coded.gather(partial(fingerprints, sketched=False))
        keys = (np.concatenate([one.exact for one in found]) >> np.uint64(2)).astype(np.int64)
    vocabulary, sampling = runner.share(vocabulary), runner.share(sampling)
    return runner.run(
        partial(_sample_batch, batch, own, vocabulary, sampling)
        for batch, own in zip(batches.handles, batches.cut(keys), strict=True)
    )


def _sample_batch(
    batch: Batch, keys: np.ndarray, vocabulary: dict[str, int], sampling: Sampling
) -> TokenStream:
    return sample_stream(batch.known(vocabulary), keys, sampling)


def count_windows(
    runner: Runner,
    streams: Sequence[Handle[TokenStream]],
    sizes: np.ndarray,
    n_words: int,
    window: Window,
) -> ContextCounts:
    """Prepare to count words × words in streams of about these `sizes`."""
    shard_of = offsets_of(sizes)[:-1] // min(SHARD_TOKENS, runner.task_bytes / 12)
    shards = groupby(range(len(streams)), shard_of.__getitem__)
    threads = runner.n_jobs if runner.local else 1
    counters = runner.run(
        partial(_index_shard, [streams[member] for member in members], n_words, window, threads)
        for _, members in shards
    )
    counters = runner.keep(counters)
    n_cells = sum(runner.fetch(runner.run(partial(estimate_cells, one) for one in counters)))
    if runner.local:
        check_cells_fit(n_cells)
    shape = (n_words, n_words * len(window.slots))
    return ContextCounts(runner, counters, shape, min(n_cells, shape[0] * shape[1]))


def _index_shard(
    streams: list[TokenStream], n_words: int, window: Window, n_jobs: int | None
) -> WindowCounter:
    return WindowCounter(join_streams(*streams), n_words, window, n_jobs)


def count_documents(
    runner: Runner, streams: Sequence[Handle[TokenStream]], batches: Batches, n_words: int
) -> ContextCounts:
    """Prepare to count words × documents in the streams of `batches`."""
    shape = (n_words, len(batches))
    counters = runner.run(
        partial(_index_documents, stream, numbers, shape)
        for stream, numbers in zip(streams, batches.cut(batches.numbers), strict=True)
    )
    return ContextCounts(runner, counters, shape, sum(batches.token_totals))


def _index_documents(
    stream: TokenStream, numbers: np.ndarray, shape: tuple[int, int]
) -> StoredCounter:
    own = stream.word_counts(shape[0])
    cells = (own.data.astype(np.float64), numbers[own.indices], own.indptr)
    return StoredCounter(sparse.csr_matrix(cells, shape))
