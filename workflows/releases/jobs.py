"""The job that freezes a release."""

from core.progress import Progress
from core.text.plurals import counted
from db.releases.releases import CorpusRelease
from workflows.jobs.kind import CorpusJob, JobResult
from workflows.releases.freeze import freeze_release
from workflows.releases.releases import frozen_sheet
from workflows.teams.policy import Permission, operator
from workflows.workspace.workspace import Workspace


class FreezeReleaseJob(CorpusJob):
    kind = "freeze_release"
    permission = Permission.RELEASE
    screens = ("Releases",)

    release: str
    curator: str
    with_predictions: bool = False

    @property
    def title(self) -> str:
        return f"Freeze release {self.release} of {self.corpus_name}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        release = freeze_release(
            workspace,
            operator(self.curator),
            self.corpus(workspace),
            self.release,
            with_predictions=self.with_predictions,
            progress=progress,
        )
        details = {"release": release.id, "warnings": frozen_sheet(release).left_out}
        return JobResult(frozen_summary(release), details)


def frozen_summary(release: CorpusRelease) -> str:
    whole = frozen_sheet(release).whole
    held = f"{counted(whole.documents, 'document')} and {counted(whole.mentions, 'mention')}"
    return f"Froze release {release.name}, with {held}."
