"""The jobs that import a vocabulary, and change its branches."""

from typing import Annotated

from pydantic import AfterValidator, Field

from core.formats.tables.columns import Layout
from core.formats.vocabularies.rrf import UmlsFilter
from core.progress import Progress
from core.vocabulary.branches import Branch
from db.jobs import Job
from workflows.jobs.job_uploads import UploadJob
from workflows.jobs.kind import JobRequest, JobResult
from workflows.teams.policy import Permission, operator
from workflows.vocabularies.branches import set_vocabulary_branches
from workflows.vocabularies.vocabularies import import_vocabulary
from workflows.workspace.workspace import Workspace, checked_name


class ImportVocabularyJob(UploadJob):
    kind = "import_vocabulary"
    permission = Permission.IMPORT

    name: Annotated[str, AfterValidator(lambda name: checked_name(name, "vocabulary"))]
    types: list[str]
    branches: tuple[Branch, ...] = ()
    umls_filter: UmlsFilter = UmlsFilter()
    layouts: dict[str, Layout] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"Import the vocabulary {self.name}"

    @classmethod
    def subjects(cls, job: Job) -> tuple[list[str], list[str]]:
        return [], [job.arguments["name"]]

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        report = import_vocabulary(
            workspace,
            operator(),
            self.paths(workspace),
            self.name,
            self.types,
            progress,
            branches=self.branches,
            umls_filter=self.umls_filter,
            layouts=self.layouts,
            scratch=self.folder(workspace),
        )
        return JobResult(report.summary, {"warnings": report.warnings})


class SetBranchesJob(JobRequest):
    kind = "set_branches"
    permission = Permission.IMPORT

    vocabulary: str
    branches: tuple[Branch, ...]

    @property
    def title(self) -> str:
        return f"Change the branches of {self.vocabulary}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        report = set_vocabulary_branches(
            workspace, operator(), self.vocabulary, self.branches, progress
        )
        return JobResult(report.summary, {"warnings": report.warnings})
