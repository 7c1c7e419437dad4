"""Telling which words are forms of one word, without knowing the language.

Two endings are inflections if the vocabulary has many stems with both, as with "" and "s". The
same goes for beginnings in scripts without capitals, where Arabic and Hebrew attach "and" or "the".
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ...text.stream import Numbering

#: Two affixes are surely inflections if this share of the stems with the rarer one has the other
#: too, and if that is so many stems. With half the share, they may be.
PRODUCTIVE = 0.2
SURE_STEMS = 5
_LONGEST_AFFIX, _LEAST_STEM = 3, 3


def related_forms(words: Sequence[str]) -> np.ndarray:
    """Return a row for each two words that may be forms of one: their places, and if it is sure."""
    lengths = np.fromiter(map(len, words), int, len(words))
    # A Korean syllable has two letters or three.
    least = np.array([1 if "가" <= word <= "힤" else _LEAST_STEM for word in words], int)
    owners, sizes = np.nonzero((lengths - least)[:, None].clip(0) >= np.arange(_LONGEST_AFFIX + 1))
    found = [_alternating(words, owners, lengths[owners] - sizes)]
    caseless = np.array([not has_case(word) for word in words], bool)
    kept = caseless[owners] & (lengths[owners] - sizes >= _LEAST_STEM)
    if kept.any():
        backwards = [word[::-1] for word in words]
        found.append(_alternating(backwards, owners[kept], (lengths[owners] - sizes)[kept]))
    return np.concatenate(found)


def commonest_forms(pairs: np.ndarray, n_words: int) -> np.ndarray:
    """Return for each word the earliest that it is paired with, or itself."""
    heads = list(range(n_words))
    # A form has no forms of its own, or chains would lead to unrelated words.
    for head, form in sorted(pairs.tolist()):
        if heads[head] == head and heads[form] == form:
            heads[form] = head
    return np.array(heads)


def has_case(word: str) -> bool:
    """Tell whether a word's script has capitals."""
    return word.lower() != word.upper()


def _alternating(words: Sequence[str], owners: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the related pairs, given each way to cut a word into a stem and an ending."""
    cuts, endings = list(zip(owners.tolist(), ends.tolist(), strict=True)), Numbering([""])
    stem_of = Numbering().add([words[at][:end] for at, end in cuts])
    ending_of = endings.add([words[at][end:] for at, end in cuts]).astype(np.int64)
    shape = (len(cuts), len(cuts) + 1)
    stems = sparse.csr_matrix((np.ones(len(cuts)), stem_of, np.arange(len(cuts) + 1)), shape)
    pairs = np.transpose(sparse.triu(stems @ stems.T, 1).nonzero())
    # The stem is all that the two share: "police" and "policy" do not go by "spice" and "spicy".
    initials = np.array([ord(ending[0]) if ending else -1 for ending in endings.ids])
    pairs = pairs[np.ptp(initials[ending_of[pairs]], axis=1) > 0]
    both = np.sort(ending_of[pairs], axis=1)
    _, kinds, counts = np.unique(both @ [len(initials), 1], return_inverse=True, return_counts=True)
    n_stems, stem_lengths, only_adds = counts[kinds], ends[pairs[:, 0]], both[:, 0] == 0
    shares = n_stems / np.bincount(ending_of)[both].min(axis=1)
    cased = np.array(list(map(has_case, words)), bool)[owners[pairs[:, 0]]]
    sure = (shares >= PRODUCTIVE) & (n_stems >= SURE_STEMS)
    # A word that only adds to another needs no second example.
    likely = (shares >= PRODUCTIVE / 2) & ((n_stems > 1) | only_adds) | only_adds & ~cased
    # Many words start with "car", so a stem as short as that takes only the commonest endings.
    is_safe = ~cased | (stem_lengths > _LEAST_STEM) | (n_stems == counts.max(initial=0))
    return np.c_[owners[pairs], sure][is_safe & (sure | likely & (stem_lengths > 1))]
