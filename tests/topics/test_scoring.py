from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    RandomIndexingEmbedder,
    topic_scorer,
)
from tests.samples import topical_documents


def score(labels, X):
    return topic_scorer(SimpleNamespace(predict=lambda _: labels), X)


@pytest.mark.parametrize("n_topics", [2, 8])
def test_separate_topics_score_their_entropy_over_one_bit_more(n_topics):
    labels = np.arange(400) % n_topics
    texts = [f"a{label} b{label} c{label}" for label in labels]
    bits = np.log2(n_topics)
    assert score(labels, texts) == pytest.approx(bits / (bits + 1), abs=0.03)


def test_true_topics_beat_merged_split_and_random_ones():
    texts, labels = topical_documents(600, n_topics=6)
    rng = np.random.default_rng(0)
    best = score(labels, texts)
    assert best > score(labels // 2, texts) > score(labels // 3, texts)
    assert best > score(labels + 6 * rng.integers(2, size=600), texts)
    for useless in (rng.integers(6, size=600), np.arange(600), np.zeros(600)):
        assert score(useless, texts) == pytest.approx(0, abs=0.02)


def test_text_generators_and_corpora_score_alike(topical):
    texts, labels = topical
    corpus = CooccurrenceVectorizer(min_count=50, window=1).fit_transform(texts)
    assert score(labels, texts) == score(labels, iter(texts)) == score(labels, corpus)


def test_a_search_finds_the_dimensions_and_clusters_without_labels():
    steps = [
        RandomIndexingEmbedder(random_state=0),
        DocumentVectorizer(),
        KMeans(n_init=3, random_state=0),
    ]
    model = Pipeline(list(zip(["embed", "pool", "cluster"], steps, strict=True)))
    grid = {"embed__n_components": [2, 64], "cluster__n_clusters": [2, 6, 20]}
    search = GridSearchCV(model, grid, scoring=topic_scorer, cv=2, error_score="raise")
    search.fit(topical_documents(600, n_topics=6)[0])
    assert search.best_params_ == {"embed__n_components": 64, "cluster__n_clusters": 6}


def test_documents_without_a_shared_word_are_refused():
    with pytest.raises(ValueError, match="share words"):
        score([0, 1], ["a b", "c d"])


def test_documents_without_a_topic_tell_nothing():
    labels = np.arange(400) % 4
    texts = [f"a{label} b{label} c{label}" for label in labels]
    # Half the links are left, between two topics: 1 bit over 2.
    assert score(np.where(labels < 2, labels, -1), texts) == pytest.approx(0.5 * 0.5, abs=0.03)
    assert score(np.full(400, -1), texts) == 0
