"""Jobs, as far as a person may see them."""

from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

from core.curation.teams import Person
from core.errors import CuralinkError
from db import jobs
from db.jobs import Job
from workflows.api.lookups import NotFoundError, Page
from workflows.jobs.queue import wake_worker
from workflows.jobs.registry import JOB_KINDS
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


def list_jobs(workspace: Workspace, person: Person, before: int, limit: int) -> Page[Job]:
    policy.require(person, Permission.VIEW)
    wake_worker(workspace)
    page = Page.of(
        workspace.database.query(jobs.recent, limit + 1, before), limit, attrgetter("id")
    )
    return replace(page, items=[_visible(workspace, person, job) for job in page.items])


def watch_job(workspace: Workspace, person: Person, job: int) -> Job:
    policy.require(person, Permission.VIEW)
    wake_worker(workspace)
    if stored := workspace.database.query(jobs.by_id, job):
        return _visible(workspace, person, stored)
    raise NotFoundError(f"There is no job {job}.")


def _visible(workspace: Workspace, person: Person, job: Job) -> Job:
    """Keep what a job says, which may quote links, from those who couldn't start it."""
    with suppress(CuralinkError):
        if kind := JOB_KINDS.get(job.kind):
            kind.from_arguments(job.arguments).authorize(workspace, person)
            return job
    return replace(job, step="", log="", result=None)
