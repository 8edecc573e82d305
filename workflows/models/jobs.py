"""Jobs that predict with a model, or import another system's predictions."""

from typing import Annotated

from pydantic import AfterValidator

from core.progress import Progress
from workflows.jobs.job_uploads import UploadJob
from workflows.jobs.kind import CorpusJob, CorpusName, JobResult, Workload
from workflows.models.detect import detect_mentions
from workflows.models.import_predictions import import_predictions
from workflows.models.models import get_model, model_name
from workflows.models.predict import predict_corpus, update_untrained_predictions
from workflows.teams.policy import Permission, operator
from workflows.workspace.workspace import Workspace, checked_name


class PredictJob(CorpusJob):
    kind = "predict"
    permission = Permission.TRAIN
    screens = ("Training",)

    version: int

    @property
    def title(self) -> str:
        return f"Predict {self.corpus_name} with {model_name(self.version)}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        corpus, model = self.corpus(workspace), get_model(workspace, self.version)
        predict_corpus(workspace, operator(), corpus, model, progress)
        return JobResult(f"The predictions of {model_name(self.version)} are up to date.", {})


class PredictUntrainedJob(CorpusJob):
    """Any page may start it. It goes by names rather than wait for a vocabulary's preparation."""

    kind = "predict_untrained"
    workload = Workload.ANALYSIS
    permission = Permission.VIEW

    state: str
    """A digest of the documents and vocabularies to be predicted with."""

    @property
    def title(self) -> str:
        return f"Link {self.corpus_name} from its vocabularies"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        update_untrained_predictions(workspace, self.corpus(workspace), progress)
        return JobResult("The predictions are up to date.", {})


class DetectJob(CorpusJob):
    kind = "detect"
    permission = Permission.TRAIN
    screens = ("Data", "Review", "Training")

    types: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"Find mentions in {self.corpus_name}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        corpus = self.corpus(workspace)
        report = detect_mentions(workspace, operator(), corpus, self.types, progress)
        return JobResult(report.summary, {"warnings": report.warnings})


class ImportPredictionsJob(CorpusJob, UploadJob):
    kind = "import_predictions"
    permission = Permission.IMPORT
    screens = ("Data", "Training")

    corpora: list[CorpusName]
    system: Annotated[str, AfterValidator(lambda name: checked_name(name, "system"))]
    activate: bool
    """They are to be reviewed, so the documents that the corpus lacks are added too."""

    @property
    def title(self) -> str:
        return f"Import the predictions of {self.system}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        (path,) = self.paths(workspace)
        report = import_predictions(
            workspace,
            operator(),
            self.corpus_name,
            path,
            self.system,
            add_documents=self.activate,
            activate=self.activate,
            progress=progress,
        )
        return JobResult(report.summary, {"version": report.model.id, "warnings": report.warnings})
