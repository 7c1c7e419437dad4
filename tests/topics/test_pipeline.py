import dask
import dask.bag
import numpy as np
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

import sklearn_wordspace
from sklearn_wordspace import novelty_scores, topic_pipeline
from tests.samples import topical_documents

TEXTS, LABELS = topical_documents(800, n_topics=4)
OLD = [text for text, label in zip(TEXTS, LABELS, strict=True) if label < 3]


@pytest.fixture(scope="module")
def model():
    return topic_pipeline(random_state=0).fit(OLD)


def test_text_becomes_its_topics_and_an_empty_one_gets_none(model):
    assert adjusted_rand_score(LABELS[LABELS < 3], model[-1].labels_) > 0.99
    assert model.predict(["", "unseen"]).tolist() == [-1, -1]


def test_a_refit_keeps_the_numbers_and_gives_a_new_subject_a_new_one(model):
    more, labels = topical_documents(160, n_topics=4, seed=1)
    known = [*model[-1].labels_, *[-1] * len(more)]
    refit = topic_pipeline(random_state=1).fit(OLD + more, topicclusterer__known_labels=known)
    assert_array_equal(refit.predict(more), np.where(labels < 3, model.predict(more), 3))


def test_it_saves_with_public_classes_alone(model):
    untrusted = skops.io.get_untrusted_types(data=(data := skops.io.dumps(model)))
    assert {name.rpartition(".")[2] for name in untrusted} <= set(sklearn_wordspace.__all__)
    assert_array_equal(skops.io.loads(data, trusted=untrusted).predict(OLD), model[-1].labels_)


def test_a_bag_is_fitted_and_scored_by_block(model):
    with dask.config.set(scheduler="threads"):
        bag = dask.bag.from_sequence(OLD, npartitions=3)
        spread = topic_pipeline(random_state=0).fit(bag)
        assert adjusted_rand_score(spread.predict(bag).compute(), model[-1].labels_) > 0.99
        assert_allclose(novelty_scores(model, bag).compute(), novelty_scores(model, OLD), atol=1e-5)


def test_copies_of_one_document_are_refused_with_the_cause():
    with pytest.raises(ValueError, match="all documents are the same"):
        topic_pipeline().fit(["the same text"] * 20)


def test_novelty_is_high_for_another_subject_and_for_unknown_words(model):
    texts, labels = topical_documents(80, n_topics=4, seed=2)
    scores = novelty_scores(model, texts)
    assert scores[labels == 3].min() > scores[labels < 3].max()
    assert novelty_scores(model, ["", "unseen"]).tolist() == [1, 1]


def test_novelty_follows_the_formula_for_any_centres(model):
    kmeans = make_pipeline(FrozenEstimator(model[:-1]), KMeans(3, random_state=0)).fit(OLD)
    texts = [OLD[0], f"{OLD[1]} {'zzz ' * 30}"]
    cosines = cosine_similarity(model[:-1].transform(texts), kmeans[-1].cluster_centers_)
    assert_allclose(novelty_scores(kmeans, texts), 1 - cosines.max(axis=1) * [1, 0.5], atol=1e-5)
    with pytest.raises(TypeError, match="cluster_centers_"):
        novelty_scores(model[:-1], texts)


@pytest.mark.parametrize("n_clusters", ["auto", 9])
def test_the_order_of_the_rows_changes_nothing(n_clusters):
    texts = topical_documents(900, n_topics=12, length=6)[0]
    texts += [f"Fwd: {text} {text}" for text in texts[:50]] + [f"{t} {t}" for t in texts[:50]]
    order = np.random.default_rng(0).permutation(len(texts))
    model = topic_pipeline(n_clusters, random_state=0)
    expected = model.fit_predict(texts)[order].tolist()
    assert model.fit_predict([texts[row] for row in order]).tolist() == expected


@pytest.mark.parametrize("n_clusters", ["auto", 4])
def test_a_short_text_in_many_rows_fills_no_other_topic(n_clusters):
    texts, labels = topical_documents(600)
    texts = [text.replace("t0w0", "working") for text in texts]
    model = topic_pipeline(n_clusters, random_state=0)
    topics = model.fit_predict([*texts, *["Parking"] * 150, *["c3 c5"] * 100, "wroking"])
    assert topics[600] == -1 and topics[-1] == topics[0]
    assert topics[750] not in topics[:600] and len(set(zip(labels, topics, strict=False))) == 3
