"""The estimator for Random Indexing."""

from collections.abc import Sequence
from typing import Any, Self, cast

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from ..._core.checks import MAX_COMPONENTS, check_integer, check_number, check_option, refuse
from ..._core.random import derive_seed, draw_seed, hash_words
from ..._core.runner import Runner
from ...text.corpus import Corpus
from ...text.counting.context_counts import ContextCounts, stored_counts
from ...text.tokenizing.rules import extend_rules
from ...text.window import Window
from ...vectors.word_vectors import WordVectors
from ..base import BaseEmbedder, require_contexts, require_room, resolve
from ..finishing import Draft, finish
from ..shaping import LEAST_TOKENS
from ..topic_stage.tuning import LEAST_TOPIC_TOKENS
from ..weighting import WeightedCounts
from . import tuning
from .index_vectors import IndexVectors, project
from .ledger import Entry, Ledger, Space
from .smoothing import fold_in, normalize, shape, smooth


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
        the contexts are unordered words, and is True otherwise. With the document as the window,
        `fit` smooths from 1,000 tokens on, and ends with the topic stage.
    subsample : float, "auto" or None, default="auto"
        word2vec's threshold for thinning frequent words. ``"auto"`` is 300 / tokens, and at least
        2e-5.
    subwords : bool, default=False
        Let words that are spelled alike share what is learned, and give an unseen word a vector
        from its spelling.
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
    teacher_share_ : float
        How far it follows the `teacher` of `fit` rather than the text, from 0 to 1.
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

    n_documents_: int
    seed_: int
    #: What must stay the same from batch to batch.
    settings_: dict[str, Any]
    #: The parameters that make vectors from counts, as they were at the latest call.
    _finish: dict[str, Any]
    #: What ``partial_fit`` has counted; None after ``fit``.
    _ledger: Ledger | None = None
    #: The result; None from a ``partial_fit`` until it is next used.
    _space: Space | None = None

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
        subwords: bool = False,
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
        self.subwords = subwords
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from one more batch, which may bring new words.

        A call only counts its batch. The vectors are worked out when they are next used, and with
        pruning and `subsample` off they equal those of one ``fit`` on all batches, but for the
        topic stage, which needs the documents. The estimator keeps the counts, also when it is
        saved; to deploy the vectors alone, give them to a :class:`PretrainedEmbedder`. Documents
        that are not yet a Corpus are not pruned. A later Corpus must have the window and the
        tokenizer settings of the first.

        ``fit`` keeps no counts. After it, each word's vector is the mean of its fitted vector and
        its vector from the later batches, weighted by its tokens in each; for plain counts
        without `normalize`, it is their sum, which is exact. If the fit was smoothed, the later
        batches place a word among the fitted vectors of its contexts.
        """
        self._check_parameters()
        started = hasattr(self, "seed_")
        corpus = self._next_corpus(X) if started else self._as_corpus(X, min_count=1)
        corpus.require_local("RandomIndexingEmbedder.partial_fit")
        corpus = corpus.distinct
        rules = extend_rules(self.text_rules_, corpus.text_rules) if started else corpus.text_rules
        seed = self.seed_ if started else draw_seed(self.random_state)
        n_earlier = self.n_documents_ if started else 0
        (counter,) = self._count(corpus, seed, n_earlier).counters
        entry = Entry(corpus.words, corpus.word_counts, counter.count(np.arange(len(corpus.words))))
        ledger = self._ledger or Ledger(self.context == "document", base=self._space)
        self._ledger, self._space, self.text_rules_ = ledger.plus(entry), None, rules
        self._record(corpus, seed, n_earlier)
        return self

    def _embed(self, corpus: Corpus) -> WordVectors:
        seed = draw_seed(self.random_state)
        counts = self._count(corpus, seed, 0)
        self._record(corpus, seed, 0)
        weighted = self._weigh(counts, corpus.word_counts)
        require_contexts(weighted.row_totals)
        if self.normalize:
            weighted.require_signal()
        staged = corpus.window == "document"
        space = self._project(weighted, corpus.words, corpus.word_counts, self.normalize, staged)
        self._ledger, self._space = None, space
        return space.vectors

    def _shapes_for_topics(self, corpus: Corpus) -> bool:
        return self.normalize_ == "smooth"

    @property
    def vectors_(self) -> WordVectors:
        return self._result().vectors

    @vectors_.setter
    def vectors_(self, vectors: WordVectors) -> None:
        self._space = self._result()._replace(vectors=vectors)

    @property
    def word_counts_(self) -> np.ndarray:
        return self._result().word_counts

    @property
    def normalize_(self) -> bool | str:
        return self._result().normalize

    @property
    def index_vectors_(self) -> sparse.csr_matrix:
        check_is_fitted(self, "seed_")
        if self.settings_["context"] != "window":
            raise AttributeError("index_vectors_ exists only for context='window'.")
        return self._index_vectors(hash_words(self.vectors_.words)).to_sparse()

    @property
    def n_nonzero_(self) -> int:
        check_is_fitted(self, "seed_")
        return self.settings_["n_nonzero"]

    def _result(self) -> Space:
        """Return the vectors, which the first use after a ``partial_fit`` works out."""
        check_is_fitted(self, "seed_")
        if self._space is None and self._ledger is not None:
            with self._ledger.lock:
                self._space = self._space or self._settle(self._ledger)
        return cast(Space, self._space)

    def _settle(self, ledger: Ledger) -> Space:
        words, word_counts, matrix = ledger.total()
        weighted = self._weigh(
            stored_counts(Runner(self.n_jobs, self.verbose), matrix), word_counts
        )
        if ledger.base is None:
            space = self._project(weighted, words, word_counts, self._finish["normalize"])
            draft = Draft(words, space.vectors.matrix.copy(), word_counts)
            subwords, is_topical = self._finish["subwords"], self._window().size == "document"
            return space._replace(vectors=finish(draft, subwords, is_topical, self.n_jobs))
        mode = ledger.base.normalize
        if mode == "smooth":
            folded = fold_in(weighted, words, ledger.base.vectors)
            later = Space(WordVectors(words, folded), word_counts, mode)
        else:
            later = self._project(weighted, words, word_counts, mode)
        space = ledger.on_base(later, add=self._finish["weighting"] == "count" and not mode)
        words, matrix = space.vectors.words, space.vectors.matrix
        return space._replace(vectors=WordVectors(words, matrix, subwords=self._finish["subwords"]))

    def _settings(self, corpus: Corpus) -> dict[str, Any]:
        automatic = max(2, min(tuning.N_NONZERO, int(self.n_components) // 4 * 2))
        own = {
            "n_components": int(self.n_components),
            "n_nonzero": int(resolve(self.n_nonzero, automatic)),
            "context": self.context,
        }
        return own | corpus.window_settings._replace(order=self.order)._asdict()

    def _record(self, corpus: Corpus, seed: int, n_earlier: int) -> None:
        self.seed_, self.settings_ = seed, self._settings(corpus)
        self._finish = {
            "weighting": self.weighting,
            "normalize": self.normalize,
            "subwords": self.subwords,
        }
        self.n_documents_ = n_earlier + len(corpus)

    def _window(self) -> Window:
        return Window(*(self.settings_[field] for field in Window._fields))

    def _next_corpus(self, X: Any) -> Corpus:
        """Return a later batch, with text read as the first was, or refuse other settings."""
        if not isinstance(X, Corpus):
            batches = self._read(X)
            vocabulary = batches.tally.ranked(batches.tally.counts > 0).vocabulary
            X = Corpus.from_batches(
                batches, vocabulary, self._window(), self.text_rules_, self.n_jobs
            )
        if self._settings(X) != self.settings_:
            raise ValueError(
                f"partial_fit began with {self.settings_}, but this batch has "
                f"{self._settings(X)}. Keep the settings, or start again with clone."
            )
        return X

    def _count(self, corpus: Corpus, seed: int, first_document: int) -> ContextCounts:
        require_room(len(corpus.words), self.n_components)
        return self.count_contexts(
            corpus, context=self.context, order=self.order, seed=seed, first_document=first_document
        )

    def _weigh(self, counts: ContextCounts, word_counts: np.ndarray) -> WeightedCounts:
        of_words = self.settings_["context"] == "window"
        context_counts = np.tile(word_counts, len(self._window().slots)) if of_words else None
        return WeightedCounts(counts, self._finish["weighting"], word_counts, context_counts)

    def _index_vectors(self, keys: np.ndarray) -> IndexVectors:
        sizes = (self.settings_["n_components"], self.n_nonzero_)
        return IndexVectors.draw(keys, *sizes, derive_seed(self.seed_, "index"))

    def _project(
        self,
        weighted: WeightedCounts,
        words: Sequence[str],
        word_counts: np.ndarray,
        mode: bool | str,
        staged: bool = False,
    ) -> Space:
        """Return W · R, normalized as `mode` says. If it is smoothed, it may be `staged` next."""
        of_words = self.settings_["context"] == "window"
        if of_words:
            index_vectors = self._index_vectors(hash_words(words)).rotated(self._window().slots)
        else:
            first = self.n_documents_ - len(weighted.column_totals)
            index_vectors = self._index_vectors(np.arange(first, self.n_documents_))
        matrix = weighted.times(project, index_vectors, label="Random Indexing")
        can_smooth = of_words and not self.settings_["order"] and matrix.shape[1] > 1
        enough = LEAST_TOPIC_TOKENS if staged else LEAST_TOKENS
        mode = resolve(mode, "smooth" if can_smooth and word_counts.sum() >= enough else True)
        totals = weighted.row_totals * matrix.any(axis=1)
        if mode and totals.any():
            normalize(matrix, totals)
            if mode == "smooth":
                matrix = smooth(weighted, matrix, totals, tuning.TOPIC_EVENING * staged)
                matrix = matrix if staged else shape(matrix, totals, word_counts, self.n_jobs)
        return Space(WordVectors(words, matrix), word_counts, mode)

    def _state(self) -> dict[str, Any]:
        state = super()._state()
        if self._space is not None:
            state["_space"] = tuple(self._space)
        if self._ledger is not None:
            base, entries = self._ledger.base, self._ledger.entries
            state["_ledger"] = (base and tuple(base), list(map(tuple, entries)))
        return state

    def _restore(self, state: dict[str, Any]) -> None:
        if state.get("_space"):
            state["_space"] = Space(*state["_space"])
        if state.get("_ledger"):
            (base, entries), documents = state["_ledger"], state["settings_"]["context"] != "window"
            entries = [Entry(*entry) for entry in entries]
            state["_ledger"] = Ledger(documents, base and Space(*base), entries)
        super()._restore(state)

    def _upgrade(self, state: dict[str, Any], version: int) -> None:
        super()._upgrade(state, version)
        if version < 2 and "seed_" in state:
            mode, base, entries = (
                state.pop("normalize_", None),
                state.pop("_fitted"),
                state["_ledger"],
            )
            state["_ledger"] = (base and (*base, mode), entries) if entries else None
            if "vectors_" in state:
                state["_space"] = (state.pop("vectors_"), state.pop("word_counts_"), mode)
            state["_finish"] = {
                name: state[name] for name in ("weighting", "normalize", "subwords")
            }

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
        can_smooth = self.context == "window" and not self.order and self.n_components > 1
        if self.normalize == "smooth" and not can_smooth:
            raise ValueError(
                "normalize='smooth' needs context='window', order=None and n_components above 1."
            )
