"""Merging clusters into a tree by Ward's rule. SciPy's cannot weigh its leaves."""

import numpy as np
from scipy import sparse

from ..._core.jit import kernel


class Tree:
    """The order in which clusters merge, each time with the least rise in squared distances."""

    def __init__(self, sums: np.ndarray, sizes: np.ndarray) -> None:
        self.n_leaves = len(sizes)
        means = sums / sizes[:, None]
        means -= means.mean(axis=0)
        pairs, costs = np.empty((len(sizes) - 1, 2), np.int64), np.empty(len(sizes) - 1)
        _merge(
            means @ means.T,
            sizes.astype(np.float64),
            np.empty(len(sizes) + 1, np.int64),
            pairs,
            costs,
        )
        order = np.argsort(costs, kind="stable")
        #: A leaf from each side of each merge, and the rise in squared distances, the least first.
        self.pairs, self.costs = pairs[order], costs[order]

    def cut(self, n_clusters: int) -> np.ndarray:
        """Return each leaf's cluster."""
        pairs = self.pairs[: max(self.n_leaves - n_clusters, 0)]
        # Each merge's first side ends there, so following it leads to the side that is left.
        roots = np.arange(self.n_leaves)
        roots[pairs[:, 0]] = pairs[:, 1]
        for _ in range(self.n_leaves.bit_length()):
            roots = roots[roots]
        return np.unique(roots, return_inverse=True)[1]

    def branches(self) -> sparse.csr_matrix:
        """Return the branches × leaves matrix of membership: the leaves, then each merge."""
        current = np.arange(self.n_leaves)
        members = [[leaf] for leaf in range(self.n_leaves)]
        for first, second in self.pairs:
            members.append(members[current[first]] + members[current[second]])
            current[members[-1]] = len(members) - 1
        bounds = np.cumsum([0, *map(len, members)])
        return sparse.csr_matrix((np.ones(bounds[-1]), np.concatenate(members), bounds))


@kernel
def _merge(
    table: np.ndarray, sizes: np.ndarray, chain: np.ndarray, pairs: np.ndarray, costs: np.ndarray
) -> None:
    """Follow a chain of nearest neighbours until two are each other's, and merge those.

    `table` comes with the dot products of the means, and then holds what each merge would cost.
    """
    n = len(sizes)
    for a in range(n):
        for b in range(a):
            distance = max(table[a, a] + table[b, b] - 2 * table[a, b], 0)
            table[a, b] = table[b, a] = distance * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
    for a in range(n):
        table[a, a] = np.inf
    length = 0
    for merge in range(n - 1):
        if not length:
            chain[0], length = pairs[merge - 1, 1] if merge else 0, 1
        while True:
            a = chain[length - 1]
            b = chain[length - 2] if length > 1 else a
            for other in range(n):
                if table[a, other] < table[a, b]:
                    b = other
            if length > 1 and b == chain[length - 2]:
                break
            chain[length] = b
            length += 1
        length -= 2
        pairs[merge, 0], pairs[merge, 1], costs[merge] = a, b, table[a, b]
        for c in range(n):
            both = (sizes[a] + sizes[c]) * table[a, c] + (sizes[b] + sizes[c]) * table[b, c]
            cost = (both - sizes[c] * costs[merge]) / (sizes[a] + sizes[b] + sizes[c])
            # Never below this merge's cost, which rounding alone could make it.
            table[b, c] = table[c, b] = max(cost, costs[merge])
            table[a, c] = table[c, a] = np.inf
        sizes[b] += sizes[a]
