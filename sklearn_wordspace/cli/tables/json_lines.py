"""JSON Lines. New fields are appended to each line's own text, so that no other byte changes."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, BinaryIO

from ..text_files import TextFile
from .table import PREVIEW_ROWS, Added, Request, Table, check_width, name_key

_decode = json.JSONDecoder(strict=False).decode


class JsonLines(Table):
    """An object on each line. The fields of an inner object are columns too, as ``ticket.body``."""

    unit = "line"

    def __init__(self, file: TextFile, request: Request) -> None:
        self._file, self._keep = file, request.keep
        self._lines: list[str] = []
        self._keys: dict[str, None] = {}
        records, head = self._parse(), []
        # A field may be left out wherever it is empty, and so first appear far down.
        missing = set(map(name_key, request.columns))
        for number, record in records:
            head.append((number, record))
            missing = missing and missing.difference(map(name_key, record))
            if len(head) >= PREVIEW_ROWS and not missing:
                break
        if not head:
            raise ValueError("It is empty.")
        self.names = list(self._keys)
        self.preview = [list(map(record.get, self.names)) for _, record in head[:PREVIEW_ROWS]]
        self._records = chain(head, records)

    def _parse(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(self._file, 1):
            if self._keep:
                self._lines.append(line)
            if not line.strip():
                continue
            try:
                record = _decode(line)
                problem = "" if isinstance(record, dict) else "it is another kind of value"
            except (ValueError, RecursionError) as error:
                problem = getattr(error, "msg", str(error))
            if problem:
                raise ValueError(
                    f"Line {number:,} is not a JSON object ({problem}). JSON Lines has one whole "
                    "object on each line, with no commas or brackets between them."
                )
            record = _flat(record) if dict in map(type, record.values()) else record
            if not record.keys() <= self._keys.keys():
                self._keys.update(dict.fromkeys(record))
                check_width(len(self._keys))
            yield number, record

    def read(self, columns: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        keys = [self.names[column] for column in columns]
        for number, record in self._records:
            yield number, [record[key] if key in record else _alike(record, key) for key in keys]
        self.names = list(self._keys)

    def write(self, file: BinaryIO, added: Added) -> None:
        @cache
        def field(name: str, value: Any) -> str:
            return f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=not self._file.unicode)}"

        rows = zip(*added.values(), strict=True)

        def extended(line: str) -> str:
            if not line.strip():
                return line
            own, _, end = line.rpartition("}")
            comma = "" if own.strip() == "{" else ", "
            return f"{own}{comma}{', '.join(map(field, added, next(rows)))}}}{end}"

        self._file.write(file, map(extended, self._lines))


def _alike(record: dict[str, Any], key: str) -> Any:
    """Return the field that has this name in another case, as in files that were joined."""
    return next((record[name] for name in record if name.lower() == key.lower()), None)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in record.items():
        flat[prefix + name] = value
        if isinstance(value, dict):
            flat.update(_flat(value, f"{prefix}{name}."))
    return flat
