"""From the vectors that an embedder has learned to those that it hands on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..vectors.word_vectors import WordVectors
from .subwords import share_spelling
from .topic_stage.stage import TopicStage


class Draft(NamedTuple):
    """Word vectors as they were learned."""

    words: Sequence[str]
    matrix: np.ndarray
    #: About how many tokens each word was learned from.
    counts: np.ndarray
    #: After a warm start: each word's finished vector from before, and the share of it that stays.
    earlier: tuple[np.ndarray, np.ndarray] | None = None


def finish(
    draft: Draft,
    subwords: bool,
    is_topical: bool,
    n_jobs: int | None,
    stage: TopicStage | None = None,
) -> WordVectors:
    """Use a draft up. It `is_topical` if it was learned with the document as the window."""
    words, matrix, counts, earlier = draft
    if stage is not None:
        stage.shape(matrix, counts)
    # Before shaping, this would tie the forms of a word so tightly that each looks like a topic.
    index = share_spelling(words, matrix, counts, is_topical, n_jobs) if subwords else None
    if stage is not None:
        stage.draw(matrix)
    if earlier is not None:
        before, kept = earlier
        matrix += kept[:, None] * (before - matrix)
    return WordVectors.learned(words, matrix, index)
