"""What GloVe counts, and how hard it trains, in each of its uses."""

from typing import NamedTuple

import numpy as np

from ..._core.random import derive_seed
from ...text.corpus import Corpus
from ...text.counting.context_counts import ContextCounts
from ...text.window import SAMPLED_WINDOW, Window
from ..passages import MOST_PASSAGES, TrainingCorpus
from . import tuning


class Plan(NamedTuple):
    """What "auto" stands for, and the constants that go with it."""

    least_epochs: int
    most_epochs: int
    #: A small matrix gets more epochs, until they visit so many cells.
    visits: float
    adagrad_rate: float
    pseudo_count: float
    n_partners: int

    @classmethod
    def from_noise(cls, topical: bool, negative: float) -> Plan:
        """Return the plan for a random or a given start."""
        if not negative:
            epochs = (tuning.PUBLISHED_EPOCHS, tuning.MOST_EPOCHS)
        elif topical:
            epochs = (tuning.DOCUMENT_EPOCHS, tuning.MOST_DOCUMENT_EPOCHS)
        else:
            epochs = (tuning.WINDOW_EPOCHS, tuning.MOST_EPOCHS)
        return cls(
            *epochs, tuning.LEAST_VISITS, tuning.ADAGRAD_RATE, tuning.PSEUDO_COUNT, SAMPLED_WINDOW
        )

    @classmethod
    def from_passages(cls, corpus: TrainingCorpus) -> Plan:
        """Return the plan for a start from the passages' leading directions.

        What that start misses grows with the number of passages, hardly with their length.
        """
        n_passages, n_tokens = len(corpus.passages), corpus.word_counts.sum()
        visits = min(tuning.STARTED_VISITS, tuning.VISITS_PER_PASSAGE * n_passages)
        pairs = min(tuning.STARTED_PAIRS, tuning.PAIRS_PER_PASSAGE * n_passages)
        wanted = round(pairs / max(n_tokens, 1))
        n_partners = int(np.clip(wanted, tuning.LEAST_PARTNERS, SAMPLED_WINDOW))
        return cls(
            1 if n_passages <= MOST_PASSAGES else tuning.SAMPLED_START_EPOCHS,
            tuning.MOST_DOCUMENT_EPOCHS,
            visits,
            tuning.STARTED_RATE,
            tuning.STARTED_PSEUDO_COUNT,
            n_partners,
        )


def with_order(
    counts: ContextCounts, corpus: Corpus, subsample: float | None, seed: int
) -> ContextCounts:
    """Return the `counts` in the window, and beside them those just before and just after."""
    beside = Window(1, (tuning.ORDER_WEIGHT,), corpus.window_settings.direction)
    neighbours = corpus.with_window(beside).count_contexts(
        order="direction",
        subsample=subsample and max(subsample, tuning.ORDER_THRESHOLD),
        seed=derive_seed(seed, "order"),
        n_jobs=counts.runner.n_jobs,
        verbose=counts.runner.verbose,
    )
    return counts.beside(neighbours)
