"""Telling apart the languages of a mixed corpus, by their having next to no word in common."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from ...text.stream import Batch, Numbering
from ...text.tokenizing.scanner import is_unspaced
from ...vectors.neighbours import unit_rows
from . import tuning


def find_languages(units: np.ndarray, documents: Batch) -> np.ndarray:
    """Return a number for each document, given their vectors. They are in random order."""
    n_clusters = np.clip(len(units) // tuning.CLUSTER_DOCUMENTS, 1, tuning.MOST_CLUSTERS)
    centres = units[:n_clusters]
    for _ in range(5):
        clusters = np.unique((units @ centres.T).argmax(axis=1), return_inverse=True)[1]
        centres = unit_rows(_members(clusters) @ units, in_place=True)
    # The pairs of characters in Chinese are all topical, while single characters are not.
    kinds = Numbering().add(word[0] if is_unspaced(word) else word for word in documents.words)
    counts = documents.stream.renumber(kinds).term_counts(len(kinds))
    profiles = normalize(_members(clusters) @ counts.sign())
    return connected_components(profiles @ profiles.T > tuning.SAME_LANGUAGE)[1][clusters]


def _members(groups: np.ndarray) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))
