"""Text files as lines that keep their ends, and writing text back in the encoding it came in."""

from codecs import getincrementalencoder, lookup
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from .._core.files import Contents, EncodingError, as_text

_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


class TextFile:
    """The lines of a file, to be read once.

    LF and CRLF end a line. A CR alone does so only where most lines end that way, since elsewhere
    it is a stray one that ``paste`` and ``wc`` do not count.
    """

    def __init__(self, contents: Contents, encoding: str) -> None:
        head = contents.head()
        marked = [name for name in _MARKED if head.startswith("\ufeff".encode(name))]
        self._mark, self._encoding = ("\ufeff", marked[0]) if marked else ("", encoding)
        #: Whether its encoding has every character.
        self.unicode = lookup(self._encoding).name.startswith("utf")
        self._pieces = as_text(contents, self._encoding, newline="")

    def __iter__(self) -> Iterator[str]:
        head = list(islice(self._pieces, 100))
        ends = Counter(piece[-1] for piece in head)
        stray, held, number = ends["\r"] <= ends["\n"], [], 0
        for piece in chain(head, self._pieces):
            # UTF-16 and binary data can be valid UTF-8, but are full of NULs, which text is not.
            if "\0" in piece:
                raise EncodingError(f"Line {number + 1:,} has a NUL character.")
            if stray and piece[-1] == "\r":
                held.append(piece)
                continue
            if held:
                piece, held = "".join([*held, piece]), []
            number += 1
            yield piece.removeprefix("\ufeff")
        if held:
            yield "".join(held)

    def write(self, file: BinaryIO, texts: Iterable[str]) -> None:
        """Write `texts` in this file's encoding; a character that it lacks is spelled out."""
        encode = getincrementalencoder(self._encoding)("backslashreplace").encode
        texts = chain([self._mark], texts)
        while some := list(islice(texts, 1024)):
            file.write(encode("".join(some)))
