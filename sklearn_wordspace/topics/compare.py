"""Adding to a description how its topics differ over time, between groups and from training."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from .describing.comparing import Change, Comparison
from .describing.findings import without_repeats, write_findings
from .describing.groups import check_groups
from .describing.periods import check_dates, find_periods
from .describing.summary import Breakdown, Cluster, Spike
from .description import ClusterDescription
from .fitted_pipeline import Clustered


def with_comparisons(
    description: ClusterDescription,
    clustered: Clustered,
    rows: dict[Any, np.ndarray],
    dates: Any,
    groups: Any,
) -> ClusterDescription:
    """`rows` has those of each cluster and subtopic. With a unit, they are passages."""
    nodes, n_documents = [*description.clusters, *description.subtopics], description.n_documents
    stream, passages = clustered.embedded.batches.local("Describing").stream, clustered.passages
    members = own_rows = [rows[node.label] for node in nodes]
    row_of = {node.label: row for row, node in enumerate(nodes)}
    parents = np.array([-1 if node.parent == -1 else row_of[node.parent] for node in nodes], int)
    names, places = (
        ((), np.zeros(n_documents, int)) if groups is None else check_groups(groups, n_documents)
    )
    changes: list[Change] = []
    if clustered.n_trained and clustered.tree:
        counts = np.array([clustered.tree.sizes[node.label] for node in nodes])
        whole = Comparison(members, parents, stream, np.zeros(len(stream.lengths), int))
        changes += whole.against(counts, clustered.n_trained)
        before = (counts / clustered.n_trained).tolist()
        nodes = [one._replace(training_share=x) for one, x in zip(nodes, before, strict=True)]
    if dates is None and groups is None and not clustered.n_trained:
        return description

    if passages:
        owners = passages.owners
        members = [np.unique(owners[own]) for own in own_rows]
        stream = stream._replace(offsets=stream.offsets[passages.offsets])
    comparison = Comparison(members, parents, stream, places)
    starts, periods = np.empty(0, "datetime64[D]"), np.full(n_documents, -1)
    if dates is not None:
        dates = check_dates(dates, n_documents)
        starts, periods = find_periods(dates)
        dates = np.where(periods >= 0, dates, np.datetime64("NaT", "s"))
        changes += comparison.over_time(dates)
        figures = zip(nodes, _shares(comparison, periods), comparison.growth.tolist(), strict=True)
        nodes = [
            one._replace(shares=tuple(shares), growth=growth) for one, shares, growth in figures
        ]
    if groups is not None:
        changes += comparison.between_groups(dates)
        peculiar: list[list[Any]] = [[] for _ in nodes]
        for one in sorted(
            (one for one in changes if one.kind == "group"), key=lambda one: -one.ratio
        ):
            peculiar[one.row].append(names[one.group or 0])
        nodes = [
            one._replace(group_shares=dict(zip(names, shares, strict=True)), peculiar_to=tuple(own))
            for one, shares, own in zip(nodes, _shares(comparison, places), peculiar, strict=True)
        ]

    is_noise = [not hasattr(clustered.clusterer, "classes_") and one.label == -1 for one in nodes]
    kept = without_repeats((one for one in changes if not is_noise[one.row]), nodes)
    # Programs for a pipeline's description look these labels up among its clusters.
    listed = [
        one for one in kept if parents[one.row] < 0 or (clustered.tree and clustered.tree.is_named)
    ]
    listed.sort(key=lambda one: one.ratio)
    cells = places * (len(starts) + 1) + periods + 1
    return replace(
        description,
        clusters=tuple(nodes[: len(description.clusters)]),
        subtopics=tuple(nodes[len(description.clusters) :]),
        periods=tuple(starts.tolist()),
        n_undated=int(np.sum(periods < 0)) if len(starts) else 0,
        groups=names,
        growing=tuple(nodes[one.row].label for one in listed[::-1] if one.kind == "rise"),
        falling=tuple(nodes[one.row].label for one in listed if one.kind == "fall"),
        spikes=tuple(
            Spike(nodes[one.row].label, one.start, one.end, one.ratio)
            for one in listed[::-1]
            if one.kind == "spike"
        ),
        findings=write_findings(kept, nodes, names, "passage" if passages else "document"),
        breakdown=Breakdown(
            _breakdown(
                description, comparison, cells, max(len(names), 1) * (len(starts) + 1), nodes
            ),
            places[description.sample.owners] if description.sample else places[:0],
        ),
    )


def _shares(comparison: Comparison, places: np.ndarray) -> list[list[float]]:
    """Return each node's share of all the documents in each place, with or without a topic."""
    table, totals = comparison.table(places)
    with np.errstate(invalid="ignore"):
        return (table.toarray() / totals).tolist()


def _breakdown(
    description: ClusterDescription,
    comparison: Comparison,
    cells: np.ndarray,
    width: int,
    nodes: list[Cluster],
) -> sparse.csr_matrix:
    row_of = {node.label: row for row, node in enumerate(nodes)}
    themed = (comparison.members[[row_of[n] for n in one.clusters]] for one in description.themes)
    others: list[Any] = [
        *(np.unique(one.indices) for one in themed),
        list(description.unassigned_positions),
        slice(None),
    ]
    counts = [np.bincount(cells[own], minlength=width) for own in others]
    table = comparison.table(cells, width=width)[0]
    return sparse.vstack([table, sparse.csr_matrix(np.array(counts))], "csr", int)
