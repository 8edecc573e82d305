"""Mention F1: a found mention is right if its type, its exact words and its concept are."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.corpus.mentions import AnnotatedText, Mention
from core.corpus.offsets import Span
from core.evaluation.metrics import NO_CONCEPT_ID, Prf, is_mostly_broken


class Mark(NamedTuple):
    document: str
    type: str
    fragments: tuple[Span, ...]
    words: str
    concept: str


@dataclass(frozen=True, slots=True)
class FoundMarks:
    """What curators marked in some documents, and what a model found there."""

    gold: frozenset[Mark] = frozenset()
    found: frozenset[Mark] = frozenset()

    @classmethod
    def of(cls, gold: Sequence[AnnotatedText], found: Sequence[AnnotatedText]) -> "FoundMarks":
        """Pair the documents, for the types that each is complete for.

        Where a marked mention has no link, nothing is known to be right or wrong.
        """
        expected, actual = set[Mark](), set[Mark]()
        for labelled, predicted in zip(gold, found, strict=True):
            unknown = {(m.type, m.fragments) for m in labelled.mentions if m.label.link is None}
            for marks, mentions in ((expected, labelled.mentions), (actual, predicted.mentions)):
                for mention in mentions:
                    is_known = (mention.type, mention.fragments) not in unknown
                    if is_known and mention.type in labelled.complete_for:
                        marks.update(_marks(labelled, mention))
        return cls(frozenset(expected), frozenset(actual))

    @classmethod
    def joined(cls, parts: Iterable["FoundMarks"]) -> "FoundMarks":
        listed = list(parts)
        return cls(
            frozenset().union(*(part.gold for part in listed)),
            frozenset().union(*(part.found for part in listed)),
        )

    @property
    def f1(self) -> float:
        return Prf.of(self.gold, self.found).f1

    def of_type(self, entity_type: str) -> "FoundMarks":
        sides = (self.gold, self.found)
        return FoundMarks(*(frozenset(m for m in side if m.type == entity_type) for side in sides))

    def in_documents(self, documents: Sequence[AnnotatedText]) -> "FoundMarks":
        wanted, sides = {d.text.fingerprint for d in documents}, (self.gold, self.found)
        return FoundMarks(*(frozenset(m for m in side if m.document in wanted) for side in sides))

    def is_clearly_worse_than(self, other: "FoundMarks") -> bool:
        """Apply a sign test to the errors. A string's repeats in one document count once."""
        balance = other._errors()
        balance.subtract(self._errors())
        return self.f1 < other.f1 and is_mostly_broken(balance.values())

    def _errors(self) -> Counter[Hashable]:
        return Counter((m.document, m.type, m.words) for m in self.gold ^ self.found)


def _marks(document: AnnotatedText, mention: Mention) -> Iterator[Mark]:
    """Yield a mark for each concept. A composite counts by its parts, if it has any."""
    pieces = [(part.fragments, part.link) for part in mention.label.parts]
    for fragments, link in pieces or [(mention.fragments, mention.label.link)]:
        words = document.text.words(fragments).lower()
        for concept in link or (NO_CONCEPT_ID,):
            yield Mark(document.text.fingerprint, mention.type, fragments, words, concept)
