"""The one step that is recommended next in a corpus, with its reason."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from core.curation.teams import AssignmentMode, Person
from core.text.plurals import counted
from db.corpora.corpora import Corpus
from db.curation import assignments, backlog
from db.jobs import JobState
from db.models.models import ModelVersion
from workflows.corpora.corpora import corpus_vocabularies
from workflows.curation.corrections import waiting_corrections
from workflows.guidance.corpus_state import CorpusState
from workflows.jobs.queue import jobs_of_kind, open_jobs
from workflows.models.detect import count_to_search_again, count_unsearched
from workflows.models.jobs import DetectJob, PredictJob
from workflows.models.kinds.registry import kind_of
from workflows.models.models import active_model, list_models, model_name
from workflows.models.predict import needs_predicting
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.teams.tasks import tasks
from workflows.training.jobs import TrainLinkerJob, TrainNenJob
from workflows.workspace.workspace import Workspace

MODEL_JOBS = (TrainLinkerJob, TrainNenJob, DetectJob, PredictJob)
"""While one runs on a corpus, no other is recommended there."""
_FEWEST_NEW_LABELS = 50
_SHARE_OF_NEW_LABELS = 0.02
"""Training is worth its time from that many new labels, or that share of the old ones if more."""


class Step(Enum):
    ADD_VOCABULARY = auto()
    APPLY_CORRECTIONS = auto()
    ADJUDICATE = auto()
    TRAIN = auto()
    RETRAIN = auto()
    FIND_MENTIONS = auto()
    FIND_AGAIN = auto()
    PREDICT_AGAIN = auto()
    REVIEW = auto()
    REVIEW_BY_PRIORITY = auto()
    SETTLE_UNSURE = auto()
    EXPORT = auto()
    ADD_DOCUMENTS = auto()
    WAIT = auto()


@dataclass(frozen=True, slots=True)
class NextStep:
    step: Step
    reason: str


def next_step(workspace: Workspace, person: Person, state: CorpusState) -> NextStep:
    """Recommend the most urgent step among those that the person may take."""
    policy.require(person, Permission.VIEW)
    return next(_Advisor(workspace, person, state).steps())


def count_awaiting_search(
    workspace: Workspace, person: Person, corpus: Corpus, model: ModelVersion
) -> int:
    """Count the unfinished documents that the active version's detector hasn't searched yet."""
    policy.require(person, Permission.VIEW)
    has_searched = any(
        corpus.name in job.corpora and job.created_at >= model.created_at
        for job in jobs_of_kind(workspace, DetectJob)
        if job.is_open or job.state is JobState.SUCCEEDED
    )
    return 0 if has_searched else count_to_search_again(workspace, person, corpus)


class _Advisor:
    """Yields the steps that apply, most urgent first. Only the first is worked out."""

    def __init__(self, workspace: Workspace, person: Person, state: CorpusState) -> None:
        self._workspace, self._person, self._state = workspace, person, state
        self._corpus = corpus = state.corpus
        self._query = workspace.database.query
        self._is_served = bool(corpus.active_model or corpus_vocabularies(workspace, corpus))
        self._blind = self._query(assignments.blind_documents, corpus.id)
        self._shared = [status for status in state.statuses if status.entry.id not in self._blind]
        self._unfinished = [status for status in self._shared if not status.is_finished]

    def steps(self) -> Iterator[NextStep]:
        if self._may(Permission.IMPORT):
            yield from self._data()
        yield from self._assigned()
        if self._blind and self._may(Permission.ADJUDICATE):
            yield from self._adjudication()
        if self._is_served and self._may(Permission.TRAIN) and not self._is_busy():
            yield from self._training()
            yield from self._predicting()
        yield from self._review()
        yield from self._ending()

    def _may(self, permission: Permission) -> bool:
        return policy.allows(self._person, permission)

    def _is_busy(self) -> bool:
        kinds = {request.kind for request in MODEL_JOBS}
        running = open_jobs(self._workspace)
        return any(job.kind in kinds and self._corpus.name in job.corpora for job in running)

    def _data(self) -> Iterator[NextStep]:
        if not self._is_served:
            reason = "No vocabulary serves this corpus, so there are no concepts to link to."
            yield NextStep(Step.ADD_VOCABULARY, reason)
        if waiting_corrections(self._workspace, self._person, self._corpus):
            reason = "An imported file offers corrections, which count only once they are applied."
            yield NextStep(Step.APPLY_CORRECTIONS, reason)

    def _assigned(self) -> Iterator[NextStep]:
        standing = self._query(assignments.standing, self._corpus.id, self._person.name)
        own = {task.document for task in standing if task.mode is not AssignmentMode.ADJUDICATED}
        if left := sum(s.entry.id in own and not s.is_finished for s in self._state.statuses):
            reason = f"You have {counted(left, 'assigned document')} to finish."
            yield NextStep(Step.REVIEW, reason)

    def _adjudication(self) -> Iterator[NextStep]:
        finished = defaultdict(list)
        for task in tasks(self._workspace, self._person, self._corpus):
            if task.mode.is_blind:
                finished[task.status.entry.id].append(task.status.is_finished)
        if ready := sum(map(all, finished.values())):
            reason = (
                f"The annotators have finished {counted(ready, 'blind document')}. Their work "
                "counts only once it is adjudicated."
            )
            yield NextStep(Step.ADJUDICATE, reason)

    def _training(self) -> Iterator[NextStep]:
        # The newest, also if it isn't active: training on the same labels would only repeat it.
        trained = (m for m in list_models(self._workspace) if kind_of(m).is_trained)
        newest = next((model for model in trained if model.was_trained_on(self._corpus)), None)
        after, since = (newest.last_action, newest.created_at) if newest else (0, None)
        imported = self._query(backlog.count_imported_links, self._corpus.id, since)
        new = imported + self._query(backlog.count_decided_mentions, self._corpus.id, after)
        known = newest.card.mentions if newest else 0
        is_enough = new >= max(_FEWEST_NEW_LABELS, _SHARE_OF_NEW_LABELS * known)
        if not is_enough and not (new and not self._unfinished):
            return
        if newest:
            reason = f"{model_name(newest.id)} hasn't learned from {counted(new, 'newer label')}."
            yield NextStep(Step.RETRAIN, reason)
        else:
            reason = f"No model has learned from this corpus's {counted(new, 'label')} yet."
            yield NextStep(Step.TRAIN, reason)

    def _predicting(self) -> Iterator[NextStep]:
        asking = self._workspace, self._person, self._corpus
        if blank := count_unsearched(*asking):
            reason = f"No mentions have been looked for in {counted(blank, 'document')}."
            yield NextStep(Step.FIND_MENTIONS, reason)
        model = active_model(self._workspace, self._corpus)
        if model is None or not self._unfinished:
            return
        name = model_name(model.id)
        if needs_predicting(*asking, model):
            reason = f"Documents or vocabularies have changed since {name} predicted the links."
            yield NextStep(Step.PREDICT_AGAIN, reason)
        may_have_misses = any(status.needs_mark for status in self._unfinished)
        if may_have_misses and (waiting := count_awaiting_search(*asking, model)):
            reason = f"{name} hasn't searched {counted(waiting, 'unfinished document')} yet."
            yield NextStep(Step.FIND_AGAIN, reason)

    def _review(self) -> Iterator[NextStep]:
        undecided = sum(max(s.mentions - s.decided - s.unsure, 0) for s in self._unfinished)
        if in_full := sum(status.needs_mark for status in self._unfinished):
            reason = (
                f"Mentions may be missing in {counted(in_full, 'document')}. Each that you read in "
                "full and mark done teaches the model to find them."
            )
            yield NextStep(Step.REVIEW, reason)
        if undecided and self._state.decided and self._is_served:
            reason = (
                f"With {counted(undecided, 'mention')} undecided, the queue saves time: likely "
                "errors come first, and one key decides all their repeats."
            )
            yield NextStep(Step.REVIEW_BY_PRIORITY, reason)
        if self._unfinished:
            reason = f"Review is still open in {counted(len(self._unfinished), 'document')}."
            yield NextStep(Step.REVIEW, reason)
        if unsure := sum(status.unsure for status in self._shared):
            reason = f"All is decided but for {counted(unsure, 'mention')} marked unsure."
            yield NextStep(Step.SETTLE_UNSURE, reason)

    def _ending(self) -> Iterator[NextStep]:
        if self._blind:
            reason = f"Blind work on {counted(len(self._blind), 'document')} isn't adjudicated yet."
            yield NextStep(Step.WAIT, reason)
        exported = self._query(backlog.last_exported_action, self._corpus.id)
        if exported is None:
            yield NextStep(Step.EXPORT, "Every document is done, and there is no export yet.")
        elif changes := self._query(backlog.count_shared_changes, self._corpus.id, exported):
            reason = f"Every document is done. The last export lacks {counted(changes, 'change')}."
            yield NextStep(Step.EXPORT, reason)
        step = Step.ADD_DOCUMENTS if self._may(Permission.IMPORT) else Step.WAIT
        yield NextStep(step, "Every document is done, and no decision came after the last export.")
