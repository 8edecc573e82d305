"""Derives a document's relations from what was imported, what was decided, and its mentions."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from core.corpus.attributes import AttributeChanges, with_changes
from core.corpus.mentions import Mention
from core.corpus.schema import Schema
from core.curation.stored_mention import StoredMention
from core.curation.viewer import EVERYONE, Viewer
from core.relations.anchors import AnchoredEnd, CuratedMentions, anchored
from core.relations.statements import Statement, Style, concepts_of


class RelationVerdict(StrEnum):
    STATE = "state"
    """It holds, with these ends and values."""
    CHANGE = "change"
    REMOVE = "remove"
    """It doesn't hold. A suggestion that is turned down is stored so too, with its ends."""


@dataclass(frozen=True, slots=True)
class RelationDecision:
    """It holds only what it changes, so that it can be undone alone."""

    verdict: RelationVerdict
    new_type: str | None = None
    new_ends: tuple[AnchoredEnd, ...] | None = None
    new_values: AttributeChanges = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class StoredRelationDecision:
    action: int
    curator: str
    client: str | None
    decision: RelationDecision
    counts_since: int
    """Its action, or the newest that undid or restored it."""
    private: bool = False
    undone: bool = False
    adjudicates: bool = False


@dataclass(frozen=True, slots=True)
class RelationRecord:
    """A relation as it is stored. One that a curator added has only its decisions."""

    id: int
    document: int
    position: int | None = None
    imported: Statement | None = None
    style: Style | None = None
    trail: tuple[StoredRelationDecision, ...] = ()


@dataclass(frozen=True, slots=True)
class StoredRelation:
    record: RelationRecord
    statement: Statement
    """As it is now: its ends have followed their mentions."""
    mentions: tuple[tuple[int, ...], ...]
    """For each end, the mentions that it stands for."""
    holds: bool
    standing: tuple[StoredRelationDecision, ...] = ()
    has_followed: bool = False
    """A relink has given it another concept."""
    is_lost: bool = False
    """An end had mentions and has none, or both ends became one. Exports leave it out."""
    repeats: int | None = None
    """The relation that says the same, and is shown in its place."""

    @property
    def id(self) -> int:
        return self.record.id

    @property
    def is_shown(self) -> bool:
        return self.holds and self.repeats is None

    @property
    def is_sound(self) -> bool:
        """Say whether it is part of the curated state that is exported and trained on."""
        return self.is_shown and not self.is_lost

    @property
    def lacks_a_mention(self) -> bool:
        return self.is_lost or not all(self.mentions)

    @property
    def decided(self) -> StoredRelationDecision | None:
        return self.standing[-1] if self.standing else None


def derive_relations(
    records: Sequence[RelationRecord],
    mentions: Sequence[StoredMention],
    schema: Schema,
    viewer: Viewer = EVERYONE,
    *,
    aided: bool = True,
) -> list[StoredRelation]:
    """Derive one document's relations, also those that don't hold.

    `mentions` are all of the document's, as the viewer has them. Without `aided`, an imported
    relation holds only once the viewer has stated it, and imported links don't count.
    """
    if not records:
        return []
    mentions = [mention.as_shown(aided=aided) for mention in mentions]
    curated = CuratedMentions(mentions)
    imported: dict[Hashable, list[tuple[int, Mention]]] = defaultdict(list)
    for mention in (m for m in mentions if m.imported.annotation is not None):
        places = {member.fragments for member in mention.imported.with_parts}
        for key in (*concepts_of(mention.imported), *places):
            imported[key].append((mention.id, mention.imported))
    derived = []
    for record in records:
        replay = _Replay(holds=aided and record.imported is not None)
        if record.imported:
            replay.type, replay.values = record.imported.type, dict(record.imported.values)
            replay.ends = tuple(
                anchored(end, imported[end.concept or end.fragments])
                for end in record.imported.ends
            )
        standing = tuple(
            stored
            for stored in record.trail
            if not stored.undone
            and viewer.sees(record.document, stored.curator, stored.private, stored.action)
        )
        for stored in standing:
            replay.apply(stored)
        if replay.type and replay.ends:
            derived.append(_followed(record, replay, standing, curated))
    return _with_repeats_marked(derived, schema)


@dataclass(slots=True)
class _Replay:
    holds: bool
    type: str = ""
    ends: tuple[AnchoredEnd, ...] = ()
    values: Mapping[str, str] = field(default_factory=dict)
    stated_at: int = 0

    def apply(self, stored: StoredRelationDecision) -> None:
        decision = stored.decision
        if decision.verdict is not RelationVerdict.CHANGE:
            self.holds = decision.verdict is RelationVerdict.STATE
        kept = {} if decision.verdict is RelationVerdict.STATE else self.values
        self.values = with_changes(kept, decision.new_values)
        self.type = decision.new_type or self.type
        if decision.new_ends:
            self.ends, self.stated_at = decision.new_ends, stored.action


def _followed(
    record: RelationRecord,
    replay: _Replay,
    standing: tuple[StoredRelationDecision, ...],
    curated: CuratedMentions,
) -> StoredRelation:
    ends = [curated.follow(end, replay.stated_at) for end in replay.ends]
    before, after = ([each.end for each in side] for side in (replay.ends, ends))
    has_merged = len({end.key for end in after}) < len({end.key for end in before})
    return StoredRelation(
        record,
        Statement(replay.type, tuple(after), replay.values),
        tuple(end.mentions for end in ends),
        replay.holds,
        standing,
        has_followed=[end.concept for end in before] != [end.concept for end in after],
        is_lost=has_merged or any(end.is_lost for end in ends),
    )


def _with_repeats_marked(relations: list[StoredRelation], schema: Schema) -> list[StoredRelation]:
    """Of those that say the same, show one that was always about its concepts, else the oldest."""
    first: dict[Hashable, int] = {}
    repeats = {}
    for relation in sorted(relations, key=lambda r: (r.has_followed, r.id)):
        if relation.holds and not relation.is_lost:
            shown = first.setdefault(schema.key(relation.statement), relation.id)
            if shown != relation.id:
                repeats[relation.id] = shown
    return [replace(r, repeats=repeats[r.id]) if r.id in repeats else r for r in relations]
