"""Choosing the words that a vectorizer keeps, and their order."""

from collections.abc import Mapping, Sequence, Set
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._core.checks import check_words
from .stream import Batch, Numbering


class WordTally(NamedTuple):
    """Sums for each word: a row of tokens, a row of documents, and any further rows."""

    words: Sequence[str]
    table: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        """How often each word occurs."""
        return self.table[0]

    @property
    def document_counts(self) -> np.ndarray:
        """In how many documents each word occurs."""
        return self.table[1]

    @property
    def vocabulary(self) -> dict[str, int]:
        """Each word's place."""
        return index_words(self.words)

    def take(self, places: np.ndarray) -> WordTally:
        """Return the tally of the words at `places`."""
        return WordTally([self.words[place] for place in places.tolist()], self.table[:, places])

    def ranked(self, kept: np.ndarray) -> WordTally:
        """Return the `kept` words in vocabulary order: by falling count, ties alphabetically."""
        places = np.array(sorted(np.flatnonzero(kept).tolist(), key=self.words.__getitem__), int)
        return self.take(places[np.argsort(-self.counts[places], kind="stable")])


def index_words(words: Sequence[str]) -> dict[str, int]:
    """Return each word's place."""
    return dict(zip(words, range(len(words)), strict=True))


def tally_words(batch: Batch) -> WordTally:
    """Count the words of one batch."""
    return WordTally(batch.words, batch.stream.frequencies(len(batch.words)))


def add_tallies(first: WordTally, second: WordTally) -> WordTally:
    """Return the tally of two batches together. The words of `first` keep their places."""
    numbering = Numbering(first.words)
    places = numbering.add(second.words)
    totals = np.pad(first.table, ((0, 0), (0, len(numbering.ids) - len(first.words))))
    totals[:, places] += second.table
    return WordTally(list(numbering.ids), totals)


def automatic_min_count(n_tokens: int) -> int:
    """A small corpus needs every word; in a large one, rare words cost more than they tell."""
    return 1 if n_tokens < 10_000 else 2 if n_tokens < 300_000 else 3 if n_tokens < 3e6 else 5


def select_words(
    tally: WordTally,
    n_documents: int,
    *,
    min_count: int,
    min_df: float,
    max_df: float,
    max_features: int | None,
) -> Sequence[str]:
    """Return the words that pass the limits, in vocabulary order."""
    if not tally.counts.any():
        raise ValueError(
            "The vocabulary is empty: the documents hold no words. Check the documents, "
            "stop_words, and any tokenizer or token_pattern. If the words are long numbers or mail "
            "addresses, pass markup=False."
        )
    low, high = (df if isinstance(df, Integral) else df * n_documents for df in (min_df, max_df))
    limits = {
        f"Lower min_count={min_count}": tally.counts >= min_count,
        f"Lower min_df={min_df}": tally.document_counts >= low,
        f"Raise max_df={max_df}": tally.document_counts <= high,
    }
    kept = np.logical_and.reduce(list(limits.values()))
    if not kept.any():
        fixes = [fix for fix, passed in limits.items() if not passed[tally.counts > 0].all()]
        raise ValueError(f"The vocabulary is empty: every word was pruned. {'. '.join(fixes)}.")
    return tally.ranked(kept).words[:max_features]


def given_words(name: str, vocabulary: Any) -> Sequence[str]:
    """Return the words of a user's list, set or word → index mapping, in index order."""
    words = check_words(name, list(vocabulary) if isinstance(vocabulary, Set) else vocabulary)
    if not words:
        raise ValueError(f"{name} is empty. Give it at least one word.")
    if isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(words))):
            raise ValueError(f"The indices in {name} must be 0 to {len(words) - 1}, each once.")
        return sorted(words, key=vocabulary.__getitem__)
    return sorted(words) if isinstance(vocabulary, Set) else words
