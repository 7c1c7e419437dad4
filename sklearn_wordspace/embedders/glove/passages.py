"""What GloVe takes from whole documents when they are its window: a start, and a last polish."""

import math
from functools import partial

import numpy as np
from scipy import sparse

from ...documents.statistics import word_weights
from ...text.corpus import Corpus
from ...text.stream import Batch, TokenStream, join_streams
from ...vectors.graph import neighbour_graph
from ...vectors.neighbours import inverse_norms, row_norms, unit_rows
from .. import shaping
from ..regression import fit_ridge
from ..subspace import truncated_svd
from ..weighting import multiply
from . import tuning
from .parameters import random_vectors


class Passages:
    """The sublinear tf-idf of a sample of the passages, which is in this process even on Dask."""

    def __init__(self, corpus: Corpus, n_jobs: int | None) -> None:
        batches, self.n_jobs = corpus.batches, n_jobs
        n_tokens = max(corpus.word_counts.sum(), 1)
        share = min(tuning.MOST_PASSAGES / len(batches), tuning.MOST_PASSAGE_TOKENS / n_tokens)
        call = partial(_sample, vocabulary=corpus.vocabulary, share=share)
        stream = join_streams(*batches.gather(call, batches.numbers))
        #: About how many passages the sample stands for.
        self.n_in_corpus = len(stream.lengths) / min(share, 1)
        self.by_word = stream.word_counts(len(corpus.words)).astype(np.float32)
        self.n_passages = np.diff(self.by_word.indptr)
        statistics = np.tile(self.n_passages, (3, 1))
        idf = word_weights(statistics, len(stream.lengths), "tfidf")[:-1].astype(np.float32)
        self.by_word.data = (1 + np.log(self.by_word.data)) * np.repeat(idf, self.n_passages)
        self.by_passage = self.by_word.T.tocsr()

    def leading_directions(self, n_components: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the words that are in the sample, and vectors for them much as in LSA."""
        width = min(n_components, *self.by_word.shape)
        if not width:
            return np.empty(0, int), np.empty((0, n_components), np.float32)
        squares = np.bincount(self.by_word.indices, self.by_word.data**2, self.by_word.shape[1])
        scaled = self._scaled(np.maximum(squares, 1) ** -0.5)
        left, values = truncated_svd(*scaled, width, range(tuning.START_ROUNDS), seed, self.n_jobs)
        left *= values
        roots = np.sqrt(self.n_passages)
        lengths = tuning.STARTED_LENGTH * roots / (roots + tuning.HALF_START_PASSAGES**0.5)
        left *= (lengths * inverse_norms(left)).astype(np.float32)[:, None]
        rows = np.flatnonzero(self.n_passages)
        vectors = left if len(rows) == len(left) else left[rows]
        if (rank := len(values)) < n_components:  # The sample is too small for the rest.
            vectors = np.c_[vectors, random_vectors(seed, len(rows), n_components)[:, rank:]]
        return rows, vectors

    def draw_together(self, matrix: np.ndarray, seed: int) -> None:
        """Move the word vectors so that each passage comes nearer to those around it, in place.

        Words that merely vary among like passages fade, and those that they share grow.
        """
        placed = matrix.any(axis=1)
        count = min(tuning.N_NEIGHBOURS, math.isqrt(self.by_word.shape[1]) * 3 // 4)
        masses = np.ravel(self.by_word.sum(axis=1)) * placed
        if not (count and masses.any()):
            return
        # A word outside the sample has no say in the centre, but keeps its vector.
        shaping.center(matrix, np.maximum(masses, 1e-9 * placed))
        own = multiply(self.by_passage, matrix, self.n_jobs)
        scales = inverse_norms(own).astype(np.float32)
        own *= scales[:, None]
        graph, aims = neighbour_graph(own, count, seed, self.n_jobs), own
        for _ in range(tuning.COMPANY_STEPS):
            aims = unit_rows(multiply(graph, aims, self.n_jobs), in_place=True)
        if not (agreement := np.einsum("pk,pk->p", own, aims).mean()) > 0:
            return
        aims /= agreement
        aims -= own
        features = self.by_word.copy()
        features.data *= scales[features.indices] * np.repeat(placed, self.n_passages)
        loads = np.ravel(features.power(2).sum(axis=1))
        # Each word may move by the same share of its length.
        squares = np.maximum(row_norms(matrix) ** 2, 1e-12)
        penalties = tuning.STAY * np.sum(loads * squares) / len(own) / squares
        matrix += fit_ridge(features, aims, penalties, 1, self.n_jobs)

    def _scaled(self, scales: np.ndarray) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        """Return both matrices with each passage scaled."""
        by_word, by_passage = self.by_word.copy(), self.by_passage.copy()
        by_word.data *= scales[by_word.indices]
        by_passage.data *= np.repeat(scales, np.diff(by_passage.indptr))
        return by_word, by_passage


def _sample(
    batch: Batch, numbers: np.ndarray, vocabulary: dict[str, int], share: float
) -> TokenStream:
    """Return about a `share` of the passages, by their documents' `numbers` and their places."""
    known = batch.known(vocabulary)
    passages = known.passages(tuning.PASSAGE_LENGTH)
    if share >= 1:
        return passages
    document = np.searchsorted(known.offsets, passages.offsets[:-1], "right") - 1
    within = passages.offsets[:-1] - known.offsets[document]
    # Multiples of an irrational number spread evenly, whatever the order of the documents.
    return passages.take((numbers[document] * 0.6180339887 + within * 0.4142135624) % 1 < share)
