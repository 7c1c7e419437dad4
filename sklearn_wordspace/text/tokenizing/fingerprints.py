"""Hashes of words and documents that are the same in every batch, process and release.

Saved models hold hashes that are built on `word_codes`, so it must never change.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..._core.jit import helper, kernel
from ..._core.random import random_bits
from ..stream import Batch, TokenStream, offsets_of

#: The lowest bit of a word's code says that it is a number. All numbers can be read as this code.
NUMBER = np.uint64(1)
#: An odd multiplier, for hashing a sequence of codes as a polynomial.
BASE = np.uint64(0x9E3779B97F4A7C15)
#: A token that starts with a digit is a number, and so is one with this many, such as INC0012345.
_DIGITS_IN_A_CODE = 4
#: So is a hexadecimal one of this length that has any digit, such as a part of a UUID.
_LEAST_HEX = 4

#: The 16-bit values in a sketch. Each is equal for two documents with the chance that a run of
#: three tokens from either is in both.
SKETCH_SIZE = 16
#: In a document with fewer words, every token counts, numbers too.
_LEAST_WORDS = 10
_SALTS = np.arange(SKETCH_SIZE, dtype=np.uint32) * np.uint32(0x3C6EF372) + np.uint32(0x85EBCA6B)


@cache
def _digits(ascii_only: bool) -> np.ndarray:
    codes = range(128 if ascii_only else 0x10000)
    return np.array([unicodedata.decimal(chr(code), -1) >= 0 for code in codes])


def code_points(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the characters of all words, and where each word starts and the last one ends."""
    characters = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<u4")
    return characters, offsets_of(np.fromiter(map(len, words), np.int64, len(words)))


def word_codes(words: Sequence[str]) -> np.ndarray:
    """Return 64 bits for each word."""
    characters, bounds = code_points(words)
    codes = np.empty(len(words), np.uint64)
    _hash_words(characters, bounds, _digits(bool(characters.max(initial=0) < 128)), codes)
    return codes


class Coded(NamedTuple):
    """A batch with its words' codes in place of the words."""

    stream: TokenStream
    codes: np.ndarray


def coded(batch: Batch) -> Coded:
    """Hash the words of a batch."""
    return Coded(batch.stream, word_codes(batch.words))


class Fingerprints(NamedTuple):
    """What tells documents apart, with a row for each."""

    #: A hash of all its tokens, and 0 if it has none.
    exact: np.ndarray
    #: A hash for which the numbers in a longer document make no difference.
    loose: np.ndarray
    #: Values that are mostly equal for documents that are mostly equal.
    sketches: np.ndarray


def fingerprints(batch: Coded, sketched: bool) -> Fingerprints:
    """Return the documents' hashes, and their sketches if they are to be `sketched`."""
    n_documents, size = len(batch.stream.offsets) - 1, SKETCH_SIZE * sketched
    exact, loose = np.empty((2, n_documents), np.uint64)
    found = Fingerprints(exact, loose, np.empty((n_documents, size), np.uint16))
    _hash_documents(*batch.stream, batch.codes, _SALTS, np.empty(size, np.uint32), *found)
    return found


@helper
def with_letter(code: Any, letter: Any) -> np.uint64:
    """Return the hash of some letters and one more."""
    return ((code ^ (code >> np.uint64(32))) + np.uint64(letter + 1)) * BASE


@kernel
def _hash_words(
    characters: np.ndarray, bounds: np.ndarray, digits: np.ndarray, codes: np.ndarray
) -> None:
    for word in range(len(codes)):
        code, n_digits, hexadecimal = np.uint64(0), 0, bounds[word + 1] - bounds[word] >= _LEAST_HEX
        for position in range(bounds[word], bounds[word + 1]):
            character = characters[np.uint64(position)]
            code = with_letter(code, character)
            if character < len(digits) and digits[character]:
                n_digits += _DIGITS_IN_A_CODE if position == bounds[word] else 1
            else:
                hexadecimal &= 0x61 <= character | 0x20 <= 0x66
        number = np.uint64(n_digits >= (1 if hexadecimal else _DIGITS_IN_A_CODE))
        codes[word] = random_bits(code, 0) << NUMBER | number


@kernel
def _hash_documents(
    ids: np.ndarray,
    offsets: np.ndarray,
    codes: np.ndarray,
    salts: np.ndarray,
    least: np.ndarray,
    exact_hashes: np.ndarray,
    hashes: np.ndarray,
    sketches: np.ndarray,
) -> None:
    """A sketch is the least hash of any three tokens in a row, under each of several `salts`."""
    for document in range(len(hashes)):
        exact = loose = previous = earlier = np.uint64(0)
        n_words, length = 0, offsets[document + 1] - offsets[document]
        for k in range(len(least)):
            least[k] = 0xFFFFFFFF
        for position in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            code = codes[np.uint32(ids[position])]
            exact = (exact ^ (exact >> np.uint64(32))) * BASE + code
            if code & NUMBER:
                if previous == NUMBER:
                    continue
                code = NUMBER
            n_words += code != NUMBER
            loose = (loose ^ (loose >> np.uint64(32))) * BASE + code
            triple = np.uint32(
                (((earlier * BASE + previous) * BASE + code) * BASE) >> np.uint64(32)
            )
            earlier, previous = previous, code
            for k in range(len(least)):
                least[k] = min(least[k], np.uint32(triple * salts[k]))
        prose = n_words >= _LEAST_WORDS and 2 * n_words > length
        exact_hashes[document] = random_bits(exact, 0) if length else np.uint64(0)
        hashes[document] = random_bits(loose if prose else exact, 0)
        for k in range(len(least)):
            bits = random_bits(np.uint64(least[k]) if prose else exact, k)
            sketches[document, k] = np.uint16(bits)
