"""The job that imports an uploaded pack."""

from core.progress import Progress
from workflows.corpora.corpora import get_corpus
from workflows.jobs.job_uploads import UploadJob
from workflows.jobs.kind import JobResult
from workflows.models.models import version_of
from workflows.packs.importing import import_pack
from workflows.teams.policy import Permission, operator
from workflows.workspace.workspace import Workspace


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
