"""A vector for each word."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import check_flag, check_integer, check_words
from .._core.files import FilePath
from .._core.state import SavedState
from ..text.tokenizing.spelling import spelling
from .evaluation import Evaluation, score_analogies, score_word_pairs
from .formats.dispatch import FORMATS, read_vectors, write_vectors
from .neighbours import inverse_norms, nearest_rows, unit_rows
from .spelling import WordIndex, compose, unknown_word_error
from .subwords import SubwordIndex
from .validation import check_matrix

Term = str | np.ndarray
Neighbours = list[tuple[str, float]]


class WordVectors(SavedState):
    """A vector for each word, with queries, evaluation and files. Immutable.

    A word is found in any spelling, such as another normal form, but only in its own letter case.
    A word whose vector is all zeros had no context. It neither is nor has a neighbour, and its
    similarity to every word is 0.

    Parameters
    ----------
    words : iterable of str
        Distinct words, by convention the most frequent first.
    matrix : array-like of shape (n_words, n_components)
        Finite numbers. They are copied, unless they are a read-only float32 memory map.
    subwords : bool, default=False
        Give any other string, such as a typo or an inflection, a vector from the words that are
        spelled most like it, if there are any. It is still not ``in`` the vectors.

    Attributes
    ----------
    words : tuple of str
    matrix : read-only float32 ndarray of shape (n_words, n_components)
    subwords : bool

    Examples
    --------
    >>> vectors = WordVectors(
    ...     ["man", "woman", "king", "queen"], [[4, 0, 0], [0, 4, 0], [4, 0, 3], [0, 4, 3]]
    ... )
    >>> vectors["king"]
    array([4., 0., 3.], dtype=float32)
    >>> "king" in vectors, len(vectors), vectors[["man", "woman"]].shape
    (True, 4, (2, 3))
    >>> WordVectors(vectors.words, vectors.matrix, subwords=True).most_similar("qeuen")[0][0]
    'queen'
    """

    #: The formats that `save` and `load` know.
    FORMATS: ClassVar = FORMATS

    words: tuple[str, ...]
    matrix: np.ndarray
    subwords: bool

    def __init__(self, words: Iterable[str], matrix: ArrayLike, *, subwords: bool = False) -> None:
        self._fill(words, matrix, subwords, copy=True)

    @classmethod
    def learned(cls, words: Iterable[str], matrix: np.ndarray, index: SubwordIndex | None) -> Self:
        """Take over a `matrix`, with the `index` of its words if it has subwords.

        :meta private:
        """
        self = cls.__new__(cls)._fill(words, matrix, index is not None, copy=False)
        vars(self).update(subword_index=index)
        return self

    def _fill(
        self, words: Iterable[str], matrix: ArrayLike, subwords: bool = False, *, copy: bool
    ) -> Self:
        words = check_words("words", words)
        check_flag("subwords", subwords)
        matrix = check_matrix(matrix, words, copy=copy)
        vars(self).update(words=words, matrix=matrix, subwords=bool(subwords))
        return self

    def _state(self) -> dict[str, Any]:
        return {"words": self.words, "matrix": self.matrix, "subwords": self.subwords}

    def _restore(self, state: dict[str, Any]) -> None:
        self._fill(state["words"], state["matrix"], state.get("subwords", False), copy=False)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # `clone` deep-copies parameters, and pretrained vectors run to gigabytes.
        return self

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("WordVectors is immutable. Make a new WordVectors(words, matrix).")

    def __repr__(self) -> str:
        word = repr(self.words[0][:30]) if self.words else "word"
        return (
            f"<WordVectors: {len(self):,} words × {self.matrix.shape[1]:,} components"
            f"{', with subwords' * self.subwords}. "
            f"Ask for [{word}], .most_similar({word}), .words, .matrix or .save(path)>"
        )

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return self._find(word) is not None

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            row = self._row(words)
            return self.matrix[row] if row >= 0 else self[[words]][0]
        words = list(words)
        rows = np.fromiter(map(self._row, words), int, len(words))
        if not len(unseen := np.flatnonzero(rows < 0)):
            return self.matrix[rows]
        index = cast(SubwordIndex, self.subword_index)
        alike = index.find([compose(words[place]) for place in unseen.tolist()])
        if len(lost := unseen[alike.likeness[:, 0] == 0]):
            raise unknown_word_error(words[lost[0]], self.words)
        found = self.matrix[rows]
        found[unseen] = np.einsum("wn,wnk->wk", alike.shares, self.matrix[alike.rows])
        return found

    @property
    def vocabulary(self) -> dict[str, int]:
        """Each word's row in `matrix`. The dict is shared, so leave it unchanged."""
        return self.index.rows

    @cached_property
    def index(self) -> WordIndex:
        """The words, by how they are written and by how they are spelled.

        :meta private:
        """
        return WordIndex(self.words)

    @cached_property
    def placed(self) -> dict[str, int]:
        """`vocabulary`, but with -1 for each word whose vector is all zeros.

        :meta private:
        """
        zeros = [self.words[row] for row in np.flatnonzero(self._inverse_norms == 0)]
        return self.vocabulary | dict.fromkeys(zeros, -1) if zeros else self.vocabulary

    @cached_property
    def subword_index(self) -> SubwordIndex | None:
        """The words by their pieces, if there are subwords.

        :meta private:
        """
        return SubwordIndex(self.words, self._inverse_norms > 0) if self.subwords else None

    @cached_property
    def _inverse_norms(self) -> np.ndarray:
        return inverse_norms(self.matrix)

    def _find(self, word: object) -> str | None:
        if not isinstance(word, str):
            return None
        return word if word in self.vocabulary else self.index.find(word, spelling(False))

    def _row(self, word: Any) -> int:
        """Return a word's row, or -1 for a string that subwords may yet place."""
        if (found := self._find(word)) is not None:
            return self.vocabulary[found]
        if self.subwords and isinstance(word, str):
            return -1
        raise unknown_word_error(word, self.words)

    def similarity(self, first: str, second: str) -> float:
        """Return the cosine between two words' vectors.

        Examples
        --------
        >>> round(WordVectors(["cat", "dog"], [[1, 0], [4, 3]]).similarity("cat", "dog"), 3)
        0.8
        """
        units = unit_rows(self[[first, second]])
        return float(np.clip(units[0] @ units[1], -1, 1))

    def most_similar(
        self, positive: Term | Iterable[Term], negative: Term | Iterable[Term] = (), topn: int = 10
    ) -> Neighbours:
        """Find the words nearest to the sum of `positive` minus the sum of `negative`.

        Parameters
        ----------
        positive, negative : str, ndarray, or list of them
            As in gensim, a word counts at unit length and is left out of the result, while a
            vector counts as it is.
        topn : int, default=10
            The most words to return.

        Returns
        -------
        list of (word, cosine), nearest first

        Examples
        --------
        >>> vectors = WordVectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
        >>> vectors.most_similar("cat")
        [('dog', 0.8), ('car', 0.0)]
        """
        return self._search([(_terms(positive), _terms(negative))], topn)[0]

    def most_similar_batch(
        self, queries: Iterable[Term | Iterable[Term]], topn: int = 10
    ) -> list[Neighbours]:
        """Return ``most_similar(query, topn=topn)`` for each query, much faster than a loop.

        Examples
        --------
        >>> vectors = WordVectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
        >>> vectors.most_similar_batch(["cat", "dog"], topn=1)  # doctest: +ELLIPSIS
        [[('dog', 0.8)], [('cat', 0.8...)]]
        """
        if isinstance(queries, str):
            raise TypeError("queries must be a list. For one word, call most_similar(word).")
        return self._search([(_terms(query), []) for query in queries], topn)

    def analogy(self, a: str, b: str, c: str, topn: int = 10) -> Neighbours:
        """Complete "`a` is to `b` as `c` is to …" with the words nearest to b − a + c.

        Examples
        --------
        >>> vectors = WordVectors(
        ...     ["man", "woman", "king", "queen"], [[4, 0, 0], [0, 4, 0], [4, 0, 3], [0, 4, 3]]
        ... )
        >>> vectors.analogy("man", "woman", "king")[0][0]
        'queen'
        """
        return self.most_similar([b, c], [a], topn)

    def evaluate_analogies(
        self,
        path: FilePath,
        *,
        max_words: int = 300_000,
        ignore_case: bool = True,
        encoding: str = "utf-8",
    ) -> Evaluation:
        """Measure the share of analogies that `analogy` answers correctly, as gensim does.

        Parameters
        ----------
        path : str or path-like
            A question per line, such as ``man woman king queen``, under optional ``: section``
            lines.
        max_words : int, default=300_000
            Use only this many of the first words. Questions with other words are skipped.
        ignore_case : bool, default=True
            Let the first of a word's spellings stand for all of them.
        encoding : str, default="utf-8"

        Returns
        -------
        Evaluation
        """
        check_integer("max_words", max_words, 1)
        top = slice(max_words)
        return score_analogies(path, encoding, self.words[top], self.matrix[top], ignore_case)

    def evaluate_word_pairs(
        self,
        path: FilePath,
        *,
        max_words: int = 300_000,
        ignore_case: bool = True,
        encoding: str = "utf-8",
    ) -> Evaluation:
        """Measure Spearman's correlation between `similarity` and a file of rated word pairs.

        Each line holds two words and a number, or more columns under a row of names. The
        parameters and the result are those of
        `evaluate_analogies`.
        """
        check_integer("max_words", max_words, 1)
        top = slice(max_words)
        return score_word_pairs(path, encoding, self.words[top], self.matrix[top], ignore_case)

    @classmethod
    def load(
        cls,
        path: FilePath,
        format: str | None = None,
        *,
        mmap: bool = False,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> Self:
        """Read a vector file, plain or compressed. Nothing in it is ever run as code.

        Parameters
        ----------
        path : str or path-like
        format : {"wordspace", "word2vec", "word2vec-binary", "glove"}, optional
            By default, detected from the file's contents.
        mmap : bool, default=False
            Map a "wordspace" file's matrix into memory, so that processes share one copy.
        encoding, errors : str
            How to decode the words of the other formats, as for `bytes.decode`. A byte-order mark
            overrules `encoding`.

        Examples
        --------
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     WordVectors(["cat", "dog"], [[1, 0], [4, 3]]).save(f"{folder}/pets.txt.gz")
        ...     WordVectors.load(f"{folder}/pets.txt.gz").words
        ('cat', 'dog')
        """
        stored = read_vectors(path, format, mmap, encoding, errors)
        return cls.__new__(cls)._fill(*stored, copy=False)

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Write a file that `load` reads back exactly. An old file stays until the new is whole.

        Parameters
        ----------
        path : str or path-like
            A name that ends in ``.gz``, ``.bz2``, ``.xz`` or ``.zst`` is compressed.
        format : {"wordspace", "word2vec", "word2vec-binary", "glove"}, optional
            By default "word2vec" for ``.txt`` and ``.vec``, "word2vec-binary" for ``.bin``, and
            otherwise "wordspace", an ``.npz`` archive and the only one that takes any word
            and keeps `subwords`.
        """
        write_vectors(path, format, self.words, self.matrix, self.subwords)

    def _search(self, queries: list[tuple[list[Term], list[Term]]], topn: int) -> list[Neighbours]:
        check_integer("topn", topn, 1)
        targets = np.zeros((len(queries), self.matrix.shape[1]))
        asked = []
        for target, (positive, negative) in zip(targets, queries, strict=True):
            if not positive and not negative:
                raise ValueError("The query is empty. Give at least one word or vector.")
            target += sum(map(self._vector, positive)) - sum(map(self._vector, negative))
            asked.append({self._row(term) for term in positive + negative if isinstance(term, str)})
        depth = int(topn) + max(map(len, asked), default=0)
        rows, cosines = nearest_rows(self.matrix, self._inverse_norms, targets, depth)
        return [
            [
                (self.words[row], cosine)
                for row, cosine in zip(found, scores, strict=True)
                if row >= 0 and row not in skipped
            ][:topn]
            for found, scores, skipped in zip(rows.tolist(), cosines.tolist(), asked, strict=True)
        ]

    def _vector(self, term: Term) -> np.ndarray:
        if isinstance(term, str):
            return unit_rows(self[[term]])[0]
        vector = np.asarray(term)
        shape = self.matrix.shape[1:]
        if vector.shape != shape or vector.dtype.kind not in "iuf" or not np.isfinite(vector).all():
            raise ValueError(
                f"A query takes words, and finite NumPy vectors of shape {shape}; got {term!r:.60}."
            )
        return vector.astype(np.float64)


def _terms(query: Any) -> list[Term]:
    is_vector = isinstance(query, np.ndarray) and query.ndim == 1 and query.dtype.kind in "iuf"
    if is_vector or isinstance(query, str | bytes) or not isinstance(query, Iterable):
        return [] if query is None else [query]
    return list(query)
