import sys

import numpy as np
import psutil
import pytest

from sklearn_wordspace._core import memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/a/b", "a/memory.max"), ("4:memory:/a/b", "memory/a/memory.limit_in_bytes")],
)
def test_an_outer_groups_limit_counts_and_mapped_files_do_not(monkeypatch, tmp_path, line, file):
    used = psutil.Process().memory_info()
    (limit := tmp_path / file).with_name("b").mkdir(parents=True)
    limit.write_text(f"{used.rss - used.shared + 100_000_000}\n")
    (limit.with_name("b") / limit.name).write_text("max\n")
    (tmp_path / "cgroup").write_text(f"2:cpu:/c\n{line}\n")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    mapped = np.memmap(tmp_path / "large", np.uint8, "w+", shape=150_000_000)
    assert not mapped.any()
    assert memory.available_bytes() == pytest.approx(1e8, rel=0.3)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("0::/a", ["a/memory.max", "memory.current", ""]),
        ("4:memory:/a", ["memory/a/memory.limit_in_bytes", "memory.usage_in_bytes", "total_"]),
    ],
)
def test_other_processes_count_and_cached_files_do_not(monkeypatch, tmp_path, line, names):
    (limit := tmp_path / names[0]).parent.mkdir(parents=True)
    limit.write_text(f"{10**12}\n")
    limit.with_name(names[1]).write_text(f"{10**12 - 1000}\n")
    limit.with_name("memory.stat").write_text(
        f"{names[2]}active_file 200\n{names[2]}inactive_file 30\n"
    )
    (tmp_path / "cgroup").write_text(f"{line}\n")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    assert memory.available_bytes() == 1230
