"""Reading documents from a table, a text file, a folder or standard input."""

import io
import math
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .._core.files import Contents, EncodingError, reading, writing
from .._core.readable import listing
from .columns import find_column, find_text, new_names
from .dates import Reading, read_dates
from .formats import LINES, find_format, looks_like_table, open_table, table_suffix
from .messages import tell
from .output import cell
from .parquet import Parquet, are_parts, join_parts
from .table import Request, Table, is_blank, is_missing
from .text_files import TextFile

STDIN = "-"
#: What Windows, macOS and Office leave in a folder without hiding it by name.
_LITTER = re.compile(r"(?i)(eh)?thumbs\.db|desktop\.ini|__MACOSX|Icon\r|~\$.*").fullmatch


class Source:
    """The documents at a path: a table's rows, a file's lines, or a folder's files.

    Iterating streams them. With `keep`, a table is held for writing, and its other `columns` end up
    in `cells`. `columns` has the names for each of the roles "text", "date", "group" and
    "known".
    """

    def __init__(
        self,
        path: str,
        encoding: str = "utf-8",
        format: str | None = None,
        columns: Mapping[str, Sequence[str]] | None = None,
        sheet: str | None = None,
        keep: bool = True,
    ) -> None:
        self.path, self.format, self._columns = path, format, columns or {}
        self._format_given = format is not None
        self._request = Request(encoding, list(chain(*self._columns.values())), sheet, keep)
        self.name = "standard input" if path == STDIN else path
        self.title = self.name if path == STDIN else Path(path).resolve().name
        if path == STDIN and sys.stdin is None:
            raise ValueError("Standard input is closed. Name a file or a folder.")
        self._inside = _visible_files(path) if path != STDIN and os.path.isdir(path) else None
        #: The relative paths of a folder's documents, and None for any other source.
        self.files = None if are_parts(self._inside or ()) else self._inside
        if self._columns and (self.files is not None or format == LINES):
            option = f"--{next(iter(self._columns))}-column"
            raise ValueError(f"{option} needs a table, but {self.name} is not read as one.")
        self.table: Table | None = None
        #: The columns of text: after reading, those read; before, those to prefer.
        self.text_columns: Sequence[str] = ()
        #: The number of each document's line or row.
        self.numbers: list[int] = []
        self.cells: dict[str, list[Any]] = {role: [] for role in self._columns if role != "text"}

    def __iter__(self) -> Iterator[str]:
        blank = True
        for document in self._documents():
            blank = blank and not document.strip()
            yield document
        if blank:
            raise ValueError(f"There is no text in {self.name}. Check that it is the right input.")

    def holds(self, path: Path) -> bool:
        """Tell whether writing `path` would change this input."""
        if self._inside is not None and path.resolve().is_relative_to(Path(self.path).resolve()):
            return True
        if not path.exists():
            return False
        if self._inside is not None:
            return any(path.samefile(Path(self.path, name)) for name in self._inside)
        try:
            own = os.stat(sys.stdin.fileno() if self.path == STDIN else self.path)
        except io.UnsupportedOperation:
            return False
        return os.path.samestat(own, path.stat())

    def check_output(self, path: str | None) -> None:
        """Refuse a place that does not suit the table that was read."""
        if path is None and self.table and not self.table.is_text:
            raise ValueError(f"A {self.table.suffixes[0]} table needs a file. Give -o FILE.")
        # A label on each line is a table of one column.
        suffixes = self.table.suffixes if self.table else ("txt", "csv", "tsv", "tab")
        if (suffix := path and table_suffix(path)) and suffix not in suffixes:
            raise ValueError(
                f"Cannot write {path}: the result has the format of the input, or the nearest that "
                f"can be written. End the name in .{suffixes[0]}."
            )

    def keys(self) -> Sequence[str]:
        """Return what a reader can find each document by."""
        return self.files or _Numbered(self.table.unit if self.table else "line", self.numbers)

    def dates(self, order: str | None = None, format: str | None = None) -> Any:
        """Return the column of dates as datetime64, or None if none was named."""
        if self.table is None or "date" not in self.cells:
            return None
        reading = Reading(order, format, self.table.first_day)
        return read_dates(self.cells["date"], self.numbers, self.table.unit, reading)

    def groups(self) -> list[str] | None:
        """Return the column of groups as text, or None if none was named."""
        if "group" not in self.cells:
            return None
        return ["" if is_blank(one) else str(one).removesuffix(".0") for one in self.cells["group"]]

    def known_labels(self, documents: Sequence[str]) -> list[str] | None:
        """Return the known topic of each of the `documents`, or ""; None if no column was named."""
        if "known" not in self.cells:
            return None
        labels = [
            "" if is_missing(one, among_names=True) or not text.strip() else str(one).strip()
            for one, text in zip(self.cells["known"], documents, strict=True)
        ]
        given = set(labels) - {"", "-1", "-1.0"}
        words = {label for label in given if not label.removesuffix(".0").isdecimal()}
        if words < given and all(map(is_missing, words)):  # R writes NA among numbers.
            given -= words
        if not given:
            raise ValueError(
                "The column of --known-column has 0 different labels on rows with text."
            )
        return [label if label in given else "" for label in labels]

    def write(self, path: str | None, added: Mapping[str, Sequence[Any]]) -> None:
        """Write the table with the `added` columns to `path`, or to standard output.

        Text that is no table gets a line for each document, with the first column alone.
        """
        with writing(path) if path else nullcontext(sys.stdout.buffer) as file:
            if self.table:
                names = new_names(self.table, added)
                self.table.write(file, dict(zip(names, added.values(), strict=True)))
                return
            rows = list(map(str, next(iter(added.values()))))
            if self.files is not None:
                rows = [f"{row}\t{cell(name)}" for row, name in zip(rows, self.files, strict=True)]
            text = "\n".join(rows) + "\n"
            file.write(
                text.encode() if path else text.encode(sys.stdout.encoding, "backslashreplace")
            )

    def _documents(self) -> Iterator[str]:
        encoding = self._request.encoding
        for name in self.files or ():
            with _opened(os.path.join(self.path, name), name) as contents:
                yield "\n".join(line.rstrip("\r\n") for line in TextFile(contents, encoding))
        if self.files is not None:
            return
        if self._inside:
            self.table = Parquet(join_parts(self.path, self._inside))
            yield from self._rows(self.table)
            return
        with _opened(sys.stdin.buffer if self.path == STDIN else self.path, self.name) as contents:
            self.format = self.format or find_format(contents, self.path, self._request)
            if self.format != LINES:
                self.table = open_table(contents, self.format, self._request)
                yield from self._rows(self.table)
                return
            lines = iter(TextFile(contents, encoding))
            head = list(islice(lines, 20))
            if not self._format_given and looks_like_table(head):
                tell("Taking each line for a document; for a table, give --text-column.")
            for number, line in enumerate(chain(head, lines), 1):
                if self._request.keep:
                    self.numbers.append(number)
                yield line.rstrip("\r\n")

    def _rows(self, table: Table) -> Iterator[str]:
        places = {
            role: [find_column(table, name, f"--{role}-column") for name in names]
            for role, names in self._columns.items()
        }
        others = [places[role][0] for role in self.cells]
        texts = list(
            dict.fromkeys(places.get("text") or find_text(table, others, self.text_columns))
        )
        self.text_columns = [table.names[place] for place in texts]
        kept = list(enumerate(self.cells.values(), len(texts)))
        for number, cells in table.read([*texts, *others]):
            if self._request.keep:
                self.numbers.append(number)
                for place, column in kept:
                    column.append(cells[place])
            if len(texts) == 1 and isinstance(cells[0], str):
                yield cells[0]
            else:
                parts = (_as_text(cell, table, number) for cell in cells[: len(texts)])
                yield "\n".join(filter(None, parts))


class _Numbered(Sequence[str]):
    """Keys such as "line 7", made only for the few documents that are shown."""

    def __init__(self, unit: str, numbers: list[int]) -> None:
        self._unit, self._numbers = unit, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, row: Any) -> Any:
        return f"{self._unit} {self._numbers[row]}"


def _as_text(cell: Any, table: Table, number: int) -> str:
    if isinstance(cell, list) and all(isinstance(part, str) for part in cell):
        return " ".join(cell)
    if isinstance(cell, list | dict | bytes):
        raise ValueError(
            f"On {table.unit} {number:,}, the column of text holds {cell!r:.60}, which is not "
            "text. Name another with --text-column."
        )
    return "" if is_blank(cell) else str(cell)


def _visible_files(folder: str) -> list[str]:
    litter: list[str] = []
    files = sorted(_files(folder, "", litter))
    if litter:
        tell(f"Leaving out what the system put in the folder: {listing(sorted(litter))}.")
    return files


def _files(folder: str, prefix: str, litter: list[str]) -> Iterator[str]:
    """Yield the files at any depth, except hidden ones and `litter`, which tools leave behind."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if _LITTER(entry.name):
                litter.append(prefix + entry.name)
            elif entry.is_dir(follow_symlinks=False):
                yield from _files(entry.path, f"{prefix}{entry.name}/", litter)
            elif entry.is_file():
                yield prefix + entry.name


@contextmanager
def _opened(source: Any, name: str) -> Iterator[Contents]:
    # Text is streamed, and logs compress very well, so there is no limit on expansion.
    with naming_encoding("--encoding"), reading(source, math.inf, name) as contents:
        yield contents


@contextmanager
def naming_encoding(option: str) -> Iterator[None]:
    """Advise `option` for a file that does not decode."""
    try:
        yield
    except EncodingError as error:
        advice = f"If it is text, name its encoding with {option}, such as cp1252 or utf-16-le."
        raise EncodingError(error.problem, advice) from error
