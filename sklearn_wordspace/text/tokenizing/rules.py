"""How text becomes tokens, as plain data that a fitted estimator saves."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict

import numpy as np

from .markup import Markup


class TokenRule(TypedDict):
    """What a release decides about tokens. A model keeps the rule that it was fitted with."""

    #: Whether the text is spelled before it is cut. Otherwise each distinct word is, afterwards.
    whole_text: bool
    #: The characters that are taken out, as the inside of a regular expression's brackets.
    ignored: str
    #: Patterns and their replacements, before and after normalizing and lowercasing.
    before: tuple[tuple[str, str], ...]
    normal_form: Literal["NFC", "NFKC"]
    after: tuple[tuple[str, str], ...]
    #: What ``strip_accents="unicode"`` removes from decomposed text; None for all combining marks.
    accents: str | None
    #: Punctuation that is part of a word if a letter follows.
    inside: str
    #: What the default tokenizer trims from a word that has an apostrophe.
    clitics: str
    #: Whether a link is its host, C++ and C# are words, and circled letters are letters.
    symbols: bool
    #: Whether tokens find given vectors by their spelling, and a vector of zeros counts as none.
    matching: bool


_APOSTROPHES = "'’‘ʼ`´′＇"
_HEBREW = "[\u0591-\u05ea]"
TOKEN_RULE: TokenRule = TokenRule(
    whole_text=False,
    # Unicode's default ignorable code points, but for the two joiners; the strokes that stretch
    # Arabic, N'Ko and Mongolian; and the stress and question marks inside Armenian words.
    ignored=(
        "\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e"
        "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
        "\U000e0000-\U000e0fff\u0640\u07fa\u180a\u055b\u055c\u055e"
    ),
    before=(
        # A joiner is spelling only in the Indic scripts, and between two letters of Arabic's.
        (
            "[\u200c\u200d](?<![\u0900-\u0dff].)"
            "(?:(?<![\u0600-\u08ff\ufb50-\ufefc].)|(?![\u0600-\u08ff\ufb50-\ufefc]))",
            "",
        ),
        (f"[{_APOSTROPHES}](?<=\\S.)(?=\\w)", "'"),
    ),
    normal_form="NFKC",
    after=(
        ("i\u0307", "i"),  # What İ lowercases to.
        ("\u0640", ""),  # Some presentation forms of Arabic's vowels hold a stretching stroke.
        ("\u0e4d\u0e32", "\u0e33"),  # Thai and Lao write as one vowel what NFKC takes apart.
        ("\u0ecd\u0eb2", "\u0eb3"),
        (f'"(?<={_HEBREW}.)(?={_HEBREW})', "\u05f4"),
        ("\u05f3", "'"),
    ),
    # The marks of Latin, Greek and Cyrillic, except in й, ў and ї, which are letters of their own;
    # and the optional vowels of Hebrew and Arabic.
    accents=(
        "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4"
        "\u05c5\u05c7\u064b-\u065f\u0670](?<![иуИУ]\u0306)(?<![іІ]\u0308)"
    ),
    inside=_APOSTROPHES.replace("ʼ", "") + "·\u0387\u2027\u05f3\u05f4",
    # English's 's, and the words that French, Italian and Catalan elide before a vowel.
    clitics=(
        "(?i)'s$|^(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|co|da|de|ne|que|su)(?:ll|gl)|un|quest)"
        "'(?=[aeiouhyàáâæèéêëìíîïòóôœùúû])"
    ),
    symbols=True,
    matching=True,
)
_TOKEN_RULE_OF_0_1 = TokenRule(
    whole_text=True,
    ignored="\xad",
    before=(),
    normal_form="NFC",
    after=(),
    accents=None,
    inside="",
    clitics="",
    symbols=False,
    matching=False,
)

#: Which documents count as copies of an earlier one: none, equal ones, or nearly equal ones too.
Copies = Literal["exact", "near"] | None


class TextRules(TypedDict):
    """The token rule, a vectorizer's settings, and what it learned."""

    token_rule: TokenRule
    lowercase: bool
    strip_accents: str | Callable[[str], str] | None
    preprocessor: Callable[[str], str] | None
    tokenizer: Callable[[str], Iterable[str]] | None
    token_pattern: str | None
    #: What is taken out of text before it is cut, if anything is.
    markup: Markup | None
    #: Whether a token that has no vector may take that of a word in another letter case.
    ignore_case: bool
    #: A document without a known word has a vector only if one of its words is so like a known one.
    least_likeness: float
    #: As they were given, for token lists, and as text spells them.
    stop_words: set[str]
    spelled_stop_words: set[str]
    #: Matches the stop words that are not one token, in text.
    stop_pattern: str
    copies: Copies
    #: The sorted hashes of the runs of tokens that are dropped.
    boilerplate: np.ndarray
    #: For each first word, the words that form a phrase with it.
    phrases: dict[str, list[str]]


_SETTINGS = (
    "lowercase",
    "strip_accents",
    "preprocessor",
    "tokenizer",
    "token_pattern",
    "stop_words",
)


def rules_for(words: Iterable[str]) -> TextRules:
    """Return the default rules, which keep letter case only if some of `words` need it."""
    return TextRules(
        token_rule=TOKEN_RULE,
        lowercase=all(word == word.lower() for word in words),
        strip_accents=None,
        preprocessor=None,
        tokenizer=None,
        token_pattern=None,
        markup=None,
        ignore_case=True,
        least_likeness=0.0,
        stop_words=set(),
        spelled_stop_words=set(),
        stop_pattern="",
        copies=None,
        boilerplate=np.empty(0, np.uint64),
        phrases={},
    )


def upgrade_rules(state: dict[str, Any], name: str) -> None:
    """Complete the rules that an older release saved as ``state[name]``, if it did."""
    if name in state:
        state[name] = rules_for(()) | {"token_rule": _TOKEN_RULE_OF_0_1} | state[name]


def extend_rules(earlier: TextRules, later: TextRules) -> TextRules:
    """Return `earlier` with what `later` learned, or refuse other settings."""
    for name in _SETTINGS:
        first, second = (dict(rules)[name] for rules in (earlier, later))
        if _identity(first) != _identity(second):
            raise ValueError(
                f"partial_fit began with {name}={first!r:.60}, but this batch was tokenized with "
                f"{name}={second!r:.60}. Pass the documents themselves, or start again with clone."
            )
    phrases = dict(earlier["phrases"])
    for word, followers in later["phrases"].items():
        phrases[word] = list(dict.fromkeys([*phrases.get(word, ()), *followers]))
    boilerplate = np.union1d(earlier["boilerplate"], later["boilerplate"])
    return earlier | {"phrases": phrases, "boilerplate": boilerplate}


def _identity(setting: Any) -> Any:
    """Return what a setting shares with its copies; a cloned or loaded function is not equal."""
    if not callable(setting):
        return setting
    return getattr(setting, "__code__", getattr(setting, "__qualname__", type(setting)))
