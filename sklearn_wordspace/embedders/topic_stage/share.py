"""How far to follow a teacher rather than the text."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from . import tuning


def teacher_share(
    ours: np.ndarray, theirs: np.ndarray, counts: sparse.csr_matrix, n_tokens: int, spread: float
) -> float:
    """Return a share that rises with the teacher's agreement, and falls with more text.

    `spread` is the variance of its unit vectors. An encoder crowds text that it cannot read.
    """
    some, root = slice(tuning.JUDGED_DOCUMENTS), np.clip(n_tokens, 1, tuning.ENOUGH_TOKENS) ** 0.5
    beyond_words, with_words = correlations(ours[some], theirs[some], counts[some])
    # From little text our vectors are too poor to confirm any teacher. One that follows the words,
    # but not them alone, then gets the benefit of the doubt.
    doubt = tuning.BENEFIT / root * max(with_words, 0) * (1 - with_words) ** 2 * spread**4
    weight = (max(beyond_words, 0) + doubt) ** 1.5
    return weight / (weight + tuning.OWN_WEIGHT * root)


def correlations(
    ours: np.ndarray, theirs: np.ndarray, counts: sparse.csr_matrix
) -> tuple[float, float]:
    """Return how the teacher's cosines correlate with ours given the words', and with the words'.

    An encoder that does not know the language still sees which documents share words. Only one
    that does agrees with us beyond that.
    """
    words, pairs = normalize(counts), np.triu(np.ones((len(ours),) * 2, bool), 1)
    shared = (words @ words.T).toarray()
    shared -= shared.mean(axis=0) + shared.mean(axis=1, keepdims=True)
    cosines = np.array(
        [table[pairs] for table in (ours @ ours.T, theirs @ theirs.T, shared)], float
    )
    cosines -= cosines.sum(axis=1, keepdims=True) / max(pairs.sum(), 1)
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True) + 1e-4
    (_, both, own), (_, _, taught), _ = cosines @ cosines.T
    return (both - own * taught) / np.sqrt((1 - own**2) * (1 - taught**2)), taught
