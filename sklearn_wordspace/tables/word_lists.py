"""Files that list words, or the names of topics."""

import re
from collections.abc import Iterable

from .._core.files import FilePath, reading
from .columns import find_column
from .formats import LINES, find_format, open_table
from .table import Request, is_blank, name_key
from .text_files import TextFile

_ENTRY = re.compile(r"[^,;\t\r\n，、；،]+").findall
_COMMENT = re.compile(r"(?<!\S)#\s.*")


def read_words(path: FilePath, encoding: str = "utf-8") -> list[str]:
    """Return the words or phrases of a text file, without comments such as ``# ours``.

    Line ends, commas, semicolons or tabs separate them.
    """
    with reading(path) as contents:
        if find_format(contents, "", Request(encoding, [])) != LINES:
            raise ValueError("A list of words must be plain text. Save it as CSV or txt.")
        lines = (_COMMENT.sub("", line) for line in TextFile(contents, encoding))
        entries = (entry.strip().strip('"“”').strip() for line in lines for entry in _ENTRY(line))
        if not (words := list(filter(None, entries))):
            raise ValueError("It lists no word.")
    return words


def read_topics(path: FilePath, encoding: str = "utf-8") -> dict[str, str]:
    """Return each ``name`` of a table with its ``keywords``, for `TopicModel`'s `topics`.

    Of a model's topic list, only the topics count, and not their subtopics.
    """
    topics, keys = dict[str, str](), set[str]()
    with reading(path) as contents:
        request = Request(encoding, ["name"], keep=False)
        table = open_table(contents, find_format(contents, str(path), request), request)
        present = [n for n in ("keywords", "parent") if n in map(name_key, table.names)]
        columns = [find_column(table, name, "a list of topics") for name in ("name", *present)]
        for number, cells in table.read(columns):
            row = dict(zip(("name", *present), _texts(cells), strict=True))
            if re.fullmatch(r"\d+(\.0)?", row.get("parent", "")) or not any(row.values()):
                continue
            if not row["name"] or name_key(row["name"]) in keys:
                problem = (
                    f"{row['name']!r:.60} is listed twice" if row["name"] else "no name is given"
                )
                raise ValueError(f"On {table.unit} {number:,}, {problem}.")
            keys.add(name_key(row["name"]))
            topics[row["name"]] = row.get("keywords", "")
        if not topics:
            raise ValueError("It lists no topic.")
    return topics


def _texts(cells: Iterable[object]) -> list[str]:
    return ["" if is_blank(cell) else " ".join(str(cell).split()) for cell in cells]
