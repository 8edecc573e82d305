"""Cards: groups of identical mentions across a corpus, with the errors expected on them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from core.linking.interface import Candidate
from core.vocabulary.identifiers import Link, same_link

# The chance that a prediction is wrong, where the model's own confidence doesn't tell.
_DOUBT_IF_A_DECISION_AGREES = 0.03
_DOUBT_IF_A_DECISION_OVERRULES = 0.2
_SHARE_LEFT_IF_THE_IMPORT_AGREES = 0.1
# The linker is a little too sure near 1. On BC5CDR's dev set, this power fits the count of errors.
_CAUTION = 0.9
# The chance that words are a mention, if a curator has marked them as one elsewhere.
_SPAN_CONFIDENCE_OF_A_REPEAT = 0.9


class Member(NamedTuple):
    """A mention on a card. It is a tuple, since a large corpus makes some 300,000 of them."""

    mention: int
    document: int
    type: str
    text: str
    link: Link
    """As predicted."""
    link_confidence: float
    imported: Link | None
    composite: bool
    unsure: bool
    withheld: bool
    decided: Candidate | None = None
    """The decision on the same words elsewhere, which it repeats."""
    span_confidence: float = 1.0
    """The chance that its words are a mention at all."""

    @property
    def confidence(self) -> float:
        """Return the chance that both its words and its link are right."""
        return self.span_confidence * self.link_confidence

    @property
    def disagrees(self) -> bool:
        imported = self.imported
        return imported is not None and imported != self.link and not same_link(imported, self.link)

    @property
    def doubt(self) -> float:
        """Estimate the chance of an error. It is 1 if the import and the prediction differ."""
        by_model: float = max(1 - self.link_confidence, 0) ** _CAUTION
        if self.imported is None:
            return 1 - self.span_confidence * (1 - by_model)
        return 1.0 if self.disagrees else by_model * _SHARE_LEFT_IF_THE_IMPORT_AGREES


class Card(NamedTuple):
    """The undecided mentions that share a type, a key and a predicted link."""

    type: str
    key: str
    members: tuple[Member, ...]
    errors: float
    """Expected among its members."""

    @classmethod
    def of(cls, entity_type: str, key: str, members: Iterable[Member]) -> "Card":
        members = tuple(members)
        return cls(entity_type, key, members, sum(member.doubt for member in members))

    @property
    def link(self) -> Link:
        return self.members[0].link

    @property
    def link_confidence(self) -> float:
        return sum(member.link_confidence for member in self.members) / len(self.members)


class Only(StrEnum):
    COMPOSITE = "composite"
    DISAGREES = "disagrees"
    UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class CardFilter:
    type: str | None = None
    confidence: tuple[float, float] = (0.0, 1.0)
    concept: str | None = None
    text: str = ""
    only: frozenset[Only] = frozenset()

    def apply(self, card: Card) -> Card | None:
        """Return the card with the members that pass. Unsure ones pass only when asked for."""
        wrong_kind = card.members[0].unsure != (Only.UNSURE in self.only)
        if wrong_kind or self.type not in (None, card.type):
            return None
        passing = [member for member in card.members if self._passes(card.key, member)]
        if len(passing) == len(card.members):
            return card
        return Card.of(card.type, card.key, passing) if passing else None

    def _passes(self, key: str, member: Member) -> bool:
        low, high = self.confidence
        return (
            low <= member.confidence <= high
            and (member.composite or Only.COMPOSITE not in self.only)
            and (Only.DISAGREES not in self.only or member.disagrees)
            and (not self.concept or self.concept in (*member.link, *(member.imported or ())))
            and (not self.text or self.text.casefold() in f"{member.text.casefold()}\n{key}")
        )


def live_answer(link: Link, confidence: float, decided: Link) -> tuple[Link, float]:
    """Return the link and confidence to offer after a decision on the same words elsewhere."""
    if same_link(link, decided):
        return link, max(confidence, 1 - _DOUBT_IF_A_DECISION_AGREES)
    return decided, 1 - _DOUBT_IF_A_DECISION_OVERRULES


def span_confidence(by_detector: float | None, *, is_marked_elsewhere: bool) -> float:
    """Return the chance that a suggestion is a mention. Without any estimate, it counts as one."""
    if is_marked_elsewhere:
        return max(by_detector or 0.0, _SPAN_CONFIDENCE_OF_A_REPEAT)
    return 1.0 if by_detector is None else by_detector


def group(entity_type: str, key: str, members: Iterable[Member]) -> list[Card]:
    """Group the mentions of one type and key into a card for each prediction."""
    by_link = defaultdict(list)
    for member in sorted(members, key=attrgetter("mention")):
        by_link[frozenset(member.link), member.unsure].append(member)
    return [Card.of(entity_type, key, alike) for alike in by_link.values()]
