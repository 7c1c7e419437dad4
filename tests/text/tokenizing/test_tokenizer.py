import re
import unicodedata
from itertools import groupby, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_wordspace import CooccurrenceVectorizer
from sklearn_wordspace.text.tokenizing import containers, tokenizer
from sklearn_wordspace.text.tokenizing.rules import _TOKEN_RULE_OF_0_1, rules_for
from sklearn_wordspace.text.tokenizing.scanner import UNSPACED_BLOCKS
from sklearn_wordspace.text.tokenizing.spelling import spelling
from sklearn_wordspace.text.tokenizing.tokenizer import tokenize


def kind(character):
    category = unicodedata.category(character)
    if category[0] == "M" or character in "\u200c\u200d":
        return "mark"
    if (category[0] == "L" or category == "Nl") and any(
        first <= ord(character) <= last for first, last in UNSPACED_BLOCKS
    ):
        return "unspaced"
    return "letter" if category[0] in "LN" or character == "_" else "separator"


def plain_tokens(text, lowercase=True):
    text = unicodedata.normalize("NFC", text.replace("\xad", ""))
    text = unicodedata.normalize("NFC", text.lower() if lowercase else text)
    units = [" "]
    for character in text:
        if kind(character) == "mark":
            units[-1] += character
        else:
            units.append(character)
    tokens = []
    for run_kind, run in groupby(units, lambda unit: kind(unit[0])):
        run = list(run)
        if run_kind == "unspaced" and len(run) > 1:
            tokens += map("".join, pairwise(run))
        elif run_kind != "separator":
            tokens.append("".join(run))
    return tokens


def tokens_of(documents, **rules):
    (ids, offsets), words, _ = tokenize(documents, rules_for(()) | rules, n_jobs=2)
    return [[words[i] for i in ids[start:end]] for start, end in pairwise(offsets)]


tricky = st.sampled_from("aZ9_ .\n\0\xad\u0301\u0345\u200d\ud800İΣẞǅÅ猫魚のー๑กั้कि각\U00020000😀")
texts = st.text(st.characters(exclude_categories=()) | tricky, max_size=30)


@given(st.lists(texts, min_size=1, max_size=4), st.booleans())
def test_the_rule_of_release_0_1_gives_its_tokens(documents, lowercase):
    expected = [plain_tokens(text, lowercase) for text in documents]
    assert tokens_of(documents, lowercase=lowercase, token_rule=_TOKEN_RULE_OF_0_1) == expected


def test_every_code_point_follows_the_rule_of_release_0_1():
    assigned = [c for c in map(chr, range(0x110000)) if unicodedata.category(c) not in ("Cn", "Co")]
    text = " ".join(f"A{c}{c}" for c in [*assigned, "\ue000", "\U0010ffff"])
    assert tokens_of([text], token_rule=_TOKEN_RULE_OF_0_1) == [plain_tokens(text)]


PLAIN_TOKEN = re.compile(
    r"(?:\b[a-z]\#|[a-z0-9]*[a-z]\+\+)(?![a-z])|[a-z0-9]+(?:'[a-z][a-z0-9]*)*", re.ASCII
)


@given(st.lists(st.text("bk1 '+#.-", max_size=12), min_size=1, max_size=3))
def test_apostrophes_and_signs_follow_the_plain_rule(documents):
    # The pattern has no way to say that a word with an apostrophe may end in signs too.
    documents = [text if "'" not in text else re.sub("[+#]", "", text) for text in documents]
    assert tokens_of(documents) == [PLAIN_TOKEN.findall(text) for text in documents]


@given(st.lists(st.sampled_from(["http", "://", "www", ".", "a", "/", "@", ":", " ", "猫", "'"])))
def test_pieces_of_links_stay_inside_their_document(pieces):
    text = "".join(pieces)
    first, second = tokens_of([text, "//x.y z"])
    assert second == ["x", "y", "z"] and all(token and token in text for token in first)


@given(texts)
def test_a_token_is_spelled_already_and_has_no_blank(text):
    (tokens,) = tokens_of([text])
    assert list(map(spelling(True), tokens)) == tokens == " ".join(tokens).split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://t.co/Ab1, (HTTP://www.Example.com:80/a?b=c)", ["see", "t.co", "example.com"]),
        (
            "ftp://me:secret@a-b.org/x www.x.org. [a](http://b.c/d)e",
            ["a-b.org", "x.org", "a", "b.c", "e"],
        ),
        ("见http://t.cn/abc转发 http://ru.wiki.org/Москва", ["见", "t.cn", "转发", "ru.wiki.org"]),
        (
            "won't don’t don´t 'quoted' dog's 5'10",
            ["won't", "don't", "don't", "quoted", "dog", "5", "10"],
        ),
        (
            "L'homme qu’il dell'arte aujourd'hui o'clock",
            ["homme", "il", "arte", "aujourd'hui", "o'clock"],
        ),
        ("C C++ C# c++11 Ｃ＋＋ a+b #tag", ["c", "c++", "c#", "c++", "11", "c++", "a", "b", "tag"]),
        (
            'col·lecció צה״ל צה"ל "שלום" 马克·吐温',
            ["col·lecció", "צה״ל", "צה״ל", "שלום", "马克", "吐温"],
        ),
        ("Acme™", ["acme"]),
    ],
)
def test_links_apostrophes_and_signs(text, expected):
    assert tokens_of([text]) == [expected]


@pytest.mark.parametrize(
    "forms",
    [
        "ﬁlter filter 𝐟𝐢𝐥𝐭𝐞𝐫 ⓕilter",
        "ＰＣ PC pc",
        "ｶﾞｽ ガス カ\u3099ス",
        "⼈⼝ 人口 人\u200b口 人\ufe00口",
        "İzmir izmir I\u0307zmir",
        "كتــاب كتاب ﻛﺘﺎﺏ",
        "м’яч мʼяч м'яч",
        "H₂O h2o",
        " ".join(f"ab{mark}c" for mark in ["", *"\xad\ufeff\u200b\u200c\u200d\u200e\u2060\u202c"]),
    ],
)
def test_forms_of_a_word_are_one_token(forms):
    (tokens,) = tokens_of([forms])
    assert len(tokens) == len(forms.split()) and len(set(tokens)) == 1


def test_only_accents_are_stripped():
    kept = "ข่า ข้า バス パス 한국 कुल мой"
    expected = [*kept.split(), "cafe", "еж", "ειναι", "كتب"]
    for settings in ({}, {"tokenizer": str.split}):
        assert tokens_of([f"{kept} Café ёж είναι كَتَبَ"], strip_accents="unicode", **settings) == [
            expected
        ]


def test_a_tokenizers_blanks_are_no_words_and_its_words_are_spelled():
    tokens = tokens_of(["ＰＣ| |\n||\u3000| pc|《|a b"], tokenizer=lambda text: text.split("|"))
    assert tokens == [["pc", "pc", "《", "a b"]]


@given(texts)
def test_normal_forms_give_the_same_tokens(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert tokens_of([composed]) == tokens_of([decomposed])


@given(st.lists(st.text("ab", min_size=6, max_size=19), min_size=1, max_size=30))
def test_long_words_that_share_a_start_stay_apart(words):
    assert tokens_of([" ".join(words)]) == [words]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("猫 吃 鱼", ["猫", "吃", "鱼"]),
        ("किताब पानी", ["किताब", "पानी"]),
        ("I", ["i"]),
        ("我爱Python编程。", ["我爱", "python", "编程"]),
        ("自然语言", ["自然", "然语", "语言"]),
        ("น้ำดี", ["น้ำ", "ำดี"]),
        ("한국어 문장", ["한국어", "문장"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        ("\ufeffCafe\u0301 co\xadop\r\n", ["café", "coop"]),
    ],
)
def test_words_of_many_scripts_stay_whole(text, expected):
    assert tokens_of([text]) == [expected]


@given(st.lists(st.lists(texts, max_size=5), min_size=1, max_size=4))
def test_token_lists_are_taken_as_they_are(documents):
    assert tokens_of(documents) == documents


@pytest.mark.parametrize("spellings", [5, 10**6])
def test_chunks_do_not_show(monkeypatch, spellings):
    monkeypatch.setattr(tokenizer, "_SPELLINGS_PER_JOIN", spellings)
    documents = ["a b", ["B", "a"], "", [], "c a 猫", ("d",), "e"] * 5
    whole = tokens_of(documents)
    monkeypatch.setattr(containers, "CHUNK_SIZE", 3)
    assert tokens_of(iter(documents)) == whole
    assert whole[:2] == [["a", "b"], ["B", "a"]]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"lowercase": False},
        {"strip_accents": "ascii"},
        {"strip_accents": "unicode"},
        {"preprocessor": str.upper},
        {"tokenizer": str.split, "token_pattern": None},
        {"token_pattern": r"(\w)\w*"},
        {"stop_words": "english"},
        {"stop_words": ["cat"]},
        {"min_df": 2},
        {"min_df": 0.5},
        {"max_df": 2},
        {"max_df": 0.5},
        {"max_features": 2},
        {"vocabulary": ["dog", "never", "cat"]},
        {"vocabulary": {"dog": 1, "cat": 0}},
    ],
)
def test_parameters_mean_what_they_do_in_count_vectorizer(settings):
    texts = ["The cat, the Café", "the dog and the cat", "The naïve dog's cat", "a bird"]
    settings = {"token_pattern": r"\w+"} | settings
    peer, ours = CountVectorizer(**settings), CooccurrenceVectorizer(**settings)
    expected, corpus = peer.fit_transform(texts), ours.fit_transform(texts)
    assert set(corpus.words) == set(peer.vocabulary_)
    columns = [peer.vocabulary_[word] for word in corpus.words]
    assert (corpus.term_counts != expected[:, columns]).nnz == 0
    if "vocabulary" in settings:
        assert ours.vocabulary_ == peer.vocabulary_
