from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import PretrainedEmbedder, WordVectors, describe_clusters
from sklearn_wordspace.topics.describing.periods import find_periods

TEXTS = [["cat", "dog", "bank" if n >= 240 else "cat"][n % 3] for n in range(360)]
DAYS = [date(2024, 1, 3) + timedelta(n // 2) for n in range(360)]
MODEL = make_pipeline(PretrainedEmbedder(WordVectors(["cat", "dog", "bank"], np.eye(3)))).fit(TEXTS)


def describe(dates):
    return describe_clusters(MODEL, TEXTS, labels=TEXTS, dates=dates)


def test_shares_are_those_of_pandas_and_a_new_topic_is_growing():
    description = describe(DAYS)
    weeks = pd.to_datetime(DAYS).to_period("W").start_time
    expected = pd.crosstab(weeks, np.array(TEXTS), normalize="index")
    assert description.periods == tuple(day.date() for day in expected.index)
    assert_allclose(description.trend_frame(), expected)
    assert [cluster.growth for cluster in description.clusters] == pytest.approx([np.inf, 0.5, 1])
    assert description.growing == ("bank",) and repr(description).startswith("“bank” rose")


@pytest.mark.parametrize(
    "container",
    [
        lambda days: list(map(str, days)),
        lambda days: [f"{day}T23:30:00-08:00" for day in days],
        lambda days: [datetime.combine(day, datetime.min.time(), UTC) for day in days],
        lambda days: np.array(days, "datetime64[ns]"),
        lambda days: pd.Series(pd.to_datetime(days)).dt.tz_localize("Asia/Tokyo"),
        lambda days: pd.Series(pd.to_datetime(days)).dt.to_period("D"),
        pl.Series,
    ],
)
def test_dates_in_any_form_give_the_same_trends(container):
    assert describe(container(DAYS)) == describe(DAYS)


@pytest.mark.parametrize("missing", [None, "", np.nan, pd.NaT, pd.NA])
def test_missing_dates_play_no_part(missing):
    description = describe([missing] * 120 + DAYS[120:])
    assert description.periods[0] == date(2024, 2, 26) and description.growing == ("bank",)


@pytest.mark.parametrize(
    "dates", [[DAYS[0]] * 360, np.random.default_rng(0).permutation(DAYS).tolist()]
)
def test_nothing_grows_by_chance_or_in_no_time(dates):
    assert describe(dates).growing == ()


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["01/02/2024"] * 360, "'01/02/2024'.*ISO"),
        (list(range(360)), "holds 0"),
        (["0001-01-01", *["2024-01"] * 359], "0001-01-01.*missing date"),
        ([None] * 360, "all are missing"),
        (DAYS[1:], "each of the 360"),
    ],
)
def test_bad_dates_are_named(dates, message):
    with pytest.raises(ValueError, match=message):
        describe(dates)


def test_a_stray_date_does_not_stretch_the_periods():
    dates = np.datetime64("2024-01-01", "s") + np.arange(360) * np.timedelta64(1, "D")
    dates[5] = "1970-01-01"
    with pytest.warns(UserWarning, match="1 date.* 1970-01-01"):
        assert len(find_periods(dates)[0]) == 12


def test_a_rise_that_chance_explains_is_not_growing():
    labels = np.where(np.isin(range(60), [5, 25, 45, 55]), "few", "rest")
    days = np.datetime64("2024-01-01") + np.arange(60) * np.timedelta64(1, "D")
    description = describe_clusters(MODEL, TEXTS[:60], labels=labels, dates=days)
    assert description.clusters[0].growth == pytest.approx(2) and description.growing == ()
