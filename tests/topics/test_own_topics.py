import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from sklearn_wordspace import TopicModel
from tests.samples import hard_documents, topical_documents

TEXTS, SUBJECTS = topical_documents(800, n_topics=4)


def fit(topics, n_clusters=None, texts=TEXTS, **labels):
    return TopicModel(n_clusters or len(topics), topics=topics, random_state=0).fit(texts, **labels)


def telling_word(texts, classes, own, rank):
    """Return the word of some rank among those that are mostly in one class."""
    inside, outside = (
        " ".join(np.array(texts)[mask]).split() for mask in (classes == own, classes != own)
    )
    words, counts = np.unique(inside, return_counts=True)
    return [w for w in words[np.argsort(-counts)][:60] if outside.count(w) < inside.count(w)][
        rank
    ].item()


def test_names_and_keywords_become_the_first_topics_in_their_order():
    model = fit({"Three": "t3w5", "t0w9": "", "One": ["t1w4", "t1w7"], "t2w3": np.nan})
    assert_array_equal(model.predict(TEXTS), np.array([1, 2, 3, 0])[SUBJECTS])
    assert [model.names_[n] for n in range(4)] == ["Three", "t0w9", "One", "t2w3"]


def test_a_series_is_a_list_or_a_mapping_and_no_topic_opens_if_all_are_named():
    named = pd.Series({f"Name {n}": f"t{n}w1" for n in range(4)})
    for topics, first in (named, "Name 0"), (named.reset_index(drop=True), "t0w1"):
        model = fit(topics, "auto")
        assert model.names_[0] == first and model.labels_.tolist() == SUBJECTS.tolist()


@pytest.mark.parametrize("n_clusters", ["auto", 4])
def test_what_fits_no_name_opens_topics(n_clusters):
    model = fit(["t2w3", "t0w3"], n_clusters)
    assert_array_equal(model.labels_.clip(max=2), np.array([1, 2, 0, 2])[SUBJECTS])
    assert len(model.topics_) == 4


def test_a_name_that_the_text_lacks_stays_empty_even_if_it_has_a_function_word(tmp_path):
    texts = [
        f"the {text}" if subject else text for text, subject in zip(TEXTS, SUBJECTS, strict=True)
    ]
    with pytest.warns(UserWarning, match="'The zebra', so those stay empty"):
        model = fit(["t0w1", "The zebra", "t1w1"], texts=texts)
    assert set(model.labels_) == {0, 2} and model.names_[1] == "The zebra"
    assert not model.transform(texts)[:, 1].any() and model.confidence(texts).min() > 0
    assert model.describe(texts).clusters[1].size == 0 and model.explain(texts[0]).runner_up == 2


def test_function_words_in_a_name_bring_in_no_documents():
    texts, classes = hard_documents(600, own=0.15, length=10)
    names = [telling_word(texts, classes, own, 3) for own in (0, 3, 6)]
    texts = [f"the {text}" if row % 3 else text for row, text in enumerate(texts)]
    plain, worded = (fit([first + names[0], *names[1:]], texts=texts) for first in ("", "The "))
    assert np.mean(plain.labels_ == worded.labels_) > 0.95


def test_known_labels_join_the_names_or_add_classes():
    known = [{1: "b", 3: "Extra"}.get(s) if row < 20 else None for row, s in enumerate(SUBJECTS)]
    known[4] = "B"
    model = fit({"A": "t0w1", "B": "t1w9", "C": "t2w1"}, 4, known_labels=known)
    assert model.labels_[4] == 1 and model.names_[3] == "Extra"
    assert_array_equal(model.predict(TEXTS), SUBJECTS)


def test_a_warm_start_adds_a_new_name_and_does_not_bring_back_a_dropped_one():
    model = fit(["t0w1", "t1w1", "t2w1"], texts=np.array(TEXTS)[SUBJECTS < 3]).drop(1)
    model.set_params(warm_start=True, n_clusters="auto", topics=["t0w1", "t1w1", "t2w1", "t3w1"])
    names = [model.fit(TEXTS).names_.get(label) for label in model.fit(TEXTS).labels_[:4]]
    assert names == ["t0w1", None, "t2w1", "t3w1"]


def test_names_serve_where_one_class_is_nine_tenths():
    texts, classes = hard_documents(6000, own=0.3, length=14)
    rows = [np.flatnonzero(classes == c)[: 37 if c else 1000] for c in (0, 6, 8, 9)]
    own, truth = (
        [texts[row] for row in np.concatenate(rows)],
        np.repeat(range(4), list(map(len, rows))),
    )
    found = fit([telling_word(texts, classes, c, 0) for c in (0, 6, 8, 9)], texts=own).labels_
    assert np.mean(found == truth) > 0.9 and np.mean((found == truth)[truth > 0]) > 0.7


def test_one_rare_word_for_each_of_twelve_close_classes_is_enough():
    texts, classes = hard_documents(own=0.2, length=14)
    names = [telling_word(texts, classes, own, 5) for own in range(12)]
    assert np.mean(fit(names, texts=texts).labels_ == classes) > 0.8


def test_a_small_topic_stays_true_to_its_name():
    texts = [
        f"{text[:40]} damaged dent torn" if row % 40 == 0 else text
        for row, text in enumerate(TEXTS)
    ]
    labels = fit(["t0w0", "t1w0", "t2w0", "t3w0", "damaged"], texts=texts).labels_
    assert np.mean(np.flatnonzero(labels == 4) % 40 == 0) > 0.8


@pytest.mark.parametrize(
    ("topics", "n_clusters", "cause"),
    [
        (["Bags", " bags"], "auto", "one name twice: 'Bags', 'bags'"),
        (["t0w0", " "], "auto", "Topic 1 of topics has an empty name"),
        ([], "auto", "at least one name"),
        ("Bags", "auto", "a list of names"),
        ({"t0w0", "t1w0"}, "auto", "a list of names"),
        ({"Bags": 3}, "auto", "must be strings"),
        (pd.DataFrame({"name": ["Bags"]}), "auto", "topics is a table"),
        (["Gepäck", "Verspätung"], "auto", "in the language of the documents"),
        ([f"name{n}" for n in range(801)], "auto", "801 names, but there are only 800"),
        (["t0w0", "t1w0", "t2w0"], 2, "at least the 3 topics"),
    ],
)
def test_bad_names_are_refused_with_the_cause(topics, n_clusters, cause):
    with pytest.raises(ValueError, match=cause):
        clone(TopicModel(n_clusters, topics=topics)).fit(TEXTS)
