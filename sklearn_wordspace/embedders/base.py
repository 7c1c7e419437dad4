"""What every embedder shares: taking documents in, and handing an EmbeddedCorpus on."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils.validation import check_is_fitted

from .._core.checks import check_flag, check_running
from .._core.estimator import TextStep
from .._core.memory import require_memory
from .._core.random import derive_seed, draw_seed
from ..documents.embedded_corpus import EmbeddedCorpus
from ..text.batches import Batches
from ..text.corpus import Corpus
from ..text.counting.context_counts import ContextCounts
from ..text.counting.sampling import automatic_threshold
from ..text.tokenizing.rules import upgrade_rules
from ..text.vectorizer import CooccurrenceVectorizer
from ..vectors.word_vectors import WordVectors
from .finishing import Draft, finish
from .passages import TrainingCorpus
from .subwords import with_relatives
from .topic_stage.lesson import Lesson, read_lesson
from .topic_stage.stage import TopicStage
from .topic_stage.tuning import LEAST_TOPIC_TOKENS


class BaseEmbedder(ClassNamePrefixFeaturesOutMixin, TextStep, ABC):
    """Base class of the embedders. A subclass only says how a Corpus becomes word vectors.

    It stores its parameters in ``__init__`` and implements ``_embed``. It may also have
    ``_check_parameters``, which runs before any text is read, and the parameters `subsample`,
    `subwords`, `random_state`, `n_jobs` and `verbose`, which mean what they do for the others.
    With the document as the window, its vectors then go through the topic stage.

    Attributes
    ----------
    vectors_ : WordVectors
        The word vectors.
    teacher_share_ : float
        How far they follow the `teacher` of `fit` rather than the text, from 0 to 1.
    text_rules_ : dict
        How the training text was tokenized; later text is tokenized in the same way.
    """

    subwords: bool = False
    n_jobs: int | None = None
    verbose: bool = False

    @abstractmethod
    def _embed(self, corpus: TrainingCorpus) -> WordVectors | Draft:
        """Learn the word vectors, and set any other fitted attributes."""

    def _check_parameters(self) -> None:
        check_flag("subwords", self.subwords)
        check_running(self.n_jobs, self.verbose)

    def count_contexts(
        self,
        corpus: Corpus,
        *,
        context: str = "window",
        order: str | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> ContextCounts:
        """Thin the corpus by `subsample`, and prepare to count it on threads or on Dask.

        It is for ``_embed`` to call, and sets ``subsample_``. An embedder that has no `subsample`
        is taken to have ``"auto"``. `seed` is by default drawn from `random_state`; the other
        parameters are those of :meth:`Corpus.count_contexts`.
        """
        if seed is None:
            seed = draw_seed(getattr(self, "random_state", None))
        automatic = automatic_threshold(int(corpus.word_counts.sum()))
        self.subsample_ = resolve(getattr(self, "subsample", "auto"), automatic)
        return corpus.count_contexts(
            context=context,
            order=order,
            subsample=self.subsample_,
            seed=derive_seed(seed, "sample"),
            n_jobs=self.n_jobs,
            verbose=self.verbose,
            **options,
        )

    def fit(self, X: Any, y: Any = None, teacher: Any = None) -> Self:
        """Learn word vectors.

        Parameters
        ----------
        X : Corpus, or documents for a default vectorizer
        y : ignored
        teacher : array-like or sparse matrix of shape (n_documents, n_features), default=None
            A vector for each document from any encoder, with zeros for those that were not
            encoded. The word vectors are drawn towards it, as far as it agrees with the text. It
            needs a Corpus with ``window="document"``, and is not kept.
        """
        self.fit_transform(X, **({} if teacher is None else {"teacher": teacher}))
        return self

    def fit_transform(self, X: Any, y: Any = None, teacher: Any = None) -> EmbeddedCorpus:
        """Learn word vectors as `fit` does, and return `X` as an EmbeddedCorpus, read once."""
        self._check_parameters()
        corpus = self._as_corpus(X)
        lesson = None if teacher is None else read_lesson(teacher, corpus)
        distinct = corpus.distinct
        if self.subwords and corpus.window == "document":
            distinct = with_relatives(distinct, self.n_jobs)
        with self._undone_on_failure():
            self.vectors_ = self._learn(TrainingCorpus.of(distinct), lesson)
        self.text_rules_ = corpus.text_rules
        return self.transform(corpus)

    def transform(self, X: Any) -> EmbeddedCorpus:
        """Pair each document of `X`, a Corpus or text, with the word vectors, by word."""
        check_is_fitted(self, "text_rules_")
        batches = X.batches if isinstance(X, Corpus) else self._read(X)
        return EmbeddedCorpus.from_batches(batches, self.text_rules_, self.vectors_, self.n_jobs)

    @property
    def _n_features_out(self) -> int:
        return self.vectors_.matrix.shape[1]

    def _learn(self, corpus: TrainingCorpus, lesson: Lesson | None) -> WordVectors:
        """Embed, and finish what that gives."""
        draft, is_topical = self._embed(corpus), corpus.window == "document"
        shapes, stage = is_topical and self._shapes_for_topics(corpus), None
        if isinstance(draft, WordVectors) and not (self.subwords or shapes or lesson):
            self.teacher_share_ = 0.0
            return draft
        corpus = corpus.over(draft.words)
        if isinstance(draft, WordVectors):
            draft = Draft(draft.words, draft.matrix.copy(), corpus.word_counts)
        if shapes or lesson:
            seed = draw_seed(getattr(self, "random_state", 0))
            stage = TopicStage(corpus, shapes, lesson, seed, self.n_jobs)
        vectors = finish(draft, self.subwords, is_topical, self.n_jobs, stage)
        self.teacher_share_ = stage.teacher_share if stage else 0.0
        return vectors

    def _shapes_for_topics(self, corpus: Corpus) -> bool:
        """Tell whether what was just learned from whole documents goes through the topic stage."""
        return bool(corpus.word_counts.sum() >= LEAST_TOPIC_TOKENS)

    def _as_corpus(self, X: Any, **settings: Any) -> Corpus:
        if isinstance(X, Corpus):
            return X
        settings |= {"n_jobs": self.n_jobs, "verbose": self.verbose}
        return CooccurrenceVectorizer(**settings).fit_transform(X)

    def _read(self, X: Any) -> Batches:
        return Batches.read(X, self.text_rules_, self.n_jobs, self.verbose)

    def _upgrade(self, state: dict[str, Any], version: int) -> None:
        upgrade_rules(state, "text_rules_")


def require_contexts(totals: np.ndarray) -> None:
    """Refuse a corpus in which there is nothing to learn from."""
    if not totals.any():
        raise ValueError(
            "No word has a context: no document has two words of the vocabulary within the window. "
            "Pass whole sentences rather than single words, or keep more words (min_count, "
            "stop_words, subsample)."
        )


def require_room(n_words: int, n_components: int) -> None:
    """Refuse vectors that memory cannot hold, with the working copies that a fit makes."""
    what = f"{n_words:,} vectors of {n_components:,} components"
    require_memory(
        20 * n_words * int(n_components), what, "Lower n_components, or raise min_count."
    )


def resolve(parameter: Any, automatic: Any) -> Any:
    """Return `automatic` if `parameter` is "auto", and `parameter` otherwise."""
    return automatic if isinstance(parameter, str) and parameter == "auto" else parameter
