"""Placing documents on a plane, near their neighbours and their cluster's other documents."""

from typing import NamedTuple

import numpy as np

from ..._core.jit import helper, kernel
from ..._core.random import below, random_bits
from ..._core.threads import serial_blas
from ...vectors.neighbours import inverse_norms, nearest_rows, unit_rows


class _Forces(NamedTuple):
    n_neighbours: int
    n_epochs: int
    #: Neighbours pull little below this squared distance, so that they do not hide each other.
    slack: float


_CLUSTERS, _DOCUMENTS = _Forces(4, 400, 0.3), _Forces(12, 100, 12.0)
#: How much of its cluster's direction is added to a document's own, which keeps clusters whole.
_COHESION = 0.3
#: The pull to the middle, without which lone clusters drift far out.
_GRAVITY = 0.005
_PUSHES = 4


def principal_plane(features: np.ndarray) -> np.ndarray:
    """Return the first two principal components."""
    # scikit-learn's PCA refuses one point or one feature, and both are fair things to draw.
    with serial_blas():
        left, spreads, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    return np.pad(left[:, :2] * spreads[:2], ((0, 0), (0, 1)))[:, :2]


def lay_out(features: np.ndarray, groups: np.ndarray, seed: int = 0) -> np.ndarray:
    """Return two coordinates for each row, given the number of its cluster.

    The clusters are placed first, and their documents spread out from there.
    """
    units, groups = (
        unit_rows(features - features.mean(axis=0)),
        np.unique(groups, return_inverse=True)[1],
    )
    centres = np.zeros((groups.max() + 1, units.shape[1]))
    np.add.at(centres, groups, units)
    centres = unit_rows(centres)
    anchors = _settle(centres, principal_plane(centres), _CLUSTERS, seed)
    jitter = np.random.default_rng(seed).normal(0, 0.02, (len(units), 2))
    return _settle(units + _COHESION * centres[groups], anchors[groups] + jitter, _DOCUMENTS, seed)


def label_spot(points: np.ndarray) -> np.ndarray:
    """Return the point with the closest company; the mean may lie between a cluster's islands."""
    points = points[:: 1 + len(points) // 200]
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return points[np.sort(distances)[:, : 2 + len(points) // 3].sum(axis=1).argmin()]


def _settle(rows: np.ndarray, start: np.ndarray, forces: _Forces, seed: int) -> np.ndarray:
    """Return places with a standard deviation of about 1, from a `start` of any scale."""
    rows = rows.astype(np.float32)
    count = min(forces.n_neighbours, len(rows) // 3) + 1  # The nearest is the row itself.
    with serial_blas():
        neighbours = nearest_rows(rows, inverse_norms(rows), rows, count)[0]
    points = np.ascontiguousarray(start * (5 / (start.std() or 1)), np.float64)
    _descend(points, neighbours, forces.n_epochs, forces.slack, seed)
    points -= points.mean(axis=0)
    return points / (points.std() or 1)


@kernel
def _descend(
    points: np.ndarray, neighbours: np.ndarray, n_epochs: int, slack: float, seed: int
) -> None:
    """Pull neighbours together and push random points apart, much as UMAP does."""
    draw = 0
    for epoch in range(n_epochs):
        rate = 0.5 * (1 - epoch / n_epochs)
        for point in range(len(points)):
            pull = _GRAVITY * rate
            _move(points, point, -pull * points[point, 0], -pull * points[point, 1])
            for other in neighbours[point]:
                if other < 0 or other == point:
                    continue
                x, y = points[point, 0] - points[other, 0], points[point, 1] - points[other, 1]
                square = x * x + y * y
                pull = 2 * rate * square / ((slack + square) * (1 + square))
                _move(points, point, -pull * x, -pull * y)
                _move(points, other, pull * x, pull * y)
                for _ in range(_PUSHES):
                    draw += 1
                    far = below(random_bits(seed, draw), len(points))
                    x, y = points[point, 0] - points[far, 0], points[point, 1] - points[far, 1]
                    square = x * x + y * y
                    push = 2 * rate / ((0.05 + square) * (1 + square))
                    _move(points, point, push * x, push * y)


@helper
def _move(points: np.ndarray, point: int, x: float, y: float) -> None:
    points[point, 0] += x
    points[point, 1] += y
