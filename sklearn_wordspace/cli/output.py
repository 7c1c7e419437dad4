"""Writing results."""

import os
import sys
from pathlib import Path

from .._core.readable import printable
from .sources import Source


def on_terminal() -> bool:
    """Tell whether someone is there to see progress bars."""
    return sys.stderr is not None and sys.stderr.isatty()


def cell(text: str) -> str:
    """Return users' text as one field of a row, which a spreadsheet will not take for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(tuple('=+-@"＝＋－＠')) else text


def check_output(path: str, source: Source) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    target = Path(path).expanduser()
    folder = target.resolve().parent
    if path == "-" or path.endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
        problem = "it is not a regular file. Name a file"
    elif source.holds(target):
        problem = "that would change the input. Choose another place"
    elif not folder.is_dir():
        problem = f"there is no folder {folder}. Create it first"
    elif not os.access(folder, os.W_OK | os.X_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        problem = "it or its folder is read-only. Choose another place"
    else:
        return
    raise ValueError(f"Cannot write {path}: {problem}.")
