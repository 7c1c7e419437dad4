"""Random Indexing's ways of normalizing W · R."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...text.stream import look_up
from ...vectors.neighbours import unit_rows
from ...vectors.word_vectors import WordVectors
from ..shaping import center, even_out, level, set_lengths
from ..weighting import WeightedCounts, multiply
from . import tuning

_unit = partial(unit_rows, in_place=True)


def normalize(matrix: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Scale the rows to unit length, centre them, and scale them again, in place."""
    if matrix.shape[1] == 1:  # Only signs are left, and centring would cancel equal ones.
        return _unit(matrix)
    return _unit(center(_unit(matrix), totals))


def smooth(
    weighted: WeightedCounts, matrix: np.ndarray, totals: np.ndarray, evening: float
) -> np.ndarray:
    """Return normalized vectors after two rounds of standing for the sum of their contexts'.

    What words really share adds up in each round, while the noise of the random vectors cancels.
    `evening` is the power by which the directions are evened out between the rounds.
    """
    once = normalize(weighted.times(multiply, matrix, label="Smoothing"), totals)
    if evening:
        even_out(once, totals**tuning.WEIGHT_POWER, evening, weighted.runner.n_jobs)
        _unit(once)
    matrix = _unit(weighted.times(multiply, once, label="Smoothing"))
    matrix += once * tuning.SHARP_SHARE
    return matrix


def shape(
    matrix: np.ndarray, totals: np.ndarray, word_counts: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    """Level smoothed vectors and set their lengths, where the topic stage will not."""
    weights = totals**tuning.WEIGHT_POWER
    level(center(_unit(matrix), weights), weights, tuning.LEVEL_SHARE, n_jobs)
    # A word counts for less if it is so common as to say nothing, or too rare to be placed well.
    surprise = 1 + np.log(word_counts.max() / np.maximum(word_counts, 1))
    reliability = word_counts / (word_counts + tuning.HALF_TRUST_COUNT)
    lengths = np.linalg.norm(matrix, axis=1) ** tuning.NORM_POWER
    lengths = lengths * surprise**tuning.SURPRISE_POWER * reliability
    return set_lengths(matrix, lengths, totals)


def fold_in(weighted: WeightedCounts, words: Sequence[str], fitted: WordVectors) -> np.ndarray:
    """Place words in the space of smoothed vectors, by those that their contexts have there."""
    rows = look_up(words, fitted.vocabulary)
    known = fitted.matrix[rows] * (rows >= 0)[:, None]
    lengths = np.linalg.norm(known, axis=1, keepdims=True)
    matrix = _unit(weighted.times(multiply, known, label="Smoothing"))
    return matrix * np.where(lengths > 0, lengths, 1)
