"""Pages of the actions and decisions that a person may see."""

from operator import attrgetter

from core.curation.teams import Person
from db.api import decision_log
from db.api.decision_log import LoggedDecision
from db.corpora.corpora import Corpus
from db.curation import actions
from db.curation.actions import Action
from db.database import Connection
from workflows.api.lookups import NotFoundError, Page
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.workspace.workspace import Workspace


def list_decisions(
    workspace: Workspace, person: Person, corpus: Corpus, last: int, limit: int
) -> Page[LoggedDecision]:
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        logged = decision_log.after(
            connection,
            corpus.id,
            person.name,
            policy.hidden_documents(connection, person, corpus.id),
            with_private=policy.allows(person, Permission.SEE_BLIND_WORK),
            last=last,
            limit=limit + 1,
        )
    return Page.of(logged, limit, attrgetter("id"))


def list_actions(
    workspace: Workspace, person: Person, corpus: Corpus, before: int, limit: int
) -> Page[Action]:
    policy.require(person, Permission.VIEW)
    listed = workspace.database.query(_visible_actions, person, corpus.id, before, limit + 1)
    return Page.of(listed, limit, attrgetter("id"))


def visible_action(connection: Connection, person: Person, action: int) -> Action:
    """Find an action in the person's History. Even a refusal to undo another would quote it."""
    stored = actions.by_id(connection, action)
    if stored and [stored] == _visible_actions(connection, person, stored.corpus, action + 1, 1):
        return stored
    raise NotFoundError(f"Your History has no action {action}.")


def _visible_actions(
    connection: Connection, person: Person, corpus: int | None, before: int, limit: int
) -> list[Action]:
    return actions.history(
        connection,
        corpus,
        person.name,
        policy.hidden_documents(connection, person, corpus) if corpus else (),
        with_private=policy.allows(person, Permission.SEE_BLIND_WORK),
        curator=None,
        before=before,
        limit=limit,
    )
