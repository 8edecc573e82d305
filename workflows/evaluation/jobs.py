"""Jobs that analyse errors. They import pandas and Plotly only when they run."""

import uuid

from core.progress import Progress, stages
from workflows.evaluation.analysis_files import report_path
from workflows.evaluation.report_request import ReportRequest
from workflows.evaluation.subsets import Subset
from workflows.jobs.kind import CorpusAnalysis, JobResult
from workflows.models.models import get_scored_model, model_name
from workflows.teams.policy import operator
from workflows.workspace.workspace import Workspace

_REPORTS_KEPT = 5


class AnalyseErrorsJob(CorpusAnalysis):
    kind = "analyse"

    versions: list[int]
    subset: Subset
    state: str
    """A digest of the labels and predictions to be analysed."""

    @property
    def title(self) -> str:
        names = ", ".join(map(model_name, self.versions))
        return f"Analyse the errors of {names} in {self.corpus_name}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        from workflows.evaluation.error_cache import analyse

        corpus = self.corpus(workspace)
        for version, step in stages(progress, self.versions):
            analyse(workspace, corpus, get_scored_model(workspace, version), self.subset, step)
        return JobResult("The analysis is up to date.", {})


class WriteReportJob(CorpusAnalysis):
    kind = "report"

    asked: ReportRequest
    by: str = ""
    """The person whose page waits for it."""

    @property
    def title(self) -> str:
        return f"Write the report on {self.corpus_name}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        from workflows.evaluation.report import write_report

        corpus, name = self.corpus(workspace), uuid.uuid4().hex
        path = report_path(workspace, corpus.id, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        written = write_report(workspace, operator(), corpus, path, self.asked, progress)
        by_age = sorted(path.parent.glob("report-*.html"), key=lambda file: file.stat().st_mtime)
        for old in by_age[:-_REPORTS_KEPT]:
            old.unlink(missing_ok=True)
        return JobResult(f"The report is written ({written.subject}).", {"report": name})
