from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_wordspace import TopicModel, describe_clusters
from sklearn_wordspace.topics.fitted_pipeline import read_clusters
from sklearn_wordspace.topics.model.new_subjects import _have_surging_words
from tests.samples import topical_documents

TEXTS, SUBJECTS = topical_documents(6000, n_topics=6)
DAY = np.timedelta64(1, "D")
START = np.datetime64("2024-01-01")


@pytest.fixture(scope="module")
def model():
    known = np.where(np.arange(6000) < 60, SUBJECTS, -1)
    return TopicModel(6, random_state=0).fit(TEXTS, known_labels=known)


@pytest.fixture(scope="module")
def describe(model):
    return model.assign(TEXTS).describe


def days(n_days, rising=None, falling=None, seed=0):
    """The share of one subject steadily doubles, and that of another halves."""
    times = np.random.default_rng(seed).random(6000)
    doubling = np.sqrt(1 + 3 * times) - 1
    times = np.select([rising == SUBJECTS, falling == SUBJECTS], [doubling, 1 - doubling], times)
    return START + (n_days * times).astype(int) * DAY


def kinds(description):
    return {(one.kind, one.label) for one in description.findings}


@pytest.mark.parametrize("n_days", [10, 1000])
def test_a_rise_a_fall_and_a_late_spike_are_each_called_by_their_word(describe, n_days):
    dates, burst = days(n_days, rising=1, falling=2), np.flatnonzero(SUBJECTS == 3)[:500]
    dates[burst] = day = START + (n_days - 2) * DAY
    description = describe(dates=dates)
    assert (description.growing, description.falling) == ((1,), (2,))
    ((label, start, end, ratio),) = description.spikes
    assert (label, start, end) == (3, day.item(), day.item()) and ratio > 4
    sentence = next(one.text for one in description.findings if one.kind == "spike")
    assert f"({sum((dates == day) & (SUBJECTS == 3))} of {sum(dates == day):,})" in sentence


def test_nothing_is_claimed_of_what_could_not_be_compared(model):
    headlines = model.describe(TEXTS[:5], dates=[START] * 5, groups=["a"] * 5).headlines
    assert headlines == ["Nothing stands out, but there are too few documents to tell."]
    assert model.describe(TEXTS, dates=[START] * 6000, groups=["a"] * 6000).headlines == [
        "There is nothing to compare: the documents have only one period or group."
    ]


def test_a_spike_that_crowds_out_the_others_makes_none_of_them_fall(describe):
    dates = days(30)
    dates[np.flatnonzero(SUBJECTS == 3)[:900]] = START + 28 * DAY
    assert kinds(describe(dates=dates)) == {("spike", 3)}


def test_a_late_burst_that_is_too_faint_for_a_spike_is_no_rise(model):
    labels, dates = np.zeros(6000, int), days(200)
    # Nine of its twelve documents are copies of two texts, on one day.
    labels[:12], dates[:9], dates[9:12] = 1, START + 198 * DAY, START + np.r_[190, 193, 195] * DAY
    texts = [TEXTS[row % 2] for row in range(9)] + TEXTS[9:]
    assert describe_clusters(model.pipeline_, texts, labels=labels, dates=dates).growing == ()


def test_a_lasting_step_is_a_rise_and_no_spike(describe):
    dates = days(40)
    dates[np.flatnonzero(SUBJECTS == 4)[:600]] = START + (30 + np.arange(600) % 10) * DAY
    description = describe(dates=dates)
    assert description.growing == (4,) and description.spikes == ()


def test_shuffled_dates_and_groups_seldom_give_a_finding(model):
    describe, rng = model.assign(TEXTS[:1500]).describe, np.random.default_rng(0)
    found = [
        describe(dates=days(30, seed=seed)[:1500], groups=rng.integers(8, size=1500), n_words=1)
        for seed in range(20)
    ]
    assert sum(bool(one.findings) for one in found) <= 1
    assert str(found[0]).startswith("Nothing stands out: no topic differs over time or between")


@pytest.mark.parametrize("copy", ["{1}", "RT @user{0}: {1}"])
def test_a_burst_of_copies_is_no_spike_and_is_peculiar_to_no_group(model, copy):
    texts = TEXTS + [copy.format(n, TEXTS[0]) for n in range(300)]
    dates, groups = (
        np.r_[days(30), [START + 9 * DAY] * 300],
        np.r_[np.arange(6000) // 6 % 5, [0] * 300],
    )
    assert describe_clusters(model.pipeline_, texts, dates=dates, groups=groups).findings == ()


def test_a_source_that_starts_late_makes_nothing_grow_within_groups(describe):
    is_late = (SUBJECTS == 0) & (np.arange(6000) < 3000) | (np.arange(6000) < 300)
    dates = np.where(is_late, days(10) + 20 * DAY, days(30))
    assert describe(dates=dates).growing == (0,)
    assert kinds(describe(dates=dates, groups=is_late)) >= {("group", 0)}
    assert describe(dates=dates, groups=is_late).growing == ()


def test_shares_have_all_documents_as_their_total_and_empty_cells_are_a_group(model):
    texts, subjects = TEXTS + [""] * 1000, np.r_[SUBJECTS, [-1] * 1000]
    teams = np.random.default_rng(0).choice(["North", "South", ""], 7000).astype(object)
    teams[np.flatnonzero(subjects == 5)[:400]] = "South"
    typed, dates = teams.copy(), [*days(5), *[START] * 500, *[None] * 500]
    typed[np.flatnonzero(teams == "")[:3]], typed[np.flatnonzero(teams == "North")[0]] = (
        [None, np.nan, " "],
        "north ",
    )
    description = model.describe(texts, groups=typed, dates=dates)
    expected = pd.crosstab(subjects, teams, normalize="columns")[1:]
    assert_allclose(description.group_frame()[expected.columns], expected)
    assert [one.peculiar_to for one in description.clusters] == [*[()] * 5, ("South",)]
    assert sum(one.shares[0] for one in description.clusters) == pytest.approx(
        1 - 500 / sum(day == START for day in dates)
    )
    assert description.periods[0] == date(2024, 1, 1) and description.n_undated == 500


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        (range(6000), "6,000 different values"),
        ([1, 2], "each of the 6,000"),
        ([{}] * 6000, "one name"),
    ],
)
def test_bad_groups_are_refused(describe, groups, cause):
    with pytest.raises(ValueError, match=cause):
        describe(groups=groups)


def test_a_subtopic_is_reported_only_for_what_its_topic_does_not_show():
    model = TopicModel(6, random_state=0).fit(TEXTS)
    rising, falling, other, *_ = model.labels_[:6].tolist()
    model.merge(other, rising, falling)
    description = model.describe(TEXTS, dates=days(30, rising=0, falling=1))
    assert kinds(description) == {("rise", rising), ("fall", falling)}
    assert (
        description.growing == (rising,) and f"subtopic {rising} of" in description.findings[0].text
    )
    found = model.describe(TEXTS, groups=(SUBJECTS == 0) & (np.arange(6000) < 3000)).findings
    (finding,) = (one for one in found if one.group)
    assert finding.label == other and f"Most of that is “{model.names_[rising]}”" in finding.text


def test_new_rows_are_compared_with_training_and_a_new_subject_is_described(model):
    texts, subjects = topical_documents(2400, n_topics=6, seed=1)
    assert model.describe(TEXTS).clusters[0].training_share is None
    assert model.describe(texts).headlines == [
        "Nothing stands out: no topic differs from training by more than chance."
    ]
    new = [text.replace("t0w", "zebra") for text in texts[:360:6]]
    usual = [text for row, text in enumerate(texts) if subjects[row] != 2 or row < 1000]
    description = model.describe(usual + new)
    (subject,) = description.new_subjects
    assert (
        subject.name.startswith("zebra")
        and subject.size == 60
        and min(subject.positions) >= len(usual)
    )
    assert kinds(description) >= {("less", 2), ("new", 0)}
    foreign = model.describe([text.replace("w", "q").replace("c", "k") for text in texts])
    assert foreign.headlines[0].startswith("100% of these documents (2,400) are unlike any topic")
    assert description.clusters[2].training_share == 1 / 6


def test_a_known_word_that_surges_marks_its_documents_as_new(model):
    texts = topical_documents(2400, n_topics=6, seed=1)[0]
    texts[:600:6] = [f"{text} t1w79" for text in texts[:600:6]]
    marked = _have_surging_words(model.pipeline_, read_clusters(model, texts))
    assert marked.tolist() == ["t1w79" in text for text in texts]


def test_the_share_of_boilerplate_is_that_of_the_described_text():
    footer = " this message is private and meant only for the person named above"
    model = TopicModel(6, random_state=0).fit([text + footer for text in TEXTS[:600]])
    assert model.describe(TEXTS[:600]).dropped_share == 0
    assert model.describe([TEXTS[0] + footer]).dropped_share == pytest.approx(12 / 42)
