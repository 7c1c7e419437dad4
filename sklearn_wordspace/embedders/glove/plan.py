"""What GloVe counts, and how hard it trains, in each of its uses."""

from typing import NamedTuple

import numpy as np

from ..._core.random import derive_seed
from ...text.corpus import Corpus
from ...text.counting.context_counts import ContextCounts
from ...text.window import SAMPLED_WINDOW, Window
from . import tuning


class Plan(NamedTuple):
    """What "auto" stands for, and the constants that go with it."""

    least_epochs: int
    #: A small matrix gets more epochs, until they visit so many cells.
    visits: float
    adagrad_rate: float
    pseudo_count: float
    n_partners: int

    @classmethod
    def from_noise(cls, topical: bool, negative: float) -> "Plan":
        """Return the plan for a random or a given start."""
        epochs = tuning.DOCUMENT_EPOCHS if topical else tuning.WINDOW_EPOCHS
        epochs = epochs if negative else tuning.PUBLISHED_EPOCHS
        return cls(
            epochs, tuning.LEAST_VISITS, tuning.ADAGRAD_RATE, tuning.PSEUDO_COUNT, SAMPLED_WINDOW
        )

    @classmethod
    def from_passages(cls, n_tokens: int) -> "Plan":
        """Return the plan for a start from the passages' leading directions."""
        visits = min(tuning.STARTED_VISITS, tuning.STARTED_VISITS_PER_TOKEN * n_tokens)
        wanted = round(tuning.STARTED_PAIRS / max(n_tokens, 1))
        n_partners = int(np.clip(wanted, tuning.LEAST_PARTNERS, SAMPLED_WINDOW))
        return cls(
            tuning.STARTED_EPOCHS,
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
