"""Checking the documents' dates, and dividing them into periods."""

import re
import warnings
from datetime import date, datetime
from typing import Any

import numpy as np

#: Periods are the shortest of these that give at most `MOST_PERIODS`.
_PERIODS = (("h", 1), ("D", 1), ("D", 7), ("M", 1), ("M", 3), ("Y", 1), ("Y", 10), ("Y", 250))
MOST_PERIODS = 36


def check_dates(dates: Any, n_documents: int) -> np.ndarray:
    """Return the dates as datetime64 in their own local time, and NaT where one is missing."""
    values = np.asarray(dates, None if hasattr(dates, "dtype") else object)
    if values.shape != (n_documents,):
        raise ValueError(
            f"dates must hold one date for each of the {n_documents:,} documents, but its shape "
            f"is {values.shape}."
        )
    if values.dtype.kind != "M":
        parsed = {value: _parse(value) for value in dict.fromkeys(values.tolist())}
        values = np.array([parsed.get(value) for value in values.tolist()], "datetime64[s]")
    if np.isnat(values).all():
        raise ValueError("dates holds no date: all are missing.")
    values = values.astype("datetime64[s]")
    if len(odd := values[(values < np.datetime64("1000")) | (values >= np.datetime64("9000"))]):
        raise ValueError(f"dates holds {odd[0]}, which must stand for a missing date. Use None.")
    return values


def _parse(value: Any) -> np.datetime64 | None:
    if str(value).strip() in ("", "None", "nan", "NaT", "<NA>"):
        return None
    moment: Any = getattr(value, "start_time", value)  # That of a pandas Period.
    try:
        if isinstance(value, str):
            coarse = re.fullmatch(r"\d{4}(-\d\d)?", value.strip())
            moment = np.datetime64(coarse[0]) if coarse else datetime.fromisoformat(value.strip())
    except ValueError:
        moment = None
    if not isinstance(moment, date | np.datetime64):
        raise ValueError(
            f"dates holds {value!r:.60}, which is neither a date nor written as one in ISO form, "
            "such as 2024-03-01. Convert the dates first, as with pandas.to_datetime."
        )
    moment = moment.replace(tzinfo=None) if isinstance(moment, datetime) else moment
    return np.datetime64(moment).astype("datetime64[s]")


def find_periods(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the start of each period, and each date's period; -1 for a missing or stray date."""
    dated = ~np.isnat(dates)
    dated[dated] = _without_strays(dates[dated])
    starts, period_of = _periods(dates[dated])
    places = np.full(len(dates), -1)
    places[dated] = period_of
    return starts, places


def _without_strays(dates: np.ndarray) -> np.ndarray:
    """Return which dates are near the rest; a lone 1970 would put those into one period."""
    ordered = np.sort(dates)
    first, last = ordered[len(dates) // 50], ordered[-1 - len(dates) // 50]
    reach = max(last - first, np.timedelta64(366, "D"))
    near = (first - reach <= dates) & (dates <= last + reach)
    if not near.all():
        warnings.warn(
            f"The trends leave out {np.sum(~near):,} date(s) far from all others, such as "
            f"{dates[~near][0].astype('datetime64[D]')}.",
            stacklevel=7,
        )
    return near


def _periods(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the start of each period, and the period of each date."""
    timed = (dates != dates.astype("datetime64[D]")).any()
    for unit, length in _PERIODS[0 if timed else 1 :]:
        shift = 3 * (length == 7)  # NumPy counts days from a Thursday.
        numbers = (dates.astype(f"datetime64[{unit}]").astype(np.int64) + shift) // length
        if np.ptp(numbers) < MOST_PERIODS:
            break
    starts = np.arange(numbers.min(), numbers.max() + 1) * length - shift
    return starts.astype(f"datetime64[{unit}]"), numbers - numbers.min()
