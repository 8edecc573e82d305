"""Saves what a team agrees on, unless someone else has changed it meanwhile."""

from core.errors import CuralinkError
from db.curation import actions, conventions
from db.curation.actions import ActionKind, Actor
from db.curation.conventions import Convention, ConventionKind
from db.database import Connection
from db.schema import conventions as conventions_table
from workflows.curation.conflicts import SeenVersion, UnseenChangeError
from workflows.workspace.workspace import Workspace


def save_convention(
    connection: Connection,
    actor: Actor,
    corpus: int | None,
    entry: tuple[ConventionKind, str],
    content: object,
    summary: str,
    version: SeenVersion | None,
) -> int:
    """Store new content for an entry, which is a kind with a subject. None deletes it."""
    current = conventions.newest(connection, corpus, *entry)
    if current and current.content == content:
        raise CuralinkError("Nothing was changed.")
    if current and version and not version.covers(current.action, current.client):
        raise UnseenChangeError(current.curator, current.action, _summary(connection, current))
    action = actions.record(connection, actor, corpus, ActionKind.CONVENTION, summary)
    conventions.add(connection, action, *entry, content)
    return action


def conventions_stamp(workspace: Workspace, *_: object) -> int:
    """Return the stamp of a result that any change of a convention, or its undo, outdates."""
    return workspace.database.query(actions.last_change_of, conventions_table)


def _summary(connection: Connection, convention: Convention) -> str:
    action = actions.by_id(connection, convention.action)
    return action.summary if action else ""
