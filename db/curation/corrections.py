"""The corrections that imported files offer. They count only once an action applies them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, delete, select

from core.curation.corrections.changes import Correction
from core.curation.decisions import SIDE_EFFECTS, Verdict
from db.curation.actions import changed, is_undone
from db.rows import insert_one, pack, unpack, update_one
from db.schema import actions, correction_sets, decisions, now

_IS_APPLIED = (
    select(actions.c.id)
    .where(actions.c.id == correction_sets.c.applied_by_action_id, ~is_undone)
    .exists()
)


@dataclass(frozen=True, slots=True)
class CorrectionSet:
    id: int
    files: str
    last_action: int
    """The corpus's newest action when the files were compared with it."""
    notes: tuple[str, ...]
    created_at: datetime
    is_applied: bool


@cache
def _adapter() -> TypeAdapter[Sequence[Correction]]:
    return TypeAdapter(Sequence[Correction])


def packed(corrections: Sequence[Correction]) -> bytes:
    return pack(_adapter().dump_python(corrections, mode="json"))


def add(
    connection: Connection,
    corpus: int,
    files: str,
    last_action: int,
    notes: Sequence[str],
    corrections: bytes,
) -> int:
    row = {"files": files, "last_action_id": last_action, "notes": list(notes)}
    return insert_one(
        connection,
        correction_sets,
        corpus_id=corpus,
        corrections=corrections,
        created_at=now(),
        **row,
    )


def waiting(connection: Connection, corpus: int) -> list[CorrectionSet]:
    """List the sets that aren't applied, or whose action is undone, newest first."""
    return _select(connection, correction_sets.c.corpus_id == corpus, ~_IS_APPLIED)


def by_id(connection: Connection, corpus: int, set_id: int) -> CorrectionSet | None:
    where = correction_sets.c.corpus_id == corpus, correction_sets.c.id == set_id
    return next(iter(_select(connection, *where)), None)


def load(connection: Connection, set_id: int) -> Sequence[Correction]:
    query = select(correction_sets.c.corrections).where(correction_sets.c.id == set_id)
    stored = connection.scalar(query)
    return _adapter().validate_python(unpack(stored)) if stored else ()


def mark_applied(connection: Connection, set_id: int, action: int) -> None:
    update_one(connection, correction_sets, set_id, applied_by_action_id=action)


def remove(connection: Connection, set_id: int) -> None:
    connection.execute(delete(correction_sets).where(correction_sets.c.id == set_id))


def mentions_changed(connection: Connection, corpus: int, after: int) -> set[int]:
    """Find the mentions whose decisions aren't those that counted at the action `after`."""
    toggled = select(actions.c.id).where(actions.c.corpus_id == corpus, changed(after))
    query = select(decisions.c.mention_id).where(
        decisions.c.action_id.in_(toggled.where(~actions.c.private)),
        decisions.c.verdict.not_in((*SIDE_EFFECTS, Verdict.WITHHOLD, Verdict.ATTRIBUTE)),
    )
    return set(connection.scalars(query))


def _select(connection: Connection, *where: ColumnElement[bool]) -> list[CorrectionSet]:
    columns = correction_sets.c["id", "files", "last_action_id", "notes", "created_at"]
    query = select(*columns, _IS_APPLIED).where(*where).order_by(correction_sets.c.id.desc())
    return [
        CorrectionSet(r.id, r.files, r.last_action_id, tuple(r.notes), r.created_at, bool(r[-1]))
        for r in connection.execute(query)
    ]
