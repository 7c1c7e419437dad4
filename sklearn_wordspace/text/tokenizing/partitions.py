"""Tokenizing a Dask collection on its partitions."""

import re
from functools import partial
from typing import Any

from ..._core.runner import Handle, Runner
from ..stream import Batch
from .rules import TextRules
from .tokenizer import tokenize

_PRINTED_LIST = re.compile(r"""[\[(](['"].*['"],?)?[\])]""", re.DOTALL)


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
    _refuse_printed_lists(documents)
    try:
        return tokenize(documents, rules)
    except (ValueError, TypeError) as error:
        error.add_note(f"This is in partition {number}; positions count from its start.")
        raise


def _refuse_printed_lists(documents: Any) -> None:
    """Dask's dataframes turn a column of objects into strings, lists of tokens too."""
    if not hasattr(documents, "iloc"):
        return
    first = documents.head(20).to_numpy(object).ravel()
    found = [isinstance(text, str) and _PRINTED_LIST.fullmatch(text) for text in first]
    if all(found) and any(match and match[1] for match in found):
        raise ValueError(
            f"The documents look like printed lists of tokens, such as {first[0][:60]}. Dask "
            "converts lists to strings unless the frame is made under "
            "dask.config.set({'dataframe.convert-string': False}). Set that, or pass a Dask bag."
        )
