"""The few fields of a mention that the queue needs, quick to read for a whole corpus."""

import json
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, select

from core.corpus.mentions import Role
from core.curation.stored_mention import StoredMention
from core.vocabulary.identifiers import Link
from core.vocabulary.semantic_types import split_type
from db.corpora.mentions import mention_in_corpus, undecided
from db.curation import type_names
from db.rows import read_label
from db.schema import mentions


class Outline(NamedTuple):
    id: int
    document: int
    key: str
    type: str
    text: str
    imported: Link | None
    is_composite: bool
    span_confidence: float | None = None
    is_offered: bool = False
    is_unsure: bool = False
    is_withheld: bool = False

    @classmethod
    def of(cls, stored: StoredMention) -> "Outline":
        return cls(
            stored.id,
            stored.document,
            stored.key,
            stored.curated.type,
            stored.curated.text,
            stored.keepable.link,
            stored.label.role is Role.COMPOSITE,
            None if stored.edits else stored.imported.span_confidence,
            stored.is_offered and not stored.edits,
            stored.unsure is not None,
            stored.withheld,
        )


def before_decisions(connection: Connection, corpus: int) -> Iterator[Outline]:
    """Yield the mentions as if nobody had decided anything."""

    @cache
    def state(
        link: str | None, role: str | None, detection: str | None, added: bool
    ) -> tuple[Link | None, bool] | None:
        label = read_label(json.loads(link or "null"), role, None)
        stored = undecided(detection, label, added=added)
        outline = Outline.of(stored)
        return (outline.imported, outline.is_composite) if stored.exists else None

    column, names = mentions.c, type_names.of_corpus(connection, corpus)
    place = column.id, column.document_id, column.key, column.type, column.text
    was_added = column.added_by_action_id.is_not(None)
    origin = column.detection, was_added, column.span_confidence
    query = select(*place, cast(column.link, Text), column.role, *origin)
    for row in connection.execute(query.where(mention_in_corpus(corpus))).all():
        mention, document, key, written_type, text, link, role, detection, added, confidence = row
        if imported := state(link, role, detection, added):
            entity_type = names.current(split_type(written_type)[0])
            yield Outline(mention, document, key, entity_type, text, *imported, confidence)
