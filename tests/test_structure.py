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

LAYERS = ["_core", "text", "vectors", "documents", "embedders", "clusters", "datasets", "cli"]


@pytest.mark.parametrize("layer", LAYERS[:-2])
def test_a_layer_imports_only_earlier_ones(layer):
    modules = list(Path(sklearn_wordspace.__file__).with_name(layer).glob("*.py"))
    source = "".join(module.read_text(encoding="utf-8") for module in modules)
    assert modules and set(re.findall(r"from \.\.(\w+)", source)) <= set(
        LAYERS[: LAYERS.index(layer)]
    )


def test_no_extra_is_imported_until_it_is_used():
    code = (
        "import sys; from sklearn_wordspace import *; GloVeEmbedder(2).fit(['a b']);"
        "print(sorted({'dask', 'distributed', 'matplotlib', 'gensim'} & set(sys.modules)))"
    )
    assert run_python(code).strip() == "[]"


def test_a_missing_extra_is_named():
    with pytest.raises(ImportError, match='"plot" extra'):
        import_extra("not_installed", "plot")


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="bounds checks are off")
def test_bounds_checks_reach_the_kernels():
    with pytest.raises(IndexError):
        TokenStream(np.array([5], np.int32), np.array([0, 1])).frequencies(2)
