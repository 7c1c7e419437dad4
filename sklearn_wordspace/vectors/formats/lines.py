"""Opening files: gzip, limits on what a file may ask for, and atomic writes."""

import gzip
import io
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np

FilePath = str | os.PathLike[str]

MAX_COMPONENTS = 65_536
MAX_LINE_BYTES = 2 << 20
# Real vectors shrink 2 to 5 times. Small files are exempt, since they can do no harm.
MAX_EXPANSION = 50
_EXEMPT_BYTES = 4 << 20
BLOCK_BYTES = 1 << 20


class _Inflater(io.RawIOBase):
    """The contents of a gzip file, refused as soon as they expand implausibly."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._gzip = gzip.GzipFile(fileobj=file)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._gzip.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._gzip.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"The gzip data is damaged ({error}). Fetch it again.") from error
        if self._gzip.tell() > max(_EXEMPT_BYTES, MAX_EXPANSION * self._file.tell()):
            raise ValueError(
                f"The gzip data expands more than {MAX_EXPANSION} times, which is the limit. "
                "If you trust the file, unpack it first."
            )
        return size


@contextmanager
def reading(path: FilePath) -> Iterator[BinaryIO]:
    """Open a plain or gzipped file, and name it in any complaint about its contents."""
    with open(Path(path).expanduser(), "rb") as file:
        try:
            gzipped = file.peek(2).startswith(b"\x1f\x8b")
            yield io.BufferedReader(_Inflater(file)) if gzipped else file
        except ValueError as error:
            raise ValueError(f"Cannot read {os.fspath(path)}. {error}") from error


def is_gzipped(stream: BinaryIO) -> bool:
    """Tell whether a stream from `reading` is being unpacked."""
    return isinstance(getattr(stream, "raw", None), _Inflater)


def line_blocks(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Yield blocks of whole lines, each ending in LF, with the number of the block's first line."""
    # Latin-1 passes every byte through, so only the line ends are translated.
    with io.TextIOWrapper(stream, encoding="latin-1") as text:
        line = 1
        while block := text.read(BLOCK_BYTES):
            block += text.readline(MAX_LINE_BYTES + 1)
            data = block.encode("latin-1").removesuffix(b"\n") + b"\n"
            count = _count_lines(data)
            # Only the last line can be longer than a block.
            if len(data) - data.rfind(b"\n", 0, -1) - 2 > MAX_LINE_BYTES:
                raise ValueError(
                    f"Line {line + count - 1:,} is longer than the limit of {MAX_LINE_BYTES:,} "
                    "bytes. Check that this is the right file."
                )
            yield line, data.removeprefix(b"\xef\xbb\xbf") if line == 1 else data
            line += count


def _count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def numbered_lines(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Yield each line that is not blank, with its number."""
    for first, block in line_blocks(stream):
        yield from (item for item in enumerate(block.split(b"\n"), first) if item[1].strip())


def decode(data: bytes, where: str, encoding: str, errors: str) -> str:
    """Turn bytes into text, or say where that failed and how to read on."""
    try:
        return data.decode(encoding, errors)
    except UnicodeError as error:
        raise ValueError(
            f"{where} is not valid {encoding}: {data[:60]!r}. Pass the file's encoding=..., or "
            'errors="replace" to read on past characters that were cut short.'
        ) from error


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete; gzipped if named ``*.gz``."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: create the folder {target.parent} first.")
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            if Path(path).suffix.lower() == ".gz":
                # Digits gain little from harder compression, which is several times slower.
                with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
