"""How much more memory this process can take before the system stops it."""

import math
import os
import re
import sys
from pathlib import Path


def _number(path: str, pattern: str = r"^(\d+)") -> float:
    """Return the number that `pattern` finds in a system file, or NaN if there is none."""
    try:
        found = re.search(pattern, Path(path).read_text(), re.MULTILINE)
    except OSError:
        return math.nan
    return float(found[1]) if found else math.nan


def available_bytes() -> float:
    """Return the least room that the machine, a container and ``ulimit -v`` leave."""
    if sys.platform == "win32":  # An allocation that cannot be met raises there; nothing is killed.
        return math.inf
    resident, mapped = (
        1024 * _number("/proc/self/status", rf"^{field}:\s+(\d+)") for field in ("VmRSS", "VmSize")
    )
    rooms = [
        os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        1024 * _number("/proc/meminfo", r"^MemAvailable:\s+(\d+)"),
        _number("/sys/fs/cgroup/memory.max") - resident,
        _number("/sys/fs/cgroup/memory/memory.limit_in_bytes") - resident,
        _number("/proc/self/limits", r"^Max address space\s+(\d+)") - mapped,
    ]
    return min(room for room in rooms if not math.isnan(room))


def require_memory(needed: float, what: str, fix: str) -> None:
    """Refuse a job that needs more bytes than there are, before it starts."""
    if needed > (room := available_bytes()):
        raise MemoryError(
            f"{what} would take about {needed / 1e9:.1f} GB, but {room / 1e9:.1f} GB are "
            f"available. {fix}"
        )
