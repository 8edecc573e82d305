"""A search finds what Review shows, whatever was decided and whoever asks."""

import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.corpus.offsets import Block, DocumentText
from core.curation.decisions import Decision, Verdict, Words
from core.curation.teams import AssignmentMode, Person, TeamRole
from core.errors import CuralinkError
from core.search.mention_table import MentionTable
from core.search.words import Wording, search_text
from db.corpora import concordance, documents, mentions
from db.curation import actions, assignments, decision_rows
from db.curation.actions import ActionKind, Actor
from tests.support.engines import on_each_engine
from tests.support.inputs import ADA
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.outbox import receive
from workflows.search import mention_index
from workflows.search.concepts import named_concept, searched_concept
from workflows.search.concordance import likeliest_concepts
from workflows.teams.assign import assign
from workflows.teams.policy import operator

BO, CY = (Person(name, TeamRole.CURATOR) for name in ("bo", "cy"))


@on_each_engine
def test_words_are_found_whole_in_any_case_and_where_nothing_is_marked(case):
    assert case.hits(words="FEVER") == [
        "1 fever imported",
        "2 Fever imported",
        "2 hay fever imported",
        "2 fever undecided",
        "raw fever suggested",
        "raw fever unmarked",
        "test fever imported",
    ]
    assert case.hits(words="hay  fever") == ["2 hay fever imported", "raw hay-fever unmarked"]
    assert "2 hay fever imported" not in case.hits(words="fever", whole=True)
    assert case.hits(words="fever", status="unmarked") == ["raw fever unmarked"]
    assert case.hits(words="raw") == case.hits(words="%") == []
    assert case.found(words="hay fever").summary == "2 hits in 2 documents: 1 imported, 1 unmarked."


@on_each_engine
def test_a_concept_is_found_by_alternate_ids_in_composites_and_with_descendants(case):
    fevers = ["1 fever imported", "2 Fever imported", "test fever imported"]
    assert case.hits(concept="X:1") == case.hits(concept="OLD:1") == fevers
    assert len(case.hits(concept="X:1", descendants=True)) == 4
    assert len(case.hits(concept="X:0", descendants=True)) == 6
    assert case.hits(concept="X:4") == ["1 renal and hepatic failure imported"]
    assert case.hits(concept="X:0", descendants=True, words="hay") == ["2 hay fever imported"]
    assert named_concept(case.workspace, case.corpus, "hay FEVER") == "X:5"
    with pytest.raises(CuralinkError, match=r"No concept is named 'fevr'.*Fever \(X:1\)"):
        named_concept(case.workspace, case.corpus, "fevr")


def test_decisions_are_found_by_curator_status_and_attribute(case):
    assert case.hits(concept="X:6") == []
    chosen = case.save("choose", case.mention("2", "rash").id, "bo", link=["X:6"])
    case.save("not_entity", case.mention("1", "fever").id, "bo")
    case.save("attribute", case.mention("2", "Fever").id, values={"negated": "true"})
    assert case.hits(concept="X:6") == case.hits(status="reviewed") == ["2 rash reviewed"]
    assert case.hits(curator="bo") == ["1 fever not_entity", "2 rash reviewed"]
    assert case.hits(words="fever")[0] == "1 fever not_entity"
    assert case.hits(words="high fever") == ["1 High fever unmarked"]
    assert case.hits(attribute="negated", type="Disease") == ["2 Fever imported"]
    case.save("undo", chosen, "bo")
    assert case.hits(concept="X:6") == []


def test_annotators_find_their_own_work_alone(case):
    case.save("choose", case.mention("2", "rash").id, link=["X:6"])
    assign(case.workspace, ADA, case.corpus, ["bo", "cy"], AssignmentMode.UNAIDED, names=["2"])
    case.save("choose", case.mention("2", "fever").id, "bo", link=["X:5"])
    case.save("add", "2", "bo", type="Sign", fragments=[[0, 4]])
    assert case.hits(BO, concept="X:5") == ["2 fever reviewed"]
    assert case.hits(ADA, concept="X:5") == ["2 hay fever imported"]
    assert case.hits(CY, concept="X:5") == case.hits(CY, concept="X:6") == []
    assert case.hits(CY, curator="bo") == case.hits(ADA, type="Sign") == []
    assert case.hits(CY, words="mild") == ["2 Mild unmarked"]
    (rash,) = case.shown(CY, words="rash")
    assert (rash.status, rash.marked.label.link, rash.curators) == ("undecided", None, ())


def test_words_are_placed_rightly_where_folding_or_gaps_shift_them(case, file):
    text = "9|t|Große ﬁbrosis\n9|a|Straße fever, fibrosis.\n9\t21\t26\tfever\tDisease\tX:1\n"
    import_corpus(case.workspace, ADA, [(file("odd.txt", text), None)], "c")
    assert case.hits(words="fibrosis") == ["9 ﬁbrosis unmarked", "9 fibrosis unmarked"]
    assert case.hits(words="fever")[-1] == "9 fever imported"
    assert case.hits(words="fibrosis strasse") == []


@given(
    st.lists(st.tuples(st.integers(0, 3), st.text("abB -.ß", max_size=12)), min_size=1, max_size=3),
    st.sampled_from(["a", "b a", "ab", "a-b", "ss", "a.", ".b"]),
)
def test_the_stored_text_has_the_places_that_the_document_has(passages, words):
    blocks, reached = [], 0
    for gap, passage in passages:
        blocks.append(Block(reached + gap, passage))
        reached = blocks[-1].end
    text, wording = DocumentText(tuple(blocks)), Wording.of(words)
    places = list(wording.in_text(text))
    assert wording.in_search_text("a b", search_text("a b", text)) in (None, places)
    for place in places:
        assert re.split(r"[ -]+", text.slice(*place).casefold()) == re.split("[ -]", words)


def _random_operation(chance, stored, done):
    mention, link = chance.choice(stored), [f"X:{chance.randint(1, 4)}"]
    start, end = mention.curated.start, mention.curated.end
    old, new = chance.sample(["Disease", "Sign", "Illness"], 2)
    some = [other.id for other in chance.sample(stored, 2)]
    changes = [
        {"do": "relink", "link": link, "replacing": ["X:3"]},
        {"do": "retype", "type": new},
        {"do": "remove"},
        {"do": "attribute", "values": {"negated": chance.choice(["true", None])}},
    ]
    whole = [
        {"do": "rename_type", "old": old, "new": new, "merges": chance.random() < 0.5},
        {"do": "merge_concepts", "old": "X:1", "new": "X:2"},
    ]
    return chance.choice(
        [
            {"kind": "decide", "verdict": "choose", "link": link, "everywhere": True},
            {"kind": "decide", "verdict": "choose", "link": link},
            {"kind": "decide", "verdict": chance.choice(["keep", "unsure", "not_entity"])},
            {"kind": "reshape", "type": new},
            {"kind": "reshape", "fragments": [[max(start - 2, 0), end]]},
            {"kind": "add", "item": chance.choice("12"), "type": new, "fragments": [[0, 4]]},
            *({"kind": "change", "change": change, "mentions": some} for change in changes),
            {"kind": "change", "change": whole[0]},
            {"kind": "change", "change": whole[1], "mentions": some[:1]},
            *[{"kind": "undo", "item": {"action": chance.randint(1, done + 1)}}] * 3,
        ]
    ), mention.id


def _listed(table):
    facets, links = list(table.facets.by_value), table.concepts()
    return [(*row[:4], facets[row[4]], set(links[row[5]])) for row in table.rows.tolist()]


@pytest.mark.parametrize("seed", range(2))
def test_one_mention_of_a_group_answers_for_the_others(case, seed):
    workspace, corpus, chance = case.workspace, case.corpus.id, random.Random(seed)
    for step in range(60):
        if step == 40:
            mode = (AssignmentMode.BLIND, AssignmentMode.UNAIDED)[seed % 2]
            assign(workspace, ADA, case.corpus, ["bo", "cy"], mode, names=["2"])
        stored = workspace.database.query(mentions.all_of_corpus, corpus)
        done = workspace.database.query(actions.last_id)
        fields, item = _random_operation(chance, stored, done)
        sent = {"workspace": workspace.id, "corpus": corpus, "client": "t", "seq": step}
        person = operator(chance.choice(["ada", "bo"]))
        assert not receive(workspace, person, [sent | {"item": item} | fields]).failure
        earlier = workspace.database.query(actions.by_id, chance.randint(1, done + 1))
        if earlier and earlier.undone:
            with suppress(CuralinkError):
                case.undo(earlier, redo=True)
        if step % 4 < 3:
            continue
        with workspace.database.read() as connection:
            viewer = assignments.viewer(connection, corpus, chance.choice(["ada", "bo"]))
            unaided = viewer.blind if seed % 2 else frozenset()
            ids = [entry.id for entry in documents.entries(connection, corpus)]
            derived = MentionTable(unaided)
            derived.update(mentions.all_of_documents(connection, ids, viewer))
            grouped = concordance.read_table(connection, corpus, viewer, unaided)
        assert _listed(grouped) == _listed(derived)


def test_the_next_start_goes_on_from_the_saved_table_unless_it_is_damaged(case, monkeypatch):
    monkeypatch.setattr(mention_index, "_MOST_UNSAVED", 3)
    case.save("attribute", case.mention("2", "rash").id, values={"negated": "true"})
    case.save("add", "2", type="Sign", fragments=[[0, 4], [12, 15]])
    assert case.hits(words="mild") == ["2 Mild hay undecided"]
    (saved,) = case.workspace.root.glob("cache/analysis/*/mentions-*")
    case.save("choose", case.mention("2", "rash").id, link=["X:6"])
    with monkeypatch.context() as patch:
        patch.delattr(concordance, "read_table")
        case.workspace.caches.clear()
        assert case.hits(concept="X:6", attribute="negated") == ["2 rash reviewed"]
        assert case.hits(words="fever", type="Sign") == []
    saved.write_bytes(saved.read_bytes()[:-40])
    case.workspace.caches.clear()
    assert case.hits(concept="X:6", attribute="negated") == ["2 rash reviewed"]


@on_each_engine
def test_a_mention_that_was_adjudicated_with_other_words_is_found_at_those(case):
    with case.workspace.database.write() as connection:
        action = actions.record(connection, Actor(ADA), case.corpus.id, ActionKind.ADJUDICATE, "")
        added = mentions.add(connection, action, 2, "Sign", Words(((0, 4),), "Mild", "mild"))
        later = Decision(Verdict.ADD, new_words=Words(((23, 28),), "later", "later"))
        decision_rows.add_decisions(connection, action, [(added, later, None)])
    assert case.hits(words="later") == ["2 later undecided"]


def test_mentions_with_no_concept_are_found_and_unlinked_ones_aren_t(case):
    case.save("no_concept", case.mention("2", "rash").id)
    case.save("not_entity", case.mention("2", "Fever").id)
    assert case.hits(concept=searched_concept(case.workspace, case.corpus, "-")) == [
        "2 rash reviewed"
    ]


def test_concepts_that_the_corpus_uses_are_offered_first(case, cli, file):
    def offered(text):
        return [o.id for o in likeliest_concepts(case.workspace, ADA, case.corpus, text) if o.name]

    first, second = offered("failure")[:2]
    cli("corpus", "merge-concepts", "c", first, "X:6", "--yes")
    assert offered("failure")[0] == second
    assert offered("fever")[0] == "X:1"
