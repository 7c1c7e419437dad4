"""Finding frequent collocations by normalized pointwise mutual information, and joining them."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from ..._core.jit import kernel
from ..stream import Batch, Numbering, TokenStream, look_up

#: NPMI flatters rare pairs: two words that occur once, side by side, score the maximum.
MIN_PHRASE_COUNT = 5


def count_neighbours(batch: Batch, vocabulary: Mapping[str, int]) -> sparse.csr_matrix:
    """Count how often each word of `vocabulary` is directly followed by each other."""
    ids = look_up(batch.words, vocabulary)[batch.stream.ids]
    adjacent = (ids[:-1] >= 0) & (ids[1:] >= 0)
    starts = batch.stream.offsets
    adjacent[starts[(starts > 0) & (starts < len(ids))] - 1] = False
    pairs = (ids[:-1][adjacent], ids[1:][adjacent])
    return sparse.csr_matrix((np.ones(len(pairs[0])), pairs), (len(vocabulary),) * 2)


def select_phrases(
    neighbours: sparse.csr_matrix,
    words: Sequence[str],
    counts: np.ndarray,
    n_tokens: int,
    threshold: float,
) -> dict[str, list[str]]:
    """Return the pairs for which log(p(a, b) / (p(a) p(b))) / -log p(a, b) exceeds `threshold`."""
    pairs = neighbours.tocoo()
    frequent = pairs.data >= MIN_PHRASE_COUNT
    first, second, joint = pairs.row[frequent], pairs.col[frequent], pairs.data[frequent] / n_tokens
    shares = counts / n_tokens
    chosen = np.log(joint / (shares[first] * shares[second])) / -np.log(joint) > threshold
    phrases: dict[str, list[str]] = {}
    for a, b in zip(first[chosen].tolist(), second[chosen].tolist(), strict=True):
        phrases.setdefault(words[a], []).append(words[b])
    return phrases


def join_phrases(batch: Batch, phrases: Mapping[str, list[str]]) -> Batch:
    """Replace each phrase by one token, ``first_second``, reading from left to right."""
    if not phrases:
        return batch
    numbering = Numbering(batch.words)
    present = dict(numbering.ids)
    pairs = [(a, b) for a in batch.words for b in phrases.get(a, ()) if b in present]
    if not pairs:
        return batch
    cells = ([present[a] for a, _ in pairs], [present[b] for _, b in pairs])
    phrase_ids = numbering.add(f"{a}_{b}" for a, b in pairs)
    table = sparse.csr_matrix((phrase_ids, cells), (len(present),) * 2)
    joined = TokenStream(np.empty_like(batch.stream.ids), np.zeros_like(batch.stream.offsets))
    _join(*batch.stream, table.indptr, table.indices, table.data, *joined)
    stream = TokenStream(joined.ids[: joined.offsets[-1]], joined.offsets)
    return Batch(stream, list(numbering.ids), batch.listed)


@kernel
def _join(
    ids: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    seconds: np.ndarray,
    phrase_ids: np.ndarray,
    joined_ids: np.ndarray,
    joined_offsets: np.ndarray,
) -> None:
    size = 0
    for document in range(len(offsets) - 1):
        position, end = offsets[document], offsets[document + 1]
        while position < end:
            word = ids[position]
            position += 1
            low, high = starts[word], starts[word + 1]
            if low < high and position < end:
                entry = low + np.searchsorted(seconds[low:high], ids[position])
                if entry < high and seconds[entry] == ids[position]:
                    word = phrase_ids[entry]
                    position += 1
            joined_ids[size] = word
            size += 1
        joined_offsets[document + 1] = size
