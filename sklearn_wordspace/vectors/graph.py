"""Linking each of many rows to about its nearest ones, in far less time than all pairs take."""

import math

import numpy as np
from scipy import sparse

from .._core.threads import serial_blas, spans, thread_map
from ..text.stream import offsets_of
from .neighbours import keep_best, unit_rows

#: Rows are put into cells, about the root of their number, and each searches so many of those.
N_PROBES = 4
#: Fewer rows are all compared with each other.
LEAST_FOR_CELLS = 1000
_ROWS_PER_CELL_IN_SAMPLE = 16
_MOST_DOTS = 1 << 18


def neighbour_graph(
    units: np.ndarray, count: int, seed: int, n_jobs: int | None
) -> sparse.csr_matrix:
    """Return A + Aᵀ, where A links each row of unit length to itself and `count` near ones."""
    n_rows, probes = len(units), np.zeros((len(units), 1), np.int16)
    with serial_blas():
        if n_rows >= LEAST_FOR_CELLS:
            probes = _nearest_cells(units, seed, n_jobs)
        order = np.argsort(probes[:, 0], kind="stable")
        units, probes = units[order], probes[order]
        bounds = offsets_of(np.bincount(probes[:, 0], minlength=probes.max() + 1)).tolist()
        found, cosines, ones = *_heaps(n_rows, count + 1), np.ones(n_rows)

        def search(span: slice) -> None:
            cells = probes[span].ravel()
            by_cell = span.start + np.argsort(cells, kind="stable") // probes.shape[1]
            for cell, queries in enumerate(np.split(by_cell, np.cumsum(np.bincount(cells))[:-1])):
                members = slice(bounds[cell], bounds[cell + 1])
                for some in spans(
                    len(queries), _MOST_DOTS // (members.stop - members.start + 1) + 1
                ):
                    dots = units[queries[some]] @ units[members].T
                    keep_best(dots, ones, members.start, queries[some], found, cosines)

        list(thread_map(search, spans(n_rows, -(-n_rows // (2 + n_rows // 8000 * 2))), n_jobs))
    found = found[np.argsort(order)]
    starts = offsets_of((found >= 0).sum(axis=1))
    links = (np.ones(starts[-1], np.float32), order[found[found >= 0]], starts)
    graph = sparse.csr_matrix(links, (n_rows, n_rows))
    return graph + graph.T


def _nearest_cells(units: np.ndarray, seed: int, n_jobs: int | None) -> np.ndarray:
    """Return each row's cells, its own first. Their centres come from one step of k-means."""
    n_cells = math.isqrt(len(units))
    chosen = np.random.default_rng(seed).permutation(len(units))
    sample = units[chosen[: _ROWS_PER_CELL_IN_SAMPLE * n_cells]]
    homes = (sample @ sample[:n_cells].T).argmax(axis=1)
    members = sparse.csr_matrix((np.ones(len(homes), np.float32), (homes, np.arange(len(homes)))))
    centres = unit_rows(members @ sample, in_place=True)
    cells, cosines = _heaps(len(units), min(N_PROBES, len(centres)))
    numbers, ones = np.arange(len(units)), np.ones(len(centres))

    def search(span: slice) -> None:
        keep_best(units[span] @ centres.T, ones, 0, numbers[span], cells, cosines)

    list(thread_map(search, spans(len(units), 1024), n_jobs))
    return np.take_along_axis(cells, np.argsort(-cosines, kind="stable"), 1).astype(np.int16)


def _heaps(n_queries: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full((n_queries, size), -1), np.full((n_queries, size), -np.inf)
