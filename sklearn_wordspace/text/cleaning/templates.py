"""Telling boilerplate from the text of a form letter.

Many documents share either one word for word. What differs is the rest of those documents. Beside
a footer stand sentences, in which a word comes now here and now there. Beside the text of a form
letter stand slots, and a name or a host always stands in the same one.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..stream import TokenStream, offsets_of
from ..tokenizing.boilerplate import RUN_LENGTH, Runs, runs_among, uncovered
from ..tokenizing.fingerprints import NUMBER, Coded

#: A run that overlaps one this many times as common only reaches into the documents' own text.
EDGE_RATIO = 8
#: A passage is boilerplate if its documents have on average so many words that stand in no slot.
ENOUGH_FREE_WORDS = 4
#: Shorter documents need so many words, of which this share stands in none. A list of names has
#: that too, so they must also use the words of the documents that have no passage.
LEAST_OWN_WORDS = 2.5
FREE_SHARE = 0.35
#: A word that this share of a passage's documents have is part of their form.
FORM_SHARE = 0.9

#: Documents with so many tokens outside all passages are more than slots, and need no closer look.
_LONG = 100
#: The share of free words where none comes twice, so that only their number tells.
_PRESUMED_FREE = 0.25
#: A passage is judged on at most so many documents.
_MOST_DOCUMENTS = 100


class RunCounts(NamedTuple):
    """In how many documents each of some sorted hashes occurs."""

    hashes: np.ndarray
    counts: np.ndarray


def judge_runs(sample: Coded, shared: RunCounts, least: int) -> np.ndarray:
    """Return the hashes of those `shared` runs that are boilerplate in a `sample` of documents."""
    stream, runs = sample.stream, _inner_runs(sample, shared, least)
    hashes, passage_of, members = _passages(runs, len(stream.lengths))
    own = TokenStream(uncovered(stream, runs).astype(np.int32), stream.offsets)
    n_own = np.diff(offsets_of(own.ids)[own.offsets])
    is_long = n_own >= _LONG
    is_plain = (
        np.bincount(stream.take(n_own == stream.lengths).ids, minlength=len(sample.codes)) > 0
    )
    dropped = 2 * (members @ is_long.astype(int)) > members.getnnz(axis=1)
    alone = {}
    for passage in np.flatnonzero(~dropped).tolist():
        rows = members.indices[members.indptr[passage] : members.indptr[passage + 1]]
        # A passage that nearly all documents have tells none apart, so nothing is lost with it.
        usual = is_plain | (len(rows) >= FORM_SHARE * len(n_own))
        rows = rows[~is_long[rows]][:_MOST_DOCUMENTS]
        documents, is_own = stream.take(rows), own.take(rows).ids > 0
        is_word = sample.codes[documents.ids] & NUMBER == 0
        varies = is_word & _varies(documents)
        dropped[passage] = _say_something(documents, varies & is_own, is_word, usual)
        of_others = np.diff(offsets_of(varies & ~is_own)[documents.offsets])
        lone = rows[of_others < RUN_LENGTH / 2]
        if not dropped[passage] and len(lone) > (1 - FORM_SHARE) * len(rows):
            alone[passage] = lone
    for passage in set(np.flatnonzero(~dropped).tolist()) - set(alone):
        dropped[passage] = _is_added(members[passage].toarray().ravel(), members, alone)
    return hashes[dropped[passage_of]]


def _inner_runs(sample: Coded, shared: RunCounts, least: int) -> Runs:
    """Return the sample's runs that are shared even without the places where they are an edge."""
    runs = runs_among(sample, shared.hashes)
    places = np.searchsorted(shared.hashes, runs.hashes)
    inner = _is_inner(runs, shared.counts[places])
    shares = np.bincount(places, inner)[places] / np.bincount(places)[places]
    return runs.take(inner & (shared.counts[places] * shares >= least))


def _is_inner(runs: Runs, counts: np.ndarray) -> np.ndarray:
    """Return which runs overlap none that is far more common."""
    inner = np.ones(len(counts), np.bool_)
    for step in range(1, RUN_LENGTH):
        overlap = runs.starts[step:] < runs.ends[:-step]
        inner[step:] &= ~(overlap & (counts[:-step] >= EDGE_RATIO * counts[step:]))
        inner[:-step] &= ~(overlap & (counts[step:] >= EDGE_RATIO * counts[:-step]))
    return inner


def _passages(runs: Runs, n_documents: int) -> tuple[np.ndarray, np.ndarray, sparse.csr_matrix]:
    """Return the distinct hashes, the passage of each, and the passages × documents that have it.

    Runs are parts of one passage if the same documents have them.
    """
    hashes, places = np.unique(runs.hashes, return_inverse=True)
    cells = (np.ones(len(places), bool), (places, runs.documents))
    members = sparse.csr_matrix(cells, (len(hashes), n_documents))
    marks = members @ np.random.default_rng(0).integers(1 << 40, size=n_documents)
    _, firsts, passage_of = np.unique(marks, return_index=True, return_inverse=True)
    return hashes, passage_of, members[firsts]


def _varies(documents: TokenStream) -> np.ndarray:
    """Return which tokens are of words that some of the `documents` lack."""
    words, ids = np.unique(documents.ids, return_inverse=True)
    n_documents = documents._replace(ids=ids.astype(np.int32)).frequencies(len(words))[1]
    return n_documents[ids] < FORM_SHARE * len(documents.lengths)


def _say_something(
    documents: TokenStream, own: np.ndarray, is_word: np.ndarray, usual: np.ndarray
) -> bool:
    """Tell whether the `own` words of some documents are sentences rather than slots.

    A word's place is counted from either end of its stretch of own words. It is free by the chance
    that the same word has another place elsewhere. A word that comes once is taken to be like the
    others.
    """
    ends = is_word & ~own
    ends[documents.offsets[:-1]] = True
    stretches, words = np.cumsum(ends)[own], documents.ids[own].astype(np.int64)
    turns = np.arange(len(words))
    from_start = turns - np.searchsorted(stretches, stretches)
    from_end = np.searchsorted(stretches, stretches, "right") - turns
    n_others = _n_equal(words) - 1
    n_in_place = np.maximum(_n_equal(words << 32 | from_start), _n_equal(words << 32 | from_end))
    freedom = 1 - (n_in_place - 1)[n_others > 0] / n_others[n_others > 0]
    share = (freedom.sum() + _PRESUMED_FREE) / (len(freedom) + 1)
    n_words = len(words) / len(documents.lengths)
    is_usual = 2 * usual[words[n_others > 0]].sum() >= len(freedom)
    is_short_text = n_words >= LEAST_OWN_WORDS and share >= FREE_SHARE and is_usual
    return share * n_words >= ENOUGH_FREE_WORDS or is_short_text


def _n_equal(values: np.ndarray) -> np.ndarray:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places]


def _is_added(has: np.ndarray, members: sparse.csr_matrix, alone: dict[int, np.ndarray]) -> bool:
    """Tell whether a passage that never stands alone is the footer of form letters.

    It is if most of the documents that `has` marks have a passage which stands `alone` without it.
    """
    letters = [passage for passage, rows in alone.items() if not has[rows].all()]
    return 2 * has[np.unique(members[letters].indices)].sum() > has.sum()
