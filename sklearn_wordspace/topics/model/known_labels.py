"""From the names or numbers that a user gave to some documents, to numbered topics."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ...tables.table import name_key
from ...text.tokenizing.containers import is_missing
from ..finding.cells import Cells
from ..tree import NO_TOPIC, TopicTree


def number_labels(
    known_labels: Any, n_documents: int, tree: TopicTree | None = None
) -> tuple[np.ndarray, dict[int, str]]:
    """Return each document's topic, or -1, and each new name in its commonest spelling.

    Labels that are all whole numbers are the topics' numbers, and name nothing. A name that an
    earlier `tree` has stands for its node.
    """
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
        return np.array([int(label or NO_TOPIC) for label in labels]), {}
    usual: dict[str, str] = {}
    for label, count in spellings.most_common():
        sizes[usual.setdefault(name_key(label), label)] += count
    earlier = [*tree.classes.items(), *reversed(tree.names.items())] if tree else []
    numbers = {name_key(name): node for node, name in earlier}
    new = [name for name, _ in sorted(sizes.items(), key=lambda pair: (-pair[1], pair[0]))]
    names = dict(
        enumerate((n for n in new if name_key(n) not in numbers), tree.next_number if tree else 0)
    )
    numbers |= {name_key(name): number for number, name in names.items()}
    topics = {label: numbers[name_key(label)] for label in spellings} | {"": NO_TOPIC}
    return np.array([topics[label] for label in labels]), names


def _label(value: Any) -> str:
    if not isinstance(value, str) and is_missing(value):
        return ""
    text = " ".join(str(value).split())
    # pandas writes whole numbers as 3.0 in a column that has gaps.
    text = text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdecimal() else text
    return "" if text == str(NO_TOPIC) else text


def with_labels(
    tree: TopicTree, cells: np.ndarray, known: np.ndarray
) -> tuple[TopicTree, np.ndarray]:
    """Move documents to a cell of their `known` node. A number that `tree` lacks is a new topic."""
    new = sorted(set(known[known >= 0].tolist()) - set(tree.parents))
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
