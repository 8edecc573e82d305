"""Who is to annotate which document. For each pair, the newest row that isn't undone counts."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, Executable, bindparam, select, true

from core.curation.teams import AssignmentMode
from core.curation.viewer import Round, Viewer
from db.curation import people
from db.curation.actions import is_undone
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
    """It isn't blind, and the document was finished, so only later work finishes it."""
    action: int = 0
    """The action that stored it."""


@dataclass(frozen=True, slots=True)
class Adjudication:
    action: int
    document: int
    annotators: list[str]


def add(connection: Connection, action: int, new: Collection[Assignment]) -> None:
    ids = {name: people.identity(connection, name) for name in {a.curator for a in new}}
    rows = [
        {
            "action_id": action,
            "document_id": assignment.document,
            "curator_id": ids[assignment.curator],
            "mode": assignment.mode,
            "again": assignment.again,
        }
        for assignment in new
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
    return [assignment for assignment in _newest(rows) if assignment.again]


def blind_documents(
    connection: Connection, corpus: int, curator: str | None = None
) -> frozenset[int]:
    """Find the documents under blind annotation: by this curator, or by anyone."""
    return frozenset(a.document for a in standing(connection, corpus, curator) if a.mode.is_blind)


def viewer(connection: Connection, corpus: int, curator: str, *, finished: bool = False) -> Viewer:
    """Return the curator's viewer: where they annotate blind, it sees their work of this round.

    With `finished`, the same goes for documents whose annotation has been adjudicated.
    """
    rows = _rows(connection, _OF_CURATOR, corpus=corpus, curator=curator)
    blind = {
        row.document
        for row in _newest(rows)
        if row.mode.is_blind or (finished and row.mode is AssignmentMode.ADJUDICATED)
    }
    newest = {round_.document: round_ for round_ in _rounds(rows) if round_.document in blind}
    return Viewer.of(curator, newest.values())


def rounds(connection: Connection, corpus: int, curator: str) -> list[Round]:
    """List the curator's blind annotations, each document's oldest first.

    The last is always open, since work outlasts an assignment that is undone.
    """
    all_rounds = _rounds(_rows(connection, _OF_CURATOR, corpus=corpus, curator=curator))
    newest = {round_.document: round_ for round_ in all_rounds}
    return all_rounds + [Round(r.document, r.until) for r in newest.values() if r.until]


def adjudicated(connection: Connection, corpus: int) -> list[Adjudication]:
    """List the finished adjudications, oldest first, even of documents assigned again."""
    annotators = defaultdict(list)
    is_closing = assignments.c.mode == AssignmentMode.ADJUDICATED
    for row in _rows(connection, _OF_CORPUS.where(is_closing), corpus=corpus):
        annotators[row.action, row.document].append(row.curator)
    return [Adjudication(*key, sorted(names)) for key, names in annotators.items()]


def of_action(connection: Connection, action: int) -> list[Assignment]:
    return _rows(connection, _ALL.where(assignments.c.action_id == action))


def _rounds(rows: Iterable[Assignment]) -> list[Round]:
    """Group rows into rounds. A document taken back and given again is still one round."""
    ended: dict[int, int] = {}
    by_start: dict[tuple[int, int], Round] = {}
    for row in rows:
        key = row.document, ended.get(row.document, 0)
        if row.mode is AssignmentMode.ADJUDICATED:
            by_start[key], ended[row.document] = Round(*key, row.action), row.action
        elif row.mode.is_blind:
            by_start[key] = Round(*key)
    return list(by_start.values())


def _newest(rows: Iterable[Assignment]) -> list[Assignment]:
    newest = {(row.document, row.curator): row for row in rows}
    return [row for row in newest.values() if row.mode is not AssignmentMode.WITHDRAWN]


def _rows(connection: Connection, query: Executable, **values: object) -> list[Assignment]:
    rows = connection.execute(query, values)
    return [
        Assignment(row.document_id, row.name, AssignmentMode(row.mode), row.again, row.action_id)
        for row in rows
    ]


def is_aided(connection: Connection, corpus: int, curator: str, document: int) -> bool:
    """Say whether the curator sees what was imported or predicted for a document."""
    return not any(
        (task.document, task.mode) == (document, AssignmentMode.UNAIDED)
        for task in standing(connection, corpus, curator)
    )


def was_aided(connection: Connection, document: int, annotator: Viewer) -> bool:
    """Say whether an annotator saw what was imported, in the round that their viewer has."""
    stands = select(actions.c.id).where(actions.c.id == assignments.c.action_id, ~is_undone)
    of_document = _ALL.where(assignments.c.document_id == document, stands.exists())
    rows = _rows(connection, of_document.where(curators.c.name == annotator.curator))
    modes = [
        row.mode
        for row in rows
        if row.mode.is_blind and annotator.sees(document, row.curator, True, row.action)
    ]
    return not modes or modes[-1] is not AssignmentMode.UNAIDED
