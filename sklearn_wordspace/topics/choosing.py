"""Choosing the number of topics."""

import math
from collections.abc import Sequence

import numpy as np

from .._core.threads import spans, thread_map
from ..vectors.neighbours import row_norms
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

        def nearest(span: slice) -> np.ndarray:
            distances = probes[span] @ -probes.T
            np.fill_diagonal(distances[:, span], np.inf)
            near = np.argpartition(distances, count - 1)[:, :count]
            return np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(), 1)

        self.neighbours = np.concatenate(
            list(thread_map(nearest, spans(len(probes), 256), rows.n_jobs))
        )

    def peak(self, cuts: Sequence[np.ndarray]) -> np.ndarray:
        """Return the best of ever finer sets of centres, among those after which the score falls.

        Where topics are faint, the score rises to the very end on groups that share a rare word.
        """
        scores = np.array([self.score(centres) for centres in cuts])
        falls = np.minimum.accumulate(scores[::-1])[::-1] <= scores - tuning.LEAST_FALL
        allowed = np.array(list(map(len, cuts))) <= max(most_topics(self.n_rows), 2)
        return cuts[np.lexsort((scores, falls, allowed))[-1]]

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
