"""Reading documents, and deciding on them once."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.api import answered_writes
from tests.support.engines import on_each_engine
from tests.support.inputs import ADA
from workflows.api.lookups import Page
from workflows.corpora.corpora import get_corpus
from workflows.corpora.import_corpus import import_corpus
from workflows.curation.history import history
from workflows.curation.outbox import receive
from workflows.teams.policy import operator

DECISIONS = "/corpora/c/decisions"


@pytest.fixture
def read(api, answer):
    return lambda name="2", **query: answer(api.get(f"/corpora/c/documents/{name}", params=query))


def in_history(workspace):
    listed = history(workspace, get_corpus(workspace, "c"), ADA).actions
    return [(action.curator, action.summary) for action, _ in listed]


def test_a_decision_is_its_persons_in_history_and_can_be_undone(client_of, small, read, answer):
    bo, document = client_of("bo"), read(predictions=True)
    fever = document["mentions"][0]
    assert (fever["text"], fever["ids"], fever["names"]) == ("fever", ["X:2"], ["Rash"])
    assert fever["candidates"][0]["names"] == ["Fever"]
    decision = {"mention": fever["id"], "verdict": "choose", "ids": ["x:1"]}
    action = answer(bo.post(DECISIONS, json=decision), 201)["action"]
    assert in_history(small) == [("bo", "Chose Fever (X:1) for “fever”")]
    decided, repeat = read(predictions=True)["mentions"]
    assert (decided["ids"], decided["curator"], decided["action"]) == (["X:1"], "bo", action)
    assert (repeat["ids"], repeat["candidates"][0]["ids"]) == (None, ["X:1"])

    answer(bo.post(f"/actions/{action}/undo"))
    assert read()["mentions"][0]["ids"] == ["X:2"]
    (listed,) = answer(bo.get(DECISIONS))["decisions"]
    assert (listed["document"], listed["names"], listed["undone"]) == ("2", ["Fever"], True)
    assert listed["created_at"].endswith("Z")
    assert "undone already" in answer(bo.post(f"/actions/{action}/undo"), 400)["message"]
    answer(bo.post(f"/actions/{action}/restore"))
    assert read()["mentions"][0]["ids"] == ["X:1"]


def test_the_api_and_the_workbench_conflict_both_ways(api, small, read, answer, save, operation):
    document = read()
    mention = document["mentions"][0]["id"]
    save(small, "no_concept", mention, "bo", corpus="c")
    decision = {"mention": mention, "verdict": "choose", "ids": ["X:1"], "seen": document["seen"]}
    conflict = answer(api.post(DECISIONS, json=decision), 409)["conflict"]
    assert (conflict["curator"], conflict["ids"]) == ("bo", [])
    overruling = decision | {"seen": conflict["seen"]}
    answer(api.post(DECISIONS, json=overruling), 201)
    answer(api.post(DECISIONS, json=overruling | {"ids": ["X:3"]}), 201)
    stale = operation(small, "not_entity", mention, "c", seen=conflict["seen"])
    assert receive(small, operator("bo"), [stale]).refused[0].conflict.link == ("X:3",)


def test_a_decision_that_would_lose_part_of_its_request_is_refused(api, small, read, answer):
    mention = read()["mentions"][0]["id"]
    part = {"fragments": [[5, 8]], "ids": ["X:2"]}
    for fields in (
        {"verdict": "choose"},
        {"verdict": "choose", "ids": ["-1"]},
        {"verdict": "choose", "ids": ["X:1|X:2"]},
        {"verdict": "choose", "ids": ["X:\x001"]},
        {"verdict": "choose", "ids": ["X:1"], "note": "lost"},
        {"verdict": "choose", "ids": ["X:1"], "parts": [part]},
        {"verdict": "choose", "ids": ["X:2"], "parts": [part]},
        {"verdict": "no_concept", "ids": ["X:1"]},
        {"verdict": "unsure", "note": "a\x00"},
        {"verdict": "split", "parts": [part, part | {"fragments": [[8, 99]]}]},
        {"verdict": "keep", "mention": 999},
        {"verdict": "choose", "ids": ["Fever"]},
        {"verdict": "keep", "model": 99},
        {"verdict": "keep", "seen": 2_000_000},
    ):
        answer(api.post(DECISIONS, json={"mention": mention} | fields), 400)
    assert in_history(small) == []


def test_a_misspelt_parameter_is_refused_and_an_unknown_id_needs_asking(api, small, read, answer):
    misspelt = api.post("/corpora/new/import?filename=n.txt&spilt=test", content=b"Fever.")
    assert "no parameter 'spilt'; choose from filename" in answer(misspelt, 422)["message"]
    assert answer(api.get("/jobs"))["jobs"] == []
    decision = {"mention": read()["mentions"][0]["id"], "verdict": "choose", "ids": ["NEW:1"]}
    answer(api.post(DECISIONS, json=decision | {"unknown_ids": True}), 201)
    assert read()["mentions"][0]["ids"] == ["NEW:1"]


def test_edits_count_code_points_under_names_with_slashes(api, small, answer, corpus_file):
    file = corpus_file({"10.1/a%2F b": "𝛽😀 renal and hepatic failure"}, "doi.json")
    import_corpus(small, ADA, [(file, None)], "a/import")
    corpus = "/corpora/a%2Fimport"
    document = f"{corpus}/documents/10.1%2Fa%252F%20b"
    added = {"type": "Chemical", "fragments": [[3, 8]]}
    mention = answer(api.post(f"{document}/mentions", json=added), 201)["mention"]
    changed = {"type": "Disease", "fragments": [[3, 28]]}
    answer(api.patch(f"{corpus}/mentions/{mention}", json=changed))
    parts = [
        {"fragments": [[3, 8], [21, 28]], "ids": ["X:3"]},
        {"fragments": [[13, 28]], "ids": ["X:4"]},
    ]
    split = {"mention": mention, "verdict": "split", "parts": parts}
    answer(api.post(f"{corpus}/decisions", json=split), 201)
    (stored,) = answer(api.get(document))["mentions"]
    assert (stored["text"], stored["type"]) == ("renal and hepatic failure", "Disease")
    assert [part["text"] for part in stored["parts"]] == ["renal failure", "hepatic failure"]
    answer(api.post(f"{document}/done"))
    assert answer(api.get(f"{corpus}/documents"))["documents"][0]["status"] == "done"
    answer(api.post(f"{document}/reopen"))
    kinds = [action["kind"] for action in answer(api.get(f"{corpus}/history"))["actions"]]
    assert kinds == ["reopen", "done", "decide", "edit", "edit"]


def test_pages_skip_and_repeat_nothing_while_their_lists_grow(api, read, answer):
    mention = read()["mentions"][0]["id"]

    def decide():
        return answer(api.post(DECISIONS, json={"mention": mention, "verdict": "unsure"}), 201)

    def paged(path, key, field):
        listed, cursor = [], 0
        while cursor is not None:
            page = answer(api.get(path, params={"cursor": cursor, "limit": 2}))
            listed, cursor = listed + [item[field] for item in page[key]], page["next"]
            made.append(decide()["action"])
        return listed

    made = [decide()["action"] for _ in range(5)]
    assert paged("/corpora/c/history", "actions", "id") == made[4::-1]
    assert paged(DECISIONS, "decisions", "action") == made[:-1]
    assert paged("/corpora/c/documents", "documents", "id") == ["1", "2", "3"]
    assert paged("/corpora", "corpora", "name") == ["c"]


@given(st.sets(st.integers(1, 40)), st.integers(1, 9))
def test_cursors_cover_a_list_exactly(ids, limit):
    listed, cursor = [], 0
    while cursor is not None:
        page = Page.of((key for key in sorted(ids) if key > cursor), limit, int)
        assert len(page.items) == limit or page.next is None
        assert page.items or not ids
        listed, cursor = listed + page.items, page.next
    assert listed == sorted(ids)


@on_each_engine
def test_a_key_makes_a_write_act_once(api, client_of, small, read, answer):
    decision = {"mention": read()["mentions"][0]["id"], "verdict": "unsure"}

    def send(client=api, path=DECISIONS, key="one", body=decision):
        return client.post(path, json=body, headers={"Idempotency-Key": key})

    answer(send(body=decision | {"mention": 999}), 400)
    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(lambda _: send(), range(6)))
    (first,) = {response.text for response in responses}
    assert {response.status_code for response in responses} == {201}
    assert sum("idempotent-replayed" in response.headers for response in responses) == 5
    assert send(client_of("ada")).text == first
    assert answer(send(body=decision | {"note": "other"}), 409)["error"] == "reused_key"
    undo = f"/actions/{responses[0].json()['action']}/undo"
    answer(send(path=undo, body=None), 409)
    assert answer(send(path=undo, key="two")) == answer(send(path=undo, key="two"))
    assert len(in_history(small)) == 2
    assert send(client_of("bo"), body=decision | {"seen": 99}).text != first


def test_a_write_whose_key_cant_be_stored_is_not_saved(api, small, read, answer, monkeypatch):
    decision = {"mention": read()["mentions"][0]["id"], "verdict": "unsure"}
    monkeypatch.setattr(answered_writes, "add", None)
    answer(api.post(DECISIONS, json=decision, headers={"Idempotency-Key": "one"}), 500)
    assert in_history(small) == []
