"""Who is to annotate which document. For each pair, the newest row that isn't undone counts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, Executable, bindparam, select, true

from core.teams import AssignmentMode
from db import people
from db.actions import is_undone
from db.rows import insert_many
from db.schema import actions, assignments, curators

_ALL = (
    select(assignments, curators.c.name)
    .select_from(assignments.join(curators, curators.c.id == assignments.c.curator_id))
    .order_by(assignments.c.id)
)
_OF_CORPUS = _ALL.where(
    select(actions.c.id)
    .where(actions.c.id == assignments.c.action_id, ~is_undone)
    .where(actions.c.corpus_id == bindparam("corpus"))
    .exists()
)
_OF_CURATOR = _OF_CORPUS.where(curators.c.name == bindparam("curator"))


@dataclass(frozen=True, slots=True)
class Assignment:
    document: int
    curator: str
    mode: AssignmentMode
    again: bool = False
    """The document was finished when it was assigned, so only later work finishes it."""
    action: int = 0
    """The one that stored it."""


def add(connection: Connection, action: int, new: Iterable[Assignment]) -> None:
    listed = list(new)
    ids = {name: people.identity(connection, name) for name in {a.curator for a in listed}}
    rows = [
        {
            "action_id": action,
            "document_id": assignment.document,
            "curator_id": ids[assignment.curator],
            "mode": assignment.mode,
            "again": assignment.again,
        }
        for assignment in listed
    ]
    insert_many(connection, assignments, rows)


def standing(connection: Connection, corpus: int, curator: str | None = None) -> list[Assignment]:
    query = _OF_CURATOR if curator else _OF_CORPUS
    return _newest(_rows(connection, query, corpus=corpus, curator=curator))


def assigned_again(connection: Connection, corpus: int, curator: str) -> list[Assignment]:
    ever = assignments.alias("ever")
    documents = select(ever.c.document_id).where(ever.c.again == true())
    query = _OF_CURATOR.where(assignments.c.document_id.in_(documents))
    rows = _rows(connection, query, corpus=corpus, curator=curator)
    return [found for found in _newest(rows) if found.again]


def blind_documents(
    connection: Connection, corpus: int, curator: str | None = None
) -> frozenset[int]:
    """Those under blind annotation: by this curator, or by anyone."""
    return frozenset(a.document for a in standing(connection, corpus, curator) if a.mode.is_blind)


def adjudicated(connection: Connection, corpus: int) -> list[tuple[int, tuple[str, ...]]]:
    """List each finished adjudication's document and annotators, also if it was assigned again."""
    annotators = defaultdict(list)
    is_closing = assignments.c.mode == AssignmentMode.ADJUDICATED
    for row in _rows(connection, _OF_CORPUS.where(is_closing), corpus=corpus):
        annotators[row.action, row.document].append(row.curator)
    return sorted({(document, tuple(sorted(names))) for (_, document), names in annotators.items()})


def of_action(connection: Connection, action: int) -> list[Assignment]:
    return _rows(connection, _ALL.where(assignments.c.action_id == action))


def _newest(rows: Iterable[Assignment]) -> list[Assignment]:
    newest = {(row.document, row.curator): row for row in rows}
    return [found for found in newest.values() if found.mode is not AssignmentMode.WITHDRAWN]


def _rows(connection: Connection, query: Executable, **values: object) -> list[Assignment]:
    rows = connection.execute(query, values)
    return [
        Assignment(row.document_id, row.name, AssignmentMode(row.mode), row.again, row.action_id)
        for row in rows
    ]
