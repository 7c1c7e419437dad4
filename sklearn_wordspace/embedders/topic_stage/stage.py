"""The topic stage, step by step."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...text.counting.sampling import automatic_threshold, keep_probability
from ...vectors.neighbours import unit_rows
from .. import shaping
from ..passages import TrainingCorpus
from ..topicality import company_of
from . import tuning
from .lesson import Lesson
from .teacher import teach
from .together import draw_together


@dataclass
class TopicStage:
    """Makes word vectors that were learned from whole documents suit topics."""

    corpus: TrainingCorpus
    #: Whether to take the steps that need no teacher.
    shapes: bool
    lesson: Lesson | None
    seed: int
    n_jobs: int | None
    #: What `run` gave the teacher.
    teacher_share: float = 0.0

    def run(self, words: Sequence[str], matrix: np.ndarray, counts: np.ndarray) -> None:
        """Change the `matrix` in place, given how many tokens each word was learned from."""
        corpus, n_jobs = self.corpus.over(words), self.n_jobs
        weights = counts * keep_probability(counts, automatic_threshold(counts.sum()))
        weights *= matrix.any(axis=1)
        if self.shapes and weights.any():
            shaping.level(shaping.center(matrix, weights), weights, tuning.LEVEL_SHARE, n_jobs)
            _lean_and_scale(matrix, weights, corpus, n_jobs)
            draw_together(matrix, corpus.sample, self.seed, n_jobs)
        if self.lesson is not None:
            self.teacher_share = teach(matrix, self.lesson, corpus, self.seed, n_jobs)
            if not self.teacher_share:
                warnings.warn(
                    "The teacher was left out, because it agrees too little with the text. Its "
                    "encoder may not know the language, or there are too few documents to tell.",
                    stacklevel=2,
                )


def _lean_and_scale(
    matrix: np.ndarray, weights: np.ndarray, corpus: TrainingCorpus, n_jobs: int | None
) -> None:
    """Turn rare words towards the passages that have them, and lengthen topical words."""
    company = company_of(corpus, matrix, n_jobs)
    lean = tuning.LEAN / (1 + company.counts / tuning.HALF_LEAN_DOCUMENTS) * (weights > 0)
    unit_rows(matrix, in_place=True)
    matrix += company.sums * (lean / company.counts).astype(np.float32)[:, None]
    lengths = company.agreement**tuning.TOPIC_AGREEMENT_POWER
    shaping.set_lengths(matrix, lengths * company.counts**tuning.TOPIC_DOCUMENTS_POWER, weights)
