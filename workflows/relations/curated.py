"""Reads relations in their curated state."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.corpus.schema import Schema
from core.curation.stored_mention import StoredMention
from core.curation.viewer import EVERYONE, Viewer
from core.relations.curated_relations import StoredRelation, derive_relations
from db.corpora import mentions
from db.corpora.documents import DocumentEntry
from db.curation import relations
from db.database import Connection
from db.rows import chunked

_DOCUMENTS_PER_READ = 200


@dataclass(frozen=True, slots=True)
class DocumentRelations:
    entry: DocumentEntry
    mentions: list[StoredMention]
    """All of them, also those that are no entities."""
    relations: list[StoredRelation]
    """Also those that don't hold, or repeat another."""


def relations_of(
    connection: Connection,
    entries: Sequence[DocumentEntry],
    schema: Schema,
    viewer: Viewer = EVERYONE,
) -> Iterator[DocumentRelations]:
    """Yield those of the documents that have any relation, even a removed one."""
    for chunk in chunked(entries, _DOCUMENTS_PER_READ):
        records = relations.of_documents(connection, [entry.id for entry in chunk])
        by_document = defaultdict(list)
        for mention in (
            mentions.all_of_documents(connection, list(records), viewer) if records else ()
        ):
            by_document[mention.document].append(mention)
        for entry in (entry for entry in chunk if entry.id in records):
            stored = by_document[entry.id]
            derived = derive_relations(records[entry.id], stored, schema, viewer)
            yield DocumentRelations(entry, stored, derived)
