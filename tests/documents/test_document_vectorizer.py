import pickle

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfTransformer

from sklearn_wordspace import (
    Corpus,
    DocumentVectorizer,
    EmbeddedCorpus,
    PretrainedEmbedder,
    WordVectors,
)
from sklearn_wordspace.documents import vectorizer
from tests.samples import corpora

VECTORS = WordVectors(list("gfedcbaz"), np.random.default_rng(0).normal(size=(8, 5)))
EMBEDDER = PretrainedEmbedder(VECTORS).fit(["a"])


@pytest.mark.parametrize("center", ["tokens", "vocabulary", "literal", None])
@pytest.mark.parametrize("weighting", ["uniform", "tfidf", "sif"])
@given(documents=corpora)
def test_vectors_follow_the_formula(documents, center, weighting):
    counts = np.array([[tokens.count(word) for word in VECTORS.words] for tokens in documents])
    per_word = np.ones(8)
    if weighting == "sif":
        per_word = 1e-3 / (1e-3 + counts.sum(axis=0) / counts.sum())
    weights = counts * per_word
    if weighting == "tfidf":
        tfidf = TfidfTransformer(sublinear_tf=True, norm=None).fit(counts)
        weights, per_word = tfidf.transform(counts).toarray(), tfidf.idf_
    distinct = per_word * counts.any(axis=0)
    tau = {
        "tokens": weights.sum(axis=0) @ VECTORS.matrix / weights.sum(),
        "vocabulary": distinct @ VECTORS.matrix / distinct.sum(),
        "literal": weights.sum(axis=0) @ VECTORS.matrix / distinct.sum(),
        None: np.zeros(5),
    }[center]
    expected = [row @ VECTORS.matrix / row.sum() - tau if row.any() else 0 * tau for row in weights]
    model = DocumentVectorizer(center=center, weighting=weighting)
    assert_allclose(model.fit_transform(EMBEDDER.transform(documents)), expected, atol=1e-4)
    assert_allclose(model.mean_, tau, atol=1e-4)


DOCUMENTS = ["a b c a", "", "d e", "a f g g", "b b e", "c z", "f d a"]


def test_components_are_removed_and_then_the_length_is_set():
    embedded = EMBEDDER.transform(DOCUMENTS)
    centred = DocumentVectorizer().fit_transform(embedded)
    leading = np.linalg.svd(centred)[2][:2]
    rest = centred - centred @ leading.T @ leading
    expected = rest / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-30)
    model = DocumentVectorizer(remove_components=2, normalize=True)
    assert_allclose(model.fit_transform(embedded), expected, atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"center": "literal"},
        {"weighting": "tfidf"},
        {"weighting": "sif"},
        {"remove_components": 1},
    ],
)
def test_partial_fits_equal_one_fit(settings):
    embedded, model = EMBEDDER.transform(DOCUMENTS), DocumentVectorizer(**settings)
    for rows in (slice(1), slice(1, 2), slice(2, None)):
        model.partial_fit(embedded[rows])
    expected = DocumentVectorizer(**settings).fit_transform(embedded)
    assert_allclose(model.transform(embedded), expected, atol=1e-5)


def test_partial_fit_keeps_a_word_only_once_it_has_a_vector():
    early, late = WordVectors(["a"], [[1, 0]]), WordVectors(["a", "b"], np.eye(2))
    first = PretrainedEmbedder(early).fit_transform(["a b b hunter2"])
    model = DocumentVectorizer().partial_fit(first)
    assert model.vocabulary_ == {"a": 0} and b"hunter2" not in pickle.dumps(model)
    model.partial_fit(PretrainedEmbedder(late).fit_transform(["a b b b"]))
    assert model.vocabulary_ == {"a": 0, "b": 1}
    assert_allclose(model.mean_, [0.4, 0.6])


def test_a_batch_does_not_go_over_all_earlier_words(monkeypatch):
    words, merged = [f"w{n}" for n in range(2560)], []
    embedder = PretrainedEmbedder(WordVectors(words, np.arange(2560)[:, None] + 1)).fit(["w0"])
    for name in ("add_tallies", "word_weights"):
        call = getattr(vectorizer, name)
        monkeypatch.setattr(
            vectorizer, name, lambda *a, call=call: merged.append(np.size(a[0][-1])) or call(*a)
        )
    model = DocumentVectorizer()
    for start in range(0, 2560, 10):
        model.partial_fit(embedder.transform([" ".join(words[start : start + 10])]))
    assert sum(merged) < 3 * 2560 * 16  # Going over them all would be 128 times.
    assert pickle.loads(pickle.dumps(model)).mean_ == model.mean_ == [1280.5]
    assert list(model.vocabulary_) == words and model.n_documents_ == 256


def test_means_stay_exact_past_float32():
    ids = np.zeros(20_000_000, np.int32)
    ids[:2_000_000] = 1
    vectors = WordVectors(["a", "b"], np.eye(2))
    embedded = EmbeddedCorpus(Corpus(ids, [0, len(ids)], ["a", "b"]), vectors)
    assert_allclose(DocumentVectorizer().fit(embedded).mean_, [0.9, 0.1], rtol=1e-6)
    assert_allclose(embedded, [[0.9, 0.1]], rtol=1e-6)


def test_threads_cover_every_document_of_a_large_batch():
    documents = ["", "a " * 300_000, "", *["b c", ""] * 100_000]
    expected = [0 * VECTORS["a"], VECTORS["a"], VECTORS[["b", "c"]].mean(axis=0)]
    rows = [0, 1, 0, *[2, 0] * 100_000]
    assert_allclose(EMBEDDER.transform(documents), np.array(expected)[rows], atol=1e-6)


def test_rounding_error_is_not_normalized_into_a_direction():
    assert not DocumentVectorizer(normalize=True).fit_transform(EMBEDDER.transform(["a b c"])).any()


def test_wrong_input_is_named():
    with pytest.raises(TypeError, match="Put an embedder before it"):
        DocumentVectorizer().fit(["a b"])
    with pytest.raises(ValueError, match="No word of the documents has a vector"):
        DocumentVectorizer().fit(EMBEDDER.transform(["unknown"]))
    narrow = PretrainedEmbedder(WordVectors(["a"], [[1]])).fit_transform(["a"])
    with pytest.raises(ValueError, match="fitted on 5"):
        DocumentVectorizer().fit(EMBEDDER.transform(["a"])).transform(narrow)
