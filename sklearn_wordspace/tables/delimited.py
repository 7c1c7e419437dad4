"""CSV and TSV. New cells are appended to each record's own text, so that no other byte changes."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from .output import as_cell
from .table import (
    PREVIEW_ROWS,
    Added,
    Header,
    Request,
    Table,
    are_names,
    find_header,
    name_key,
    pick,
)
from .text_files import TextFile

_SEPARATORS = ",;\t|"
#: No line holds it, so it reads a table of one column, in which people leave commas unquoted.
_NO_SEPARATOR = "\0"
_MANY_LINES = 10
_STATED = re.compile(r'(?i)"?sep=([^"\r\n])"?\1*\s*').fullmatch
_DECIMAL_COMMA = re.compile(r"-?[\d.]+,(?:\d\d?|\d{4,})(?: ?[^\w\s,]| [A-Z]{3})?").fullmatch


class _Record(NamedTuple):
    line: int
    cells: list[str]
    text: str


class Delimited(Table):
    """A table of separated values."""

    # Many a .csv has tabs.
    suffixes = ("csv", "tsv", "tab")

    def __init__(self, file: TextFile, request: Request, tabs: bool = False) -> None:
        csv.field_size_limit(2**31 - 1)
        self._file, self._keep, lines = file, request.keep, iter(file)
        head = list(islice(lines, PREVIEW_ROWS))
        # If the head has an odd number of quotes, it probably ends inside a cell.
        quotes = sum(line.count('"') for line in head)
        while quotes % 2 and len(head) < 100 * PREVIEW_ROWS and (line := next(lines, "")):
            head.append(line)
            quotes += line.count('"')
        stated = _STATED("".join(head[:1]))
        choices = (stated[1] if stated else "\t" * tabs + _SEPARATORS) + _NO_SEPARATOR
        body = head[1:] if stated else head
        self._separator = max(choices, key=lambda one: _fitness(body, one, request.columns))
        #: What stands before each new cell.
        self._joiner = self._separator.replace(_NO_SEPARATOR, stated[1] if stated else ",")
        records = _records(chain(head, lines), self._separator)
        first = list(islice(records, PREVIEW_ROWS))
        rows = [[] if stated and record.line == 1 else record.cells for record in first]
        self._header = Header(rows, request.columns)
        self.names, self.preview = self._header.names, self._header.preview
        self._usual = set().union(*map(_patterns, self.preview[:100]))
        enclosed = re.compile(
            rf'(?:^|{re.escape(self._joiner)})"(?:[^"\n]|"")*"(?:{re.escape(self._joiner)}|\s*$)'
        )
        #: A program that quotes cells leaves no quote stray.
        self._quotes_cells = sum(bool(enclosed.search(record.text)) for record in first) > 2
        self._breaks_lines = sum(len(record.text.splitlines()) > 1 for record in first) > 2
        self._records = chain(first, records)
        self._texts: list[str] = []
        #: Each record's number of cells, or 0 if it gets no new ones.
        self._widths: list[int] = []

    def read(self, columns: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        n_names, alone = len(self.names), self._separator == _NO_SEPARATOR
        for number, (line, cells, text) in enumerate(self._records, 1):
            is_row = self._header.is_above(cells, number)
            is_row = is_row and bool(text.strip() if alone else any(map(str.strip, cells)))
            if is_row and len(cells) > n_names and any(map(str.strip, cells[n_names:])):
                raise ValueError(
                    f"Line {line:,} has {len(cells):,} cells, but the header has {n_names:,}. Put "
                    f"double quotes around a cell that holds {self._separator!r}."
                )
            if '"' in text:
                self._check_quotes(line, text)
            if self._keep:
                extended = is_row or number == self._header.place + 1
                if alone and cells and extended:
                    own = text.rstrip("\r\n")
                    is_quoted = own.startswith('"') and own != cells[0]
                    text = text if is_quoted else _quote(own, self._joiner) + text[len(own) :]
                self._texts.append(text)
                self._widths.append(len(cells) * extended)
            if is_row:
                yield number, pick(cells, columns)

    def _check_quotes(self, line: int, text: str) -> None:
        """Refuse a record whose lines would each be a row, but for two stray quotes."""
        tabs = self._separator == "\t"
        if self._quotes_cells and (not tabs or text.startswith('"')):
            return
        rows = [one.split(self._separator) for one in text.splitlines() if one.strip()]
        if len(rows) < 2 or len(rows[0]) != len(self.names):
            return
        alike = [row for row in rows[1:] if len(row) == len(self.names)]
        # People type commas and line breaks, so it takes more: many such lines where cells have no
        # line breaks, or lines with a cell like one in the same column, or a closing inch mark.
        if tabs:
            alike = [row for row in alike if any(row[:-1])]
        elif len(rows) < _MANY_LINES or self._breaks_lines:
            seen = self._usual | _patterns(rows[0]) if len(self.names) > 1 else set()
            inches = not self._breaks_lines and re.search(r'\d"\s*$', text) and len(self.names) == 1
            alike = [row for row in alike if inches or _patterns(row) & seen]
        if 2 * len(alike) >= len(rows):
            raise ValueError(
                f"A double quote on line {line:,} makes one cell of {len(rows):,} lines that look "
                "like rows. If it is stray, remove it. If they are one cell, save the table as a "
                "workbook, or with quotes around all cells."
            )

    def write(self, file: BinaryIO, added: Added) -> None:
        joiner, width = self._joiner, max(self._widths)
        cells = chain.from_iterable(self.preview)
        commas = joiner == ";" or any(map(_DECIMAL_COMMA, cells))

        def shown(value: Any) -> str:
            if isinstance(value, str):
                return _quote(as_cell(value), joiner)
            # Where a spreadsheet may take 0.111 for 111, it still reads 111e-3 rightly.
            return (
                f"{round(value * 1000)}e-3" if commas and isinstance(value, float) else str(value)
            )

        columns = (map(cache(shown), chain([name], values)) for name, values in added.items())
        tails = map(joiner.join, zip(*columns, strict=True))

        def extended(text: str, n_cells: int) -> str:
            if not n_cells:
                return text
            own = text.rstrip("\r\n")
            return own + joiner * (width - n_cells + 1) + next(tails) + text[len(own) :]

        self._file.write(file, map(extended, self._texts, self._widths, strict=True))


def _patterns(cells: Sequence[str]) -> set[tuple[int, str]]:
    """Return the short cells of a row by their columns, with all numbers alike."""
    return {(at, re.sub(r"\d+", "0", one)) for at, one in enumerate(cells) if 0 < len(one) < 40}


def _quote(text: str, separator: str) -> str:
    plain = separator not in text and '"' not in text and "\n" not in text and "\r" not in text
    return text if plain else '"' + text.replace('"', '""') + '"'


def _records(lines: Iterable[str], separator: str) -> Iterator[_Record]:
    """Yield each record, with its first line's number and its text."""
    lines, number = iter(lines), 1
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := returned.popleft() if returned else next(lines, None)) is not None:
            taken.append(line)
            # The parser refuses a stray CR, and blanks after a closing quote.
            yield line.rstrip("\r\n ").replace("\r", " ") + "\n"

    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    while True:
        try:
            for cells in csv.reader(feed(), strict=True, **dialect):
                yield _Record(number, cells, "".join(taken))
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            line, *rest = taken
        # A quote that opens a cell but does not enclose it is part of what somebody typed.
        text = line.rstrip("\r\n").replace("\r", " ")
        if separator in ("\t", _NO_SEPARATOR):
            cells = text.split(separator)
        elif (cells := next(csv.reader([text + "\n"], **dialect)))[-1].endswith("\n"):
            raise ValueError(
                f"A double quote on line {number:,} opens a cell and is not closed at its end. "
                "Close it, and write any quote inside a cell twice."
            )
        yield _Record(number, cells, line)
        number += 1
        returned.extendleft(reversed(rest))
        taken.clear()


def _fitness(lines: list[str], separator: str, wanted: Sequence[str]) -> tuple[bool, float]:
    """Return whether `separator` gives a `wanted` name, and how well the rows fit that header."""
    rows: list[list[str]] = []
    with suppress(ValueError):  # With the right separator, reading meets it again.
        rows.extend(record.cells for record in _records(lines, separator) if record.text.strip())
    if not any(any(map(str.strip, row)) for row in rows):
        return False, -1
    header, *body = rows[(place := find_header(rows, wanted)) :]
    if (len(header) == 1) != (separator == _NO_SEPARATOR):
        return False, -1
    named = not set(map(name_key, header)).isdisjoint(map(name_key, wanted))
    if separator == _NO_SEPARATOR:
        return named, 0.4 * (not any(other in header[0] for other in _SEPARATORS))
    # Below the one name of a single column, a text that has this separator is no header.
    exact = len(header) > 2 and sum(len(row) == len(header) for row in body) >= 0.9 * len(body)
    full = 2 * sum(len(row) > 1 for row in body) > len(body)
    if place and len(rows[0]) == 1 and not (named or exact or (full and are_names([header]))):
        return False, -1
    # Some programs leave out the empty cells at a row's end.
    fits = [(len(row) == len(header)) + (len(row) <= len(header)) for row in body]
    # Rows above the header count against it: they may be the true header and its first rows.
    return named, (sum(fits) + 2) / (2 * len(rows))
