import html
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_wordspace import CooccurrenceVectorizer
from sklearn_wordspace.text.tokenizing.markup import MARKUP
from sklearn_wordspace.text.tokenizing.scanner import without_markup

PIECES = [
    '!shot-5.png|width=640,alt="x"!',
    "!Bildschirmfoto 2024-01-03 um 9.15.02.png|thumbnail!",
    "[cid:image001.png@01D2]",
    "[~accountid:557058:5e6f7a8b-1a2b-4c3d-8e9f-0123456789ab]",
    "[^March report.pdf]",
    "{color:#ff0000}",
    "&lt;br /&gt;",
    "&amp;lt;BR&amp;gt;&nbsp;",
    '<a href="mailto:a@b.org" target=_blank>',
    '<ticket\n kind="x">',
    "<o:p></o:p>",
    "<style>p {color: red}</style>",
    "<!-- a <b> c -->",
    "![Screen shot](https://a.org/b)",
    "[quote=Ann][img]a.org/b[/img][/quote]",
    "<@U02AB>",
    "\x1b[1;31m",
    "_x000D_",
    "!Screen Recording.mp4|width=640,height=360!",
    '[caption id="attachment_12" align="alignnone"][/caption]',
    "jürgen.müller@bücher.de",
    "Copyright (c) 2014 Northwind Press Limited. All rights reserved.",
    "© The Author(s) 2020. Published by Northwind Press on behalf of the Acme Society.",
    "IMG_2034.JPG",
    "<o'neil+x@mail.example.co.uk>",
    "© 2014 Northwind Press Limited, trading as Acme Group.",
    "©2021 Elsevier B.V. All rights reserved.",
]


def tokens(texts, **settings):
    corpus = CooccurrenceVectorizer(min_count=1, **settings).fit_transform(texts)
    return [[corpus.words[i] for i in corpus.token_ids[a:b]] for a, b in pairwise(corpus.offsets)]


@pytest.mark.parametrize("settings", [{}, {"token_pattern": r"\w+"}])
@pytest.mark.parametrize("piece", PIECES)
def test_markup_leaves_no_token(piece, settings):
    texts = [f"one {piece} two", piece, f"三{piece}"]
    found = tokens(texts, window="document", **settings)
    assert found == [["one", "two"], [], ["三"]]


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "if (a<b && c>d) x = &y; &notify;",
        "a<b and c>d",
        "List<String> and vector<int> in #include <stdio.h>",
        "x[i] = y[~mask]",
        "Help! It is a png! [^a-z]+ {key: 1}",
        "@united convert .png in react@16.8.0 for R&D",
        "cafÃ© au lait.",
    ],
)
def test_text_and_code_stay(text):
    assert without_markup([text], MARKUP) == [text]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("It shows © 2023 instead of the year", "It shows instead of the year"),
        ("© 2014 Acme Ltd. Why was it late?", "Why was it late?"),
        ("©2020 版权所有。正文", "。正文"),
    ],
)
def test_a_copyright_notice_takes_no_other_text_along(text, left):
    assert without_markup([text], MARKUP)[0].split() == left.split()


def test_a_numeric_window_counts_markup():
    assert tokens(["<br>a@b.org &lt;"]) == [["br", "a", "b", "org", "lt"]]


@given(st.lists(st.text("aé 猫'\"&\n", max_size=9), max_size=4))
def test_escaped_text_in_tags_comes_back(texts):
    found = without_markup([f"<p>{html.escape(text)}</p>" for text in texts], MARKUP)
    assert found == [f"   {text}    " for text in texts]


@given(
    st.lists(
        st.lists(
            st.sampled_from([*'<>!-[]@.a="© \ud800', "png", "é", "猫" * 7, "br", "b.org"])
        ).map("".join)
    )
)
def test_markup_never_reaches_into_another_document(texts):
    assert without_markup(texts, MARKUP) == [without_markup([text], MARKUP)[0] for text in texts]


@pytest.mark.parametrize("body", ["I lost my card on day {}", "我的银行卡昨天丢了{}"])
def test_the_rows_of_a_table_are_refused(body):
    rows = [["Lost", body.format(n)] for n in range(5)]
    with pytest.raises(ValueError, match="rows of a table"):
        CooccurrenceVectorizer().fit(rows)
    baskets = [["milk", body.format(0)]] * 5
    assert len(CooccurrenceVectorizer().fit(baskets).vocabulary_) == 2
