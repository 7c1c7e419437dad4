"""What every format of table provides, and finding the header among a sheet's first rows."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Any, BinaryIO, NamedTuple

from ..vectors.spelling import fold
from .messages import tell

#: The header, the separator and the column of text are told from so many rows.
PREVIEW_ROWS = 1000
#: As in Excel.
MAX_COLUMNS = 16_384
_MOST_TITLE_ROWS = 50
_MISSING = {"-", "--", "?", "n/a", "#n/a", "nan", "nat", "null", r"\n"}
#: These too say that a date or a number is not known, but each can be the name of a class.
_WORDS_FOR_MISSING = {"na", "none", "unknown"}
_FIGURES = re.compile(r"[\d\W_TZ]*\d[\d\W_TZ]*").fullmatch

#: New columns by name, each with a value for every row that `Table.read` gave.
Added = Mapping[str, Sequence[Any]]


class Request(NamedTuple):
    """What the user has said about a table."""

    encoding: str = "utf-8"
    #: The names of the columns that will be read.
    columns: Sequence[str] = ()
    sheet: str | None = None
    #: Whether it will be written again. If not, it is streamed.
    keep: bool = True


class Table(ABC):
    """An open table. Its rows can be read once, and it can then be written with more columns."""

    #: What the numbers of the rows count. Rows are numbered as a spreadsheet shows them.
    unit = "row"
    names: list[str]
    #: The cells of the first rows.
    preview: Sequence[Sequence[Any]]
    #: How the name of the file that it writes may end; the first is the usual way.
    suffixes: Sequence[str]
    #: Whether it is written as text.
    is_text = True
    #: The day from which its day numbers count, if that is known.
    first_day: str | None = "1899-12-30"

    @abstractmethod
    def read(self, columns: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        """Yield the number of each row that is not empty, and its cells in `columns`."""

    @abstractmethod
    def write(self, file: BinaryIO, added: Added) -> None:
        """Write the table as it came, with the `added` columns at its right."""


def name_key(name: Any) -> str:
    """Return a name without the differences of case and spacing that people overlook."""
    return fold(" ".join(str(name).split()))


def is_blank(value: Any) -> bool:
    """Tell whether a cell shows nothing."""
    return not value.strip() if isinstance(value, str) else value is None or value != value


def is_missing(value: Any, among_names: bool = False) -> bool:
    """Tell whether a cell is blank, or says that its value is not known."""
    text = str(value).strip().lower()
    return is_blank(value) or text in _MISSING or (text in _WORDS_FOR_MISSING and not among_names)


def is_figure(value: Any) -> bool:
    """Tell whether a cell holds a number, a date or a time."""
    return bool(_FIGURES(str(value)[:40]))


def pick(cells: Sequence[Any], columns: Sequence[int]) -> list[Any]:
    """Return some cells of a row, which may stop short of them."""
    return [cells[column] if column < len(cells) else None for column in columns]


def check_width(n_columns: int) -> None:
    """Refuse a table that is wider than a spreadsheet can be."""
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"It has more than {MAX_COLUMNS:,} columns, which is the limit.")


def find_header(rows: Sequence[Sequence[Any]], wanted: Sequence[str]) -> int:
    """Return which of the first `rows` names the columns. A title may stand above it."""
    filled = [{at for at, cell in enumerate(row) if not is_blank(cell)} for row in rows]
    if not any(filled):
        raise ValueError("It is empty.")
    uses = Counter(column for columns in filled for column in columns)
    used = {column for column, count in uses.items() if count > max(1, len(rows) / 20)}
    first, keys = min(used, default=0), set(map(name_key, wanted))
    ranked: list[tuple[bool, bool, bool, int]] = []
    for place, (row, named) in enumerate(zip(rows[:_MOST_TITLE_ROWS], filled, strict=False)):
        words = not any(is_figure(row[column]) for column in named)
        # pandas and R leave the first column without a name.
        wide = used - named <= {first} or (words and 2 * len(named) > len(used))
        # A title stands apart from the table, or is narrower than the words below it.
        after = [*filled[place + 1 : place + 3], set(), set()]
        below = place + 1 + (not after[0])
        titled = not (after[0] and after[0] - {first} <= named) and are_names(
            rows[below : below + 1]
        )
        if named:
            asked = (words or not ranked) and keys & {name_key(row[column]) for column in named}
            ranked.append((not wide, not asked, titled, place))
    return min(ranked)[-1] if ranked else filled.index(next(filter(None, filled)))


def are_names(rows: Sequence[Sequence[Any]]) -> bool:
    """Tell whether `rows` hold only what could name a column."""
    cells = [cell for row in rows for cell in row if not is_blank(cell)]
    return bool(cells) and not any(is_figure(cell) or len(str(cell).split()) > 2 for cell in cells)


class Header:
    """The rows of a sheet that name its columns, given its first `rows`."""

    def __init__(self, rows: Sequence[Sequence[Any]], wanted: Sequence[str]) -> None:
        self.place = find_header(rows, wanted)
        self.names = ["" if name is None else str(name) for name in rows[self.place]]
        check_width(len(self.names))
        self._end = self.place + 1 + _count_subheaders(self.names, rows[self.place + 1 :], wanted)
        if self._end > self.place + 1:
            tell(f"Taking rows {self.place + 1} to {self._end} for the header.")
        #: The first rows below it.
        self.preview = rows[self._end :]
        self._keys = [name.strip().lower() for name in self.names]
        self._set = set(self._keys)

    def is_above(self, cells: Sequence[Any], number: int) -> bool:
        """Tell whether row `number` lies below the header, and is not the header again.

        It comes again in exports that were joined. One in another order is refused.
        """
        if number <= self._end:
            return False
        if len(cells) != len(self._keys) or str(cells[-1]).strip().lower() not in self._set:
            return True
        keys = [str(cell or "").strip().lower() for cell in cells]
        if keys != self._keys and set(keys) == self._set:
            raise ValueError(
                f"Row {number:,} is a header with the columns in another order. Put the rows below "
                "it in the order of the first header."
            )
        return keys != self._keys


def _count_subheaders(
    names: Sequence[str], rows: Sequence[Sequence[Any]], wanted: Sequence[str]
) -> int:
    """Return how many of the `rows` below a header still belong to it, as in a survey's export."""
    for count, row in enumerate(rows[:2], 1):
        if "Open-Ended Response" in row or (row and str(row[0]).startswith('{"ImportId"')):
            return count
    # The questions stand in words above the columns of dates and numbers. One such column is
    # enough if it was asked for, or if the words restate its name.
    columns = zip(*(pick(row, range(len(names))) for row in rows[:20]), strict=True)
    tops = [
        (name, top)
        for name, (top, *cells) in zip(names, columns, strict=False)
        if (filled := list(filterfalse(is_blank, cells))) and all(map(is_figure, filled))
    ]
    worded = all(not is_missing(top) and not re.search(r"\d", str(top)) for _, top in tops)
    keys = set(map(name_key, wanted))
    named = any(name_key(name) in {name_key(top).replace(" ", ""), *keys} for name, top in tops)
    return int(worded and (named or len(tops) > 2))
