"""The classical word spaces: PPMI with a truncated SVD, and latent semantic analysis."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse

from .._core.checks import MAX_COMPONENTS, check_integer, check_number, check_option
from .._core.random import draw_seed
from .._core.runner import Runner, progress
from .._core.threads import serial_blas, spans
from ..text.corpus import Corpus
from ..text.counting.context_counts import interleave
from ..vectors.neighbours import row_norms
from ..vectors.word_vectors import WordVectors
from .base import BaseEmbedder, require_contexts, require_room, resolve
from .weighting import WeightedCounts, multiply, tfidf_rows

# The tuned constants.
#: The automatic `power` for window contexts.
WINDOW_POWER = 0.5
#: Directions that are iterated beyond those asked for.
OVERSAMPLING = 20
#: A small matrix can afford to converge: it is iterated for about this many multiplications.
WORK = 1e9
LEAST_ROUNDS = 3
MOST_ROUNDS = 50
#: A singular value below this share of the largest counts as 0.
LEAST_VALUE = 1e-5


class SVDEmbedder(BaseEmbedder):
    """Reduce a weighted words × contexts matrix, W ≈ U Σ Vᵀ, to the word vectors U Σ^power.

    Parameters
    ----------
    n_components : int, default=100
        The length of a word vector. Components past the rank of W are zero.
    context : {"window", "document"}, default="window"
        W is the positive pointwise mutual information of words and the words in their windows, or
        the sublinear tf-idf of words in documents of unit length, which makes this LSA.
    power : float or "auto", default="auto"
        The exponent of the singular values. ``"auto"`` is 0.5 for windows, and 0 for documents:
        then ``DocumentVectorizer(center=None, weighting="tfidf", normalize=True)`` gives LSA's
        document vectors.
    subsample : float, "auto" or None, default="auto"
        word2vec's threshold for thinning frequent words in windows. ``"auto"`` is 300 / tokens,
        and at least 5e-5.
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
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.context = context
        self.power = power
        self.subsample = subsample
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _embed(self, corpus: Corpus) -> WordVectors:
        corpus.require_local("SVDEmbedder")
        require_room(len(corpus.words), self.n_components)
        runner, seed = Runner(self.n_jobs, self.verbose), draw_seed(self.random_state)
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
        left, values = truncated_svd(
            weights.astype(np.float32, copy=False), int(self.n_components), seed, runner
        )
        if self.context == "document":
            # A word that only ever stands alone has a component to itself, or else mere noise.
            alone = weights @ (np.diff(corpus.term_counts.indptr) > 1) == 0
            left[alone & (row_norms(left) < 0.5)] = 0
        self.singular_values_ = values
        self.power_ = resolve(self.power, WINDOW_POWER if self.context == "window" else 0.0)
        return WordVectors(corpus.words, left * values**self.power_)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_integer("n_components", self.n_components, 1, MAX_COMPONENTS)
        check_option("context", self.context, ["window", "document"])
        check_number("power", self.power, 2, zero=True, others=["auto"])
        check_number("subsample", self.subsample, 1, others=["auto", None])


def truncated_svd(
    matrix: Any, n_components: int, seed: int, runner: Runner
) -> tuple[np.ndarray, np.ndarray]:
    """Return U and Σ by subspace iteration, like ``randomized_svd`` but on threads."""
    forward, backward = _product(matrix.tocsr(), runner), _product(matrix.T.tocsr(), runner)
    width = min(*matrix.shape, n_components + OVERSAMPLING)
    affordable = WORK / ((matrix.nnz + sum(matrix.shape) * width) * width)
    n_rounds = int(np.clip(affordable, LEAST_ROUNDS, MOST_ROUNDS))
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    with serial_blas():
        for _ in progress("SVD", runner.verbose, iterable=range(n_rounds)):
            basis = linalg.lu(backward(forward(basis)), permute_l=True, check_finite=False)[0]
        image = forward(linalg.qr(basis, mode="economic", check_finite=False)[0])
        _, values, rotation = linalg.svd(image, full_matrices=False, check_finite=False)
        rank = min(n_components, int(np.count_nonzero(values > LEAST_VALUE * values[0])))
        # From the image rather than from the SVD's own U, so that empty rows stay exactly zero.
        left = image @ (rotation[:rank].T / values[:rank])
    left *= np.sign(left[np.abs(left).argmax(axis=0), np.arange(rank)])
    spare = (0, n_components - rank)
    return np.pad(left, ((0, 0), spare)), np.pad(values[:rank], spare)


def _product(matrix: sparse.csr_matrix, runner: Runner) -> Callable[[np.ndarray], np.ndarray]:
    n_rows = matrix.shape[0]
    stripes = [matrix[span] for span in spans(n_rows, 1 + n_rows * 200_000 // (matrix.nnz + 1))]

    def product(dense: np.ndarray) -> np.ndarray:
        dense = np.ascontiguousarray(dense)
        parts = runner.run(partial(multiply, stripe, dense) for stripe in stripes)
        return np.vstack(parts)

    return product
