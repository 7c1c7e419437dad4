"""Finding the words of the vocabulary that set each cluster apart."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
from scipy import sparse

from ...documents.embedded_corpus import EmbeddedCorpus

#: How many times more common inside a cluster than outside it a distinctive word is, at least.
MIN_LIFT = 2
# A user's tokenizer may keep punctuation.
_NO_PUNCTUATION = re.compile(r"[^\W_]").search


def find_words(
    embedded: EmbeddedCorpus, members: Sequence[np.ndarray], n_words: int
) -> list[tuple[str, ...]]:
    """Return the most distinctive words of each group of rows. Copies count once."""
    if (distinct := embedded.batches.distinct_rows) is not None:
        counts = np.bincount(distinct, minlength=len(embedded)) > 0
        members = [rows[own] if (own := counts[rows]).any() else rows for rows in members]
    spelled = (
        map(embedded.vectors.words.__getitem__, columns)
        for columns in distinctive_words(embedded.term_counts, members)
    )
    return [tuple(islice(filter(_NO_PUNCTUATION, words), n_words)) for words in spelled]


def distinctive_words(
    term_counts: sparse.csr_matrix, members: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Return each cluster's distinctive columns, best first, given its rows.

    A word counts once in a document, so that one repetitive document cannot name its cluster.
    """
    held = [term_counts[rows].indices for rows in members]
    overall = np.bincount(np.concatenate([np.empty(0, np.int32), *held]))
    n_documents, n_pairs = sum(map(len, members)), int(overall.sum())
    found = []
    for rows, columns in zip(members, held, strict=True):
        candidates, inside = np.unique(columns, return_counts=True)
        # "the" is in more of a cluster's documents if they are long, and is more of their words
        # if they are short. Expecting the larger of the two shares discounts both effects.
        share = max(len(rows) / max(n_documents, 1), len(columns) / max(n_pairs, 1))
        outside = overall[candidates] - inside
        lifted = inside * (1 - share) >= MIN_LIFT * outside * share
        kept = lifted & (inside >= min(2, len(rows))) & (share < 1)
        candidates, inside = candidates[kept], inside[kept]
        scores = inside * np.log(inside / (share * overall[candidates])) ** 2
        found.append(candidates[np.argsort(-scores, kind="stable")])
    return found
