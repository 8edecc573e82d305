"""The API in the app's own server, with the process that runs its models."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict

import psutil
import pytest

from api import limits
from core.curation.teams import AssignmentMode
from tests.support.inputs import ADA, ROOT
from tools.testbed.app_server import serve_command
from workflows.annotation.annotator import Annotator
from workflows.corpora.corpora import get_corpus
from workflows.teams.assign import assign

pytestmark = pytest.mark.slow

ANNOTATE = "/corpora/sample/annotate"
TEXT = "😀\x00 𝛽 Lithium caused renal failure.\r\n\r\nThen a seizure."


def model_process(served):
    """Return the child that runs the models, and no other."""
    server = psutil.Process(served.server.process.pid)
    before = {child: child.io_counters().write_chars for child in server.children()}
    served.client.post(ANNOTATE, json={"texts": [""]})
    (child,) = (
        child
        for child in server.children()
        if child.cmdline()[-1:] == ["api.tasks"]
        and child.io_counters().write_chars != before.get(child)
    )
    return child


def test_the_answers_are_the_python_apis_with_offsets_in_code_points(served, answer):
    annotator = Annotator(served.workspace, ADA, get_corpus(served.workspace, "sample"))
    terms = ["renal and hepatic failure", "lithium"]
    for route, texts, key, field in (
        ("annotate", [TEXT, ""], "documents", "mentions"),
        ("link", terms, "results", "candidates"),
        ("suggest", terms, "results", "suggestions"),
    ):
        given = answer(served.client.post(f"/corpora/sample/{route}", json={"texts": texts}))[key]
        expected = [{field: list(map(asdict, found))} for found in getattr(annotator, route)(texts)]
        assert given == json.loads(json.dumps(expected))
    (document,) = answer(served.client.post(ANNOTATE, json={"texts": [TEXT]}))["documents"]
    found = [TEXT[mention["start"] : mention["end"]] for mention in document["mentions"]]
    assert {"Lithium", "renal failure"} <= set(found)
    refused = served.client.post("/corpora/sample/link", json={"texts": ["a"], "type": "Gene"})
    assert "Gene" in answer(refused, 400)["message"]


def test_a_decision_reaches_the_models_answers_at_once_unless_it_is_blind(served, answer):
    def linked(text):
        response = served.client.post("/corpora/sample/link", json={"texts": [text]})
        return answer(response)["results"][0]["candidates"][0]["ids"]

    corpus = get_corpus(served.workspace, "sample")
    assign(served.workspace, ADA, corpus, ["ada", "bo"], AssignmentMode.BLIND, names=["S05"])
    for name, is_shown in (("S05", False), ("S06", True)):
        mention = answer(served.client.get(f"/corpora/sample/documents/{name}"))["mentions"][0]
        before = linked(mention["text"])
        decision = {"mention": mention["id"], "verdict": "choose", "ids": ["X:777"]}
        decision["unknown_ids"] = True
        saved = answer(served.client.post("/corpora/sample/decisions", json=decision), 201)
        assert linked(mention["text"]) == (["X:777"] if is_shown else before)
        answer(served.client.post(f"/actions/{saved['action']}/undo"))
        assert linked(mention["text"]) == before


def test_the_manuals_examples_run(served, tmp_path, require):
    manual = (ROOT / "docs" / "http.md").read_text(encoding="utf-8")
    manual = manual.replace("http://127.0.0.1:8501", served.server.url)
    settings = os.environ | {"TOKEN": served.token, "no_proxy": "127.0.0.1"}
    (tmp_path / "new.txt").write_text("Lithium caused a tremor.")

    def run(command, language):
        blocks = re.findall(rf"```{language}\n(.*?)```", manual, re.DOTALL)
        program = "".join(block for block in blocks if not block.startswith("curalink"))
        return subprocess.check_output([*command, program], text=True, env=settings, cwd=tmp_path)

    printed = run([sys.executable, "-c"], "python")
    assert printed.splitlines() == re.findall(r"(?m)print\(.*  # (.*)", manual)
    assert "Lithium caused" in (tmp_path / "new.pubtator").read_text()
    require(shutil.which("curl"), "curl isn't installed")
    (shown,) = re.findall(r"```json\n(.*?)```", manual, re.DOTALL)
    any_confidence = {"parse_float": lambda _: 0.0}
    assert json.loads(run(["sh", "-c"], "sh"), **any_confidence) == json.loads(
        shown, **any_confidence
    )


@pytest.mark.parametrize(
    ("path", "header", "sent"),
    [
        (ANNOTATE, f"Content-Length: {limits.JSON_BYTES + 1}", b""),
        ("/corpora/c/import?filename=a", f"Content-Length: {limits.FILE_BYTES + 1}", b""),
        (ANNOTATE, "Transfer-Encoding: chunked", b"%x\r\n" % 2**30 + b" " * 4_100_000),
    ],
    ids=["declared", "file", "chunked"],
)
def test_a_large_body_is_refused_before_it_has_arrived(served, path, header, sent):
    head = f"POST /api/v1{path} HTTP/1.1\r\nHost: localhost\r\n{header}\r\n"
    head += f"Authorization: Bearer {served.token}\r\nContent-Type: application/json\r\n\r\n"
    with socket.create_connection(("127.0.0.1", served.server.port), 90) as connection:
        connection.sendall(head.encode() + sent)
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status, json.load(response)["error"]) == (413, "too_large")


def test_the_app_checks_the_host_and_names_reach_the_api(served, answer):
    answer(served.client.get("/me", headers={"Host": "elsewhere.example.org"}), 403)
    answer(served.client.get("/corpora/sample/documents/..%2F..%5C"), 404)
    assert "<html" in served.client.get(f"{served.server.url}/review").text


def test_the_queue_is_bounded_and_a_dead_model_process_is_replaced(served, answer):
    child = model_process(served)
    assert child.nice() > psutil.Process(served.server.process.pid).nice()
    child.suspend()
    count = limits.WAITING_REQUESTS + 2
    with ThreadPoolExecutor(count) as pool:
        sent = [pool.submit(served.client.post, ANNOTATE, json={"texts": []}) for _ in range(count)]
        try:
            ended = as_completed(sent)
            assert "waiting already" in answer(next(ended).result(), 503)["message"]
            answer(served.client.get("/corpora/sample/documents/S01"))
        finally:
            child.kill()
        assert "died" in answer(next(ended).result(), 503)["message"]
        assert {future.result().status_code for future in ended} == {200}


def test_the_model_process_ends_with_a_killed_server_and_keys_outlive_it(
    served, answer, wait_until, is_gone
):
    def mark_done():
        path, key = "/corpora/sample/documents/S09/done", {"Idempotency-Key": "before"}
        return served.client.post(path, headers=key)

    first, child = answer(mark_done()), model_process(served)
    served.server.kill()
    wait_until(lambda: is_gone(child))
    served.server.start(serve_command(served.workspace.root))
    again = mark_done()
    assert (answer(again), again.headers["idempotent-replayed"]) == (first, "true")
