"""Frees disk space: old model versions, caches, and what killed runs left."""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path

from core.curation.teams import Person
from core.text.plurals import counted
from db import jobs
from db.corpora import corpora
from db.database import Database
from db.jobs import Job
from db.models import pruning
from db.releases import files as release_files
from db.releases import releases
from db.vocabularies import vocabularies
from workflows.evaluation.analysis_files import analysis_folder
from workflows.jobs.queue import output_path
from workflows.maintenance.restore_journal import FINISHED
from workflows.models import delete_versions
from workflows.models.delete_versions import READERS_OF_VERSIONS, BusyError, remove_path, while_idle
from workflows.models.models import list_models, model_name
from workflows.releases.releases import DRAFTS, RELEASE_LOCK
from workflows.synonymy.models import JUDGE_LOCK
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.own_files import own_files
from workflows.workspace.workspace import Workspace

KEPT_VERSIONS = 2
_ABANDONED_SECONDS = 3600
"""The age at which a file counts as abandoned, if its writer holds no lock."""

_Finder = Callable[[Workspace], Iterable[Path]]
_Step = Callable[["_Pruner", "PruneReport"], None]


class PruneCategory(StrEnum):
    MODELS = "models"
    ANALYSIS = "analysis"
    VECTORS = "vectors"
    DOWNLOADS = "downloads"
    LOGS = "logs"
    LEFTOVERS = "leftovers"
    STOPPED_RUNS = "stopped-runs"
    DELETED_RELEASES = "deleted-releases"


DEFAULT_CATEGORIES = frozenset(PruneCategory) - {
    PruneCategory.STOPPED_RUNS,
    PruneCategory.DELETED_RELEASES,
}


@dataclass(slots=True)
class PruneReport:
    part: PruneCategory
    files: int = 0
    size: int = 0
    versions: list[int] = field(default_factory=list)
    predictions: int = 0
    imports: int = 0
    """Unfinished imports in the database."""
    releases: int = 0
    """Deleted or unfinished releases of corpora. Their space is free inside the database."""
    skipped: list[str] = field(default_factory=list)

    @property
    def content(self) -> str:
        if self.versions:
            names = ", ".join(map(model_name, sorted(self.versions)))
            return f"{names}, with {counted(self.predictions, 'prediction')}"
        counts = (
            (self.files, "file"),
            (self.imports, "unfinished import"),
            (self.releases, "release"),
        )
        return ", ".join(counted(count, noun) for count, noun in counts if count) or "nothing"


def prune(
    workspace: Workspace,
    person: Person,
    categories: Collection[PruneCategory] = DEFAULT_CATEGORIES,
    *,
    keep: int = KEPT_VERSIONS,
    versions: Sequence[int] = (),
    dry_run: bool = True,
) -> list[PruneReport]:
    """Delete the categories' files, but skip what a running job may need.

    If `versions` are named, they are deleted instead of the old ones.
    """
    policy.require(person, Permission.MAINTAIN)
    pruner = _Pruner(workspace, dry_run, keep, versions)
    reports = [PruneReport(category) for category in PruneCategory if category in categories]
    for report in reports:
        for activities, step in _STEPS[report.part]:
            try:
                with while_idle(workspace, activities):
                    step(pruner, report)
            except BusyError as problem:
                if versions and report.part is PruneCategory.MODELS:
                    raise
                report.skipped.append(str(problem))
    return reports


class _Pruner:
    def __init__(self, workspace: Workspace, dry_run: bool, keep: int, ids: Sequence[int]) -> None:
        self.workspace, self._dry_run = workspace, dry_run
        self._keep, self._named = keep, dict.fromkeys(ids)
        self._seen: set[Path] = set()
        self._links_left: Counter[tuple[int, int]] = Counter()

    def delete_models(self, report: PruneReport) -> None:
        workspace = self.workspace
        chosen = [delete_versions.deletable_version(workspace, n) for n in self._named]
        for model in chosen or delete_versions.old_versions(workspace, self._keep):
            predictions = workspace.database.query(pruning.count_predictions, model.id)
            files = list(self._stat_files(delete_versions.paths_of(workspace, model)))
            left = [] if self._dry_run else delete_versions.remove_version(workspace, model)
            report.skipped += map(_still_there, left)
            self._count(report, [] if left else files)
            report.versions.append(model.id)
            report.predictions += predictions

    def delete_paths(self, report: PruneReport, find: _Finder) -> None:
        # All are measured first, since deleting one hard link changes the others' counts.
        files = {path: list(self._stat_files([path])) for path in list(find(self.workspace))}
        for path, statuses in files.items():
            if self._dry_run or remove_path(path):
                self._count(report, statuses)
            else:
                report.skipped.append(_still_there(path))

    def purge(self, report: PruneReport, table: str, purge: Callable[[Database], None]) -> None:
        with self.workspace.database.read() as connection:
            report.imports += pruning.count_unready(connection, table)
        if not self._dry_run:
            purge(self.workspace.database)

    def purge_releases(self, report: PruneReport) -> None:
        database = self.workspace.database
        is_for_deleted = report.part is PruneCategory.DELETED_RELEASES
        # In one write, so that none is restored between being listed and being discarded.
        with database.read() if self._dry_run else database.write() as connection:
            find = releases.deleted if is_for_deleted else releases.unfinished
            for release in find(connection):
                report.releases += 1
                report.size += release_files.stored_size(connection, release)
                if not self._dry_run:
                    releases.discard(connection, release)
        if not self._dry_run:
            releases.purge(database)

    def _stat_files(self, paths: Iterable[Path]) -> Iterator[os.stat_result]:
        for path in paths:
            for file in path.rglob("*") if path.is_dir() and not path.is_symlink() else [path]:
                with suppress(FileNotFoundError):
                    if not file.is_dir() and file not in self._seen:
                        self._seen.add(file)
                        yield file.lstat()

    def _count(self, report: PruneReport, files: Iterable[os.stat_result]) -> None:
        """Add files to the report. A file's space counts with its last hard link."""
        for status in files:
            inode = status.st_dev, status.st_ino
            self._links_left[inode] = (self._links_left[inode] or status.st_nlink) - 1
            report.files += 1
            report.size += 0 if self._links_left[inode] else status.st_size


def _still_there(path: Path) -> str:
    return f"{path} is in use or protected; stop the app or check its rights, and prune again."


def _analyses(workspace: Workspace) -> Iterator[Path]:
    return analysis_folder(workspace, "").glob("*/[!.]*")


def _logs(workspace: Workspace) -> list[Path]:
    # Listed first, so that the log of a job that starts meanwhile isn't among them.
    logs = own_files(workspace.logs)
    in_use = {output_path(workspace, job.id) for job in _open_jobs(workspace)}
    idle = (log for log in logs if log not in in_use)
    return [log for log in idle if log.name.startswith("job-") or _is_abandoned(log)]


def _unpublished(workspace: Workspace) -> list[Path]:
    published = {model.folder for model in list_models(workspace)}
    return [
        *(folder for folder in own_files(workspace.models) if folder.name not in published),
        *workspace.experiments.rglob(".draft-*"),
        *(run for run in own_files(workspace.checkpoints) if not (run / "run.json").exists()),
    ]


def _abandoned(workspace: Workspace) -> list[Path]:
    uploads = own_files(workspace.uploads)
    awaited = {job.upload for job in _open_jobs(workspace)}
    drafts = [
        *(upload for upload in uploads if upload.name not in awaited),
        *workspace.root.glob(FINISHED),
        *workspace.backups.glob(".draft-*"),
        *workspace.vectors.glob("*/.draft-*"),
        *workspace.packs.glob("*"),
        *analysis_folder(workspace, "").glob("*/.draft-*"),
    ]
    return [draft for draft in drafts if _is_abandoned(draft)]


def _is_abandoned(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
    except FileNotFoundError:
        return False


def _open_jobs(workspace: Workspace) -> list[Job]:
    return workspace.database.query(jobs.open_jobs)


def _delete(find: _Finder) -> _Step:
    """Make a step that deletes the paths that `find` gives."""
    return partial(_Pruner.delete_paths, find=find)


def _glob(pattern: str) -> _Step:
    return _delete(lambda workspace: workspace.root.glob(pattern))


def _purge(table: str, purge: Callable[[Database], None]) -> _Step:
    return partial(_Pruner.purge, table=table, purge=purge)


# Each step, with the activities that must be idle for it.
_STEPS: dict[PruneCategory, list[tuple[Sequence[str], _Step]]] = {
    PruneCategory.MODELS: [(READERS_OF_VERSIONS, _Pruner.delete_models)],
    PruneCategory.ANALYSIS: [(["analysis", "audit"], _delete(_analyses))],
    PruneCategory.VECTORS: [(["training"], _delete(lambda w: w.vectors.glob("*/*.safetensors")))],
    PruneCategory.DOWNLOADS: [(["download"], _delete(lambda w: w.downloads.glob("*")))],
    PruneCategory.LOGS: [([], _delete(_logs))],
    PruneCategory.LEFTOVERS: [
        ([], _delete(_abandoned)),
        (["training"], _delete(_unpublished)),
        (["download"], _glob("cache/downloads/.draft*")),
        (["encoder training"], _glob("indexes/*/encoders/.draft-*")),
        ([JUDGE_LOCK], _glob("indexes/*/.draft-*")),
        (["vocabulary import"], _glob("indexes/.draft-*")),
        (["vocabulary import"], _purge("vocabularies", vocabularies.purge)),
        (["corpus import"], _purge("imports", corpora.purge)),
        ([RELEASE_LOCK], _glob(f"{DRAFTS}/.draft-*")),
        ([RELEASE_LOCK], _Pruner.purge_releases),
    ],
    PruneCategory.STOPPED_RUNS: [(["training"], _delete(lambda w: own_files(w.checkpoints)))],
    PruneCategory.DELETED_RELEASES: [([RELEASE_LOCK], _Pruner.purge_releases)],
}
