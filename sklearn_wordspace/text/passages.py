"""Cutting documents into sentences, or into passages of some number of words."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from icu4py.breakers import SentenceBreaker

from .stream import offsets_of
from .tokenizing.boilerplate import own_tokens
from .tokenizing.containers import read_chunks
from .tokenizing.rules import TextRules
from .tokenizing.scanner import UNSPACED_BLOCKS, without_markup
from .tokenizing.tokenizer import cut

#: A longer sentence is text without punctuation, and is cut into passages of `RUN_ON_WORDS`.
LONGEST_SENTENCE = 500
RUN_ON_WORDS = 30
_LONGEST_SCRAP = 20

_UNSPACED = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED_BLOCKS)
# Two characters of a script without spaces count as a word.
_WORDS = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+").finditer
# ICU takes a full stop before a small letter for an abbreviation's, but always breaks after "!".
_SLOPPY_END = re.compile(
    r"[.…;](?:(?<=;)|(?<=…)|(?<=\.\.\.)"
    r"|(?=\S| [^A-Z])(?<=[^\W\d]{3}.)(?<!www.)(?<!etc.)"
    r"(?=\s*[^\W\d_A-Z]|[A-Z][a-z])(?!(?:com|org|net)\b)"
    r"|(?<=\b[a-z]{2}.)(?<!vs.)(?<!eg.)(?<!ie.)(?<!mr.)(?<!dr.)(?<!st.)(?= [^\W\d_A-Z])"
    r"|(?<=\d.)(?= [a-z])|(?<=[A-Z]{4}.)(?=[A-Z]{2})(?!(?:COM|ORG|NET)\b)|(?<= .)(?=[a-z]{3}))"
)
#: HTML's tags that end a line.
_LINE_TAG = re.compile(r"<(?i:br ?/?|/(?:p|div|li|tr|h[1-6]))>")
# Thai ends a sentence, or a clause, with a space.
_THAI_END = re.compile("([\u0e01-\u0e5b]) (?<=[\u0e01-\u0e5b]{12} )(?=[\u0e01-\u0e5b]{12})")
_WRAPPED_LINE = re.compile(r"\n(?<=[^\n]{50}\n)(?=[a-zß-ÿа-я])")
_LINK = re.compile(r"(?:https?://|www\.)\S+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SAYS_SOMETHING = re.compile(r"[^\W\d_]").search


class Passages(NamedTuple):
    """Document ``d`` has ``texts[offsets[d] : offsets[d + 1]]``, which is never none."""

    texts: list[Any]
    offsets: np.ndarray

    @property
    def owners(self) -> np.ndarray:
        """The document of each passage."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def only(self, kept: np.ndarray) -> Passages:
        """Return some passages, and the first of each document that would have none."""
        kept = kept.copy()
        kept[self.offsets[:-1][np.diff(offsets_of(kept)[self.offsets]) == 0]] = True
        return Passages(list(compress(self.texts, kept.tolist())), offsets_of(kept)[self.offsets])


def cut_passages(documents: Any, unit: str | int, rules: TextRules) -> Passages:
    """Cut by the `unit`, "sentence" or a number of words, and leave out markup and boilerplate."""
    texts, counts = list[Any](), [np.empty(0, int)]
    for chunk, _ in read_chunks(documents):
        is_text = isinstance(chunk[0], str)
        if is_text and rules["markup"]:
            chunk = [_LINE_TAG.sub("\n\n", text) if "<" in text else text for text in chunk]
            chunk = without_markup(chunk, rules["markup"])
        if is_text and unit == "sentence":
            own = _sentences(chunk)
        else:
            own = _in_pieces(chunk, RUN_ON_WORDS if isinstance(unit, str) else unit)
        own = _without_boilerplate(own, rules)
        texts += own.texts
        counts.append(np.diff(own.offsets))
    return Passages(texts, offsets_of(np.concatenate(counts)))


def _sentences(documents: list[str]) -> Passages:
    text = "\r".join([*documents, ""])
    # Its own positions count UTF-16 units.
    ends = offsets_of(list(map(len, SentenceBreaker(_mended(text), "en@ss=standard"))))
    limits = offsets_of([len(document) + 1 for document in documents])
    bounds = np.union1d(ends, limits)
    texts = [text[start:end].strip() for start, end in pairwise(bounds.tolist())]
    # The number of a list's item, or a line of dashes, is no sentence.
    kept = np.diff(bounds) > _LONGEST_SCRAP
    kept[~kept] = [bool(_SAYS_SOMETHING(texts[at])) for at in np.flatnonzero(~kept).tolist()]
    found = Passages(texts, bounds.searchsorted(limits))
    found = found if kept.all() else found.only(kept)
    if np.diff(bounds).max() <= LONGEST_SENTENCE:
        return found
    pieces = [
        [one] if len(one) <= LONGEST_SENTENCE else list(_pieces(one, RUN_ON_WORDS))
        for one in found.texts
    ]
    offsets = offsets_of(list(map(len, pieces)))[found.offsets]
    return Passages([piece for own in pieces for piece in own], offsets)


def _mended(text: str) -> str:
    """Return a text of the same length, with the punctuation that ICU expects."""
    if "://" in text or "www." in text:
        text = _LINK.sub(lambda link: "X" * (len(link[0]) - 1) + link[0][-1], text)
    # A search for bytes is many times quicker than one for a range of characters.
    if b"\xed" in (encoded := text.encode("utf-8", "surrogatepass")):
        text = _SURROGATE.sub(" ", text)
    if b"\xe0\xb8" in encoded:
        text = _THAI_END.sub("\\1\n", text)
    return _SLOPPY_END.sub("!", _WRAPPED_LINE.sub(" ", text))


def _in_pieces(documents: Sequence[Any], n_words: int) -> Passages:
    pieces = [list(_pieces(document, n_words)) for document in documents]
    return Passages([piece for own in pieces for piece in own], offsets_of(list(map(len, pieces))))


def _pieces(document: Any, n_words: int) -> Iterator[Any]:
    """Yield equal parts of a string or a token list, of at most `n_words`."""
    is_text = isinstance(document, str)
    starts = [word.start() for word in _WORDS(document)] if is_text else range(len(document))
    n_pieces = max(-(-len(starts) // n_words), 1)
    cuts = [starts[len(starts) * piece // n_pieces] for piece in range(1, n_pieces)]
    for start, end in pairwise([0, *cuts, len(document)]):
        yield document[start:end].strip() if is_text else document[start:end]


def _without_boilerplate(passages: Passages, rules: TextRules) -> Passages:
    """Leave out those that are mostly boilerplate. It shows only in the whole documents."""
    if not len(rules["boilerplate"]):
        return passages
    batch = cut(passages.texts, rules)
    offsets = batch.stream.offsets
    whole = batch._replace(stream=batch.stream._replace(offsets=offsets[passages.offsets]))
    parts = own_tokens(whole, rules["boilerplate"])
    stays = [np.ones(len(part.ids), bool) if own is None else own for part, own in parts]
    n_own = np.diff(offsets_of(np.concatenate(stays))[offsets])
    return passages.only(2 * n_own >= np.diff(offsets))
