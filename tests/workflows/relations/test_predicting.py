"""Suggested relations, `curalink relate`, and that its output never becomes labels."""

from dataclasses import replace

import pytest
from bioc import pubtator

from core.corpus.documents import Collection, Relation
from core.corpus.file_labels import file_labels
from core.corpus.mentions import read_mentions
from core.corpus.schema import Schema
from core.formats.corpora.corpus_files import write_corpus_file
from tests.support.inputs import SAMPLE
from workflows.corpora.corpora import get_corpus
from workflows.models.models import get_model
from workflows.project.schema import corpus_schema
from workflows.relations.suggest import suggest_relations

GOLD = SAMPLE / "test.bioc.xml"


@pytest.fixture
def relate(cli, tmp_path):
    def run(path, name, *options):
        cli("relate", path, "--out", tmp_path / name, *(options or ("--corpus", "sample")))
        return tmp_path / name

    return run


def test_the_sample_suggests_relations_with_their_sentences(sample, cli, read_documents):
    corpus, text = get_corpus(sample, "sample"), read_mentions(read_documents(GOLD)[0])
    suggested = suggest_relations(sample, corpus, text, corpus_schema(sample, corpus.id))
    best = suggested.found[0]
    assert (suggested.model, best.statement.ends[0].concept) == (1, "MESH:D008727")
    assert text.text.slice(*best.sentence) == text.text.blocks[0].text
    assert get_model(sample, 1).card.metrics["relation_f1"] > 0.4
    assert suggest_relations(sample, corpus, text, Schema()).found == []
    cli("model", "activate", "untrained", "--corpus", "sample")
    assert suggest_relations(sample, get_corpus(sample, "sample"), text, Schema()).model is None


def test_only_the_relations_change_and_the_files_own_have_no_influence(
    sample, sample_pack, relate, read_documents, tmp_path
):
    bare = [replace(document, relations=()) for document in read_documents(GOLD)]
    write_corpus_file(tmp_path / "bare.xml", Collection(), bare)
    related = read_documents(relate(GOLD, "out.xml"))
    assert [replace(document, relations=()) for document in related] == bare
    assert read_documents(relate(tmp_path / "bare.xml", "again.xml")) == related
    assert read_documents(relate(GOLD, "packed.xml", "--model", sample_pack)) == related
    infons = related[0].relations[0].infons
    assert list(infons)[:3] == ["relation", "Chemical", "Disease"]
    assert (infons["status"], infons["model"], infons["evidence"]) == ("predicted", "v1", "0-55")
    assert 0 < float(infons["confidence"]) <= 1


@pytest.mark.parametrize("name", ["out.xml", "out.json", "out.txt", "out.jsonl"])
def test_the_output_is_scored_but_never_imported_as_labels(
    sample, cli, relate, stored_relations, name
):
    out = relate(GOLD, name)
    assert 0.4 < cli("evaluate", GOLD, out, "--json").json["relations"]["f1"] < 1
    assert cli("evaluate", out, GOLD, "--json").json["relations"] is None
    assert "relations as predicted" in cli("corpus", "import", out, "--name", "again").err
    assert stored_relations(sample, "S25", "again") == []


def test_pubtator_has_plain_relation_lines_with_the_files_own_ids(sample, relate, file):
    bare_ids = file("bare.xml", GOLD.read_text(encoding="utf-8").replace("MESH:", ""))
    text = relate(relate(bare_ids, "out.xml"), "out.txt").read_text(encoding="utf-8")
    assert "\nS25\tCID\tD008727\tD051437\n" in text
    assert {relation.type for relation in pubtator.loads(text)[0].relations} == {"CID", "curalink"}


def test_pubtator_marks_the_predicted_among_labelled_relations(read_documents, tmp_path):
    document = read_documents(GOLD)[0]
    label, other = document.relations[:2]
    predicted = replace(other, infons=other.infons | {"status": "predicted", "confidence": "0.5"})
    mixed = replace(document, relations=(label, predicted))
    write_corpus_file(tmp_path / "mixed.txt", Collection(), [mixed])
    labels = file_labels(read_documents(tmp_path / "mixed.txt")[0])
    (kept,) = labels.document.relations
    assert (list(kept.infons.values()), labels.predicted_relations) == ([*label.infons.values()], 1)
    assert "0.5" not in (tmp_path / "mixed.txt").read_text()


def test_a_file_without_links_is_told_to_link_first(sample, cli, file, tmp_path):
    raw = file("raw.txt", "Cisplatin caused hearing loss.")
    report = cli("relate", raw, "--corpus", "sample", "--out", tmp_path / "o.xml", "--json").json
    assert (report["documents"], report["relations"]) == (1, 0)
    assert "curalink link --detect" in report["warnings"][0]


def test_link_keeps_labelled_relations_and_drops_predicted_ones_that_lose_a_concept(
    sample, cli, read_documents, tmp_path
):
    document = read_documents(GOLD)[0]
    infons = document.relations[0].infons
    lost, mark = {"Disease": "MESH:D999999"}, {"status": "predicted"}
    kept = Relation("R0", infons | lost), Relation("R1", infons | mark)
    stale = Relation("R2", infons | lost | mark)
    write_corpus_file(
        tmp_path / "in.xml", Collection(), [replace(document, relations=(*kept, stale))]
    )
    linked = cli("link", tmp_path / "in.xml", "--corpus", "sample", "--out", tmp_path / "out.xml")
    assert read_documents(tmp_path / "out.xml")[0].relations == kept
    assert "Kept 1 relation on a concept that no mention is linked to now" in linked.err


def test_a_packs_relation_model_outlasts_training_without_relations(
    workspace, sample_pack, cli, relate, corpus_file, read_documents
):
    cli("corpus", "import", corpus_file({"1": "Had [fits|D012640]."}), "--name", "mine")
    cli("model", "import", sample_pack, "--corpus", "mine")
    for _ in range(2):
        assert "relations as the pack does" in cli("train", "linker", "--corpus", "mine").out
    assert read_documents(relate(GOLD, "out.xml", "--corpus", "mine"))[0].relations


def test_relations_between_unlinked_mentions_go_through_brat(
    workspace, cli, relate, stored_relations, tmp_path
):
    (folder := tmp_path / "brat").mkdir()
    for n in range(10, 40):
        (folder / f"{n}.txt").write_text(f"c{n} inhibits g{n}. c{n} was given before g{n}.")
        spans = [("Drug", 0, "c"), ("Gene", 13, "g"), ("Drug", 18, "c"), ("Gene", 39, "g")]
        lines = [f"T{at + 1}\t{kind} {at} {at + 3}\t{letter}{n}\n" for kind, at, letter in spans]
        (folder / f"{n}.ann").write_text("".join(lines) + "R1\tInhibits Agent:T1 Target:T14\n")
    cli("corpus", "import", folder, "--name", "b")
    assert "30 relations to suggest others (F1 1.000" in cli("train", "linker", "--corpus", "b").out
    out = relate(folder, "out.zip", "--corpus", "b")
    assert cli("evaluate", folder, out, "--json").json["relations"]["f1"] == 1
    assert "30 relations as predicted" in cli("corpus", "import", out, "--name", "again").err
    assert stored_relations(workspace, "10", "again") == []
