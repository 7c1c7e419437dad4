"""Running kernels on threads, so that results never depend on how many there are."""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import wait as wait_for
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from itertools import chain, islice
from multiprocessing import parent_process

import joblib
import psutil
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

_cpu_count = cache(joblib.cpu_count)


def thread_count(n_jobs: int | None) -> int:
    """Resolve `n_jobs`: None is what joblib was told, or else every core; -2 is all but one."""
    n_jobs = n_jobs or get_active_backend()[1]
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    # joblib and Dask tell each worker process its share of the cores through this variable.
    share = _environment().get("OMP_NUM_THREADS", "")
    cores = min(_cpu_count(), int(share)) if share.isdecimal() else _cpu_count()
    return max(1, cores + 1 + (n_jobs or -1))


def _environment() -> Mapping[str, str]:
    """Return the environment, without what a Dask cluster set in its parent for its workers."""
    started_workers = "distributed" in sys.modules and "MALLOC_TRIM_THRESHOLD_" in os.environ
    return _first_environment() if started_workers and not parent_process() else os.environ


@cache
def _first_environment() -> dict[str, str]:
    return psutil.Process().environ()


@cache
def _helpers(count: int, process: int) -> ThreadPoolExecutor:
    """Return a pool for this process. Starting threads takes longer than many a task."""
    return ThreadPoolExecutor(count, "wordspace")


def thread_map[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None = None,
    at_once: float = math.inf,
) -> Iterator[Result]:
    """Yield ``function(item)`` in order, reading `items` only a little ahead of the results.

    The calling thread takes on whatever no helper has started, so calls may nest, and never wait
    for another thread's work. Keep each call of `function` short: Ctrl-C waits for those running.
    An item starts only after all that came `at_once` or more places before it have ended.
    """
    items = iter(items)
    head = list(islice(items, 2))
    threads = thread_count(n_jobs) if len(head) > 1 else 1
    items = chain(head, items)
    if threads == 1:
        yield from map(function, items)
        return
    pool = _helpers(threads - 1, os.getpid())
    pending: deque[tuple[Future[Result], Item]] = deque()

    def next_result() -> Result:
        for place in range(len(pending)):
            if pending[0][0].done():
                break
            future, item = pending[place]
            if future.cancel():
                result = function(item)
                pending[place] = (Future(), item)
                pending[place][0].set_result(result)
        result = pending[0][0].result()
        pending.popleft()
        return result

    def offered(item: Item) -> Future[Result]:
        try:
            return pool.submit(function, item)
        except RuntimeError:  # The main thread has ended, so this one does all the work.
            return Future()

    try:
        for item in items:
            pending.append((offered(item), item))
            if len(pending) >= min(2 * threads + 1, at_once):
                yield next_result()
        while pending:
            yield next_result()
    finally:
        wait_for([future for future, _ in pending if not future.cancel()])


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
