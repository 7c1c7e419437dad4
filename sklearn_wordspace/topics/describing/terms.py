"""The words and phrases from which names are made, and which documents hold each."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import compress

import numpy as np
from scipy import sparse

from ...text.stream import Batch, TokenStream
from ...text.tokenizing.fingerprints import BASE
from ...text.tokenizing.rules import TextRules
from ...text.tokenizing.scanner import are_unspaced
from ...text.tokenizing.spelling import spelling_of
from ...text.tokenizing.tokenizer import cut
from ...vectors.neighbours import row_norms, unit_rows
from .forms import commonest_forms, has_case, related_forms
from .function_words import function_words, is_wordlike
from .unspaced import whole_words

#: Documents that share a run of so many tokens are to that extent copies of each other.
COPIED_RUN = 5
#: Forms of a word lie in documents whose means have this cosine.
ALIKE = 0.2
#: A word is as topical as can be if two documents that share it have this cosine.
TOPICAL = 0.15
MOST_WORDS = 4
#: A bare word is shown if its commonest form is in at most so many times as many documents.
_BARE = 8
#: Forms are looked for among so many of the commonest words.
_MOST_INFLECTED = 5000
#: Names are saved with a model. So what is not in its vocabulary must stand in about three distinct
#: documents, and so must a phrase, unless it is two known words that a form letter repeats.
_PUBLIC_DOCUMENTS, _PUBLIC_ROWS = 2.5, 20
#: The Korean particles in which no noun of three syllables ends by itself.
_SURE_PARTICLE = re.compile("(?<=..)(?:[을를에]|에서|에게|으로)$")
#: Function words that can end a phrase, as in "top up".
_PARTICLES = {"up", "down", "out", "off", "in", "on", "over"}


class Terms:
    """The terms of some documents: each word with all its forms, and after those the phrases."""

    def __init__(
        self, batch: Batch, features: np.ndarray, known: Container[str], rules: TextRules
    ) -> None:
        has_pairs = not (batch.listed or rules["tokenizer"] or rules["token_pattern"])
        batch = whole_words(batch) if has_pairs else batch
        #: What each document counts for: 1, less what it shares with others.
        self.originality = originality(batch.stream)
        self.stream, self.words = _by_count(batch)
        holders = self.stream.word_counts(len(self.words)).astype(np.float32)
        n_tokens, holders.data[:] = np.asarray(holders.sum(axis=1)).ravel(), 1
        n_tokens[-1] = 0
        self._n_documents = np.diff(holders.indptr)

        is_cut = are_unspaced(self.words) & has_pairs
        self.is_known = _are_known(self.words, is_cut, known, rules)
        usable = self.is_known | is_cut & (holders @ self.originality >= _PUBLIC_DOCUMENTS)
        unwanted = function_words(self.words, n_tokens, spelling_of(rules)) | rules["stop_words"]
        telling = [is_wordlike(word) and word.lower() not in unwanted for word in self.words]
        self._telling = usable & np.array(telling, bool)
        means, topicality = _contexts(holders, features, self.originality)
        self._find_forms(usable & ~is_cut, means)

        forms = np.flatnonzero(self._telling)
        cells = (np.ones(len(forms), np.float32), (self._heads[forms], forms))
        pooled = sparse.csr_matrix(cells, (len(self.words),) * 2) @ holders
        by_size = [(np.arange(len(self.words))[:, None], pooled), *self._find_phrases(usable)]
        self._phrases = [phrase for words, _ in by_size[1:] for phrase in words.tolist()]
        #: Terms × documents, of ones.
        self.holders = sparse.vstack([rows for _, rows in by_size], "csr")
        self.holders.data[:] = 1
        #: Each term's number of words, and its first and its last.
        self.sizes = np.concatenate([np.full(*words.shape) for words, _ in by_size])
        self.ends = self._heads[np.concatenate([words[:, [0, -1]] for words, _ in by_size])]
        self.topicality = topicality[self.ends].max(axis=1)
        lone = np.array([len(word) < 4 and sum(map(str.isalnum, word)) == 1 for word in self.words])
        #: Which are one character, with any marks.
        self.is_lone = (self.sizes == 1) & lone[self.ends[:, 0]]

    def holding(self, term: int) -> np.ndarray:
        """Return the documents that hold a term."""
        return self.holders.indices[self.holders.indptr[term] : self.holders.indptr[term + 1]]

    def parts(self, term: int) -> set[int]:
        """Return the telling words of a term, whatever their forms."""
        if term < len(self.words):
            return {term}
        words = self._phrases[term - len(self.words)]
        return {int(self._heads[word]) for word in words if self._telling[word]}

    def with_kin(self, words: set[int]) -> set[int]:
        """Return some words and all that a reader may take for their forms."""
        for _ in range(2):  # Two forms may be linked only by the bare word.
            words = words.union(*(self._kin.get(word, ()) for word in words))
        return words

    def tokens(self, term: int) -> list[str]:
        """Return the words of a phrase, or the form in which to show a word."""
        if term >= len(self.words):
            return [self.words[word] for word in self._phrases[term - len(self.words)]]
        if has_case(self.words[term]):
            return [self.words[term]]
        # Korean and Arabic attach whole words, so the bare one reads best if it is common enough.
        forms = np.flatnonzero(self._heads == term)
        forms = forms[_BARE * self._n_documents[forms] >= self._n_documents[term]]
        bare = min((self.words[at] for at in forms if self.words[at] in self.words[term]), key=len)
        return [_SURE_PARTICLE.sub("", bare)]

    def _find_forms(self, usable: np.ndarray, means: np.ndarray) -> None:
        """Find each word's commonest form, and the other words that may be forms of it."""
        # In Korean or Arabic, a function word has forms too.
        places = [
            at
            for at in np.flatnonzero(usable[:_MOST_INFLECTED]).tolist()
            if (word := self.words[at]).isalpha()
            and (self._telling[at] or (len(word) > 1 and not has_case(word)))
        ]
        related = related_forms([self.words[at] for at in places])
        pairs, sure = np.array(places, int)[related[:, :2]], related[:, 2] > 0
        alike = np.einsum("ij,ij->i", means[pairs[:, 0]], means[pairs[:, 1]]) > ALIKE
        telling = self._telling[pairs].all(axis=1)
        self._telling[pairs[sure & ~telling]] = False
        self._heads = commonest_forms(pairs[sure & alike & telling], len(self.words))
        self._kin = defaultdict[int, set[int]](set)
        for first, second in self._heads[pairs].tolist():
            self._kin[first].add(second)
            self._kin[second].add(first)

    def _find_phrases(self, usable: np.ndarray) -> Iterator[tuple[np.ndarray, sparse.csr_matrix]]:
        """Yield the common runs of each length that start and end in telling words, and holders."""
        (ids, offsets), lengths = self.stream, self.stream.lengths
        document = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        is_particle = np.array([word in _PARTICLES for word in self.words], bool)
        repeated = usable & (self._n_documents >= _PUBLIC_DOCUMENTS)
        starts = np.flatnonzero((self._telling & repeated)[ids])
        runs = ids[starts].astype(np.int64)
        for size in range(2, MOST_WORDS + 1):
            fits = starts + size <= offsets[1:][document[starts]]
            fits[fits] = repeated[ids[starts[fits] + size - 1]]
            starts, keys = starts[fits], runs[fits] * len(self.words) + ids[starts[fits] + size - 1]
            _, runs, counts = np.unique(keys, return_inverse=True, return_counts=True)
            common = counts >= _PUBLIC_DOCUMENTS
            starts, runs = starts[common[runs]], (np.cumsum(common) - 1)[runs[common[runs]]]
            cells = (np.ones(len(runs), np.float32), (runs, document[starts]))
            holders = sparse.csr_matrix(cells, (common.sum(), len(lengths)))
            holders.data[:] = 1
            examples = np.empty(common.sum(), int)
            examples[runs] = starts
            words, n_rows = ids[examples[:, None] + np.arange(size)], np.diff(holders.indptr)
            public = holders @ self.originality >= _PUBLIC_DOCUMENTS
            public |= (size == 2) & (n_rows >= _PUBLIC_ROWS) & self.is_known[words].all(axis=1)
            # A particle belongs to a verb if that seldom comes without it.
            is_verb = (size == 2) & (2 * n_rows > self._n_documents[words[:, 0]])
            kept = public & (self._telling[words[:, -1]] | is_verb & is_particle[words[:, -1]])
            kept &= np.diff(np.sort(words), axis=1).all(axis=1)  # No word twice.
            yield words[kept], holders[kept]


def _are_known(
    words: Sequence[str], is_cut: np.ndarray, known: Container[str], rules: TextRules
) -> np.ndarray:
    """Return which words the model has: themselves, or all the pairs of one that ICU cut."""
    found = np.array([word in known for word in words], bool)
    if is_cut.any():
        pairs = cut(list(compress(words, is_cut)), rules | {"markup": None, "stop_pattern": ""})
        unknown = np.array([-(pair in known) for pair in pairs.words], np.int32)
        found[is_cut] = pairs.stream.renumber(unknown).lengths == 0
    return found


def originality(stream: TokenStream, parts: np.ndarray | None = None) -> np.ndarray:
    """Return 1 over the geometric mean of how often each run of a document's tokens occurs.

    Runs are counted within each of the `parts` that the documents are in, if there are any.
    """
    lengths, n_tokens = stream.lengths, len(stream.ids)
    document = np.repeat(np.arange(len(lengths)), lengths)
    left = stream.offsets[1:][document] - np.arange(n_tokens)
    ids = np.r_[stream.ids, [0] * COPIED_RUN].astype(np.uint64)
    hashes = (
        np.zeros(n_tokens, np.uint64)
        if parts is None
        else parts.astype(np.uint64)[document] << np.uint64(32)
    )
    for step in range(COPIED_RUN):
        hashes = (hashes + (ids[step : step + n_tokens] + np.uint64(1)) * (left > step)) * BASE
    # A shorter document is one run.
    whole = left >= np.minimum(lengths, COPIED_RUN)[document]
    _, runs, counts = np.unique(hashes[whole], return_inverse=True, return_counts=True)
    logs = np.bincount(document[whole], np.log(counts)[runs], len(lengths))
    return np.exp(-logs / np.maximum(lengths - COPIED_RUN + 1, 1))


def _by_count(batch: Batch) -> tuple[TokenStream, list[str]]:
    """Number the words by falling count. Among many, "" stands for those of a single document."""
    counts = batch.stream.frequencies(len(batch.words))[1]
    used = np.flatnonzero(counts > (np.count_nonzero(counts) > _MOST_INFLECTED)).tolist()
    used.sort(key=batch.words.__getitem__)
    order = np.array(used, int)[np.argsort(-counts[used], kind="stable")]
    new_ids = np.full(len(counts), len(order), np.int32)
    new_ids[order] = np.arange(len(order))
    return batch.stream.renumber(new_ids), [*map(batch.words.__getitem__, order.tolist()), ""]


def _contexts(
    holders: sparse.csr_matrix, features: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the direction of each word's documents, and how topical the word is, up to 1.

    A function word of any language goes with every subject, so its documents are not alike.
    """
    units = unit_rows(features).astype(np.float32)
    units = unit_rows(units - units.sum(axis=0) / max(len(units), 1), in_place=True)
    sums = holders @ (units * weights[:, None].astype(np.float32))
    totals, squares = holders @ weights, holders @ weights**2
    # Two documents prove little, so a word starts as topical.
    cosines = (row_norms(sums) ** 2 - squares + 4 * TOPICAL) / (totals**2 - squares + 4)
    return unit_rows(sums, in_place=True), np.sqrt(np.clip(cosines / TOPICAL, 1e-3, 1))
