"""The training documents in passages, which are cut once for all that needs them."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ..documents.statistics import word_weights
from ..text.batches import Batches
from ..text.corpus import Corpus
from ..text.stream import Batch, TokenStream, join_streams, offsets_of
from ..text.vocabulary import index_words

# The tuned constants.
#: A longer document is judged passage by passage: it may well change its subject.
PASSAGE_LENGTH = 1000
#: A sample has at most about so many passages and tokens.
MOST_PASSAGES = 50_000
MOST_PASSAGE_TOKENS = 3_000_000


class Sample:
    """The sublinear tf-idf of some passages, which is in this process even on Dask."""

    def __init__(self, stream: TokenStream, n_words: int, idf: np.ndarray) -> None:
        self.by_word = stream.word_counts(n_words).astype(np.float32)
        #: In how many of them each word is.
        self.n_passages = np.diff(self.by_word.indptr)
        weights = np.repeat(idf.astype(np.float32), self.n_passages)
        self.by_word.data = (1 + np.log(self.by_word.data)) * weights
        self.by_passage = self.by_word.T.tocsr()

    def __len__(self) -> int:
        return self.by_word.shape[1]

    def scaled(self, scales: np.ndarray) -> sparse.csr_matrix:
        """Return words × passages, with each passage scaled."""
        cells = self.by_word
        data = cells.data * scales[cells.indices]
        return sparse.csr_matrix((data, cells.indices, cells.indptr), cells.shape)


class TrainingCorpus(Corpus):
    """The corpus of one fit. What it works out is let go with it."""

    @classmethod
    def of(cls, corpus: Corpus) -> TrainingCorpus:
        own = cls.__new__(cls)
        vars(own).update(vars(corpus))
        return own

    def over(self, words: Sequence[str]) -> TrainingCorpus:
        """Return the same documents with another vocabulary."""
        if tuple(words) == self.words:
            return self
        parts = (self.batches, index_words(words), self.window_settings, self.text_rules)
        return self.of(Corpus.from_batches(*parts, self.n_jobs))

    @cached_property
    def passages(self) -> Batches:
        """The known tokens in passages, where the corpus lives."""
        return self.batches.apply(partial(_cut, vocabulary=self.vocabulary))

    @cached_property
    def idf(self) -> np.ndarray:
        """Each word's inverse frequency among the passages."""
        table = self.passages.tally.table
        return word_weights(np.r_[table, table[:1]], len(self.passages), "tfidf")[:-1]

    @cached_property
    def sample(self) -> Sample:
        """All the passages, or of a large corpus some."""
        n_passages, n_tokens = len(self.passages), sum(self.passages.token_totals)
        share = 1 / max(n_passages / MOST_PASSAGES, n_tokens / MOST_PASSAGE_TOKENS, 1)
        stream = join_streams(*self.passages.gather(partial(_sample, share=share)))
        return Sample(stream, len(self.words), self.idf)


def _cut(batch: Batch, vocabulary: dict[str, int]) -> Batch:
    return Batch(batch.known(vocabulary).passages(PASSAGE_LENGTH), list(vocabulary))


def _sample(batch: Batch, share: float) -> TokenStream:
    """Return about a `share` of the passages, by their tokens, and so alike in any batch."""
    if share >= 1:
        return batch.stream
    keys = np.diff(offsets_of(batch.stream.ids)[batch.stream.offsets])
    # Multiples of an irrational number spread evenly.
    return batch.stream.take(keys * 0.6180339887 % 1 < share)
