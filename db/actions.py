"""Curators' actions and the decisions in them. Nothing here changes or removes a row."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, exists, func, select

from core.decisions import Decision
from db.database import now
from db.rows import insert_many, insert_one, label_columns
from db.schema import actions, curators, decisions, mentions


class ActionKind(StrEnum):
    DECIDE = "decide"
    BULK = "bulk"
    DONE = "done"
    SYNONYM = "synonym"
    UNDO = "undo"


@dataclass(frozen=True, slots=True)
class Origin:
    """Who acts, and for a browser's operation the number that makes a repeat harmless."""

    curator: str
    client: str | None = None
    seq: int | None = None


@dataclass(frozen=True, slots=True)
class Action:
    id: int
    corpus: int | None
    """None for a verdict on a vocabulary."""
    kind: ActionKind
    summary: str
    document: int | None
    undone: bool


_undo = actions.alias("undo")
is_undone = exists().where(_undo.c.undoes_id == actions.c.id)


def record(
    connection: Connection,
    origin: Origin,
    corpus: int | None,
    kind: ActionKind,
    summary: str,
    **about: int,
) -> int:
    curator = connection.scalar(select(curators.c.id).where(curators.c.name == origin.curator))
    return insert_one(
        connection,
        actions,
        corpus_id=corpus,
        curator_id=curator or insert_one(connection, curators, name=origin.curator),
        kind=kind,
        summary=summary,
        client=origin.client,
        seq=origin.seq,
        created_at=now(),
        **about,
    )


def add_decisions(
    connection: Connection,
    action: int,
    made: Mapping[int, tuple[Decision, int | None]],
    shown_model: int | None,
    shown_vocabularies: Mapping[str, str],
) -> None:
    """`made` gives for each mention its decision, and the id of the one that it replaces."""
    rows = [
        {
            "action_id": action,
            "mention_id": mention,
            "verdict": decision.verdict,
            "settled": decision.settled,
            "replaces_id": replaces,
            "shown_model_id": shown_model,
            "shown_vocabularies": dict(shown_vocabularies),
            **label_columns(decision.label),
        }
        for mention, (decision, replaces) in made.items()
    ]
    insert_many(connection, decisions, rows)


def by_id(connection: Connection, action: int) -> Action | None:
    return _newest(connection, actions.c.id == action)


def by_operation(connection: Connection, client: str, seq: int) -> Action | None:
    return _newest(connection, actions.c.client == client, actions.c.seq == seq)


def last_undoable(
    connection: Connection, corpus: int, curator: str | None = None, kind: ActionKind | None = None
) -> Action | None:
    where = [actions.c.corpus_id == corpus, actions.c.kind != ActionKind.UNDO, ~is_undone]
    if curator:
        where.append(
            actions.c.curator_id.in_(select(curators.c.id).where(curators.c.name == curator))
        )
    if kind:
        where.append(actions.c.kind == kind)
    return _newest(connection, *where)


def first_mention(connection: Connection, action: int) -> int | None:
    first: int | None = connection.scalar(
        select(func.min(decisions.c.mention_id)).where(decisions.c.action_id == action)
    )
    return first


def last_id(connection: Connection, corpus: int | None = None) -> int:
    newest = select(func.max(actions.c.id))
    return connection.scalar(newest.where(actions.c.corpus_id == corpus) if corpus else newest) or 0


def count_decisions(connection: Connection, corpus: int, *, after: int = 0) -> int:
    """Actions that decide or undo; marking a document done is neither."""
    counted = select(func.count()).where(
        actions.c.corpus_id == corpus, actions.c.kind != ActionKind.DONE, actions.c.id > after
    )
    return connection.scalar(counted) or 0


def done_documents(connection: Connection, corpus: int) -> dict[int, int]:
    """Each document that is marked done, with the action that marked it."""
    marks = select(actions.c.document_id, actions.c.id).where(
        actions.c.corpus_id == corpus, actions.c.kind == ActionKind.DONE, ~is_undone
    )
    return dict(connection.execute(marks).all())


def decided_counts(connection: Connection, corpus: int) -> dict[int, int]:
    """For each document, how many of its mentions a curator has looked at and decided."""
    counts = (
        select(mentions.c.document_id, func.count(decisions.c.mention_id.distinct()))
        .select_from(
            decisions.join(actions).join(mentions, mentions.c.id == decisions.c.mention_id)
        )
        .where(actions.c.corpus_id == corpus, actions.c.kind == ActionKind.DECIDE, ~is_undone)
        .group_by(mentions.c.document_id)
    )
    return dict(connection.execute(counts).all())


def _newest(connection: Connection, *where: Any) -> Action | None:
    row = connection.execute(
        select(actions, is_undone.label("undone"))
        .where(*where)
        .order_by(actions.c.id.desc())
        .limit(1)
    ).first()
    if row is None:
        return None
    return Action(
        row.id, row.corpus_id, ActionKind(row.kind), row.summary, row.document_id, row.undone
    )
