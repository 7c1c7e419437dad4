"""The one spelling rule, for text and for all that users give."""

import unicodedata
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    Corpus,
    GloVeEmbedder,
    PretrainedEmbedder,
    SVDEmbedder,
    WordVectors,
)
from sklearn_wordspace.text.tokenizing.spelling import spelling

BENGALI = "\u09b9\u09df"
tricky = st.sampled_from(
    "aiI \n'’\"אİΣé\u0301\u0307\u200c\u09c7\u09be\u09cd\u0e4dา\u1100\u1161가ｶﾞﷺ"
)
words = st.text(st.characters() | tricky | tricky, max_size=5)


@given(st.lists(words, max_size=6), st.booleans(), st.sampled_from([None, "unicode", "ascii"]))
def test_words_spelled_at_once_are_spelled_as_one_by_one(words, lowercase, strip):
    speller = spelling(lowercase, strip)
    changes = speller.changes(words)
    assert [changes.get(at, word) for at, word in enumerate(words)] == list(map(speller, words))


def test_no_pair_that_composes_is_overlooked():
    composed = [c for c in map(chr, range(0x30000)) if unicodedata.normalize("NFD", c) != c]
    pairs = [unicodedata.normalize("NFD", c) for c in composed]
    speller = spelling(False)
    changes = speller.changes(pairs)
    assert [changes.get(at, pair) for at, pair in enumerate(pairs)] == list(map(speller, composed))


@pytest.mark.parametrize(
    ("entry", "text", "settings"),
    [
        ("Regards", "regards", {}),
        ("isn't", "isn’t", {}),
        ("está", "ESTA", {"strip_accents": "unicode"}),
        (BENGALI, BENGALI, {}),
        ("t.co", "https://t.co/x", {}),
        ("C++", "c++", {}),
        ("Paris", "PARIS", {"tokenizer": str.split}),
        ("paris", "Paris", {"preprocessor": str.upper}),
    ],
)
def test_stop_words_and_vocabularies_are_spelled_as_the_text_is(entry, text, settings):
    with warnings.catch_warnings(action="error"):
        stopped = CooccurrenceVectorizer(stop_words=[entry], **settings).fit([f"{text} 1"])
        listed = CooccurrenceVectorizer(vocabulary=[entry], **settings).fit(["1"])
    assert list(stopped.vocabulary_) == ["1"]
    assert listed.transform([text]).term_counts.toarray().tolist() == [[1]]


@pytest.mark.parametrize(
    ("entry", "text", "left"),
    [
        ("New York", "new  YORK, a new yorker", "a new yorker"),
        ("node.js", "node.js http://node.js/path node", "node"),
        ("카드", "카드를 카드에서는 카드사", "카드사"),
        ("华为", "我的华为手机", "我的 手机"),
        ("图书馆", "大学图书馆开门", "大学 开门"),
    ],
)
def test_a_stop_word_may_be_several_tokens(entry, text, left):
    with warnings.catch_warnings(action="error"):
        stopped = CooccurrenceVectorizer(stop_words=[entry]).fit([text])
    assert set(stopped.vocabulary_) == set(left.split())
    assert stopped.transform([text]).coverage.tolist() == [1]


@pytest.mark.parametrize(
    ("name", "more"), [("stop_words", ""), ("vocabulary", " 'new york', 'node.js',")]
)
def test_an_entry_that_cannot_match_gets_a_warning(name, more):
    with pytest.warns(UserWarning, match=f"{name} holds '!',{more} which can never match"):
        CooccurrenceVectorizer(**{name: ["!", "new york", "node.js", "old"]}).fit(
            ["new york! node.js is here"]
        )


def test_entries_that_are_spelled_alike_keep_their_columns():
    with pytest.warns(UserWarning, match="'Paris'.*spelled like another"):
        corpus = CooccurrenceVectorizer(vocabulary=["Paris", "paris"]).fit_transform(["PARIS"])
    assert corpus.term_counts.toarray().tolist() == [[0, 1]]


def test_entries_for_token_lists_are_taken_as_they_are():
    vectorizer = CooccurrenceVectorizer(stop_words=["US", "a b"], vocabulary=["us", "Later"])
    with warnings.catch_warnings(action="error"):
        vectorizer.fit([["US", "us"]])
    assert vectorizer.transform([["US", "us", "Later"]]).term_counts.toarray().tolist() == [[1, 1]]


GIVEN = ["Paris", "Käse", BENGALI, "apple", "Apple", "don’t"]
LATER = ["paris", "KA\u0308SE", BENGALI, "apple", "Apple", "don't"]


@pytest.mark.parametrize(
    "fit",
    [
        lambda: PretrainedEmbedder(WordVectors(GIVEN, np.eye(6))).fit(["x"]),
        lambda: SVDEmbedder(6).fit(Corpus(range(6), [0, 2, 4, 6], GIVEN)),
        lambda: GloVeEmbedder(2).fit_cooccurrence(np.ones((6, 6)), GIVEN),
    ],
)
def test_text_finds_given_words_by_spelling_and_its_own_case_first(fit):
    assert fit().transform(LATER).term_counts.toarray().tolist() == np.eye(6).tolist()


def test_a_lowercased_corpus_finds_cased_vectors():
    corpus = CooccurrenceVectorizer(strip_accents="unicode").fit_transform(["Paris käse PARIS"])
    embedded = PretrainedEmbedder(WordVectors(GIVEN, np.eye(6))).fit_transform(corpus)
    assert embedded.term_counts.toarray().tolist() == [[2, 1, 0, 0, 0, 0]]


def test_initial_vectors_are_found_by_spelling():
    initial = WordVectors(["Paris"], [[3, 4]])
    model = GloVeEmbedder(2, initial_vectors=initial, anchor=1e6).fit(["paris is big"])
    np.testing.assert_allclose(model.vectors_["paris"], [3, 4], atol=0.01)
