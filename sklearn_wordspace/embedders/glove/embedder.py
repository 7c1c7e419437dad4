"""The estimator for GloVe."""

import math
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np

from ..._core.checks import (
    MAX_COMPONENTS,
    check_flag,
    check_integer,
    check_number,
    check_option,
    check_words,
)
from ..._core.random import draw_seed
from ..._core.runner import Runner, progress
from ...text.corpus import Corpus
from ...text.counting.context_counts import ContextCounts, stored_counts
from ...text.tokenizing.rules import rules_for
from ...vectors.word_vectors import WordVectors
from .. import shaping
from ..base import BaseEmbedder, require_room, resolve
from ..finishing import Draft, finish
from ..passages import Sample, TrainingCorpus
from ..topic_stage.tuning import LEAST_TOPIC_TOKENS
from ..topicality import company_of
from . import tuning
from .descent import Solver
from .given_counts import check_cooccurrence, read_frame
from .parameters import Given, Side
from .plan import Plan, with_order
from .start import Start, filled, initial_values, leading_directions, resumed_values
from .tiles import Loss
from .training import Penalty, Trainer
from .warm_start import Learned, Succession, guess_totals


class GloVeEmbedder(BaseEmbedder):
    """Learn word vectors whose dot products fit the logarithms of co-occurrence counts.

    ``negative=0, subsample=None`` is the published model. Each parameter left at ``"auto"`` is
    resolved from the corpus. Except for `combine`, the value used is the attribute of that name
    plus ``_``.

    Parameters
    ----------
    n_components : int, default=100
        The length of a word vector.
    max_iter : int or "auto", default="auto"
        The number of epochs. ``"auto"`` is 10, or 15 if `negative` is 0, and more, up to 100, for a
        small corpus. With ``window="document"`` it is fewer.
    tol : float, default=0
        Stop once an epoch changes the loss by less than this share of it.
    learning_rate : float or "auto", default="auto"
        ``"auto"`` is 4.5 for AdaGrad, or 2.4 from the start that `rescale` gives, and 0.05 for
        plain SGD.
    x_max : float, default=30
        The count from which a cell has full weight; 100 in the paper.
    p_max : float, default=0.001
        The same for a probability, with ``objective="log_probability"``.
    alpha : float, default=0.6
        The exponent of the weight of lighter cells; 0.75 in the paper.
    objective : {"log_count", "log_probability"}, default="log_count"
        Fit u·v + b + c to log X, or u·v to log P. The first gives far better vectors.
    solver : {"adagrad", "sgd"}, default="adagrad"
        AdaGrad with one rate for each vector, which fades over the epochs and never overshoots a
        cell; or plain steps at a constant rate.
    combine : {"sum", "mean", "word"} or "auto", default="auto"
        The result: U + V, half of that, or U. ``"auto"`` is U + V, or U + V / 4 with `order`.
    order : bool or "auto", default="auto"
        Beside the window, take the word just before and the word just after for contexts of their
        own, which tells words' roles apart. ``"auto"`` is off for ``window="document"``, for
        ``objective="log_probability"``, and if `negative` is 0 or `subsample` None.
    negative : float, default=3
        Unobserved cells drawn for each observed cell. They push unrelated words apart.
    subsample : float, "auto" or None, default="auto"
        word2vec's threshold for thinning frequent words. ``"auto"`` is 300 / tokens, and at least
        2e-5.
    regularization : float or "auto", default="auto"
        Adds this times ½ (‖U‖² + ‖V‖²) to the loss. ``"auto"`` follows the noise in the counts,
        and is 0 if `negative` is.
    rescale : bool or "auto", default="auto"
        With a numeric window, centre the combined vectors and make each word's length say how
        topical it is. With the document as the window, start from the documents' leading
        directions and end with the topic stage. ``"auto"`` is off if `negative` is 0. Otherwise it
        is on from 1,000 tokens for the document, and for a numeric window from 10,000 tokens
        unless there are `initial_vectors`.
    initial_vectors : WordVectors or path, default=None
        Words that these know start from them.
    anchor : float, default=0
        How firmly those words are held near `initial_vectors`, as the weight of a penalty on the
        squared distance. Try 1 to 100; rare words are held more firmly than frequent ones.
    warm_start : bool, default=False
        Go on from the previous fit. New words are added and no word is lost. A known word moves in
        proportion to how much of it the new text has, compared with the earlier text.
    subwords : bool, default=False
        Let words that are spelled alike share what is learned, and give an unseen word a vector
        from its spelling.
    random_state : int, RandomState or None, default=None
        One value gives the same bits for any `n_jobs`, in any process.
    n_jobs : int, default=None
        Threads; None is every core that the process may use.
    verbose : bool, default=False
        Show progress bars, with the loss.

    Attributes
    ----------
    vectors_ : WordVectors
        The result. A word that has no context gets zeros.
    teacher_share_ : float
        How far it follows the `teacher` of `fit` rather than the text, from 0 to 1.
    word_factors_, context_factors_ : ndarray of shape (n_words, n_components)
        U, and V for the contexts in the window.
    word_biases_, context_biases_ : ndarray of shape (n_words,)
        b and c.
    squared_gradients_ : ndarray of shape (2, n_words)
        AdaGrad's sums for words and for contexts, from which `warm_start` goes on.
    word_totals_ : ndarray of shape (n_words,)
        Each word's row total plus its column total; after `warm_start`, the largest of any fit.
    loss_curve_ : list of float
        For each epoch, the loss without its penalties, divided by the number of observed cells.
    weight_floor_ : float
        Lighter cells were visited in only a share of the epochs, at this weight.
    n_iter_ : int
        The number of epochs that were run.

    Examples
    --------
    >>> texts = ["cats chase mice", "dogs chase cats", "banks lend money", "banks keep money"] * 20
    >>> glove = GloVeEmbedder(n_components=8, random_state=0).fit(texts)
    >>> glove.vectors_.similarity("cats", "mice") > glove.vectors_.similarity("cats", "money")
    True
    """

    _former_values: ClassVar = {"order": False}

    def __init__(
        self,
        n_components: int = 100,
        *,
        max_iter: int | str = "auto",
        tol: float = 0.0,
        learning_rate: float | str = "auto",
        x_max: float = 30.0,
        p_max: float = 0.001,
        alpha: float = 0.6,
        objective: str = "log_count",
        solver: str = "adagrad",
        combine: str = "auto",
        order: bool | str = "auto",
        negative: float = 3,
        subsample: float | str | None = "auto",
        regularization: float | str = "auto",
        rescale: bool | str = "auto",
        initial_vectors: WordVectors | str | PathLike[str] | None = None,
        anchor: float = 0.0,
        warm_start: bool = False,
        subwords: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.learning_rate = learning_rate
        self.x_max = x_max
        self.p_max = p_max
        self.alpha = alpha
        self.objective = objective
        self.solver = solver
        self.combine = combine
        self.order = order
        self.negative = negative
        self.subsample = subsample
        self.regularization = regularization
        self.rescale = rescale
        self.initial_vectors = initial_vectors
        self.anchor = anchor
        self.warm_start = warm_start
        self.subwords = subwords
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit_cooccurrence(self, matrix: Any, words: Iterable[str] | None = None) -> Self:
        """Learn vectors from counts that were made elsewhere, such as baskets or a graph.

        There are no tokens to thin and no documents to judge topics by, so `subsample`,
        `order` and `rescale` play no part.

        Parameters
        ----------
        matrix : sparse matrix or array-like of shape (n_words, n_words)
            Counts of 0 or more. It need not be symmetric. A DataFrame's columns are matched to its
            rows by label.
        words : iterable of str, default=None
            A name for each row; by default a DataFrame's index, or "0", "1" and so on.
            Later text is lowercased only if all the names are in lower case.
        """
        self._check_parameters()
        words = None if words is None else check_words("words", words)
        if hasattr(matrix, "columns"):
            matrix, words = read_frame(matrix, words)
        matrix = check_cooccurrence(matrix)
        n_words = matrix.shape[0]
        words = tuple(map(str, range(n_words))) if words is None else words
        if len(words) != n_words:
            raise ValueError(f"words has {len(words)} entries, but the matrix has {n_words} rows.")
        with self._undone_on_failure():
            self.subsample_, self.rescale_, self.order_ = None, False, False
            earlier, seed = self._earlier(), draw_seed(self.random_state)
            start = self._start(words, earlier, None, seed)
            counts = stored_counts(Runner(self.n_jobs, self.verbose), matrix)
            trainer = self._trainer(counts, Plan.from_noise(False, self.negative), seed)
            learned = self._train(trainer, words, start)
            learned = Succession(earlier, learned).learned if earlier else learned
            draft = Draft(learned.names, self._keep(learned), learned.counts)
            self.vectors_ = finish(draft, self.subwords, False, self.n_jobs)
            self.text_rules_ = rules_for(learned.names)
        return self

    def _embed(self, corpus: TrainingCorpus) -> Draft:
        seed, earlier = draw_seed(self.random_state), self._earlier()
        was_rescaled = earlier is not None and self.rescale_
        self._resolve(corpus, was_rescaled)
        if self._shapes_for_topics(corpus) and self.negative:
            plan, sample = Plan.from_passages(corpus), corpus.sample
        else:
            plan, sample = Plan.from_noise(corpus.window == "document", self.negative), None

        start = self._start(corpus.words, earlier, sample, seed)
        trainer = self._trainer(self._count(corpus, plan, seed), plan, seed)
        learned = self._train(trainer, corpus.words, start)
        del trainer, start  # Finishing needs their memory.
        return self._draft(corpus, learned, earlier, was_rescaled)

    def _draft(
        self, corpus: TrainingCorpus, learned: Learned, earlier: Learned | None, was_rescaled: bool
    ) -> Draft:
        """Join what was learned with any `earlier` fit, and make one vector for each word."""
        counts, before = corpus.word_counts, None
        if earlier:
            succession = Succession(earlier, learned)
            learned, counts = succession.learned, succession.learned.counts
            if was_rescaled and self.rescale_:
                before = succession.placed(self.vectors_.matrix), succession.kept
        matrix = self._keep(learned)
        if self.rescale_ and corpus.window != "document":
            shaping.center(matrix, learned.totals)
            company = company_of(corpus.over(learned.names), matrix, self.n_jobs)
            lengths = company.lengths(tuning.AGREEMENT_POWER, tuning.IDF_POWER)
            shaping.set_lengths(matrix, lengths, learned.totals)
        return Draft(learned.names, matrix, counts, before)

    def _resolve(self, corpus: Corpus, was_rescaled: bool) -> None:
        """Set `rescale_` and `order_`."""
        n_tokens, departs = corpus.word_counts.sum(), self.negative > 0
        if corpus.window == "document":
            rescales, orders = n_tokens >= LEAST_TOPIC_TOKENS or was_rescaled, False
        else:
            rescales = n_tokens >= shaping.LEAST_TOKENS or was_rescaled
            rescales &= self.initial_vectors is None  # The result stays in their space.
            orders = self.subsample is not None and not self._loss().probabilities
        self.rescale_ = bool(resolve(self.rescale, departs and rescales))
        self.order_ = bool(resolve(self.order, departs and orders))
        if self.order_ and corpus.window == "document":
            raise ValueError("order=True needs a numeric window, not 'document'.")

    def _shapes_for_topics(self, corpus: Corpus) -> bool:
        return self.rescale_ and corpus.window == "document"

    def _count(self, corpus: Corpus, plan: Plan, seed: int) -> ContextCounts:
        counts = self.count_contexts(corpus, seed=seed, n_partners=plan.n_partners)
        return with_order(counts, corpus, self.subsample_, seed) if self.order_ else counts

    def _loss(self) -> Loss:
        probabilities = self.objective == "log_probability"
        return Loss(probabilities, self.p_max if probabilities else self.x_max, self.alpha)

    def _trainer(self, counts: ContextCounts, plan: Plan, seed: int) -> Trainer:
        return Trainer(counts, self._loss(), self.negative, seed, plan)

    def _train(self, trainer: Trainer, names: Sequence[str], start: Start) -> Learned:
        """Fit the factors, and set the attributes that say how."""
        adagrad, plan = self.solver == "adagrad", trainer.plan
        rate = float(resolve(self.learning_rate, plan.adagrad_rate if adagrad else tuning.SGD_RATE))
        n_epochs = int(resolve(self.max_iter, trainer.enough_epochs()))
        noise = trainer.noise_level * tuning.NOISE_SHARE
        regularization = resolve(self.regularization, noise * (self.negative > 0))
        trainer.start(int(self.n_components), start.sides, adagrad)
        solver = Solver(rate, adagrad, biases=self.objective == "log_count")
        penalty = Penalty(float(regularization), start.anchors, self.anchor)
        losses: list[float] = []
        with progress("GloVe", self.verbose, total=n_epochs, unit=" epochs") as bar:
            for loss in trainer.epochs(n_epochs, solver, penalty):
                losses.append(loss)
                bar.set_postfix(loss=f"{loss:.4g}", refresh=False)
                bar.update()
                settled = len(losses) > 1 and abs(losses[-2] - loss) < self.tol * losses[-2]
                if settled or not math.isfinite(loss):
                    break
        words, contexts = trainer.finish()
        results = (*words[:2], *contexts[:2], np.array(losses))
        if not all(-1e15 < array.min() <= array.max() < 1e15 for array in results):
            raise ValueError(
                f"Training diverged in epoch {len(losses)}. Lower learning_rate={rate:g}."
            )
        self.loss_curve_, self.n_iter_ = losses, len(losses)
        self.max_iter_, self.learning_rate_ = n_epochs, rate
        self.regularization_, self.weight_floor_ = penalty.regularization, trainer.weight_floor
        totals = trainer.row_totals + trainer.column_totals[: len(names)]
        return Learned(names, words, contexts, totals)

    def _earlier(self) -> Learned | None:
        """Return the fit that `warm_start` goes on from, if there is one."""
        if not (self.warm_start and hasattr(self, "word_factors_")):
            return None
        squares = self.squared_gradients_ * (self.solver == "adagrad")
        biased = self.objective == "log_count"
        return Learned(
            self.vectors_.words,
            Side(self.word_factors_, self.word_biases_ * biased, squares[0]),
            Side(self.context_factors_, self.context_biases_ * biased, squares[1]),
            self.word_totals_,
        )

    def _keep(self, learned: Learned) -> np.ndarray:
        """Set the attributes that hold the factors, and return the combined vectors."""
        _, words, contexts, self.word_totals_ = learned
        self.word_factors_, self.context_factors_ = words.factors, contexts.factors
        self.word_biases_, self.context_biases_ = words.biases, contexts.biases
        squares = np.stack([words.squared_gradients, contexts.squared_gradients])
        self.squared_gradients_ = squares * (self.solver == "adagrad")
        of_words, of_contexts = self._side_shares()
        return words.factors * np.float32(of_words) + contexts.factors * np.float32(of_contexts)

    def _side_shares(self) -> tuple[float, float]:
        """Return how much of U and of V a word's vector has."""
        automatic = (1, tuning.ORDER_CONTEXT_SHARE if self.order_ else 1)
        return {"sum": (1, 1), "mean": (0.5, 0.5), "word": (1, 0)}.get(self.combine, automatic)

    def _start(
        self, words: Sequence[str], earlier: Learned | None, sample: Sample | None, seed: int
    ) -> Start:
        """Return where words start: as given, else by a `sample` of passages, else at random."""
        require_room(len(words) * (1 + self.order_), width := int(self.n_components))
        given = initial_values(words, self.initial_vectors, width, sum(self._side_shares()))
        anchors = given if self.anchor else Given(given.rows[:0], given.side.take(given.rows[:0]))
        sides = resumed_values(words, given, earlier, self.vectors_) if earlier else (given, given)
        if sample is not None:
            sides = filled(sides, leading_directions(sample, width, seed, self.n_jobs))
        return Start(sides, anchors)

    def _upgrade(self, state: dict[str, Any], version: int) -> None:
        super()._upgrade(state, version)
        if version < 2 and "vectors_" in state:
            matrix, state["order_"] = state["vectors_"].matrix, False
            state["word_totals_"] = guess_totals(len(matrix)) * matrix.any(axis=1)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_integer("n_components", self.n_components, 1, MAX_COMPONENTS)
        check_integer("max_iter", self.max_iter, 1, others=["auto"])
        check_number("tol", self.tol, zero=True)
        check_number("learning_rate", self.learning_rate, 1e12, others=["auto"])
        check_number("x_max", self.x_max)
        check_number("p_max", self.p_max, 1)
        check_number("alpha", self.alpha, 100, zero=True)
        check_option("objective", self.objective, ["log_count", "log_probability"])
        check_option("solver", self.solver, ["adagrad", "sgd"])
        check_option("combine", self.combine, ["auto", "sum", "mean", "word"])
        check_option("order", self.order, ["auto", True, False])
        check_number("negative", self.negative, 1000, zero=True)
        check_number("subsample", self.subsample, 1, others=["auto", None])
        check_number("regularization", self.regularization, zero=True, others=["auto"])
        check_option("rescale", self.rescale, ["auto", True, False])
        check_number("anchor", self.anchor, zero=True)
        if self.anchor and self.initial_vectors is None:
            raise ValueError(f"anchor={self.anchor} needs initial_vectors to hold the words near.")
        check_flag("warm_start", self.warm_start)
