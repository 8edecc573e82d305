"""Every kind of job, by the name that the queue stores."""

from db.jobs import Job
from workflows.audit.jobs import AuditJob
from workflows.coding.jobs import AddTableJob, CodeAgainJob
from workflows.corpora.jobs import ImportCorpusJob, LoadSampleJob
from workflows.downloads.jobs import DownloadJob
from workflows.evaluation.jobs import AnalyseErrorsJob, WriteReportJob
from workflows.jobs.kind import JobRequest, Workload
from workflows.models.jobs import DetectJob, ImportPredictionsJob, PredictJob, PredictUntrainedJob
from workflows.packs.jobs import ExportPackJob, ImportPackJob
from workflows.releases.jobs import FreezeReleaseJob
from workflows.synonymy.duplicates_job import FindDuplicatesJob
from workflows.synonymy.jobs import (
    AlignJob,
    CompareSynonymyJob,
    PrepareVocabularyJob,
    QueueTermsJob,
    RankTermsJob,
    ScorePairsJob,
    TrainUbertJob,
)
from workflows.training.jobs import NenGridJob, TrainLinkerJob, TrainNenJob
from workflows.vocabularies.jobs import ImportVocabularyJob, SetBranchesJob

_KINDS: tuple[type[JobRequest], ...] = (
    AddTableJob,
    AlignJob,
    AnalyseErrorsJob,
    AuditJob,
    CodeAgainJob,
    CompareSynonymyJob,
    DetectJob,
    DownloadJob,
    ExportPackJob,
    FindDuplicatesJob,
    FreezeReleaseJob,
    ImportCorpusJob,
    ImportPackJob,
    ImportPredictionsJob,
    ImportVocabularyJob,
    LoadSampleJob,
    NenGridJob,
    PredictJob,
    PredictUntrainedJob,
    PrepareVocabularyJob,
    QueueTermsJob,
    RankTermsJob,
    ScorePairsJob,
    SetBranchesJob,
    TrainLinkerJob,
    TrainNenJob,
    TrainUbertJob,
    WriteReportJob,
)
JOB_KINDS = {request.kind: request for request in _KINDS}


def kind_named(name: str) -> type[JobRequest]:
    """Return the base class for a kind that only a newer Curalink on the same database knows."""
    return JOB_KINDS.get(name, JobRequest)


def is_analysis(job: Job) -> bool:
    return kind_named(job.kind).workload is Workload.ANALYSIS
