from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_wordspace.tables.dates import Reading, read_dates

MOMENT = datetime(2024, 3, 15, 14, 30)


def read(values, *said):
    return read_dates(values, range(2, len(values) + 2), "row", Reading(*said)).tolist()


@given(
    st.lists(st.datetimes(datetime(2020, 1, 1), datetime(2025, 1, 1)), max_size=5),
    st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%S.%f+02:00",
            "%Y/%m/%d %H:%M",
            "%d.%m.%Y %H:%M:%S",
            "%m/%d/%y %I:%M %p",
            "%a %d/%m/%Y - %Hh%M",
            "%H:%M %d/%m/%Y",
            "%a %b %d %H:%M:%S UTC %Y",
            "%Y%m%d%H%M",
            "%d-%b-%Y %H:%M",
            "%B %d, %Y at %I:%M%p",
            "%a, %d %b %Y %H:%M:%S -0700",
            "%Y年%m月%d日 %H:%M",
            "%d-%m-%Y %H.%M",
            "%Y%m%dT%H%M%SZ",
            "%d%b%Y %H:%M",
            "%d/%b/%Y %I:%M %p GMT+1",
            "%a, %d %b %Y %H:%M:%S -0700 (PDT)",
            "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)",
        ]
    ),
)
def test_a_column_is_read_in_the_one_order_that_fits(moments, form):
    moments = [MOMENT, *(moment.replace(second=0, microsecond=0) for moment in moments)]
    assert read([moment.strftime(form) for moment in moments]) == moments


@pytest.mark.parametrize(
    "value", [45366, "45366.0", 20240315, 1710460800, "1710460800000", date(2024, 3, 15)]
)
def test_numbers_that_stand_for_dates(value):
    assert read([value, "", None, np.nan, "N/A"]) == [datetime(2024, 3, 15), *[None] * 4]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["3. Januar 2024", "3 janvier 2024", "٠٣ يناير ٢٠٢٤"], [(2024, 1, 3)] * 3),
        (
            ["2024년 1월 3일 오후 2:30", "2024년 1월 3일 오전 12:30"],
            [(2024, 1, 3, 14, 30), (2024, 1, 3, 0, 30)],
        ),
        (
            ["13/1/2024 2:30 p. m.", "13/1/2024 12:30 p.\xa0m."],
            [(2024, 1, 13, 14, 30), (2024, 1, 13, 12, 30)],
        ),
        (
            ["2024.01", "2024.12", 2024.1, 2024.0],
            [(2024, 1, 1), (2024, 12, 1), (2024, 10, 1), (2024, 1, 1)],
        ),
        (["3 listopada 2024", "3 siječnja 2024"], [(2024, 10, 3), (2024, 1, 3)]),
        (
            ["2024/01/23 2:30:00 pm GMT+1", "2024/01/23 2:30:00 a. m. GMT-5"],
            [(2024, 1, 23, 14, 30), (2024, 1, 23, 2, 30)],
        ),
        (["2024010300", "2024010323"], [(2024, 1, 3), (2024, 1, 3, 23)]),
        (["3 March 2024", "4 March 2024 5:04"], [(2024, 3, 3), (2024, 3, 4, 5, 4)]),
    ],
)
def test_other_languages_and_forms(values, expected):
    assert read([*values, "9999-12-31"]) == [*(datetime(*parts) for parts in expected), None]


def test_the_order_also_holds_around_a_named_month():
    assert read(["24-Jan-03"], "ymd") == [datetime(2024, 1, 3)]
    with pytest.raises(ValueError, match="may be 2003-01-24 or 2024-01-03"):
        read(["24-Jan-03", "24-Jan-04"])
    with pytest.raises(ValueError, match="no date in the order ymd"):
        read(["03/04/2024"], "ymd")


def test_a_format_serves_the_rest():
    assert read(["240315", "", MOMENT], None, "%y%m%d") == [datetime(2024, 3, 15), None, MOMENT]
    with pytest.raises(ValueError, match="row 3, '2403x' is no date in the format"):
        read(["240315", "2403x"], None, "%y%m%d")


@pytest.mark.parametrize("format", ["%Y-W%W", "%d %b", "%Y-%m-%m", "%Q"])
def test_a_format_that_gives_no_date_is_refused(format):
    with pytest.raises(ValueError, match="--date-format"):
        read(["2024-W03"], None, format)


def test_day_numbers_need_their_start():
    with pytest.raises(ValueError, match="from 1900 or from 1904"):
        read([45366], None, None, None)


def test_an_unclear_order_needs_the_option():
    with pytest.raises(ValueError, match=r"row 3, '01/02/2024' may be 2024-02-01 or 2024-01-02"):
        read(["01/01/2024", "01/02/2024"])
    assert read(["01/02/2024"], "mdy") == [datetime(2024, 1, 2)]
    assert read(["15/03/24", "01/04/24"]) == [datetime(2024, 3, 15), datetime(2024, 4, 1)]
    with pytest.raises(ValueError, match="--date-order ymd"):
        read(["24/03/15", "24/04/01"])
    with pytest.raises(ValueError, match="--date-order ymd"):
        read(["22/01/01", "23/06/01", "24/12/01"])


@pytest.mark.parametrize(
    "wrong", ["02/13/2024", "soon", "March", "12", "2024.5", "01-Jan", "31/02/2024", "2024-Q3"]
)
def test_what_is_no_date_is_named(wrong):
    with pytest.raises(ValueError, match=f"row 3, '{wrong}' is no date"):
        read(["13/02/2024", wrong])
