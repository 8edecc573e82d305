"""A corpus's decisions one by one, in the order in which they were made."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, and_, func, or_, select

from core.curation.decisions import SIDE_EFFECTS, Decision, Verdict
from db.curation.actions import is_undone
from db.curation.decision_rows import read_decision
from db.schema import actions, curators, decisions, documents, mentions


@dataclass(frozen=True, slots=True)
class LoggedDecision:
    id: int
    action: int
    curator: str
    created_at: datetime
    private: bool
    undone: bool
    document: str
    mention: int
    text: str
    """The mention's words once the decision was made."""
    decision: Decision


def after(
    connection: Connection,
    corpus: int,
    reader: str,
    blind: Collection[int],
    *,
    with_private: bool,
    last: int,
    limit: int,
) -> list[LoggedDecision]:
    """List those after the id `last`, of the actions that the reader's History has.

    In the reader's `blind` documents, only their own blind work is listed.
    """
    is_own = curators.c.name == reader
    where = [actions.c.corpus_id == corpus, decisions.c.id > last]
    where.append(decisions.c.verdict.not_in((*SIDE_EFFECTS, Verdict.WITHHOLD)))
    if not with_private:
        where.append(or_(is_own, ~actions.c.private))
    if blind:
        where.append(or_(is_own, func.coalesce(actions.c.document_id, 0).not_in(blind)))
        where.append(or_(and_(is_own, actions.c.private), documents.c.id.not_in(blind)))
    rows = connection.execute(
        select(decisions, actions.c.created_at, actions.c.private, is_undone.label("undone"))
        .add_columns(curators.c.name.label("curator"), documents.c.name.label("document"))
        .add_columns(mentions.c.text)
        .select_from(decisions)
        .join(actions, actions.c.id == decisions.c.action_id)
        .join(curators, curators.c.id == actions.c.curator_id)
        .join(mentions, mentions.c.id == decisions.c.mention_id)
        .join(documents, documents.c.id == mentions.c.document_id)
        .where(*where)
        .order_by(decisions.c.id)
        .limit(limit)
    )
    return [
        LoggedDecision(
            row.id,
            row.action_id,
            row.curator,
            row.created_at,
            row.private,
            bool(row.undone),
            row.document,
            row.mention_id,
            (decision.new_words or decision.shown or row).text,
            decision,
        )
        for row in rows
        for decision in [read_decision(row)]
    ]
