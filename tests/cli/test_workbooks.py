"""Workbooks in and out. openpyxl says what the files hold."""

import base64
import gzip
import io
import re
import zipfile
import zlib
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from tests.cli.conftest import HEADER, ROWS

pytestmark = pytest.mark.usefixtures("in_scratch")

SHEET = "xl/worksheets/sheet1.xml"
CLUSTER = "cluster in.xlsx --text-column body -k 3 -o out.xlsx"


def tickets(rows=ROWS):
    book = openpyxl.Workbook()
    for row in [HEADER, *rows]:
        book.active.append(row)
    return book


def parts(name):
    with zipfile.ZipFile(name) as archive:
        return {part: archive.read(part).decode() for part in archive.namelist()}


def save_parts(name, texts):
    with zipfile.ZipFile(name, "w") as archive:
        for part, text in texts.items():
            archive.writestr(part, text)


def column(letter, name="out.xlsx"):
    return [cell.value for cell in openpyxl.load_workbook(name).active[letter]]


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
    assert after.auto_filter.ref == "A3:J63"
    assert [(one.min, one.max) for one in after.column_dimensions.values()] == [(5, 5), (11, 11)]
    with zipfile.ZipFile("in.xlsx") as old, zipfile.ZipFile("out.xlsx") as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert sorted(changed) == ["xl/workbook.xml", "xl/worksheets/sheet2.xml"]


def test_an_excel_table_takes_in_the_new_columns(run):
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.active.add_table(Table(displayName="Tickets", ref="A1:C61"))
    book.save("in.xlsx")
    run("cluster in.xlsx --text-column body -o out.xlsx")
    table = openpyxl.load_workbook("out.xlsx").active.tables["Tickets"]
    assert table.ref == table.autoFilter.ref == "A1:H61"
    assert table.column_names == [
        *HEADER,
        "topic",
        "topic_name",
        "subtopic",
        "subtopic_name",
        "confidence",
    ]


def test_topics_stand_right_of_merged_cells_and_inside_the_filter(run, topics):
    book = tickets()
    book.active.merge_cells("C5:E5")
    book.active.auto_filter.ref = "A1:C61"
    book.active.auto_filter.add_sort_condition("B2:B61")
    book.active.auto_filter.sortState.ref = "A2:C61"
    book.defined_names["other"] = DefinedName("other", attr_text="Sheet!$A$1:$C$9")
    book.save("in.xlsx")
    run(CLUSTER)
    assert column("F") == ["topic", *topics]
    found = parts("out.xlsx")
    assert re.findall(r' ref="(\S+?)"', found[SHEET])[1:4] == ["A1:J61", "A2:J61", "B2:B61"]
    assert sorted(re.findall(r"!(\S+?)<", found["xl/workbook.xml"])) == ["$A$1:$C$9", "$A$1:$J$61"]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r'(<(?:c|row)) r="\w+"', r"\1", xml),
        lambda xml: xml.replace(
            "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"
        ).replace(
            "schemas.openxmlformats.org/officeDocument/2006/rel",
            "purl.oclc.org/ooxml/officeDocument/rel",
        ),
    ],
    ids=["no addresses", "strict"],
)
def test_other_programs_xml_is_extended(run, topics, change):
    tickets().save("in.xlsx")
    save_parts("in.xlsx", {part: change(xml) for part, xml in parts("in.xlsx").items()})
    run(CLUSTER)
    xml = parts("out.xlsx")[SHEET]
    assert re.findall(r'<c r="(\w+)"', xml) == [f"{a}{n}" for n in range(1, 62) for a in "ABCDEFGH"]
    assert list(map(int, re.findall(r'r="D\d+"><v>([^<]+)', xml))) == topics


def test_a_query_table_gains_unbound_fields_and_its_totals_get_no_topic(run, topics):
    book = tickets([*ROWS, ["Total", "", "t0w0 t0w1"]])
    book.active.add_table(Table(displayName="Tickets", ref="A1:C62", totalsRowCount=1))
    book.save("in.xlsx")
    fields = "".join(f'<queryTableField id="{n}" tableColumnId="{n}"/>' for n in (1, 2, 3))
    query = {
        "xl/tables/_rels/table1.xml.rels": '<Relationships><Relationship Id="a" '
        'Type="x/queryTable" Target="../query.xml"/></Relationships>',
        "xl/query.xml": '<queryTable><queryTableRefresh nextId="6"><queryTableFields count="3">'
        f"{fields}</queryTableFields></queryTableRefresh></queryTable>",
    }
    save_parts("in.xlsx", parts("in.xlsx") | query)
    run(CLUSTER)
    assert column("D") == ["topic", *topics, None]
    table = openpyxl.load_workbook("out.xlsx").active.tables["Tickets"]
    assert [(one.id, one.queryTableFieldId) for one in table.tableColumns[3:5]] == [(4, 6), (5, 7)]
    found = parts("out.xlsx")["xl/query.xml"]
    assert 'nextId="11" unboundColumnsRight="5"><queryTableFields count="8">' in found
    assert '<queryTableField id="7" dataBound="0" tableColumnId="5"/>' in found


def test_the_longest_sheet_is_read(run):
    book = tickets(ROWS * 18)
    longer = book.create_sheet("Longer")
    for row in [HEADER, *ROWS * 19]:
        longer.append(row)
    book.save("in.xlsx")
    run(CLUSTER, "'Longer'")


def test_formulas_without_results_are_refused(fail, run):
    book = tickets()
    book.active["C9"] = "=A9&B9"
    book.save("in.xlsx")
    assert "formula in C9 has no stored result" in fail(CLUSTER)
    for result in (0, "t0w0"):
        with xlsxwriter.Workbook("in.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([HEADER, *ROWS]):
                sheet.write_row(number, 0, row)
            sheet.write_formula("C3", "=A3", None, result)
        assert "Cluster 0" in run(CLUSTER) if result else "formula in C3" in fail(CLUSTER)


def test_a_stray_cell_far_out_is_refused(fail):
    book = tickets()
    book.active["XFA1000000"] = "x"
    book.save("in.xlsx")
    assert "reaches to XFA1000000" in fail(CLUSTER)


def test_day_numbers_count_from_the_workbooks_own_start(run):
    book = tickets([[number, 43904 + n % 2, text] for n, (number, _, text) in enumerate(ROWS)])
    book.epoch = CALENDAR_MAC_1904
    book.save("in.xlsx")
    run(f"{CLUSTER} --date-column opened --report r.html")
    packed = re.search('id="data">([^<]+)', Path("r.html").read_text(encoding="utf-8"))[1]
    assert b'"periods":["2024-03-15","2024-03-16"]' in zlib.decompress(base64.b64decode(packed))


def test_a_files_name_never_belies_its_type(run, fail, topics):
    tickets().save("in.xlsx")
    assert "End the name in .xlsx" in fail(CLUSTER.replace("out.xlsx", "out.xlsm"))
    run(f"{CLUSTER}.gz")
    assert column("D", io.BytesIO(gzip.decompress(Path("out.xlsx.gz").read_bytes())))[1:] == topics
    texts = parts("in.xlsx")
    texts["[Content_Types].xml"] = texts["[Content_Types].xml"].replace(
        "openxmlformats-officedocument.spreadsheetml.sheet.main", "ms-excel.sheet.macroEnabled.main"
    )
    save_parts("in.xlsx", texts)
    assert "End the name in .xlsm" in fail(CLUSTER)


def test_an_ods_file_comes_back_as_xlsx(run, fail, topics):
    rows = [[None] * 4, *([None, *row] for row in [HEADER, *ROWS])]
    rows[2][1:3] = "=1+1", datetime(2024, 3, 1, 9)

    def cell(value):
        if isinstance(value, datetime):
            return f'<table:table-cell office:value-type="date" office:date-value="{value:%FT%T}"/>'
        text = f' office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f"<table:table-cell{text if value else '/>'}"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    texts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<table:table table:name="Tickets">{body}</table:table>',
    }
    save_parts("in.ods", texts)
    assert "End the name in .xlsx" in fail("cluster in.ods -o out.ods")
    run("cluster in.ods --text-column body --date-column opened -k 3 -o out.xlsx", "as xlsx")
    sheet = openpyxl.load_workbook("out.xlsx")["Tickets"]
    assert [list(row[:4]) for row in sheet.values] == [[v or None for v in row] for row in rows]
    assert column("E") == [None, "topic", *topics] and sheet["B3"].data_type == "s"
