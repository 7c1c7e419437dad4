"""Parameter checks whose errors give the parameter, its value and what is allowed."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

#: Far above any useful length of a vector. It makes a slip, or a false header, a quick error.
MAX_COMPONENTS = 65_536


class ParameterError(ValueError, TypeError):
    """A parameter of the wrong type or value; either kind of ``except`` catches it."""


def refuse(name: str, value: Any, allowed: str, others: Collection[Any] = ()) -> ParameterError:
    """Return the error for a parameter that is not one of `allowed` and `others`."""
    choices = " or ".join(filter(None, [allowed, *map(repr, others)]))
    return ParameterError(f"{name} must be {choices}; got {value!r}.")


def _is_option(value: Any, options: Collection[Any]) -> bool:
    plain = value.item() if isinstance(value, np.generic) else value
    return any(type(plain) is type(option) and plain == option for option in options)


def check_option(name: str, value: Any, options: Collection[Any]) -> None:
    """Require one of `options`."""
    if not _is_option(value, options):
        raise refuse(name, value, "", options)


def check_flag(name: str, value: Any) -> None:
    """Require True or False."""
    check_option(name, value, (True, False))


def check_integer(
    name: str, value: Any, low: int, high: float = math.inf, others: Collection[Any] = ()
) -> None:
    """Require a whole number from `low` to `high`, or one of `others`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and low <= int(value) <= high) and not _is_option(value, others):
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise refuse(name, value, f"a whole number {span}", others)


def check_number(
    name: str,
    value: Any,
    high: float = math.inf,
    *,
    zero: bool = False,
    others: Collection[Any] = (),
) -> None:
    """Require a finite positive number up to `high`, 0 if `zero` allows it, or one of `others`."""
    real = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    valid = real and (0 < float(value) <= high or (zero and value == 0))
    if not valid and not _is_option(value, others):
        span = "of at least 0" if zero else "above 0"
        span += "" if high == math.inf else f" and at most {high:g}"
        raise refuse(name, value, f"a finite number {span}", others)


def check_running(n_jobs: Any, verbose: Any) -> None:
    """Check the two parameters that say how an estimator runs."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise refuse("n_jobs", n_jobs, "a whole number other than 0", [None])
    check_integer("verbose", verbose, 0, others=(True, False))


def check_words(name: str, words: Any) -> tuple[str, ...]:
    """Require distinct strings in a definite order, and return them as plain ones."""
    if isinstance(words, set | frozenset):
        raise ParameterError(f"{name} must be in order, but a set has none. Pass a list.")
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise ParameterError(f"{name} must be a list of words; got {words!r:.60}.")
    words = tuple(words)
    if set(map(type, words)) - {str}:
        for place, word in enumerate(words):
            if not isinstance(word, str):
                raise ParameterError(
                    f"{name}[{place}] is {word!r:.60}, not a string. Convert it with str()."
                )
        words = tuple(map(str.__str__, words))
    if len(set(words)) < len(words):
        repeated = Counter(words).most_common(1)[0][0]
        raise ParameterError(f"{name} must be distinct, but holds {repeated!r} more than once.")
    return words
