"""Telling which documents repeat each other, whatever their order."""

import numpy as np

from ..._core.jit import kernel
from .fingerprints import BASE

#: Sketches that differ in no more places belong to copies: about four fifths of the text is shared.
#: It is less than the number of 64-bit bands in a sketch, so one band of two copies is equal.
_MOST_DIFFERENCES = 3


def choose_distinct(exact: np.ndarray, fingerprints: np.ndarray, damped: bool) -> np.ndarray:
    """Return the rows that stand for all, in an order that follows from their `exact` hashes.

    One row stands for a set of copies. If they are `damped`, √n rows stand for n that are not quite
    equal: a message that was forwarded twice counts once, and a form letter can make a topic.
    """
    hashes, rows = np.unique(exact, return_index=True)
    rows = rows[hashes > 0]
    firsts = _first_copies(fingerprints[rows])
    by_set = np.argsort(firsts, kind="stable")
    turns = np.empty(len(rows))
    turns[by_set] = np.arange(1, len(rows) + 1) - np.searchsorted(firsts[by_set], firsts[by_set])
    return rows[np.sqrt(turns) % 1 == 0 if damped else turns == 1]


def _first_copies(fingerprints: np.ndarray) -> np.ndarray:
    """Return the first document that each is a copy of, given their hashes or sketches."""
    values = fingerprints.reshape(-1, fingerprints[:1].size or 4).view(np.uint16)
    firsts = np.arange(len(values))
    slots = np.empty(2 << len(values).bit_length(), np.uint32)
    for band in values.view(np.uint64).T:
        slots[:] = 0
        _link_copies(band.copy(), values, slots, firsts)
    while (firsts != (earlier := firsts[firsts])).any():
        firsts = earlier
    return firsts


@kernel
def _link_copies(
    band: np.ndarray, values: np.ndarray, slots: np.ndarray, firsts: np.ndarray
) -> None:
    """Compare each document with the first that has its `band`. A slot holds a position plus 1."""
    mask = np.uint64(len(slots) - 1)
    for document in range(len(band)):
        slot = (band[document] * BASE >> np.uint64(32)) & mask
        while slots[slot] and band[slots[slot] - 1] != band[document]:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            slots[slot] = document + 1
            continue
        differences = 0
        for k in range(values.shape[1]):
            differences += values[document, k] != values[slots[slot] - 1, k]
        if differences <= _MOST_DIFFERENCES:
            firsts[document] = min(firsts[document], slots[slot] - 1)
