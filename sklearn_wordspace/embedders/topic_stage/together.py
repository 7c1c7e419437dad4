"""Moving word vectors so that each passage comes nearer to an aim."""

import math

import numpy as np

from ...vectors.graph import neighbour_graph
from ...vectors.neighbours import inverse_norms, row_norms, unit_rows
from .. import shaping
from ..passages import Sample
from ..regression import fit_ridge
from ..weighting import multiply
from . import tuning


def draw_together(matrix: np.ndarray, sample: Sample, seed: int, n_jobs: int | None) -> None:
    """Aim each passage at those around it, and move the words in place.

    Words that merely vary among like passages fade, and those that they share grow.
    """
    passages = Placed(centered(matrix, sample), sample, n_jobs)
    aims = neighbour_means(passages.units, seed, n_jobs)
    if (agreement := np.einsum("pk,pk->p", passages.units, aims).mean()) > 0:
        aims /= agreement
        aims -= passages.units
        passages.move_by(aims, tuning.STAY)


def centered(matrix: np.ndarray, sample: Sample) -> np.ndarray:
    """Centre the rows in place, as pooling would. A word outside the sample has next to no say."""
    masses = np.maximum(np.ravel(sample.by_word.sum(axis=1)), 1e-9) * matrix.any(axis=1)
    return shaping.center(matrix, masses) if masses.any() else matrix


def neighbour_means(units: np.ndarray, seed: int, n_jobs: int | None) -> np.ndarray:
    """Return the direction of each row's neighbours."""
    count = min(tuning.N_NEIGHBOURS, math.isqrt(len(units)) * 3 // 4)
    graph = neighbour_graph(units, count, seed, n_jobs)
    for _ in range(tuning.COMPANY_STEPS):
        units = unit_rows(multiply(graph, units, n_jobs), in_place=True)
    return units


class Placed:
    """The passages of a sample, where centred word vectors place them."""

    def __init__(self, matrix: np.ndarray, sample: Sample, n_jobs: int | None) -> None:
        self._words, self._sample, self._n_jobs = matrix, sample, n_jobs
        self.units = multiply(sample.by_passage, self._words, n_jobs)
        self._scales = inverse_norms(self.units).astype(np.float32)
        self.units *= self._scales[:, None]

    def move_by(self, shifts: np.ndarray, stay: float) -> None:
        """Change the words, in place, by a ridge regression on the passages' `shifts`."""
        features, squares = self._sample.scaled(self._scales), row_norms(self._words) ** 2
        features.data *= np.repeat(squares > 0, self._sample.n_passages)
        # Each word may move by the same share of its length.
        usual = np.ravel(features.power(2).sum(axis=1)) @ squares / len(shifts)
        penalties = stay * max(usual, 1e-12) / np.maximum(squares, 1e-12)
        self._words += fit_ridge(features, shifts, penalties, 1, self._n_jobs)
