"""Showing a keyword as people write it: EU, iPhone, e-mail."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import Any

from ...text.tokenizing.scanner import is_unspaced
from ..sample import text_of

#: So many uses are compared. Documents are read up to this length.
_VOTES, _MOST_CHARACTERS = 7, 5000


class Writings:
    """Looks keywords up in documents."""

    def __init__(self, documents: Sequence[Any]) -> None:
        self.documents, self._texts = documents, dict[int, tuple[str, str]]()

    def usual(self, tokens: Sequence[str], rows: Iterable[int]) -> str | None:
        """Return how the documents at `rows` write some tokens; None if they do not show it."""
        sought = _folded(joined(tokens))
        found = list(islice(filter(None, (self._find(sought, row) for row in rows)), _VOTES))
        # A sentence starts with a capital whatever the word.
        inner = [text for text, opens in found if not opens]
        if not inner:
            inner = [_lower(text) if text[1:] == text[1:].lower() else text for text, _ in found]
        votes = Counter(inner).most_common()
        # Headlines and shouting add capitals more often than haste leaves them out.
        weighed = {text: n * 1.4 ** (text.islower() - text.isupper()) for text, n in votes}
        return max(weighed, key=weighed.__getitem__, default=None)

    def _find(self, sought: str, row: int) -> tuple[str, bool] | None:
        """Return a document's last use of some words, and whether it opens a sentence."""
        if row not in self._texts:
            text = text_of(self.documents[row])[:_MOST_CHARACTERS]
            self._texts[row] = text, _folded(text)
        text, folded = self._texts[row]
        start = len(folded)
        while (start := folded.rfind(sought, 0, start + len(sought) - 1)) >= 0:
            end = start + len(sought)
            beside = folded[start - 1 : start] + folded[end : end + 1]
            if not any(one.isalnum() and not is_unspaced(one) for one in beside):
                before = text[max(start - 3, 0) : start].rstrip(" \"'“«(")
                return text[start:end], before[-1:] in ".!?\n"
        return None


def joined(tokens: Sequence[str]) -> str:
    """Join words with spaces, unless their script has none."""
    gaps = ("" if is_unspaced(a) or is_unspaced(b) else " " for a, b in pairwise(tokens))
    return tokens[0] + "".join(gap + token for gap, token in zip(gaps, tokens[1:], strict=True))


def _lower(text: str) -> str:
    """Keep the length, which the dot of a Turkish İ would add to."""
    return text.replace("İ", "i").lower()


def _folded(text: str) -> str:
    return _lower(text).replace("-", " ").replace("/", " ").replace("_", " ").replace("’", "'")
