"""The parameter `subwords`, in every embedder that learns, and the solvers behind it."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    GloVeEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    describe_clusters,
    topic_pipeline,
)
from sklearn_wordspace.embedders.regression import fit_ridge
from sklearn_wordspace.vectors.graph import neighbour_graph

SUBJECTS = [["stolen", "wallet", "thief", "police"], ["payment", "invoice", "refund", "charge"]]
_random = np.random.default_rng(0)
TEXTS = [" ".join(_random.choice(SUBJECTS[row % 2], 6)) for row in range(400)]
TEXTS += ["payments thief police invoice", "payments wallet refund", "hunter2secret police"]


@pytest.fixture(params=[GloVeEmbedder(8), RandomIndexingEmbedder(32), SVDEmbedder(4)], ids=str)
def embedder(request):
    return clone(request.param).set_params(subwords=True, random_state=0)


@pytest.mark.parametrize("window", [5, "document"])
def test_a_rare_word_moves_towards_its_relative(embedder, window):
    corpus = CooccurrenceVectorizer(window=window, min_df=1).fit_transform(TEXTS)
    on, off = (clone(embedder).set_params(subwords=s).fit(corpus).vectors_ for s in (True, False))
    assert on.similarity("payments", "payment") > off.similarity("payments", "payment")


def test_a_typo_counts_as_a_word_but_not_for_coverage(embedder):
    chain = make_pipeline(CooccurrenceVectorizer(min_count=2), embedder, DocumentVectorizer())
    vectors, texts = chain.fit(TEXTS)[1].vectors_, ["stollen thief qzxv", "qzxv"]
    expected = vectors[["stollen", "thief"]].mean(axis=0) - chain[2].mean_
    assert_allclose(chain.transform(texts), [expected, 0 * expected], atol=1e-5)
    assert chain[:2].transform(texts).coverage.tolist() == [1 / 3, 0]
    assert b"hunter2" not in pickle.dumps(chain)
    assert_array_equal(pickle.loads(pickle.dumps(chain)).transform(texts), chain.transform(texts))


def test_every_way_of_fitting_gives_subwords():
    counts = GloVeEmbedder(2, subwords=True).fit_cooccurrence(1 - np.eye(4), SUBJECTS[0])
    warm = GloVeEmbedder(4, subwords=True, warm_start=True).fit(TEXTS).fit(["refund tax"])
    batches = RandomIndexingEmbedder(subwords=True).partial_fit(TEXTS)
    later = clone(batches).fit(TEXTS).partial_fit(["refund tax"])
    for model in (counts, warm, batches, later):
        assert model.vectors_.most_similar("stollen")[0][0] == "stolen"


def test_a_document_of_typos_has_its_topic():
    model, texts = topic_pipeline(2, random_state=0).fit(TEXTS), ["stolen", "stollen walet", "qzxv"]
    first, typos, unknown = model.predict(texts)
    assert (typos, unknown) == (first, -1)
    assert describe_clusters(model, texts).unassigned_positions == (2,)


@given(st.integers(0, 99), st.integers(1, 70))
def test_coordinate_descent_reaches_the_ridge_solution(seed, width):
    random = np.random.default_rng(seed)
    features = random.normal(size=(5, 9)) * (random.random((5, 9)) < 0.5)
    targets, penalties = random.normal(size=(9, width)), 1 + random.random(5)
    expected = np.linalg.solve(features @ features.T + np.diag(penalties), features @ targets)
    found = fit_ridge(sparse.csr_matrix(features), targets, penalties, 100, 2)
    assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("n_rows", "least"), [(7, 1), (300, 1), (3000, 0.9)])
def test_the_graph_has_the_nearest_neighbours(n_rows, least):
    units = normalize(np.random.default_rng(0).normal(size=(n_rows, 5))).astype(np.float32)
    exact = kneighbors_graph(units, 6, include_self=True)
    graph = neighbour_graph(units, 5, 0, 2)
    assert graph.sum() == 2 * exact.sum()
    assert graph.sign().multiply(exact).sum() >= least * exact.sum()
    assert (graph != neighbour_graph(units, 5, 0, 1)).nnz == 0
