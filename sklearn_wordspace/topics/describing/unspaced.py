"""Whole words for the scripts that the tokenizer cuts into overlapping pairs of characters."""

from itertools import compress
from unicodedata import category

import numpy as np
from icu4py.breakers import WordBreaker

from ...text.stream import Batch, Numbering, TokenStream, offsets_of
from ...text.tokenizing.scanner import are_unspaced


def whole_words(batch: Batch) -> Batch:
    """Join each run of pairs into its text again, and have ICU cut that into words.

    Unlike the documents themselves, the tokens are spelled alike and hold no boilerplate.
    """
    counts = np.bincount(batch.stream.ids, minlength=len(batch.words))
    words = list(compress(batch.words, (counts > 0).tolist()))
    if all(map(str.isascii, words)) or not (flags := are_unspaced(words)).any():
        return batch
    ids, offsets = (np.cumsum(counts > 0) - 1)[batch.stream.ids], batch.stream.offsets
    paired = flags[ids]
    places, own = np.flatnonzero(paired), ids[paired]

    seconds = [word[1:] if word.isalpha() else _after_first(word) for word in words]
    characters = Numbering()
    first_ids = characters.add(map(str.removesuffix, words, seconds, strict=True))
    overlaps = characters.add(seconds)[own[:-1]] == first_ids[own[1:]]
    goes_on = np.r_[False, overlaps & (np.diff(places) == 1)] & ~np.isin(places, offsets)
    pieces = np.array(seconds, object)[own]
    pieces[~goes_on] = "\n" + np.array(words, object)[own[~goes_on]]

    numbering = Numbering(["\n"])
    cut = numbering.add(WordBreaker("".join(pieces.tolist()), "und"))
    word_ids, spaced = np.zeros(len(words), np.int32), ~flags
    word_ids[spaced] = numbering.add(compress(words, spaced.tolist()))
    # The first pair of a run makes way for all of the run's words.
    sizes = np.where(paired, 0, 1)
    sizes[places[~goes_on]] = np.diff(np.r_[np.flatnonzero(cut == 0), len(cut)]) - 1
    new_ids = np.repeat(word_ids[ids], sizes)
    new_ids[np.repeat(paired, sizes)] = cut[cut > 0]
    return Batch(TokenStream(new_ids, offsets_of(sizes)[offsets]), list(numbering.ids))


def _after_first(pair: str) -> str:
    """Return what follows the first character and its marks."""
    rest = pair[1:]
    while rest and category(rest[0])[0] == "M":
        rest = rest[1:]
    return rest
