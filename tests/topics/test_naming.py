import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import CooccurrenceVectorizer, SVDEmbedder, describe_clusters, topic_pipeline
from sklearn_wordspace.topics.describing.naming import name_clusters
from tests.samples import topical_documents


def describe(*groups, **settings):
    texts = [text for group in groups for text in group]
    labels = [label for label, group in enumerate(groups) for _ in group]
    model = make_pipeline(CooccurrenceVectorizer(**settings), SVDEmbedder(4, random_state=0))
    return describe_clusters(model.fit(texts), texts, labels=labels).clusters


def varied(template):
    return [template.format(f"x{n}", f"y{n}") for n in range(12)]


OTHER = varied("{} the weather {} is fine")


@pytest.mark.parametrize(
    ("template", "keywords"),
    [
        ("{} the customer service {}", ("customer service",)),
        ("{} bank of america {}", ("bank of america",)),
        ("why {} top up {} 2024", ("top up",)),
        ("{} 图书馆 {}", ("图书馆",)),
        ("{} น้ำดื่ม {}", ("น้ำดื่ม",)),
        ("flight {} flights {}", ("flight",)),
    ],
)
def test_keywords_are_whole_phrases_and_neither_numbers_nor_function_words(template, keywords):
    cluster = describe(varied(template), OTHER)[0]
    assert cluster.keywords == keywords and cluster.name == keywords[0]
    assert not any(" " in word for word in cluster.words)


def test_punctuation_from_a_tokenizer_is_no_keyword():
    cluster = describe(varied("《 {} 猫 {} 》"), OTHER, tokenizer=str.split)[0]
    assert cluster.words == cluster.keywords == ("猫",)


def test_copies_do_not_name_a_cluster():
    group = [*varied("{} refund {}"), *["spam eggs"] * 99]
    assert describe(group, OTHER, window="document", min_count=1)[0].keywords == ("refund",)


@given(st.lists(st.lists(st.sampled_from(["a b", "cc", "dd", "e" * 50, "Topic 1"]), unique=True)))
def test_names_are_short_and_distinct(keywords):
    names = name_clusters(range(len(keywords)), keywords)
    assert len(set(names)) == len(keywords) and all(0 < len(name) < 90 for name in names)


def test_a_topic_pipelines_description_has_themes_and_leftovers():
    texts = [
        *topical_documents(900, n_topics=9)[0],
        " ".join(f"t{topic}w0" for topic in range(0, 9, 2)),
        "?",
    ]
    model = topic_pipeline(9, random_state=0).set_params(topicclusterer__min_similarity=0.7)
    description = describe_clusters(model.fit(texts), texts)
    assert [cluster.label for cluster in description.clusters] == list(range(9))
    assert description.unassigned_positions == tuple(np.flatnonzero(model[-1].labels_ < 0))
    assert description.unassigned_positions[-2:] == (900, 901)
    for theme in description.themes:
        assert set(model[-1].themes(topics=theme.clusters)) == {theme.label}
    assert sum(theme.size for theme in description.themes) == model[-1].sizes_.sum()
    assert len(description.themes) == 3 and "No topic fits" in repr(description)
