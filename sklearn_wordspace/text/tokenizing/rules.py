"""How text becomes tokens, as plain data that a fitted estimator saves."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict


class TokenRule(TypedDict):
    """What a release decides about tokens. A model keeps the rule that it was fitted with."""

    normal_form: Literal["NFC", "NFKC"]
    #: Characters that are taken out.
    ignored: str


TOKEN_RULE = TokenRule(normal_form="NFC", ignored="\xad")
_TOKEN_RULE_OF_0_1 = TokenRule(normal_form="NFC", ignored="\xad")


class TextRules(TypedDict):
    """The token rule, a vectorizer's settings, and what it learned."""

    token_rule: TokenRule
    lowercase: bool
    strip_accents: str | Callable[[str], str] | None
    preprocessor: Callable[[str], str] | None
    tokenizer: Callable[[str], Iterable[str]] | None
    token_pattern: str | None
    stop_words: set[str]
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
        stop_words=set(),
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
    return earlier | {"phrases": phrases}


def _identity(setting: Any) -> Any:
    """Return what a setting shares with its copies; a cloned or loaded function is not equal."""
    if not callable(setting):
        return setting
    return getattr(setting, "__code__", getattr(setting, "__qualname__", type(setting)))


def spell(text: str, lowercase: bool, rule: TokenRule) -> str:
    """Return the one spelling that the forms of `text` share."""
    if text.isascii():
        return text.lower() if lowercase else text
    text = unicodedata.normalize(rule["normal_form"], text.replace(rule["ignored"], ""))
    return unicodedata.normalize(rule["normal_form"], text.lower()) if lowercase else text
