"""Reading documents from a file, a folder or standard input."""

import io
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._core.files import EncodingError, as_text, reading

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
            source = sys.stdin.buffer if self.path == STDIN else self.path
            yield from _lines(source, self.name, self.encoding)
        for name in self.files or ():
            yield "\n".join(_lines(os.path.join(self.path, name), name, self.encoding))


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


def _lines(source: Any, name: str, encoding: str) -> Iterator[str]:
    """Yield the lines of a file or a stream; only LF, CRLF and CR end one."""
    # Text is streamed, and logs compress very well, so there is no limit on expansion.
    with naming_encoding("--encoding"), reading(source, math.inf, name) as contents:
        for number, line in enumerate(as_text(contents, encoding), 1):
            # UTF-16 and binary data can be valid UTF-8, but are full of NULs, which text is not.
            if "\0" in line:
                raise EncodingError(f"Line {number:,} has a NUL character.")
            yield line.removeprefix("\ufeff").removesuffix("\n")


@contextmanager
def naming_encoding(option: str) -> Iterator[None]:
    """Advise `option` for a file that does not decode."""
    try:
        yield
    except EncodingError as error:
        advice = f"If it is text, name its encoding with {option}, such as cp1252 or utf-16-le."
        raise EncodingError(error.problem, advice) from error
