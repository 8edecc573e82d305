"""The Python API."""

import copy
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import bioc
import pandas as pd
import pytest
from bioc import biocxml

import curalink
from curalink import CuralinkError
from tests.support.inputs import SAMPLE
from workflows.packs.opening import open_pack

TEST_FILE = SAMPLE / "test.bioc.xml"
TEXT = "Sjögren 😀\r\n\r\n  Cisplatin caused vision and hearing loss."


@pytest.fixture(scope="module")
def linker(sample_pack, tmp_path_factory):
    return curalink.Linker(*open_pack(sample_pack, tmp_path_factory.mktemp("cache")))


def collection():
    return biocxml.loads(TEST_FILE.read_text(encoding="utf-8"))


def annotations(documents):
    return [
        (a.text, a.infons, [(place.offset, place.length) for place in a.locations])
        for document in documents
        for passage in document.passages
        for a in passage.annotations
    ]


def test_link_ranks_a_composite_with_its_parts(linker):
    best, *others = linker.link(" renal and hepatic failure", type="disease")
    assert (best.ids, best.type) == (["MESH:D051437", "MESH:D017093"], "Disease")
    assert best.names == ["Renal Insufficiency", "Liver Failure"]
    assert (best.parts[0].text, best.parts[0].fragments) == ("renal failure", [(1, 6), (19, 26)])
    assert best.confidence > others[0].confidence
    assert len(linker.link("nausea", limit=2)) == 2


def test_without_a_type_the_types_compete(linker):
    assert linker.types == ["Chemical", "Disease"]
    assert [linker.link(text)[0].type for text in ("aspirin", "nausea")] == linker.types
    assert linker.link(" ? ") == linker.link("") == []


def test_a_context_defines_an_abbreviation(linker):
    context = "Lactic acidosis (LA) is rare."
    assert linker.link("LA", "Disease", context=context)[0].names == ["Acidosis, Lactic"]
    assert linker.link("LA", "Disease", context=context)[0].confidence > 0.9


def test_offsets_are_those_of_the_string_that_was_given(linker):
    drug, loss = linker.annotate(TEXT)
    assert (TEXT[drug.start : drug.end], drug.type, drug.ids) == (
        "Cisplatin",
        "Chemical",
        ["MESH:D002945"],
    )
    words = [[TEXT[start:end] for start, end in part.fragments] for part in loss.parts]
    assert words == [["vision", "loss"], ["hearing loss"]]
    assert linker.annotate(TEXT, "Chemical") == [drug]
    assert linker.annotate("") == []
    assert pickle.loads(pickle.dumps(linker.annotate(TEXT))).text == TEXT


def test_annotate_many_streams_in_order_and_takes_missing_values(linker):
    texts = [TEXT, None, "No news.", float("nan"), "Nausea.", pd.NA]
    expected = [linker.annotate(text if isinstance(text, str) else "") for text in texts]
    assert list(linker.annotate_many(pd.Series(texts))) == expected
    assert list(itertools.islice(linker.annotate_many(itertools.cycle(texts)), 6)) == expected


@pytest.mark.parametrize("detect", [False, True])
def test_a_collection_comes_back_as_the_command_writes_it(detect, linker, sample, cli, tmp_path):
    given = collection()
    for passage in given.documents[0].passages if detect else ():
        passage.annotations = []
    (tmp_path / "in.xml").write_text(biocxml.dumps(given), encoding="utf-8")
    before = copy.deepcopy(annotations(given.documents))
    linked = linker.annotate(given) if detect else linker.link(given)
    options = ("--corpus", "sample", "--out", tmp_path / "out.xml", *["--detect"] * detect)
    cli("link", tmp_path / "in.xml", *options)
    written = biocxml.loads((tmp_path / "out.xml").read_text(encoding="utf-8"))
    assert annotations(biocxml.loads(biocxml.dumps(linked)).documents) == annotations(
        written.documents
    )
    assert (linked.source, annotations(given.documents)) == (given.source, before)
    if detect:
        assert annotations(linker.annotate_many(given)) == annotations(linked.documents)


def test_a_document_may_hold_its_text_without_a_passage(linker):
    document = bioc.BioCDocument()
    document.text = "Nausea followed."
    assert [a.infons["identifier"] for a in linker.annotate(document).annotations] == [
        "MESH:D009325"
    ]


def test_a_column_is_coded_as_the_command_does_it(linker, sample, cli, tmp_path):
    cells = ["nausea", None, "Vomiting; headache", "NAUSEA ", "spoon", "n/a"]
    table = pd.DataFrame({"dx": cells, "confidence": 1}, index=[7, 7, 3, 1, 0, 2])
    table.to_csv(tmp_path / "in.csv", index=False)
    options = ("--column", "dx", "--corpus", "sample", "--out", tmp_path / "out.csv")
    cli("code", tmp_path / "in.csv", *options)
    coded = linker.code(table, "dx")
    assert coded.to_csv(index=False).replace("\r", "") == (
        pd.read_csv(tmp_path / "out.csv", keep_default_na=False).to_csv(index=False)
    )
    assert list(table.columns) == ["dx", "confidence"]
    alone = linker.code(table["dx"], type="Disease")
    assert list(alone.index) == list(table.index)
    assert alone["concept_names"].iloc[2] == "Vomiting|Headache"
    assert list(linker.code([]).columns) == ["concept_ids", "concept_names", "confidence"]


def test_suggestions_are_those_of_the_command(linker, sample, cli):
    printed = cli("synonyms", "suggest", "kidney trouble", "--vocab", "sample-diseases", "--json")
    suggested = linker.suggest("kidney trouble", "Disease", limit=10)
    assert [(s.id, s.name, s.score) for s in suggested] == [
        (s["id"], s["name"], s["score"]) for s in printed.json
    ]


def test_threads_get_the_answers_of_one(sample_pack, linker):
    texts = [passage.text for document in collection().documents for passage in document.passages]
    expected = [(linker.annotate(text), linker.link(text[:30])) for text in texts]
    fresh = curalink.load(sample_pack)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda t: (fresh.annotate(t), fresh.link(t[:30])), texts)) == expected


def test_an_opened_workspace_follows_decisions_and_stores_nothing(
    sample, cli, save, stored_mention
):
    linker, text = curalink.open(sample.root), "renal and hepatic failure"
    trained = linker.link(text)[0]
    decision = save(sample, "choose", stored_mention(sample, "S02", text).id, link=["MESH:D012640"])
    assert (linker.link(text)[0].names, linker.link(text)[0].confidence) == (["Seizures"], 1)
    save(sample, "undo", decision)
    assert linker.link(text)[0] == trained
    cli("model", "activate", "untrained", "--corpus", "sample")
    before = cli("corpus", "stats", "sample", "--json").json
    assert linker.link(text)[0].confidence != trained.confidence
    assert linker.annotate(TEXT)
    assert cli("corpus", "stats", "sample", "--json").json == before


def test_open_makes_no_workspace_and_guesses_no_corpus(sample, cli, corpus_file, tmp_path):
    with pytest.raises(CuralinkError, match="is no workspace"):
        curalink.open(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()
    cli("corpus", "import", corpus_file({"1": "Has [gout]."}), "--name", "notes")
    with pytest.raises(CuralinkError, match="name one of notes, sample"):
        curalink.open()
    assert curalink.open(corpus="sample").types == ["Chemical", "Disease"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda linker: linker.link("gout", "Gene"), "choose from Chemical, Disease"),
        (lambda linker: linker.link("gout", context="Other words."), "doesn't contain 'gout'"),
        (lambda linker: linker.link("gout " * 500), "the limit is"),
        (lambda linker: linker.link("gout", limit=0), "1 or more"),
        (lambda linker: linker.link(None, "Disease"), "this is a NoneType"),
        (lambda linker: linker.link("gout", ["Disease"]), "Name one type"),
        (lambda linker: linker.annotate("gout", "Gene"), "Gene"),
        (lambda linker: linker.annotate(b"gout"), "this is a bytes"),
        (lambda linker: linker.annotate(["gout"]), "this is a list"),
        (lambda linker: linker.annotate("a \ud83d"), "half a character at position 2"),
        (lambda linker: linker.annotate_many("gout"), "for one text, use annotate"),
        (lambda linker: linker.code(pd.DataFrame({"dx": ["gout"]})), "choose from 'dx'"),
        (lambda linker: linker.code(["gout"], min_confidence=60), "between 0 and 1"),
        (pickle.dumps, "load it there"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause, linker):
    with pytest.raises(CuralinkError, match=cause):
        call(linker)
