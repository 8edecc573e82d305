"""Lists of terms that wait for a verdict, with the suggestions that a job found for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, select, update

from db.database import Database, now
from db.rows import delete_in_chunks, insert_many, insert_one, pack, unpack
from db.schema import Visibility, listed_terms, term_lists


@dataclass(frozen=True, slots=True)
class TermList:
    id: int
    name: str
    model: int | None


def listed(connection: Connection, vocabulary: str) -> list[TermList]:
    """Newest first."""
    ready = select(term_lists).where(
        term_lists.c.vocabulary == vocabulary, term_lists.c.visibility == Visibility.READY
    )
    rows = connection.execute(ready.order_by(term_lists.c.id.desc()))
    return [TermList(row.id, row.name, row.model_id) for row in rows]


def begin(connection: Connection, vocabulary: str, name: str, model: int | None) -> int:
    return insert_one(
        connection,
        term_lists,
        vocabulary=vocabulary,
        name=name,
        visibility=Visibility.PENDING,
        model_id=model,
        created_at=now(),
    )


def add(
    connection: Connection, term_list: int, terms: Sequence[tuple[str, str, float, Any]]
) -> None:
    """Each term's key, text, best score and details."""
    rows = [
        {"list_id": term_list, "key": key, "term": term, "score": score, "details": pack(details)}
        for key, term, score, details in terms
    ]
    insert_many(connection, listed_terms, rows)


def publish(connection: Connection, term_list: int, vocabulary: str, name: str) -> None:
    """It takes the place of an earlier list of that name."""
    earlier = (term_lists.c.vocabulary == vocabulary, term_lists.c.name == name)
    connection.execute(update(term_lists).where(*earlier).values(visibility=Visibility.DISCARDED))
    own = update(term_lists).where(term_lists.c.id == term_list)
    connection.execute(own.values(visibility=Visibility.READY))


def discard(connection: Connection, term_list: int) -> None:
    own = update(term_lists).where(term_lists.c.id == term_list)
    connection.execute(own.values(visibility=Visibility.DISCARDED))


def purge(database: Database) -> None:
    """Remove the lists that aren't ready. Call it only while none is being filled."""
    with database.read() as connection:
        unready = select(term_lists.c.id).where(term_lists.c.visibility != Visibility.READY)
        found = connection.scalars(unready).all()
    for each in found:
        delete_in_chunks(database, listed_terms, listed_terms.c.list_id == each, 5000)
        with database.write() as connection:
            connection.execute(delete(term_lists).where(term_lists.c.id == each))


def terms(connection: Connection, term_list: int) -> list[tuple[str, str, float]]:
    """Key, text and best score, surest first."""
    own = listed_terms.c
    rows = select(own.key, own.term, own.score).where(own.list_id == term_list)
    return [
        (row.key, row.term, row.score)
        for row in connection.execute(rows.order_by(own.score.desc(), own.id))
    ]


def details(connection: Connection, term_list: int, keys: Sequence[str]) -> dict[str, Any]:
    own = listed_terms.c
    rows = select(own.key, own.details).where(own.list_id == term_list, own.key.in_(keys))
    return {key: unpack(packed) for key, packed in connection.execute(rows)}
