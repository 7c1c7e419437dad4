"""Documents as numbers: one flat array of token ids, and where each document starts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, pairwise, repeat
from operator import is_
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._core.jit import kernel


class TokenStream(NamedTuple):
    """Document ``d`` is ``ids[offsets[d] : offsets[d + 1]]``."""

    ids: np.ndarray  # int32
    offsets: np.ndarray  # int64

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each document."""
        return self.offsets[1:] - self.offsets[:-1]

    def take(self, rows: np.ndarray) -> TokenStream:
        """Return the documents at `rows`, which are positions or a mask."""
        starts = self.offsets[:-1][rows]
        offsets = offsets_of(self.offsets[1:][rows] - starts)
        taken = TokenStream(np.empty(offsets[-1], np.int32), offsets)
        _copy_documents(self.ids, starts, *taken)
        return taken

    def parts(self, n_tokens: int) -> Iterator[tuple[slice, TokenStream]]:
        """Yield spans of documents that hold about `n_tokens`, and a view of each."""
        cuts = np.searchsorted(self.offsets, np.arange(n_tokens, len(self.ids), n_tokens)).tolist()
        for first, end in pairwise(sorted({0, *cuts, len(self.offsets) - 1})):
            offsets = self.offsets[first : end + 1]
            ids = self.ids[offsets[0] : offsets[-1]]
            yield slice(first, end), TokenStream(ids, offsets - offsets[0])

    def openings(self, length: int) -> TokenStream:
        """Return the first `length` tokens of each document."""
        if (lengths := self.lengths).max(initial=0) <= length:
            return self
        early = np.arange(len(self.ids)) < np.repeat(self.offsets[:-1] + length, lengths)
        return TokenStream(self.ids[early], offsets_of(np.minimum(lengths, length)))

    def passages(self, length: int) -> TokenStream:
        """Cut each document into equal passages of at most `length` tokens; drop empty ones."""
        lengths = self.lengths
        pieces = -(-lengths // length)
        document = np.repeat(np.arange(len(pieces)), pieces)
        piece = np.arange(len(document)) - offsets_of(pieces)[document]
        starts = self.offsets[document] + lengths[document] * piece // pieces[document]
        return TokenStream(self.ids, np.append(starts, len(self.ids)))

    def renumber(self, new_ids: np.ndarray, out: np.ndarray | None = None) -> TokenStream:
        """Replace each id by ``new_ids[id]``, dropping the tokens for which that is -1.

        The new ids go to `out`, which may be the old ones.
        """
        ids = np.empty(len(self.ids), np.int32) if out is None else out
        result = TokenStream(ids, np.zeros_like(self.offsets))
        _renumber(*self, new_ids, *result)
        return TokenStream(result.ids[: result.offsets[-1]], result.offsets)

    def frequencies(self, n_words: int) -> np.ndarray:
        """Return two rows: how often each word occurs, and in how many documents."""
        table = np.zeros((n_words, 3), np.int64)
        _count_words(*self, table)
        return table.T[:2].copy()

    def term_counts(self, n_words: int) -> sparse.csr_matrix:
        """Return the documents × words matrix of counts."""
        return self.word_counts(n_words).T.tocsr()

    def word_counts(self, n_words: int) -> sparse.csr_matrix:
        """Return the words × documents matrix of counts."""
        shape = (len(self.offsets) - 1, n_words)
        ones = np.ones(len(self.ids), np.int64)
        # A transposition sorts by word in linear time, after which repeats are neighbours.
        by_word = sparse.csr_matrix((ones, self.ids, self.offsets), shape).tocsc()
        by_word.sum_duplicates()
        return by_word.T


class Batch(NamedTuple):
    """Tokenized documents, whose ids point into their own list of words.

    No vocabulary is applied yet, so a batch can be matched, by word, to any vocabulary or vectors.
    """

    stream: TokenStream
    words: Sequence[str]
    #: Whether every document came as a list of tokens, which is not spelled as text is.
    listed: bool = False

    def known(self, vocabulary: Mapping[str, int]) -> TokenStream:
        """Return the tokens that are in `vocabulary`, under its ids."""
        return self.stream.renumber(places_in(vocabulary, self.words))

    def in_order(self, vocabulary: Mapping[str, int]) -> Batch:
        """Use this batch up, for one with the words of `vocabulary` first, as `places_in` likes."""
        ids = look_up(self.words, vocabulary)
        others = list(compress(self.words, (unknown := ids < 0).tolist()))
        ids[unknown] = len(vocabulary) + np.arange(len(others))
        return Batch(
            self.stream.renumber(ids, out=self.stream.ids), [*vocabulary, *others], self.listed
        )

    def respell(self, changes: Mapping[int, str], in_place: bool = False) -> Batch:
        """Change the words at some places. Equal ones merge, and an empty one is dropped."""
        if not changes:
            return self
        words, wanted = list(self.words), set(changes.values())
        for place, word in changes.items():
            words[place] = word
        first_places = {"": -1}
        same = np.arange(len(words))
        for place in compress(count(), map(wanted.__contains__, words)):
            same[place] = first_places.setdefault(words[place], place)
        kept = same == np.arange(len(words))
        if kept.all():
            return self._replace(words=words)
        new_ids = np.append(np.cumsum(kept) - 1, -1)[same].astype(np.int32)
        stream = self.stream.renumber(new_ids, self.stream.ids if in_place else None)
        return Batch(stream, list(compress(words, kept.tolist())), self.listed)


def look_up(words: Sequence[str], vocabulary: Mapping[str, int]) -> np.ndarray:
    """Return each word's id in `vocabulary`, or -1."""
    ids = np.fromiter(map(vocabulary.get, words, repeat(-1)), np.int32, len(words))
    return _checked(ids, vocabulary)


def places_in(vocabulary: Mapping[str, int], distinct: Sequence[str]) -> np.ndarray:
    """Return `look_up` of `distinct` words, without hashing if they begin with `vocabulary`."""
    n_others = len(distinct) - len(vocabulary)
    if n_others < 0 or not all(map(is_, distinct, vocabulary, strict=False)):
        return look_up(distinct, vocabulary)
    ids = np.fromiter(vocabulary.values(), np.int32, len(vocabulary))
    return _checked(np.r_[ids, np.full(n_others, -1, np.int32)], vocabulary)


def _checked(ids: np.ndarray, vocabulary: Mapping[str, int]) -> np.ndarray:
    if ids.max(initial=-1) >= len(vocabulary):  # Kernels index with these unchecked.
        raise ValueError("A vocabulary was edited and has an index past its end. Fit again.")
    return ids


def offsets_of(lengths: Any) -> np.ndarray:
    """Return where each of several consecutive runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


class Numbering:
    """Gives each new word the next id."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.ids: dict[str, int] = defaultdict(count().__next__)
        self.add(words)

    def add(self, words: Iterable[str]) -> np.ndarray:
        """Return the id of each word."""
        return np.fromiter(map(self.ids.__getitem__, words), np.int32)


def join_streams(*streams: TokenStream) -> TokenStream:
    """Return the documents of all the streams, in order."""
    if len(streams) == 1:
        return streams[0]
    ids = np.concatenate([np.empty(0, np.int32), *(stream.ids for stream in streams)])
    lengths = np.concatenate([np.empty(0, np.int64), *(stream.lengths for stream in streams)])
    return TokenStream(ids, offsets_of(lengths))


def join_batches(batches: Iterable[Batch]) -> Batch:
    """Return the documents of all the batches, which are used up, over one list of words."""
    batches = iter(batches)
    first = next(batches, None) or Batch(join_streams(), [], listed=True)
    streams, numbering, listed = [first.stream], None, first.listed
    for batch in batches:
        numbering = numbering or Numbering(first.words)
        streams.append(batch.stream.renumber(numbering.add(batch.words), out=batch.stream.ids))
        listed &= batch.listed
    return Batch(join_streams(*streams), list(numbering.ids), listed) if numbering else first


@kernel
def _copy_documents(
    ids: np.ndarray, starts: np.ndarray, taken_ids: np.ndarray, taken_offsets: np.ndarray
) -> None:
    for document in range(len(starts)):
        shift = starts[document] - taken_offsets[document]
        for position in range(taken_offsets[document], taken_offsets[document + 1]):
            taken_ids[np.uint64(position)] = ids[np.uint64(position + shift)]


@kernel
def _renumber(
    ids: np.ndarray,
    offsets: np.ndarray,
    new_ids: np.ndarray,
    kept_ids: np.ndarray,
    kept_offsets: np.ndarray,
) -> None:
    kept = np.uint64(0)
    for document in range(len(offsets) - 1):
        for position in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            new_id = new_ids[np.uint32(ids[position])]
            kept_ids[kept] = new_id
            kept += np.uint64(new_id >= 0)
        kept_offsets[document + 1] = kept


@kernel
def _count_words(ids: np.ndarray, offsets: np.ndarray, table: np.ndarray) -> None:
    """Fill each word's row of `table`: tokens, documents, and the last document seen."""
    for document in range(1, len(offsets)):
        for position in range(np.uint64(offsets[document - 1]), np.uint64(offsets[document])):
            word = np.uint32(ids[position])
            table[word, 0] += 1
            table[word, 1] += table[word, 2] != document
            table[word, 2] = document
