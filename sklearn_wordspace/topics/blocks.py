"""A matrix of document vectors in blocks of rows, in this process or on Dask."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._core.jit import kernel
from .._core.random import random_bits
from .._core.runner import Runner, dask_runner, is_dask
from .._core.threads import spans
from ..text.stream import offsets_of
from . import tuning

_ROWS_PER_BLOCK = 1 << 13
#: Of each label, so many rows are in a sample however rare it is.
_LEAST_OF_A_LABEL = 5


class Sample(NamedTuple):
    """Distinct rows of unit length, in an order that is random but follows from their values."""

    rows: np.ndarray
    #: -1 where none is known.
    labels: np.ndarray
    #: How many rows each stands for.
    copies: np.ndarray


class Blocks:
    """The rows of a checked array, or of a Dask array."""

    def __init__(self, X: Any, n_jobs: int | None) -> None:
        if is_dask(X):
            self.runner = dask_runner()
            X = X.rechunk({1: -1})
            X = X.compute_chunk_sizes() if np.isnan(X.shape[0]) else X
            self.handles, self.heights = list(X.to_delayed().flat), X.chunks[0]
        else:
            self.runner = Runner(n_jobs)
            self.handles = [X[span] for span in spans(len(X), _ROWS_PER_BLOCK)] or [X]
            self.heights = [len(block) for block in self.handles]

    def __len__(self) -> int:
        return sum(self.heights)

    def map(self, function: Callable[..., np.ndarray], like: np.ndarray, **shared: Any) -> Any:
        """Return the rows that `function` gives for the blocks, in a NumPy or a Dask array."""
        shared = {name: self.runner.share(value) for name, value in shared.items()}
        parts = self.runner.run(partial(function, block, **shared) for block in self.handles)
        if self.runner.local:
            return np.concatenate(parts)
        return self.runner.stack(parts, self.heights, like)

    def sample(self, labels: np.ndarray, size: int, seed: int) -> Sample:
        """Return up to `size` labelled rows and as many others, however the blocks are cut."""
        runner, starts = self.runner, offsets_of(self.heights)
        pairs = zip(self.handles, np.split(labels, starts[1:-1]), strict=True)
        keys = runner.run(partial(_keys, block, part, seed) for block, part in pairs)
        hashes = np.concatenate(runner.fetch(keys))
        places, copies = _choose(hashes, labels, size)
        order = np.argsort(places)
        wanted = np.split(places[order], np.searchsorted(places[order], starts[1:-1]))
        calls = zip(self.handles, wanted, starts, strict=False)
        taken = runner.run(partial(_take, block, rows - start) for block, rows, start in calls)
        rows = np.concatenate(runner.fetch(taken))[np.argsort(order)]
        return Sample(rows, labels[places], copies)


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


def are_repeated(copies: np.ndarray, n_rows: int) -> np.ndarray:
    """Return which rows have so many `copies` that they could be a topic by themselves."""
    return copies >= max(tuning.LEAST_COPIES, tuning.COPIES_SHARE * n_rows)


def _keys(block: Any, labels: np.ndarray, seed: int) -> np.ndarray:
    """Return a random number for each row that its copies share, and 0 for a row of zeros."""
    hashes = directions(block)[1]
    keys = (hashes + labels.astype(np.uint64)) * np.uint64(2 * seed + 1)
    return np.where(hashes > 0, keys | np.uint64(1), np.uint64(0))


def _choose(keys: np.ndarray, labels: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    distinct, places, copies = np.unique(keys, return_index=True, return_counts=True)
    places, copies = places[distinct > 0], copies[distinct > 0]
    known = labels[places] >= 0
    kept = np.where(known, np.cumsum(known), np.cumsum(~known)) <= size
    if not kept[known].all():
        by_label = np.argsort(labels[places], kind="stable")
        ordered = labels[places][by_label]
        kept[by_label] |= np.arange(len(places)) < ordered.searchsorted(ordered) + _LEAST_OF_A_LABEL
    kept |= are_repeated(copies, len(keys))
    return places[kept], copies[kept]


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
