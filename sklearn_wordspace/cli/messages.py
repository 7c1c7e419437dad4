"""What the commands say on standard error."""

import logging
import sys
from contextlib import suppress

lazy from ..tables import printable


def tell(message: str, kind: str = "note") -> None:
    """Say something in one line."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"wordspace: {kind}: {printable(' '.join(message.split()))}", file=sys.stderr)


class Notes(logging.Handler):
    """Prints the notes that the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        if on_terminal() or not getattr(record, "is_progress", False):
            tell(record.getMessage())


def on_terminal() -> bool:
    """Tell whether someone is there to see progress bars."""
    return sys.stderr is not None and sys.stderr.isatty()
