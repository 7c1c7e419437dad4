"""The last step of the chain: from an EmbeddedCorpus to a feature matrix."""

from functools import partial, reduce
from operator import add
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.checks import check_flag, check_integer, check_option
from .._core.estimator import Estimator, FrameOutput
from .._core.threads import serial_blas, spans
from ..text.stream import Batch, places_in
from ..text.vocabulary import WordTally, add_tallies
from .embedded_corpus import EmbeddedCorpus
from .pooling import Lexicon, Pooling, has_vector, pool, word_parts
from .statistics import center_shares, weighted_sum, word_statistics, word_weights

_SETTLED = ("vocabulary_", "word_statistics_", "_weights", "mean_")


class DocumentVectorizer(ClassNamePrefixFeaturesOutMixin, FrameOutput, Estimator):
    """Turn each document into the mean of its word vectors, minus a learned centre τ.

    With the defaults, a document whose z known tokens have the vectors C₁ … C_z becomes
    (C₁ + … + C_z) / z − τ. A document with no known token becomes zeros. A document's vector
    never depends on the rest of its batch. If the vectorizer was told to `deduplicate`, copies of
    a training document count once.

    Parameters
    ----------
    center : {"tokens", "vocabulary", "literal"} or None, default="tokens"
        τ: the mean vector of all training tokens; the mean of the distinct training words; the sum
        over all training tokens divided by the number of distinct words; or zero.
    weighting : {"uniform", "tfidf", "sif"}, default="uniform"
        Makes both means weighted ones. ``"tfidf"`` weighs a word that occurs n times in a document
        by (1 + log n) · idf, as ``TfidfVectorizer(sublinear_tf=True)`` does. ``"sif"`` weighs
        each token by a / (a + its word's frequency), with a = 0.001.
    remove_components : int, default=0
        Project out this many leading singular directions of the centred training documents.
    normalize : bool, default=False
        Scale each vector to unit length, last of all.

    Attributes
    ----------
    mean_ : ndarray of shape (n_components,)
        τ.
    components_ : ndarray of shape (remove_components, n_components)
        The directions that are removed.
    vocabulary_ : dict
        The place of each training word that has a vector in
        `word_weights_` and `word_statistics_`.
    word_weights_ : ndarray of shape (n_words,)
        Each word's idf or SIF weight, or ones.
    unseen_weight_ : float
        The weight of a word that has a vector but was not in the training documents.
    word_statistics_ : ndarray of shape (3, n_words)
        For each word: its tokens, its documents, and its sum over documents of 1 + log n.
    n_documents_ : int
        The number of training documents.
    scatter_ : ndarray
        The training documents' second moments, if `remove_components` needs them.

    Examples
    --------
    >>> from sklearn_wordspace import PretrainedEmbedder, WordVectors
    >>> embedder = PretrainedEmbedder(WordVectors(["cat", "dog"], [[3, 0], [0, 3]]))
    >>> DocumentVectorizer().fit_transform(embedder.fit_transform(["cat cat", "dog", "?"]))
    array([[ 1., -1.],
           [-2.,  2.],
           [ 0.,  0.]], dtype=float32)
    """

    mean_: np.ndarray
    components_: np.ndarray
    vocabulary_: dict[str, int]
    word_statistics_: np.ndarray
    n_documents_: int
    scatter_: np.ndarray

    def __init__(
        self,
        *,
        center: str | None = "tokens",
        weighting: str = "uniform",
        remove_components: int = 0,
        normalize: bool = False,
    ) -> None:
        self.center = center
        self.weighting = weighting
        self.remove_components = remove_components
        self.normalize = normalize

    def fit(self, X: EmbeddedCorpus, y: Any = None) -> Self:
        """Learn τ and the word weights from an embedder's output."""
        return self._learn(X, resume=False)

    def partial_fit(self, X: EmbeddedCorpus, y: Any = None) -> Self:
        """Add a batch to the training documents, for a τ from its word vectors.

        τ and the weights equal those of one ``fit`` on all batches with the latest vectors, except
        that a word counts only from the batch in which it has a vector: no other word is kept. For
        `remove_components`, each batch counts with the vectors and weights of its own time.
        Otherwise τ is worked out when it is next used, so a call costs only as much as its batch.
        """
        return self._learn(X, resume=hasattr(self, "components_"))

    def transform(self, X: EmbeddedCorpus) -> np.ndarray:
        """Return a float32 array of documents × components; a Dask array for Dask input."""
        check_is_fitted(self, "mean_")
        self._check_input(X, len(self.mean_))
        if X.batches.runner.local:
            return self._as_output(X.pool(self._pooling()), X.batches.index)
        if not isinstance(self._as_output(np.empty((0, X.shape[1]))), np.ndarray):
            X.batches.local("set_output to a DataFrame")
        return X.pool(self._pooling())

    def word_parts(self, X: Any) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Return the words of one embedded document, their weights, and their centred vectors.

        :meta private:
        """
        return word_parts(X.batches.local("Explaining"), X.lexicon, self._pooling())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.mean_)

    @property
    def word_weights_(self) -> np.ndarray:
        check_is_fitted(self, "mean_")
        return self._weights[:-1]

    @property
    def unseen_weight_(self) -> float:
        check_is_fitted(self, "mean_")
        return float(self._weights[-1])

    def _pooling(self) -> Pooling:
        vocabulary = {} if self.weighting == "uniform" else self.vocabulary_
        damp, normalize = self.weighting == "tfidf", bool(self.normalize)
        return Pooling(self.mean_, self.components_, vocabulary, self._weights, damp, normalize)

    def _check_input(self, X: Any, n_components: int | None) -> None:
        if not isinstance(X, EmbeddedCorpus):
            raise TypeError(
                f"DocumentVectorizer takes an EmbeddedCorpus, not {type(X).__name__}. Put an "
                "embedder before it, as in make_pipeline(GloVeEmbedder(), DocumentVectorizer())."
            )
        if n_components not in (None, X.shape[1]):
            raise ValueError(
                f"X has word vectors of {X.shape[1]} components, but DocumentVectorizer was "
                f"fitted on {n_components}. Fit it again on this embedder's output."
            )

    def _learn(self, X: EmbeddedCorpus, resume: bool) -> Self:
        check_option("center", self.center, ["tokens", "vocabulary", "literal", None])
        check_option("weighting", self.weighting, ["uniform", "tfidf", "sif"])
        check_flag("normalize", self.normalize)
        self._check_input(X, self.components_.shape[1] if resume else None)
        n_components = X.shape[1]
        check_integer("remove_components", self.remove_components, 0, n_components - 1)

        batches, vectors = X.batches.distinct, X.lexicon
        tally = word_statistics(batches)
        tally = tally.ranked((places_in(vectors.vocabulary, tally.words) >= 0) & (tally.counts > 0))
        n_documents = len(batches) + (self.n_documents_ if resume else 0)
        tallies = [tally]
        if resume:
            tallies[:0] = self._tallies()
        # Merging only tallies of like size makes a batch cost in proportion to its own words.
        while len(tallies) > 1 and 2 * len(tallies[-1].words) > len(tallies[-2].words):
            tallies[-2:] = [add_tallies(*tallies[-2:])]
        if resume and len(tally.words) and not self.remove_components:
            self._unsettled = (tallies, vectors, self.weighting, self.center)
            for name in _SETTLED:
                self.__dict__.pop(name, None)
            self.n_documents_ = n_documents
        else:
            self._settle(n_documents, tallies, vectors, self.weighting, self.center)
        self.components_ = np.zeros((0, n_components), np.float32)
        self._learn_components(X, resume)
        return self

    def _tallies(self) -> list[WordTally]:
        if unsettled := vars(self).get("_unsettled"):
            return unsettled[0]
        return [WordTally(list(self.vocabulary_), self.word_statistics_)]

    def _settle(
        self,
        n_documents: int,
        tallies: list[WordTally],
        vectors: Lexicon,
        weighting: str,
        center: str | None,
    ) -> None:
        """Set the attributes that take a pass over all the words."""
        tally = reduce(add_tallies, tallies)
        rows = places_in(vectors.vocabulary, tally.words)
        if (rows < 0).any():
            tally, rows = tally.take(np.flatnonzero(rows >= 0)), rows[rows >= 0]
        if not len(rows):
            raise ValueError(
                "No word of the documents has a vector, so there is no mean to learn. Check that "
                "the vectors are for this language and letter case."
            )
        self.vocabulary_, self.word_statistics_ = tally.vocabulary, tally.table
        self._weights = word_weights(tally.table, n_documents, weighting)
        shares = center_shares(tally.table, self._weights, weighting, center)
        self.mean_, self.n_documents_ = weighted_sum(vectors.matrix, rows, shares), n_documents
        self.__dict__.pop("_unsettled", None)

    def __getattr__(self, name: str) -> Any:
        """After `partial_fit`, τ and the weights are worked out when they are next used."""
        if name in _SETTLED and (unsettled := vars(self).get("_unsettled")):
            self._settle(self.n_documents_, *unsettled)
        return object.__getattribute__(self, name)

    def _state(self) -> dict[str, Any]:
        getattr(self, "mean_", None)  # What is unsettled holds the word vectors.
        return super()._state()

    def _learn_components(self, X: EmbeddedCorpus, resume: bool) -> None:
        earlier = self.scatter_ if resume and self.scatter_.size else 0
        self.scatter_ = np.zeros((0, 0))
        if not self.remove_components:
            return
        raw = self._pooling()._replace(center=np.zeros_like(self.mean_), normalize=False)
        call = partial(_scatter, vectors=X.lexicon, raw=raw, n_jobs=X.threads)
        self.scatter_ = earlier + X.batches.distinct.total(call, add)
        # Each row of this takes one coordinate of (mean, 1) to that of mean − τ.
        centring = np.c_[np.eye(len(self.mean_)), -self.mean_]
        with serial_blas():
            _, directions = np.linalg.eigh(centring @ self.scatter_ @ centring.T)
        leading = directions.T[::-1][: self.remove_components]
        self.components_ = np.ascontiguousarray(leading, np.float32)


def _scatter(batch: Batch, vectors: Lexicon, raw: Pooling, n_jobs: int | None) -> np.ndarray:
    """Return the sum of (mean, 1)ᵀ(mean, 1) over the documents that have a known token."""
    means = pool(batch, vectors, raw, n_jobs)
    known = has_vector(batch, vectors, n_jobs)
    scatter = np.zeros((means.shape[1] + 1,) * 2)
    with serial_blas():
        for span in spans(len(means), 4096):
            extended = np.c_[means[span], known[span]].astype(np.float64)
            scatter += extended.T @ extended
    return scatter
