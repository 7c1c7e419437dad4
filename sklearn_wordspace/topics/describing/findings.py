"""Saying in plain sentences what changed, and for whom."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from ..._core.readable import percent
from .comparing import Change
from .groups import NO_GROUP
from .summary import Cluster, Finding

#: A finding names a subtopic that has this share of the change, and at most half of the documents.
MOSTLY = 0.6
#: Findings of each kind take turns, in this order.
_KINDS = ("rise", "more", "spike", "group", "fall", "less")


def without_repeats(
    changes: Iterable[Change], nodes: Sequence[Cluster]
) -> dict[Change, int | None]:
    """Leave out what a node above already shows. Note a subtopic that has most of it."""
    row_of = {node.label: row for row, node in enumerate(nodes)}
    kept: dict[Change, int | None] = {}
    by_row: dict[int, list[Change]] = {}
    # A subtopic comes after the nodes above it.
    for one in sorted(changes, key=lambda one: one.row):
        row, above = one.row, []
        while nodes[row].parent != -1:
            above += by_row.get(row := row_of[nodes[row].parent], [])
        if not (same := [other for other in above if _is_same(one, other)]):
            kept[one] = None
            by_row.setdefault(one.row, []).append(one)
        elif (
            one.excess >= MOSTLY * same[0].excess
            and 2 * nodes[one.row].size <= nodes[same[0].row].size
        ):
            kept[same[0]] = one.row
    return kept


def _is_same(one: Any, other: Any) -> bool:
    overlaps = one.kind != "spike" or (
        other.end and one.start <= other.end and other.start <= one.end
    )
    return bool((one.kind, one.group) == (other.kind, other.group) and overlaps)


def write_findings(
    changes: Mapping[Change, int | None], nodes: Sequence[Cluster], groups: Sequence[Any], unit: str
) -> tuple[Finding, ...]:
    """Return a sentence for each change. The largest of each kind come first."""
    by_label, turns, found = {node.label: node for node in nodes}, dict.fromkeys(_KINDS, 0), []
    for one in sorted(changes, key=lambda one: -one.excess * min(abs(one.ratio - 1), 1)):
        node = top = nodes[one.row]
        while top.parent != -1:
            top = by_label[top.parent]
        subject = f"“{node.name}”" + f", subtopic {node.label} of “{top.name}”," * (top is not node)
        group = None if one.group is None else groups[one.group]
        text = f"{subject} {_predicate(one, group, unit)}"
        if (part := changes[one]) is not None:
            text += f" Most of that is “{nodes[part].name}”."
        turns[one.kind] += 1
        finding = Finding(one.kind, node.label, text, one.start, group)
        found.append((turns[one.kind], _KINDS.index(one.kind), finding))
    return tuple(finding for *_, finding in sorted(found, key=lambda entry: entry[:2]))


def _predicate(one: Change, group: Any, unit: str) -> str:
    share, other = (percent(a / max(b, 1)) for a, b in (one[2:4], one[4:6]))
    figures = f"({one.n_found:,} of {one.total:,})"
    if one.kind == "spike":
        days = (
            f"on {_day(one.start)}"
            if one.start == one.end
            else f"between {_day(one.start)} and {_day(one.end)}"
        )
        return (
            f"spiked {days}, to {share} of the documents {figures}, against {other} at other times."
        )
    if one.kind == "group":
        where = "without a group" if group == NO_GROUP else f"of {group}"
        return f"is {share} of the documents {where} {figures}, against {other} of the others."
    if one.kind in ("more", "less"):
        way = "up" if one.kind == "more" else "down"
        return f"is {share} of these {unit}s {figures}, {way} from {other} in training."
    way, since = "rose" if one.kind == "rise" else "fell", f"Since {_day(one.start)}"
    aside = ", spikes aside" * one.is_partial
    # The mixture of groups may have changed as well, and hide it in the totals.
    plain = one.n_found * one.other_total / max(one.other_count * one.total, 1e-9)
    if plain != 0 and one.other_count and abs(one.ratio / plain - 1) > 0.1:
        before = f"{one.ratio:.1f} times what the same groups had before"
        return f"{way}. {since} it is {share} of the documents {figures}, {before}{aside}."
    return (
        f"{way}. {since} it is {share} of the documents {figures}, against {other} before{aside}."
    )


def _day(moment: date | None) -> str:
    hour = f", {moment:%H:%M}" if isinstance(moment, datetime) else ""
    return f"{moment.day} {moment:%b %Y}{hour}" if moment else ""
