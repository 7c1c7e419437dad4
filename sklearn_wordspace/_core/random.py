"""Random numbers as pure functions of a seed and a position.

Nothing here has state, so threads, batches and machines agree without talking.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .jit import helper


@helper
def random_bits(seed: Any, position: Any) -> np.uint64:
    """Return the 64 bits at `position` of the SplitMix64 sequence that starts at `seed`."""
    z = np.uint64(seed) + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@helper
def below(bits: Any, limit: Any) -> np.uint64:
    """Turn the upper half of `bits` into a whole number in ``range(limit)``."""
    return ((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)


@helper
def fraction(bits: Any) -> np.float32:
    """Turn the lowest 24 of `bits` into a number in [0, 1)."""
    return np.float32(np.int32(bits & np.uint64(0xFFFFFF))) * np.float32(2.0**-24)


def draw_seed(random_state: Any) -> int:
    """Return the one seed from which a fit derives all its randomness."""
    try:
        generator = check_random_state(random_state)
    except ValueError as error:
        raise ValueError(
            "random_state must be None, a numpy RandomState or a whole number from 0 to "
            f"2**32 - 1; got {random_state!r}."
        ) from error
    return int(generator.randint(2**62, dtype=np.int64))


def derive_seed(seed: int, *purpose: int | str) -> int:
    """Return a seed of its own for each purpose, such as one tile in one epoch."""
    name = " ".join(map(str, (seed, *purpose)))
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "little") >> 1


def hash_words(words: Iterable[str]) -> np.ndarray:
    """Return 64 bits for each word, the same in every process, unlike Python's ``hash``."""
    encoded = (word.encode("utf-8", "surrogatepass") for word in words)
    return np.frombuffer(b"".join([blake2b(b, digest_size=8).digest() for b in encoded]), "<i8")
