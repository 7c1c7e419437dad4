"""Matching a word to other spellings of it."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial

from ..text.batches import Batches
from ..text.stream import Batch
from ..text.tokenizing.rules import TextRules
from ..text.tokenizing.spelling import Spelling, spelling, spelling_of
from ..text.vocabulary import index_words

# Fuzzy matching is slow, and vocabularies list their frequent words first.
_FUZZY_CANDIDATES = 30_000
_LONGEST_SHOWN = 100


class WordIndex:
    """Finds words by what they are, or else by how they are spelled."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.rows = words, index_words(words)
        self._others: dict[Spelling, dict[str, str]] = {}

    def __reduce__(self) -> tuple[type, tuple[Sequence[str]]]:
        return WordIndex, (self.words,)

    def others(self, speller: Spelling) -> dict[str, str]:
        """Return, for each spelling, the first word that has it but is written otherwise."""
        if speller not in self._others:
            changes = reversed(speller.changes(self.words).items())
            self._others[speller] = {key: self.words[place] for place, key in changes if key}
        return self._others[speller]

    def find(self, word: str, speller: Spelling) -> str | None:
        """Return the word that is `word`, or is spelled like it."""
        if word in self.rows:
            return word
        spelled = speller(word)
        return spelled if spelled in self.rows else self.others(speller).get(spelled)


def match_words(batches: Batches, rules: TextRules, index: WordIndex) -> Batches:
    """Give tokens the spelling that they have in `index`, if its words are not spelled as text."""
    speller = spelling_of(rules)
    settings = (rules["ignore_case"], speller.strip_accents, speller.rule)
    if not index.others(spelling(*settings)):
        return batches
    return batches.apply(partial(_match_batch, index=index, settings=settings))


def _match_batch(batch: Batch, index: WordIndex, settings: tuple) -> Batch:
    exact, loose = spelling(False, *settings[1:]), spelling(*settings)
    found = (
        (place, index.find(word, exact) or index.find(word, loose))
        for place, word in enumerate(batch.words)
        if word not in index.rows
    )
    return batch.respell({place: word for place, word in found if word})


def compose(word: str) -> str:
    """Map the spellings of a word to one string, keeping its case."""
    return word if word.isascii() else spelling(False)(word)


def fold(word: str) -> str:
    """Map the spellings of a word, in any case, to one string."""
    return word.lower() if word.isascii() else compose(spelling(True)(word).casefold())


def unknown_word_error(word: object, words: Sequence[str]) -> Exception:
    """Build the error for `word`, with the nearest spellings among `words`."""
    if not isinstance(word, str):
        return TypeError(f"Expected a word (a str), got {word!r}. For a row, index `.matrix`.")
    return UnknownWordError(word, words)


class UnknownWordError(KeyError):
    """Finds the nearest spellings only when it is shown: that takes long, and most are caught."""

    def __init__(self, word: str, words: Sequence[str] = ()) -> None:
        super().__init__(word)
        self.words = words

    def __str__(self) -> str:
        (word,), words = self.args, self.words
        folded = fold(word[:_LONGEST_SHOWN])
        near = [known for known in words if fold(known) == folded][:3]
        near = near or get_close_matches(folded, words[:_FUZZY_CANDIDATES], cutoff=0.75)
        if near:
            hint = f"Did you mean {' or '.join(map(repr, near))}?"
        elif len(word.split(maxsplit=1)) > 1:
            hint = "Pass several words as a list."
        else:
            hint = "Test with `word in vectors`; a lower min_count keeps rarer words in training."
        shown = repr(word[:_LONGEST_SHOWN])
        return f"{shown} is not among the {len(words):,} words that have a vector. {hint}"
