"""Telling which documents repeat an earlier one."""

import numpy as np

from ..._core.jit import kernel
from .fingerprints import BASE

#: Sketches that differ in no more places belong to copies: about four fifths of the text is shared.
#: It is less than the number of 64-bit bands in a sketch, so one band of two copies is equal.
_MOST_DIFFERENCES = 3


def find_originals(fingerprints: np.ndarray) -> np.ndarray:
    """Return which documents are no copy of an earlier one, given their hashes or sketches."""
    values = fingerprints.reshape(-1, fingerprints[:1].size or 4).view(np.uint16)
    originals = np.ones(len(values), np.bool_)
    slots = np.empty(2 << len(values).bit_length(), np.uint32)
    for band in values.view(np.uint64).T:
        slots[:] = 0
        _mark_copies(band.copy(), values, slots, originals)
    return originals


@kernel
def _mark_copies(
    band: np.ndarray, values: np.ndarray, slots: np.ndarray, originals: np.ndarray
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
            originals[document] = False
