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

    @property
    def counts(self) -> np.ndarray:
        """About how many tokens give such totals."""
        return self.totals / 40


class Succession:
    """How the words of a new fit follow those of the one before.

    The new fit's words come first, and then those that only the earlier one had. A word moves all
    the way to its new value only if the new counts hold at least as much of it as the earlier ones.
    Otherwise twenty documents would undo what twenty thousand had taught.
    """

    def __init__(self, earlier: Learned, later: Learned) -> None:
        places = look_up(later.names, index_words(earlier.names))
        absent = np.setdiff1d(np.arange(len(earlier.names)), places)
        self._places, new = np.r_[places, absent], np.pad(later.totals, (0, len(absent)))
        totals = np.maximum(new, self.placed(earlier.totals))
        #: The share of each word's earlier value that stays.
        self.kept = 1 - np.divide(new, totals, out=np.zeros(len(new)), where=totals > 0)
        self.learned = Learned(
            [*later.names, *(earlier.names[place] for place in absent.tolist())],
            Side(*map(self._blend, earlier.words, later.words, strict=True)),
            Side(*map(self._blend, earlier.contexts, later.contexts, strict=True)),
            totals,
        )

    def placed(self, earlier: np.ndarray) -> np.ndarray:
        """Return the earlier fit's rows in the new order, with zeros for new words."""
        return np.concatenate([earlier, np.zeros_like(earlier[:1])])[self._places]

    def _blend(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        rows = self.placed(earlier).astype(later.dtype)
        moved = (1 - self.kept[: len(later)]).reshape(-1, *[1] * (later.ndim - 1))
        rows[: len(later)] += moved * (later - rows[: len(later)])
        return rows


def guess_totals(n_words: int) -> np.ndarray:
    """Return the totals that Zipf's law gives thinned text, for a fit that did not save its own."""
    return 60 * (n_words / np.arange(1, n_words + 1)) ** 0.9
