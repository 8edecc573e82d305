"""Guidelines, notes on concepts and comment threads are actions like any other."""

import pytest

from core.curation.teams import Person, TeamRole
from tests.support.engines import on_each_engine
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import history
from workflows.project.comments import list_questions
from workflows.project.guidelines import concept_notes, corpus_guidelines

BEN = Person("ben", TeamRole.CURATOR)


@pytest.fixture
def corpus(workspace, cli, corpus_file):
    cli("corpus", "import", corpus_file({"1": "[Gout|X:1] and [fits]."}), "--name", "c")
    return get_corpus(workspace, "c")


@on_each_engine
def test_guidelines_are_an_admin_s_and_no_edit_overwrites_an_unseen_one(
    workspace, corpus, save, refusal
):
    save(workspace, "guidelines", None, corpus="c", text="Be specific.\r\nAlways.\0 ")
    first = corpus_guidelines(workspace, corpus.id)
    assert first.text == "Be specific.\nAlways."
    assert (
        "Only an admin" in refusal(workspace, "guidelines", None, BEN, corpus="c", text="x").reason
    )
    stale = refusal(workspace, "guidelines", None, corpus="c", text="Other", seen=0, client="b")
    assert (stale.conflict.curator, stale.conflict.seen) == ("ada", first.action)
    second = save(workspace, "guidelines", None, corpus="c", text="Other", seen=first.action)
    assert corpus_guidelines(workspace, corpus.id).text == "Other"
    save(workspace, "undo", second, corpus="c")
    assert corpus_guidelines(workspace, corpus.id) == first


def test_a_note_belongs_to_its_concept_however_the_id_is_spelled(workspace, corpus, save):
    save(workspace, "concept_note", " mesh:d012640", corpus="c", text="Also for convulsions.")
    assert concept_notes(workspace)["MESH:D012640"].text == "Also for convulsions."
    save(workspace, "concept_note", "D012640", corpus="c", text="")
    assert concept_notes(workspace) == {}


@on_each_engine
def test_a_question_is_open_until_it_is_resolved(workspace, corpus, save, refusal, stored_mentions):
    gout, fits = (mention.id for mention in stored_mentions(workspace, "1", "c"))

    def open_questions():
        return [q.mention.id for q in list_questions(workspace, ADA, corpus) if q.is_open]

    save(workspace, "comment", gout, corpus="c", text="Acute?")
    save(workspace, "unsure", fits, corpus="c")
    assert open_questions() == [gout, fits]
    save(workspace, "comment", gout, "ben", corpus="c", text="Chronic.", client="b")
    early = refusal(workspace, "comment", gout, corpus="c", resolves=True, seen=2)
    assert early.conflict.summary == "Commented on “Gout”: Chronic."
    resolved = save(workspace, "comment", gout, corpus="c", resolves=True, seen=early.conflict.seen)
    assert open_questions() == [fits]
    assert history(workspace, corpus, ADA).actions[0][1] == gout
    save(workspace, "undo", resolved, corpus="c")
    assert open_questions() == [gout, fits]
    assert not stored_mentions(workspace, "1", "c")[0].standing


def test_comments_and_guidelines_leave_only_when_asked_for(
    workspace, corpus, cli, save, stored_mentions, tmp_path
):
    save(
        workspace, "comment", stored_mentions(workspace, "1", "c")[0].id, corpus="c", text="Acute?"
    )
    save(workspace, "guidelines", None, corpus="c", text="Be specific.")
    for name in ("out.xml", "out.json", "out.csv"):
        cli("corpus", "export", "c", "--out", tmp_path / name)
        assert "specific" not in (tmp_path / name).read_text()
        assert "Acute" not in (tmp_path / name).read_text()
        cli("corpus", "export", "c", "--out", tmp_path / name, "--comments")
        assert "ada: Acute?" in (tmp_path / name).read_text()
        assert ("Be specific." in (tmp_path / name).read_text()) == (name != "out.csv")
