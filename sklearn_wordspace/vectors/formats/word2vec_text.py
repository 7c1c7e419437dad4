"""The text formats of word2vec (with a header) and GloVe (without)."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise, takewhile
from typing import BinaryIO

import numpy as np

from ..._core.threads import spans, thread_map
from .decimals import MAX_NUMBER_BYTES, format_rows, parse_lines
from .lines import errors_in_lines, line_blocks
from .rows import Rows, check_width, parse_header, rows_per_block

# Loose on purpose: it sizes rows up, so that the kernel's refusal can name the faulty value.
looks_numeric = re.compile(rb"(?i)[-+]?(?:[.,]?\d[-+.,\de]*|nan|inf)").fullmatch
_SAMPLE_ROWS = 100
BOTH_HALVES = (
    "It looks like the output of Stanford's glove with -model 0 or 3, which puts word and context "
    "vectors side by side, with -model 0 each followed by its bias. Use -model 2, or read its "
    "vectors.bin with read_stanford_vectors."
)


def read_text(stream: BinaryIO, has_header: bool, encoding: str, errors: str) -> Rows:
    """Read rows of a word and its numbers."""
    blocks = line_blocks(stream, encoding, errors)
    line, block = next(blocks, (1, b""))
    promised = width = None
    if has_header:
        promised, width, size = parse_header(block)
        line, block = line + block.count(b"\n", 0, size), block[size:]
    width = _settle_width(block, width)
    rows, n_bytes = Rows(width), 0
    parse = partial(_parse_block, width=width)
    for data, found, matrix, bad in thread_map(parse, chain([(line, block)], blocks)):
        words = [data[start:end] for start, end in zip(*found, strict=True)]
        rows.extend(words, matrix, "utf-8", errors_in_lines(errors))
        rows.check_growth(n_bytes := n_bytes + len(data))
        if bad:
            raise ValueError(_explain(*bad, len(rows.words) + 1, width))
        if promised is not None and len(rows.words) > promised + 1:
            break
    # Stanford's tool appends this row without counting it in the header.
    if promised is not None and rows.words[promised:] != ["<unk>"]:
        rows.check_length(promised)
    _warn_of_long_rows(rows.words, width)
    _warn_of_a_cut(data)
    return rows


def _settle_width(block: bytes, declared: int | None) -> int:
    """Take the header's width, or else the usual one: a word may end in a number, as `route 66`."""
    lines = (match[0] for match in re.finditer(rb"(?m)^[ \t]*\S.*", block))
    sample = list(islice(lines, _SAMPLE_ROWS))
    widths = Counter(_count_numbers(line) for line in sample)
    if declared is not None:
        if len(sample) > 1 and min(widths) > declared:
            both = min(widths) in (2 * declared, 2 * declared + 2)
            advice = BOTH_HALVES if both else "Correct the header."
            raise ValueError(
                f"The header promises {declared:,} numbers per word, but row 1 has "
                f"{min(widths):,}. {advice}"
            )
        return declared
    del widths[0]
    if not widths:
        start = f"Row 1 is {sample[0][:60]!r}" if sample else "It is empty"
        raise ValueError(
            f"{start}. A vector file in text has a word and its numbers on each line, separated "
            "by spaces, in UTF-8. (For Stanford's vectors.bin, use read_stanford_vectors.)"
        )
    return check_width(max(widths, key=lambda width: (widths[width], width)))


def _count_numbers(line: bytes) -> int:
    """Return how many numbers end a line. Its first field is the word, unless that is blank."""
    fields = line.split() if line[:1].isspace() else line.split()[1:]
    return sum(1 for _ in takewhile(looks_numeric, fields[::-1]))


def _parse_block(
    item: tuple[int, bytes], width: int
) -> tuple[bytes, list[list[int]], np.ndarray, tuple[int, bytes] | None]:
    first_line, block = item
    data = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
    line_ends = np.flatnonzero(data == ord("\n"))
    # A number takes two bytes at least, so a false width cannot inflate the allocation.
    matrix = np.empty((min(len(line_ends), len(data) // (2 * width)), width), np.float32)
    found = np.empty((len(matrix), 2), np.int64)
    n_rows, line = parse_lines(data, line_ends, matrix, found)
    bad = None if line < 0 else (first_line + line, block.split(b"\n", line + 1)[line])
    return block, found[:n_rows].T.tolist(), matrix[:n_rows], bad


def _explain(line: int, text: bytes, row: int, width: int) -> str:
    fields = text.split()
    numbers = _count_numbers(text)
    if len(fields) <= width:
        fault = f"has {numbers:,} numbers after its word, not {width:,}"
    else:
        parses = (_parse_block((0, b"_ %b\n" % field), 1)[3] is None for field in fields[-width:])
        value = next((f for f, ok in zip(fields[-width:], parses, strict=True) if not ok), text)
        fault = f"has {value[:30]!r} where a finite float32, such as -0.25, should be"
    return f"Line {line:,} (row {row:,}) {fault}: {text[:60]!r}. Repair or remove that line."


def _warn_of_long_rows(words: list[str], width: int) -> None:
    for row, word in enumerate(words, 1):
        if (" " in word or "\t" in word) and _count_numbers(word.encode(errors="replace")):
            warnings.warn(
                f"Row {row:,} has more than {width:,} numbers, so its word was read as "
                f"{word[:60]!r}. If that is wrong, repair the file.",
                stacklevel=5,
            )
            return


def _warn_of_a_cut(block: bytes) -> None:
    """Programs end their last line, so a file that does not may stop inside a number."""
    if not block[-1:].strip():
        return
    fields = block[-2000:].split()[1:]
    decimals = [len(field.partition(b".")[2]) for field in fields if b"." in field[:-1]]
    fixed = len(set(decimals)) == 1 < len(decimals) and decimals[0] > 3 and b"." in fields[-1][:-1]
    if not fixed:
        warnings.warn(
            f"The file has no line break after its last number, {block.split()[-1].decode()}, "
            "which may be cut short. Fetch the file again, or end its last line if it is whole.",
            stacklevel=5,
        )


def holds_biases(words: Sequence[str], matrix: np.ndarray) -> bool:
    """Tell Stanford's -model 0, by the last column of each half.

    Biases are positive for the commonest words and, unlike components, not centred. Those of
    words and of contexts are correlated, and alike in mean and spread.
    """
    half, odd = divmod(matrix.shape[1], 2)
    if odd or half < 2 or len(words) < 20 or words[-1] != "<unk>":
        return False
    biases = matrix[:-1, [half - 1, -1]]
    means, spreads = biases.mean(axis=0), biases.std(axis=0)
    alike = spreads.max() < 1.25 * spreads.min() and np.ptp(means) < 0.25 * spreads.min()
    offset = (biases[:3] > 0).all() and (abs(means) > 0.15 * spreads).all()
    return bool(alike and offset and np.corrcoef(biases.T)[0, 1] > 0.4)


def format_text(words: Sequence[str], matrix: np.ndarray) -> Iterator[bytes]:
    """Yield blocks of rows, each number in the fewest digits that read back exactly."""

    def format_block(span: slice) -> bytes:
        out = np.empty(matrix[span].size * MAX_NUMBER_BYTES, np.uint8)
        format_rows(matrix[span], out, ends := np.empty(len(matrix[span]), np.int64))
        bounds, numbers = pairwise([0, *ends.tolist()]), out.tobytes()
        return b"".join(
            b"%b%b\n" % (word.encode(), numbers[start:end])
            for word, (start, end) in zip(words[span], bounds, strict=True)
        )

    return thread_map(format_block, spans(len(words), rows_per_block(matrix)))
