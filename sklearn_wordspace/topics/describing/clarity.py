"""Telling whether a text has topics at all. Clustering finds some even in random words."""

import numpy as np

from ...text.stream import TokenStream

#: Words must meet again this share more often than in shuffled text, and so many standard
#: deviations more.
LEAST_EXCESS = 0.08
LEAST_DEVIATIONS = 3
#: Fewer distinct documents are not judged.
LEAST_JUDGED = 100
_MOST_TOKENS = 40_000
#: Neighbours are left out, since one word of a text can be two tokens.
_DISTANCES = range(2, 7)


def has_topics(stream: TokenStream, nameless: int) -> bool:
    """Tell whether some distinct documents pair their words by more than chance.

    The id `nameless` stands for many rare words.
    """
    if len(stream.lengths) < LEAST_JUDGED:
        return True
    stream = stream.take(np.arange(0, len(stream.lengths), 1 + len(stream.ids) // _MOST_TOKENS))
    ids, documents = (
        stream.ids.astype(np.int64),
        np.arange(len(stream.lengths)).repeat(stream.lengths),
    )
    firsts = [np.flatnonzero(documents[gap:] == documents[:-gap]) for gap in _DISTANCES]
    pairs = np.concatenate([[at, at + gap] for at, gap in zip(firsts, _DISTANCES, strict=True)], 1)
    if pairs.shape[1] < 2 * len(stream.lengths):  # Documents of a word or two have no pairs.
        return True
    shares = np.bincount(ids) / len(ids)

    def meetings(tokens: np.ndarray) -> np.ndarray:
        low, high = tokens[pairs].min(axis=0), tokens[pairs].max(axis=0)
        keys = (low * len(shares) + high)[(low < high) & (high != nameless)]
        keys, counts = np.unique(keys, return_counts=True)
        expected = 2 * len(low) * shares[keys // len(shares)] * shares[keys % len(shares)]
        return np.minimum((counts - 1) / (1 + expected), 3) ** 2

    found, chance = meetings(ids), meetings(np.random.default_rng(0).permutation(ids))
    deviation = np.sqrt(2 * chance @ chance + 1)
    enough = max(LEAST_EXCESS * chance.sum(), LEAST_DEVIATIONS * deviation)
    return bool(found.sum() - chance.sum() > enough)
