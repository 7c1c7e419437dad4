"""The one spelling that all the ways of writing a word share."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, Literal

import numpy as np
from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from .rules import TOKEN_RULE, TextRules, TokenRule

_UNSEEN, _PLAIN, _SPECIAL = range(3)


class Spelling:
    """Spells text under a token rule. Get one from `spelling`, which keeps what it has learned."""

    def __init__(self, rule: TokenRule, lowercase: bool, strip_accents: str | None) -> None:
        self.rule, self.lowercase, self.strip_accents = rule, lowercase, strip_accents
        before = ((f"[{rule['ignored']}]", ""), *rule["before"])
        self._before, self._after = (
            [(re.compile(pattern), replacement) for pattern, replacement in pairs]
            for pairs in (before, rule["after"])
        )
        self._clitics = re.compile(rule["clitics"], re.MULTILINE)
        self._characters = np.zeros(0x110000, np.uint8)

    def __call__(self, text: str) -> str:
        """Return the spelling of a word or of any text."""
        for pattern, replacement in self._before:
            text = pattern.sub(replacement, text)
        if text.isascii():
            return text.lower() if self.lowercase else text
        spelled = _normalize(self.rule["normal_form"], text)
        if spelled.count(" ") > text.count(" "):  # Some single characters stand for several words.
            pieces = (_normalize(self.rule["normal_form"], piece) for piece in text.split(" "))
            spelled = " ".join(piece.replace(" ", "") for piece in pieces)
        spelled = spelled.lower() if self.lowercase else spelled
        for pattern, replacement in self._after:
            spelled = pattern.sub(replacement, spelled)
        return _normalize("NFC", self.without_accents(spelled))

    def without_accents(self, text: str) -> str:
        """Return `text` as `strip_accents` leaves it."""
        if self.strip_accents != "unicode":
            return strip_accents_ascii(text) if self.strip_accents else text
        if self.rule["accents"] is None:
            return strip_accents_unicode(text)
        bare = re.sub(self.rule["accents"], "", unicodedata.normalize("NFD", text))
        return unicodedata.normalize("NFC", bare)

    def changes(
        self, words: Sequence[str], trim: Literal["clitics", "blanks"] | None = None
    ) -> dict[int, str]:
        """Return the places and the spellings of the `words` that are not spelled as they are.

        The default tokenizer's words also lose their clitics, and a user's their outer blanks.
        """
        places = self._doubtful(words)
        doubtful = [words[place] for place in places]
        text = "\n".join(doubtful)
        if text.count("\n") >= len(doubtful):
            spelled = list(map(self, doubtful))
        else:  # All at once, a word to a line, is several times quicker.
            text = self._clitics.sub("", self(text)) if trim == "clitics" else self(text)
            spelled = text.split("\n")
        spelled = list(map(str.strip, spelled)) if trim == "blanks" else spelled
        return {
            at: new for at, old, new in zip(places, doubtful, spelled, strict=True) if new != old
        }

    def _doubtful(self, words: Sequence[str]) -> list[int]:
        """Return the places of the few words whose characters spelling may change."""
        codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<u4")
        kinds = self._characters.take(codes)
        if not kinds.all():
            unseen = np.flatnonzero(np.bincount(codes[kinds == _UNSEEN])).tolist()
            self._characters[unseen] = [self._kind(chr(code)) for code in unseen]
            kinds = self._characters.take(codes)
        special = np.flatnonzero(kinds == _SPECIAL)
        if not len(special):
            return []
        ends = np.fromiter(map(len, words), np.int64, len(words)).cumsum()
        return list(dict.fromkeys(ends.searchsorted(special, "right").tolist()))

    def _kind(self, character: str) -> int:
        """A character is plain if it stays as it is, whatever its neighbours."""
        code = ord(character)
        if unicodedata.category(character)[0] == "M":
            # Marks that stand in no order compose only within their own script's block.
            block = map(unicodedata.decomposition, map(chr, range(code - 128, code + 128)))
            composes = f"{code:04X}" in "".join(block)
            inert = unicodedata.combining(character) in (0, 9) and not composes
        elif character.isascii():
            inert = character not in "'`\"" and not character.isspace()
        else:
            # Hangul's jamo and one vowel of Kirat Rai are letters that compose.
            composes = 0x1100 <= code <= 0x11FF or code == 0x16D67
            inert = character.isalnum() and character != "ʼ" and not composes
        return _PLAIN if inert and self(character) == character else _SPECIAL


def _normalize(form: Any, text: str) -> str:
    """Go by lines, since one character that needs work slows down all of its string."""
    return "\n".join(map(partial(unicodedata.normalize, form), text.split("\n")))


def spelling(
    lowercase: bool, strip_accents: str | None = None, rule: TokenRule = TOKEN_RULE
) -> Spelling:
    """Return the speller for these settings."""
    return _spelling(lowercase, strip_accents, tuple(rule.items()))


@lru_cache(16)
def _spelling(lowercase: bool, strip_accents: str | None, rule: Any) -> Spelling:
    return Spelling(TokenRule(rule), lowercase, strip_accents)  # type: ignore[misc]


def spelling_of(rules: TextRules) -> Spelling:
    """Return the speller for a vectorizer's rules, less what the user's own functions do."""
    strip = rules["strip_accents"]
    if rules["preprocessor"] or callable(strip):  # What they return keeps its case and accents.
        return spelling(False, None, rules["token_rule"])
    return spelling(rules["lowercase"], strip, rules["token_rule"])
