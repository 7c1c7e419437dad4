"""Files that list words, or the names of topics."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile

from .._core.files import Contents, EncodingError, FilePath, reading
from .formats import LINES, find_format, open_table
from .table import Request, is_blank, name_key
from .text_files import TextFile

_ENTRY = re.compile(r"[^,;\t\r\n，、；،]+").findall
_COMMENT = re.compile(r"(?<!\S)#\s.*")


def read_words(path: FilePath) -> list[str]:
    """Return the words or phrases of a text file, without comments such as ``# ours``.

    Line ends, commas, semicolons or tabs separate them.
    """
    with _list(path) as contents:
        if find_format(contents, "", Request("utf-8", [])) != LINES:
            raise ValueError("A list of words must be plain text. Save it as CSV or txt.")
        lines = (_COMMENT.sub("", line) for line in TextFile(contents, "utf-8"))
        entries = (entry.strip().strip('"“”').strip() for line in lines for entry in _ENTRY(line))
        if not (words := list(filter(None, entries))):
            raise ValueError("It lists no word.")
    return words


def read_topics(path: FilePath) -> dict[str, str]:
    """Return each ``name`` of a table with its ``keywords``, for `TopicModel`'s `topics`.

    Of a model's topic list, only the topics count, and not their subtopics.
    """
    topics, keys = dict[str, str](), set[str]()
    with _list(path) as contents:
        request = Request("utf-8", ["name"], keep=False)
        table = open_table(contents, find_format(contents, str(path), request), request)
        spelled = {name_key(name).replace("keywords", "keyword"): name for name in table.names}
        if "name" not in spelled:
            raise ValueError(
                "A list of topics needs a first line with name, and maybe keywords. Put all the "
                "keywords of a topic into one cell."
            )
        present = [name for name in ("name", "keyword", "parent") if name in spelled]
        columns = [table.names.index(spelled[name]) for name in present]
        # Keywords that were typed with commas run on into columns without a name.
        after = columns[1] + 1 if "keyword" in spelled else len(table.names)
        columns += takewhile(lambda at: not table.names[at], range(after, len(table.names)))
        for number, cells in table.read(columns):
            row = dict(zip(present, texts := _texts(cells), strict=False))
            if re.fullmatch(r"\d+(\.0)?", row.get("parent", "")) or not any(row.values()):
                continue
            if not row["name"] or name_key(row["name"]) in keys:
                problem = (
                    f"{row['name']!r:.60} is listed twice" if row["name"] else "no name is given"
                )
                raise ValueError(f"On {table.unit} {number:,}, {problem}.")
            keys.add(name_key(row["name"]))
            topics[row["name"]] = " ".join([row.get("keyword", ""), *texts[len(row) :]]).strip()
        if not topics:
            raise ValueError("It lists no topic.")
    return topics


def _texts(cells: Iterable[object]) -> list[str]:
    return ["" if is_blank(cell) else " ".join(str(cell).split()) for cell in cells]


@contextmanager
def _list(path: FilePath) -> Iterator[Contents]:
    try:
        with reading(path) as contents:
            yield contents
    except EncodingError as error:
        raise EncodingError(error.problem, 'Save the list as "CSV UTF-8".') from error
