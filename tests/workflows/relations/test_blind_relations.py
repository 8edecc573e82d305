"""Blind annotators' relations, attributes and comments stay their own until adjudication."""

from itertools import product
from types import SimpleNamespace

import pytest

from core.curation.teams import AssignmentMode
from core.errors import CuralinkError
from db.curation import actions, assignments
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.history import undo_action
from workflows.curation.views.document_replies import document_reply
from workflows.curation.views.messages import Mode, Request, View
from workflows.project.comments import list_questions
from workflows.teams import adjudicate
from workflows.teams.agreement import agreements
from workflows.teams.assign import assign
from workflows.teams.policy import operator

FITS = {"type": "CID", "ends": ["D000007", "D000003"]}


@pytest.fixture
def team(workspace, case):
    corpus = get_corpus(workspace, "c")

    def begin(mode=AssignmentMode.BLIND):
        assign(workspace, ADA, corpus, ("bo", "cy"), mode, names=["1"])

    def shown():
        (document,) = adjudicate.blind_documents(workspace, ADA, corpus)
        return document

    def end():
        for name in ("bo", "cy"):
            case.save("done", "1", curator=name)
        return shown()

    def sheet(name):
        request = Request(view=View(document="1"), relations=True)
        return document_reply(workspace, "c", operator(name), Mode.REVIEW, request).sheet

    def call(function, *arguments):
        return function(workspace, ADA, corpus, *arguments)

    return SimpleNamespace(begin=begin, shown=shown, end=end, sheet=sheet, call=call, corpus=corpus)


def test_nobody_else_sees_them_before_and_everyone_after(workspace, case, team, tmp_path):
    team.begin()
    for name in ("bo", "cy"):
        case.save("relate", "1", curator=name, **FITS)
        case.save("attribute", case.ids["fits"], curator=name, values={"negated": "true"})
        if name == "bo":
            case.save("comment", case.ids["fits"], curator="bo", text="Secret")
            for reader in ("cy", "ada"):
                seen = team.sheet(reader)
                assert (len(seen.relations), seen.attributes, seen.threads) == (1, {}, {})
                assert list_questions(workspace, operator(reader), team.corpus) == []
            assert len(case.export("out.xml", "--comments").relations) == 1
            assert "Secret" not in (tmp_path / "out.xml").read_text()
    assert len(case.export("own.xml", "--annotator", "bo").relations) == 2
    team.call(adjudicate.finish, [team.end()])
    seen = team.sheet("cy")
    assert (len(seen.relations), seen.attributes) == (2, {case.ids["fits"]: {"negated": "true"}})
    assert seen.threads[case.ids["fits"]][0].text == "Secret"
    assert case.ids["fits"] not in seen.decisions


def test_a_relation_that_one_of_them_has_is_a_dispute(case, team):
    team.begin()
    case.save("relate", "1", curator="bo", **FITS)
    case.save("remove_relation", 1, curator="cy")
    removed, added = team.end().relations
    assert (removed.answers, added.answers) == (
        {"bo": {"novel": "Novel"}, "cy": None},
        {"bo": {}, "cy": None},
    )
    with pytest.raises(CuralinkError, match="settle each dispute"):
        team.call(adjudicate.finish, [team.shown()])
    for item, name in ((removed, "cy"), (added, "bo"), (added, "bo")):
        team.call(adjudicate.take_relation, item, name)
    team.call(adjudicate.finish, [team.shown()])
    assert case.said() == [("CID", "7", "3")]
    assert [(pair.type, pair.agreement.span_f1) for pair in team.call(agreements)][-1] == (
        "Relations",
        0,
    )


def test_another_link_alone_is_no_dispute_on_the_relation(case, team):
    team.begin()
    for name, number in (("bo", 4), ("cy", 5)):
        case.link("rash", number, curator=name)
        case.save("relate", "1", curator=name, type="CID", ends=["D000007", f"D00000{number}"])
    document = team.end()
    assert (document.disputes, document.relations) == (1, [])
    team.call(adjudicate.take_answer, next(i for i in document.items if i.is_disputed), "cy")
    team.call(adjudicate.finish, [team.shown()])
    assert case.said()[1:] == [("CID", "7", "5")]


def test_another_attribute_is_a_dispute_but_a_suggestion_turned_down_isn_t(
    workspace, case, team, stored_mentions
):
    team.begin()
    case.save("attribute", case.ids["gout"], curator="bo", values={"negated": None})
    case.save("attribute", case.ids["fits"], curator="bo", values={"uncertain": "true"})
    (dispute,) = (item for item in team.end().items if item.is_disputed)
    team.call(adjudicate.take_answer, dispute, "bo")
    team.call(adjudicate.take_answer, next(i for i in team.shown().items if not i.agreed), "cy")
    team.call(adjudicate.finish, [team.shown()])
    assert not any(mention.attributes for mention in stored_mentions(workspace, "1", "c"))


def test_an_unaided_annotator_learns_nothing_of_the_imported_ones(workspace, case, team, refusal):
    team.begin(AssignmentMode.UNAIDED)
    assert team.sheet("bo").relations == []
    imported = {"corpus": "c", "curator": "bo", "type": "CID", "ends": ["D000001", "D000002"]}
    assert "link one first" in refusal(workspace, "relate", "1", **imported).reason
    for kind, fields in (("remove_relation", {}), ("change_relation", {"values": {"novel": "No"}})):
        assert "D00000" not in refusal(workspace, kind, 1, "bo", corpus="c", **fields).reason
    case.link("Aspirin", 1, curator="bo")
    case.link("gout", 2, curator="bo")
    case.save("relate", "1", curator="bo", type="CID", ends=imported["ends"])
    assert [relation.values for relation in team.sheet("bo").relations] == [{}]


@pytest.mark.parametrize("names", [("bo", "cy"), ("bo",)])
def test_an_imported_relation_that_gets_other_ends_is_replaced(case, team, names):
    team.begin()
    for name in names:
        case.save("change_relation", 1, curator=name, ends=FITS["ends"])
    disputes = [item for item in team.end().relations if item.is_disputed]
    assert len(disputes) == (0 if "cy" in names else 2)
    for item in disputes:
        team.call(adjudicate.take_relation, item, "bo")
    team.call(adjudicate.finish, [team.shown()])
    assert case.said() == [("CID", "7", "3", "Novel")]


def test_an_unaided_annotator_s_relation_rests_on_their_own_links(case, team):
    team.begin(AssignmentMode.UNAIDED)
    case.link("heparin", 7, curator="bo")
    case.link("gout", 2, curator="bo")
    case.save("relate", "1", curator="bo", type="CID", ends=["D000007", "D000002"])
    assert team.sheet("bo").relations[0].ends[1].mentions == (case.ids["gout"],)
    case.link("gout", 5, curator="bo")
    assert team.sheet("bo").relations[0].ends[1].id == "MESH:D000005"


def test_an_unaided_annotator_s_export_holds_nothing_that_was_hidden(case, team):
    team.begin(AssignmentMode.UNAIDED)
    for text, number in (("heparin", 7), ("fits", 3), ("Aspirin", 1)):
        case.link(text, number, curator="bo")
    case.save("relate", "1", curator="bo", **FITS)
    own = case.export("own.xml", "--annotator", "bo")
    assert [relation.infons["entity1"] for relation in own.relations] == ["D000007"]
    linked = [a for _, a in own.all_annotations() if a.infons.get("identifier")]
    assert [annotation.text for annotation in linked] == ["Aspirin", "fits", "heparin"]


def test_an_unaided_answer_has_no_imported_attribute(workspace, cli, file, save, stored_mentions):
    text = "1|t|No fits\n1|a|\n1\t3\t7\tfits\tDisease\tD1\n1\tcuralink\tnegated\tall\n"
    cli("corpus", "import", file("in.txt", text), "--name", "n")
    scope, (fits,) = (
        (workspace, ADA, get_corpus(workspace, "n")),
        stored_mentions(workspace, "1", "n"),
    )
    assign(*scope, ("bo", "cy"), AssignmentMode.UNAIDED, names=["1"])
    save(workspace, "attribute", fits.id, "bo", corpus="n", values={"negated": "true"})
    for name in ("bo", "cy"):
        save(workspace, "choose", fits.id, name, corpus="n", link=["D1"])
        save(workspace, "done", "1", name, corpus="n")
    for name, suffix in product(("bo", "cy"), ("xml", "csv")):
        out = workspace.root.parent / f"{name}.{suffix}"
        cli("corpus", "export", "n", "--annotator", name, "--out", out)
        assert ("negated" in out.read_text()) == (name == "bo")
    (document,) = adjudicate.blind_documents(*scope)
    adjudicate.take_answer(*scope, document.items[0], "cy")
    assert stored_mentions(workspace, "1", "n")[0].attributes == {}


def test_comments_on_words_that_both_added_end_in_one_thread(
    workspace, case, team, stored_mentions
):
    def added(name):
        viewer = workspace.database.query(assignments.viewer, team.corpus.id, name)
        stored = stored_mentions(workspace, "1", "c", viewer)
        return next(m.id for m in stored if m.exists and m.curated.text == "after")

    team.begin()
    for name in ("bo", "cy"):
        case.save("add", "1", curator=name, type="Disease", fragments=[[44, 49]])
        case.save("comment", added(name), curator=name, text=f"Asks {name}")
    team.call(adjudicate.finish, [team.end()])
    ((mention, thread),) = team.sheet("ada").threads.items()
    assert (mention, [c.text for c in thread]) == (added("ada"), ["Asks bo", "Asks cy"])
    assert [question.mention.id for question in team.call(list_questions)] == [mention]
    own = case.export("own.xml", "--annotator", "cy", "--comments")
    assert [a.infons["comment"] for _, a in own.all_annotations() if a.text == "after"] == [
        "cy: Asks cy"
    ]
    undo_action(workspace, ADA, workspace.database.query(actions.last_undoable, team.corpus.id))
    assert list(team.sheet("cy").threads) == [added("cy")]


def test_an_earlier_answer_is_shown_and_can_be_kept(case, team):
    case.save("relate", "1", values={"novel": "Novel"}, **FITS)
    team.begin()
    case.save("relate", "1", curator="bo", **FITS)
    (item,) = team.end().relations
    assert (item.was_curated, item.curated) == (True, {"novel": "Novel"})
    assert item.nearest == ((50, 57), (24, 28))
    team.call(adjudicate.take_relation, item, None)
    team.call(adjudicate.finish, [team.shown()])
    assert case.said()[1:] == [("CID", "7", "3", "Novel")]


@pytest.mark.parametrize(("taken", "left"), [(None, 2), ("bo", 1)])
def test_a_hidden_relation_that_neither_stated_is_put_to_the_adjudicator(case, team, taken, left):
    team.begin(AssignmentMode.UNAIDED)
    for name in ("bo", "cy"):
        case.link("heparin", 7, curator=name)
        case.link("fits", 3, curator=name)
    assert team.end().relations == []
    for name in ("bo", "cy"):
        case.save("relate", "1", curator=name, **FITS)
    (hidden,) = (item for item in team.shown().relations if item.is_disputed)
    assert (hidden.answers, hidden.was_curated) == ({"bo": None, "cy": None}, True)
    team.call(adjudicate.take_relation, hidden, taken)
    team.call(adjudicate.finish, [team.shown()])
    assert len(case.said()) == left
