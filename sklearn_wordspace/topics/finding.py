"""From a sample of rows to the centres of its topics, with or without known labels."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy import sparse
from scipy.special import bdtr, rel_entr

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
    numbers = ladder(2, min(tuning.MOST_TOPICS, len(rows) // 4))
    cuts = [judge.rows.harden(leaves.joined(tree.cut(n)).centres).centres for n in numbers]
    groups = judge.rows.harden(judge.peak(cuts))
    return rows.fill(rows.improve(groups, seed).centres, len(groups.sizes))


def swamping_rows(
    rows: Rows, centres: np.ndarray, weights: np.ndarray, repeated: np.ndarray, strict: bool
) -> np.ndarray:
    """Return which `repeated` rows would be much of a topic that they do not fit.

    Each row stands for `weights` rows.
    """
    groups, labels = rows.assign(centres)
    others = np.bincount(labels, weights * ~repeated, len(centres))
    units, topics = rows.units[repeated], labels[repeated]
    rest = groups.sums[topics] - units
    cosines = np.einsum("ij,ij->i", units, unit_rows(rest))
    usual = row_norms(rest) / np.maximum(groups.sizes[topics] - 1, 1)
    much = weights[repeated] >= tuning.SWAMPING * others[topics]
    return np.flatnonzero(repeated)[
        much & (cosines <= (tuning.MISFIT * usual if strict else tuning.CLOSE))
    ]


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
    sizes, share = branches.sizes, labelled.mean()
    chance = bdtr(n_labelled, sizes.astype(int), share)
    scarce = n_labelled * tuning.SCARCITY <= share * sizes
    # It ranks branches as −log chance would, but does not run out of digits for large ones.
    surprise = rel_entr(n_labelled, share * sizes) + rel_entr(
        sizes - n_labelled, (1 - share) * sizes
    )
    sure = np.flatnonzero(scarce & (chance < tuning.SURE))
    opened = _without_overlap(members, sure[np.argsort(-surprise[sure], kind="stable")])
    centres = np.r_[centres, branches.centres[opened]]
    # Few labels may mean only that a class is large, unless the branch is also far from them all.
    nearest_known = (branches.centres @ anchors.centres.T).max(axis=1)
    apart = nearest_known < row_norms(branches.sums) / sizes
    possible = branches.centres[scarce & apart & (chance < tuning.POSSIBLE)]
    if len(possible):
        judge, added = Judge(rows), list(_most_needed(free, centres, possible))
        sample = free.first(tuning.CUT_ROWS)
        numbers = ladder(0, min(len(added), most_topics(len(free))))
        tried = [_follow(sample, anchors, np.vstack([centres, *added[:n]]), 3) for n in numbers]
        costs = [tuning.OPENING_COST * n / (len(centres) + n) for n in numbers]
        centres = tried[np.argmax(np.subtract(list(map(judge.score, tried)), costs))]
        centres = _follow(free, anchors, centres)
    return free.fill(centres, n_known, n_known)


def _without_overlap(members: sparse.csr_matrix, branches: np.ndarray) -> list[int]:
    """Return those of the `branches` that share no leaf with an earlier one of the result."""
    taken, kept = np.zeros(members.shape[1], bool), []
    for branch in branches.tolist():
        if not taken[members[branch].indices].any():
            taken[members[branch].indices] = True
            kept.append(branch)
    return kept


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
        sharpness *= tuning.LABEL_SOFTNESS
        for _ in range(tuning.LABEL_STEPS):
            claimed, _ = self.sample.assign(known, sharpness, self.own.sizes)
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
