import bz2
import gzip
import io
import mmap
import struct
import tracemalloc
import warnings
import zipfile
from pathlib import Path

import joblib
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sklearn_wordspace.vectors.formats import dispatch, lines, word2vec_binary
from sklearn_wordspace.vectors.formats.dispatch import FORMATS
from sklearn_wordspace.vectors.word_vectors import WordVectors

STORED = Path(__file__).with_name("version1.npz")
STORED_WORDS = ("king", "", "ice cream", "a\0\n", "\ud83d", "猫")
ROW_A, ROW_B = struct.pack("<2f", 0.5, -1), struct.pack("<2f", 2, 0.25)
pytestmark = pytest.mark.filterwarnings("ignore:The file has no line break")
seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def assert_same(found, expected):
    assert found.words == expected.words
    assert found.matrix.tobytes() == expected.matrix.tobytes()


@pytest.mark.parametrize("name", ["v", "v.gz", "v.bz2", "v.XZ", "v.zst"])
@pytest.mark.parametrize("format", FORMATS)
def test_round_trip_with_the_format_detected(vectors, tmp_path, format, name, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 500)
    monkeypatch.setattr(word2vec_binary, "BLOCK_BYTES", 17)
    vectors.save(tmp_path / name, format)
    assert_same(WordVectors.load(tmp_path / name), vectors)
    magic = {"v.gz": b"\x1f\x8b", "v.bz2": b"BZh", "v.XZ": b"\xfd7zXZ", "v.zst": b"(\xb5/\xfd"}
    start = (tmp_path / name).read_bytes()
    assert [key for key in magic if start.startswith(magic[key])] == [name] * (name != "v")


@pytest.mark.parametrize("name", ["v.bin.gz", "v.txt.bz2", "v.npz.xz", "v.npz.gz"])
def test_whatever_was_saved_opens_however_well_it_compresses(tmp_path, name):
    vectors = WordVectors(map(str, range(300)), np.eye(300, 9000))
    vectors.save(tmp_path / name)
    assert (tmp_path / name).stat().st_size < vectors.matrix.nbytes / 100
    assert_same(WordVectors.load(tmp_path / name), vectors)


def test_the_suffix_before_the_compression_picks_the_format(vectors, tmp_path):
    vectors.save(tmp_path / "v.txt.bz2")
    assert bz2.decompress((tmp_path / "v.txt.bz2").read_bytes()).startswith(b"300 6\nw0 ")


@pytest.mark.parametrize("word", [" ", "", "\n", "ice cream", "ice tea", "a b", "猫 狗"])
@pytest.mark.parametrize("row", [0, 2, 4])
def test_a_spaced_word_in_gensims_binary_file_is_never_misread(write, word, row):
    for seed in range(20):
        words = ["a", "b", "c", "d"]
        words.insert(row, word)
        matrix = np.random.default_rng(seed).normal(size=(5, 50)).astype("<f4")
        rows = (b"%b %b" % (w.encode(), v.data) for w, v in zip(words, matrix, strict=True))
        with pytest.raises(ValueError, match=rf"row {row + 1}\b.*blank or to hold a space"):
            WordVectors.load(write(b"5 50\n" + b"".join(rows)))


@pytest.mark.parametrize("suffix", ["txt", "glove"])
def test_blank_words_in_gensims_text_file_are_read(gensim_files, suffix):
    expected = WordVectors([" ", "a", "", "\t", "\u3000"], np.arange(10).reshape(5, 2) / 4)
    assert_same(WordVectors.load(gensim_files / f"blank.{suffix}"), expected)


@pytest.mark.parametrize("last", ["0", "0.", "0.0", "0.0069"])
def test_a_file_cut_inside_its_last_number_warns(write, last):
    start = "2 2\na 0.12345 -0.54321\nb 0.11111 "
    with pytest.warns(UserWarning, match="cut short"):
        WordVectors.load(write(start + last))
    with warnings.catch_warnings(action="error"):
        WordVectors.load(write(f"{start}{last}\n"))
        WordVectors.load(write(f"{start}0.00696"))


def test_stanfords_model_0_is_refused_with_its_cause(write):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(51, 10))
    matrix[:, [4, 9]] = 0.1 * matrix[:, [4, 9]] + 2.5 - np.log(np.arange(1, 52))[:, None]
    words = [*map(str, range(50)), "<unk>"]
    text = "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, matrix, strict=True))
    for header in ("", "50 4\n"):
        with pytest.raises(ValueError, match="-model 0"):
            WordVectors.load(write(header + text))
    assert WordVectors.load(write(text), format="glove").matrix.shape == (51, 10)


@pytest.mark.parametrize("name", ["txt", "vec.gz", "bin", "glove"])
def test_exchange_with_gensim(vectors, gensim_files, tmp_path, name):
    """gensim has read the files called ours, and has written those called theirs."""
    vectors.save(path := tmp_path / f"v.{name}", "glove" if name == "glove" else None)
    written, suffix = path.read_bytes(), name.replace("vec.gz", "txt")
    written = gzip.decompress(written) if name == "vec.gz" else written
    assert written == (gensim_files / f"ours.{suffix}").read_bytes()
    assert_same(WordVectors.load(gensim_files / f"theirs.{suffix}"), vectors)


def test_every_kind_of_float32_is_written_exactly_and_briefly(tmp_path):
    values = np.random.default_rng(0).integers(0, 2**32, 20_000, np.uint32).view(np.float32)
    edges = [0, -0.0, 0.1, 100, 1e-4, 1e9, *10.0 ** np.arange(-45, 39), np.finfo("f4").max]
    values = np.concatenate([np.float32(edges), values[np.isfinite(values)]])
    vectors = WordVectors(["a"], [values])
    vectors.save(tmp_path / "v", "glove")
    fields = (tmp_path / "v").read_text().split()[1:]
    assert fields[:6] == ["0.0", "-0.0", "0.1", "100.0", "0.0001", "1.0e+09"]
    assert_array_equal(np.float32([float(field) for field in fields]), values)
    assert_same(WordVectors.load(tmp_path / "v"), vectors)


@seeded
@given(
    st.from_regex(
        r"[-+]?([0-9]{1,25}\.?|[0-9]{0,3}\.[0-9]{1,50})([eE][-+]?[0-9]{1,3})?", fullmatch=True
    )
    | st.text("-+.e01", min_size=1, max_size=6)
)
def test_numbers_are_read_as_python_reads_them(write, text):
    path = write(f"2 1\na 1\nb {text}")
    try:
        expected = struct.unpack("<f", struct.pack("<f", float(text)))[0]
    except ValueError, OverflowError:
        expected = np.inf
    if np.isfinite(expected):
        assert WordVectors.load(path)["b"][0] == expected
    else:
        with pytest.raises(ValueError, match="row 2"):
            WordVectors.load(path)


@pytest.mark.parametrize(
    "content",
    [
        "2 2\nab 0.5 -1 \ncd 2 0.25 \n",
        "ab 0.5 -1\ncd 2 0.25",
        "\ufeff2 2\r\nab 0.5 -1\r\ncd 2 0.25\r\n\r\n",
        "\ufeffab\t.5\t-1\r\rcd  2.  25E-2\r",
        "\n2 2\n\n ab 0.5 -1\n \ncd 2 0.25\n",
        b"2 2\nab " + ROW_A + b"\ncd " + ROW_B + b"\n",
        b"2 2\nab " + ROW_A + b"cd " + ROW_B,
        "2 2\r\nab\t0.5\t-1\r\ncd\t2\t0.25\r\n".encode("utf-16"),
        gzip.compress("\ufeffab 0.5 -1\ncd 2 0.25\n".encode("utf-16-be")),
    ],
)
def test_files_as_tools_and_people_save_them(write, content):
    expected = WordVectors(["ab", "cd"], [[0.5, -1], [2, 0.25]])
    assert_same(WordVectors.load(write(content)), expected)


@pytest.mark.parametrize("header", ["", "5 2\n"])
def test_odd_tokens_and_an_uncounted_unk_are_kept(write, header):
    words = ("1990", "a\xa0b", "\x85", ". . .", "-0.5", "<unk>")
    assert WordVectors.load(write(header + "".join(f"{w} 1 2\n" for w in words))).words == words


def test_a_surplus_number_joins_the_word_with_a_warning(write):
    with pytest.warns(UserWarning, match="'route 66'"):
        assert WordVectors.load(write("route 66 1 2\na 3 4\nb 5 6"))["route 66"].tolist() == [1, 2]


def test_the_first_of_duplicate_words_wins(write):
    with pytest.warns(UserWarning, match="'a' in row 2"):
        vectors = WordVectors.load(write("a 1\na 2\nb 3"))
    assert_same(vectors, WordVectors(["a", "b"], [[1], [3]]))


@pytest.mark.parametrize(
    "content", [b"a 1 2\nb\xc3 3 4\n", b"2 2\na " + ROW_A + b"b\xc3 " + ROW_B], ids=["text", "bin"]
)
def test_a_token_cut_in_mid_character(write, content):
    with pytest.raises(ValueError, match=r'row 2.*errors="replace"'):
        WordVectors.load(write(content))
    assert WordVectors.load(write(content), errors="replace").words == ("a", "b\ufffd")
    assert WordVectors.load(write(content), encoding="latin-1").words == ("a", "bÃ")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("just some prose\n", "a word and its numbers"),
        ("a 1 2\n\nb 1\n", r"Line 3 \(row 2\) has 1 numbers"),
        ("a 1\nb 1 2\nc 1 2\n", "row 1"),
        ("2 2\na 1\nb 1 2\n", r"Line 2 \(row 1\)"),
        ("a 1 2\nb 1 nan\n", "row 2.*b'nan'"),
        ("a 1 2\nb 1e39 1\n", "row 2.*b'1e39'"),
        ("2 2\né 0,5 1,5\nb 0,5 1,5\n", "row 1.*b'0,5'"),
        ("2 2\na 1 2 3\nb 1 2 3\n", "row 1 has 3"),
        ("3 2\na 1 2\n", "row 2 is missing"),
        ("1 2\na 1 2\nb 1 2\n", "goes on to row 2"),
        ("1000000000000 2\na 1 2\n", "row 2 is missing"),
        ("1 1000000000000\na 1 2\n", "65,536"),
        (b"1000000000000 2\na " + ROW_A, "row 2 is missing"),
        (b"2 2\na " + ROW_A + b"b " + ROW_B[:-1], "row 2 is missing or cut short"),
        (b"1 2\na " + ROW_A + b"b " + ROW_B, "goes on to row 2"),
        (b"1 2\na " + struct.pack("<2f", 1, np.inf), "row 1"),
        (gzip.compress(b"a 1 2\n")[:-5], "damaged"),
        (b"\x80\x04pickle", "pickle"),
        (b"PK\x03\x04", "damaged"),
    ],
)
def test_a_faulty_file_gets_its_cause(write, content, message):
    with pytest.raises(ValueError, match=message):
        WordVectors.load(write(content))


@pytest.mark.parametrize(
    ("start", "filler", "message"),
    [
        (b"", b"a", "Line 1 is longer"),
        (b"1 2\n", b"\0", "Row 1 is longer"),
        (b"", b"ab" + b" 0" * 30 + b" \n", "expands"),
        (b"a 1\n", b" " * 1023 + b"\n", "expands"),
        (b"PK\x03\x04", b"\0", "expands"),
    ],
    ids=["line", "binary row", "rows", "blank lines", "zip"],
)
def test_a_gzip_bomb_is_refused_in_little_memory(write, start, filler, message):
    WordVectors.load(write("a 1"))  # Compiling must not count.
    WordVectors.load(write(b"1 2\na " + ROW_A))
    megabyte = gzip.compress(filler * (2**20 // len(filler)))
    path = write(gzip.compress(start) + megabyte * 2000)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            WordVectors.load(path)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("word", ["ice cream", "", "a\n", "a\tb", "a\0", "\ud83d"])
@pytest.mark.parametrize("format", FORMATS[1:])
def test_a_word_that_needs_escaping_is_refused_before_writing(tmp_path, format, word):
    with pytest.raises(ValueError, match='format="wordspace"'):
        WordVectors(["a", word], [[1], [2]]).save(tmp_path / "v", format)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_save_keeps_the_old_file(vectors, write, monkeypatch):
    def interrupted(words, matrix):
        yield b"half"
        raise KeyboardInterrupt

    path = write("old", "v.txt")
    monkeypatch.setattr(dispatch, "format_text", interrupted)
    with pytest.raises(KeyboardInterrupt):
        vectors.save(path)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


@seeded
@given(
    st.lists(st.text(st.characters(exclude_categories=[]), max_size=4), unique=True), st.booleans()
)
def test_our_format_takes_any_token(tmp_path_factory, words, mapped):
    path = tmp_path_factory.mktemp("any") / "v.npz"
    vectors = WordVectors(words, np.arange(3 * len(words)).reshape(-1, 3))
    vectors.save(path)
    assert_same(WordVectors.load(path, mmap=mapped), vectors)


def test_our_format_is_an_npz_that_maps_aligned(vectors, tmp_path):
    vectors.save(tmp_path / "v.npz")
    with np.load(tmp_path / "v.npz") as archive:
        assert_array_equal(archive["matrix"], vectors.matrix)
    array = WordVectors.load(tmp_path / "v.npz", mmap=True).matrix
    assert array.ctypes.data % 64 == 0
    while not isinstance(array, mmap.mmap):
        array = array.base
    vectors.save(tmp_path / "v.npz.gz")
    with pytest.raises(ValueError, match="mmap=True needs"):
        WordVectors.load(tmp_path / "v.npz.gz", mmap=True)


def test_a_worker_gets_the_mapped_values_after_the_file_is_replaced(tmp_path):
    WordVectors(["a"], [[1]]).save(path := tmp_path / "v.npz")
    loaded = WordVectors.load(path, mmap=True)
    assert np.shares_memory(WordVectors(["b"], loaded.matrix).matrix, loaded.matrix)
    WordVectors(["a"], [[2]]).save(path)
    calls = [joblib.delayed(np.sum)(loaded.matrix), joblib.delayed(loaded.__getitem__)("a")]
    assert joblib.Parallel(2)(calls) == [1, 1]


@pytest.mark.parametrize("mapped", [False, True])
def test_a_file_from_the_first_release_opens(mapped):
    expected = WordVectors(STORED_WORDS, np.arange(12).reshape(6, 2) / 4)
    assert_same(WordVectors.load(STORED, mmap=mapped), expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wordspace_version": np.int64(3)}, "Upgrade"),
        ({"word_bytes": np.array([print], dtype=object)}, "dtype object"),
        ({"word_ends": np.int64([4, 3, 13, 16, 19, 22])}, "word_ends"),
        ({"matrix": np.ones((5, 2), np.float32)}, "one row for each"),
    ],
)
def test_a_foreign_archive_is_refused(tmp_path, changes, message):
    with np.load(STORED) as archive:
        np.savez(tmp_path / "v.npz", **{**archive, **changes})
    with pytest.raises(ValueError, match=message):
        WordVectors.load(tmp_path / "v.npz")


@pytest.mark.parametrize("shape", [b"(6000000000000, 2), }", b"(6, 2, }", b"(-6, -2), }"])
def test_an_array_header_that_lies_is_refused(write, shape):
    forged = io.BytesIO()
    with zipfile.ZipFile(STORED) as source, zipfile.ZipFile(forged, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, data.replace(b"(6, 2), }" + b" " * 12, shape.ljust(21)))
    with pytest.raises(ValueError, match="damaged"):
        WordVectors.load(write(forged.getvalue()))


@settings(seeded, max_examples=300)
@given(
    st.sampled_from([b"2 2\na 1 2\nb 3e1 .4\n", b"2 2\na " + ROW_A + b"b " + ROW_B, STORED]),
    st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 2), st.binary(max_size=2)), max_size=3),
)
def test_a_damaged_file_loads_or_raises_value_error(write, source, edits):
    data = bytearray(source if isinstance(source, bytes) else source.read_bytes())
    for at, size, replacement in edits:
        data[at % len(data) : at % len(data) + size] = replacement
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            vectors = WordVectors.load(write(bytes(data)))
        except ValueError:
            return
    assert np.isfinite(vectors.matrix).all()
