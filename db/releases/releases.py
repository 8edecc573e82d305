"""The list of a corpus's releases. One stands while its freezing does, and no deletion of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, delete, or_, select

from db.curation.actions import is_undone
from db.database import Database
from db.rows import delete_in_chunks, insert_one, insert_pending, update_one
from db.schema import (
    Visibility,
    actions,
    corpora,
    corpus_releases,
    curators,
    release_deletions,
    release_documents,
    release_files,
    release_pieces,
)

_PIECES_PER_DELETION = 100
_DOCUMENTS_PER_DELETION = 1000


@dataclass(frozen=True, slots=True)
class CorpusRelease:
    id: int
    corpus: int
    name: str
    curator: str
    created_at: datetime
    action: int
    """The one that froze it."""
    last_action: int
    """The newest that it holds."""
    sheet: dict[str, Any] = field(compare=False, repr=False)


_STANDING_ACTIONS = select(actions.c.id).where(~is_undone)
_IS_READY = corpus_releases.c.visibility == Visibility.READY
_STANDS = and_(
    _IS_READY,
    _STANDING_ACTIONS.where(actions.c.id == corpus_releases.c.action_id)
    .correlate(corpus_releases)
    .exists(),
    ~_STANDING_ACTIONS.where(actions.c.id == release_deletions.c.action_id)
    .where(release_deletions.c.release_id == corpus_releases.c.id)
    .correlate(corpus_releases)
    .exists(),
)
_LIVING_CORPORA = select(corpora.c.id).where(corpora.c.visibility == Visibility.READY)


def standing(connection: Connection, corpus: int | None = None) -> list[CorpusRelease]:
    """List the releases of a corpus, or of all, newest first."""
    freezing = actions.alias("freezing")
    query = (
        select(corpus_releases, curators.c.name.label("curator"))
        .select_from(corpus_releases)
        .join(freezing, freezing.c.id == corpus_releases.c.action_id)
        .join(curators, curators.c.id == freezing.c.curator_id)
        .where(_STANDS, corpus_releases.c.corpus_id.in_([corpus] if corpus else _LIVING_CORPORA))
        .order_by(corpus_releases.c.id.desc())
    )
    return [
        CorpusRelease(
            row.id,
            row.corpus_id,
            row.name,
            row.curator,
            row.created_at,
            row.action_id,
            row.last_action_id,
            row.sheet,
        )
        for row in connection.execute(query)
    ]


def stands(connection: Connection, release: int) -> bool:
    return bool(_ids(connection, _STANDS, corpus_releases.c.id == release))


def is_kept(connection: Connection, release: int) -> bool:
    """Say whether a release, pending or not, and its corpus are both still there."""
    of_a_corpus = corpus_releases.c.corpus_id.in_(_LIVING_CORPORA)
    return bool(_ids(connection, corpus_releases.c.id == release, of_a_corpus))


def of_action(connection: Connection, action: int) -> int | None:
    """Find the release that an action froze or deleted, unless it was pruned."""
    deleted = select(release_deletions.c.release_id).where(release_deletions.c.action_id == action)
    is_its = or_(corpus_releases.c.action_id == action, corpus_releases.c.id.in_(deleted))
    return next(iter(_ids(connection, _IS_READY, is_its)), None)


def begin(connection: Connection, corpus: int, name: str, last_action: int) -> int:
    return insert_pending(
        connection, corpus_releases, corpus_id=corpus, name=name, last_action_id=last_action
    )


def publish(connection: Connection, release: int, action: int, sheet: dict[str, Any]) -> None:
    ready = {"visibility": Visibility.READY, "action_id": action, "sheet": sheet}
    update_one(connection, corpus_releases, release, **ready)


def add_deletion(connection: Connection, release: int, action: int) -> None:
    insert_one(connection, release_deletions, release_id=release, action_id=action)


def deleted(connection: Connection) -> list[int]:
    """List the releases that were deleted or undone, and can still be restored."""
    return _ids(connection, _IS_READY, ~_STANDS)


def unfinished(connection: Connection) -> list[int]:
    return _ids(connection, ~_IS_READY)


def discard(connection: Connection, release: int) -> None:
    update_one(connection, corpus_releases, release, visibility=Visibility.DISCARDED)


def purge(database: Database) -> None:
    """Remove the releases that aren't ready. Call it only while none is being frozen."""
    _remove(database, ~_IS_READY)


def purge_of_deleted_corpora(database: Database) -> None:
    """Remove them in short writes, which the cascade from their corpus wouldn't."""
    _remove(database, corpus_releases.c.corpus_id.not_in(_LIVING_CORPORA))


def _remove(database: Database, where: ColumnElement[bool]) -> None:
    for release in database.query(_ids, where):
        files = select(release_files.c.id).where(release_files.c.release_id == release)
        of_files = release_pieces.c.file_id.in_(files)
        delete_in_chunks(database, release_pieces, of_files, _PIECES_PER_DELETION)
        of_release = release_documents.c.release_id == release
        delete_in_chunks(database, release_documents, of_release, _DOCUMENTS_PER_DELETION)
        with database.write() as connection:
            connection.execute(delete(corpus_releases).where(corpus_releases.c.id == release))


def _ids(connection: Connection, *where: ColumnElement[bool]) -> list[int]:
    return list(connection.scalars(select(corpus_releases.c.id).where(*where)))
