"""Whether the outcome of a job is still true, and so worth showing."""

from datetime import datetime

from db.jobs import Job, JobState
from db.models import models
from workflows.corpora.corpora import list_corpora
from workflows.jobs.registry import kind_named
from workflows.models.jobs import DetectJob
from workflows.models.models import active_model
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace

_ACTIVATED = "is now active"
"""An outcome says this once for each corpus or vocabulary where the job activated its model."""


def is_outcome_current(workspace: Workspace, job: Job) -> bool:
    """Return False once the job's data was deleted or replaced, or its model rolled back."""
    version = (job.result or {}).get("version")
    if version and _count_active(workspace, job, version) != job.step.count(_ACTIVATED):
        return False
    if job.finished_at is None:
        return True
    if job.kind == DetectJob.kind and _has_newer_model(workspace, job):
        return False
    return all(
        job.state is not JobState.SUCCEEDED if created is None else created <= job.finished_at
        for created in _subjects_created_at(workspace, job)
    )


def _has_newer_model(workspace: Workspace, job: Job) -> bool:
    """A run's advice, such as to train first, is out of date then."""
    corpora = (corpus for corpus in list_corpora(workspace) if corpus.name in job.corpora)
    active = (active_model(workspace, corpus) for corpus in corpora)
    return any(model and model.created_at > (job.finished_at or job.created_at) for model in active)


def _subjects_created_at(workspace: Workspace, job: Job) -> list[datetime | None]:
    """Look the job's corpora and vocabulary up by name. None stands for one that is gone."""
    corpus_names, vocabulary_names = kind_named(job.kind).subjects(job)
    corpora = {corpus.name: corpus.created_at for corpus in list_corpora(workspace)}
    releases = {release.name: release.created_at for release in list_vocabularies(workspace)}
    return [*map(corpora.get, corpus_names), *map(releases.get, vocabulary_names)]


def _count_active(workspace: Workspace, job: Job, version: int) -> int | None:
    """Count the job's corpora, or its vocabulary, that use the version. None if it was deleted."""
    with workspace.database.read() as connection:
        if models.by_id(connection, version) is None:
            return None
        if job.vocabulary:
            active = models.active_for_vocabulary(connection, job.vocabulary)
            return int(active is not None and active.id == version)
    corpora = (corpus for corpus in list_corpora(workspace) if corpus.name in job.corpora)
    return sum(corpus.active_model == version for corpus in corpora)
