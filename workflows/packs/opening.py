"""Opens a pack without the user's workspace.

It is unpacked once, into a private folder in the cache. That is a small workspace with one corpus,
so a pack links with the very code that a corpus does, and gives the same answers.
"""

import gc
import os
import shutil
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from core.drafts import draft_folder, publish
from core.errors import CuralinkError
from core.formats.packs import PackReader
from core.linking.index import name_index
from core.model_folders import checksums
from core.progress import Progress, silent
from db.corpora import corpora
from db.corpora.corpora import Corpus
from db.database import REVISION
from workflows.corpora.corpora import list_corpora
from workflows.models.models import list_models, open_model, version_of
from workflows.packs.additions import PACK_CURATOR
from workflows.packs.corpus_use import store_stand_in
from workflows.packs.importing import pack_digest, store_pack
from workflows.workspace.workspace import Workspace

CACHE_VARIABLE = "CURALINK_CACHE"
_PACKS_KEPT = 3
_USERS = "users"
_NAME = "the pack"
"""Of its corpus, in messages. Copies of a pack share a folder, whatever their names."""


def open_pack(
    path: Path, cache: Path | None = None, progress: Progress = silent
) -> tuple[Workspace, Corpus]:
    """Return the pack's own workspace, and the corpus there whose active model is the pack's."""
    pack = PackReader(path)
    chosen = cache or os.environ.get(CACHE_VARIABLE) or user_cache_path("curalink", False)
    shelf = Path(chosen).expanduser().resolve() / "packs"
    try:
        shelf.mkdir(0o700, parents=True, exist_ok=True)
        turn = FileLock(shelf / "opening.lock")
        turn.acquire()
    except OSError as problem:
        raise CuralinkError(
            f"A pack is unpacked in {shelf}, which can't be used ({problem.strerror}); name a "
            f"folder that you may write to in {CACHE_VARIABLE}."
        ) from problem
    try:
        digest = pack_digest(path)
        folder = shelf / f"{digest}-{REVISION}-{name_index.FORMAT}"
        workspace = _opened_if_whole(folder)
        if workspace is None:
            shutil.rmtree(folder, ignore_errors=True)
            _unpack(pack, digest, folder, progress)
            workspace = Workspace(folder, "")
        _mark_in_use(workspace)
        _delete_unused(shelf)
    finally:
        turn.release()
    (corpus,) = list_corpora(workspace)
    return workspace, corpus


def _opened_if_whole(folder: Path) -> Workspace | None:
    """A cache may be cleared in part, by the system or by hand."""
    if not (folder / _USERS).is_dir():
        return None
    with suppress(CuralinkError):
        workspace = Workspace(folder, "")
        with suppress(CuralinkError):
            for version in list_models(workspace):
                # Opening it checks its files, and the workspace keeps it open.
                with open_model(workspace, version) as opened:
                    if not (opened.folder / checksums.FILE).exists():
                        raise FileNotFoundError(checksums.FILE)
            if list_corpora(workspace):
                return workspace
        workspace.database.close()
    return None


def _unpack(pack: PackReader, digest: str, folder: Path, progress: Progress) -> None:
    with draft_folder(folder.parent, private=True) as draft:
        workspace = Workspace(draft, "")
        try:
            report = store_pack(workspace, pack, _NAME, digest, progress, as_it_was=True)
            with workspace.database.write() as connection:
                corpus = store_stand_in(connection, PACK_CURATOR, _NAME, pack.contents.corpus)
                names = [place.vocabulary.name for place in report.placed]
                corpora.set_vocabularies(connection, corpus, names or None)
                corpora.set_active_model(connection, corpus, version_of(report.linker))
        finally:
            # Windows can't rename a folder whose files are open or mapped.
            workspace.database.close()
            workspace.caches.clear()
            gc.collect()
        (draft / _USERS).mkdir()
        publish(draft, folder)


def _mark_in_use(workspace: Workspace) -> None:
    """Hold a lock for as long as the workspace lives, so that nobody deletes its files."""
    lock = FileLock(workspace.root / _USERS / f"{os.urandom(8).hex()}.lock", thread_local=False)
    lock.acquire()
    weakref.finalize(workspace, lock.release)
    workspace.root.touch()


def _delete_unused(shelf: Path) -> None:
    folders = [users.parent for users in shelf.glob(f"[0-9a-f]*/{_USERS}")]
    folders.sort(key=lambda folder: -folder.stat().st_mtime_ns)
    for position, folder in enumerate(folders):
        if not _is_in_use(folder) and position >= _PACKS_KEPT:
            shutil.rmtree(folder, ignore_errors=True)


def _is_in_use(folder: Path) -> bool:
    """Say whether a process has it open, and clear the marks of those that have ended."""
    in_use = False
    for mark in list((folder / _USERS).iterdir()):
        try:
            with FileLock(mark, timeout=0):
                pass
            mark.unlink(missing_ok=True)
        except Timeout:
            in_use = True
    return in_use
