"""From a sample of rows to the centres of its topics, with or without known labels."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.special import bdtr

from ..vectors.neighbours import row_norms, unit_rows
from . import tuning
from .choosing import Judge, ladder, most_topics
from .kmeans import Groups, Rows


def find_topics(rows: Rows, leaves: Groups, n_topics: int | None, seed: int) -> np.ndarray:
    """Return the centres of `n_topics` topics, or of as many as suit the rows."""
    tree = leaves.tree()
    if n_topics is not None:
        groups = leaves.joined(tree.cut(n_topics))
        return rows.fill(rows.improve(groups, seed).centres, n_topics)
    judge = Judge(rows)
    cuts = (leaves.joined(tree.cut(number)) for number in ladder(2, most_topics(len(rows))))
    groups = judge.rows.harden(
        judge.best(judge.rows.harden(cut.centres, 2).centres for cut in cuts)
    )
    return rows.fill(rows.improve(groups, seed).centres, len(groups.sizes))


def extend_topics(
    rows: Rows, leaves: Groups, leaf_of: np.ndarray, known: np.ndarray, n_new: int | None
) -> np.ndarray:
    """Return the centres of the `known` topics, numbered from 0, and then those of new ones.

    `n_new` is None for as many as there are groups of rows that the labels pass by.
    """
    labelled = known >= 0
    free = Rows(rows.units[~labelled], rows.n_jobs)
    anchors = _Anchors(Rows(rows.units[labelled], rows.n_jobs), known[labelled])
    n_known = len(anchors.centres)
    centres = _follow(free, anchors, anchors.centres)
    if n_new == 0 or not len(free):
        return centres
    members = leaves.tree().branches()
    branches = Groups(members @ leaves.sums, members @ leaves.sizes)
    if n_new is not None:
        first = islice(_most_needed(free, centres, branches.centres), n_new)
        centres = _follow(free, anchors, np.vstack([centres, *first]))
        return free.fill(centres, n_known + n_new, n_known)

    n_labelled = members @ np.bincount(leaf_of[labelled], minlength=len(leaves.sizes))
    chance = bdtr(n_labelled, branches.sizes.astype(int), labelled.mean())
    scarce = n_labelled * tuning.SCARCITY <= labelled.mean() * branches.sizes
    sure = np.flatnonzero(scarce & (chance < tuning.SURE))
    # Of branches that overlap, only the least likely opens a topic.
    taken, opened = np.zeros(len(leaves.sizes), bool), []
    for branch in sure[np.argsort(chance[sure], kind="stable")]:
        if not taken[members[branch].indices].any():
            taken[members[branch].indices] = True
            opened.append(branch)
    centres = np.r_[centres, branches.centres[opened]]
    # Few labels may mean only that a class is large, unless the branch is also far from them all.
    apart = (branches.centres @ anchors.centres.T).max(axis=1) * branches.sizes < row_norms(
        branches.sums
    )
    possible = branches.centres[scarce & apart & (chance < tuning.POSSIBLE)]
    if len(possible):
        judge, added = Judge(rows), list(_most_needed(free, centres, possible))
        sample = free.first(tuning.CUT_ROWS)
        numbers = ladder(0, min(len(added), most_topics(len(free))))
        starts = (np.vstack([centres, *added[:number]]) for number in numbers)
        centres = judge.best((_follow(sample, anchors, start, 3) for start in starts), len(centres))
        centres = _follow(free, anchors, centres)
    return free.fill(centres, n_known, n_known)


class _Anchors:
    """The rows that have a label."""

    def __init__(self, rows: Rows, labels: np.ndarray) -> None:
        self.groups = Groups(rows.units, np.ones(len(rows))).joined(labels)
        self.centres = self.groups.centres
        self.sample = rows.first(tuning.CUT_ROWS)
        own = Groups(self.sample.units, np.ones(len(self.sample)))
        self.own = own.joined(labels[: len(self.sample)], len(self.centres))

    def added_to(self, groups: Groups) -> Groups:
        """Return `groups` with the labelled rows in the first of them."""
        spare = (0, len(groups.sizes) - len(self.centres))
        sums, sizes = np.pad(self.groups.sums, (spare, (0, 0))), np.pad(self.groups.sizes, spare)
        return Groups(groups.sums + sums, groups.sizes + sizes)

    def correct(self, centres: np.ndarray, sharpness: float) -> np.ndarray:
        """Move the first centres down the gradient of the labelled rows' cross-entropy.

        A few labels are thus not outvoted by the many rows that have none.
        """
        known, others = np.split(centres, [len(self.centres)])
        for _ in range(tuning.LABEL_STEPS):
            claimed = self.sample.assign(known, tuning.LABEL_SOFTNESS * sharpness, self.own.sizes)[
                0
            ]
            weights = tuning.LABEL_RATE / np.maximum(self.own.sizes, np.maximum(claimed.sizes, 1))
            moved = known + weights[:, None] * (self.own.sums - claimed.sums)
            known = unit_rows(moved).astype(np.float32)
        return np.r_[known, others]


def _follow(
    free: Rows, anchors: _Anchors, centres: np.ndarray, n_steps: int = tuning.SOFT_STEPS
) -> np.ndarray:
    """Move centres towards the rows without a label. The first are held by their `anchors`."""
    groups = anchors.added_to(free.assign(centres)[0])
    for step in range(n_steps + 1):
        if step:
            groups = anchors.added_to(free.assign(centres, groups.sharpness, groups.sizes)[0])
        centres = np.where(groups.sizes[:, None] > 0, groups.centres, centres)
        centres = anchors.correct(centres, groups.sharpness)
    return centres


def _most_needed(rows: Rows, centres: np.ndarray, offered: np.ndarray) -> Iterator[np.ndarray]:
    """Yield those of the `offered` centres that would bring the rows nearer, the best first."""
    units = rows.units[: tuning.TRIAL_ROWS]
    gains = np.maximum(offered @ units.T - (units @ centres.T).max(axis=1), 0)
    while (totals := gains.sum(axis=1)).max() > 0:
        best = totals.argmax()
        yield offered[best]
        gains -= gains[best].copy()
        np.maximum(gains, 0, out=gains)
