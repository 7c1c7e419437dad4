"""Writing a small table of our own, for people to edit in a spreadsheet."""

import csv
import io
import sys
from typing import Any

from .._core.files import FilePath, writing
from .formats import table_suffix
from .output import as_cell
from .workbook import new_workbook


def write_table(rows: list[list[Any]], path: FilePath | None) -> None:
    """Write CSV, or TSV or xlsx if the name says so; CSV to standard output without a `path`."""
    suffix = table_suffix(str(path)) or "csv"
    if suffix == "xlsx":
        with new_workbook(file := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            sheet.autofit()
        data = file.getvalue()
    elif suffix in ("csv", "tsv"):
        cells = ([as_cell(one) if isinstance(one, str) else one for one in row] for row in rows)
        writer = csv.writer(
            text := io.StringIO(), delimiter=",\t"[suffix == "tsv"], lineterminator="\n"
        )
        writer.writerows(cells)
        # Without a byte-order mark, Excel would garble all but ASCII.
        data = text.getvalue().encode(
            "utf-8-sig" if path and not text.getvalue().isascii() else "utf-8"
        )
    else:
        raise ValueError(f"Cannot write {path}: end the name in .csv, .tsv or .xlsx.")
    if path is None:
        sys.stdout.buffer.write(data)
        return
    with writing(path) as output:
        output.write(data)
