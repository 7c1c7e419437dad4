"""Why a document got its topic."""

from typing import Any, NamedTuple

import numpy as np

from ...documents.vectorizer import DocumentVectorizer
from ..finding.blocks import directions
from ..fitted_pipeline import run_steps
from ..tree import NO_TOPIC, TopicTree


class Explanation(NamedTuple):
    """What :meth:`TopicModel.explain` returns."""

    #: The document's topic, or -1.
    topic: int
    #: The topic that it came nearest to getting instead, or -1 if there is no other.
    runner_up: int
    #: Each word with its share in the lead over the runner-up, the largest first. The shares sum
    #: to 1, and a word that speaks for the runner-up has a negative one.
    words: list[tuple[str, float]]


def explain_cell(steps: list[Any], tree: TopicTree, text: Any, cell: int) -> Explanation:
    """Explain why the `steps` before the clusterer took a `text` to a `cell`."""
    if not isinstance(steps[-1], DocumentVectorizer):
        raise ValueError("explain needs a pipeline whose clusterer follows a DocumentVectorizer.")
    cells, topic_of = tree.cells, tree.at_level(0)
    if (topic := int(topic_of[cell])) == NO_TOPIC:
        return Explanation(NO_TOPIC, NO_TOPIC, [])
    words, weights, vectors = steps[-1].word_parts(run_steps(steps[:-1], [text])[0])
    unit = directions(weights[None] @ vectors)[0]

    # The runner-up is where the closest of the choices on the way down would have led.
    choices = []
    while cell >= 0:
        siblings = np.flatnonzero(cells.above == cells.above[cell])
        ends = topic_of[cells.descend(unit.repeat(len(siblings), axis=0), siblings)]
        leads = cells.scores(unit, np.array([cell]))[0] - cells.scores(unit, siblings)[0]
        options = zip(leads.tolist(), siblings.tolist(), ends.tolist(), strict=True)
        choices += [
            (*one, cell) for one in options if one[2] not in (topic, NO_TOPIC) and one[0] < np.inf
        ]
        top, cell = cell, cells.above[cell]
    normals = cells.centres * cells.scales[:, None]
    normal, bias, runner_up = normals[top], 0.0, NO_TOPIC
    if choices:
        _, rival, runner_up, cell = min(choices)
        normal, bias = normals[cell] - normals[rival], cells.biases[cell] - cells.biases[rival]
    # A larger topic's head start belongs to no word, so each has its part of that by its weight.
    parts = weights * (vectors @ normal / np.linalg.norm(weights @ vectors) + bias)
    shares = (parts / (parts.sum() or 1)).tolist()
    return Explanation(
        topic, runner_up, sorted(zip(words, shares, strict=True), key=lambda p: -p[1])
    )
