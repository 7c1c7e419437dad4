"""A runner whose handles are Dask tasks. Only Dask input causes this module to be imported."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import cached_property
from operator import getitem
from typing import Any
from uuid import uuid4

import dask
import dask.array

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

    @cached_property
    def task_bytes(self) -> float:
        client = _active_client()
        workers = client.scheduler_info()["workers"].values() if client else ()
        # A worker pauses at 80% of its limit and is killed at 95%, so its running tasks get 15%.
        limits = ((worker["memory_limit"] or math.inf) / worker["nthreads"] for worker in workers)
        return 0.15 * min(limits, default=math.inf)

    def map(
        self,
        function: Callable[..., Any],
        *columns: Iterable[Any],
        label: str | None = None,
        pinned: bool = False,
    ) -> list[Handle]:
        task, calls, handles = dask.delayed(_call), list(zip(*columns, strict=False)), []
        for number, arguments in enumerate(calls):
            place: Any = nullcontext()
            if pinned and self._workers:
                # Neighbours share a worker, so that what passes to the next call seldom travels.
                worker = self._workers[number * len(self._workers) // len(calls)]
                place = dask.annotate(workers=[worker], allow_other_workers=True)
            key = f"{function.__name__.strip('_')}-{uuid4().hex}"
            with place:
                handles.append(task(function, *arguments, dask_key_name=key))
        return handles

    def share(self, value: Any) -> Handle:
        sealed = dask.delayed(_Sealed(value), name=f"shared-{uuid4().hex}")
        with warnings.catch_warnings():
            # Dask advises scattering a large value, but a scattered one is lost with its worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.keep([sealed])[0]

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
    """Keeps Dask from walking through a large dict item by item, whenever it moves it."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*(item.value if isinstance(item, _Sealed) else item for item in arguments))
