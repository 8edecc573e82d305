"""Searching, and changing many mentions by a preview's plan."""

from core.curation.teams import TeamRole
from tests.support.inputs import ADA
from workflows.teams.access import set_role

SEARCH, CHANGES = "/corpora/c/hits", "/corpora/c/changes"


def test_hits_are_counted_and_paged(api, answer):
    first = answer(api.get(SEARCH, params={"words": "fever", "limit": 4}))
    assert (first["total"], first["documents"], first["next"]) == (5, 3, 4)
    assert first["statuses"] == {"imported": 2, "undecided": 1, "suggested": 2}
    hit = first["hits"][0]
    assert (hit["before"], hit["text"], hit["names"]) == ("High ", "fever", ["Fever"])
    last = answer(api.get(SEARCH, params={"words": "fever", "limit": 4, "cursor": 4}))
    assert (len(last["hits"]), last["next"]) == (1, None)
    assert answer(api.get(SEARCH, params={"concept": "Hepatic failure"}))["total"] == 1
    assert "no type named" in answer(api.get(SEARCH, params={"type": "Gene"}), 400)["message"]


def test_a_plan_acts_once_on_what_was_previewed(api, client_of, answer):
    search = {"words": "fever", "status": ["imported", "undecided"]}
    spared = answer(api.get(SEARCH, params=search))["hits"][0]["key"]
    asked = {"change": {"do": "relink", "ids": ["X:3"]}, "search": search, "without": [spared]}
    preview = answer(api.post(f"{CHANGES}/preview", json=asked))
    assert preview["summary"] == "Relink 2 mentions in 1 document to Renal failure (X:3)"
    once = {"json": preview["plan"], "headers": {"Idempotency-Key": "k"}}
    action = answer(api.post(CHANGES, **once), 201)
    assert answer(api.post(CHANGES, **once), 201) == action
    assert answer(client_of("bo").post(CHANGES, json=preview["plan"]), 409)["error"] == "conflict"
    assert answer(api.get(SEARCH, params={"status": "bulk"}))["total"] == 2
    answer(api.post(f"/actions/{action['action']}/undo"))
    assert answer(api.get(SEARCH, params={"status": "bulk"}))["total"] == 0
    unknown = asked | {"change": {"do": "relink", "ids": ["X:99"]}}
    assert "unknown_ids" in answer(api.post(f"{CHANGES}/preview", json=unknown), 400)["message"]


def test_only_an_admin_renames_a_type(api, client_of, small, answer):
    set_role(small, ADA, "bo", TeamRole.CURATOR)
    asked = {"change": {"do": "rename_type", "old": "Disease", "new": "Illness"}}
    plan = answer(api.post(f"{CHANGES}/preview", json=asked))["plan"]
    answer(client_of("bo").post(CHANGES, json=plan), 403)
    answer(api.post(CHANGES, json=plan), 201)
    assert answer(api.get(SEARCH, params={"type": "illness"}))["total"] == 7
