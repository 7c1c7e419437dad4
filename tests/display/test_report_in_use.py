"""The report's counts against the command's table, its search, and other devices than a desk."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from sklearn_wordspace import TopicModel, describe_clusters
from sklearn_wordspace.cli.main import main
from tests.samples import hard_documents, topical_documents

TEXTS, SUBJECTS = topical_documents(1200, n_topics=24)
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def model():
    return TopicModel(24, random_state=0).fit(TEXTS)


@pytest.fixture(scope="module")
def description(model):
    # Twelve subjects come late.
    days = np.arange(1200) // 24 % 25 + 25 * (SUBJECTS < 12)
    return model.describe(TEXTS, dates=np.datetime64("2024-01-01") + days * np.timedelta64(1, "D"))


def numbers(locator):
    return [
        int(re.match(r"[\d,]+", text)[0].replace(",", "")) for text in locator.all_text_contents()
    ]


def test_every_count_is_that_of_the_output_table(show, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (texts, classes), rng = hard_documents(), np.random.default_rng(0)
    days = np.where((classes < 3) & (rng.random(2400) < 0.4), 9, rng.integers(1, 10, 2400))
    table = pd.DataFrame({"text": texts, "day": [f"2024-03-{day + 1:02}" for day in days]})
    table["team"] = np.where(classes > 8, "North", rng.choice(["North", "South <b>", ""], 2400))
    table.loc[:3, "day"], table.loc[4:99, "day"], table.loc[100:149, "text"] = "2024-03-01", "", ""
    table.to_csv("in.csv", index=False)
    options = "--text-column text --date-column day --group-column team -k 4 -o out.csv"
    assert main(f"cluster in.csv {options} --report report.html".split()) == 0
    printed, page, table = (
        capsys.readouterr().out,
        show(),
        pd.read_csv("out.csv", keep_default_na=False),
    )
    sentence = page.locator("#findings li").first.inner_text().removesuffix(" Show")
    assert printed.startswith(sentence) and "96 documents without a date" in page.inner_text(
        "#trend-card"
    )

    for team, rows in [("All groups", table), *table.groupby("team")]:
        page.select_option("#group", label=team or "(empty)")
        assert page.inner_text("#total").startswith(f"of {len(rows):,} documents")
        assert numbers(page.locator(".topic > summary .size")) == [
            sum(rows.topic == n) for n in (0, 1, 2, 3, -1)
        ]
        below = page.locator(".about > .subtopic > summary")
        sizes = dict(
            zip(numbers(below.locator(".number")), numbers(below.locator(".size")), strict=True)
        )
        assert sizes == {label: sum(rows.subtopic == label) for label in sizes} != {}
        assert page.locator("#map .point").count() == sum(rows.topic >= 0)
        if team != "All groups":
            column = page.locator(f'tbody td[data-group="{page.input_value("#group")}"]')
            shares = [float(text.rstrip("%")) for text in column.all_inner_texts()]
            assert shares == pytest.approx(
                [100 * np.mean(rows.topic == n) for n in range(4)], abs=0.5
            )

        page.click("#node-1 > summary")
        page.hover(
            "#trend", position={"x": page.locator("#trend").bounding_box()["width"] - 3, "y": 50}
        )
        last = rows[rows.day == "2024-03-10"]
        assert re.findall(r": (\d+)", page.inner_text("#trend .tip")) == [
            str(len(last)),
            str(sum(last.topic == 1)),
        ]

        page.fill("#search", word := texts[0].split()[0])
        hits = rows[rows.text.str.contains(word)].topic.value_counts()
        expect(page.locator("#status")).to_contain_text(
            re.compile(f"^{hits.sum()} documents? in {len(hits)} topic")
        )
        assert sorted(filter(None, numbers(page.locator(".topic:visible .hits")))) == sorted(hits)
        page.click(f"#node-{hits.index[0]} > summary")
        while page.is_visible("#found .more"):
            page.click("#found .more")
        assert page.locator("#found li").count() == hits.iloc[0]
        page.fill("#search", "")
        expect(page.locator("#status")).to_be_empty()

    page.select_option("#group", label="All groups")
    page.hover("#trend", position={"x": 3, "y": 50})
    assert (
        "4 documents, too few" in page.inner_text("#trend .tip")
        and page.locator(".too-few").count() == 1
    )
    page.locator("#findings .group a").first.click()
    assert page.input_value("#group") != "" and page.locator(".topic[open]").count() == 1


SEARCHES = {
    "flight 65": ("Flight 65 left", "flight 1657 cost $6500", ["Flight", "65"]),
    "ice": ("Iced tea", "good service", ["Ice"]),
    "can’t": ("I can't go", "cant", ["can't"]),
    "osterreich strasse": ("Österreich: Straße", "Osterfest", ["Österreich", "Straße"]),
    'דוא"ל': ("שלח דוא״ל", "דוא לא", ["דוא״ל"]),
    "„lost luggage“": ("Lost,  luggage", "luggage lost", ["Lost, luggage"]),
    "水稻，产量": ("提高水稻的产量", "水稻", ["水稻", "产量"]),
    "c++": ("in C++ code", "in C code", ["C++"]),
}


def test_the_search_finds_and_marks_words_as_the_tokenizer_spells_them(show, model):
    texts = [f"{TEXTS[0]} {text}" for found in SEARCHES.values() for text in found[:2]]
    page = show(model.describe(TEXTS + texts))
    for query, (_, _, marked) in SEARCHES.items():
        page.fill("#search", query)
        expect(page.locator("#found mark")).to_have_text(marked)
        assert page.inner_text("#status") == "1 document in 1 topic"
    page.fill("#search", page.locator(".theme bdi").first.text_content())
    expect(page.locator(".theme:visible").first).to_be_visible()
    expect(page.locator("#status")).to_contain_text("0 documents")


def test_a_long_document_is_searched_and_read_to_its_end(show, model):
    family = "👩‍👩‍👧"
    page = show(
        model.describe(
            [*TEXTS, f"{TEXTS[0]} start {family * 400}\nsecond line {'x ' * 3000}finale"]
        )
    )
    page.fill("#search", "start finale")
    expect(page.locator("#found li p")).to_contain_text(f"{family}… Read all")
    page.click("#found .read-on")
    assert re.search("\nsecond line (x ){3000}finale$", page.inner_text("#found li p"))


def test_a_name_on_the_map_chooses_its_topic_and_a_chosen_topic_comes_into_view(show, description):
    page = show(description)
    for label in page.locator("#labels bdi:visible").all()[:6]:
        page.keyboard.press("Escape")
        text = label.inner_text()
        label.click()
        assert page.inner_text(".topic[open] > summary .number") == text.split()[0]
    page.keyboard.press("Escape")
    for _ in range(5):
        page.get_by_label("Zoom in").click()
    for summary in page.locator(".topic:not(.leftovers) > summary").all()[:4]:
        summary.click()
        expect(page.locator("#labels .chosen")).to_be_visible()


def test_all_that_changed_is_listed_and_the_focus_is_kept(show, description):
    page = show(description)
    assert len(description.growing) == page.locator("#legend .badge.rise").count() == 12
    assert "24 topics changed, and 5 are drawn" in page.inner_text("#trend-note")
    last = page.locator("#legend .chip").last
    last.press("Enter")
    expect(last).to_be_focused()
    while page.is_visible(".topic[open] .more"):
        page.press(".topic[open] .more", "Enter")
    expect(page.locator(".topic[open] li:focus")).to_be_visible()
    page.fill("#search", "c0")
    expect(page.locator("#status")).to_contain_text("in 24 topics")
    assert page.evaluate("document.querySelector('#list').scrollTop") == 0


def test_new_rows_are_shown_with_the_models_names_and_topics(show, model, description):
    new = [text for text, subject in zip(TEXTS, SUBJECTS, strict=True) if subject > 2]
    page = show(model.describe(new + [text.replace("t0w", "zebra") for text in TEXTS[::24]]))
    themes = page.locator(".theme > summary bdi").all_inner_texts()
    assert set(themes) == {theme.name for theme in description.themes}
    assert page.locator(".topic:not(.leftovers)").count() == 24
    assert (
        "zebra" in page.inner_text("#new-card h3") and "In training it had 4.2%" in page.content()
    )


def test_on_paper_nothing_is_cut_covered_or_closed(show, model):
    dates = np.datetime64("2024-01-01") + np.arange(1200) % 30 * np.timedelta64(1, "D")
    page = show(describe_clusters(model, TEXTS, labels=np.arange(1200) % 40, dates=dates))
    assert page.locator(".theme[open]").count() == 0 and page.pdf(format="A4").startswith(b"%PDF")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins.
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".topic:visible").count() == 40
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    chart, legend, frame = (
        page.locator(one).bounding_box() for one in ("#trend", "#legend", "#map-frame")
    )
    assert legend["y"] >= chart["y"] + chart["height"]
    dots = page.evaluate(
        "[...document.querySelectorAll('.point')].map(p => p.getBoundingClientRect().right)"
    )
    assert frame["x"] < min(dots) < max(dots) < frame["x"] + frame["width"]


def test_on_a_phone_a_swipe_scrolls_a_pinch_zooms_and_a_tap_reads(show, description):
    page = show(description, **PHONE)
    device = page.context.new_cdp_session(page)

    def touch(*steps):
        for kind, points in zip(
            ["Start", *["Move"] * (len(steps) - 1), "End"], [*steps, []], strict=True
        ):
            points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
            device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    def middle_of(selector):
        page.locator(selector).evaluate("element => element.scrollIntoView({block: 'center'})")
        box = page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    page.add_style_tag(content="#labels { display: none }")
    page.touchscreen.tap(*middle_of("#map .point >> nth=0"))
    expect(page.locator("#tip p")).to_contain_text("t")
    x, y = middle_of("#map-frame")
    touch(*([(x - gap, y), (x + gap, y)] for gap in range(30, 100, 10)))
    page.wait_for_function("document.querySelector('#map').viewBox.baseVal.width < 0.6")
    for chart in "#map-frame", "#trend":
        (x, y), before = middle_of(chart), page.evaluate("scrollY")
        touch(*([(x, y + step)] for step in range(0, 120, 15)))
        page.wait_for_function(f"scrollY < {before - 40}")


def test_it_follows_dark_mode_and_says_what_needs_a_script(show, description):
    body = show(description, color_scheme="dark").locator("body")
    colours = body.evaluate("e => [getComputedStyle(e).backgroundColor, getComputedStyle(e).color]")
    paper, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
    assert paper < 40 and ink > 200
    page = show(description, java_script_enabled=False)
    assert "need JavaScript" in page.inner_text("#figures") and page.is_visible(".topic >> nth=0")
    assert not any(map(page.is_visible, ("#map-card", "#trend-card", "#search")))
