"""Who is to annotate which document. For each pair, the newest row that isn't undone counts."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, select

from core.teams import AssignmentMode
from db import people
from db.actions import is_undone
from db.rows import insert_many
from db.schema import actions, assignments, curators


@dataclass(frozen=True, slots=True)
class Assignment:
    document: int
    curator: str
    mode: AssignmentMode


def add(connection: Connection, action: int, new: Iterable[Assignment]) -> None:
    listed = list(new)
    ids = {name: people.identity(connection, name) for name in {a.curator for a in listed}}
    rows = [
        {
            "action_id": action,
            "document_id": each.document,
            "curator_id": ids[each.curator],
            "mode": each.mode,
        }
        for each in listed
    ]
    insert_many(connection, assignments, rows)


def standing(connection: Connection, corpus: int, curator: str | None = None) -> list[Assignment]:
    query = (
        select(assignments.c.document_id, curators.c.name, assignments.c.mode)
        .select_from(assignments.join(curators, curators.c.id == assignments.c.curator_id))
        .where(
            select(actions.c.id)
            .where(actions.c.id == assignments.c.action_id, actions.c.corpus_id == corpus)
            .where(~is_undone)
            .exists()
        )
        .order_by(assignments.c.id)
    )
    rows = connection.execute(query.where(curators.c.name == curator) if curator else query)
    newest = {(document, name): mode for document, name, mode in rows}
    return [
        Assignment(document, name, AssignmentMode(mode))
        for (document, name), mode in newest.items()
        if mode != AssignmentMode.WITHDRAWN
    ]


def blind_documents(
    connection: Connection, corpus: int, curator: str | None = None
) -> frozenset[int]:
    """Those under blind annotation: by this curator, or by anyone."""
    return frozenset(a.document for a in standing(connection, corpus, curator) if a.mode.is_blind)
