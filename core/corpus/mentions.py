"""Mentions, composites and their parts, derived from a document's annotations."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from itertools import accumulate

from core.corpus.documents import Annotation, Document, infon_text, infon_values
from core.corpus.offsets import Block, Convention, DocumentText, Offsets, Span
from core.corpus.provenance import is_unseen
from core.vocabulary.concepts import NCBI_COMPOSITE_TYPE, entity_type
from core.vocabulary.identifiers import Link, distinct, parse_link, split_ids
from core.vocabulary.semantic_types import split_type

ROLE_INFON = "CompositeRole"
PARTIAL_INFON = "partly_annotated"
NO_MENTIONS_INFON = "has_no_mentions"
"""Tells a finished document without annotations from one that nobody has read."""
DEFAULT_ID_INFON = "identifier"
_ID_INFONS = (
    "identifier", "identifiers", "mesh", "meshid", "cui", "conceptid", "concept", "ncbigene",
    "ncbitaxonomy", "geneid", "omim", "umls", "dbid", "normalizedid", "umlscui", "umlsid",
    "meshui", "entityid", "ncbigeneid", "ncbihomologene", "taxid", "uniprot", "chebi", "doid",
    "hpo", "tmvar", "id",
)  # fmt: skip


class Role(StrEnum):
    COMPOSITE = "CompositeMention"
    INDIVIDUAL = "IndividualMention"


_ROLES = {role.value: role for role in Role}


@dataclass(frozen=True, slots=True)
class Part:
    """An individual mention of a composite."""

    fragments: tuple[Span, ...]
    text: str
    link: Link | None
    annotation: int | None = None
    """Its position in `Document.all_annotations`, if it was imported."""
    misplaced: bool = False


@dataclass(frozen=True, slots=True)
class Label:
    """What a mention means: its link and, for a composite, its role and parts."""

    link: Link | None = None
    role: Role | None = None
    parts: tuple[Part, ...] = ()

    @property
    def ids(self) -> Link:
        """List the concepts of the link and of its parts."""
        links = (self.link, *(part.link for part in self.parts))
        return distinct(concept for link in links for concept in link or ())

    @property
    def is_unlabeled_composite(self) -> bool:
        return self.role is None and len(self.link or ()) > 1


@dataclass(frozen=True, slots=True)
class Mention:
    fragments: tuple[Span, ...]
    text: str
    type: str
    label: Label = Label()
    annotation: int | None = None
    misplaced: bool = False
    """The text at its offsets isn't the annotation's text."""
    reviewed: bool = False
    """A curator looked at this mention and gave its label."""
    unconfirmed: bool = False
    """A model found these words, and nobody has looked at them."""
    unseen: bool = False
    """Its file says that its link is a prediction, which was accepted in bulk."""
    span_confidence: float | None = field(default=None, compare=False)
    """The detector's probability that these words are a mention."""
    semantic_types: str = field(default="", compare=False)
    """Those that its file gave as its type, such as `T116,T123`."""

    @property
    def written_type(self) -> str:
        return self.semantic_types or self.type

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        fragments = self.fragments
        return fragments[0][1] if len(fragments) == 1 else max(end for _, end in fragments)

    @property
    def with_parts(self) -> "tuple[Mention | Part, ...]":
        return self, *self.label.parts

    @property
    def can_be_split(self) -> bool:
        """Say whether positions in its text are positions in the document too."""
        whole = len(self.fragments) == 1 and self.end - self.start == len(self.text)
        return whole and not self.misplaced

    @property
    def gold(self) -> "Mention":
        """Return it without a label that was accepted unseen, which would flatter its model."""
        return replace(self, label=Label()) if self.unseen else self

    def without_stray_parts(self) -> "Mention":
        """Drop all the parts if one of them lies outside the mention's words."""
        edges = [edge for part in self.label.parts for span in part.fragments for edge in span]
        if all(self.start <= edge <= self.end for edge in edges):
            return self
        return replace(self, label=replace(self.label, parts=()))


@dataclass(frozen=True, slots=True)
class AnnotatedText:
    """A document as linkers, trainers and metrics see it."""

    id: str
    text: DocumentText
    mentions: tuple[Mention, ...]
    convention: Convention = Convention.CODE_POINTS
    complete_for: frozenset[str] = frozenset()
    """The types of which every mention in it is marked."""


def lone_mention(entity_type: str, text: str) -> AnnotatedText:
    """Make a document that is one mention and no more."""
    mention = Mention(((0, len(text)),), text, entity_type)
    return AnnotatedText(text, DocumentText((Block(0, text),)), (mention,))


def read_mentions(document: Document, id_infon: str | None = None) -> AnnotatedText:
    """Read a document's mentions in reading order, each part inside its composite."""
    offsets = Offsets(document)
    mentions = []
    for position, annotation, fragments, fits in offsets.placed:
        written_type = infon_text(annotation.infons, type_infon(annotation)).strip()
        mentions.append(
            Mention(
                fragments,
                annotation.text or offsets.text.words(fragments),
                entity_type(written_type),
                label_of(annotation, id_infon),
                position,
                misplaced=not annotation.listed and not fits,
                unseen=is_unseen(annotation),
                semantic_types=split_type(written_type)[1],
            )
        )
    nested = sorted(_nest_parts(mentions), key=lambda mention: (mention.start, -mention.end))
    return AnnotatedText(document.id, offsets.text, tuple(nested), offsets.convention)


def claims_all_mentions(document: Document) -> bool:
    """Say whether the document was annotated, and isn't marked as partly annotated."""
    was_annotated = any(document.all_annotations()) or NO_MENTIONS_INFON in document.infons
    return was_annotated and PARTIAL_INFON not in document.infons


def type_infon(annotation: Annotation) -> str:
    if "type" in annotation.infons:
        return "type"
    return next((key for key in annotation.infons if key.lower() == "type"), "type")


def find_id_infon(annotation: Annotation, id_infon: str | None = None) -> str | None:
    """Return the key under which an annotation holds its ids."""
    if id_infon:
        return id_infon if id_infon in annotation.infons else None
    if DEFAULT_ID_INFON in annotation.infons:
        return DEFAULT_ID_INFON
    return _id_infon_among(tuple(annotation.infons))


def is_id_infon(key: str) -> bool:
    return _id_infon_among((key,)) is not None


@lru_cache(maxsize=256)
def _id_infon_among(written_keys: tuple[str, ...]) -> str | None:
    keys = {"".join(filter(str.isalpha, key)).lower(): key for key in written_keys}
    return next((keys[known] for known in _ID_INFONS if known in keys), None)


def written_ids(annotation: Annotation, id_infon: str | None = None) -> list[str]:
    key = find_id_infon(annotation, id_infon)
    values = infon_values(annotation.infons[key]) if key else []
    return [written for value in values if value is not None for written in split_ids(str(value))]


def role_of(annotation: Annotation) -> Role | None:
    if role := _ROLES.get(infon_text(annotation.infons, ROLE_INFON).strip()):
        return role
    if infon_text(annotation.infons, "type") == NCBI_COMPOSITE_TYPE:
        return Role.COMPOSITE
    return None


def label_of(annotation: Annotation, id_infon: str | None = None) -> Label:
    """Return an annotation's link and role. Its parts are other annotations."""
    key = find_id_infon(annotation, id_infon)
    if type(raw := annotation.infons[key] if key else "") is str:
        return _parsed_label(raw, role_of(annotation))
    return Label(parse_link(written_ids(annotation, id_infon)), role_of(annotation))


@lru_cache(maxsize=4096)
def _parsed_label(raw_ids: str, role: Role | None) -> Label:
    return Label(parse_link(split_ids(raw_ids)), role)


def _nest_parts(mentions: list[Mention]) -> list[Mention]:
    composites = [mention for mention in mentions if mention.label.role is Role.COMPOSITE]
    if not composites:
        return mentions
    composites.sort(key=lambda composite: composite.start)
    starts = [composite.start for composite in composites]
    reaches = list(accumulate((composite.end for composite in composites), max))
    parts: dict[int | None, list[Part]] = {}
    wholes = []
    for mention in mentions:
        owner = None
        if mention.label.role is Role.INDIVIDUAL:
            # A look at every composite would take minutes in a book.
            near = slice(bisect_right(reaches, mention.start), bisect_left(starts, mention.end))
            owner = _owner(mention, composites[near])
        if owner:
            part = Part(
                mention.fragments,
                mention.text,
                mention.label.link,
                mention.annotation,
                mention.misplaced,
            )
            parts.setdefault(owner.annotation, []).append(part)
        else:
            wholes.append(mention)
    return [
        replace(mention, label=replace(mention.label, parts=tuple(parts[mention.annotation])))
        if mention.annotation in parts
        else mention
        for mention in wholes
    ]


def _owner(part: Mention, composites: list[Mention]) -> Mention | None:
    def misfit(composite: Mention) -> tuple[bool, bool, bool, int]:
        covers = composite.start <= part.start and part.end <= composite.end
        distance = (part.annotation or 0) - (composite.annotation or 0)
        # Files write parts right after their composite, which settles nested composites.
        return not covers, composite.type != part.type, distance < 0, abs(distance)

    overlapping = [c for c in composites if c.start < part.end and part.start < c.end]
    return min(overlapping, key=misfit, default=None)
