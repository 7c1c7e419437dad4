"""How much each word tells of a document's subject."""

from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from ..documents.pooling import Lexicon, Pooling, add_to_words, pool
from ..documents.statistics import DOCUMENTS, center_shares, weighted_sum, word_statistics
from ..text.stream import Batch
from .passages import TrainingCorpus

#: Keeps every word's length above zero, and so its direction usable for word queries.
LEAST_AGREEMENT = 0.005
DOCUMENTS_POWER = 0.2


class Company(NamedTuple):
    """The passages that have each word of a corpus, as vectors of unit length."""

    sums: np.ndarray
    counts: np.ndarray
    idf: np.ndarray

    def lengths(self, agreement_power: float, idf_power: float) -> np.ndarray:
        """Return a length for each word, which is high if its passages agree and are many."""
        # About their mean cosine, without each one's with itself, which is 1.
        cosines = np.einsum("wk,wk->w", self.sums, self.sums, dtype=np.float64) - self.counts
        agreement = np.maximum(cosines / self.counts**2, LEAST_AGREEMENT)
        return agreement**agreement_power * self.counts**DOCUMENTS_POWER * self.idf**idf_power


def company_of(corpus: TrainingCorpus, matrix: np.ndarray, n_jobs: int | None) -> Company:
    """Pool the passages by the words' `matrix`, and add them up for each word."""
    matrix, passages, idf = matrix.view(), corpus.passages, np.append(corpus.idf, 0)
    matrix.flags.writeable = False  # As the kernels are compiled for word vectors.
    statistics = word_statistics(passages).table
    shares = center_shares(statistics, idf, "tfidf", "tokens")
    tau = weighted_sum(matrix, np.arange(len(matrix), dtype=np.int32), shares)
    pooling = Pooling.plain(len(tau))._replace(
        center=tau, vocabulary=corpus.vocabulary, weights=idf, damp=True, normalize=True
    )
    vectors = Lexicon(corpus.vocabulary, matrix)
    call = partial(_sum_passages, vectors=vectors, pooling=pooling, n_jobs=passages.threads(n_jobs))
    return Company(passages.total(call, add), np.maximum(statistics[DOCUMENTS], 1), corpus.idf)


def _sum_passages(
    batch: Batch, vectors: Lexicon, pooling: Pooling, n_jobs: int | None
) -> np.ndarray:
    return add_to_words(batch, pool(batch, vectors, pooling, n_jobs), vectors.vocabulary)
