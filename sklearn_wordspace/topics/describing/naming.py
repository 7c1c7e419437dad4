"""From a cluster's distinctive words to keywords that read well, and to its name."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Any

import numpy as np

from ..._core.readable import excerpt
from ...text.stream import Batch
from ...text.tokenizing.scanner import is_unspaced
from .function_words import FUNCTION_WORDS

#: A keyword takes in its neighbour if that stands beside it at least this often.
PHRASE_SHARE = 0.4
#: The same for the next character of a script without spaces.
WORD_SHARE = 0.6
#: A phrase may end in a word that is not distinctive only if it has this share of that word's use.
EDGE_SHARE = 0.1
_MOST_WORDS, _MOST_PAIRS = 4, 7
_ABOVE_CHANCE = 2.5
_MOST_TOKENS = 200_000
_NAME_WIDTH = 40
#: Function words that can end a phrase, as in "top up".
_PARTICLES = ("up", "down", "out", "off", "in", "on", "over")
_LETTER = re.compile(r"[^\W\d_]").search


@lru_cache(1 << 14)
def says_something(word: str) -> bool:
    """Tell a word from punctuation, a number, a lone ASCII letter or a function word."""
    lone = len(word) == 1 and word.isascii()
    return bool(_LETTER(word)) and not lone and word.lower() not in FUNCTION_WORDS


class Phrasebook:
    """Finds the phrases in which words stand."""

    def __init__(
        self, batch: Batch, counts: np.ndarray, vocabulary: dict[str, int], known: Container[str]
    ) -> None:
        self.stream, self.words, self.counts = batch.stream, batch.words, counts
        self.vocabulary, self.known = vocabulary, known

    def keywords(self, rows: np.ndarray, ranked: Sequence[str], limit: int) -> tuple[str, ...]:
        """Return the first of the `ranked` words of some documents, each grown into its phrase."""
        step = 1 + self.stream.lengths[rows].sum() // _MOST_TOKENS
        part = self.stream.take(rows[::step])
        # -1 stands between documents, and at both ends.
        tokens = np.insert(part.ids, part.offsets, -1)
        found: list[str] = []
        covered: set[int] = set()
        distinctive = set(ranked)
        for word in filter(says_something, ranked):
            if len(found) == limit:
                break
            if (token := self.vocabulary[word]) in covered:
                continue
            phrase = self._grow(tokens, token, distinctive)
            keyword = self._spell(phrase)
            covered.update(phrase)
            if not any(_is_variant(keyword, other) for other in found):
                found.append(keyword)
        return tuple(found)

    def _grow(self, tokens: np.ndarray, token: int, distinctive: set[str]) -> list[int]:
        """Add the commonest neighbour while it is common enough, and end at words that matter."""
        starts, phrase, best = np.flatnonzero(tokens == token), [token], [token]
        paired = is_unspaced(self.words[token])
        least = max(3, (WORD_SHARE if paired else PHRASE_SHARE) * len(starts))
        while len(starts) >= least and len(phrase) < (_MOST_PAIRS if paired else _MOST_WORDS):
            options = []
            for offset in (len(phrase), -1):
                beside = tokens[starts + offset]
                for other, count in Counter(beside[beside >= 0].tolist()).most_common(1):
                    grown = [other, *phrase] if offset < 0 else [*phrase, other]
                    chance = len(starts) * np.count_nonzero(tokens == other) / len(tokens)
                    common = count >= max(least, _ABOVE_CHANCE * chance)
                    # Names are saved with a model, so they hold only its words.
                    usable = other not in phrase and self.words[other] in self.known
                    if common and usable and self._spell(grown):
                        fits = paired or self._can_end(other, count, distinctive)
                        options.append(
                            (fits, count, grown, starts[beside == other] + min(offset, 0))
                        )
            if not options:
                break
            _, count, phrase, starts = max(options, key=lambda option: option[:2])
            ends = {phrase[0], phrase[-1]} - set(best)
            if paired or all(self._can_end(end, count, distinctive) for end in ends):
                best = phrase
        return best

    def _can_end(self, token: int, count: int, distinctive: set[str]) -> bool:
        word, share = self.words[token], count / self.counts[token]
        if says_something(word):
            return share >= EDGE_SHARE or word in distinctive
        return share >= PHRASE_SHARE and word in _PARTICLES

    def _spell(self, phrase: list[int]) -> str:
        """Join words with spaces and pairs where they overlap; "" if they are not all of a kind."""
        text, *rest = words = [self.words[token] for token in phrase]
        if not any(map(is_unspaced, words)):
            return " ".join(words)
        for before, word in zip(words, rest, strict=False):
            shared = next((n for n in range(1, len(word)) if before.endswith(word[:n])), 0)
            if not shared:
                return ""
            text += word[shared:]
        return text


def _is_variant(keyword: str, other: str) -> bool:
    """Tell whether a keyword adds nothing to another: it is part of it, or an inflection."""
    stem = sum(takewhile(bool, map(eq, keyword, other)))
    inflected = stem >= 4 and len(keyword) - stem <= 3 and len(other) - stem <= 3
    return inflected or (is_unspaced(keyword) and keyword in other)


def _varied(keywords: Sequence[str]) -> list[str]:
    """Put last the single characters, and the keywords that repeat a word of an earlier one."""
    first: list[str] = []
    for keyword in keywords:
        used = {word for earlier in first for word in earlier.split() if says_something(word)}
        if len(keyword) > 1 and used.isdisjoint(keyword.split()):
            first.append(keyword)
    return first + [keyword for keyword in keywords if keyword not in first]


def name_clusters(
    labels: Iterable[Any],
    keywords: Iterable[Sequence[str]],
    kind: str = "Topic",
    given: Mapping[Any, str] | None = None,
) -> list[str]:
    """Name each cluster by its first keywords, unless a name is `given`. No two are alike."""
    given, names = given or {}, []
    taken = {frozenset(name.split(", ")) for name in given.values()}
    for label, words in zip(labels, keywords, strict=True):
        if label in given:
            names.append(given[label])
            continue
        words = [excerpt(word, _NAME_WIDTH) for word in _varied(words)]
        count = max((n for n in (2, 3) if len(", ".join(words[:n])) <= _NAME_WIDTH), default=1)
        # If the name is taken, its last keyword gives way to a later one, and then to the label.
        choices = [words[:count], *([*words[: max(count - 1, 1)], word] for word in words[count:])]
        parts = next((c for c in choices if c and frozenset(c) not in taken), None)
        parts = parts or [f"{words[0] if words else kind} {excerpt(str(label), _NAME_WIDTH)}"]
        while frozenset(parts) in taken:
            parts = [f"{parts[0]}'"]
        taken.add(frozenset(parts))
        names.append(", ".join(parts))
    return names
