"""The one way in which this package compiles a function."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on first use, release the GIL while it runs, and cache it on disk.

    Kernels run on Python threads rather than with ``parallel=True``, whose threading layers abort
    after a fork or when two fits run at once. Fast-math stays off: it removes NaN checks.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return compiled
    return compiled


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a small helper into the kernels that call it."""
    return numba.njit(inline="always", error_model="numpy")(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper once for all the kernels that call it, and leave inlining to LLVM."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return numba.njit(error_model="numpy", **options)(function)
