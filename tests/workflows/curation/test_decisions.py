from contextlib import closing

import pytest
from sqlalchemy import select

from core.curation.decisions import CompositeProblem
from db import schema
from db.curation import decision_rows
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.document_status import Status, document_statuses, next_unfinished
from workflows.curation.outbox import receive
from workflows.curation.review import (
    document_state,
    documents_containing,
    find_document,
    proposed_parts,
    queued_composites,
)
from workflows.models.models import active_model
from workflows.workspace.workspace import Workspace

SEIZURES = "MESH:D012640"


@pytest.fixture(scope="module")
def lay_phrase(stored_mention):
    def lay_phrase(workspace, document="S21"):
        return stored_mention(workspace, document, "funny turns")

    return lay_phrase


def stored_rows(workspace):
    with workspace.database.read() as connection:
        return connection.execute(select(schema.decisions)).all()


def queue(workspace):
    queued = queued_composites(workspace, ADA, get_corpus(workspace, "sample"))
    return {composite.mention.imported.text: composite.problem for composite in queued}


def test_an_operation_sent_again_is_stored_once_with_what_was_shown(sample, operation, lay_phrase):
    shown = {"model": 1, "vocabularies": {"v": "abc"}}
    sent = operation(sample, "choose", lay_phrase(sample).id, link=["d012640"], **shown)
    for _ in range(2):
        assert receive(sample, ADA, [sent, sent]).acknowledged == {"test": sent["seq"]}
    (row,) = stored_rows(sample)
    assert (row.link, row.shown_model_id, row.shown_vocabularies) == ([SEIZURES], 1, {"v": "abc"})


@pytest.mark.parametrize(
    "fault",
    [
        {"item": 10**6},
        {"verdict": "unknown"},
        {"link": "D1"},
        {"verdict": "keep"},
        {"verdict": "one_entity", "link": [SEIZURES]},
        {"verdict": "split", "parts": [{"fragments": [[0, 1]], "link": []}] * 2},
        {"kind": "undo", "item": {"action": 99}},
    ],
)
def test_a_refused_operation_holds_up_none_after_it(sample, fault, operation, lay_phrase):
    bad = operation(sample, "choose", lay_phrase(sample).id) | fault
    good = operation(sample, "no_concept", lay_phrase(sample, "S22").id)
    receipt = receive(sample, ADA, [bad, good])
    assert [refusal.seq for refusal in receipt.refused] == [bad["seq"]]
    assert receipt.acknowledged == {"test": good["seq"]}
    assert [row.mention_id for row in stored_rows(sample)] == [good["item"]]


def test_nothing_is_acknowledged_when_the_commit_fails(sample, operation, lay_phrase):
    sent = operation(sample, "no_concept", lay_phrase(sample).id)
    with sample.database.read() as connection:
        connection.exec_driver_sql("PRAGMA query_only=ON")
    receipt = receive(sample, ADA, [sent])
    assert receipt.acknowledged == {}
    assert "readonly" in receipt.failure


def test_a_fault_in_the_server_is_logged_and_the_decision_kept_for_another_try(
    sample, monkeypatch, caplog, operation, stored_mentions
):
    first, second, third = (
        operation(sample, "no_concept", mention.id)
        for mention in stored_mentions(sample, "S01")[:3]
    )
    add_decisions = decision_rows.add_decisions

    def fail_on_the_second(connection, action, rows, *shown):
        add_decisions(connection, action, rows, *shown)
        if rows[0][0] == second["item"]:
            raise KeyError("a bug")

    with monkeypatch.context() as patch:
        patch.setattr(decision_rows, "add_decisions", fail_on_the_second)
        receipt = receive(sample, ADA, [first, second, third])
    assert (receipt.acknowledged, receipt.refused) == ({"test": first["seq"]}, [])
    assert receipt.failed.seq == second["seq"]
    assert "KeyError: 'a bug'" in caplog.text
    assert [row.mention_id for row in stored_rows(sample)] == [first["item"]]
    assert receive(sample, ADA, [second, third]).acknowledged == {"test": third["seq"]}
    assert len(stored_rows(sample)) == 3


def test_a_tab_from_before_a_restore_saves_nothing(sample, cli, tmp_path, operation, lay_phrase):
    sent = operation(sample, "no_concept", lay_phrase(sample).id)
    cli("backup", "--out", tmp_path / "b.zip")
    cli("restore", tmp_path / "b.zip", "--workspace", tmp_path / "restored")
    restored = Workspace(tmp_path / "restored")
    with closing(restored.database):
        (refusal,) = receive(restored, ADA, [sent]).refused
        assert "before a restore" in refusal.reason
        assert stored_rows(restored) == []


def test_several_curators_decide_and_undo_only_adds(sample, lay_phrase, save):
    mention = lay_phrase(sample).id
    first = save(sample, "choose", mention, link=[SEIZURES])
    second = save(sample, "no_concept", mention, curator="bo")
    assert (lay_phrase(sample).label.link, lay_phrase(sample).decided.curator) == ((), "bo")
    save(sample, "undo", second)
    assert (lay_phrase(sample).label.link, lay_phrase(sample).decided.curator) == (
        (SEIZURES,),
        "ada",
    )
    save(sample, "undo", first)
    assert lay_phrase(sample).label.link is None
    assert len(stored_rows(sample)) == 2


def test_accepting_a_composite_s_link_keeps_its_parts(sample, stored_mention, save):
    mention = stored_mention(sample, "S01", "vision and hearing loss")
    save(sample, "accept", mention.id, link=list(reversed(mention.label.link)))
    assert stored_mention(sample, "S01", "vision and hearing loss").label == mention.label


def test_accept_and_keep_save_the_parts_that_their_cards_show(sample, cli, stored_mention, save):
    def split(mention):
        start, end = mention.imported.start, mention.imported.end
        spans = ([start, start + 5], [end - 4, end])
        return [
            {"fragments": [s], "link": [c]} for s, c in zip(spans, mention.label.link, strict=True)
        ]

    cli("corpus", "relabel-composites", "sample")
    assert not any(
        status.decided for status in document_statuses(sample, get_corpus(sample, "sample"))
    )
    bare = stored_mention(sample, "S02", "renal and hepatic failure")
    save(sample, "accept", bare.id, link=list(bare.label.link), parts=split(bare))
    assert len(stored_mention(sample, "S02", "renal and hepatic failure").label.parts) == 2
    imported = stored_mention(sample, "S01", "vision and hearing loss")
    save(sample, "split", imported.id, parts=split(imported))
    save(sample, "keep", imported.id)
    assert stored_mention(sample, "S01", "vision and hearing loss").label == imported.label


def test_a_decision_is_offered_for_a_repeat_at_once(sample, save, lay_phrase):
    save(sample, "choose", lay_phrase(sample).id, link=[SEIZURES])
    corpus = get_corpus(sample, "sample")
    state = document_state(sample, ADA, corpus, find_document(sample, ADA, corpus, "S22"))
    offered = state.from_decisions[lay_phrase(sample, "S22").id]
    assert (offered.link, offered.reason) == (
        (SEIZURES,),
        "An earlier decision on “funny turns” in document S21.",
    )


def test_status_search_and_next(sample, save, lay_phrase):
    corpus = get_corpus(sample, "sample")
    save(sample, "done", "S01")
    save(sample, "no_concept", lay_phrase(sample).id)
    statuses = document_statuses(sample, corpus)
    assert statuses[0].status is Status.DONE
    assert next_unfinished(statuses, statuses[-1].entry).name == "S02"
    matching = documents_containing(sample, ADA, corpus, "FUNNY turns")
    assert [
        (status.entry.name, status.status) for status in statuses if status.entry.id in matching
    ] == [
        ("S21", Status.STARTED),
        ("S22", Status.NEW),
    ]
    assert documents_containing(sample, ADA, corpus, "fun%y") == set()


def test_each_verdict_takes_a_composite_off_the_queue(sample, stored_mention, save):
    assert queue(sample)["Cholestatic hepatitis"] is CompositeProblem.NO_PARTS
    assert queue(sample)["motor and sensory neuropathy"] is CompositeProblem.ONE_ID
    for document, text, verdict in (
        ("S03", "Choreoathetosis", "one_entity"),
        ("S03", "Choreoathetosis", "keep"),
        ("S06", "motor and sensory neuropathy", "not_composite"),
    ):
        mention = stored_mention(sample, document, text)
        save(sample, verdict, mention.id, link=list(mention.label.link))
        assert text not in queue(sample)


def test_bulk_relabelling_is_one_action_and_one_undo(sample, cli):
    def figures():
        stats = cli("corpus", "stats", "sample", "--json").json
        return stats["unlabeled_composites"], stats["composite_mentions"], stats["decisions"]

    for _ in range(2):
        cli("corpus", "relabel-composites", "sample")
        assert figures() == (0, 20, 1)
    assert queue(sample)["renal and hepatic failure"] is CompositeProblem.NO_PARTS
    assert "HC" not in queue(sample)
    cli("corpus", "undo", "sample")
    assert figures() == (7, 13, 0)
    assert "nothing to undo" in cli("corpus", "undo", "sample", fails=True).err


def test_single_ids_that_look_composite_are_queued_with_proposed_parts(
    sample, cli, corpus_file, save
):
    text = "[hearing or vision loss|D034381], [head and neck cancer|D006258], [seizures|D012640]"
    cli("corpus", "import", corpus_file({"1": text}), "--name", "c", "--vocab", "sample-diseases")
    for _ in ("by its words", "by the model"):
        corpus = get_corpus(sample, "c")
        (queued,) = queued_composites(sample, ADA, corpus)
        parts = proposed_parts(sample, ADA, corpus, active_model(sample, corpus), queued.mention)
        assert queued.problem == "suspected"
        assert {part.text: part.link for part in parts} == {
            "hearing loss": ("MESH:D034381",),
            "vision loss": ("MESH:D014786",),
        }
        cli("model", "activate", 1, "--corpus", "c")
    save(sample, "not_composite", queued.mention.id, corpus="c", link=["MESH:D034381"])
    assert queued_composites(sample, ADA, corpus) == []


def test_coordinations_lead_the_single_ids_that_look_composite(sample, cli, corpus_file):
    text = "[toxic hepatitis|{}], then [hearing or vision loss|D034381]"
    cli("corpus", "import", corpus_file({"1": text.format("X:1")}), "--name", "c")
    theirs = corpus_file({"1": text.format("X:1,X:2")}, "theirs.xml")
    cli("model", "import", theirs, "--corpus", "c", "--activate")
    queued = queued_composites(sample, ADA, get_corpus(sample, "c"))
    assert [composite.mention.curated.text for composite in queued] == [
        "hearing or vision loss",
        "toxic hepatitis",
    ]
