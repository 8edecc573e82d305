"""Documents as their files hold them, so that an export can give everything back.

Offsets here are the file's. `core.corpus.offsets` and `core.corpus.mentions` derive what the
product uses.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import count, repeat, starmap
from typing import Any

Infons = dict[str, Any]
"""A key that XML repeats holds a list. Values from JSON keep their type."""


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


@dataclass(frozen=True, slots=True)
class Location:
    offset: int
    length: int


@dataclass(frozen=True, slots=True)
class Annotation:
    id: str | None
    infons: Infons
    locations: tuple[Location, ...]
    text: str
    extra: dict[str, Any] = field(default_factory=dict)
    """JSON keys that BioC doesn't define."""
    listed: bool = False
    """A part from PubTator's seventh column, which had no line of its own."""

    def with_infons(self, infons: Infons) -> "Annotation":
        """Do what `replace` does, in a third of its time."""
        return Annotation(self.id, infons, self.locations, self.text, self.extra, self.listed)


@dataclass(frozen=True, slots=True)
class Node:
    refid: str
    role: str


@dataclass(frozen=True, slots=True)
class Relation:
    id: str | None
    infons: Infons
    nodes: tuple[Node, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Segment:
    """A passage, or a sentence of one."""

    offset: int
    text: str | None
    infons: Infons = field(default_factory=dict)
    annotations: tuple[Annotation, ...] = ()
    relations: tuple[Relation, ...] = ()
    sentences: tuple["Segment", ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Holder:
    """The passage (by position) and sentence that an annotation is written in, if any."""

    passage: int | None = None
    sentence: Segment | None = None


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    passages: tuple[Segment, ...]
    infons: Infons = field(default_factory=dict)
    annotations: tuple[Annotation, ...] = ()
    relations: tuple[Relation, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)

    def all_annotations(self) -> Iterator[tuple[Holder, Annotation]]:
        """Yield every level's annotations. Stored mentions refer to positions in this order."""
        for position, passage in enumerate(self.passages):
            for sentence in passage.sentences:
                for annotation in sentence.annotations:
                    yield Holder(position, sentence), annotation
            if passage.annotations:
                yield from zip(repeat(Holder(position)), passage.annotations)
        if self.annotations:
            yield from zip(repeat(Holder()), self.annotations)

    def all_relations(self) -> Iterator[Relation]:
        for passage in self.passages:
            for sentence in passage.sentences:
                yield from sentence.relations
            yield from passage.relations
        yield from self.relations

    def rewrite(self, change: Callable[[int, Annotation], Sequence[Annotation]]) -> "Document":
        """Return a copy in which each annotation is replaced by what `change` returns for it."""
        positions = count()

        def changed(annotations: tuple[Annotation, ...]) -> tuple[Annotation, ...]:
            return tuple(new for old in annotations for new in change(next(positions), old))

        def rewritten(segment: Segment) -> Segment:
            sentences = tuple(map(rewritten, segment.sentences))
            return replace(segment, sentences=sentences, annotations=changed(segment.annotations))

        passages = tuple(map(rewritten, self.passages))
        return replace(self, passages=passages, annotations=changed(self.annotations))

    def with_annotations(self, added: Iterable[tuple[Holder, Sequence[Annotation]]]) -> "Document":
        """Return a copy with more annotations at the end of some passages and sentences."""
        new: dict[tuple[int, tuple[int, str | None] | None], list[Annotation]] = defaultdict(list)
        for holder, annotations in added:
            sentence = (holder.sentence.offset, holder.sentence.text) if holder.sentence else None
            new[holder.passage or 0, sentence] += annotations

        def extended(position: int, passage: Segment) -> Segment:
            sentences = tuple(
                replace(s, annotations=(*s.annotations, *new[position, (s.offset, s.text)]))
                for s in passage.sentences
            )
            annotations = (*passage.annotations, *new[position, None])
            return replace(passage, sentences=sentences, annotations=annotations)

        return replace(self, passages=tuple(starmap(extended, enumerate(self.passages))))

    def rewrite_relations(self, change: Callable[[Relation], Relation | None]) -> "Document":
        """Return a copy with `change` applied to each relation. None leaves one out."""

        def changed(relations: tuple[Relation, ...]) -> tuple[Relation, ...]:
            return tuple(filter(None, map(change, relations)))

        def rewritten(segment: Segment) -> Segment:
            sentences = tuple(map(rewritten, segment.sentences))
            return replace(segment, sentences=sentences, relations=changed(segment.relations))

        passages = tuple(map(rewritten, self.passages))
        return replace(self, passages=passages, relations=changed(self.relations))

    def without_relations_on(self, gone: set[str | None]) -> "Document":
        """Return a copy without the relations that name one of the ids, or such a relation."""
        lost = [r for r in self.all_relations() if any(node.refid in gone for node in r.nodes)]
        if not lost:
            return self
        kept = self.rewrite_relations(lambda relation: None if relation in lost else relation)
        return kept.without_relations_on({relation.id for relation in lost})


@dataclass(slots=True)
class Collection:
    """What a file says about itself. A reader fills it in while it streams the documents."""

    source: str = ""
    date: str = ""
    key: str = ""
    infons: Infons = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)

    def fill_from(self, other: "Collection") -> None:
        """Fill in the values that this collection lacks from another."""
        self.source = self.source or other.source
        self.date = self.date or other.date
        self.key = self.key or other.key
        self.infons = other.infons | self.infons
        self.extra = other.extra | self.extra


def without_keys(values: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}


def infon_values(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def infon_text(infons: Infons, key: str) -> str:
    """Return the first value under a key, as text."""
    if type(value := infons.get(key, "")) is str:
        return value
    values = infon_values(value)
    return "" if not values or values[0] is None else str(values[0])
