import pickle
from collections import Counter
from itertools import groupby, pairwise

import dask
import dask.bag
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sklearn_wordspace import CooccurrenceVectorizer, GloVeEmbedder
from sklearn_wordspace.text.tokenizing import boilerplate
from sklearn_wordspace.text.tokenizing.fingerprints import word_codes
from tests.samples import topical_documents

# No word opens or ends many of them, which would make it part of the passage beside it.
TEXTS = [f"a{n % 47} {text} z{n % 47}" for n, text in enumerate(topical_documents(300)[0])]
FOOTER = "This message is confidential and meant only for the person to whom it is addressed"
DIRT = {
    "footer": lambda text, n: f"{text}\n-- \n{FOOTER}",
    "banner": lambda text, n: f"{FOOTER.upper()}: {text}",
    "numbers": lambda text, n: (
        f"{'12 ' * (n % 3)}2024-{n} case INC{n:07} was opened in our portal by caller {n}. {text}"
    ),
    "hexadecimal": lambda text, n: f"{text} {FOOTER[:40]} fa{n % 9}{n:x}e {FOOTER[40:]}",
    "chinese": lambda text, n: f"{text} 本文由新闻编辑部整理，未经许可不得转载",
    "thai": lambda text, n: f"ข้อความนี้เป็นความลับสำหรับผู้รับเท่านั้น {text}",
    "other digits": lambda text, n: f"{text} {FOOTER[:40]} {'٠١٢٣٤٥٦٧٨٩'[n % 10]} {FOOTER[40:]}",
}


def soiled(kind, step=2):
    return [DIRT[kind](text, n) if n % step == 0 else text for n, text in enumerate(TEXTS)]


def tokens(corpus):
    ids = corpus.token_ids
    return [[corpus.words[i] for i in ids[a:b]] for a, b in pairwise(corpus.offsets)]


def vectorizer(**settings):
    return CooccurrenceVectorizer(**{"window": "document", "min_count": 1} | settings)


@pytest.mark.parametrize("step", [1, 2, 25])
@pytest.mark.parametrize("kind", DIRT)
def test_dirty_text_gives_the_clean_tokens(kind, step):
    dirty, model = soiled(kind, step), vectorizer()
    assert tokens(model.fit_transform(iter(dirty))) == [text.split() for text in TEXTS]
    n_tokens = vectorizer(boilerplate=False, markup=False).fit_transform(dirty).word_counts.sum()
    assert model.boilerplate_share_ == pytest.approx(1 - 32 * len(TEXTS) / n_tokens)


def test_later_text_loses_it_too_and_the_model_holds_none_of_it():
    model = vectorizer(stop_words="english")
    embedder = GloVeEmbedder(4, max_iter=1).fit(model.fit_transform(soiled("footer")))
    for step in (model, embedder):
        assert b"confidential" not in (saved := pickle.dumps(step))
        assert pickle.loads(saved).transform([f"c0 {FOOTER}", "c0 person"]).coverage.tolist() == [
            1,
            0.5,
        ]


def test_it_is_off_for_a_numeric_window_unless_asked_for():
    assert "confidential" in CooccurrenceVectorizer().fit(soiled("footer")).vocabulary_
    assert (
        "confidential"
        not in vectorizer(window=5, boilerplate=True).fit(soiled("footer")).vocabulary_
    )


def test_a_document_is_never_emptied():
    corpus = vectorizer().fit_transform([*soiled("footer"), FOOTER, f"{FOOTER} x", ""])
    assert tokens(corpus)[-3:] == [FOOTER.lower().split(), ["x"], []]


@pytest.mark.parametrize(
    "extra",
    [
        [f"{text} can you please tell me how i do that" for text in TEXTS[:150]],
        [f"{text} {FOOTER}" for text in TEXTS[:9]] * 20,
        [f"{n} {FOOTER}" for n in range(100)],
        [f"rt user{chr(97 + n)} {FOOTER}" for n in range(26)],
        [f"{TEXTS[0]} {FOOTER} " * 50],
        np.random.default_rng(0).integers(99, size=(200, 30)).astype(str).tolist(),
    ],
    ids=["short phrase", "copies", "numbered copies", "retweets", "one document", "numbers"],
)
def test_what_is_not_boilerplate_stays(extra):
    assert vectorizer().fit([*TEXTS[150:], *extra]).boilerplate_share_ == 0


def test_a_word_that_often_follows_a_banner_stays():
    texts = [f"{'refund ' * (n % 25 == 0)}{text}" for n, text in enumerate(TEXTS)]
    assert (
        tokens(vectorizer().fit_transform([f"{FOOTER} {text}" for text in texts]))[0][0] == "refund"
    )


@given(st.lists(st.lists(st.sampled_from(["a", "a", "a", "b", "7", "8"]), max_size=25), max_size=4))
def test_dropping_follows_the_plain_rule(later):
    passage = ["a"] * 5 + ["1"] + ["a"] * 4
    model = vectorizer(vocabulary=["a", "b", "7", "8"])
    model.fit([[*text.split(), *passage] for text in TEXTS])
    later, expected = [[*one[:9], *passage * (len(one) % 2), *one[9:]] for one in later], []
    for document in later:
        units = [
            unit
            for number, run in groupby(document, str.isdecimal)
            for unit in ([list(run)] if number else ([token] for token in run))
        ]
        shape = ["1" if unit[0].isdecimal() else unit[0] for unit in units]
        starts = [at for at in range(len(shape)) if shape[at : at + 10] == passage]
        own = [u for at, u in enumerate(units) if not any(0 <= at - s < 10 for s in starts)]
        left = [token for unit in own for token in unit]
        expected.append(document if all(map(str.isdecimal, left)) else left)
    found = tokens(model.transform(later))
    assert list(map(Counter, found)) == [Counter(t for t in one if t != "1") for one in expected]


@pytest.mark.parametrize("n_partitions", [1, 7])
def test_any_partitioning_gives_the_local_result(monkeypatch, n_partitions):
    dirty = soiled("numbers", 25) * 2
    local = vectorizer().fit(dirty)
    monkeypatch.setattr(boilerplate, "_TOKENS_AT_A_TIME", 100)
    with dask.config.set(scheduler="threads"):
        spread = vectorizer().fit(dask.bag.from_sequence(dirty, npartitions=n_partitions))
    assert_array_equal(spread.text_rules_["boilerplate"], local.text_rules_["boilerplate"])
    assert (spread.vocabulary_, spread.n_copies_) == (local.vocabulary_, 300)
    assert spread.boilerplate_share_ == local.boilerplate_share_ > 0


def test_the_codes_that_saved_hashes_rest_on_never_change():
    def code(word):
        value = 0
        for character in word:
            value = ((value ^ value >> 32) + ord(character) + 1) * 0x9E3779B97F4A7C15 % 2**64
        value = (value + 0x9E3779B97F4A7C15) % 2**64
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        return (value ^ value >> 31) * 2 % 2**64

    assert word_codes(["猫", "b2b", "1st"]).tolist() == [code("猫"), code("b2b"), code("1st") + 1]
