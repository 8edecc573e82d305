"""Jobs that train linking models."""

from typing import Any

from pydantic import Field

from core.linking.index.retriever_choice import Transformer
from core.nen.settings import NenSettings, Preset
from core.progress import Progress
from db.jobs import Job
from workflows.jobs.kind import CorpusJob, JobResult, Workload
from workflows.teams.policy import Permission, operator
from workflows.training.nen_grid import grid_summary, run_grid
from workflows.training.train_linker import train_linker
from workflows.training.train_nen import train_nen
from workflows.workspace.workspace import Workspace


class TrainLinkerJob(CorpusJob):
    kind = "train_linker"
    workload = Workload.TRAINING
    permission = Permission.TRAIN
    screens = ("Training",)

    holdout: bool = True
    transformer: Transformer | None = None
    refit: bool = False

    @property
    def title(self) -> str:
        return f"Train the linker on {', '.join(self.corpora)}"

    @classmethod
    def is_neural(cls, job: Job) -> bool:
        return bool(job.arguments.get("transformer"))

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        report = train_linker(
            workspace,
            operator(),
            self.corpora,
            holdout=self.holdout,
            transformer=self.transformer,
            refit=self.refit,
            progress=progress,
        )
        return JobResult(report.summary, {"version": report.model.id})


class TrainNenJob(CorpusJob):
    kind = "train_nen"
    workload = Workload.TRAINING
    permission = Permission.TRAIN
    screens = ("Training",)

    settings: NenSettings
    holdout: bool
    activate: bool

    @property
    def title(self) -> str:
        return f"Train {self.settings.description}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        report = train_nen(
            workspace,
            operator(),
            self.corpora,
            self.settings,
            holdout=self.holdout,
            activate=self.activate,
            progress=progress,
        )
        return JobResult(report.summary, {"version": report.model.id})


class NenGridJob(CorpusJob):
    kind = "grid"
    workload = Workload.TRAINING
    permission = Permission.TRAIN
    screens = ("Experiments",)

    encoder: str
    preset: Preset
    changes: dict[str, Any] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"Run the grid on {self.corpus_name}"

    def run(self, workspace: Workspace, progress: Progress) -> JobResult:
        corpus = self.corpus(workspace)
        grid = run_grid(
            workspace, operator(), corpus, self.encoder, self.preset, self.changes, progress
        )
        return JobResult(grid_summary(grid), {"grid": grid.id})
