"""Finding columns by their names, and the one that holds the text."""

from collections.abc import Iterable, Sequence
from itertools import count, filterfalse
from statistics import fmean
from typing import Any

from .._core.readable import listing
from ..text.tokenizing.scanner import count_words
from .messages import tell
from .table import Table, are_names, is_blank, is_figure, name_key, pick

#: The column of text has this many times the words of any other that varies as much.
_LEAD = 2.5
#: A header with so many words is more likely the first document.
_MOST_NAME_WORDS = 4


def find_column(table: Table, name: str, option: str) -> int:
    """Return the place of the column that has `name`, in any case, or that number from 1."""
    for same in (str, name_key):
        places = [at for at, own in enumerate(table.names) if same(own) == same(name)]
        if len(places) == 1:
            return places[0]
        if places:
            numbers = " or ".join(str(place + 1) for place in places)
            raise ValueError(f"Several columns are named {name!r}. Give {option} {numbers}.")
    if name.isdecimal() and 1 <= int(name) <= len(table.names):
        if _is_record(table.names, table.preview):
            raise ValueError(f"Its first row, {listing(table.names)}, is no header. Add one.")
        return int(name) - 1
    raise ValueError(
        f"It has no column {name!r} for {option}. Its columns are {listing(table.names)}."
    )


def find_text(table: Table, taken: Sequence[int], usual: Sequence[str] = ()) -> list[int]:
    """Return the `usual` columns, or the one not `taken` that plainly holds text, and say so."""
    keys, wanted = list(map(name_key, table.names)), list(map(name_key, usual))
    if len(wanted) > 1 and not set(wanted) <= set(keys):
        raise ValueError(
            f"The model learned from the columns {listing(usual)}, which are not all here. Name "
            f"the text with --text-column; the columns are {listing(table.names)}."
        )
    is_usual = wanted and set(wanted) <= set(keys)
    best = list(map(keys.index, wanted)) if is_usual else [_wordiest(table, taken)]
    which = f"column{'s' * (len(best) > 1)} {listing([table.names[place] for place in best])}"
    tell(f"Taking the text from the {which}; --text-column names another.")
    return best


def _wordiest(table: Table, taken: Sequence[int]) -> int:
    words, variety = {}, {}
    for column in set(range(len(table.names))).difference(taken):
        cells = (pick(row, [column])[0] for row in table.preview)
        texts = [one[:2000] for one in cells if isinstance(one, str) and not is_blank(one)]
        if not all(map(is_figure, texts)):
            # One word is as likely a name or a code. Half of the cells may be empty at no cost.
            filled = min(1, 2 * len(texts) / len(table.preview))
            words[column] = filled * fmean(max(_count_words(text) - 1, 0) for text in texts)
            variety[column] = len(set(texts))
    best = max(words, key=words.__getitem__, default=-1)
    rivals = [
        column
        for column in words
        if _LEAD * words[column] >= words[best] and 4 * variety[column] >= variety[best]
    ]
    if rivals != [best] or (words[best] < 1 and len(table.names) > 1):
        raise ValueError(
            "No one column plainly holds the text. Name it with --text-column; the columns are "
            f"{listing(table.names)}."
        )
    name = table.names[best]
    if _count_words(name) > _MOST_NAME_WORDS or _is_record(table.names, table.preview):
        raise ValueError(
            f"Its first row, {listing(table.names)}, does not look like a header. Name the column "
            "with --text-column, by its name or number. If there is no header, add one, or give "
            "--input-format lines to take each line for a document."
        )
    return best


def _count_words(text: str) -> float:
    return count_words(" ".join(filterfalse(is_figure, text.split())))


def _is_record(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> bool:
    """Tell whether a header is a record or a title: it has a figure, or names below it."""
    pairs = (pair for row in rows[:1] for pair in zip(names, row, strict=False))
    is_data = any(is_figure(name) and len(name) != 4 and is_figure(cell) for name, cell in pairs)
    figures = [any(map(is_figure, row)) for row in rows[:20] if any(row)]
    return is_data or (len(figures) > 3 and all(figures[1:]) and are_names(rows[:1]))


def new_names(table: Table, names: Iterable[str]) -> list[str]:
    """Return `names`, all with a number if the table has any of them, so that none is replaced."""
    names, used = list(names), set(map(name_key, table.names))
    for number in count(1):
        free = [name if number == 1 else f"{name}_{number}" for name in names]
        if used.isdisjoint(free):
            break
    if free != names:
        clash = listing([name for name in names if name in used])
        tell(f"The table has {clash} already, so the new columns are {listing(free)}.")
    return free
