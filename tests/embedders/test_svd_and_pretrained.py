import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    PretrainedEmbedder,
    SVDEmbedder,
    WordVectors,
)
from tests.samples import plain_ppmi


@pytest.mark.parametrize("direction", ["both", "left"])
def test_window_contexts_give_the_svd_of_ppmi(topical, direction):
    corpus = CooccurrenceVectorizer(direction=direction).fit_transform(topical[0])
    model = SVDEmbedder(5, subsample=None, random_state=0).fit(corpus)
    left, values, _ = np.linalg.svd(plain_ppmi(corpus.cooccurrence.toarray()))
    assert_allclose(model.singular_values_, values[:5], rtol=1e-3)
    assert_allclose(abs(model.vectors_.matrix[:, :3]), abs(left * values**0.5)[:, :3], atol=1e-3)


def test_document_contexts_give_lsa(topical):
    pooler = DocumentVectorizer(center=None, weighting="tfidf", normalize=True)
    embedder = SVDEmbedder(3, context="document", random_state=0)
    ours = make_pipeline(CooccurrenceVectorizer(min_count=1), embedder, pooler)
    lsa = make_pipeline(
        TfidfVectorizer(sublinear_tf=True), TruncatedSVD(3, algorithm="arpack"), Normalizer()
    )
    assert_allclose(
        abs(ours.fit_transform(topical[0])), abs(lsa.fit_transform(topical[0])), atol=1e-3
    )


def test_pretrained_vectors_serve_words_that_training_never_saw(tmp_path):
    path = tmp_path / "vectors.txt"
    WordVectors(["cat", "rare", "unseen", "the"], np.eye(4)).save(path)
    chain = make_pipeline(
        CooccurrenceVectorizer(min_count=2, stop_words=["the"]),
        PretrainedEmbedder(path),
        DocumentVectorizer(center=None, weighting="tfidf"),
    ).fit(["cat cat rare", "cat"])
    path.unlink()
    assert_array_equal(chain.transform(["rare zzz", "the unseen"]), np.eye(4)[1:3])
    weights = np.array([1, 1 + np.log(3)])
    assert_allclose(chain.transform(["cat unseen"])[0, [0, 2]], weights / weights.sum(), rtol=1e-6)
