"""Workbooks. calamine reads them all; one that is no xlsx is written as one."""

import io
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any, BinaryIO

from .._core.extras import import_extra
from .._core.files import open_archive, refusing_damage
from .._core.readable import listing
from .messages import tell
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
from .xlsx import Xlsx

_KIND = "an xlsx file, or another workbook without a password"
_TIMES = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def new_workbook(file: io.BytesIO) -> Any:
    """Return a workbook to fill, in which text stays text."""
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    return import_extra("xlsxwriter", "tables").Workbook(file, options)


class Workbook(Table):
    """One sheet of a workbook."""

    is_text = False

    def __init__(self, data: bytes, request: Request) -> None:
        calamine = import_extra("python_calamine", "tables")
        archive = open_archive(data, _KIND) if data.startswith(b"PK") else None
        with refusing_damage(_KIND):
            self._xlsx = archive and Xlsx.open(archive)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        #: Whether each worksheet is visible.
        self._sheets = {
            sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible
            for sheet in self._book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
        self.suffixes = [self._xlsx.suffix if self._xlsx else "xlsx"]
        self.first_day = self._xlsx.first_day if self._xlsx else None
        self._title, self._sheet = self._choose(request)
        self._header = Header(list(islice(_rows(self._sheet), PREVIEW_ROWS)), request.columns)
        self.names, self.preview = self._header.names, self._header.preview
        self._numbers = [self._header.place + 1]

    def _load(self, title: str) -> Any:
        if self._xlsx:
            self._xlsx.check_size(title)
        with refusing_damage(_KIND):
            return self._book.get_sheet_by_name(title, load_merged_cells=False)

    def _choose(self, request: Request) -> tuple[str, Any]:
        """Return the sheet that was named, or the one that has the columns, or the longest."""
        titles = list(self._sheets)
        if request.sheet is not None:
            titles = [title for title in titles if name_key(title) == name_key(request.sheet)]
        if not titles:
            sheets = listing(list(self._sheets))
            raise ValueError(f"It has no sheet {request.sheet!r}. Its sheets are {sheets}.")
        if len(titles) == 1:
            return titles[0], self._load(titles[0])

        def merit(pair: tuple[str, Any]) -> tuple[bool, bool, int]:
            rows = list(islice(filter(None, _rows(pair[1])), PREVIEW_ROWS))
            header = rows[find_header(rows, request.columns)] if rows else []
            named = set(map(name_key, request.columns)) <= set(map(name_key, header))
            return named, self._sheets[pair[0]], sum(map(bool, _rows(pair[1])))

        title, sheet = max(((title, self._load(title)) for title in titles), key=merit)
        tell(f"Reading the sheet {title!r}; --sheet names another.")
        return title, sheet

    def read(self, columns: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        totals = self._xlsx.totals_rows(self._title) if self._xlsx else set()
        if self._xlsx:
            self._xlsx.check_results(self._title, columns, {*range(self._numbers[0] + 1), *totals})
        for number, cells in enumerate(_rows(self._sheet), 1):
            if cells and number not in totals and self._header.is_above(cells, number):
                self._numbers.append(number)
                yield number, pick(cells, columns)

    def write(self, file: BinaryIO, added: Added) -> None:
        xlsx = self._xlsx or self._as_xlsx()
        file.write(xlsx.saved(extend_sheet(xlsx, self._title, self._numbers, added)))

    def _as_xlsx(self) -> Any:
        tell("The workbook is written as xlsx, with its values but without formulas and formats.")
        with new_workbook(data := io.BytesIO()) as book:
            formats = {kind: book.add_format({"num_format": code}) for kind, code in _TIMES.items()}
            for title, visible in self._sheets.items():
                sheet = book.add_worksheet(title[:31])
                if title == self._title:
                    sheet.activate()
                elif not visible:
                    sheet.hide()
                for row, cells in enumerate(_rows(self._load(title))):
                    for column, value in enumerate(cells):
                        sheet.write(row, column, value, formats.get(type(value)))
        self._title = self._title[:31]
        return Xlsx.open(open_archive(data.getvalue(), _KIND))


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Yield each row from the first, without the empty cells at its end."""
    if not sheet.start:
        return
    margin = [""] * sheet.start[1]
    for row in sheet.iter_rows():
        cells = [int(one) if type(one) is float and one.is_integer() else one for one in row]
        cells = margin + cells
        while cells and is_blank(cells[-1]):
            cells.pop()
        yield cells
