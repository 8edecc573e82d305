"""A change of hits does what its preview says, once, and one undo takes it back."""

import pytest

from core.curation.teams import AssignmentMode
from core.errors import CuralinkError
from core.search.changes import Mark, Relink, Remove, Retype, SetValues, Skip
from db.curation import actions
from tests.support.engines import on_each_engine
from tests.support.inputs import ADA
from workflows.curation.outbox import receive
from workflows.search import applying, planning
from workflows.search.preview import Reach
from workflows.teams.assign import assign


def left_out(preview):
    return sorted(f"{row.document} {row.text} {row.skip}" for row in preview.skipped)


@pytest.mark.parametrize(
    "change",
    [
        Mark("Sign", ("X:6",)),
        Relink(("X:6",)),
        Retype("Sign"),
        SetValues({"negated": "true"}),
        Remove(),
    ],
    ids=lambda change: change.do,
)
def test_a_change_is_one_action_that_acts_once_and_is_undone_whole(case, change):
    before = case.exported()
    preview = case.preview(change, words="fever")
    action = case.apply(preview)
    assert case.apply(preview) == action
    assert case.workspace.database.query(actions.last_id) == action.id
    assert len(case.hits(curator="ada")) == len(preview.changed) > 0
    assert case.hits(status="reviewed") == []
    assert case.exported() != before
    case.undo(action)
    assert case.exported() == before


@on_each_engine
def test_marking_adds_confirms_and_replaces_but_never_overlaps(case):
    case.save("not_entity", case.mention("raw", "fever").id)
    assert left_out(case.preview(Mark("Disease"), words="fever")) == [
        "1 fever marked",
        "2 Fever marked",
        "2 fever marked",
        "2 fever overlap",
        "raw fever removed",
        "test fever marked",
    ]
    longer = case.apply(case.preview(Mark("disease"), words="dry cough"))
    assert case.hits(words="dry cough") == ["raw dry cough undecided"]
    case.undo(longer)
    preview = case.preview(Mark("Disease", ("X:6",)), words="cough")
    assert preview.offer == "Mark 4 mentions in 3 documents as Disease, linked to Cough (X:6)"
    assert preview.notes == ["Suggestions that become mentions: 1."]
    assert left_out(preview) == ["test cough test_split"]
    case.apply(preview)
    assert [hit.split()[-1] for hit in case.hits(words="cough")] == ["bulk"] * 4 + ["unmarked"]
    with pytest.raises(CuralinkError, match="vocabularies for Chemical lack"):
        case.preview(Mark("Chemical", ("X:6",)), words="cough")


def test_relinking_changes_only_the_sought_concept_of_a_composite(case):
    composite = case.mention("1", "renal and hepatic failure")
    case.save("keep", composite.id, "bo")
    by_words = case.preview(Relink(("X:6",)), words="failure")
    assert (by_words.operation, by_words.skip_counts) == (None, {Skip.COMPOSITE: 1})
    case.apply(case.preview(Relink(("X:6",)), concept="X:4"))
    changed = case.mention("1", composite.curated.text)
    assert (changed.label.link, changed.curated.reviewed) == (("X:3", "X:6"), True)
    assert case.preview(Relink(("X:6",)), type="Chemical").skip_counts == {Skip.OTHER_VOCABULARY: 1}
    assert case.preview(Relink(("X:1",)), concept="X:1").skip_counts == {Skip.UNCHANGED: 3}


def test_retyping_keeps_a_decided_link_that_suits_and_makes_no_duplicate(case):
    case.save("choose", case.mention("2", "rash").id, link=["X:6"])
    reopening = case.preview(Retype("Chemical"), words="rash")
    assert [row.after for row in reopening.changed] == ["Chemical · Not linked"]
    assert reopening.notes == ["Reviewed one by one before, and overruled in bulk: 1."]
    case.apply(case.preview(Retype("Sign"), words="rash"))
    assert case.hits(type="Sign", concept="X:6") == ["2 rash reviewed"]
    case.save("add", "2", type="Disease", fragments=case.mention("2", "rash").curated.fragments)
    assert left_out(case.preview(Retype("Sign"), words="rash")) == [
        "2 rash duplicate",
        "2 rash unchanged",
    ]


def test_a_relation_follows_a_relink_and_is_lost_only_on_request(case, stored_relations):
    assert "1 fever relation" in left_out(case.preview(Remove(), concept="X:1"))
    asked = case.preview(Remove(), reach=Reach(lost_relations=True), concept="X:1")
    assert asked.notes == ["Relations that lose a mention, which exports leave out: 1."]
    case.apply(moving := case.preview(Relink(("X:6",)), concept="X:1"))
    assert moving.notes == ["Relations that follow to the new concept: 1."]
    (relation,) = stored_relations(case.workspace, "1", "c")
    assert [end.concept for end in relation.statement.ends] == ["C:1", "X:6"]
    case.save("relate", "1", type="CID", ends=["C:1", "X:3"])
    repeating = case.preview(Relink(("X:3",)), concept="X:6")
    assert "Relations that then repeat another, and count as one with it: 1." in repeating.notes


def test_a_type_in_another_case_is_the_corpus_s_own(case):
    case.apply(case.preview(Retype("chemical"), words="rash"))
    assert case.mention("2", "rash").curated.type == "Chemical"


def test_a_colleague_s_change_since_the_preview_is_a_conflict(case):
    preview = case.preview(Relink(("X:6",)), concept="X:1")
    case.save("unsure", case.mention("2", "rash").id, "bo")
    theirs = case.save("choose", case.mention("2", "Fever").id, "bo", link=["X:2"])
    (refused,) = receive(case.workspace, ADA, [preview.operation.model_dump(mode="json")]).refused
    assert (refused.conflict.curator, refused.conflict.summary) == ("bo", "Chose X:2 for “Fever”")
    preview = case.preview(Remove(), concept="X:2")
    case.save("undo", theirs, "bo")
    with pytest.raises(CuralinkError, match="bo has changed this meanwhile: Undid"):
        case.apply(preview)
    marking = case.preview(Mark("Disease"), words="mild")
    case.save("add", "2", "bo", type="Sign", fragments=[[0, 10]])
    with pytest.raises(CuralinkError, match="bo has changed this meanwhile: Added"):
        case.apply(marking)
    assert case.hits(curator="ada") == []


def test_a_relation_that_the_preview_didn_t_count_is_a_conflict(case):
    stated = {"type": "CID", "ends": ["C:1", "X:3"]}
    preview, elsewhere = (
        case.preview(Remove(), concept="X:3"),
        case.preview(Remove(), concept="X:2"),
    )
    theirs = case.save("relate", "1", "bo", **stated)
    with pytest.raises(CuralinkError, match="bo has changed this meanwhile: Added the relation"):
        case.apply(preview)
    case.apply(elsewhere)
    preview = case.preview(Remove(), reach=Reach(lost_relations=True), concept="X:3")
    case.save("undo", theirs, "bo")
    with pytest.raises(CuralinkError, match="has changed this meanwhile"):
        case.apply(preview)


def test_what_happens_between_planning_and_storing_is_noticed(case, monkeypatch):
    preview, prepare = case.preview(Remove(), concept="X:2"), applying.PreparedChange.__init__

    def interrupted(*arguments):
        prepare(*arguments)
        case.save("keep", case.mention("2", "rash").id, "bo")

    monkeypatch.setattr(applying.PreparedChange, "__init__", interrupted)
    with pytest.raises(CuralinkError, match="bo has changed this meanwhile"):
        case.apply(preview)


def test_blind_documents_are_left_alone(case):
    early = case.preview(Retype("Sign"), concept="X:1")
    assign(case.workspace, ADA, case.corpus, ["bo", "cy"], AssignmentMode.BLIND, names=["2"])
    with pytest.raises(CuralinkError, match="Document 2 is being annotated blind"):
        case.apply(early)
    assert "2 Fever blind" in left_out(case.preview(Retype("Sign"), concept="X:1"))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"change": {"do": "remove"}}, "nothing to change"),
        ({"change": {"do": "remove"}, "mentions": [999]}, "mention is gone"),
        ({"change": {"do": "mark", "type": "A"}, "mentions": [1]}, "Marking takes places"),
        ({"change": {"do": "mark", "type": "A"}, "places": [[1, 0, 999]]}, "within one passage"),
        ({"change": {"do": "mark", "type": "A"}, "places": [[99, 0, 4]]}, "document is gone"),
        ({"change": {"do": "retype", "type": " "}, "mentions": [1]}, "needs a name"),
        ({"change": {"do": "relink", "link": ["a|b"]}, "mentions": [1]}, "one concept's id"),
        ({"change": {"do": "attribute", "values": {"x": "y"}}, "mentions": [1]}, "no attribute"),
        ({"change": {"do": "remove"}, "mentions": [1, 2, 3]}, "2 hits at most"),
    ],
)
def test_a_bad_operation_is_refused(case, monkeypatch, fields, reason):
    monkeypatch.setattr(planning, "MOST_CHANGED", 2)
    assert reason in case.refusal("change", None, **fields)


def test_a_retyped_mention_keeps_a_link_that_it_got_on_other_words_than_its_file_had(case):
    mention = case.mentions("1")[-1]
    case.save("reshape", mention.id, type="Other", fragments=[[0, 2]])
    case.save("no_concept", mention.id)
    case.apply(case.preview(Retype("Gene"), type="Other"))
    (retyped,) = (m for m in case.mentions("1") if m.id == mention.id)
    assert (retyped.curated.type, retyped.label.link, retyped.is_decided) == ("Gene", (), True)
