"""The parts of an xlsx file, and what calamine does not tell of them."""

import io
import posixpath
import re
from collections.abc import Sequence
from functools import cache
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

from .._core.extras import import_extra

#: calamine holds the whole rectangle around a sheet's cells.
MAX_CELLS = 100_000_000

# Any tag may have a prefix for its namespace.
_FULL_CELL = re.compile(r'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)[^>]*(?<!/)>(?!</)')
_ROW_OR_CELL = re.compile(r"<(?:\w+:)?(row|c)\b([^>]*>)")
_NO_ADDRESS = re.compile(r'<(?:\w+:)?(?:row|c)(?=[ />])(?![^>]*\br=")').search
_ADDRESS = re.compile(r'\br="([A-Z]*)(\d+)').search


@cache
def column_number(letters: str) -> int:
    """Return 1 for A, and so on."""
    return import_extra("xlsxwriter.utility", "tables").xl_cell_to_rowcol(f"{letters}1")[1] + 1


def column_letters(number: int) -> str:
    """Return A for 1, and so on."""
    return import_extra("xlsxwriter.utility", "tables").xl_col_to_name(number - 1)


class Xlsx:
    """An Office Open XML workbook, strict or not."""

    def __init__(self, archive: ZipFile, main: str) -> None:
        self._archive, self.main = archive, main
        book, links = ElementTree.fromstring(archive.read(main)), _links(archive, main)
        #: The part that holds each sheet.
        self.sheets = {
            sheet.attrib["name"]: links[link][1]
            for sheet in book.iterfind(".//{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        on = {key for tag in book for key, value in tag.items() if value in ("1", "true")}
        self.first_day = "1904-01-01" if "date1904" in on else "1899-12-30"
        self._never_calculated = "fullCalcOnLoad" in on
        self.suffix = "xlsm" if "macroEnabled.main" in self.read("[Content_Types].xml") else "xlsx"
        self._latest = ("", "")

    @classmethod
    def open(cls, archive: ZipFile) -> Xlsx | None:
        """Return the workbook in `archive`, or None if it is of another kind."""
        parts = [part for kind, part in _links(archive, "").values() if kind == "officeDocument"]
        return cls(archive, parts[0]) if parts and parts[0].endswith(".xml") else None

    def read(self, part: str) -> str:
        """Return the XML of a part."""
        return self._archive.read(part).decode()

    def linked(self, part: str, kind: str) -> list[str]:
        """Return the parts of a `kind`, such as "table", that belong to `part`."""
        return [other for own, other in _links(self._archive, part).values() if own == kind]

    def sheet(self, title: str) -> str:
        """Return the XML of a sheet, with an address on every row and cell."""
        if self._latest[0] != title:
            xml = self.read(self.sheets[title])
            self._latest = title, _addressed(xml) if _NO_ADDRESS(xml) else xml
        return self._latest[1]

    def extent(self, title: str) -> tuple[int, int]:
        """Return the last column and the last row that have content, if only a formula."""
        columns, row = set(), "0"
        for cell in _FULL_CELL.finditer(self.sheet(title)):
            column, row = cell.groups()
            columns.add(column)
        return max(map(column_number, columns), default=0), int(row)

    def check_size(self, title: str) -> None:
        """Refuse a sheet that a stray cell makes huge."""
        width, height = self.extent(title)
        if width * height > MAX_CELLS:
            raise ValueError(
                f"The sheet {title!r} reaches to {column_letters(width)}{height}, which is past "
                f"the limit of {MAX_CELLS:,} cells. Delete stray cells, or give --sheet."
            )

    def check_results(self, title: str, columns: Sequence[int], skipped: set[int]) -> None:
        """Refuse a formula without a stored result in the `columns`, but for `skipped` rows."""
        letters = "|".join(column_letters(column + 1) for column in columns)
        cell = rf'\br="((?:{letters})(\d+))"([^>]*)(?<!/)>\s*'
        formula = r"<(\w+:|)f\b[^>]*(?:/>|>[^<]*</\4f>)\s*(<\4v\s*/?>([^<]*))?"
        for found in re.finditer(cell + formula, self.sheet(title)):
            address, row, attributes, _, stored, result = found.groups()
            # A program that does not calculate writes nothing or 0. An empty string is a result.
            is_empty = not result and not (stored and 't="str"' in attributes)
            if int(row) not in skipped and (is_empty or (result == "0" and self._never_calculated)):
                raise ValueError(
                    f"The formula in {address} has no stored result. Open the workbook in a "
                    "spreadsheet program, and save it."
                )

    def totals_rows(self, title: str) -> set[int]:
        """Return the numbers of the rows that hold the totals of an Excel table."""
        parts = self.linked(self.sheets[title], "table")
        tables = [ElementTree.fromstring(self.read(part)).attrib for part in parts]
        ends = (table["ref"] for table in tables if table.get("totalsRowCount", "0") != "0")
        return {int(re.split("[A-Z]", ref)[-1]) for ref in ends}

    def saved(self, changed: dict[str, str]) -> bytes:
        """Return the file with some parts `changed`."""
        with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for part in self._archive.namelist():
                archive.writestr(part, changed.get(part) or self._archive.read(part))
        return data.getvalue()


def _links(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """Return the kind and the part that each link from `part` leads to."""
    folder, name = posixpath.split(part)
    if (path := posixpath.join(folder, "_rels", f"{name}.rels")) not in archive.namelist():
        return {}
    return {
        link["Id"]: (
            posixpath.basename(link["Type"]),
            posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/"),
        )
        for link in (tag.attrib for tag in ElementTree.fromstring(archive.read(path)))
    }


def _addressed(xml: str) -> str:
    """A row or a cell that has no address follows the one before."""
    row = column = 0

    def with_address(tag: re.Match[str]) -> str:
        nonlocal row, column
        stated = _ADDRESS(tag[2])
        if tag[1] == "row":
            row, column = int(stated[2]) if stated else row + 1, 0
        else:
            column = column_number(stated[1]) if stated else column + 1
        address = f"{column_letters(column) if column else ''}{row}"
        return tag[0] if stated else f'{tag[0].removesuffix(tag[2])} r="{address}"{tag[2]}'

    return _ROW_OR_CELL.sub(with_address, xml)
