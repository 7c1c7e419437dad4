"""Where work on the pieces of a corpus runs: on this process's threads, or on Dask.

Work is written as calls, ``partial(function, handle, name=value)``. A runner makes them, and gives
back handles to their results, which can be the arguments of further calls.
"""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import call
from typing import Annotated, Any

import numpy as np
from tqdm import tqdm

from .extras import import_extra
from .threads import thread_map

#: A value that may live elsewhere, so that only calls and `Runner.fetch` may look at it. Locally it
#: is the value itself, and it has the value's type, so that the arguments of calls are checked.
type Handle[T] = Annotated[T, "handle"]


class _Bar(tqdm):
    """tqdm's own lock is shared between processes, and starts another one to look after it."""

    _lock = threading.RLock()


def progress(label: str | None, verbose: bool, **options: Any) -> tqdm:
    """Return a progress bar on standard error that shows only if `verbose`."""
    return _Bar(desc=label, disable=not (verbose and label), **options)


class Runner:
    """Makes each call at once, on threads."""

    #: Whether values stay in this process, where a task may overwrite its inputs.
    local = True

    @classmethod
    def on_cluster(cls) -> bool:
        """Tell whether kept values live on workers, and so last no longer than their handles."""
        return False

    @property
    def task_bytes(self) -> float:
        """How much memory one call may take."""
        return math.inf

    def __init__(self, n_jobs: int | None = None, verbose: bool = False) -> None:
        self.n_jobs = n_jobs
        self.verbose = bool(verbose)

    def run[T](
        self, calls: Iterable[partial[T]], label: str | None = None, pinned: bool = False
    ) -> list[Handle[T]]:
        """Make the calls, whose arguments may be handles or lists of handles.

        `label` names a progress bar. Call number n of all `pinned` runs of one length prefers
        the same machine, so that large values stay where they were made.
        """
        calls = list(calls)
        results: Iterable[T] = thread_map(call, calls, self.n_jobs)
        if self.verbose and label:
            results = progress(label, True, iterable=results, total=len(calls))
        return list(results)

    def reduce[T](self, function: Callable[[T, T], T], handles: Sequence[Handle[T]]) -> Handle[T]:
        """Combine neighbours pairwise until one is left, always in the same order."""
        while len(handles) > 1:
            odd = handles[-1:] if len(handles) % 2 else []
            pairs = zip(handles[::2], handles[1::2], strict=False)
            handles = [*self.run(partial(function, *pair) for pair in pairs), *odd]
        return handles[0]

    def share[T](self, value: T) -> Handle[T]:
        """Return a handle to a value that many calls will read."""
        return value

    def split[T](self, handle: Handle[Sequence[T]], length: int) -> list[Handle[T]]:
        """Return a handle to each item of the sequence behind `handle`."""
        return list(handle)

    def fields[Fields: tuple](self, handle: Handle[Fields], kind: type[Fields]) -> Fields:
        """Return a named tuple of handles, one for each field of the one behind `handle`."""
        return kind(*self.split(handle, len(kind._fields)))  # type: ignore[attr-defined]

    def keep[T](self, handles: T) -> T:
        """Compute the handles in nested lists and tuples together, and leave them where they are.

        They can then be used repeatedly, and what they were computed from is let go.
        """
        return handles

    def fetch[T](self, handles: Sequence[Handle[T]], label: str | None = None) -> list[T]:
        """Bring the values into this process."""
        return list(handles)

    def stack(self, handles: Sequence[Handle[Any]], heights: Sequence[int], like: Any) -> Any:
        """Return one array from blocks of rows whose other dimensions and dtype are as `like`."""
        return handles[0] if len(handles) == 1 else np.concatenate(handles)


class Pieces:
    """Rows in consecutive pieces, wherever they live."""

    handles: Sequence[Handle[Any]]
    heights: Sequence[int]
    runner: Callable[..., Runner]

    def __len__(self) -> int:
        return sum(self.heights)

    def cut(self, rows: np.ndarray) -> list[np.ndarray]:
        """Return each piece's part of an array that has all the rows."""
        return np.split(rows, np.cumsum(self.heights)[:-1])

    def run[T](self, call: partial[T], rows: np.ndarray | None = None) -> list[Handle[T]]:
        """Make `call` on each piece where it lives.

        Its positional arguments are the piece, and then its part of `rows`, if there are any.
        """
        runner = self.runner()
        shared = {name: runner.share(value) for name, value in call.keywords.items()}
        columns = [] if rows is None else [self.cut(rows)]
        each = zip(self.handles, *columns, strict=True)
        return runner.run(partial(call.func, *arguments, **shared) for arguments in each)

    def total[T](
        self, call: partial[T], add: Callable[[T, T], T], rows: np.ndarray | None = None
    ) -> T:
        """Return the results of `call`, added up over the pieces."""
        runner = self.runner()
        return runner.fetch([runner.reduce(add, self.run(call, rows))])[0]

    def gather[T](self, call: partial[T], rows: np.ndarray | None = None) -> list[T]:
        """Return what `call` gives for each piece, in this process."""
        return self.runner().fetch(self.run(call, rows))

    def stack(
        self, call: partial[np.ndarray], like: np.ndarray, rows: np.ndarray | None = None
    ) -> Any:
        """Return the rows that `call` gives for the pieces, as one NumPy or Dask array."""
        return self.runner().stack(self.run(call, rows), self.heights, like)


def is_dask(X: Any) -> bool:
    """Tell a Dask collection without importing Dask."""
    return hasattr(X, "__dask_graph__")


def dask_runner(verbose: bool = False) -> Runner:
    """Return a runner for Dask collections."""
    return import_extra(f"{__package__}.dask_runner", "dask").DaskRunner(verbose=verbose)
