"""Parquet files."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from ..._core.extras import import_extra
from ..._core.files import refusing_damage
from .table import PREVIEW_ROWS, Added, Table


class Parquet(Table):
    """A Parquet file, whose columns keep their types and metadata."""

    def __init__(self, data: bytes) -> None:
        self._arrow = import_extra("pyarrow", "tables")
        self._parquet = import_extra("pyarrow.parquet", "tables")
        with refusing_damage("a Parquet file"):
            self._file = self._parquet.ParquetFile(self._arrow.BufferReader(data))
            self.names = self._file.schema_arrow.names
            head = next(self._file.iter_batches(PREVIEW_ROWS), None)
        self.preview = list(zip(*map(self._values, head.columns), strict=True)) if head else []

    def _values(self, column: Any) -> list[Any]:
        if self._arrow.types.is_timestamp(column.type):  # Python has no nanoseconds.
            column = column.cast(self._arrow.timestamp("us", column.type.tz), safe=False)
        return column.to_pylist()

    def read(self, columns: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        names, number = [self.names[column] for column in columns], 1
        with refusing_damage("a Parquet file"):
            for batch in self._file.iter_batches(columns=list(dict.fromkeys(names))):
                cells = zip(*(self._values(batch[name]) for name in names), strict=True)
                yield from enumerate(map(list, cells), number)
                number += len(batch)

    def write(self, file: BinaryIO, added: Added) -> None:
        table = self._file.read()
        for name, values in added.items():
            table = table.append_column(name, self._arrow.array(values))
        self._parquet.write_table(table, file)
