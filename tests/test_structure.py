"""Imports point one way, and optional packages stay optional."""

import ast
import os
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest

import sklearn_wordspace
from sklearn_wordspace import tables
from sklearn_wordspace._core.extras import import_extra
from sklearn_wordspace.text.stream import TokenStream
from tests.samples import run_python

LAYERS = [
    "_core",
    "text",
    "vectors",
    "documents",
    "embedders",
    "tables",
    "topics",
    "display",
    "cli",
]
PACKAGE = Path(sklearn_wordspace.__file__).parent


def imports(module):
    """Yield the full name of each thing of the package that a module imports, in any way."""
    package = ".".join(module.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(module.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = "." * node.level + (node.module or "") if hasattr(node, "level") else ""
            start = f"{resolve_name(base, package)}." if base else ""
            names = (start + alias.name for alias in node.names)
            yield from (name.split(".")[1:] for name in names if name.startswith(PACKAGE.name))


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_a_layer_imports_only_earlier_ones(layer):
    modules = list((PACKAGE / layer).rglob("*.py"))
    assert modules
    for module in modules:
        allowed = {"__version__", *LAYERS[: LAYERS.index(layer) + 1]}
        assert {name[0] for name in imports(module)} <= allowed, module


def test_the_command_line_calls_only_public_names():
    public = {*sklearn_wordspace.__all__, "datasets.load_docstrings"}
    public |= {f"tables.{name}" for name in tables.__all__}
    for module in (PACKAGE / "cli").glob("*.py"):
        assert {".".join(name) for name in imports(module) if name[0] != "cli"} <= public


def test_imports_go_in_no_circle():
    def module_of(name):
        paths = (
            PACKAGE.joinpath(*name[:end]).with_suffix(".py") for end in (None, -1) if name[:end]
        )
        return next((path for path in paths if path.exists()), None)

    graph = {path: set(map(module_of, imports(path))) for path in PACKAGE.rglob("*.py")}
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)


def test_no_extra_is_imported_until_it_is_used():
    unwanted = {"dask", "distributed", "matplotlib", "gensim", "sklearn.manifold"}
    code = (
        "import sys; from sklearn_wordspace import *; GloVeEmbedder(2).fit(['a b']);"
        f"print('sklearn_wordspace.display.maps' in sys.modules, {unwanted} & set(sys.modules))"
    )
    assert run_python(code).strip() == "True set()"


def test_a_missing_extra_is_named():
    with pytest.raises(ImportError, match='"plot" extra'):
        import_extra("not_installed", "plot")


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="bounds checks are off")
def test_bounds_checks_reach_the_kernels():
    with pytest.raises(IndexError):
        TokenStream(np.array([5], np.int32), np.array([0, 1])).frequencies(2)
