"""The jobs that import documents."""

from dataclasses import replace

from pydantic import Field, field_validator

from core.corpus.documents import Split
from core.errors import CuralinkError
from core.formats.archives import unpacked
from core.formats.corpora.document_sets import sort_files
from core.formats.tables.columns import Layout
from core.progress import Progress
from db.jobs import Job
from workflows.corpora.import_corpus import (
    corrections_summary,
    import_sets,
    report_summary,
    report_warnings,
)
from workflows.corpora.import_names import ImportOptions, OnConflict
from workflows.corpora.preview import AS_IN_FILE, SplitChoice
from workflows.corpora.sample import load_sample
from workflows.jobs.job_uploads import UploadJob
from workflows.jobs.kind import CorpusName, JobRequest, JobResult
from workflows.teams.policy import Permission, operator
from workflows.workspace.workspace import Workspace


class ImportCorpusJob(UploadJob):
    kind = "import_corpus"
    permission = Permission.IMPORT

    name: CorpusName
    splits: list[SplitChoice] = Field(default_factory=list)
    """One for each set of `preview_uploads`. None leaves the set out."""
    split: Split | None = None
    """Without a preview, that of all the files. None goes by their marks and names."""
    id_infon: str | None = None
    on_conflict: OnConflict = OnConflict.STOP
    partly_annotated: bool = False
    layouts: dict[str, Layout] = Field(default_factory=dict)

    @field_validator("splits")
    @classmethod
    def _check_splits(cls, splits: list[SplitChoice]) -> list[SplitChoice]:
        if splits and not any(splits):
            raise CuralinkError("Every file is left out; give at least one of them a split.")
        return splits

    @property
    def title(self) -> str:
        return f"Import documents into {self.name}"

    @classmethod
    def subjects(cls, job: Job) -> tuple[list[str], list[str]]:
        return [job.arguments["name"]], []

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        paths, scratch = self.paths(workspace), self.folder(workspace)
        with unpacked(paths, scratch=scratch, progress=progress) as files:
            sorted_files = sort_files([(file, self.split) for file in files], self.layouts)
            choices = self.splits or [AS_IN_FILE] * len(sorted_files.sets)
            sorted_files.sets = [
                file_set
                if split == AS_IN_FILE
                else replace(file_set, split=Split(split), guessed=False)
                for file_set, split in zip(sorted_files.sets, choices, strict=True)
                if split
            ]
            options = ImportOptions(
                self.id_infon, self.on_conflict, self.partly_annotated, offer_corrections=True
            )
            reports = import_sets(workspace, operator(), sorted_files, self.name, options, progress)
        lines = report_summary(reports)
        if found := corrections_summary(reports):
            lines.append(f"{found} An import applies none by itself.")
        return JobResult("\n".join(lines), {"warnings": report_warnings(reports)})


class LoadSampleJob(JobRequest):
    kind = "sample"
    permission = Permission.IMPORT
    screens = ("Home",)

    @property
    def title(self) -> str:
        return "Load the sample"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        return JobResult(load_sample(workspace, operator(), progress), {})
