import csv
import io
import os
import pickle
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import skops.io
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_wordspace import TopicModel, novelty_scores, topic_pipeline
from tests.samples import topical_documents

TEXTS = topical_documents(60)[0]
TODAY = [*TEXTS[:3], "t0w0 qqqq zzzz", "你好"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, texts in ("old.csv", TEXTS), ("new.csv", TODAY):
        Path(name).write_text("\n".join(["body", *texts]), encoding="utf-8")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_saved_model_gives_its_topics_names_and_novelty(run, fail):
    old = rows(run("cluster old.csv --text-column body -k 3 --save m.skops"))
    new = rows(run("predict m.skops new.csv --text-column body --report r.html", "too few"))
    assert [{name: row[name] for name in old[0]} for row in new[:3]] == old[:3]
    assert new[4]["topic"] == "-1"
    expected = novelty_scores(topic_pipeline(3, random_state=0).fit(TEXTS), TODAY)
    assert [float(row["novelty"]) for row in new] == pytest.approx(expected, abs=6e-4)
    assert old[0]["topic_name"] in Path("r.html").read_text(encoding="utf-8")
    assert "would change the input" in fail("predict m.skops new.csv -o m.skops")


def test_predict_prefers_the_column_that_was_learned_from(run):
    run("cluster old.csv --text-column body --save m.skops")
    Path("two.csv").write_text(f"Body,reply\nt0w0 t0w1,{TEXTS[0]}\n")
    run("predict m.skops two.csv", "column 'Body'")


def test_a_pipeline_that_was_saved_in_python_serves_too(run):
    model = make_pipeline(topic_pipeline(random_state=0)[:-1], KMeans(3)).fit(TEXTS)
    skops.io.dump(model, "m.skops")
    new = rows(run("predict m.skops new.csv", "names come from this input"))
    assert [int(row["topic"]) for row in new] == [*model.predict(TODAY[:4]), -1]


def test_damaged_and_foreign_models_are_refused(fail):
    model = topic_pipeline(3, random_state=0).fit(TEXTS)
    good = skops.io.dumps(model)
    for data, message in [
        (good[: len(good) // 2], "is damaged"),
        (good[:5000] + bytes(100) + good[5100:], "is damaged"),
        (pickle.dumps(model), "pickle or joblib"),
        (skops.io.dumps(make_pipeline(FunctionTransformer(os.getcwd))), "getcwd', which could run"),
        (skops.io.dumps(KMeans(1).fit([[0]])), "nor another pipeline"),
        (skops.io.dumps(topic_pipeline()), "not fitted"),
    ]:
        Path("m.skops").write_bytes(data)
        assert message in fail("predict m.skops new.csv")


@pytest.mark.parametrize(
    "listed",
    [
        b"t0w0 # ours, t2w0\nT1W0\n",
        b'\xef\xbb\xbf"t0w0"; t1w0;\r\n\r\n',
        "t0w0,t1w0".encode("utf-16"),
    ],
)
def test_stop_words_come_from_a_file_as_people_type_it(run, listed):
    Path("in.txt").write_text("\n".join(topical_documents(300)[0]))
    Path("stop.txt").write_bytes(listed)
    run("cluster in.txt --stop-words stop.txt --save model.skops")
    words = TopicModel.load("model.skops").pipeline_[0].vocabulary_
    assert "t2w0" in words and not {"t0w0", "t1w0"} & set(words)


@pytest.mark.parametrize(("listed", "cause"), [(b"\n", "no word"), (b"PK\x03\x04", "plain text")])
def test_a_bad_list_of_stop_words_is_refused(fail, listed, cause):
    Path("in.txt").write_text("cats\ndogs")
    Path("stop.txt").write_bytes(listed)
    assert cause in fail("cluster in.txt --stop-words stop.txt")


def test_own_topics_and_a_unit_reach_the_table_and_the_saved_model(run):
    texts = topical_documents(600)[0]
    Path("in.csv").write_text("text\n" + "\n".join(f"{a}! {a}! {b}" for a, b in pairwise(texts)))
    Path("mine.csv").write_text("Name;Keywords\nTwo;t2w1, t2w4\n\nt0w3;\n=One;t1w2\n")
    run("cluster in.csv --text-column text --topics mine.csv -k 3 --unit sentence --save m.skops")
    rows = list(csv.DictReader(io.StringIO(run("predict m.skops in.csv", note="text"))))
    assert [(row["topic_name"], row["other_topics"]) for row in rows[:3]] == [
        ("t0w3", "2: =One"),
        ("'=One", "0: Two"),
        ("Two", "1: t0w3"),
    ]
    assert all(0.9 < float(row["confidence"]) <= 1 for row in rows)


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        ("name\nBags\nbags\n", "row 3, 'bags' is listed twice"),
        ("name,keywords\n,lost\n", "row 2, no name"),
        ("Bags\nDelays\n", "name"),
    ],
)
def test_a_bad_list_of_topics_is_refused(fail, listed, cause):
    Path("in.txt").write_text("cats\ndogs")
    Path("mine.csv").write_text(listed)
    assert cause in fail("cluster in.txt --topics mine.csv")


def test_the_command_warns_of_random_words(run):
    lines = np.random.default_rng(0).integers(300, size=(500, 10))
    Path("in.txt").write_text("\n".join(" ".join(f"w{n}" for n in line) for line in lines))
    run("cluster in.txt", note="no clear topics")
