"""From the names that a user gave to some rows, to numbered topics."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..topics.clusterer import MAX_CLUSTERS, NO_TOPIC
from .tables.table import is_missing, name_key


def number_labels(cells: Sequence[Any], texts: Sequence[str]) -> tuple[np.ndarray, dict[int, str]]:
    """Return each row's topic, or -1, and each topic's name in its commonest spelling.

    Labels that are all whole numbers are the topics' numbers instead, and name nothing.
    """
    labels = [_label(cell) if text.strip() else "" for cell, text in zip(cells, texts, strict=True)]
    words = {label for label in set(labels) if label and not label.isdecimal()}
    if words < set(labels) - {""} and all(map(is_missing, words)):  # R writes NA among numbers.
        labels = ["" if label in words else label for label in labels]
    spellings, sizes = Counter(filter(None, labels)), Counter[str]()
    names: dict[str, str] = {}
    for label, count in spellings.most_common():
        sizes[names.setdefault(name_key(label), label)] += count
    if not 0 < len(sizes) <= MAX_CLUSTERS:
        raise ValueError(
            f"The column of --known-column has {len(sizes):,} different labels on rows with text, "
            f"but must have from 1 to {MAX_CLUSTERS:,}."
        )
    numeric = all(name.isdecimal() and len(name) < 10 and name == str(int(name)) for name in sizes)
    numbers = {
        name: int(name) if numeric else at for at, (name, _) in enumerate(sizes.most_common())
    }
    topics = {label: numbers[names[name_key(label)]] for label in spellings} | {"": NO_TOPIC}
    given = {} if numeric else {number: name for name, number in numbers.items()}
    return np.array([topics[label] for label in labels]), given


def _label(cell: Any) -> str:
    text = "" if is_missing(cell, among_names=True) else " ".join(str(cell).split())
    # pandas writes whole numbers as 3.0 in a column that has gaps.
    text = text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdecimal() else text
    return "" if text == str(NO_TOPIC) else text
