"""Telling a table's format, and opening it."""

import json
import re
from pathlib import Path

from .._core.files import Contents, split_compression
from .delimited import Delimited
from .json_objects import JsonObjects
from .parquet import Parquet
from .table import Request, Table, are_names
from .text_files import TextFile
from .workbook import Workbook

LINES = "lines"
INPUT_FORMATS = (LINES, "csv", "tsv", "jsonl", "xlsx", "parquet")
_SUFFIXES = {
    **{name: name for name in INPUT_FORMATS[1:]},
    **dict.fromkeys(["json", "ndjson"], "jsonl"),
    **dict.fromkeys(["xlsm", "xlsb", "xls", "ods"], "xlsx"),
    "tab": "tsv",
    "pq": "parquet",
}
_SIGNATURES = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx", b"PAR1\x15": "parquet"}


def table_suffix(path: str) -> str | None:
    """Return the suffix of a file's name, if that promises a table."""
    suffix = Path(split_compression(path)[0]).suffix.lower()[1:]
    return suffix if suffix in _SUFFIXES else None


def find_format(contents: Contents, path: str, request: Request) -> str:
    """Go by the contents where they tell, or else by the name, or by whether columns are named."""
    head = contents.head()
    for signature, format in _SIGNATURES.items():
        if head.startswith(signature):
            return format
    if suffix := table_suffix(path):
        return _SUFFIXES[suffix]
    # Whatever the encoding, JSON's own characters are then ASCII.
    head = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")
    first, end, _ = head.partition(b"\n")
    try:
        is_json = first.startswith(b"{") and bool(json.loads(first.decode("latin-1"), strict=False))
    except ValueError, RecursionError:
        is_json = first.startswith(b'{"') and not end
    is_json = is_json or bool(re.match(rb'\[\s*\{\s*"', head))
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
        JsonObjects(file, request)
        if format == "jsonl"
        else Delimited(file, request, format == "tsv")
    )
