"""People's tokens. Only a token's hash is stored, and a revoked one is deleted."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, select

from db.curation import people
from db.rows import insert_one, update_one
from db.schema import curators, now, tokens


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    holder: str
    label: str
    created_at: datetime
    used_at: datetime | None


def add(connection: Connection, holder: str, label: str, hashed: str) -> int:
    curator = people.identity(connection, holder)
    return insert_one(
        connection, tokens, curator_id=curator, label=label, hash=hashed, created_at=now()
    )


def listed(connection: Connection) -> list[Token]:
    return _select(connection)


def by_hash(connection: Connection, hashed: str) -> Token | None:
    return next(iter(_select(connection, tokens.c.hash == hashed)), None)


def note_use(connection: Connection, token: int) -> None:
    update_one(connection, tokens, token, used_at=now())


def revoke(connection: Connection, ids: Collection[int]) -> None:
    connection.execute(delete(tokens).where(tokens.c.id.in_(ids)))


def revoke_all(connection: Connection) -> int:
    return connection.execute(delete(tokens)).rowcount


def _select(connection: Connection, *where: Any) -> list[Token]:
    columns = tokens.c.id, curators.c.name, tokens.c.label, tokens.c.created_at, tokens.c.used_at
    query = select(*columns).join(curators).where(*where).order_by(tokens.c.id)
    return [Token(*row) for row in connection.execute(query)]
