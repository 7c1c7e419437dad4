"""What every format of table provides, and finding the header among a sheet's first rows."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

from ...vectors.spelling import fold

#: The header, the separator and the column of text are told from so many rows.
PREVIEW_ROWS = 1000
#: As in Excel.
MAX_COLUMNS = 16_384
_MOST_TITLE_ROWS = 50
_MISSING = {"-", "--", "?", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "unknown", r"\n"}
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


def is_missing(value: Any) -> bool:
    """Tell whether a cell is blank, or says that its value is not known."""
    return is_blank(value) or str(value).strip().lower() in _MISSING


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
    """Tells a table's header where it comes again, as in exports that were joined."""

    def __init__(self, names: Sequence[str]) -> None:
        self._keys = [name.strip().lower() for name in names]
        self._set = set(self._keys)

    def repeats(self, cells: Sequence[Any], number: int) -> bool:
        """Return whether row `number` is the header, and refuse one in another order."""
        if len(cells) != len(self._keys) or str(cells[-1]).strip().lower() not in self._set:
            return False
        keys = [str(cell or "").strip().lower() for cell in cells]
        if keys != self._keys and set(keys) == self._set:
            raise ValueError(
                f"Row {number:,} is a header with the columns in another order. Put the rows below "
                "it in the order of the first header."
            )
        return keys == self._keys
