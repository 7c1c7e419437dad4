"""Asking the user's encoder about a sample of the documents, for the embedder to learn from."""

import os
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from ..._core.checks import refuse
from ..._core.extras import import_extra
from ..._core.runner import progress
from ..._core.threads import spans
from ...embedders.base import BaseEmbedder
from ...embedders.pretrained import PretrainedEmbedder
from ...embedders.topic_stage.lesson import check_vectors, first_not_finite
from ...text.corpus import Corpus
from ...text.passages import cut_passages
from ...text.stream import offsets_of
from ...text.tokenizing.containers import iterate_documents
from ...text.tokenizing.rules import TextRules
from ...text.tokenizing.scanner import without_markup
from ...vectors.neighbours import unit_rows
from ..fitted_pipeline import flat_steps
from ..sample import text_of

#: At most so many documents and characters are encoded.
MOST_ENCODED = 25_000
MOST_ENCODED_CHARACTERS = 2_500_000
#: A longer document counts as this long, since encoders read only its start.
READ_CHARACTERS = 1000
#: A name lies at the mean of the documents that the encoder puts nearest: this share of an even
#: topic's, and at least three.
NEAREST_SHARE = 0.2
_DOCUMENTS_PER_CALL = 256


class Teacher:
    """An encoder, for the length of one fit."""

    def __init__(self, encoder: Any, pipeline: Pipeline) -> None:
        steps = flat_steps(pipeline)
        learners = [one for before, one in pairwise(steps) if _can_learn(before, one)]
        if not learners:
            raise ValueError(
                "encoder needs a pipeline with CooccurrenceVectorizer(window='document') and then "
                "an embedder that learns, as topic_pipeline() has."
            )
        self._embedder, self._function = learners[0], _as_function(encoder)

    @property
    def share(self) -> float:
        """Its share in the word vectors, once they are fitted."""
        return self._embedder.teacher_share_

    def __call__(self, corpus: Corpus, documents: Any) -> sparse.csr_matrix:
        """Return the embedder's `teacher` for the `documents` that became `corpus`."""
        texts = list(iterate_documents(documents))
        rows = corpus.batches.choose_distinct(near=False, damped=False)[:MOST_ENCODED]
        sample = [text_of(texts[row]) for row in rows.tolist()]
        lengths = np.minimum(list(map(len, sample)), READ_CHARACTERS)
        count = np.searchsorted(lengths.cumsum(), MOST_ENCODED_CHARACTERS, "right")
        self._rows = rows[:count]
        self._vectors = self._encode(_cleaned(sample[:count], corpus.text_rules))
        if not self._vectors.any():
            raise ValueError("The encoder gave all zeros for every document.")
        width, order = self._vectors.shape[1], np.argsort(self._rows)
        starts = offsets_of(np.bincount(self._rows, minlength=len(texts)) * width)
        columns = np.tile(np.arange(width, dtype=np.int32), count)
        return sparse.csr_matrix((self._vectors[order].ravel(), columns, starts))

    def place(self, names: list[str], features: np.ndarray) -> np.ndarray:
        """Return a direction for each name among the training documents' `features`, or zeros."""
        named, documents = unit_rows(self._encode(names, self._vectors)), unit_rows(self._vectors)
        count = max(int(NEAREST_SHARE * len(documents) / len(names)), 3)
        nearest = np.argsort(-(named @ documents.T), axis=1, kind="stable")[:, :count]
        means = unit_rows(np.array([features[self._rows[own]].mean(axis=0) for own in nearest]))
        return means * named.any(axis=1, keepdims=True)

    def _encode(self, texts: list[str], like: np.ndarray | None = None) -> np.ndarray:
        # Texts of like length are quicker to encode together.
        order, parts = np.argsort(list(map(len, texts)), kind="stable"), []
        verbose = self._embedder.verbose and like is None
        with progress("Encoding", verbose, total=len(texts), unit=" documents") as bar:
            for span in spans(len(texts), _DOCUMENTS_PER_CALL):
                some = [texts[row] for row in order[span].tolist()]
                part = check_vectors("The encoder's result", self._function(some), len(some))
                if (row := first_not_finite(part)) is not None:
                    raise ValueError(f"The encoder gave NaN or infinity for {some[row]!r:.80}.")
                like = part if like is None else like
                if part.shape[1] != like.shape[1]:
                    raise ValueError(
                        f"The encoder gave vectors of {like.shape[1]:,} numbers, and then of "
                        f"{part.shape[1]:,}. It is called several times, so it must not be fitted "
                        "anew in each call."
                    )
                parts.append(part.toarray() if sparse.issparse(part) else part)
                bar.update(len(some))
        return np.concatenate(parts)[np.argsort(order)]


def _can_learn(before: Any, step: Any) -> bool:
    learns = isinstance(step, BaseEmbedder) and not isinstance(step, PretrainedEmbedder)
    return learns and getattr(before, "window", None) == "document"


def _as_function(encoder: Any) -> Callable[[list[str]], Any]:
    if isinstance(encoder, str | os.PathLike) and str(encoder).strip():
        name = os.path.expanduser(encoder)
        is_path = not isinstance(encoder, str) or os.path.isabs(name) or name.startswith(".")
        if is_path and not os.path.isdir(name):
            raise FileNotFoundError(f"Cannot load the encoder {name!r}: there is no such folder.")
        library = import_extra("sentence_transformers", "encoder")
        try:
            model = library.SentenceTransformer(name)
        except Exception as error:  # Each of the libraries below it has errors of its own.
            raise OSError(
                f"Cannot load the encoder {name!r}. Check the name and the network, or give the "
                f"folder of a saved sentence-transformers model. The cause: {error!s:.300}"
            ) from error
        return partial(model.encode, show_progress_bar=False)
    if not callable(encoder):
        expected = "None, a sentence-transformers name or folder, or a function that encodes texts"
        raise refuse("encoder", encoder, expected)
    # A loaded SentenceTransformer can be called, but not with texts.
    return getattr(encoder, "encode", encoder)


def _cleaned(texts: list[str], rules: TextRules) -> list[str]:
    """Take out the markup and the boilerplate, by which an encoder would sort the documents."""
    texts = without_markup(texts, rules["markup"]) if rules["markup"] else texts
    if not len(rules["boilerplate"]):
        return texts
    sentences, offsets = cut_passages(texts, "sentence", rules)
    return [" ".join(sentences[start:end]) for start, end in pairwise(offsets.tolist())]
