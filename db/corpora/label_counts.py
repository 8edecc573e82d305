"""A corpus's mentions, counted by what they say. SQL groups those that nobody decided."""

import json
from collections import Counter
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, func, select

from core.corpus.documents import Split
from core.corpus.mentions import Label
from core.curation.stored_mention import StoredMention
from db.corpora.documents import entries, in_corpus
from db.corpora.mentions import by_ids, changed_since, undecided
from db.rows import IDS_PER_QUERY, chunked, read_label
from db.schema import decisions, documents, mentions


class LabelGroup(NamedTuple):
    split: Split
    text: str
    label: Label
    is_detected: bool
    is_decided: bool

    @classmethod
    def of(cls, split: Split, text: str, state: StoredMention) -> "LabelGroup":
        return cls(split, text, state.label, bool(state.detection), bool(state.decided))


def label_counts(connection: Connection, corpus: int) -> Counter[LabelGroup]:
    """Count the entities in the curated state."""
    column, counts = mentions.c, Counter[LabelGroup]()
    link, parts = cast(column.link, Text), cast(column.parts, Text)
    alike = (documents.c.split, column.text, link, column.role, parts, column.detection)
    rows = connection.execute(
        select(*alike, func.count())
        .select_from(mentions.join(documents, documents.c.id == column.document_id))
        .where(in_corpus(corpus), column.id.not_in(select(decisions.c.mention_id)))
        .group_by(*alike)
    )
    for split, text, ids, role, pieces, detection, count in rows:
        label = read_label(json.loads(ids or "null"), role, json.loads(pieces or "null"))
        if (state := undecided(detection, label)).is_entity:
            counts[LabelGroup.of(Split(split), text, state)] += count
    split_of = {entry.id: entry.split for entry in entries(connection, corpus)}
    for chunk in chunked(changed_since(connection, corpus, 0), IDS_PER_QUERY):
        counts.update(
            LabelGroup.of(split_of[mention.document], mention.curated.text, mention)
            for mention in by_ids(connection, corpus, chunk).values()
            if mention.is_entity
        )
    return counts
