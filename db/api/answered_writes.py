"""The answers to writes that came with an idempotency key."""

from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from db.curation import people
from db.schema import answered_writes, curators, now

KEPT_FOR = timedelta(days=30)


class AnsweredWrite(NamedTuple):
    fingerprint: str
    answer: dict[str, Any]


def find(connection: Connection, curator: str, key: str) -> AnsweredWrite | None:
    row = connection.execute(
        select(answered_writes.c.fingerprint, answered_writes.c.answer)
        .join(curators)
        .where(curators.c.name == curator, answered_writes.c.key == key)
    ).first()
    return AnsweredWrite(*row) if row else None


def add(connection: Connection, curator: str, key: str, write: AnsweredWrite) -> None:
    """Store an answer, and forget the expired ones."""
    expired = answered_writes.c.created_at < now() - KEPT_FOR
    connection.execute(delete(answered_writes).where(expired))
    row = {"curator_id": people.identity(connection, curator), "key": key, "created_at": now()}
    connection.execute(insert(answered_writes), row | write._asdict())
