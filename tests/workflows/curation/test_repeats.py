"""Offering an added mention elsewhere, withdrawing a rejected one, and finishing a document."""

import re
from types import SimpleNamespace

import pytest

from core.corpus.documents import Split
from core.curation.teams import AssignmentMode
from core.curation.viewer import EVERYONE
from db.corpora import corpora
from db.curation import actions, assignments
from db.database import write_setting
from tests.support.engines import on_each_engine
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.corpora.export import export_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation import repeat_search
from workflows.curation.bulk_accept import plan_bulk_accept
from workflows.curation.card_queue import card_queue
from workflows.curation.document_status import document_statuses
from workflows.curation.history import last_action, undo_action
from workflows.curation.outbox import receive
from workflows.curation.views.document_replies import document_reply
from workflows.curation.views.messages import Mode, Request, View
from workflows.models.import_predictions import import_predictions
from workflows.teams import adjudicate
from workflows.teams.assign import assign
from workflows.teams.policy import operator
from workflows.training.training_data import read_training_data


@pytest.fixture
def curating(workspace, corpus_file, store_found, stored_mentions, save):
    """A function that imports raw texts, stores their marked words as found, and returns steps."""
    plain = {}

    def load(texts, split=None, found=True):
        raw = {name: re.sub(r"[][]", "", text) for name, text in texts.items()}
        plain.update(raw)
        path = corpus_file(raw if found else texts, f"{len(plain)}.xml")
        import_corpus(workspace, ADA, [(path, split)], "c")
        if found:
            store_found(workspace, texts)
        return steps

    def seen(name, curator=None):
        corpus = get_corpus(workspace, "c").id
        viewer = workspace.database.query(assignments.viewer, corpus, curator) if curator else None
        return [m for m in stored_mentions(workspace, name, "c", viewer or EVERYONE) if m.exists]

    def add(name, words, curator="ada"):
        start = plain[name].index(words)
        place = {"type": "Disease", "fragments": [[start, start + len(words)]]}
        return save(workspace, "add", name, curator, corpus="c", **place)

    def say(verdict, name, words, curator="ada", **fields):
        mention = next(m for m in seen(name, curator) if m.curated.text == words)
        return save(workspace, verdict, mention.id, curator, corpus="c", **fields)

    steps = SimpleNamespace(
        load=load,
        seen=seen,
        add=add,
        say=say,
        send=lambda kind, item, curator="ada": save(workspace, kind, item, curator, corpus="c"),
        texts=lambda curator=None: {
            name: [m.curated.text for m in seen(name, curator) if m.is_entity] for name in plain
        },
        reply=lambda name, curator="ada": document_reply(
            workspace, "c", operator(curator), Mode.REVIEW, Request(view=View(document=name))
        ),
    )
    return load


def training_documents(workspace):
    corpus = get_corpus(workspace, "c")
    return read_training_data(workspace, [corpus], holdout=False, allow_none=True).train


def complete(workspace):
    return {document.id for document in training_documents(workspace) if document.complete_for}


def done(workspace):
    statuses = document_statuses(workspace, get_corpus(workspace, "c"))
    return {status.entry.name for status in statuses if status.is_finished}


@on_each_engine
def test_an_offer_is_a_suggestion_with_the_curators_link(
    workspace, curating, tmp_path, find_annotations
):
    c = curating({"1": "A tic, then tics.", "2": "Tic; genetic; TIC.", "done": "A tic."})
    c.load({"annotated": "A [rash|X:2] and a tic."}, found=False)
    c.send("done", "done")
    c.add("1", "tic")
    c.say("choose", "1", "tic", link=["X:1"])
    assert c.texts() == {"1": ["tic", "tics"], "2": ["Tic"], "done": [], "annotated": ["rash"]}
    reply = c.reply("2")
    assert reply.spread.summary.endswith("Offered in 2 more places in 2 documents")
    assert [offer.link for offer in reply.sheet.from_decisions.values()] == [("X:1",)]
    assert [(item.decided, item.mentions) for item in reply.list.items[:2]] == [(1, 2), (0, 1)]
    confirmed = [
        m.text for d in training_documents(workspace) for m in d.mentions if not m.unconfirmed
    ]
    assert confirmed == ["tic", "rash"]
    export_corpus(workspace, ADA, get_corpus(workspace, "c"), tmp_path / "out.xml")
    assert [len(find_annotations(tmp_path / "out.xml", name)) for name in "12"] == [1, 0]


@on_each_engine
def test_undo_takes_all_back_but_a_colleagues_work(workspace, curating):
    c = curating({"1": "A dry [cough].", "2": "Dry [cough].", "3": "Dry coughs.", "4": "Dry cough"})
    c.add("1", "dry cough")
    added = last_action(workspace, ADA, get_corpus(workspace, "c"))
    offered, on_a_screen = c.texts(), c.seen("4")[0]
    assert list(offered.values()) == [["dry cough"], ["Dry cough"], ["Dry coughs"], ["Dry cough"]]
    c.say("choose", "3", "Dry coughs", "bo", link=["X:1"])
    undo_action(workspace, ADA, added)
    assert list(c.texts().values()) == [["cough"], ["cough"], ["Dry coughs"], []]
    c.send("no_concept", on_a_screen.id, "bo")
    assert c.texts()["4"] == ["Dry cough"]
    undo_action(workspace, ADA, added, redo=True)
    assert c.texts() == offered


@pytest.mark.parametrize("nested", [False, True])
def test_offers_lie_inside_or_around_others_only_where_mentions_nest(workspace, curating, nested):
    c = curating({"1": "ear pit", "2": "[left ear pit]", "3": "[ear] pit", "4": "[left ear] pit"})
    c.load({"5": "[ear pit]", "6": "ear [pit]"})
    workspace.database.apply(corpora.set_nested, get_corpus(workspace, "c").id, nested)
    c.say("not_entity", "5", "ear pit")
    c.say("no_concept", "6", "pit")
    c.add("1", "ear pit")
    assert c.texts() == {
        "1": ["ear pit"],
        "2": ["left ear pit", "ear pit"] if nested else ["left ear pit"],
        "3": ["ear pit", "ear"] if nested else ["ear pit"],
        "4": ["left ear"],
        "5": [],
        "6": ["ear pit", "pit"] if nested else ["pit"],
    }


def test_offers_follow_an_edit_of_the_added_mention(curating):
    c = curating({"1": "dry [cough] now", "2": "dry [cough]", "3": "cough now"})
    c.add("1", "dry cough")
    edit = c.say("reshape", "1", "dry cough", fragments=[[4, 9]])
    assert c.texts() == {"1": ["cough"], "2": ["cough"], "3": ["cough"]}
    c.send("undo", edit)
    assert c.texts() == {"1": ["dry cough"], "2": ["dry cough"], "3": []}


def test_a_new_type_leaves_annotated_documents_complete(curating, workspace, save):
    c = curating({"1": "Aspirin for [pain].", "2": "Aspirin for [fever]."}, found=False)
    save(workspace, "add", "1", corpus="c", type="Chemical", fragments=[[0, 7]])
    assert c.texts()["2"] == ["fever"]


def test_a_short_form_is_not_offered_where_it_is_defined_otherwise(curating):
    c = curating({"1": "Angelman syndrome (AS)", "2": "Aortic stenosis (AS)", "3": "As in AS"})
    c.add("1", "AS")
    assert c.texts() == {"1": ["AS"], "2": [], "3": ["AS"]}
    assert c.seen("3")[0].key == c.seen("1")[0].key


def test_an_offer_reaches_the_next_documents_up_to_its_limit(curating, monkeypatch):
    monkeypatch.setattr(repeat_search, "MOST_DOCUMENTS", 3)
    c = curating({name: f"Tic {name}" for name in "12345"})
    c.add("4", "Tic")
    assert [name for name, texts in c.texts().items() if texts] == ["1", "4", "5"]
    assert "only the next" in c.reply("4").spread.summary


def test_a_rejection_withdraws_only_undecided_suggestions(curating):
    c = curating({"1": "[All] of [all].", "2": "[all] [ALL]", "3": "[all] too", "4": "[all]?"})
    c.load({"file": "[all]"}, found=False)
    c.say("no_concept", "3", "all", "bo")
    c.say("unsure", "4", "all", "bo")
    before = c.texts()
    rejection = c.say("not_entity", "1", "All")
    assert c.texts() == before | {"1": [], "2": ["ALL"]}
    assert c.reply("1").spread.summary.endswith("Withdrew 2 undecided repeats in 2 documents")
    c.send("undo", rejection)
    assert (c.texts(), c.reply("1").spread) == (before, None)
    c.say("not_entity", "1", "All")
    c.say("no_concept", "1", "All", "bo")
    assert (c.texts(), c.reply("1").spread) == (before, None), "the rejection was overruled"


def test_a_rejected_long_form_takes_its_short_forms_along_but_not_the_reverse(curating):
    defined = "[Basal cell nevus] ([BCN]). [BCN] again."
    c = curating({"1": defined, "2": "A [basal cell nevus]; [BCN]."})
    before = c.texts()
    rejection = c.say("not_entity", "1", "BCN")
    assert c.texts() == before | {"1": ["Basal cell nevus"]}
    c.send("undo", rejection)
    c.say("not_entity", "2", "basal cell nevus")
    assert c.reply("2").spread.summary.endswith("3 undecided repeats in 1 other document")
    assert c.load({"3": f"{defined} More."}).texts() == {"1": [], "2": ["BCN"], "3": []}


def test_either_can_be_kept_to_one_place(workspace, curating, operation, store_found):
    c = curating({"1": "[cold] dry [cough]", "2": "[cold], dry [cough]"})
    c.send("limit", c.add("1", "dry cough"))
    rejection = c.say("not_entity", "1", "cold")
    again = operation(workspace, "limit", rejection, "c")
    assert not receive(workspace, ADA, [again, again]).refused
    assert c.texts() == {"1": ["dry cough"], "2": ["cold", "cough"]}
    assert c.reply("1").spread is None
    assert receive(workspace, ADA, [operation(workspace, "limit", rejection, "c")]).refused
    assert c.load({"3": "A [cold]"}).texts()["3"] == ["cold"]
    c.send("undo", {"client": again["client"], "seq": again["seq"]})
    assert c.texts()["2"] == ["cough"]


def test_a_later_run_keeps_offers_and_leaves_rejected_words_out(workspace, curating, store_found):
    texts = {"1": "[Single] dry [cough]", "2": "[single], dry [cough]"}
    c = curating(texts)
    added, rejection = c.add("1", "dry cough"), c.say("not_entity", "1", "Single")
    store_found(workspace, texts)
    c.load({"3": "A [single] one", "4": "Single"})
    assert c.texts() == {"1": ["dry cough"], "2": ["dry cough"], "3": [], "4": []}
    c.send("undo", added)
    assert c.texts()["2"] == ["cough"]
    c.send("limit", c.add("4", "Single"))
    store_found(workspace, texts | {"3": "A [single] one"})
    c.send("undo", rejection)
    assert (c.texts()["2"], c.texts()["3"]) == (["single", "cough"], ["single"])
    statuses = document_statuses(workspace, get_corpus(workspace, "c"))
    assert [status.mentions for status in statuses] == list(map(len, c.texts().values()))


def test_work_in_the_test_split_changes_no_other(workspace, curating, store_found):
    c = curating({"train": "[cold], tic, rash"})
    c.load({"t1": "[cold] tic", "t2": "[cold] tic rash"}, Split.TEST)
    c.add("t1", "tic")
    c.say("not_entity", "t1", "cold")
    c.add("train", "rash")
    c.load({"later": "A [cold]"})
    assert c.texts() == {
        "train": ["cold", "rash"],
        "t1": ["tic"],
        "t2": ["tic", "rash"],
        "later": ["cold"],
    }


def test_blind_work_stays_in_its_document_and_view_until_adjudicated(
    workspace, curating, operation
):
    c = curating({"1": "[cold] tic, [cold] tic, tic; rash", "2": "[cold] tic rash"})
    corpus = get_corpus(workspace, "c")
    c.add("2", "rash")
    assign(workspace, ADA, corpus, ["bo", "cy"], AssignmentMode.BLIND, names=["1"])
    public, untouched = c.texts(), c.texts("cy")

    def annotate(curator):
        c.add("1", "tic", curator)
        c.say("not_entity", "1", "cold", curator)
        first, second, _ = (m.id for m in c.seen("1", curator) if m.is_entity)
        c.send("no_concept", first, curator)
        c.send("no_concept", second, curator)
        c.send("done", "1", curator)

    annotate("bo")
    assert c.texts("bo") == public | {"1": ["tic"] * 3}
    assert (c.texts(), c.texts("cy"), c.reply("1", "cy").spread) == (public, untouched, None)
    guess = operation(workspace, "no_concept", c.seen("1", "bo")[-1].id, "c")
    assert receive(workspace, operator("cy"), [guess]).refused
    annotate("cy")
    (document,) = adjudicate.blind_documents(workspace, ADA, corpus)
    assert not document.disputes
    adjudicate.finish(workspace, ADA, corpus, [document])
    assert c.texts() == public | {"1": ["tic", "tic"]}
    assert complete(workspace) == {"1"}


def test_a_document_that_may_have_misses_is_done_only_when_marked(workspace, curating):
    c = curating({"searched": "[Fever]"})
    c.load({"raw": "Rash", "file": "[Tic]"}, found=False)
    c.add("raw", "Rash")
    for name, (words,) in c.texts().items():
        c.say("no_concept", name, words)
    assert done(workspace) == complete(workspace) == {"file"}
    assert [c.reply(name).sheet.needs_mark for name in c.texts()] == [True, True, False]
    c.send("done", "searched")
    assert done(workspace) == complete(workspace) == {"file", "searched"}


def test_documents_that_an_older_format_counted_as_done_stay_so(workspace, curating):
    c = curating(
        {"1": "[Fever], tic", "2": "[Rash], [cold]", "3": "[Pain], [ache] tic", "4": "[ache]"}
    )
    for name, words in (("1", "Fever"), ("2", "Rash"), ("3", "Pain")):
        c.say("no_concept", name, words)
    newest = str(workspace.database.query(actions.last_id))
    workspace.database.apply(write_setting, "last_action_before_done_marks", newest)
    c.say("choose", "1", "Fever", link=["X:1"])
    c.say("no_concept", "2", "cold")
    c.say("not_entity", "4", "ache")
    assert done(workspace) == complete(workspace) == {"1"}
    c.add("3", "tic")
    assert c.texts()["1"] == ["Fever"]


def test_a_doubtful_span_counts_as_an_error_whatever_its_link(
    workspace, curating, store_found, corpus_file
):
    c = curating({"1": "[Fever]", "2": "[Single]", "3": "Tic", "4": "A tic"})
    theirs = corpus_file({"1": "[Fever|X:1]", "2": "[Single|X:2]"}, "theirs.xml")
    import_predictions(workspace, ADA, "c", theirs, "other", activate=True)
    corpus = get_corpus(workspace, "c")
    sure = card_queue(workspace, ADA, corpus)
    store_found(workspace, {"2": "[Single]"}, confidence=0.2)
    queue = card_queue(workspace, ADA, corpus)
    assert [card.key for card in queue.cards] == ["single", "fever"]
    assert queue.errors - sure.errors == pytest.approx(0.8 * (1 - sure.cards[0].errors))
    plan = plan_bulk_accept(workspace, ADA, corpus, 0.4)
    assert [member.text for member in plan.members] == ["Fever"]
    c.add("3", "Tic")
    c.say("choose", "3", "Tic", link=["X:3"])
    offered = next(card for card in card_queue(workspace, ADA, corpus).cards if card.key == "tic")
    assert (offered.link, len(offered.members)) == (("X:3",), 1)
    assert offered.members[0].confidence < offered.link_confidence
