"""Only adjudication settles a dispute, and nothing shows one annotator the other's answer."""

import pytest

from core.corpus.mentions import Label
from core.curation.decisions import Decision, Verdict
from core.curation.teams import AssignmentMode, Person, TeamRole
from core.errors import CuralinkError
from db.curation import actions, decision_rows
from db.curation.actions import ActionKind, Actor
from tests.support.inputs import ADA
from workflows.audit.audit import current_audit
from workflows.corpora.corpora import get_corpus
from workflows.corpora.export import export_corpus
from workflows.curation.history import last_action, undo_action
from workflows.curation.review import document_state, find_document, open_review
from workflows.models import detect
from workflows.teams import adjudicate
from workflows.teams.agreement import agreements
from workflows.teams.assign import assign
from workflows.teams.policy import AccessError, operator


class Team:
    """bo and cy annotate corpus c."""

    def __init__(self, workspace, save, stored_mentions):
        self.workspace, self.corpus = workspace, get_corpus(workspace, "c")
        self._save, self._stored_mentions = save, stored_mentions

    def assign(self, *names, to=("bo", "cy")):
        assign(self.workspace, ADA, self.corpus, to, AssignmentMode.BLIND, names=names)

    def save(self, curator, verdict, item, **fields):
        self._save(self.workspace, verdict, item, curator, corpus="c", **fields)
        return self.last()

    def answer(self, curator, links, document="1"):
        """Choose a letter's concept for each mention, skip those with a dot, and mark it done."""
        seen = self._stored_mentions(self.workspace, document, "c", self.review(curator).viewer)
        for mention, letter in zip((m for m in seen if m.exists), links, strict=True):
            if letter != ".":
                self.save(curator, "choose", mention.id, link=[f"X:{letter}"])
        self.save(curator, "done", document)

    def review(self, curator):
        return open_review(self.workspace, operator(curator), self.corpus)

    def documents(self):
        return adjudicate.blind_documents(self.workspace, ADA, self.corpus)

    def disputes(self):
        return [
            item for document in self.documents() for item in document.items if item.is_disputed
        ]

    def take(self, item, annotator):
        adjudicate.take_answer(self.workspace, ADA, self.corpus, item, annotator)
        return self.last()

    def finish(self, shown=None):
        adjudicate.finish(self.workspace, ADA, self.corpus, shown or self.documents())
        return self.last()

    def last(self):
        return last_action(self.workspace, ADA, self.corpus)

    def undo(self, action, redo=False):
        undo_action(self.workspace, ADA, action, redo=redo)

    def mention(self, position, document="1"):
        return self._stored_mentions(self.workspace, document, "c")[position]

    def curated(self, document="1"):
        mentions = self._stored_mentions(self.workspace, document, "c")
        return [(m.curated.text, m.label.link) for m in mentions if m.is_entity]

    def decide_as_a_third(self, position, link):
        """Write what format 0003 let any curator do in a blind document."""
        row = self.mention(position).id, Decision(Verdict.CHOOSE, Label((link,))), None
        with self.workspace.database.write() as connection:
            origin = Actor(operator("di"))
            action = actions.record(connection, origin, self.corpus.id, ActionKind.DECIDE, "Chose")
            decision_rows.add_decisions(connection, action, [row])


@pytest.fixture
def team(workspace, cli, corpus_file, save, stored_mentions):
    texts = {"1": "[one] [two] [three] four", "2": "[one]"}
    cli("corpus", "import", corpus_file(texts), "--name", "c")
    return Team(workspace, save, stored_mentions)


def test_a_third_curator_s_later_decisions_settle_nothing(team):
    team.assign("1")
    team.answer("bo", "AAA")
    team.answer("cy", "ABB")
    team.take(team.disputes()[1], "cy")
    for position in range(3):
        team.decide_as_a_third(position, "X:D")
    assert [item.public.curated.text for item in team.disputes()] == ["two", "three"]
    for item in team.disputes():
        team.take(item, "cy")
    team.finish()
    assert team.curated() == [("one", ("X:A",)), ("two", ("X:B",)), ("three", ("X:B",))]


@pytest.mark.slow
def test_a_third_curator_s_earlier_decisions_give_way_to_the_pair(team):
    team.save("di", "reshape", team.mention(0).id, type="Gene", fragments=[[0, 2]])
    team.save("di", "not_entity", team.mention(1).id)
    team.save("di", "choose", team.mention(2).id, link=["X:D"])
    team.save("di", "add", "1", type="Disease", fragments=[[14, 18]])
    team.assign("1")
    for curator, links in (("bo", "AB.C"), ("cy", "ABBC")):
        team.save(curator, "add", "1", type="Disease", fragments=[[14, 18]])
        team.answer(curator, links)
    (dispute,) = team.disputes()
    team.take(dispute, "bo")
    team.finish()
    expected = [("one", ("X:A",)), ("two", ("X:B",)), ("three", None), ("four", ("X:C",))]
    assert team.curated() == expected
    assert team.mention(0).curated.type == "Disease"
    assert team.mention(2).is_open


def test_finishing_leaves_no_mention_twice(team, stored_mentions):
    team.save("di", "add", "1", type="Disease", fragments=[[8, 18]])
    team.assign("1")
    three = next(m for m in stored_mentions(team.workspace, "1", "c") if m.curated.text == "three")
    for curator in ("bo", "cy"):
        team.save(curator, "reshape", three.id, type="Disease", fragments=[[8, 18]])
        team.answer(curator, "..A")
    team.finish()
    assert team.curated() == [("one", None), ("two", None), ("three four", ("X:A",))]


def test_an_earlier_edit_that_is_restored_opens_the_dispute_again(team):
    retyped = team.save("di", "reshape", team.mention(0).id, type="Gene")
    team.undo(retyped)
    team.assign("1")
    team.answer("bo", "AAA")
    team.answer("cy", "BAA")
    team.take(*team.disputes(), "bo")
    team.undo(retyped, redo=True)
    team.take(*team.disputes(), "bo")
    assert (team.mention(0).curated.type, team.mention(0).label.link) == ("Disease", ("X:A",))


def test_taking_an_answer_revives_no_removed_twin(team):
    cough = {"type": "Disease", "fragments": [[14, 18]]}
    team.save("di", "add", "1", **cough)
    team.save("di", "not_entity", team.mention(3).id)
    team.save("di", "add", "1", **cough)
    team.assign("1")
    team.save("bo", "add", "1", **cough)
    team.answer("bo", "...A")
    team.answer("cy", "...")
    team.take(*team.disputes(), "bo")
    assert team.curated()[3:] == [("four", ("X:A",))]


@pytest.fixture
def disputed(team):
    team.assign("1")
    team.answer("bo", "AAA")
    team.answer("cy", "BAA")
    return team


def test_taking_and_finishing_twice_store_nothing_more(disputed):
    (item,) = disputed.disputes()
    assert disputed.take(item, "bo") == disputed.take(item, "bo")
    shown = disputed.documents()
    assert disputed.finish(shown) == disputed.finish(shown)
    with pytest.raises(CuralinkError, match="changed this document meanwhile"):
        disputed.take(item, "cy")
    assert disputed.curated()[0] == ("one", ("X:A",))


def test_an_answer_that_changes_after_it_was_settled_is_disputed_again(disputed):
    later = disputed.save("cy", "choose", disputed.mention(0).id, link=["X:C"])
    disputed.take(*disputed.disputes(), "cy")
    disputed.undo(later)
    assert [item.answers["cy"].label.link for item in disputed.disputes()] == [("X:B",)]


def test_adjudication_is_undone_and_restored_only_in_an_order_that_keeps_it_whole(disputed):
    assignment = last_action(disputed.workspace, ADA, disputed.corpus, ActionKind.ASSIGN)
    answer = disputed.save("cy", "choose", disputed.mention(0).id, link=["X:C"])
    first = disputed.take(*disputed.disputes(), "bo")
    disputed.undo(first)
    second = disputed.take(*disputed.disputes(), "cy")
    with pytest.raises(CuralinkError, match="until you undo: Took the answer of cy"):
        disputed.undo(first, redo=True)
    finished = disputed.finish()
    for earlier in (assignment, second):
        with pytest.raises(CuralinkError, match="until you undo: Finished adjudicating"):
            disputed.undo(earlier)
    with pytest.raises(CuralinkError, match="blind answer can't be undone"):
        disputed.undo(answer)
    disputed.undo(finished)
    disputed.undo(second)
    with pytest.raises(CuralinkError, match="until you restore: Took the answer of cy"):
        disputed.undo(finished, redo=True)
    disputed.undo(second, redo=True)
    disputed.undo(answer)
    with pytest.raises(CuralinkError, match="changed an answer since"):
        disputed.undo(finished, redo=True)
    disputed.undo(answer, redo=True)
    disputed.undo(finished, redo=True)
    assert disputed.documents() == []
    assert [link for _, link in disputed.curated()] == [("X:C",), ("X:A",), ("X:A",)]


def test_a_second_round_starts_empty_and_leaves_the_first_as_it_was(
    disputed, tmp_path, find_annotations, stored_mentions
):
    def same_link():
        pairs = agreements(disputed.workspace, ADA, disputed.corpus)
        return {(pair.first, pair.second): pair.row[5] for pair in pairs}

    def work_of_cy():
        out = tmp_path / "cy.json"
        export_corpus(disputed.workspace, ADA, disputed.corpus, out, annotator="cy")
        return [annotation.infons.get("identifier") for annotation in find_annotations(out, "1")]

    answer = disputed.save("cy", "choose", disputed.mention(0).id, link=["X:B"])
    disputed.take(*disputed.disputes(), "bo")
    disputed.finish()
    disputed.assign("1", to=("cy", "di"))
    review = disputed.review("cy")
    assert all(m.is_open for m in stored_mentions(disputed.workspace, "1", "c", review.viewer))
    assert (review.undoable, disputed.documents()[0].waiting_for) == (None, ["cy", "di"])
    with pytest.raises(CuralinkError, match="blind answer can't be undone"):
        disputed.undo(answer)
    assert (same_link(), work_of_cy()) == ({("bo", "cy"): "0.667"}, ["X:B", "X:A", "X:A"])
    for curator in ("cy", "di"):
        disputed.answer(curator, ".D.")
    disputed.finish()
    assert [link for _, link in disputed.curated()] == [("X:A",), ("X:D",), ("X:A",)]
    assert same_link() == {("bo", "cy"): "0.667", ("cy", "di"): "1.000"}
    assert work_of_cy() == [None, "X:D", None]


def test_a_second_rounds_work_can_be_exported_after_its_assignment_is_undone(
    disputed, tmp_path, find_annotations
):
    disputed.take(*disputed.disputes(), "bo")
    disputed.finish()
    disputed.assign("1")
    assignment, out = disputed.last(), tmp_path / "bo.json"
    disputed.answer("bo", "D..")
    disputed.undo(assignment)
    export_corpus(disputed.workspace, ADA, disputed.corpus, out, annotator="bo")
    assert [a.infons.get("identifier") for a in find_annotations(out, "1")] == ["X:D", None, None]


def test_an_adjudicator_can_keep_what_was_decided_before(team):
    team.save("di", "choose", team.mention(0).id, link=["X:D"])
    team.assign("1")
    team.answer("bo", "A..")
    team.answer("cy", "...")
    team.take(*team.disputes(), None)
    team.finish()
    assert team.curated()[0] == ("one", ("X:D",))


def test_only_an_adjudicator_undoes_earlier_work_in_a_blind_document(team):
    card = team.save("di", "no_concept", team.mention(0, "2").id, also=[team.mention(0).id])
    team.assign("1")
    with pytest.raises(AccessError, match="Document 1 is being annotated blind"):
        undo_action(team.workspace, Person("di", TeamRole.CURATOR), card)
    team.undo(card)
    assert team.mention(0).is_open


def test_a_settled_answer_is_offered_elsewhere_only_once_the_document_is_finished(disputed):
    def offered():
        entry = find_document(disputed.workspace, ADA, disputed.corpus, "2")
        state = document_state(disputed.workspace, ADA, disputed.corpus, entry)
        return [candidate.link for candidate in state.from_decisions.values()]

    disputed.take(*disputed.disputes(), "bo")
    assert offered() == []
    disputed.finish()
    assert offered() == [("X:A",)]


@pytest.fixture
def undetected(workspace, cli, corpus_file, file, save, stored_mentions):
    cli(
        "vocab",
        "import",
        file("v.tsv", "id\tname\nX:1\tFever\n"),
        "--name",
        "v",
        "--type",
        "Disease",
    )
    cli("corpus", "import", corpus_file({"1": "A fever.", "2": "No fever."}), "--name", "c")
    return Team(workspace, save, stored_mentions)


def test_documents_that_were_finished_together_are_closed_to_detection(undetected, cli):
    undetected.assign()
    for curator in ("bo", "cy"):
        undetected.answer(curator, "", "1")
        undetected.answer(curator, "", "2")
    finished = undetected.finish()
    assert cli("corpus", "detect", "c", "--json").json["added"] == 0
    undetected.undo(finished)
    undetected.undo(last_action(undetected.workspace, ADA, undetected.corpus, ActionKind.ASSIGN))
    assert cli("corpus", "detect", "c", "--json").json["added"] == 2


def test_detection_leaves_a_document_that_became_blind_while_it_ran(undetected):
    def progress(_share, step):
        if step == "Finding mentions":
            undetected.assign("1")

    detect.detect_mentions(undetected.workspace, ADA, undetected.corpus, progress=progress)
    assert (undetected.curated("1"), undetected.curated("2")) == ([], [("fever", None)])


@pytest.fixture(scope="module")
def exported_links(find_annotations):
    def exported_links(team, person, tmp_path, **options):
        report = export_corpus(
            team.workspace, person, team.corpus, tmp_path / "out.json", **options
        )
        marks = find_annotations(tmp_path / "out.json", "1")
        return [annotation.infons.get("identifier") for annotation in marks], report.warnings

    return exported_links


def test_an_annotator_s_export_and_audit_hide_what_was_settled(disputed, tmp_path, exported_links):
    cy = Person("cy", TeamRole.CURATOR)
    assert current_audit(disputed.workspace, cy, disputed.corpus).findings == []
    disputed.take(*disputed.disputes(), "bo")
    assert exported_links(disputed, ADA, tmp_path)[0] == ["X:A", None, None]
    links, warnings = exported_links(disputed, cy, tmp_path)
    assert links == [None] * 3
    assert "annotating blind were written without decisions" in warnings[-1]
    with pytest.raises(AccessError, match="other people's decisions"):
        current_audit(disputed.workspace, cy, disputed.corpus)
    disputed.finish()
    assert exported_links(disputed, cy, tmp_path) == (["X:A"] * 3, [])


@pytest.mark.slow
def test_blind_work_is_counted_and_has_an_export_of_its_own(
    disputed, cli, tmp_path, exported_links
):
    export = ("corpus", "export", "c", "--out", tmp_path / "o.json", "--json")
    counted = "3 decisions in 1 document by bo; 3 decisions in 1 document by cy"
    assert counted in cli(*export).err
    assert counted in cli("corpus", "delete", "c", fails=True).err
    assert "di has no blind work" in cli(*export, "--annotator", "di", fails=True).err
    cy = Person("cy", TeamRole.CURATOR)
    assert exported_links(disputed, cy, tmp_path, annotator="cy") == (["X:B", "X:A", "X:A"], [])
    for partner in (cy, operator("cy")):
        with pytest.raises(AccessError):
            exported_links(disputed, partner, tmp_path, annotator="bo")
    disputed.take(*disputed.disputes(), "bo")
    finished = disputed.finish()
    assert cli(*export).json["unadjudicated"] == []
    assert exported_links(disputed, ADA, tmp_path, annotator="cy")[0] == ["X:B", "X:A", "X:A"]
    disputed.undo(finished)
    assert [work["annotator"] for work in cli(*export).json["unadjudicated"]] == ["bo", "cy"]
