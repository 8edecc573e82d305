"""Exports as brat, JSON Lines and CoNLL, read with the tools that they are for."""

import json
import re
import subprocess
import sys
import zipfile

import pytest
from bioc.brat.decoder import loads as brat_document

from core.corpus.documents import Collection
from core.corpus.mentions import claims_all_mentions, read_mentions
from core.formats.corpora.corpus_files import write_corpus_file
from tests.support.archives import zipped
from tests.support.document_samples import BRAT_MARKS, BRAT_TEXT
from tools.testbed.public_data import ROOT


@pytest.fixture
def export(cli, tmp_path):
    def run(name, *options, corpus="sample"):
        run.said = cli("corpus", "export", corpus, "--out", tmp_path / name, *options).err
        return tmp_path / name

    return run


def essence(document):
    annotated = read_mentions(document)
    return claims_all_mentions(document), [
        (
            m.fragments,
            annotated.text.words(m.fragments),
            m.type,
            m.label.link,
            m.label.role,
            [(part.fragments, part.link) for part in m.label.parts],
        )
        for m in annotated.mentions
    ]


@pytest.mark.parametrize("name", ["out.zip", "out.jsonl"])
def test_an_export_comes_back_with_its_links_parts_and_splits(
    sample, cli, export, split_renal_and_hepatic, read_documents, name
):
    split_renal_and_hepatic(sample)
    cli("corpus", "import", export(name), "--name", "again")
    before, after = (
        {d.id: (d.infons.get("curalink:split"), essence(d)) for d in read_documents(path)}
        for path in (export("a.xml"), export("b.xml", corpus="again"))
    )
    assert after == before
    assert any(mention[-1] for _, (_, mentions) in after.values() for mention in mentions)


@pytest.mark.parametrize("name", ["out.zip", "out.jsonl"])
def test_predictions_don_t_come_back_as_labels(sample, cli, file, tmp_path, name):
    text = file("new.txt", "The patient had renal failure.")
    cli("link", text, "--corpus", "sample", "--detect", "--out", tmp_path / name)
    said = cli("corpus", "import", tmp_path / name, "--name", "again").err
    assert "marks 1 link as predicted" in said
    assert "1 of them count as detected" in said


@pytest.mark.parametrize("name", ["out.zip", "out.jsonl"])
def test_a_partly_annotated_document_stays_so(cli, file, export, read_documents, name):
    given = file("a.zip", zipped({"7.txt": BRAT_TEXT, "7.ann": BRAT_MARKS}))
    cli("corpus", "import", given, "--name", "c", "--partly-annotated")
    (document,) = read_documents(export(name, corpus="c"))
    assert len(essence(document)[1]) == 3
    assert not claims_all_mentions(document)


def test_brat_comes_back_whole_and_loads_in_the_bioc_package(cli, file, export, read_documents):
    given = file("a.zip", zipped({"7.txt": BRAT_TEXT, "7.ann": BRAT_MARKS}))
    cli("corpus", "import", given, "--name", "c")
    out = export("out.zip", corpus="c")
    assert read_documents(out) == read_documents(given)
    assert not export.said
    with zipfile.ZipFile(out) as archive:
        text, marks, conf = (
            archive.read(n).decode() for n in ("7.txt", "7.ann", "annotation.conf")
        )
    assert text == BRAT_TEXT
    assert "[entities]\nChemical\nDisease\n" in conf
    # The package knows no N lines.
    loaded = brat_document(text, re.sub(r"(?m)^N.*\n", "", marks))
    assert [entity.text for entity in loaded.entities] == ["Renal failure", "aspirin", "followed"]
    assert (len(loaded.relations), len(loaded.events), len(loaded.notes)) == (1, 1, 1)


def test_ids_that_would_be_one_file_or_leave_the_folder(file, tmp_path, read_documents):
    rows = "id,text\na/../b,Gout\nA_.._B,Fever\n"
    said = write_corpus_file(tmp_path / "o.zip", Collection(), read_documents(file("a.csv", rows)))
    assert {document.id for document in read_documents(tmp_path / "o.zip")} == {
        "a_.._b",
        "A_.._B~2",
    }
    assert said == ["Document ids were changed to suit a file's name (2)."]


def test_conll_cuts_words_at_mentions_and_says_what_it_lacks(cli, file, export):
    marks = (
        "T1\tSign 0 10\tHypo. Gout\n"
        "T2\tSign 6 10\tGout\nT3\tDrug 20 27\taspirin\nN1\tReference T3 X:1\nN2\tReference T3 X:2\n"
    )
    given = zipped({"7.txt": "Hypo. Gout rose. Nonaspirin.", "7.ann": marks})
    cli("corpus", "import", file("a.zip", given), "--name", "c")
    assert export("out.conll", corpus="c").read_text() == (
        "-DOCSTART- -X- O O\n\n"
        "Hypo 7:0-4 _ B-Sign\n. 7:4-5 _ I-Sign\nGout 7:6-10 _ I-Sign\nrose 7:11-15 _ O\n"
        ". 7:15-16 _ O\n\n"
        "Non 7:17-20 _ O\naspirin 7:20-27 X:1|X:2 B-Drug\n. 7:27-28 _ O\n\n"
    )
    assert "Nested or overlapping mentions were left out (1)" in export.said


def test_a_corpus_made_here_has_bioc_s_header(cli, file, export):
    cli("corpus", "import", file("a.txt", "Gout rose."), "--name", "c")
    header = json.loads(export("out.json", corpus="c").read_text())
    assert (header["source"], header["key"]) == ("Curalink", "BioC.key")
    assert re.fullmatch(r"20\d{6}", header["date"])


_REPORT = """
import json, pathlib
from spacy.training.converters import conll_ner_to_docs
tagged = conll_ner_to_docs(pathlib.Path("corpus.conll").read_text("utf-8"), no_print=True)
print(json.dumps([
    [[(s.start_char, s.end_char, s.label_, s.kb_id_) for s in doc.spans["sc"]] for doc in docs],
    [["".join(ent.text.split()) for ent in doc.ents] for doc in tagged],
]))
"""


@pytest.mark.slow
def test_datasets_and_spacy_read_them_as_the_docs_say(
    sample, export, split_renal_and_hepatic, tmp_path, monkeypatch
):
    split_renal_and_hepatic(sample)
    rows = list(map(json.loads, export("corpus.jsonl").read_text("utf-8").splitlines()))
    export("corpus.conll")
    documented = re.search(
        r"```python\n(.*?)```", (ROOT / "docs/formats.md").read_text("utf-8"), re.S
    )
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [sys.executable, "-c", documented[1] + _REPORT]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    spans, tagged = json.loads(run.stdout)
    assert spans == [
        [[s["start"], s["end"], s["type"], "|".join(s["ids"])] for s in row["spans"]]
        for row in rows
    ]
    assert tagged == [
        ["".join(s["text"].split()) for s in row["spans"] if s["role"] != "IndividualMention"]
        for row in rows
    ]
    assert {row["split"] for row in rows} == {"train", "test"}
    assert all(all(span["names"]) for row in rows for span in row["spans"])


def test_a_finished_document_without_mentions_is_complete(workspace, cli, file, export, save):
    cli("corpus", "import", file("a.csv", "id,text\nread,All well.\nunread,Gout.\n"), "--name", "c")
    save(workspace, "done", "read", corpus="c")
    cli("corpus", "import", export("c.jsonl", corpus="c"), "--name", "again")
    for corpus in ("c", "again"):
        rows = map(json.loads, export("out.jsonl", corpus=corpus).read_text().splitlines())
        assert {row["id"]: row["complete"] for row in rows} == {"read": True, "unread": False}
        assert not export.said
        export("out.conll", corpus=corpus)
        assert "may be a mention (1, in unread)" in export.said


@pytest.mark.parametrize("first", ["Sjögren", "A – b", "Größe", "Plain"])
@pytest.mark.parametrize("gap", ["\n\n", "\n\n\n"])
def test_brat_s_text_offsets_and_ids_come_back(workspace, cli, file, export, first, gap):
    text, start = f"{first}{gap}Marfan\n", len(first + gap)
    marks = (
        f"T1\tDisease {start} {start + 6}\tMarfan\nN1\tReference T1 Orphanet:558\tOrphanet:558\n"
    )
    said = cli("corpus", "import", file("a.txt", text), file("a.ann", marks), "--name", "c")
    assert "bytes" not in said.out + said.err
    with zipfile.ZipFile(export("c.zip", corpus="c")) as archive:
        assert [archive.read(name).decode() for name in ("a.txt", "a.ann")] == [text, marks]
    assert not export.said
    (span,) = json.loads(export("c.jsonl", corpus="c").read_text())["spans"]
    assert (span["start"], span["ids"]) == (start, ["Orphanet:558"])


def test_ids_that_share_a_file_s_name_are_known_again(workspace, cli, file, export):
    rows = (
        json.dumps({"id": id, "text": f"Case {n}"}) for n, id in enumerate(["a/b", "a_b", "A_B"])
    )
    cli("corpus", "import", file("a.jsonl", "\n".join(rows)), "--name", "c")
    cli("corpus", "import", export("c.zip", corpus="c"), "--name", "c")
    assert len(export("c.jsonl", corpus="c").read_text().splitlines()) == 3


def test_ids_that_differ_only_in_case_stay_two(workspace, cli, file, export):
    span = {"start": 0, "end": 3, "label": "Gene", "ids": ["Symbol:Tp53", "Symbol:TP53"]}
    cli(
        "corpus",
        "import",
        file("a.jsonl", json.dumps({"text": "p53", "spans": [span]})),
        "--name",
        "c",
    )
    assert json.loads(export("c.jsonl", corpus="c").read_text())["spans"][0]["ids"] == span["ids"]
