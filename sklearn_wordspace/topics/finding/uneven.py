"""Known classes of which one is far larger than the others.

Centring spreads such a class around the origin, so the direction of its centre means little, and
steps of k-means would deal it out among the others.
"""

import numpy as np
from scipy.special import softmax

from ...vectors.neighbours import row_norms, unit_rows
from . import tuning
from .cells import Cells
from .kmeans import Rows


def uneven_spreads(free: Rows, examples: list[np.ndarray]) -> np.ndarray | None:
    """Return the share of the `free` rows that each class spreads over, if one is far the widest.

    The wider a class, the more rows lie nearer to its other examples than one example does.
    """
    probes, spreads = free.units[: tuning.PROBE_ROWS], np.full(len(examples), np.nan)
    for label, own in enumerate(examples):
        if len(own := own[:50]) >= tuning.LEAST_PART_ROWS:
            others = unit_rows(own.sum(axis=0) - own).astype(np.float32)
            nearer = probes @ others.T > np.einsum("ij,ij->i", own, others)
            spreads[label] = np.median(nearer.mean(axis=0)) + 0.005
    if np.count_nonzero(~np.isnan(spreads)) < 2:
        return None
    spreads = np.nan_to_num(spreads, nan=np.nanmedian(spreads))
    # Among more classes, one is likelier to have poor examples.
    enough = 1 / len(spreads) + tuning.LEAD if len(spreads) <= 4 else tuning.LEAD_AMONG_MANY
    return spreads if spreads.max() >= max(tuning.LEAST_SPREAD, enough * spreads.sum()) else None


def uneven_cells(free: Rows, examples: list[np.ndarray], spreads: np.ndarray) -> Cells:
    """Fit a mixture of round Gaussians whose sizes follow the `spreads`."""
    # A few poor examples make an ordinary class look wide too. But then the others are not narrow.
    trust = np.clip(2 - (spreads.sum() - spreads.max()) / tuning.NARROW, 0, 1)
    shares = spreads / spreads.sum()
    given = means = np.array([own.mean(axis=0) for own in examples])
    units, classes = free.units[: tuning.START_ROWS], np.arange(len(shares))
    for _ in range(tuning.LAST_STEPS + 1):
        lengths = row_norms(means)
        sharpness = tuning.SHARPNESS / max(1 - lengths**2 @ shares, 0.05) / lengths.mean()
        biases = trust * tuning.SIZE_WEIGHT * np.log(shares) / sharpness - lengths**2 / 2
        cells = Cells.of(unit_rows(means))._replace(
            scales=lengths.astype(np.float32), biases=biases.astype(np.float32)
        )
        weights = softmax(sharpness * cells.scores(units, classes), axis=1)
        means = (given + (weights.T @ units + given) / (weights.sum(axis=0)[:, None] + 1)) / 2
    return cells
