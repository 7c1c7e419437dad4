"""The one door through which documents come in, from this process or from Dask."""

from typing import Any

from .._core.extras import import_extra
from .batches import Batches
from .tokenizing.tokenizer import TextRules, tokenize


def is_dask(X: Any) -> bool:
    """Tell a Dask collection without importing Dask."""
    return hasattr(X, "__dask_graph__")


def read_documents(X: Any, rules: TextRules, n_jobs: int | None, verbose: bool) -> Batches:
    """Tokenize `X` where it lives."""
    if is_dask(X):
        return import_extra(f"{__package__}.tokenizing.partitions", "dask").read_partitions(
            X, rules, verbose
        )
    return Batches.of(tokenize(X, rules, n_jobs, verbose), X)
