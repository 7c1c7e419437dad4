"""Checking a teacher's vectors, and pairing them with their documents."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from ...text.corpus import Corpus
from ...text.stream import Batch, join_batches
from ..passages import MOST_PASSAGES

#: Finding its principal directions takes the cube of this.
MAX_TEACHER_WIDTH = 8192


class Lesson(NamedTuple):
    """Distinct documents, in an order that does not depend on the corpus's."""

    documents: Batch
    #: What the teacher makes of each.
    vectors: np.ndarray


def read_lesson(teacher: Any, corpus: Corpus) -> Lesson:
    """Return the documents whose row of `teacher` is not all zeros, or a sample of them."""
    if corpus.window != "document":
        raise ValueError(
            f"A teacher needs whole documents as the window, but window={corpus.window}. Put "
            "CooccurrenceVectorizer(window='document') before the embedder."
        )
    if callable(teacher):
        raise ValueError("teacher must hold vectors. Call the encoder, or give it to a TopicModel.")
    teacher = check_vectors("teacher", teacher, len(corpus))
    if (row := first_not_finite(teacher)) is not None:
        raise ValueError(f"teacher must hold finite numbers, but row {row:,} has NaN or infinity.")
    rows = np.flatnonzero(np.ravel(teacher.astype(bool).sum(axis=1)))
    if not len(rows):
        raise ValueError("Every row of teacher is all zeros. Give vectors for some documents.")
    encoded = corpus.batches.select(rows)
    order = encoded.choose_distinct(near=False, damped=False)[:MOST_PASSAGES]
    chosen = encoded.select(order)
    batch = join_batches(chosen.runner().fetch(chosen.handles))
    vectors = teacher[rows[order]]
    vectors = vectors.toarray() if sparse.issparse(vectors) else vectors
    return Lesson(batch._replace(stream=batch.stream.take(np.argsort(chosen.numbers))), vectors)


def check_vectors(name: str, vectors: Any, n_documents: int) -> Any:
    """Return an array, or a sparse matrix, with a row for each document."""
    expected = (
        f"{name} must hold a vector of numbers for each of the {n_documents:,} documents given"
    )
    options = {"ensure_2d": False, "allow_nd": True, "ensure_min_samples": 0}
    try:
        vectors = check_array(
            vectors, accept_sparse="csr", dtype=np.float32, ensure_all_finite=False, **options
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"{expected}, but is no such table: {error!s:.120}") from None
    if vectors.ndim != 2 or vectors.shape[0] != n_documents:
        raise ValueError(f"{expected}, but its shape is {vectors.shape}.")
    if vectors.shape[1] > MAX_TEACHER_WIDTH:
        raise ValueError(
            f"{name} has vectors of {vectors.shape[1]:,} numbers, and the limit is "
            f"{MAX_TEACHER_WIDTH:,}. Reduce them first, as with TruncatedSVD."
        )
    return vectors


def first_not_finite(vectors: Any) -> int | None:
    """Return the first row that has NaN or infinity."""
    is_finite = np.isfinite(np.ravel(vectors.sum(axis=1)))
    return None if is_finite.all() else int(is_finite.argmin())
