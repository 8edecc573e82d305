"""How much work stands, by curator and time."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Text, case, cast, func, or_, select

from core.curation.decisions import SIDE_EFFECTS, Verdict
from db.curation.actions import DECIDING, ActionKind
from db.schema import actions, assignments, curators, decisions, relation_decisions

_IN_BULK = (ActionKind.BULK, ActionKind.RELABEL, ActionKind.CORRECT, ActionKind.CHANGE)
_undo = actions.alias("undo")
# One pass over the undos, where a look-up for each action takes several times as long.
_UNDONE = (
    select(_undo.c.undoes_id)
    .where(_undo.c.undoes_id > 0)
    .group_by(_undo.c.undoes_id)
    .having(func.count() % 2 == 1)
)
# Both engines write a time as "2025-01-31 23:59:…". Every zone's days begin on a quarter hour.
_TIME = cast(actions.c.created_at, Text)
_MINUTE = func.substr(_TIME, 15, 2)
_QUARTER = func.substr(_TIME, 1, 14, type_=Text) + case(
    (_MINUTE < "15", "00"), (_MINUTE < "30", "15"), (_MINUTE < "45", "30"), else_="45"
)


class Work(NamedTuple):
    curator: str
    time: datetime
    """In UTC, to a quarter of an hour."""
    individual: int = 0
    bulk: int = 0
    documents: int = 0


def standing_work(connection: Connection, corpus: int) -> list[Work]:
    names = {row.id: row.name for row in connection.execute(select(curators))}
    work = [
        Work(names[curator], datetime.fromisoformat(time), count - bulk, bulk)
        for query in (_on_mentions(corpus), _on_relations(corpus))
        for curator, time, count, bulk in connection.execute(query)
    ]
    done = _documents_done(connection, corpus)
    return work + [Work(names[curator], time, documents=1) for curator, time in done]


def _on_mentions(corpus: int) -> Select[int, str, int, int]:
    is_work = decisions.c.verdict.not_in((*SIDE_EFFECTS, Verdict.WITHHOLD))
    is_bulk = or_(decisions.c.bulk, actions.c.kind.in_(_IN_BULK))
    return _by_quarter(corpus, decisions.c.mention_id, is_bulk, is_work)


def _on_relations(corpus: int) -> Select[int, str, int, int]:
    return _by_quarter(corpus, relation_decisions.c.relation_id, actions.c.kind.in_(_IN_BULK))


def _by_quarter(
    corpus: int, subject: Any, is_bulk: ColumnElement[bool], *where: ColumnElement[bool]
) -> Select[int, str, int, int]:
    """Count each thing that an action decided on once, whatever it changed there."""
    # The end of an adjudication only copies answers that were counted for their annotators.
    finishing = select(assignments.c.action_id)
    by_action = (
        select(actions.c.curator_id, _QUARTER.label("time"))
        .add_columns(func.count(subject.distinct()).label("things"))
        .add_columns(func.count(case((is_bulk, subject)).distinct()).label("in_bulk"))
        .join_from(actions, subject.table, subject.table.c.action_id == actions.c.id)
        .where(actions.c.corpus_id == corpus, actions.c.kind.in_(DECIDING), *where)
        .where(actions.c.id.not_in(_UNDONE), actions.c.id.not_in(finishing))
        .group_by(actions.c.id)
        .subquery()
    )
    alike = by_action.c.curator_id, by_action.c.time
    sums = func.sum(by_action.c.things), func.sum(by_action.c.in_bulk)
    return select(*alike, *sums).group_by(*alike)


def _documents_done(connection: Connection, corpus: int) -> Iterator[tuple[int, datetime]]:
    """Yield each curator's first mark of a document, among those since it was last reopened."""
    rows = connection.execute(
        select(*actions.c["document_id", "private", "curator_id", "kind", "created_at"])
        .where(actions.c.corpus_id == corpus, actions.c.id.not_in(_UNDONE))
        .where(actions.c.kind.in_((ActionKind.DONE, ActionKind.REOPEN)))
        .order_by(actions.c.id)
    )
    marks: dict[tuple[int, int | None], dict[int, datetime]] = {}
    for document, private, curator, kind, time in rows:
        place = document, curator if private else None
        if kind == ActionKind.REOPEN:
            marks.pop(place, None)
        else:
            marks.setdefault(place, {}).setdefault(curator, time)
    return (mark for by_curator in marks.values() for mark in by_curator.items())
