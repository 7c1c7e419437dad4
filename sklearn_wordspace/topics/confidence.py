"""How sure it is that a document is in its topic, and that another fit would put it there too."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from .._core.threads import serial_blas
from ..vectors.neighbours import unit_rows
from .finding import tuning
from .finding.blocks import Blocks, directions
from .finding.cells import group
from .finding.kmeans import Rows
from .finding.topics import start_topics
from .tree import TopicTree


def with_rivals(tree: TopicTree, features: np.ndarray, seed: int, n_jobs: int | None) -> TopicTree:
    """Find the topics again in some samples, and keep the centre that matches each top cell.

    Another fit would learn other word vectors too, so each sample is seen through a random mixing.
    """
    top = tree.cells.top
    size = max(tuning.RIVAL_ROWS, tuning.ROWS_PER_TOPIC * len(top) // 2)
    blocks, rivals, width = Blocks(features, n_jobs), [], features.shape[1]
    noise = np.random.default_rng(seed).normal(size=(tuning.N_RIVALS, width, width))
    mixings = np.eye(width) + tuning.RIVAL_NOISE * noise / width**0.5
    mixings = (mixings / np.hypot(1, tuning.RIVAL_NOISE)).astype(np.float32)
    units = blocks.sample(np.full(len(blocks), -1), tuning.N_RIVALS * size, seed).rows
    with serial_blas():
        own = tree.cells.best(units, top)
        for turn, mixing in enumerate(mixings):
            drawn = np.roll(units, -turn * len(units) // tuning.N_RIVALS, axis=0)
            mixed = drawn[: min(size, 4 * len(units) // 5 + 1)] @ mixing
            rows = Rows(unit_rows(mixed, in_place=True), n_jobs)
            leaves = rows.leaves(max(2 * tuning.N_SUBTOPIC_LEAVES, 2 * len(top)))[0]
            centres = start_topics(rows, leaves, len(top)).centres @ mixing.T
            overlaps = np.zeros((len(top), len(centres)))
            np.add.at(overlaps, (own, (units @ centres.T).argmax(axis=1)), 1)
            cells, matches = linear_sum_assignment(-overlaps)
            rivals.append(tree.cells.centres[top])
            rivals[-1][cells] = centres[matches]
    return replace(tree, rivals=rivals)


def confidences(
    tree: TopicTree, features: Any, topics: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    """Return each row's mean probability of its one of the `topics`, in the tree and its rivals."""
    with serial_blas(wait=False):
        found = Blocks(features, n_jobs).gather(partial(_confidences, tree=tree), topics)
    return np.concatenate(found).clip(0, 1)


def _confidences(block: Any, topics: np.ndarray, tree: TopicTree) -> np.ndarray:
    cells, (units, hashes) = tree.cells, directions(block)
    top, sharpness = cells.top, tuning.CONFIDENCE_SHARPNESS
    scores = [cells.scores(units, top), *(units @ centres.T for centres in tree.rivals)]
    at_top = softmax(sharpness * np.array(scores), axis=2).mean(axis=0)
    # Only after a correction does a topic begin below the top.
    topic_of, below = tree.topic_of_cells, group(cells.above + 1, len(cells.above) + 1)[1:]
    total, waiting = np.zeros(len(units)), list(zip(top.tolist(), at_top.T, strict=True))
    while waiting:
        cell, chances = waiting.pop()
        if np.isnan(topic_of[cell]):
            shares = softmax(sharpness * cells.scores(units, below[cell]), axis=1)
            waiting += zip(below[cell].tolist(), chances * shares.T, strict=True)
        else:
            total += chances * (topics == topic_of[cell])
    return total * ((topics >= 0) & (hashes > 0))
