"""A corpus's tokenized documents, wherever they live."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any
from uuid import uuid4

import numpy as np

from .._core.runner import Handle, Pieces, Runner, dask_runner, is_dask
from .stream import Batch
from .tokenizing.containers import pandas_index
from .tokenizing.copies import choose_distinct
from .tokenizing.fingerprints import coded, fingerprints
from .tokenizing.partitions import tokenize_partitions
from .tokenizing.rules import Copies, TextRules
from .tokenizing.tokenizer import tokenize
from .vocabulary import WordTally, add_tallies, tally_words

_CACHED = ("tally", "coded", "distinct_rows", "_without_copies")


def measure_batch(batch: Batch) -> tuple[int, int]:
    """Return the numbers of documents and of tokens."""
    return len(batch.stream.offsets) - 1, len(batch.stream.ids)


class Batches(Pieces):
    """Handles to consecutive batches: one in this process, or one for each Dask partition."""

    #: Which documents `distinct` leaves out.
    copies: Copies = None
    runner: type[Runner]
    _on_cluster = False
    _numbers: np.ndarray | None = None

    def __init__(
        self,
        handles: Sequence[Handle[Batch]],
        sizes: Sequence[tuple[int, int]],
        runner: type[Runner] = Runner,
        index: Any = None,
        copies: Copies = None,
    ) -> None:
        self.handles = handles
        self.heights = [documents for documents, _ in sizes]
        self.token_totals = [tokens for _, tokens in sizes]
        self.runner, self._on_cluster = runner, runner.on_cluster()
        #: The row labels of a pandas input.
        self.index = index
        self.copies = copies

    @classmethod
    def of(cls, batch: Batch, index: Any = None, copies: Copies = None) -> Batches:
        """Wrap one local batch."""
        return cls([batch], [measure_batch(batch)], Runner, index, copies)

    @classmethod
    def kept(
        cls, runner: Runner, handles: Sequence[Handle[Batch]], index: Any, copies: Copies
    ) -> Batches:
        """Compute batches once, and leave them where they are."""
        handles = runner.keep(handles)
        sizes = runner.run(partial(measure_batch, handle) for handle in handles)
        return cls(handles, runner.fetch(sizes, "Tokenizing"), type(runner), index, copies)

    @classmethod
    def read(cls, X: Any, rules: TextRules, n_jobs: int | None, verbose: bool) -> Batches:
        """Tokenize the documents `X` where they live: in this process, or on Dask."""
        if not is_dask(X):
            return cls.of(tokenize(X, rules, n_jobs, verbose), pandas_index(X), rules["copies"])
        runner = dask_runner(verbose)
        return cls.kept(runner, tokenize_partitions(runner, X, rules), None, rules["copies"])

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cache, so that equal corpora hash alike in ``Pipeline(memory=…)``."""
        if self._on_cluster:  # No two hash alike, and joblib computes again what it cannot load.
            return {"lost": uuid4().hex}
        return {name: value for name, value in vars(self).items() if name not in _CACHED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "lost" in state:
            raise ValueError(
                "These documents were on a Dask cluster, so neither pickle nor Pipeline(memory=…) "
                "could store them. Read them again."
            )
        vars(self).update(state)

    @property
    def numbers(self) -> np.ndarray:
        """Each document's number, which is the same however the batches are cut."""
        return np.arange(len(self)) if self._numbers is None else self._numbers

    @cached_property
    def tally(self) -> WordTally:
        """The counts of all words, in a vocabulary or not."""
        return self.total(partial(tally_words), add_tallies)

    @cached_property
    def coded(self) -> Batches:
        """These documents as `Coded`, for finding copies and boilerplate."""
        runner, sizes = self.runner(), list(zip(self.heights, self.token_totals, strict=True))
        handles: list[Any] = runner.keep(self.run(partial(coded)))
        return Batches(handles, sizes, self.runner)

    @property
    def distinct(self) -> Batches:
        """The documents to learn from, in an order that does not depend on theirs."""
        return self._without_copies or self

    @cached_property
    def distinct_rows(self) -> np.ndarray | None:
        """The rows of the `distinct` documents, in that order; None if all count as they come."""
        if self.copies is None:
            return None
        rows = self.choose_distinct(near=self.copies == "near", damped=True)
        return rows if len(rows) else None

    def choose_distinct(self, near: bool, damped: bool) -> np.ndarray:
        """Return the rows that have a token and stand for their equal, or `near`, copies."""
        found = self.coded.gather(partial(fingerprints, sketched=near))
        exact, loose, sketches = map(np.concatenate, zip(*found, strict=True))
        return choose_distinct(exact, sketches if near else loose, damped)

    @cached_property
    def _without_copies(self) -> Batches | None:
        return None if self.distinct_rows is None else self.select(self.distinct_rows)

    def select(self, rows: np.ndarray) -> Batches:
        """Return the documents at `rows`, numbered in that order, each in its batch."""
        numbers = np.full(len(self), -1)
        numbers[rows] = np.arange(len(rows))
        chosen = Batches.kept(self.runner(), self.run(partial(_select), numbers), None, None)
        if len(self.handles) > 1:
            parts = self.cut(numbers)
            chosen._numbers = np.concatenate([part[_by_number(part)] for part in parts])
        return chosen

    def apply(self, call: partial[Batch]) -> Batches:
        """Return the batches that `call` makes of these."""
        made = Batches.kept(self.runner(), self.run(call), self.index, self.copies)
        made._numbers = self._numbers
        return made

    def in_order(self, vocabulary: Mapping[str, int]) -> Batches:
        """Use these documents up, and return them numbered as `vocabulary` is, if local."""
        if not self.runner.local:
            vars(self).pop("coded", None)
            return self
        rows = self.distinct_rows
        ordered = self.apply(partial(Batch.in_order, vocabulary=vocabulary))
        vars(ordered)["distinct_rows"] = rows
        return ordered

    def coverage(self, vocabulary: Mapping[str, int]) -> Any:
        """Return the share of each document's tokens that are in `vocabulary`; 0 if it has none."""
        return self.stack(partial(_coverage, vocabulary=vocabulary), np.empty(0))

    def threads(self, n_jobs: int | None) -> int | None:
        """Return the threads for one batch. Dask runs a task on each core already."""
        return n_jobs if self.runner.local else 1

    def local(self, feature: str) -> Batch:
        """Return the one local batch, or refuse `feature`, which would gather the partitions."""
        if not self.runner.local:
            raise NotImplementedError(
                f"{feature} cannot run on Dask: it would gather the whole corpus in one process. "
                "Use it on a sample that fits, such as bag.take(10_000, npartitions=-1)."
            )
        return self.handles[0]

    def take(self, key: Any) -> Batches:
        """Return the documents that a position, a slice, positions or a mask select."""
        batch = self.local("Row selection")
        if isinstance(key, tuple):  # scikit-learn asks for X[rows, ...].
            if not all(
                rest is ... or (isinstance(rest, slice) and rest == slice(None)) for rest in key[1:]
            ):
                raise IndexError("Only whole documents can be selected, as in X[rows].")
            key = key[0]
        rows = np.atleast_1d(np.arange(len(self))[key])
        index = None if self.index is None else self.index[rows]
        return Batches.of(batch._replace(stream=batch.stream.take(rows)), index, self.copies)


def _select(batch: Batch, numbers: np.ndarray) -> Batch:
    return batch._replace(stream=batch.stream.take(_by_number(numbers)))


def _by_number(numbers: np.ndarray) -> np.ndarray:
    """Return the rows whose number is not -1, from the lowest number up."""
    rows = np.flatnonzero(numbers >= 0)
    return rows[np.argsort(numbers[rows])]


def _coverage(batch: Batch, vocabulary: Mapping[str, int]) -> np.ndarray:
    return batch.known(vocabulary).lengths / np.maximum(batch.stream.lengths, 1)
