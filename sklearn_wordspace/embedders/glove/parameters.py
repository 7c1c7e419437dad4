"""GloVe's parameters, as whole arrays and as one block for each group of words."""

from typing import NamedTuple

import numpy as np

from ..._core.simd import HALF, LANES
from ...text.counting.context_counts import interleave
from . import tuning
from .descent import BIAS, SQUARED_GRADIENTS, SQUARED_NORM


class Side(NamedTuple):
    """The parameters of the words, or of the contexts."""

    factors: np.ndarray
    biases: np.ndarray
    #: AdaGrad's running sums.
    squared_gradients: np.ndarray

    def take(self, rows: np.ndarray) -> Side:
        """Return the parameters of some words."""
        return Side(*(array[rows] for array in self))


class Given(NamedTuple):
    """Starting values for some words."""

    #: Which words have them.
    rows: np.ndarray
    side: Side

    @classmethod
    def of(cls, rows: np.ndarray, factors: np.ndarray) -> Given:
        """Return starting vectors alone."""
        return cls(rows, Side(factors, *np.zeros((2, len(rows)), np.float32)))

    def of_group(self, group: int, n_groups: int) -> Given:
        """Return those of one group, by their numbers within it."""
        own = self.rows % n_groups == group
        return Given(self.rows[own] // n_groups, self.side.take(own))

    def plus(self, rows: np.ndarray, side: Side) -> Given:
        """Return these values and some more, which win where a word has both."""
        own = ~np.isin(self.rows, rows)
        arrays = (np.concatenate([a[own], b]) for a, b in zip(self.side, side, strict=True))
        return Given(np.concatenate([self.rows[own], rows]), Side(*arrays))


def new_block(n_words: int, width: int) -> np.ndarray:
    """Return a block of zeros that starts on a cache line."""
    memory = np.zeros(n_words * width + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + n_words * width].reshape(n_words, width)


def copy_block(block: np.ndarray) -> np.ndarray:
    """Return a copy that starts on a cache line."""
    copy = new_block(*block.shape)
    copy[:] = block
    return copy


def random_vectors(seed: int, n_words: int, n_components: int) -> np.ndarray:
    """Return starting vectors of about `START_LENGTH`."""
    noise = np.random.default_rng(seed).random((n_words, n_components), np.float32)
    noise -= 0.5
    noise *= tuning.START_LENGTH * (12 / n_components) ** 0.5
    return noise


def start_block(
    active: np.ndarray, given: Given, seed: int, n_components: int, least_squares: float
) -> np.ndarray:
    """Return a block of the given values, random ones for other `active` words, or zeros."""
    block = new_block(len(active), -(-(n_components + HALF) // LANES) * LANES)
    drawn = active.copy()
    drawn[given.rows] = False
    block[drawn, :n_components] = random_vectors(seed, int(drawn.sum()), n_components)
    block[given.rows, :n_components], block[given.rows, BIAS] = given.side[:2]
    block[given.rows, SQUARED_GRADIENTS] = given.side.squared_gradients
    block[:, SQUARED_GRADIENTS] = np.maximum(block[:, SQUARED_GRADIENTS], least_squares)
    return _measure(block)


def pull_block(
    block: np.ndarray, strengths: np.ndarray, anchors: Given, learning_rate: float, in_place: bool
) -> np.ndarray:
    """Take one implicit step on the penalty ½ strength · |vector − anchor|²."""
    block = block if in_place else copy_block(block)
    pulls = learning_rate * strengths / np.sqrt(block[:, SQUARED_GRADIENTS])
    kept = (1 / (1 + pulls)).astype(np.float32)[:, None]
    block[:, :BIAS] *= kept
    targets = anchors.side.factors
    block[anchors.rows, : targets.shape[1]] += (1 - kept[anchors.rows]) * targets
    return _measure(block)


def _measure(block: np.ndarray) -> np.ndarray:
    """Set the squared lengths, which the kernel only tracks, to their exact values."""
    block[:, SQUARED_NORM] = np.einsum("wk,wk->w", block[:, :BIAS], block[:, :BIAS])
    return block


def join_blocks(blocks: list[np.ndarray], n_components: int) -> Side:
    """Return the parameters in the blocks of all groups."""
    columns = (slice(n_components), BIAS, SQUARED_GRADIENTS)
    return Side(*(interleave([block[:, column] for block in blocks]) for column in columns))
