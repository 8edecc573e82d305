"""Curators' actions and the decisions in them. Nothing here changes or removes a row."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, func, or_, select

from core.decisions import Decision
from core.teams import Person
from db import people
from db.database import now
from db.rows import insert_many, insert_one, label_columns
from db.schema import actions, curators, decisions, documents


class ActionKind(StrEnum):
    DECIDE = "decide"
    EDIT = "edit"
    RELABEL = "relabel"
    """Composites, in bulk."""
    BULK = "bulk"
    FIX = "fix"
    """Of what an audit found."""
    MOVE = "move"
    """Of documents to another split."""
    DONE = "done"
    ASSIGN = "assign"
    ADJUDICATE = "adjudicate"
    SYNONYM = "synonym"
    UNDO = "undo"
    """It takes an action back, or restores one that was taken back."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Who acts, and for a browser's operation the number that makes a repeat harmless."""

    person: Person
    client: str | None = None
    seq: int | None = None

    @property
    def curator(self) -> str:
        return self.person.name


@dataclass(frozen=True, slots=True)
class Action:
    id: int
    corpus: int | None
    """None for a verdict on a vocabulary."""
    kind: ActionKind
    summary: str
    curator: str
    document: int | None
    document_name: str | None
    private: bool
    """Part of a blind annotation."""
    undoes: int | None
    undone: bool
    created_at: datetime


_undo = actions.alias("undo")
is_undone = select(func.count()).where(_undo.c.undoes_id == actions.c.id).scalar_subquery() % 2 == 1
last_undo = select(func.max(_undo.c.id)).where(_undo.c.undoes_id == actions.c.id).scalar_subquery()


def record(
    connection: Connection,
    origin: Origin,
    corpus: int | None,
    kind: ActionKind,
    summary: str,
    *,
    private: bool = False,
    **about: int | None,
) -> int:
    return insert_one(
        connection,
        actions,
        corpus_id=corpus,
        curator_id=people.identity(connection, origin.curator),
        kind=kind,
        summary=summary,
        private=private,
        client=origin.client,
        seq=origin.seq,
        created_at=now(),
        **about,
    )


def add_decisions(
    connection: Connection,
    action: int,
    made: Iterable[tuple[int, Decision, int | None]],
    shown_model: int | None = None,
    shown_vocabularies: Mapping[str, str] | None = None,
) -> None:
    """`made` gives a mention, its decision, and the id of the one that it replaces."""
    rows = [
        {
            "action_id": action,
            "mention_id": mention,
            "verdict": decision.verdict,
            "settled": decision.settled,
            "bulk": decision.bulk,
            "note": decision.note,
            "replaces_id": replaces,
            "shown_model_id": shown_model,
            "shown_vocabularies": dict(shown_vocabularies or {}),
            **label_columns(decision.label),
            **{
                f"new_{field}": getattr(decision.shape, field, None)
                for field in ("type", "fragments", "text", "key")
            },
        }
        for mention, decision, replaces in made
    ]
    insert_many(connection, decisions, rows)


def by_id(connection: Connection, action: int) -> Action | None:
    return _newest(connection, actions.c.id == action)


def by_operation(connection: Connection, client: str, seq: int) -> Action | None:
    return _newest(connection, actions.c.client == client, actions.c.seq == seq)


def last_undoable(
    connection: Connection, corpus: int, curator: str | None = None, *kinds: ActionKind
) -> Action | None:
    where = [actions.c.corpus_id == corpus, actions.c.kind != ActionKind.UNDO, ~is_undone]
    if curator:
        where.append(curators.c.name == curator)
    if kinds:
        where.append(actions.c.kind.in_(kinds))
    return _newest(connection, *where)


def history(
    connection: Connection,
    corpus: int,
    reader: Person,
    blind: Collection[int],
    *,
    curator: str | None,
    containing: str,
    limit: int,
    offset: int,
) -> list[Action]:
    """The corpus's actions and the verdicts on terms, newest first."""
    where = [or_(actions.c.corpus_id == corpus, actions.c.corpus_id.is_(None))]
    if curator:
        where.append(curators.c.name == curator)
    is_own = curators.c.name == reader.name
    if not reader.is_admin:
        where.append(or_(is_own, ~actions.c.private))
    if blind:
        where.append(or_(is_own, func.coalesce(actions.c.document_id, 0).not_in(blind)))
    where += [
        or_(actions.c.summary.icontains(word, autoescape=True), documents.c.name == word)
        for word in containing.split()
    ]
    return _listed(connection, where, limit, offset)


def first_mention(connection: Connection, action: int) -> int | None:
    of_action = select(decisions.c.mention_id).where(decisions.c.action_id == action)
    first: int | None = connection.scalar(of_action.order_by(decisions.c.id).limit(1))
    return first


def last_id(connection: Connection, corpus: int | None = None) -> int:
    newest = select(func.max(actions.c.id))
    return connection.scalar(newest.where(actions.c.corpus_id == corpus) if corpus else newest) or 0


def count_decisions(connection: Connection, corpus: int, *, after: int = 0) -> int:
    """Actions that decide, edit or undo."""
    counted = select(func.count()).where(
        actions.c.corpus_id == corpus,
        actions.c.kind.not_in((ActionKind.DONE, ActionKind.ASSIGN, ActionKind.MOVE)),
        actions.c.id > after,
    )
    return connection.scalar(counted) or 0


def done_marks(connection: Connection, corpus: int) -> dict[tuple[int, str | None], int]:
    """The action that marked a document done: for everyone, or for one blind annotator."""
    marks = (
        select(actions.c.document_id, actions.c.private, curators.c.name, actions.c.id)
        .join(curators)
        .where(actions.c.corpus_id == corpus, actions.c.kind == ActionKind.DONE, ~is_undone)
        .order_by(actions.c.id)
    )
    return {
        (document, name if private else None): action
        for document, private, name, action in connection.execute(marks)
    }


def _newest(connection: Connection, *where: Any) -> Action | None:
    return next(iter(_listed(connection, where, 1, 0)), None)


def _listed(connection: Connection, where: Iterable[Any], limit: int, offset: int) -> list[Action]:
    rows = connection.execute(
        select(actions, curators.c.name, documents.c.name.label("place"), is_undone.label("undone"))
        .select_from(
            actions.join(curators).outerjoin(documents, documents.c.id == actions.c.document_id)
        )
        .where(*where)
        .order_by(actions.c.id.desc())
        .limit(limit)
        .offset(offset)
    )
    return [
        Action(
            row.id,
            row.corpus_id,
            ActionKind(row.kind),
            row.summary,
            row.name,
            row.document_id,
            row.place,
            row.private,
            row.undoes_id,
            bool(row.undone),
            row.created_at,
        )
        for row in rows
    ]
