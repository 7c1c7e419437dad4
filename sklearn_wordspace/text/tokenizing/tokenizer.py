"""From documents to a batch of tokens, under the rules that a vectorizer was given."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

from ..._core.runner import progress
from ..._core.threads import thread_map
from ..stream import Batch, join_batches
from .containers import Chunk, read_chunks
from .numbering import Numbered, join_numbered, number_lists
from .phrases import join_phrases
from .rules import TextRules
from .scanner import scan

ACCENT_STRIPPERS = {"ascii": strip_accents_ascii, "unicode": strip_accents_unicode}
_SPELLINGS_PER_JOIN = 1 << 24


def tokenize(X: Any, rules: TextRules, n_jobs: int | None = 1, verbose: bool = False) -> Batch:
    """Read the documents in `X` once, and return their tokens."""
    # The user's own functions hold the GIL and may not be safe on threads.
    threads = 1 if any(map(callable, rules.values())) else n_jobs
    chunks = thread_map(partial(_tokenize_chunk, rules), read_chunks(X), threads)
    batch = join_batches(_as_batches(_with_progress(chunks) if verbose else chunks))
    if stop_words := rules["stop_words"]:
        kept = np.array([word not in stop_words for word in batch.words], bool)
        new_ids = np.where(kept, np.arange(len(kept)), -1).astype(np.int32)
        batch = Batch(batch.stream.renumber(new_ids, in_place=True), batch.words)
    return join_phrases(batch, rules["phrases"])


def _with_progress(chunks: Iterable[Numbered]) -> Iterator[Numbered]:
    with progress("Tokenizing", True, unit=" documents") as bar:
        for chunk in chunks:
            bar.update(len(chunk.stream.offsets) - 1)
            yield chunk


def _as_batches(chunks: Iterable[Numbered]) -> Iterator[Batch]:
    """Join the chunks now and then, so that their repeated words never pile up."""
    waiting, size = [], 0
    for chunk in chunks:
        waiting.append(chunk)
        size += len(chunk.spellings)
        if size > _SPELLINGS_PER_JOIN:
            yield join_numbered(waiting)
            waiting, size = [], 0
    if waiting:
        yield join_numbered(waiting)


def _tokenize_chunk(rules: TextRules, chunk: Chunk) -> Numbered:
    if isinstance(chunk.documents[0], str):
        return _tokenize_text(rules, chunk)
    return _number_tokens(chunk.documents, chunk.start)


def _tokenize_text(rules: TextRules, chunk: Chunk) -> Numbered:
    texts, lowercase = chunk.documents, rules["lowercase"]
    pattern = rules["token_pattern"]
    split = rules["tokenizer"] or (re.compile(pattern).findall if pattern else None)
    # As in CountVectorizer, a preprocessor replaces both lowercasing and accent stripping.
    if preprocessor := rules["preprocessor"]:
        texts, lowercase = [preprocessor(text) for text in texts], False
        if not all(isinstance(text, str) for text in texts):
            raise TypeError("preprocessor must return a string for each document.")
    elif strip := rules["strip_accents"]:
        strip = ACCENT_STRIPPERS[strip] if isinstance(strip, str) else strip
        texts, lowercase = [strip(text.lower() if lowercase else text) for text in texts], False
    if split is None:
        return scan(texts, lowercase, rules["token_rule"])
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
