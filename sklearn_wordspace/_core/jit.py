"""The one way in which this package compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba
from numba.extending import is_jitted

from .kernel_cache import KernelCache

# Fast-math stays off: it removes NaN checks. Kernels allocate nothing, so they go without Numba's
# runtime, whose reference counts would otherwise be kept in their inner loops.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_njit: Any = partial(numba.njit, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on first use, release the GIL while it runs, and cache it on disk.

    Kernels run on Python threads rather than with ``parallel=True``, whose threading layers abort
    after a fork or when two fits run at once.
    """
    compiled = _njit(nogil=True)(function)
    if is_jitted(compiled):  # NUMBA_DISABLE_JIT leaves the function as it is.
        with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
            compiled._cache = KernelCache(function)  # type: ignore[attr-defined]
    return compiled


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that kernels call, to be inlined into them."""
    return _njit(no_cpython_wrapper=True, forceinline=True)(function)


def rarely(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that kernels seldom call, and that would only crowd their loops."""
    return _njit(no_cpython_wrapper=True)(function)
