import hashlib

from core.progress import silent
from workflows.jobs.queue import open_jobs
from workflows.releases.jobs import FreezeReleaseJob

RELEASES = "/corpora/c/releases"
RELEASE = f"{RELEASES}/2025%2F1"


def test_a_release_from_freezing_to_deletion(api, small, answer, idle_worker, cli):
    new = {"name": "2025/1", "predictions": True}
    with idle_worker(small):
        job = answer(api.post(RELEASES, json=new), 202)["job"]
        assert answer(api.post(RELEASES, json=new), 202)["job"] == job
        FreezeReleaseJob.from_arguments(open_jobs(small)[0].arguments).run(small, silent)
    assert "already" in answer(api.post(RELEASES, json=new), 400)["message"]
    (release,) = answer(api.get(RELEASES))["releases"]
    assert [release] == cli("release", "list", "c", "--json").json
    for file in release["files"]:
        got = api.get(f"{RELEASE}/export", params={"format": file["format"]})
        assert hashlib.sha256(got.content).hexdigest() == file["sha256"]
        assert file["name"] in got.headers["content-disposition"]
    answer(api.get(f"{RELEASE}/export?split=test"), 400)
    answer(api.get(f"{RELEASES}/other/sheet"), 404)

    for mention in (1, 2):
        decision = {"mention": mention, "verdict": "no_concept", "seen": 0}
        answer(api.post("/corpora/c/decisions", json=decision), 201)
    page = answer(api.get(f"{RELEASE}/changes?limit=1"))
    rest = answer(api.get(f"{RELEASE}/changes?cursor={page['next']}"))
    by_command = cli("release", "changes", "c", "2025/1", "--json").json
    assert by_command == {"counts": page["counts"], "changes": page["changes"] + rest["changes"]}
    assert api.get(f"{RELEASE}/changes/table").text.count("relinked") == 2
    days = answer(api.get("/corpora/c/progress?time_zone=Asia/Tokyo"))["days"]
    assert days == cli("progress", "c", "--time-zone", "Asia/Tokyo", "--json").json
    assert sum(day["individual"] for day in days) == 2

    answer(api.post(f"{RELEASE}/sample", json={"size": 2}), 201)
    page = answer(api.get(f"{RELEASE}/sample?limit=1"))
    (first,), (second,) = page["items"], answer(api.get(f"{RELEASE}/sample?cursor=1"))["items"]
    assert page["next"] == 1
    cli("release", "judge", "c", "2025/1", first["mention"], "right", "--curator", "bo")
    refused = cli("release", "judge", "c", "2025/1", first["mention"], "cant_tell", fails=True)
    assert "bo has changed this" in refused.err
    route, wrong = f"{RELEASE}/sample/{first['mention']}", {"verdict": "wrong_link"}
    assert answer(api.post(route, json=wrong), 409)["error"] == "conflict"
    seen = cli("release", "sample", "c", "2025/1", "--json").json["items"][0]["seen"]
    answer(api.post(route, json=wrong | {"seen": seen}), 201)
    answer(api.post(f"{RELEASE}/sample/{second['mention']}", json={"verdict": "right"}), 201)
    sheet = answer(api.get(f"{RELEASE}/sheet"))
    assert sheet == cli("release", "sheet", "c", "2025/1", "--json").json
    assert sheet["accuracy"]["estimate"]["value"] == 0.5

    once = {"Idempotency-Key": "delete"}
    deletion = answer(api.delete(RELEASE, headers=once))
    assert answer(api.delete(RELEASE, headers=once)) == deletion
    assert answer(api.get(RELEASES))["releases"] == []
    answer(api.post(f"/actions/{deletion['action']}/undo"))
    assert answer(api.get(RELEASES))["releases"] == [release]
