"""Keeping out of a vocabulary what may belong to one person: rare words, and long numbers."""

import re

import numpy as np

from ..._core.jit import kernel
from ..stream import Batch, TokenStream
from ..tokenizing.fingerprints import NUMBER, word_codes

#: From so many documents on, a word must be in `PUBLIC_DOCUMENTS` of them.
PRIVATE_FROM = 50
PUBLIC_DOCUMENTS = 3
#: Numbers in a row that have so many digits together are a card, a phone, a date or an identifier.
IDENTIFIER_DIGITS = 7


#: In a table of each word's digits, a group such as 4c3d, which only carries an identifier on.
_GROUP = -1
_HEXADECIMAL = re.compile("[0-9a-fA-F]{4,}").fullmatch


def drop_identifiers(batch: Batch) -> Batch:
    """Drop the long numbers from text, whether or not they are written in groups."""
    if batch.listed:
        return batch
    numbers = np.flatnonzero(word_codes(batch.words) & NUMBER)
    digits = np.zeros(len(batch.words), np.int32)
    digits[numbers] = [_digits(batch.words[place]) for place in numbers.tolist()]
    kept = TokenStream(np.empty_like(batch.stream.ids), np.zeros_like(batch.stream.offsets))
    _drop_numbers(*batch.stream, digits, *kept)
    return batch._replace(stream=TokenStream(kept.ids[: kept.offsets[-1]], kept.offsets))


def _digits(number: str) -> int:
    if number.isdecimal():
        return len(number)
    if _HEXADECIMAL(number):
        return len(number) if len(number) >= IDENTIFIER_DIGITS else _GROUP
    return IDENTIFIER_DIGITS * (sum(map(str.isdecimal, number)) >= IDENTIFIER_DIGITS)


@kernel
def _drop_numbers(
    ids: np.ndarray,
    offsets: np.ndarray,
    digits: np.ndarray,
    kept_ids: np.ndarray,
    kept_offsets: np.ndarray,
) -> None:
    size = 0
    for document in range(len(offsets) - 1):
        n_digits, before_numbers = 0, size
        for position in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            word = np.uint32(ids[position])
            kept_ids[np.uint64(size)] = word
            size += 1
            if not digits[word] or (digits[word] == _GROUP and n_digits < IDENTIFIER_DIGITS):
                n_digits, before_numbers = 0, size
                continue
            n_digits += max(digits[word], 0)
            size = before_numbers if n_digits >= IDENTIFIER_DIGITS else size
        kept_offsets[document + 1] = size
