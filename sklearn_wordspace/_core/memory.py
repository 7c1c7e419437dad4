"""How much more memory this process can take before the system stops it."""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_CONTROL_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
#: Finding out how much room there is takes longer than a job of so few bytes.
_TRIFLE = 1e7


def _container_limits() -> Iterator[int]:
    """Yield the limits of this process's control group and those above it, which psutil omits."""
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if controllers and "memory" not in controllers.split(","):
            continue
        group = PurePosixPath(name.lstrip("/"))
        root, file = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # It is out of sight, or says "max".
                yield int((_CONTROL_GROUPS / root / folder / file).read_text())


def available_bytes() -> float:
    """Return the least room that the machine, a container and ``ulimit -v`` leave."""
    if sys.platform == "win32":  # An allocation that cannot be met raises there; nothing is killed.
        return math.inf
    if sys.platform != "linux":  # macOS compresses and swaps whatever else is in memory.
        return psutil.virtual_memory().total
    used, (address_space, _) = (
        (process := psutil.Process()).memory_info(),
        process.rlimit(psutil.RLIMIT_AS),
    )
    # The pages of mapped files are given back when memory runs short.
    rooms = [limit - (used.rss - used.shared) for limit in _container_limits()]
    rooms += [address_space - used.vms] * (address_space != psutil.RLIM_INFINITY)
    return max(0, min([psutil.virtual_memory().available, *rooms]))


def require_memory(needed: float, what: str, fix: str) -> None:
    """Refuse a job that needs more bytes than there are, before it starts."""
    if needed > _TRIFLE and needed > (room := available_bytes()):
        raise MemoryError(
            f"{what} would take about {needed / 1e9:.1f} GB, but {room / 1e9:.1f} GB are "
            f"available. {fix}"
        )
