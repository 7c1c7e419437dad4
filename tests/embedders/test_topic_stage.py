"""The topic stage, which every embedder that learns goes through, and its teacher."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics import normalized_mutual_info_score as nmi

from sklearn_wordspace import (
    BaseEmbedder,
    CooccurrenceVectorizer,
    GloVeEmbedder,
    PretrainedEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    WordVectors,
    topic_pipeline,
)
from sklearn_wordspace.embedders.topic_stage import tuning
from sklearn_wordspace.embedders.topic_stage.share import correlations
from tests.samples import hard_documents, knowing_vectors, two_languages

TEXTS, CLASSES = hard_documents(own=0.3, length=14)
FEW, FEW_CLASSES = hard_documents(400, own=0.25, length=14)
TEACHER = knowing_vectors(FEW_CLASSES)


class Backwards(BaseEmbedder):
    """Somebody's own embedder, with fewer words than the corpus and in another order."""

    def _embed(self, corpus):
        matrix = RandomIndexingEmbedder(normalize=True, random_state=0).fit(corpus).vectors_.matrix
        return WordVectors(corpus.words[:0:-1], matrix[:0:-1])


LEARNERS = [
    GloVeEmbedder(x_max=3, subwords=True, random_state=0),
    RandomIndexingEmbedder(random_state=0),
    SVDEmbedder(random_state=0),
    Backwards(),
]


def chain(embedder=LEARNERS[0], n_topics=12):
    return topic_pipeline(n_topics, random_state=0).set_params(gloveembedder=clone(embedder))


def taught(teacher, texts=FEW, **options):
    return chain(**options).fit(texts, gloveembedder__teacher=teacher)


def tightness(model, texts=TEXTS):
    features = model[:-1].fit(texts).transform(TEXTS)
    return np.mean([np.linalg.norm(features[own == CLASSES].mean(0)) for own in range(12)])


@pytest.mark.parametrize("embedder", LEARNERS, ids=lambda one: type(one).__name__)
def test_every_embedder_gains_from_the_stage(embedder, monkeypatch):
    staged = tightness(chain(embedder))
    monkeypatch.setattr(type(embedder), "_shapes_for_topics", lambda *_: False)
    assert staged > tightness(chain(embedder)) + 0.03


def test_initial_vectors_and_a_warm_start_leave_the_stage_on():
    plain, word = tightness(chain()), TEXTS[0].split()[0]
    initial = WordVectors([word], np.full((1, 100), 0.1))
    assert tightness(chain().set_params(gloveembedder__initial_vectors=initial)) > plain - 0.01
    again = chain().set_params(gloveembedder__warm_start=True).fit(TEXTS[:1200])
    assert tightness(again) > plain - 0.02


def test_random_indexing_goes_on_from_staged_vectors():
    model = chain(LEARNERS[1]).fit(TEXTS[:2000])
    before = model.predict(TEXTS)
    model[1].partial_fit(TEXTS[2000:])
    assert np.mean(model.predict(TEXTS) == before) > 0.9


def test_the_published_methods_and_given_vectors_pass_it_by():
    corpus = CooccurrenceVectorizer(window="document").fit_transform(TEXTS)
    glove = GloVeEmbedder(8, negative=0, subsample=None, max_iter=2, random_state=0).fit(corpus)
    assert_allclose(glove.vectors_.matrix, glove.word_factors_ + glove.context_factors_)
    counted = RandomIndexingEmbedder(weighting="count", normalize=False, subsample=None).fit(corpus)
    assert_array_equal(counted.vectors_.matrix, counted.vectors_.matrix.round())
    lsa = SVDEmbedder(8, context="document", random_state=0).fit(corpus).vectors_.matrix
    assert_allclose(lsa.T @ lsa, np.eye(8), atol=1e-3)
    assert PretrainedEmbedder(glove.vectors_).fit(corpus).vectors_ is glove.vectors_


@pytest.mark.parametrize("embedder", LEARNERS, ids=lambda one: type(one).__name__)
def test_a_teacher_improves_the_topics_of_every_embedder(embedder):
    alone = nmi(FEW_CLASSES, chain(embedder).fit_predict(FEW))
    model = taught(TEACHER, embedder=embedder)
    assert nmi(FEW_CLASSES, model.predict(FEW)) > alone + 0.15
    assert 0.5 < model[1].teacher_share_ < 1


def test_documents_that_were_not_encoded_gain_too():
    texts, classes = hard_documents(1200, own=0.15, length=14)
    teacher = knowing_vectors(classes) * (np.arange(1200) < 800)[:, None]
    plain, model = chain().fit(texts), taught(teacher, texts)
    before, after = (nmi(classes[800:], one.predict(texts[800:])) for one in (plain, model))
    assert after > before + 0.015
    assert_array_equal(taught(sparse.csr_matrix(teacher), texts)[-1].labels_, model[-1].labels_)


def test_contrast_tells_close_classes_apart(monkeypatch):
    texts, classes = hard_documents(2400, own=0.12, length=12)

    def score():
        return nmi(classes, taught(knowing_vectors(classes), texts)[-1].labels_)

    with_contrast = score()
    monkeypatch.setattr(tuning, "CONTRAST_STEPS", 0)
    assert with_contrast > score() + 0.01


def test_on_too_little_text_to_confirm_it_a_teacher_gets_the_benefit_of_the_doubt(monkeypatch):
    texts, classes = hard_documents(100, own=0.1, length=14)

    def score():
        return nmi(classes, taught(knowing_vectors(classes), texts)[-1].labels_)

    trusted = score()
    monkeypatch.setattr(tuning, "BENEFIT", 0)
    with pytest.warns(UserWarning, match="agrees too little"):
        assert trusted > score() + 0.2


def test_a_teacher_that_knows_only_the_words_or_nothing_changes_nothing():
    counts = CooccurrenceVectorizer().fit_transform(TEXTS).term_counts
    rng, plain = np.random.default_rng(0), chain().fit(TEXTS)[1].vectors_.matrix
    by_words = counts.sign() @ rng.normal(size=(counts.shape[1], 64))
    for teacher in (by_words, rng.normal(size=(len(TEXTS), 64)), np.ones((len(TEXTS), 3))):
        with pytest.warns(UserWarning, match="agrees too little"):
            embedder = taught(teacher, TEXTS)[1]
        assert embedder.teacher_share_ == 0
        assert_array_equal(embedder.vectors_.matrix, plain)


def test_topics_follow_subjects_across_languages():
    texts, subjects, languages = two_languages()
    assert nmi(languages, chain(n_topics=4).fit_predict(texts)) > 0.4
    labels = taught(knowing_vectors(subjects, noise=0.6), texts, n_topics=4).predict(texts)
    assert nmi(subjects, labels) > 0.9


def test_a_language_that_the_teacher_does_not_know_keeps_its_topics():
    texts, subjects, languages = two_languages()
    teacher = knowing_vectors(np.where(languages, 4, subjects))
    labels = taught(teacher, texts, n_topics=8).predict(texts)
    assert nmi(subjects + 4 * languages, labels) > 0.9


def test_threads_copies_and_the_order_of_the_rows_change_no_bit():
    expected, order = taught(TEACHER)[1].vectors_.matrix, np.r_[399:-1:-1, 5, 5, 9]
    other = clone(LEARNERS[0]).set_params(n_jobs=3)
    found = taught(TEACHER[order], [FEW[row] for row in order], embedder=other)
    assert_array_equal(found[1].vectors_.matrix, expected)


def test_metadata_routing_reaches_the_teacher():
    with config_context(enable_metadata_routing=True):
        model = chain()
        model[1].set_fit_request(teacher=True)
        assert model.fit(FEW, teacher=TEACHER)[1].teacher_share_ > 0.5


@settings(max_examples=10)
@given(st.integers(0, 99))
def test_agreement_is_the_partial_correlation(seed):
    rng = np.random.default_rng(seed)
    ours, theirs, counts = rng.normal(size=(12, 3)), rng.normal(size=(12, 4)), rng.random((12, 5))
    words = counts / np.linalg.norm(counts, axis=1, keepdims=True)
    sides = (ours, theirs, words - words.mean(axis=0))
    r = np.corrcoef([(side @ side.T)[np.triu_indices(12, 1)] for side in sides])
    expected = (r[0, 1] - r[0, 2] * r[1, 2]) / np.sqrt((1 - r[0, 2] ** 2) * (1 - r[1, 2] ** 2))
    found = correlations(ours, theirs, sparse.csr_matrix(counts))
    assert found == pytest.approx((expected, r[1, 2]), abs=1e-3)


@pytest.mark.parametrize(
    ("teacher", "cause"),
    [
        (TEACHER[1:], r"each of the 400 documents given, but its shape is \(399, "),
        (TEACHER[:, 0], r"its shape is \(400,\)"),
        (np.where(np.arange(400)[:, None] == 7, np.nan, TEACHER), "row 7 has NaN"),
        (0 * TEACHER, "all zeros"),
        (FEW, "is no such table"),
        (sparse.eye(400, 9000), "the limit is 8,192"),
        (len, "Call the encoder"),
    ],
)
def test_bad_vectors_are_refused(teacher, cause):
    with pytest.raises(ValueError, match=cause):
        taught(teacher)


@pytest.mark.parametrize("rows", [slice(400, None), slice(3)])
def test_a_lesson_of_empty_or_very_few_documents_is_left_out(rows):
    teacher = np.zeros((420, 32))
    teacher[rows] = 1
    with pytest.warns(UserWarning, match="too few documents"):
        assert taught(teacher, FEW + [""] * 20)[1].teacher_share_ == 0


def test_a_teacher_needs_whole_documents_and_an_embedder_that_learns():
    with pytest.raises(ValueError, match="window='document'"):
        GloVeEmbedder().fit(FEW, teacher=TEACHER)
    with pytest.raises(ValueError, match="takes no teacher"):
        PretrainedEmbedder(WordVectors(["a"], [[1]])).fit(FEW, teacher=TEACHER)
