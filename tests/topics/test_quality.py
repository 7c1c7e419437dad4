"""Floors on hard corpora. Each lies between what a part of the method gives, on and off."""

import numpy as np
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics import roc_auc_score

from sklearn_wordspace import TopicClusterer, novelty_scores, topic_pipeline
from tests.samples import hard_documents

TEXTS, CLASSES = hard_documents(own=0.3, length=14)


def vectors(texts, seed=0):
    return topic_pipeline(random_state=seed)[:-1].fit_transform(texts)


def test_drawing_together_tightens_the_classes():
    features = vectors(TEXTS)
    assert np.mean([np.linalg.norm(features[own == CLASSES].mean(0)) for own in range(12)]) > 0.78


def test_modularity_lets_auto_see_below_the_four_themes():
    counts = [TopicClusterer(random_state=s).fit(vectors(TEXTS, s)).n_clusters_ for s in range(3)]
    assert np.mean(counts) > 6 and np.ptp(counts) <= 2


def test_novelty_knows_the_shape_of_a_topic():
    """A mixture of a theme's three classes is nearer to its centre than any true document."""
    texts, classes = hard_documents(1200, own=0.4, length=20)
    model, rng = topic_pipeline(4, random_state=0).fit(texts[:1000]), np.random.default_rng(0)
    pools = [" ".join(np.array(texts)[classes // 3 == theme]).split() for theme in range(4)]
    mixed = [" ".join(rng.choice(pools[n % 4], 20)) for n in range(200)]
    assert roc_auc_score([0] * 200 + [1] * 200, novelty_scores(model, texts[1000:] + mixed)) > 0.5


def test_the_label_gradient_holds_classes_that_cut_across_the_themes():
    texts, classes = hard_documents(own=0.15, length=20)
    known, right = np.where(np.arange(len(texts)) < 400, classes % 3, -1), []
    for seed in range(3):
        found = TopicClusterer(3, random_state=seed).fit(vectors(texts, seed), known_labels=known)
        right.append(np.mean(found.labels_ == classes % 3))
    assert np.mean(right) > 0.858


def test_a_surplus_of_topics_at_the_start_finds_the_small_ones():
    rng, sizes = np.random.default_rng(0), 1 / np.arange(4, 44)
    classes = rng.choice(40, 2400, p=sizes / sizes.sum())
    X = np.eye(40, 80)[classes] + 0.2 * rng.normal(size=(2400, 80))
    fits = (TopicClusterer(40, random_state=seed).fit_predict(X) for seed in range(4))
    assert np.mean([nmi(classes, labels) for labels in fits]) > 0.981


def test_five_labels_serve_where_one_class_is_nine_tenths():
    texts, classes = hard_documents(6000, own=0.3, length=14)
    rows = [
        np.flatnonzero(classes < 6)[:1000],
        *(np.flatnonzero(classes == c)[:37] for c in (6, 8, 9)),
    ]
    truth = np.repeat(range(4), list(map(len, rows)))
    known = np.where(np.concatenate([np.arange(len(own)) < 5 for own in rows]), truth, -1)
    features = vectors([texts[row] for row in np.concatenate(rows)])
    found = TopicClusterer(4, random_state=0).fit_predict(features, known_labels=known)
    assert np.mean(found == truth) > 0.9 and np.mean((found == truth)[truth > 0]) > 0.7


def test_a_new_subject_whose_parts_lie_beside_known_topics_opens_as_one():
    rng, classes, is_new = np.random.default_rng(0), np.arange(2000) % 8, np.arange(2000) >= 1600
    X = np.eye(8, 40)[classes] + 0.05 * rng.normal(size=(2000, 40))
    X[is_new, 8] += 0.9
    found = TopicClusterer(random_state=0).fit(X, known_labels=np.where(is_new, -1, classes))
    assert found.n_clusters_ == 9 and not (found.labels_[~is_new] == 8).any()


def test_rare_forms_of_words_count_for_their_relatives():
    texts, classes = hard_documents(240, own=0.4, length=20)
    rng, endings = np.random.default_rng(0), ["", "", "", *(a + b for a in "aeo" for b in "bcdf")]
    texts = [" ".join(word + rng.choice(endings) for word in text.split()) for text in texts]
    fits = (topic_pipeline(12, random_state=seed).fit_predict(texts) for seed in range(3))
    assert np.mean([nmi(classes, labels) for labels in fits]) > 0.6
