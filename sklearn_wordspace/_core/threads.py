"""Running kernels on threads, so that results never depend on how many there are."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from itertools import chain, islice
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_cpu_count = cache(joblib.cpu_count)


def thread_count(n_jobs: int | None) -> int:
    """Resolve `n_jobs`: None is every core that this process may use, -2 all but one of them."""
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    # joblib and Dask tell each worker process its share of the cores through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(_cpu_count(), int(share)) if share.isdecimal() else _cpu_count()
    return max(1, cores + 1 + (n_jobs or -1))


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> Iterator[Result]:
    """Yield ``function(item)`` in order, reading `items` only a little ahead of the results.

    The pool lives for one call, which keeps it safe across a fork. Keep each call of `function`
    short: Ctrl-C waits for those that are running.
    """
    items = iter(items)
    head = list(islice(items, 2))
    threads = thread_count(n_jobs) if len(head) > 1 else 1
    items = chain(head, items)
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def spans(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@cache
def _blas() -> ThreadpoolController:
    import_module("scipy.linalg")  # It brings a BLAS of its own, and only loaded ones are found.
    return ThreadpoolController()


# By process id, because a child must not wait for a lock that was held when it was forked.
_blas_locks: dict[int, threading.RLock] = {}


@contextmanager
def serial_blas(wait: bool = True) -> Iterator[None]:
    """Hold BLAS to one thread, since its rounding depends on how it splits the work.

    The limit belongs to the process, and only the thread that set it can lift it, so threads take
    turns. Work whose last bits do not matter need not `wait`: it runs under the holder's limit.
    """
    lock = _blas_locks.setdefault(os.getpid(), threading.RLock())
    with ExitStack() as stack:
        if lock.acquire(blocking=wait):
            stack.callback(lock.release)
            stack.enter_context(_blas().limit(limits=1, user_api="blas"))
        yield
