"""What a relation says, whichever keys its file uses for that."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from core.corpus.attributes import Attributes, scalar_text
from core.corpus.documents import Document, Relation, infon_text
from core.corpus.mentions import Mention
from core.corpus.offsets import Span
from core.vocabulary.concepts import entity_type
from core.vocabulary.identifiers import parse_link, split_ids

UNNAMED = "Relation"
NOVEL = "novel"
NOVELTY = ("Novel", "No")
EVENT_TRIGGER = "Trigger"
"""The role of an event's own words, among the nodes of the relation that it is kept as."""
BOOKKEEPING = frozenset(
    ("status", "annotator", "updated_at", "model", "confidence", "score", "probability", "note",
     "evidence")
)  # fmt: skip
"""Infons that tell where a relation came from, and are no part of what it says."""

_TYPE_KEYS = ("relation", "type")
_END_KEY = re.compile(r"(entity|role|arg)_?([12])", re.IGNORECASE)


class Level(StrEnum):
    CONCEPTS = "concepts"
    """It holds for the whole document."""
    MENTIONS = "mentions"


@dataclass(frozen=True, slots=True)
class End:
    """A concept, or the mention or part that has these fragments."""

    type: str
    """Empty for a concept that its document never mentions."""
    concept: str | None = None
    fragments: tuple[Span, ...] = ()

    @property
    def key(self) -> str:
        return self.concept or f"{self.type} {self.fragments}"


@dataclass(frozen=True, slots=True)
class Statement:
    type: str
    ends: tuple[End, ...]
    """Two, but a file may relate more mentions."""
    values: Attributes = field(default_factory=dict)

    @property
    def level(self) -> Level:
        return Level.CONCEPTS if self.ends[0].concept else Level.MENTIONS

    def key(self, *, directed: bool = True) -> Hashable:
        """Return what two statements of one relation share, whatever their values."""
        ends = [end.key for end in self.ends]
        return self.type, *(ends if directed else sorted(ends))


@dataclass(frozen=True, slots=True)
class Style:
    """The keys with which a file writes a relation."""

    type_key: str = "type"
    end_keys: tuple[str, ...] = ("entity1", "entity2")
    """Of the concepts' infons, or the roles of the mentions' nodes."""
    value_keys: Mapping[str, str] = field(default_factory=dict)
    """By name, where that isn't the key."""
    describes_ends: bool = False
    """Each end is an object, as in PubTator3."""
    keys_are_types: bool = False
    """As `Chemical` and `Disease` are in BC5CDR."""


@dataclass(frozen=True, slots=True)
class FileStatement:
    position: int
    """In `Document.all_relations`."""
    statement: Statement
    style: Style


def concepts_of(mention: Mention) -> set[str]:
    """Collect the concepts of a mention and of its parts."""
    return set(mention.label.ids)


def read_statements(document: Document, mentions: Sequence[Mention]) -> Iterator[FileStatement]:
    """Read the relations between two concepts, or between mentions. Events are passed over."""
    if not (relations := list(document.all_relations())):
        return
    types = {concept: m.type for m in reversed(mentions) for concept in concepts_of(m)}
    places = annotation_ends(document, mentions)
    for position, relation in enumerate(relations):
        if read := _read(relation, types, places):
            yield FileStatement(position, *read)


def annotation_ends(document: Document, mentions: Sequence[Mention]) -> dict[str | None, End]:
    """Give each mention and part as an end, by the id of its annotation."""
    ids = [annotation.id for _, annotation in document.all_annotations()]
    placed = [
        (member.annotation, End(mention.type, fragments=member.fragments))
        for mention in mentions
        for member in mention.with_parts
    ]
    return {ids[position]: end for position, end in reversed(placed) if position is not None}


def _read(
    relation: Relation, types: Mapping[str, str], places: Mapping[str | None, End]
) -> tuple[Statement, Style] | None:
    infons, nodes = relation.infons, relation.nodes
    type_key = next((key for key in _TYPE_KEYS if infon_text(infons, key).strip()), "type")
    concepts = _concept_ends(relation, type_key, types)
    are_mentions = len(nodes) > 1 and all(node.refid in places for node in nodes)
    if are_mentions and nodes[0].role != EVENT_TRIGGER:
        ends, keys = tuple(places[node.refid] for node in nodes), tuple(n.role for n in nodes)
    elif len(concepts) == 2:
        ends, keys = tuple(concepts.values()), tuple(concepts)
    else:
        return None
    others = (key for key in infons if key not in (type_key, *concepts))
    texts = {key: scalar_text(infons[key]) for key in others if key.lower() not in BOOKKEEPING}
    # PubTator's fifth column has no name.
    value_keys = {NOVEL: "column5"} if texts.get("column5") in NOVELTY else {}
    names = {key: name for name, key in value_keys.items()}
    values = {names.get(key, key): text for key, text in texts.items() if text}
    style = Style(
        type_key,
        keys,
        value_keys,
        describes_ends=any(isinstance(infons.get(key), dict) for key in keys),
        keys_are_types=keys == tuple(end.type for end in ends),
    )
    return Statement(infon_text(infons, type_key).strip() or UNNAMED, ends, values), style


def _concept_ends(relation: Relation, type_key: str, types: Mapping[str, str]) -> dict[str, End]:
    """Find the infons that name one concept each, by a usual key, a type's name or a known id."""
    ends, type_names = {}, set(types.values())
    for key, value in relation.infons.items():
        if key == type_key or key.lower() in BOOKKEEPING:
            continue
        described = value if isinstance(value, dict) else {"identifier": value}
        written = described.get("identifier")
        link = parse_link(split_ids(str(written))) if isinstance(written, str | int) else None
        if not link or len(link) > 1:
            continue
        named_type = entity_type(key.rstrip("12"))
        if _END_KEY.fullmatch(key) or named_type in type_names or link[0] in types:
            stated = str(described.get("type") or "")
            fallback = stated or (named_type if named_type in type_names else "")
            ends[key] = End(types.get(link[0], fallback), link[0])
    # JSON tools may have changed the order of the keys.
    numbered = {key: match[2] for key in ends if (match := _END_KEY.fullmatch(key))}
    if len(numbered) == 2:
        return {key: ends[key] for key in sorted(numbered, key=numbered.__getitem__)}
    return ends
