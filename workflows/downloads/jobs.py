"""The job that downloads public data."""

from textwrap import shorten
from typing import Any, Self

from core.downloads.catalogue import SourceKind
from core.progress import Progress
from core.text.plurals import counted
from workflows.downloads.download_orders import Order
from workflows.jobs.kind import JobRequest, JobResult
from workflows.teams.policy import Permission, operator
from workflows.workspace.workspace import Workspace


class DownloadJob(JobRequest):
    """Its stored arguments are the order's fields."""

    kind = "download"
    permission = Permission.IMPORT

    order: Order

    def to_arguments(self) -> dict[str, Any]:
        return dict(super().to_arguments()["order"])

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        return super().from_arguments({"order": arguments})

    @property
    def title(self) -> str:
        source, year = self.order.source, self.order.year
        is_articles = source.kind is SourceKind.ARTICLES
        what = counted(len(self.order.ids), "article") if is_articles else source.title
        if self.order.search:
            what = f"the articles found by “{shorten(self.order.search, 60, placeholder=' …')}”"
        return f"Download {what} ({year})" if year else f"Download {what}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        from workflows.downloads.download import download  # It imports requests.

        report = download(workspace, operator(), self.order, progress=progress)
        return JobResult(report.summary, {"warnings": report.warnings, "missing": report.missing})
