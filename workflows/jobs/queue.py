"""Starting, watching and cancelling background jobs."""

import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.curation.teams import Person
from core.errors import CuralinkError
from db import jobs
from db.jobs import Job, JobState
from db.workers import Duty
from workflows.api.idempotency import NO_KEY, WriteKey
from workflows.jobs.job_uploads import Upload, UploadJob
from workflows.jobs.kind import JobRequest
from workflows.jobs.registry import is_analysis
from workflows.jobs.scheduling import eligible_workers, live_workers
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.processes import start_process
from workflows.workspace.workspace import Workspace

WORKER_LOCK = "worker"
"""Held by the app's own worker."""
_DIED = "Its process died, perhaps killed, cut off, or out of memory or disk; start it again."


def job_lock(job: int) -> str:
    return f"job-{job}"


def output_path(workspace: Workspace, job: int) -> Path:
    return workspace.logs / f"job-{job}.log"


def start_job(
    workspace: Workspace,
    person: Person,
    request: JobRequest,
    uploads: Sequence[Upload] = (),
    *,
    key: WriteKey = NO_KEY,
) -> int:
    """Queue a job and return its id. Asking again while it waits or runs gives the same job."""
    request.authorize(workspace, person)
    if isinstance(request, UploadJob):
        request = request.with_uploads(workspace, uploads)
    kind, arguments = request.kind, request.to_arguments()
    open_jobs(workspace)  # Fails dead jobs, so that they don't count as duplicates.
    with workspace.database.write() as connection:
        duplicates = (
            job.id
            for job in jobs.open_jobs(connection)
            if job.kind == kind
            and not job.cancel_requested
            and _comparable(job.arguments) == _comparable(arguments)
        )
        job = next(duplicates, None) or jobs.add(connection, kind, request.title, arguments)
        key.record(connection, job=job)
    if _needs_app_worker(workspace, [kind]):
        _start_worker(workspace)
    return job


def ensure_analysis(
    workspace: Workspace, person: Person, request: JobRequest, *, again: bool = False
) -> Job:
    """Return the job that does this analysis, and start it if there is none.

    A page asks on every run, so an ended job starts again only if its `state` has changed.
    """
    request.authorize(workspace, person)
    arguments = request.to_arguments()
    subject = {key: value for key, value in arguments.items() if key != "state"}
    for job in jobs_of_kind(workspace, type(request)):
        is_running = job.is_open and subject.items() <= job.arguments.items()
        if is_running or (job.arguments == arguments and not again):
            return job
    started = start_job(workspace, person, request)
    return next(job for job in jobs_of_kind(workspace, type(request)) if job.id == started)


def recent_jobs(workspace: Workspace, limit: int = 30) -> list[Job]:
    """List jobs, newest first. Also fail dead jobs, and wake a worker for those that wait."""
    wake_worker(workspace)
    return workspace.database.query(jobs.recent, limit)


def jobs_of_kind(workspace: Workspace, kind: type[JobRequest]) -> Iterator[Job]:
    return (job for job in recent_jobs(workspace) if job.kind == kind.kind)


def open_jobs(workspace: Workspace) -> list[Job]:
    """Fail the jobs whose process is gone, and list the other open ones, oldest first."""
    listed = workspace.database.query(jobs.open_jobs)
    running = (job for job in listed if job.state is JobState.RUNNING)
    dead = [job for job in running if not workspace.is_locked(job_lock(job.id))]
    for job in dead:
        end_dead_job(workspace, job.id)
    return [job for job in listed if job not in dead]


def end_dead_job(workspace: Workspace, job: int, outcome: str = _DIED) -> None:
    with workspace.database.write() as connection:
        stored = jobs.by_id(connection, job)
        if stored and stored.cancel_requested:
            jobs.finish(connection, job, JobState.CANCELLED, "Cancelled.")
        else:
            jobs.finish(connection, job, JobState.FAILED, outcome)


def cancel_job(workspace: Workspace, person: Person, job: int, *, key: WriteKey = NO_KEY) -> None:
    """Ask a job to stop. A curator may cancel an analysis, and an admin any job."""
    policy.require(person, Permission.CURATE)
    with workspace.database.write() as connection:
        stored = jobs.by_id(connection, job)
        if stored is None or not is_analysis(stored):
            policy.require(person, Permission.TRAIN)
        key.record(connection, job=job)
        jobs.request_cancel(connection, job)
        stored = jobs.by_id(connection, job)
        if stored and stored.state is JobState.QUEUED:
            jobs.finish(connection, job, JobState.CANCELLED, "Cancelled.")


def is_cancelled(workspace: Workspace, job: int) -> bool:
    stored = workspace.database.query(jobs.by_id, job)
    return stored is None or stored.cancel_requested


def _comparable(arguments: dict[str, Any]) -> dict[str, Any]:
    """Leave out the folder of the uploads, which is new each time. Their digest stands for them."""
    return {name: value for name, value in arguments.items() if name != "upload"}


def _needs_app_worker(workspace: Workspace, kinds: list[str]) -> bool:
    """Say whether some kind of job can only go to the app's own worker."""
    others = [worker for worker in live_workers(workspace) if worker.duty is not Duty.LEFTOVERS]
    return not all(eligible_workers(others, kind) for kind in kinds)


def wake_worker(workspace: Workspace) -> None:
    """Fail dead jobs, and start a worker if some wait for one."""
    waiting = [job.kind for job in open_jobs(workspace) if job.state is JobState.QUEUED]
    if waiting and not workspace.is_locked(WORKER_LOCK) and _needs_app_worker(workspace, waiting):
        _start_worker(workspace)


_starting: dict[Path, subprocess.Popen[bytes]] = {}


def _start_worker(workspace: Workspace) -> None:
    # A worker takes a moment to get its lock; pages that poll meanwhile mustn't start more.
    earlier = _starting.get(workspace.root)
    if earlier is None or earlier.poll() is not None:
        worker = start_process(workspace, ["worker", "--for-app"], workspace.logs / "worker.log")
        _starting[workspace.root] = worker
        threading.Thread(target=_restart_when_needed, args=(workspace, worker), daemon=True).start()


def _restart_when_needed(workspace: Workspace, worker: subprocess.Popen[bytes]) -> None:
    """Start another worker when this one exits, if jobs wait. No page may be open to do so."""
    has_failed = worker.wait() > 0
    if not has_failed:
        with suppress(CuralinkError, OSError):
            wake_worker(workspace)
