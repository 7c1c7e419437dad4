"""Saving a fitted pipeline, and opening it in another process or a later release."""

import pickle

import joblib
import numpy as np
import pytest
import skops.io
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline

import sklearn_wordspace
from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    GloVeEmbedder,
    PretrainedEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    WordVectors,
)
from tests.samples import run_python

EMBEDDERS = [
    GloVeEmbedder(8, max_iter=2),
    RandomIndexingEmbedder(8),
    SVDEmbedder(8),
    PretrainedEmbedder(WordVectors(["t0w0", "t1w0", "c1"], np.eye(3))),
]


@pytest.fixture(scope="module", params=EMBEDDERS, ids=lambda embedder: type(embedder).__name__)
def model(request, topical):
    return make_pipeline(
        CooccurrenceVectorizer(stop_words="english", phrases=0.05, min_count=2),
        clone(request.param),
        DocumentVectorizer(weighting="tfidf", remove_components=1),
        KMeans(3, random_state=0),
    ).fit([*topical[0], "a secret c1"])


def test_joblib_round_trip_also_memory_mapped(model, topical, tmp_path):
    joblib.dump(model, tmp_path / "model")
    for mode in (None, "r"):
        loaded = joblib.load(tmp_path / "model", mmap_mode=mode)
        assert_array_equal(loaded[:-1].transform(topical[0]), model[:-1].transform(topical[0]))


def test_skops_needs_to_trust_only_public_classes(model, topical):
    data = skops.io.dumps(model)
    untrusted = skops.io.get_untrusted_types(data=data)
    assert {name.rpartition(".")[2] for name in untrusted} <= set(sklearn_wordspace.__all__)
    loaded = skops.io.loads(data, trusted=untrusted)
    assert_array_equal(loaded.predict(topical[0]), model.predict(topical[0]))


def test_the_state_has_no_text_and_no_matrix(model):
    assert b"secret" not in pickle.dumps(model)
    assert b"scipy.sparse" not in pickle.dumps(model)
    assert not any(sparse.issparse(value) for step in model for value in vars(step).values())


def test_another_process_serves_it(topical, tmp_path):
    model = make_pipeline(clone(EMBEDDERS[0]), DocumentVectorizer(), KMeans(3)).fit(topical[0])
    joblib.dump(model, path := tmp_path / "model")
    code = f"import joblib; print(joblib.load({str(path)!r}).predict({topical[0][:9]!r}).tolist())"
    assert run_python(code).strip() == str(model.predict(topical[0][:9]).tolist())
