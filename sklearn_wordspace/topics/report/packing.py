"""Getting as much text into the page as its size allows."""

import base64
import json
import zlib
from typing import Any

from ..._core.readable import flowing, with_lines
from ..sample import MOST_CHARACTERS, DocumentSample

#: With the counts and the topics' own text, a page then stays under 10 MB.
_PACKED_BYTES = 6_500_000
#: More than this would be slow to open and to search, however well it packs.
_CHARACTERS = 16_000_000
#: Documents are cut to the first of these lengths at which all fit; after that, fewer are kept.
_LENGTHS = (MOST_CHARACTERS, 5000, 2000, 1000, 500, 300)
_PROBES = 1000


def pack(data: Any) -> str:
    """Return JSON, compressed and in Base64. The script undoes it."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(errors="replace"), 4)).decode()


def fitting(sample: DocumentSample) -> tuple[list[str], list[str], int | None]:
    """Return the keys and the texts that fit into the page, and the length at which any is cut."""
    keys, n_texts = [flowing(str(key), 80) for key in sample.keys], len(sample.texts)
    step = 1 + n_texts // _PROBES
    for length in _LENGTHS:
        if (
            share := _room(keys[::step], [text[:length] for text in sample.texts[::step]]) / step
        ) >= 1:
            break
    texts = [
        with_lines(text, length) for text in sample.texts[: int(min(1.2 * share, 1) * n_texts)]
    ]
    while (share := _room(keys[: len(texts)], texts)) < 1:
        texts = texts[: int(0.98 * share * len(texts))]
    is_cut = any(len(text) > length for text in sample.texts[: len(texts)])
    return keys[: len(texts)], texts, length if is_cut else None


def _room(keys: list[str], texts: list[str]) -> float:
    """Return how many times some documents would fit."""
    return min(_PACKED_BYTES / len(pack([keys, texts])), _CHARACTERS / (1 + sum(map(len, texts))))
