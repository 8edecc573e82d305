"""Schemathesis sends what the schema allows and what it forbids, and checks each answer."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.inputs import ADA
from workflows.corpora.corpora import get_corpus
from workflows.releases.freeze import freeze_release


@pytest.mark.slow
def test_the_server_keeps_to_its_schema(served, idle_worker, tmp_path):
    config = Path(__file__).with_name("schemathesis.toml")
    command = [sys.executable, "-m", "schemathesis.cli", "--config-file", config, "--no-color"]
    command += ["run", f"{served.url}/openapi.json", "-H", f"Authorization: Bearer {served.token}"]
    command += ["--checks", "all", "--request-timeout", "200"]
    command += os.environ.get("CURALINK_SCHEMATHESIS", "").split()
    freeze_release(served.workspace, ADA, get_corpus(served.workspace, "sample"), "first")
    with idle_worker(served.workspace):
        ran = subprocess.run(
            command,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"no_proxy": "127.0.0.1"},
        )
    print(ran.stdout)
    assert ran.returncode == 0, ran.stderr
    routes = sum(map(len, served.client.get("/openapi.json").json()["paths"].values()))
    assert re.search(rf"Tested: {routes}\b", ran.stdout)
