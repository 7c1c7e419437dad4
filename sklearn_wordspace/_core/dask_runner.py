"""A runner whose handles are Dask tasks. Only Dask input causes this module to be imported."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any
from uuid import uuid4

import dask
import dask.array

from .runner import Handle, Runner, progress

_POLL_SECONDS, _POLLS_TO_WARN, _POLLS_TO_FAIL = 2, 3, 12


def _active_client() -> Any:
    try:
        return sys.modules["distributed"].get_client()
    except KeyError, ValueError:
        return None


def _wait(client: Any, handles: Any) -> None:
    """Wait for the tasks behind `handles`, but not in silence if no worker can run them."""
    distributed, stalled = sys.modules["distributed"], 0
    while True:
        with suppress(TimeoutError):
            distributed.wait(handles, timeout=_POLL_SECONDS)
            return
        workers = list(client.scheduler_info()["workers"].values())
        paused = [worker for worker in workers if worker["status"] == "paused"]
        busy = any(worker["metrics"].get("task_counts", {}).get("executing") for worker in workers)
        stalled = stalled + 1 if not workers or (paused and not busy) else 0
        cause = (
            f"{len(paused)} Dask worker(s) have paused, near their memory_limit of "
            f"{paused[0]['memory_limit'] / 1e6:,.0f} MB. Give each 750 MB or more: the libraries "
            "alone take about 350."
            if paused
            else "The Dask cluster has no worker. Start one, or press Ctrl-C."
        )
        if stalled == _POLLS_TO_WARN:
            warnings.warn(f"Waiting. {cause}", stacklevel=2)
        # Workers may yet arrive from a queue, but memory that none can spill never comes free.
        if stalled >= _POLLS_TO_FAIL and len(paused) == len(client.nthreads()) > 0:
            raise MemoryError(cause)


class DaskRunner(Runner):
    """Runs on the active ``distributed.Client``, or else on Dask's local scheduler.

    Values enter through the task graph and are never scattered, so Dask can compute anything again
    that a lost worker held.
    """

    local = False

    @classmethod
    def on_cluster(cls) -> bool:
        return _active_client() is not None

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

    def run[T](
        self, calls: Iterable[partial[T]], label: str | None = None, pinned: bool = False
    ) -> list[Handle[T]]:
        task, calls, handles = dask.delayed(_call), list(calls), []
        for number, call in enumerate(calls):
            place: Any = nullcontext()
            if pinned and self._workers:
                # Neighbours share a worker, so that what passes to the next call seldom travels.
                worker = self._workers[number * len(self._workers) // len(calls)]
                place = dask.annotate(workers=[worker], allow_other_workers=True)
            key = f"{getattr(call.func, '__name__', 'call').strip('_')}-{uuid4().hex}"
            with place:
                handles.append(task(call.func, *_flatten(call), dask_key_name=key))
        return handles

    def share[T](self, value: T) -> Handle[T]:
        sealed = dask.delayed(_Sealed(value), name=f"shared-{uuid4().hex}")
        with warnings.catch_warnings():
            # Dask advises scattering a large value, but a scattered one is lost with its worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.keep(sealed)

    def split[T](self, handle: Handle[Sequence[T]], length: int) -> list[Handle[T]]:
        return self.run(partial(_item, handle, place) for place in range(length))

    def keep[T](self, handles: T) -> T:
        return dask.persist(handles, optimize_graph=False)[0]

    def fetch[T](self, handles: Sequence[Handle[T]], label: str | None = None) -> list[T]:
        if self.verbose and label:
            kept = progress(label, True, iterable=self.keep(handles))
            return [value for handle in kept for value in self.fetch([handle])]
        if client := _active_client():
            _wait(client, handles := self.keep(handles))
        return list(dask.compute(*handles, optimize_graph=False))

    def stack(self, handles: Sequence[Handle[Any]], heights: Sequence[int], like: Any) -> Any:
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


def _flatten(call: partial[Any]) -> list[Any]:
    """Return the layout of a call's arguments, and then all of them in one row.

    Dask would copy the graph of a handle inside a list or a dict, and compute it again.
    """
    named = [*((None, value) for value in call.args), *call.keywords.items()]
    layout = [(name, len(value) if type(value) is list else None) for name, value in named]
    rows = (value if type(value) is list else [value] for _, value in named)
    return [_Sealed(layout), *chain.from_iterable(rows)]


def _call[T](function: Callable[..., T], *flat: Any) -> T:
    items = (item.value if isinstance(item, _Sealed) else item for item in flat)
    named = [
        (name, next(items) if length is None else list(islice(items, length)))
        for name, length in next(items)
    ]
    keywords = {name: value for name, value in named if name}
    return function(*(value for name, value in named if not name), **keywords)


def _item[T](items: Sequence[T], place: int) -> T:
    return items[place]
