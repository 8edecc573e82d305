"""A mention's attributes are decided apart from its link, and survive each format."""

import csv
import zipfile

import pytest

from tests.support.engines import on_each_engine
from workflows.corpora.corpora import get_corpus
from workflows.project.schema import corpus_schema

NEGATED = {"negated": "true"}
BRAT = """\
T1\tDisease 3 12\tpneumonia
T2\tDisease 18 22\tgout
A1\tNegation T1
A2\tSeverity T2 mild
"""


@pytest.fixture
def ids(workspace, cli, corpus_file, stored_mentions):
    cli("corpus", "import", corpus_file({"1": "No [pneumonia|X:1], but [gout]."}), "--name", "c")
    return [mention.id for mention in stored_mentions(workspace, "1", "c")]


@on_each_engine
def test_an_attribute_and_a_link_are_decided_and_undone_apart(
    workspace, ids, save, stored_mentions
):
    marked = save(workspace, "attribute", ids[1], corpus="c", values=NEGATED)
    assert stored_mentions(workspace, "1", "c")[1].is_open
    save(workspace, "choose", ids[1], "ben", corpus="c", link=["X:2"], client="b", seen=0)
    save(workspace, "attribute", ids[1], corpus="c", values={"uncertain": "true"}, seen=0)
    save(workspace, "undo", marked, corpus="c")
    mention = stored_mentions(workspace, "1", "c")[1]
    assert (mention.attributes, mention.label.link) == ({"uncertain": "true"}, ("X:2",))


def test_only_another_value_of_the_same_attribute_is_a_conflict(workspace, ids, save, refusal):
    save(workspace, "attribute", ids[0], "ben", corpus="c", values=NEGATED, client="b")
    stale = {"corpus": "c", "seen": 0}
    conflict = refusal(workspace, "attribute", ids[0], values={"negated": None}, **stale).conflict
    assert (conflict.curator, conflict.summary) == ("ben", "Marked “pneumonia” as negated")
    save(workspace, "attribute", ids[0], values=NEGATED, **stale)


@pytest.mark.parametrize("name", ["out.xml", "out.json", "out.txt", "out.zip", "out.jsonl"])
def test_a_negation_survives_each_format(
    workspace, ids, cli, save, tmp_path, stored_mentions, name
):
    save(workspace, "attribute", ids[0], corpus="c", values=NEGATED)
    cli("corpus", "export", "c", "--out", tmp_path / name)
    cli("corpus", "import", tmp_path / name, "--name", "again")
    assert [m.attributes for m in stored_mentions(workspace, "1", "again")] == [NEGATED, {}]


def test_an_attribute_alone_doesn_t_say_that_the_link_was_reviewed(
    workspace, ids, cli, save, tmp_path, read_documents
):
    save(workspace, "attribute", ids[0], corpus="c", values=NEGATED)
    cli("corpus", "export", "c", "--out", tmp_path / "out.xml")
    annotation = read_documents(tmp_path / "out.xml")[0].passages[0].annotations[0]
    assert annotation.infons == {"type": "Disease", "identifier": "X:1", "negated": "true"}
    cli("corpus", "export", "c", "--out", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as table:
        rows = [(row["attributes"], row["status"]) for row in csv.DictReader(table)]
    assert rows == [("negated", "imported"), ("", "")]


def test_brat_s_attributes_teach_the_schema_and_keep_their_names(
    workspace, cli, file, save, stored_mentions, tmp_path
):
    files = file("1.txt", "No pneumonia, but gout."), file("1.ann", BRAT)
    cli("corpus", "import", *files, "--name", "c")
    schema = corpus_schema(workspace, get_corpus(workspace, "c").id)
    assert list(schema.attributes) == ["negated", "uncertain", "family_history", "Severity"]
    pneumonia, gout = stored_mentions(workspace, "1", "c")
    assert (pneumonia.attributes, gout.attributes) == (NEGATED, {"Severity": "mild"})
    save(workspace, "attribute", pneumonia.id, corpus="c", values={"negated": None})
    save(workspace, "attribute", gout.id, corpus="c", values=NEGATED)
    cli("corpus", "export", "c", "--out", tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".ann"))
        lines = [line for line in archive.read(name).decode().splitlines() if line[0] == "A"]
    assert lines == ["A1\tSeverity T2 mild", "A2\tNegation T2"]


def test_the_schema_decides_which_values_a_mention_may_get(workspace, ids, save, refusal):
    def refused(**values):
        return refusal(workspace, "attribute", ids[0], corpus="c", values=values).reason

    assert "no attribute named 'severity'" in refused(severity="mild")
    defined = {"corpus": "c", "name": "severity", "values": ["mild", "very bad"]}
    save(workspace, "define_attribute", None, types=["Chemical"], **defined)
    assert "only for Chemical" in refused(severity="mild")
    save(workspace, "define_attribute", None, **defined)
    assert "one of mild, very_bad" in refused(severity="grave")
    save(workspace, "attribute", ids[0], corpus="c", values={"severity": "mild"})
    save(workspace, "drop_attribute", None, corpus="c", name="severity")
    save(workspace, "attribute", ids[0], corpus="c", values={"severity": None})
    for name, values in (("identifier", []), ("status", []), ("a|b", []), ("smokes", ["False"])):
        assert refusal(workspace, "define_attribute", None, corpus="c", name=name, values=values)
