"""Dividing topics into subtopics, as deep as the rows bear."""

import math
from collections import deque

import numpy as np

from . import tuning
from .cells import Cells, group
from .kmeans import Rows


def divide(rows: Rows, cells: Cells, places: np.ndarray, levels: dict[int, int]) -> Cells:
    """Return `cells` with subtopics below some, given those cells' `levels` and each row's cell."""
    members, found, n_cells = group(places, len(cells.above)), [], len(cells.above)
    spare = tuning.NODES_PER_ROOT * math.sqrt(len(rows)) - n_cells
    share = sum(len(members[cell]) for cell in levels) / len(rows)
    per_row = min(spare, tuning.NODES_PER_ROOT * math.sqrt(len(rows)) * share) / max(
        share * len(rows), 1
    )
    waiting = deque(
        (cell, members[cell], level, per_row * len(members[cell])) for cell, level in levels.items()
    )
    width = _used_width(rows)
    while waiting:
        cell, own, level, budget = waiting.popleft()
        if level == tuning.MOST_LEVELS - 1:
            continue
        inside = Rows(rows.units[own], rows.n_jobs)
        centres = _parts(
            inside.first(tuning.SUBTOPIC_ROWS),
            min(budget, len(own) / tuning.LEAST_NODE_ROWS),
            tuning.MOST_LEVELS - 1 - level,
            width,
        )
        if len(centres) < 2:
            continue
        parts = group(inside.assign(centres)[1], len(centres))
        centres, parts = centres[[len(part) > 0 for part in parts]], list(filter(len, parts))
        for part in parts:
            waiting.append(
                (n_cells, own[part], level + 1, (budget - len(centres)) * len(part) / len(own))
            )
            n_cells += 1
        found.append(Cells.of(centres, above=cell))
    return cells.plus(*found)


def _used_width(rows: Rows) -> int:
    """Return in how many directions the rows vary. Text of a few words does not fill them all."""
    units = rows.units[: tuning.SUBTOPIC_ROWS]
    if len(units) < 3 * units.shape[1]:
        return units.shape[1]
    variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(units.T)))
    return int(np.sum(variances >= tuning.LEAST_VARIANCE * variances.mean()))


def _parts(rows: Rows, budget: float, n_levels: int, width: int) -> np.ndarray:
    """Return the centres of a node's parts, if `budget` nodes are to fill `n_levels` below it."""
    if budget < 2:
        return rows.units[:0]
    most = 2
    while sum((most + 0.5) ** level for level in range(1, n_levels + 1)) <= budget:
        most += 1
    leaves = rows.leaves(min(max(tuning.N_SUBTOPIC_LEAVES, 2 * most), len(rows) // 3))[0]
    tree = leaves.tree()
    # The variance that each further part explains, beside the most that any one direction has in
    # pure noise: the edge of the Marchenko-Pastur law.
    gains = tree.costs[::-1][: most - 1] / len(rows)
    variance = 1 - np.sum((leaves.sums.sum(axis=0) / len(rows)) ** 2)
    noise = variance / width * (1 + math.sqrt(width / len(rows))) ** 2
    # Few documents of random words vary more than that, since some of them share a rare word.
    of_words = tuning.WORD_NOISE * min(1, tuning.FEW_ROWS / len(rows)) * variance / width
    enough = tuning.ABOVE_NOISE * noise + of_words
    if not len(gains) or gains[0] < max(tuning.LEAST_GAIN, enough):
        return rows.units[:0]
    n_parts = 1 + int(np.sum(gains > max(noise, gains[0] * tuning.LEAST_GAIN_SHARE)))
    return rows.settle(leaves.joined(tree.cut(n_parts)), tuning.SUBTOPIC_STEPS).centres
