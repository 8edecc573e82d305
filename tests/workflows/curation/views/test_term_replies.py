"""The Synonyms screen, as the browser sees it."""

import json

import pytest
from pydantic import ValidationError

from core.curation.teams import AssignmentMode, Person, TeamRole
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.curation.views import paging
from workflows.teams.assign import assign

SEIZURES, HEARING_LOSS = "MESH:D012640", "MESH:D034381"
TERMS = {"convulsive seizure", "loss of the hearing", "zzyzx"}
BO = Person("bo", TeamRole.CURATOR)


@pytest.fixture
def term_list(sample, cli, file):
    cli("synonyms", "queue", file("terms.txt", "\n".join(TERMS)), "--vocab", "sample-diseases")


@pytest.fixture
def judge(sample, operation):
    def build(verdict, concept, **fields):
        subject = {
            "vocabulary": "sample-diseases",
            "term": "convulsive seizure",
            "concept": concept,
        }
        return operation(sample, verdict, None, kind="judge", **subject, **fields)

    return build


def listed(reply):
    return [row["term"] for row in reply["list"]["items"]]


def key_of(reply, term):
    return next(row["key"] for row in reply["list"]["items"] if row["term"] == term)


@pytest.mark.usefixtures("term_list")
def test_the_first_view_has_the_term_list_with_ranked_candidates(synonyms):
    reply = synonyms({"queue": None, "lookup": None})
    assert (reply["mode"], reply["curator"], set(listed(reply))) == ("synonyms", "ada", TERMS)
    assert reply["list"]["counts"] == {"open": 3, "done": 0}
    term = next(term for term in reply["terms"] if term["term"] == "convulsive seizure")
    assert term["candidates"][0]["concept"] == SEIZURES
    assert reply["concepts"][SEIZURES]["name"] == "Seizures"
    unsent = synonyms(have=[term["key"]])["terms"]
    assert {term["term"] for term in unsent} == TERMS - {"convulsive seizure"}


@pytest.mark.usefixtures("term_list")
def test_a_link_names_a_queue_and_a_term_and_an_unknown_queue_is_the_first(synonyms):
    first = synonyms()["list"]["queue"]
    for linked, opened in (("judged", "judged"), (str(first), first), ("999", first)):
        assert synonyms({"queue": linked})["list"]["queue"] == opened
    assert synonyms({"lookup": "weak heart"})["lookedUp"]["term"] == "weak heart"
    too_long = synonyms({"lookup": "x" * 10_000})
    assert too_long["lookedUp"] is None
    assert too_long["problem"]


@pytest.mark.usefixtures("term_list")
def test_the_list_comes_in_pages(synonyms, monkeypatch):
    terms = listed(synonyms())
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    assert [listed(synonyms({"page": page})) for page in (0, 1, 9)] == [
        terms[:2],
        terms[2:],
        terms[2:],
    ]


@pytest.mark.usefixtures("term_list")
def test_a_verdict_is_stored_once_and_moves_its_term_to_done(sample, synonyms, judge, operation):
    verdict = judge("same", SEIZURES)
    for _ in range(2):
        reply = synonyms({"filter": "done"}, operations=[verdict])
        assert reply["receipt"]["acknowledged"] == {"test": verdict["seq"]}
        (stored,) = reply["verdicts"][key_of(reply, "convulsive seizure")]
        assert (stored["relation"], stored["concept"]) == ("same", SEIZURES)
    assert reply["undoable"] == stored
    assert reply["list"]["counts"] == {"open": 2, "done": 1}
    assert "convulsive seizure" in reply["concepts"][SEIZURES]["synonyms"]
    assert listed(synonyms({"queue": "judged"})) == ["convulsive seizure"]
    assert synonyms(person=BO)["undoable"] is None
    undo = operation(sample, "undo", {"action": stored["action"]})
    assert set(listed(synonyms(operations=[undo]))) == TERMS


@pytest.mark.usefixtures("term_list")
def test_not_the_same_leaves_a_term_open(synonyms, judge):
    reply = synonyms(operations=[judge("different", SEIZURES)])
    (stored,) = reply["verdicts"][key_of(reply, "convulsive seizure")]
    assert (stored["relation"], reply["list"]["counts"]["open"]) == ("different", 3)


def test_a_conflict_lists_the_unseen_verdicts_and_is_settled_by_having_seen_them(synonyms, judge):
    synonyms(person=BO, operations=[judge("same", HEARING_LOSS, client="bo")])
    (refusal,) = synonyms(operations=[judge("same", SEIZURES)])["receipt"]["refused"]
    (unseen,) = refusal["conflict"]["verdicts"]
    assert (unseen["curator"], unseen["concept"]) == ("bo", HEARING_LOSS)
    reply = synonyms(operations=[judge("same", SEIZURES, seenVerdicts=[unseen["action"]])])
    assert (reply["receipt"]["refused"], reply["undoable"]["concept"]) == ([], SEIZURES)


def test_search_and_suggestions_name_the_term_that_they_are_for(synonyms, wait_until):
    search = synonyms(search={"text": "hearing loss", "mention": "k"})["search"]
    assert (search["mention"], search["hits"][0]["link"]) == ("k", [HEARING_LOSS])

    def suggestions():
        return synonyms(suggest={"key": "k", "term": "convulsive seizure"})["suggestions"]

    wait_until(lambda: not suggestions()["opening"])
    ready = suggestions()
    assert (ready["key"], ready["candidates"][0]["concept"]) == ("k", SEIZURES)


def test_a_blind_annotator_sees_no_links_of_their_document_among_the_mentions(
    sample, synonyms, mention, save
):
    save(sample, "choose", mention, link=[SEIZURES])
    assert '"S21"' in json.dumps(synonyms({"queue": "mentions"}, BO))
    corpus = get_corpus(sample, "sample")
    assign(sample, ADA, corpus, ["bo", "cy"], AssignmentMode.BLIND, names=["S21"])
    assert '"S21"' not in json.dumps(synonyms({"queue": "mentions"}, BO))


def test_bad_requests_save_nothing(synonyms, judge):
    with pytest.raises(ValidationError):
        synonyms({"filter": "all"}, operations=[judge("same", SEIZURES)])
    bad = [judge("similar", SEIZURES), judge("same", None), judge("new", None) | {"term": " "}]
    reply = synonyms({"queue": "judged"}, operations=bad)
    assert (len(reply["receipt"]["refused"]), listed(reply)) == (3, [])
