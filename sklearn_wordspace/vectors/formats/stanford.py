"""The files of Stanford's GloVe tool: vocab.txt, cooccurrence.bin and vectors.bin."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..._core.checks import check_option, check_words
from ..._core.files import EXEMPT_BYTES, FilePath, reading, writing
from ..._core.threads import spans
from ..word_vectors import WordVectors
from .lines import BLOCK_BYTES, decode, errors_in_lines, numbered_lines
from .rows import check_writable

_RECORD = np.dtype([("row", "<i4"), ("column", "<i4"), ("count", "<f8")])
_MAX_WORD_BYTES = 999  # The tool cuts longer words.
# The tool ends a word only at a space, a tab or a line break, so a form feed can be part of one.
_match_entry = re.compile(rb"(.*[^ \t])[ \t]+\d+").fullmatch
_MISMATCH = "Check that the file is whole, and that it was made with this vocabulary."


def read_stanford_cooccurrence(
    path: FilePath, vocab_path: FilePath, *, encoding: str = "utf-8", errors: str = "strict"
) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """Read the counts that Stanford's ``cooccur`` or ``shuffle`` wrote.

    Parameters
    ----------
    path, vocab_path : str or path-like
        ``cooccurrence.bin`` and its ``vocab.txt``, plain or compressed.
    encoding, errors : str
        How to decode the words, as for `bytes.decode`.

    Returns
    -------
    matrix : float64 csr_array of shape (n_words, n_words)
        Records for the same cell are added up.
    words : tuple of str
        With `matrix`, the arguments of ``GloVeEmbedder.fit_cooccurrence``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paths = pathlib.Path(folder, "cooccurrence.bin"), pathlib.Path(folder, "vocab.txt")
    ...     write_stanford_cooccurrence(*paths, [[0, 2], [2, 0]], ["ice", "solid"])
    ...     matrix, words = read_stanford_cooccurrence(*paths)
    >>> matrix.toarray().tolist(), words
    ([[0.0, 2.0], [2.0, 0.0]], ('ice', 'solid'))
    """
    words = _read_vocab(vocab_path, encoding, errors)
    parts = [np.empty(0, _RECORD)]
    with reading(path, plausible=EXEMPT_BYTES + _RECORD.itemsize * len(words) ** 2) as stream:
        done = 0
        while block := stream.read(BLOCK_BYTES):
            records = np.frombuffer(block, _RECORD, len(block) // _RECORD.itemsize)
            rows, columns, counts = (records[field] for field in ("row", "column", "count"))
            valid = (np.minimum(rows, columns) >= 1) & (np.maximum(rows, columns) <= len(words))
            valid &= _are_counts(counts)
            if not valid.all():
                bad = int(valid.argmin())
                raise ValueError(
                    f"Record {done + bad + 1:,} is {records[bad].tolist()}, not two word numbers "
                    f"from 1 to {len(words):,} and a finite count of 0 or more. {_MISMATCH}"
                )
            done += len(records)
            if len(block) > records.nbytes:
                raise ValueError(f"Record {done + 1:,} is cut short. {_MISMATCH}")
            parts.append(records)
    rows, columns, counts = (
        np.concatenate([part[field] for part in parts]) for field in ("row", "column", "count")
    )
    del parts
    matrix = sparse.csr_array((counts, (rows - 1, columns - 1)), shape=(len(words), len(words)))
    matrix.eliminate_zeros()
    return matrix, words


def write_stanford_cooccurrence(
    path: FilePath,
    vocab_path: FilePath,
    matrix: Any,
    words: Iterable[str],
    *,
    word_counts: ArrayLike | None = None,
) -> None:
    """Write counts for Stanford's ``shuffle`` and ``glove``. Each file is replaced atomically.

    Parameters
    ----------
    path, vocab_path : str or path-like
        Where to write ``cooccurrence.bin`` and ``vocab.txt``.
    matrix : sparse matrix or array-like of shape (n_words, n_words)
        Finite counts of 0 or more, such as ``corpus.cooccurrence``.
    words : iterable of str
    word_counts : array-like of shape (n_words,), optional
        The second column of ``vocab.txt``, which the tool's training ignores. By default, the
        row sums of `matrix`. Rounded up to whole numbers.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paths = pathlib.Path(folder, "cooccurrence.bin"), pathlib.Path(folder, "vocab.txt")
    ...     write_stanford_cooccurrence(*paths, [[0, 2], [2, 0]], ["ice", "solid"])
    ...     paths[1].read_text().splitlines()
    ['ice 2', 'solid 2']
    """
    words = check_words("words", words)
    check_writable(words, _MAX_WORD_BYTES, "Rename it.")
    if "<unk>" in words:
        raise ValueError("Stanford's tool reserves the word '<unk>'. Rename it.")
    cells = sparse.coo_array(matrix, dtype=np.float64).tocsr().tocoo()  # Sums repeated cells.
    if cells.shape != (len(words), len(words)) or not _are_counts(cells.data).all():
        raise ValueError(
            f"matrix must have a row and a column for each of the {len(words):,} words, and hold "
            f"finite counts of 0 or more. Its shape is {cells.shape}."
        )
    totals = np.asarray(cells.sum(axis=1) if word_counts is None else word_counts, float).ravel()
    if len(totals) != len(words) or not _are_counts(totals).all():
        raise ValueError("word_counts must hold a finite count of 0 or more for each word.")
    cells.eliminate_zeros()  # The tool takes the logarithm of every record.
    with writing(vocab_path) as vocab, writing(path) as stream:
        for word, total in zip(words, np.ceil(totals).tolist(), strict=True):
            vocab.write(b"%b %d\n" % (word.encode(), total))
        for span in spans(cells.nnz, BLOCK_BYTES // _RECORD.itemsize):
            fields = [cells.row[span] + 1, cells.col[span] + 1, cells.data[span]]
            stream.write(np.rec.fromarrays(fields, dtype=_RECORD).tobytes())


def read_stanford_vectors(
    path: FilePath,
    vocab_path: FilePath,
    *,
    combine: str = "sum",
    encoding: str = "utf-8",
    errors: str = "strict",
) -> WordVectors:
    """Read the ``vectors.bin`` that Stanford's ``glove`` wrote, leaving out the biases.

    Parameters
    ----------
    path, vocab_path : str or path-like
        ``vectors.bin`` and its ``vocab.txt``, plain or compressed.
    combine : {"sum", "mean", "word"}, default="sum"
        How to join each word's word and context vectors. The tool's ``vectors.txt`` has the sum.
    encoding, errors : str
        How to decode the words, as for `bytes.decode`.

    Returns
    -------
    WordVectors

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paths = pathlib.Path(folder, "vectors.bin"), pathlib.Path(folder, "vocab.txt")
    ...     np.array([[1.0, 2.0, 0.5], [3.0, 4.0, 0.5]]).tofile(paths[0])
    ...     _ = paths[1].write_text("ice 7")
    ...     read_stanford_vectors(*paths)["ice"]
    array([4., 6.], dtype=float32)
    """
    check_option("combine", combine, ["sum", "mean", "word"])
    words = _read_vocab(vocab_path, encoding, errors)
    with reading(path) as stream:
        data = stream.read()
        width, surplus = divmod(len(data), 2 * len(words) * 8)
        if surplus or width < 2:
            raise ValueError(
                f"Its {len(data):,} bytes do not make two rows of float64 for each of the "
                f"{len(words):,} words. {_MISMATCH}"
            )
        word, context = np.frombuffer(data, "<f8").reshape(2, len(words), width)[:, :, :-1]
        with np.errstate(over="ignore", invalid="ignore"):  # WordVectors names the faulty row.
            matrix = word if combine == "word" else word + context
            return WordVectors(words, matrix / 2 if combine == "mean" else matrix)


def _are_counts(values: np.ndarray) -> np.ndarray:
    return np.isfinite(values) & (values >= 0)


def _read_vocab(path: FilePath, encoding: str, errors: str) -> tuple[str, ...]:
    lines: dict[str, int] = {}
    with reading(path, plausible=16 * EXEMPT_BYTES) as stream:
        for line, text in numbered_lines(stream, encoding, errors):
            if not (fields := _match_entry(text.strip(b" \t"))):
                raise ValueError(
                    f"Line {line:,} should be a word, a space and a whole number, but "
                    f"is {text[:60]!r}. Repair it, or check that this is the vocab.txt."
                )
            (word,) = decode([fields[1]], line, "Line", "utf-8", errors_in_lines(errors))
            if lines.setdefault(word, line) != line:
                raise ValueError(
                    f"Line {line:,} repeats {word!r} from line {lines[word]:,}. Rename one: the "
                    "binary files refer to words by position."
                )
        if not lines:
            raise ValueError("It is empty, and should hold a word and its count on each line.")
    return tuple(lines)
