"""Adding columns to the XML of a worksheet.

Saving a workbook through a library would lose its charts and the results of its formulas.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any
from xml.sax.saxutils import escape

from .._core.readable import printable
from .table import Added, check_width
from .xlsx import Xlsx, column_letters, column_number

# Any tag may have a prefix for its namespace.
_ROW = re.compile(r'<(\w+:|)row\b([^>]*?\br="(\d+)[^>]*)(?<!/)>(.*?)</\1row>', re.DOTALL)
#: A cell with a format but no content.
_BLANK = re.compile(r'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)[^>]*(?:/>|></(?:\w+:)?c>)')
_MERGED = re.compile(r'mergeCell ref="[A-Z]+\d+:([A-Z]+)(\d+)')
_SPANS = re.compile(r'\sspans="[^"]*"')
_DIMENSION = re.compile(r'(<(?:\w+:)?dimension ref=")[^"]*')
_HIDDEN = re.compile(r'<(?:\w+:)?col\b[^>]*\bhidden="(?:1|true)"[^>]*/>')
_BOUND = re.compile(r'\b(min|max)="(\d+)"')
#: Up to the last column of a range that can be sorted.
_RANGE = r'(<(?:\w+:)?(?:autoFilter|sortState|table)\b[^>]*\bref="[A-Z]+\d+:)'


def extend_sheet(xlsx: Xlsx, title: str, numbers: Sequence[int], added: Added) -> dict[str, str]:
    """Return the parts that change, given the `numbers` of the header and of the rows."""
    part, xml, (width, height) = xlsx.sheets[title], xlsx.sheet(title), xlsx.extent(title)
    merged = [column_number(end) for end, row in _MERGED.findall(xml) if int(row) >= numbers[0]]
    width = max([width, *merged])
    check_width(last := width + len(added))
    letters = list(map(column_letters, range(width + 1, last + 1)))
    rows = chain([tuple(added)], zip(*added.values(), strict=True))
    values = dict(zip(numbers, rows, strict=True))

    def extended(row: re.Match[str]) -> str:
        prefix, attributes, number, cells = row.groups()
        if int(number) not in values:
            return row[0]
        blanks = [blank for blank in _BLANK.finditer(cells) if column_number(blank[1]) > width]
        cells = cells[: blanks[0].start()] if blanks else cells
        for column, value in zip(letters, values[int(number)], strict=True):
            cells += _cell(prefix, f"{column}{number}", value)
        cells += "".join(blank[0] for blank in blanks if column_number(blank[1]) > last)
        return f"<{prefix}row{_SPANS.sub('', attributes)}>{cells}</{prefix}row>"

    xml = _ROW.sub(extended, xml)
    xml = _DIMENSION.sub(rf"\g<1>A1:{letters[-1]}{height}", xml, count=1)
    xml = _HIDDEN.sub(lambda columns: _hide_around(columns[0], width, last), xml)
    xml = re.sub(r"<((?:\w+:)?cols)>\s*</\1>", "", xml)  # Excel refuses an empty list.

    def widened(start: re.Match[str]) -> str:
        return start[1] + column_letters(max(column_number(start[2]), last))

    # Sorting a range that leaves the new columns out would part the rows from their topics.
    parts = {part: re.sub(_RANGE + "([A-Z]+)", widened, xml)}
    if "autoFilter " in xml:
        own = f'(?=[^>]*localSheetId="{list(xlsx.sheets).index(title)}")'
        name = rf'(<[^<>]*definedName\b{own}[^>]*_FilterDatabase"[^>]*>[^<]*:\$?)([A-Z]+)'
        parts[xlsx.main] = re.sub(name, widened, xlsx.read(xlsx.main))
    for table in xlsx.linked(part, "table"):
        own = xlsx.read(table)
        if re.search(rf'ref="[A-Z]+{numbers[0]}:{column_letters(width)}\d', own):
            parts |= _extend_table(xlsx, table, re.sub(_RANGE + "([A-Z]+)", widened, own), added)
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


def _extend_table(xlsx: Xlsx, part: str, xml: str, added: Added) -> dict[str, str]:
    """Add columns to an Excel table, and to any query that fills it, as columns that it leaves."""
    first, parts = _next_id(xml, "tableColumn"), {}
    columns = [f'id="{number}" name="{name}"' for number, name in enumerate(added, first)]
    for query in xlsx.linked(part, "queryTable"):
        own, fields = xlsx.read(query), []
        refresh = re.search(r"queryTableRefresh\b[^>]*", own)
        if refresh is None:
            continue
        stated = dict(re.findall(r'(\w+)="([^"]*)"', refresh[0]))
        next_id = max(int(stated.get("nextId", 1)), _next_id(own, "queryTableField"))
        for turn in range(len(added)):
            fields.append(f'id="{next_id + turn}" dataBound="0" tableColumnId="{first + turn}"')
            columns[turn] += f' uniqueName="{first + turn}" queryTableFieldId="{next_id + turn}"'
        stated["nextId"] = next_id + len(added)
        stated["unboundColumnsRight"] = int(stated.get("unboundColumnsRight", 0)) + len(added)
        tag = " ".join(
            ["queryTableRefresh", *(f'{key}="{value}"' for key, value in stated.items())]
        )
        parts[query] = _append(own.replace(refresh[0], tag, 1), "queryTableField", fields)
    return parts | {part: _append(xml, "tableColumn", columns)}


def _next_id(xml: str, tag: str) -> int:
    return 1 + max(map(int, re.findall(rf'{tag}\b[^>]*?\sid="(\d+)"', xml)), default=0)


def _append(xml: str, tag: str, items: list[str]) -> str:
    """Add an element with the attributes of each of `items` to the counted list of `tag`."""

    def longer(found: re.Match[str]) -> str:
        prefix, old = found.groups()
        new = "".join(f"<{prefix}{tag} {attributes}/>" for attributes in items)
        count = old.count(f"<{prefix}{tag} ") + len(items)
        return f'<{prefix}{tag}s count="{count}">{old}{new}'

    return re.sub(rf"(?s)<(\w+:|){tag}s\b[^>]*>(.*)(?=</\1{tag}s>)", longer, xml)
