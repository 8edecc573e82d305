"""Curators' actions. Nothing here changes a committed row."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Table,
    Text,
    and_,
    cast,
    func,
    null,
    or_,
    select,
)

from core.curation.decisions import Verdict
from core.curation.teams import AssignmentMode, Person
from core.vocabulary.identifiers import Link
from db.curation import people
from db.rows import (
    insert_one,
    link_reader,
    update_one,
)
from db.schema import actions, assignments, comments, curators, decisions, documents, mentions, now


class ActionKind(StrEnum):
    DECIDE = "decide"
    EDIT = "edit"
    LIMIT = "limit"
    """It keeps an added or rejected mention from its repeats."""
    RELABEL = "relabel"
    """Composites, in bulk."""
    BULK = "bulk"
    FIX = "fix"
    """Of what an audit found."""
    CORRECT = "correct"
    """The changes that a corrected file had."""
    MOVE = "move"
    """Of documents to another split."""
    DONE = "done"
    REOPEN = "reopen"
    """A document that was marked done."""
    ASSIGN = "assign"
    ADJUDICATE = "adjudicate"
    SYNONYM = "synonym"
    DUPLICATE = "duplicate"
    """A verdict on two concepts of one vocabulary."""
    CODE = "code"
    """A decision on a string of a table."""
    ATTRIBUTE = "attribute"
    RELATE = "relate"
    COMMENT = "comment"
    CONVENTION = "convention"
    """A change to the guidelines, to the schema, or to the note on a concept."""
    CHANGE = "change"
    """Of the hits of a search, of a type's name, or of a concept that is merged into another."""
    RELEASE = "release"
    """It freezes a release, or deletes one."""
    CHECK = "check"
    """It draws a sample of a release, or judges one of its mentions."""
    UNDO = "undo"
    """It takes an action back, or restores one that was taken back."""


DECIDING = (
    ActionKind.DECIDE, ActionKind.EDIT, ActionKind.RELABEL, ActionKind.BULK, ActionKind.FIX,
    ActionKind.CORRECT, ActionKind.ADJUDICATE, ActionKind.ATTRIBUTE, ActionKind.RELATE,
    ActionKind.CHANGE,
)  # fmt: skip
"""The kinds that change a corpus's mentions or relations."""


@dataclass(frozen=True, slots=True)
class Actor:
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
    """None for what belongs to a vocabulary: a verdict, or a decision on a table's string."""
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


_NEWEST = select(func.max(actions.c.id))
_undo = actions.alias("undo")
is_undone = select(func.count()).where(_undo.c.undoes_id == actions.c.id).scalar_subquery() % 2 == 1
last_undo = select(func.max(_undo.c.id)).where(_undo.c.undoes_id == actions.c.id).scalar_subquery()
_closing, _closing_undo = assignments.alias("closing"), actions.alias("turn")
_closing_undos = select(func.count()).where(_closing_undo.c.undoes_id == _closing.c.action_id)
is_adjudicated = and_(
    actions.c.private,
    select(_closing.c.id)
    .where(
        _closing.c.document_id == actions.c.document_id, _closing_undos.scalar_subquery() % 2 == 0
    )
    .where(_closing.c.curator_id == actions.c.curator_id, _closing.c.action_id > actions.c.id)
    .where(_closing.c.mode == AssignmentMode.ADJUDICATED)
    .exists(),
)
"""Whether an action is blind work of a round that has ended."""


def record(
    connection: Connection,
    actor: Actor,
    corpus: int | None,
    kind: ActionKind,
    summary: str,
    document: int | None = None,
    private: bool = False,
    undoes_id: int | None = None,
) -> int:
    return insert_one(
        connection,
        actions,
        corpus_id=corpus,
        curator_id=people.identity(connection, actor.curator),
        kind=kind,
        summary=summary,
        document_id=document,
        private=private,
        undoes_id=undoes_id,
        client=actor.client,
        seq=actor.seq,
        created_at=now(),
    )


def extend_summary(connection: Connection, action: int, sentence: str) -> None:
    """Add what came of an action, in the transaction that records it."""
    update_one(connection, actions, action, summary=actions.c.summary + f". {sentence}")


def by_id(connection: Connection, action: int) -> Action | None:
    return _newest(connection, actions.c.id == action)


def by_operation(connection: Connection, client: str, seq: int) -> Action | None:
    return _newest(connection, actions.c.client == client, actions.c.seq == seq)


def last_undoable(
    connection: Connection,
    corpus: int,
    curator: str | None = None,
    *kinds: ActionKind,
    blind: Collection[int] | None = None,
) -> Action | None:
    """Find the newest standing action. With `blind`, only one whose effect the curator sees."""
    where = [actions.c.corpus_id == corpus, actions.c.kind != ActionKind.UNDO, ~is_undone]
    if curator:
        where.append(curators.c.name == curator)
    if kinds:
        where.append(actions.c.kind.in_(kinds))
    if blind is not None:
        where.append(actions.c.private == func.coalesce(actions.c.document_id, 0).in_(blind))
        where.append(~is_adjudicated)
    return _newest(connection, *where)


def history(
    connection: Connection,
    corpus: int | None,
    reader: str,
    blind: Collection[int],
    *,
    with_private: bool,
    curator: str | None,
    before: int | None,
    limit: int,
) -> list[Action]:
    """List the corpus's actions and those that belong to vocabularies, newest first.

    Other people's are left out in the reader's `blind` documents.
    """
    where = [or_(actions.c.corpus_id == corpus, actions.c.corpus_id.is_(None))]
    if curator:
        where.append(curators.c.name == curator)
    if before:
        where.append(actions.c.id < before)
    is_own = curators.c.name == reader
    if not with_private:
        where.append(or_(is_own, ~actions.c.private))
    if blind:
        where.append(or_(is_own, func.coalesce(actions.c.document_id, 0).not_in(blind)))
    return _select(connection, where, limit)


class Touched(NamedTuple):
    """A mention that an action decided."""

    document: int
    document_name: str
    text: str
    link: Link | None


def touched(connection: Connection, ids: Collection[int]) -> dict[int, list[Touched]]:
    """List the distinct mentions that each action decided."""
    link, read = cast(decisions.c.link, Text), link_reader()
    rows = connection.execute(
        select(decisions.c.action_id, documents.c.id, documents.c.name, mentions.c.text, link)
        .select_from(decisions.join(mentions).join(documents))
        .where(decisions.c.action_id.in_(ids), decisions.c.verdict != Verdict.WITHHOLD)
        .distinct()
    )
    by_action = defaultdict(list)
    for action, document, name, text, concepts in rows:
        by_action[action].append(Touched(document, name, text, read(concepts)))
    return by_action


def first_mention(connection: Connection, action: int) -> int | None:
    of_action = select(decisions.c.mention_id).where(decisions.c.action_id == action)
    first: int | None = connection.scalar(of_action.order_by(decisions.c.id).limit(1))
    return first or connection.scalar(
        select(comments.c.mention_id).where(comments.c.action_id == action)
    )


def last_id(connection: Connection, corpus: int | None = None) -> int:
    newest = _NEWEST.where(actions.c.corpus_id == corpus) if corpus else _NEWEST
    return connection.scalar(newest) or 0


def last_change_of(connection: Connection, table: Table) -> int:
    """Find the newest action that has a row in the table, or undoes or restores one that has."""
    undo, made = connection.execute(_last_changes(table)).one()
    return max(undo or 0, made or 0)


@cache
def _last_changes(table: Table) -> Executable:
    """Each save asks ten times, and building the statement takes longer than running it."""
    has_row = select(table.c.id).where(table.c.action_id == actions.c.undoes_id).exists()
    undos = select(func.max(actions.c.id)).where(actions.c.undoes_id > 0, has_row)
    made = select(func.max(table.c.action_id))
    return select(undos.scalar_subquery(), made.scalar_subquery())


def count_decisions(connection: Connection, corpus: int) -> int:
    """Count the actions that decide or edit, and aren't undone."""
    return connection.scalar(select(func.count()).where(*_deciding(corpus), ~is_undone)) or 0


def count_changes(connection: Connection, corpus: int, after: int) -> int:
    """Count the deciding actions that began or ceased to count since the action `after`."""
    return connection.scalar(select(func.count()).where(*_deciding(corpus), changed(after))) or 0


def changed(after: int) -> ColumnElement[bool]:
    """Match actions that are newer than `after` and stand, or were undone or restored since."""
    later_undos = select(func.count()).where(_undo.c.undoes_id == actions.c.id, _undo.c.id > after)
    is_new = and_(actions.c.id > after, ~is_undone)
    is_toggled = and_(actions.c.id <= after, later_undos.scalar_subquery() % 2 == 1)
    return or_(is_new, is_toggled)


def done_marks(connection: Connection, corpus: int) -> dict[tuple[int, str | None], int]:
    """Find the action that marked each document done, by document and blind annotator.

    The annotator is None in a mark for everyone, which a finished adjudication also is.
    """
    kinds = (ActionKind.DONE, ActionKind.REOPEN)
    marks = (
        select(actions.c.document_id, actions.c.private, curators.c.name)
        .add_columns(actions.c.id, actions.c.kind)
        .join(curators)
        .where(actions.c.corpus_id == corpus, actions.c.kind.in_(kinds), ~is_undone)
        .where(~is_adjudicated)
    )
    adjudicated = (
        select(assignments.c.document_id, actions.c.private, null(), actions.c.id, actions.c.kind)
        .join(actions)
        .where(actions.c.corpus_id == corpus, actions.c.kind == ActionKind.ADJUDICATE, ~is_undone)
    )
    rows = [*connection.execute(marks), *connection.execute(adjudicated)]
    newest = {
        (document, name if private else None): (action, kind)
        for document, private, name, action, kind in sorted(rows, key=lambda row: row.id)
    }
    return {place: action for place, (action, kind) in newest.items() if kind != ActionKind.REOPEN}


def _deciding(corpus: int) -> tuple[ColumnElement[bool], ...]:
    return actions.c.corpus_id == corpus, actions.c.kind.in_(DECIDING)


def _newest(connection: Connection, *where: Any) -> Action | None:
    return next(iter(_select(connection, where, 1)), None)


def _select(connection: Connection, where: Iterable[Any], limit: int) -> list[Action]:
    rows = connection.execute(
        select(actions, curators.c.name, documents.c.name.label("place"), is_undone.label("undone"))
        .select_from(actions.join(curators))
        .outerjoin(documents, documents.c.id == actions.c.document_id)
        .where(*where)
        .order_by(actions.c.id.desc())
        .limit(limit)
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
