"""What a team has agreed on. The newest entry that stands on a subject counts."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, select

from db.curation.actions import is_undone
from db.rows import insert_one
from db.schema import actions, conventions, curators


class ConventionKind(StrEnum):
    GUIDELINES = "guidelines"
    CONCEPT_NOTE = "concept_note"
    """It belongs to no corpus, since the concept is offered on screens that have none."""
    ATTRIBUTE = "attribute"
    RELATION_TYPE = "relation_type"
    TYPE_NAME = "type_name"
    """The entity type that is its subject was given the name that is its content."""
    MERGED_CONCEPT = "merged_concept"
    """The concept that is its subject was merged into the one that is its content."""
    MERGED_MENTION = "merged_mention"
    """An adjudication published the mention that is its content in place of its subject."""


@dataclass(frozen=True, slots=True)
class Convention:
    kind: ConventionKind
    subject: str
    content: Any
    """None where it was deleted."""
    action: int
    curator: str
    client: str | None
    created_at: datetime


def add(
    connection: Connection, action: int, kind: ConventionKind, subject: str, content: object
) -> None:
    insert_one(
        connection, conventions, action_id=action, kind=kind, subject=subject, content=content
    )


def standing(
    connection: Connection, corpus: int | None, *kinds: ConventionKind, subject: str | None = None
) -> list[Convention]:
    """List the entries that aren't undone, oldest first. Replaced ones are among them."""
    query = (
        select(*conventions.c["kind", "subject", "content", "action_id"], curators.c.name)
        .add_columns(actions.c.client, actions.c.created_at)
        .select_from(conventions.join(actions).join(curators))
        .where(conventions.c.kind.in_(kinds), actions.c.corpus_id == corpus, ~is_undone)
        .order_by(conventions.c.id)
    )
    if subject is not None:
        query = query.where(conventions.c.subject == subject)
    return [Convention(ConventionKind(kind), *rest) for kind, *rest in connection.execute(query)]


def newest(
    connection: Connection, corpus: int | None, kind: ConventionKind, subject: str = ""
) -> Convention | None:
    return next(reversed(standing(connection, corpus, kind, subject=subject)), None)
