"""K-means by cosine, with soft or hard steps."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._core.jit import kernel
from ..._core.row_sums import add_row
from ..._core.threads import spans, thread_map
from ...vectors.neighbours import row_norms, unit_rows
from . import tuning
from .ward import Tree

_ROWS_PER_TASK = 1 << 11
#: A row gives nothing to a topic whose weight is this many factors of e below its best one's.
_NEGLIGIBLE = 4.0


class Groups(NamedTuple):
    """Clusters as the sums of their rows."""

    sums: np.ndarray
    sizes: np.ndarray

    @property
    def centres(self) -> np.ndarray:
        return unit_rows(self.sums).astype(np.float32)

    @property
    def sharpness(self) -> float:
        """The factor on cosines in soft steps. It grows as the rows lie closer to their centres."""
        return tuning.SHARPNESS / max(1 - row_norms(self.sums).sum() / self.sizes.sum(), 1e-6)

    def joined(self, labels: np.ndarray, n_groups: int | None = None) -> Groups:
        """Return the groups that these make up, given each one's label."""
        n_groups = labels.max() + 1 if n_groups is None else n_groups
        cells = (np.ones(len(labels)), labels, np.arange(len(labels) + 1))
        members = sparse.csc_matrix(cells, (n_groups, len(labels)))
        return Groups(members @ self.sums, members @ self.sizes)

    def take(self, kept: np.ndarray) -> Groups:
        return Groups(self.sums[kept], self.sizes[kept])

    def tree(self) -> Tree:
        return Tree(self.sums, self.sizes)


class Rows:
    """Rows of unit length, in random order, and the steps that move centres among them."""

    def __init__(self, units: np.ndarray, n_jobs: int | None) -> None:
        self.units, self.n_jobs = units, n_jobs

    def __len__(self) -> int:
        return len(self.units)

    def first(self, n_rows: int) -> Rows:
        """Return a sample."""
        return Rows(self.units[:n_rows], self.n_jobs)

    def assign(
        self, centres: np.ndarray, sharpness: float = math.inf, sizes: np.ndarray | None = None
    ) -> tuple[Groups, np.ndarray]:
        """Share the rows in proportion to size · exp(sharpness · cosine), and name each one's best.

        By default each goes whole to its nearest centre.
        """
        bias = np.zeros(len(centres)) if sizes is None else np.log(sizes + 1) / sharpness
        labels, bias = np.empty(len(self), np.int32), bias.astype(np.float32)

        def assign_span(span: slice) -> tuple[np.ndarray, np.ndarray]:
            sums, counts = np.zeros(centres.shape, np.float32), np.zeros(len(centres))
            rows, scratch = self.units[span], np.empty(len(centres), np.int32)
            cosines = rows @ centres.T.astype(np.float32, copy=False)
            bits = cosines.view(np.int32)
            _share(rows, cosines, bits, bias, sharpness, scratch, sums, counts, labels[span])
            return sums, counts

        # An even number of equal tasks, unless all is less work than handing a task over.
        n_tasks = 2 * math.ceil(len(self) / 2 / _ROWS_PER_TASK)
        size = -(-len(self) // (n_tasks if len(self) * (len(centres) + 16) > 50_000 else 1)) or 1
        groups = Groups(np.zeros(centres.shape), np.zeros(len(centres)))
        for sums, counts in thread_map(assign_span, spans(len(self), size), self.n_jobs):
            groups = Groups(groups.sums + sums, groups.sizes + counts)
        return groups, labels

    def harden(self, centres: np.ndarray, n_steps: int = 1) -> Groups:
        """Take steps of plain k-means, and drop the centres that get no row."""
        for _ in range(n_steps):
            groups = self.assign(centres)[0]
            groups = groups.take(groups.sizes > 0)
            centres = groups.centres
        return groups

    def settle(self, groups: Groups, n_steps: int) -> Groups:
        """Take soft steps, which get past the small optima that hold hard ones, and a hard one."""
        sharpness = groups.sharpness
        for _ in range(n_steps):
            groups = self.assign(groups.centres, sharpness, groups.sizes)[0]
        return self.harden(groups.centres)

    def leaves(self, n_leaves: int) -> tuple[Groups, np.ndarray]:
        """Return many small clusters, and each row's."""
        centres = self.units[:n_leaves]
        if len(self) > n_leaves:
            sample = self.first(tuning.ROWS_PER_TOPIC * n_leaves)
            centres = sample.harden(centres, tuning.LEAF_STEPS - 1).centres
        groups, labels = self.assign(centres)
        used = groups.sizes > 0
        return groups.take(used), (np.cumsum(used) - 1)[labels]

    def fill(self, centres: np.ndarray, n_topics: int, n_kept: int = 0) -> np.ndarray:
        """Replace centres that are missing, or get no row, by the rows that fit worst.

        The first `n_kept` stay as they are. Fewer come back only if the rows are too alike.
        """
        for _ in range(n_topics + 1):
            groups, labels = self.assign(centres)
            used = (groups.sizes > 0) | (np.arange(len(centres)) < n_kept)
            cosines = np.einsum("ij,ij->i", self.units, centres[labels])
            centres = centres[used]
            worst = np.argsort(cosines, kind="stable")[: max(n_topics - len(centres), 0)]
            worst = worst[cosines[worst] < 1 - 1e-6]
            if not len(worst):
                break
            centres = np.r_[centres, self.units[worst]]
        return centres


@kernel
def _share(
    rows: np.ndarray,
    cosines: np.ndarray,
    bits: np.ndarray,
    bias: np.ndarray,
    sharpness: float,
    near: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Add each row to `sums`, shared among the topics that are `near` its best."""
    reach = np.float32(_NEGLIGIBLE / sharpness)
    for row in range(len(rows)):
        scores = cosines[row]
        # Floats that are not negative rank as their bits do, and the maximum of those takes SIMD.
        for topic in range(len(bias)):
            scores[topic] += bias[topic] + np.float32(2)
        highest = np.int32(0)
        for topic in range(len(bias)):
            highest = max(highest, bits[row, topic])
        least, n_near, best, total = np.int32(highest).view(np.float32) - reach, 0, 0, np.float32(0)
        for topic in range(len(bias)):
            if scores[topic] >= least:
                near[n_near] = topic
                n_near += 1
        for place in range(n_near - 1, -1, -1):
            best = near[place] if bits[row, near[place]] == highest else best
        labels[row], top = best, scores[best]
        if not reach:
            near[0], n_near = best, 1
        for place in range(n_near):
            chosen = np.uint32(near[place])
            gap = scores[chosen] - top
            scores[chosen] = np.exp(np.float32(sharpness) * gap) if gap else 1
            total += scores[chosen]
        for place in range(n_near):
            chosen = np.uint32(near[place])
            weight = np.float32(scores[chosen] / total)
            sizes[chosen] += weight
            add_row(sums, np.int64(chosen), rows, row, weight)
