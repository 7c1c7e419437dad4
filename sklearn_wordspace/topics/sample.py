"""The documents that a description keeps for its report."""

from collections.abc import Sequence
from operator import methodcaller
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

MOST_DOCUMENTS = 100_000
MOST_ON_MAP = 4000
MOST_CHARACTERS = 20_000
#: Each cluster has so many documents at the start of a sample, however small it is.
_LEAST_OF_A_CLUSTER = 3
_LEAST_WITHOUT_A_TOPIC = 50


class DocumentSample(NamedTuple):
    """Documents in an order of which every start is a fair sample."""

    #: Each one's place among the clusters, or -1.
    places: np.ndarray
    keys: tuple[Any, ...]
    #: One character longer than `MOST_CHARACTERS` if cut; none at all if text is to be left out.
    texts: tuple[str, ...]
    #: Of the first documents only, which are on the map.
    features: np.ndarray
    #: Each one's position, or with a unit that of its document.
    owners: np.ndarray = np.empty(0, int)


def text_of(document: Any) -> str:
    """Return a string as it is, and a list of tokens as one."""
    return document if isinstance(document, str) else " ".join(document)


def checksums(documents: list[Any]) -> np.ndarray:
    """Return 32 bits for each document, by which it is known again."""
    encoded = map(methodcaller("encode", errors="replace"), map(text_of, documents))
    return np.fromiter(map(crc32, encoded), np.uint32, len(documents))


def fair_order(members: Sequence[np.ndarray], random: Any) -> np.ndarray:
    """Shuffle the rows of some clusters so that each has its share of any start, or one row."""
    return _interleaved(list(map(random.permutation, members)), 1)


def _interleaved(members: Sequence[np.ndarray], least: int) -> np.ndarray:
    turns = [np.arange(len(rows)) for rows in members]
    priorities = [np.where(turn < least, turn - least, turn / len(turn)) for turn in turns]
    rows = np.concatenate([np.empty(0, int), *members])
    return rows[np.argsort(np.concatenate([[], *priorities]), kind="stable")]


def draw_sample(
    members: Sequence[np.ndarray],
    typical: Sequence[list[int]],
    features: np.ndarray,
    documents: Sequence[Any] | None,
    keys: Sequence[Any],
    owners: np.ndarray,
) -> DocumentSample:
    """Sample the rows of each cluster, the `typical` ones first. `keys` name their `owners`."""
    places, shuffle = np.full(len(features), -1), np.random.default_rng(0).permutation
    for place, own in enumerate(members):
        places[own] = place
    ordered = [
        np.r_[np.array(first, int), shuffle(own[~np.isin(own, first)])]
        for own, first in zip(members, typical, strict=True)
    ]
    mapped, known = np.split(_interleaved(ordered, _LEAST_OF_A_CLUSTER), [MOST_ON_MAP])
    # Those without a topic are not on the map, and may be mostly empty.
    left = shuffle(np.flatnonzero(places < 0))[:MOST_DOCUMENTS]
    left = left[np.argsort([not (documents and documents[row]) for row in left], kind="stable")]
    rows = np.r_[mapped, _interleaved([known, left], _LEAST_WITHOUT_A_TOPIC)][:MOST_DOCUMENTS]
    return DocumentSample(
        places[rows],
        tuple(keys[row] for row in owners[rows].tolist() if documents),
        tuple(text_of(documents[row])[: MOST_CHARACTERS + 1] for row in rows.tolist() if documents),
        features[mapped].astype(np.float32),
        owners[rows],
    )
