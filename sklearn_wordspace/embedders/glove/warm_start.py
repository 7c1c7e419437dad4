"""Going on from an earlier fit without losing what it learned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...text.stream import look_up
from ...text.vocabulary import index_words
from .parameters import Side


class Learned(NamedTuple):
    """What a fit knows of each word."""

    names: Sequence[str]
    words: Side
    contexts: Side
    #: The word's row total plus its column total: how much there was to learn it from.
    totals: np.ndarray


class Succession:
    """How the words of a new fit follow those of the one before.

    The new fit's words come first, and then those that only the earlier one had. A word moves all
    the way to its new value only if the new counts hold at least as much of it as the earlier ones.
    Otherwise twenty documents would undo what twenty thousand had taught.
    """

    def __init__(self, earlier: Learned, later: Learned) -> None:
        places = look_up(later.names, index_words(earlier.names))
        self._shared = np.flatnonzero(places >= 0)
        self._places = places[self._shared]
        self._absent = np.setdiff1d(np.arange(len(earlier.names)), self._places)
        totals = later.totals.copy()
        totals[self._shared] = np.maximum(totals[self._shared], earlier.totals[self._places])
        self._moved = (later.totals / np.where(totals > 0, totals, 1))[self._shared]
        self.learned = Learned(
            [*later.names, *(earlier.names[place] for place in self._absent.tolist())],
            Side(*map(self.blend, earlier.words, later.words)),
            Side(*map(self.blend, earlier.contexts, later.contexts)),
            np.concatenate([totals, earlier.totals[self._absent]]),
        )

    def blend(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """Return a row for every word of both fits, given each fit's own rows."""
        rows = np.concatenate([later, earlier[self._absent]], dtype=later.dtype)
        kept = (1 - self._moved).reshape(-1, *[1] * (later.ndim - 1))
        rows[self._shared] += kept * (earlier[self._places] - later[self._shared])
        return rows


def guess_totals(n_words: int) -> np.ndarray:
    """Return the totals that Zipf's law gives thinned text, for a fit that did not save its own."""
    return 60 * (n_words / np.arange(1, n_words + 1)) ** 0.9
