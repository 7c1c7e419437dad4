"""This package's own format: an uncompressed ``.npz`` whose matrix can be memory-mapped."""

import io
import math
import struct
import zipfile
from collections.abc import Sequence
from itertools import pairwise
from mmap import ACCESS_READ
from mmap import mmap as memory_map
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from ..._core.files import Contents
from ..._core.memory import require_memory

MAGIC = b"PK\x03\x04"
#: The second adds the member "subwords". Vectors without them are written as the first.
_VERSIONS = (1, 2)
# Each member's dtype and number of axes.
_MEMBERS = {
    "matrix": ("<f4", 2),
    "wordspace_version": ("<i8", 0),
    "word_bytes": ("u1", 1),
    "word_ends": ("<i8", 1),
    "subwords": ("<i8", 0),
}
_LOCAL_HEADER = struct.Struct("<26xHH")  # Ends with the sizes of the name and the extra field.
_ZIP64_FIELD_BYTES = 20
_PADDING_FIELD = 0xD935


def write_npz(stream: BinaryIO, words: Sequence[str], matrix: np.ndarray, subwords: bool) -> None:
    """Write the archive to a seekable stream."""
    encoded = [word.encode("utf-8", "surrogatepass") for word in words]
    arrays = {
        "matrix": matrix,
        "wordspace_version": 2 if subwords else 1,
        "word_bytes": np.frombuffer(b"".join(encoded), np.uint8),
        "word_ends": np.cumsum([len(word) for word in encoded]),
    } | ({"subwords": 1} if subwords else {})
    with zipfile.ZipFile(stream, "w") as archive:
        for name, values in arrays.items():
            info = zipfile.ZipInfo(f"{name}.npy")
            # NumPy aligns the numbers within a member; this aligns the member within the file.
            start = stream.tell() + _LOCAL_HEADER.size + len(info.filename) + _ZIP64_FIELD_BYTES
            padding = -(start + 4) % npy.ARRAY_ALIGN
            info.extra = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding)
            with archive.open(info, "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(values, _MEMBERS[name][0]), version=(1, 0))


def _unpack(contents: Contents) -> io.BytesIO:
    """Read a compressed archive whose members may be as large as their headers say."""
    archive = io.BytesIO()
    for _ in _MEMBERS:
        archive.write(header := contents.read(_LOCAL_HEADER.size))
        if len(header) < _LOCAL_HEADER.size or not header.startswith(MAGIC):
            break
        archive.write(rest := contents.read(sum(_LOCAL_HEADER.unpack(header))))
        size = int.from_bytes(rest[-8:], "little")  # The end of the Zip64 field.
        if not rest[-_ZIP64_FIELD_BYTES:].startswith(b"\x01\x00\x10\x00"):
            break
        require_memory(2 * size, "Unpacking the archive", "Unpack it, and load it with mmap=True.")
        contents.plausible += size
        archive.write(contents.read(size))
    archive.write(contents.read())
    return archive


def read_npz(contents: Contents, mmap: bool) -> tuple[list[str], np.ndarray, bool]:
    """Read the words, the matrix, and whether there are subwords."""
    stream = (
        contents.file if contents.file.seekable() and not contents.compressed else _unpack(contents)
    )
    try:
        with zipfile.ZipFile(stream) as archive:
            if "wordspace_version.npy" not in archive.namelist():
                raise ValueError(
                    f"It is a zip archive of {archive.namelist()[:5]}, not one written by "
                    "WordVectors.save. Unzip it and load the vector file inside."
                )
            version = _read_member(stream, archive, "wordspace_version")
            if version not in _VERSIONS:
                raise ValueError(
                    f"It has format version {version}, and this release reads up to version "
                    f"{_VERSIONS[-1]}. Upgrade sklearn-wordspace."
                )
            subwords = bool(version > 1 and _read_member(stream, archive, "subwords"))
            data = _read_member(stream, archive, "word_bytes").tobytes()
            bounds = [0, *_read_member(stream, archive, "word_ends").tolist()]
            matrix = _read_member(stream, archive, "matrix", mmap)
        if bounds != sorted(bounds) or bounds[-1] != len(data):
            raise zipfile.BadZipFile("word_ends does not fit word_bytes")
        words = [data[a:b].decode("utf-8", "surrogatepass") for a, b in pairwise(bounds)]
    # What zipfile and NumPy's header parser raise for damaged input.
    except (
        zipfile.BadZipFile,
        EOFError,
        KeyError,
        OSError,
        OverflowError,
        RuntimeError,
        TypeError,
        UnicodeError,
    ) as error:
        raise ValueError(f"The archive is damaged ({error}). Fetch it again.") from error
    return words, matrix, subwords


def _read_member(
    stream: BinaryIO, archive: zipfile.ZipFile, name: str, mmap: bool = False
) -> np.ndarray:
    info = archive.getinfo(f"{name}.npy")
    if info.compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"Its member {name} is compressed. Zip the members without compression.")
    dtype, axes = _MEMBERS[name]
    with archive.open(info) as member:
        try:
            if npy.read_magic(member) != (1, 0):
                raise ValueError("another version")
            shape, fortran_order, found = npy.read_array_header_1_0(member)
        except (ValueError, SyntaxError, TokenError) as error:
            raise zipfile.BadZipFile(f"{name} has no valid .npy 1.0 header") from error
        if found != dtype or len(shape) != axes or fortran_order or min(shape, default=0) < 0:
            raise zipfile.BadZipFile(f"{name} has dtype {found} and shape {shape}")
        size = member.tell() + math.prod(shape) * found.itemsize
        if size != info.file_size or size > stream.seek(0, io.SEEK_END):
            raise zipfile.BadZipFile(f"{name} does not hold the shape {shape} that it promises")
        if mmap:
            stream.seek(info.header_offset)
            skipped = sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size)))
            # Not np.memmap, which joblib's workers open again by a name that may since be another
            # file's.
            mapped = memory_map(stream.fileno(), 0, access=ACCESS_READ)
            return np.ndarray(shape, found, mapped, stream.tell() + skipped + member.tell())
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)
