"""The topic stage, step by step."""

import warnings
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

    #: Its vocabulary is the words of the vectors.
    corpus: TrainingCorpus
    #: Whether to take the steps that need no teacher.
    shapes: bool
    lesson: Lesson | None
    seed: int
    n_jobs: int | None
    #: What `draw` gave the teacher.
    teacher_share: float = 0.0

    def shape(self, matrix: np.ndarray, counts: np.ndarray) -> None:
        """Centre, level, lean and scale the rows in place, given how many tokens each word had."""
        weights = counts * keep_probability(counts, automatic_threshold(counts.sum()))
        weights *= matrix.any(axis=1)
        if not (self.shapes and weights.any()):
            return
        shaping.level(shaping.center(matrix, weights), weights, tuning.LEVEL_SHARE, self.n_jobs)
        # Few counts place a rare word badly, so it leans towards the passages that have it.
        company = company_of(self.corpus, matrix, self.n_jobs)
        lean = tuning.LEAN / (1 + company.counts / tuning.HALF_LEAN_DOCUMENTS) * (weights > 0)
        unit_rows(matrix, in_place=True)
        matrix += company.sums * (lean / company.counts).astype(np.float32)[:, None]
        lengths = company.lengths(tuning.TOPIC_AGREEMENT_POWER, tuning.TOPIC_IDF_POWER)
        shaping.set_lengths(matrix, lengths, weights)

    def draw(self, matrix: np.ndarray) -> None:
        """Draw like documents together, and then towards any teacher, in place."""
        if self.shapes:
            draw_together(matrix, self.corpus.sample, self.seed, self.n_jobs)
        if self.lesson is not None:
            self.teacher_share = teach(matrix, self.lesson, self.corpus, self.seed, self.n_jobs)
            if not self.teacher_share:
                warnings.warn(
                    "The teacher was left out, because it agrees too little with the text. Its "
                    "encoder may not know the language, or there are too few documents to tell.",
                    stacklevel=2,
                )
