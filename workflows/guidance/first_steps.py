"""The steps from an empty workspace to a first export."""

from enum import Enum, auto

from core.curation.teams import Person
from db.curation import actions, backlog
from workflows.corpora.corpora import list_corpora
from workflows.models.kinds.registry import kind_of
from workflows.models.models import list_models
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import list_vocabularies
from workflows.workspace.workspace import Workspace


class FirstStep(Enum):
    VOCABULARY = auto()
    DOCUMENTS = auto()
    REVIEW = auto()
    RETRAIN = auto()
    EXPORT = auto()


def first_steps(workspace: Workspace, person: Person) -> dict[FirstStep, bool]:
    """Say of each step, in their order, whether anyone has taken it in any corpus."""
    policy.require(person, Permission.VIEW)
    corpora = list_corpora(workspace)
    with workspace.database.read() as connection:
        is_reviewed = any(actions.count_decisions(connection, corpus.id) for corpus in corpora)
        exported = [backlog.last_exported_action(connection, corpus.id) for corpus in corpora]
    return {
        FirstStep.VOCABULARY: any(known.name_count for known in list_vocabularies(workspace)),
        FirstStep.DOCUMENTS: bool(corpora),
        FirstStep.REVIEW: is_reviewed,
        FirstStep.RETRAIN: any(
            model.card.decisions and kind_of(model).links_mentions and model.was_trained_on(corpus)
            for model in list_models(workspace)
            for corpus in corpora
        ),
        FirstStep.EXPORT: any(action is not None for action in exported),
    }
