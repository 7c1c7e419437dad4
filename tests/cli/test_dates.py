from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_wordspace.cli.tables.dates import read_dates

MOMENT = datetime(2024, 3, 15, 14, 30)


def read(values, order=None):
    return read_dates(values, range(2, len(values) + 2), "row", order).tolist()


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


def test_an_unclear_order_needs_the_option():
    with pytest.raises(ValueError, match=r"row 3, '01/02/2024' may be 2024-02-01 or 2024-01-02"):
        read(["01/01/2024", "01/02/2024"])
    assert read(["01/02/2024"], "mdy") == [datetime(2024, 1, 2)]
    assert read(["15/03/24", "01/04/24"]) == [datetime(2024, 3, 15), datetime(2024, 4, 1)]
    with pytest.raises(ValueError, match="--date-order ymd"):
        read(["24/03/15", "24/04/01"])


@pytest.mark.parametrize("wrong", ["02/13/2024", "soon", "March", "12", "01/02/2024 noon"])
def test_what_is_no_date_is_named(wrong):
    with pytest.raises(ValueError, match=f"row 3, '{wrong}' is no date"):
        read(["13/02/2024", wrong])
