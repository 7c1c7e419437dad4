"""Parameter checks whose errors give the parameter, its value and what is allowed."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np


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
