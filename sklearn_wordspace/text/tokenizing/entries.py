"""Spelling a user's stop words and vocabulary as the text will be spelled."""

import re
import warnings
from collections.abc import Collection, Sequence

from .rules import TextRules
from .scanner import is_unspaced
from .tokenizer import cut

_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d]{2,}")
# Korean writes its particles onto a noun.
_KOREAN = re.compile("[가-힣]$").search
_PARTICLES = "(?:[들이가은는을를에의도만과와로]|에서|에게|으로|부터|까지){0,2}"


def spell_entries(
    entries: Sequence[str], rules: TextRules, seen: Collection[str]
) -> list[str | None]:
    """Return the token that each entry is in text, or None if it is not exactly one."""

    def is_host(entry: str) -> bool:
        """A name such as node.js is none, if the words that were `seen` show it cut in two."""
        cut_up = entry.lower() not in seen and all(p in seen for p in entry.lower().split("."))
        return bool(_HOST.fullmatch(entry)) and not cut_up

    linked = not (rules["tokenizer"] or rules["token_pattern"])
    texts = [f"http://{entry}" if linked and is_host(entry) else entry for entry in entries]
    (ids, offsets), words, _ = cut(texts, rules | {"markup": None, "stop_pattern": ""})
    bounds = zip(offsets.tolist(), offsets[1:].tolist(), strict=False)
    return [words[ids[start]] if end - start == 1 else None for start, end in bounds]


def stop_phrases(rules: TextRules) -> list[str]:
    """Return the stop words that the default tokenizer cuts up, or runs into their neighbours."""
    if rules["tokenizer"] or rules["token_pattern"] or not rules["stop_words"]:
        return []
    entries = sorted(rules["stop_words"], key=lambda entry: (-len(entry), entry))
    lengths = cut(entries, rules | {"markup": None, "stop_pattern": ""}).stream.lengths
    return [
        entry
        for entry, n_tokens in zip(entries, lengths, strict=True)
        if n_tokens > 1 or (n_tokens and len(entry) > 1 and (is_unspaced(entry) or _KOREAN(entry)))
    ]


def stop_pattern(rules: TextRules) -> str:
    """Return a pattern for the `stop_phrases`, outside longer words and links."""
    spaced, unspaced = list[str](), list[str]()
    for entry in stop_phrases(rules):
        pattern = r"\s+".join(map(re.escape, entry.split())) + _PARTICLES * bool(_KOREAN(entry))
        (unspaced if is_unspaced(entry) else spaced).append(pattern)
    whole = [rf"(?<![\w/])(?<!www\.)(?:{'|'.join(spaced)})(?!\w)"] * bool(spaced)
    pattern = "|".join([*whole, *unspaced])
    return f"(?i){pattern}" if pattern and rules["lowercase"] else pattern


def spell_vocabulary(words: Sequence[str], rules: TextRules, seen: Collection[str]) -> list[str]:
    """Return a word for each of `words`: itself if it was `seen`, and otherwise its token."""
    taken, result, unmatched = set(words), [], []
    for word, token in zip(words, spell_entries(words, rules, seen), strict=True):
        if word in seen or token == word:
            result.append(word)
        elif token is None or token in taken:
            result.append(word)
            unmatched.append(word)
        else:
            result.append(token)
            taken.add(token)
    warn_of_unmatched("vocabulary", unmatched, "one token, or is spelled like another entry")
    return result


def warn_of_unmatched(name: str, entries: Sequence[str], what: str = "one token") -> None:
    """Warn of the entries of a parameter that no token of any text can equal."""
    if entries:
        shown = ", ".join(f"{entry[:30]!r}" for entry in entries[:5])
        more = f" and {len(entries) - 5:,} more" if len(entries) > 5 else ""
        warnings.warn(
            f"{name} holds {shown}{more}, which can never match: in text, each is not {what}. "
            "Give single tokens, or a tokenizer that keeps these whole.",
            stacklevel=4,
        )
