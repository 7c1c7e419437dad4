"""The steps of a fit: sample the rows, find the topics, divide them, and number the nodes."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..vectors.neighbours import unit_rows
from .finding import tuning
from .finding.blocks import Blocks, Sample, directions
from .finding.cells import Cells, group
from .finding.kmeans import Groups, Rows
from .finding.known import follow_labels
from .finding.named import Hints, follow_names
from .finding.subtopics import divide
from .finding.topics import find_topics
from .tree import NO_TOPIC, TopicTree


def grow_tree(
    blocks: Blocks,
    known: np.ndarray,
    n_topics: int | None,
    seed: int,
    least: float | None,
    n_jobs: int | None,
    hints: Hints | None = None,
) -> tuple[TopicTree, np.ndarray]:
    """Return a tree in which the `known` labels are topics, and each row's cell in it.

    The names that gave the `hints` are the topics 0, 1, 2 and so on.
    """
    numbers = np.union1d(known[known >= 0], np.arange(len(hints.vectors) if hints else 0))
    labels = np.where(known >= 0, numbers.searchsorted(known), -1)
    sample = _sample(blocks, labels, n_topics, seed)
    if hints:
        n_new = n_topics and n_topics - len(numbers)
        cells = follow_names(sample, hints, len(numbers), n_new, n_jobs)
        classes = np.where(cells.top < len(numbers), cells.top, -1)
    elif not len(numbers):
        cells = Cells.of(find_topics(sample, n_topics, n_jobs))
        classes = np.full(len(cells.above), -1)
    elif n_topics and n_topics > len(numbers) and (sample.labels >= 0).all():
        raise ValueError(
            f"n_clusters={n_topics} asks for more than the {len(numbers)} known topics, but every "
            "row has a label. Give -1 to the rows that may open new topics."
        )
    else:
        cells, classes = follow_labels(
            sample, len(numbers), n_topics and n_topics - len(numbers), n_jobs
        )

    # The cells of a class that has several are its first subtopics.
    shared = (classes >= 0) & (np.bincount(classes + 1)[classes + 1] > 1)
    places = _top_cells(sample.rows, sample.labels, cells, classes)
    cells = divide(Rows(sample.rows, n_jobs), cells, places, dict(enumerate(shared.astype(int))))
    call = partial(place_rows, cells=cells, least=least, classes=classes)
    places = np.concatenate(blocks.gather(call, labels))

    nodes = {cell: int(numbers[classes[cell]]) for cell in np.flatnonzero(classes >= 0).tolist()}
    within = {cell: nodes.pop(cell) for cell in np.flatnonzero(shared).tolist()}
    empty = TopicTree(cells, places[:0], places[:0], dict.fromkeys(numbers.tolist(), NO_TOPIC))
    return _numbered(empty, cells, places, nodes, within), places


def regrow_tree(
    blocks: Blocks,
    tree: TopicTree,
    known: np.ndarray,
    bridge: np.ndarray,
    n_topics: int | None,
    seed: int,
    least: float | None,
    n_jobs: int | None,
) -> tuple[TopicTree, np.ndarray]:
    """Return `tree` with new centres and any new topics, given the `known` cells of some rows."""
    old, sample = tree.cells, _sample(blocks, known, n_topics, seed)
    tops = np.where(old.tops >= 0, old.top.searchsorted(old.tops), -1)
    # The number of the first fit says nothing once topics were merged or split.
    is_raised = n_topics is not None and n_topics > max(len(old.top), len(tree.topics))
    n_new = (n_topics or 0) - len(tree.topics) if is_raised else None
    found, classes = follow_labels(
        sample._replace(labels=tops[sample.labels]), len(old.top), n_new, n_jobs, whole=True
    )

    own = Groups(sample.rows, np.ones(len(sample.rows))).joined(
        sample.labels + 1, len(old.above) + 1
    )
    centres = unit_rows(old.summed_up(own.sums[1:]))
    centres[old.top[classes[classes >= 0]]] = found.centres[classes >= 0]
    absent = ~centres.any(axis=1)
    centres[absent] = unit_rows(old.centres[absent] @ bridge)
    cells = Cells.of(centres)._replace(above=old.above).plus(Cells.of(found.centres[classes < 0]))
    places = np.where(sample.labels >= 0, sample.labels, cells.best(sample.rows, cells.top))
    opened = dict.fromkeys(range(len(old.above), len(cells.above)), 0)
    cells = divide(Rows(sample.rows, n_jobs), cells, places, opened)
    places = np.concatenate(
        blocks.gather(partial(place_rows, labels=None, cells=cells, least=least))
    )
    places = np.where(known >= 0, known, places).astype(np.int32)
    return _numbered(replace(tree, rivals=[]), cells, places, {}, {}), places


def place_rows(
    block: Any, labels: np.ndarray | None, cells: Cells, least: float | None, classes: Any = None
) -> np.ndarray:
    """Return each row's lowest cell; -1 for zeros, or if no topic has the `least` cosine.

    A row that has one of the `labels` stays among the top cells of that class.
    """
    units, hashes = directions(block)
    labels = np.full(len(units), -1) if labels is None else labels
    placed = hashes > 0
    if least is not None:
        placed &= (units @ cells.centres[cells.top].T).max(axis=1) >= least
    places = np.where(placed | (labels >= 0), _top_cells(units, labels, cells, classes), -1)
    return cells.descend(units, places).astype(np.int32)


def _top_cells(units: np.ndarray, labels: np.ndarray, cells: Cells, classes: Any) -> np.ndarray:
    places = cells.best(units, cells.top)
    for label, rows in enumerate(group(labels + 1, 1)[1:]):
        if len(rows):
            places[rows] = cells.best(units[rows], np.flatnonzero(classes == label))
    return places


def _sample(blocks: Blocks, labels: np.ndarray, n_topics: int | None, seed: int) -> Sample:
    size = max(tuning.MOST_ROWS, tuning.ROWS_PER_TOPIC * (n_topics or 0))
    if not len((sample := blocks.sample(labels, size, seed)).rows):
        raise ValueError(
            "Every row of X is all zeros, so there is no topic to find. For text, that means "
            "that no document has a known word, or that all documents are the same."
        )
    return sample


def _numbered(
    tree: TopicTree, cells: Cells, places: np.ndarray, nodes: dict[int, int], within: dict[int, int]
) -> TopicTree:
    """Return `tree` with a node for each new cell, level by level and the largest first.

    Some top cells have their `nodes` already, and some lie `within` a topic.
    """
    counts = np.bincount(places + 1, minlength=len(cells.above) + 1)[1:]
    sizes, n_old = cells.summed_up(counts), len(tree.node_of)
    parents, nodes, number = dict(tree.parents), dict(nodes), tree.next_number
    waiting = {
        cell: NO_TOPIC for cell in cells.top.tolist() if cell >= n_old and cell not in within
    }
    while waiting or within:
        for cell in sorted(waiting, key=lambda cell: (waiting[cell], -sizes[cell])):
            if cell not in nodes:
                nodes[cell], parents[number] = number, waiting[cell]
                number += 1
        below = np.flatnonzero(np.isin(cells.above, list(waiting))).tolist()
        waiting, within = within | {cell: nodes[cells.above[cell]] for cell in below}, {}
    node_of = np.r_[tree.node_of, [nodes[cell] for cell in range(n_old, len(counts))]].astype(int)
    node_of[cells.above[cells.above >= 0]] = NO_TOPIC
    return replace(tree, cells=cells, counts=counts, node_of=node_of, parents=parents)
