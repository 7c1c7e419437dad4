"""Tables of text, in and out. Python's csv and json modules say what the files hold."""

import csv
import gzip
import io
import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_wordspace import TopicModel, WordVectors
from sklearn_wordspace.tables.sources import Source
from tests.cli.conftest import HEADER, ROWS, TEXTS

pytestmark = pytest.mark.usefixtures("in_scratch")

RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def save(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


def parse(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def texts_of(name, **columns):
    return list(Source(name, "utf-8", columns={role: [one] for role, one in columns.items()}))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("above", [[], [["Export, March"], []], [["Body", "", ""]]])
def test_a_csv_comes_back_as_it_was_saved(run, topics, separator, encoding, above):
    rows = [*above, HEADER, *ROWS[:9], [], ["", "", ""], *ROWS[9:]]
    save("in.csv", as_csv(rows, delimiter=separator), encoding)
    run("cluster in.csv --text-column BODY -k 3 -o out.csv")
    data = Path("out.csv").read_bytes()
    assert data[:3] == Path("in.csv").read_bytes()[:3]
    found = parse(data.decode(encoding), delimiter=separator)
    assert [row[:3] for row in found] == rows
    header, *labelled = (row[3:5] for row in found if row[3:])
    assert header == ["topic", "topic_name"]
    assert [int(topic) for topic, _ in labelled] == topics
    assert labelled[7] == ["-1", ""] and len(set(map(tuple, labelled))) == 4


@given(
    st.lists(st.lists(st.text('a ,;\t"\r\né=', max_size=6), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cells_survive(tmp_path_factory, cells, separator, quoting):
    rows = [["id", "body", "more"], ["0", "text", ""], *(["1", *row] for row in cells)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    save(path, as_csv(rows, delimiter=separator, quoting=quoting))
    source = Source(str(path), "utf-8", columns={"text": ["body"]})
    assert [text.split() for text in source] == [row[1].split() for row in rows[1:]]
    source.table.write(file := io.BytesIO(), {"new": ['=a,"b'] * len(rows[1:])})
    expected = [[*row, "'=a,\"b" if row[0] != "id" else "new"] for row in rows]
    assert parse(file.getvalue().decode(), delimiter=separator) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", 'body\nHi, you\n"So, there"\n""\nplain\n', ["Hi, you", "So, there", "", "plain"]),
        ("a.csv", "sep=;\nid;body\n1;a, b\n2;c, d\n", ["a, b", "c, d"]),
        ("a.csv", 'id, body\n1, "a, b" \n2, "Hi" she said\n', ["a, b", "Hi she said"]),
        ("a.csv", "id,body,note\n1,a\n2,b,c,,\nid,body,note\n3\n", ["a", "b", ""]),
        ("a.tsv", 'id\tbody\n1\t"Hi, she said\n2\tb\n', ['"Hi, she said', "b"]),
        ("a.txt", "id\tbody\r1\ta\r2\tb\r", ["a", "b"]),
        ("a.csv", f"id,body\n1,{'a' * 500_000}\n", ["a" * 500_000]),
        ("a.txt", '{"body": "\\u65af"}\n\n{"Body": "b"}\n{}', ["斯", "b", ""]),
        ("a.jsonl", '{"id": 1}\n' * 1500 + '{"body": "a"}', [""] * 1500 + ["a"]),
        ("a.csv", "sep=^\nid^body\n1^a, b\n2^c; d\n", ["a, b", "c; d"]),
        ("a.csv", 'sep=,\nbody\n"a, b"\nc\n', ["a, b", "c"]),
        (
            "a.csv",
            'id,n,body\n1,2,"Hi\nso, far, so\nyes, no, or\n"\n',
            ["Hi\nso, far, so\nyes, no, or\n"],
        ),
        ("a.tsv", 'id\tbody\n1\t"Steps:\n\tone\n\ttwo"\n', ["Steps:\n\tone\n\ttwo"]),
        ("a", '[{"body": "}"},\n {}]', ["}", ""]),
    ],
    ids=range(14),
)
def test_files_as_people_type_them(name, text, expected):
    save(name, text)
    assert texts_of(name, text="body") == expected


@pytest.mark.parametrize(
    "text", ["Export\n\nbody\na b c\n", "Tickets, March\nid,day,body\n1,2,a b c\n2,3,a b c\n"]
)
def test_a_title_is_told_without_a_columns_name(text):
    save("in.csv", text)
    assert set(texts_of("in.csv")) == {"a b c"}


def test_lines_that_look_like_a_table_get_a_hint(run):
    save("in.txt", "id\tbody\n1\ta b\n2\tb c\n")
    assert len(run("cluster in.txt -k 1", "for a table, give --text-column").split()) == 3


def test_a_single_column_is_quoted_once_it_has_neighbours(run):
    save("in.csv", 'body\n Hi, you there \n"So long, you"\n')
    rows = parse(run("cluster in.csv --text-column body -k 1"))
    assert [row[:2] for row in rows[1:]] == [[" Hi, you there ", "0"], ["So long, you", "0"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\none two three,four five six\n", "", "--text-column; the columns are 'a', 'b'"),
        ("a,b\n1,Acme\n2,Acme Ltd\n", "", "No one column plainly holds the text"),
        ("a,b\n1,x y\n", "--text-column c", "no column 'c' for --text-column. Its columns are 'a'"),
        ("a,A,a\n1,x,y\n", "--text-column a", "Give --text-column 1 or 3"),
        ("a,b\n1,x\n2,y\n3,y, z\n", "--text-column b", "Line 4 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "--text-column b", "quote on line 3"),
        ("1,I lost my card\n2,I found it\n", "", "does not look like a header"),
        ('a,b,c\n1,2,"x\n2,3,y\n3,4,15"\n', "--text-column c", "3 lines that look like rows"),
        ('a\tb\nAnn\t"x\nBo\ty\nCy\t12"\n', "--text-column b", "quote on line 2 makes one cell"),
        ('a,b\n1,"x\n2,12"\n3,y\n', "--text-column b", "quote on line 2 makes one cell"),
        ('a\nw\n"x\ny\n12"\n', "--text-column a", "quote on line 3 makes one cell"),
        ('a,b\nAl,"x\n' + "Bo,y\n" * 9 + 'Cy,z"\n', "--text-column b", "of 11 lines"),
        ("a,b\n" + '1,"So" good\n' * 3 + '2,"x\n3,y"\n', "--text-column b", "quote on line 5"),
        ("a,b\n1,x y\n", "--date-column a --date-column b", "more than once"),
        ("a,b\n1,x\nb,a\ny,2\n", "--text-column b", "Row 3 is a header with the columns in"),
        ("1,I lost my card\n2,I found it\n", "--text-column 2", "is no header"),
        ("Export,March 2026\nid,body\n" + "1,a b c\n" * 9, "", "does not look like a header"),
        ("a,b\n1,é\n", "--text-column b", "--encoding"),
        ("a,b\n", "--text-column b", "no text"),
        ("\n", "", "is empty"),
        ("a,b\n1,x y\n", "-o out.xlsx", "End the name in .csv"),
        ("a,b\n1,x y\n", "-o x.csv --report x.csv", "are one file"),
        ("a,b\n1,x y\n", "--save in.csv", "would change the input"),
        ("a,b\n01/02/2024,x y\n", "--date-column a", "--date-order dmy or --date-order mdy"),
        ("a,b\n,x y\n", "--known-column a", "0 different labels"),
        ("[1,\n2]", "--input-format jsonl", "Item 1 of its array is not a JSON object"),
        ('{"a":\n1}', "--input-format jsonl", "Line 1 is not a JSON object"),
        ("a,b", "--input-format xlsx", "not an xlsx file"),
        ("a,b", "--input-format parquet", "not a Parquet file"),
    ],
)
def test_what_is_unclear_is_refused_with_the_cause(fail, text, options, message):
    save("in.csv", text, "cp1252")
    assert message in fail(f"cluster in.csv {options}")
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_the_text_column_is_found_and_taken_names_are_left_alone(run):
    rows = [["topic", "name", "body"], *(["x", f"Acme {row[0]} Ltd", row[2]] for row in ROWS)]
    Path("in.csv.gz").write_bytes(gzip.compress(as_csv(rows).encode("cp1252")))
    run("cluster in.csv.gz --encoding cp1252 -o out.csv.gz", "from the column 'body'")
    found = parse(gzip.decompress(Path("out.csv.gz").read_bytes()).decode("cp1252"))
    assert [row[:3] for row in found] == rows
    assert found[0][3:] == [
        "topic_2",
        "topic_name_2",
        "subtopic_2",
        "subtopic_name_2",
        "confidence_2",
    ]


def test_json_lines_keep_their_text(run, topics):
    lines = [f'{{"n": 1.10, "ticket": {json.dumps(record)}}}' for record in RECORDS]
    save("in.jsonl", "\n".join(lines))
    found = run("cluster in.jsonl -k 3", "'ticket.body'").split("\n")
    assert all(new.startswith(old[:-1]) for old, new in zip(lines, found, strict=True))
    assert [json.loads(line)["topic"] for line in found] == topics


@pytest.mark.parametrize("names", [["=Cards", "Loans", "1-2"], ["7", "30", "2"]])
def test_known_labels_name_their_topics(run, names):
    given = [names[n % 3] if n < 12 else ["", "N/A"][n % 2] for n in range(60)]
    given[1] = f" {given[1].upper()}"
    save("in.csv", as_csv([["team", "body"], *zip(given, TEXTS, strict=True)]))
    rows = parse(run("cluster in.csv --text-column body --known-column team", "opened 0 more"))[1:]
    column, none = (2, "-1") if names[0].isdecimal() else (3, "")
    shown = [{"=Cards": "'=Cards", "1-2": "'1-2"}.get(name, name) for name in names]
    assert [row[column] for row in rows] == [shown[n % 3] if TEXTS[n] else none for n in range(60)]
    assert rows[0][3].startswith("t0w" if column == 2 else "'")


def test_train_reads_the_text_column_alone(run):
    save("in.csv", as_csv([HEADER, *ROWS]))
    run("train in.csv --text-column body -o vectors.npz")
    assert set(WordVectors.load("vectors.npz")) == set(" ".join(TEXTS).replace(",", "").split())


def test_a_class_may_be_called_na_but_not_among_numbers(run):
    for names, expected in (["NA", "None", "Unknown"], "NA"), (["5", "6", "NA"], None):
        save("in.csv", as_csv([["team", "body"], *zip(names * 20, TEXTS, strict=True)]))
        rows = parse(run("cluster in.csv --text-column body --known-column team -k 3"))[1:]
        assert [row[3 if expected else 2] for row in rows[:3]] == (
            names if expected else list("567")
        )


@pytest.mark.parametrize("separator", ";,|")
@pytest.mark.parametrize("step", [1, 2, 5])
def test_a_single_column_may_have_separators_in_its_cells(separator, step):
    texts = [f"we want {n} more" + f"{separator} and so on" * (n % step == 0) for n in range(40)]
    save("in.csv", "\n".join(["comment", *texts]))
    assert texts_of("in.csv") == texts


@pytest.mark.parametrize(
    "above",
    [
        [["Nr.", "Beginn", "Was war?"], ['{"ImportId":"a"}', '{"ImportId":"b"}', "{}"]],
        [["Id", "Opened", "What went wrong?"]],
        [["Nummer", "Beginn", "Was war?"]],
        [["", "", "Open-Ended Response"]],
    ],
)
def test_a_surveys_further_header_rows_are_passed_over(run, topics, above):
    save("in.csv", as_csv([HEADER, *above, *ROWS]))
    rows = parse(
        run("cluster in.csv --text-column body --date-column opened -k 3", "for the header")
    )
    assert rows[1 : len(above) + 1] == above
    assert [int(row[3]) for row in rows[len(above) + 1 :]] == topics


def test_several_text_columns_are_joined(run, fail, topics):
    parts = [text.partition("\n") for text in TEXTS]
    save("in.csv", as_csv([["title", "id", "body"], *([a, 1, b] for a, _, b in parts)]))
    rows = parse(run("cluster in.csv --text-column title --text-column body -k 3 --save m"))
    assert [int(row[3]) for row in rows[1:]] == topics
    assert [row[:5] + row[6:] for row in parse(run("predict m in.csv", "'title', 'body'"))] == rows
    save("body.csv", as_csv([HEADER, *ROWS]))
    assert "not all here" in fail("predict m body.csv")


@pytest.mark.parametrize(("separator", "price"), [(";", "2"), ("\t", "1,50"), (",", "1.50")])
def test_numbers_have_no_point_where_it_could_be_misread(run, separator, price):
    rows = [["price", "body"], *([price, f"{text} qqq"] for text in TEXTS[:40])]
    save("in.csv", as_csv(rows, delimiter=separator))
    run("cluster in.csv --text-column body --save m")
    novelty = [row[4] for row in parse(run("predict m in.csv", "body"), delimiter=separator)[1:]]
    assert all(0 <= float(cell) <= 1 and ("." in cell) == (separator == ",") for cell in novelty)
    assert any(map(float, novelty))


def test_a_json_array_keeps_its_text(run, topics):
    save("in.json", text := json.dumps(RECORDS, indent=1))
    found = run("cluster in.json -k 3", "'body'")
    assert [record["topic"] for record in json.loads(found)] == topics
    assert re.sub(', "topic": .*', "", found) == text


@pytest.mark.parametrize("failing", ["out.csv", "report.html", "m.skops"])
def test_all_outputs_are_replaced_or_none(fail, monkeypatch, failing):
    def replace(source, target, replace=os.replace):
        if Path(target).name == failing and Path(source).suffix == ".part":
            raise PermissionError(13, "It is open in another program", failing)
        replace(source, target)

    before = {"in.csv": as_csv([HEADER, *ROWS]), "out.csv": "old", "m.skops": "old"}
    for name, text in before.items():
        save(name, text)
    monkeypatch.setattr(os, "replace", replace)
    assert failing in fail("cluster in.csv -o out.csv --report report.html --save m.skops")
    assert {path.name: path.read_bytes().decode() for path in Path().iterdir()} == before


def test_boilerplate_and_markup_can_be_kept(run):
    footer = "<br> this message is confidential and meant only for the person that it names"
    save("in.csv", as_csv([["id", "body"], *([1, f"{text} {footer}"] for text in TEXTS)]))
    assert "Boilerplate, dropped" in run("cluster in.csv -o out.csv", "'body'")
    kept = run("cluster in.csv -o out.csv --keep-boilerplate --keep-markup --save m", "'body'")
    assert "Boilerplate" not in kept and "br" in TopicModel.load("m").pipeline_[0].vocabulary_
