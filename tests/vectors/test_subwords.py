"""Vectors from spelling, against the formula written plainly."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_wordspace import WordVectors
from sklearn_wordspace.vectors import subwords
from sklearn_wordspace.vectors.subwords import SubwordIndex

WORDS = ["the", "stolen", "card", "payment", "payments", "2024", "猫咪", "unplaced"]
VECTORS = WordVectors(WORDS, np.eye(8) * [1, 1, 1, 1, 1, 1, 1, 0], subwords=True)
strings = st.text("abcé", max_size=7)


def pieces(word):
    return [f" {word} "[at : at + n] for n in (3, 4, 5) for at in range(len(word) + 3 - n)]


def slips(word):
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    changed = {a + c + b[skip:] for a, b in cuts for c in [*"abcé", ""] for skip in (0, 1)}
    return changed | {a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1}


@given(st.lists(strings.filter(bool), min_size=1, max_size=12, unique=True), strings)
def test_likeness_is_the_cosine_of_pieces_or_that_of_a_typo(words, string):
    sharers = Counter(piece for word in words for piece in pieces(word))

    def weight(piece):
        return math.log((len(words) + 2) / (sharers[piece] + 1)) ** 2

    def likeness(rank, word):
        shared = sum(weight(piece) * pieces(word).count(piece) for piece in pieces(string))
        lengths = math.prod(sum(map(weight, pieces(one))) + 1e-6 for one in (word, string))
        cosine = min(shared / lengths**0.5, 1)
        typo = len(string) >= 4 and word in slips(string) and (1 - 1 / len(string)) * rank**-0.04
        return max(cosine * (cosine > subwords.LEAST_LIKENESS), typo)

    expected = [likeness(*pair) for pair in enumerate(words, 1)]
    (rows,), (found,) = SubwordIndex(words, np.ones(len(words), bool)).find([string])
    assert_allclose(found, sorted([*expected, 0, 0, 0, 0])[:-5:-1], atol=1e-3)
    assert_allclose(np.take(expected, rows)[found > 0], found[found > 0], atol=1e-3)


@pytest.mark.parametrize(
    ("string", "word"), [("stollen", "stolen"), ("crad", "card"), ("repayment", "payment")]
)
def test_an_unseen_word_is_near_those_spelled_like_it(string, word):
    assert VECTORS.most_similar(string)[0][0] == word
    assert string not in VECTORS
    assert_array_equal(VECTORS[["the", string]], [VECTORS["the"], VECTORS[string]])


@pytest.mark.parametrize(
    "string", ["qzxv", "", "2025", "猫狗", "unplacet", "stolen" * 200_000], ids=len
)
def test_a_string_like_no_word_stays_unknown(string):
    with pytest.raises(KeyError):
        VECTORS[string]


def test_subwords_survive_our_formats_and_exports_hold_the_known_words(tmp_path):
    for name in ("a.npz", "a.npz.gz", "a.vec"):
        VECTORS.save(tmp_path / name)
    for loaded in (
        pickle.loads(pickle.dumps(VECTORS)),
        skops.io.loads(skops.io.dumps(VECTORS), trusted=[f"{WordVectors.__module__}.WordVectors"]),
        WordVectors.load(tmp_path / "a.npz", mmap=True),
        WordVectors.load(tmp_path / "a.npz.gz"),
    ):
        assert_array_equal(loaded["stollen"], VECTORS["stollen"])
    exported = WordVectors.load(tmp_path / "a.vec")
    assert (exported.words, exported.subwords) == (VECTORS.words, False)
    exported.save(tmp_path / "b.npz")
    assert [np.load(tmp_path / f"{name}.npz")["wordspace_version"] for name in "ab"] == [2, 1]
