"""Tokenizing a Dask collection on its partitions."""

from itertools import count
from typing import Any

from ..._core.dask_runner import DaskRunner
from ..batches import Batches
from ..stream import Batch
from .tokenizer import TextRules, tokenize


def read_partitions(X: Any, rules: TextRules, verbose: bool) -> Batches:
    """Tokenize each partition of a bag, a Series or a one-column frame or array, where it is."""
    if not hasattr(X, "to_delayed"):
        raise TypeError(f"X must be a Dask bag or Series of documents, not {type(X).__name__}.")
    if getattr(X, "ndim", 1) > 1 and max(X.shape[1], len(getattr(X, "chunks", "  ")[1])) > 1:
        raise ValueError("X has several columns. Pass the one column that holds the text.")
    partitions = X.to_delayed()
    partitions = list(getattr(partitions, "flat", partitions))
    runner = DaskRunner(verbose=verbose)
    handles = runner.map(_tokenize_partition, partitions, count(), *runner.everywhere(rules))
    return Batches.kept(runner, handles, label="Tokenizing")


def _tokenize_partition(documents: Any, number: int, rules: TextRules) -> Batch:
    try:
        return tokenize(documents, rules)
    except (ValueError, TypeError) as error:
        error.add_note(f"This is in partition {number}; positions count from its start.")
        raise
