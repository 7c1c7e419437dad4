"""Tokenized documents together with word vectors."""

from copy import copy
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .._core.state import SavedState
from ..text.batches import Batches
from ..text.corpus import Corpus
from ..text.tokenizing.rules import TextRules
from ..vectors.spelling import match_words
from ..vectors.word_vectors import WordVectors
from .pooling import Lexicon, Pooling, has_vector, pool


class EmbeddedCorpus(SavedState):
    """Documents and the vectors of their words; what an embedder's ``transform`` returns.

    :class:`DocumentVectorizer` turns it into features. ``np.asarray`` of it is each document's
    plain mean vector, so an embedder can also feed another estimator directly. It has a row for
    each document: ``len`` counts them and ``embedded[rows]`` selects some.

    Parameters
    ----------
    corpus : Corpus
        The documents. Their tokens are matched to `vectors` by word, or else by spelling. A word
        whose vector is all zeros counts as unknown.
    vectors : WordVectors
        The word vectors.

    Examples
    --------
    >>> vectors = WordVectors(["b", "a"], [[0, 2], [4, 0]])
    >>> np.asarray(EmbeddedCorpus(Corpus([0, 1, 0], [0, 2, 3], ["a", "b"]), vectors))
    array([[2., 1.],
           [4., 0.]], dtype=float32)
    """

    _batches: Batches
    _vectors: WordVectors
    _n_jobs: int | None
    #: Whether a vector of zeros counts as none; in release 0.1.0 it did not.
    _matching = False
    _least_likeness = 0.0

    def __init__(self, corpus: Corpus, vectors: WordVectors) -> None:
        if not isinstance(corpus, Corpus) or not isinstance(vectors, WordVectors):
            raise TypeError(
                "EmbeddedCorpus takes a Corpus and a WordVectors; got "
                f"{type(corpus).__name__} and {type(vectors).__name__}."
            )
        self._pair(corpus.batches, corpus.text_rules, vectors, corpus.n_jobs)

    @classmethod
    def from_batches(
        cls, batches: Batches, rules: TextRules, vectors: WordVectors, n_jobs: int | None
    ) -> EmbeddedCorpus:
        """Pair tokens that are in no Corpus with `vectors`.

        :meta private:
        """
        self = cls.__new__(cls)
        self._pair(batches, rules, vectors, n_jobs)
        return self

    def _pair(
        self, batches: Batches, rules: TextRules, vectors: WordVectors, n_jobs: int | None
    ) -> None:
        self._matching = rules["token_rule"]["matching"]
        self._least_likeness = rules["least_likeness"]
        self._batches = match_words(batches, rules, vectors.index) if self._matching else batches
        self._vectors, self._n_jobs = vectors, n_jobs

    def __len__(self) -> int:
        return len(self._batches)

    def __getitem__(self, rows: Any) -> EmbeddedCorpus:
        taken = copy(self)
        taken._batches = self._batches.take(rows)
        return taken

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ValueError("An EmbeddedCorpus computes its array, so copy=False cannot be met.")
        self._batches.local("Converting an EmbeddedCorpus to an array (add a DocumentVectorizer)")
        return np.asarray(self.pool(Pooling.plain(self.shape[1])), dtype)

    def __repr__(self) -> str:
        return (
            f"<EmbeddedCorpus of {len(self):,} documents in {self.shape[1]} dimensions: pass it to "
            "DocumentVectorizer or np.asarray, or ask for .vectors, .term_counts or .coverage>"
        )

    @property
    def shape(self) -> tuple[int, int]:
        """Documents × components."""
        return len(self), self._vectors.matrix.shape[1]

    @property
    def ndim(self) -> int:
        """Always 2."""
        return 2

    @property
    def vectors(self) -> WordVectors:
        """The word vectors."""
        return self._vectors

    @property
    def term_counts(self) -> sparse.csr_matrix:
        """The sparse matrix of counts: documents × the words of `vectors`."""
        batch = self._batches.local("EmbeddedCorpus.term_counts")
        return batch.known(self.lexicon.vocabulary).term_counts(len(self._vectors))

    @property
    def coverage(self) -> np.ndarray:
        """The share of each document's tokens that have a vector of their own; 0 for no tokens."""
        return self._batches.coverage(self.lexicon.vocabulary)

    @property
    def batches(self) -> Batches:
        """All the tokens, where they live.

        :meta private:
        """
        return self._batches

    @property
    def lexicon(self) -> Lexicon:
        """The vectors as the tokens find them.

        :meta private:
        """
        vectors = self._vectors
        own = Lexicon(vectors.placed if self._matching else vectors.vocabulary, vectors.matrix)
        if not vectors.subwords:
            return own
        return own._replace(
            words=vectors.words, subwords=vectors.subword_index, least_likeness=self._least_likeness
        )

    @property
    def has_vector(self) -> np.ndarray:
        """Which documents have a word with a vector, its own or from its spelling.

        :meta private:
        """
        call = partial(has_vector, vectors=self.lexicon, n_jobs=self.threads)
        return self._batches.stack(call, like=np.empty(0, bool))

    @property
    def threads(self) -> int | None:
        """The threads for work on one batch.

        :meta private:
        """
        return self._batches.threads(self._n_jobs)

    def pool(self, pooling: Pooling) -> Any:
        """Return a vector for each document, in a NumPy or a Dask array.

        :meta private:
        """
        call = partial(pool, vectors=self.lexicon, pooling=pooling, n_jobs=self.threads)
        return self._batches.stack(call, like=np.empty((0, self.shape[1]), np.float32))
