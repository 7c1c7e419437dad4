"""Letting words that are spelled alike share what was learned."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse

from ..text.corpus import Corpus
from ..text.stream import Batch, places_in
from ..text.vocabulary import index_words
from ..vectors.neighbours import row_norms, unit_rows
from ..vectors.subwords import N_ALIKE, SubwordIndex
from .regression import fit_ridge
from .shaping import even_out
from .weighting import multiply

# The tuned constants.
PIECE_PENALTY = 0.15
PIECE_SWEEPS = 2
#: In the regression, a word that occurs this often has half of the full weight.
HALF_WEIGHT_COUNT = 80
#: How much of the regression's prediction and of its relatives' mean a word gets at most.
PIECE_SHARE = 1.3
RELATIVE_SHARE = 0.2
#: With so much evidence that its relatives mean the same, it gets half of that.
HALF_EVIDENCE = 0.3
#: Common endings become strong directions. Each is then scaled by its variance to minus this power.
EVENING_POWER = 0.2
# With the document as the window:
TOPIC_SHARE = 3
#: A word that occurs this often gets half of that: its own counts place it well enough.
HALF_SHARE_COUNT = 25
TOPIC_DOUBT = 0.15
#: A relative that occurs this often is trusted by half.
HALF_RELATIVE_COUNT = 1
#: If this share of the tokens was pruned, each counts for a relative that is this much like it.
LEAST_PRUNED = 0.1
STAND_IN_LIKENESS = 0.35


def with_relatives(corpus: Corpus, n_jobs: int | None) -> Corpus:
    """Return `corpus` with each pruned word read as its nearest relative, if many were pruned.

    In a small corpus of an inflected language, most forms of a word are too rare to be kept.
    """
    if corpus.word_counts.sum() > (1 - LEAST_PRUNED) * sum(corpus.batches.token_totals):
        return corpus
    call = partial(respell, words=corpus.words, n_jobs=corpus.batches.threads(n_jobs))
    return corpus.with_batches(corpus.batches.apply(call))


def respell(batch: Batch, words: Sequence[str], n_jobs: int | None) -> Batch:
    """Return the tokens as `words`. Another word becomes a close relative, or is dropped."""
    places = places_in(index_words(words), batch.words)
    pruned = np.flatnonzero(places < 0)
    index = SubwordIndex(words, np.ones(len(words), bool))
    rows, likeness = index.find([batch.words[place] for place in pruned.tolist()], n_jobs)
    places[pruned] = np.where(likeness[:, 0] >= STAND_IN_LIKENESS, rows[:, 0], -1)
    return Batch(batch.stream.renumber(places), words, batch.listed)


def share_spelling(
    words: Sequence[str], matrix: np.ndarray, counts: np.ndarray, topical: bool, n_jobs: int | None
) -> SubwordIndex:
    """Turn each row towards what its spelling suggests, in place, and return the words' index."""
    lengths = row_norms(matrix).astype(np.float32)
    index, units = SubwordIndex(words, lengths > 0), unit_rows(matrix, in_place=True)
    rows, likeness = index.among_themselves(n_jobs)
    if topical:
        # A shared ending says nothing of a topic, so only close relatives count, for rare words.
        weights = likeness**2 * (counts / (counts + HALF_RELATIVE_COUNT))[rows]
        shares = TOPIC_SHARE / (1 + counts / HALF_SHARE_COUNT) / (weights.sum(axis=1) + TOPIC_DOUBT)
        units += _sums(rows, weights * shares[:, None], units, n_jobs)
    else:
        # A name such as Paris has no relative that means the same, and keeps what it has.
        weights = likeness * _cosines(rows, units).clip(0)
        trust = weights / (weights.sum(axis=1, keepdims=True) + HALF_EVIDENCE)
        predicted = _predict(index.shared_pieces(), units, counts, n_jobs)
        predicted *= PIECE_SHARE * trust.sum(axis=1, keepdims=True)
        units += _sums(rows, RELATIVE_SHARE * trust, units, n_jobs) + predicted
        even_out(
            unit_rows(units, in_place=True), np.sqrt(counts) * (lengths > 0), EVENING_POWER, n_jobs
        )
    unit_rows(units, in_place=True)
    units *= lengths[:, None]
    return index


def _sums(
    rows: np.ndarray, weights: np.ndarray, units: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    cells = (weights.ravel().astype(np.float32), rows.ravel(), np.arange(len(rows) + 1) * N_ALIKE)
    return multiply(sparse.csr_matrix(cells, (len(rows),) * 2), units, n_jobs)


def _cosines(rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    return np.stack([np.einsum("wk,wk->w", units, units[column]) for column in rows.T], axis=1)


def _predict(
    pieces: sparse.csr_matrix, units: np.ndarray, counts: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    """Return what a ridge regression from its pieces makes of each word's unit vector."""
    roots = np.sqrt(counts / (counts + HALF_WEIGHT_COUNT)).astype(np.float32)
    penalties = np.full(pieces.shape[0], PIECE_PENALTY)
    weighted = sparse.csr_matrix(pieces.multiply(roots))
    vectors = fit_ridge(weighted, units * roots[:, None], penalties, PIECE_SWEEPS, n_jobs)
    return multiply(pieces.T.tocsr(), vectors, n_jobs)
