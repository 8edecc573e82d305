"""What an added or rejected mention did to the suggestions of its words."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, select

from core.curation.decisions import Verdict
from db.curation.actions import ActionKind, is_undone
from db.schema import actions, curators, decisions

_SOURCES = (Verdict.ADD, Verdict.RESHAPE, Verdict.NOT_ENTITY)
_EFFECTS = (Verdict.OFFER, Verdict.WITHDRAW)


class DecisionRow(NamedTuple):
    id: int
    mention: int
    verdict: str
    bulk: bool
    """An offer or withdrawal is bulk unless it is within the words that the curator was at."""


def of_actions(connection: Connection, ids: Collection[int]) -> list[DecisionRow]:
    """List the actions' edits and rejections, and the offers and withdrawals that they caused."""
    rows = connection.execute(
        select(decisions.c.id, decisions.c.mention_id, decisions.c.verdict, decisions.c.bulk)
        .where(decisions.c.action_id.in_(ids))
        .where(decisions.c.verdict.in_(_SOURCES + _EFFECTS))
        .order_by(decisions.c.id)
    )
    return [DecisionRow(*row) for row in rows]


def newest_source(connection: Connection, corpus: int, curator: str, among: int) -> int | None:
    """Find the newest that adds, edits or rejects, among the curator's last standing actions."""
    recent = connection.scalars(
        select(actions.c.id)
        .join(curators)
        .where(actions.c.corpus_id == corpus, curators.c.name == curator, ~is_undone)
        .where(actions.c.kind.in_((ActionKind.DECIDE, ActionKind.EDIT, ActionKind.DONE)))
        .order_by(actions.c.id.desc())
        .limit(among)
    ).all()
    for action in recent:
        of_action = select(decisions.c.verdict).where(decisions.c.action_id == action)
        if connection.scalar(of_action.order_by(decisions.c.id).limit(1)) in _SOURCES:
            return int(action)
    return None


def reaches_repeats(connection: Connection, action: int) -> bool | None:
    """Say whether it offered or withdrew in other places. None if it did neither anywhere."""
    query = select(decisions.c.bulk).where(decisions.c.action_id == action).distinct()
    elsewhere = connection.scalars(query.where(decisions.c.verdict.in_(_EFFECTS))).all()
    return any(elsewhere) if elsewhere else None


def is_limited(connection: Connection, action: int) -> bool:
    """Say whether a standing action has kept this one to its own place."""
    of_action = select(decisions.c.id, decisions.c.mention_id).where(
        decisions.c.action_id == action
    )
    source, mention = connection.execute(of_action.order_by(decisions.c.id).limit(1)).one()
    limits = (
        select(decisions.c.id)
        .join(actions)
        .where(decisions.c.mention_id == mention, decisions.c.verdict == Verdict.LIMIT)
        .where(decisions.c.replaces_id == source, ~is_undone)
    )
    return connection.scalar(limits.limit(1)) is not None
