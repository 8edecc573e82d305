"""After a type is renamed or a concept merged, everything goes on under the new name."""

import json

import pytest

from core.curation.teams import AssignmentMode, Person, TeamRole
from core.errors import CuralinkError
from db.corpora import detections
from tests.support.engines import on_each_engine
from tests.support.inputs import ADA, SAMPLE
from workflows.corpora.corpora import corpus_types, corpus_vocabularies, get_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.bulk_accept import plan_bulk_accept
from workflows.curation.card_queue import card_queue
from workflows.curation.corrections import waiting_corrections
from workflows.curation.history import undo_action
from workflows.project.schema import corpus_schema
from workflows.search.preview import preview_merge, preview_renaming
from workflows.search.saving import save_change
from workflows.teams.assign import assign

BO = Person("bo", TeamRole.CURATOR)


def rename(case, old, new):
    return case.apply(preview_renaming(case.workspace, ADA, case.corpus, old, new))


def merge(case, old, new):
    return case.apply(preview_merge(case.workspace, ADA, case.corpus, old, new))


def states(case):
    """List all that a renaming must leave as it is."""
    return [
        (m.id, m.label, m.is_decided, m.is_suggestion, m.curated.unconfirmed, m.was_reshaped)
        for document in ("1", "2", "raw", "test")
        for m in case.mentions(document)
    ]


@on_each_engine
def test_a_renaming_changes_the_name_everywhere_and_nothing_else(case):
    workspace, corpus = case.workspace, case.corpus
    case.save("choose", case.mention("2", "rash").id, link=["X:6"])
    ends = [case.mention("2", text).id for text in ("rash", "fever")]
    case.save("define_relation", None, name="with", pairs=[["Disease"] * 2], level="mentions")
    case.save("relate", "2", type="with", ends=ends)
    before, exported = states(case), case.exported()
    action = rename(case, "disease", "Illness")
    assert action.summary == "Renamed the type Disease to Illness"
    assert states(case) == before
    assert corpus_types(workspace, corpus) == ["Chemical", "Illness"]
    assert [v.types for v in corpus_vocabularies(workspace, corpus)] == [
        ("Chemical",),
        ("Illness",),
    ]
    coverage = workspace.database.query(detections.coverage, corpus.id)
    assert (coverage[1].annotated_for, coverage[3].searched_for) == (
        {"Chemical", "Illness"},
        {"Illness"},
    )
    assert corpus_schema(workspace, corpus.id).relations["CID"].pairs == (("Chemical", "Illness"),)
    assert json.loads(case.exported()) == json.loads(exported.replace("Disease", "Illness"))
    case.undo(action)
    assert case.exported() == exported


@pytest.mark.parametrize("new", ["Illness", "Chemical"])
def test_an_undo_keeps_what_was_decided_under_the_new_name(case, new):
    action = rename(case, "Disease", new)
    case.save("choose", case.mention("2", "rash").id, link=["X:6"])
    case.save("add", "raw", type="Disease", fragments=[[17, 26]])
    assert case.mention("raw", "dry cough").curated.type == new
    case.save("define_attribute", None, name="mild", types=[new])
    case.undo(action)
    schema = corpus_schema(case.workspace, case.corpus.id)
    assert schema.attributes["mild"].types == ("Disease" if new == "Illness" else new,)
    assert case.hits(type="Disease", concept="X:6") == ["2 rash reviewed"]
    assert corpus_types(case.workspace, case.corpus) == ["Chemical", "Disease"]
    case.undo(action, redo=True)
    assert case.hits(type=new, concept="X:6") == ["2 rash reviewed"]


def test_files_and_blind_work_with_the_old_name_get_the_new_one(case, corpus_file):
    assign(case.workspace, ADA, case.corpus, ["bo", "cy"], AssignmentMode.BLIND, names=["2"])
    case.save("choose", case.mention("2", "rash").id, "bo", link=["X:6"])
    case.exported("earlier.json")
    rename(case, "Disease", "Illness")
    case.exported("later.json")
    assert case.hits(BO, type="Illness", status="reviewed") == ["2 rash reviewed"]
    returned = [case.workspace.root.parent / name for name in ("earlier.json", "later.json")]
    for path in (*returned, corpus_file({"new": "[Gout|X:9]."})):
        import_corpus(case.workspace, ADA, [(path, None)], "c")
        assert waiting_corrections(case.workspace, ADA, case.corpus) == []
    assert case.hits(type="Illness", words="gout") == ["new Gout imported"]
    with pytest.raises(CuralinkError, match="Disease is the former name of Illness"):
        rename(case, "Chemical", "Disease")
    rename(case, "Illness", "Disease")
    assert corpus_types(case.workspace, case.corpus) == ["Chemical", "Disease"]


def test_merging_types_leaves_no_words_marked_twice(case):
    early = preview_renaming(case.workspace, ADA, case.corpus, "Disease", "Chemical")
    case.save("add", "2", type="Chemical", fragments=case.mention("2", "rash").curated.fragments)
    with pytest.raises(CuralinkError, match="mention of both types by now"):
        case.apply(early)
    action = rename(case, "Disease", "Chemical")
    assert case.hits(words="rash") == ["2 rash imported", "2 rash not_entity"]
    served = [v.types for v in corpus_vocabularies(case.workspace, case.corpus)]
    assert served == [("Chemical",)] * 2
    case.undo(action)
    assert case.hits(words="rash") == ["2 rash imported", "2 rash undecided"]
    refused = case.refusal("change", None, BO, change={"do": "rename_type", "old": "a", "new": "b"})
    assert "Only an admin" in refused


def test_a_model_links_and_detects_under_the_new_name_as_it_did(sample, cli, tmp_path, file):
    corpus, text = get_corpus(sample, "sample"), file("new.txt", "Seizures after lithium.")

    def results():
        cli("link", SAMPLE / "test.bioc.xml", "--corpus", "sample", "--out", tmp_path / "a.json")
        cli("link", text, "--detect", "--corpus", "sample", "--out", tmp_path / "b.json")
        cards = card_queue(sample, ADA, corpus).cards
        queued = sorted((card.type, card.key, card.link, card.errors) for card in cards)
        return [(tmp_path / name).read_text() for name in ("a.json", "b.json")], str(queued)

    (linked, detected), queued = results()
    assert "Disease" in detected
    save_change(sample, ADA, preview_renaming(sample, ADA, corpus, "Disease", "Illness").operation)
    renamed = (text.replace('"Disease"', '"Illness"') for text in (detected,))
    assert results() == ([linked, *renamed], queued.replace("'Disease'", "'Illness'"))
    failed = cli("model", "export", 1, "--out", tmp_path / "old.curalink", fails=True)
    assert "retrain sample first" in failed.err


@on_each_engine
def test_a_merge_moves_mentions_and_relations_and_keeps_who_reviewed(case, stored_relations):
    case.save("keep", case.mention("1", "fever").id, "bo")
    before = case.exported()
    action = merge(case, "OLD:1", "X:2")
    assert action.summary == "Merged X:1 into X:2: 3 mentions in 3 documents"
    assert case.hits(concept="X:1") == []
    assert case.hits(concept="X:2")[:2] == ["1 fever reviewed", "2 Fever bulk"]
    kept = case.save("keep", case.mention("2", "Fever").id)
    assert case.mention("2", "Fever").label.link == ("X:2",)
    case.save("undo", kept)
    (relation,) = stored_relations(case.workspace, "1", "c")
    assert (relation.statement.ends[1].concept, relation.is_sound) == ("X:2", True)
    for old, new, reason in [
        ("X:1", "X:2", "already"),
        ("X:3", "X:1", "X:1 was merged into X:2"),
        ("X:3", "C:1", "only one of these"),
        ("X:3", "X:99", "Neither"),
    ]:
        with pytest.raises(CuralinkError, match=reason):
            merge(case, old, new)
    case.undo(action)
    assert case.exported() == before


def test_a_merged_concept_is_not_predicted_or_accepted_again(sample):
    corpus, old, new = get_corpus(sample, "sample"), "MESH:D012640", "MESH:D003693"

    def offered():
        cards = card_queue(sample, ADA, corpus).cards
        accepted = plan_bulk_accept(sample, ADA, corpus, 0).members
        imported = {concept for card in cards for m in card.members for concept in m.imported or ()}
        return imported.union(*(answer.link for answer in (*cards, *accepted)))

    assert old in offered()
    action = save_change(sample, ADA, preview_merge(sample, ADA, corpus, old, new).operation)
    assert {old, new} & offered() == {new}
    undo_action(sample, ADA, action)
    assert old in offered()


def test_a_merge_of_types_isn_t_restored_over_words_that_have_both_by_then(case):
    merged = rename(case, "Chemical", "Disease")
    case.undo(merged)
    first = next(m for m in case.mentions("1") if m.curated.type == "Disease")
    case.save("add", "1", type="Chemical", fragments=first.curated.fragments)
    with pytest.raises(CuralinkError, match="mention twice"):
        case.undo(merged, redo=True)


def test_a_screen_from_before_a_merge_doesn_t_bring_the_concept_back(case):
    action, unlinked = merge(case, "X:1", "X:2"), case.mention("2", "fever").id
    before = {"seen": action.id - 1, "client": "b"}
    assert "Merged X:1 into X:2" in case.refusal("accept", unlinked, "bo", link=["X:1"], **before)
    case.save("choose", unlinked, "bo", link=["X:6"], **before)
    case.save("choose", unlinked, "bo", link=["X:1"], seen=action.id, client="b")
    assert case.mention("2", "fever").label.link == ("X:1",)
