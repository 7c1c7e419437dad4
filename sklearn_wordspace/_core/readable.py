"""Showing users' text, which may hold anything, as one harmless line."""

import re
import unicodedata
from collections.abc import Sequence

# Controls, line separators, surrogates, noncharacters that XML forbids, and the marks that reorder
# a line. Joiners are not here, because Persian and the Indic scripts are spelled with them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """Spell out the characters that a terminal would obey rather than show."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def listing(names: Sequence[str], most: int = 40) -> str:
    """Return users' names for things, in quotes."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"'{excerpt(name, 60)}'" for name in names[:most]) + more


def percent(share: float) -> str:
    """Return a share with the digits that matter."""
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.995 <= share < 1 else f"{share:.0%}"


def with_lines(text: str, length: int) -> str:
    """Return the first `length` characters of `text` for a page, with its line breaks."""
    if text.isprintable():
        return text[:length].strip() + "…" * (len(text) > length)
    lines = (flowing(line, length) for line in text[:length].splitlines())
    return "\n".join(filter(None, lines)) + "…" * (len(text) > length)


def flowing(text: str, length: int) -> str:
    """Return the first `length` characters of `text` for a page, which has no use for controls."""
    line = " ".join(text[:length].split())
    return (line if line.isprintable() else _UNSAFE.sub("", line)) + "…" * (len(text) > length)


def excerpt(text: str, width: int) -> str:
    """Return the start of `text` as one printable line of at most `width` terminal columns."""
    line = printable(" ".join(text.split(maxsplit=width)[:width])[: 4 * width])
    used = fitting = 0
    for character in line:
        if not unicodedata.combining(character):
            used += 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if used > width:
            return line[:fitting].rstrip() + "..."
        fitting += used <= width - 3
    return line
