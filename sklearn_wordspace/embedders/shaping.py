"""Reshaping learned word vectors, so that their mean over a document says what it is about."""

from operator import add

import numpy as np

from .._core.threads import serial_blas, spans
from ..documents.embedded_corpus import EmbeddedCorpus
from ..documents.pooling import Pooling, add_to_words, pool
from ..documents.vectorizer import DOCUMENTS, DocumentVectorizer
from ..text.corpus import Corpus
from ..text.stream import Batch, look_up
from ..vectors.word_vectors import WordVectors

#: With fewer tokens, the statistics that reshaping rests on are noise.
LEAST_TOKENS = 10_000
#: A longer document is judged passage by passage: it may well change its subject.
PASSAGE_LENGTH = 500
#: Keeps every word's length above zero, and so its direction usable for word queries.
LEAST_AGREEMENT = 0.005


def unit_length(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, in place. Rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("wk,wk->w", matrix, matrix, dtype=np.float64))
    matrix /= np.where(lengths > 0, lengths, 1).astype(np.float32)[:, None]
    return matrix


def center(matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Subtract the weighted mean row, in place, from every row that has weight."""
    shares = (weights / weights.sum()).astype(np.float32)
    matrix -= np.einsum("w,wk->k", shares, matrix)
    matrix[weights == 0] = 0
    return matrix


def level(matrix: np.ndarray, weights: np.ndarray, share: float) -> np.ndarray:
    """Shrink the strongest directions of centred rows until they have equal variance, in place.

    A few broad contrasts otherwise drown all finer ones. How many directions are levelled is a
    `share` of the effective rank, so noise is never lifted where there is little structure.
    """
    roots = np.sqrt(weights / weights.sum()).astype(np.float32)[:, None]
    covariance = np.zeros((matrix.shape[1],) * 2)
    with serial_blas():
        for span in spans(len(matrix), 8192):
            scaled = matrix[span] * roots[span]
            covariance += scaled.T @ scaled
        variances, directions = np.linalg.eigh(covariance)
        rank = variances.sum() ** 2 / ((variances**2).sum() or 1)
        count = int(min(share * rank, 0.75 * np.count_nonzero(variances > 1e-4 * variances[-1])))
        if count > 0:
            strongest = directions[:, -count:].astype(np.float32)
            cuts = (1 - (variances[-count - 1] / variances[-count:]) ** 0.5).astype(np.float32)
            for span in spans(len(matrix), 8192):
                matrix[span] -= (matrix[span] @ strongest * cuts) @ strongest.T
    return matrix


def topicality(corpus: Corpus, matrix: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Return how much each word says about a document's subject.

    That is high if the documents that have the word agree with each other, and if there are many
    of them, short of nearly all. Their agreement is about the mean cosine between them.
    """
    vectors = WordVectors(corpus.words, matrix)
    passages = EmbeddedCorpus._assemble(
        corpus._batches.apply(_cut_passages, corpus._vocabulary), vectors, n_jobs
    )
    pooler = DocumentVectorizer(weighting="tfidf", normalize=True).fit(passages)
    sums = passages._batches.total(
        _sum_passages, add, vectors, pooler._pooling(), passages._threads
    )
    places = look_up(corpus.words, pooler.vocabulary_)
    documents, idf = pooler.word_statistics_[DOCUMENTS, places], pooler.word_weights_[places]
    # Leave out each document's cosine with itself, which is 1.
    agreement = (np.einsum("wk,wk->w", sums, sums, dtype=np.float64) - documents) / documents**2
    return np.sqrt(np.maximum(agreement, LEAST_AGREEMENT)) * documents**0.2 * idf**0.6


def rescale(corpus: Corpus, matrix: np.ndarray, weights: np.ndarray, n_jobs: int | None) -> None:
    """Centre the rows and set their lengths by topicality, in place."""
    center(matrix, weights)
    # Levelling sharpens topics but costs analogies, so it is for document-wide contexts only.
    if corpus.window == "document":
        level(matrix, weights, 0.8)
    set_lengths(matrix, topicality(corpus, matrix, n_jobs), weights)


def _cut_passages(batch: Batch, vocabulary: dict[str, int]) -> Batch:
    return Batch(batch.known(vocabulary).passages(PASSAGE_LENGTH), list(vocabulary))


def _sum_passages(
    batch: Batch, vectors: WordVectors, pooling: Pooling, n_jobs: int | None
) -> np.ndarray:
    return add_to_words(batch, pool(batch, vectors, pooling, n_jobs), vectors.vocabulary)


def set_lengths(matrix: np.ndarray, lengths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the rows lengths in proportion to `lengths`, with a weighted mean of 1, in place."""
    unit_length(matrix)
    matrix *= (lengths / (np.average(lengths, weights=weights) or 1)).astype(np.float32)[:, None]
    return matrix
