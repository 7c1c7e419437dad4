"""Reading many dates that differ only in their digits, and so have one shape: 00.00.0000.

dateparser takes a millisecond for a date. So it is shown one made-up date of each shape, which
tells what each number stands for.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

import numpy as np
lazy from dateparser.date import DateDataParser

#: Stands for what is no date, while NaT is an empty cell.
WRONG = np.datetime64("-0001", "s")

# The month comes last, since it may be a name that happens to equal a made-up number.
_FIELDS = ("day", "hour", "minute", "second", "year", "month")
_DATE = ("year", "month", "day")
_ZEROS = str.maketrans("123456789", "0" * 9)
#: A second's fraction and the zone are dropped: each date counts in its own local time.
_AFTER_CLOCK = re.compile(
    r"(?<=:00)(?!:)([.,]0+)?(?i:\s?[ap]\.?\s?m\b\.?)?"
    r"((?: ?[A-Z]{3,4}\b)?(?: ?[+-]00?(?::?00)?\b)?(?: \(.*\))?)"
)
COMPACT = {"year": (0, 4), "month": (4, 6), "day": (6, 8), "hour": (8, 10), "minute": (10, 12)}
_MADE_UP_YEAR = 2011
_SETTINGS = {
    "PARSERS": ["absolute-time"],
    "REQUIRE_PARTS": ["year", "month"],
    "PREFER_DAY_OF_MONTH": "first",
    "PREFER_LOCALE_DATE_ORDER": False,
}


class Layout(NamedTuple):
    """Where the dates of one shape have their numbers."""

    spans: dict[str, tuple[int, int]]
    #: It has the fields that no number gives, such as a month that is named.
    example: datetime = datetime.min
    #: What a written hour of 12 stands for, and what is added to an earlier one.
    twelve: int = 12
    afternoon: int = 0


def shape_of(text: str) -> str:
    """Return `text` with 0 for each digit."""
    return text.translate(_ZEROS) if text.isascii() else re.sub(r"\d", "0", text)


def find_layouts(shapes: Sequence[str], order: str) -> dict[str, Layout]:
    """Return the layouts of the shapes, as far as the first that is no date in that order."""

    def found_by(parser: _Parser) -> dict[str, Layout]:
        layouts = ((shape, _layout(shape[:200], parser)) for shape in shapes)
        return dict(takewhile(itemgetter(1), layouts))  # type: ignore[arg-type]

    found = found_by(parser := _Parser(order))
    # One language for all is likelier: listopada is November in Polish, but October in Croatian.
    alike = (found_by(_Parser(order, locale)) for locale in parser.met if len(parser.met) > 1)
    return next((layouts for layouts in alike if len(layouts) == len(found)), found)


def _layout(shape: str, parser: _Parser) -> Layout | None:
    if re.match("0{8}T0{4}", shape):
        return Layout(COMPACT | {"hour": (9, 11), "minute": (11, 13)})
    for after in _AFTER_CLOCK.finditer(shape):
        for start, end in (after.span(1), after.span(2)):
            shape = shape[:start] + "\0" * (end - start) + shape[end:] if end > start else shape
    spans = [number.span() for number in re.finditer("0+", shape)]
    sizes = [end - start for start, end in spans]
    if not 0 < len(spans) <= len(_FIELDS) or not set(sizes) <= {1, 2, 4} or sizes.count(4) > 1:
        return None
    order = "ymd" if sizes[0] == 4 else parser.order
    numbers = [_MADE_UP_YEAR if size == 4 else 3 + turn for turn, size in enumerate(sizes)]
    if not (example := parser.parse(_filled(shape, numbers), order)):
        return None
    turns: dict[str, int] = {}
    for field in _FIELDS:
        value = getattr(example, field)
        value %= 12 if field == "hour" else 100 if value != _MADE_UP_YEAR else 10_000
        if value in numbers and numbers.index(value) not in turns.values():
            turns[field] = numbers.index(value)
    written = "".join(field[0] for field in sorted(turns, key=turns.__getitem__) if field in _DATE)
    fits = written == order or len(written) < 3
    # 01-Jan has no year, and Jan-24 may have none.
    has_year = "year" in turns and sizes[turns["year"]] >= (2 if "day" in turns else 4)
    if len(turns) < len(spans) or not has_year or not fits:
        return None
    layout = Layout({field: spans[turn] for field, turn in turns.items()}, example)
    if "hour" not in turns:
        return layout
    numbers[turns["hour"]] = 12
    at_twelve = parser.parse(_filled(shape, numbers), order) or example.replace(hour=12)
    return layout._replace(twelve=at_twelve.hour, afternoon=example.hour // 12 * 12)


def _filled(shape: str, numbers: list[int]) -> str:
    turns = iter(numbers)
    text = re.sub("0+", lambda _: f"{next(turns):02}", shape).replace("\0", "").strip()
    return re.sub(r"(?i)\b([ap])\.\sm\.", r"\1m", text)  # dateparser lacks Spanish's "p. m.".


class _Parser:
    """Reads single dates in one `order`, and in one language or in any."""

    def __init__(self, order: str, locale: str | None = None) -> None:
        self.order, self._locales = order, locale and [locale]
        #: The languages that it has met.
        self.met: dict[str, None] = {}
        self.parse = cache(self._parse)

    def _parse(self, text: str, order: str) -> datetime | None:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        settings = _SETTINGS | {"DATE_ORDER": order.upper()}
        found = DateDataParser(locales=self._locales, settings=settings).get_date_data(text)
        self.met |= {found.locale: None} if found.date_obj else {}
        return found.date_obj


def assemble(texts: list[str], layout: Layout) -> np.ndarray:
    """Return the dates of texts that have one shape, and `WRONG` for the likes of 31 February."""
    joined = "".join(texts)
    if not joined.isascii():
        joined = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), joined)
    characters = np.frombuffer(joined.encode("ascii", "replace"), np.uint8).reshape(len(texts), -1)

    def number(field: str) -> np.ndarray:
        if field not in layout.spans:
            return np.full(len(texts), getattr(layout.example, field))
        digits = characters[:, slice(*layout.spans[field])] - ord("0")
        return digits @ 10 ** np.arange(digits.shape[1])[::-1]

    day, hour, minute, second, year, month = map(number, _FIELDS)
    if np.ptp(layout.spans["year"]) == 2:
        first = datetime.now().year - 50
        year = first + (year - first) % 100
    hour = np.where(hour == 12, layout.twelve, hour + layout.afternoon * (hour < 12))
    months = (12 * (year - 1970) + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1)
    real = (days.astype("M8[M]") == months) & (month >= 1) & (month <= 12)
    real &= (hour <= 24) & (minute < 60) & (second <= 60)
    dates = days.astype("M8[s]") + (3600 * hour + 60 * minute + second)
    return np.where(real | (year == 0), without_placeholders(dates), WRONG)


def without_placeholders(dates: np.ndarray) -> np.ndarray:
    """Return NaT for the years such as 0001 and 9999, which databases write for no date."""
    real = (dates >= np.datetime64("1000")) & (dates < np.datetime64("9000"))
    return np.where(real, dates, np.datetime64("NaT", "s"))
