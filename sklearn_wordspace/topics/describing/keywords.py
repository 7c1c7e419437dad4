"""Choosing the keywords of groups of documents, and the few that make a name."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.readable import excerpt
from ...documents.embedded_corpus import EmbeddedCorpus
from ...text.stream import offsets_of
from ...text.tokenizing.rules import TextRules
from .as_written import Writings, joined
from .naming import NAME_TERMS, NAME_WIDTH, Wording
from .terms import MOST_WORDS, Terms

#: Terms are counted in a sample of about so many tokens. It has at least so many documents of each
#: group, and at most so many tokens of each document.
SAMPLE_TOKENS = 150_000
LEAST_DOCUMENTS = 20
MOST_TOKENS = 300
#: A keyword is in this many times the share of a group's documents that it has in its siblings'.
LEAST_LIFT = 1.5
#: Added to both shares, so that a rare word gains little by being unheard of elsewhere.
SMOOTHING = 0.05
#: A phrase stands in for its first or last word if it has this share of that word's documents.
PHRASE_SHARE = 0.6
#: One character of a script without spaces is often just a part of a word.
LONE_CHARACTER = 0.1
#: A document that holds one term of a name counts this much for the next.
COVERED = 0.3
#: A name's further terms must gain this share of the first one's score.
WORTH_NAMING = 0.03
_NAME_CANDIDATES, _LEAST_REPEATS = 16, 10


class KeywordFinder:
    """Finds the keywords of groups of documents. Each group is made of some of the `smallest`."""

    def __init__(
        self,
        embedded: EmbeddedCorpus,
        features: np.ndarray,
        documents: Sequence[Any],
        rules: TextRules,
        smallest: Sequence[np.ndarray],
    ) -> None:
        batch = embedded.batches.local("Describing")
        self.rows, self.scales = _sample(smallest, batch.stream.lengths, features)
        self.places = np.full(len(features), -1)
        self.places[self.rows] = np.arange(len(self.rows))
        batch = batch._replace(stream=batch.stream.take(self.rows).openings(MOST_TOKENS))
        self.terms = Terms(batch, features[self.rows], embedded.vectors.vocabulary, rules)
        self.held = self.terms.holders.T.tocsr()
        self.writings, self._texts = Writings(documents), dict[int, str | None]()

    def find(self, siblings: Sequence[np.ndarray], n_keywords: int) -> list[Wording]:
        """Return what tells each of some groups of rows from the others."""
        members = [places[places >= 0] for places in map(self.places.__getitem__, siblings)]
        if not members:
            return []
        weights = list(map(self._weights, members))
        cells = (*map(np.concatenate, (weights, members)), offsets_of(list(map(len, members))))
        counts = sparse.csr_matrix(cells, (len(members), len(self.rows))) @ self.held
        overall = np.bincount(counts.indices, counts.data, counts.shape[1])
        n_documents, n_terms, found = cells[0].sum(), counts.data.sum(), []
        for places, own, (start, end) in zip(
            members, weights, pairwise(counts.indptr), strict=True
        ):
            terms, inside = counts.indices[start:end], counts.data[start:end]
            ranked: dict[int, float] = {}
            if len(terms):
                # Long documents hold more of all terms.
                share = max(own.sum() / n_documents, inside.sum() / n_terms)
                expected = (overall[terms] - inside) * share / max(1 - share, 1e-9)
                ranked = self._ranked(terms, inside, expected, own, 4 * n_keywords)
            left = np.zeros(len(self.rows))
            left[places] = own
            keywords = tuple(islice(self._keywords(ranked, left), n_keywords))
            found.append(
                Wording(self._commonest_text(places) or self._name(ranked, left), keywords)
            )
        return found

    def _weights(self, places: np.ndarray) -> np.ndarray:
        """Return what a group's documents count for. Copies count once, unless they are most."""
        rows = self.scales[places]
        once = rows * self.terms.originality[places]
        return once if 2 * once.sum() > rows.sum() else rows

    def _ranked(
        self,
        terms: np.ndarray,
        inside: np.ndarray,
        expected: np.ndarray,
        weights: np.ndarray,
        depth: int,
    ) -> dict[int, float]:
        """Return the best terms with their scores: share · log lift · topicality."""
        smoothing, sizes = SMOOTHING * weights.sum(), self.terms.sizes[terms]
        repeated = (inside > weights.max() * 1.001) | (len(weights) == 1)
        distinctive = repeated & (inside >= LEAST_LIFT * expected)
        lifts = np.log((inside + smoothing) / (expected + smoothing)) * distinctive
        # Where nothing sets a group apart, what it has must describe it.
        scores = inside * self.terms.topicality[terms] * (lifts if distinctive.any() else 1)
        table, phrases = np.zeros((2, len(self.terms.sizes))), sizes > 1
        table[:, terms] = inside, scores
        counts, of_ends = table[:, self.terms.ends[terms[phrases]]]
        stands_in = inside[phrases, None] >= PHRASE_SHARE * counts
        scores[phrases] = (of_ends * stands_in).max(axis=1) * (scores[phrases] > 0)
        scores[self.terms.is_lone[terms]] *= LONE_CHARACTER
        best = np.flatnonzero(scores > 0)
        best = best[np.lexsort((terms[best], -sizes[best], -scores[best]))]
        best = best[: max(depth, _NAME_CANDIDATES)]
        return dict(zip(terms[best].tolist(), scores[best].tolist(), strict=True))

    def _keywords(self, ranked: dict[int, float], weights: np.ndarray) -> Iterator[str]:
        """Yield the terms that add a word to those before them."""
        used, shown = set[int](), set[str]()
        for term in ranked:
            text = None if (parts := self.terms.parts(term)) <= used else self._text(term, weights)
            # Text without spaces can be cut into one word here and into two there.
            if text and text not in shown:
                used |= self.terms.with_kin(parts)
                shown.add(text)
                yield text

    def _name(self, ranked: dict[int, float], left: np.ndarray) -> tuple[str, ...]:
        """Take the best term, and then those that speak best for the documents that are `left`."""
        holders = {term: self.terms.holding(term) for term in islice(ranked, _NAME_CANDIDATES)}
        whole = {term: left[own].sum() for term, own in holders.items()}
        gains, name, used = {term: ranked[term] for term in holders}, list[str](), set[int]()
        least, fresh = WORTH_NAMING * max(gains.values(), default=0), set(gains)
        while gains and len(name) < NAME_TERMS:
            # Gains only fall, so it is enough to bring the highest up to date.
            if (best := max(gains, key=gains.__getitem__)) not in fresh:
                gains[best] = ranked[best] * (left[holders[best]].sum() / whole[best])
                fresh.add(best)
                continue
            if gains.pop(best) < least:
                break
            parts = self.terms.parts(best)
            text = self._text(best, left) if used.isdisjoint(parts) else None
            if text and text not in name and (not name or _fits([*name, text])):
                name.append(text)
                left[holders[best]] *= COVERED
                used, fresh = used | self.terms.with_kin(parts), set()
        return tuple(name)

    def _text(self, term: int, weights: np.ndarray) -> str | None:
        """Return a term as a group writes it. A phrase that punctuation parts is none."""
        if term not in self._texts:
            holders, tokens = self.terms.holding(term), self.terms.tokens(term)
            holders = holders[np.argsort(-weights[holders], kind="stable")[:40]]
            text = self.writings.usual(tokens, self.rows[holders].tolist())
            self._texts[term] = text or (tokens[0] if len(tokens) == 1 else None)
        return self._texts[term]

    def _commonest_text(self, places: np.ndarray) -> tuple[str, ...]:
        """Return a short text that most of a group's rows repeat, such as "N/A", if any."""
        stream, originality = self.terms.stream, self.terms.originality[places]
        if len(places) < _LEAST_REPEATS:
            return ()
        place, n_copies = places[originality.argmin()], 1 / originality.min()
        words = stream.ids[stream.offsets[place] : stream.offsets[place + 1]]
        is_most = 2 * min(n_copies, np.sum(originality == originality.min())) > len(places)
        if not (is_most and 0 < len(words) <= MOST_WORDS and self.terms.is_known[words].all()):
            return ()
        tokens = [self.terms.words[word] for word in words]
        return (self.writings.usual(tokens, [self.rows[place]]) or joined(tokens),)


def _fits(terms: list[str]) -> bool:
    return excerpt(name := ", ".join(terms), NAME_WIDTH) == name


def _sample(
    groups: Sequence[np.ndarray], lengths: np.ndarray, features: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return rows of each group, and how many each stands for. Their order plays no part."""
    share = SAMPLE_TOKENS / max(np.minimum(lengths, MOST_TOKENS).sum(), 1)
    rows, scales = [np.empty(0, int)], [np.empty(0)]
    for own in filter(len, groups):
        size = min(max(math.ceil(share * len(own)), LEAST_DOCUMENTS), len(own))
        turns = ((np.arange(size) + 0.5) * len(own) / size).astype(int)
        rows.append(own[np.argsort(features[own, -1], kind="stable")[turns]])
        scales.append(np.full(size, len(own) / size))
    return np.concatenate(rows), np.concatenate(scales)
