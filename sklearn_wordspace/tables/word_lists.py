"""A file that lists words."""

import re

from .._core.files import FilePath, reading
from .formats import find_format
from .table import Request
from .text_files import TextFile

_ENTRY = re.compile(r"[^,;\t\r\n，、；،]+").findall
_COMMENT = re.compile(r"(?<!\S)#\s.*")


def read_words(path: FilePath, encoding: str = "utf-8") -> list[str]:
    """Return the words or phrases of a text file, without comments such as ``# ours``.

    Line ends, commas, semicolons or tabs separate them.
    """
    with reading(path) as contents:
        if find_format(contents, "", Request(encoding, [])) != "lines":
            raise ValueError("A list of words must be plain text. Save it as CSV or txt.")
        entries = [
            entry
            for line in TextFile(contents, encoding)
            for entry in _ENTRY(_COMMENT.sub("", line))
        ]
        if not (
            words := list(filter(None, (entry.strip().strip('"“”').strip() for entry in entries)))
        ):
            raise ValueError("It lists no word.")
    return words
