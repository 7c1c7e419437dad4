"""What every embedder does."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    GloVeEmbedder,
    PretrainedEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    WordVectors,
)
from tests.samples import THREE_SENTENCES, topical_documents

TEXTS = ["the cat sat", "a cat ran off", "the dog sat"]
GIVEN = WordVectors(
    ["cat", "dog", "sat", "i", "a", "自然", *(f"t{t}w{w}" for t in range(3) for w in range(9))],
    np.r_[np.arange(18).reshape(6, 3) % 5, np.repeat(np.eye(3), 9, axis=0)],
)
LEARNERS = {
    "glove": GloVeEmbedder(16, max_iter=10, random_state=0),
    "indexing": RandomIndexingEmbedder(random_state=0),
    "indexing-documents": RandomIndexingEmbedder(context="document", random_state=0),
    "svd": SVDEmbedder(8, random_state=0),
    "glove-subwords": GloVeEmbedder(16, max_iter=10, subwords=True, random_state=0),
    "lsa": SVDEmbedder(3, context="document", random_state=0),
}
EMBEDDERS = LEARNERS | {"pretrained": PretrainedEmbedder(GIVEN)}
WINDOW_LEARNERS = ["glove", "indexing", "svd"]

CONTAINERS = {
    "tuple": tuple,
    "generator": lambda texts: (text for text in texts),
    "token lists": lambda texts: [text.split() for text in texts],
    "token arrays": lambda texts: [np.array(text.split()) for text in texts],
    "object Series": lambda texts: pd.Series(texts, [7, 3, 5], object),
    "string Series": lambda texts: pd.Series(texts, [7, 3, 5], "string"),
    "Arrow Series": lambda texts: pd.Series(texts, [7, 3, 5], pd.ArrowDtype(pa.string())),
    "categories": lambda texts: pd.Series(texts, dtype="category"),
    "Series of lists": lambda texts: pd.Series(texts).str.split(),
    "DataFrame": lambda texts: pd.DataFrame({"name": texts}),
    "polars Series": pl.Series,
    "polars lists": lambda texts: pl.Series(texts).str.split(" "),
    "polars DataFrame": lambda texts: pl.DataFrame({"name": texts}),
    "Arrow array": pa.array,
    "Arrow table": lambda texts: pa.table({"name": texts}),
    "NumPy strings": np.array,
    "NumPy column": lambda texts: np.array(texts)[:, None],
}


@pytest.fixture(params=EMBEDDERS)
def embedder(request):
    return clone(EMBEDDERS[request.param])


def chain_of(embedder, **pooling):
    return make_pipeline(CooccurrenceVectorizer(), embedder, DocumentVectorizer(**pooling))


def test_topics_are_recovered_and_new_text_is_placed(embedder, topical):
    model = make_pipeline(chain_of(embedder), KMeans(3, n_init=5, random_state=0))
    assert adjusted_rand_score(topical[1], model.fit_predict(topical[0])) > 0.95
    texts, labels = topical_documents(60, seed=1)
    assert adjusted_rand_score(labels, model.predict(texts)) > 0.9


@pytest.mark.parametrize("texts", [THREE_SENTENCES, ["自然语言处理", "自然风光", "语言学习"]])
def test_three_sentences_are_enough(embedder, texts):
    features = chain_of(embedder).fit_transform(texts)
    assert features.dtype == np.float32 and len(features) == 3 and np.isfinite(features).all()


def test_the_array_of_a_transform_is_the_plain_mean(embedder):
    embedded = embedder.fit(TEXTS).transform(["cat dog cat zzz", ""])
    vectors = embedder.vectors_
    assert embedded.shape == (2, len(embedder.get_feature_names_out()))
    assert_allclose(np.asarray(embedded)[0], vectors[["cat", "dog", "cat"]].mean(axis=0), atol=1e-6)
    assert embedded.coverage.tolist() == [0.75, 0]
    assert embedded.term_counts[0, vectors.words.index("cat")] == 2
    assert_array_equal(embedded[[1]], np.zeros((1, embedded.shape[1])))


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_gives_the_lists_result(embedder, container):
    expected = chain_of(clone(embedder)).fit_transform(TEXTS)
    chain = chain_of(embedder)
    assert_array_equal(chain.fit_transform(container(TEXTS)), expected)
    assert_array_equal(chain[1:].transform(container(TEXTS)), expected)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one string", "Pass a list"),
        (b"bytes", "Pass a list"),
        ({"a": "b"}, "not a dict"),
        ({"a b"}, "no order"),
        (None, "got NoneType"),
        (["a b", None], "position 1 is None.*fillna"),
        (pd.Series(["a b", "c", np.nan]), "position 2 is (nan|<NA>)"),
        (pl.Series(["a b", None]), "position 1 is None"),
        (["a b", b"c"], "position 1 is bytes"),
        ([["a"], ["b", 3]], "position 1 holds the token 3"),
        ([["a"], [["b"]]], "position 1 holds the token"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        (np.ones((2, 1)), "position 0 is 1.0"),
    ],
)
def test_bad_input_is_named(embedder, X, message):
    for method in (clone(embedder).fit, embedder.fit(TEXTS).transform):
        with pytest.raises((ValueError, TypeError), match=message):
            method(X)


@pytest.mark.parametrize(
    "pooling", [{}, {"weighting": "tfidf", "normalize": True, "remove_components": 1}]
)
def test_a_document_depends_on_its_own_known_words_alone(embedder, pooling):
    chain = chain_of(embedder, **pooling).fit(TEXTS)
    assert not chain.transform(["", "?!", "unseen"]).any()
    assert_array_equal(chain.transform(["cat"])[0], chain.transform(["cat zzz", "dog sat"])[0])
    assert chain.transform([]).shape == (0, chain.transform(["cat"]).shape[1])


def test_a_corpus_from_another_vectorizer_is_matched_by_word(embedder):
    other = CooccurrenceVectorizer().fit(["sat sat dog zzz"]).transform(["dog sat cat"])
    assert_array_equal(embedder.fit(TEXTS).transform(other), embedder.transform(["dog sat cat"]))


def test_later_text_is_tokenized_as_the_corpus_was(embedder):
    embedder.fit(CooccurrenceVectorizer(lowercase=False).fit_transform(TEXTS))
    assert embedder.transform(["Cat", "cat"]).coverage.tolist() == [0, 1]


def test_pickles_and_unfitted_use(embedder):
    with pytest.raises(NotFittedError):
        embedder.transform(TEXTS)
    assert not hasattr(embedder, "vectors_")
    expected = embedder.fit_transform(TEXTS)
    assert_array_equal(pickle.loads(pickle.dumps(embedder)).transform(TEXTS), expected)
    assert_array_equal(pickle.loads(pickle.dumps(expected)), expected)


def test_progress_shows_only_when_asked_for(embedder, capsys):
    embedder.fit(TEXTS)
    assert capsys.readouterr() == ("", "")
    embedder.set_params(verbose=True).fit(TEXTS)
    printed = capsys.readouterr()
    assert not printed.out and "Tokenizing" in printed.err
    assert ("loss=" in printed.err) == isinstance(embedder, GloVeEmbedder)


@pytest.mark.parametrize("name", LEARNERS)
def test_thread_counts_give_the_same_bits(name):
    ids = np.random.default_rng(0).zipf(1.2, (1500, 100)) % 3000
    corpus = CooccurrenceVectorizer().fit_transform(ids.astype(str).tolist())
    fits = [clone(LEARNERS[name]).set_params(n_jobs=n).fit(corpus) for n in (1, 2, 8)]
    assert len({fit.vectors_.matrix.tobytes() for fit in fits}) == 1


@pytest.mark.parametrize("name", WINDOW_LEARNERS)
def test_a_word_without_context_is_nobodys_neighbour(name):
    vectors = clone(LEARNERS[name]).fit(["solo", "a b"]).vectors_
    assert not vectors["solo"].any()
    assert "solo" not in dict(vectors.most_similar("a"))


@pytest.mark.parametrize("name", LEARNERS)
def test_words_seen_only_alone_are_distinct_or_unknown(name, topical):
    chain = chain_of(clone(LEARNERS[name]), normalize=True)
    features = chain.fit_transform([*topical[0], *["refund", "unsubscribe"] * 3])
    assert features[-1] @ features[-2] < 0.5
    known = chain[:2].transform(["refund"]).coverage[0]
    assert known == features[-2].any() == chain[1].vectors_["refund"].any()


@pytest.mark.parametrize("name", WINDOW_LEARNERS)
def test_nothing_to_learn_from_is_named(name):
    for texts, cause in (
        (["a", "b"], "No word has a context"),
        (["?"], "no words"),
        ([], "no doc"),
    ):
        with pytest.raises(ValueError, match=cause):
            clone(LEARNERS[name]).fit(texts)


@pytest.mark.parametrize("name", WINDOW_LEARNERS)
def test_set_params_takes_effect(name, topical):
    chain = chain_of(clone(LEARNERS[name]))
    before = chain.fit_transform(topical[0])
    after = chain.set_params(cooccurrencevectorizer__window=1).fit_transform(topical[0])
    assert not np.allclose(before, after)


@pytest.mark.parametrize("name", WINDOW_LEARNERS)
@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.uint64])
def test_numpy_integers_serve_as_sizes(name, kind):
    embedder = clone(LEARNERS[name]).set_params(n_components=kind(100))
    assert embedder.fit_transform(TEXTS).shape == (3, 100)
