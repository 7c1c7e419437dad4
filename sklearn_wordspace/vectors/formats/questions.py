"""Reading files of analogy questions and of rated word pairs."""

import csv
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from .lines import FilePath, reading

_MAX_LINE = 10_000
_RATING = re.compile(r"[-+]?(\d{1,30}[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", re.ASCII)
# Starts with a letter, and is neither a missing rating nor a mistyped one.
_COLUMN_NAME = re.compile(r"(?i)(?!(nan?|n/a|inf|infinity|null|none)$|.*\d[.,]\d)[^\W\d]")
_BLANK = " \t\n,;"


def read_analogies(path: FilePath, encoding: str) -> list[tuple[str, list[str]]]:
    """Return each question's section and four words."""
    questions, section = [], ""
    with reading(path) as stream:
        for number, line in _lines(stream, encoding):
            words = next((row for row in _splittings(line) if len(row) == 4), None)
            if heading := re.match(r'"?:(.*)', line):
                section = heading[1].strip(_BLANK + '"')
            elif words:
                questions.append((section, words))
            else:
                raise _bad_line(number, line, 'four words or ": section name"')
    return questions


def read_word_pairs(path: FilePath, encoding: str) -> list[tuple[list[str], float]]:
    """Return each pair's words and rating. Titles and column names above them are skipped."""
    pairs = []
    with reading(path) as stream:
        title, named = None, False
        for number, line in _lines(stream, encoding):
            rows = list(_splittings(line))
            row = next((row for row in rows if len(row) == 3 and _RATING.fullmatch(row[2])), None)
            if row and title is None:
                pairs.append((row[:2], float(row[2].replace(",", "."))))
            elif row or pairs or named:
                raise _bad_line(*(title or (number, line)), "two words and a number")
            elif any(len(row) == 3 and _COLUMN_NAME.match(row[2]) for row in rows):
                title, named = (
                    None,
                    True,
                )  # Column names, so what stood above them was not faulty data.
            else:
                title = title or (number, line)
        if title:
            raise _bad_line(*title, "two words and a number")
    return pairs


def _lines(stream: BinaryIO, encoding: str) -> Iterator[tuple[int, str]]:
    with io.TextIOWrapper(stream, encoding) as text:
        try:
            for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE + 1), ""), 1):
                if len(line.rstrip("\n")) > _MAX_LINE:
                    raise _bad_line(number, line, f"at most {_MAX_LINE:,} characters")
                line = line.lstrip("\ufeff \t").rstrip(_BLANK)
                if line.strip(_BLANK + '"') and not line.startswith(("#", '"#')):
                    yield number, line
        except UnicodeError as error:
            raise ValueError(
                f"It is not valid {encoding} ({error}). Pass the file's encoding=..., such as "
                '"cp1252" or "utf-16".'
            ) from error


def _splittings(line: str) -> Iterator[list[str]]:
    """Yield the line's fields under each separator in turn, the least ambiguous first."""
    for separator in "\t;|, ":
        if separator in line:
            fields = next(
                csv.reader([line], delimiter=separator, skipinitialspace=separator != " ")
            )
            yield [field for field in (field.strip(" \t") for field in fields) if field]
    yield re.split("[ \t]+", line)


def _bad_line(number: int, line: str, expected: str) -> ValueError:
    return ValueError(
        f"Line {number:,} should hold {expected}, but is {line[:80]!r}. Repair it, or make it a "
        "comment with a leading #."
    )
