"""Starting, watching and cancelling jobs. No argument names a file or an address."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from api.errors import without_paths
from api.parameters import (
    Body,
    Cursor,
    Flag,
    Holder,
    Id,
    Name,
    OpenWorkspace,
    Paged,
    PageSize,
    PathId,
    Utc,
    Writing,
)
from core.errors import CuralinkError
from db import jobs as stored_jobs
from db.jobs import JobState
from workflows.api import jobs
from workflows.api.lookups import named_corpus
from workflows.corpora.jobs import LoadSampleJob
from workflows.jobs import queue
from workflows.jobs.kind import JobRequest
from workflows.models.jobs import DetectJob, PredictJob
from workflows.models.models import get_model
from workflows.training.jobs import TrainLinkerJob
from workflows.workspace.workspace import Workspace

router = APIRouter()


class TrainLinker(Body):
    """Train the default linker, as `curalink train linker` does."""

    kind: Literal["train_linker"]
    corpora: list[Name] = Field(min_length=1, max_length=100)
    holdout: Flag = True
    refit: Flag = False

    def request(self, workspace: Workspace) -> JobRequest:
        names = [named_corpus(workspace, name).name for name in dict.fromkeys(self.corpora)]
        return TrainLinkerJob(corpora=names, holdout=self.holdout, refit=self.refit)


class Predict(Body):
    """Bring a version's stored predictions up to date."""

    kind: Literal["predict"]
    corpus: Name
    version: Id | None = Field(None, description="By default, the active one.")

    def request(self, workspace: Workspace) -> JobRequest:
        corpus = named_corpus(workspace, self.corpus)
        version = corpus.active_model if self.version is None else self.version
        if version is None:
            raise CuralinkError(f"{corpus.name} has no active model; train one, or give a version.")
        return PredictJob(corpora=[corpus.name], version=get_model(workspace, version).id)


class Detect(Body):
    """Find mentions in the documents that aren't fully annotated."""

    kind: Literal["detect"]
    corpus: Name
    types: list[Name] = Field([], max_length=100, description="By default, all.")

    def request(self, workspace: Workspace) -> JobRequest:
        corpus = named_corpus(workspace, self.corpus)
        return DetectJob(corpora=[corpus.name], types=tuple(self.types))


class LoadSample(Body):
    """Load the sample, and train on it."""

    kind: Literal["sample"]

    def request(self, workspace: Workspace) -> JobRequest:
        return LoadSampleJob()


NewJob = Annotated[TrainLinker | Predict | Detect | LoadSample, Field(discriminator="kind")]


class JobId(BaseModel):
    job: int


class Job(BaseModel):
    """Its step, log, version and warnings are only for those who could start it."""

    id: int
    kind: str
    title: str
    state: JobState
    progress: float
    step: str = Field(description="What it is doing or, once it has ended, its outcome.")
    log: str
    version: int | None = Field(description="The model version that it made.")
    warnings: list[str]
    cancel_requested: bool
    created_at: Utc
    finished_at: Utc | None

    @classmethod
    def of(cls, job: stored_jobs.Job) -> "Job":
        return cls(
            id=job.id,
            kind=job.kind,
            title=job.title,
            state=job.state,
            progress=job.progress,
            step=without_paths(job.step),
            log=without_paths(job.log),
            version=(job.result or {}).get("version"),
            warnings=[without_paths(warning) for warning in job.warnings],
            cancel_requested=job.cancel_requested,
            created_at=job.created_at,
            finished_at=job.finished_at,
        )


class Jobs(Paged):
    jobs: list[Job]


@router.post("/jobs", status_code=202)
def start_job(workspace: OpenWorkspace, person: Holder, write: Writing, body: NewJob) -> JobId:
    """Queue a job. Asking again while it waits or runs gives the same job."""
    key = write.key(body)
    return JobId(job=queue.start_job(workspace, person, body.request(workspace), key=key))


@router.get("/jobs")
def list_jobs(
    workspace: OpenWorkspace, person: Holder, cursor: Cursor = 0, limit: PageSize = 100
) -> Jobs:
    """List the jobs, newest first."""
    page = jobs.list_jobs(workspace, person, cursor, limit)
    return Jobs(jobs=[Job.of(job) for job in page.items], next=page.next)


@router.get("/jobs/{job}")
def watch_job(workspace: OpenWorkspace, person: Holder, job: PathId) -> Job:
    return Job.of(jobs.watch_job(workspace, person, job))


@router.post("/jobs/{job}/cancel", status_code=202)
def cancel_job(workspace: OpenWorkspace, person: Holder, write: Writing, job: PathId) -> JobId:
    """Ask a job to stop. Nothing of its work is kept."""
    key = write.key()
    if not (stored := jobs.watch_job(workspace, person, job)).is_open:
        # A repeat that is still on its way may have ended it.
        write.key()
        raise CuralinkError(f"Job {job} has ended already: it is {stored.state}.")
    queue.cancel_job(workspace, person, job, key=key)
    return JobId(job=job)
