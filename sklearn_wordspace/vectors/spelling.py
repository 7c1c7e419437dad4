"""Matching a word to other spellings of it."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from ..text.tokenizing.rules import TOKEN_RULE, spell

# Fuzzy matching is slow, and vocabularies list their frequent words first.
_FUZZY_CANDIDATES = 30_000


def compose(word: str) -> str:
    """Map the spellings of a word to one string, keeping its case."""
    return spell(word, False, TOKEN_RULE)


def fold(word: str) -> str:
    """Map the spellings of a word that differ only in case or normal form to one string."""
    return compose(unicodedata.normalize("NFD", word).casefold())


def unknown_word_error(word: object, words: Sequence[str]) -> Exception:
    """Build the error for `word`, with the nearest spellings among `words`."""
    if not isinstance(word, str):
        return TypeError(f"Expected a word (a str), got {word!r}. For a row, index `.matrix`.")
    folded = fold(word)
    near = [known for known in words if fold(known) == folded][:3]
    near = near or get_close_matches(folded, words[:_FUZZY_CANDIDATES], cutoff=0.75)
    if near:
        hint = f"Did you mean {' or '.join(map(repr, near))}?"
    elif len(word.split()) > 1:
        hint = "Pass several words as a list."
    else:
        hint = "Test with `word in vectors`; a lower min_count keeps rarer words in training."
    return KeyError(f"{word!r} is not among the {len(words):,} words that have a vector. {hint}")
