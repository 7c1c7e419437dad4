"""How much more memory this process can take before the system stops it."""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_CONTROL_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
#: The folder, the files with the limit and the usage, and what starts the keys in memory.stat.
_VERSION_1 = ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")
_VERSION_2 = ("", "memory.max", "memory.current", "")
#: Finding out how much room there is takes longer than a job of so few bytes.
_TRIFLE = 1e7


def _container_rooms(own: int) -> Iterator[int]:
    """Yield the room in this process's control group and those above it, which psutil omits.

    Each holds at least the process's `own` bytes.
    """
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if controllers and "memory" not in controllers.split(","):
            continue
        group = PurePosixPath(name.lstrip("/"))
        root, limit, usage, prefix = _VERSION_1 if controllers else _VERSION_2
        for folder in (_CONTROL_GROUPS / root / one for one in (group, *group.parents)):
            with suppress(OSError, ValueError):  # It is out of sight, or says "max".
                yield int((folder / limit).read_text()) - max(own, _held(folder, usage, prefix))


def _held(folder: Path, usage: str, prefix: str) -> int:
    """Return what all the processes of a group hold, less the cached files that it can drop."""
    held = 0
    with suppress(OSError, ValueError):
        held = int((folder / usage).read_text())
        stats = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        held -= sum(int(stats.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
    return held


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
    rooms = list(_container_rooms(used.rss - used.shared))
    rooms += [address_space - used.vms] * (address_space != psutil.RLIM_INFINITY)
    return max(0, min([psutil.virtual_memory().available, *rooms]))


def require_memory(needed: float, what: str, fix: str) -> None:
    """Refuse a job that needs more bytes than there are, before it starts."""
    if needed > _TRIFLE and needed > (room := available_bytes()):
        raise MemoryError(
            f"{what} would take about {needed / 1e9:.1f} GB, but {room / 1e9:.1f} GB are "
            f"available. {fix}"
        )
