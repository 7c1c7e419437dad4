"""The chain inside scikit-learn's meta-estimators."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    GloVeEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
)

EMBEDDERS = [
    GloVeEmbedder(8, max_iter=5, random_state=0),
    RandomIndexingEmbedder(8, random_state=0),
]


@pytest.fixture(params=EMBEDDERS, ids=["glove", "indexing"])
def chain(request):
    steps = [CooccurrenceVectorizer(), clone(request.param), DocumentVectorizer()]
    return Pipeline(list(zip(["words", "embed", "pool"], steps, strict=True)))


def test_a_parallel_search_tunes_every_step_and_swaps_the_embedder(topical):
    steps = [CooccurrenceVectorizer(), EMBEDDERS[0], DocumentVectorizer(), KMeans(random_state=0)]
    model = Pipeline(list(zip(["words", "embed", "pool", "cluster"], steps, strict=True)))
    grid = {
        "words__window": [3, "document"],
        "embed": EMBEDDERS,
        "embed__n_components": [16],
        "pool__normalize": [False, True],
        "cluster__n_clusters": [3, 7],
    }
    search = GridSearchCV(model, grid, scoring="adjusted_rand_score", cv=2, error_score="raise")
    parallel = clone(search).set_params(n_jobs=2).fit(*topical)
    assert parallel.best_params_["cluster__n_clusters"] == 3 and parallel.best_score_ > 0.95
    serial = search.fit(*topical).cv_results_["mean_test_score"]
    assert_array_equal(parallel.cv_results_["mean_test_score"], serial)


def test_a_classifier_can_end_the_chain_and_a_corpus_can_be_split(chain, topical):
    corpus = chain[0].fit_transform(topical[0])
    model = make_pipeline(chain[1:], LogisticRegression())
    assert cross_val_score(model, corpus, topical[1], cv=2, error_score="raise").min() > 0.95


def test_a_pipeline_tokenizes_once_and_its_memory_is_used(chain, topical, tmp_path):
    calls = tmp_path / "calls"
    chain.set_params(words__tokenizer=Tokenizer(calls), memory=str(tmp_path))
    first, second = (clone(chain).fit_transform(topical[0][:50]) for _ in range(2))
    assert_array_equal(first, second)
    assert len(calls.read_text()) == 50
    assert len(list(tmp_path.rglob("output.pkl"))) == 2


class Tokenizer:
    def __init__(self, log):
        self.log = log

    def __call__(self, text):
        with self.log.open("a") as log:
            log.write("x")
        return text.split()


@pytest.mark.parametrize("last", [2, 3], ids=["embedder", "pooled"])
def test_a_union_puts_the_vectors_beside_other_features(chain, topical, last):
    union = make_union(chain[:last], TfidfVectorizer(max_features=4), chain[1:])
    features = union.fit_transform(topical[0]).toarray()
    assert features.shape == (600, 20) == (600, len(union.get_feature_names_out()))
    assert_array_equal(features[:, :8], chain[:last].transform(topical[0]))


@pytest.mark.parametrize("last", [2, 3], ids=["embedder", "pooled"])
@pytest.mark.parametrize("column", ["text", ["text"]])
def test_a_column_transformer_keeps_a_frames_index(chain, last, column):
    frame = pd.DataFrame({"text": ["a b c", "c d", "a d"], "size": [1, 2, 3]}, index=[7, 3, 5])
    model = make_column_transformer((chain[:last], column), remainder="passthrough")
    expected = model.fit_transform(frame)
    result = model.set_output(transform="pandas").fit_transform(frame)
    assert list(result.index) == [7, 3, 5]
    assert list(result.columns) == list(model.get_feature_names_out())
    assert_array_equal(result, expected)


@pytest.mark.parametrize(("library", "frame"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)])
def test_set_output_gives_a_frame(chain, library, frame):
    texts = pd.Series(["a b c", "c d"], index=[7, 3])
    expected = chain.fit_transform(texts)
    with config_context(transform_output=library):
        configured = clone(chain).fit_transform(texts)
    chain = clone(chain.set_output(transform=library))
    for result in (configured, chain.fit_transform(texts), chain.transform(texts)):
        assert isinstance(result, frame)
        assert list(result.columns) == [f"documentvectorizer{i}" for i in range(8)]
        assert list(getattr(result, "index", [7, 3])) == [7, 3]
        assert_array_equal(result, expected)


@pytest.mark.parametrize("embedder", [*EMBEDDERS, SVDEmbedder(8, random_state=0)])
def test_a_global_output_setting_does_not_reach_inside_a_fit(embedder, topical):
    for settings in ({}, {"context": "document"} if "context" in embedder.get_params() else {}):
        model = clone(embedder).set_params(**settings)
        expected = model.fit(topical[0]).vectors_.matrix
        with config_context(transform_output="pandas"):
            assert_array_equal(model.fit(topical[0]).vectors_.matrix, expected)


def test_a_frozen_embedder_keeps_its_vectors(chain, topical):
    vectors = chain.fit(topical[0])["embed"].vectors_
    model = clone(make_pipeline(FrozenEstimator(chain["embed"]), DocumentVectorizer(center=None)))
    assert_array_equal(model.fit_transform(["t0w0", "c1"]), vectors[["t0w0", "c1"]])


def test_an_embedder_may_feed_kmeans_but_a_corpus_may_not(chain, topical):
    assert set(make_pipeline(chain[:2], KMeans(3)).fit_predict(topical[0])) == {0, 1, 2}
    with pytest.raises(TypeError, match="Add an embedder"):
        make_pipeline(chain[0], KMeans(3)).fit(topical[0])


@pytest.mark.parametrize(
    "kind",
    [
        CooccurrenceVectorizer,
        GloVeEmbedder,
        RandomIndexingEmbedder,
        SVDEmbedder,
        DocumentVectorizer,
    ],
)
@pytest.mark.parametrize("value", [object(), -3, np.nan, [1.5, None], np.array([-1, -2])])
def test_every_bad_parameter_is_named(kind, value):
    X = ["a b c"] if kind is not DocumentVectorizer else SVDEmbedder(2).fit_transform(["a b c"])
    for name in kind().get_params():
        if name != "n_jobs" or (value is not None and not isinstance(value, int)):
            with pytest.raises((ValueError, TypeError), match=name):
                kind(**{name: value}).fit(X)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (CooccurrenceVectorizer(min_count=9), "Lower min_count=9"),
        (CooccurrenceVectorizer(max_df=0.1), "Raise max_df=0.1"),
        (CooccurrenceVectorizer(stop_words=["a", "b"]), "stop_words"),
        (CooccurrenceVectorizer(window="document", direction="left"), "goes only with"),
        (CooccurrenceVectorizer(window=3, window_weighting=[1, 2]), "one weight per distance"),
        (CooccurrenceVectorizer(vocabulary=["a", "a"]), "'a' more than once"),
        (CooccurrenceVectorizer(tokenizer=str.lower), "must return a list"),
        (RandomIndexingEmbedder(n_nonzero=3), "even"),
        (RandomIndexingEmbedder(4, n_nonzero=6), "from 2 to 4"),
        (GloVeEmbedder(anchor=1), "needs initial_vectors"),
    ],
)
def test_settings_that_cannot_work_say_how_to_fix_them(estimator, message):
    with pytest.raises((ValueError, TypeError), match=message):
        estimator.fit(["a b", "b a"])
