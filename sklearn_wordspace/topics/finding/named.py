"""Finding topics from their names: a mixture that starts from the names, and is held by them."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from ...vectors.neighbours import row_norms, unit_rows
from . import tuning
from .blocks import Sample
from .cells import Cells
from .kmeans import Groups, Rows
from .topics import find_topics


class Hints(NamedTuple):
    """What the names of some topics say."""

    #: Each name as a document vector; zeros if the text lacks its words.
    vectors: np.ndarray
    #: Sparse, rows × names: the tf-idf cosine of each row with each name.
    mentions: Any


class _Mixture(NamedTuple):
    """Topics as the means of their rows."""

    means: np.ndarray
    sizes: np.ndarray
    #: What each gains in log odds, whatever its size.
    priors: np.ndarray


def follow_names(
    sample: Sample, hints: Hints, n_classes: int, n_new: int | None, n_jobs: int | None
) -> Cells:
    """Return a cell for each name, for each further known class, and then for new topics.

    `n_new` is None for as many new topics as there are subjects that no name fits.
    """
    size = max(tuning.NAMED_ROWS, tuning.ROWS_PER_TOPIC * n_classes)
    rows = np.flatnonzero((np.arange(len(sample.rows)) < size) | (sample.labels >= 0))
    units, labels = sample.rows[rows], sample.labels[rows]
    spare = (0, n_classes - len(hints.vectors))
    mentions = np.pad(hints.mentions[sample.places[rows]].toarray(), ((0, 0), spare))
    mentions[labels >= 0] = np.eye(n_classes, dtype=np.float32)[labels[labels >= 0]]
    starts, n_mentions = _starts(units, np.pad(hints.vectors, (spare, (0, 0))), mentions)
    evidence = tuning.MENTION_ODDS * np.minimum(mentions / tuning.FULL_MENTION, 1)
    evidence[labels >= 0] *= 100

    # Where most rows mention some name, the mentions tell the sizes. "Sports" is seldom written.
    logs = np.log(n_mentions + 2)
    priors = tuning.MENTION_PRIOR * mentions.any(axis=1).mean() * (logs - np.median(logs))
    mixture = _Mixture(starts, np.full(n_classes, len(units) / n_classes), priors)
    if n_new != 0:
        plain = find_topics(sample, n_new and int(starts.any(axis=1).sum()) + n_new, n_jobs)
        others = _others(Rows(units, n_jobs), plain, starts, mentions, n_new)
        mixture = _Mixture(*map(np.concatenate, zip(mixture, others, strict=True)))
    return _settle(units, mixture, unit_rows(starts), evidence)


def _starts(units: np.ndarray, names: np.ndarray, mentions: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return means between each name and the rows that mention it, and how many those are.

    The rows of a topic that holds most of the text lie all around the origin, so its mean is short.
    """
    present = names.any(axis=1)
    if present.sum() > 3:  # What all names share tells none from another.
        names = names - tuning.NAME_CENTRING * np.outer(present, unit_rows(names)[present].mean(0))
    names = unit_rows(names)
    weights = np.sqrt(mentions / np.maximum(mentions.max(axis=0), 1e-9))
    weights *= (mentions / np.maximum(mentions.max(axis=1, keepdims=True), 1e-9)) ** 2
    # The name counts as three rows at a usual distance.
    means = (weights.T @ units + 1.5 * names) / (weights.sum(axis=0) + 3)[:, None]
    directions = names + unit_rows(means)
    return unit_rows(directions) * row_norms(means)[:, None], weights.sum(axis=0)


def _others(
    rows: Rows, centres: np.ndarray, starts: np.ndarray, mentions: np.ndarray, n_new: int | None
) -> _Mixture:
    """Return those of the topics found without names that no name claims.

    A name claims the one nearest to it, and those whose rows mention it nearly as often as any do.
    """
    groups, labels = rows.assign(centres)
    said = Groups(mentions**2, np.ones(len(rows))).joined(labels, len(centres)).sums
    rates = said / (groups.sizes[:, None] + 10)
    claims = (rates / np.maximum(rates.max(axis=0), 1e-9)).max(axis=1)
    claims[(centres @ starts[starts.any(axis=1)].T).argmax(axis=0)] += 1
    order = np.argsort(claims, kind="stable")
    order = order[groups.sizes[order] > 0]
    groups = groups.take(order[:n_new] if n_new else order[claims[order] < tuning.CLAIM])
    return _Mixture(groups.sums / groups.sizes[:, None], groups.sizes, 0 * groups.sizes)


def _settle(
    units: np.ndarray, mixture: _Mixture, anchors: np.ndarray, evidence: np.ndarray
) -> Cells:
    """Take soft steps. The first topics are held by their `anchors`, and favoured by `evidence`."""
    moments, whitening = units.T @ units / len(units), np.eye(units.shape[1])
    present, everything = row_norms(mixture.means) > 0, np.arange(len(mixture.sizes))
    for _ in range(tuning.NAMED_STEPS):
        cells, sharpness = _cells(mixture, whitening)
        scores = sharpness * cells.scores(units, everything)
        scores[:, : len(anchors)] += evidence
        weights = softmax(scores, axis=1)
        sizes = weights.sum(axis=0) + 1
        means = weights.T @ units / sizes[:, None] * present[:, None]
        # Directions in which the rows of one topic vary much say little about the topic.
        variances, axes = np.linalg.eigh(moments - (means.T * sizes) @ means / len(units))
        variances = variances.clip(0) / max(variances.mean(), 1e-9)
        whitening = axes / np.sqrt(1 + tuning.WHITENING * variances)
        directions = unit_rows(means)
        directions[: len(anchors)] += tuning.NAME_WEIGHT * anchors
        mixture = _Mixture(unit_rows(directions) * row_norms(means)[:, None], sizes, mixture.priors)
    return _cells(mixture, whitening)[0]


def _cells(mixture: _Mixture, whitening: np.ndarray) -> tuple[Cells, float]:
    """Return the cells that score by the distance to a mean and by size, and their sharpness."""
    tightness = row_norms(mixture.means) @ mixture.sizes / mixture.sizes.sum()
    sharpness = float(tuning.SHARPNESS / max(1 - tightness, 0.1))
    whitened = mixture.means @ whitening
    # A mean's length counts by its root: in full, a tight topic would lose its fringe.
    lengths = row_norms(whitened)
    usual = max(lengths[lengths > 0].mean(), 1e-9) if lengths.any() else 1
    lengths, gain = np.sqrt(lengths * usual), tightness / usual**2
    normals = gain * (unit_rows(whitened) * lengths[:, None]) @ whitening.T
    odds = mixture.priors + tuning.NAMED_SIZE_WEIGHT * np.log(mixture.sizes / mixture.sizes.mean())
    cells = Cells.of(unit_rows(normals))
    biases = cells.biases + odds / sharpness - gain * (lengths**2 - usual**2) / 2
    scales = row_norms(normals).astype(np.float32)
    return cells._replace(scales=scales, biases=biases.astype(np.float32)), sharpness
