"""The last step of the chain: from an EmbeddedCorpus to a feature matrix."""

from collections.abc import Callable
from functools import wraps
from operator import add
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._core.checks import check_flag, check_integer, check_option
from .._core.threads import serial_blas, spans
from ..text.batches import Batches
from ..text.stream import Batch, look_up
from ..text.tokenizing.tokenizer import tokenize
from ..text.vocabulary import WordTally, add_tallies, rank_words
from ..vectors.word_vectors import WordVectors
from .embedded_corpus import EmbeddedCorpus
from .pooling import Pooling, damped_counts, pool

#: The constant of smooth inverse frequency weights (Arora, Liang and Ma, 2017).
SIF_SMOOTHING = 1e-3
# The rows of `word_statistics_`.
TOKENS, DOCUMENTS, DAMPED = range(3)


class DocumentVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turn each document into the mean of its word vectors, minus a learned centre τ.

    With the defaults, a document whose z known tokens have the vectors C₁ … C_z becomes
    (C₁ + … + C_z) / z − τ. A document with no known token becomes zeros. A document's vector
    never depends on the rest of its batch.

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
        The place of each training word in `word_weights_` and `word_statistics_`.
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
    >>> from sklearn_wordspace import PretrainedEmbedder
    >>> embedder = PretrainedEmbedder(WordVectors(["cat", "dog"], [[3, 0], [0, 3]]))
    >>> DocumentVectorizer().fit_transform(embedder.fit_transform(["cat cat", "dog", "?"]))
    array([[ 1., -1.],
           [-2.,  2.],
           [ 0.,  0.]], dtype=float32)
    """

    mean_: np.ndarray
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
        return self._learn(X, resume=False, more_to_come=False)

    def partial_fit(self, X: EmbeddedCorpus, y: Any = None) -> Self:
        """Add a batch to the training documents, and work out τ from its word vectors.

        τ and the weights equal those of one ``fit`` on all batches with the latest vectors. For
        `remove_components`, each batch counts with the vectors and weights of its own time.
        """
        return self._learn(X, resume=hasattr(self, "mean_"), more_to_come=True)

    def transform(self, X: EmbeddedCorpus) -> np.ndarray:
        """Return a float32 array of documents × components; a Dask array for Dask input."""
        check_is_fitted(self, "mean_")
        self._check_input(X, len(self.mean_))
        return X._pool(self._pooling())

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

    def _learn(self, X: EmbeddedCorpus, resume: bool, more_to_come: bool) -> Self:
        check_option("center", self.center, ["tokens", "vocabulary", "literal", None])
        check_option("weighting", self.weighting, ["uniform", "tfidf", "sif"])
        check_flag("normalize", self.normalize)
        self._check_input(X, len(self.mean_) if resume else None)
        n_components = X.shape[1]
        check_integer("remove_components", self.remove_components, 0, n_components - 1)

        tally = X._batches.total(_tally_batch, add_tallies)
        if resume:
            tally = add_tallies(WordTally(list(self.vocabulary_), self.word_statistics_), tally)
        rows = look_up(tally.words, X.vectors.vocabulary)
        # A word may get its vector with a later batch.
        places = rank_words(tally, ((rows >= 0) | more_to_come) & (tally.counts > 0))
        rows = rows[places]
        if not (rows >= 0).any():
            raise ValueError(
                "No word of the documents has a vector, so there is no mean to learn. Check that "
                "the vectors are for this language and letter case."
            )
        self.vocabulary_ = {tally.words[place]: index for index, place in enumerate(places)}
        self.word_statistics_ = tally.table[:, places]
        self.n_documents_ = len(X) + (self.n_documents_ if resume else 0)
        self._weights = self._word_weights(rows >= 0)
        self.mean_ = self._tau(X.vectors, rows)
        self.components_ = np.zeros((0, n_components), np.float32)
        self._learn_components(X, resume)
        return self

    def _word_weights(self, known: np.ndarray) -> np.ndarray:
        """Return each word's weight, and then that of a word never seen."""
        tokens, documents, _ = np.pad(self.word_statistics_, ((0, 0), (0, 1)))
        if self.weighting == "tfidf":
            return 1 + np.log((1 + self.n_documents_) / (1 + documents))
        if self.weighting == "sif":
            return SIF_SMOOTHING / (SIF_SMOOTHING + tokens / tokens[:-1][known].sum())
        return np.ones(len(tokens))

    def _tau(self, vectors: WordVectors, rows: np.ndarray) -> np.ndarray:
        tau = np.zeros(vectors.matrix.shape[1])
        if self.center is not None:
            per_word = self._weights[:-1] * (rows >= 0)
            counts = self.word_statistics_[DAMPED if self.weighting == "tfidf" else TOKENS]
            summed = per_word if self.center == "vocabulary" else per_word * counts
            shares = summed / (summed if self.center == "tokens" else per_word).sum()
            for span in spans(len(rows), 1024):
                tau += np.einsum("w,wk->k", shares[span], vectors.matrix[rows[span]], dtype=float)
        return tau.astype(np.float32)

    def _learn_components(self, X: EmbeddedCorpus, resume: bool) -> None:
        earlier = self.scatter_ if resume and self.scatter_.size else 0
        self.scatter_ = np.zeros((0, 0))
        if not self.remove_components:
            return
        raw = self._pooling()._replace(center=np.zeros_like(self.mean_), normalize=False)
        self.scatter_ = earlier + X._batches.total(_scatter, add, X.vectors, raw, X._threads)
        # Each row of this takes one coordinate of (mean, 1) to that of mean − τ.
        centring = np.c_[np.eye(len(self.mean_)), -self.mean_]
        with serial_blas():
            _, directions = np.linalg.eigh(centring @ self.scatter_ @ centring.T)
        leading = directions.T[::-1][: self.remove_components]
        self.components_ = np.ascontiguousarray(leading, np.float32)


def _tally_batch(batch: Batch) -> WordTally:
    frequencies = batch.stream.frequencies(len(batch.words))
    return WordTally(batch.words, np.vstack([*frequencies, damped_counts(batch)]))


def _scatter(batch: Batch, vectors: WordVectors, raw: Pooling, n_jobs: int | None) -> np.ndarray:
    """Return the sum of (mean, 1)ᵀ(mean, 1) over the documents that have a known token."""
    means = pool(batch, vectors, raw, n_jobs)
    known = batch.known(vectors.vocabulary).lengths > 0
    scatter = np.zeros((means.shape[1] + 1,) * 2)
    with serial_blas():
        for span in spans(len(means), 4096):
            extended = np.c_[means[span], known[span]].astype(np.float64)
            scatter += extended.T @ extended
    return scatter


def _mind_containers(transform: Callable[..., Any]) -> Callable[..., Any]:
    """Finish what ``set_output`` does, which looks for row labels only on a pandas input."""

    @wraps(transform)
    def wrapped(self: DocumentVectorizer, X: EmbeddedCorpus) -> Any:
        if isinstance(X, EmbeddedCorpus) and not X._batches.runner.local:
            probe = EmbeddedCorpus._assemble(Batches.of(tokenize([""], {})), X.vectors, 1)
            if not isinstance(transform(self, probe), np.ndarray):
                X._batches.local("set_output to a DataFrame")
        result = transform(self, X)
        if hasattr(result, "iloc") and X._batches.index is not None:
            result.index = X._batches.index
        return result

    return wrapped


# scikit-learn wraps `transform` while it creates the class, and this must come outside that.
DocumentVectorizer.transform = _mind_containers(DocumentVectorizer.transform)  # type: ignore[method-assign]
