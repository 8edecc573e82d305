"""A workspace: one folder with the database, indexes, models and logs."""

import errno
import getpass
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from core.errors import CuralinkError
from core.progress import Progress, silent
from db.database import Lock, first_workspace_id, workspace_id
from db.postgresql.address import Address
from workflows.maintenance.restore_journal import open_recovered
from workflows.workspace.caches import Caches
from workflows.workspace.database_link import DATABASE_VARIABLE, LINK_FILE, SQLITE_FILE

WORKSPACE_VARIABLE = "CURALINK_WORKSPACE"
APP_FOLDER = Path(__file__).resolve().parents[2]
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
_NUMPYS_SHORT_WRITE = re.compile(r"\d+ requested and \d+ written")
_LONGEST_NAME = 100


class Workspace:
    def __init__(self, root: Path | None = None, database_url: str | None = None) -> None:
        """Open the workspace. An empty URL means the folder's own database, not the variable's."""
        given = os.environ.get(DATABASE_VARIABLE) if database_url is None else database_url
        self._address = Address.parse(given) if given else None
        self.root = workspace_folder(root)
        self.caches = Caches()
        self.indexes = self.root / "indexes"
        self.models = self.root / "models"
        self.logs = self.root / "logs"
        self.uploads = self.root / "uploads"
        self.experiments = self.root / "experiments"
        self.checkpoints = self.root / "checkpoints"
        self.vectors = self.root / "cache" / "vectors"
        self.downloads = self.root / "cache" / "downloads"
        self.packs = self.root / "cache" / "exported-packs"
        self.encoders = self.root / "encoders"
        self.oidc_secrets = self.root / "sign-in.toml"
        self.backups = self.root / "backups"
        self.locks = self.root / "locks"
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self.database, self._notice = open_recovered(self.root, self._address, self.backups)
            for name in ("indexes", "models", "logs", "uploads", "experiments", "locks"):
                (self.root / name).mkdir(exist_ok=True)
        except OSError as problem:
            if is_disk_full(problem):
                raise CuralinkError(disk_full_message(self.root)) from problem
            raise CuralinkError(
                f"The workspace {self.root} can't be used ({problem.strerror}); "
                "choose a folder that you may write to, with --workspace."
            ) from problem

    @property
    def id(self) -> str:
        """An id that tells apart workspaces served at the same address. A restore changes it."""
        return self.database.query(workspace_id)

    @property
    def permanent_id(self) -> str:
        """The id that names the workspace in what it publishes. A restore keeps it."""
        return self.database.query(first_workspace_id)

    @property
    def notice(self) -> str | None:
        """What the user should know about a migration or a recovery at opening."""
        notices = [self._notice] if self._notice else []
        if backup := self.database.backup_before_migration:
            notices.append(
                f"The workspace was migrated; its database as it was before is {backup}."
            )
        return " ".join(notices) or None

    def environment(self) -> dict[str, str]:
        """Return a child process's environment, which other users can't read, unlike arguments."""
        database = self._address.with_password() if self._address else ""
        return os.environ | {WORKSPACE_VARIABLE: str(self.root), DATABASE_VARIABLE: database}

    def lock(self, name: str) -> Lock:
        """Return a lock that is released when its process dies, so a free one means no work."""
        return self.database.backend.lock(name)

    def is_locked(self, name: str) -> bool:
        return self.database.backend.is_locked(name)

    @contextmanager
    def exclusive(self, activity: str, progress: Progress = silent) -> Iterator[None]:
        """Run one such activity at a time. Anything pending then belongs to a dead run."""
        if self.is_locked(activity):
            progress(0.0, f"Waiting for another {activity} to end")
        with self.lock(activity):
            yield


def existing_workspace(given: Path | None) -> Workspace:
    """Open a workspace, but don't make one out of a mistyped path."""
    root = workspace_folder(given)
    has_data = any((root / name).exists() for name in (SQLITE_FILE, LINK_FILE))
    if not (has_data or (root.is_dir() and os.environ.get(DATABASE_VARIABLE))):
        advice = "for a pack, use curalink.load" if root.is_file() else "name the folder of one"
        raise CuralinkError(f"{root} is no workspace; {advice}.")
    return Workspace(root)


def workspace_folder(given: Path | None) -> Path:
    chosen = given or os.environ.get(WORKSPACE_VARIABLE) or user_data_path("curalink", False)
    return Path(chosen).expanduser().resolve()


def is_disk_full(problem: BaseException) -> bool:
    """Recognise a full disk, also in a library's own error that quotes the system's."""
    if isinstance(problem, OSError) and problem.errno:
        return problem.errno in _DISK_FULL
    if isinstance(problem, OSError) and _NUMPYS_SHORT_WRITE.fullmatch(str(problem)):
        return True
    return any(os.strerror(code) in str(problem) for code in _DISK_FULL)


def disk_full_message(place: object) -> str:
    return f"The disk that holds {place} is full; free some space there, and try again."


def default_curator() -> str:
    try:
        return os.environ.get("CURALINK_CURATOR") or getpass.getuser()
    except (KeyError, OSError):
        return "curator"


def checked_name(name: str, noun: str) -> str:
    name = name.strip()
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise CuralinkError(f"A {noun} needs a name of 1 to {_LONGEST_NAME} printable characters.")
    return name
