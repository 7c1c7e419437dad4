"""Showing the boilerplate that is dropped from some documents. A model holds none of its text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..stream import offsets_of
from ..tokenizing.boilerplate import own_tokens
from ..tokenizing.fingerprints import NUMBER, word_codes
from ..tokenizing.rules import TextRules
from ..tokenizing.scanner import without_markup
from ..tokenizing.tokenizer import cut

_MOST_DOCUMENTS = 2000
_MOST_PASSAGES = 5


class Dropped(NamedTuple):
    """A passage of boilerplate."""

    text: str
    #: The share of the documents that have it.
    share: float


def dropped_passages(
    documents: Sequence[Any], rules: TextRules
) -> tuple[float, tuple[Dropped, ...]]:
    """Return the share of the tokens that `rules` drop, and the commonest passages, in a sample."""
    if not len(rules["boilerplate"]):
        return 0.0, ()
    rows = np.sort(np.random.default_rng(0).permutation(len(documents))[:_MOST_DOCUMENTS])
    batch = cut(sample := [documents[row] for row in rows.tolist()], rules)
    ids, offsets = batch.stream
    parts = own_tokens(batch, rules["boilerplate"])
    gone = np.concatenate([np.zeros(len(p.ids), bool) if own is None else ~own for p, own in parts])
    is_word = (word_codes(batch.words) & NUMBER == 0)[ids]

    # A passage is known by its words. Its numbers vary.
    spans: dict[tuple[int, ...], dict[int, tuple[int, int]]] = defaultdict(dict)
    for row in np.flatnonzero(np.diff(offsets_of(gone)[offsets])).tolist():
        own = slice(offsets[row], offsets[row + 1])
        edges = np.flatnonzero(np.diff(gone[own], prepend=False, append=False))
        for start, end in edges.reshape(-1, 2).tolist():
            spans[tuple(ids[own][start:end][is_word[own][start:end]].tolist())][row] = start, end

    found: list[Dropped] = []
    for words, count in _without_variants(Counter({key: len(spans[key]) for key in spans})):
        row, (start, end) = next(iter(spans[words].items()))
        tokens = [batch.words[token] for token in ids[offsets[row] :][:end].tolist()]
        found.append(Dropped(_as_written(sample[row], tokens, start, rules), count / len(sample)))
    return float(gone.sum() / max(len(gone), 1)), tuple(found)


def _without_variants(counts: Counter[tuple[int, ...]]) -> list[tuple[tuple[int, ...], int]]:
    """Return the commonest passages. One that has nearly the words of another counts for that."""
    kept: Counter[tuple[int, ...]] = Counter()
    for words, count in counts.most_common():
        alike = (key for key in kept if len(set(key) ^ set(words)) <= len(key) / 4)
        if (key := next(alike, words)) in kept or len(kept) < _MOST_PASSAGES:
            kept[key] += count
    return kept.most_common()


def _as_written(document: Any, tokens: list[str], start: int, rules: TextRules) -> str:
    """Return the part of a document that holds `tokens[start:]`, given all those before it too."""
    if not isinstance(document, str):
        return " ".join(tokens[start:])
    text = without_markup([document], rules["markup"])[0] if rules["markup"] else document
    lowered, position, bounds = text.replace("İ", "i").lower(), 0, []
    for turn, token in enumerate(tokens):
        # A token that the text spells otherwise is passed over, rather than sought far ahead.
        if (at := lowered.find(token.lower(), position, position + 200)) >= 0:
            position = at + max(len(token) - 1, 1)  # Pairs of characters overlap.
            bounds += [at, at + len(token)] * (turn >= start)
    return " ".join((text[bounds[0] : bounds[-1]] if bounds else " ".join(tokens[start:])).split())
