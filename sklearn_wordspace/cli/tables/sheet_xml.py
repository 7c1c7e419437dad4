"""Adding columns to the XML of a worksheet.

Saving a workbook through openpyxl would lose its charts and the results of its formulas.
"""

import posixpath
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZipFile

from ..._core.extras import import_extra
from ..._core.readable import printable
from .table import Added, check_width

# Any tag may have a prefix for its namespace.
_ROW = re.compile(r"<(\w+:|)row\b([^>]*)(?<!/)>(.*?)</\1row>|<(?:\w+:)?row\b([^>]*)/>", re.DOTALL)
_NUMBER = re.compile(r'\br="(\d+)').search
#: A cell with a format but no content, and one with content.
_BLANK = re.compile(r'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)[^>]*(?:/>|></(?:\w+:)?c>)')
_FULL = re.compile(r'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)[^>]*(?<!/)>(?!</)')
_SPANS = re.compile(r'\sspans="[^"]*"')
_DIMENSION = re.compile(r'(<(?:\w+:)?dimension ref=")[^"]*')
_HIDDEN = re.compile(r'<(?:\w+:)?col\b[^>]*\bhidden="(?:1|true)"[^>]*/>')
_BOUND = re.compile(r'\b(min|max)="(\d+)"')
_TABLE_COLUMNS = re.compile(r"(<(\w+:|)tableColumns\b)[^>]*>(.*)(?=</\2tableColumns>)", re.DOTALL)


def extend_sheet(
    archive: ZipFile, part: str, numbers: Sequence[int], width: int, added: Added
) -> dict[str, str]:
    """Return the parts that change, given the `numbers` of the header and of the rows."""
    utils, xml = import_extra("openpyxl.utils", "tables"), archive.read(part).decode()
    place, letter = utils.column_index_from_string, utils.get_column_letter
    # A formula without a stored result is read as empty, but its column is taken.
    width = max(width, *map(place, {"A", *_FULL.findall(xml)}))
    check_width(last := width + len(added))
    letters = list(map(letter, range(width + 1, last + 1)))
    rows = chain([tuple(added)], zip(*added.values(), strict=True))
    values, number = dict(zip(numbers, rows, strict=True)), 0

    def extended(row: re.Match[str]) -> str:
        nonlocal number
        prefix, attributes, cells, of_empty = row.groups()
        stated = _NUMBER(attributes or of_empty or "")
        number = int(stated[1]) if stated else number + 1
        if number not in values:
            return row[0]
        blanks = [blank for blank in _BLANK.finditer(cells) if place(blank[1]) > width]
        cells = cells[: blanks[0].start()] if blanks else cells
        for column, value in zip(letters, values[number], strict=True):
            cells += _cell(prefix, f"{column}{number}", value)
        cells += "".join(blank[0] for blank in blanks if place(blank[1]) > last)
        return f"<{prefix}row{_SPANS.sub('', attributes)}>{cells}</{prefix}row>"

    xml = _ROW.sub(extended, xml)
    xml = _DIMENSION.sub(rf"\g<1>A1:{letters[-1]}{number}", xml, count=1)
    xml = _HIDDEN.sub(lambda columns: _hide_around(columns[0], width, last), xml)
    xml = re.sub(r"<((?:\w+:)?cols)>\s*</\1>", "", xml)  # Excel refuses an empty list.
    # Sorting a range that leaves the new columns out would part the rows from their topics.
    start = rf'<(?:\w+:)?(?:autoFilter|table)\b[^>]*\bref="[A-Z]+{numbers[0]}:'
    ranges = re.compile(rf"({start}){letter(width)}(?=\d)")
    parts = {part: ranges.sub(rf"\g<1>{letters[-1]}", xml)}
    for name in _tables(archive, part):
        table, n_changed = ranges.subn(rf"\g<1>{letters[-1]}", archive.read(name).decode())
        if n_changed:
            parts[name] = _TABLE_COLUMNS.sub(lambda found: _table_columns(found, added), table)
    return parts


def _cell(prefix: str, name: str, value: Any) -> str:
    """Return a cell's XML. An inline string is text whatever it starts with."""
    if not isinstance(value, str):
        return f'<{prefix}c r="{name}"><{prefix}v>{value}</{prefix}v></{prefix}c>'
    text = f"<{prefix}is><{prefix}t>{escape(printable(value))}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{name}" t="inlineStr">{text}</{prefix}c>'


def _hide_around(tag: str, width: int, last: int) -> str:
    """Return the `tag` that hides some columns, less those after `width` up to `last`."""
    bounds = {name: int(number) for name, number in _BOUND.findall(tag)}
    spans = [
        (bounds["min"], min(bounds["max"], width)),
        (max(bounds["min"], last + 1), bounds["max"]),
    ]
    bare = _BOUND.sub("", tag).removesuffix("/>")
    return "".join(f'{bare} min="{low}" max="{high}"/>' for low, high in spans if low <= high)


def _tables(archive: ZipFile, part: str) -> list[str]:
    """Return the parts that hold the Excel tables on a sheet."""
    folder, name = posixpath.split(part)
    if (links := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return []
    found = import_extra("openpyxl.packaging.relationship", "tables").get_dependents(archive, links)
    return [link.target for link in found if link.Type.endswith("/table")]


def _table_columns(found: re.Match[str], added: Added) -> str:
    opening, prefix, columns = found.groups()
    ids = list(map(int, re.findall(r'tableColumn\b[^>]*?\sid="(\d+)"', columns)))
    for number, name in enumerate(added, max(ids) + 1):
        columns += f'<{prefix}tableColumn id="{number}" name="{name}"/>'
    return f'{opening} count="{len(ids) + len(added)}">{columns}'
