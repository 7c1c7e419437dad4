"""A column of dates as people write them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .date_shapes import (
    COMPACT,
    WRONG,
    Layout,
    assemble,
    find_layouts,
    shape_of,
    without_placeholders,
)
from .table import Table, is_missing

ORDERS = ("dmy", "mdy", "ymd")

#: 2024.01 is a month, not a number.
_COUNT = re.compile(r"(?!0000\.00$)\s*(0+)(?:[.,]0+)?\s*").fullmatch


class Reading(NamedTuple):
    """What the user, or the table, has said about the dates."""

    order: str | None = None
    #: As for ``datetime.strptime``.
    format: str | None = None
    #: The day from which day numbers count; None if that is not known.
    first_day: str | None = Table.first_day


def read_dates(
    values: Sequence[Any], numbers: Sequence[int], unit: str, reading: Reading
) -> np.ndarray:
    """Return the dates in a column. The order of day, month and year must suit every one."""
    texts = [value if type(value) is str else _as_text(value) for value in values]
    shapes = defaultdict(list)
    for row, text in enumerate(texts):
        shapes[shape_of(text)].append(row)
    stored = _stored_dates(values)
    orders = [reading.order] if reading.order else ORDERS[: 1 if reading.format else None]
    found = {order: _read(stored, texts, shapes, reading._replace(order=order)) for order in orders}
    readings = {order: dates for order, dates in found.items() if not (dates == WRONG).any()}
    if not readings:
        row = max(int(np.argmax(dates == WRONG)) for dates in found.values())
        how = " like those above it" if row else ""
        how = f" in the order {reading.order}" if reading.order else how
        how = f" in the format {reading.format}" if reading.format else how
        raise ValueError(
            f"On {unit} {numbers[row]:,}, {values[row]!r:.60} is no date{how}. Write it as "
            "2024-03-01, empty the cell, or check --date-column, --date-order and --date-format."
        )
    if np.isnat(next(iter(readings.values()))).all():
        raise ValueError("The column of --date-column is empty.")
    if "ymd" in readings and len(readings) > 1 and _is_unlikely(readings["ymd"], readings):
        del readings["ymd"]
    (name, dates), *others = readings.items()
    for other_name, other in others:
        for row in np.flatnonzero(dates.view(np.int64) != other.view(np.int64))[:1]:
            raise ValueError(
                f"The day and the month cannot be told apart: on {unit} {numbers[row]:,}, "
                f"{values[row]!r:.60} may be {dates[row].astype('M8[D]')} or "
                f"{other[row].astype('M8[D]')}. Give --date-order {name} or --date-order "
                f"{other_name}."
            )
    return dates


def _stored_dates(values: Sequence[Any]) -> np.ndarray:
    """Return the cells that the table holds as dates, and NaT for all others."""
    days = np.array([one.toordinal() if isinstance(one, date) else 0 for one in values], "m8[D]")
    seconds = [
        3600 * one.hour + 60 * one.minute + one.second if isinstance(one, datetime) else 0
        for one in values
    ]
    return without_placeholders(np.datetime64("0000-12-31") + days + np.array(seconds, "m8[s]"))


def _as_text(value: Any) -> str:
    if isinstance(value, date):
        return ""
    if isinstance(value, float) and 1000 < value < 9999 and value % 1:
        return f"{value:.2f}" if value == round(value, 2) else str(value)  # 2024.1 is October.
    return "" if is_missing(value) else str(value)


def _is_unlikely(dates: np.ndarray, readings: dict[str, np.ndarray]) -> bool:
    """Tell whether `dates` take days for years, as in 15/03/24 and 01/04/24.

    That spreads them over more years than another reading does. A monthly series spreads wider too
    if it is read rightly, but then its few years are the more recent ones, and not in the future.
    """

    def years(dates: np.ndarray) -> np.ndarray:
        return dates[~np.isnat(dates)].astype("M8[Y]").astype(int)

    own, other = years(dates), min(map(years, readings.values()), key=np.ptp)
    is_recent = other.max() < own.max() <= datetime.now().year - 1970 and np.ptp(own) < 10
    return bool(np.ptp(own) > np.ptp(other) and not is_recent)


def _read(
    stored: np.ndarray, texts: list[str], shapes: dict[str, list[int]], reading: Reading
) -> np.ndarray:
    """Return the `stored` dates, and the written ones in one order of day, month and year."""
    dates, written = stored.copy(), {}
    for shape, rows in shapes.items():
        own = [texts[row] for row in rows]
        if is_missing(shape):
            continue
        if reading.format:
            dates[rows] = _by_format(own, reading.format)
        elif count := _COUNT(shape):
            dates[rows] = _counted(own, *count.span(1), reading.first_day)
        else:
            written[shape] = own
    layouts = find_layouts(list(written), str(reading.order))
    for shape, own in written.items():
        dates[shapes[shape]] = assemble(own, layouts[shape]) if shape in layouts else WRONG
    return dates


def _by_format(texts: list[str], format: str) -> list[np.datetime64]:
    try:
        back = datetime.strptime(
            (day := datetime(2024, 11, 20, tzinfo=UTC)).strftime(format), format
        )
    except (ValueError, re.error) as error:
        raise ValueError(f"--date-format {format} is no format of strptime ({error}).") from error
    if back.year != day.year or (back.month != day.month and re.search("%[UW]", format)):
        raise ValueError(f"--date-format {format} needs a year, and with a week also a weekday.")

    @cache
    def parse(text: str) -> np.datetime64:
        with suppress(ValueError):
            return np.datetime64(datetime.strptime(text.strip(), format).replace(tzinfo=None), "s")
        return WRONG

    return list(map(parse, texts))


def _counted(texts: list[str], first: int, end: int, first_day: str | None) -> np.ndarray:
    """Read years, a spreadsheet's day numbers, 20240301 with any time, or Unix time in any unit."""
    counts, n_digits = np.array([float(text.replace(",", ".")) for text in texts]), end - first
    if n_digits in (4, 8, 10, 12, 14):
        spans = {name: (first + a, first + b) for name, (a, b) in COMPACT.items() if b <= n_digits}
        dates = assemble(texts, Layout(spans))
        dates[counts % 1 > 0] = WRONG
        if n_digits != 10 or np.mean(dates >= np.datetime64("1900")) > 0.9:
            return dates
    if n_digits in (9, 10, 13, 16, 19):
        return (counts // 10 ** max(n_digits - 10, 0)).astype(np.int64).astype("M8[s]")
    if n_digits == 5 and first_day is None:
        raise ValueError(
            f"The dates are day numbers, such as {texts[0]}, which may count from 1900 or from "
            "1904. Format them as dates, or save the workbook as xlsx."
        )
    plausible = (counts > 20_000) & (counts < 60_000)
    seconds = (counts * plausible * 86_400).round().astype("m8[s]")
    return np.where(plausible, np.datetime64(first_day or "NaT", "s") + seconds, WRONG)
