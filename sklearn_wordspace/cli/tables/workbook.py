"""Excel workbooks."""

import io
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from ..._core.extras import import_extra
from ..._core.files import open_archive, refusing_damage
from ..messages import listing, tell
from .sheet_xml import extend_sheet
from .table import (
    PREVIEW_ROWS,
    Added,
    Header,
    Request,
    Table,
    find_header,
    is_blank,
    name_key,
    pick,
)

_MAX_ROWS = 1 << 20


class Workbook(Table):
    """One sheet of an xlsx file."""

    def __init__(self, data: bytes, request: Request) -> None:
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
        header = Header(self.names)
        for number, cells in enumerate(self._rows, 1):
            if cells and number > self._header:
                self._width = max(self._width, len(cells))
            if cells and number > self._header + 1 and not header.repeats(cells, number):
                self._numbers.append(number)
                yield number, pick(cells, columns)

    def write(self, file: BinaryIO, added: Added) -> None:
        parts = extend_sheet(self._archive, self._part, self._numbers, self._width, added)
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name in self._archive.namelist():
                archive.writestr(name, parts.get(name) or self._archive.read(name))
