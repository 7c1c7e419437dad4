"""What the commands say on standard error."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from .._core.readable import excerpt, printable

_MOST_LISTED = 40


def tell(message: str, kind: str = "note") -> None:
    """Say something in one line."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"wordspace: {kind}: {printable(' '.join(message.split()))}", file=sys.stderr)


def listing(names: Sequence[str]) -> str:
    """Return users' names for things, in quotes."""
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(f"'{excerpt(name, 60)}'" for name in names[:_MOST_LISTED]) + more


def on_terminal() -> bool:
    """Tell whether someone is there to see progress bars."""
    return sys.stderr is not None and sys.stderr.isatty()
