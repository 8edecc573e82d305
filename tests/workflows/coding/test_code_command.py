"""`curalink code`, on the sample's vocabularies."""

import csv

import pytest

from db.coding import coded_tables
from tests.support.engines import on_each_engine
from tests.support.inputs import SAMPLE
from workflows.coding import guessing, processes

ASTHMA, GOUT, FEVER, DIABETES_2 = "MESH:D001249", "MESH:D006073", "MESH:D005334", "MESH:D003924"
RENAL, HEPATIC = "MESH:D051437", "MESH:D017093"


def test_the_rows_come_back_with_concepts_and_nothing_is_stored(sample, cli, file, tmp_path):
    given = "Ward 4\n\nNo;Problem;Remark\n01;Gout ;=later\n02;;-\n03;renal and hepatic failure;\n"
    arguments = "--column", "problem", "--vocab", "sample-diseases", "--out", tmp_path / "o.csv"
    report = cli("code", file("t.csv", given + "04;zzyzx;\n"), *arguments, "--json").json
    lines = (tmp_path / "o.csv").read_text().splitlines()
    assert all(map(str.startswith, lines, given.splitlines()))
    header, *rows = csv.reader(lines[2:], delimiter=";")
    assert header[3:] == report["columns"] == ["concept_ids", "concept_names", "confidence"]
    assert [row[3:5] for row in rows] == [
        [GOUT, "Gout"],
        ["", ""],
        [f"{RENAL}|{HEPATIC}", "Renal Insufficiency|Liver Failure"],
        ["", ""],
    ]
    assert [0.6 <= float(row[5]) < 1 if row[3] else not row[5] for row in rows] == [True] * 4
    assert [report[key] for key in ("rows", "coded", "doubtful", "strings")] == [4, 2, 1, 3]
    assert sample.database.query(coded_tables.listed) == []


def test_a_list_gets_all_its_concepts_or_none(sample, code):
    assert code(
        "asthma; gout",
        "gout, fever and asthma",
        "diabetes mellitus, type 2, gout",
        "gout, severe",
        "gout\nfever",
        "head and neck cancer",
        "d006073",
        "Astma",
        "gout, no fever",
        "gout NOS",
        "asthma XQZ",
        "asthma gout",
        "gout, XQZ",
        "n/a",
        "17",
    ) == [
        f"{ASTHMA}|{GOUT}",
        f"{GOUT}|{FEVER}|{ASTHMA}",
        f"{DIABETES_2}|{GOUT}",
        GOUT,
        f"{GOUT}|{FEVER}",
        "MESH:D006258",
        GOUT,
        ASTHMA,
        GOUT,
        GOUT,
        *[""] * 5,
    ]


@pytest.mark.slow
@on_each_engine
def test_several_processes_give_the_same_codes(sample, code, send, monkeypatch):
    send("zorp", GOUT)
    cells = "gout", "fever; zorp", "astma", "quux", "zorp, asthma"
    alone = code(*cells, by=("--corpus", "sample", "--type", "Disease"))
    monkeypatch.setattr(processes, "_STRINGS_AT_ONCE", 2)
    monkeypatch.setattr(guessing, "processes_for", lambda _: 2)
    assert code(*cells, by=("--corpus", "sample", "--type", "Disease")) == alone
    assert alone == [GOUT, f"{FEVER}|{GOUT}", ASTHMA, "", f"{GOUT}|{ASTHMA}"]


def test_what_only_resembles_a_concept_stays_empty(sample, code):
    assert code("gout, chronic") in ([GOUT], [""])
    drugs = "atorvastatin", "sodium chloride 0.9%", "cystine", "lovastatin 20 mg"
    assert list(map(bool, code(*drugs, by=("--vocab", "sample-chemicals")))) == [0, 0, 0, 1]


def test_the_user_sets_the_confidence(sample, code):
    by = "--vocab", "sample-diseases", "--min-confidence"
    assert code("gout", "gout-like ache", by=(*by, 0)) == [GOUT, GOUT]
    assert code("gout", "gout-like ache", by=(*by, 1)) == ["", ""]


def test_a_corpus_lends_its_model_and_the_column_shows_its_type(sample, cli, table_file, tmp_path):
    def run(*cells, more=(), **outcome):
        arguments = "--column", "Problem", "--corpus", "sample", "--out", tmp_path / "o.csv"
        return cli("code", table_file(*cells), *arguments, *more, "--json", **outcome)

    diseases, drugs = run("gout", "asthma").json, run("aspirin", "lithium").json
    assert (diseases["type"], drugs["type"], drugs["model"]) == ("Disease", "Chemical", "v1")
    assert "choose one, as with --type" in run("gout", "aspirin", fails=True).err
    assert run("gout", "aspirin", more=("--type", "disease")).json["coded"] == 1


def test_decisions_on_terms_and_mentions_count(sample, code, save, save_verdict, stored_mentions):
    save_verdict(sample, "same", "kingly ache", GOUT, vocabulary="sample-diseases")
    save_verdict(sample, "different", "feverish", FEVER, vocabulary="sample-diseases")
    mention = next(m for m in stored_mentions(sample, "S01") if m.curated.type == "Disease")
    save(sample, "choose", mention.id, link=[GOUT])
    assert code("Kingly ache", "feverish") == [GOUT, ""]
    by = "--corpus", "sample", "--type", "Disease"
    assert code("Kingly ache", mention.curated.text, by=by) == [GOUT, GOUT]


@pytest.mark.parametrize(
    ("changed", "problem"),
    [
        ({"--vocab": None}, "Name either a vocabulary"),
        ({"--corpus": "sample"}, "Name either a vocabulary"),
        ({"--type": "Gene"}, "doesn't serve the type 'Gene'; choose from Disease"),
        ({"--column": "Drug"}, "it has no column 'Drug'; this row has 'No' and 'Problem'"),
        ({"--min-confidence": "80"}, "between 0 and 1"),
        ({"--min-confidence": "nan"}, "between 0 and 1"),
        ({"--out": "o.json"}, "can't be written as '.json'"),
        ({"--out": "visits.csv"}, "would replace the input"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(
    sample, cli, table_file, tmp_path, monkeypatch, changed, problem
):
    monkeypatch.chdir(tmp_path)
    path = table_file("gout")
    before = path.read_bytes()
    options = {"--column": "Problem", "--vocab": "sample-diseases", "--out": "o.csv"} | changed
    words = [word for pair in options.items() if pair[1] for word in pair]
    assert problem in cli("code", path, *words, fails=True).err
    assert (path.read_bytes(), list(tmp_path.glob("o.*"))) == (before, [])


def test_a_vocabulary_alone_is_enough(cli, code):
    cli("vocab", "import", SAMPLE / "diseases.tsv", "--name", "mine")
    assert code("gout", by=("--vocab", "mine")) == [GOUT]
