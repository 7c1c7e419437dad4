"""From a sample of rows to the centres of its topics, where no row has a label."""

import math

import numpy as np

from ...vectors.neighbours import unit_rows
from . import tuning
from .blocks import Sample
from .choosing import Judge, ladder, most_topics
from .kmeans import Groups, Rows


def find_topics(sample: Sample, n_topics: int | None, n_jobs: int | None) -> np.ndarray:
    """Return the centres of `n_topics` topics, or of as many as suit the rows."""
    rows = Rows(sample.rows, n_jobs)
    leaves = rows.leaves(max(tuning.N_LEAVES, 2 * n_topics) if n_topics else tuning.N_FINE_LEAVES)[
        0
    ]
    centres = _centres(rows, leaves, n_topics) if n_topics else _chosen_centres(rows, leaves)
    own = sample.rows[_swamping_rows(rows, centres, sample, strict=bool(n_topics))]
    if not 0 < len(own) < (n_topics or math.inf):
        return centres
    centres = _centres(rows, leaves, n_topics - len(own)) if n_topics else centres
    return rows.fill(np.r_[own, centres], n_topics or 0)


def start_topics(rows: Rows, leaves: Groups, n_topics: int) -> Groups:
    """Settle too many topics, and merge them. That evens out where the leaves happened to fall."""
    sample = rows.first(max(tuning.START_ROWS, tuning.ROWS_PER_TOPIC * n_topics))
    groups = leaves.joined(leaves.tree().cut(int(tuning.SURPLUS * n_topics) + 1))
    groups = sample.settle(groups, tuning.MERGE_STEPS)
    return sample.settle(groups.joined(groups.tree().cut(n_topics)), tuning.SOFT_STEPS)


def _finish(rows: Rows, groups: Groups, n_topics: int) -> np.ndarray:
    return rows.fill(rows.settle(groups, tuning.LAST_STEPS).centres, n_topics)


def _centres(rows: Rows, leaves: Groups, n_topics: int) -> np.ndarray:
    return _finish(rows, start_topics(rows, leaves, n_topics), n_topics)


def _chosen_centres(rows: Rows, leaves: Groups) -> np.ndarray:
    """Find the level of the topics by quick cuts, and then the number by settled ones near it."""
    judge, tree, most = Judge(rows), leaves.tree(), max(most_topics(len(rows)), 2)
    numbers = ladder(2, most)
    middle = judge.middle(numbers, [leaves.joined(tree.cut(n)).centres for n in numbers])
    # Among many topics, one more or less makes no difference that the score could tell.
    reach = tuning.NEARBY if middle < tuning.FEW_TOPICS else 0.5
    nearby = [n for n in range(2, most + 1) if abs(n - middle) <= reach]

    # Topics that stand quite clear of each other show as a leap in the cost of merging them.
    costs = tree.costs[::-1][: min(most, int(tuning.SURPLUS * middle))]
    leaps = np.flatnonzero(costs[:-1] > tuning.LEAP * costs[1:]) + 2
    nearby = sorted({*nearby, *leaps[leaps >= middle / tuning.SURPLUS][-1:].tolist()})

    def merit(groups: Groups) -> float:
        ratio = len(groups.sizes) / (tuning.AIM * middle)
        return judge.score(groups.centres) - tuning.PULL * math.log(ratio) ** 2

    best = max((start_topics(rows, leaves, n) for n in nearby), key=merit)
    return _finish(rows, best, len(best.sizes))


def _swamping_rows(rows: Rows, centres: np.ndarray, sample: Sample, strict: bool) -> np.ndarray:
    """Return the rows whose copies would be much of a topic that they do not fit."""
    found = []
    if sample.repeated.any():
        groups, labels = rows.assign(centres)
    for row in np.flatnonzero(sample.repeated):
        others = (labels == labels[row]) & ~sample.repeated
        centre = unit_rows(groups.sums[labels[row], None] - rows.units[row])[0]
        cosines, own = rows.units[others] @ centre, rows.units[row] @ centre
        fits = (
            np.sum(cosines < own) > tuning.MISFITS * len(cosines) if strict else own > tuning.CLOSE
        )
        if not fits and sample.weights[row] >= tuning.SWAMPING * sample.weights[others].sum():
            found.append(row)
    return np.array(found, int)
