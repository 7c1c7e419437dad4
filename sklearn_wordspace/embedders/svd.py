"""The classical word spaces: PPMI with a truncated SVD, and latent semantic analysis."""

from typing import Any

import numpy as np

from .._core.checks import MAX_COMPONENTS, check_integer, check_number, check_option
from .._core.random import draw_seed
from .._core.runner import progress
from ..text.corpus import Corpus
from ..text.counting.context_counts import interleave
from ..vectors.neighbours import row_norms
from ..vectors.word_vectors import WordVectors
from .base import BaseEmbedder, require_contexts, require_room, resolve
from .subspace import truncated_svd
from .weighting import WeightedCounts, tfidf_rows

#: The automatic `power` for window contexts.
WINDOW_POWER = 0.5
#: Directions that are iterated beyond those asked for.
OVERSAMPLING = 20
#: A small matrix can afford to converge: it is iterated for about this many multiplications.
WORK = 1e9
LEAST_ROUNDS = 3
MOST_ROUNDS = 50


class SVDEmbedder(BaseEmbedder):
    """Reduce a weighted words × contexts matrix, W ≈ U Σ Vᵀ, to the word vectors U Σ^power.

    Parameters
    ----------
    n_components : int, default=100
        The length of a word vector. Components past the rank of W are zero.
    context : {"window", "document"}, default="window"
        W is the positive pointwise mutual information of words and the words in their windows, or
        the sublinear tf-idf of words in documents of unit length, which makes this LSA. The first
        ends with the topic stage if the window is the document.
    power : float or "auto", default="auto"
        The exponent of the singular values. ``"auto"`` is 0.5 for windows, and 0 for documents:
        then ``DocumentVectorizer(center=None, weighting="tfidf", normalize=True)`` gives LSA's
        document vectors.
    subsample : float, "auto" or None, default="auto"
        word2vec's threshold for thinning frequent words in windows. ``"auto"`` is 300 / tokens,
        and at least 2e-5.
    subwords : bool, default=False
        Let words that are spelled alike share what is learned, and give an unseen word a vector
        from its spelling.
    random_state : int, RandomState or None, default=None
        One value gives the same bits for any `n_jobs`, in any process.
    n_jobs : int, default=None
        Threads; None is every core that the process may use.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    vectors_ : WordVectors
        The result. A word that has no context gets zeros.
    teacher_share_ : float
        How far it follows the `teacher` of `fit` rather than the text, from 0 to 1.
    singular_values_ : ndarray of shape (n_components,)
        Σ.
    power_, subsample_
        The values that were used.

    Examples
    --------
    >>> texts = ["cats chase mice", "dogs chase mice", "banks lend money"]
    >>> round(SVDEmbedder(4, random_state=0).fit(texts).vectors_.similarity("cats", "dogs"), 3)
    1.0
    """

    def __init__(
        self,
        n_components: int = 100,
        *,
        context: str = "window",
        power: float | str = "auto",
        subsample: float | str | None = "auto",
        subwords: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.context = context
        self.power = power
        self.subsample = subsample
        self.subwords = subwords
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _embed(self, corpus: Corpus) -> WordVectors:
        corpus.require_local("SVDEmbedder")
        require_room(len(corpus.words), self.n_components)
        seed = draw_seed(self.random_state)
        if self.context == "document":
            self.subsample_, weights = None, tfidf_rows(corpus).T
            require_contexts(corpus.word_counts)
        else:
            counts = self.count_contexts(corpus, seed=seed)
            weighted = WeightedCounts(counts, "ppmi", corpus.word_counts, None)
            require_contexts(weighted.row_totals)
            weighted.require_signal()
            weights = interleave(weighted.stripes)
            del counts, weighted
        weights, rank = weights.astype(np.float32, copy=False).tocsr(), int(self.n_components)
        width = min(*weights.shape, rank + OVERSAMPLING)
        affordable = WORK / ((weights.nnz + sum(weights.shape) * width) * width)
        rounds = range(int(np.clip(affordable, LEAST_ROUNDS, MOST_ROUNDS)))
        rounds = progress("SVD", self.verbose, iterable=rounds)
        left, values = truncated_svd(weights, weights.T.tocsr(), width, rounds, seed, self.n_jobs)
        spare = (0, max(rank - len(values), 0))
        left, values = np.pad(left[:, :rank], ((0, 0), spare)), np.pad(values[:rank], spare)
        if self.context == "document":
            # A word that only ever stands alone has a component to itself, or else mere noise.
            alone = weights @ (np.diff(corpus.term_counts.indptr) > 1) == 0
            left[alone & (row_norms(left) < 0.5)] = 0
        self.singular_values_ = values
        self.power_ = resolve(self.power, WINDOW_POWER if self.context == "window" else 0.0)
        return WordVectors(corpus.words, left * values**self.power_)

    def _shapes_for_topics(self, corpus: Corpus) -> bool:
        return self.context == "window" and super()._shapes_for_topics(corpus)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_integer("n_components", self.n_components, 1, MAX_COMPONENTS)
        check_option("context", self.context, ["window", "document"])
        check_number("power", self.power, 2, zero=True, others=["auto"])
        check_number("subsample", self.subsample, 1, others=["auto", None])
