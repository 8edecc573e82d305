"""Writes a workspace into one file, while it is in use."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.curation.teams import Person
from core.drafts import DRAFT_PREFIX, draft_folder, publish
from core.errors import CuralinkError
from core.formats.backups import write_backup
from core.formats.listed_zip import ListedZipWriter
from core.model_folders.encoder_paths import relocated
from core.progress import Progress, silent, stage
from core.text.plurals import counted
from core.text.sizes import in_units
from db import care, jobs
from db.database import REVISION, Database
from db.jobs import JobState
from db.models import models
from db.models.models import ModelVersion
from db.schema import now
from workflows.models.kinds.registry import kind_of
from workflows.models.models import model_name
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.database_link import SQLITE_FILE
from workflows.workspace.outputs import check_output
from workflows.workspace.workspace import Workspace

SIGN_IN = "sign-in.toml"
FOLDERS = ("models", "experiments", "checkpoints", "encoders")
"""The folders to back up. The rest is derived, or belongs to this copy's processes or server."""

BACKUP_LOCK = "backup"


@dataclass(frozen=True, slots=True)
class BackupReport:
    file: Path
    size: int
    models: int
    warnings: list[str]

    @property
    def summary(self) -> str:
        return (
            f"Wrote {self.file} ({in_units(self.size)}), with "
            f"{counted(self.models, 'model version')}. It holds all documents and any sign-in "
            "secrets, unencrypted."
        )


def back_up(
    workspace: Workspace,
    person: Person,
    out: Path,
    *,
    replace: bool = False,
    progress: Progress = silent,
) -> BackupReport:
    """Write a backup to `out`: a file, or a folder for one that is named after the time."""
    policy.require(person, Permission.MAINTAIN)
    # No version is deleted under this lock, so each that the snapshot lists keeps its files.
    with workspace.exclusive(BACKUP_LOCK, progress):
        out = _checked_target(workspace, out, replace=replace)
        try:
            with draft_folder(out.parent, private=True) as scratch:
                snapshot = scratch / SQLITE_FILE
                progress(0.0, "Copying the database")
                created_at = f"{now():%Y-%m-%dT%H:%M:%SZ}"
                versions = _write_snapshot(workspace, snapshot, stage(progress, 0, 0.3))
                progress(0.3, "Packing the database")
                with write_backup(scratch / "backup.zip", REVISION, created_at) as writer:
                    with snapshot.open("rb") as source:
                        writer.add(SQLITE_FILE, source)
                    _add_files(workspace, versions, writer, stage(progress, 0.6, 1))
                publish(scratch / "backup.zip", out, None if out.exists() else 0o600)
        except OSError as problem:
            raise CuralinkError(
                f"No backup was written ({problem.filename or out}: {problem.strerror}); check "
                "the rights and the free space, or choose another --out."
            ) from problem
    warnings = [line for model in versions for line in _missing_file_warnings(workspace, model)]
    return BackupReport(out, out.stat().st_size, len(versions), warnings)


def _checked_target(workspace: Workspace, out: Path, *, replace: bool) -> Path:
    out = out.expanduser().resolve()
    if out.is_dir() or not out.suffix:
        out /= f"curalink-{datetime.now():%Y%m%d-%H%M%S}.zip"
    if out.is_relative_to(workspace.root):
        raise CuralinkError(
            f"{out} is inside the workspace, and would be lost with it; choose another --out."
        )
    if out.exists() and not (replace and out.is_file()):
        raise CuralinkError(f"{out} exists already; choose another name, or add --replace.")
    check_output(workspace, out)
    return out


def _write_snapshot(workspace: Workspace, path: Path, progress: Progress) -> list[ModelVersion]:
    """Copy the database, cancel the open jobs in the copy, and return its model versions."""
    care.write_snapshot(workspace.database, path, progress)
    if damage := care.damage_in(path):
        raise CuralinkError(
            f"The database is damaged ({damage}), so no backup was written; keep a copy of "
            f"{workspace.root}, and restore an earlier backup."
        )
    with closing(Database(path)) as copy, copy.write() as connection:
        for job in jobs.open_jobs(connection):
            outcome = "It hadn't ended when the backup was made; start it again."
            jobs.finish(connection, job.id, JobState.CANCELLED, outcome)
        return models.listed(connection)


def _add_files(
    workspace: Workspace, versions: list[ModelVersion], writer: ListedZipWriter, progress: Progress
) -> None:
    paths = [
        *([workspace.oidc_secrets] if workspace.oidc_secrets.exists() else []),
        *(path for model in versions for path in _files_in(workspace.models / model.folder)),
        *_files_in(workspace.experiments),
        *_files_in(workspace.encoders),
    ]
    for done, path in enumerate(paths):
        progress(done / len(paths), "Packing the models")
        with path.open("rb") as source:
            writer.add(path.relative_to(workspace.root).as_posix(), source)
    for run in sorted(workspace.checkpoints.glob("*/")):
        # A trainer replaces its files by renaming, so those that are open stay as they are.
        with ExitStack() as stack:
            try:
                opened = {path: stack.enter_context(path.open("rb")) for path in _files_in(run)}
            except FileNotFoundError:
                # The run has just ended.
                continue
            for path, source in opened.items():
                writer.add(path.relative_to(workspace.root).as_posix(), source)


def _files_in(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files, but no drafts. Follow symbolic links, as into the Hugging Face cache."""
    if not folder.is_dir() or folder.resolve() in parents:
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(DRAFT_PREFIX):
            continue
        if path.is_dir():
            yield from _files_in(path, (*parents, folder.resolve()))
        elif path.is_file():
            yield path


def _missing_file_warnings(workspace: Workspace, model: ModelVersion) -> Iterator[str]:
    name = model_name(model.id)
    if not (workspace.models / model.folder).is_dir():
        yield f"The files of {name} are missing from the workspace, and so from the backup."
    for needed in kind_of(model).needed_encoders(model.card):
        encoder = relocated(needed, workspace.root)
        if not Path(encoder).is_relative_to(workspace.encoders):
            yield f"{name} needs the encoder {encoder}, which is outside the workspace."
