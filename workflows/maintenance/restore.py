"""Restores a workspace from a backup."""

import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from os.path import lexists
from pathlib import Path

from filelock import FileLock

from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.backups import BackupReader, damaged_backup, from_newer_release
from core.progress import Progress, silent, stage
from core.text.plurals import counted
from core.text.sizes import in_units
from db import care
from db.api import tokens
from db.copy import copy_database, is_blank
from db.database import REVISION, Database, StorageError, renew_workspace_id, workspace_id
from db.postgresql.address import Address
from workflows.maintenance.backup import FOLDERS, SIGN_IN
from workflows.maintenance.in_use import holding_all_locks, refuse_if_open
from workflows.maintenance.restore_journal import STAGING, Journal, commit, recover
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace import database_link
from workflows.workspace.database_link import LINK_FILE, PASSWORD_FILE, SQLITE_FILE, DatabaseLink

_SQLITE = (SQLITE_FILE, f"{SQLITE_FILE}-wal", f"{SQLITE_FILE}-shm")
_LINK = (PASSWORD_FILE, LINK_FILE)
_SNAPSHOT = f"{STAGING}/snapshot"
_FILES = (SIGN_IN, *FOLDERS)
# These are named by database ids, which mean other things after a restore.
_OUTDATED = ("logs", "uploads", "cache/analysis")


@dataclass(frozen=True, slots=True)
class _SqliteTarget:
    root: Path

    def has_data(self) -> bool:
        return _folder_has_data(self.root)

    def swap_in(self, aside: str, progress: Progress) -> None:
        """Move the present data into the folder `aside`, and the staged data into its place."""
        # Every process takes this lock to open the database, so none gets in meanwhile.
        with FileLock((self.root / SQLITE_FILE).with_suffix(".lock")):
            refuse_if_open(self.root, None)
            renames = [
                (_SNAPSHOT, aside),
                *_renames(self.root, (*_SQLITE, *_FILES, *_OUTDATED), ".", aside),
                *_renames(self.root, (*_FILES, SQLITE_FILE), STAGING, "."),
            ]
            (self.root / _SNAPSHOT).mkdir(mode=0o700)
            Journal(renames).apply(self.root)


@dataclass(frozen=True, slots=True)
class _ServerTarget:
    root: Path
    address: Address
    server: Database
    is_filled: bool

    def has_data(self) -> bool:
        return self.is_filled or _folder_has_data(self.root)

    def swap_in(self, aside: str, progress: Progress) -> None:
        """Move the files as for SQLite. Then the server's data changes, in one transaction."""
        root, staged = self.root, self.root / STAGING
        leaving = (*_FILES, *_OUTDATED, *(() if self.is_filled else _SQLITE))
        # With a link, the folder aside would open the server, and not its snapshot.
        former_link = f"{STAGING}/former" if self.is_filled else aside
        with self.server.backend.opening(), closing(Database(staged / SQLITE_FILE)) as restored:
            refuse_if_open(root, self.server, own_locks=1)
            (root / _SNAPSHOT).mkdir(mode=0o700)
            if self.is_filled:
                snapshot = root / _SNAPSHOT / SQLITE_FILE
                care.write_snapshot(self.server, snapshot, stage(progress, 0, 0.5))
            with restored.read() as connection:
                link = DatabaseLink(self.address.url, workspace_id(connection))
            database_link.store_password(staged, self.address)
            link.write(staged / LINK_FILE)
            renames = [
                (_SNAPSHOT, aside),
                *_renames(root, leaving, ".", aside),
                *_renames(root, _LINK, ".", former_link),
                *_renames(root, (*_FILES, *_LINK), STAGING, "."),
            ]
            Journal(renames, link.workspace_id, self.is_filled).apply(root)
            copying = stage(progress, 0.5, 1)
            copy_database(restored.backend, self.server.backend, copying, replace=True)


@contextmanager
def _lock_target(root: Path, given: Address | None) -> Iterator[_SqliteTarget | _ServerTarget]:
    """Lock the workspace and yield its database: the given server, else its own, else SQLite."""
    with holding_all_locks(root):
        refuse_if_open(root, None)
        recover(root, given)
        link, backups = DatabaseLink.read(root / LINK_FILE), root / "backups"
        linked = link and database_link.server_address(root, link, None)
        address = linked if linked and given in (None, Address(linked.url)) else given
        if address is None:
            yield _SqliteTarget(root)
            return
        if linked and linked.url != address.url:
            # A server that is gone is a good reason to restore into another.
            with suppress(StorageError), closing(Database(linked, backups=backups)) as former:
                refuse_if_open(root, former)
        with closing(Database(address, backups=backups)) as server:
            with server.read() as connection:
                is_filled, server_id = not is_blank(connection), workspace_id(connection)
            if is_filled and not (link and link.workspace_id == server_id):
                raise CuralinkError(
                    f"{server.name} holds the workspace of another folder than {root}; restore "
                    "into an empty database, or give that folder with --workspace."
                )
            refuse_if_open(root, server)
            yield _ServerTarget(root, address, server, is_filled)


def _folder_has_data(root: Path) -> bool:
    if (root / SIGN_IN).exists() or any(any((root / folder).glob("*")) for folder in FOLDERS):
        return True
    if not (root / SQLITE_FILE).exists():
        return False
    if care.revision_in(root / SQLITE_FILE) != REVISION:
        # Opening it would migrate it, or fail.
        return True
    try:
        with closing(Database(root / SQLITE_FILE)) as database, database.read() as connection:
            return not is_blank(connection)
    except CuralinkError:
        return True


def _renames(root: Path, names: Sequence[str], source: str, target: str) -> list[tuple[str, str]]:
    present = (name for name in names if lexists(root / source / name))
    return [(f"{source}/{name}", f"{target}/{name}") for name in present]


@dataclass(frozen=True, slots=True)
class RestoreReport:
    workspace: Path
    created_at: str
    replaced: Path | None
    """The folder with what the workspace held before."""
    revoked_tokens: int

    @property
    def summary(self) -> str:
        restored = f"{self.workspace} is now as it was at {self.created_at}."
        if self.revoked_tokens:
            restored += f" Revoked {counted(self.revoked_tokens, 'token')}; make new ones."
        if self.replaced is None:
            return restored
        return f"{restored} What it held is in {self.replaced}; delete that when you are sure."


def restore(
    root: Path,
    person: Person,
    file: Path,
    server: Address | None = None,
    *,
    replace: bool = False,
    progress: Progress = silent,
) -> RestoreReport:
    """Restore a backup. The workspace isn't opened first, since it may be damaged."""
    policy.require(person, Permission.MAINTAIN)
    backup = BackupReader(file, _belongs_in_a_backup)
    if backup.revision > REVISION:
        raise from_newer_release(file)
    with _lock_target(root, server) as target, _staging(root, server, backup.size) as staged:
        has_data = target.has_data()
        if has_data and not replace:
            raise CuralinkError(
                f"{root} has data already; restore into a new folder with --workspace, or add "
                "--replace."
            )
        backup.unpack(staged, stage(progress, 0, 0.5))
        progress(0.5, "Checking the database")
        revoked = _prepare_database(staged, file, backup.revision)
        name = f"replaced-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"
        target.swap_in(name if has_data else f"{STAGING}/{name}", stage(progress, 0.6, 1))
    replaced = root / name if has_data else None
    return RestoreReport(root, backup.created_at, replaced, revoked)


def _belongs_in_a_backup(name: str) -> bool:
    folder, slash, _ = name.partition("/")
    return folder in FOLDERS if slash else name in (SQLITE_FILE, SIGN_IN)


@contextmanager
def _staging(root: Path, server: Address | None, size: int) -> Iterator[Path]:
    """Yield a folder to unpack into. The restore is final after the block, unless that fails."""
    staged = root / STAGING
    shutil.rmtree(staged, ignore_errors=True)
    if (free := shutil.disk_usage(root).free) < size:
        raise CuralinkError(
            f"The backup needs {in_units(size)}, and the disk of {root} has {in_units(free)} "
            "free; make room, or choose another --workspace."
        )
    staged.mkdir(mode=0o700)
    try:
        yield staged
    except BaseException:
        recover(root, server)
        shutil.rmtree(staged, ignore_errors=True)
        raise
    commit(root)


def _prepare_database(staged: Path, file: Path, revision: str) -> int:
    """Check the database, and give it a new id. Return the number of tokens that this revoked."""
    database = staged / SQLITE_FILE
    if not database.is_file() or care.revision_in(database) != revision:
        raise damaged_backup(file, "its database is missing or unreadable")
    if damage := care.damage_in(database):
        raise damaged_backup(file, damage)
    # An older release's is migrated here, where a failure harms nothing.
    with closing(Database(database)) as restored, restored.write() as connection:
        renew_workspace_id(connection)
        # The backup doesn't know which of them were revoked after it was made.
        revoked = tokens.revoke_all(connection)
    if (staged / SIGN_IN).exists():
        (staged / SIGN_IN).chmod(0o600)
    return revoked
