"""The entry point: it runs a command, and turns any failure into one line and an exit code."""

import io
import os
import sys
import warnings
from argparse import ArgumentError
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .._core.readable import printable


def main(argv: Sequence[str] | None = None) -> int:
    """Run the ``wordspace`` command with `argv`, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            # Imported here, so that Ctrl-C during the slow imports is handled like any other.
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


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"Out of memory. {str(error) or 'Use less text, or raise --min-count.'}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, KeyError) and error.args:
        return str(error.args[0])
    expected = isinstance(error, ValueError | OSError | RuntimeError)
    return str(error) if expected else f"{type(error).__name__}: {error}"


def _fail(message: str, code: int) -> int:
    _report("error", message)
    try:
        print(end="", flush=True)
    except OSError:
        # Python flushes once more on its way out, and would print a report of that failure.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
    return code


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    _report("warning", str(message))


def _report(kind: str, message: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"wordspace: {kind}: {printable(' '.join(message.split()))}", file=sys.stderr)
