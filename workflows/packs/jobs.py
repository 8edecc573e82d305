"""The jobs that import an uploaded pack, and write one for a browser to save."""

import uuid

from core.curation.teams import Person
from core.errors import CuralinkError
from core.formats.limits import GB, size_text
from core.formats.packs import SUFFIX
from core.progress import Progress
from db import jobs
from db.jobs import Job
from workflows.corpora.corpora import get_corpus
from workflows.jobs.job_uploads import UploadJob
from workflows.jobs.kind import JobRequest, JobResult
from workflows.models.models import get_model, model_name, version_of
from workflows.packs.export import export_pack, plan_pack
from workflows.packs.importing import import_pack
from workflows.teams import policy
from workflows.teams.policy import Permission, operator
from workflows.workspace.workspace import Workspace

_LARGEST_DOWNLOAD = GB
"""The server and the browser each hold a download in memory."""
_EXPORTS_KEPT = 2
_JOBS_SEARCHED = 30


class ImportPackJob(UploadJob):
    kind = "import_pack"
    permission = Permission.IMPORT
    screens = ("Data", "Training")

    corpora: list[str]
    """Their screens announce the outcome."""
    active_in: str | None

    @property
    def title(self) -> str:
        return f"Import the pack {', '.join(self.files)}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        (path,) = self.paths(workspace)
        corpus = get_corpus(workspace, self.active_in) if self.active_in else None
        report = import_pack(workspace, operator(), path, corpus, progress)
        # The outcome is shown for as long as this version stays active.
        version = version_of(report.linker) if report.active_in else None
        return JobResult(report.summary, {"version": version, "warnings": report.warnings})


class ExportPackJob(JobRequest):
    kind = "export_pack"
    permission = Permission.TRAIN

    version: int | None
    corpora: list[str]
    """Empty for a synonymy model."""
    by: str

    @property
    def title(self) -> str:
        return f"Export {model_name(self.version)} as a pack"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        version = get_model(workspace, self.version) if self.version else None
        corpus = get_corpus(workspace, self.corpora[0]) if self.corpora else None
        plan = plan_pack(workspace, operator(), version, corpus)
        workspace.packs.mkdir(parents=True, exist_ok=True)
        out = workspace.packs / f"{uuid.uuid4().hex}{SUFFIX}"
        size = export_pack(workspace, operator(), plan, out, progress).bytes
        if size > _LARGEST_DOWNLOAD:
            out.unlink()
            raise CuralinkError(
                f"This pack has {size_text(size)}, too much for a browser; write it with "
                "`curalink model export`."
            )
        exported = sorted(workspace.packs.glob(f"*{SUFFIX}"), key=lambda p: p.stat().st_mtime_ns)
        for old in exported[:-_EXPORTS_KEPT]:
            old.unlink(missing_ok=True)
        name = f"{(corpus or plan.vocabularies[0]).name}-{model_name(self.version)}{SUFFIX}"
        summary = f"{name} is ready ({size_text(size)}). {plan.notice}"
        return JobResult(summary, {"file": out.name, "name": name})


def last_export(workspace: Workspace, person: Person, corpora: list[str]) -> Job | None:
    """Find the person's last export from that corpus's screen, unless its file was cleared away."""
    policy.require(person, Permission.TRAIN)
    for job in workspace.database.query(jobs.recent, _JOBS_SEARCHED):
        is_theirs = job.kind == ExportPackJob.kind and job.arguments["by"] == person.name
        if is_theirs and job.corpora == corpora:
            is_gone = job.result and not (workspace.packs / job.result["file"]).exists()
            return None if is_gone else job
    return None


def read_exported_pack(workspace: Workspace, person: Person, job: Job) -> bytes:
    policy.require(person, Permission.TRAIN)
    try:
        return (workspace.packs / str((job.result or {})["file"])).read_bytes()
    except FileNotFoundError:
        raise CuralinkError("This pack was cleared away; export it again.") from None
