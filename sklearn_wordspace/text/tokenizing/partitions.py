"""Tokenizing a Dask collection on its partitions."""

from functools import partial
from typing import Any

from ..._core.runner import Handle, Runner
from ..stream import Batch
from .rules import TextRules
from .tokenizer import tokenize


def tokenize_partitions(runner: Runner, X: Any, rules: TextRules) -> list[Handle[Batch]]:
    """Tokenize each partition of a bag, a Series or a one-column frame or array, where it is."""
    if not hasattr(X, "to_delayed"):
        raise TypeError(f"X must be a Dask bag or Series of documents, not {type(X).__name__}.")
    if getattr(X, "ndim", 1) > 1 and max(X.shape[1], len(getattr(X, "chunks", "  ")[1])) > 1:
        raise ValueError("X has several columns. Pass the one column that holds the text.")
    partitions, rules = X.to_delayed(), runner.share(rules)
    return runner.run(
        partial(_tokenize_partition, partition, number, rules)
        for number, partition in enumerate(getattr(partitions, "flat", partitions))
    )


def _tokenize_partition(documents: Any, number: int, rules: TextRules) -> Batch:
    try:
        return tokenize(documents, rules)
    except (ValueError, TypeError) as error:
        error.add_note(f"This is in partition {number}; positions count from its start.")
        raise
