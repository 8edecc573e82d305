"""Reads mentions' rows with their decisions, and derives their curated state."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, select

from core.corpus.attributes import read_attributes
from core.corpus.mentions import Mention
from core.curation.curated_state import derive
from core.curation.stored_mention import NO_ATTRIBUTES, Detection, StoredDecision, StoredMention
from core.curation.viewer import EVERYONE, Viewer
from core.vocabulary.semantic_types import split_type
from db.curation import type_names
from db.curation.actions import is_undone, last_undo
from db.curation.decision_rows import read_decision
from db.rows import read_fragments, read_label
from db.schema import actions, curators, decisions, mentions

Trails = dict[int, list[StoredDecision]]
"""By mention, all of its decisions, oldest first: also those that are undone or private."""

_TRAILS = (
    select(decisions, actions.c.private, actions.c.client, curators.c.name)
    .add_columns(actions.c.document_id.label("made_in"))
    .add_columns(is_undone.label("undone"), last_undo.label("last_undo"))
    .select_from(decisions.join(actions).join(curators))
    .order_by(decisions.c.id)
)


@dataclass(frozen=True, slots=True)
class MentionQuery:
    """The statements that read some mentions."""

    of_trails: Executable
    of_mentions: Executable

    @classmethod
    def of(cls, where: ColumnElement[bool]) -> "MentionQuery":
        return cls(
            _TRAILS.where(decisions.c.mention_id.in_(select(mentions.c.id).where(where))),
            select(mentions).where(where).order_by(mentions.c.id),
        )

    def read(
        self, connection: Connection, viewer: Viewer = EVERYONE, **values: object
    ) -> tuple[list[StoredMention], Trails]:
        """Load the mentions in reading order, and their decisions, under today's type names."""
        trails: Trails = defaultdict(list)
        for row in connection.execute(self.of_trails, values):
            trails[row.mention_id].append(_stored_decision(row))
        rows = connection.execute(self.of_mentions, values).all()
        names = type_names.by_document(connection, {row.document_id for row in rows})
        stored = []
        for row in rows:
            imported, trail = _imported(row), trails.get(row.id, ())
            if renamed := names.get(row.document_id):
                imported, trail = renamed.mention(imported, trail)
                if trail:
                    trails[row.id] = trail
            stored.append(_derived(row, imported, trail, viewer))
        if any(mention.edits or mention.detection for mention in stored):
            stored.sort(key=lambda m: (m.document, m.curated.start, -m.curated.end))
        return stored, trails


def load(
    connection: Connection, where: ColumnElement[bool], viewer: Viewer = EVERYONE
) -> list[StoredMention]:
    return MentionQuery.of(where).read(connection, viewer)[0]


def _derived(
    row: Any, imported: Mention, trail: Sequence[StoredDecision], viewer: Viewer
) -> StoredMention:
    return derive(
        row.id,
        row.document_id,
        row.key,
        imported,
        added=row.added_by_action_id is not None,
        detection=Detection(row.detection) if row.detection else None,
        trail=trail,
        viewer=viewer,
        attributes=read_attributes(row.attributes) if row.attributes else NO_ATTRIBUTES,
    )


def _imported(row: Any) -> Mention:
    fragments, label = read_fragments(row.fragments), read_label(row.link, row.role, row.parts)
    entity_type, semantic_types = split_type(row.type)
    return Mention(
        fragments,
        row.text,
        entity_type,
        label,
        row.annotation,
        row.misplaced,
        unseen=row.unseen,
        span_confidence=row.span_confidence,
        semantic_types=semantic_types,
    )


def _stored_decision(row: Any) -> StoredDecision:
    return StoredDecision(
        row.id,
        row.action_id,
        row.name,
        row.client,
        read_decision(row),
        row.last_undo or row.action_id,
        row.made_in,
        row.private,
        bool(row.undone),
        row.replaces_id,
    )
