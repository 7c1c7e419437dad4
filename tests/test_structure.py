"""Imports point one way, and optional packages stay optional."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

import sklearn_wordspace
from sklearn_wordspace._core.extras import import_extra
from sklearn_wordspace.text.stream import TokenStream
from tests.samples import run_python

LAYERS = ["_core", "text", "vectors", "documents", "embedders", "topics", "display"]
PACKAGE = Path(sklearn_wordspace.__file__).parent


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_earlier_ones(layer):
    modules = list((PACKAGE / layer).rglob("*.py"))
    assert modules
    for module in modules:
        to_top = re.escape("." * len(module.relative_to(PACKAGE).parts))
        imported = re.findall(rf"from {to_top}(\w+)", module.read_text(encoding="utf-8"))
        assert set(imported) <= set(LAYERS[: LAYERS.index(layer)]), module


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
