"""Describing the new documents that fit none of a model's topics."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import bdtrc
from sklearn.base import clone

from ..._core.readable import percent
from ...documents.vectorizer import DocumentVectorizer
from ...text.stream import look_up
from ...text.tokenizing.containers import iterate_documents
from ..describe import summarize
from ..describing.significance import FALSE_ALARMS, chance_of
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
#: A document counts as one too if it has a word that is surely so many times as common as before.
SURGE = 2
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
    """Add the documents that fit no topic, their subjects, and the findings about them."""
    if clustered.tree is None or (limit := clustered.tree.novelty_limit) is None:
        return description
    is_misfit = score_novelty(clustered.embedded, clustered.features, clustered.clusterer) > limit
    is_misfit &= clustered.embedded.batches.local("Describing").stream.lengths > 0
    owners = clustered.passages.owners if clustered.passages else np.arange(len(is_misfit))
    unit, subjects, news = "passage" if clustered.passages else "document", list[Cluster](), []
    if is_misfit.sum() >= max(LEAST_MISFITS, MANY_MISFITS * len(is_misfit)):
        figures = f"{percent(is_misfit.mean())} of these {unit}s ({is_misfit.sum():,})"
        text = f"{figures} are unlike any topic, against {USUAL_MISFITS:.0%} in training."
        news.append(Finding("new", -1, text))
    documents = list(iterate_documents(clustered.documents))
    is_odd = is_misfit | _have_surging_words(pipeline, clustered)
    for label, one in enumerate(_subjects(pipeline, documents, is_odd, n_shown)):
        positions = tuple(owners[list(one.positions)].tolist())
        own_keys = tuple(keys[row] for row in positions) if keys else positions
        subjects.append(one._replace(label=label, positions=positions, keys=own_keys))
        figures = f"about {one.size:,} {unit}s ({percent(one.size / len(is_misfit))})"
        text = f"“{one.name}” is new since training, and has {figures}."
        news.append(Finding("new", label, text))
    return replace(
        description,
        misfit_positions=tuple(np.unique(owners[is_misfit]).tolist()),
        new_subjects=tuple(subjects),
        findings=(*news[:3], *description.findings, *news[3:]),
    )


def _have_surging_words(pipeline: Any, clustered: Clustered) -> np.ndarray:
    """Return which documents have a word that was far rarer in training.

    A new subject can lie near an old topic, and then only its words give it away.
    """
    batches, steps = clustered.embedded.batches, flat_steps(pipeline)
    if not (counted := [step for step in steps if isinstance(step, DocumentVectorizer)]):
        return np.zeros(len(batches), bool)
    earlier, (stream, words, _) = counted[0], batches.local("Describing")
    # The model keeps no word that was in only two documents.
    before = np.r_[earlier.word_statistics_[1], 2][look_up(words, earlier.vocabulary_)]
    now = batches.distinct.local("Describing").stream.frequencies(len(words))[1]
    chances = chance_of(now, SURGE * len(batches.distinct), before, earlier.n_documents_)
    surging = chances < FALSE_ALARMS / max(np.sum(now >= LEAST_MISFITS), 1)
    return stream.renumber(np.where(surging, 0, -1).astype(np.int32)).lengths > 0


def _subjects(
    pipeline: Any, documents: list[Any], is_misfit: np.ndarray, n_shown: int
) -> list[Cluster]:
    """Learn topics from the new documents alone, and return those that are largely misfits."""
    # The other documents show the new fit what is usual.
    shuffle, parts = np.random.default_rng(0).permutation, (is_misfit, ~is_misfit)
    drawn = [shuffle(np.flatnonzero(own))[:_MOST_DOCUMENTS] for own in parts]
    scales = [own.sum() / max(len(rows), 1) for own, rows in zip(parts, drawn, strict=True)]
    rows, weights = np.concatenate(drawn), np.repeat(scales, list(map(len, drawn)))
    hashes = checksums(texts := [documents[row] for row in rows.tolist()])
    if len(set(hashes[is_misfit[rows]])) < LEAST_MISFITS or not (fresh := _fit(pipeline, texts)):
        return []

    tree: Any = fresh.tree
    members, labels, sizes = tree.members(fresh.cells), np.full(len(rows), -1), {}
    for node in sorted(members, key=tree.paths.__getitem__):
        odd = (own := members[node])[is_misfit[rows[own]]]
        n_voices = len(set(hashes[odd]))
        if n_voices < LEAST_MISFITS or weights[odd].sum() < MISFIT_SHARE * weights[own].sum():
            continue
        chance = bdtrc(n_voices - 1, len(own), MANY_MISFITS)
        if chance < FALSE_ALARMS / len(members) and labels[own[0]] < 0:
            labels[own], sizes[node] = node, round(weights[own].sum())
    if not sizes:
        return []
    described = summarize(fresh._replace(labels=labels, clusterer=None, tree=None), 10, n_shown)
    found = (
        one._replace(size=sizes[one.label], positions=tuple(rows[list(one.positions)].tolist()))
        for one in described.clusters
        if one.label >= 0
    )
    return sorted(found, key=lambda one: -one.size)


def _fit(pipeline: Any, texts: list[Any]) -> Clustered | None:
    pipeline = clone(pipeline)
    try:
        clustered = fit_features(pipeline, texts)
        clusterer = flat_steps(pipeline)[-1].set_params(n_clusters="auto", min_similarity=None)
        clusterer.fit(clustered.features)
    except ValueError:  # They have too few words in common to learn from.
        return None
    return clustered._replace(tree=clusterer.tree_, cells=clusterer.cells_)
