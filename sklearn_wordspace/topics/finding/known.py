"""Finding topics where some rows have a label."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy import sparse
from scipy.special import bdtr, rel_entr

from ...vectors.neighbours import row_norms, unit_rows
from . import tuning
from .blocks import Sample
from .cells import Cells, group
from .choosing import Judge, ladder, most_topics
from .kmeans import Groups, Rows
from .topics import find_topics
from .uneven import uneven_cells, uneven_spreads


def follow_labels(
    sample: Sample, n_classes: int, n_new: int | None, n_jobs: int | None, whole: bool = False
) -> tuple[Cells, np.ndarray]:
    """Return the top cells, and the class of each, or -1 for a new topic.

    A class has a cell for each of its subjects, unless classes are to stay `whole`. `n_new` is None
    for as many new topics as there are groups of rows without labels.
    """
    rows, parts = Rows(sample.rows, n_jobs), np.full(len(sample.rows), -1)
    free, owners, lone = Rows(rows.units[sample.labels < 0], n_jobs), list[int](), {}
    leaves, leaf_of = rows.leaves(max(tuning.N_FINE_LEAVES, 2 * (n_classes + (n_new or 0))))
    for label, own in enumerate(group(sample.labels + 1, n_classes + 1)[1:]):
        if _is_lone(rows.units[own], free):
            lone[label] = unit_rows(rows.units[own].sum(axis=0, keepdims=True))
            continue
        for part in [own] if whole else _subjects(rows, own):
            parts[part] = len(owners)
            owners.append(label)

    examples = [rows.units[own] for own in group(parts + 1, len(owners) + 1)[1:]]
    few_labels = not (whole or n_new) and len(free) > len(rows) / 2
    if not owners:
        unlabelled = Sample(*(column[sample.labels < 0] for column in sample))
        is_closed = n_new == 0 or not len(free)
        cells = Cells.of(free.units[:0] if is_closed else find_topics(unlabelled, n_new, n_jobs))
    elif few_labels and (spreads := uneven_spreads(free, examples)) is not None:
        cells = uneven_cells(free, examples, spreads)
    else:
        # Few labels leave wide branches without any, each of which may hold several topics.
        plain = find_topics(sample, None, n_jobs) if few_labels and n_new is None else None
        cells = Cells.of(_extend(rows, free, leaves, leaf_of, parts, n_new, plain))
    classes = [*owners, *[-1] * (len(cells.above) - len(owners)), *lone]
    return cells.plus(*map(Cells.of, lone.values())), np.array(classes)


def _is_lone(examples: np.ndarray, free: Rows) -> bool:
    """Tell whether a class has no examples, or so few and so strange ones that no row is like them.

    It would otherwise drift to the nearest subject that has no label.
    """
    if not len(examples) or len(examples) >= tuning.LEAST_PART_ROWS or not len(free):
        return not len(examples)
    return bool((free.units @ examples.T).max() < tuning.LEAST_LIKENESS)


def _subjects(rows: Rows, own: np.ndarray) -> list[np.ndarray]:
    """Halve the rows of a class for as long as its halves have little in common."""
    if len(own) < 2 * tuning.LEAST_PART_ROWS:
        return [own]
    inside = Rows(rows.units[own], rows.n_jobs)
    leaves = inside.leaves(tuning.N_SUBTOPIC_LEAVES)[0]
    halves, sides = inside.assign(leaves.joined(leaves.tree().cut(2)).centres)
    if len(halves.sizes) < 2 or halves.sizes.min() < tuning.LEAST_PART_ROWS:
        return [own]
    # Mean cosines between different rows, which a few rows give without bias.
    between = halves.sums[0] @ halves.sums[1] / halves.sizes.prod()
    within = (row_norms(halves.sums) ** 2 - halves.sizes) / (halves.sizes * (halves.sizes - 1))
    if between >= tuning.APART * within.mean():
        return [own]
    return [*_subjects(rows, own[sides == 0]), *_subjects(rows, own[sides == 1])]


def _extend(
    rows: Rows,
    free: Rows,
    leaves: Groups,
    leaf_of: np.ndarray,
    known: np.ndarray,
    n_new: int | None,
    plain: np.ndarray | None,
) -> np.ndarray:
    """Return the centres of the `known` topics, numbered from 0, and then those of new ones.

    New ones start from the `plain` topics that are found without labels, or else from branches.
    """
    labelled = known >= 0
    anchors = _Anchors(Rows(rows.units[labelled], rows.n_jobs), known[labelled])
    n_known = len(anchors.centres)
    if n_new == 0 or not len(free):
        return _follow(free, anchors, anchors.centres)
    members = leaves.tree().branches()
    branches = Groups(members @ leaves.sums, members @ leaves.sizes)
    if n_new is not None:
        # A branch that is broader than the topics would take the place of several.
        narrow = branches.centres[
            : max(len(branches.sizes) - n_known - n_new + 1, len(leaves.sizes))
        ]
        first = islice(_most_needed(free, anchors.centres, narrow), n_new)
        centres = _follow(free, anchors, np.vstack([anchors.centres, *first]))
        return free.fill(centres, n_known + n_new, n_known)

    n_labelled = members @ np.bincount(leaf_of[labelled], minlength=len(leaves.sizes))
    sizes, share = branches.sizes, labelled.mean()
    chance = bdtr(n_labelled, sizes.astype(int), share)
    scarce = n_labelled * tuning.SCARCITY <= share * sizes
    if plain is None:
        # It ranks branches as −log chance would, but does not run out of digits for large ones.
        surprise = rel_entr(n_labelled, share * sizes)
        surprise += rel_entr(sizes - n_labelled, (1 - share) * sizes)
        sure = np.flatnonzero(scarce & (chance < tuning.SURE))
        opened = _without_overlap(members, sure[np.argsort(-surprise[sure], kind="stable")])
        # A branch may hold two new subjects, and one subject may lie in several branches.
        new = np.flatnonzero(np.isin(leaf_of, members[opened].indices) & ~labelled)
        subjects = [rows.units[own].sum(axis=0) for own in _subjects(rows, new) if len(own)]
        centres = unit_rows(np.vstack([_follow(free, anchors, anchors.centres), *subjects]))
        return free.fill(_follow(free, anchors, centres, tuning.OPENING_STEPS), n_known, n_known)

    unclaimed = plain[_are_unclaimed(rows, known, plain)]
    centres = _follow(free, anchors, np.r_[anchors.centres, unclaimed])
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


def _are_unclaimed(rows: Rows, known: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return which topics have far fewer labels than those in which the classes mostly lie."""
    groups, topics = rows.assign(centres)
    labels = np.zeros((known.max() + 1, len(centres)))
    np.add.at(labels, (known[known >= 0], topics[known >= 0]), 1)
    homes, counts = np.unique(labels.argmax(axis=1)), labels.sum(axis=0)
    share = counts[homes].sum() / groups.sizes[homes].sum()
    unclaimed = counts * tuning.SCARCITY <= share * groups.sizes
    unclaimed[homes] = False
    return unclaimed & (bdtr(counts, groups.sizes.astype(int), share) < tuning.UNLIKELY)


def _without_overlap(members: sparse.csr_matrix, branches: np.ndarray) -> np.ndarray:
    """Return those of the `branches` that share no leaf with an earlier one of the result."""
    taken, kept = np.zeros(members.shape[1], bool), []
    for branch in branches.tolist():
        if not taken[members[branch].indices].any():
            taken[members[branch].indices] = True
            kept.append(branch)
    return np.array(kept, int)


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
    units = rows.units[: tuning.START_ROWS]
    gains = np.maximum(offered @ units.T - (units @ centres.T).max(axis=1), 0)
    while (totals := gains.sum(axis=1)).max() > 0:
        best = totals.argmax()
        yield offered[best]
        gains -= gains[best].copy()
        np.maximum(gains, 0, out=gains)
