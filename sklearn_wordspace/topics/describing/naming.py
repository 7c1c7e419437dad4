"""Giving each cluster a name of its own."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..._core.readable import excerpt

#: A name has at most so many terms, in so many columns of a terminal.
NAME_TERMS = 4
NAME_WIDTH = 40


class Wording(NamedTuple):
    """What sets a cluster apart."""

    #: The terms of its name.
    name: tuple[str, ...]
    keywords: tuple[str, ...]


def name_clusters(
    labels: Iterable[Any],
    wordings: Iterable[Wording],
    kind: str = "Topic",
    given: Mapping[Any, str] | None = None,
) -> list[str]:
    """Name each cluster by its wording, unless a name is `given`. No two are alike."""
    given, names = given or {}, []
    taken = {_key(name.split(", ")) for name in given.values()}
    for label, wording in zip(labels, wordings, strict=True):
        if label in given:
            names.append(given[label])
            continue
        terms = [excerpt(term, NAME_WIDTH) for term in wording.name]
        # If the name is taken, its last term gives way to a keyword, and then to the label.
        others = (excerpt(word, NAME_WIDTH) for word in wording.keywords if word not in terms)
        choices = [terms, *([*terms[: NAME_TERMS - 1], word] for word in others)]
        parts = next((c for c in choices if c and _key(c) not in taken), None)
        own = excerpt(str(label), NAME_WIDTH)
        parts = parts or [f"{terms[0]} ({own})" if terms else f"{kind} {own}"]
        while _key(parts) in taken:
            parts = [f"{parts[0]}'"]
        taken.add(_key(parts))
        names.append(", ".join(parts))
    return names


def _key(terms: Iterable[str]) -> frozenset[str]:
    return frozenset(map(str.casefold, terms))
