from copy import deepcopy
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import TopicClusterer, TopicModel, describe_clusters, topic_pipeline
from tests.samples import hard_documents, topical_documents

TEXTS, CLASSES = hard_documents(1200, own=0.4, length=20)
PLAIN, SUBJECTS = topical_documents(600, n_topics=6)


@pytest.fixture(scope="module")
def fitted():
    return TopicModel(4, random_state=0).fit([*TEXTS, ""])


@pytest.fixture
def model(fitted):
    return deepcopy(fitted)


def children(model, node):
    return [child for child, parent in model.parents_.items() if parent == node]


def test_the_tree_has_the_themes_as_topics_and_the_classes_below(model):
    assert ari(CLASSES // 3, model.labels_[:-1]) > 0.95 and model.labels_[-1] == -1
    assert list(model.names_) == list(model.parents_) == list(range(len(model.parents_)))
    assert len(set(model.names_.values())) == len(model.parents_) <= 4 * len(TEXTS) ** 0.5
    assert children(model, -1) == model.topics_.tolist() == [0, 1, 2, 3]
    levels = [model.predict(TEXTS, level) for level in range(5)]
    assert_array_equal(levels[0], model.labels_[:-1])
    assert max(ari(CLASSES, nodes) for nodes in levels) > 0.85
    for upper, lower in pairwise(levels):
        for a, b in set(zip(upper, lower, strict=True)):
            assert model.parents_[b] == a or (a == b and not children(model, a))


def test_keywords_of_subtopics_tell_them_from_their_siblings(model):
    subtopics = model.describe(TEXTS).subtopics
    nodes = model.predict(TEXTS, 1)
    for one in (one for one in subtopics if one.parent in model.topics_):
        has = np.array([one.keywords[0] in text for text in TEXTS])
        siblings = (model.labels_[:-1] == one.parent) & (nodes != one.label)
        assert has[nodes == one.label].mean() > 2 * has[siblings].mean()
        assert one.size == np.sum(nodes == one.label)


def test_merging_keeps_the_parts_as_subtopics(model):
    before, names = model.labels_, model.names_
    model.merge(2, 0)
    assert_array_equal(model.labels_, np.where(before == 0, 2, before))
    own, other = sorted(children(model, 2), reverse=True)
    assert (other, model.names_[own], model.names_[0]) == (0, names[2], names[0])
    assert names[0].split(", ")[0] in model.names_[2] and names[2].split(", ")[0] in model.names_[2]
    assert_array_equal(model.split(2).labels_, np.where(before == 2, own, before))


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["merge", "split", "drop"]), st.integers(0, 99), st.integers(0, 99)
        ),
        max_size=6,
    )
)
def test_a_correction_moves_only_the_documents_that_it_names(fitted, steps):
    model = deepcopy(fitted)
    clusterer, features = model.pipeline_[-1], model.pipeline_[:-1].transform(TEXTS)
    for name, *places in steps:
        nodes = [list(model.parents_)[place % len(model.parents_)] for place in places]
        nodes = nodes[: 2 if name == "merge" else 1]
        levels, parents = (
            np.array([clusterer.predict(features, n) for n in range(4)]),
            model.parents_,
        )
        named = np.isin(levels, nodes).any(axis=0)
        try:
            getattr(model, name)(*nodes)
        except ValueError:
            assert model.parents_ == parents
            continue
        after = clusterer.predict(features)
        assert_array_equal(after, model.labels_[:-1])
        assert_array_equal(after[~named], levels[0][~named])
        assert name == "split" or len(set(after[named])) == 1
        assert name != "drop" or set(after[named]) == {-1}
        assert set(after) - {-1} == set(model.topics_) and set(model.names_) == set(model.parents_)
        assert clusterer.transform(features[:1]).shape == (1, len(clusterer.cluster_centers_))


@pytest.mark.parametrize(
    ("correct", "message"),
    [
        (lambda model: model.merge(0, 999), "no topic or subtopic 999"),
        (lambda model: model.merge(0, 0), "different topics"),
        (lambda model: model.merge(0), "two or more"),
        (lambda model: model.merge(children(model, 0)[0], 0), "which is a part of it"),
        (lambda model: model.merge(0, children(model, 0)[0]), "part of 0 already"),
        (lambda model: model.split(max(model.parents_)), "no subtopics"),
        (lambda model: model.drop(-1), "no topic or subtopic -1"),
        (lambda model: model.rename({0: "Fine", 1: " "}), "must be text"),
    ],
)
def test_a_bad_correction_changes_nothing(model, fitted, correct, message):
    with pytest.raises(ValueError, match=message):
        correct(model)
    assert (model.parents_, model.names_) == (fitted.parents_, fitted.names_)


def test_corrections_reach_descriptions_and_the_saved_file(model, tmp_path):
    model.rename({1: "Lost bags"}).merge(1, 3).drop(0).save(tmp_path / "model.skops")
    loaded = TopicModel.load(tmp_path / "model.skops")
    assert (loaded.names_, loaded.parents_) == (model.names_, model.parents_)
    assert_array_equal(loaded.predict([*TEXTS, ""]), model.labels_)
    for description in (loaded.describe(TEXTS), describe_clusters(loaded.pipeline_, TEXTS)):
        found = [(one.label, one.name, one.size) for one in description.clusters]
        assert found == [(n, model.names_[n], np.sum(model.labels_ == n)) for n in (1, 2)]
        assert f"subtopic 3: {model.names_[3]}" in repr(description)
    assert model.names_[1] == "Lost bags"
    assert loaded.pipeline_[-1].get_feature_names_out()[0] == "topicclusterer1"
    assert "Lost bags" not in loaded.fit(TEXTS).names_.values()


@pytest.mark.parametrize("first", [0, 500])
def test_a_warm_start_keeps_the_corrections_and_opens_a_new_subject(first):
    old = [text for text, subject in zip(PLAIN, SUBJECTS, strict=True) if subject < 5]
    new, subjects = topical_documents(600, n_topics=6, seed=1)
    model = TopicModel(5, random_state=0, warm_start=True).fit(old)
    model.merge(4, 0).drop(2).rename({1: "One"})
    names, before = model.names_, model.predict(new)
    after = model.fit([*old[first:], *new]).predict(new)
    assert_array_equal(after[subjects < 5], before[subjects < 5])
    assert set(after[subjects == 5]) == {max(names) + 1}
    assert names.items() < model.names_.items() and model.names_[max(names) + 1].startswith("t5w")


def test_a_warm_start_takes_labels_old_and_new():
    model = TopicModel(6, random_state=0, warm_start=True).fit(PLAIN).rename({2: "Two"})
    model.fit([*PLAIN, "zebra"], known_labels=["two", *[None] * 599, "Zoo"])
    assert (model.labels_[0], model.names_[model.labels_[-1]]) == (2, "Zoo")


def test_a_warm_start_keeps_a_topic_that_has_no_document(model):
    dropped = model.labels_[:-1] == 3
    model.drop(3).set_params(warm_start=True).fit(np.array(TEXTS)[~dropped])
    assert np.mean(model.predict(TEXTS)[dropped] == -1) > 0.3


def test_a_renamed_class_keeps_its_label_and_a_given_name_outlasts_a_merge():
    known = ["Bags" if subject == 0 and n < 200 else None for n, subject in enumerate(SUBJECTS)]
    model = TopicModel(random_state=0, warm_start=True).fit(PLAIN, known_labels=known)
    assert ari(SUBJECTS, model.labels_) == 1
    model.rename({0: "Lost"}).fit(PLAIN, known_labels=known)
    assert "Bags" not in model.names_.values() and model.labels_[0] == 0
    assert model.merge(0, 1).split(0).names_[model.labels_[0]] == "Lost"


def test_one_label_on_two_subjects_takes_both():
    known = [
        {0: "Money", 1: "money ", 2: "Login"}.get(s) if n < 60 else ""
        for n, s in enumerate(SUBJECTS)
    ]
    model = TopicModel(random_state=0).fit(PLAIN, known_labels=known)
    assert (model.names_[0], model.names_[1]) == ("Money", "Login")
    assert ari(np.maximum(SUBJECTS, 1), model.predict(PLAIN)) == 1
    assert ari(SUBJECTS, model.predict(PLAIN, level=1)) == 1


def test_topics_that_get_one_number_keep_their_rows():
    known = np.where(CLASSES % 3 == 0, 0, CLASSES)
    model = TopicModel(random_state=0).fit(TEXTS, known_labels=known)
    assert np.sum(model.predict(TEXTS) == 0) == pytest.approx(np.sum(known == 0), rel=0.03)


@pytest.mark.parametrize("size", [42, 600])
@pytest.mark.parametrize("others", [0, 2])
def test_a_label_on_unknown_words_makes_a_topic_of_one_row(size, others):
    known = [*range(others), *[-1] * (size - others), 9]
    model = TopicModel(7, random_state=0).fit([*PLAIN[:size], "zebra giraffe"], known_labels=known)
    assert np.flatnonzero(model.labels_ == 9).tolist() == [size] and 9 in model.names_
    assert ari(SUBJECTS[:size], model.labels_[:-1]) == 1


@pytest.mark.parametrize("seed", range(3))
def test_small_subjects_beside_a_large_one_get_their_nodes(seed):
    rng, sizes = np.random.default_rng(seed), [900, 20, 20, 20]
    subjects = np.repeat(range(4), sizes)
    texts = [" ".join(f"s{subject}w{n}" for n in rng.integers(30, size=10)) for subject in subjects]
    model = TopicModel(random_state=0).fit(texts)
    nodes = [model.predict(texts, level) for level in range(4)]
    assert len(set(nodes[3][:900])) <= 4
    for small in (1, 2, 3):
        own = subjects == small
        assert any(np.array_equal(level == level[own][0], own) for level in nodes)


def test_noise_is_not_cut_into_subtopics():
    rng = np.random.default_rng(0)
    words = " ".join(TEXTS).split()
    for texts in (PLAIN, [" ".join(row) for row in rng.choice(words, (2000, 12))]):
        assert TopicModel(random_state=0).fit(texts).n_levels_ == 1
    assert TopicClusterer(random_state=0).fit(rng.normal(size=(3000, 20))).n_levels_ == 1


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_columns_of_a_frame_are_joined(frame):
    titles, bodies = zip(*(text.split(" ", 1) for text in PLAIN), strict=True)
    model = TopicModel(random_state=0).fit(frame({"a": [None, *titles[1:]], "b": bodies}))
    expected = TopicModel(random_state=0).fit_predict([bodies[0], *PLAIN[1:]])
    assert (model.labels_.tolist(), model.text_columns_) == (expected.tolist(), ["a", "b"])
    later = frame({"c": PLAIN[::-1], "b": bodies, "a": titles})
    assert_array_equal(model.predict(later), model.predict(PLAIN))
    with pytest.raises(ValueError, match=r"lacks the column\(s\) 'a'"):
        model.predict(frame({"b": bodies}))


def test_any_chain_that_ends_in_a_clusterer_serves(tmp_path):
    lsa = make_pipeline(TfidfVectorizer(), TruncatedSVD(10))
    cached = topic_pipeline().set_params(memory=str(tmp_path))
    for chain in (make_pipeline(lsa, TopicClusterer()), cached):
        model = TopicModel(6, pipeline=chain, random_state=0).fit(iter(PLAIN))
        assert ari(SUBJECTS, model.predict(PLAIN)) == 1
        assert model.describe(iter(PLAIN)).clusters[model.labels_[0]].name.startswith("t0w")
    with pytest.raises(ValueError, match="ends in a TopicClusterer"):
        TopicModel(pipeline=lsa).fit(PLAIN)


def test_a_model_that_could_not_be_loaded_is_not_saved(tmp_path):
    chain = topic_pipeline().set_params(cooccurrencevectorizer__preprocessor=strip)
    with pytest.raises(ValueError, match="could run code"):
        TopicModel(pipeline=chain).fit(PLAIN).save(tmp_path / "model.skops")
    assert not list(tmp_path.iterdir())


def strip(text):
    return text.strip()


def test_scoring_works_with_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(
            topic_pipeline(random_state=0), {"topicclusterer__n_clusters": [2, 6]}, cv=2
        )
        assert search.fit(PLAIN).score(PLAIN) > 0.9
