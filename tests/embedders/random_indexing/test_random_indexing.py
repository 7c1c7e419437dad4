import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from sklearn_wordspace import CooccurrenceVectorizer, RandomIndexingEmbedder
from sklearn_wordspace.embedders.random_indexing.ledger import Ledger
from tests.samples import corpora, plain_counts, plain_ppmi, topical_documents

RAW = {"normalize": False, "subsample": None, "random_state": 0}
WEIGHTINGS = ["count", "tfidf", "ppmi"]


def plain_weights(weighting, counts, word_counts, context_counts):
    if weighting == "tfidf":
        return counts / np.maximum(np.outer(word_counts, context_counts), 1)
    return plain_ppmi(counts) if weighting == "ppmi" else counts


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("order", [None, "direction", "permutation"])
@given(documents=corpora)
def test_vectors_are_weights_times_index_vectors(documents, weighting, order):
    corpus = CooccurrenceVectorizer(window=2).fit_transform(documents)
    model = RandomIndexingEmbedder(16, weighting=weighting, order=order, **RAW).fit(corpus)
    shift_of = {None: lambda offset: 0, "direction": np.sign, "permutation": int}[order]
    shifts = sorted(set(map(shift_of, [-2, -1, 1, 2])))
    counts = np.hstack(
        [plain_counts(documents, corpus.words, 2, lambda o, s=s: shift_of(o) == s) for s in shifts]
    )
    n = [sum(tokens.count(word) for tokens in documents) for word in corpus.words]
    index = np.vstack([np.roll(model.index_vectors_.toarray(), s, axis=1) for s in shifts])
    expected = plain_weights(weighting, counts, n, n * len(shifts)) @ index
    assert_allclose(model.vectors_.matrix, expected, atol=1e-5)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@given(documents=corpora)
def test_document_contexts_have_an_index_vector_for_each_position(documents, weighting):
    model = RandomIndexingEmbedder(16, context="document", weighting="count", **RAW)
    index = model.fit([[f"d{position}"] for position in range(len(documents))]).vectors_.matrix
    vectors = model.set_params(weighting=weighting).fit(documents).vectors_
    counts = np.array([[tokens.count(word) for tokens in documents] for word in vectors.words])
    expected = plain_weights(weighting, counts, counts.sum(axis=1), counts.sum(axis=0)) @ index
    assert_allclose(vectors.matrix, expected, atol=1e-5)
    assert not hasattr(model, "index_vectors_")


@given(st.integers(1, 6), st.integers(0, 20))
def test_index_vectors_are_balanced_and_depend_only_on_the_word(half, spare):
    model = RandomIndexingEmbedder(2 * half + spare, n_nonzero=2 * half, **RAW)
    first = model.fit(["a b c"]).index_vectors_.toarray()
    assert_array_equal(np.sort(first), [[-1] * half + [0] * spare + [1] * half] * 3)
    assert_array_equal(model.fit(["c c c z z a"]).index_vectors_.toarray()[[2, 0]], first[[0, 2]])


def test_index_vectors_use_all_components_evenly():
    words = [f"w{i}" for i in range(4000)]
    index = RandomIndexingEmbedder(10, n_nonzero=4, **RAW).fit([words]).index_vectors_.toarray()
    assert_allclose([(index == 1).mean(axis=0), (index == -1).mean(axis=0)], 0.2, atol=0.025)


def test_normalize_scales_centres_and_scales_again(topical):
    corpus = CooccurrenceVectorizer().fit_transform(topical[0])
    model = RandomIndexingEmbedder(weighting="tfidf", **RAW)
    units = model.fit(corpus).vectors_.matrix
    units = units / np.linalg.norm(units, axis=1, keepdims=True)
    centred = units - np.average(units, axis=0, weights=corpus.cooccurrence.toarray().sum(axis=1))
    expected = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    assert_allclose(
        model.set_params(normalize=True).fit(corpus).vectors_.matrix, expected, atol=1e-5
    )


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize(
    ("settings", "window"),
    [
        ({}, 3),
        ({"normalize": True}, "document"),
        ({"normalize": False}, 3),
        ({"context": "document"}, 3),
        ({"order": "permutation"}, 2),
    ],
)
def test_partial_fits_equal_one_fit(weighting, settings, window):
    batches = [
        topical_documents(n, 2 + seed, seed=seed)[0] for seed, n in enumerate([300, 5, 90, 9])
    ]
    vectorizer = CooccurrenceVectorizer(window=window, min_count=1)
    model = RandomIndexingEmbedder(weighting=weighting, subsample=None, random_state=0, **settings)
    whole = clone(model).fit(vectorizer.fit_transform([text for b in batches for text in b]))
    model.partial_fit(vectorizer.fit_transform(batches[0])).partial_fit(batches[1])
    assert "t3w0" not in model.vectors_
    model = pickle.loads(pickle.dumps(model.partial_fit(batches[2])))
    model.partial_fit(vectorizer.fit_transform(batches[3]))
    assert_array_equal(model.word_counts_, whole.word_counts_)
    assert model.vectors_.words == whole.vectors_.words
    assert_allclose(model.vectors_.matrix, whole.vectors_.matrix, atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("context", ["window", "document"])
def test_partial_fit_goes_on_from_a_fit_exactly_for_plain_counts(context):
    model = RandomIndexingEmbedder(weighting="count", context=context, **RAW)
    whole = clone(model).fit(["a b c", "c d", "e a", "f a"]).vectors_
    resumed = model.fit(["a b c"]).partial_fit(["c d", "e a"]).partial_fit(["f a"]).vectors_
    assert resumed.words == whole.words
    assert_array_equal(resumed.matrix, whole.matrix)


def test_batches_without_contexts_or_words_lose_nothing():
    model = RandomIndexingEmbedder(**RAW).partial_fit(["solo"]).partial_fit(["", "?"])
    whole = clone(model).fit(["solo", "", "?", "a b"]).vectors_
    assert_array_equal(model.partial_fit([]).partial_fit(["a b"]).vectors_.matrix, whole.matrix)


def test_partial_fit_refuses_a_change_of_settings_and_keeps_its_counts():
    model = RandomIndexingEmbedder(**RAW).partial_fit(["a b"])
    with pytest.raises(ValueError, match="partial_fit began with"):
        model.partial_fit(CooccurrenceVectorizer(window=1).fit_transform(["c d"]))
    assert model.vectors_.words == ("a", "b")
    assert model.fit(["c d"]).vectors_.words == ("c", "d")


def test_a_word_that_comes_after_a_smoothed_fit_lands_in_its_topic(topical):
    model = RandomIndexingEmbedder(random_state=0).fit(topical[0])
    model.partial_fit([text.replace("t1w0 ", "new ") for text in topical[0][:30]])
    assert model.normalize_ == "smooth"
    assert all(word.startswith("t1") for word, _ in model.vectors_.most_similar("new", topn=5))


def test_a_failed_fit_leaves_the_counts_whole():
    model = RandomIndexingEmbedder(**RAW).partial_fit(["a b"])
    with pytest.raises(ValueError, match="No word has a context"):
        model.fit(["c", "d"])
    assert model.partial_fit(["a e"]).vectors_.words == ("a", "b", "e")


def test_one_document_as_the_only_context_is_refused():
    with pytest.raises(ValueError, match="several different documents"):
        RandomIndexingEmbedder(context="document").fit(["a b c"])


def test_deferred_vectors_have_the_settings_of_their_partial_fit(topical):
    model = RandomIndexingEmbedder(random_state=0)
    expected = clone(model).partial_fit(topical[0]).vectors_.matrix
    model.partial_fit(topical[0]).set_params(weighting="bogus", normalize=False, n_components=3)
    assert_array_equal(pickle.loads(pickle.dumps(model)).vectors_.matrix, expected)
    assert_array_equal(model.vectors_.matrix, expected)


def test_threads_work_out_deferred_vectors_once(topical):
    model = RandomIndexingEmbedder().partial_fit(topical[0])
    counting = mock.patch.object(Ledger, "total", autospec=True, side_effect=Ledger.total)
    with counting as total, ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda _: model.transform(["c0"]).vectors, range(8)))
    assert total.call_count == 1 and all(vectors is found[0] for vectors in found)


@pytest.mark.parametrize(
    "settings", [{"lowercase": False}, {"tokenizer": str.split}, {"stop_words": ["c"]}]
)
def test_partial_fit_refuses_another_tokenizer(settings):
    vectorizer = CooccurrenceVectorizer(**settings)
    model = RandomIndexingEmbedder().partial_fit(vectorizer.fit_transform(["a b"]))
    with pytest.raises(ValueError, match=f"began with {next(iter(settings))}="):
        model.partial_fit(CooccurrenceVectorizer().fit_transform(["c d"]))
    assert model.partial_fit(clone(vectorizer).fit_transform(["a e"])).vectors_.words == (*"abe",)


def test_the_phrases_of_every_batch_are_joined_in_later_text():
    model, vectorizer = RandomIndexingEmbedder(), CooccurrenceVectorizer(phrases=True)
    for phrase in ("new york", "los angeles"):
        model.partial_fit(vectorizer.fit_transform([f"{phrase} w{i}" for i in range(9)]))
    assert model.transform(["new york los angeles"]).term_counts.sum() == 2


@pytest.mark.parametrize("name", ["index_vectors_", "vectors_", "word_counts_", "n_nonzero_"])
def test_results_of_an_unfitted_estimator_say_so(name):
    with pytest.raises(NotFittedError):
        getattr(RandomIndexingEmbedder(), name)


@pytest.mark.parametrize("order", [None, "direction"])
@pytest.mark.parametrize("seed", range(4))
def test_a_single_component_is_not_zero(topical, order, seed):
    model = RandomIndexingEmbedder(1, order=order, random_state=seed).fit(topical[0])
    assert_array_equal(abs(model.index_vectors_.toarray()), 1)
    assert model.vectors_.matrix.all()
