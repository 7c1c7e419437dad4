"""Checking the groups that documents belong to, such as teams or countries."""

from collections import Counter
from typing import Any

import numpy as np

from ...tables.table import name_key
from ...text.tokenizing.containers import is_missing

MOST_GROUPS = 1000
#: The group of the documents that have none.
NO_GROUP = ""


def check_groups(groups: Any, n_documents: int) -> tuple[tuple[Any, ...], np.ndarray]:
    """Return the groups from the largest down, and each document's place among them."""
    values = np.asarray(groups, object)
    if values.shape != (n_documents,):
        raise ValueError(
            f"groups must hold one value for each of the {n_documents:,} documents, but its shape "
            f"is {values.shape}."
        )
    try:
        counts = Counter(listed := values.tolist())
    except TypeError:
        raise ValueError(
            "groups must hold one name or number for each document, no list."
        ) from None
    usual, group_of, sizes = dict[str, Any](), {}, Counter[Any]()
    for value, count in counts.most_common():
        name = NO_GROUP if is_missing(value) else value.strip() if isinstance(value, str) else value
        group_of[value] = usual.setdefault(name_key(name), name)
        sizes[group_of[value]] += count
    if len(sizes) > min(MOST_GROUPS, max(n_documents / 2, 5)):
        raise ValueError(
            f"The groups have {len(sizes):,} different values for {n_documents:,} documents. Name "
            f"a column with a few values that many rows share, and at most {MOST_GROUPS:,}."
        )
    names = sorted(sizes, key=lambda name: (-sizes[name], str(name)))
    places = {name: place for place, name in enumerate(names)}
    return tuple(names), np.array([places[group_of[value]] for value in listed])
