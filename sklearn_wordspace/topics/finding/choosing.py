"""Choosing the number of topics."""

import math
from collections.abc import Sequence

import numpy as np

from ...vectors.neighbours import nearest_rows, row_norms
from . import tuning
from .kmeans import Groups, Rows


def ladder(low: int, high: int) -> list[int]:
    """Return the numbers to try: all small ones, and then steps of a fixed ratio."""
    numbers = [low]
    while (number := max(numbers[-1] + 1, round(numbers[-1] * tuning.LADDER_STEP))) <= high:
        numbers.append(number)
    return numbers


def most_topics(n_rows: int) -> int:
    """Return the most topics that are chosen for so many distinct rows."""
    least = tuning.LEAST_TOPIC_ROWS
    return min(tuning.MOST_TOPICS, max(n_rows // least, min(n_rows // 4, least)))


class Judge:
    """Scores sets of centres on a sample of the rows.

    The silhouette favours topics that stand clear of each other, and modularity those that keep
    neighbours together.
    """

    def __init__(self, rows: Rows) -> None:
        self.n_rows, self.rows = len(rows), rows.first(tuning.CUT_ROWS)
        self.probes = probes = rows.units[: tuning.PROBE_ROWS]
        count = int(
            np.clip(tuning.NEIGHBOURS * math.sqrt(len(probes)), 1, max(len(probes) // 3, 1))
        )
        nearest = nearest_rows(probes, np.ones(len(probes)), probes, count + 1, rows.n_jobs)[0]
        self.neighbours = nearest[:, min(1, len(probes) - 1) :]  # The first is the row itself.

    def middle(self, numbers: Sequence[int], cuts: Sequence[np.ndarray]) -> float:
        """Return the number of topics in the middle of the best level, given ever finer `cuts`.

        The score often has a wide plateau, on which its very highest point is a matter of chance.
        """
        scores = np.array([self.score(self.rows.harden(centres).centres) for centres in cuts])
        logs = np.log(numbers)
        peak = np.argmax(scores - tuning.COARSE_BIAS * logs)
        # What lies beyond a valley is another level, and counts as hardly higher than that valley.
        before, after = (np.minimum.accumulate(side) for side in (scores[peak::-1], scores[peak:]))
        scores = np.minimum(scores, np.r_[before[:0:-1], after] + tuning.VALLEY)
        widths = np.gradient(logs) if len(logs) > 1 else 1
        weights = np.exp((scores - scores[peak]) / tuning.PLATEAU) * widths
        return float(np.exp(np.average(logs, weights=weights)))

    def score(self, centres: np.ndarray) -> float:
        """Return silhouette plus modularity, less entropy and what chance gives small topics."""
        groups, labels = self.rows.assign(centres)
        labels, shares = labels[: len(self.probes)], groups.sizes[groups.sizes > 0] / len(self.rows)
        neighbours = self.neighbours[:, : max(2 * len(labels) // len(centres), 1)]
        modularity = np.mean(labels[neighbours] == labels[:, None]) - shares @ shares
        return float(
            (self._silhouette(groups, labels) if len(shares) > 1 else 0)
            + tuning.MODULARITY_WEIGHT * modularity
            + tuning.ENTROPY_WEIGHT * shares @ np.log(shares)
            - tuning.CHANCE_WEIGHT * math.sqrt(len(shares) / self.n_rows)
        )

    def _silhouette(self, groups: Groups, labels: np.ndarray) -> float:
        """Compare each probe's distance to its own centre, made without it, and to the next."""
        cosines, own = self.probes @ groups.centres.T, (np.arange(len(labels)), labels)
        lengths = row_norms(groups.sums)[labels]
        dots = cosines[own] * lengths
        inside = 1 - (dots - 1) / np.sqrt(np.maximum(lengths**2 - 2 * dots + 1, 1e-12))
        cosines[own] = cosines[:, groups.sizes == 0] = -1
        outside = 1 - cosines.max(axis=1)
        widths = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)
        return float(np.mean(widths * (groups.sizes[labels] > 1)))
