"""Editors' verdicts on terms, and on pairs of concepts; their action's kind says which.

They belong to a vocabulary's name, so they outlive its releases.
"""

from collections.abc import Mapping
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, and_, func, or_, select

from core.synonymy.additions import SynonymVerdict, TermRelation, subject_key
from core.synonymy.judged_pairs import ConceptVerdict
from db.curation.actions import ActionKind, changed, is_undone, last_change_of
from db.rows import insert_one
from db.schema import actions, curators, synonym_verdicts

_Verdict = TypeVar("_Verdict", bound=SynonymVerdict)


def add(
    connection: Connection,
    action: int,
    vocabulary: str,
    subject: tuple[str, str | None],
    concept: str | None,
    relation: TermRelation,
    shown_model: int | None,
    shown_vocabularies: Mapping[str, str],
) -> None:
    """Store a verdict. `subject` is the term, and its id in another vocabulary if it has one."""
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
    """List the verdicts on terms that aren't undone, oldest first."""
    return _load(connection, synonym_verdicts.c.vocabulary == vocabulary, ~is_undone)


def judged_terms(connection: Connection) -> set[str]:
    """Collect the terms that any verdict was ever about, in any vocabulary."""
    return set(connection.scalars(select(synonym_verdicts.c.term).distinct()))


def standing_on_pairs(connection: Connection, vocabulary: str) -> list[ConceptVerdict]:
    where = synonym_verdicts.c.vocabulary == vocabulary, ~is_undone
    return _read(connection, ConceptVerdict, actions.c.kind == ActionKind.DUPLICATE, *where)


def relevant_to(
    connection: Connection, vocabulary: str, subject: str, concept: str | None
) -> list[SynonymVerdict]:
    """List a subject's standing verdicts, and those that made their concepts or the given one."""
    columns = synonym_verdicts.c
    terms = select(columns.id, columns.term, columns.term_concept, columns.concept)
    rows = [
        row
        for row in connection.execute(terms.where(columns.vocabulary == vocabulary))
        if subject_key(row.term, row.term_concept) == subject
    ]
    concepts = {concept, *(row.concept for row in rows)} - {None}
    makes_one = and_(columns.verdict == TermRelation.NEW, columns.concept.in_(concepts))
    wanted = or_(columns.id.in_([row.id for row in rows]), makes_one)
    return _load(connection, columns.vocabulary == vocabulary, wanted, ~is_undone)


def of_action(connection: Connection, action: int) -> tuple[str, SynonymVerdict]:
    """Return an action's vocabulary and verdict, whether or not it is undone."""
    in_action = synonym_verdicts.c.action_id == action
    vocabulary = select(synonym_verdicts.c.vocabulary).where(in_action)
    return connection.execute(vocabulary).scalar_one(), _load(connection, in_action)[0]


def count_changes(connection: Connection, vocabulary: str, after: int) -> int:
    """Count the verdicts that were given, undone or restored since that action."""
    verdicts = select(func.count()).select_from(synonym_verdicts.join(actions))
    of_vocabulary = synonym_verdicts.c.vocabulary == vocabulary
    return connection.scalar(verdicts.where(of_vocabulary, changed(after))) or 0


def is_any_taken_back(connection: Connection, vocabulary: str, after: int) -> bool:
    """Tell whether a verdict that stood at that action has been undone since."""
    where = synonym_verdicts.c.vocabulary == vocabulary, changed(after), is_undone
    verdicts = select(func.count()).select_from(synonym_verdicts.join(actions))
    return bool(connection.scalar(verdicts.where(*where)))


def last_change(connection: Connection) -> int:
    """Return a number that grows with each verdict and each undo of one."""
    return last_change_of(connection, synonym_verdicts)


def _load(connection: Connection, *where: ColumnElement[bool]) -> list[SynonymVerdict]:
    return _read(connection, SynonymVerdict, actions.c.kind == ActionKind.SYNONYM, *where)


def _read(
    connection: Connection, verdict: type[_Verdict], *where: ColumnElement[bool]
) -> list[_Verdict]:
    rows = connection.execute(
        select(synonym_verdicts, curators.c.name, actions.c.created_at, actions.c.client)
        .select_from(synonym_verdicts.join(actions).join(curators))
        .where(*where)
        .order_by(synonym_verdicts.c.id)
    )
    return [
        verdict(
            row.action_id,
            row.term,
            row.term_concept,
            row.concept,
            TermRelation(row.verdict),
            row.name,
            row.created_at,
            row.client,
        )
        for row in rows
    ]
