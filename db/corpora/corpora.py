"""Corpora, and the files that were imported into them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, func, or_, select, update

from core.corpus.documents import Collection, Split
from db.database import Database
from db.releases.releases import purge_of_deleted_corpora
from db.rows import delete_in_chunks, insert_pending, update_one
from db.schema import Visibility, corpora, documents, imports, now


@dataclass(frozen=True, slots=True)
class Corpus:
    id: int
    name: str
    vocabularies: tuple[str, ...] | None
    """None where it uses whichever serve its types."""
    active_model: int | None
    created_at: datetime = field(default_factory=now)
    """Older records with its name belong to a deleted corpus of the same name."""
    nested: bool | None = None
    """Whether mentions are found inside others. None follows the labelled documents."""


@dataclass(frozen=True, slots=True)
class ImportedFile:
    id: int
    file: str
    split: Split
    documents: int
    id_infon: str | None
    collection: Collection
    report: dict[str, Any]
    created_at: datetime


_READY = select(corpora).where(corpora.c.visibility == Visibility.READY).order_by(corpora.c.name)


def listed(connection: Connection) -> list[Corpus]:
    return [
        Corpus(
            row.id,
            row.name,
            None if row.vocabularies is None else tuple(row.vocabularies),
            row.active_model_id,
            row.created_at,
            row.nested,
        )
        for row in connection.execute(_READY)
    ]


def begin_corpus(connection: Connection, name: str) -> int:
    return insert_pending(connection, corpora, name=name)


def begin_import(connection: Connection, corpus: int, file: str, id_infon: str | None) -> int:
    blank: dict[str, Any] = {"collection": {}, "report": {}, "complete_for": []}
    return insert_pending(
        connection, imports, corpus_id=corpus, file=file, id_infon=id_infon, **blank
    )


def publish_import(
    connection: Connection,
    corpus: int,
    import_id: int,
    collection: Collection,
    report: dict[str, Any],
    complete_for: Sequence[str],
) -> None:
    """Make an import visible. `complete_for` has the types of which it marks every mention."""
    ready = {"visibility": Visibility.READY, "collection": asdict(collection), "report": report}
    update_one(connection, imports, import_id, **ready, complete_for=list(complete_for))
    update_one(connection, corpora, corpus, visibility=Visibility.READY)


def imported_files(connection: Connection, corpus: int) -> list[ImportedFile]:
    rows = connection.execute(
        select(imports, func.count().label("documents"), func.min(documents.c.split).label("split"))
        .join(documents, documents.c.import_id == imports.c.id)
        .where(imports.c.corpus_id == corpus, imports.c.visibility == Visibility.READY)
        .group_by(imports.c.id)
        .order_by(imports.c.id)
    )
    return [
        ImportedFile(
            row.id,
            row.file,
            Split(row.split),
            row.documents,
            row.id_infon,
            Collection(**row.collection),
            row.report,
            row.created_at,
        )
        for row in rows
    ]


def set_split(connection: Connection, import_id: int, split: Split) -> None:
    connection.execute(
        update(documents).where(documents.c.import_id == import_id).values(split=split)
    )


def set_vocabularies(connection: Connection, corpus: int, names: Sequence[str] | None) -> None:
    update_one(connection, corpora, corpus, vocabularies=None if names is None else list(names))


def set_active_model(connection: Connection, corpus: int, model: int | None) -> None:
    update_one(connection, corpora, corpus, active_model_id=model)


def set_nested(connection: Connection, corpus: int, nested: bool | None) -> None:
    update_one(connection, corpora, corpus, nested=nested)


def discard(connection: Connection, corpus: int) -> None:
    update_one(connection, corpora, corpus, visibility=Visibility.DISCARDED)


def purge(database: Database) -> None:
    """Remove the corpora and imports that aren't ready. Call it only while no import runs."""
    unready_corpus = corpora.c.visibility != Visibility.READY
    unready_import = or_(
        imports.c.visibility != Visibility.READY,
        imports.c.corpus_id.in_(select(corpora.c.id).where(unready_corpus)),
    )
    of_unready = documents.c.import_id.in_(select(imports.c.id).where(unready_import))
    purge_of_deleted_corpora(database)
    delete_in_chunks(database, documents, of_unready, 100)
    with database.write() as connection:
        connection.execute(delete(imports).where(unready_import))
        connection.execute(delete(corpora).where(unready_corpus))
