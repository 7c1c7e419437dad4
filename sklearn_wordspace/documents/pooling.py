"""Averaging word vectors into document vectors."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .._core.jit import helper, kernel
from .._core.row_sums import add_row, sum_rows
from .._core.threads import thread_map
from ..text.stream import Batch, TokenStream, look_up, places_in
from ..text.vocabulary import WordTally
from ..vectors.subwords import N_ALIKE, SubwordIndex

_TOKENS_PER_TASK = 1 << 15
_DAMPED = 1 + np.log(np.arange(64).clip(1))


class Lexicon(NamedTuple):
    """Word vectors as tokens find them."""

    #: Each word's row, or -1 for one that counts as unknown.
    vocabulary: Mapping[str, int]
    matrix: np.ndarray
    #: With subwords, the words of the rows, and their index.
    words: Sequence[str] = ()
    subwords: SubwordIndex | None = None
    #: A document needs a word that has a vector of its own, or a relative that is this much alike.
    least_likeness: float = 0


class Places(NamedTuple):
    """Where each word of a batch finds its vector."""

    #: Its row; or -1 if it has none; or −2 − n if it gets the sum that row n of these two gives.
    rows: np.ndarray
    alike_rows: np.ndarray
    alike_shares: np.ndarray
    #: Whether it is enough to give a document a vector.
    sure: np.ndarray


def find_places(batch: Batch, vectors: Lexicon, n_jobs: int | None) -> Places:
    """Find each word's own vector, or else those of the words that are spelled like it."""
    rows = places_in(vectors.vocabulary, batch.words)
    if vectors.subwords is None or not len(unseen := np.flatnonzero(rows < 0)):
        shape = (0, N_ALIKE)
        return Places(rows, np.empty(shape, np.int32), np.empty(shape, np.float32), rows >= 0)
    alike = vectors.subwords.find([batch.words[place] for place in unseen.tolist()], n_jobs)
    rows[unseen] = np.where(alike.likeness[:, 0] > 0, -2 - np.arange(len(unseen)), -1)
    sure = rows != -1
    sure[unseen] &= alike.likeness[:, 0] >= vectors.least_likeness
    return Places(rows, alike.rows, alike.shares, sure)


def has_vector(batch: Batch, vectors: Lexicon, n_jobs: int | None) -> np.ndarray:
    """Return which documents have a word with a vector, its own or from its spelling."""
    found = batch.known(vectors.vocabulary).lengths > 0
    if vectors.subwords is not None and len((rest := batch.stream.take(~found)).ids):
        used, ids = np.unique(rest.ids, return_inverse=True)
        few = Batch(rest._replace(ids=ids.astype(np.int32)), [batch.words[at] for at in used])
        placed = np.where(find_places(few, vectors, n_jobs).sure, 0, -1).astype(np.int32)
        found[~found] = few.stream.renumber(placed).lengths > 0
    return found


class Pooling(NamedTuple):
    """Everything besides the word vectors that turns tokens into a document vector."""

    #: τ.
    center: np.ndarray
    #: Orthonormal rows to project out.
    components: np.ndarray
    #: Places in `weights`, whose last entry serves all other words.
    vocabulary: Mapping[str, int]
    weights: np.ndarray
    #: Whether a word that a document has n times counts 1 + log n times.
    damp: bool = False
    normalize: bool = False

    @classmethod
    def plain(cls, n_components: int) -> Pooling:
        """Return the settings that give the plain mean."""
        return cls(np.zeros(n_components), np.zeros((0, n_components)), {}, np.ones(1))


def pool(batch: Batch, vectors: Lexicon, pooling: Pooling, n_jobs: int | None) -> np.ndarray:
    """Return a float32 vector for each document."""
    ids, offsets = batch.stream
    rows, alike_rows, *_ = places = find_places(batch, vectors, n_jobs)
    weights = _weights(batch, vectors, pooling, places)
    result = np.zeros((len(offsets) - 1, vectors.matrix.shape[1]), np.float32)
    # Copies, because the kernel is compiled for writable arrays and a loaded model's may not be.
    center, components = pooling.center.astype(np.float32), pooling.components.astype(np.float32)

    def pool_documents(span: tuple[int, int]) -> None:
        bounds, part = offsets[span[0] : span[1] + 1], result[span[0] : span[1]]
        n_terms = len(rows) + alike_rows.size
        terms = (np.empty(n_terms, np.int32), np.empty(n_terms, np.float32))
        scratch = (*np.zeros((2, len(rows) + 1), np.int32), *terms)
        known = np.zeros(len(part), np.bool_)
        _means(ids, bounds, *places, weights, pooling.damp, vectors.matrix, *scratch, known, part)
        _adjust(part, known, center, components, pooling.normalize)

    size = max(_TOKENS_PER_TASK, len(rows))
    cuts = np.searchsorted(offsets, np.arange(0, len(ids), size)).tolist()
    for _ in thread_map(pool_documents, zip(cuts, [*cuts[1:], len(result)], strict=False), n_jobs):
        pass
    return result


def word_parts(
    batch: Batch, vectors: Lexicon, pooling: Pooling
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the words of one document, their weights, and the vectors whose mean it is."""
    places = find_places(batch, vectors, 1)
    counts = np.bincount(batch.stream.ids, minlength=len(batch.words)) * (places.rows != -1)
    used = np.flatnonzero(counts).astype(np.int32)
    alone = batch._replace(stream=TokenStream(used, np.arange(len(used) + 1)))
    parts = pool(alone, vectors._replace(least_likeness=0), pooling._replace(normalize=False), 1)
    weights = _weights(batch, vectors, pooling, places)[used]
    weights = weights * (1 + np.log(counts[used]) if pooling.damp else counts[used])
    return [batch.words[at] for at in used.tolist()], weights / (weights.sum() or 1), parts


def _weights(batch: Batch, vectors: Lexicon, pooling: Pooling, places: Places) -> np.ndarray:
    rows, alike_rows, *_ = places
    weights = pooling.weights[places_in(pooling.vocabulary, batch.words)]
    if len(spelled := np.flatnonzero(rows < -1)):  # A typo of "the" weighs no more than "the".
        nearest = [vectors.words[row] for row in alike_rows[-2 - rows[spelled], 0].tolist()]
        weights[spelled] = pooling.weights[look_up(nearest, pooling.vocabulary)]
    return weights


def damped_counts(batch: Batch) -> WordTally:
    """Return, for each word of the batch, the sum over documents of 1 + log(its count there)."""
    sums, scratch = np.zeros(len(batch.words)), np.zeros((2, len(batch.words) + 1), np.int32)
    _sum_damped(*batch.stream, *scratch, sums)
    return WordTally(batch.words, sums[None])


def add_to_words(batch: Batch, documents: np.ndarray, vocabulary: Mapping[str, int]) -> np.ndarray:
    """Return, for each word of `vocabulary`, the sum of the vectors of the documents it is in."""
    sums = np.zeros((len(vocabulary), documents.shape[1]), np.float32)
    scratch = np.zeros((2, len(batch.words) + 1), np.int32)
    _add_to_words(*batch.stream, places_in(vocabulary, batch.words), documents, *scratch, sums)
    return sums


@helper
def _count_distinct(tokens: np.ndarray, counts: np.ndarray, distinct: np.ndarray) -> int:
    """Count each word of a document, list each once, and return how many there are."""
    size = 0
    for position in range(len(tokens)):
        word = np.uint32(tokens[position])
        distinct[np.uint64(size)] = word
        size += counts[word] == 0
        counts[word] += 1
    return size


@helper
def _damp(count: int) -> float:
    return _DAMPED[np.uint32(count)] if count < len(_DAMPED) else 1 + np.log(count)


@kernel
def _sum_damped(
    ids: np.ndarray, offsets: np.ndarray, counts: np.ndarray, distinct: np.ndarray, sums: np.ndarray
) -> None:
    for document in range(len(offsets) - 1):
        tokens = ids[offsets[document] : offsets[document + 1]]
        for place in range(_count_distinct(tokens, counts, distinct)):
            word = distinct[place]
            sums[word] += _damp(counts[word])
            counts[word] = 0


@kernel
def _add_to_words(
    ids: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    documents: np.ndarray,
    counts: np.ndarray,
    distinct: np.ndarray,
    sums: np.ndarray,
) -> None:
    for document in range(len(documents)):
        tokens = ids[offsets[document] : offsets[document + 1]]
        for place in range(_count_distinct(tokens, counts, distinct)):
            word = np.uint32(distinct[place])
            counts[word] = 0
            if rows[word] >= 0:
                add_row(sums, np.int64(rows[word]), documents, document, np.float32(1))


@kernel
def _means(
    ids: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    alike_rows: np.ndarray,
    alike_shares: np.ndarray,
    sure: np.ndarray,
    weights: np.ndarray,
    damp: bool,
    matrix: np.ndarray,
    counts: np.ndarray,
    distinct: np.ndarray,
    term_rows: np.ndarray,
    term_shares: np.ndarray,
    known: np.ndarray,
    means: np.ndarray,
) -> None:
    """Write the weighted mean of each document's word vectors into `means`.

    Repeats are counted first, which is quicker and keeps float32 sums exact enough at any length.
    """
    for document in range(len(means)):
        tokens = ids[offsets[document] : offsets[document + 1]]
        total, n_terms, is_sure = np.float64(0), np.uint64(0), False
        for place in range(_count_distinct(tokens, counts, distinct)):
            word = np.uint32(distinct[place])
            count, counts[word] = counts[word], 0
            if rows[word] == -1:
                continue
            weight = np.float32(weights[word] * (_damp(count) if damp else count))
            total += weight
            is_sure |= sure[word]
            for alike in range(1 if rows[word] >= 0 else N_ALIKE):
                row, share = np.uint32(rows[word]), weight
                if rows[word] < 0:
                    row = np.uint32(alike_rows[-2 - rows[word], alike])
                    share *= alike_shares[-2 - rows[word], alike]
                term_rows[n_terms], term_shares[n_terms] = row, share
                n_terms += np.uint64(share != 0)
        if total > 0 and is_sure:
            known[document] = True
            sum_rows(matrix, term_rows, term_shares, 0, np.int64(n_terms), means[document])
            for k in range(means.shape[1]):
                means[document, k] /= np.float32(total)


@helper
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for k in range(len(first)):
        total += np.float64(first[k]) * second[k]
    return total


@kernel
def _adjust(
    means: np.ndarray,
    known: np.ndarray,
    center: np.ndarray,
    components: np.ndarray,
    normalize: bool,
) -> None:
    """Centre, project and normalize each document that has a known token."""
    # What is left of a document that equals τ is rounding error, which must not be blown up.
    negligible = 1e-6 * np.sqrt(_dot(center, center))
    for document in range(len(means)):
        if not known[document]:
            continue
        vector = means[document]
        for k in range(len(vector)):
            vector[k] -= center[k]
        for index in range(len(components)):
            along = np.float32(_dot(vector, components[index]))
            for k in range(len(vector)):
                vector[k] -= along * components[index, k]
        if normalize:
            length = np.sqrt(_dot(vector, vector))
            scale = 1 / length if length > negligible else 0.0
            for k in range(len(vector)):
                vector[k] *= scale
