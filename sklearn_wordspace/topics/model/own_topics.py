"""From the names and keywords that a user gave, to hints for the clusterer."""

import warnings
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from ..._core.checks import refuse
from ..._core.readable import listing
from ...documents.embedded_corpus import EmbeddedCorpus
from ...documents.pooling import find_places
from ...tables.table import name_key
from ...text.tokenizing.containers import is_missing
from ...text.tokenizing.rules import rules_for
from ...text.tokenizing.spelling import spelling_of
from ..describing.function_words import function_words, is_wordlike
from ..finding.named import Hints
from ..fitted_pipeline import Clustered, run_steps
from .encoding import Teacher


def check_topics(topics: Any) -> dict[str, str]:
    """Return each name with the text that stands for it: itself and its keywords."""
    if topics is None:
        return {}
    expected = "None, a list of names, or a mapping from each name to its keywords"
    if hasattr(topics, "columns"):
        raise ValueError('topics is a table. Pass dict(zip(table["name"], table["keywords"])).')
    if isinstance(topics, str | Set) or not isinstance(topics, Iterable) or iter(topics) is topics:
        raise refuse("topics", topics, expected)
    texts, keys, pairs = dict[str, str](), dict[str, str](), [(name, "") for name in topics]
    # A pandas Series is a mapping if its row labels are names.
    if hasattr(topics, "items") and (isinstance(topics, Mapping) or str in map(type, dict(topics))):
        pairs = list(topics.items())
    for name, given in pairs:
        words = given if isinstance(given, list | tuple) else [] if is_missing(given) else [given]
        if not all(isinstance(text, str) for text in (name, *words)):
            raise ValueError(
                f"Names and keywords in topics must be strings; got {(name, given)!r:.80}."
            )
        if not (name := " ".join(name.split())):
            raise ValueError(
                f"Topic {len(texts)} of topics has an empty name. Name it, or remove it."
            )
        if name_key(name) in keys:
            twins = listing([keys[name_key(name)], name])
            raise ValueError(f"topics has one name twice: {twins}. Join the two, or rename one.")
        keys[name_key(name)], texts[name] = (
            name,
            ", ".join([name.replace("_", " "), *filter(None, words)]),
        )
    if not texts:
        raise ValueError("topics is empty. Give at least one name, or None.")
    return texts


def make_hints(
    topics: dict[str, str], steps: list[Any], clustered: Clustered, teacher: Teacher | None = None
) -> Hints:
    """Read the names as the fitted `steps` read documents, and warn of any that the text lacks."""
    embedded, vectors, _ = run_steps(steps, list(topics.values()))
    if embedded is None:
        raise ValueError("topics needs a pipeline with an embedder, such as topic_pipeline().")
    said = _telling_words(embedded, clustered)
    vectors = np.asarray(vectors) * (said.getnnz(axis=1) > 0)[:, None]
    if teacher is not None and teacher.share:
        placed = teacher.place(list(topics.values()), clustered.features)
        vectors = ((1 - teacher.share) * vectors + teacher.share * placed).astype(np.float32)
    if not (present := vectors.any(axis=1)).any():
        raise ValueError(
            f"The documents have no word of any name in topics, such as {listing([*topics], 3)}. "
            "Write the names or their keywords in the language of the documents."
        )
    if lacking := [name for name, found in zip(topics, present, strict=True) if not found]:
        warnings.warn(
            f"The documents have no word of the topic(s) {listing(lacking)}, so those stay empty. "
            "Add keywords that the documents use, in their language.",
            stacklevel=4,
        )
    counts, weighting = clustered.embedded.term_counts, TfidfTransformer(sublinear_tf=True)
    mentions = weighting.fit_transform(counts) @ weighting.transform(said[:, :-1]).T
    return Hints(vectors, mentions.astype(np.float32).tocsr())


def _telling_words(names: EmbeddedCorpus, clustered: Clustered) -> sparse.csr_matrix:
    """Return names × words that have a vector; the last column is for those known by spelling.

    Function words are left out, or "The food" would be mentioned by every document with "the".
    They stay in a name that has nothing else.
    """
    batch, tally = names.batches.local("topics"), clustered.embedded.batches.tally
    speller = spelling_of(clustered.rules or rules_for(()))
    common = function_words(tally.words, tally.counts, speller)
    telling = np.array([is_wordlike(w) and w.lower() not in common for w in batch.words], bool)
    rows, *_, known = find_places(batch, names.lexicon, 1)
    counts = batch.stream.term_counts(len(batch.words))
    is_plain, cells = counts @ (telling | ~known) == 0, counts.tocoo()
    kept = known[cells.col] & (telling[cells.col] | is_plain[cells.row])
    columns = np.where(rows >= 0, rows, n_words := len(names.vectors))[cells.col[kept]]
    shape = (len(names), n_words + 1)
    return sparse.csr_matrix((np.ones(len(columns)), (cells.row[kept], columns)), shape).sign()
