"""Stochastic gradient descent on GloVe's loss, ½ Σ weight · (u·v + b + c − target)².

A block holds one group's parameters, a row for each word: its vector, padded with zeros, and then
half a set of lanes for the scalars below. A row is whole sets of lanes, and so whole cache lines.
"""

from typing import Any, NamedTuple

import numpy as np

from ..._core.jit import helper, kernel
from ..._core.simd import (
    HALF,
    LANES,
    load,
    load_half,
    prefetch_far,
    spread,
    store,
    store_half,
    total,
)
from .tiles import Tile
from .visits import PADDING

BIAS, SQUARED_GRADIENTS, SQUARED_NORM = -HALF, 1 - HALF, 2 - HALF
#: Up to this width the kernel is compiled for the exact width, which is up to twice as fast.
_UNROLLED_WIDTH = 528


class Solver(NamedTuple):
    """How a gradient becomes a step."""

    learning_rate: float
    adagrad: bool
    biases: bool
    #: With AdaGrad, no step undoes more than 1 / caution of its cell's error.
    caution: float = 1.0


def descend(visits: Tile, words: np.ndarray, contexts: np.ndarray, solver: Solver) -> float:
    """Take a step for each of the padded `visits`, and return the sum of the losses met."""
    width = words.shape[1]
    # The length of a tuple is known at compile time; that of an array is not.
    lanes = (0,) * (width // LANES) if width <= _UNROLLED_WIDTH else np.empty(width // LANES)
    pending = np.zeros((3, 8), np.float32)
    return _descend(
        *visits, words.ravel(), contexts.ravel(), lanes, *map(np.float32, solver), *pending
    )


@helper
def _starts(pair: Any, width: Any) -> tuple[np.uint64, np.uint64]:
    """Return where a cell's word and its context start in their blocks."""
    return np.uint64((pair >> 16) * width), np.uint64((pair & 0xFFFF) * width)


@helper
def _square(block: np.ndarray, u: Any, width: Any) -> np.float32:
    part = load_half(block, u + np.uint64(width - LANES))
    sums = part * part
    for k in range(0, width - LANES, LANES):
        part = load(block, u + np.uint64(k))
        sums = sums + part * part
    return total(sums)


@kernel
def _descend(
    pairs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    words: np.ndarray,
    contexts: np.ndarray,
    lanes: Any,
    learning_rate: np.float32,
    adagrad: np.float32,
    biases: np.float32,
    caution: np.float32,
    products: np.ndarray,
    word_steps: np.ndarray,
    context_steps: np.ndarray,
) -> float:
    """Each turn works on four cells, so that no stage waits for another's result.

    It fetches one cell's vectors, multiplies a second's, finds a third's gradient and moves a
    fourth's vectors. All but the gradient share one loop, so that fetches never come in a burst.
    The last three arrays carry results between stages. `adagrad` and `biases` are 1 or 0.
    """
    width = len(lanes) * LANES
    bias, squares = np.uint64(width + BIAS), np.uint64(width + SQUARED_GRADIENTS)
    norm, last = np.uint64(width + SQUARED_NORM), np.uint64(width - LANES)
    one = np.float32(1)
    damping = adagrad * caution * learning_rate
    loss = 0.0
    for turn in range(PADDING - 4, len(pairs) - PADDING):
        cell = np.uint64(turn + 4)
        next_u, next_v = u, v = _starts(pairs[cell], width)
        next_slot = slot = cell & np.uint64(7)
        # learning_rate / root, divided by 1 + caution · the share of the error that it would undo.
        word_root, context_root = np.sqrt(words[u + squares]), np.sqrt(contexts[v + squares])
        word_reach, context_reach = contexts[v + norm] + one, words[u + norm] + one
        reach = context_root * word_reach + word_root * context_reach
        rate = learning_rate / (word_root * context_root + damping * weights[cell] * reach)
        word_steps[slot], context_steps[slot] = rate * context_root, rate * word_root

        cell = np.uint64(turn + 2)
        slot = cell & np.uint64(7)
        u, v = _starts(pairs[cell], width)
        error = products[slot] + (words[u + bias] + contexts[v + bias] - targets[cell])
        gradient = weights[cell] * error
        loss += gradient * error
        words[u + squares] += adagrad * gradient * gradient
        contexts[v + squares] += adagrad * gradient * gradient
        word_steps[slot] *= gradient
        context_steps[slot] *= gradient

        cell = np.uint64(turn)
        slot = cell & np.uint64(7)
        u, v = _starts(pairs[cell], width)
        word_step, context_step = word_steps[slot], context_steps[slot]
        far_u, far_v = _starts(pairs[np.uint64(turn + PADDING)], width)
        prefetch_far(words, far_u + last)
        prefetch_far(contexts, far_v + last)
        sums = load_half(words, next_u + last) * load_half(contexts, next_v + last)
        for start in range(0, width - LANES, LANES):
            k = np.uint64(start)
            prefetch_far(words, far_u + k)
            prefetch_far(contexts, far_v + k)
            sums = sums + load(words, next_u + k) * load(contexts, next_v + k)
            word, context = load(words, u + k), load(contexts, v + k)
            store(words, u + k, word - spread(word_step) * context)
            store(contexts, v + k, context - spread(context_step) * word)
        products[next_slot] = total(sums)
        word, context = load_half(words, u + last), load_half(contexts, v + last)
        store_half(words, u + last, word - spread(word_step) * context)
        store_half(contexts, v + last, context - spread(context_step) * word)
        words[u + bias] -= biases * word_step
        contexts[v + bias] -= biases * context_step
        word_norm, context_norm, twice = (
            words[u + norm],
            contexts[v + norm],
            products[slot] + products[slot],
        )
        words[u + norm] = abs(word_norm + word_step * (word_step * context_norm - twice))
        contexts[v + norm] = abs(context_norm + context_step * (context_step * word_norm - twice))
        if turn & 15 == 0:  # Tracking misses the steps that were under way, and would drift.
            words[u + norm] = _square(words, u, width)
            contexts[v + norm] = _square(contexts, v, width)
    return loss / 2
