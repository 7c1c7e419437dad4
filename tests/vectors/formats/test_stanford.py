import struct

import numpy as np
import pytest
from scipy import sparse

from sklearn_wordspace.vectors.formats.stanford import (
    read_stanford_cooccurrence,
    read_stanford_vectors,
    write_stanford_cooccurrence,
)


def records(*cells):
    return b"".join(struct.pack("<iid", *cell) for cell in cells)


@pytest.mark.parametrize("vocab", ["a 5\né\xa0b 3\n", "\ufeffa\t5 \r\n\r\né\xa0b 3"])
def test_records_are_one_based_and_add_up(write, vocab):
    path = write(records((2, 1, 0.5), (1, 1, 4), (2, 1, 2), (2, 2, 0)))
    matrix, words = read_stanford_cooccurrence(path, write(vocab, "vocab"))
    assert words == ("a", "é\xa0b")
    assert matrix.toarray().tolist() == [[4, 0], [2.5, 0]] and matrix.nnz == 2


def test_a_form_feed_is_part_of_a_word(write):
    _, words = read_stanford_cooccurrence(write(b""), write("a 4\n\fa 3\n\f 2\na\v 1\n", "vocab"))
    assert words == ("a", "\fa", "\f", "a\v")


def test_written_bytes(tmp_path):
    paths = tmp_path / "cells", tmp_path / "vocab"
    matrix = sparse.csr_array(([1.0, 0.5, 0.0], [1, 1, 1], [0, 2, 3]), shape=(2, 2))
    write_stanford_cooccurrence(*paths, matrix, ["a", "b"], word_counts=[7, 3])
    assert paths[0].read_bytes() == records((1, 2, 1.5))
    assert paths[1].read_bytes() == b"a 7\nb 3\n"
    assert matrix.data.tolist() == [1, 0.5, 0]


@pytest.mark.parametrize(
    ("matrix", "word", "message"),
    [([[1]], "a b", "space"), ([[1]], "<unk>", "reserves"), ([[-1]], "a", "0 or more")],
)
def test_nothing_is_written_that_the_tool_would_misread(tmp_path, matrix, word, message):
    with pytest.raises(ValueError, match=message):
        write_stanford_cooccurrence(tmp_path / "cells", tmp_path / "vocab", matrix, [word])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "tail", [records((0, 1, 1)), records((1, 2, 1)), records((1, 1, np.nan)), b"cut"]
)
def test_a_faulty_record_is_named(write, tail):
    with pytest.raises(ValueError, match="Record 2"):
        read_stanford_cooccurrence(write(records((1, 1, 1)) + tail), write("a 1", "vocab"))


@pytest.mark.parametrize(
    ("vocab", "message"),
    [("", "empty"), ("a 1\nb", "Line 2"), ("a 1\na 1", "repeats"), (b"\xc3 1", "errors=")],
)
def test_a_faulty_vocabulary_is_named(write, vocab, message):
    with pytest.raises(ValueError, match=message):
        read_stanford_cooccurrence(write(b""), write(vocab, "vocab"))


@pytest.mark.parametrize(
    ("combine", "expected"),
    [("sum", [[6, 8], [12, 14]]), ("mean", [[3, 4], [6, 7]]), ("word", [[0, 1], [3, 4]])],
)
def test_vectors_are_word_rows_then_context_rows_with_the_bias_last(write, combine, expected):
    path, vocab = write(np.arange(12, dtype="<f8").tobytes()), write("a 2\nb 1\n", "vocab")
    assert read_stanford_vectors(path, vocab, combine=combine).matrix.tolist() == expected


def test_vectors_must_fit_the_vocabulary(write):
    with pytest.raises(ValueError, match="this vocabulary"):
        read_stanford_vectors(write(bytes(88)), write("a 2\nb 1\n", "vocab"))
