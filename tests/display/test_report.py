"""The report, in headless Chromium."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from sklearn.metrics import silhouette_score

from sklearn_wordspace import TopicModel, describe_clusters, topic_pipeline
from sklearn_wordspace.topics.describing.layout import lay_out
from sklearn_wordspace.topics.sample import fair_order
from tests.samples import topical_documents

MARKUP = '</script><img src="http://localhost:9/x" onerror="window.hit=1"><!-- {{ 7*7 }} &amp;'
TEXTS, TRUTH = topical_documents(450, n_topics=9)
TEXTS = [f"{MARKUP} \ud800\u202e שלום {TEXTS[0]}", *TEXTS[1:], "", "你好"]
# The first subject comes on one day only.
DATES = np.datetime64("2024-01-01") + np.r_[
    np.where(TRUTH, np.arange(450) * 7 % 360, 350), 0, 0
].astype("m8[D]")


@pytest.fixture(scope="module")
def model():
    return topic_pipeline(9, random_state=0).fit(TEXTS[:-1])


@pytest.fixture(scope="module")
def description(model):
    return describe_clusters(model, TEXTS, dates=DATES)


def chosen(page):
    """Return the topic that the list, the map and the trends each show as chosen."""
    places = (".topic[open] > * > .name", "#labels .chosen", '#legend [aria-pressed="true"] bdi')
    listed, mapped, drawn = (page.locator(place).text_content() for place in places)
    return [listed, listed if mapped.split(" ", 1)[1] in listed else mapped, drawn]


def test_the_figures_at_a_glance(show, description):
    page = show(description)
    assert page.locator(".glance dd").all_inner_texts() == [
        "452",
        "9",
        "2 0.4%",
        "0% could be in another topic",
        "0% of the words",
    ]
    assert page.locator("#map .point").count() == 450
    assert "sample" not in page.inner_text("#sample")
    (spike,) = description.spikes
    name = description.clusters[spike.label].name
    expect(page.locator("#legend .chip:has(.badge)")).to_have_text(f"{name}spike")
    expect(page.locator("#findings li")).to_contain_text(f"“{name}” spiked on 16 Dec 2024")


def test_a_topic_chosen_anywhere_is_chosen_everywhere(show, description, model):
    page = show(description)
    name = page.locator("#legend bdi").nth(2).text_content()
    page.locator("#legend .chip").nth(2).click()
    assert chosen(page) == [name] * 3

    page.locator("#map").scroll_into_view_if_needed()
    page.add_style_tag(content="#labels bdi { pointer-events: none }")
    dot = page.locator("#map .point").nth(5).bounding_box()
    spot = (dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    page.mouse.move(*spot)
    row = int(page.inner_text("#tip small"))
    assert page.inner_text("#tip p").endswith(TEXTS[row][-40:])
    page.mouse.click(*spot)
    expect(page.locator(".topic[open] > * > .name")).to_have_text(page.inner_text("#tip bdi"))
    assert chosen(page) == [description.clusters[model.predict([TEXTS[row]])[0]].name] * 3


def test_it_works_by_keyboard(show, description):
    page = show(description)
    page.focus("#search")
    for key in ("Tab", "Enter"):  # The largest topic.
        page.keyboard.press(key)
    first = max(description.clusters, key=lambda cluster: cluster.size)
    assert chosen(page) == [first.name] * 3
    assert page.locator(".topic[open] .keywords span").all_inner_texts() == list(first.keywords)
    page.press(".topic[open] .more", "Enter")
    assert page.locator(".topic[open] li").count() == 13
    page.keyboard.press("Escape")
    assert page.locator(".topic[open]").count() == 0
    width = "document.querySelector('#map').viewBox.baseVal.width"
    before = page.evaluate(width)
    page.get_by_label("Zoom in").press("Enter")
    assert page.evaluate(width) == pytest.approx(0.6 * before)


def test_themes_are_shown_from_twenty_topics_on(show):
    texts = topical_documents(600, n_topics=20)[0]
    page = show(TopicModel(20, random_state=0).fit(texts).describe(texts))
    assert (page.locator(".theme").count(), page.locator(".theme .topic").count()) == (5, 20)


def test_a_topic_opens_into_its_subtopics_under_their_given_names(show):
    model = TopicModel(9, random_state=0).fit(TEXTS[:-1]).merge(3, 4, 5)
    page = show(model.rename({3: "Three <b>", 4: "Four <i>"}).describe(TEXTS))
    page.locator(".topic > summary", has_text="Three <b>").click()
    parts = page.locator(".topic[open] .subtopic")
    assert parts.locator(".size").all_inner_texts() == ["50 11%"] * 3
    parts.filter(has_text="Four <i>").click()
    expect(page.locator(".subtopic[open] .hint")).to_contain_text("Subtopic 4: t")


def test_the_search_finds_topics_and_documents(show, description):
    page, word = show(description), description.clusters[4].words[0]
    page.locator("#search").press_sequentially(word.upper())
    found = sum(word in text for text in TEXTS)
    expect(page.locator("#status")).to_have_text(f"{found} documents in 1 topic")
    assert page.locator(".topic:visible .name").all_inner_texts() == [description.clusters[4].name]


def test_users_text_stays_text(show, model):
    labels = [MARKUP if row % 2 else "<b>שלום" for row in range(len(TEXTS))]
    page = show(describe_clusters(model, TEXTS, labels=labels, n_documents=300), MARKUP)
    page.fill("#search", "</script>")
    expect(page.locator("#found li p")).to_contain_text(f"{MARKUP} שלום")
    assert page.title() == page.inner_text("h1") == MARKUP
    assert page.locator("img, b").count() == 0 and page.evaluate("window.hit") is None


@pytest.mark.parametrize("n_topics", [1, 3, 300])
def test_any_number_of_topics_fits_a_narrow_screen(show, model, n_topics):
    page = show(describe_clusters(model, TEXTS, labels=np.arange(len(TEXTS)) % n_topics))
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.locator(".topic:not(.leftovers)").count() == n_topics
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_large_corpus_is_sampled_and_says_so(show, model, tmp_path):
    noise = np.random.default_rng(0)
    texts = [f"{text} {noise.bytes(500).hex()}" for _ in range(50) for text in TEXTS[1:450]]
    page = show(describe_clusters(model, [*texts * 2, *[""] * 500, "你好"]))
    assert "of the 45,401 documents" in page.inner_text("#sample")
    page.fill("#search", "t0w0")
    expect(page.locator("#status")).to_contain_text("page’s sample, in the first 300 characters")
    page.fill("#search", "")
    page.click(".leftovers summary")
    assert page.locator(".leftovers li p").all_inner_texts() == ["你好"]
    assert (tmp_path / "report.html").stat().st_size < 10_000_000


def test_a_description_without_documents_gives_a_page_without_them(show, model):
    page = show(describe_clusters(model, TEXTS, n_documents=0))
    assert TEXTS[5][:40] not in page.content()
    assert page.locator("#map .point").count() == 450


def test_documents_without_a_known_word_still_give_a_page(show, model):
    page = show(describe_clusters(model, ["你好", ""]))
    page.click(".leftovers summary")
    assert page.locator(".leftovers li p").all_inner_texts() == ["你好"]


@given(st.integers(1, 60), st.integers(1, 5), st.integers(1, 4), st.booleans())
def test_any_rows_get_a_place(n_rows, n_columns, n_groups, alike):
    rows = np.random.default_rng(0).normal(size=(n_rows, n_columns)) * (not alike)
    points = lay_out(rows, np.arange(n_rows) % n_groups)
    assert points.shape == (n_rows, 2) and np.isfinite(points).all()


def test_the_layout_shows_groups_that_the_labels_do_not(model):
    points = lay_out(model[:-1].transform(TEXTS[:450]), np.zeros(450, int))
    assert silhouette_score(points, TRUTH) > 0.4


@given(st.lists(st.integers(1, 80), min_size=1, max_size=6), st.floats(0.2, 1))
def test_every_start_of_a_sample_is_fair(sizes, share):
    members = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    order = fair_order(members, np.random.default_rng(0))
    assert sorted(order) == list(range(sum(sizes)))
    start = order[: max(len(sizes), round(share * len(order)))]
    for rows in members:
        found = np.isin(rows, start).sum()
        assert found >= 1 and abs(found - share * len(rows)) <= len(sizes) + 1
