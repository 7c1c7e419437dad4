"""The first step of the chain: from documents to a Corpus."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress
from numbers import Integral
from operator import add, and_
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils.validation import check_is_fitted

from .._core.checks import (
    check_flag,
    check_integer,
    check_number,
    check_option,
    check_running,
    refuse,
)
from .._core.estimator import TextStep
from .batches import Batches
from .cleaning.private_words import PRIVATE_FROM, PUBLIC_DOCUMENTS, drop_identifiers
from .cleaning.shared_runs import learn_boilerplate
from .corpus import Corpus
from .stream import Batch
from .tokenizing.boilerplate import drop_boilerplate
from .tokenizing.entries import (
    spell_entries,
    spell_vocabulary,
    stop_pattern,
    stop_phrases,
    warn_of_unmatched,
)
from .tokenizing.markup import MARKUP
from .tokenizing.phrases import MIN_PHRASE_COUNT, count_neighbours, join_phrases, select_phrases
from .tokenizing.rules import Copies, TextRules, rules_for, upgrade_rules
from .tokenizing.tokenizer import drop_stop_words
from .vocabulary import automatic_min_count, given_words, index_words, select_words
from .window import DEFAULT_WINDOW, make_window

#: A typo or an inflection is this much like its word. What only shares an ending is not, and would
#: by itself put a document into an unrelated topic.
LONE_LIKENESS = 0.6


class CooccurrenceVectorizer(TextStep):
    """Tokenize documents, learn a vocabulary, and say which tokens count as context.

    Documents come as any ordered iterable of strings or token lists, which is read once, or as a
    Dask bag or Series. Token lists are not lowercased or normalized.

    Parameters
    ----------
    window : int or "document", default=10
        How many tokens to each side are a word's context. A few suit word meaning; the whole
        ``"document"`` suits topics.
    window_weighting : {"uniform", "harmonic"} or array-like, default="uniform"
        The weight of a context token: 1, 1/distance, or a given weight for each distance.
    direction : {"both", "left", "right"}, default="both"
        On which side of a word its context stands.
    min_count : int or "auto", default="auto"
        Drop words that occur fewer times. ``"auto"`` grows from 1 to 5 with the corpus.
    min_df, max_df : int or float, default="auto" and 1.0
        Drop words that are in fewer, or more, documents than this number (int) or share (float).
        ``"auto"`` is 3 for ``window="document"`` from 50 documents on, so that a topic model holds
        no word that only one or two people wrote, but at most a given `min_count`. Otherwise it
        is 1.
    max_features : int, default=None
        Keep only this many of the most frequent words.
    stop_words : "english" or collection of str, default=None
        Tokens to drop. For text they are spelled as it is, so ``"Regards"`` drops ``regards``.
        With the default tokenizer, an entry may also be several words, or a word of a script
        without spaces.
    vocabulary : mapping or iterable of str, default=None
        Use exactly these words, in this order, and ignore the four limits above. For text they
        are spelled as it is.
    lowercase : bool, default=True
        Lowercase text before tokenizing it.
    strip_accents : {"ascii", "unicode"} or callable, default=None
        Remove accents: ``"ascii"`` also drops all that is not ASCII then, and ``"unicode"`` leaves
        the marks that other scripts spell with.
    preprocessor : callable, default=None
        A function from string to string that replaces `lowercase` and `strip_accents`.
    tokenizer : callable, default=None
        A function from string to tokens, such as ``rjieba.cut`` for Chinese words. Its
        tokens are spelled as others are, and blank ones are dropped.
    token_pattern : str, default=None
        A regular expression for a token, used if there is no `tokenizer`. With neither, a token is
        a word, such as ``won't`` or ``c++``, or a link's host, and scripts written without spaces
        are cut into overlapping pairs of characters.
    phrases : bool or float, default=False
        Join two neighbours into one token, ``new_york``, if they occur together at least 5 times
        with a normalized pointwise mutual information above this number. True means 0.5.
    markup : bool or "auto", default="auto"
        Take tags, attachments, mail addresses and copyright notices out of text, decode entities,
        and keep identifiers such as card and phone numbers out of the vocabulary. ``"auto"`` is on
        for ``window="document"``.
    boilerplate : bool or "auto", default="auto"
        Drop passages of 10 tokens or more that at least 1% of the distinct documents share, and at
        least 10 of them, such as footers and banners. The text of a form letter stays. They are
        dropped from later text too, but a document is never emptied. ``"auto"`` is on for
        ``window="document"``.
    deduplicate : bool or "auto", default="auto"
        Learn from only one of documents that are copies of each other, here and in the later
        steps. Every copy still gets its row. ``"auto"`` is on for ``window="document"``.
    n_jobs : int, default=None
        Threads; None is every core that the process may use. It never changes a result.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    vocabulary_ : dict
        Each word's index: by falling count, ties alphabetically.
    min_count_, min_df_ : int
        The `min_count` and the `min_df` that were used.
    boilerplate_share_ : float
        The share of the training tokens that was dropped as boilerplate.
    n_copies_ : int
        How many training documents were left out of learning, as copies or as empty.
    text_rules_ : dict
        The tokenizing settings; its ``"phrases"`` maps a first word to the words that it joins.

    Examples
    --------
    >>> texts = ["I like deep learning.", "I like NLP.", "I enjoy flying."]
    >>> corpus = CooccurrenceVectorizer(window=1).fit_transform(texts)
    >>> corpus.words
    ('i', 'like', 'deep', 'enjoy', 'flying', 'learning', 'nlp')
    >>> corpus.cooccurrence[1].toarray()
    array([[2., 0., 1., 0., 0., 0., 1.]])
    """

    _former_values: ClassVar = {"markup": False, "boilerplate": False, "deduplicate": False}

    def __init__(
        self,
        *,
        window: int | str = DEFAULT_WINDOW,
        window_weighting: str | ArrayLike = "uniform",
        direction: str = "both",
        min_count: int | str = "auto",
        min_df: float | str = "auto",
        max_df: float = 1.0,
        max_features: int | None = None,
        stop_words: str | Iterable[str] | None = None,
        vocabulary: Mapping[str, int] | Iterable[str] | None = None,
        lowercase: bool = True,
        strip_accents: str | Callable[[str], str] | None = None,
        preprocessor: Callable[[str], str] | None = None,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        token_pattern: str | None = None,
        phrases: bool | float = False,
        markup: bool | str = "auto",
        boilerplate: bool | str = "auto",
        deduplicate: bool | str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.window = window
        self.window_weighting = window_weighting
        self.direction = direction
        self.min_count = min_count
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.stop_words = stop_words
        self.vocabulary = vocabulary
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.tokenizer = tokenizer
        self.token_pattern = token_pattern
        self.phrases = phrases
        self.markup = markup
        self.boilerplate = boilerplate
        self.deduplicate = deduplicate
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the vocabulary of the documents `X`."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Corpus:
        """Learn the vocabulary of the documents `X` and return them as a Corpus, in one pass."""
        self._check_parameters()
        rules = self._text_rules()
        rules["stop_pattern"] = stop_pattern(rules)
        words = None if self.vocabulary is None else given_words("vocabulary", self.vocabulary)
        batches = self._read(X, rules | {"stop_words": set()})
        if not len(batches):
            raise ValueError(
                "X holds no documents. If it is a generator or a file, it may have been read "
                "already."
            )
        if words or rules["stop_words"]:
            words = self._spell_given(batches, rules, words)
        batches, boilerplate_share = self._clean(batches, rules)
        automatic = automatic_min_count(sum(batches.distinct.token_totals))
        min_count = automatic if self.min_count == "auto" else int(self.min_count)
        min_df = self._min_df(len(batches))
        if self.phrases is not False and self.phrases is not np.False_:
            rules["phrases"] = self._find_phrases(self._counted(batches, min_df), min_count, min_df)
            batches = batches.apply(partial(join_phrases, phrases=rules["phrases"]))
        if not words:
            counted = self._counted(batches, min_df)
            limits = {"min_df": min_df, "max_df": self.max_df, "max_features": self.max_features}
            words = select_words(counted.tally, len(counted), min_count=min_count, **limits)
        self.vocabulary_ = index_words(words)
        self.min_count_, self.min_df_ = min_count, min_df
        self.boilerplate_share_ = boilerplate_share
        self.n_copies_ = len(batches) - len(batches.distinct)
        self.text_rules_ = rules
        return self._corpus(batches.in_order(self.vocabulary_))

    def transform(self, X: Any) -> Corpus:
        """Return the documents `X` as a Corpus over the learned vocabulary."""
        check_is_fitted(self, "vocabulary_")
        return self._corpus(self._read(X, self.text_rules_))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the words of the vocabulary, in order."""
        check_is_fitted(self, "vocabulary_")
        return np.array(list(self.vocabulary_), dtype=object)

    def _read(self, X: Any, rules: TextRules) -> Batches:
        if isinstance(X, Corpus):
            raise TypeError("X is a Corpus already. Pass it to an embedder, or pass the documents.")
        return Batches.read(X, rules, self.n_jobs, self.verbose)

    def _corpus(self, batches: Batches) -> Corpus:
        window = make_window(self.window, self.window_weighting, self.direction)
        return Corpus.from_batches(batches, self.vocabulary_, window, self.text_rules_, self.n_jobs)

    def _is_on(self, setting: bool | str) -> bool:
        return self.window == "document" if isinstance(setting, str) else bool(setting)

    def _spell_given(
        self, batches: Batches, rules: TextRules, words: Sequence[str] | None
    ) -> Sequence[str] | None:
        """Put the stop words into `rules` as text spells them, and return `words` so spelled."""
        stop_words, seen = sorted(rules["stop_words"]), set(batches.tally.words)
        tokens = spell_entries(stop_words, rules, seen)
        rules["spelled_stop_words"] = set(filter(None, tokens))
        if batches.total(partial(_is_listed), and_):
            return words
        if not isinstance(self.stop_words, str):
            lost = set(compress(stop_words, (token is None for token in tokens)))
            warn_of_unmatched("stop_words", sorted(lost - seen - set(stop_phrases(rules))))
        return words and spell_vocabulary(words, rules, seen)

    def _clean(self, batches: Batches, rules: TextRules) -> tuple[Batches, float]:
        """Learn the boilerplate, drop it and the stop words, and say what share it was."""
        share, n_tokens = 0.0, sum(batches.token_totals)
        if self._is_on(self.boilerplate):
            rules["boilerplate"] = learn_boilerplate(batches)
        if len(rules["boilerplate"]):
            batches = batches.apply(partial(drop_boilerplate, hashes=rules["boilerplate"]))
            share = 1 - sum(batches.token_totals) / n_tokens
        if rules["stop_words"]:
            batches = batches.apply(partial(drop_stop_words, rules=rules))
        return batches, share

    def _min_df(self, n_documents: int) -> Any:
        if self.min_df != "auto":
            return self.min_df
        if self.window != "document" or n_documents < PRIVATE_FROM:
            return 1
        return (
            PUBLIC_DOCUMENTS
            if self.min_count == "auto"
            else min(PUBLIC_DOCUMENTS, int(self.min_count))
        )

    def _counted(self, batches: Batches, min_df: float) -> Batches:
        """Return what the vocabulary is chosen from."""
        # A table of a few texts, each in many rows, would have no word in three distinct ones.
        few = self.min_df == "auto" and min_df > 1 and len(batches.distinct) < PRIVATE_FROM
        counted = batches if few else batches.distinct
        return counted.apply(partial(drop_identifiers)) if self._is_on(self.markup) else counted

    def _find_phrases(
        self, batches: Batches, min_count: int, min_df: float
    ) -> dict[str, list[str]]:
        frequent = batches.tally.ranked(batches.tally.counts >= max(min_count, MIN_PHRASE_COUNT))
        neighbours = batches.total(partial(count_neighbours, vocabulary=frequent.vocabulary), add)
        threshold = 0.5 if self.phrases is True or self.phrases is np.True_ else self.phrases
        n_tokens = sum(batches.token_totals)
        phrases = select_phrases(neighbours, frequent.words, frequent.counts, n_tokens, threshold)
        if self.min_df != "auto" or min_df == 1:
            return phrases
        # The model keeps its phrases, so they too must be in enough documents.
        joined = batches.apply(partial(join_phrases, phrases=phrases)).tally
        public = set(compress(joined.words, joined.document_counts >= min_df))
        phrases = {a: [b for b in after if f"{a}_{b}" in public] for a, after in phrases.items()}
        return {first: after for first, after in phrases.items() if after}

    def _upgrade(self, state: dict[str, Any], version: int) -> None:
        upgrade_rules(state, "text_rules_")
        if "vocabulary_" in state:
            state.setdefault("boilerplate_share_", 0.0)
            state.setdefault("n_copies_", 0)
            state["min_df_"] = state["min_df"]

    def _check_parameters(self) -> None:
        make_window(self.window, self.window_weighting, self.direction)
        check_integer("min_count", self.min_count, 1, others=["auto"])
        for name, limit in (("min_df", self.min_df), ("max_df", self.max_df)):
            if isinstance(limit, Integral | str):
                check_integer(name, limit, 0, others=["auto"] * (name == "min_df"))
            else:
                check_number(f"{name}, as a share of the documents,", limit, 1, zero=True)
        check_integer("max_features", self.max_features, 1, others=[None])
        check_number("phrases", self.phrases, 0.999, others=[True, False])
        for name in ("markup", "boilerplate", "deduplicate"):
            check_option(name, getattr(self, name), ["auto", True, False])
        check_running(self.n_jobs, self.verbose)

    def _text_rules(self) -> TextRules:
        check_flag("lowercase", self.lowercase)
        if not callable(self.strip_accents):
            check_option("strip_accents", self.strip_accents, ["ascii", "unicode", None])
        for name, function in (("preprocessor", self.preprocessor), ("tokenizer", self.tokenizer)):
            if function is not None and not callable(function):
                raise refuse(name, function, "a function", [None])
        if self.token_pattern is not None:
            _check_pattern(self.token_pattern)
        # Documents that keep their boilerplate can be nearly equal and still say different things.
        copies: Copies = "near" if self._is_on(self.boilerplate) else "exact"
        return rules_for(()) | {
            "lowercase": bool(self.lowercase),
            "ignore_case": bool(self.lowercase),
            "least_likeness": LONE_LIKENESS * (self.window == "document"),
            "strip_accents": self.strip_accents,
            "preprocessor": self.preprocessor,
            "tokenizer": self.tokenizer,
            "token_pattern": self.token_pattern,
            "markup": MARKUP if self._is_on(self.markup) else None,
            "stop_words": _stop_words(self.stop_words),
            "copies": copies if self._is_on(self.deduplicate) else None,
        }


def _is_listed(batch: Batch) -> bool:
    return batch.listed


def _check_pattern(pattern: Any) -> None:
    try:
        groups = re.compile(pattern).groups
    except (re.error, TypeError) as error:
        raise refuse("token_pattern", pattern, f"a regular expression ({error})", [None]) from None
    if groups > 1:
        raise refuse("token_pattern", pattern, "a pattern with at most one capturing group")


def _stop_words(stop_words: Any) -> set[str]:
    if isinstance(stop_words, str) and stop_words == "english":
        return set(ENGLISH_STOP_WORDS)
    if stop_words is None:
        return set()
    listed = isinstance(stop_words, Iterable) and not isinstance(stop_words, str)
    words = list(stop_words) if listed else [None]
    if not all(isinstance(word, str) for word in words):
        raise refuse("stop_words", stop_words, "a list of words", ["english", None])
    return set(map(str, words))
