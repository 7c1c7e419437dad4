"""Compiled kernels on disk: never stale, and never a reason for a fit to fail."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from numba.core import config
from numba.core.caching import FunctionCache, IndexDataCacheFile

from .. import __version__


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


#: Numba watches only a kernel's own file, but inlines helpers and constants from any other.
_SOURCE = __version__ + _digest(
    b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("[!.]*.py"))))
)


@cache
def _say_once() -> None:
    message = "Compiling for this machine. That takes some seconds, and only on first use."
    logging.getLogger(__name__).info(message, extra={"is_progress": True})


class KernelCache(FunctionCache):
    """Numba's cache, for which a damaged entry is a missing one and a failed save is no error."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(self.cache_path, self._impl.filename_base)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        compiled = None
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            compiled = super().load_overload(signature, target_context)
        if compiled is None:
            _say_once()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _Entries:
    """An index of its own for each signature.

    In a shared index, two processes can each take the next number for a different signature.
    """

    def __init__(self, folder: str, kernel: str) -> None:
        self.folder, self.kernel = folder, kernel

    def _index(self, key: Any) -> IndexDataCacheFile:
        name = _digest(repr((key, config.BOUNDSCHECK)).encode())  # type: ignore[attr-defined]
        return IndexDataCacheFile(self.folder, f"{self.kernel}.{name}", _SOURCE)

    def load(self, key: Any) -> Any:
        # The index is written first, so after a failed save it leads to the code of older source.
        source, compiled = self._index(key).load(key) or (None, None)
        return compiled if source == _SOURCE else None

    def save(self, key: Any, compiled: Any) -> None:
        index = self._index(key)
        index.flush()
        index.save(key, (_SOURCE, compiled))
