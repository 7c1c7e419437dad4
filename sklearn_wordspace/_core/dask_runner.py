"""A runner whose handles are Dask tasks. Only Dask input causes this module to be imported."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import cached_property
from operator import getitem
from typing import Any

import dask
import dask.array
from dask.delayed import Delayed

from .runner import Handle, Runner, progress


def _active_client() -> Any:
    try:
        return sys.modules["distributed"].get_client()
    except (KeyError, ValueError):
        return None


class DaskRunner(Runner):
    """Runs on the active ``distributed.Client``, or else on Dask's local scheduler.

    Values enter through the task graph and are never scattered, so Dask can compute anything again
    that a lost worker held.
    """

    local = False

    @cached_property
    def _workers(self) -> list[str]:
        client = _active_client()
        return sorted(client.nthreads()) if client else []

    def map(
        self,
        function: Callable[..., Any],
        *columns: Iterable[Any],
        label: str | None = None,
        pinned: bool = False,
    ) -> list[Handle]:
        task, handles = dask.delayed(function, pure=False), []
        for number, arguments in enumerate(zip(*columns, strict=False)):
            place: Any = nullcontext()
            if pinned and self._workers:
                worker = self._workers[number % len(self._workers)]
                place = dask.annotate(workers=[worker], allow_other_workers=True)
            with place:
                handles.append(task(*arguments))
        return handles

    def share(self, value: Any) -> Handle:
        if isinstance(value, Delayed):
            return value
        return dask.delayed(_Sealed(value).open, pure=False)()

    def split(self, handle: Handle, length: int) -> list[Handle]:
        return self.map(getitem, [handle] * length, range(length))

    def keep(self, handles: Sequence[Handle]) -> list[Handle]:
        return list(dask.persist(*handles, optimize_graph=False))

    def fetch(self, handles: Sequence[Handle], label: str | None = None) -> list[Any]:
        if self.verbose and label:
            kept = progress(label, True, iterable=self.keep(handles))
            return [value for handle in kept for value in self.fetch([handle])]
        return list(dask.compute(*handles, optimize_graph=False))

    def stack(self, handles: Sequence[Handle], heights: Sequence[int], like: Any) -> Any:
        blocks = [
            dask.array.from_delayed(handle, (height, *like.shape[1:]), like.dtype, meta=like)
            for handle, height in zip(handles, heights, strict=True)
        ]
        # scikit-learn refuses an empty batch, so empty partitions leave no chunk.
        return dask.array.concatenate([block for block in blocks if len(block)] or blocks[:1])


class _Sealed:
    """Keeps Dask from searching a large dict or tuple for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> Any:
        return self.value
