"""Where work on the pieces of a corpus runs: on this process's threads, or on Dask.

Code that uses a runner sees only handles. Locally a handle is the value itself.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, TypeAlias

from tqdm import tqdm

from .threads import thread_map

Handle: TypeAlias = Any


def progress(label: str | None, verbose: bool, **options: Any) -> tqdm:
    """Return a progress bar on standard error that shows only if `verbose`."""
    return tqdm(desc=label, disable=not (verbose and label), **options)


class Runner:
    """Runs each call at once, on threads."""

    #: Whether values stay in this process, where a task may overwrite its inputs.
    local = True

    @property
    def task_bytes(self) -> float:
        """How much memory one call may take."""
        return math.inf

    def __init__(self, n_jobs: int | None = None, verbose: bool = False) -> None:
        self.n_jobs = n_jobs
        self.verbose = bool(verbose)

    def map(
        self,
        function: Callable[..., Any],
        *columns: Iterable[Any],
        label: str | None = None,
        pinned: bool = False,
    ) -> list[Handle]:
        """Call `function` on the first item of every column, then on the second, and so on.

        `label` names a progress bar. Call number n of all `pinned` maps of one length prefers
        the same machine, so that large values stay where they were made.
        """
        calls = list(zip(*columns, strict=False))
        results = thread_map(lambda arguments: function(*arguments), calls, self.n_jobs)
        if not (self.verbose and label):
            return list(results)
        return list(progress(label, True, iterable=results, total=len(calls)))

    def reduce(self, function: Callable[[Any, Any], Any], handles: Sequence[Handle]) -> Handle:
        """Combine neighbours pairwise until one is left, always in the same order."""
        while len(handles) > 1:
            odd = handles[-1:] if len(handles) % 2 else []
            handles = [*self.map(function, handles[::2], handles[1::2]), *odd]
        return handles[0]

    def share(self, value: Any) -> Handle:
        """Return a handle to a value that many calls will read."""
        return value

    def everywhere(self, *values: Any) -> list[Iterable[Handle]]:
        """Return, for each value, a column for `map` that passes it to every call."""
        return [repeat(self.share(value)) for value in values]

    def split(self, handle: Handle, length: int) -> list[Handle]:
        """Return a handle to each item of the sequence behind `handle`."""
        return list(handle)

    def keep(self, handles: Sequence[Handle]) -> list[Handle]:
        """Compute the values once and leave them where they are, for repeated use."""
        return list(handles)

    def fetch(self, handles: Sequence[Handle], label: str | None = None) -> list[Any]:
        """Bring the values into this process."""
        return list(handles)

    def stack(self, handles: Sequence[Handle], heights: Sequence[int], like: Any) -> Any:
        """Return one array from blocks of rows whose other dimensions and dtype are as `like`."""
        (block,) = handles
        return block
