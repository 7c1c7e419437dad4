"""The documents that a description keeps for its report."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

MOST_DOCUMENTS = 20_000
MOST_ON_MAP = 4000
MOST_CHARACTERS = 2000
#: Each cluster has so many documents at the start of a sample, however small it is.
_LEAST_OF_A_CLUSTER = 3


class DocumentSample(NamedTuple):
    """Documents in an order of which every start is a fair sample."""

    #: Each one's place among the clusters, or -1 if it has no known word. Those come last.
    places: np.ndarray
    keys: tuple[Any, ...]
    #: One character longer than `MOST_CHARACTERS` if cut; none at all if text is to be left out.
    texts: tuple[str, ...]
    #: Of the first documents only, which are on the map.
    features: np.ndarray


def text_of(document: Any) -> str:
    """Return a string as it is, and a list of tokens as one."""
    return document if isinstance(document, str) else " ".join(document)


def fair_order(members: Sequence[np.ndarray], random: Any, least: int = 1) -> np.ndarray:
    """Shuffle the rows of some clusters so that each has its share of any start, or `least`."""
    turns = [np.arange(len(rows)) for rows in members]
    priorities = [np.where(turn < least, turn - least, turn / len(turn)) for turn in turns]
    rows = np.concatenate([np.empty(0, int), *map(random.permutation, members)])
    return rows[np.argsort(np.concatenate([[], *priorities]), kind="stable")]


def draw_sample(
    members: Sequence[np.ndarray],
    features: np.ndarray,
    documents: Sequence[Any] | None,
    keys: Sequence[Any],
    owners: np.ndarray,
) -> DocumentSample:
    """Sample the documents, given the rows of each cluster. `keys` are those of their `owners`."""
    places = np.full(len(features), -1)
    for place, own in enumerate(members):
        places[own] = place
    known = fair_order(members, np.random.default_rng(0), _LEAST_OF_A_CLUSTER)
    # Documents without a known word tell little, and may be most of the rest.
    unknown = np.flatnonzero(places < 0)[: max(MOST_DOCUMENTS - len(known), 100)]
    rows = np.r_[known[: MOST_DOCUMENTS - len(unknown)], unknown].tolist()
    return DocumentSample(
        places[rows],
        tuple(keys[row] for row in owners[rows].tolist() if documents),
        tuple(text_of(documents[row])[: MOST_CHARACTERS + 1] for row in rows if documents),
        features[known[:MOST_ON_MAP]].astype(np.float32),
    )
