"""Which cells of a tile one epoch trains on: observed ones by weight, and drawn unobserved ones."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..._core.jit import helper, kernel
from ..._core.random import below, fraction, random_bits
from ..._core.threads import spans
from .tiles import Tile

#: Each run of visits starts and ends with this many of weight zero, so that the descent kernel
#: can look behind and ahead without asking where it is.
PADDING = 16
_RUN = 1 << 15
#: 2³² over the golden ratio. Its multiples spread more evenly than random numbers do.
_GOLDEN = 0x9E3779B9


class Draws(NamedTuple):
    """An alias table, from which one random number draws a word of a group by its mass."""

    thresholds: np.ndarray
    #: Each slot's own word and its alias. Indexing these is quicker than an unpredictable branch.
    choices: np.ndarray


class Unobserved(NamedTuple):
    """The unobserved cells of one tile."""

    number: int
    rows: Draws
    columns: Draws
    #: The target and the weight of such a cell, for each row.
    targets: np.ndarray
    weights: np.ndarray


def make_draws(masses: np.ndarray) -> Draws:
    """Return the table for drawing each word in proportion to its mass."""
    thresholds = masses / (masses.mean() or 1)
    aliases = np.arange(len(masses), dtype=np.uint16)
    _fill_aliases(np.argsort(thresholds, kind="stable"), thresholds, aliases)
    choices = np.stack([np.arange(len(masses), dtype=np.uint16), aliases], axis=1)
    return Draws(thresholds.astype(np.float32), choices)


def visit_runs(
    tile: Tile, unobserved: Unobserved, weight_floor: float, epoch: int, seed: int
) -> Iterator[Tile]:
    """Yield the epoch's visits in padded runs, each of which overwrites the one before.

    A cell whose weight is below `weight_floor` is visited in that share of the epochs, at the
    weight of the floor. The expected loss and gradient are unchanged.
    """
    n_cells, n_draws = len(tile.pairs), unobserved.number
    n_runs = len(spans(n_cells + n_draws, _RUN))
    room = min(_RUN, n_cells + n_draws) + 2 * PADDING + 2
    visits = Tile(*(np.zeros(room, column.dtype) for column in tile))
    tables = (*unobserved.rows, *unobserved.columns, unobserved.targets, unobserved.weights)
    for run in range(n_runs):
        first, end = n_cells * run // n_runs, n_cells * (run + 1) // n_runs
        size = _choose_observed(*tile, first, end, epoch, np.float32(weight_floor), *visits)
        first, end = n_draws * run // n_runs, n_draws * (run + 1) // n_runs
        if end > first:
            size = _mix_in_unobserved(*tables, first, end, seed, size, *visits)
        visits.pairs[size : size + PADDING] = visits.weights[size : size + PADDING] = 0
        yield Tile(*(column[: size + PADDING] for column in visits))


@kernel
def _choose_observed(
    pairs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    first: int,
    end: int,
    epoch: int,
    floor: np.float32,
    visit_pairs: np.ndarray,
    visit_targets: np.ndarray,
    visit_weights: np.ndarray,
) -> int:
    size = PADDING
    for cell in range(first, end):
        turn = fraction(np.uint64((cell + epoch) * _GOLDEN >> 8))
        visit_pairs[np.uint64(size)] = cell
        size += turn * floor <= weights[np.uint64(cell)]
    for visit in range(np.uint64(PADDING), np.uint64(size)):
        chosen = visit_pairs[visit]
        visit_pairs[visit], visit_targets[visit] = pairs[chosen], targets[chosen]
        visit_weights[visit] = weights[chosen] if weights[chosen] > floor else floor
    return size


@helper
def _draw(thresholds: np.ndarray, choices: np.ndarray, bits: Any) -> np.uint64:
    """Spend 32 random bits: their whole part picks a slot, their fraction its word or its alias."""
    scaled = np.uint64(np.uint32(bits)) * np.uint64(len(choices))
    slot = scaled >> np.uint64(32)
    other = np.uint64(fraction(scaled >> np.uint64(8)) >= thresholds[slot])
    return np.uint64(choices[slot, other])


@kernel
def _mix_in_unobserved(
    row_thresholds: np.ndarray,
    row_choices: np.ndarray,
    column_thresholds: np.ndarray,
    column_choices: np.ndarray,
    row_targets: np.ndarray,
    row_weights: np.ndarray,
    first: int,
    end: int,
    seed: int,
    size: int,
    pairs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Draw cells, and put each at a random place among the visits so far."""
    for draw in range(first, end):
        bits = random_bits(seed, draw)
        row = _draw(row_thresholds, row_choices, bits)
        column = _draw(column_thresholds, column_choices, bits >> np.uint64(32))
        place = np.uint64(PADDING) + below(bits * np.uint64(_GOLDEN), size + 1 - PADDING)
        last = np.uint64(size)
        pairs[last], pairs[place] = pairs[place], row << np.uint64(16) | column
        targets[last], targets[place] = targets[place], row_targets[row]
        weights[last], weights[place] = weights[place], row_weights[row]
        size += 1
    return size


@kernel
def _fill_aliases(order: np.ndarray, thresholds: np.ndarray, aliases: np.ndarray) -> None:
    """Top up each light word's slot from a heavy word, which in time turns light itself."""
    light, heavy = 0, len(order) - 1
    while light < heavy:
        if thresholds[order[heavy]] < 1:
            slot, heavy = order[heavy], heavy - 1
        else:
            slot, light = order[light], light + 1
        aliases[slot] = order[heavy]
        thresholds[order[heavy]] -= 1 - thresholds[slot]
