"""The default tokenizer, compiled.

A word is a run of letters, digits and underscores, each with the combining marks that follow it.
A run in a script written without spaces is cut into overlapping pairs of such characters.
Tokens come out as the text has them, but for ASCII's capitals, and are spelled afterwards.
"""

import re
import unicodedata
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ..._core.jit import helper, kernel, rarely
from ..stream import offsets_of
from .markup import Markup, blank_markup, decode_entities
from .numbering import PADDING, Numbered, number_spans
from .rules import TokenRule

# The kinds after MARK separate too, unless what stands around them makes them part of a word.
SEPARATOR, LETTER, UNSPACED, MARK, INSIDE, QUOTE, PLUS, SHARP, COLON, DOT = range(10)
_SYMBOLS = {QUOTE: '"', PLUS: "+＋", SHARP: "#＃", COLON: ":", DOT: "."}
_SPACE, _AT, _COLON, _DOT, _HYPHEN, _SLASH, _QUERY, _FRAGMENT, _W = b" @:.-/?#w"
_ENDS_A_LINK = tuple(b'"<>)]')

#: Blocks whose letters are written without spaces between words.
UNSPACED_BLOCKS: tuple[tuple[int, int], ...] = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x1950, 0x19DF),  # Tai Le, New Tai Lue
    (0x1A20, 0x1AAF),  # Tai Tham
    (0x1B00, 0x1B7F),  # Balinese
    (0x3000, 0x312F),  # iteration marks, Hiragana, Katakana, Bopomofo
    (0x31A0, 0x31FF),  # more Bopomofo and Katakana
    (0x3400, 0xA4CF),  # Han, Yi
    (0xA980, 0xA9FF),  # Javanese, more Myanmar
    (0xAA60, 0xAADF),  # more Myanmar, Tai Viet
    (0xF900, 0xFAFF),  # compatibility Han
    (0xFF66, 0xFF9F),  # half-width Katakana
    (0x1AFF0, 0x1B16F),  # historic Kana
    (0x20000, 0x3FFFF),  # rare Han
)
#: The zero-width non-joiner and joiner, which Persian and Indic scripts write inside words.
JOINERS = (0x200C, 0x200D)
#: Characters that are of another kind once they are spelled.
_COMPATIBLE = (
    (0xBC, 0xBE, SEPARATOR),  # fractions, which would turn 1½ into 11⁄2
    (0x2150, 0x215F, SEPARATOR),
    (0x24B6, 0x24E9, LETTER),  # circled letters
    (0x2F00, 0x2FD5, UNSPACED),  # Kangxi radicals, which PDFs give for Han
    (0x32D0, 0x32FE, UNSPACED),  # circled Katakana
    (0xFF3F, 0xFF3F, LETTER),  # the full-width underscore
    (0xFF9E, 0xFF9F, MARK),  # half-width voicing marks
    (0x1F130, 0x1F149, LETTER),  # squared letters
)
_UNSPACED = re.compile(f"[{''.join(f'{chr(a)}-{chr(b)}' for a, b in UNSPACED_BLOCKS)}]")


def is_unspaced(word: str) -> bool:
    """Tell whether a word starts in a script that is written without spaces."""
    return bool(_UNSPACED.match(word))


def are_unspaced(words: list[str]) -> np.ndarray:
    """Return `is_unspaced` of many words."""
    edges = (np.array(UNSPACED_BLOCKS) + np.array([0, 1])).ravel()
    return edges.searchsorted(np.array(words, "U1").view(np.uint32), "right") % 2 == 1


def count_words(text: str) -> float:
    """Return about how many words `text` has. Two characters without spaces count as one."""
    pieces = text.split()
    return sum(len(piece) / 2 if is_unspaced(piece[len(piece) // 2]) else 1 for piece in pieces)


@cache
def _character_kinds(ascii_only: bool, ignored: str, inside: str, symbols: bool) -> np.ndarray:
    """Return each code point's kind, by this Python's Unicode database."""
    kinds = np.zeros(0x110000, np.uint8)
    # The planes left out are unassigned or private.
    codes = np.r_[:128] if ascii_only else np.r_[:0x40000, 0xE0000:0xE1000]
    characters = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    categories = np.frombuffer("".join(map(unicodedata.category, characters)).encode(), "S2")
    major = categories.astype("S1")
    kinds[codes[(major == b"L") | (major == b"N")]] = LETTER
    kinds[codes[major == b"M"]] = MARK
    not_digits = codes[(major == b"L") | (categories == b"Nl")]
    for first, last in UNSPACED_BLOCKS:
        kinds[not_digits[(first <= not_digits) & (not_digits <= last)]] = UNSPACED
    kinds[ord("_")] = LETTER
    kinds[list(JOINERS)] = MARK
    kinds[list(map(ord, re.findall(f"[{ignored}]", characters)))] = MARK
    kinds[list(map(ord, inside))] = INSIDE
    if symbols:
        for kind, members in _SYMBOLS.items():
            kinds[list(map(ord, members))] = kind
        for first, last, kind in _COMPATIBLE:
            kinds[first : last + 1] = kind
    return kinds


def encode(documents: list[str], markup: Markup | None) -> tuple[bytes, np.ndarray]:
    """Return `documents` as padded UTF-8 in which a space ends each, and where each starts."""
    documents = decode_entities(documents) if markup else documents
    encoded = [text.encode("utf-8", "surrogatepass") for text in documents]
    bounds = offsets_of([len(document) + 1 for document in encoded])
    joined = b" ".join([*encoded, PADDING])
    return blank_markup(joined, bounds, markup) if markup else joined, bounds


def without_markup(documents: list[str], markup: Markup) -> list[str]:
    """Return `documents` with spaces in place of their markup."""
    joined, bounds = encode(documents, markup)
    return [
        joined[a : b - 1].decode("utf-8", "surrogatepass") for a, b in pairwise(bounds.tolist())
    ]


def scan(documents: list[str], lowercase: bool, rule: TokenRule, markup: Markup | None) -> Numbered:
    """Tokenize `documents`."""
    joined, bounds = encode(documents, markup)
    joined = joined.lower() if lowercase else joined
    text = np.frombuffer(joined, np.uint8)
    spans = np.empty((len(text) // 2, 2), np.uint32)
    offsets = np.zeros(len(bounds), np.int64)
    kinds = _character_kinds(joined.isascii(), rule["ignored"], rule["inside"], rule["symbols"])
    _find_tokens(text, bounds, kinds, spans, offsets)
    return number_spans(joined, spans[: offsets[-1]], offsets)


@helper
def _read(text: np.ndarray, position: Any) -> tuple[Any, Any]:
    """Return the code point at `position`, and where the next one starts."""
    code, width = np.int64(text[np.uint64(position)]), 1
    if code >= 0x80:
        width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0x7F >> width
        for following in range(position + 1, position + width):
            code = code << 6 | text[np.uint64(following)] & 0x3F
    return code, position + width


@rarely
def _word_end(text: np.ndarray, kinds: np.ndarray, start: int, position: int) -> int:
    """Return where a word ends whose letters stop at `position`, or -1 if it goes on."""
    code, second = _read(text, position)
    following, third = _read(text, second)
    kind, hebrew = kinds[code], position - start > 1 and 0xD6 <= text[position - 2] <= 0xD7
    if kind == PLUS and kinds[following] == PLUS:
        second, following = third, _read(text, third)[0]
    elif kind == PLUS or (kind == SHARP and _read(text, start)[1] != position):
        return position
    letter = kinds[following] == LETTER and not 0x30 <= following <= 0x39
    if kind in (PLUS, SHARP):
        return position if letter or 0x30 <= text[position - 1] <= 0x39 else second
    if kind == QUOTE:
        return -1 if hebrew and 0x5D0 <= following <= 0x5EA else position
    return -1 if letter else position


@rarely
def _link(text: np.ndarray, kinds: np.ndarray, position: int) -> tuple[int, int, int]:
    """Return the start and the end of the host of a link at `position`, and the link's end."""
    start = host_end = position
    in_host, in_path = True, False
    while True:
        code, following = _read(text, position)
        kind = kinds[code]
        if kind in (LETTER, MARK):
            host_end = following if in_host else host_end
        elif code <= _SPACE or code >= 0x7F or code in _ENDS_A_LINK:
            break
        elif in_path or code in (_SLASH, _QUERY, _FRAGMENT):
            in_host, in_path = False, True
        elif code == _AT:  # What came before was a user and a password.
            start, host_end, in_host = following, following, True
        elif code == _COLON:
            in_host = False
        elif in_host and not (code in (_DOT, _HYPHEN) and text[following] != _DOT):
            break
        position = following
    if host_end > start + 4 and _is_www(text, start):
        start += 4
    return start, host_end, position


@helper
def _is_www(text: np.ndarray, start: Any) -> bool:
    letters = (text[start] | 0x20, text[start + 1] | 0x20, text[start + 2] | 0x20)
    return letters == (_W, _W, _W) and text[start + 3] == _DOT


@kernel
def _find_tokens(
    text: np.ndarray, bounds: np.ndarray, kinds: np.ndarray, spans: np.ndarray, offsets: np.ndarray
) -> None:
    """Write the first and the end byte of each token of UTF-8 `text` into `spans`."""
    n_tokens = 0
    for document in range(len(bounds) - 1):
        position, end = bounds[document], bounds[document + 1]
        run = np.int64(SEPARATOR)
        # In an unspaced run, `start` and `latest` are where the last two characters begin.
        start = latest = position
        while position < end:
            byte = text[np.uint64(position)]
            # Most text is ASCII letters and separators, which are taken without a branch to guess.
            if (byte < 0x80) & (kinds[byte] * run <= LETTER) & (run != UNSPACED):
                letter = kinds[byte] == LETTER
                spans[np.uint64(n_tokens), 0] = start
                spans[np.uint64(n_tokens), 1] = position
                n_tokens += int(run > letter)
                start = start if run else position
                run = np.int64(letter)
                position += 1
                continue
            code, following = _read(text, position)
            kind = np.int64(kinds[np.uint64(code)])
            if (kind != run or kind == UNSPACED) and kind != MARK:
                stop = position
                if kind > MARK:
                    if run == LETTER and kind < COLON:
                        stop = _word_end(text, kinds, start, position)
                        if stop < 0:
                            position = following
                            continue
                        following = max(following, stop)
                    elif run == LETTER and kind == DOT:
                        if position == start + 3 and _is_www(text, start):
                            start, stop, following = _link(text, kinds, start)
                    elif run == LETTER and text[following] == text[following + 1] == _SLASH:
                        start, stop, following = _link(text, kinds, following + 2)
                    kind = np.int64(SEPARATOR)
                if run != SEPARATOR and (kind != run or latest != start) and stop > start:
                    spans[np.uint64(n_tokens), 0] = start
                    spans[np.uint64(n_tokens), 1] = stop
                    n_tokens += 1
                start = latest if kind == run else position
                latest, run = position, kind
            position = following
        offsets[document + 1] = n_tokens
