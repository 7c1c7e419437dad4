import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sklearn_wordspace import CooccurrenceVectorizer, describe_clusters, topic_pipeline
from tests.samples import topical_documents

TEXTS = topical_documents(200)[0]
PRIVATE = "t0w0 Zorvath has lupus, t0w0 Zorvath has lupus, password hunter2. " * 5


@pytest.mark.parametrize("phrases", [False, True])
@pytest.mark.parametrize(
    "rows", [[PRIVATE], [PRIVATE] * 9, [f"{PRIVATE} {text}" for text in TEXTS[:2]]], ids=len
)
def test_a_model_holds_no_word_of_one_or_two_documents(rows, phrases):
    model = topic_pipeline(4, random_state=0).set_params(cooccurrencevectorizer__phrases=phrases)
    labels = model.fit_predict(texts := [*TEXTS, *rows])
    names = [cluster.name for cluster in describe_clusters(model, texts).clusters]
    saved = pickle.dumps((model, names))
    assert not any(word in saved for word in (b"zorvath", b"lupus", b"hunter2"))
    assert_array_equal(model.predict(texts), labels)


@pytest.mark.parametrize(
    "secret",
    [
        "4929 1234 5678 9017",
        "4929-1234-5678-9017",
        "4929123456789017",
        "+33 6 12 34 56 78",
        "(555) 010-4477",
        "DE89370400440532013000",
        "5e6f7a8b-1a2b-4c3d-8e9f-0123456789ab",
        "zorvath.q@example.org",
    ],
)
@pytest.mark.parametrize("settings", [{}, {"tokenizer": str.split}, {"phrases": True}])
def test_numbers_and_addresses_of_several_documents_stay_out(secret, settings):
    texts = [f"{text} 404 error {secret} again" if n < 9 else text for n, text in enumerate(TEXTS)]
    model = CooccurrenceVectorizer(window="document", **settings).fit(texts)
    new = {word for word in "_".join(model.vocabulary_).split("_") if word[0] not in "tc"}
    assert new - {"(555)", "+33"} == {"error", "404", "again"}


@given(st.lists(st.sampled_from(["a", "1", "22", "333", "4444"]), max_size=9))
def test_numbers_in_a_row_count_unless_they_have_seven_digits(tokens):
    rows = [row.split() for row in " ".join(tokens).split("a")]
    expected = {token for row in rows if len("".join(row)) < 7 for token in row}
    model = CooccurrenceVectorizer(markup=True).fit([" ".join([*tokens, "a"])])
    assert set(model.vocabulary_) == {"a", *expected}


def test_token_lists_keep_their_numbers():
    assert "12345678" in CooccurrenceVectorizer(window="document").fit([["12345678"]]).vocabulary_


@pytest.mark.parametrize(
    ("texts", "settings"),
    [(TEXTS[:48], {}), (TEXTS, {"min_count": 1}), (TEXTS, {"min_df": 1}), (TEXTS, {"window": 5})],
)
def test_where_rare_words_stay(texts, settings):
    model = CooccurrenceVectorizer(**{"window": "document"} | settings)
    assert "zorvath" in model.fit([*texts, PRIVATE]).vocabulary_


def test_among_a_few_texts_in_many_rows_the_copies_count():
    model = CooccurrenceVectorizer(window="document").fit([*["a b", "c d"] * 30, PRIVATE])
    assert set(model.vocabulary_) == set("abcd")
