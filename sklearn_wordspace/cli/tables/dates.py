"""A column of dates as people write them."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import numpy as np
from dateutil import parser

from .table import is_missing

ORDERS = ("dmy", "mdy", "ymd")
_ISO = re.compile(r"\d{4}-\d\d-\d\d").match
#: What follows the minutes, such as a zone, is dropped: each date counts in its own local time.
_TIME = re.compile(
    r"(?i)(?:^|T|,?\s+(?:(?:at|-)\s+)?)(\d\d?)(?:[:h](\d\d)|(?=\s*[ap]m\b))(?::\d\d(?:[.,]\d+)?)?"
    r"\s*(?:([ap])\.?m\b\.?)?\s*(?:[A-Z]{1,4}\b(?=$|[+-]| \d{4}$))?(?:[+-]\d\d:?\d\d\b)?"
)
_NUMBERS = re.compile(r"(\d{1,4})[-./ 年년]+(\d\d?)[-./ 月월]+(\d{1,4})[.日일]?").fullmatch
_LOOSE_NUMBERS = re.compile(r"\d[-./ ]+\d\d?[-./ ]+\d").search
_WEEKDAY = re.compile(r"^[^\W\d]+\.?,? +(?=\d+[-./]\d)")
_COUNT = re.compile(r"(\d+)([.,]\d+)?").fullmatch
_EXCEL_START, _UNIX_START = datetime(1899, 12, 30), datetime(1970, 1, 1)


def read_dates(
    values: Sequence[Any], numbers: Sequence[int], unit: str, order: str | None
) -> np.ndarray:
    """Return the dates in a column. The order of day, month and year must suit every one."""
    readings, failures = {}, []
    for tried in [order] if order else ORDERS:
        moments: dict[Any, datetime | None] = {}
        for row, value in enumerate(values):
            try:
                if value not in moments:
                    moments[value] = _moment(value, tried)
            except (ValueError, OverflowError, TypeError):
                failures.append(row)
                break
        else:
            readings[tried] = moments
            if not any(_needs_order(value) for value in moments):
                break
    if not readings:
        row = max(failures)
        how = f" in the order {order}" if order else " like those above it" if row else ""
        raise ValueError(
            f"On {unit} {numbers[row]:,}, {values[row]!r:.60} is no date{how}. Write it as "
            "2024-03-01, empty the cell, or check --date-column and --date-order."
        )
    if not any(next(iter(readings.values())).values()):
        raise ValueError("The column of --date-column is empty.")
    # 15/03/24 could start with its year, but not where that would spread the dates much wider.
    narrowest = min(map(_years, readings.values()))
    if "ymd" in readings and len(readings) > 1 and _years(readings["ymd"]) > narrowest:
        del readings["ymd"]
    (name, moments), *others = readings.items()
    for other_name, other in others:
        for row, value in enumerate(values):
            if moments[value] != other[value]:
                raise ValueError(
                    f"The day and the month cannot be told apart: on {unit} {numbers[row]:,}, "
                    f"{value!r:.60} may be {moments[value]:%Y-%m-%d} or {other[value]:%Y-%m-%d}. "
                    f"Give --date-order {name} or --date-order {other_name}."
                )
    # NumPy converts datetimes several times more slowly than this.
    missing, second = np.iinfo(np.int64).min, timedelta(seconds=1)
    seconds = dict.fromkeys(moments, missing)
    for value, moment in moments.items():
        if moment and 1000 <= moment.year < 9000:  # Databases write 0001 or 9999 for no date.
            seconds[value] = (moment - _UNIX_START) // second
    return np.fromiter(map(seconds.__getitem__, values), np.int64).view("datetime64[s]")


def _years(moments: dict[Any, datetime | None]) -> int:
    years = [moment.year for moment in moments.values() if moment]
    return max(years) - min(years)


def _needs_order(value: Any) -> bool:
    return isinstance(value, str) and not _ISO(value)


def _moment(value: Any, order: str) -> datetime | None:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    if is_missing(value):
        return None
    if _ISO(text := str(value).strip()):
        try:
            return datetime.fromisoformat(text).replace(tzinfo=None)
        except ValueError:
            pass
    if not (time := _TIME.search(text)):
        return _day(text, order)
    hour = int(time[1]) % 12 + 12 * (time[3] in "pP") if time[3] else int(time[1])
    day = _day(f"{text[: time.start()]} {text[time.end() :]}".strip(), order)
    return day.replace(hour=hour, minute=int(time[2] or 0))


@cache
def _day(text: str, order: str) -> datetime:
    if found := _NUMBERS(_WEEKDAY.sub("", text)):
        parts = dict(zip("ymd" if len(found[1]) == 4 else order, found.groups(), strict=True))
        if len(parts["y"]) not in (2, 4):
            raise ValueError(text)
        year = int(parts["y"])
        year = parser.parserinfo().convertyear(year) if year < 100 else year
        return datetime(year, int(parts["m"]), int(parts["d"]))
    if found := _COUNT(text):
        return _counted(found[1], float(text.replace(",", ".")))
    if _LOOSE_NUMBERS(text):  # dateutil would guess their order, date by date.
        raise ValueError(text)
    # With two defaults, a year or a month that the text lacks shows as a difference.
    one, other = (
        parser.parse(text, default=default, ignoretz=True)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 1))
    )
    if one != other:
        raise ValueError(text)
    return one


def _counted(digits: str, number: float) -> datetime:
    """Read a year, Excel's count of days, 20240301 with any time, or Unix time in s or ms."""
    match len(digits):
        case 4:
            return datetime(int(digits), 1, 1)
        case 5 if 20_000 < number < 60_000:
            return _EXCEL_START + timedelta(days=number)
        case 12 | 14:
            return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}")
        case 8:
            return datetime.fromisoformat(digits)
        case 9 | 10:
            return _UNIX_START + timedelta(seconds=number)
        case 13:
            return _UNIX_START + timedelta(milliseconds=number)
    raise ValueError(digits)
