"""A matrix of document vectors in blocks of rows, in this process or on Dask."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.jit import kernel
from ..._core.random import random_bits
from ..._core.runner import Pieces, Runner, dask_runner, is_dask
from ..._core.threads import spans
from . import tuning

_ROWS_PER_BLOCK = 1 << 14
#: Of each label, so many rows are in a sample however rare it is.
_LEAST_OF_A_LABEL = 5


class Sample(NamedTuple):
    """Distinct rows of unit length, in an order that is random but follows from their values."""

    rows: np.ndarray
    #: -1 where none is known.
    labels: np.ndarray
    #: How many rows each stands for.
    weights: np.ndarray
    #: Which have so many copies that they could be a topic by themselves.
    repeated: np.ndarray
    #: Where each stands in the input.
    places: np.ndarray


class Blocks(Pieces):
    """The rows of a checked array, or of a Dask array."""

    def __init__(self, X: Any, n_jobs: int | None) -> None:
        if is_dask(X):
            X = X.rechunk({1: -1})
            X = X.compute_chunk_sizes() if np.isnan(X.shape[0]) else X
            # An optimized graph no longer holds on to the values that it needs from the workers.
            self.handles, self.heights = list(X.to_delayed(optimize_graph=False).flat), X.chunks[0]
            self.runner = dask_runner
        else:
            self.handles = [X[span] for span in spans(len(X), _ROWS_PER_BLOCK)] or [X]
            self.heights = [len(block) for block in self.handles]
            self.runner = partial(Runner, n_jobs)

    def sample(self, labels: np.ndarray, size: int, seed: int) -> Sample:
        """Return up to `size` labelled rows and as many others, however the blocks are cut."""
        keys = np.concatenate(self.gather(partial(_keys, seed=seed), labels))
        places, weights, repeated = _choose(keys, labels, size)
        wanted = np.zeros(len(self), bool)
        wanted[places] = True
        rows = np.concatenate(self.gather(partial(_take), wanted))
        return Sample(
            rows[np.argsort(np.argsort(places))], labels[places], weights, repeated, places
        )


def directions(block: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows at unit length in float32, and a hash of each that is 0 for zeros only."""
    block = np.asarray(block)
    block = np.require(block, np.float32 if block.dtype == np.float32 else np.float64, ["C", "W"])
    units, hashes = np.zeros(block.shape, np.float32), np.zeros(len(block), np.uint64)
    if not _scale_and_hash(block, units, units.view(np.uint32), hashes):
        raise ValueError("X contains NaN or infinity. Drop those rows, or fill them with zeros.")
    return units, hashes


def best_cosines(block: Any, centres: np.ndarray) -> np.ndarray:
    """Return each row's highest cosine with any of the `centres`; -1 for a row of zeros."""
    units, hashes = directions(block)
    return np.where(hashes > 0, (units @ centres.T).max(axis=1).clip(-1, 1), np.float32(-1))


def _keys(block: Any, labels: np.ndarray, seed: int) -> np.ndarray:
    """Return a random number for each row that its copies share, and 0 for a row of zeros."""
    hashes = directions(block)[1]
    keys = (hashes + labels.astype(np.uint64)) * np.uint64(2 * seed + 1)
    return np.where(hashes > 0, keys | np.uint64(1), np.uint64(0))


def _choose(keys: np.ndarray, labels: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    distinct, places, copies = np.unique(keys, return_index=True, return_counts=True)
    places, copies = places[distinct > 0], copies[distinct > 0]
    known = labels[places] >= 0
    kept = np.where(known, np.cumsum(known), np.cumsum(~known)) <= size
    if not kept[known].all():
        by_label = np.argsort(labels[places], kind="stable")
        ordered = labels[places][by_label]
        kept[by_label] |= np.arange(len(places)) < ordered.searchsorted(ordered) + _LEAST_OF_A_LABEL
    repeated = copies >= max(tuning.LEAST_COPIES, tuning.COPIES_SHARE * len(keys))
    kept |= repeated
    scale = copies[~repeated].sum() / max(int(copies[kept & ~repeated].sum()), 1)
    return places[kept], (copies * np.where(repeated, 1, scale))[kept], repeated[kept]


def _take(block: Any, rows: np.ndarray) -> np.ndarray:
    return directions(np.asarray(block)[rows])[0]


@kernel
def _scale_and_hash(
    block: np.ndarray, units: np.ndarray, bits: np.ndarray, hashes: np.ndarray
) -> bool:
    """Return whether all is finite."""
    for row in range(len(block)):
        squares, largest = 0.0, 1.0
        for k in range(block.shape[1]):
            squares += np.float64(block[row, k]) ** 2
        if not 1e-200 < squares < 1e200:  # Scale by the largest number before squaring.
            largest = squares = 0.0
            for k in range(block.shape[1]):
                largest = max(largest, abs(block[row, k]))
                squares += block[row, k] * 0
            if squares != 0:
                return False
            if largest == 0:
                continue
            for k in range(block.shape[1]):
                squares += (block[row, k] / largest) ** 2
        code, scale = np.uint64(0), 1 / np.sqrt(squares)
        for k in range(block.shape[1]):
            units[row, k] = block[row, k] / largest * scale + 0.0  # The sum turns -0 into 0.
        for k in range(block.shape[1]):
            code += random_bits(bits[row, k], k)
        hashes[row] = code | np.uint64(1)
    return True
