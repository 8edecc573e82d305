"""Keeps a queue of terms ranked by the active model and the current release."""

from core.curation.teams import Person
from db.jobs import JobState
from db.vocabularies.term_lists import TermList
from db.vocabularies.vocabularies import Vocabulary
from workflows.jobs.queue import jobs_of_kind, start_job
from workflows.synonymy.jobs import RankTermsJob
from workflows.synonymy.models import active_synonymy_model
from workflows.synonymy.term_queues import list_term_lists, ranker_of
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


def keep_ranked(
    workspace: Workspace, person: Person, vocabulary: Vocabulary, queue: TermList
) -> None:
    """Start ranking a queue again, if another model or release ranked it.

    The screen asks with each message, so a job that failed or was cancelled isn't repeated.
    """
    policy.require(person, Permission.CURATE)
    ranker = ranker_of(vocabulary, active_synonymy_model(workspace, vocabulary))
    if queue.ranker == ranker:
        return
    request = RankTermsJob(
        vocabulary=vocabulary.name, queue=queue.id, queue_name=queue.name, ranker=ranker
    )
    earlier = jobs_of_kind(workspace, RankTermsJob)
    last = next((job for job in earlier if job.arguments == request.to_arguments()), None)
    if last is not None and last.state is not JobState.SUCCEEDED:
        return
    # The job may have ended since the caller read the queue.
    stored = list_term_lists(workspace, vocabulary)
    if any(current.id == queue.id and current.ranker != ranker for current in stored):
        start_job(workspace, person, request)
