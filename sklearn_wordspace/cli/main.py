"""The entry point: it runs a command, and turns any failure into one line and an exit code."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
import threading
import warnings
from argparse import ArgumentError
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .messages import Notes, tell


def main(argv: Sequence[str] | None = None) -> int:
    """Run the ``wordspace`` command with `argv`, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _stopping_at_once(), _printing_notes(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            # Imported here, so that Ctrl-C during the slow imports is handled like any other.
            with _lasting(argv is None):
                from .arguments import make_parser

            args = make_parser().parse_args(argv)
            args.run(args)
        print(end="", flush=True)
    except ArgumentError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    except BrokenPipeError:
        return _fail("The output was closed before all of it was written.", 141)
    except Exception as error:
        return _fail(_explain(error), 1)
    return 0


@contextmanager
def _printing_notes() -> Iterator[None]:
    logger = logging.getLogger("sklearn_wordspace")
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(notes := Notes())
    try:
        yield
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)


@contextmanager
def _lasting(own_process: bool) -> Iterator[None]:
    """Keep the garbage collector off what is made inside, which lasts as long as the process."""
    if own_process:
        gc.disable()
        atexit.register(gc.freeze)
    yield
    if own_process:
        gc.freeze()
        gc.enable()


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """End the process from the handler of a signal.

    An exception would not do: raised inside one of the compiler's callbacks, it is printed and
    ignored.
    """

    def stop(number: int, frame: Any) -> None:
        try:
            # Before the tables are loaded, there is no file to remove.
            getattr(sys.modules.get("sklearn_wordspace.tables"), "discard_drafts", int)()
            # Not through sys.stderr, which the interrupted code may be using.
            os.write(2, b"wordspace: error: Interrupted.\n")
        finally:
            os._exit(128 + number)

    names = ("SIGINT", "SIGTERM", "SIGHUP") * (
        threading.current_thread() is threading.main_thread()
    )
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"Out of memory. {str(error) or 'Use less text, or raise --min-count.'}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    expected = isinstance(error, ValueError | OSError | RuntimeError | ImportError | KeyError)
    return str(error) if expected else f"{type(error).__name__}: {error}"


def _fail(message: str, code: int) -> int:
    tell(message, "error")
    try:
        print(end="", flush=True)
    except OSError:
        # Python flushes once more on its way out, and would print a report of that failure.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
    return code


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    tell(str(message), "warning")
