"""Tables and JSON Lines of texts."""

import json

import pytest

from core.corpus.mentions import read_mentions
from core.errors import CuralinkError
from core.formats.corpora.corpus_files import CorpusFile
from core.formats.corpora.split_marks import marked_split
from core.formats.tables.columns import Layout
from tests.support.archives import zipped
from tests.support.document_samples import BRAT_MARKS, BRAT_TEXT, JSON_LINES, TEXT_ROWS
from tests.support.tables import text, workbook


def read(path, *columns):
    opened = CorpusFile(path, layout=Layout(columns))
    return list(opened.documents()), " ".join(opened.warnings)


def texts(documents):
    return {d.id: [passage.text for passage in d.passages] for d in documents}


FORMS = {
    "a.csv": text(TEXT_ROWS),
    "semicolons.txt": text(TEXT_ROWS, ";").encode("cp1252"),
    "a.tsv": text([["Our abstracts"], [], *TEXT_ROWS], "\t").encode("utf-16"),
    "a.xlsx": workbook(Notes=[["Made in spring"]], Texts=TEXT_ROWS),
    "a.jsonl": JSON_LINES,
    "a.json": json.dumps(list(map(json.loads, JSON_LINES.splitlines())), indent=2),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_row_is_a_document(file, name):
    (first, second), _ = read(file(name, FORMS[name]))
    assert texts([first, second]) == {"071": ["Gout", TEXT_ROWS[1][3]], "72": ["Fever"]}
    assert [(p.offset, p.infons["type"]) for p in first.passages] == [(0, "title"), (5, "abstract")]
    assert (first.infons, second.infons) == ({"Year": "2001"}, {})


def test_without_ids_rows_are_numbered_and_one_column_may_hold_line_breaks(file):
    documents, _ = read(file("a.csv", text([["text"], ["Gout,\nthen pain"], ["Fever, high"]])))
    assert texts(documents) == {"1": ["Gout,\nthen pain"], "2": ["Fever, high"]}


def test_what_pandas_and_r_write_for_missing_values(file):
    rows = "pmid,title,abstract,split\n7.0,Gout,NA,validation\n,Fever,nan,\n9.0,,,test\n"
    documents, warnings = read(file("a.csv", rows))
    assert texts(documents) == {"7": ["Gout"], "row-2": ["Fever"]}
    assert list(map(marked_split, documents)) == ["dev", None]
    assert "line 4: left out 1 row without a text" in warnings
    assert "line 3: 1 row had no id" in warnings


@pytest.mark.parametrize("content", ["Nr,Befund\n5,Gicht\n", '{"Nr": 5, "Befund": "Gicht"}'])
def test_other_columns_can_be_chosen(file, content):
    path = file("a.csv", content)
    with pytest.raises(CuralinkError, match=r"'Nr' and 'Befund'.*--column text="):
        read(path)
    assert texts(read(path, ("id", "Nr"), ("text", "Befund"))[0]) == {"5": ["Gicht"]}


def test_prose_in_a_column_that_isn_t_read_is_reported(file):
    _, warnings = read(file("a.csv", f"id,title,Summary\n1,Gout,{'It rose. ' * 50}\n"))
    assert "only the titles are text, though there is more in 'Summary'" in warnings


@pytest.mark.parametrize(
    "spans",
    [
        {"spans": [{"start": 2, "end": 6, "label": "Disease", "token_start": 0}]},
        {"label": [[2, 6, "Disease"]]},
        {"entities": [{"start_offset": 2, "end_offset": 6, "label": "Disease"}], "labels": ["x"]},
    ],
    ids=["Prodigy", "doccano", "doccano's relations"],
)
def test_other_tools_spans_are_mentions(file, spans):
    (document,), _ = read(file("a.jsonl", json.dumps({"text": "  Gout rose."} | spans)))
    annotated = read_mentions(document)
    (mention,) = annotated.mentions
    assert (annotated.text.words(mention.fragments), mention.type) == ("Gout", "Disease")
    assert (mention.label.link, mention.misplaced) == (None, False)


def test_a_table_or_an_object_that_describes_a_corpus_is_no_document(file):
    files = {"7.txt": BRAT_TEXT, "7.ann": BRAT_MARKS, "list.csv": text(TEXT_ROWS)}
    documents, warnings = read(file("a.zip", zipped(files | {"about.json": '{"title": "Ours"}'})))
    assert [document.id for document in documents] == ["7"]
    assert "left out 1 table beside its annotated documents: list.csv" in warnings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,start,end,text\n1,0,4,Gout\n",
            "line 1: it has offsets, so it is a list of annotations",
        ),
        ("id,text\n1,Gout, then pain\n2,Fever\n", "line 2: the row has 3 cells"),
        ("id,text\n1.23E+07,Gout\n", "line 2: a spreadsheet has turned text into"),
        (JSON_LINES[:-9], "line 2: the JSON is cut short"),
        (JSON_LINES + "3\n", "line 3: a document must be a JSON object"),
        (
            '{"text": "a", "spans": [{"start": "x", "end": 1}]}',
            r"line 1: span 1 can't be read \(start",
        ),
    ],
)
def test_a_bad_file_names_its_cause(file, content, message):
    with pytest.raises(CuralinkError, match=f"bad.csv, {message}"):
        read(file("bad.csv", content))


def test_a_cell_of_a_tsv_has_any_number_of_lines(file, read_documents):
    note = "\n".join(f'Day {day}: "well".' for day in range(300))
    quoted = note.replace('"', '""')
    first, second = read_documents(file("a.tsv", f'id\ttext\n1\t"{quoted}"\n2\tGout.\n'))
    assert (first.passages[0].text, second.id) == (note, "2")


@pytest.mark.parametrize("column", ["Befund", "2"])
def test_chosen_columns_leave_prose_beside_the_tables_alone(cli, file, column):
    files = (
        file("a.csv", "id;Befund\n1;Gout.\n"),
        file("b.txt", "Ward;Befund\nB;Rash.\nC;Pain.\n"),
        file("letter.txt", "Dear colleague,\n\nHer gout, now mild, is back.\n"),
    )
    said = cli(
        "corpus",
        "import",
        *files,
        "--name",
        "c",
        "--column",
        f"text={column}",
        "--json",
        "--on-conflict",
        "keep-both",
    ).json
    assert [each["format"] for each in said["files"]] == ["table", "table", "plain text"]


@pytest.mark.parametrize(
    ("task", "span", "words", "warning"),
    [
        ({"answer": "accept"}, {}, ["gout"], ""),
        ({"answer": "reject"}, {}, [], "spans were left out"),
        ({}, {"answer": "reject"}, [], "were left out"),
        ({}, {"end": 9, "text": "gout toes"}, ["gout toes"], "`start` and `end` count"),
        ({}, {"end": 9, "text": "gout"}, ["gout"], "`fragments` count"),
    ],
)
def test_a_refused_or_half_edited_span(file, task, span, words, warning):
    span = {"start": 0, "end": 4, "label": "D", "fragments": [{"start": 0, "end": 4}]} | span
    record = {"text": "gout toes", "spans": [span]} | task
    (document,), said = read(file("a.jsonl", json.dumps(record)))
    annotated = read_mentions(document)
    assert [annotated.text.words(m.fragments) for m in annotated.mentions] == words
    assert (warning in said) if warning else not said


def test_a_second_table_without_ids_is_told_to_keep_both(cli, file):
    months = (
        file("jan.csv", "title,abstract\nGout,a\n"),
        file("feb.csv", "title,abstract\nRash,b\n"),
    )
    assert (
        "numbered from 1, so keep both"
        in cli("corpus", "import", *months, "--name", "c", fails=True).err
    )
