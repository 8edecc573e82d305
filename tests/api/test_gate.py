"""Tokens, hosts, limits and errors, which are the same for every route."""

import re

import pytest

from api import limits
from api.routes import corpora
from db.database import StorageError
from tests.support.inputs import ADA
from workflows.teams.tokens import list_tokens, revoke_token

JSON = {"Content-Type": "application/json"}


def test_every_route_and_the_schema_need_a_token(api, small, answer):
    paths = answer(api.get("/openapi.json"))["paths"]
    routes = [(m, re.sub(r"{\w+}", "1", path)) for path in paths for m in paths[path]]
    assert len(routes) > 20
    secret = api.headers.pop("Authorization")
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/nowhere")]:
        for headers in ({}, {"Authorization": f"{secret}x"}):
            refused = api.request(method, path, headers=headers)
            assert answer(refused, 401)["error"] == "unknown_token"
            assert refused.headers["www-authenticate"] == "Bearer"
    api.headers["Authorization"] = secret
    assert answer(api.get("/me")) == {"name": "ada", "role": "admin"}
    revoke_token(small, ADA, list_tokens(small, ADA)[0].id)
    answer(api.get("/me"), 401)


def test_every_write_takes_an_idempotency_key(application):
    for path, methods in application.openapi()["paths"].items():
        for method, route in methods.items():
            names = {parameter["name"] for parameter in route.get("parameters", ())}
            only_asks = route["tags"] == ["texts"] or path.endswith("/preview")
            writes = method != "get" and not only_asks
            assert ("Idempotency-Key" in names) == writes, path


def test_only_the_servers_own_host_names_are_answered(api):
    for host in ("localhost:8501", "LOCALHOST.", "[::1]:8501", "curalink.example.org"):
        assert api.get("/me", headers={"Host": host}).status_code == 200
    for host in ("localhost.example.com", "example.org", "[::2]", ""):
        assert api.get("/me", headers={"Host": host}).status_code == 403


def test_an_error_is_json_with_its_cause(api, answer):
    def post(route, content, headers=JSON):
        return api.post(f"/corpora/c/{route}", content=content, headers=headers)

    long_texts = {"texts": ["a" * (limits.TEXT_CHARACTERS // 2 + 1)] * 2}
    for response, status, cause, words in (
        (api.get("/docs"), 404, "not_found", "openapi.json"),
        (api.get("/corpora/d/documents"), 404, "not_found", "choose from c"),
        (api.get("/corpora/c/documents/%00"), 404, "not_found", "no document"),
        (api.get("/jobs/7"), 404, "not_found", "no job 7"),
        (api.delete("/corpora/c"), 405, "wrong_method", "DELETE"),
        (api.get("/corpora?limit=0"), 422, "invalid", "query.limit"),
        (api.get(f"/jobs/{2**64}"), 422, "invalid", "path.job"),
        (post("link", '{"texts": ['), 422, "invalid", "character 11"),
        (post("link", b'{"texts": ["\xff"]}'), 422, "invalid", "UTF-8"),
        (post("link", "[" * 100_000), 422, "invalid", "JSON"),
        (post("link", '{"text": ["a"]}'), 422, "invalid", "body.texts: Field required"),
        (post("annotate", r'{"texts": ["a", "\ud800"]}'), 422, "invalid", "body.texts.1"),
        (post("annotate", r'{"texts": [], "\ud800": 1}'), 422, "invalid", "body"),
        (post("link", '{"texts": []}', {"Content-Type": "text/plain"}), 415, "not_json", "header"),
        (post("link", " " * (limits.JSON_BYTES + 1)), 413, "too_large", "4 MB"),
        (api.post("/corpora/c/link", json={"texts": ["a"] * 1001}), 413, "too_large", "1000"),
        (api.post("/corpora/c/link", json={"texts": ["a" * 1001]}), 413, "too_large", "texts.0"),
        (api.post("/corpora/c/annotate", json=long_texts), 413, "too_large", "together"),
    ):
        error = answer(response, status)
        assert error["error"] == cause
        assert words in error["message"]
        assert response.headers["cache-control"] == "no-store"
    assert api.delete("/jobs").headers["allow"] == "GET, POST"


@pytest.mark.parametrize(("kind", "status"), [(KeyError, 500), (StorageError, 503)])
def test_a_fault_is_explained_in_the_log_alone(
    api, small, answer, monkeypatch, caplog, kind, status
):
    def fail(*_):
        raise kind(f"{small.root} is broken")

    monkeypatch.setattr(corpora, "corpus_statistics", fail)
    message = answer(api.get("/corpora/c"), status)["message"]
    assert "log" in message
    assert str(small.root) not in message
    assert f"{small.root} is broken" in caplog.text
