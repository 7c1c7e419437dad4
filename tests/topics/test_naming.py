import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    SVDEmbedder,
    TopicModel,
    describe_clusters,
    topic_pipeline,
)
from sklearn_wordspace.text.tokenizing.rules import rules_for
from sklearn_wordspace.text.tokenizing.tokenizer import tokenize
from sklearn_wordspace.topics.describing.as_written import Writings
from sklearn_wordspace.topics.describing.forms import related_forms
from sklearn_wordspace.topics.describing.naming import Wording, name_clusters
from sklearn_wordspace.topics.describing.unspaced import whole_words
from tests.samples import hard_documents, topical_documents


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


FILLER = hard_documents(2000, seed=5, own=0, length=6)[0]


def among_words(*templates, n=60, start=0):
    """Each template gets `n` documents, with other words at each {}."""
    pools = (FILLER[(start + row) % 2000].split() for row in range(n * len(templates)))
    return [templates[row // n].format(*pool) for row, pool in enumerate(pools)]


def named(*groups):
    return describe(*groups, among_words("{} weather {} {}", start=1500), window="document")[0]


def test_a_name_prefers_common_words_to_a_rare_and_striking_phrase():
    rare = among_words("{} fleet on fleek {}", n=4, start=900)
    assert named(among_words("{} crew {} friendly {}") + rare).name in (
        "crew, friendly",
        "friendly, crew",
    )


def test_a_names_further_terms_speak_for_the_documents_that_its_first_leaves_out():
    main = among_words("{} alpha {} beta {} gamma {} delta {} kappa", n=70)
    assert "omega" in named(main + among_words("{} omega {} {}", n=50, start=900)).name


def test_copies_and_cut_off_copies_count_once():
    news = "canada names a second team of inspectors after a long winter of talks"
    forwarded = [f"rt user{n} {news[: 45 + n % 20]}" for n in range(50)]
    own = among_words("{} refund {} {}", "{} invoice {} {}")
    assert set(named(own + forwarded).name.split(", ")) == {"refund", "invoice"}


@pytest.mark.parametrize("text", ["N/A", "No comment", "Parking"])
def test_a_short_text_that_most_rows_repeat_is_the_name(text):
    others = among_words(f"{{}} {{}} {text} {{}}", n=5, start=900)
    assert (
        named([text] * 200 + among_words("{} refund {} {}", n=20), others).name.lower()
        == text.lower()
    )


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("wir {} haben nicht die Rechnung {} und man {} ist mit", "Rechnung"),
        ("nous {} avons pour le retour {} dans une {} est pas", "retour"),
        ("yo {} tengo que la cuenta {} pero una {} con los", "cuenta"),
        ("{} 我们的图书馆在那里 {}", "图书馆"),
        ("{} これは店員ですが {}", "店員"),
        ("{} และเราจะขึ้นราคาของเขา {}", "ราคา"),
        ("cat {} {}", "cat"),
        ("{} ve İstanbul {}", "İstanbul"),
        ("{} 계좌에 {}", "계좌"),
        ("{} the EU {}", "EU"),
        ("{} my iPhone {}", "iPhone"),
        ("{} an e-mail {} at https://t.co/x", "mail"),
        ("Refund {} {}. Refund {}", "refund"),
    ],
)
def test_a_name_is_a_whole_word_as_it_is_written_and_no_function_word(template, expected):
    assert named(among_words(template)).name == expected


def test_a_function_word_that_no_list_has_is_known_by_going_with_every_subject():
    texts, classes = topical_documents(1200, n_topics=8)
    # It is in 60% of one group and 30% of the other. No word of a subject is so common.
    texts = [
        f"{text} kuti" if n // 8 % 10 < (6 if c < 4 else 3) else text
        for n, (text, c) in enumerate(zip(texts, classes, strict=True))
    ]
    model = topic_pipeline(2, random_state=0).fit(texts)
    assert "kuti" not in describe_clusters(model, texts, labels=classes // 4).clusters[0].keywords


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("환불을 환불은 배송을 배송은", 2),
        ("환불을 환불은 환불", 1),
        ("سهل وسهل سريع وسريع", 2),
        ("charge charged price priced", 2),
        ("police policy", 2),
        ("internal internet", 2),
        ("car card cars fee fees", 3),
    ],
)
def test_keywords_have_one_form_of_each_word_and_keep_words_that_only_look_alike(words, expected):
    templates = [f"{{}} {word} {{}} help" for word in words.split()]
    texts = [
        text
        for at, one in enumerate(templates)
        for text in among_words(one, n=40 - at, start=50 * at)
    ]
    others = among_words(
        "{} table {} house {} city",
        "{} very {} phone {} day",
        "{} army {} cake {} baby",
        "{} mouse {} story {} lane",
        "{} tidy {} love {} happy",
        "{} rose {} party {} lady",
        "{} fine {} sunny {} wire",
        "{} easy {} cable {} busy",
        n=5,
        start=900,
    )
    assert sum(word in words for word in named(texts, others).keywords) == expected


def test_the_forms_of_a_word_count_together_and_the_bare_one_is_shown():
    texts, classes = topical_documents(600, n_topics=6, length=12)
    stems, endings = ["환불", "배송", "주문", "결제", "교환", "가격"], ["", "을", "을", "은", "은"]
    for row, own in enumerate(classes):
        texts[row] = texts[row].replace(f"t{own}w0", "") + f" {stems[own]}{endings[row // 6 % 5]}"
    names = TopicModel(6, random_state=0).fit(texts).names_
    assert {names[topic].split(", ")[0] for topic in range(6)} == set(stems)


def test_a_word_is_no_form_of_one_that_is_used_elsewhere():
    texts, classes = topical_documents(600, length=12)
    plurals = [stem + end for stem in ("cart", "lamp", "rope", "tent", "desk") for end in ("", "s")]
    for row, own in enumerate(classes):
        texts[row] += f" {['good', 'goods', plurals[row // 3 % 10]][own]}"
    model = TopicModel(3, random_state=0).fit(texts)
    assert "goods" in model.names_[model.labels_[1]]


def test_a_word_comes_before_a_lone_character_that_is_commoner():
    own = among_words("{} 元 {} 手机 {}") + among_words("{} 元 {} {}", n=90, start=900)
    assert named(own).name.startswith("手机")


def test_two_phrases_with_a_word_in_common_both_stay():
    assert {"card fee", "card pin"} < set(
        named(among_words("{} card fee {}", "{} card pin {}")).keywords
    )


def test_a_phrase_that_punctuation_parts_is_none():
    assert named(among_words("{} late. Refund {}")).name == "late, refund"


@given(st.lists(st.text("ab가나وس", min_size=1, max_size=6), unique=True, max_size=30))
def test_related_forms_share_their_start_or_their_end(words):
    for first, second, _ in related_forms(words).tolist():
        assert first < second and abs(len(words[first]) - len(words[second])) <= 3
        assert words[first][0] == words[second][0] or words[first][-3:] == words[second][-3:]


@given(
    st.lists(
        st.lists(
            st.sampled_from(["图书馆开门", "猫", "น้ำดื่มราคา", "店員の対応", "wifi"]), max_size=4
        ),
        max_size=4,
    )
)
def test_pairs_come_back_as_the_words_that_icu_finds_in_the_text(documents):
    batch = whole_words(tokenize([", ".join(runs) for runs in documents], rules_for(())))
    for row, runs in enumerate(documents):
        found = [batch.words[token] for token in batch.stream.take(np.array([row])).ids]
        assert found == [word for run in runs for word in WordBreaker(run, "und")]


def test_cut_off_copies_of_one_message_give_no_phrase():
    message = (
        "the patient was diagnosed with zebulon fever and wants a refund of last weeks payment"
    )
    keywords = named([message[:end] for end in range(40, 85, 3)]).keywords
    assert "zebulon" in keywords and not any(" " in keyword for keyword in keywords)


def test_names_do_not_depend_on_the_order_of_the_rows():
    texts = hard_documents(1500, length=150)[0]
    assert (
        TopicModel(random_state=0).fit(texts).names_
        == TopicModel(random_state=0).fit(texts[::-1]).names_
    )


def test_stop_words_leave_topics_and_names_and_a_warm_start_drops_the_names_that_hold_them():
    texts, classes = topical_documents(600)
    texts = [
        f"{text} Acme Corp" if c == 0 else text for text, c in zip(texts, classes, strict=True)
    ]
    model = TopicModel(3, random_state=0, warm_start=True).fit(texts)
    before = model.names_
    described = model.set_params(stop_words=["acme corp"]).fit_assign(texts).describe()
    after = model.names_
    assert [one.name for one in described.clusters] == [after[n] for n in range(3)]
    assert "acme" not in model.pipeline_[0].vocabulary_
    assert ["Acme Corp" in before[n] for n in range(3)] == [before[n] != after[n] for n in range(3)]
    assert "Acme Corp" in str(before) and "Acme" not in str(after)


@given(st.lists(st.lists(st.sampled_from(["a b", "cc", "dd", "e" * 50, "Topic 1"]), unique=True)))
def test_names_are_short_and_distinct(keywords):
    names = name_clusters(range(len(keywords)), [Wording(words[:2], words) for words in keywords])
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


def test_terms_that_are_written_alike_are_shown_once(monkeypatch, topical):
    monkeypatch.setattr(Writings, "usual", lambda _, tokens, rows: tokens[0][:2])
    described = TopicModel(3, random_state=0).fit(topical[0]).describe(topical[0]).clusters
    assert sorted(one.name for one in described) == ["t0", "t1", "t2"]
    assert all(one.keywords == (one.name,) for one in described)
