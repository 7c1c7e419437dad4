"""Random Indexing (Sahlgren, 2005)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from ..._core.checks import check_integer, check_number, check_option, refuse
from ..._core.random import derive_seed, draw_seed, hash_words
from ..._core.runner import Runner
from ...text.corpus import Corpus
from ...text.counting.sampling import automatic_threshold
from ...text.counting.shards import Counts, stored_counts
from ...text.vocabulary import rank_words
from ...text.window import Window
from ...vectors.word_vectors import WordVectors
from ..base import MAX_COMPONENTS, BaseEmbedder, require_contexts, require_room, resolve
from ..shaping import LEAST_TOKENS
from ..weighting import WeightedCounts
from . import ledger
from .index_vectors import IndexVectors, project
from .smoothing import fold_in, normalize, smooth

#: Each position of a permuted window is counted on its own.
MAX_PERMUTED_WINDOW = 50
_DEFERRED = ("vectors_", "word_counts_", "normalize_")


class RandomIndexingEmbedder(BaseEmbedder):
    """Give each word the weighted sum of its contexts' sparse random vectors, C = W · R.

    There is no training, so it is quicker than GloVe, and it can go on learning batch by batch.

    Parameters
    ----------
    n_components : int, default=160
        The length of a word vector. Without smoothing, use 1,000 or more.
    n_nonzero : int or "auto", default="auto"
        How many entries of an index vector are not 0: half of them +1, half −1. ``"auto"`` is 8,
        or fewer below 16 components.
    context : {"window", "document"}, default="window"
        Whether a word's contexts are the words in its window, or the documents that it is in.
    weighting : {"ppmi", "count", "tfidf"}, default="ppmi"
        W: positive pointwise mutual information, the counts X, or X / (n(word) · n(context)).
    order : {"direction", "permutation"} or None, default=None
        Encode word order (Sahlgren, Holst and Kanerva, 2008): roll a context's index vector by
        −1 on the left and +1 on the right, or by its signed distance.
    normalize : bool, "smooth" or "auto", default="auto"
        False leaves W · R as it is. True scales the rows to unit length, centres them and scales
        them again. ``"smooth"`` also replaces each vector by the weighted sum of its contexts'
        vectors, which averages the random noise away, then levels the strongest directions and
        shortens the commonest words. ``"auto"`` smooths a corpus of at least 10,000 tokens, if
        the contexts are unordered words, and is True otherwise.
    subsample : float, "auto" or None, default="auto"
        word2vec's threshold for thinning frequent words. ``"auto"`` is 300 / tokens, and at least
        5e-5.
    random_state : int, RandomState or None, default=None
        An index vector depends only on this and on its word, or its document's position.
    n_jobs : int, default=None
        Threads; None is every core that the process may use. It never changes a result.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    vectors_ : WordVectors
        The result. A word that has no context gets zeros.
    index_vectors_ : sparse matrix of shape (n_words, n_components)
        R, for window contexts.
    word_counts_ : ndarray of shape (n_words,)
        How often each word occurred.
    n_documents_ : int
        How many documents were seen.
    n_nonzero_, normalize_, subsample_
        The values that were used.

    Examples
    --------
    >>> texts = ["cats chase mice", "dogs chase mice", "banks lend money"]
    >>> embedder = RandomIndexingEmbedder(random_state=0).partial_fit(texts)
    >>> embedder.vectors_.most_similar("cats", topn=1)[0][0]
    'dogs'
    >>> "loans" in embedder.partial_fit(["banks give loans"]).vectors_
    True
    """

    word_counts_: np.ndarray
    n_documents_: int
    normalize_: bool | str
    seed_: int
    settings_: dict[str, Any]
    _ledger: list[ledger.Entry]
    #: The result of a ``fit`` that ``partial_fit`` goes on from.
    _fitted: tuple[WordVectors, np.ndarray] | None

    def __init__(
        self,
        n_components: int = 160,
        *,
        n_nonzero: int | str = "auto",
        context: str = "window",
        weighting: str = "ppmi",
        order: str | None = None,
        normalize: bool | str = "auto",
        subsample: float | str | None = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.n_nonzero = n_nonzero
        self.context = context
        self.weighting = weighting
        self.order = order
        self.normalize = normalize
        self.subsample = subsample
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from one more batch, which may bring new words.

        A call only counts its batch. The vectors are worked out when they are next used, and with
        pruning and `subsample` off they equal those of one ``fit`` on all batches. For that the
        estimator keeps the counts, also when it is saved; to deploy the vectors alone, give them to
        a :class:`PretrainedEmbedder`. Documents that are not yet a Corpus are not pruned.

        ``fit`` keeps no counts. After it, each word's vector is the mean of its fitted vector and
        its vector from the later batches, weighted by its tokens in each; for plain counts
        without `normalize`, it is their sum, which is exact. If the fit was smoothed, the later
        batches place a word among the fitted vectors of its contexts.
        """
        self._check_parameters()
        started = hasattr(self, "seed_")
        if started and not isinstance(X, Corpus):
            corpus = self._as_corpus_like_before(X)
        else:
            corpus = self._as_corpus(X, min_count=1)
        corpus._batches.local("RandomIndexingEmbedder.partial_fit")
        if started and self._settings(corpus._window) != self.settings_:
            raise ValueError(
                f"partial_fit began with {self.settings_}, but this batch has "
                f"{self._settings(corpus._window)}. Keep the settings, or start again with clone."
            )
        seed = self.seed_ if started else draw_seed(self.random_state)
        n_earlier = self.n_documents_ if started else 0
        counts = self._count(corpus, seed, n_earlier)
        entry = (corpus.words, corpus.word_counts, counts.counters[0].count(*counts.deal_words(1)))
        if not (started and self._ledger):
            self._fitted = (self.vectors_, self.word_counts_) if started else None
        self._ledger = ledger.record(
            self._ledger if started else [], entry, self.context == "document"
        )
        self.seed_, self.settings_ = seed, self._settings(corpus._window)
        self.n_documents_ = n_earlier + len(corpus)
        self.text_rules_ = corpus._rules
        for name in _DEFERRED if self._fitted is None else _DEFERRED[:2]:
            self.__dict__.pop(name, None)
        return self

    def __getattr__(self, name: str) -> Any:
        """Work out the results of ``partial_fit`` when one of them is first used."""
        if name not in _DEFERRED or not vars(self).get("_ledger"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        self._ledger = [ledger.merge(self._ledger, self.settings_["context"] == "document")]
        words, word_counts, matrix = self._ledger[0]
        counts = stored_counts(Runner(self.n_jobs, self.verbose), matrix)
        vectors = self._vectors(counts, words, word_counts, self.n_documents_ - matrix.shape[1])
        if self._fitted is not None:
            exact = self.weighting == "count" and not self.normalize_
            vectors, word_counts = ledger.blend([self._fitted, (vectors, word_counts)], exact)
        self.vectors_, self.word_counts_ = vectors, word_counts
        return vars(self)[name]

    @property
    def index_vectors_(self) -> sparse.csr_matrix:
        check_is_fitted(self, "seed_")
        if self.settings_["context"] != "window":
            raise AttributeError("index_vectors_ exists only for context='window'.")
        return self._index_vectors(hash_words(self.vectors_.words)).to_sparse()

    def _settings(self, window: Window) -> dict[str, Any]:
        """Return what must stay the same from batch to batch."""
        n_nonzero = resolve(self.n_nonzero, max(2, min(8, int(self.n_components) // 4 * 2)))
        shared = {
            "n_components": int(self.n_components),
            "n_nonzero": int(n_nonzero),
            "context": self.context,
        }
        return shared | window._replace(order=self.order)._asdict()

    @property
    def n_nonzero_(self) -> int:
        check_is_fitted(self, "seed_")
        return self.settings_["n_nonzero"]

    def _window(self) -> Window:
        return Window(*(self.settings_[field] for field in Window._fields))

    def _as_corpus_like_before(self, X: Any) -> Corpus:
        batches = self._read(X)
        tally = batches.tally
        places = rank_words(tally, tally.counts > 0)
        vocabulary = {tally.words[place]: index for index, place in enumerate(places)}
        return Corpus._assemble(batches, vocabulary, self._window(), self.text_rules_, self.n_jobs)

    def _embed(self, corpus: Corpus) -> WordVectors:
        seed = draw_seed(self.random_state)
        counts = self._count(corpus, seed, 0)
        self.seed_, self.settings_ = seed, self._settings(corpus._window)
        self.n_documents_, self.word_counts_ = len(corpus), corpus.word_counts
        self._ledger, self._fitted = [], None
        return self._vectors(counts, corpus.words, corpus.word_counts, 0)

    def _count(self, corpus: Corpus, seed: int, first_document: int) -> Counts:
        if self.order and corpus.window == "document":
            raise ValueError(f"order={self.order!r} needs a numeric window, not 'document'.")
        if self.order == "permutation" and int(corpus.window) > MAX_PERMUTED_WINDOW:
            raise refuse(
                "With order='permutation', window", corpus.window, f"at most {MAX_PERMUTED_WINDOW}"
            )
        require_room(len(corpus.words), self.n_components)
        self.subsample_ = resolve(self.subsample, automatic_threshold(corpus.word_counts.sum()))
        view = (self.subsample_, derive_seed(seed, "sample"), self.context, self.order)
        return corpus._counts(self._runner(corpus), *view, first_document)

    def _index_vectors(self, keys: np.ndarray) -> IndexVectors:
        sizes = (self.settings_["n_components"], self.n_nonzero_)
        return IndexVectors.draw(keys, *sizes, derive_seed(self.seed_, "index"))

    def _vectors(
        self, counts: Counts, words: Sequence[str], word_counts: np.ndarray, first_document: int
    ) -> WordVectors:
        if self.settings_["context"] == "document":
            context_counts = None
            index_vectors = self._index_vectors(np.arange(first_document, self.n_documents_))
        else:
            slots = self._window().slots
            context_counts = np.tile(word_counts, len(slots))
            index_vectors = self._index_vectors(hash_words(words)).rotated(slots)
        weighted = WeightedCounts(counts, self.weighting, word_counts, context_counts)
        if not self._ledger:
            require_contexts(weighted.row_totals)
            if self.normalize:
                weighted.require_signal()
        elif self._fitted is not None and self.normalize_ == "smooth":
            return WordVectors(words, fold_in(weighted, words, self._fitted[0]))
        matrix = weighted.rows(project, index_vectors, label="Random Indexing")
        can_smooth = context_counts is not None and self.settings_["order"] is None
        should_smooth = can_smooth and word_counts.sum() >= LEAST_TOKENS
        if self._fitted is None:
            self.normalize_ = resolve(self.normalize, "smooth" if should_smooth else True)
        totals = weighted.row_totals * matrix.any(axis=1)
        if self.normalize_ and totals.any():
            normalize(matrix, totals)
            if self.normalize_ == "smooth":
                matrix = smooth(weighted, matrix, totals, word_counts)
        return WordVectors(words, matrix)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_integer("n_components", self.n_components, 1, MAX_COMPONENTS)
        check_integer("n_nonzero", self.n_nonzero, 2, self.n_components, others=["auto"])
        if resolve(self.n_nonzero, 2) % 2:
            raise refuse("n_nonzero", self.n_nonzero, "even, for as many +1s as -1s")
        check_option("context", self.context, ["window", "document"])
        check_option("weighting", self.weighting, ["ppmi", "count", "tfidf"])
        check_option("order", self.order, ["direction", "permutation", None])
        check_option("normalize", self.normalize, ["auto", "smooth", True, False])
        check_number("subsample", self.subsample, 1, others=["auto", None])
        if self.order and self.context == "document":
            raise ValueError(f"order={self.order!r} needs context='window'.")
        if self.normalize == "smooth" and (self.order or self.context == "document"):
            raise ValueError("normalize='smooth' needs context='window' and order=None.")
