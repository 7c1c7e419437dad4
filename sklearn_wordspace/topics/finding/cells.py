"""The centres of a tree, and how a row finds its way down among them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...text.stream import offsets_of


class Cells(NamedTuple):
    """Each cell is a part of the one above it. A row takes the best at the top, and so on down.

    The best has the highest ``scale · cosine + bias``. Corrections never change the cells, and so
    move no row that they do not name.
    """

    #: Of unit length, or zeros for a cell that takes no row.
    centres: np.ndarray
    scales: np.ndarray
    biases: np.ndarray
    #: Always an earlier cell, or -1 at the top.
    above: np.ndarray

    @classmethod
    def of(cls, centres: np.ndarray, above: int = -1) -> Cells:
        """Return cells below one, among which a row takes the nearest."""
        ones, biases = np.ones(len(centres), np.float32), np.where(centres.any(axis=1), 0, -np.inf)
        return cls(
            centres.astype(np.float32), ones, biases.astype(np.float32), np.full(len(ones), above)
        )

    def plus(self, *others: Cells) -> Cells:
        """Return these cells and then the `others`."""
        return Cells(*map(np.concatenate, zip(self, *others, strict=True)))

    @property
    def top(self) -> np.ndarray:
        """The cells that have none above them."""
        return np.flatnonzero(self.above < 0)

    @property
    def tops(self) -> np.ndarray:
        """Each cell's top cell, and at the end a -1 for cell -1."""
        tops = np.r_[: len(self.above), -1]
        for cell in np.flatnonzero(self.above >= 0):
            tops[cell] = tops[self.above[cell]]
        return tops

    def scores(self, units: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Return rows × `cells`."""
        return units @ (self.centres[cells] * self.scales[cells, None]).T + self.biases[cells]

    def best(self, units: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Return the best of some `cells` for each row."""
        return cells[self.scores(units, cells).argmax(axis=1)]

    def descend(self, units: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return the lowest cell of each row, from its cell in `places` on; -1 stays -1."""
        below = group(self.above + 1, len(self.above) + 1)[1:]
        is_inner, places = np.array([len(cells) > 0 for cells in below] + [False]), places.copy()
        while len(moving := np.flatnonzero(is_inner[places])):
            for cell, rows in enumerate(group(places[moving], len(below))):
                if len(rows):
                    places[moving[rows]] = self.best(units[moving[rows]], below[cell])
        return places

    def summed_up(self, values: np.ndarray) -> np.ndarray:
        """Return each cell's own row of `values` plus those of all the cells below it."""
        totals = values.copy()
        for cell in np.flatnonzero(self.above >= 0)[::-1]:
            totals[self.above[cell]] += totals[cell]
        return totals


def group(labels: np.ndarray, n_labels: int) -> list[np.ndarray]:
    """Return the rows that have each of the labels from 0 up, in their order."""
    rows, bounds = (
        np.argsort(labels, kind="stable"),
        offsets_of(np.bincount(labels, minlength=n_labels)).tolist(),
    )
    return [rows[start:end] for start, end in pairwise(bounds)]
