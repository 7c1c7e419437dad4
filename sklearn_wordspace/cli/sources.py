"""Reading documents from a file, a folder or standard input."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

STDIN = "-"


class Source:
    """The documents at a path: a file's lines, or a folder's files. Iterating streams them."""

    def __init__(self, path: str, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        self.name = "standard input" if path == STDIN else path
        if path == STDIN and sys.stdin is None:
            raise ValueError("Standard input is closed. Name a file or a folder.")
        #: The relative paths of a folder's files, and None for any other source.
        self.files = sorted(_files(path)) if path != STDIN and os.path.isdir(path) else None

    def __iter__(self) -> Iterator[str]:
        blank = True
        for document in self._documents():
            blank = blank and not document.strip()
            yield document
        if blank:
            raise ValueError(f"There is no text in {self.name}. Check that it is the right input.")

    def holds(self, path: Path) -> bool:
        """Tell whether writing `path` would change this input."""
        if self.files is not None and path.resolve().is_relative_to(Path(self.path).resolve()):
            return True
        if not path.exists():
            return False
        if self.files is not None:
            return any(path.samefile(Path(self.path, name)) for name in self.files)
        try:
            own = os.stat(sys.stdin.fileno() if self.path == STDIN else self.path)
        except io.UnsupportedOperation:
            return False
        return os.path.samestat(own, path.stat())

    def _documents(self) -> Iterator[str]:
        if self.files is None:
            with (
                nullcontext(sys.stdin.buffer)
                if self.path == STDIN
                else open(self.path, "rb") as file
            ):
                yield from _lines(file, self.name, self.encoding)
        for name in self.files or ():
            path = os.path.join(self.path, name)
            with open(path, "rb") as file:
                yield "\n".join(_lines(file, path, self.encoding))


def _files(folder: str, prefix: str = "") -> Iterator[str]:
    """Yield the files at any depth, except hidden ones, which tools leave behind."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _files(entry.path, f"{prefix}{entry.name}/")
            elif entry.is_file():
                yield prefix + entry.name


def _lines(file: Any, name: str, encoding: str) -> Iterator[str]:
    """Yield the lines of a plain or gzipped stream; only LF, CRLF and CR end one."""
    advice = "If it is text, name its encoding, as in --encoding cp1252 or --encoding utf-16."
    stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    text = io.TextIOWrapper(stream, encoding)
    try:
        for number, line in enumerate(text, 1):
            # UTF-16 and binary data can be valid UTF-8, but are full of NULs, which text is not.
            if "\0" in line:
                raise ValueError(
                    f"Cannot read {name}: line {number:,} has a NUL character. {advice}"
                )
            yield line.removeprefix("\ufeff").removesuffix("\n")
    except UnicodeError as error:
        raise ValueError(f"Cannot read {name}: it is not valid {encoding}. {advice}") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"Cannot read {name}: its gzip data is damaged ({error}).") from error
    finally:
        # The wrapper would otherwise close a stream that belongs to the caller.
        if not text.closed:
            text.detach()
