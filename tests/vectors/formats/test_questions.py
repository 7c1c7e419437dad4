import gzip

import pytest

from sklearn_wordspace.vectors.formats.questions import read_analogies, read_word_pairs


@pytest.mark.parametrize(
    "content",
    [
        "café\ttea\t7.5\ncat\tdog\t3",
        "\ufeffcafé tea  7.5 \r\n\r\ncat dog 3\r\n\r\n",
        "# comment\rcafé\ttea\t7.5\rcat\tdog\t3\r",
        'Word 1,Word 2,Human (mean)\n"café", "tea","7.5"\ncat,dog,3,\n,,\n',
        "My pairs\n\na;b;rating\ncafé;tea;7,5\ncat;dog;3\n",
        ",word1,word2,score\n0,café,tea,7.5\n1,cat,dog,3\n",
        ",0,1,2\n0,café,tea,7.5\n1,cat,dog,3\n",
        "\tfirst\tsecond\thuman\n7\tcafé\ttea\t7.5\n9\tcat\tdog\t3\n",
        '"a" "b" "r"\n"1" "café" "tea" 7.5\n"2" "cat" "dog" 3\n',
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSimAssoc333\tSD(SimLex)\n"
        "café\ttea\tN\t7.5\t2.7\t1\t0.4\ncat\tdog\tN\t3\t1.7\t0\t0.6\n",
        "Word 1,Word 2,Human (mean),1,2\ncafé,tea,7.5,7,8\ncat,dog,3,2,4\n",
        "word1,word2,gold,mean_freq,sd_score\ncafé,tea,7.5,1,2\ncat,dog,3,4,5\n",
        "score,word1,word2\n7.5,café,tea\n3,cat,dog\n",
        "café\ttea\t7.5\r\ncat\tdog\t3\r\n".encode("utf-16"),
        gzip.compress("café tea 7.5\ncat dog 3".encode()),
    ],
)
def test_word_pairs_as_people_save_them(write, content):
    assert read_word_pairs(write(content), "utf-8") == [(["café", "tea"], 7.5), (["cat", "dog"], 3)]


@pytest.mark.parametrize(
    "content",
    [
        ": x\na b c d",
        "\ufeff: x\r\n\r\n a\tb\tc\td \r\n",
        ":x,,,\na,b,c,d\n",
        ",0,1,2,3\n0,: x,,,\n1,a,b,c,d\n",
        "word1,word2,word3,target\n: x\na,b,c,d\n",
        "word1,word3,word2,word4\n: x\na,c,b,d\n",
        ",category,p,q,r,s\n0,x,a,b,c,d\n",
        ",type,word1,word2,word3,word4\n0,x,a,b,c,d\n",
    ],
)
def test_analogies_as_people_save_them(write, content):
    assert read_analogies(write(content), "utf-8") == [("x", ["a", "b", "c", "d"])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b 1\nc d\n", "Line 2"),
        ("a b\nc d 1\n", "Line 1"),
        ("a b NaN\nc d 1\n", "Line 1"),
        ("a,b,about 6.5\nc,d,1\n", "Line 1"),
        ("1 a b\n2 c d\n", "Line 1"),
        ("0,cat,dog,7.5\n1,car,bus,6.0\n", "Line 1"),
        ("cat,dog,N,7.5\ncar,bus,N,6.0\n", "Line 1"),
        ("a b 1 2\n", "Line 1"),
        ("a,b,1\nc;d;2\n", "Line 2"),
        ("a,b,mine,yours\nc,d,1,2\n", "Line 1 should hold the names.*one rating"),
        ("a,b,score\nc,d,1\ne,f,1,5\n", "Line 3"),
        ("café tea 1".encode("cp1252"), "encoding="),
        pytest.param("a" * 20_000, "10,000 characters", id="long"),
    ],
)
def test_faulty_word_pairs_are_never_skipped(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_word_pairs(write(content), "utf-8")


def test_a_faulty_analogy_gives_its_line(write):
    with pytest.raises(ValueError, match="Line 2 should hold four words"):
        read_analogies(write(": x\na b c\n"), "utf-8")
