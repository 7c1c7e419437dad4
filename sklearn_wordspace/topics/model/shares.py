"""From the topics of passages to those of their documents."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..tree import NO_TOPIC, TopicTree


class Mentions(NamedTuple):
    """The passages of each document, with those of its main topic first.

    The order follows the cells alone, so a correction moves no document that it does not name.
    """

    #: Each passage's place among all, its cell, and its share of its document.
    places: np.ndarray
    cells: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(
        cls, tree: TopicTree, cells: np.ndarray, lengths: np.ndarray, offsets: np.ndarray
    ) -> Mentions:
        """Rank passages, given their `cells` and their `lengths` in tokens."""
        owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        weights = lengths / np.maximum(np.bincount(owners, lengths), 1)[owners]
        tops = tree.cells.tops[cells]
        pairs = np.unique(owners * (len(tree.cells.above) + 1) + tops + 1, return_inverse=True)[1]
        order = np.lexsort((-weights, tops, -np.bincount(pairs, weights)[pairs].round(9), owners))
        return cls(order, cells[order], weights[order].astype(np.float32), offsets)

    def main(self, tree: TopicTree) -> np.ndarray:
        """Return each document's first passage here that has a topic, or else its very first."""
        firsts, placed = self.offsets[:-1], np.flatnonzero(tree.at_level(0)[self.cells] != NO_TOPIC)
        following = np.r_[placed, self.offsets[-1]][placed.searchsorted(firsts)]
        return np.where(following < self.offsets[1:], following, firsts)

    def shares(self, tree: TopicTree) -> sparse.csr_matrix:
        """Return documents × topics."""
        columns = np.searchsorted([NO_TOPIC, *tree.topics], tree.at_level(0))[self.cells]
        shape = (len(self.offsets) - 1, len(tree.topics) + 1)
        shares = sparse.csr_matrix((self.weights, columns, self.offsets), shape, copy=True)
        shares.sum_duplicates()
        return shares[:, 1:].minimum(1)
