"""A vector for each word."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike


class WordVectors:
    """A vector for each word."""

    def __init__(self, words: Iterable[str], matrix: ArrayLike) -> None:
        self.words = tuple(words)
        self.matrix = np.ascontiguousarray(matrix, dtype=np.float32)

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        """Each word's row in `matrix`."""
        return {word: row for row, word in enumerate(self.words)}
