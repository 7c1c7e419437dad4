"""Giving each word a length that says how much it tells of a document's subject."""

from functools import partial
from operator import add

import numpy as np

from ...documents.pooling import Lexicon, Pooling, add_to_words, pool
from ...documents.statistics import (
    DOCUMENTS,
    center_shares,
    weighted_sum,
    word_statistics,
    word_weights,
)
from ...text.corpus import Corpus
from ...text.stream import Batch
from . import tuning


def topicality(corpus: Corpus, matrix: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Return how much each word says about a document's subject; 0 if no document has it.

    That is high if the documents that have the word agree with each other, and if there are many
    of them, short of nearly all. Their agreement is about the mean cosine between them.
    """
    matrix = matrix.view()
    matrix.flags.writeable = False  # As the kernels are compiled for word vectors.
    vectors = Lexicon(corpus.vocabulary, matrix)
    passages = corpus.batches.apply(partial(_cut_passages, vocabulary=corpus.vocabulary))
    statistics = word_statistics(passages).table
    idf = word_weights(statistics, len(passages), "tfidf")
    shares = center_shares(statistics, idf, "tfidf", "tokens")
    tau = weighted_sum(matrix, np.arange(len(matrix), dtype=np.int32), shares)
    pooling = Pooling.plain(len(tau))._replace(
        center=tau, vocabulary=corpus.vocabulary, weights=idf, damp=True, normalize=True
    )
    call = partial(_sum_passages, vectors=vectors, pooling=pooling, n_jobs=passages.threads(n_jobs))
    sums, documents = passages.total(call, add), statistics[DOCUMENTS]
    # Leave out each document's cosine with itself, which is 1.
    cosines = np.einsum("wk,wk->w", sums, sums, dtype=np.float64) - documents
    agreement = np.maximum(cosines / np.maximum(documents, 1) ** 2, tuning.LEAST_AGREEMENT)
    return (
        agreement**tuning.AGREEMENT_POWER
        * documents**tuning.DOCUMENTS_POWER
        * idf[:-1] ** tuning.IDF_POWER
    )


def _cut_passages(batch: Batch, vocabulary: dict[str, int]) -> Batch:
    return Batch(batch.known(vocabulary).passages(tuning.PASSAGE_LENGTH), list(vocabulary))


def _sum_passages(
    batch: Batch, vectors: Lexicon, pooling: Pooling, n_jobs: int | None
) -> np.ndarray:
    return add_to_words(batch, pool(batch, vectors, pooling, n_jobs), vectors.vocabulary)
