"""Random Indexing's ways of normalizing W · R."""

from collections.abc import Sequence

import numpy as np

from ...text.stream import look_up
from ...vectors.word_vectors import WordVectors
from ..shaping import center, level, set_lengths, unit_length
from ..weighting import WeightedCounts, multiply


def normalize(matrix: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Scale the rows to unit length, centre them, and scale them again, in place."""
    return unit_length(center(unit_length(matrix), totals))


def smooth(
    weighted: WeightedCounts, matrix: np.ndarray, totals: np.ndarray, word_counts: np.ndarray
) -> np.ndarray:
    """Return normalized vectors after two rounds of standing for the sum of their contexts'.

    What words really share adds up in each round, while the noise of the random vectors cancels.
    """
    once = normalize(weighted.rows(multiply, matrix, label="Smoothing"), totals)
    # Some of the sharper vector stays, or a keyword would dissolve into its topic.
    matrix = unit_length(weighted.rows(multiply, once, label="Smoothing"))
    matrix += once / 2
    weights = totals**0.25
    level(center(unit_length(matrix), weights), weights, 4)
    # A word counts for less if it is so common as to say nothing, or too rare to be placed well.
    surprise = 1 + np.log(word_counts.max() / np.maximum(word_counts, 1))
    reliability = word_counts / (word_counts + 2)
    lengths = np.sqrt(np.linalg.norm(matrix, axis=1)) * surprise**0.7 * reliability
    return set_lengths(matrix, lengths, totals)


def fold_in(weighted: WeightedCounts, words: Sequence[str], fitted: WordVectors) -> np.ndarray:
    """Place words in the space of smoothed vectors, by those that their contexts have there."""
    rows = look_up(words, fitted.vocabulary)
    known = fitted.matrix[rows] * (rows >= 0)[:, None]
    lengths = np.linalg.norm(known, axis=1, keepdims=True)
    matrix = unit_length(weighted.rows(multiply, known, label="Smoothing"))
    return matrix * np.where(lengths > 0, lengths, 1)
