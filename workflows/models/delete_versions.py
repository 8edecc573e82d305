"""Deleting model versions, with their predictions."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from core.curation.teams import Person
from core.errors import CuralinkError
from db import jobs
from db.models import pruning
from db.models.models import ModelVersion
from workflows.evaluation.analysis_files import analysis_folder
from workflows.maintenance.backup import BACKUP_LOCK
from workflows.models.kinds.registry import kind_of
from workflows.models.models import get_model, list_models, model_name
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace

READERS_OF_VERSIONS = (BACKUP_LOCK, "training", "prediction", "detection", "analysis", "term list")


class BusyError(CuralinkError):
    """The same request will work later."""


@contextmanager
def while_idle(workspace: Workspace, activities: Sequence[str]) -> Iterator[None]:
    """Hold the activities' locks, or fail at once: waiting could deadlock with a job."""
    with ExitStack() as held:
        for activity in activities:
            try:
                held.enter_context(workspace.lock(activity).acquire(timeout=0))
            except Timeout:
                raise BusyError(
                    f"The workspace is busy ({activity}); try again when that has ended."
                ) from None
        yield


def versions_in_use(workspace: Workspace) -> dict[int, str]:
    """Map each version that can't be deleted to the reason, as the rest of a sentence."""
    with workspace.database.read() as connection:
        active, waiting = pruning.active_versions(connection), jobs.open_jobs(connection)
    needed = {
        version: f"is needed by job {job.id}; let that end, or cancel it"
        for job in waiting
        for version in job.versions
    }
    return needed | {
        version: f"is active in {name}; make another version active first"
        for version, name in active.items()
    }


def deletable_version(workspace: Workspace, version: int) -> ModelVersion:
    model = get_model(workspace, version)
    if reason := versions_in_use(workspace).get(version):
        raise CuralinkError(f"{model_name(version)} {reason}.")
    return model


def old_versions(workspace: Workspace, keep: int) -> list[ModelVersion]:
    """List the unused versions beyond the `keep` newest of each kind and training data.

    A pack's model and another system's predictions can't be trained again, so they are never old.
    """
    in_use, old = versions_in_use(workspace), []
    seen: Counter[tuple[str, ...]] = Counter()
    for model in list_models(workspace):
        card = model.card
        if model.id not in in_use and kind_of(model).is_trained and not card.pack_digest:
            lineage = (card.kind, *sorted(card.corpora or card.vocabularies))
            seen[lineage] += 1
            if seen[lineage] > keep:
                old.append(model)
    return old


def paths_of(workspace: Workspace, model: ModelVersion) -> list[Path]:
    analyses = analysis_folder(workspace, "").glob(f"*/v{model.id}-*")
    return [workspace.models / model.folder, *analyses]


def delete_version(workspace: Workspace, person: Person, version: int) -> None:
    policy.require(person, Permission.DELETE)
    with while_idle(workspace, READERS_OF_VERSIONS):
        remove_version(workspace, deletable_version(workspace, version))


def remove_version(workspace: Workspace, model: ModelVersion) -> list[Path]:
    """Delete a version, and return those of its paths that stay as leftovers.

    Call it only while the `READERS_OF_VERSIONS` are idle.
    """
    if not pruning.delete_version(workspace.database, model.id):
        raise BusyError(f"{model_name(model.id)} was just made active, so it stays.")
    return [path for path in paths_of(workspace, model) if not remove_path(path)]


def remove_path(path: Path) -> bool:
    """Say whether it is gone. Windows keeps a file that any process has open or mapped."""
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except PermissionError:
        return False
    return True
