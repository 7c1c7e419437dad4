import bz2
import gzip
import io
import lzma
import sys

import pytest

from sklearn_wordspace.tables.sources import Source

LINES = ["café au lait", "", "a\u2028b\x85c\x0cd\x1ce", "猫"]
TEXT = "\n".join(LINES) + "\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT, "utf-8"),
        (TEXT[:-1], "utf-8"),
        ("\ufeff" + TEXT, "utf-8"),
        (TEXT.replace("\n", "\r\n"), "utf-8"),
        (TEXT.replace("\n", "\r"), "utf-8"),
        (TEXT, "utf-16"),
        (TEXT, "utf-32"),
        (TEXT, "gb18030"),
    ],
)
def test_files_as_people_save_them(tmp_path, monkeypatch, text, encoding, pack):
    data = pack(text.encode(encoding))
    (tmp_path / "corpus").write_bytes(data)
    assert list(Source(str(tmp_path / "corpus"), encoding)) == LINES
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert list(Source("-", encoding)) == LINES
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("café".encode("cp1252"), "corpus.txt.*--encoding"),
        ("plain".encode("utf-16-le"), "corpus.txt.*NUL.*--encoding"),
        (gzip.compress(b"some text\n")[:-6], "corpus.txt.*compressed data is damaged"),
        (b"\n \n", "no text in .*corpus.txt"),
    ],
)
def test_what_is_not_text_is_refused(tmp_path, data, message):
    (tmp_path / "corpus.txt").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        list(Source(str(tmp_path / "corpus.txt"), "utf-8"))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_names_the_encoding(tmp_path, encoding):
    (tmp_path / "corpus").write_bytes(f"\ufeff{TEXT}".encode(encoding))
    assert list(Source(str(tmp_path / "corpus"), "utf-8")) == LINES


def test_a_folder_has_a_document_in_each_visible_file(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "z.txt").write_bytes(b"two\r\nlines\r\n")
    (tmp_path / "inner" / "a.gz").write_bytes(gzip.compress(b"packed"))
    (tmp_path / "empty").touch()
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    source = Source(str(tmp_path), "utf-8")
    assert source.files == ["empty", "inner/a.gz", "z.txt"]
    assert list(source) == ["", "packed", "two\nlines"]


def test_lines_come_before_the_whole_file_is_read(tmp_path):
    (tmp_path / "corpus").write_bytes(b"first\n" * 100_000 + b"\xff")
    assert next(iter(Source(str(tmp_path / "corpus"), "utf-8"))) == "first"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_stray_carriage_return_ends_no_line(tmp_path, end):
    (tmp_path / "corpus").write_bytes(f"a\rb{end}c{end}".encode())
    assert list(Source(str(tmp_path / "corpus"), "utf-8")) == ["a\rb", "c"]


def test_what_the_system_leaves_in_a_folder_is_left_out(tmp_path, caplog):
    caplog.set_level("INFO")
    for name, data in ("a.txt", b"text"), ("Thumbs.db", b"\xd0\xcf\0"), ("desktop.ini", b"[x]"):
        (tmp_path / name).write_bytes(data)
    assert list(Source(str(tmp_path), "utf-8")) == ["text"]
    assert "'Thumbs.db', 'desktop.ini'" in caplog.text
