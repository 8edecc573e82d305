"""Comments on mentions."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, select

from core.curation.comments import Comment
from db.curation.actions import is_adjudicated, is_undone
from db.curation.conventions import ConventionKind
from db.rows import insert_one
from db.schema import actions, comments, conventions, curators

_STANDING = (
    select(actions.c.id, actions.c.document_id, comments.c.mention_id, curators.c.name)
    .add_columns(actions.c.client, actions.c.created_at, comments.c.text, comments.c.resolves)
    .add_columns(actions.c.private, is_adjudicated)
    .select_from(comments.join(actions).join(curators))
    .where(~is_undone)
    .order_by(comments.c.id)
)
_MERGED = (
    select(conventions.c.subject, conventions.c.content)
    .select_from(conventions.join(actions))
    .where(conventions.c.kind == ConventionKind.MERGED_MENTION, ~is_undone)
    .order_by(conventions.c.id)
)


def add(connection: Connection, action: int, mention: int, text: str, *, resolves: bool) -> None:
    insert_one(
        connection, comments, action_id=action, mention_id=mention, text=text, resolves=resolves
    )


def of_documents(connection: Connection, ids: Sequence[int]) -> list[Comment]:
    """List the comments that stand, oldest first, private ones too."""
    return _select(connection, actions.c.document_id.in_(ids))


def of_corpus(connection: Connection, corpus: int) -> list[Comment]:
    # Adding 0 keeps SQLite from walking all of the corpus's actions.
    return _select(connection, actions.c.corpus_id + 0 == corpus)


def _select(connection: Connection, where: ColumnElement[bool]) -> list[Comment]:
    listed = [Comment(*row) for row in connection.execute(_STANDING.where(where))]
    if not any(comment.is_adjudicated for comment in listed):
        return listed
    merged = {int(old): new for old, new in connection.execute(_MERGED)}
    return [replace(comment, published_on=merged.get(comment.mention)) for comment in listed]
