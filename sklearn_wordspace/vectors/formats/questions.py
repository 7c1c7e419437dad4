"""Reading files of analogy questions and of rated word pairs."""

import csv
import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from ..._core.files import FilePath, as_text, reading

_MAX_LINE = 10_000
#: The least ambiguous first. None stands for any run of spaces and tabs, without quoting.
_DELIMITERS = ("\t", ";", "|", ",", " ", None)
_BLANK = " \t\n,;"
_RATING = re.compile(r"[-+]?(\d{1,30}[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", re.ASCII)
# Starts with a letter, and is neither a missing rating nor a mistyped one.
_COLUMN_NAME = re.compile(r"(?i)(?!(nan?|n/a|inf|infinity|null|none)$|.*\d[.,]\d)[^\W\d]")
_INDEX_NAME = re.compile(r"(?i)|unnamed: \d+|index|id|no\.?")
_WORD_NAME = re.compile(r"(?i)(word|term|w)[ _]?[1-4a-d]")
_RATING_NAME = re.compile(
    r"(?i)simlex\d*|((human|gold|mean|average|score|rating|sim|similarity|relatedness)[\W_]*)+"
)
_SECTION_NAME = re.compile(r"(?i)section|category|type|relation")


class _Row(NamedTuple):
    number: int
    text: str
    fields: list[str]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.fields))

    def pick(self, columns: list[int], width: int) -> list[str]:
        """Return the fields in some of `width` columns; none if the row has more."""
        fields = self.fields + [""] * width
        return [] if any(self.fields[width:]) else [fields[column] for column in columns]


class _BadRow(ValueError):
    def __init__(self, number: int, text: str, expected: str, rank: float | None = None) -> None:
        super().__init__(
            f"Line {number:,} should hold {expected}, but is {text[:80]!r}. Repair it, or make it "
            "a comment with a leading #."
        )
        #: How far reading got.
        self.rank = number if rank is None else rank


def read_analogies(path: FilePath, encoding: str) -> list[tuple[str, list[str]]]:
    """Return each question's section and four words."""
    return _read(path, encoding, _analogies)


def read_word_pairs(path: FilePath, encoding: str) -> list[tuple[list[str], float]]:
    """Return each pair's words and rating. Titles and column names above them are skipped."""
    return _read(path, encoding, _word_pairs)


def _read[T](path: FilePath, encoding: str, parse: Callable[[list[_Row]], list[T]]) -> list[T]:
    """Parse the file with the first delimiter that suits all of it."""
    with reading(path) as contents:
        text, lines, faults = as_text(contents, encoding), [], []
        for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE + 1), ""), 1):
            line = line.rstrip("\n").lstrip("\ufeff")
            if len(line) > _MAX_LINE:
                raise _BadRow(number, line, f"at most {_MAX_LINE:,} characters")
            if line.strip(_BLANK + '"') and not line.lstrip().startswith(("#", '"#')):
                lines.append((number, line))
        for delimiter in _DELIMITERS:
            if delimiter is None or any(delimiter in line for _, line in lines):
                try:
                    return parse([_Row(*line, _split(line[1], delimiter)) for line in lines])
                except _BadRow as fault:
                    faults.append(fault)
        raise max(faults, key=lambda fault: fault.rank)


def _split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return re.split("[ \t]+", line.strip(_BLANK))
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [field.strip(" \t") for field in fields]


def _header(rows: list[_Row]) -> tuple[list[str], list[int]]:
    """Take the first row for column names, and return them and the columns that are no index."""
    # R leaves out the name of its index, where pandas leaves it empty.
    short = len(rows) > 1 and len(rows[1].filled) == len(rows[0].fields) + 1
    names = [""] * (short and rows[1].fields[0].isdecimal()) + rows[0].fields
    return names, [column for column, name in enumerate(names) if not _INDEX_NAME.fullmatch(name)]


def _named(names: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [column for column, name in enumerate(names) if pattern.fullmatch(name)]


def _analogies(rows: list[_Row]) -> list[tuple[str, list[str]]]:
    names, columns = _header(rows) if rows else ([], [])
    indexed = len(rows) > 1 and 0 not in columns and rows[1].fields[0].isdecimal()
    sections, named = _named(names, _SECTION_NAME)[:1], _named(names, _WORD_NAME)
    columns = [column for column in columns if column not in sections]
    columns = sorted(named, key=names.__getitem__) if len(named) == 4 else columns
    # Short names such as w1 can be the words of a question.
    spelled_out = sum(len(names[column]) > 2 for column in named) > 1
    has_header = len(columns) == 4 and (indexed or spelled_out)
    questions, section = [], ""
    for row in rows[has_header:]:
        words = row.pick(columns, len(names)) if has_header else row.filled
        text = " ".join(words) if has_header else row.text.lstrip()
        if heading := re.match(r'"?:(.*)', text):
            section = heading[1].strip(_BLANK + '"')
        elif len(words) == 4 and all(words):
            own = row.pick(sections, len(names)) if has_header else []
            questions.append((own[0] if own else section, words))
        else:
            raise _BadRow(row.number, row.text, 'four words or ": section name"')
    return questions


def _word_pairs(rows: list[_Row]) -> list[tuple[list[str], float]]:
    above = takewhile(lambda row: not _is_pair(row.filled), rows)
    named = [at for at, row in enumerate(above) if _is_header(row)]
    # A title can look like column names too, but has no rating right below it.
    rated = [at for at in named if any(map(_has_rating, rows[at + 1 : at + 2]))]
    start = next(iter(rated or named), None)
    if rows[1:] and rows[0].fields == ["", "0", "1", "2"]:  # From pandas, without names.
        start = 0
    if start is None:
        found = [(row, row.filled) for row in rows]
    else:
        width, columns = _pair_columns(rows[start:])
        found = [(row, row.pick(columns, width)) for row in rows[start + 1 :]]
    for row, fields in found:
        if not _is_pair(fields):
            raise _BadRow(row.number, row.text, "two words and a number")
    return [(fields[:2], float(fields[2].replace(",", "."))) for _, fields in found]


def _is_pair(fields: list[str]) -> bool:
    return len(fields) == 3 and all(fields) and bool(_RATING.fullmatch(fields[2]))


def _is_header(row: _Row) -> bool:
    return len(row.filled) >= 3 and bool(_COLUMN_NAME.match(row.filled[2]))


def _has_rating(row: _Row) -> bool:
    return len(row.filled) >= 3 and any(map(_RATING.fullmatch, row.fields))


def _pair_columns(rows: list[_Row]) -> tuple[int, list[int]]:
    """Return the number of columns, and those of the two words and the rating."""
    names, columns = _header(rows)
    words = _named(names, _WORD_NAME)
    words = words if len(words) == 2 else columns[:2]
    values = rows[:2][-1].fields + [""] * len(names)
    others = [column for column in columns if column not in words]
    numeric = [column for column in others if _RATING.fullmatch(values[column])] or others
    rating = [column for column in _named(names, _RATING_NAME) if column in numeric] or numeric
    numbered = names == ["", "0", "1", "2"]
    if not numbered and any(_RATING.fullmatch(names[column]) for column in words + rating[:1]):
        raise _BadRow(rows[0].number, rows[0].text, "two words and a number, or column names")
    if len(rating) != 1:
        expected = 'the names of two columns of words and of one rating, such as "score"'
        raise _BadRow(rows[0].number, rows[0].text, expected, rank=rows[0].number + 0.5)
    return len(names), [*words, *rating]
