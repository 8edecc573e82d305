"""Redirects, retries, the cache, and servers that misbehave."""

import gzip
import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import pytest

from core.downloads import client
from core.drafts import draft_folder
from core.errors import CuralinkError
from tests.support import public_sites as public
from tests.support.public_sites import CAPTCHA, DISEASES, GOUT, Reply, ctd_file
from tools.testbed.ports import reserve_port
from workflows.vocabularies.vocabularies import get_vocabulary

OBO = b"format-version: 1.2\n\n[Term]\nid: DOID:1\nname: gout\n"


def test_redirects_are_followed_and_stay_on_the_mirror(download, mirror, workspace, serve_mirror):
    with serve_mirror() as elsewhere:
        mirror.first[public.DOID].append(Reply(b"", 302, {"Location": "/moved"}))
        mirror.first["moved"].append(Reply(b"", 301, {"Location": f"{elsewhere.url}/doid.obo"}))
        mirror.files[f"127.0.0.1:{elsewhere.server_port}/doid.obo"] = OBO
        download("disease-ontology")
    assert elsewhere.asked == []
    assert list(get_vocabulary(workspace, "disease-ontology").types) == ["Disease"]


def test_the_files_can_just_be_saved(cli, download, mirror, tmp_path):
    mirror.first[DISEASES].append(Reply(GOUT, headers={"Content-Encoding": "gzip"}))
    download("ctd-diseases", "--out", tmp_path / "new")
    assert (tmp_path / "new" / "CTD_diseases.tsv.gz").read_bytes() == GOUT
    assert (cli("vocab", "list", "--json").json, len(mirror.asked)) == ([], 1)


def test_the_cache_is_refreshed_only_when_asked_and_only_by_a_good_file(
    download, failure, mirror, workspace
):
    download("ctd-diseases")
    mirror.files[DISEASES] = ctd_file("Disease", ("Gout", "MESH:D000001"), ("Flu", "MESH:D000002"))
    mirror.first[DISEASES].append(CAPTCHA)
    assert "CAPTCHA" in failure("ctd-diseases", "--refresh")
    assert download("ctd-diseases")["from_cache"] == 1
    assert get_vocabulary(workspace, "ctd-diseases").concept_count == 1
    download("ctd-diseases", "--refresh")
    assert get_vocabulary(workspace, "ctd-diseases").concept_count == 2


def test_transient_faults_are_retried_after_ever_longer_waits(download, mirror, clock):
    mirror.first[DISEASES] += [
        Reply(GOUT, cut_at=20),
        Reply(b"", 503),
        Reply(b"", 429, {"Retry-After": "30"}),
        Reply(GOUT, cut_at=-4, announces_length=False),
    ]
    assert download("ctd-diseases")["vocabulary"] == "ctd-diseases"
    assert clock.waits == [1, 2, 30, 8]


def test_each_wait_is_reported_with_its_cause(mirror, tmp_path):
    mirror.first[DISEASES] += [Reply(b"", 503, {"Retry-After": "soon"}), Reply(GOUT, cut_at=20)]
    steps = []
    with closing(client.Client()) as http:
        content = http.fetch(
            f"https://{DISEASES}",
            tmp_path / "a",
            Path.read_bytes,
            lambda _, step: steps.append(step),
        )
    assert content == GOUT
    assert [step for step in steps if not step.startswith("Downloading")] == [
        "The answer of the mirror in CURALINK_MIRROR was HTTP 503; trying again in 1 s",
        "The reply of the mirror in CURALINK_MIRROR broke off; trying again in 2 s",
    ]


def test_retry_after_may_be_a_date(download, mirror, clock):
    until = format_datetime(datetime.now(UTC) + timedelta(seconds=280), usegmt=True)
    mirror.first[DISEASES].append(Reply(b"", 429, {"Retry-After": until}))
    download("ctd-diseases")
    assert 100 < clock.waits[0] <= 280


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "requests", "cause"),
    [
        (CAPTCHA, 1, "CAPTCHA"),
        (Reply(gzip.compress(CAPTCHA.body)), 1, "web page"),
        (Reply(b"Down for maintenance"), 5, "Down for maintenance"),
        (Reply(b""), 5, "isn't the file"),
        (Reply(GOUT, cut_at=20), 5, "broke off"),
        (Reply(GOUT, cut_at=20, announces_length=False), 5, "cut short"),
        (Reply(b"", 403), 1, "HTTP 403"),
        (Reply(b"", 413, {"Retry-After": "1"}), 1, "HTTP 413"),
        (Reply(b"", 429), 5, "HTTP 429"),
        (Reply(b"", 429, {"Retry-After": "3600"}), 1, "60 minutes"),
        (Reply(b"", 302, {"Location": f"/{DISEASES}"}), 31, "redirects"),
        (Reply(GOUT, headers={"Content-Length": 10**12}), 1, "over the limit"),
        (Reply(GOUT * 100, announces_length=False), 1, "over the limit"),
    ],
)
def test_a_lasting_fault_is_named_with_the_address_and_leaves_nothing(
    failure, mirror, folder, monkeypatch, reply, requests, cause, cached_files
):
    monkeypatch.setattr(client, "LARGEST_BYTES", 2000)
    mirror.first[DISEASES] += [reply] * 40
    message = failure("ctd-diseases")
    assert cause in message
    assert f"https://{DISEASES}" in message
    assert (len(mirror.asked), cached_files()) == (requests, [])


def test_a_silent_server_is_given_up(failure, mirror, monkeypatch):
    monkeypatch.setattr(client, "SILENT_SECONDS", 0.1)
    mirror.first[DISEASES] += [Reply(GOUT, cut_at=20, stalls=True), *[Reply(stalls=True)] * 3]
    assert "no answer" in failure("ctd-diseases")
    assert len(mirror.asked) == 4


def test_without_a_network_the_addresses_are_given_and_the_cache_serves(
    download, failure, monkeypatch, clock
):
    download("ctd-diseases")
    monkeypatch.setenv("CURALINK_MIRROR", f"http://127.0.0.1:{reserve_port()}")
    message = failure("ncbi-disease")
    assert "no connection" in message
    assert clock.waits == [1, 2]
    assert all(f"https://{public.NCBI.format(w)}" in message for w in ("train", "develop", "test"))
    assert f"https://{public.PUBTATOR}?pmids=1,2" in failure("articles", 1, 2)
    assert download("ctd-diseases", "--name", "again")["from_cache"] == 1


def test_what_a_killed_run_left_is_cleared(download, folder, cached_files):
    downloads = folder / "cache" / "downloads"
    downloads.mkdir(parents=True)
    with draft_folder(downloads) as drafts:
        (drafts / "CDR_Data.zip").write_bytes(b"PK")
        shutil.copytree(drafts.parent, f"{drafts.parent}-killed")
    download("ctd-diseases")
    assert cached_files() == ["CTD_diseases.tsv.gz"]


@pytest.mark.parametrize("address", ["127.0.0.1:8000", "http://127.0.0.1:port"])
def test_a_mirror_that_is_no_address_is_refused(monkeypatch, address):
    monkeypatch.setenv("CURALINK_MIRROR", address)
    with pytest.raises(CuralinkError, match="isn't a web address"):
        client.Client()
