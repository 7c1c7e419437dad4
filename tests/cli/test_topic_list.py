import csv
import io
from pathlib import Path

import openpyxl
import pytest

from sklearn_wordspace import TopicModel
from sklearn_wordspace.tables import read_topics
from tests.samples import hard_documents, topical_documents

TEXTS = hard_documents(600, own=0.4, length=20)[0]
EDIT = "topics m.skops --edit list.csv --save new.skops"


@pytest.fixture(scope="module")
def model():
    return TopicModel(4, random_state=0).fit(TEXTS).rename({3: "=Größe, 007"})


@pytest.fixture
def rows(in_scratch, run, model):
    model.save("m.skops")
    return {int(row["topic"]): row for row in csv.DictReader(io.StringIO(run("topics m.skops")))}


def save(rows, changes, encoding="utf-8", **dialect):
    for (node, column), value in changes.items():
        rows[node][column] = value
    with open("list.csv", "w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(reversed(rows.values()))


def test_the_list_has_a_row_for_each_node_and_changes_nothing_by_itself(run, rows, model):
    assert list(rows[0]) == ["topic", "parent", "name", "size", "keywords", "change"]
    assert {node: int(row["parent"]) for node, row in rows.items()} == model.parents_
    assert int(rows[0]["size"]) == (model.labels_ == 0).sum() and rows[3]["name"][0] == "'"
    for name in ("list.csv", "list.xlsx"):
        run(f"topics m.skops -o {name}")
        run(EDIT.replace("list.csv", name), "has 4 topic")
        assert TopicModel.load("new.skops").names_ == model.names_
    assert openpyxl.load_workbook("list.xlsx").active.max_row == len(rows) + 1


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8-sig", ";"), ("utf-16", "\t")])
def test_edits_do_what_the_methods_do(run, rows, encoding, separator):
    moved, dropped, *_ = (node for node, row in rows.items() if row["parent"] == "1")
    changes = {(2, "change"): "Merge 3 ", (moved, "change"): "merge 2", (dropped, "change"): "drop"}
    save(
        rows, changes | {(0, "change"): "split", (3, "name"): "Bags"}, encoding, delimiter=separator
    )
    run(EDIT, "topic(s)")
    expected = TopicModel.load("m.skops").split(0).merge(3, 2, moved).drop(dropped)
    Path("in.csv").write_text("\n".join(["body", *TEXTS]))
    found = list(csv.DictReader(io.StringIO(run("predict new.skops in.csv", "'body'"))))
    assert [int(row["topic"]) for row in found] == expected.labels_.tolist()
    assert [int(row["subtopic"]) for row in found] == expected.predict(TEXTS, 1).tolist()
    assert {row["topic_name"] for row in found if row["topic"] == "3"} == {"Bags"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({(0, "change"): "merge 1", (1, "change"): "merge 0"}, "circle: 1 into 0 into 1"),
        ({(0, "change"): "merge 999"}, "no topic or subtopic 999"),
        ({(0, "change"): "merge 1", (1, "change"): "drop"}, "says to drop"),
        ({(0, "change"): "delete"}, "'delete' is no change"),
        ({(n, "change"): "drop" for n in range(4)}, "no topic would be left"),
        ({(0, "size"): "1"}, "another model"),
        ({(0, "topic"): "999"}, "another model"),
    ],
)
def test_a_bad_list_changes_nothing(fail, rows, changes, message):
    save(rows, changes)
    assert message in fail(EDIT)
    assert not Path("new.skops").exists()


def test_a_part_may_be_marked_along_with_its_topic(run, rows):
    part = next(node for node, row in rows.items() if row["parent"] == "1")
    save(rows, {(1, "change"): "merge 0", (part, "change"): "merge 0"})
    run(EDIT, "has 3 topic")


def test_a_later_run_keeps_the_topics_of_an_earlier_one(in_scratch, run):
    texts, subjects = topical_documents(500, n_topics=5)
    old = [text for text, subject in zip(texts, subjects, strict=True) if subject < 4]
    for name, own in ("old.csv", old), ("all.csv", texts):
        Path(name).write_text("\n".join(["body", *own]))
    run("cluster old.csv --save m.skops", "'body'")
    (model := TopicModel.load("m.skops").rename({1: "One"})).save("m.skops")
    out = run("cluster all.csv --from m.skops --save m.skops", "4 topic(s) stay, and 1 are new")
    found = list(csv.DictReader(io.StringIO(out)))
    assert [int(row["topic"]) for row in found[:5]] == [*model.predict(texts[:4]), 4]
    assert TopicModel.load("m.skops").names_[1] == "One"


def test_keywords_that_run_on_into_unnamed_columns_are_kept(tmp_path):
    (path := tmp_path / "mine.csv").write_text("name,keywords,\nMeals,pizza,sushi\nStaff,waiter,\n")
    assert read_topics(path) == {"Meals": "pizza sushi", "Staff": "waiter"}
