"""`curalink link` on a Dask cluster of this machine, on loopback."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support.inputs import SAMPLE

ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.mark.slow
def test_a_killed_worker_s_file_goes_to_the_other(
    require, cli, sample_pack, start, wait_until, stop_midway, write_copies, outputs, tmp_path
):
    require(find_spec("distributed"), "Dask isn't installed")
    inputs, out, found_by = tmp_path / "in", tmp_path / "out", tmp_path / "scheduler.json"
    for number in range(6):
        write_copies(inputs / f"{number}.xml", 24, first=24 * number)
    cluster = ("--scheduler-file", found_by)
    start("dask", "scheduler", *cluster, *ON_LOOPBACK, "--port", 0)
    options = (*ON_LOOPBACK, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path / "node")
    doomed, _ = (start("dask", "worker", *cluster, *options) for _ in range(2))
    wait_until(lambda: found_by.exists() and len(list(tmp_path.glob("node/*/worker-*/"))) == 2)
    command = ("link", inputs, "--model", sample_pack, "--json", "--out")
    client = start("curalink", *command, out, *cluster, stdout=subprocess.PIPE)
    stop_midway(doomed, out)
    doomed.kill()
    report = json.loads(client.stdout.read())
    assert (client.wait(), report) == (0, cli(*command, tmp_path / "plain").json)
    assert (len(outputs(out)), outputs(out)) == (6, outputs(tmp_path / "plain"))
    assert {path.name for path in (out / ".curalink").iterdir()} <= {"records", "lock"}
    address = json.loads(found_by.read_bytes())["address"]
    assert cli(*command, out, "--scheduler", address).json["skipped"] == 6
    assert not (tmp_path / "workspace").exists()


def test_a_missing_scheduler_or_extra_is_named(require, cli, sample_pack, tmp_path, monkeypatch):
    command = ("link", SAMPLE, "--model", sample_pack, "--out", tmp_path / "out")
    command += ("--scheduler-file", tmp_path / "scheduler.json")
    require(find_spec("distributed"), "Dask isn't installed")
    assert "start the scheduler first" in cli(*command, fails=True).err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install 'curalink[dask]'" in cli(*command, fails=True).err
