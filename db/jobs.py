"""The queue of background jobs."""

from dataclasses import dataclass, fields, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, select, update

from db.rows import insert_one
from db.schema import jobs, now


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


_OPEN = (JobState.QUEUED, JobState.RUNNING)


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    kind: str
    title: str
    arguments: dict[str, Any]
    state: JobState
    progress: float
    step: str
    """What it is doing or, once it has ended, its outcome."""
    log: str
    cancel_requested: bool
    result: dict[str, Any] | None
    worker: str | None
    """The host that ran it."""
    pid: int | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def is_open(self) -> bool:
        return self.state in _OPEN

    @property
    def corpora(self) -> list[str]:
        return list(self.arguments.get("corpora", ()))

    @property
    def vocabulary(self) -> str | None:
        return self.arguments.get("vocabulary")

    @property
    def versions(self) -> list[int]:
        """List the model versions that the job needs, so that they aren't deleted."""
        named = [self.arguments.get("version"), *self.arguments.get("versions", ())]
        return [version for version in named if version]

    @property
    def warnings(self) -> list[str]:
        return list((self.result or {}).get("warnings", ()))

    @property
    def upload(self) -> str | None:
        return self.arguments.get("upload")


def add(connection: Connection, kind: str, title: str, arguments: dict[str, Any]) -> int:
    return insert_one(
        connection,
        jobs,
        kind=kind,
        title=title,
        arguments=arguments,
        state=JobState.QUEUED,
        progress=0.0,
        step="Waiting to start",
        log="",
        cancel_requested=False,
        created_at=now(),
    )


def by_id(connection: Connection, job: int) -> Job | None:
    return next(iter(_load(connection, select(jobs).where(jobs.c.id == job))), None)


def recent(connection: Connection, limit: int, before: int = 0) -> list[Job]:
    newest = select(jobs).order_by(jobs.c.id.desc()).limit(limit)
    return _load(connection, newest.where(jobs.c.id < before) if before else newest)


def open_jobs(connection: Connection) -> list[Job]:
    """List the queued and running jobs, oldest first."""
    return _load(connection, select(jobs).where(jobs.c.state.in_(_OPEN)).order_by(jobs.c.id))


def claim(connection: Connection, job: int, worker: str, pid: int) -> bool:
    queued = update(jobs).where(jobs.c.id == job, jobs.c.state == JobState.QUEUED)
    running = {"state": JobState.RUNNING, "step": "Starting", "worker": worker, "pid": pid}
    return connection.execute(queued.values(started_at=now(), **running)).rowcount == 1


def report(connection: Connection, job: int, progress: float, step: str, new_log: str) -> None:
    running = update(jobs).where(jobs.c.id == job, jobs.c.state == JobState.RUNNING)
    step, log = _storable(step), jobs.c.log + _storable(new_log)
    connection.execute(running.values(progress=progress, step=step, log=log, heartbeat_at=now()))


def warn(connection: Connection, job: int, warnings: list[str]) -> None:
    running = update(jobs).where(jobs.c.id == job, jobs.c.state == JobState.RUNNING)
    connection.execute(running.values(result={"warnings": warnings}))


def request_cancel(connection: Connection, job: int) -> None:
    connection.execute(update(jobs).where(jobs.c.id == job).values(cancel_requested=True))


def finish(
    connection: Connection,
    job: int,
    state: JobState,
    outcome: str,
    result: dict[str, Any] | None = None,
) -> None:
    """End a job that is still open. A job that has ended keeps its first outcome."""
    still_open = update(jobs).where(jobs.c.id == job, jobs.c.state.in_(_OPEN))
    outcome = _storable(outcome)
    log = jobs.c.log + f"{outcome}\n"
    connection.execute(
        still_open.values(state=state, step=outcome, log=log, result=result, finished_at=now())
    )


def _storable(message: str) -> str:
    """Escape what isn't valid Unicode, since a message may quote a file's name or text."""
    return message.encode(errors="backslashreplace").decode()


def _load(connection: Connection, query: Any) -> list[Job]:
    names = [field.name for field in fields(Job)]
    rows = connection.execute(query).mappings()
    stored = (Job(**{name: row[name] for name in names}) for row in rows)
    return [replace(job, state=JobState(job.state)) for job in stored]
