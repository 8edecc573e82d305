"""A table comes back as it came, with the new columns."""

import csv
import gzip
import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table

from core.errors import CuralinkError
from core.formats.coded.added_columns import AddedColumns, free_header
from core.formats.coded.text_column import column_layout, open_column
from core.formats.coded.writing import write_coded
from core.formats.source import Source
from tests.support.mutations import EDITS, mutated
from tests.support.tables import text, with_part, workbook


def coded(path, suffix=None, column="Problem", name=str.upper, **layout):
    def cells_for(cell):
        return (name(cell), 0.5) if cell else (None, None)

    out = io.BytesIO()
    with open_column(Source(path), column_layout(column, **layout)) as opened:
        list(opened.rows())
        added = AddedColumns(
            free_header(opened.table.header, opened.title, ("name", "sure")), cells_for, name("a")
        )
        write_coded(opened, added, suffix or path.suffix, out)
    return out.getvalue()


def values(content, sheet=None, **options):
    book = load_workbook(io.BytesIO(content), **options)
    return [list(row) for row in (book[sheet] if sheet else book.active).values]


def test_a_text_keeps_every_character(file):
    given = (
        "Ward 4, night\r\n\r\nNo;Problem;Remark\r\n"
        '007; gout ;=later\r\n008;"a;\nb";"said ""so"""\r\n;;\r\n009\r\n\r\n'
        "No;Problem;Remark\r\nTotal;;3"
    )
    assert coded(file("t.csv", given)).decode() == (
        "Ward 4, night\r\n\r\nNo;Problem;Remark;name;sure\r\n"
        '007; gout ;=later;GOUT;0.5\r\n008;"a;\nb";"said ""so""";"A;\nB";0.5\r\n'
        ";;;;\r\n009;;;;\r\n\r\n"
        "No;Problem;Remark;name;sure\r\nTotal;;3;;"
    )


_CELLS = st.text(st.sampled_from('ab 0é=-,;"\t\n'), max_size=5)


@given(
    st.lists(st.tuples(_CELLS, _CELLS), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from((".csv", ".tsv", ".xlsx")),
    st.sampled_from(("\n", "\r\n")),
)
def test_any_cells_come_back_in_any_format(tmp_path_factory, pairs, delimiter, suffix, end):
    rows = [["No", "Problem", "Remark"], *([f"0{n}", *pair] for n, pair in enumerate(pairs))]
    path = tmp_path_factory.mktemp("cells") / ("t.tsv" if delimiter == "\t" else "t.csv")
    path.write_bytes(text(rows, delimiter, lineterminator=end, quoting=csv.QUOTE_ALL).encode())
    try:
        content = coded(path, suffix)
    except CuralinkError as problem:
        # Lines in a cell that look like whole rows are refused, as in every table.
        assert "a quote opens here" in str(problem)  # noqa: PT017
        return
    if suffix == ".xlsx":
        back = [[cell or "" for cell in row] for row in values(content)]
    else:
        written = "\t" if suffix == ".tsv" else delimiter.replace("\t", ",")
        back = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), ""), delimiter=written))
    assert [row[:3] for row in back] == rows
    assert [bool(row[4]) for row in back[1:]] == [bool(row[1].strip()) for row in rows[1:]]


@pytest.mark.parametrize(
    ("encoding", "cell", "name", "is_marked"),
    [
        ("utf-8", "gout", "Gout", False),
        ("utf-8", "gout", "Goutté", True),
        ("utf-8", "fièvre", "Fièvre", False),
        ("utf-8-sig", "gout", "Gout", True),
        ("utf-16", "fièvre", "Fever", True),
    ],
)
def test_the_text_is_utf_8_that_excel_reads(file, encoding, cell, name, is_marked):
    content = coded(file("t.csv", f"No,Problem\n1,{cell}\n".encode(encoding)), name=lambda _: name)
    assert content.decode() == "\ufeff" * is_marked + f"No,Problem,name,sure\n1,{cell},{name},0.5\n"


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Müller"), ("cp1251", "Иванов")])
def test_an_older_encoding_gets_its_bytes_back(file, encoding, name):
    given = f"Who,Problem\n{name},gout\n".encode(encoding)
    back = coded(file("t.csv", given), name=lambda _: "β-ő→")
    assert back.decode(encoding) == f"Who,Problem,name,sure\n{name},gout,beta-o&#8594;,0.5\n"


def test_a_list_of_one_column_gets_the_delimiter_of_its_extension(file):
    content = coded(file("t.csv", 'Problem\ngout, acute\n\n"a, b"\n'))
    assert (
        content
        == b'Problem,name,sure\r\n"gout, acute","GOUT, ACUTE",0.5\r\n\r\n"a, b","A, B",0.5\r\n'
    )
    packed = file("t.txt.gz", gzip.compress(b"gout\nague\n"))
    assert coded(packed, ".txt", "1", header_row=0) == b"gout\tGOUT\t0.5\nague\tAGUE\t0.5\n"


def test_new_columns_never_take_the_place_of_old_ones(file):
    once = coded(file("t.csv", "Problem,Name,\ngout,Ida,,\n"))
    assert once == b"Problem,Name,,,Problem_name,Problem_sure\ngout,Ida,,,GOUT,0.5\n"
    assert coded(file("t.csv", once)).startswith(once.split(b"\n")[0] + b",Problem_2_name,")


def test_no_text_becomes_a_formula(file):
    assert coded(file("t.csv", "No,Problem\n-1,=x\n")).endswith(b"-1,=x,'=X,0.5\n")
    book = load_workbook(io.BytesIO(coded(file("t.csv", "No,Problem\n001,=x\n"), ".xlsx")))
    assert [(cell.value, cell.data_type) for cell in book.active[2][:3]] == [
        ("001", "s"),
        ("=x", "s"),
        ("=X", "s"),
    ]
    sheet = file("t.xlsx", workbook(S=[["No", "Problem"], [], [-1, "=x"], [42, "gout "]]))
    assert coded(sheet, ".csv").decode("utf-8-sig").splitlines() == [
        "No,Problem,name,sure",
        "",
        "-1,'=x,'=X,0.5",
        "0000042,gout ,GOUT,0.5",
    ]


@pytest.fixture
def rich_workbook():
    book, out = Workbook(), io.BytesIO()
    book.active.title = "Notes"
    book.active.append(["Not to be coded"])
    sheet = book.create_sheet("Visits & more")
    for row in (["Spring"], [], ["No", "Problem", "Twice"], [1, "gout", "=A4*2"], [2, None, 7]):
        sheet.append(row)
    sheet.append([3, "<ague>"])
    sheet["C3"].font = Font(bold=True)
    sheet["D4"].fill = sheet["H4"].fill = PatternFill("solid", fgColor="FFFF00")
    sheet.add_table(Table(displayName="Visits", ref="A3:C6"))
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 4, 1, 6))
    sheet.add_chart(chart, "J2")
    book.save(out)
    last_value = (b"<f>A4*2</f><v></v>", b"<f>A4*2</f><v>2</v>")
    return with_part(out.getvalue(), "sheet2.xml", lambda xml: xml.replace(*last_value))


def test_a_workbook_keeps_its_formulas_values_styles_and_charts(file, rich_workbook):
    content = coded(file("t.xlsx", rich_workbook))
    before, after = (zipfile.ZipFile(io.BytesIO(book)) for book in (rich_workbook, content))
    assert before.namelist() == after.namelist()
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == [
        "xl/worksheets/sheet2.xml",
        "xl/tables/table1.xml",
    ]
    assert [row[:5] for row in values(content, "Visits & more")[2:]] == [
        ["No", "Problem", "Twice", "name", "sure"],
        [1, "gout", "=A4*2", "GOUT", 0.5],
        [2, None, 7, None, None],
        [3, "<ague>", None, "<AGUE>", 0.5],
    ]
    frame = pd.read_excel(io.BytesIO(content), "Visits & more", header=2)
    assert (frame["Twice"][0], frame["sure"][2]) == (2, 0.5)
    sheet = load_workbook(io.BytesIO(content))["Visits & more"]
    assert sheet["E3"].font.bold
    assert sheet["H4"].fill.fgColor.rgb == "00FFFF00"
    table = sheet.tables["Visits"]
    assert (table.ref, table.autoFilter.ref, table.column_names[3:]) == (
        "A3:E6",
        "A3:E6",
        ["name", "sure"],
    )
    assert b"<drawing " in after.read("xl/worksheets/sheet2.xml")


def test_new_cells_go_beyond_all_that_a_sheet_has(file):
    book, out = Workbook(), io.BytesIO()
    for row in (["No", "Problem"], [1, "gout", None, "=A2"], [2, "ague", "a note"]):
        book.active.append(row)
    book.save(out)
    assert values(coded(file("t.xlsx", out.getvalue()))) == [
        ["No", "Problem", None, None, "name", "sure"],
        [1, "gout", None, "=A2", "GOUT", 0.5],
        [2, "ague", "a note", None, "AGUE", 0.5],
    ]


def test_merged_cells_hidden_columns_long_numbers_and_formulas(file):
    def saved():
        book.save(out := io.BytesIO())
        return file("t.xlsx", out.getvalue())

    book = Workbook()
    sheet = book.active
    for row in (["No", "Problem"], [1234567890123457, "gout"], [2], [3]):
        sheet.append(row)
    sheet.merge_cells("B2:B3")
    sheet.column_dimensions.group("C", "F", hidden=True)
    assert coded(saved(), ".csv").decode().splitlines()[1:] == [
        "1234567890123457,gout,GOUT,0.5",
        "2,,GOUT,0.5",
        "3,,,",
    ]
    back = load_workbook(io.BytesIO(coded(saved()))).active
    hidden = [(c.min, c.max) for c in back.column_dimensions.values() if c.hidden]
    assert (back["C3"].value, hidden) == ("GOUT", [(5, 6)])
    for place, suffix in (("A4", ".csv"), ("B4", ".xlsx")):
        sheet[place] = "=B2"
        with pytest.raises(CuralinkError, match="line 4: a formula has no saved value"):
            coded(saved(), suffix)


def test_a_filter_takes_the_new_columns_in(file):
    book, out = Workbook(), io.BytesIO()
    for row in (["No", "Problem"], *([n, "gout"] for n in range(3000))):
        book.active.append(row)
    book.active.auto_filter.ref = "A1:B3001"
    book.save(out)
    sheet = load_workbook(io.BytesIO(coded(file("t.xlsx", out.getvalue())))).active
    assert (sheet.auto_filter.ref, sheet["C3001"].value) == ("A1:D3001", "GOUT")


def test_one_of_several_sheets_is_chosen(file):
    rows = [["No", "Problem"], [1, "gout"]]
    path = file("t.xlsx", workbook(May=rows, June=rows))
    with pytest.raises(CuralinkError, match="the sheets 'May' and 'June' have that column"):
        coded(path)
    content = coded(path, sheet="june")
    assert (values(content, "May"), values(content, "June")[1]) == (rows, [1, "gout", "GOUT", 0.5])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("No,Diagnosis\n1,gout\n", "line 1: it has no column 'Problem'; this row has 'No' and"),
        ("No,Problem\n1,gout, acute\n", "line 2: the row has 3 cells, the table 2 columns"),
        ("No,Problem\n" + "1,1,gout\n" * 3, "if R wrote their names"),
        ("Problem,Problem\na,b\n", "several columns are headed 'Problem'; choose one of '#1' and"),
        ('No,Problem\n1,"gout\n', "line 2: the row is malformed"),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(file, content, problem):
    with pytest.raises(CuralinkError, match=problem):
        coded(file("t.csv", content))


_ROWS = [["No", "Problem"], ["1", "gout"], ["2", 'a "b", c'], ["3", "flu"]]


@pytest.mark.slow
@pytest.mark.parametrize("form", [",", "\t", "sheet1", "workbook.xml", ".rels"])
@settings(max_examples=40)
@given(edits=EDITS)
def test_a_damaged_table_is_refused_or_coded_in_the_right_rows(tmp_path_factory, form, edits):
    if len(form) == 1:
        name, content = "t.csv", mutated(text(_ROWS, form).encode(), edits)
    else:
        name, content = "t.xlsx", with_part(workbook(S=_ROWS), form, lambda x: mutated(x, edits))
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        rows, problem = values(coded(path, ".xlsx")), ""
    except CuralinkError as error:
        rows, problem = [], str(error)
    assert rows or (problem.startswith(name) and "\n" not in problem)
    for row in rows:
        assert "GOUT" not in row or any("gout" in str(cell).replace(" ", "") for cell in row)


def test_a_letter_that_is_spelled_out_parts_no_cell_and_makes_no_formula(file):
    back = coded(
        file("t.csv", "Who;Problem\nMüller;gout\n".encode("cp1252")), name=lambda _: "＝a→b"
    )
    assert back.decode("cp1252").splitlines()[1] == 'Müller;gout;"\'=a&#8594;b";0.5'
