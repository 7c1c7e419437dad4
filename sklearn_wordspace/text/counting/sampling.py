"""Thinning frequent words and sampling document-wide pairs, before counting."""

from typing import NamedTuple

import numpy as np

from ..._core.jit import kernel
from ..._core.random import below, fraction, random_bits
from ..stream import TokenStream

# The tuned constants of thinning.
#: A word is thinned only once it has been seen about this often, which is enough to place it.
ENOUGH_TOKENS = 300
LEAST_THRESHOLD = 2e-5


class Sampling(NamedTuple):
    """A random view of a corpus.

    What happens to a document depends only on the seed and its key, never on how the corpus
    was split.
    """

    #: The chance that a token of each word is kept.
    keep: np.ndarray
    #: Whether to shuffle each document, so that a numeric window draws pairs from all of it.
    shuffle: bool
    seed: int


def automatic_threshold(n_tokens: int) -> float:
    """Return what ``subsample="auto"`` stands for."""
    return min(1.0, max(LEAST_THRESHOLD, ENOUGH_TOKENS / max(n_tokens, 1)))


def keep_probability(counts: np.ndarray, threshold: float | None) -> np.ndarray:
    """Return word2vec's √(t/f) + t/f, at most 1, for threshold t and each word's frequency f."""
    if threshold is None:
        return np.ones(len(counts), np.float32)
    ratio = threshold * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def sample_stream(stream: TokenStream, keys: np.ndarray, sampling: Sampling) -> TokenStream:
    """Return the view of some documents, given their `keys`."""
    if not sampling.shuffle and (sampling.keep == 1).all():
        return stream
    ids, offsets = np.empty_like(stream.ids), np.zeros_like(stream.offsets)
    _sample(*stream, keys.copy(), sampling.keep.copy(), *sampling[1:], ids, offsets)
    return TokenStream(ids[: offsets[-1]], offsets)


@kernel
def _sample(
    ids: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    keep: np.ndarray,
    shuffle: bool,
    seed: int,
    kept_ids: np.ndarray,
    kept_offsets: np.ndarray,
) -> None:
    size = 0
    for document in range(len(offsets) - 1):
        own_seed = np.int64(random_bits(seed, keys[document]))
        start, first_kept = offsets[document], size
        for position in range(offsets[document + 1] - start):
            word = np.uint32(ids[np.uint64(start + position)])
            kept_ids[np.uint64(size)] = word
            size += fraction(random_bits(own_seed, position)) < keep[word]
        if shuffle:
            for position in range(1, size - first_kept):
                here = np.uint64(first_kept + position)
                there = np.uint64(first_kept) + below(
                    random_bits(~own_seed, position), position + 1
                )
                kept_ids[here], kept_ids[there] = kept_ids[there], kept_ids[here]
        kept_offsets[document + 1] = size
