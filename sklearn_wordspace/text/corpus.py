"""Tokenized documents together with a vocabulary and window settings."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._core.checks import check_integer, check_number, check_option
from .._core.state import SavedState
from .batches import Batches
from .counting.context_counts import ContextCounts
from .counting.counters import count_matrix, make_counter
from .counting.sampling import Sampling, keep_probability
from .counting.shards import count_documents, count_windows, sample_batches
from .stream import Batch, TokenStream, look_up, places_in
from .tokenizing.rules import TextRules, rules_for, upgrade_rules
from .vocabulary import given_words, index_words
from .window import DEFAULT_WINDOW, SAMPLED_WINDOW, Window, make_window


class Corpus(SavedState):
    """Tokenized documents, a vocabulary and window settings.

    :class:`CooccurrenceVectorizer` makes one; build it by hand only for text that is already
    numbered. It has a row for each document: ``len(corpus)`` counts them and ``corpus[rows]``
    selects some. It is immutable and can be pickled.

    Parameters
    ----------
    token_ids : array-like of int
        The tokens of all documents, one after another, as positions in `words`.
    offsets : array-like of int
        Document ``d`` is ``token_ids[offsets[d] : offsets[d + 1]]``.
    words : iterable of str
        The vocabulary. An embedder lowercases later text only if these are all in lower case.
    window, window_weighting, direction
        As for :class:`CooccurrenceVectorizer`.

    Examples
    --------
    >>> corpus = Corpus([0, 1, 0, 2], [0, 2, 4], ["a", "b", "c"], window=1)
    >>> corpus.cooccurrence.toarray()
    array([[0., 1., 1.],
           [1., 0., 0.],
           [1., 0., 0.]])
    """

    _batches: Batches
    _vocabulary: dict[str, int]
    _window: Window
    _rules: TextRules
    _n_jobs: int | None

    def __init__(
        self,
        token_ids: ArrayLike,
        offsets: ArrayLike,
        words: Iterable[str],
        *,
        window: int | str = DEFAULT_WINDOW,
        window_weighting: str | ArrayLike = "uniform",
        direction: str = "both",
    ) -> None:
        words = given_words("words", words)
        self._batches = Batches.of(Batch(_checked_stream(token_ids, offsets, len(words)), words))
        self._vocabulary = index_words(words)
        self._window = make_window(window, window_weighting, direction)
        self._rules, self._n_jobs = rules_for(words), None

    @classmethod
    def from_batches(
        cls,
        batches: Batches,
        vocabulary: dict[str, int],
        window: Window,
        rules: TextRules,
        n_jobs: int | None,
    ) -> Corpus:
        """Make a corpus from parts that are known to be valid.

        :meta private:
        """
        self = cls.__new__(cls)
        self._batches, self._vocabulary, self._window = batches, vocabulary, window
        self._rules, self._n_jobs = rules, n_jobs
        return self

    def __len__(self) -> int:
        return len(self._batches)

    def __getitem__(self, rows: Any) -> Corpus:
        return self.with_batches(self._batches.take(rows))

    def with_batches(self, batches: Batches) -> Corpus:
        """Return other documents with the same vocabulary and settings.

        :meta private:
        """
        return self.from_batches(batches, self._vocabulary, self._window, self._rules, self._n_jobs)

    def _state(self) -> dict[str, Any]:
        """Leave out what was computed on demand, above all the matrix."""
        return {name: value for name, value in vars(self).items() if not hasattr(Corpus, name)}

    def _upgrade(self, state: dict[str, Any], version: int) -> None:
        upgrade_rules(state, "_rules")

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"A Corpus is immutable: {name} cannot be set.")
        super().__setattr__(name, value)

    def __array__(self, dtype: Any = None, copy: Any = None) -> NoReturn:
        raise TypeError(
            "A Corpus holds tokens, not features. Add an embedder after CooccurrenceVectorizer, "
            "as in make_pipeline(CooccurrenceVectorizer(), GloVeEmbedder(), DocumentVectorizer()), "
            "or ask for corpus.term_counts or corpus.cooccurrence."
        )

    def __repr__(self) -> str:
        return (
            f"<Corpus of {len(self):,} documents and {len(self._vocabulary):,} words, "
            f"window={self.window!r}: pass it to an embedder, or ask for .words, .term_counts, "
            ".cooccurrence or .coverage>"
        )

    @property
    def shape(self) -> tuple[int]:
        """The number of documents, so that scikit-learn can split a corpus like an array."""
        return (len(self),)

    @property
    def window(self) -> int | str:
        """How many tokens to each side count as context, or ``"document"``."""
        return self._window.size

    @property
    def distinct(self) -> Corpus:
        """The documents that embedders learn from: with `deduplicate`, one of all copies."""
        batches = self._batches.distinct
        return self if batches is self._batches else self.with_batches(batches)

    @property
    def window_settings(self) -> Window:
        """The window's ``size``, ``weighting`` and ``direction``."""
        return self._window

    @property
    def text_rules(self) -> TextRules:
        """How these documents were tokenized. The dict is shared, so leave it unchanged."""
        return self._rules

    @property
    def batches(self) -> Batches:
        """All the tokens, known or not, where they live.

        :meta private:
        """
        return self._batches

    @property
    def n_jobs(self) -> int | None:
        """The vectorizer's number of threads."""
        return self._n_jobs

    @property
    def vocabulary(self) -> dict[str, int]:
        """Each word's place in `words`. The dict is shared, so leave it unchanged."""
        return self._vocabulary

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, in the order of the rows and columns of the matrices."""
        return tuple(self._vocabulary)

    @cached_property
    def word_counts(self) -> np.ndarray:
        """How often each of `words` occurs in these documents."""
        tally, counts = self._batches.tally, np.zeros(len(self._vocabulary) + 1, np.int64)
        counts[places_in(self._vocabulary, tally.words)] = tally.counts  # Unknown: the spare last.
        counts.flags.writeable = False
        return counts[:-1]

    @property
    def token_ids(self) -> np.ndarray:
        """The known tokens of all documents, one after another, as positions in `words`."""
        return self._known("Corpus.token_ids").ids

    @property
    def offsets(self) -> np.ndarray:
        """Where each document starts in `token_ids`, and where the last one ends."""
        return self._known("Corpus.offsets").offsets

    @property
    def coverage(self) -> np.ndarray:
        """The share of each document's tokens that are in the vocabulary; 0 if it has none."""
        return self._batches.coverage(self._vocabulary)

    @cached_property
    def term_counts(self) -> sparse.csr_matrix:
        """The sparse documents × words matrix of counts."""
        return self._known("Corpus.term_counts").term_counts(len(self._vocabulary))

    @cached_property
    def cooccurrence(self) -> sparse.csr_matrix:
        """The sparse words × words matrix: how often word j is in the window of word i.

        It is exact, has both triangles, and is counted on first use.
        """
        return count_matrix(self._counter("Corpus.cooccurrence"), self._n_jobs)

    def probability_ratio(self, first: str, second: str, probes: str | Iterable[str]) -> np.ndarray:
        """Return P(probe | first) / P(probe | second) for each of `probes`.

        The ratio is infinite for a probe that is seen only with `first`, and NaN for one that is
        seen with neither word.

        Examples
        --------
        >>> from sklearn_wordspace import CooccurrenceVectorizer
        >>> texts = ["solid ice", "solid ice", "ice water", "steam water", "solid steam"]
        >>> corpus = CooccurrenceVectorizer(window=1).fit_transform(texts)
        >>> corpus.probability_ratio("ice", "steam", ["solid", "water"]).round(2)
        array([1.33, 0.67])
        """
        words = [first, second, *([probes] if isinstance(probes, str) else probes)]
        ids = look_up(words, self._vocabulary).astype(np.int64)
        if (ids < 0).any():
            raise KeyError(f"{words[ids.argmin()]!r} is not in this corpus's vocabulary.")
        rows = self._counter("Corpus.probability_ratio").count(ids[:2]).toarray()
        with np.errstate(divide="ignore", invalid="ignore"):
            probabilities = rows[:, ids[2:]] / rows.sum(axis=1, keepdims=True)
            return probabilities[0] / probabilities[1]

    def count_contexts(
        self,
        *,
        context: str = "window",
        order: str | None = None,
        subsample: float | None = None,
        n_partners: int = SAMPLED_WINDOW,
        seed: int = 0,
        first_document: int = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> ContextCounts:
        """Prepare to count each word's contexts, on threads or on Dask.

        An embedder calls :meth:`BaseEmbedder.count_contexts`, which fills in its own settings.

        Parameters
        ----------
        context : {"window", "document"}, default="window"
            Whether the columns are the words in a word's window, or the documents.
        order : {"direction", "permutation"} or None, default=None
            Give each side, or each signed distance, a set of columns of its own, from left to
            right. It needs a numeric window.
        subsample : float, default=None
            word2vec's threshold for thinning frequent words. Without it, counts in a numeric
            window are exact. Pairs in a whole document are always sampled.
        n_partners : int, default=10
            With ``window="document"``, each token is paired with twice so many random others.
        seed, first_document : int, default=0
            What is drawn in a document depends only on the seed and on the document's position,
            counted from `first_document`; with ``window="document"``, on its tokens instead.
        n_jobs, verbose
            As for the embedders.
        """
        check_option("context", context, ["window", "document"])
        check_number("subsample", subsample, 1, others=[None])
        check_integer("n_partners", n_partners, 1)
        window = self._window.ordered(order)
        runner, n_words = self._batches.runner(n_jobs, verbose), len(self._vocabulary)
        keep = keep_probability(self.word_counts, subsample)
        sampling = Sampling(keep, window.size == "document" and context == "window", seed)
        streams = sample_batches(runner, self._batches, self._vocabulary, sampling, first_document)
        if context == "document":
            return count_documents(runner, streams, self._batches, n_words)
        totals = np.array(self._batches.token_totals)
        sizes = (totals * (np.sum(self.word_counts * keep) / max(totals.sum(), 1))).astype(int)
        window = Window(n_partners) if sampling.shuffle else window
        return count_windows(runner, streams, sizes, n_words, window)

    def with_window(self, window: Window) -> Corpus:
        """Return the same documents with another window.

        :meta private:
        """
        other = copy(self)
        other._window = window
        return other

    def require_local(self, feature: str) -> None:
        """Refuse `feature` by name if the documents are on Dask, since it would gather them."""
        self._batches.local(feature)

    def _known(self, feature: str) -> TokenStream:
        return self._batches.local(feature).known(self._vocabulary)

    def _counter(self, feature: str) -> Any:
        return make_counter(self._known(feature), len(self._vocabulary), self._window, self._n_jobs)


def _checked_stream(token_ids: ArrayLike, offsets: ArrayLike, n_words: int) -> TokenStream:
    ids, bounds = np.asarray(token_ids), np.asarray(offsets)
    for name, array in (("token_ids", ids), ("offsets", bounds)):
        if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
            raise ValueError(f"{name} must be a flat sequence of whole numbers.")
    if ids.size and not 0 <= ids.min() <= ids.max() < n_words:
        raise ValueError(
            f"token_ids must be positions in words, from 0 to {n_words - 1}; they run from "
            f"{ids.min()} to {ids.max()}."
        )
    if not bounds.size or bounds[0] or bounds[-1] != len(ids) or (bounds[1:] < bounds[:-1]).any():
        raise ValueError(f"offsets must start at 0, never fall, and end at {len(ids)}.")
    return TokenStream(ids.astype(np.int32), bounds.astype(np.int64))
