"""Word vectors that were learned elsewhere."""

from os import PathLike
from typing import Any

from .._core.checks import refuse
from ..documents.embedded_corpus import EmbeddedCorpus
from ..text.corpus import Corpus
from ..text.tokenizing.rules import rules_for
from ..vectors.word_vectors import WordVectors
from .base import BaseEmbedder


def given_vectors(name: str, source: Any) -> WordVectors:
    """Return the vectors that a parameter holds, or whose file it names."""
    if isinstance(source, WordVectors):
        return source
    if isinstance(source, str | PathLike):
        return WordVectors.load(source)
    raise refuse(name, source, "a WordVectors or the path of a vector file")


class PretrainedEmbedder(BaseEmbedder):
    """Use existing word vectors in the chain.

    Every word that the vectors know is used, whether or not the training documents had it or the
    vectorizer kept it; only ``stop_words`` and boilerplate are dropped. A token that the vectors
    lack takes the first word that is spelled like it, in any letter case unless the vectorizer has
    ``lowercase=False``. Use ``phrases`` only if the vectors have tokens such as ``new_york``.

    Parameters
    ----------
    vectors : WordVectors or path
        The vectors, or a file that :meth:`WordVectors.load` reads. The file is read by ``fit``
        and is not needed after that.
    n_jobs : int, default=None
        Threads; None is every core that the process may use.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    vectors_ : WordVectors
        The word vectors.

    Examples
    --------
    >>> import numpy as np
    >>> embedder = PretrainedEmbedder(WordVectors(["cat", "dog"], [[2, 0], [0, 2]])).fit(["a cat"])
    >>> np.asarray(embedder.transform(["Cat and dog"]))
    array([[1., 1.]], dtype=float32)
    """

    def __init__(
        self,
        vectors: WordVectors | str | PathLike[str],
        *,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.vectors = vectors
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit_transform(self, X: Any, y: Any = None, teacher: Any = None) -> EmbeddedCorpus:
        """Take the vectors, and return `X` as an EmbeddedCorpus, reading it once."""
        if teacher is not None:
            raise ValueError(
                "PretrainedEmbedder learns nothing, so it takes no teacher. Use "
                "GloVeEmbedder(initial_vectors=...) to adapt the vectors."
            )
        if isinstance(X, Corpus):
            return super().fit_transform(X)
        self._check_parameters()
        vectors = given_vectors("vectors", self.vectors)
        rules = rules_for(vectors.words)  # Vectors that tell Apple from apple get the chance to.
        corpus = self._as_corpus(X, min_count=1, lowercase=rules["lowercase"])
        self.vectors_, self.text_rules_ = vectors, rules
        return self.transform(corpus)

    def _shapes_for_topics(self, corpus: Corpus) -> bool:
        return False

    def _embed(self, corpus: Corpus) -> WordVectors:
        return given_vectors("vectors", self.vectors)
