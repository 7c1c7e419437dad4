"""Tables in and out. Python's csv module, openpyxl and pyarrow say what the files hold."""

import csv
import gzip
import io
import json
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from sklearn_wordspace import WordVectors, topic_pipeline
from sklearn_wordspace.cli.sources import Source
from tests.samples import topical_documents

TEXTS = [text.replace(" ", ", é\n", 1) for text in topical_documents(60, length=12)[0]]
TEXTS[7] = ""
HEADER = ["id", "opened", "body"]
ROWS = [[f"{n:05}", f"2024-03-{n % 28 + 1:02}", text] for n, text in enumerate(TEXTS)]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def topics():
    return topic_pipeline(3, random_state=0).fit_predict(TEXTS).tolist()


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def save(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


def parse(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def texts_of(name, **columns):
    return list(Source(name, "utf-8", columns=columns))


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
    header, *labelled = (row[3:] for row in found if row[3:])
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
    source = Source(str(path), "utf-8", columns={"text": "body"})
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
    ],
    ids=range(9),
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
        ("[1,\n2]", "--input-format jsonl", "Line 1 is not a JSON object"),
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
    assert found[0][3:] == ["topic_2", "topic_name_2"]


def test_json_lines_keep_their_text(run, topics):
    lines = [f'{{"n": 1.10, "ticket": {json.dumps(record)}}}' for record in RECORDS]
    save("in.jsonl", "\n".join(lines))
    found = run("cluster in.jsonl -k 3", "'ticket.body'").split("\n")
    assert all(new.startswith(old[:-1]) for old, new in zip(lines, found, strict=True))
    assert [json.loads(line)["topic"] for line in found] == topics


def test_a_workbook_keeps_all_its_other_parts(run, topics):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Tickets")
    for row in [["Export"], [], [*HEADER, "sum"], *ROWS]:
        sheet.append(row)
    sheet["B4"], sheet["D4"], sheet["E5"] = datetime(2024, 3, 1), "=1+1", "=2+2"
    sheet["F4"].font = sheet["Z4"].font = Font(bold=True)
    (chart := BarChart()).add_data(Reference(sheet, 1, 4, 1, 9))
    sheet.add_chart(chart)
    sheet.column_dimensions.group("E", "K", hidden=True)
    sheet.auto_filter.ref = "A3:E63"
    book.save("in.xlsx")
    run("cluster in.xlsx --text-column body --date-column opened -k 3 -o out.xlsx", "'Tickets'")
    before, after = (openpyxl.load_workbook(name)["Tickets"] for name in ("in.xlsx", "out.xlsx"))
    assert [row[:5] for row in after.values] == [row[:5] for row in before.values]
    assert [cell.value for cell in after["F"][2:]] == ["topic", *topics]
    assert after["G4"].data_type == "s" and after["Z4"].font.bold
    assert after.auto_filter.ref == "A3:G63"
    assert [(one.min, one.max) for one in after.column_dimensions.values()] == [(5, 5), (8, 11)]
    with zipfile.ZipFile("in.xlsx") as old, zipfile.ZipFile("out.xlsx") as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]


def test_an_excel_table_takes_in_the_new_columns(run):
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.active.add_table(Table(displayName="Tickets", ref="A1:C61"))
    book.save("in.xlsx")
    run("cluster in.xlsx --text-column body -o out.xlsx")
    table = openpyxl.load_workbook("out.xlsx").active.tables["Tickets"]
    assert table.ref == table.autoFilter.ref == "A1:E61"
    assert table.column_names == [*HEADER, "topic", "topic_name"]


def test_parquet_keeps_its_types(run, fail, topics, monkeypatch):
    table = pa.table({"at": pa.array(range(60), pa.timestamp("ns")), "body": TEXTS})
    pq.write_table(table, "in.parquet")
    assert "Give -o FILE" in fail("cluster in.parquet")
    run("cluster in.parquet --date-column at -k 3 -o out.parquet", "'body'")
    found = pq.read_table("out.parquet")
    assert found.select(["at", "body"]).equals(table) and found["topic"].to_pylist() == topics
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert '"tables" extra' in fail("cluster in.parquet -o out.parquet")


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
