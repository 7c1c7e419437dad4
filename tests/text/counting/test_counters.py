import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_wordspace import CooccurrenceVectorizer, Corpus, GloVeEmbedder
from sklearn_wordspace._core import memory
from sklearn_wordspace.text.counting import counters
from tests.samples import THREE_SENTENCES, corpora, plain_counts


def corpus_of(documents, **settings):
    return CooccurrenceVectorizer(**settings).fit_transform(documents)


def cell(corpus, first, second):
    return corpus.cooccurrence[corpus.words.index(first), corpus.words.index(second)]


@pytest.mark.parametrize("direction", ["both", "left", "right"])
@pytest.mark.parametrize("weighting", ["uniform", "harmonic", "given"])
@given(documents=corpora, window=st.integers(1, 5), unused=st.sampled_from([0, 5000]))
def test_counts_follow_the_formula(documents, window, unused, direction, weighting):
    weights = {"uniform": [1] * 5, "harmonic": 1 / np.arange(1, 6), "given": [2, 0, 0.5, 3, 0]}
    # Unused words make the others rare ones, which the kernel collects in another way.
    words = [*"abc", *map(str, range(unused)), *"def"]
    corpus = corpus_of(
        documents,
        window=window,
        direction=direction,
        window_weighting=weights["given"][:window] if weighting == "given" else weighting,
        vocabulary=words,
    )

    def weight(offset):
        side = "left" if offset < 0 else "right"
        return weights[weighting][abs(offset) - 1] * (direction in (side, "both"))

    expected, used = plain_counts(documents, list("abcdef"), window, weight), [0, 1, 2, -3, -2, -1]
    assert_allclose(corpus.cooccurrence[used][:, used].toarray(), expected)
    assert corpus.cooccurrence.nnz == np.count_nonzero(expected)
    assert corpus.cooccurrence.has_canonical_format


@pytest.mark.parametrize("window", ["document", 10**30])
@given(documents=corpora)
def test_the_widest_windows_count_whole_documents(documents, window):
    corpus = corpus_of(documents, window=window)
    assert_array_equal(corpus.cooccurrence.toarray(), plain_counts(documents, corpus.words, 99))


def test_three_sentences():
    corpus = corpus_of(THREE_SENTENCES, window=1)
    pairs = [("like", "i"), ("like", "deep"), ("like", "nlp"), ("learning", "i")]
    assert [cell(corpus, *pair) for pair in pairs] == [2, 1, 1, 0]
    assert corpus.words == ("i", "like", "deep", "enjoy", "flying", "learning", "nlp")


def test_a_word_beside_itself_counts_from_both_sides():
    corpus = corpus_of(["a b a"], window=2, window_weighting="harmonic")
    assert (cell(corpus, "a", "a"), cell(corpus, "a", "b")) == (1, 2)


def test_windows_stay_inside_a_document_and_fill_both_triangles():
    corpus = corpus_of(["a b", "c d"])
    assert (cell(corpus, "b", "c"), cell(corpus, "a", "b"), cell(corpus, "b", "a")) == (0, 1, 1)


def test_a_huge_document_is_not_cut():
    corpus = corpus_of(["x y " * 2_500_000 + "p q"], window=1, min_count=1)
    assert cell(corpus, "p", "q") == 1


def test_the_last_of_many_words_lands_in_its_cell():
    corpus = corpus_of([" ".join(f"w{i}" for i in range(70_000))], window=1, min_count=1)
    assert cell(corpus, "w69998", "w69999") == 1
    assert corpus.cooccurrence.nnz == 2 * 69_999


def test_counts_stay_exact_past_float32():
    n_tokens = 20_000_002
    corpus = Corpus(np.arange(n_tokens, dtype=np.int32) % 2, [0, n_tokens], ["a", "b"], window=1)
    assert cell(corpus, "a", "b") == 20_000_001


def test_the_matrix_is_the_same_in_any_pieces(monkeypatch, topical):
    whole = corpus_of(topical[0]).cooccurrence
    monkeypatch.setattr(counters, "_CELLS_PER_PIECE", 1000)
    monkeypatch.setattr(counters, "_LEAST_TOKENS_PER_PART", 100)
    assert (corpus_of(topical[0], n_jobs=3).cooccurrence != whole).nnz == 0


@pytest.mark.parametrize("use", [lambda corpus: corpus.cooccurrence, GloVeEmbedder(2).fit])
def test_cells_that_cannot_fit_are_refused_early(monkeypatch, use):
    ids = np.random.default_rng(0).integers(5000, size=400_000)
    corpus = Corpus(ids, [0, len(ids)], map(str, range(5000)))
    monkeypatch.setattr(memory, "available_bytes", lambda: 2e7)
    with pytest.raises(MemoryError, match=r"min_count.*max_features.*window.*Dask"):
        use(corpus)


def test_document_windows_are_sampled_at_a_linear_cost():
    ids = np.arange(20_000)
    corpus = Corpus(ids, [0, 10_000, 20_000], map(str, ids), window="document")
    cells = corpus.count_contexts().map_rows(lambda rows: rows).tocoo()
    assert cells.sum() == pytest.approx(20 * len(ids), rel=0.01)
    assert_array_equal(cells.row // 10_000, cells.col // 10_000)
    # Two uniform positions in a document lie a third of its length apart.
    assert abs(cells.row - cells.col).mean() == pytest.approx(10_000 / 3, rel=0.03)


def test_thinning_keeps_word2vecs_share_of_each_word():
    ids = np.repeat([0, 1, 2], [90_000, 9_990, 10])
    corpus = Corpus(ids, [0, len(ids)], ["a", "b", "c"])
    kept = corpus.count_contexts(context="document", subsample=0.01).map_rows(lambda r: r.toarray())
    ratio = 0.01 / np.array([0.9, 0.0999, 0.0001])
    assert_allclose(kept[:, 0], np.bincount(ids) * np.minimum(1, ratio**0.5 + ratio), rtol=0.04)
    assert corpus.word_counts.tolist() == [90_000, 9_990, 10]


def test_probability_ratio_follows_the_formula(topical):
    corpus = corpus_of(topical[0])
    counts = corpus.cooccurrence.toarray()
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    ratios = corpus.probability_ratio(corpus.words[0], corpus.words[1], corpus.words[2:5])
    assert_allclose(ratios, probabilities[0, 2:5] / probabilities[1, 2:5])
    with pytest.raises(KeyError, match="zzz"):
        corpus.probability_ratio("c0", "c1", ["zzz"])


def test_a_corpus_selects_rows_and_pickles_without_its_matrix():
    corpus = CooccurrenceVectorizer().fit(["a b c"]).transform(["a b", "", "c zzz c c"])
    size = len(pickle.dumps(corpus))
    assert corpus.cooccurrence.nnz == 3
    assert len(pickle.dumps(corpus)) == size
    assert corpus.coverage.tolist() == [1, 0, 0.75]
    for rows in ([2, 0], slice(1, None), np.array([True, False, True]), -1, []):
        picked = pickle.loads(pickle.dumps(corpus[rows])).term_counts.toarray()
        assert_array_equal(picked, np.atleast_2d(corpus.term_counts.toarray()[rows]))
    with pytest.raises(TypeError, match="Add an embedder"):
        np.asarray(corpus)
    with pytest.raises(AttributeError, match="immutable"):
        corpus.words = ("x",)


@pytest.mark.parametrize(
    ("ids", "offsets", "cause"),
    [
        ([0, 2], [0, 2], "token_ids"),
        ([-1, 0], [0, 2], "token_ids"),
        ([2**32, 0], [0, 2], "token_ids"),
        ([0.5, 0], [0, 2], "token_ids"),
        ([[0, 1]], [0, 2], "token_ids"),
        ([0, 1], [0, 3], "offsets"),
        ([0, 1], [1, 2], "offsets"),
        ([0, 1], np.array([0, 5, 2], np.uint64), "offsets"),
        ([0, 1], [], "offsets"),
    ],
)
def test_a_hand_made_corpus_is_checked(ids, offsets, cause):
    with pytest.raises(ValueError, match=cause):
        Corpus(ids, offsets, ["a", "b"])


def test_phrases_are_the_frequent_pairs_whose_npmi_passes():
    documents = [f"in new york w{i} in old w{i} town" for i in range(10)] + ["new", "york in"]
    vectorizer = CooccurrenceVectorizer(phrases=0.9)
    tokens = " ".join(documents).split()
    joint = 10 / len(tokens)
    npmi = np.log(joint / (11 / len(tokens)) ** 2) / -np.log(joint)
    assert 0.9 < npmi < 0.92
    corpus = vectorizer.fit_transform(documents)
    assert vectorizer.text_rules_["phrases"] == {"new": ["york"]}
    assert corpus.word_counts[corpus.words.index("new_york")] == 10
    later = vectorizer.transform(["New York, new zzz york", "new", "york"])
    assert [later.words[i] for i in later.token_ids] == ["new_york", "new", "york", "new", "york"]
    assert "new_york" not in corpus_of(documents, phrases=0.92).words


def test_an_edited_vocabulary_is_an_error_rather_than_a_crash():
    vectorizer = CooccurrenceVectorizer().fit(["a b"])
    vectorizer.vocabulary_["b"] = 10**6
    with pytest.raises(ValueError, match="past its end"):
        _ = vectorizer.transform(["a b"]).cooccurrence
