import unicodedata
from itertools import groupby, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_wordspace import CooccurrenceVectorizer
from sklearn_wordspace.text.tokenizing import containers, tokenizer
from sklearn_wordspace.text.tokenizing.rules import rules_for
from sklearn_wordspace.text.tokenizing.scanner import UNSPACED_BLOCKS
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
    (ids, offsets), words = tokenize(documents, rules_for(()) | rules, n_jobs=2)
    return [[words[i] for i in ids[start:end]] for start, end in pairwise(offsets)]


tricky = st.sampled_from("aZ9_ .\n\0\xad\u0301\u0345\u200d\ud800İΣẞǅÅ猫魚のー๑กั้कि각\U00020000😀")
texts = st.text(st.characters(exclude_categories=()) | tricky, max_size=30)


@given(st.lists(texts, min_size=1, max_size=4), st.booleans())
def test_compiled_tokenizer_follows_the_plain_rule(documents, lowercase):
    expected = [plain_tokens(text, lowercase) for text in documents]
    assert tokens_of(documents, lowercase=lowercase) == expected


def test_every_code_point_follows_the_plain_rule():
    assigned = [c for c in map(chr, range(0x110000)) if unicodedata.category(c) not in ("Cn", "Co")]
    text = " ".join(f"A{c}{c}" for c in [*assigned, "\ue000", "\U0010ffff"])
    assert tokens_of([text]) == [plain_tokens(text)]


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
