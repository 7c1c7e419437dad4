"""Finding the words that set each cluster apart."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...documents.embedded_corpus import EmbeddedCorpus
from ...vectors.neighbours import row_norms
from .naming import Phrasebook

#: How many times more common inside a cluster than outside it a distinctive word is, at least.
MIN_LIFT = 2
#: Keywords are taken from this many of the most distinctive words, or five for each one asked for.
_CANDIDATES = 60
#: A sample has at least so many documents of the smallest group.
_SAMPLE_DOCUMENTS = 30
# A user's tokenizer may keep punctuation.
_NO_PUNCTUATION = re.compile(r"[^\W_]").search


class Words(NamedTuple):
    """What sets a cluster apart."""

    #: Words of the vocabulary.
    words: tuple[str, ...]
    #: Words and phrases for people to read.
    keywords: tuple[str, ...]


class WordFinder:
    """Finds the words and the keywords of any groups of some documents."""

    def __init__(self, embedded: EmbeddedCorpus) -> None:
        self.term_counts, self.words = embedded.term_counts, embedded.vectors.words
        self.known = embedded.has_vector
        batches = embedded.batches
        #: Each document's place among the distinct ones, whose order is random; -1 for a copy.
        self.ranks = np.full(len(batches), -1)
        rows = batches.distinct_rows
        rows = np.random.default_rng(0).permutation(len(batches)) if rows is None else rows
        self.ranks[rows] = np.arange(len(rows))
        tally = batches.distinct.tally
        self.phrasebook = Phrasebook(
            batches.handles[0], tally.counts, tally.vocabulary, embedded.vectors.vocabulary
        )
        self.lengths = row_norms(embedded.vectors.matrix)

    def find(
        self, members: Sequence[np.ndarray], n_words: int, sample_tokens: int = 0
    ) -> list[Words]:
        """Return those of each group of rows, or of `sample_tokens` of it. Copies count once."""
        members = [rows[own] if (own := self.ranks[rows] >= 0).any() else rows for rows in members]
        members = [rows[np.argsort(self.ranks[rows], kind="stable")] for rows in members]
        if sample_tokens:
            n_tokens = sum(np.diff(self.term_counts.indptr)[rows].sum() for rows in members)
            smallest = min((len(rows) for rows in members if len(rows)), default=1)
            share = max(
                sample_tokens * len(members) / max(n_tokens, 1), _SAMPLE_DOCUMENTS / smallest
            )
            members = [rows[: math.ceil(share * len(rows))] for rows in members]
        found, depth = [], max(_CANDIDATES, 5 * n_words)
        for rows, (candidates, scores) in zip(
            members, distinctive_words(self.term_counts, members), strict=True
        ):
            ranked = filter(_NO_PUNCTUATION, map(self.words.__getitem__, candidates))
            if not len(candidates):  # Nothing sets it apart, so what it has must describe it.
                candidates, scores = np.unique(self.term_counts[rows].indices, return_counts=True)
            # In any language, function words get short vectors.
            order = np.argsort(-scores * self.lengths[candidates], kind="stable")[:depth]
            telling = [self.words[word] for word in candidates[order]]
            keywords = self.phrasebook.keywords(rows, telling, n_words)
            found.append(Words(tuple(islice(ranked, n_words)), keywords))
        return found


def distinctive_words(
    term_counts: sparse.csr_matrix, members: Sequence[np.ndarray]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return each cluster's distinctive columns and their scores, best first, given its rows.

    A word counts once in a document, so that one repetitive document cannot name its cluster.
    """
    held = [term_counts[rows].indices for rows in members]
    overall = np.bincount(np.concatenate([np.empty(0, np.int32), *held]))
    n_documents, n_pairs = sum(map(len, members)), overall.sum()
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
        order = np.argsort(-scores, kind="stable")
        found.append((candidates[order], scores[order]))
    return found
