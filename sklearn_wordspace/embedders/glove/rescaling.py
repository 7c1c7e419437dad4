"""Rescaling GloVe's vectors of a numeric window, so that their mean over a document says more."""

import numpy as np

from .. import shaping
from ..passages import TrainingCorpus
from ..topicality import company_of
from . import tuning


def rescale(
    matrix: np.ndarray, totals: np.ndarray, corpus: TrainingCorpus, n_jobs: int | None
) -> None:
    """Centre the rows and set their lengths, in place.

    A word is long if the documents that have it agree with each other, and if there are many of
    them, short of nearly all.
    """
    company = company_of(corpus, shaping.center(matrix, totals), n_jobs)
    lengths = (
        company.agreement**tuning.AGREEMENT_POWER
        * company.counts**tuning.DOCUMENTS_POWER
        * corpus.idf**tuning.IDF_POWER
    )
    shaping.set_lengths(matrix, lengths, totals)
