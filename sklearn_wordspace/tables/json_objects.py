"""JSON objects. New fields are appended to each one's own text, so that no other byte changes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, BinaryIO

from .table import PREVIEW_ROWS, Added, Request, Table, check_width, name_key
from .text_files import TextFile

_DECODER = json.JSONDecoder(strict=False)


class JsonObjects(Table):
    """An array of objects, or one on each line. An inner object's fields are as ``ticket.body``."""

    unit = "line"
    suffixes: Sequence[str] = ("jsonl", "ndjson", "json")

    def __init__(self, file: TextFile, request: Request) -> None:
        self._file, self._keep = file, request.keep
        #: The text up to the end of each object or line.
        self._pieces: list[str] = []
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
        lines, head = iter(self._file), [""]
        while not head[-1].strip() and (line := next(lines, "")):
            head.append(line)
        if is_array := head[-1].lstrip().startswith("["):
            self.unit, self.suffixes = "item", ("json",)
        lines = chain(head[1:], lines)
        for number, piece, record in _of_array("".join(lines)) if is_array else _of_lines(lines):
            if self._keep:
                self._pieces.append(piece)
            if record is None:
                continue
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

        def extended(piece: str) -> str:
            body, brace, end = piece.rpartition("}")
            if not brace:
                return piece
            own = body.rstrip()
            fields = ", ".join(map(field, added, next(rows), strict=True))
            return f"{own}{'' if own[-1] == '{' else ', '}{fields}{body[len(own) :]}}}{end}"

        self._file.write(file, map(extended, self._pieces))


def _of_lines(lines: Iterable[str]) -> Iterator[tuple[int, str, Any]]:
    """Yield each line's number, its text and its object, or None if it is blank."""
    for number, line in enumerate(lines, 1):
        try:
            record = _DECODER.decode(line) if line.strip() else None
            is_fine = isinstance(record, dict) or not line.strip()
            problem = "" if is_fine else "it is another kind of value"
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", str(error))
        if problem:
            raise ValueError(
                f"Line {number:,} is not a JSON object ({problem}). The file must have one whole "
                "object on each line, or be one array of objects."
            )
        yield number, line, record


def _of_array(text: str) -> Iterator[tuple[int, str, Any]]:
    """Yield the same for each object of an array, and then for its closing bracket."""
    try:
        records = _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"It is not valid JSON ({error}).") from error
    start, end = 0, text.index("[") + 1
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise ValueError(f"Item {number:,} of its array is not a JSON object.")
        end = _DECODER.raw_decode(text, text.index("{", end))[1]
        yield number, text[start:end], record
        start = end
    yield 0, text[start:], None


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
