"""Starting values: `initial_vectors`, an earlier fit, and the passages' leading directions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._core.threads import serial_blas
from ...text.stream import look_up
from ...text.tokenizing.rules import rules_for
from ...text.tokenizing.spelling import spelling
from ...vectors.neighbours import inverse_norms
from ...vectors.word_vectors import WordVectors
from ..passages import Sample
from ..pretrained import given_vectors
from ..shaping import rotation
from ..subspace import times, truncated_svd
from . import tuning
from .parameters import Given, random_vectors
from .warm_start import Learned


class Start(NamedTuple):
    """Where the words and the contexts start, and the anchors of both."""

    sides: tuple[Given, Given]
    anchors: Given


def leading_directions(sample: Sample, n_components: int, seed: int, n_jobs: int | None) -> Given:
    """Return vectors much as in LSA, for the words that are in the sample."""
    cells, rows = sample.by_word, np.flatnonzero(sample.n_passages)
    if not (width := min(n_components, *cells.shape)):
        return Given.of(rows, np.empty((0, n_components), np.float32))
    squares = np.bincount(cells.indices, cells.data**2, len(sample))
    scaled = sample.scaled((np.maximum(squares, 1) ** -0.5).astype(np.float32))
    rounds = range(tuning.START_ROUNDS)
    left, values = truncated_svd(scaled, scaled.T.tocsr(), width, rounds, seed, n_jobs)
    left *= values
    roots = np.sqrt(sample.n_passages)
    lengths = tuning.STARTED_LENGTH * roots / (roots + tuning.HALF_START_PASSAGES**0.5)
    left *= (lengths * inverse_norms(left)).astype(np.float32)[:, None]
    vectors = left if len(rows) == len(left) else left[rows]
    if (rank := len(values)) < n_components:  # The sample is too small for the rest.
        vectors = np.c_[vectors, random_vectors(seed, len(rows), n_components)[:, rank:]]
    return Given.of(rows, vectors)


def filled(sides: tuple[Given, Given], found: Given) -> tuple[Given, Given]:
    """Return the `sides` with `found` for their other words, turned into their space."""
    words, contexts = sides
    if not len(words.rows):
        return found, found
    _, own, given = np.intersect1d(found.rows, words.rows, return_indices=True)
    if len(own):
        vectors = found.side.factors
        with serial_blas():
            times(vectors, rotation(vectors[own], words.side.factors[given]), 1, vectors)
    return found.plus(*words), found.plus(*contexts)


def initial_values(words: Sequence[str], initial: Any, n_components: int, share: float) -> Given:
    """Return the parameter `initial_vectors` for those `words` that it has, over `share`."""
    if initial is None:
        return Given.of(np.empty(0, int), np.empty((0, n_components), np.float32))
    vectors = given_vectors("initial_vectors", initial)
    speller = spelling(lowercase=rules_for(words)["lowercase"])
    spelled = [vectors.index.find(word, speller) or word for word in words]
    rows, places = _match(spelled, vectors, n_components, "initial_vectors")
    if not len(rows):
        raise ValueError("initial_vectors know none of the words. Check language and case.")
    return Given.of(rows, vectors.matrix[places] / np.float32(share))


def resumed_values(
    words: Sequence[str], given: Given, earlier: Learned, vectors: WordVectors
) -> tuple[Given, Given]:
    """Return `given` and, in its place, what the words and contexts of an `earlier` fit had."""
    n_components = given.side.factors.shape[1]
    rows, places = _match(words, vectors, n_components, "the previous fit (warm_start=True)")
    # A word that had no context was left at zero, from where it could not move.
    learned = earlier.totals[places] > 0
    rows, places = rows[learned], places[learned]
    word_side, context_side = earlier.words.take(places), earlier.contexts.take(places)
    return given.plus(rows, word_side), given.plus(rows, context_side)


def _match(
    words: Sequence[str], vectors: WordVectors, n_components: int, source: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return which of `words` are in `vectors`, and where."""
    if (width := vectors.matrix.shape[1]) != n_components:
        raise ValueError(
            f"n_components={n_components}, but the vectors of {source} have {width}. "
            f"Set n_components={width}."
        )
    places = look_up(words, vectors.vocabulary)
    return np.flatnonzero(places >= 0), places[places >= 0]
