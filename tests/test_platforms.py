"""What macOS and Windows need, as far as Linux can stand in for them."""

import errno
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from core import drafts, openmp
from core.errors import CuralinkError
from core.linking.index import dense_index
from core.linking.index.name_index import NameIndex
from core.linking.index.ngram_encoder import SPELLING_ALONE, NgramEncoder
from tests.support.inputs import ADA, ROOT, SAMPLE, invented_concepts
from workflows.jobs import end_group
from workflows.maintenance import in_use
from workflows.maintenance.prune import PruneCategory, prune
from workflows.models.models import get_model, list_models
from workflows.vocabularies.index_folders import is_intact
from workflows.vocabularies.vocabularies import get_vocabulary, open_index
from workflows.workspace import processes
from workflows.workspace.own_files import remove_own_folders

AS_ON_A_MAC = """
import os, pathlib, sys, types
from core import openmp
openmp.sys = types.SimpleNamespace(platform="darwin")

def settings():
    return [os.environ.pop(name, None) for name in ("OMP_NUM_THREADS", "KMP_DUPLICATE_LIB_OK")]

from cli import main
main.run = lambda _: 0
for entry in ("curalink/__main__.py", "app.py"):
    settings()
    try:
        exec(compile(pathlib.Path(entry).read_bytes(), entry, "exec"), {"__name__": "__main__"})
    except SystemExit:
        pass
    assert not {"torch", "faiss", "lightgbm", "fastapi"} & set(sys.modules)
    print(*settings())
"""


@pytest.fixture
def pretend(monkeypatch):
    """A function that makes one module believe that it runs on another system."""

    def patch(module, platform):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))

    return patch


@pytest.mark.slow
def test_on_a_mac_commands_and_the_app_limit_openmp_before_anything_loads_it():
    printed = subprocess.check_output([sys.executable, "-c", AS_ON_A_MAC], cwd=ROOT, text=True)
    assert printed.splitlines() == ["1 TRUE", "1 TRUE"]


@pytest.mark.parametrize(
    ("platform", "chosen", "expected"),
    [("darwin", None, "1"), ("darwin", "4", "4"), ("linux", None, None), ("win32", None, None)],
)
def test_children_get_one_thread_only_on_a_mac_whose_user_chose_none(
    workspace, pretend, monkeypatch, platform, chosen, expected
):
    monkeypatch.setattr(os, "environ", {"OMP_NUM_THREADS": chosen} if chosen else {})
    pretend(openmp, platform)
    openmp.make_openmp_safe()
    assert workspace.environment().get("OMP_NUM_THREADS") == expected
    assert workspace.environment()["OMP_WAIT_POLICY"] == "PASSIVE"


@pytest.mark.parametrize("is_supported", [True, False])
def test_a_mac_flushes_its_drive_before_and_after_the_rename(
    tmp_path, pretend, monkeypatch, is_supported
):
    fcntl = pytest.importorskip("fcntl")
    target, flushes = tmp_path / "file", []

    def full_flush(_, command):
        if not is_supported:
            raise OSError(errno.ENOTSUP, "A network drive")
        flushes.append((command, target.exists()))

    pretend(drafts, "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_flush)
    monkeypatch.setattr(os, "fsync", lambda _: flushes.append(("plain", target.exists())))
    drafts.write_file(target, "new")
    kind = "full" if is_supported else "plain"
    assert flushes == [(kind, False), (kind, True)]


def test_windows_waits_for_a_reader_before_it_replaces_a_file(
    tmp_path, windows_files, pretend, monkeypatch
):
    target = tmp_path / "file"
    target.write_text("old")
    pretend(drafts, "win32")
    with target.open() as reader:
        with monkeypatch.context() as impatient:
            impatient.setattr(drafts, "_PATIENCE_SECONDS", 0)
            with pytest.raises(PermissionError):
                drafts.write_file(target, "lost")
        assert reader.read() == "old"
        monkeypatch.setattr(drafts.time, "sleep", lambda _: reader.close())
        drafts.write_file(target, "new")
    assert target.read_text() == "new"


def test_a_resumed_run_replaces_its_snapshot(tmp_path, windows_files):
    import torch

    from trainers.snapshots import load_snapshot, save_snapshot

    def start():
        network = torch.nn.Linear(2, 1)
        return network, torch.optim.AdamW(network.parameters())

    network, optimizer = start()
    network(torch.ones(2)).backward()
    optimizer.step()
    save_snapshot(tmp_path / "last", network, optimizer, {"steps": 1})
    resumed = start()
    assert load_snapshot(tmp_path / "last", *resumed) == {"steps": 1}
    assert resumed[1].state_dict()["state"][0]["step"] == 1
    save_snapshot(tmp_path / "last", *resumed, {"steps": 2})
    assert load_snapshot(tmp_path / "last", *start()) == {"steps": 2}


def test_an_unused_index_that_is_still_mapped_stays_whole(sample, windows_files):
    index = open_index(sample, get_vocabulary(sample, "sample-diseases"))
    remove_own_folders(sample.indexes, keep=set())
    assert list(sample.indexes.iterdir()) == [index.folder]
    assert is_intact(index.folder)


def test_an_index_is_mended_beside_its_mapped_files(sample, windows_files):
    index = open_index(sample, get_vocabulary(sample, "sample-diseases"))
    (index.folder / "checksums.txt").unlink()
    sample.caches.clear()
    assert is_intact(open_index(sample, get_vocabulary(sample, "sample-diseases")).folder)


def test_old_vectors_that_are_mapped_don_t_stop_a_new_encoder_s(
    tmp_path, windows_files, monkeypatch
):
    monkeypatch.setattr(dense_index, "_INDEXES_KEPT", 1)
    NameIndex.write(iter(invented_concepts(5)), tmp_path)
    names = NameIndex("v", tmp_path)
    old, new = (NgramEncoder.untrained(SPELLING_ALONE.idf * n, 8 * n) for n in (1, 2))
    _, mapped = dense_index.open_dense_index(names, old, dense_index.LINKING)
    _, vectors = dense_index.open_dense_index(names, new, dense_index.LINKING)
    assert (mapped.shape[1], vectors.shape[1]) == (8, 16)


def test_a_deleted_version_s_open_files_go_with_a_later_prune(sample, windows_files, cli):
    def pruned(category, **options):
        (report,) = prune(sample, ADA, [category], dry_run=False, **options)
        return bool(report.files), len(report.skipped)

    cli("model", "import", SAMPLE / "test.bioc.xml", "--corpus", "sample", "--name", "other")
    cli("model", "activate", 2, "--corpus", "sample")
    folder = sample.models / get_model(sample, 1).folder
    with (folder / "model.json").open():
        assert pruned(PruneCategory.MODELS, versions=[1]) == (False, 1)
        assert [model.id for model in list_models(sample)] == [2]
        assert pruned(PruneCategory.LEFTOVERS) == (False, 1)
    assert pruned(PruneCategory.LEFTOVERS) == (True, 0)
    assert not folder.exists()


def test_on_windows_a_worker_gets_its_own_console_and_a_job_ends_with_its_children(
    pretend, monkeypatch
):
    stand_in = SimpleNamespace(
        CREATE_NEW_PROCESS_GROUP=0x200,
        CREATE_NO_WINDOW=0x8000000,
        DEVNULL=None,
        Popen=lambda _, **options: options,
        call=lambda command, **_: commands.append(command),
    )
    commands = []
    for module in (processes, end_group):
        pretend(module, "win32")
        monkeypatch.setattr(module, "subprocess", stand_in)
    monkeypatch.delattr(os, "killpg", raising=False)
    assert processes.start_detached(["worker"]) == {"creationflags": 0x8000200}
    end_group.end_group(123)
    assert commands == [["taskkill", "/F", "/T", "/PID", "123"]]


def test_on_windows_a_server_without_visitors_stops_a_restore(workspace, pretend, monkeypatch):
    at_exit = []
    pretend(in_use, "win32")
    monkeypatch.setattr(in_use, "atexit", SimpleNamespace(register=at_exit.append))
    in_use.mark_as_served(workspace)
    with pytest.raises(CuralinkError, match="in use"), in_use.holding_all_locks(workspace.root):
        pass
    at_exit.pop()()
    with in_use.holding_all_locks(workspace.root):
        pass
