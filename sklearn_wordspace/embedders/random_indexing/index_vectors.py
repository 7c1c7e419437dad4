"""Random Indexing's sparse random vectors R, and the product W · R."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._core.jit import kernel
from ..._core.random import below, random_bits
from ..weighting import cells_of


class IndexVectors(NamedTuple):
    """Row c lists where context c has its +1s, in the first half, and its -1s.

    A single component cannot hold both signs, so it is the first of two: +1 or -1 at random.
    """

    places: np.ndarray
    n_components: int

    @classmethod
    def draw(cls, keys: np.ndarray, n_components: int, n_nonzero: int, seed: int) -> IndexVectors:
        """Draw a vector for each key, from nothing but the key and the seed."""
        places = np.empty((len(keys), n_nonzero), np.uint32)
        _draw_places(keys.astype(np.int64), seed, np.arange(max(2, n_components)), places)
        return cls(places, n_components)

    def rotated(self, shifts: list[int]) -> IndexVectors:
        """Return all the vectors once for each shift, rolled by that many components."""
        width = max(2, self.n_components)
        rolled = [(self.places.astype(np.int64) + shift) % width for shift in shifts]
        return self._replace(places=np.concatenate(rolled).astype(np.uint32))

    def to_sparse(self) -> sparse.csr_matrix:
        """Return the contexts × components matrix."""
        n_contexts, n_nonzero = self.places.shape
        signs = np.tile(np.repeat(np.array([1, -1], np.float32), n_nonzero // 2), n_contexts)
        cells = (signs, self.places.ravel(), np.arange(n_contexts + 1) * n_nonzero)
        matrix = sparse.csr_matrix(cells, (n_contexts, max(2, self.n_components)))
        return matrix[:, : self.n_components].sorted_indices()


def project(stripe: sparse.csr_matrix, index_vectors: IndexVectors) -> np.ndarray:
    """Return the weighted sum of each row's index vectors."""
    sums = np.empty((stripe.shape[0], max(2, index_vectors.n_components)), np.float32)
    _project(*cells_of(stripe), index_vectors.places, np.zeros(sums.shape[1]), sums)
    return sums[:, : index_vectors.n_components]


@kernel
def _draw_places(keys: np.ndarray, seed: int, deck: np.ndarray, places: np.ndarray) -> None:
    """Deal each context distinct places from `deck`, and put the deck back in order."""
    for context in range(len(keys)):
        own_seed = np.int64(random_bits(seed, keys[context]))
        for card in range(places.shape[1]):
            drawn = card + np.int64(below(random_bits(own_seed, card), len(deck) - card))
            places[context, card], deck[drawn] = deck[drawn], deck[card]
        for card in range(places.shape[1]):
            deck[card], deck[places[context, card]] = card, places[context, card]


@kernel
def _project(
    indptr: np.ndarray,
    contexts: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    half = places.shape[1] // 2
    for row in range(len(sums)):
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            context = np.uint32(contexts[cell])
            for k in range(half):
                scratch[places[context, k]] += weights[cell]
                scratch[places[context, np.uint64(half + k)]] -= weights[cell]
        for k in range(len(scratch)):
            sums[row, k], scratch[k] = scratch[k], 0
