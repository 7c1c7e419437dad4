"""The cache of compiled kernels, tried on a copy of the package in new processes."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sklearn_wordspace
from tests.samples import run_python

PROBE = """
from ._core.jit import kernel
from ._core.random import below

@kernel
def draw(limits):
    return below(2**63 + 1, len(limits))
"""
FULL_DISK = """
from numba.core.caching import IndexDataCacheFile
def fail(*arguments):
    raise OSError(28, "No space left on device")
IndexDataCacheFile._save_data = fail
"""


@pytest.fixture
def package(tmp_path):
    package, source = tmp_path / "sklearn_wordspace", Path(sklearn_wordspace.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "probe.py").write_text(PROBE)
    return package


def draw(package, width=8, first="", **environment):
    """Return half of `width`, and whether the kernel came from the cache."""
    code = (
        f"import sys; sys.path.insert(0, {str(package.parent)!r})\n{first}\n"
        "from sklearn_wordspace.probe import draw\n"
        f"print(draw((0,) * {width}), len(draw.stats.cache_hits))"
    )
    environment = {"NUMBA_CACHE_DIR": str(package.parent / "cache")} | environment
    return tuple(map(int, run_python(code, **environment).split()))


def test_a_change_in_another_file_compiles_again_even_after_a_failed_save(package):
    assert [draw(package), draw(package)] == [(4, 0), (4, 1)]
    helpers = package / "_core" / "random.py"
    helpers.write_text(helpers.read_text("utf-8").replace("(limit)", "(10 * limit)"), "utf-8")
    assert [draw(package, first=FULL_DISK), draw(package)] == [(40, 0), (40, 0)]


def test_an_emptied_file_is_compiled_and_saved_again(package):
    draw(package)
    for suffix in ("nbi", "nbc"):
        (file,) = package.parent.rglob(f"*.{suffix}")
        file.write_bytes(b"")
        assert draw(package) == (4, 0)
    assert draw(package) == (4, 1)


def test_two_processes_that_save_two_widths_share_no_file(package):
    with ThreadPoolExecutor(2) as pool:
        for cached in (0, 1):
            assert list(pool.map(draw, [package] * 2, [2, 6])) == [(1, cached), (3, cached)]
    assert len(list(package.parent.rglob("*.nbi"))) == 2


def test_it_runs_where_no_cache_can_be_written(package):
    # Files in the place of the folders stop root too, which permissions would not.
    for module in package.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    blocked = str(package / "__pycache__" / "home")
    assert draw(package, HOME=blocked, XDG_CACHE_HOME=blocked, NUMBA_CACHE_DIR=blocked) == (4, 0)


def test_everything_imports_without_the_compiler():
    code = "from sklearn_wordspace import *; print(GloVeEmbedder(3))"
    assert run_python(code, NUMBA_DISABLE_JIT="1").strip() == "GloVeEmbedder(n_components=3)"


def test_someone_at_a_terminal_is_told_of_compiling_the_first_time(package):
    first = (
        "import logging; from sklearn_wordspace.cli import messages\n"
        "messages.on_terminal, messages.tell = lambda: True, print\n"
        "logging.basicConfig(level='INFO', handlers=[messages.Notes()])\n"
    )
    code = (
        f"import sys; sys.path.insert(0, {str(package.parent)!r})\n{first}"
        "import numpy; from sklearn_wordspace.probe import draw\n"
        "draw(numpy.ones(2)), draw(numpy.ones(2, int))"
    )
    assert [run_python(code).count("Compiling") for _ in range(2)] == [1, 0]
