"""Editors' verdicts on terms. They belong to a vocabulary's name, so they outlive its releases."""

from collections.abc import Mapping

from sqlalchemy import Connection, func, select

from core.synonymy.additions import Relation, SynonymVerdict
from db.actions import is_undone
from db.rows import insert_one
from db.schema import actions, curators, synonym_verdicts


def add(
    connection: Connection,
    action: int,
    vocabulary: str,
    subject: tuple[str, str | None],
    concept: str | None,
    relation: Relation,
    shown_model: int | None,
    shown_vocabularies: Mapping[str, str],
) -> None:
    """`subject` is the term, and its id in another vocabulary if it has one."""
    insert_one(
        connection,
        synonym_verdicts,
        action_id=action,
        vocabulary=vocabulary,
        term=subject[0],
        term_concept=subject[1],
        concept=concept,
        verdict=relation,
        shown_model_id=shown_model,
        shown_vocabularies=dict(shown_vocabularies),
    )


def standing(connection: Connection, vocabulary: str) -> list[SynonymVerdict]:
    """Those that aren't undone, oldest first."""
    rows = connection.execute(
        select(synonym_verdicts, curators.c.name, actions.c.created_at)
        .select_from(synonym_verdicts.join(actions).join(curators))
        .where(synonym_verdicts.c.vocabulary == vocabulary, ~is_undone)
        .order_by(synonym_verdicts.c.id)
    )
    return [
        SynonymVerdict(
            row.action_id,
            row.term,
            row.term_concept,
            row.concept,
            Relation(row.verdict),
            row.name,
            row.created_at,
        )
        for row in rows
    ]


def last_change(connection: Connection) -> int:
    """It grows with each verdict and each undo of one."""
    newest = select(func.max(actions.c.id)).where(actions.c.corpus_id.is_(None))
    return connection.scalar(newest) or 0
