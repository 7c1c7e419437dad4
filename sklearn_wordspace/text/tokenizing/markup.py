"""Taking out of text what programs put there: tags, entities, attachments and addresses.

A search of all the text would take as long as tokenizing it. So a kernel finds the few places at
which markup may start, and the pattern is tried only there.
"""

import html
import re
import string
from functools import cache
from html.entities import html5
from itertools import repeat
from typing import TypedDict

import numpy as np

from ..._core.jit import kernel


class Markup(TypedDict):
    """What counts as markup. A model keeps the patterns that it was fitted with."""

    #: It is matched against UTF-8.
    pattern: str
    #: A pattern for the first two bytes of any match.
    opening: str
    #: A match that starts with one of these takes the name in front of it along.
    endings: str


_TAGS = (
    "a|abbr|article|b|big|blockquote|body|br|caption|center|cite|code|col|colgroup|dd|del|div|dl|dt"
    "|em|figcaption|figure|font|footer|h[1-6]|head|header|hr|html|i|img|inf|ins|kbd|li|meta|ol|p"
    "|pre|s|section|small|span|strike|strong|sub|sup|table|tbody|td|tfoot|th|thead|title|tr|tt|u|ul"
)
_IMAGE = r"(?i:png|jpe?g|gif|bmp|webp|heic)\b"
#: A letter of two bytes: Latin with an accent, Greek or Cyrillic.
_LEADS = (0xC3, 0xD4)
_LABEL = rf"(?:[A-Za-z0-9-]|[\x{_LEADS[0]:x}-\x{_LEADS[1]:x}][\x80-\xbf])+"
# A copyright notice goes on while names follow, with few words in lower case between them. A full
# stop ends it, unless it is an initial's, or one of the usual formulas comes next.
_NAME = r"[^\sa-z](?:(?!。)\S){0,40}+(?<![\xc0-\xff])(?![\x80-\xbf])"
_GOES_ON = r"(?:(?<!\.)|(?<=\b[A-Z]\.)|(?= +Published by))"
_RESERVED = r"(?:,? +(?i:all rights reserved)\.?)"
_NOTICE = rf" *(?:{_NAME})?(?:{_RESERVED}|{_GOES_ON}(?: +[a-z]+){{0,4}}? +{_NAME}){{0,20}}"
_PATTERNS = (
    # Mail addresses, and the names of pictures.
    rf"@(?<=[\w\x80-\xbf]@)(?:{_LABEL}\.)+[A-Za-z]{{2,}}",
    rf"\.(?<=[\w)]\.){_IMAGE}",
    # A tag is one of HTML's, or has a quoted attribute. So a<b and c>d is none, nor List<String>.
    r"<(?i:style|script)\b[^<>]*>[^<]*</(?i:style|script)>",
    rf"</?(?:{_TAGS}|{_TAGS.upper()}|[a-z]+:[\w-]+)(?:\s+[\w:-]+=[^<>]*|\s*/?)>",
    r"""<[\w:-]+\s+[\w:-]+=["'][^<>]*>""",
    r"<!--(?s:(?!<!--).)*?-->",
    r"<(?i:!doctype|\?xml|mailto:|tel:|cid:)[^<>]*>",
    # What mail programs leave of an attachment.
    r"\[(?i:cid|image|mailto|attachment):[^\[\]\n]*\]",
    # Jira's pictures, people, files and macros.
    r"![^\s!|][^!|\n.]{0,99}(?:\.[\w -]+){0,3}"
    rf"\.(?:{_IMAGE}|mp4|mov|\w+\|[^!\n]*)!",
    r"\[(?:~(?:accountid:|(?<![\w\])]..))[\w:.@-]+|\^[^\[\]\n]+\.\w{2,4})\]",
    r"\{(?:color|code|panel|quote|noformat)(?::[^{}\n]*)?\}",
    # Markdown's pictures, BBCode, WordPress's shortcodes, and Slack's people and channels.
    r"!\[[^\[\]\n]*\]\([^()\[\]\s]*\)",
    r"\[(?i:img\][^\[\]\s]*\[/img)\]",
    r"\[/?(?i:b|u|url|quote|code|color|size|font|list|center|spoiler)(?:=[^\[\]\n]*)?\]",
    r"""\[(?:[a-z_]+ +[a-z_]+=["'][^\[\]\n]*|/caption)\]""",
    r"<[@#][\w!&][^<>\s]*>",
    # A terminal's colours, and line breaks as Excel stores them.
    r"\x1b\[[\d;]*m",
    r"_x000[9AD]_",
    # Text that was decoded wrongly has Ã© for é.
    rf"(?:©(?<!Ã©)|(?:Copyright(?: ©| \([cC]\))?|\([cC]\))(?= ?(?:19|20)\d\d\b)){_NOTICE}",
)
MARKUP = Markup(
    pattern="|".join(_PATTERNS),
    opening=r"[@<\[!{\x1b]\S|\.(?i:[pjgbwh])|_x|©|Co|\([cC]",
    endings="@.",
)

_IN_A_NAME = np.isin(np.arange(256), list(f"{string.ascii_letters}{string.digits}._%+-'".encode()))
_SPACE = ord(" ")
# Text that passed through several programs was escaped by each.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w+;)")


def decode_entities(texts: list[str]) -> list[str]:
    """Return `texts` with the characters that ``&eacute;`` and its like stand for."""
    return [_ENTITY.sub(_decoded, text) if "&" in text else text for text in texts]


def _decoded(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, entity[0])


def blank_markup(text: bytes, bounds: np.ndarray, markup: Markup) -> bytes:
    """Return UTF-8 `text` with spaces over its markup. A space ends each document at `bounds`."""
    places = np.empty(len(text), np.uint32)
    n_places = _find_openings(np.frombuffer(text, np.uint8), _openings(markup["opening"]), places)
    places = places[:n_places]
    limits = bounds[np.searchsorted(bounds, places, "right")] - 1
    match = re.compile(markup["pattern"].encode()).match
    tried = map(match, repeat(text), places.tolist(), limits.tolist())
    if not (spans := [found.span() for found in tried if found]):
        return text
    blanked = np.frombuffer(text, np.uint8).copy()
    starts, ends = np.array(spans).T.copy()
    named = np.isin(blanked[starts], list(markup["endings"].encode()))
    _blank(blanked, starts, ends, named, _IN_A_NAME)
    return blanked.tobytes()


@cache
def _openings(pattern: str) -> np.ndarray:
    """Return whether markup may start with each pair of bytes, read as one number."""
    pairs = np.arange(1 << 16).astype(">u2").tobytes()
    starts = np.array([found.start() for found in re.finditer(f"(?={pattern})".encode(), pairs)])
    return np.bincount(starts[starts % 2 == 0] // 2, minlength=1 << 16) > 0


@kernel
def _find_openings(text: np.ndarray, openings: np.ndarray, places: np.ndarray) -> int:
    size = np.uint64(0)
    for position in range(np.uint64(1), np.uint64(len(text))):
        before = position - np.uint64(1)
        if openings[np.uint32(text[before]) << np.uint32(8) | np.uint32(text[position])]:
            places[size] = before
            size += np.uint64(1)
    return int(size)


@kernel
def _blank(
    text: np.ndarray, starts: np.ndarray, ends: np.ndarray, named: np.ndarray, in_name: np.ndarray
) -> None:
    done = 0
    for span in range(len(starts)):
        start = starts[span]
        if start < done:  # It lies inside other markup.
            continue
        while named[span] and start > done:
            if in_name[text[start - 1]]:
                start -= 1
            elif start > done + 1 and _LEADS[0] <= text[start - 2] <= _LEADS[1]:
                start -= 2
            else:
                break
        done = ends[span]
        for position in range(start, done):
            text[position] = _SPACE
