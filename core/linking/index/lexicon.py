"""The vocabularies in use, by the entity types that they serve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from core.corpus.mentions import AnnotatedText, Label
from core.linking.index.name_index import NameIndex, NameMatch
from core.vocabulary.concepts import serves
from core.vocabulary.identifiers import Link, distinct


@dataclass(frozen=True, slots=True)
class ServedIndex:
    index: NameIndex
    types: tuple[str, ...] = ()
    """Empty for all types."""
    resolve_in_release: Callable[[str], str | None] | None = None
    """Where the index holds only some branches: it finds any id's concept in the whole release."""

    def resolve(self, concept: str) -> str | None:
        if self.resolve_in_release is None or concept in self.index:
            return self.index.resolve(concept)
        return self.resolve_in_release(concept)


class Lexicon:
    def __init__(self, served: Sequence[ServedIndex]) -> None:
        self._served = served
        self._by_type: dict[str, list[NameIndex]] = {}

    @property
    def all_indexes(self) -> list[NameIndex]:
        """Each index once, whatever types it serves."""
        return list(dict.fromkeys(served.index for served in self._served))

    def indexes(self, entity_type: str) -> list[NameIndex]:
        if entity_type not in self._by_type:
            self._by_type[entity_type] = [
                served.index for served in self._served if serves(served.types, entity_type)
            ]
        return self._by_type[entity_type]

    def search(
        self, entity_type: str, text: str, limit: int, *, roughly: bool = False
    ) -> list[NameMatch]:
        indexes = self.indexes(entity_type)
        matches = [match for index in indexes for match in index.search(text, limit, roughly)]
        best: dict[str, NameMatch] = {}
        for match in sorted(matches, key=lambda match: -match.score):
            best.setdefault(match.concept, match)
        return list(best.values())[:limit]

    def index_of(self, entity_type: str, concept: str) -> NameIndex | None:
        return next((index for index in self.indexes(entity_type) if concept in index), None)

    def find(self, entity_type: str, concept: str) -> str | None:
        """Return the concept that has this id or alternate id, in a chosen branch or outside."""
        if self.index_of(entity_type, concept):
            return concept
        found = [s.resolve(concept) for s in self._served if serves(s.types, entity_type)]
        return concept if concept in found else next(filter(None, found), None)

    def has(self, entity_type: str, concept: str) -> bool:
        """Say whether this is a concept's own id, in a chosen branch or outside."""
        return self.find(entity_type, concept) == concept

    def resolve(self, entity_type: str, link: Link) -> Link:
        """Replace alternate ids with their concepts' ids. Keep an id that no vocabulary has."""
        return distinct(self.find(entity_type, concept) or concept for concept in link)

    def resolve_label(self, entity_type: str, label: Label) -> Label:
        parts = tuple(
            replace(part, link=part.link and self.resolve(entity_type, part.link))
            for part in label.parts
        )
        return Label(label.link and self.resolve(entity_type, label.link), label.role, parts)

    def resolve_document(self, document: AnnotatedText) -> AnnotatedText:
        mentions = tuple(
            replace(mention, label=self.resolve_label(mention.type, mention.label))
            for mention in document.mentions
        )
        return replace(document, mentions=mentions)
