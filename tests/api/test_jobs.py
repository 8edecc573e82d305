"""Imports and other jobs."""

import pytest

from core.curation.teams import TeamRole
from db import jobs
from tests.support.inputs import ADA
from workflows.jobs.job_process import claim_and_run
from workflows.teams.access import set_role

TRAIN = {"kind": "train_linker", "corpora": ["c"]}


@pytest.fixture(autouse=True)
def queued(small, idle_worker):
    with idle_worker(small):
        yield


def test_an_import_acts_once_and_its_name_is_no_path(api, small, answer, corpus_file):
    content = corpus_file({"9": "A [rash|X:2]."}).read_bytes()

    def send(body):
        query, key = {"filename": "../../x.xml", "split": "dev"}, {"Idempotency-Key": "k"}
        return api.post("/corpora/new/import", params=query, content=body, headers=key)

    job = answer(send(content), 202)["job"]
    assert list(small.root.parent.rglob("*x.xml")) == list(small.uploads.glob("*/0/*"))
    assert claim_and_run(small, job)
    assert answer(send(content), 202) == {"job": job}
    answer(send(content + b" "), 409)
    (listed,) = answer(api.get("/jobs"))["jobs"]
    assert (listed["state"], listed["id"]) == ("succeeded", job)
    (document,) = answer(api.get("/corpora/new/documents"))["documents"]
    assert (document["id"], document["split"], document["mentions"]) == ("9", "dev", 1)


def test_a_vocabulary_is_imported_and_searched(api, small, answer):
    query, table = {"filename": "g.tsv", "type": "Gene"}, "id\tname\nG:1\tInsulin\n"
    job = answer(api.post("/vocabularies/genes/import", params=query, content=table), 202)["job"]
    assert claim_and_run(small, job)
    listed = answer(api.get("/vocabularies"))["vocabularies"]
    assert {"name": "genes", "types": ["Gene"], "concepts": 1} in listed
    for path, words, name in (
        ("vocabularies/genes", "insuln", "Insulin"),
        ("corpora/c", "x:2", "Rash"),
    ):
        assert (
            answer(api.get(f"/{path}/search", params={"q": words}))["concepts"][0]["name"] == name
        )


def test_a_failed_job_gives_its_cause_without_the_servers_paths(api, small, answer):
    path = "/corpora/new/import?filename=a.xml"
    assert "empty" in answer(api.post(path), 400)["message"]
    assert "--data-binary" in answer(api.post(path, files={"file": b"<a/>"}), 400)["message"]
    job = answer(api.post(path, content="<collection><document>"), 202)["job"]
    small.database.apply(jobs.claim, job, "host", 1)
    small.database.apply(jobs.finish, job, jobs.JobState.FAILED, f"See {small.logs}/job.log.")
    failed = api.get(f"/jobs/{job}")
    assert answer(failed)["step"] == "See <workspace>/logs/job.log."
    assert str(small.root) not in failed.text


def test_a_job_is_started_once_and_cancelled(api, answer):
    job = answer(api.post("/jobs", json=TRAIN, headers={"Idempotency-Key": "start"}), 202)
    cancel = f"/jobs/{job['job']}/cancel"
    for _ in range(2):
        answer(api.post(cancel, headers={"Idempotency-Key": "stop"}), 202)
    assert "ended already" in answer(api.post(cancel), 400)["message"]
    assert answer(api.post("/jobs", json=TRAIN, headers={"Idempotency-Key": "start"}), 202) == job
    for kind in ("predict", "detect"):
        answer(api.post("/jobs", json={"kind": kind, "corpus": "c"}), 202)
    first = answer(api.get("/jobs", params={"limit": 2}))
    last = answer(api.get("/jobs", params={"cursor": first["next"]}))
    listed = [(job["kind"], job["state"]) for job in first["jobs"] + last["jobs"]]
    assert listed == [("detect", "queued"), ("predict", "queued"), ("train_linker", "cancelled")]


def test_no_job_takes_a_path_or_an_address(api, answer):
    for body in (
        TRAIN | {"transformer": {"name": "encoder"}},
        {"kind": "download", "source": "mesh"},
        {"kind": "import_corpus", "name": "c", "upload": "..", "files": ["curalink.sqlite"]},
    ):
        answer(api.post("/jobs", json=body), 422)
    assert answer(api.get("/jobs"))["jobs"] == []


def test_a_curator_only_watches(api, client_of, small, answer):
    set_role(small, ADA, "bo", TeamRole.CURATOR)
    bo, job = client_of("bo"), answer(api.post("/jobs", json=TRAIN), 202)["job"]
    answer(bo.post("/jobs", json=TRAIN), 403)
    answer(bo.post(f"/jobs/{job}/cancel"), 403)
    answer(bo.post("/corpora/c/import?filename=a.txt", content="Text"), 403)
    watched = [answer(client.get(f"/jobs/{job}")) for client in (api, bo)]
    assert [(job["state"], job["step"]) for job in watched] == [
        ("queued", "Waiting to start"),
        ("queued", ""),
    ]
