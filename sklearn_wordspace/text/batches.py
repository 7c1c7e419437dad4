"""A corpus's tokenized documents, wherever they live."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._core.runner import Handle, Runner
from .stream import Batch
from .tokenizing.containers import pandas_index
from .vocabulary import WordTally, add_tallies, tally_words


def measure_batch(batch: Batch) -> tuple[int, int]:
    """Return the numbers of documents and of tokens."""
    return len(batch.stream.offsets) - 1, len(batch.stream.ids)


class Batches:
    """Handles to consecutive batches: one in this process, or one for each Dask partition."""

    def __init__(
        self,
        handles: Sequence[Handle],
        sizes: Sequence[tuple[int, int]],
        runner: type[Runner] = Runner,
        index: Any = None,
    ) -> None:
        self.handles = handles
        self.heights = [documents for documents, _ in sizes]
        self.token_totals = [tokens for _, tokens in sizes]
        self.runner = runner
        #: The row labels of a pandas input.
        self.index = index

    @classmethod
    def of(cls, batch: Batch, source: Any = None) -> "Batches":
        """Wrap one local batch that was read from `source`."""
        return cls([batch], [measure_batch(batch)], index=pandas_index(source))

    @classmethod
    def kept(
        cls, runner: Runner, handles: Sequence[Handle], index: Any = None, label: str | None = None
    ) -> "Batches":
        """Compute batches once, and leave them where they are."""
        handles = runner.keep(handles)
        return cls(
            handles, runner.fetch(runner.map(measure_batch, handles), label), type(runner), index
        )

    def __len__(self) -> int:
        return sum(self.heights)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cache, so that equal corpora hash alike in ``Pipeline(memory=…)``."""
        return {name: value for name, value in vars(self).items() if name != "tally"}

    @cached_property
    def tally(self) -> WordTally:
        """The counts of all words, in a vocabulary or not."""
        return self.total(tally_words, add_tallies)

    def total(
        self, function: Callable[..., Any], add: Callable[[Any, Any], Any], *shared: Any
    ) -> Any:
        """Return ``function(batch, *shared)``, added up over the batches where they live."""
        runner = self.runner()
        parts = runner.map(function, self.handles, *runner.everywhere(*shared))
        return runner.fetch([runner.reduce(add, parts)])[0]

    def stack(self, function: Callable[..., np.ndarray], like: np.ndarray, *shared: Any) -> Any:
        """Return the rows that ``function(batch, *shared)`` gives, as one NumPy or Dask array."""
        runner = self.runner()
        blocks = runner.map(function, self.handles, *runner.everywhere(*shared))
        return runner.stack(blocks, self.heights, like)

    def apply(self, function: Callable[..., Batch], *shared: Any) -> "Batches":
        """Return the batches that ``function(batch, *shared)`` makes."""
        runner = self.runner()
        handles = runner.map(function, self.handles, *runner.everywhere(*shared))
        return Batches.kept(runner, handles, self.index)

    def local(self, feature: str) -> Batch:
        """Return the one local batch, or refuse `feature`, which would gather the partitions."""
        if not self.runner.local:
            raise NotImplementedError(
                f"{feature} cannot run on Dask: it would gather the whole corpus in one process. "
                "Use it on a sample that fits, such as bag.take(10_000, npartitions=-1)."
            )
        return self.handles[0]

    def take(self, key: Any) -> "Batches":
        """Return the documents that a position, a slice, positions or a mask select."""
        batch = self.local("Row selection")
        if isinstance(key, tuple):  # scikit-learn asks for X[rows, ...].
            if not all(
                rest is ... or (isinstance(rest, slice) and rest == slice(None)) for rest in key[1:]
            ):
                raise IndexError("Only whole documents can be selected, as in X[rows].")
            key = key[0]
        rows = np.atleast_1d(np.arange(len(self))[key])
        taken = Batch(batch.stream.take(rows), batch.words)
        index = None if self.index is None else self.index[rows]
        return Batches([taken], [measure_batch(taken)], index=index)


def coverage(batches: Batches, vocabulary: dict[str, int]) -> Any:
    """Return the share of each document's tokens that are in `vocabulary`; 0 if it has none."""
    return batches.stack(_coverage, np.empty(0), vocabulary)


def _coverage(batch: Batch, vocabulary: dict[str, int]) -> np.ndarray:
    return batch.known(vocabulary).lengths / np.maximum(batch.stream.lengths, 1)
