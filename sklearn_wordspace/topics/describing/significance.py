"""The tests behind a finding. Each compares observed counts with those that chance would give.

Tables have a row for each node, and `limits` has the chance of a false alarm that each may have.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, ndtr

from ..._core.threads import spans

#: Chance alone gives a trend in at most this share of corpora, and likewise a spike, a difference
#: between groups, and a change since training.
FALSE_ALARMS = 0.025
#: A difference counts from this ratio on, and a spike from that.
LEAST_RATIO = 1.2
LEAST_SPIKE = 2
#: A spike lasts one of these numbers of days, and holds at most this share of the documents.
_SPIKE_LENGTHS = (1, 2, 3, 7, 14)
WIDEST_SPIKE = 0.3
#: The days of a spike that adds this share of their documents count towards nothing else.
CROWDING = 0.2
_CELLS_AT_A_TIME = 1 << 17


class Counts(NamedTuple):
    """Nodes × days, or × groups."""

    observed: np.ndarray
    expected: np.ndarray

    def scales(self, total: float) -> np.ndarray:
        """A node that has much of the `total` varies less than the tests assume, by this factor."""
        return 1 / np.maximum(1 - self.observed.sum(axis=1, keepdims=True) / total, 0.5)

    def times(self, factors: np.ndarray) -> Counts:
        return Counts(self.observed * factors, self.expected * factors)


def chance_of(found: Any, due: Any, other: Any, other_due: Any) -> np.ndarray:
    """Return the binomial chance that `found` or more of both counts fall on its side."""
    share = due / np.maximum(due + other_due, 1e-12)
    return np.where(found > 0, betainc(np.maximum(found, 1e-9), other + 1, share.clip(0, 1)), 1)


def ratio_of(found: Any, due: Any, other: Any, other_due: Any) -> np.ndarray:
    """Return how many times as high the rate is on one side; NaN if there is none to compare."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return found * other_due / (other * due)


def differences(counts: Counts, limits: np.ndarray) -> np.ndarray:
    """Return the cells that are higher than the rest of their row by more than chance."""
    rests = (table.sum(axis=1, keepdims=True) - table for table in counts)
    sides = (*counts, *(rest.clip(0) for rest in rests))
    limits = limits[:, None] / counts.observed.shape[1]
    return (ratio_of(*sides) >= LEAST_RATIO) & (chance_of(*sides) < limits)


def trends(counts: Counts, times: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Return 1 for the rows that rise with `times`, and -1 for those that fall.

    This is the Cochran-Armitage test.
    """
    observed, expected = counts
    total = observed.sum(axis=1)
    weights = expected / np.maximum(expected.sum(axis=1, keepdims=True), 1e-12)
    offsets = times - (weights @ times)[:, None]
    variance = total * (weights * offsets**2).sum(axis=1)
    scores = (observed * offsets).sum(axis=1) / np.sqrt(variance + 1e-9)
    return np.sign(scores) * (2 * ndtr(-np.abs(scores)) < limits)


class Window(NamedTuple):
    """Some days on which a node was high."""

    row: int
    first: int
    last: int
    ratio: float

    @property
    def span(self) -> slice:
        return slice(self.first, self.last + 1)


def spikes(rows: Counts, voices: Counts, totals: np.ndarray, limits: np.ndarray) -> list[Window]:
    """Return the days on which a node stands above both those before and those after."""
    found = []
    for span in spans(len(limits), max(_CELLS_AT_A_TIME // len(totals), 1)):
        own = [Counts(one.observed[span], one.expected[span]) for one in (rows, voices)]
        windows = _spikes(own[0], own[1], totals, limits[span])
        found += [one._replace(row=span.start + one.row) for one in windows]
    return found


def _spikes(rows: Counts, voices: Counts, totals: np.ndarray, limits: np.ndarray) -> list[Window]:
    n_days, found = len(totals), []
    lengths = [length for length in _SPIKE_LENGTHS if length == 1 or 3 * length <= n_days]
    summed = [np.pad(table.cumsum(axis=1), ((0, 0), (1, 0))) for table in (*rows, *voices)]
    all_rows = np.r_[0, totals.cumsum()]
    scales = rows.scales(all_rows[-1])[:, 0]
    for length in lengths:
        starts, reach = np.arange(n_days - length + 1), max(4 * length, n_days // 8)
        edges = [
            (starts - reach).clip(0),
            starts,
            starts + length,
            (starts + length + reach).clip(max=n_days),
        ]
        before, inside, after = (
            np.array([(table[:, end] - table[:, start]).clip(0) for table in summed])
            for start, end in pairwise(edges)
        )
        around = before + after
        ratios = ratio_of(*inside[:2], *around[:2])
        # It is the odds that count, since a share of 60% cannot double.
        n_rows = all_rows[edges[2]] - all_rows[starts]
        rests = n_rows - inside[0], n_rows - inside[0] / np.maximum(ratios, 1)
        odds = rests[1].clip(0) / np.maximum(rests[0], 1e-9)
        is_high = (ratios * odds.clip(1, 1.5) >= LEAST_SPIKE) & (inside[2] >= 3)
        is_high &= n_rows <= WIDEST_SPIKE * all_rows[-1]
        # The first days of a lasting step stand only above those before.
        for side in before, after:
            is_high &= inside[0] * (side[1] + 1) >= (1 + LEAST_SPIKE) / 2 * inside[1] * side[0]
        if length > 2:  # A longer one must have a beginning and an end.
            is_high &= (starts >= length) & (starts + 2 * length <= n_days)
        for edge in starts, starts + length - 1:
            is_high &= 4 * length * rows.observed[:, edge] >= inside[0]
        nodes, firsts = np.nonzero(is_high)
        own, others = inside[:, nodes, firsts], around[:, nodes, firsts]
        chances = chance_of(*own[2:] * scales[nodes], *others[2:] * scales[nodes])
        chances = np.maximum(
            chances, chance_of(*own[:2] * scales[nodes], *others[:2] * scales[nodes])
        )
        # Chances can be too small for a float, so they are ranked by the likelihood ratio.
        strengths = own[0] * np.log((own[0] + 1) / (own[0] / ratios[nodes, firsts] + 1))
        strengths -= own[0] - own[0] / ratios[nodes, firsts]
        for at in np.flatnonzero(chances < limits[nodes] / (n_days * len(lengths))).tolist():
            node, first = int(nodes[at]), int(firsts[at])
            found.append(
                (-strengths[at], Window(node, first, first + length - 1, ratios[node, first]))
            )
    kept: dict[int, list[Window]] = {}
    for _, one in sorted(found):
        earlier = kept.setdefault(one.row, [])
        if all(one.first > other.last + 1 or other.first > one.last + 1 for other in earlier):
            earlier.append(one)
    return [one for own in kept.values() for one in own]
