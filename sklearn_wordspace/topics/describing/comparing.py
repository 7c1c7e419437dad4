"""Comparing the topics over time, between groups, and with the text that they were learned from."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ...text.stream import TokenStream, offsets_of
from . import significance
from .significance import CROWDING, FALSE_ALARMS, LEAST_RATIO, Counts, Window, chance_of, ratio_of
from .terms import originality

#: Documents are told from copies by so many of their first tokens.
_OPENING = 40
_MOST_CROWDING = 5
#: A shorter time is searched for spikes by the hour.
_LEAST_DAYS = np.timedelta64(4, "D")


class Change(NamedTuple):
    """A node's documents in one part of the text, and in the part that it is compared with."""

    #: "rise", "fall", "spike", "group", or against training "more" or "less".
    kind: str
    row: int
    n_found: int
    total: int
    other_count: int
    other_total: int
    ratio: float
    start: date | None = None
    end: date | None = None
    #: The group's place.
    group: int | None = None
    #: Whether the days of spikes are left out.
    is_partial: bool = False

    @property
    def excess(self) -> float:
        """How many documents more, or fewer, there are than the other part would suggest."""
        return abs(self.n_found - self.total * self.other_count / max(self.other_total, 1))


class Comparison:
    """Some nodes' documents. Whatever is found must also hold if copies count once."""

    def __init__(
        self,
        members: list[np.ndarray],
        parents: np.ndarray,
        stream: TokenStream,
        groups: np.ndarray,
    ) -> None:
        rows, bounds = np.concatenate([groups[:0], *members]), offsets_of(list(map(len, members)))
        #: Nodes × documents.
        self.members = sparse.csr_matrix(
            (np.ones(len(rows)), rows, bounds), (len(members), len(groups))
        )
        self.stream, self.groups = stream.openings(_OPENING), groups
        #: The row of the node above each, or -1.
        self.parents, is_topic = parents, parents < 0
        # The topics have half of the false alarms, however many subtopics there are.
        n_alike = np.where(is_topic, is_topic.sum(), (~is_topic).sum())
        self.limits = FALSE_ALARMS / n_alike / (1 if is_topic.all() else 2)
        self.growth = np.full(len(members), np.nan)

    def table(
        self, places: np.ndarray, weights: Any = 1.0, width: int = 0
    ) -> tuple[Any, np.ndarray]:
        """Return nodes × places, and each place's total. A document at -1 is left out."""
        weights, places = weights * (places >= 0), places.clip(0)
        shape = (len(places), width or places.max() + 1)
        by_place = sparse.csr_matrix((weights, places, np.arange(len(places) + 1)), shape)
        return self.members @ by_place, np.bincount(places, weights, shape[1])

    def between_groups(self, dates: np.ndarray | None) -> Iterator[Change]:
        """Yield the groups in which a node is more common than in the others."""
        weights = self._voices if dates is None else self._voices_within(_days(dates)[1])
        tables = [self.table(self.groups, one) for one in (1.0, weights)]
        rows, voices = (Counts(one.toarray(), np.tile(n, (one.shape[0], 1))) for one, n in tables)
        scales = rows.scales(len(self.groups))
        found = np.all(
            [significance.differences(one.times(scales), self.limits) for one in (rows, voices)],
            axis=0,
        )
        for row, group in np.argwhere(found).tolist():
            count, total = rows.observed[row, group], rows.expected[row, group]
            sides = count, total, rows.observed[row].sum() - count, len(self.groups) - total
            yield _change("group", row, sides, group=group)

    def against(self, counts: np.ndarray, total: int) -> Iterator[Change]:
        """Yield the nodes whose share differs from that of their `counts` in training."""
        now = [(self.members @ one, one.sum()) for one in (np.ones(len(self.groups)), self._voices)]
        sides = (*now[0], counts, total)
        ratios = ratio_of(*sides)
        # Training has its copies too, so they can only speak against a rise.
        is_more = np.all([chance_of(*one, counts, total) < self.limits / 2 for one in now], axis=0)
        is_less = chance_of(counts, total, *now[0]) < self.limits / 2
        for kind, found in (
            ("more", is_more & (ratios >= LEAST_RATIO)),
            ("less", is_less & (ratios <= 1 / LEAST_RATIO)),
        ):
            for row in np.flatnonzero(found).tolist():
                yield _change(kind, row, (now[0][0][row], now[0][1], counts[row], total))

    def over_time(self, dates: np.ndarray) -> Iterator[Change]:
        """Yield the spikes, and then what rose or fell on the other days. This sets `growth`."""
        starts, days = _days(dates)
        rows, voices = (self._by_day(days, one) for one in (1.0, self._voices_within(days)))
        totals = np.bincount(days[days >= 0])
        windows, calm = _spikes(rows, voices, totals, self.limits)
        for row, first, last, ratio in windows:
            count, total = (
                rows.observed[row, first : last + 1].sum(),
                totals[first : last + 1].sum(),
            )
            sides = count, total, rows.observed[row].sum() - count, totals.sum() - total
            yield _change("spike", row, sides, ratio, start=starts[first], end=starts[last])

        usual = _usual_days(windows, self.parents, len(totals)) & calm
        scales = rows.scales(float(totals.sum()))
        rows, voices = rows.times(usual), voices.times(usual)
        # Days count by their place among the documents, so that a gap in the dates means nothing.
        times = (totals.cumsum() - totals / 2) / totals.sum()
        first = max(int(totals.cumsum().searchsorted(2 * totals.sum() // 3, "right")), 1)
        late, early = slice(first, None), slice(first)
        self.growth = ratio_of(
            *(one[:, part].sum(axis=1) for part in (late, early) for one in rows)
        )
        signs = sum(
            significance.trends(one.times(scales), times, self.limits) for one in (rows, voices)
        )
        rising, falling = (
            (signs == 2) & (self.growth >= LEAST_RATIO),
            (signs == -2) & (self.growth <= 1 / LEAST_RATIO),
        )
        # What nearly all fell on one small day is a burst, even if it is too faint for a spike.
        peaks = rows.observed.argmax(axis=1)
        is_burst = 3 * rows.observed.max(axis=1) > 2 * rows.observed.sum(axis=1)
        is_burst &= totals[peaks] <= significance.WIDEST_SPIKE * totals.sum()
        for row in np.flatnonzero((rising | falling) & ~is_burst).tolist():
            own = rows.observed[row], totals * usual[row]
            figures = tuple(one[part].sum() for part in (late, early) for one in own)
            kind = "rise" if rising[row] else "fall"
            yield _change(
                kind,
                row,
                figures,
                self.growth[row],
                start=starts[first],
                is_partial=not usual[row].all(),
            )

    def _by_day(self, days: np.ndarray, weights: Any) -> Counts:
        """Expect of each day what its groups have on all days together."""
        weights = weights * (days >= 0)
        by_group, group_totals = self.table(self.groups, weights)
        present = sparse.csr_matrix((weights, (self.groups, days.clip(0))))
        expected = by_group.toarray() / np.maximum(group_totals, 1e-9) @ present
        return Counts(self.table(days, weights)[0].toarray(), np.asarray(expected))

    @cached_property
    def _voices(self) -> np.ndarray:
        return originality(self.stream, self.groups)

    def _voices_within(self, days: np.ndarray) -> np.ndarray:
        """What is said again on another day, or in another group, is another voice."""
        return originality(self.stream, (days + 1) * (self.groups.max() + 1) + self.groups)


def _change(kind: str, row: int, sides: Any, ratio: Any = None, **where: Any) -> Change:
    count, total, other_count, other_total = map(round, sides)
    ratio = ratio_of(*np.array(sides, float)) if ratio is None else ratio
    return Change(kind, row, count, total, other_count, other_total, float(ratio), **where)


def _days(dates: np.ndarray) -> tuple[list[date], np.ndarray]:
    """Return the days, or hours, that have a document, and each document's; -1 for none."""
    dated = ~np.isnat(dates)
    is_timed = (dates[dated] != dates[dated].astype("datetime64[D]")).any()
    unit = "h" if is_timed and np.ptp(dates[dated]) < _LEAST_DAYS else "D"
    starts, places = np.unique(dates[dated].astype(f"datetime64[{unit}]"), return_inverse=True)
    days = np.full(len(dates), -1)
    days[dated] = places
    return starts.tolist(), days


def _spikes(
    rows: Counts, voices: Counts, totals: np.ndarray, limits: np.ndarray
) -> tuple[list[Window], np.ndarray]:
    """Return the spikes, and which days no spike crowds.

    On a crowded day all other nodes look low, so the search goes on without it.
    """
    calm, kept = np.ones(len(totals), bool), list[Window]()

    def excess(one: Window) -> float:
        return rows.observed[one.row, one.span].sum() * (1 - 1 / one.ratio)

    for _ in range(_MOST_CROWDING + 1):
        found = significance.spikes(rows.times(calm), voices.times(calm), totals * calm, limits)
        crowding = (one for one in found if excess(one) >= CROWDING * totals[one.span].sum())
        if (largest := max(crowding, key=excess, default=None)) is None:
            break
        calm[largest.span] = False
        kept += [one for one in found if one.first <= largest.last and largest.first <= one.last]
        found = [one for one in found if one not in kept]
    return kept + found, calm


def _usual_days(windows: list[Window], parents: np.ndarray, n_days: int) -> np.ndarray:
    """Return nodes × days, without the spikes of a node and of those below it."""
    usual = np.ones((len(parents), n_days), bool)
    for one in windows:
        row = one.row
        while row >= 0:
            usual[row, one.span], row = False, parents[row]
    return usual
