"""Giving tokens their ids while they are still UTF-8, in a compiled hash table.

Chunks share most of their words. Numbering or merging them as Python strings would hold the GIL
for longer than all the rest of tokenizing takes.
"""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..._core.jit import helper, kernel
from ..._core.threads import thread_map
from ..stream import Batch, TokenStream, offsets_of

#: Ends a text, so that its last token can be read eight bytes at a time.
PADDING = bytes(8)
#: Ends a word. UTF-8 never uses this byte.
_END = 0xFF


class Numbered(NamedTuple):
    """A batch whose words are still bytes, each followed by an end mark."""

    stream: TokenStream
    spellings: bytes


def number_spans(text: bytes, spans: np.ndarray, offsets: np.ndarray) -> Numbered:
    """Number the tokens of padded `text`, given the first and the end byte of each."""
    eights = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    ids = np.empty(len(spans), np.int32)
    # Overlapping pairs repeat each byte at most twice, and every word has an end mark.
    spellings = np.empty(3 * len(text), np.uint8)
    most = 1 << len(spans).bit_length()
    capacity, size = min(most, max(1 << 16, most >> 3)), -1
    while size < 0:
        slots = np.zeros(4 * capacity, np.uint32)
        entries = np.empty((capacity, 2), np.uint64)
        size = _number_tokens(eights, spans, slots, entries, ids, spellings)
        capacity *= 4
    return Numbered(TokenStream(ids, offsets), spellings[:size].tobytes())


def _number_marked(marked: bytes, offsets: np.ndarray) -> Numbered:
    ends = np.flatnonzero(np.frombuffer(marked, np.uint8) == _END)
    spans = np.empty((len(ends), 2), np.uint32)
    spans[:1, 0], spans[1:, 0], spans[:, 1] = 0, ends[:-1] + 1, ends
    return number_spans(marked + PADDING, spans, offsets)


def number_lists(documents: list[Any]) -> Numbered:
    """Number the tokens in lists of strings; a TypeError if any is not a string."""
    offsets, end = offsets_of([len(tokens) for tokens in documents]), bytes([_END])
    text = "\0".join([*map("\0".join, filter(None, documents)), ""])
    if text.count("\0") == offsets[-1]:
        return _number_marked(_encode(text).replace(b"\0", end), offsets)
    return _number_marked(end.join([*map(_encode, chain(*documents)), b""]), offsets)


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def join_numbered(chunks: list[Numbered], n_jobs: int | None) -> Batch:
    """Return the documents of all the chunks over one list of words."""
    stream, spellings = chunks[0]
    if len(chunks) > 1:
        firsts = offsets_of([chunk.spellings.count(_END) for chunk in chunks])
        words, spellings = _number_marked(b"".join(chunk.spellings for chunk in chunks), firsts)
        offsets = offsets_of(np.concatenate([chunk.stream.lengths for chunk in chunks]))
        stream = TokenStream(np.empty(offsets[-1], np.int32), offsets)
        parts = np.split(stream.ids, np.cumsum([len(chunk.stream.ids) for chunk in chunks]))

        def renumber(number: int) -> None:
            chunks[number].stream.renumber(words.ids[firsts[number] :], out=parts[number])

        list(thread_map(renumber, range(len(chunks)), n_jobs))
    end = bytes([_END])
    if b"\0" in spellings:
        return Batch(stream, list(map(_decode, spellings.split(end)[:-1])))
    return Batch(stream, _decode(spellings.replace(end, b"\0")).split("\0")[:-1])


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
    """Number the tokens with a hash table, and spell out each new one, with its end mark.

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
            spellings[size + length] = _END
            size += int(length) + 1
        ids[token] = slots[slot] - 1
    return size
