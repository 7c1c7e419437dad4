"""Joining Parquet files by their footers, so that no stored byte of a column changes.

Reading a file into Arrow and writing it again would change Spark's timestamps, and lose the logical
types that Arrow lacks. The footer is a Thrift struct, whose fields go by their numbers in the
format's parquet.thrift.
"""

from typing import Any

from .._core.extras import import_extra

_MAGIC = b"PAR1"
_SCHEMA, _N_ROWS, _GROUPS, _NOTES, _ORDERS = 2, 3, 4, 5, 7  # FileMetaData
_N_CHILDREN = 5  # SchemaElement
_CHUNKS, _BYTES, _HEIGHT, _GROUP_OFFSET, _PACKED_BYTES, _ORDINAL = 1, 2, 3, 5, 6, 7  # RowGroup
_CHUNK_OFFSET, _DETAILS, _PAGE_INDEXES = 2, 3, (4, 5, 6, 7)  # ColumnChunk
_PAGE_OFFSETS = (9, 10, 11, 14)  # ColumnMetaData
# Thrift's types.
_STRING, _STRUCT, _LIST = 11, 12, 15
_SCALARS = {2: "Bool", 3: "Byte", 4: "Double", 6: "I16", 8: "I32", 10: "I64", _STRING: "Binary"}


class _Struct(dict[int, Any]):
    """The values of fields by their numbers. A list's type is a pair of `_LIST` and its items'."""

    def __init__(self) -> None:
        self.types: dict[int, Any] = {}


class Stored:
    """A Parquet file as its pages and its footer."""

    def __init__(self, data: bytes) -> None:
        start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        self._pages = [memoryview(data)[:start]]
        self._footer = _read(_protocol(data[start:-8]), _STRUCT)[1]
        self._footer[_GROUPS] = [group for group in self._footer[_GROUPS] if group[_HEIGHT]]
        #: What programs have noted about the file.
        self.notes = {note[1]: note.get(2, b"") for note in self._footer.get(_NOTES, [])}

    @property
    def heights(self) -> list[int]:
        """The number of rows in each row group."""
        return [group[_HEIGHT] for group in self._footer[_GROUPS]]

    def add_rows(self, other: Stored) -> bool:
        """Put the rows of `other` below these, if it has the same columns, and say if it has."""
        if not other.heights:
            return True
        if not self.heights:
            vars(self).update(vars(other))
            return True
        if other._footer[_SCHEMA][1:] != self._footer[_SCHEMA][1:]:
            return False
        self._footer[_GROUPS] += self._take_pages(other)
        self._footer[_N_ROWS] += other._footer[_N_ROWS]
        return True

    def add_columns(self, other: Stored) -> None:
        """Put the columns of `other`, whose row groups have the same `heights`, at the right."""
        for group, more in zip(self._footer[_GROUPS], self._take_pages(other), strict=True):
            for field in {_CHUNKS, _BYTES, _PACKED_BYTES} & set(group):
                group[field] += more[field]
        root, *columns = other._footer[_SCHEMA]
        self._footer[_SCHEMA][0][_N_CHILDREN] += root[_N_CHILDREN]
        self._footer[_SCHEMA] += columns
        if _ORDERS in self._footer:
            self._footer[_ORDERS] += other._footer[_ORDERS]

    def _take_pages(self, other: Stored) -> list[_Struct]:
        """Append the pages of `other`, and return its row groups with their new offsets."""
        shift = sum(map(len, self._pages)) - len(_MAGIC)
        self._pages.append(other._pages[0][len(_MAGIC) :])
        for group in other._footer[_GROUPS]:
            offsets = [(group, _GROUP_OFFSET)]
            group.pop(_ORDINAL, None)
            for chunk in group[_CHUNKS]:
                offsets += [
                    (chunk, _CHUNK_OFFSET),
                    *((chunk[_DETAILS], at) for at in _PAGE_OFFSETS),
                ]
                for field in _PAGE_INDEXES:  # They are optional, and hold offsets of their own.
                    chunk.pop(field, None)
            for struct, field in offsets:
                if struct.get(field):
                    struct[field] += shift
        return other._footer[_GROUPS]

    def saved(self) -> bytes:
        """Return the file."""
        for note in self._footer.get(_NOTES, []):
            note[2], note.types[2] = self.notes[note[1]], _STRING
        _write(protocol := _protocol(None), _STRUCT, self._footer)
        footer = protocol.trans.getvalue()
        return b"".join([*self._pages, footer, len(footer).to_bytes(4, "little"), _MAGIC])


def _protocol(data: bytes | None) -> Any:
    buffer = import_extra("thrift.transport.TTransport", "tables").TMemoryBuffer(data)
    return import_extra("thrift.protocol.TCompactProtocol", "tables").TCompactProtocol(buffer)


def _read(protocol: Any, kind: int) -> tuple[Any, Any]:
    """Return the full type of the next value, and the value."""
    if kind == _LIST:
        inner, size = protocol.readListBegin()
        items = [_read(protocol, inner)[1] for _ in range(size)]
        protocol.readListEnd()
        return (_LIST, inner), items
    if kind != _STRUCT:
        return kind, getattr(protocol, f"read{_SCALARS[kind]}")()
    struct = _Struct()
    protocol.readStructBegin()
    while (field := protocol.readFieldBegin())[1]:
        struct.types[field[2]], struct[field[2]] = _read(protocol, field[1])
        protocol.readFieldEnd()
    protocol.readStructEnd()
    return kind, struct


def _write(protocol: Any, kind: Any, value: Any) -> None:
    if isinstance(kind, tuple):
        protocol.writeListBegin(kind[1], len(value))
        for item in value:
            _write(protocol, kind[1], item)
        protocol.writeListEnd()
    elif kind != _STRUCT:
        getattr(protocol, f"write{_SCALARS[kind]}")(value)
    else:
        protocol.writeStructBegin("")
        for number, own in value.items():
            full = value.types[number]
            protocol.writeFieldBegin("", full[0] if isinstance(full, tuple) else full, number)
            _write(protocol, full, own)
            protocol.writeFieldEnd()
        protocol.writeFieldStop()
        protocol.writeStructEnd()
