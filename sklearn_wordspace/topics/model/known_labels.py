"""From the names or numbers that a user gave to some documents, to numbered topics."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ...tables.table import name_key
from ...text.tokenizing.containers import is_missing
from ..finding.cells import Cells
from ..tree import NO_TOPIC, TopicTree


def number_names(
    names: Iterable[str], tree: TopicTree | None, earlier: Iterable[str] = ()
) -> dict[str, int]:
    """Return numbers for those of a user's `names` that neither `tree` nor an `earlier` fit had."""
    taken = set(map(name_key, [*earlier, *(name for _, name in _names_in(tree))]))
    new = (name for name in names if name_key(name) not in taken)
    return {name: number for number, name in enumerate(new, tree.next_number if tree else 0)}


def number_labels(
    known_labels: Any, n_documents: int, tree: TopicTree | None, named: dict[str, int]
) -> tuple[np.ndarray, dict[int, str]]:
    """Return each document's topic, or -1, and each new name in its commonest spelling.

    Labels that are all whole numbers are the topics' numbers, and name nothing. A name that an
    earlier `tree` has stands for its node, and one that is `named` for its number.
    """
    names = {number: name for name, number in named.items()}
    if known_labels is None:
        return np.full(n_documents, NO_TOPIC), names
    values = np.asarray(known_labels, object)
    if values.shape != (n_documents,):
        raise ValueError(
            f"known_labels must hold a name or a number for each of the {n_documents:,} documents, "
            f"but its shape is {values.shape}. Give -1, None or '' where the topic is unknown."
        )
    labels = list(map(_label, values.tolist()))
    spellings, sizes = Counter(filter(None, labels)), Counter[str]()
    if all(
        label.isdecimal() and len(label) < 10 and label == str(int(label)) for label in spellings
    ):
        return np.array([int(label or NO_TOPIC) for label in labels]), names
    usual: dict[str, str] = {}
    for label, count in spellings.most_common():
        sizes[usual.setdefault(name_key(label), label)] += count
    numbers = {name_key(name): node for node, name in [*_names_in(tree), *names.items()]}
    new = [name for name, _ in sorted(sizes.items(), key=lambda pair: (-pair[1], pair[0]))]
    first = (tree.next_number if tree else 0) + len(named)
    names |= enumerate((name for name in new if name_key(name) not in numbers), first)
    numbers |= {name_key(name): number for number, name in names.items()}
    topics = {label: numbers[name_key(label)] for label in spellings} | {"": NO_TOPIC}
    return np.array([topics[label] for label in labels]), names


def _names_in(tree: TopicTree | None) -> list[tuple[int, str]]:
    return [*tree.classes.items(), *reversed(tree.names.items())] if tree else []


def _label(value: Any) -> str:
    if not isinstance(value, str) and is_missing(value):
        return ""
    text = " ".join(str(value).split())
    # pandas writes whole numbers as 3.0 in a column that has gaps.
    text = text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdecimal() else text
    return "" if text == str(NO_TOPIC) else text


def with_labels(
    tree: TopicTree, cells: np.ndarray, known: np.ndarray, named: Iterable[int]
) -> tuple[TopicTree, np.ndarray]:
    """Move documents to a cell of their `known` node. A number that `tree` lacks is a new topic."""
    new = sorted({*known[known >= 0].tolist(), *named} - set(tree.parents))
    tree = replace(
        tree,
        cells=tree.cells.plus(Cells.of(np.zeros((len(new), tree.cells.centres.shape[1])))),
        counts=np.r_[tree.counts, np.zeros(len(new), int)],
        node_of=np.r_[tree.node_of, np.array(new, int)],
        parents=tree.parents | dict.fromkeys(new, NO_TOPIC),
    )
    cells = cells.copy()
    for node in np.unique(known[known >= 0]).tolist():
        own = np.flatnonzero(
            [node in tree.paths.get(lowest, ()) for lowest in tree.node_of.tolist()]
        )
        cells[(known == node) & ~np.isin(cells, own)] = own[tree.counts[own].argmax()]
    return tree, cells
