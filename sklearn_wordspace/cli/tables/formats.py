"""Telling a table's format, and opening it."""

import json
from pathlib import Path

from ..._core.files import Contents, split_compression
from ..text_files import TextFile
from .delimited import Delimited
from .json_lines import JsonLines
from .parquet import Parquet
from .table import Request, Table, are_names
from .workbook import Workbook

LINES = "lines"
INPUT_FORMATS = (LINES, "csv", "tsv", "jsonl", "xlsx", "parquet")
BINARY_FORMATS = ("xlsx", "parquet")
_OTHER_SUFFIXES = {
    "tab": "tsv",
    "json": "jsonl",
    "ndjson": "jsonl",
    "xlsm": "xlsx",
    "pq": "parquet",
    "xls": "xls",
    "ods": "ods",
}


def named_format(path: str) -> str | None:
    """Return the format of table that a file's name promises, if any."""
    suffix = Path(split_compression(path)[0]).suffix.lower()[1:]
    return suffix if suffix in INPUT_FORMATS[1:] else _OTHER_SUFFIXES.get(suffix)


def find_format(contents: Contents, path: str, request: Request) -> str:
    """Go by the contents where they tell, or else by the name, or by whether columns are named."""
    head = contents.head()
    if head.startswith(b"\xd0\xcf\x11\xe0") or b"opendocument.spreadsheet" in head[:100]:
        raise ValueError(
            "It is an xls or ods file, or has a password. Save it as xlsx or as CSV UTF-8."
        )
    if head.startswith(b"PK\x03\x04"):
        return "xlsx"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if (named := named_format(path)) in INPUT_FORMATS:
        return str(named)
    # Whatever the encoding, JSON's own characters are then ASCII.
    first, end, _ = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").partition(b"\n")
    try:
        is_json = first.startswith(b"{") and bool(json.loads(first.decode("latin-1"), strict=False))
    except (ValueError, RecursionError):
        is_json = first.startswith(b'{"') and not end
    return "jsonl" if is_json else "csv" if request.columns else LINES


def looks_like_table(lines: list[str]) -> bool:
    """Tell whether the first lines of a text file could be a header and its rows."""
    for separator in ",;\t":
        names = lines[0].split(separator) if len(lines) > 2 else []
        if len(names) > 1 and are_names([names]):
            return sum(line.count(separator) >= len(names) - 1 for line in lines) > 0.7 * len(lines)
    return False


def open_table(contents: Contents, format: str, request: Request) -> Table:
    """Read a table as far as its header and first rows."""
    if format == "xlsx":
        return Workbook(contents.read(), request)
    if format == "parquet":
        return Parquet(contents.read())
    file = TextFile(contents, request.encoding)
    return (
        JsonLines(file, request) if format == "jsonl" else Delimited(file, request, format == "tsv")
    )
