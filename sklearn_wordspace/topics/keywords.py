"""Finding the words that set each cluster apart."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
from scipy import sparse

#: How many times more common inside a cluster than outside it a distinctive word is, at least.
MIN_LIFT = 2
# A user's tokenizer may keep punctuation.
_HAS_A_LETTER = re.compile(r"[^\W_]").search


def distinctive_words(
    term_counts: sparse.csr_matrix,
    words: Sequence[str],
    members: Sequence[np.ndarray],
    n_words: int,
) -> list[tuple[str, ...]]:
    """Return the most distinctive words of each cluster, given the rows of its documents.

    A word counts once in a document, so that one repetitive document cannot name its cluster.
    """
    present = term_counts.sign()
    overall = np.bincount(present.indices, minlength=len(words))
    n_documents = sum(map(len, members))
    found = []
    for rows in members:
        held = present[rows].indices
        candidates, inside = np.unique(held, return_counts=True)
        # "the" is in more of a cluster's documents if they are long, and is more of their words
        # if they are short. Expecting the larger of the two shares discounts both effects.
        share = max(len(rows) / max(n_documents, 1), len(held) / max(present.nnz, 1))
        outside = overall[candidates] - inside
        lifted = inside * (1 - share) >= MIN_LIFT * outside * share
        kept = lifted & (inside >= min(2, len(rows))) & (share < 1)
        candidates, inside = candidates[kept], inside[kept]
        scores = inside * np.log(inside / (share * overall[candidates])) ** 2
        ranked = (words[index] for index in candidates[np.argsort(-scores, kind="stable")])
        found.append(tuple(islice(filter(_HAS_A_LETTER, ranked), n_words)))
    return found
