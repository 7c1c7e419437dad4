"""Rescaling GloVe's vectors by how much each word tells of a document's subject."""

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
from ...vectors.neighbours import unit_rows
from .. import shaping
from . import tuning


def rescale(corpus: Corpus, matrix: np.ndarray, totals: np.ndarray, n_jobs: int | None) -> None:
    """Centre the rows and set their lengths by topicality, in place.

    A word is topical if the documents that have it agree with each other, and if there are many of
    them, short of nearly all. Rows past the corpus's words, from a warm start, count as rare ones.
    """
    topical, own = corpus.window == "document", matrix[: len(corpus.words)]
    shaping.center(matrix, totals)
    if topical:  # Levelling and leaning sharpen topics but cost analogies.
        shaping.level(matrix, totals, tuning.LEVEL_SHARE, n_jobs)
    sums, documents, idf = _documents_by_word(corpus, own, n_jobs)
    # About their mean cosine, without each document's with itself, which is 1.
    cosines = np.einsum("wk,wk->w", sums, sums, dtype=np.float64) - documents
    agreement = np.maximum(cosines / documents**2, tuning.LEAST_AGREEMENT)
    lengths = (
        agreement ** (tuning.TOPIC_AGREEMENT_POWER if topical else tuning.AGREEMENT_POWER)
        * documents**tuning.DOCUMENTS_POWER
        * idf ** (tuning.TOPIC_IDF_POWER if topical else tuning.IDF_POWER)
    )
    if topical:
        lean = tuning.LEAN / (1 + documents / tuning.HALF_LEAN_DOCUMENTS) * own.any(axis=1)
        sums *= (lean / documents).astype(np.float32)[:, None]
        unit_rows(own, in_place=True)
        own += sums
    lengths = np.pad(lengths, (0, len(matrix) - len(own)), "minimum")
    shaping.set_lengths(matrix, lengths, totals)


def _documents_by_word(
    corpus: Corpus, matrix: np.ndarray, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sum of each word's documents at unit length, their number, and its idf."""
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
    return passages.total(call, add), np.maximum(statistics[DOCUMENTS], 1), idf[:-1]


def _cut_passages(batch: Batch, vocabulary: dict[str, int]) -> Batch:
    return Batch(batch.known(vocabulary).passages(tuning.PASSAGE_LENGTH), list(vocabulary))


def _sum_passages(
    batch: Batch, vectors: Lexicon, pooling: Pooling, n_jobs: int | None
) -> np.ndarray:
    return add_to_words(batch, pool(batch, vectors, pooling, n_jobs), vectors.vocabulary)
