"""The default tokenizer, compiled.

A word is a run of letters, digits and underscores, each with the combining marks that follow it.
A run in a script written without spaces is cut into overlapping pairs of such characters.
"""

import unicodedata
from functools import cache

import numpy as np

from ..._core.jit import kernel
from ..stream import offsets_of
from .numbering import PADDING, Numbered, number_spans
from .rules import TokenRule, spell

SEPARATOR, LETTER, UNSPACED, MARK = range(4)

#: Blocks whose letters are written without spaces between words.
UNSPACED_BLOCKS = (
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


@cache
def _character_kinds(ascii_only: bool) -> np.ndarray:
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
    return kinds


def scan(documents: list[str], lowercase: bool, rule: TokenRule) -> Numbered:
    """Tokenize `documents`."""
    encoded = [spell(text, lowercase, rule).encode("utf-8", "surrogatepass") for text in documents]
    bounds = offsets_of([len(document) + 1 for document in encoded])
    # A space ends each document.
    joined = b" ".join([*encoded, PADDING])
    del encoded
    text = np.frombuffer(joined, np.uint8)
    spans = np.empty((len(text) // 2, 2), np.uint32)
    offsets = np.zeros(len(bounds), np.int64)
    _find_tokens(text, bounds, _character_kinds(joined.isascii()), spans, offsets)
    return number_spans(joined, spans[: offsets[-1]], offsets)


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
            code, width = np.int64(text[np.uint64(position)]), 1
            if code >= 0x80:
                width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
                code &= 0x7F >> width
                for following in range(position + 1, position + width):
                    code = code << 6 | text[np.uint64(following)] & 0x3F
            kind = np.int64(kinds[np.uint64(code)])
            if (kind != run or kind == UNSPACED) and kind != MARK:
                if run != SEPARATOR and (kind != run or latest != start):
                    spans[np.uint64(n_tokens), 0] = start
                    spans[np.uint64(n_tokens), 1] = position
                    n_tokens += 1
                start = latest if kind == run else position
                latest, run = position, kind
            position += width
        offsets[document + 1] = n_tokens
