"""Carrying a fitted model's tree over to new documents and new word vectors."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..._core.threads import serial_blas
from ...vectors.neighbours import unit_rows
from ..finding.named import Hints
from ..fitted_pipeline import flat_steps, read_clusters, run_steps
from .assignment import Assignment

#: A warm start goes by the documents that it has seen before, if they are this share of all.
#: Otherwise the half of the documents that fit the old topics best stand in for them.
LEAST_SEEN = 0.2
_BRIDGE_DOCUMENTS = 5000


def earlier_cells(
    earlier: Pipeline, seen: np.ndarray, documents: list[Any], hashes: np.ndarray
) -> np.ndarray:
    """Return the cells that an `earlier` fit gave to the documents that it has `seen`, or -1."""
    cells, fitted = np.full(len(documents), -1), flat_steps(earlier)[-1].cells_
    # Its pipeline may have been fitted again by itself, on other documents.
    if len(seen) == len(fitted):
        seen, rows = np.unique(seen, return_index=True)
        is_seen = np.isin(hashes, seen)
        cells[is_seen] = fitted[rows[seen.searchsorted(hashes[is_seen])]]
    if np.mean(cells >= 0) < LEAST_SEEN:
        clustered = read_clusters(earlier, documents)
        novelty = Assignment(clustered).novelty()
        cells = np.where((cells < 0) & (novelty <= np.median(novelty)), clustered.cells, cells)
    return cells


def bridge(earlier: Pipeline, documents: list[Any], features: np.ndarray) -> np.ndarray:
    """Return the linear map that best takes an `earlier` fit's document vectors to the new ones."""
    rows = np.random.default_rng(0).permutation(len(documents))[:_BRIDGE_DOCUMENTS]
    old = run_steps(flat_steps(earlier)[:-1], [documents[row] for row in rows.tolist()])[1]
    old, new = unit_rows(np.asarray(old)), unit_rows(features[rows])
    with serial_blas():
        return np.linalg.solve(old.T @ old + np.eye(old.shape[1]), old.T @ new)


def labels_from_names(
    clusterer: Any, features: np.ndarray, hints: Hints, numbers: list[int]
) -> np.ndarray:
    """Return one of the `numbers` for each row that a fit from the names gives to that name."""
    found = clone(clusterer).set_params(n_clusters="auto").fit_named(features, hints, None).labels_
    return np.array([*numbers, -1])[np.where(found < len(numbers), found, -1)]
