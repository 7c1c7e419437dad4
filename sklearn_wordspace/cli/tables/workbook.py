"""Excel workbooks.

openpyxl reads them. Saving through it would lose charts and the results of formulas, so the new
cells are put into the sheet's XML, and every other part of the file is copied.
"""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from ..._core.extras import import_extra
from ..._core.files import open_archive, refusing_damage
from ..._core.readable import printable
from ..messages import listing, tell
from .table import (
    PREVIEW_ROWS,
    Added,
    Request,
    Table,
    check_width,
    find_header,
    is_blank,
    name_key,
    pick,
)

_MAX_ROWS = 1 << 20
_ROW = re.compile(r"<(\w+:|)row\b([^>]*)(?<!/)>(.*?)</\1row>|<(?:\w+:)?row\b([^>]*)/>", re.DOTALL)
_NUMBER = re.compile(r"""\br=["'](\d+)""").search
#: A cell with a format but no content.
_BLANK = re.compile(r"""<(?:\w+:)?c\b[^>]*?\br=["']([A-Z]+)[^>]*(?:/>|></(?:\w+:)?c>)""")
_FULL = re.compile(r"""<(?:\w+:)?c\b[^>]*?\br=["']([A-Z]+)[^>]*(?<!/)>(?!</)""")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_DIMENSION = re.compile(r"""(<(?:\w+:)?dimension ref=["'])[^"']*""")


class Workbook(Table):
    """One sheet of an xlsx file."""

    def __init__(self, data: bytes, request: Request) -> None:
        self._utils = import_extra("openpyxl.utils", "tables")
        self._unescape = import_extra("openpyxl.utils.escape", "tables").unescape
        excel = import_extra("openpyxl.reader.excel", "tables")
        self._archive = open_archive(data, "an xlsx file without a password")
        # It warns of the parts that it would not save.
        with refusing_damage("an xlsx file"), warnings.catch_warnings(action="ignore"):
            reader = excel.ExcelReader(io.BytesIO(data), read_only=True, data_only=True)
            reader.read()
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        sheet = self._choose(reader.wb.worksheets, request)
        rows, self._part = self._cells(sheet), parts[sheet.title]
        first = list(islice(rows, PREVIEW_ROWS))
        self._header = find_header(first, request.columns)
        self.names = ["" if name is None else str(name) for name in first[self._header]]
        self.preview, self._rows = first[self._header + 1 :], chain(first, rows)
        self._numbers, self._width = [self._header + 1], 0

    def _choose(self, sheets: list[Any], request: Request) -> Any:
        """Return the sheet that was named, or the one that has the columns, or the longest."""
        if request.sheet is not None:
            for sheet in sheets:
                if name_key(sheet.title) == name_key(request.sheet):
                    return sheet
            titles = listing([sheet.title for sheet in sheets])
            raise ValueError(f"It has no sheet {request.sheet!r}. Its sheets are {titles}.")
        if len(sheets) == 1:
            return sheets[0]

        def merit(sheet: Any) -> tuple[bool, bool, int]:
            rows = [row for row in islice(self._cells(sheet), PREVIEW_ROWS) if row]
            header = rows[find_header(rows, request.columns)] if rows else []
            named = set(map(name_key, request.columns)) <= set(map(name_key, header))
            return named, sheet.sheet_state == "visible", len(rows)

        sheet = max(sheets, key=merit)
        tell(f"Reading the sheet {sheet.title!r}; --sheet names another.")
        return sheet

    def _cells(self, sheet: Any) -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # Programs misstate them.
        with refusing_damage("an xlsx file"):
            for row in islice(sheet.iter_rows(values_only=True), _MAX_ROWS):
                cells = [self._unescape(one) if isinstance(one, str) else one for one in row]
                while cells and is_blank(cells[-1]):
                    cells.pop()
                yield cells

    def read(self, columns: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        for number, cells in enumerate(self._rows, 1):
            if cells and number > self._header:
                self._width = max(self._width, len(cells))
            if cells and number > self._header + 1 and cells != self.names:
                self._numbers.append(number)
                yield number, pick(cells, columns)

    def write(self, file: BinaryIO, added: Added) -> None:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name in self._archive.namelist():
                data = self._archive.read(name)
                archive.writestr(name, self._extend(data, added) if name == self._part else data)

    def _extend(self, data: bytes, added: Added) -> bytes:
        xml, place = data.decode(), self._utils.column_index_from_string
        # A formula without a stored result is read as empty, but its column is taken.
        width = max(self._width, *map(place, {"A", *_FULL.findall(xml)}))
        check_width(last := width + len(added))
        letters = list(map(self._utils.get_column_letter, range(width + 1, last + 1)))
        rows = chain([tuple(added)], zip(*added.values(), strict=True))
        values, number = dict(zip(self._numbers, rows, strict=True)), 0

        def extended(row: re.Match[str]) -> str:
            nonlocal number
            prefix, attributes, cells, of_empty = row.groups()
            stated = _NUMBER(attributes or of_empty or "")
            number = int(stated[1]) if stated else number + 1
            if number not in values:
                return row[0]
            blanks = [blank for blank in _BLANK.finditer(cells) if place(blank[1]) > width]
            cells = cells[: blanks[0].start()] if blanks else cells
            for letter, value in zip(letters, values[number], strict=True):
                cells += _cell(prefix, f"{letter}{number}", value)
            cells += "".join(blank[0] for blank in blanks if place(blank[1]) > last)
            return f"<{prefix}row{_SPANS.sub('', attributes)}>{cells}</{prefix}row>"

        xml = _ROW.sub(extended, xml)
        return _DIMENSION.sub(rf"\g<1>A1:{letters[-1]}{number}", xml, count=1).encode()


def _cell(prefix: str, name: str, value: Any) -> str:
    """Return a cell's XML. An inline string is text whatever it starts with."""
    if not isinstance(value, str):
        return f'<{prefix}c r="{name}"><{prefix}v>{value}</{prefix}v></{prefix}c>'
    text = f"<{prefix}is><{prefix}t>{escape(printable(value))}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{name}" t="inlineStr">{text}</{prefix}c>'
