"""Describing the new documents that fit none of a model's topics."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import bdtrc
from sklearn.base import clone

from ..._core.readable import percent
from ..describe import summarize
from ..describing.summary import Cluster, Finding
from ..description import ClusterDescription
from ..fitted_pipeline import Clustered, fit_features, flat_steps
from ..novelty import score_novelty
from ..sample import checksums

#: A document fits no topic if it is more novel than all but this share of the training documents.
USUAL_MISFITS = 0.02
#: From this share on, the misfits are a finding in themselves.
MANY_MISFITS = 0.15
#: A new subject has so many distinct misfits, which are this share of its documents.
LEAST_MISFITS = 8
MISFIT_SHARE = 0.4
_MOST_DOCUMENTS = 3000


def novelty_limit(clustered: Clustered) -> float:
    """Return the novelty above which later documents fit no topic, given the training ones."""
    rows = np.flatnonzero(clustered.cells >= 0)
    rows = rows[np.argsort(clustered.features[rows, -1])[:: 1 + len(rows) // _MOST_DOCUMENTS]]
    scores = score_novelty(clustered.embedded[rows], clustered.features[rows], clustered.clusterer)
    return float(np.quantile(scores, 1 - USUAL_MISFITS)) if len(rows) else 1.0


def with_new_subjects(
    description: ClusterDescription, clustered: Clustered, pipeline: Any, keys: Any, n_shown: int
) -> ClusterDescription:
    """Learn topics from the new documents alone, and keep those that are largely misfits."""
    limit, lengths = (
        clustered.tree and clustered.tree.novelty_limit,
        clustered.embedded.batches.local("Describing").stream.lengths,
    )
    if limit is None:
        return description
    is_misfit = score_novelty(clustered.embedded, clustered.features, clustered.clusterer) > limit
    is_misfit &= lengths > 0
    unit = "passage" if clustered.passages else "document"
    owners = clustered.passages.owners if clustered.passages else np.arange(len(lengths))
    description = replace(
        description, misfit_positions=tuple(np.unique(owners[is_misfit]).tolist())
    )
    if is_misfit.sum() >= max(LEAST_MISFITS, MANY_MISFITS * len(lengths)):
        figures = f"{percent(is_misfit.mean())} of these {unit}s ({is_misfit.sum():,})"
        text = f"{figures} are unlike any topic, against {USUAL_MISFITS:.0%} in training."
        description = replace(
            description, findings=(Finding("new", -1, text), *description.findings)
        )
    # The others show the new fit what is usual.
    draw = np.random.default_rng(0).permutation
    misfits, others = (
        draw(np.flatnonzero(own))[:_MOST_DOCUMENTS] for own in (is_misfit, ~is_misfit)
    )
    rows = np.r_[misfits, others]
    texts = [clustered.documents[row] for row in rows.tolist()]
    hashes = checksums(texts)
    if len(set(hashes[: len(misfits)])) < LEAST_MISFITS or (fresh := _fit(pipeline, texts)) is None:
        return description

    tree: Any = fresh.tree
    weights = np.r_[
        [is_misfit.sum() / len(misfits)] * len(misfits),
        [(~is_misfit).sum() / max(len(others), 1)] * len(others),
    ]
    members, chosen = tree.members(fresh.cells), dict[int, int]()
    for node in sorted(members, key=tree.paths.__getitem__):
        own = members[node]
        odd = own[own < len(misfits)]
        n_voices = len(set(hashes[odd]))
        is_new = (
            n_voices >= LEAST_MISFITS and weights[odd].sum() >= MISFIT_SHARE * weights[own].sum()
        )
        if (
            is_new
            and bdtrc(n_voices - 1, len(own), 4 * USUAL_MISFITS) * len(members) < USUAL_MISFITS
            and chosen.keys().isdisjoint(tree.paths[node])
        ):
            chosen[node] = round(weights[own].sum())
    if not chosen:
        return description
    labels = np.full(len(rows), -1)
    for node in chosen:
        labels[members[node]] = node
    described = summarize(fresh._replace(labels=labels, clusterer=None, tree=None), 10, n_shown)
    subjects: list[Cluster] = []
    for one in sorted(
        (one for one in described.clusters if one.label >= 0), key=lambda one: -chosen[one.label]
    ):
        positions = tuple(owners[rows[list(one.positions)]].tolist())
        own_keys = tuple(keys[row] for row in positions) if keys else positions
        subjects.append(
            one._replace(
                label=len(subjects), size=chosen[one.label], positions=positions, keys=own_keys
            )
        )
    new = [_finding(one, len(lengths), unit) for one in subjects]
    findings = (
        sorted([*description.findings, *new[:3]], key=lambda one: one.kind != "new") + new[3:]
    )
    return replace(description, new_subjects=tuple(subjects), findings=tuple(findings))


def _fit(pipeline: Any, texts: list[Any]) -> Clustered | None:
    pipeline = clone(pipeline)
    try:
        clustered = fit_features(pipeline, texts)
        clusterer = flat_steps(pipeline)[-1].set_params(n_clusters="auto", min_similarity=None)
        clusterer.fit(clustered.features)
    except ValueError:  # They have too few words in common to learn from.
        return None
    return clustered._replace(tree=clusterer.tree_, cells=clusterer.cells_)


def _finding(subject: Cluster, total: int, unit: str) -> Finding:
    figures = f"about {subject.size:,} {unit}s ({percent(subject.size / total)})"
    return Finding(
        "new",
        subject.label,
        f"“{subject.name}” is new: it has {figures}, and many of them fit no topic.",
    )
