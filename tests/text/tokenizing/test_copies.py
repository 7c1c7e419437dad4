import dask
import dask.bag
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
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
from tests.samples import topical_documents

TEXTS = topical_documents(200, length=100)[0]
ROWS = np.r_[:200, np.repeat(range(200), np.random.default_rng(0).zipf(2, 200).clip(0, 60))]


def recipe(embedder):
    pooler = DocumentVectorizer(weighting="tfidf", normalize=True, remove_components=1)
    return make_pipeline(CooccurrenceVectorizer(window="document"), clone(embedder), pooler)


@pytest.mark.parametrize(
    "embedder",
    [
        GloVeEmbedder(8, max_iter=2, random_state=0),
        RandomIndexingEmbedder(random_state=0),
        SVDEmbedder(8, context="document", random_state=0),
        PretrainedEmbedder(WordVectors(["c0", "t0w0", "t1w0"], np.eye(3))),
    ],
    ids=type,
)
def test_copies_change_nothing_and_each_gets_its_row(embedder):
    model = recipe(embedder)
    features = model.fit_transform([TEXTS[row] for row in ROWS])
    assert_array_equal(features, recipe(embedder).fit_transform(TEXTS)[ROWS])
    assert model[0].n_copies_ == len(ROWS) - 200


def test_copies_on_dask_change_nothing():
    model = recipe(RandomIndexingEmbedder(random_state=0))
    with dask.config.set(scheduler="threads"):
        bag = dask.bag.from_sequence([TEXTS[row] for row in ROWS], npartitions=5)
        features = model.fit_transform(bag).compute()
    assert_allclose(features, model.fit_transform(TEXTS)[ROWS], atol=1e-3)


@given(st.lists(st.lists(st.sampled_from("ab12"), max_size=3), max_size=20))
def test_short_documents_are_copies_only_if_they_are_equal(documents):
    model = CooccurrenceVectorizer(deduplicate=True, boilerplate=True).fit([["z"], *documents])
    assert model.n_copies_ == len(documents) - len(set(map(tuple, documents)) - {()})


@pytest.mark.parametrize(
    "edit", [lambda text: f"Fwd: {text.upper()}!", lambda text: f"{text} 2024-01-02 thanks"]
)
def test_a_small_edit_leaves_a_copy(edit):
    model = CooccurrenceVectorizer(window="document").fit([*TEXTS, *map(edit, TEXTS)])
    assert 195 <= model.n_copies_ <= 200


def test_half_of_a_document_is_no_copy():
    halves = [text[: len(text) // 3] for text in TEXTS]
    assert CooccurrenceVectorizer(window="document").fit([*TEXTS, *halves]).n_copies_ <= 1


def test_counts_stay_exact_and_a_numeric_window_learns_from_every_copy():
    for window, n_distinct in (("document", 1), (2, 3)):
        corpus = CooccurrenceVectorizer(window=window).fit_transform(["a b"] * 3)
        assert corpus.cooccurrence[0, 1] == 3 and len(corpus.distinct) == n_distinct
