"""A release's sample, and the verdicts on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from core.releases.sampling import SampleVerdict
from db.curation.actions import is_undone
from db.rows import insert_many, insert_one
from db.schema import actions, curators, sample_draws, sample_items, sample_verdicts


@dataclass(frozen=True, slots=True)
class SampleItem:
    position: int
    document: int
    mention: int


@dataclass(frozen=True, slots=True)
class StoredVerdict:
    verdict: SampleVerdict
    action: int
    curator: str
    client: str | None


def draws(connection: Connection, release: int) -> list[int]:
    """List the sizes of the draws that stand, from the smallest."""
    sizes = select(sample_draws.c.size).join(actions).where(sample_draws.c.release_id == release)
    return sorted(set(connection.scalars(sizes.where(~is_undone))))


def add_draw(
    connection: Connection, release: int, action: int, drawn: Sequence[SampleItem]
) -> None:
    """Store a draw, with those of its items that no earlier one had."""
    known = len(items(connection, release, len(drawn)))
    insert_one(connection, sample_draws, action_id=action, release_id=release, size=len(drawn))
    rows = [
        {"position": item.position, "document_id": item.document, "mention_id": item.mention}
        for item in drawn[known:]
    ]
    insert_many(connection, sample_items, [row | {"release_id": release} for row in rows])


def items(connection: Connection, release: int, size: int) -> list[SampleItem]:
    table = sample_items.c
    query = select(table.position, table.document_id, table.mention_id)
    query = query.where(table.release_id == release, table.position < size)
    return [SampleItem(*row) for row in connection.execute(query.order_by(table.position))]


def add_verdict(
    connection: Connection, release: int, action: int, position: int, verdict: SampleVerdict
) -> None:
    row = {"release_id": release, "position": position, "verdict": verdict}
    insert_one(connection, sample_verdicts, action_id=action, **row)


def verdicts(connection: Connection, release: int) -> dict[int, StoredVerdict]:
    """Return the newest verdict that stands, by its item's position."""
    rows = connection.execute(
        select(sample_verdicts.c.position, sample_verdicts.c.verdict)
        .add_columns(actions.c.id, curators.c.name, actions.c.client)
        .select_from(sample_verdicts.join(actions).join(curators))
        .where(sample_verdicts.c.release_id == release, ~is_undone)
        .order_by(actions.c.id)
    )
    return {
        position: StoredVerdict(SampleVerdict(verdict), action, curator, client)
        for position, verdict, action, curator, client in rows
    }


def release_of(connection: Connection, action: int) -> int | None:
    """Find the release of which an action drew or judged the sample."""
    drawn, judged = (
        select(table.c.release_id).where(table.c.action_id == action)
        for table in (sample_draws, sample_verdicts)
    )
    release: int | None = connection.scalar(drawn.union(judged))
    return release
