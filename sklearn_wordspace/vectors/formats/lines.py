"""Reading a large text file in blocks of whole lines, as bytes of UTF-8."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..._core.files import EncodingError, as_utf8

MAX_LINE_BYTES = 2 << 20
BLOCK_BYTES = 1 << 20


def line_blocks(stream: BinaryIO, encoding: str, errors: str) -> Iterator[tuple[int, bytes]]:
    """Yield blocks of whole lines, which end in LF, with the number of the block's first line.

    Bytes that `errors` does not excuse pass as surrogates, for `decode` to find in their line.
    """
    utf8 = as_utf8(stream, encoding, "surrogateescape" if errors == "strict" else errors)
    # Latin-1 passes every byte through, so only the line ends are translated.
    with io.TextIOWrapper(utf8, encoding="latin-1") as text:
        line = 1
        while block := text.read(BLOCK_BYTES):
            data = (block + text.readline(MAX_LINE_BYTES + 1)).encode("latin-1")
            count = int(np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))) + 1
            # Only the last line can be longer than a block.
            if len(data) - data.rfind(b"\n", 0, -1) - 2 >= MAX_LINE_BYTES + data.endswith(b"\n"):
                raise ValueError(
                    f"Line {line + count - 1:,} is longer than the limit of {MAX_LINE_BYTES:,} "
                    "bytes. Check that this is the right file."
                )
            yield line, data
            line += count


def numbered_lines(stream: BinaryIO, encoding: str, errors: str) -> Iterator[tuple[int, bytes]]:
    """Yield each line that is not blank, with its number."""
    for first, block in line_blocks(stream, encoding, errors):
        yield from (item for item in enumerate(block.split(b"\n"), first) if item[1].strip())


def decode(words: list[bytes], first: int, where: str, encoding: str, errors: str) -> list[str]:
    """Turn words, numbered from `first`, into text, or say `where` that failed."""
    try:
        return [word.decode(encoding, errors) for word in words]
    except UnicodeDecodeError as error:
        raise EncodingError(
            f"{where} {first + words.index(error.object):,} is not valid text in this encoding: "
            f"{error.object.decode(encoding, 'replace')[:60]!r}.",
            'Pass the file\'s encoding=..., or errors="replace" to read on past characters that '
            "were cut short.",
        ) from error


def errors_in_lines(errors: str) -> str:
    """Return how to decode the UTF-8 of `line_blocks` that was read with `errors`."""
    return errors if errors == "strict" else "surrogatepass"
