"""The topic list: a table of a tree's nodes, in which people write their corrections."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..._core.files import FilePath, reading
from ...tables.columns import find_column
from ...tables.formats import find_format, open_table
from ...tables.new_table import write_table
from ...tables.output import as_cell
from ...tables.table import Request, is_blank, name_key
from ..tree import TopicTree

COLUMNS = ("topic", "parent", "name", "size", "keywords", "change")
_CHANGE = re.compile(r"(split|drop)|merge(?: with| into| to)?:? ?(\d{1,9})").fullmatch
#: Spreadsheets may write 1234 as 1,234, 1.234 or 1234.0.
_WHOLE = re.compile(r"(-?\d{1,3}(?:[,. '’\xa0\u202f]?\d{3}){0,3})(?:[.,]00?)?").fullmatch


def write_list(tree: TopicTree, path: FilePath | None) -> None:
    """Write a row for each node, with its subtopics below it; to standard output without `path`."""
    names, nodes = tree.names, sorted(tree.shown_parents, key=tree.paths.__getitem__)
    rows = [
        [
            n,
            tree.parents[n],
            names.get(n, ""),
            tree.sizes[n],
            ", ".join(tree.keywords.get(n, ())),
            "",
        ]
        for n in nodes
    ]
    write_table([list(COLUMNS), *rows], path)


def apply_list(tree: TopicTree, path: FilePath, encoding: str) -> TopicTree:
    """Return `tree` with the corrections in a list, whatever the order of its rows."""
    names, changes, targets = dict[int, str](), dict[int, str](), dict[int, int]()
    with reading(path) as contents:
        request = Request(encoding, ["topic"], keep=False)
        table = open_table(contents, find_format(contents, str(path), request), request)
        present = [name for name in COLUMNS if name in map(name_key, table.names)]
        if "topic" not in present or not {"name", "change"} & set(present):
            raise ValueError("A topic list needs the column topic, and name or change.")
        for number, cells in table.read([find_column(table, name, "the list") for name in present]):
            row = {
                name: "" if is_blank(cell) else " ".join(str(cell).split())
                for name, cell in zip(present, cells, strict=True)
            }
            try:
                node, name, change, target = _read_row(tree, row)
                if node in changes:
                    raise ValueError(f"topic {node} is listed twice.")
            except ValueError as error:
                raise ValueError(f"On {table.unit} {number:,}, {error}") from None
            changes[node] = change
            names |= {node: name} if name else {}
            targets |= {} if target is None else {node: target}

    tree = tree.renamed(names)
    for node, target in targets.items():
        if changes.get(target) in ("split", "drop"):
            raise ValueError(
                f"Cannot merge {node} into {target}, which the list says to {changes[target]}."
            )
    # A part that moves to another topic must leave before its own topic is dropped.
    for node in (node for node, change in changes.items() if change == "split"):
        tree = tree.split(node)
    for first, others in _merges(targets):
        # A node may have lost all its parts by now, or go along with the node above it.
        left = [
            n
            for n in others
            if n in tree.parents and not set(tree.paths.get(n, ())[:-1]) & set(others)
        ]
        tree = tree.merged(first, *left) if left else tree
    dropped = [
        node for node, change in changes.items() if change == "drop" and node in tree.parents
    ]
    return tree.dropped(*dropped) if dropped else tree


def _read_row(tree: TopicTree, row: dict[str, Any]) -> tuple[int, str, str, int | None]:
    """Return a row's node, its name if that is new, its change, and where it is to be merged."""
    node = _whole(row["topic"])
    if node not in tree.shown_parents:
        raise ValueError(
            f"the model has no topic {row['topic']!r:.40}. Is the list another model's?"
        )
    for column, value in (("parent", tree.parents[node]), ("size", tree.sizes[node])):
        if row.get(column) and _whole(row[column]) != value:
            raise ValueError(
                f"topic {node} has the {column} {row[column]:.40}, but the model has {value}. "
                "The list is of another model, or is out of date."
            )
    name, own = row.get("name", ""), tree.names.get(node, "")
    name = name[1:] if name == as_cell(name[1:]) else name
    if not (written := row.get("change", "").lower().rstrip(".")):
        return node, name * (name != own), "", None
    if not (change := _CHANGE(written)):
        raise ValueError(
            f"{row['change']!r:.40} is no change. Write merge and a number, split, or drop."
        )
    return node, name * (name != own), change[1] or "merge", int(change[2]) if change[2] else None


def _whole(text: str) -> int | None:
    found = _WHOLE(text)
    return int(re.sub(r"[^\d-]", "", found[1])) if found else None


def _merges(targets: dict[int, int]) -> Iterator[tuple[int, list[int]]]:
    """Yield each node that others are merged into, directly or through a third, with those."""
    groups = defaultdict(list)
    for node in targets:
        chain = [node]
        while chain[-1] in targets:
            chain.append(targets[chain[-1]])
            if chain[-1] in chain[:-1]:
                circle = " into ".join(map(str, chain))
                raise ValueError(f"The merges go in a circle: {circle}. Leave one of them empty.")
        groups[chain[-1]].append(node)
    yield from groups.items()
