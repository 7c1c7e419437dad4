"""Opening files, for every reader and writer: compression, decoding, limits and atomic writes."""

import codecs
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO
from zipfile import ZipFile

import webencodings
from xopen import xopen

FilePath = str | os.PathLike[str]

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
#: Real data shrinks 2 to 5 times. Small files are exempt, since they can do no harm.
MAX_EXPANSION = 50
EXEMPT_BYTES = 4 << 20
_CHUNK_BYTES = 1 << 16

#: The unfinished files of `writing`.
_drafts: set[Path] = set()
#: Inside `all_or_none`, each complete draft with the file that it is to replace.
_finished: ContextVar[list[tuple[Path, Path]]] = ContextVar("finished")


class EncodingError(ValueError):
    """Bytes that are not text in the encoding given. Each interface has its own `advice`."""

    def __init__(self, problem: str, advice: str = "Pass the file's encoding=...") -> None:
        super().__init__(problem, advice)
        self.problem, self.advice = problem, advice

    def __str__(self) -> str:
        return f"{self.problem} {self.advice}"


class _Chunks(io.RawIOBase):
    """A stream of the bytes that an iterator yields."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")
        self.n_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self.n_read += size
        return size


def _chunks_of(stream: Any) -> Iterator[bytes]:
    return iter(partial(stream.read, _CHUNK_BYTES), b"")


class Contents(io.BufferedReader):
    """What a plain or compressed file holds; refused as soon as it expands implausibly."""

    def __init__(self, file: BinaryIO, plausible: float) -> None:
        self.file = file
        #: So many bytes are taken however well they compress. A reader may raise it.
        self.plausible = plausible
        # It has no name, so xopen goes by the contents, as browsers unpack without renaming.
        packed = io.BufferedReader(_Chunks(_chunks_of(file)), _CHUNK_BYTES)
        unpacked = xopen(packed, "rb", threads=0)
        self.compressed = unpacked is not packed
        chunks = self._unpack(unpacked, packed.raw) if self.compressed else _chunks_of(packed)
        super().__init__(_Chunks(chunks), _CHUNK_BYTES)

    def _unpack(self, unpacked: BinaryIO, packed: Any) -> Iterator[bytes]:
        size = 0
        while True:
            try:
                chunk = unpacked.read(_CHUNK_BYTES)
            except MemoryError:
                raise
            except Exception as error:  # Each library has errors of its own.
                raise ValueError(
                    f"Its compressed data is damaged ({error}). Fetch it again."
                ) from error
            size += len(chunk)
            if size > self.plausible + MAX_EXPANSION * packed.n_read:
                raise ValueError(
                    f"Its compressed data expands more than {MAX_EXPANSION} times, which is the "
                    "limit. If you trust the file, unpack it first."
                )
            if not chunk:
                return
            yield chunk

    def head(self) -> bytes:
        """Return the first 64 KiB or so, and leave them to be read."""
        return self.peek(_CHUNK_BYTES)


@contextmanager
def reading(
    source: FilePath | BinaryIO, plausible: float = EXEMPT_BYTES, name: str | None = None
) -> Iterator[Contents]:
    """Open a file or take a stream, and name it in any complaint about its contents."""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            name = os.fspath(source)
            source = stack.enter_context(open(Path(source).expanduser(), "rb"))
        try:
            yield Contents(source, plausible)
        except EncodingError as error:
            raise EncodingError(f"Cannot read {name}. {error.problem}", error.advice) from error
        except ValueError as error:
            raise ValueError(f"Cannot read {name}. {error}") from error


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Turn whatever a library raises for a file that it cannot parse into a ValueError."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"It is damaged, or is not {kind} ({error!s:.200}).") from error


def open_archive(data: bytes, kind: str) -> ZipFile:
    """Open the zip archive that a `kind` of file is, unless it expands implausibly."""
    with refusing_damage(kind):
        archive = ZipFile(io.BytesIO(data))
    # Markup repeats itself much more than numbers or prose do.
    if sum(member.file_size for member in archive.infolist()) > 64 * EXEMPT_BYTES + (
        MAX_EXPANSION * len(data)
    ):
        raise ValueError(f"It expands more than {MAX_EXPANSION} times, which is the limit.")
    return archive


def as_utf8(stream: BinaryIO, encoding: str, errors: str = "strict") -> BinaryIO:
    """Return the text in `stream` as UTF-8. A byte-order mark overrules `encoding`."""

    def transcode() -> Iterator[bytes]:
        codec, chunks = codecs.lookup(encoding), _chunks_of(stream)
        try:
            if codec.name.startswith("utf-32"):  # Its mark begins like UTF-16's.
                texts = codecs.iterdecode(chunks, encoding, errors)
            else:
                fallback = webencodings.Encoding(codec.name, codec)
                texts, _ = webencodings.iter_decode(chunks, fallback, errors)
            for text in texts:
                yield text.encode("utf-8", "surrogatepass")
        except UnicodeError as error:
            found = getattr(error, "encoding", encoding).replace("charmap", encoding)
            raise EncodingError(f"It is not valid {found}.") from error

    return io.BufferedReader(_Chunks(transcode()), _CHUNK_BYTES)


def as_text(stream: BinaryIO, encoding: str, newline: str | None = None) -> TextIO:
    """Return the text in `stream`; `newline` is as for `open`."""
    return io.TextIOWrapper(as_utf8(stream, encoding), "utf-8", "surrogatepass", newline)


def split_compression(path: FilePath) -> tuple[Path, str | None]:
    """Return a name without the suffix that asks for compression, and that format if any."""
    path = Path(path)
    suffix = path.suffix.lower()
    return (path.with_suffix(""), suffix[1:]) if suffix in COMPRESSED_SUFFIXES else (path, None)


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete; compressed if its name says so."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: create the folder {target.parent} first.")
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    _drafts.add(draft)
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            if format := split_compression(path)[1]:
                # Digits gain little from harder compression, which is several times slower.
                with xopen(file, "wb", compresslevel=1, threads=0, format=format) as packed:
                    yield packed
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        _discard(draft)
        raise
    with all_or_none():
        _finished.get().append((draft, target))


@contextmanager
def all_or_none() -> Iterator[None]:
    """Hold back the files that are written inside, and then put all of them in place, or none."""
    if _finished.get(None) is not None:
        yield
        return
    finished: list[tuple[Path, Path]] = []
    token = _finished.set(finished)
    try:
        yield
        _replace_all(finished)
    finally:
        _finished.reset(token)
        for draft, _ in finished:
            _discard(draft)


def _replace_all(finished: list[tuple[Path, Path]]) -> None:
    """A file that another program has open may refuse, so each step but the last can be undone."""
    with ExitStack() as undo:
        for draft, target in finished[:-1]:
            if target.exists():
                os.replace(target, old := draft.with_suffix(".old"))
                undo.callback(os.replace, old, target)
            else:
                undo.callback(target.unlink, missing_ok=True)
            os.replace(draft, target)
        for draft, target in finished[-1:]:
            os.replace(draft, target)
        undo.pop_all()
    for draft, _ in finished:
        draft.with_suffix(".old").unlink(missing_ok=True)


def discard_drafts() -> None:
    """Remove the unfinished files, for a process that is about to end at once."""
    for draft in list(_drafts):
        _discard(draft)


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _drafts.discard(draft)
