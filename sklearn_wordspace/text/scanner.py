"""The default tokenizer, compiled.

A word is a run of letters, digits and underscores, each with the combining marks that follow it.
A run in a script written without spaces is cut into overlapping pairs of such characters.
"""

import unicodedata
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .._core.jit import helper, kernel
from .stream import Batch, TokenStream, join_streams, offsets_of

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


def compose(text: str) -> str:
    """Return the one spelling that all normal forms of `text` share, without soft hyphens."""
    return unicodedata.normalize("NFC", text.replace("\xad", ""))


def _encode(text: str, lowercase: bool) -> bytes:
    text = compose(text)
    return (compose(text.lower()) if lowercase else text).encode("utf-8", "surrogatepass")


class Scanned(NamedTuple):
    """A batch whose words are still UTF-8, each followed by a space.

    Chunks share most of their words, and merging them as Python strings would hold the GIL for
    longer than tokenizing takes.
    """

    stream: TokenStream
    spellings: bytes


def join_scanned(chunks: list[Scanned]) -> Batch:
    """Return the documents of all the chunks, over one list of words."""
    stream, spellings = chunks[0]
    if len(chunks) > 1:
        joined = b"".join([*(chunk.spellings for chunk in chunks), bytes(8)])
        ends = np.flatnonzero(np.frombuffer(joined, np.uint8) == ord(" "))
        spans = np.empty((len(ends), 2), np.uint32)
        spans[:1, 0], spans[1:, 0], spans[:, 1] = 0, ends[:-1] + 1, ends
        new_ids, spellings = _number(joined, spans)
        firsts = np.searchsorted(ends, offsets_of([len(chunk.spellings) for chunk in chunks]))
        for chunk, first in zip(chunks, firsts, strict=False):
            chunk.stream.renumber(new_ids[first:], in_place=True)
        stream = join_streams(*(chunk.stream for chunk in chunks))
    return Batch(stream, spellings.decode().split(" ")[:-1])


def scan(documents: list[str], lowercase: bool) -> Scanned:
    """Tokenize `documents`."""
    encoded = [
        (text.lower() if lowercase else text).encode()
        if text.isascii()
        else _encode(text, lowercase)
        for text in documents
    ]
    bounds = offsets_of([len(document) + 1 for document in encoded])
    # A space ends each document, and padding lets the last token be read eight bytes at a time.
    joined = b" ".join([*encoded, b" " * 8])
    del encoded
    text = np.frombuffer(joined, np.uint8)
    spans = np.empty((len(text) // 2, 2), np.uint32)
    offsets = np.zeros(len(bounds), np.int64)
    _find_tokens(text, bounds, _character_kinds(joined.isascii()), spans, offsets)
    ids, spellings = _number(joined, spans[: offsets[-1]])
    return Scanned(TokenStream(ids, offsets), spellings)


def _number(joined: bytes, spans: np.ndarray) -> tuple[np.ndarray, bytes]:
    """Return the id of the token at each span, and the distinct tokens spelled out by id."""
    eights = np.ndarray(len(joined) - 7, "<u8", joined, strides=(1,))
    ids = np.empty(len(spans), np.int32)
    # Overlapping pairs repeat each byte at most twice, and every word is followed by a space.
    spellings = np.empty(3 * len(joined), np.uint8)
    capacity, size = (
        min(1 << len(spans).bit_length(), max(1 << 16, 1 << len(spans).bit_length() >> 3)),
        -1,
    )
    while size < 0:
        slots = np.zeros(4 * capacity, np.uint32)
        entries = np.empty((capacity, 2), np.uint64)
        size = _number_tokens(eights, spans, slots, entries, ids, spellings)
        capacity *= 4
    return ids, spellings[:size].tobytes()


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


@helper
def _piece(eights: np.ndarray, start: Any, length: Any) -> np.uint64:
    """Return up to eight bytes of a token as one number."""
    spare = 64 - 8 * length if length < 8 else 0
    return eights[np.uint64(start)] << np.uint64(spare) >> np.uint64(spare)


@kernel
def _number_tokens(
    eights: np.ndarray,
    spans: np.ndarray,
    slots: np.ndarray,
    entries: np.ndarray,
    ids: np.ndarray,
    spellings: np.ndarray,
) -> int:
    """Number the tokens with a hash table, and spell out each new one, followed by a space.

    A slot holds an id plus one. A word's entry holds its hash, and its first start and its length.
    Returns the bytes spelled, or -1 if `entries` is too small.
    """
    mask, half = np.uint64(len(slots) - 1), np.uint64(32)
    n_words = size = 0
    for token in range(len(spans)):
        start = np.int64(spans[token, 0])
        length = np.int64(spans[token, 1]) - start
        code = np.uint64(0)
        for step in range(0, length, 8):
            code ^= _piece(eights, start + step, length - step)
            code = (code ^ (code >> half)) * np.uint64(0x9E3779B97F4A7C15)
        slot = (code >> half) & mask
        while slots[slot]:
            word = np.uint32(slots[slot] - 1)
            same = entries[word, 0] == code and np.uint32(entries[word, 1]) == length
            # The hash of one piece is one-to-one, so only longer tokens need comparing.
            if same and length > 8:
                first = np.int64(entries[word, 1] >> half)
                for step in range(0, length, 8):
                    rest = length - step
                    same &= _piece(eights, start + step, rest) == _piece(eights, first + step, rest)
            if same:
                break
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            if n_words == len(entries):
                return -1
            entries[n_words, 0] = code
            entries[n_words, 1] = start << 32 | length
            n_words += 1
            slots[slot] = n_words
            for step in range(length):
                spellings[size + step] = np.uint8(eights[start + step])
            spellings[size + length] = 32
            size += int(length) + 1
        ids[token] = slots[slot] - 1
    return size
