"""Checking where results will go, and keeping users' words harmless in them."""

import os
from collections.abc import Callable
from pathlib import Path

from .._core.readable import printable
from .table import is_figure


def cell(text: str) -> str:
    """Return users' text as one field of a row, which a spreadsheet will not take for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(tuple('=+-@"＝＋－＠')) else text


def as_cell(name: str) -> str:
    """Keep a spreadsheet from taking a name for a formula, or one such as 007 for a figure."""
    changed = is_figure(name) and not (name.isdecimal() and name == str(int(name[:15])))
    return f"'{name}" if changed and cell(name) == name else cell(name)


def check_outputs(paths: list[str | None], is_input: Callable[[Path], bool]) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    given = [path for path in paths if path is not None]
    for path in given:
        _check_output(path, is_input)
    if len({Path(path).expanduser().resolve() for path in given}) < len(given):
        raise ValueError(f"Two of {', '.join(given)} are one file. Give each a name of its own.")


def _check_output(path: str, is_input: Callable[[Path], bool]) -> None:
    target = Path(path).expanduser()
    folder = target.resolve().parent
    if path == "-" or path.endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
        problem = "it is not a regular file. Name a file"
    elif is_input(target):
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
