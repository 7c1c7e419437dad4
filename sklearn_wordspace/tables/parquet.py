"""Parquet files, and folders of them."""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any, BinaryIO

from .._core.extras import import_extra
from .._core.files import refusing_damage
from .parquet_footer import Stored
from .table import PREVIEW_ROWS, Added, Table

_KIND = "a Parquet file"


class Parquet(Table):
    """A Parquet file. Only the columns that are used are decoded; all keep their bytes."""

    suffixes = ("parquet", "pq")
    is_text = False

    def __init__(self, data: bytes) -> None:
        self._data, self._arrow = data, import_extra("pyarrow", "tables")
        parquet = import_extra("pyarrow.parquet", "tables")
        with refusing_damage(_KIND):
            # In nanoseconds, Spark's year 9999 would overflow.
            source = self._arrow.BufferReader(data)
            self._file = parquet.ParquetFile(source, coerce_int96_timestamp_unit="us")
            self.names = self._file.schema_arrow.names

    @cached_property
    def preview(self) -> list[list[Any]]:  # type: ignore[override]
        """The first rows, with None in the columns that hold no strings."""
        kinds = (str(getattr(one.type, "value_type", one.type)) for one in self._file.schema_arrow)
        columns = [at for at, kind in enumerate(kinds) if "string" in kind and "<" not in kind]
        rows = (dict(zip(columns, cells, strict=True)) for _, cells in self.read(columns))
        return [list(map(row.get, range(len(self.names)))) for row in islice(rows, PREVIEW_ROWS)]

    def _values(self, column: Any) -> list[Any]:
        if self._arrow.types.is_timestamp(column.type):  # Python has no nanoseconds.
            column = column.cast(self._arrow.timestamp("us", column.type.tz), safe=False)
        return column.to_pylist()

    def read(self, columns: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
        names, number = [self.names[column] for column in columns], 1
        with refusing_damage(_KIND):
            for batch in self._file.iter_batches(4096, columns=list(dict.fromkeys(names))):
                cells = zip(*(self._values(batch[name]) for name in names), strict=True)
                yield from enumerate(map(list, cells), number)
                number += len(batch)

    def write(self, file: BinaryIO, added: Added) -> None:
        file.write(_with_columns(Stored(self._data), self._arrow.table(dict(added))).saved())


def are_parts(files: Sequence[str]) -> bool:
    """Tell whether the files of a folder are the parts of one table."""
    return {Path(name).suffix for name in _data_files(files)} in ({".parquet"}, {".pq"})


def _data_files(files: Sequence[str]) -> list[str]:
    """Leave out the likes of Spark's _SUCCESS."""
    return [name for name in files if "/_" not in f"/{name}"]


def join_parts(folder: str, files: Sequence[str]) -> bytes:
    """Return the parts as one file, with a column for each level of folders such as year=2024."""
    arrow, datasets = import_extra("pyarrow", "tables"), import_extra("pyarrow.dataset", "tables")
    paths = [os.path.join(folder, name) for name in sorted(_data_files(files), key=_by_numbers)]
    with refusing_damage("a folder of Parquet files"):
        parts = [Stored(Path(path).read_bytes()) for path in paths]
        dataset = datasets.dataset(paths, partitioning="hive", partition_base_dir=folder)
        own = next(dataset.get_fragments()).physical_schema.names
        keys = dataset.to_table([name for name in dataset.schema.names if name not in own])
    for path, part in zip(paths[1:], parts[1:], strict=True):
        if not parts[0].add_rows(part):
            raise ValueError(f"{path} has other columns, or other types, than {paths[0]}.")
    return _with_columns(parts[0], arrow.table(keys)).saved() if keys.schema else parts[0].saved()


def _by_numbers(name: str) -> list[Any]:
    """Put Dask's part.2 before its part.10."""
    return [int(piece) if at % 2 else piece for at, piece in enumerate(re.split(r"(\d+)", name))]


def _with_columns(stored: Stored, table: Any) -> Stored:
    """Add the columns of `table`, also to the schemas that Arrow, pandas and Spark have noted."""
    arrow, parquet = import_extra("pyarrow", "tables"), import_extra("pyarrow.parquet", "tables")
    with parquet.ParquetWriter(sink := arrow.BufferOutputStream(), table.schema) as writer:
        for start, end in pairwise(accumulate(stored.heights, initial=0)):
            writer.write_table(table[start:end], row_group_size=end - start)
    stored.add_columns(Stored(sink.getvalue().to_pybytes()))
    notes = stored.notes
    if b"pandas" in notes:
        notes[b"pandas"] = _for_pandas(json.loads(notes[b"pandas"]), table.column_names)
    if (key := b"org.apache.spark.sql.parquet.row.metadata") in notes:
        spark, types = json.loads(notes[key]), {"int32": "integer", "int64": "long"}
        for field in table.schema:
            kind = types.get(str(field.type), str(field.type))
            spark["fields"].append(
                {"name": field.name, "type": kind, "nullable": True, "metadata": {}}
            )
        notes[key] = json.dumps(spark).encode()
    if encoded := notes.pop(b"ARROW:schema", None):
        fields = [*arrow.ipc.read_schema(arrow.py_buffer(b64decode(encoded))), *table.schema]
        notes[b"ARROW:schema"] = b64encode(arrow.schema(fields, notes).serialize())
    return stored


def _for_pandas(note: dict[str, Any], names: list[str]) -> bytes:
    """Let pandas read columns that had numbers, or several levels, beside the new `names`."""
    levels = note.get("column_indexes", [])
    for level in levels:
        level.update(pandas_type="unicode", numpy_type="object", metadata={"encoding": "UTF-8"})
    for name in names if len(levels) > 1 else ():
        label = str((name, *[""] * (len(levels) - 1)))
        kinds = {"pandas_type": "object", "numpy_type": "object", "metadata": None}
        note["columns"].append({"name": label, "field_name": name} | kinds)
    return json.dumps(note).encode()
