"""Scoring word vectors on analogies and on rated word pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
lazy from scipy.stats import spearmanr

from .._core.files import FilePath
from .formats.questions import read_analogies, read_word_pairs
from .neighbours import inverse_norms, nearest_rows, unit_rows
from .spelling import compose, fold


@dataclass(frozen=True)
class Evaluation:
    """How word vectors did on a file of analogies or of word pairs.

    Attributes
    ----------
    score : float
        The share of analogies answered correctly, or Spearman's correlation with the pairs'
        ratings. NaN if too few items were scored to give one.
    n_scored : int
        The items whose words are all known. The rest do not count towards `score`.
    n_total : int
        The items in the file.
    sections : dict of str to Evaluation
        The result for each named section of an analogy file.

    Examples
    --------
    >>> Evaluation(score=0.75, n_scored=40, n_total=50)
    <Evaluation: score 0.750, coverage 80.0% (40 of 50)>
    """

    score: float
    n_scored: int
    n_total: int
    sections: dict[str, Evaluation] = field(default_factory=dict)

    @property
    def coverage(self) -> float:
        """The share of the items that were scored."""
        return self.n_scored / self.n_total

    def __repr__(self) -> str:
        return (
            f"<Evaluation: score {self.score:.3f}, "
            f"coverage {self.coverage:.1%} ({self.n_scored:,} of {self.n_total:,})>"
        )


def score_analogies(
    path: FilePath, encoding: str, words: Sequence[str], matrix: np.ndarray, ignore_case: bool
) -> Evaluation:
    """Answer "a b c d" with the word nearest to b − a + c, other than those three (3CosAdd)."""
    questions = read_analogies(path, encoding)
    items, first_rows = _look_up(path, [item for _, item in questions], words, ignore_case)
    known = items.min(axis=1) >= 0
    a, b, c, expected = items[known].T
    targets = unit_rows(matrix[b]) - unit_rows(matrix[a]) + unit_rows(matrix[c])
    # Deep enough to get past every spelling of the three given words.
    depth = 1 + 3 * int(np.bincount(first_rows)[items[known]].max(initial=1))
    rows, _ = nearest_rows(matrix, inverse_norms(matrix), targets, depth)
    answers = np.where(rows >= 0, first_rows[rows], -1).T
    answers[(answers == a) | (answers == b) | (answers == c)] = -1
    correct = np.zeros(len(items), dtype=bool)
    correct[known] = answers[(answers >= 0).argmax(axis=0), np.arange(len(a))] == expected

    def tally(chosen: np.ndarray) -> tuple[float, int, int]:
        scored = int(known[chosen].sum())
        return int(correct[chosen].sum()) / scored if scored else np.nan, scored, len(chosen)

    members: dict[str, list[int]] = {}
    for index, (section, _) in enumerate(questions):
        members.setdefault(section, []).append(index)
    sections = {name: Evaluation(*tally(np.array(part))) for name, part in members.items() if name}
    return Evaluation(*tally(np.arange(len(items))), sections)


def score_word_pairs(
    path: FilePath, encoding: str, words: Sequence[str], matrix: np.ndarray, ignore_case: bool
) -> Evaluation:
    """Correlate the ranks of the pairs' cosines with those of their ratings."""
    pairs = read_word_pairs(path, encoding)
    items, _ = _look_up(path, [item for item, _ in pairs], words, ignore_case)
    known = items.min(axis=1) >= 0
    ratings = np.array([rating for _, rating in pairs])[known]
    first, second = (unit_rows(matrix[rows]) for rows in items[known].T)
    cosines = (first * second).sum(axis=1)
    varies = len(set(ratings)) > 1 and len(set(cosines)) > 1
    score = float(spearmanr(ratings, cosines).statistic) if varies else np.nan
    return Evaluation(score, len(ratings), len(pairs))


def _look_up(
    path: FilePath, items: list[list[str]], words: Sequence[str], ignore_case: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the items' rows (-1 if unknown), and for each word the row of its first spelling."""
    if not items:
        raise ValueError(
            f"{path} holds no questions or word pairs. Check that it is the right file."
        )
    key = fold if ignore_case else compose
    rows: dict[str, int] = {}
    first_rows = [rows.setdefault(key(word), row) for row, word in enumerate(words)]
    found = [[rows.get(key(word), -1) for word in item] for item in items]
    # One row more, so that -1 is a valid index even when there are no words.
    return np.array(found), np.array([*first_rows, len(words)])
