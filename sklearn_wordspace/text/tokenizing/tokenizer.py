"""From documents to a batch of tokens, under the rules that a vectorizer was given."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from ..._core.runner import progress
from ..._core.threads import thread_map
from ..stream import Batch, join_batches
from .boilerplate import drop_boilerplate
from .containers import Chunk, read_chunks, refuse_rows
from .numbering import Numbered, join_numbered, number_lists
from .phrases import join_phrases
from .rules import TextRules
from .scanner import scan, without_markup
from .spelling import spelling, spelling_of

_SPELLINGS_PER_JOIN = 1 << 24


def tokenize(X: Any, rules: TextRules, n_jobs: int | None = 1, verbose: bool = False) -> Batch:
    """Read the documents in `X` once, and return their tokens."""
    # Boilerplate goes first, since dropping stop words would shorten its runs.
    batch = drop_boilerplate(cut(X, rules, n_jobs, verbose), rules["boilerplate"])
    return join_phrases(drop_stop_words(batch, rules), rules["phrases"])


def cut(X: Any, rules: TextRules, n_jobs: int | None = 1, verbose: bool = False) -> Batch:
    """Return all the tokens of the documents in `X`, spelled."""
    # The user's own functions hold the GIL and may not be safe on threads.
    threads = 1 if any(map(callable, rules.values())) else n_jobs
    chunks = thread_map(partial(_cut_chunk, rules), read_chunks(X), threads)
    return join_batches(
        batch._replace(listed=True) if listed else _spell(batch, rules)
        for listed, alike in groupby(_with_progress(chunks) if verbose else chunks, itemgetter(0))
        for batch in _as_batches(map(itemgetter(1), alike), n_jobs)
    )


def drop_stop_words(batch: Batch, rules: TextRules) -> Batch:
    """Return the batch without its stop words."""
    if stop_words := rules["stop_words"]:
        stop_words = stop_words if batch.listed else stop_words | rules["spelled_stop_words"]
        kept = np.array([word not in stop_words for word in batch.words], bool)
        new_ids = np.where(kept, np.arange(len(kept)), -1).astype(np.int32)
        batch = batch._replace(stream=batch.stream.renumber(new_ids))
    return batch


def _with_progress(chunks: Iterable[tuple[bool, Numbered]]) -> Iterator[tuple[bool, Numbered]]:
    with progress("Tokenizing", True, unit=" documents") as bar:
        for listed, chunk in chunks:
            bar.update(len(chunk.stream.offsets) - 1)
            yield listed, chunk


def _as_batches(chunks: Iterable[Numbered], n_jobs: int | None) -> Iterator[Batch]:
    """Join the chunks now and then, so that their repeated words never pile up."""
    waiting, size = [], 0
    for chunk in chunks:
        waiting.append(chunk)
        size += len(chunk.spellings)
        if size > _SPELLINGS_PER_JOIN:
            yield join_numbered(waiting, n_jobs)
            waiting, size = [], 0
    if waiting:
        yield join_numbered(waiting, n_jobs)


def _spell(batch: Batch, rules: TextRules) -> Batch:
    """Spell each distinct word, which is far less work than spelling all the text."""
    if rules["token_rule"]["whole_text"]:
        return batch
    own = rules["tokenizer"] or rules["token_pattern"]
    changes = spelling_of(rules).changes(batch.words, trim="blanks" if own else "clitics")
    if own and "" in batch.words:
        changes[batch.words.index("")] = ""
    return batch.respell(changes, in_place=True)


def _cut_chunk(rules: TextRules, chunk: Chunk) -> tuple[bool, Numbered]:
    """Return whether the documents are token lists, and their tokens."""
    if isinstance(chunk.documents[0], str):
        return False, _cut_text(rules, chunk)
    if not chunk.start:
        refuse_rows(chunk.documents)
    return True, _number_tokens(chunk.documents, chunk.start)


def _cut_text(rules: TextRules, chunk: Chunk) -> Numbered:
    texts, lowercase, rule = chunk.documents, rules["lowercase"], rules["token_rule"]
    pattern, strip = rules["token_pattern"], rules["strip_accents"]
    split = rules["tokenizer"] or (re.compile(pattern).findall if pattern else None)
    if rules["stop_pattern"]:
        texts = list(map(partial(re.compile(rules["stop_pattern"]).sub, " "), texts))
    # As in CountVectorizer, a preprocessor replaces both lowercasing and accent stripping.
    if preprocessor := rules["preprocessor"]:
        texts, lowercase = [preprocessor(text) for text in texts], False
        if not all(isinstance(text, str) for text in texts):
            raise TypeError("preprocessor must return a string for each document.")
    elif callable(strip) or (strip and (split or rule["whole_text"])):
        strip = strip if callable(strip) else spelling_of(rules).without_accents
        texts, lowercase = [strip(text.lower() if lowercase else text) for text in texts], False
    if split is None:
        if rule["whole_text"]:
            speller = spelling(lowercase, None, rule)
            texts = [text if text.isascii() else speller(text) for text in texts]
        return scan(texts, lowercase, rule, rules["markup"])
    texts = without_markup(texts, rules["markup"]) if rules["markup"] else texts
    documents = [split(text.lower() if lowercase else text) for text in texts]
    if any(isinstance(tokens, str) or not isinstance(tokens, Iterable) for tokens in documents):
        raise TypeError("tokenizer must return a list of strings for each document.")
    return _number_tokens([t if type(t) is list else list(t) for t in documents], chunk.start)


def _number_tokens(documents: list[Any], start: int) -> Numbered:
    try:
        return number_lists(documents)
    except TypeError:
        position, token = next(
            (position, token)
            for position, tokens in enumerate(documents, start)
            for token in tokens
            if not isinstance(token, str)
        )
        raise TypeError(
            f"The document at position {position} holds the token {token!r:.60}, but tokens must "
            "be strings. Convert them with str(), and drop missing ones."
        ) from None
