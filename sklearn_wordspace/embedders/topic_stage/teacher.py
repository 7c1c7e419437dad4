"""Drawing word vectors towards a blend of our document vectors and an encoder's."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ..._core.threads import serial_blas, spans, thread_map
from ...vectors.neighbours import row_norms, unit_rows
from ..passages import Sample, TrainingCorpus
from ..shaping import rotation
from ..subspace import gram, times
from ..subwords import respell
from . import tuning
from .languages import find_languages
from .lesson import Lesson
from .share import teacher_share
from .together import Placed, centered, neighbour_means


def teach(
    matrix: np.ndarray, lesson: Lesson, corpus: TrainingCorpus, seed: int, n_jobs: int | None
) -> float:
    """Move the word vectors in place, and return the teacher's share of the blend."""
    stream = respell(lesson.documents, corpus.words, n_jobs).stream
    if len(rows := np.flatnonzero(stream.lengths)) < tuning.LEAST_TAUGHT:
        return 0.0
    sample, moved = Sample(stream.take(rows), len(corpus.words), corpus.idf), matrix.copy()
    own = Placed(centered(moved, sample), sample, n_jobs).units
    with serial_blas():
        vectors = unit_rows(lesson.vectors[rows], in_place=True)
        judge = partial(teacher_share, spread=1 - np.sum(vectors.mean(axis=0) ** 2))
        theirs = _reduced(vectors, matrix.shape[1], n_jobs)
        documents = lesson.documents._replace(stream=lesson.documents.stream.take(rows))
        languages, n_tokens = find_languages(own, documents), corpus.word_counts.sum()
        blend, share = _blend(own, theirs, sample.by_passage, languages, n_tokens, judge)
        if share < tuning.LEAST_TEACHER_SHARE:
            return 0.0
        aims = _centered_units(neighbour_means(blend, seed, n_jobs))
        aims = times(aims, rotation(aims, own), n_jobs)
        # A linear map carries the lesson to all words, also to those that it does not have.
        ridge = gram(own, n_jobs) + np.eye(own.shape[1])
        times(moved, np.linalg.solve(ridge, own.T @ aims), n_jobs, moved)
        _approach(moved, sample, aims, n_jobs)
    matrix[:] = moved
    return share


def _reduced(vectors: np.ndarray, width: int, n_jobs: int | None) -> np.ndarray:
    """Return the vectors in their `width` principal directions, centred and of unit length."""
    units = _centered_units(vectors)
    axes = np.linalg.eigh(gram(units, n_jobs, np.ones(len(units), np.float32)))[1][:, -width:]
    axes = np.pad(axes, ((0, 0), (width - axes.shape[1], 0)))
    return unit_rows(times(units, axes, n_jobs), in_place=True)


def _blend(
    own: np.ndarray,
    theirs: np.ndarray,
    counts: sparse.csr_matrix,
    languages: np.ndarray,
    n_tokens: int,
    judge: Callable[..., float],
) -> tuple[np.ndarray, float]:
    """Return our vectors, turned onto the teacher's, plus those; and the teacher's share.

    The text cannot tell how two languages relate. So each is centred, turned and weighed by itself,
    and only the teacher says where it lies.
    """
    blend, shares = np.empty_like(own), np.empty(len(own))
    for language in range(languages.max() + 1):
        rows = np.flatnonzero(languages == language)
        centre = theirs[rows].mean(axis=0)
        ours, radius = _centered_units(own[rows]), row_norms(theirs[rows] - centre).mean()
        taught = _centered_units(theirs[rows])
        shares[rows] = share = judge(ours, taught, counts[rows], n_tokens * len(rows) // len(own))
        mixed = share * taught + (1 - share) * ours @ rotation(ours, taught)
        blend[rows] = centre + radius * unit_rows(mixed)
    overall = judge(own, theirs, counts, n_tokens) if languages.any() else 0
    return unit_rows(blend, in_place=True), float(max(shares.mean(), overall))


def _approach(matrix: np.ndarray, sample: Sample, aims: np.ndarray, n_jobs: int | None) -> None:
    """Move the words in place, so that the documents come near their `aims`.

    A sum of words cannot meet every aim. The later steps therefore spend the words on what tells a
    document from others nearby, as a classifier would.
    """
    landmarks = aims[: tuning.N_LANDMARKS]

    def seen(units: np.ndarray) -> np.ndarray:
        def mean(span: slice) -> np.ndarray:
            return softmax(tuning.CONTRAST_SHARPNESS * units[span] @ landmarks.T, 1) @ landmarks

        return np.concatenate(list(thread_map(mean, spans(len(units), 1024), n_jobs)))

    documents, wanted = Placed(matrix, sample, n_jobs), seen(aims)
    documents.move_by(aims - documents.units, tuning.TAUGHT_STAY)
    for _ in range(tuning.CONTRAST_STEPS):
        documents = Placed(matrix, sample, n_jobs)
        documents.move_by(wanted - seen(documents.units), tuning.TAUGHT_STAY)


def _centered_units(rows: np.ndarray) -> np.ndarray:
    return unit_rows(rows - rows.mean(axis=0), in_place=True)
