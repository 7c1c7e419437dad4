import copy
import pickle

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_wordspace.vectors import neighbours
from sklearn_wordspace.vectors.word_vectors import WordVectors


def assert_same_neighbours(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert_allclose([cos for _, cos in found], [cos for _, cos in expected], atol=1e-5)


def test_lookup(vectors):
    assert_array_equal(vectors["w2"], vectors.matrix[2])
    assert_array_equal(vectors[np.array(["w2", "w0"])], vectors.matrix[[2, 0]])
    assert vectors[[]].shape == (0, 6)
    assert "猫" in vectors and "dog" not in vectors and [] not in vectors
    assert tuple(vectors) == vectors.words and len(vectors) == 300
    assert ".most_similar('w0')" in repr(vectors)
    with pytest.raises(TypeError, match="matrix"):
        vectors[0]


@pytest.mark.parametrize(
    ("word", "hint"),
    [("CAFÉ", "'café'"), ("caféé", "'café'"), ("dog eat", "a list")],
)
def test_unknown_word_gets_a_hint(vectors, word, hint):
    with pytest.raises(KeyError, match=hint):
        vectors.most_similar(word)


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        ("ab", [[1], [2]], "a list"),
        ({"a", "b"}, [[1], [2]], "a list"),
        (["a", None], [[1], [2]], r"words\[1\]"),
        (["a", "a"], [[1], [2]], "distinct"),
        (["a", "b"], [[1]], "one row for each"),
        (["a", "b"], [1, 2], "one row for each"),
        (["a"], [[]], "one column"),
        (["a"], [[1j]], "real numbers"),
        (["a", "b"], [[1], [np.nan]], "'b'"),
        (["a", "b"], [[1], [-1e39]], "'b'"),
    ],
)
def test_bad_arguments_are_refused(words, matrix, message):
    with pytest.raises((TypeError, ValueError), match=message):
        WordVectors(words, matrix)


@pytest.mark.parametrize(
    ("given", "asked"),
    [("café", "cafe\u0301"), ("\u09b9\u09df", "\u09b9\u09af\u09bc"), ("ﬁlter", "fil\ufeffter")],
)
def test_a_word_is_found_in_any_spelling_and_its_own_comes_first(given, asked):
    for first, second in ((given, asked), (asked, given)):
        vectors = WordVectors([first, "b"], [[1, 0], [1, 0]])
        assert second in vectors and vectors.most_similar(second) == [("b", 1)]
        assert WordVectors([first, second], [[1], [2]])[second] == 2


def test_is_immutable_and_independent_of_the_callers_array():
    matrix = np.ones((1, 2), np.float32)
    frozen_view = matrix.view()
    frozen_view.flags.writeable = False
    both = WordVectors(["a"], matrix), WordVectors(["a"], frozen_view)
    matrix[:] = 5
    for vectors in both:
        assert vectors["a"].tolist() == [1, 1]
        assert not vectors.matrix.flags.writeable
        with pytest.raises(AttributeError, match="immutable"):
            vectors.words = ("b",)


def test_a_memory_map_is_not_copied(vectors, tmp_path):
    np.save(tmp_path / "m.npy", vectors.matrix)
    mapped = np.load(tmp_path / "m.npy", mmap_mode="r")
    assert np.shares_memory(WordVectors(vectors.words, mapped).matrix, mapped)


@pytest.mark.parametrize("way", ["pickle", "deepcopy", "joblib", "joblib-mmap", "skops"])
def test_survives_serialization(vectors, way, tmp_path):
    if way == "skops":
        skops = pytest.importorskip("skops.io")
        restored = skops.loads(skops.dumps(vectors), trusted=[WordVectors])
    elif way.startswith("joblib"):
        joblib.dump(vectors, tmp_path / "v")
        restored = joblib.load(tmp_path / "v", mmap_mode="r" if "mmap" in way else None)
    else:
        restored = (
            pickle.loads(pickle.dumps(vectors)) if way == "pickle" else copy.deepcopy(vectors)
        )
    assert restored.words == vectors.words and not restored.matrix.flags.writeable
    assert restored.most_similar("w1") == vectors.most_similar("w1")


def test_queries_leave_nothing_in_the_pickle():
    vectors = WordVectors(["a", "b"], np.eye(2))
    before = pickle.dumps(vectors)
    vectors.most_similar("a")
    assert pickle.dumps(vectors) == before


@pytest.mark.parametrize("topn", [1, 10, 1000])
def test_most_similar_matches_gensim(vectors, gensim, topn):
    queries = [
        ("w1", []),
        (["w1", "猫"], "w3"),
        ([], ["w3"]),
        (np.arange(6.0), []),
        ([np.arange(6.0), "w2"], [np.ones(6)]),
    ]
    for query, expected in zip(queries, gensim["neighbours"], strict=True):
        assert_same_neighbours(vectors.most_similar(*query, topn), expected[:topn])


def test_similarity_and_analogy_match_gensim(vectors, gensim):
    assert vectors.similarity("w1", "w2") == pytest.approx(gensim["similarity"], abs=1e-6)
    assert_same_neighbours(vectors.analogy("w1", "w2", "w3"), gensim["analogy"])


def test_batch_equals_a_loop_across_tiles(vectors, monkeypatch):
    expected = [vectors.most_similar(word, topn=3) for word in vectors]
    monkeypatch.setattr(neighbours, "_TILE_SIZE", 256 * 70)
    for found, single in zip(vectors.most_similar_batch(vectors, 3), expected, strict=True):
        assert_same_neighbours(found, single)
    assert vectors.most_similar_batch([]) == []


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sampled_from([-2, 0, 1, 4]), min_size=1, max_size=40), st.integers(1, 45))
def test_ties_go_to_the_earlier_word_and_zero_vectors_never_appear(values, topn):
    vectors = WordVectors(map(str, range(len(values))), np.array(values)[:, None])
    ranked = sorted((-np.sign(value), row) for row, value in enumerate(values) if value)
    expected = [(str(row), -sign) for sign, row in ranked[:topn]]
    assert vectors.most_similar(np.ones(1), topn=topn) == expected


def test_a_word_without_context_has_no_neighbours():
    vectors = WordVectors(["solo", "a", "b"], [[0, 0], [1e-30, 0], [-1e30, 0]])
    assert vectors.most_similar("solo") == []
    assert vectors.similarity("solo", "a") == 0
    assert_same_neighbours(vectors.most_similar("a"), [("b", -1)])


@pytest.mark.parametrize(
    ("query", "topn", "message"),
    [
        ([], 1, "empty"),
        (np.ones(5), 1, r"\(6,\)"),
        (np.full(6, np.nan), 1, "finite"),
        (3, 1, "words"),
        ("w1", 0, "topn"),
    ],
)
def test_bad_queries_are_refused(vectors, query, topn, message):
    with pytest.raises(ValueError, match=message):
        vectors.most_similar(query, topn=topn)
