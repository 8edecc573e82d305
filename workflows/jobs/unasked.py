"""The work that pages start unasked: preparing vocabularies, and predicting without a version."""

import hashlib
from datetime import timedelta

from core.curation.teams import Person
from db.corpora import documents
from db.corpora.corpora import Corpus
from db.jobs import Job, JobState
from db.schema import now
from workflows.jobs.queue import ensure_analysis
from workflows.models.jobs import PredictUntrainedJob
from workflows.models.predict import (
    PREDICTION_LOCK,
    linker_stamp,
    needs_predicting,
    update_untrained_predictions,
)
from workflows.synonymy.jobs import PrepareVocabularyJob
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.training.preparation import is_prepared
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.change_feed import labels_revision
from workflows.workspace.workspace import Workspace

_MOST_MENTIONS_AT_ONCE = 1000
"""A page predicts so few in less time than a job takes to start."""
_PAUSE = timedelta(seconds=10)


def keep_prepared(workspace: Workspace, person: Person) -> dict[str, Job]:
    """Queue a job for each vocabulary that isn't prepared, and return the jobs by its name.

    Every page asks, so a job that failed or was cancelled isn't repeated.
    """
    policy.require(person, Permission.VIEW)
    jobs = {}
    for vocabulary in list_vocabularies(workspace):
        if not is_prepared(workspace, vocabulary):
            state = f"{vocabulary.id} {vocabulary.fingerprint}"
            request = PrepareVocabularyJob(vocabulary=vocabulary.name, state=state)
            job = ensure_analysis(workspace, person, request)
            # Its files were lost since. The pause keeps a lasting fault from flooding the queue.
            if job.state is JobState.SUCCEEDED and now() - (job.finished_at or now()) > _PAUSE:
                job = ensure_analysis(workspace, person, request, again=True)
            jobs[vocabulary.name] = job
    return jobs


def keep_predicted(
    workspace: Workspace, person: Person, corpus: Corpus
) -> PredictUntrainedJob | None:
    """Update the untrained model's predictions if that is quick, else return the job that will."""
    if not needs_predicting(workspace, person, corpus, None):
        return None
    entries = workspace.database.query(documents.entries, corpus.id)
    # An empty document takes time too.
    work = sum(entry.mention_count or 1 for entry in entries)
    if work <= _MOST_MENTIONS_AT_ONCE and not workspace.is_locked(PREDICTION_LOCK):
        update_untrained_predictions(workspace, corpus)
        return None
    state = corpus.id, labels_revision(workspace, corpus.id), linker_stamp(workspace, corpus, None)
    digest = hashlib.sha256(repr(state).encode()).hexdigest()[:16]
    return PredictUntrainedJob(corpora=[corpus.name], state=digest)
