"""No route shows an annotator what Review hides from them."""

import re

import pytest

from core.curation.teams import AssignmentMode, TeamRole
from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.teams.access import set_role
from workflows.teams.assign import assign

SECRET = "X:777"


@pytest.fixture
def team(small, client_of):
    """Document 1 is to be done by ada, an admin, and bo. cy is a curator who only looks on."""
    for name in ("bo", "cy"):
        set_role(small, ADA, name, TeamRole.CURATOR)

    def begin(mode):
        assign(small, ADA, get_corpus(small, "c"), ["ada", "bo"], mode, names=["1"])

    return begin, *map(client_of, ("ada", "bo", "cy"))


@pytest.mark.slow
def test_an_annotators_answer_is_in_no_answer_to_another(team, client_of, application, answer):
    begin, ada, bo, cy = team
    begin(AssignmentMode.BLIND)
    fever = answer(bo.get("/corpora/c/documents/1"))["mentions"][0]["id"]
    decision = {
        "mention": fever,
        "verdict": "choose",
        "ids": [SECRET],
        "everywhere": True,
        "unknown_ids": True,
    }
    action = answer(bo.post("/corpora/c/decisions", json=decision), 201)["action"]
    added = {"type": "Gene", "fragments": [[11, 14]]}
    gene = answer(bo.post("/corpora/c/documents/1/mentions", json=added), 201)["mention"]

    def everything_seen_by(client):
        query = {"predictions": True, "q": "fever"}
        asked = {
            re.sub(r"{\w+}", name, path.replace("{corpus}", "c")): {
                parameter["name"]: query[parameter["name"]]
                for parameter in routes["get"].get("parameters", ())
                if parameter["name"] in query
            }
            for path, routes in application.openapi()["paths"].items()
            if "get" in routes
            for name in "12"
        }
        responses = [client.get(path, params=taken) for path, taken in asked.items()]
        responses += [
            client.get("/corpora/c/export", params={"annotator": "bo", "format": "csv"}),
            client.post(f"/actions/{action}/restore"),
            client.patch(f"/corpora/c/mentions/{gene}", json={"type": "Gene"}),
        ]
        assert {response.status_code for response in responses} <= {200, 400, 403, 404}
        return "\n".join(response.text for response in responses)

    for other in (ada, cy):
        seen = everything_seen_by(other)
        assert "Renal failure" in seen
        assert not re.search(f'{SECRET}|“now”|"now"|Gene', seen)
        answer(other.post(f"/actions/{action}/undo"), 404)
    assert everything_seen_by(bo).count(SECRET) >= 4
    assert SECRET in client_of("an admin").get("/corpora/c/decisions").text
    answer(cy.post("/corpora/c/decisions", json=decision), 403)
    answer(ada.post("/corpora/c/decisions", json=decision | {"ids": ["X:2"]}), 201)


def test_what_was_decided_before_is_hidden_from_an_annotator(team, answer):
    begin, _, bo, cy = team
    fever = answer(cy.get("/corpora/c/documents/2"))["mentions"][0]["id"]
    decision = {
        "mention": fever,
        "verdict": "choose",
        "ids": [SECRET],
        "everywhere": True,
        "unknown_ids": True,
    }
    answer(cy.post("/corpora/c/decisions", json=decision), 201)
    begin(AssignmentMode.BLIND)
    for client, documents in ((cy, {"1", "2", "3"}), (bo, {"2", "3"})):
        listed = answer(client.get("/corpora/c/decisions"))["decisions"]
        assert {decision["document"] for decision in listed} == documents
    assert answer(bo.get("/corpora/c/documents/1"))["mentions"][0]["ids"] == ["X:1"]


def test_an_unaided_annotator_gets_no_link_by_any_route(team, answer):
    begin, _, bo, _ = team
    begin(AssignmentMode.UNAIDED)
    document = bo.get("/corpora/c/documents/1", params={"predictions": True})
    assert answer(document)["mentions"][0]["text"] == "fever"
    assert "X:" not in document.text
    for route in ("link", "annotate", "suggest"):
        answer(bo.post(f"/corpora/c/{route}", json={"texts": ["fever"]}), 403)
    answer(bo.get("/corpora/c/export"), 403)
    keep = {"mention": document.json()["mentions"][0]["id"], "verdict": "keep"}
    answer(bo.post("/corpora/c/decisions", json=keep), 400)
    answer(bo.post("/corpora/c/decisions", json=keep | {"verdict": "unsure"}), 201)
    for path in ("documents/1", "decisions", "history"):
        assert "X:" not in bo.get(f"/corpora/c/{path}").text
