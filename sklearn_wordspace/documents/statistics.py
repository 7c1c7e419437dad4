"""What pooling learns from training documents: the weights of words, and the centre τ."""

from functools import partial

import numpy as np

from .._core.jit import kernel
from ..text.batches import Batches
from ..text.vocabulary import WordTally, add_tallies
from .pooling import damped_counts

#: The constant of smooth inverse frequency weights (Arora, Liang and Ma, 2017).
SIF_SMOOTHING = 1e-3
# The rows of a table of word statistics.
TOKENS, DOCUMENTS, DAMPED = range(3)


def word_statistics(batches: Batches) -> WordTally:
    """Return each word's tokens, its documents, and its sum over documents of 1 + log n."""
    words, damped = batches.total(partial(damped_counts), add_tallies)
    return WordTally(words, np.vstack([batches.tally.table, damped]))


def word_weights(statistics: np.ndarray, n_documents: int, weighting: str) -> np.ndarray:
    """Return each word's weight, and then that of a word never seen."""
    tokens, documents, _ = np.pad(statistics, ((0, 0), (0, 1)))
    if weighting == "tfidf":
        return 1 + np.log((1 + n_documents) / (1 + documents))
    if weighting == "sif":
        return SIF_SMOOTHING / (SIF_SMOOTHING + tokens / tokens.sum())
    return np.ones(len(tokens))


def center_shares(
    statistics: np.ndarray, weights: np.ndarray, weighting: str, center: str | None
) -> np.ndarray:
    """Return how much of each word's vector goes into τ."""
    per_word = weights[:-1]
    if center is None:
        return np.zeros_like(per_word)
    counts = statistics[DAMPED if weighting == "tfidf" else TOKENS]
    summed = per_word if center == "vocabulary" else per_word * counts
    return summed / (summed if center == "tokens" else per_word).sum()


def weighted_sum(matrix: np.ndarray, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return ``shares @ matrix[rows]`` in float32, added up in float64 and without a copy."""
    total = np.zeros(matrix.shape[1])
    _add_rows(matrix, rows, shares, total)
    return total.astype(np.float32)


@kernel
def _add_rows(matrix: np.ndarray, rows: np.ndarray, shares: np.ndarray, total: np.ndarray) -> None:
    for place in range(len(rows)):
        row, share = np.uint32(rows[place]), shares[place]
        for k in range(len(total)):
            total[k] += share * matrix[row, k]
