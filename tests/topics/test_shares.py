"""Several topics in a document, how sure a topic is, and why."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.metrics.cluster import contingency_matrix

from sklearn_wordspace import TopicModel, describe_clusters, topic_pipeline
from sklearn_wordspace.text.passages import cut_passages
from sklearn_wordspace.text.tokenizing.rules import rules_for
from tests.samples import hard_documents, topical_documents

SENTENCES, SUBJECTS = topical_documents(1200, n_topics=4, length=12)
# Each answer has two sentences on one subject, and one on the next.
ROWS = [(n + 1, n, n + 4) for n in range(1195) if n % 12 < 4]
ANSWERS = ["! ".join(SENTENCES[row] for row in rows) for rows in ROWS]
HARD, CLASSES = hard_documents(own=0.2, length=10)


@pytest.fixture
def by_sentence():
    return TopicModel(4, unit="sentence", random_state=0).fit(ANSWERS)


@pytest.fixture
def hard():
    return TopicModel(4, random_state=0).fit(HARD)


def cut(text, unit="sentence"):
    return cut_passages([text], unit, rules_for(())).texts


@pytest.mark.parametrize(
    "sentences",
    [
        "the food was great.| service was slow.|the price is ok.| too loud...| never again",
        "Mr. Smith paid $3.50, e.g. for tea.| See http://shop.example.de/a.html and amazon.com",
        "good food;| slow service!!|rude staff?| yes",
        "Title|\nA line that a mail program has wrapped at some seventy\ncharacters goes on.",
        "菜很好吃。|服务太慢！|价格还行",
        "еда отличная.| обслуживание медленное",
        "खाना अच्छा था।| सेवा धीमी थी",
        "อาหารอร่อยมากทุกจาน| แต่บริการช้ามากเลยวันนี้",
        "😀 fine.| Next",
        "THE FOOD WAS GREAT.|THE STAFF AT SHOP.COM WAS RUDE",
        "good food .|slow service",
    ],
)
def test_sentences_are_cut_in_any_script_and_despite_sloppy_punctuation(sentences):
    assert cut(sentences.replace("|", "")) == [one.strip() for one in sentences.split("|")]
    assert cut("half \ud800 a pair. Next") == ["half \ud800 a pair.", "Next"]


def test_the_tags_that_end_a_line_end_a_sentence():
    rules = topic_pipeline()[0].fit(SENTENCES).text_rules_
    found = cut_passages(
        ["<p>good <b>hot</b> food</p><p>slow<br/>rude staff</p>"], "sentence", rules
    )
    assert [text.split() for text in found.texts] == [
        ["good", "hot", "food"],
        ["slow"],
        ["rude", "staff"],
    ]


def test_passages_are_equal_and_text_without_punctuation_is_cut_too():
    assert cut("a b c d e f g", 5) == ["a b c", "d e f g"]
    assert cut(list("abcde"), 2) == [["a"], ["b", "c"], ["d", "e"]]
    assert cut("图书馆开门了", 2) == ["图书", "馆开门了"]
    assert [len(part.split()) for part in cut("word " * 120)] == [30] * 4


@given(
    st.lists(st.text("ab .!\n\r\u2029图。1", max_size=30), min_size=1, max_size=5),
    st.sampled_from(["sentence", 1, 3]),
)
def test_each_document_keeps_its_letters_in_at_least_one_passage(documents, unit):
    texts, offsets = cut_passages(documents, unit, rules_for(()))
    for document, start, end in zip(documents, offsets, offsets[1:], strict=False):
        assert end > start
        assert [*filter(str.isalpha, "".join(texts[start:end]))] == [*filter(str.isalpha, document)]


def test_shares_are_those_of_the_words_in_each_topics_sentences(by_sentence):
    topics = by_sentence.predict(SENTENCES)
    assert np.mean(contingency_matrix(SUBJECTS, topics).max(axis=1)) > 295
    expected = np.array([np.bincount(topics[list(rows)], minlength=4) / 3 for rows in ROWS])
    assert_allclose(by_sentence.transform(ANSWERS), expected, atol=1e-6)
    assert np.mean(by_sentence.labels_ == expected.argmax(axis=1)) > 0.99
    assert_array_equal(by_sentence.predict(ANSWERS), by_sentence.labels_)
    assert by_sentence.transform(["", f"{SENTENCES[0]}! {'zebra ' * 36}"]).sum(axis=1).tolist() == [
        0,
        0.25,
    ]


def test_a_model_of_whole_documents_gives_shares_from_sentences_too():
    model = TopicModel(4, random_state=0).fit(SENTENCES).set_output(transform="pandas")
    frame = model.merge(3, 1).transform(["! ".join(SENTENCES[:4])])
    assert frame.iloc[0].to_dict() == {"topicmodel0": 0.25, "topicmodel2": 0.25, "topicmodel3": 0.5}


def test_with_a_unit_corrections_reach_the_labels_and_the_saved_file(by_sentence, tmp_path):
    before, others = by_sentence.labels_, by_sentence.assign(ANSWERS).other_topics()
    by_sentence.drop(0).save(tmp_path / "model.skops")
    loaded = TopicModel.load(tmp_path / "model.skops")
    expected = [label or [*other, -1][0] for label, other in zip(before, others, strict=True)]
    assert loaded.labels_.tolist() == loaded.predict(ANSWERS).tolist() == expected


def test_with_a_unit_a_description_counts_documents_and_shows_passages(by_sentence):
    dates = np.datetime64("2024-01-01") + np.arange(len(ANSWERS)) * np.timedelta64(1, "D")
    description = by_sentence.describe(ANSWERS, dates=dates)
    assert [one.size for one in description.clusters] == list(
        (by_sentence.transform(ANSWERS) > 0).sum(axis=0)
    )
    assert (description.n_documents, description.n_passages) == (len(ANSWERS), 3 * len(ANSWERS))
    for one in description.clusters:
        assert one.documents[0] in ANSWERS[one.positions[0]]
        assert by_sentence.predict(one.documents).tolist() == [one.label] * 3


def test_a_footer_of_short_sentences_is_in_no_share():
    footer = "! Sent from my phone. Please excuse any typos. Think before you print this mail."
    texts = [answer + footer * (row % 2) for row, answer in enumerate(ANSWERS)]
    model = TopicModel(4, unit="sentence", random_state=0).fit(texts)
    assert_allclose(model.transform(texts), model.transform(ANSWERS))
    assert "excuse" in model.describe(texts).boilerplate[0].text


def test_confidence_tells_which_documents_another_seed_keeps():
    model = TopicModel(9, random_state=0).fit(HARD)
    sure, areas = model.confidence(HARD), []
    for seed in range(1, 6):
        other = topic_pipeline(9, random_state=seed).fit_predict(HARD)
        matches = contingency_matrix(other, model.labels_).argmax(axis=1)
        homes = contingency_matrix(model.labels_, other).argmax(axis=1)
        areas.append(
            roc_auc_score((matches[other] == model.labels_) & (homes[model.labels_] == other), sure)
        )
    assert np.mean(areas) > 0.75 and 0 <= sure.min() < 0.5 < 0.99 < sure.max() <= 1
    assert model.confidence(["", "zebra"]).tolist() == [0, 0]


def test_confidence_follows_corrections_and_gives_a_topic_its_stability(hard):
    sure, labels = hard.confidence(HARD), hard.labels_
    stabilities = [one.stability for one in hard.describe(HARD).clusters]
    assert_allclose(stabilities, [sure[labels == topic].mean() for topic in range(4)], rtol=1e-5)
    after = hard.merge(1, 2).split(0).confidence(HARD)
    assert_allclose(after[labels > 2], sure[labels > 2], rtol=1e-5)
    assert (after - sure)[labels == 0].max() <= 1e-6 and (after - sure)[labels == 1].min() >= 0
    assert (after - sure)[labels == 0].min() < -0.3 and (after - sure)[labels == 1].max() > 0


def test_the_shares_of_an_explanation_are_each_words_part_of_the_lead(hard):
    words = HARD[0].split()
    topic, runner_up, shares = hard.explain(" ".join([*words, words[0], "?"]))
    vectors, (vectorizer, clusterer) = hard.pipeline_[1].vectors_, hard.pipeline_[2:]
    distances = hard.pipeline_.transform([" ".join([*words, words[0]])])[0]
    assert [topic, runner_up] == distances.argsort()[:2].tolist()
    between = clusterer.cluster_centers_[topic] - clusterer.cluster_centers_[runner_up]
    parts = {
        word: (1 + np.log([*words, words[0]].count(word)))
        * vectorizer.word_weights_[vectorizer.vocabulary_[word]]
        * ((vectors[word] - vectorizer.mean_) @ between)
        for word in words
    }
    assert dict(shares) == pytest.approx(
        {w: p / sum(parts.values()) for w, p in parts.items()}, abs=1e-4
    )
    assert [share for _, share in shares] == sorted(dict(shares).values(), reverse=True)


def test_an_explanation_follows_corrections_and_passages(hard, by_sentence):
    hard.split(0).merge(1, 2).drop(3)
    for text, label in zip(HARD[:40], hard.labels_, strict=False):
        topic, runner_up, words = hard.explain(text)
        assert topic == label and (topic == -1 or runner_up in set(hard.topics_) - {topic})
        assert sum(dict(words).values()) == pytest.approx(float(topic >= 0), abs=1e-3)
    assert hard.explain("") == (-1, -1, [])
    topic, _, words = by_sentence.explain(ANSWERS[0])
    assert topic == by_sentence.labels_[0] and words[0][0].startswith("t0w")


@pytest.mark.parametrize(("n_lines", "n_words"), [(150, 300), (3000, 30), (3000, 3000)])
def test_random_words_are_said_to_have_no_clear_topics(n_lines, n_words, tmp_path):
    pool = np.unique(" ".join(HARD).split())[:n_words]
    lines = list(map(" ".join, np.random.default_rng(0).choice(pool, (n_lines, 10))))
    model = TopicModel(random_state=0).fit(lines)
    for description in (
        model.describe(lines[:20]),
        describe_clusters(model.pipeline_[:-1], lines, labels=model.labels_),
    ):
        description.write_html(tmp_path / "page.html")
        assert str(description).startswith("There are no clear topics")
        assert "There are no clear topics" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    "texts",
    [
        HARD,
        SENTENCES[:120],
        [
            " ".join(f"t{n % 3}w{w}" for w in row)
            for n, row in enumerate(np.random.default_rng(0).integers(8, size=(300, 8)))
        ],
    ],
)
def test_faint_topics_and_small_vocabularies_are_clear(texts):
    assert TopicModel(random_state=0).fit(texts).describe(texts).is_clear
