"""Starting values that are given: `initial_vectors`, and the fit that `warm_start` goes on from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...text.stream import look_up
from ...text.tokenizing.rules import rules_for
from ...text.tokenizing.spelling import spelling
from ...vectors.word_vectors import WordVectors
from ..pretrained import given_vectors
from .parameters import Given
from .warm_start import Learned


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
