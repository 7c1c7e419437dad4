"""Parquet in and out. pyarrow, pandas and polars say what the files hold."""

import json
import sys
from datetime import datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_wordspace.tables.parquet_footer import Stored
from tests.cli.conftest import TEXTS

pytestmark = pytest.mark.usefixtures("in_scratch")

SPARK = b"org.apache.spark.sql.parquet.row.metadata"
CLUSTER = "cluster in.parquet --text-column body -k 3 -o out.parquet"


def test_parquet_keeps_its_types(run, fail, topics, monkeypatch):
    table = pa.table({"at": pa.array(range(60), pa.timestamp("ns")), "body": TEXTS})
    pq.write_table(table, "in.parquet")
    assert "Give -o FILE" in fail("cluster in.parquet")
    run("cluster in.parquet --date-column at -k 3 -o out.parquet", "'body'")
    found = pq.read_table("out.parquet")
    assert found.select(["at", "body"]).equals(table) and found["topic"].to_pylist() == topics
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert '"tables" extra' in fail("cluster in.parquet -o out.parquet")


def test_sparks_timestamps_and_unused_columns_keep_their_bytes(run, topics):
    columns = {
        "until": pa.array([datetime(9999, 12, 31)] * 60, pa.timestamp("us")),
        "day": pa.array([2**30] * 60, pa.date32()),  # Python has no such year.
        "kind": pa.array(["a", "b"] * 30).dictionary_encode(),
        "body": TEXTS,
    }
    table = pa.table(columns, metadata={SPARK: '{"fields": []}'})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True, row_group_size=25)
    run(CLUSTER.replace("--text-column body", ""), "'body'")
    old, new = (
        pq.ParquetFile(f"{n}.parquet", coerce_int96_timestamp_unit="us") for n in ("in", "out")
    )
    assert list(new.schema)[:4] == list(old.schema) and new.schema[0].physical_type == "INT96"
    assert new.read().select(range(4)).equals(old.read())
    assert new.read()["topic"].to_pylist() == topics
    fields = json.loads(new.metadata.metadata[SPARK])["fields"]
    assert [(one["name"], one["type"]) for one in fields[2:]] == [
        ("subtopic", "long"),
        ("subtopic_name", "string"),
        ("confidence", "double"),
    ]


@pytest.mark.parametrize("names", [None, pd.MultiIndex.from_tuples([("text", 1)])])
def test_pandas_opens_columns_that_had_no_plain_names(run, topics, names):
    pd.DataFrame(TEXTS, index=range(5, 65), columns=names).to_parquet("in.parquet")
    run(CLUSTER.replace("--text-column body", ""), "Taking the text")
    found = pd.read_parquet("out.parquet")
    assert found["topic"].tolist() == topics and found.iloc[:, 0].tolist() == TEXTS
    assert found.index[0] == 5


def test_a_folder_of_parts_comes_back_as_one_file(run, fail, topics):
    for number in range(12):
        Path(folder := f"in.parquet/year={2020 + number // 11}").mkdir(exist_ok=True, parents=True)
        part = pa.table({"body": TEXTS[5 * number : 5 * number + 5]})
        pq.write_table(part, f"{folder}/part.{number}.parquet")
    Path("in.parquet/_SUCCESS").touch()
    run(f"{CLUSTER} --date-column year")
    found = pl.read_parquet("out.parquet").to_dict(as_series=False)
    assert (found["body"], found["topic"]) == (TEXTS, topics)
    assert found["year"] == [2020] * 55 + [2021] * 5
    pq.write_table(pa.table({"body": [1]}), "in.parquet/year=2021/z.parquet")
    assert "z.parquet has other columns" in fail(CLUSTER)


@given(
    st.lists(
        st.lists(st.none() | st.lists(st.text(max_size=3)), max_size=5), min_size=1, max_size=4
    )
)
def test_joined_files_hold_all_their_rows(parts):
    def stored(cells):
        table = pa.table(
            {"a": pa.array(cells, pa.list_(pa.string())), "b": pa.nulls(len(cells), "bool")}
        )
        pq.write_table(table, sink := pa.BufferOutputStream(), 2, write_page_index=True)
        return Stored(sink.getvalue().to_pybytes())

    first, *others = map(stored, parts)
    assert all(map(first.add_rows, others))
    found = pq.read_table(pa.BufferReader(first.saved()))
    assert found["a"].to_pylist() == [cell for part in parts for cell in part]
