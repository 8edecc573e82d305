"""What a curator says about a mention, and which composites still need a look."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from core.corpus.attributes import AttributeChanges
from core.corpus.mentions import Label, Mention, Part, Role
from core.corpus.offsets import Span
from core.vocabulary.identifiers import Link, distinct


class Verdict(StrEnum):
    ACCEPT = "accept"
    """The prediction, as shown."""
    KEEP = "keep"
    """The imported link."""
    CHOOSE = "choose"
    NO_CONCEPT = "no_concept"
    SPLIT = "split"
    ONE_ENTITY = "one_entity"
    NOT_COMPOSITE = "not_composite"
    ROLE_ONLY = "role_only"
    """It is a composite; its parts are still open."""
    NOT_ENTITY = "not_entity"
    UNSURE = "unsure"
    WITHHOLD = "withhold"
    """It was left out of a card's answer, so no answer in bulk may reach it."""
    CLEAR = "clear"
    """It is undecided again, as the annotator whose answer was taken left it."""
    REPLACE_IDS = "replace_ids"
    ADD = "add"
    RESHAPE = "reshape"
    """Other words, or another type."""
    ATTRIBUTE = "attribute"
    """Other values, such as "negated". Its link stays as it is, decided or not."""
    OFFER = "offer"
    """It is suggested, since a curator added the same words elsewhere."""
    WITHDRAW = "withdraw"
    """It is no longer suggested: its words were rejected, or a longer mention has its place."""
    LIMIT = "limit"
    """The decision that it replaces says nothing about repeats after all."""


SIDE_EFFECTS = (Verdict.OFFER, Verdict.WITHDRAW, Verdict.LIMIT)
"""These only change what is suggested. They are nobody's work on the mention."""


class Effect(StrEnum):
    """How much of the label a decision gives."""

    SET = "set"
    """All of it."""
    LINK = "link"
    """The concepts. Where the mention has those already, its role and its parts stay."""
    AMEND = "amend"
    """Its role, its parts or its ids. What it means, and who vouches for that, stays."""
    CARRY = "carry"
    """None: it is an edit of format 0003, which took the label along to any type and words."""
    RETYPE = "retype"
    """None: it is an edit that takes the label along to another type."""


@dataclass(frozen=True, slots=True)
class Words:
    """Which words of its document a mention is."""

    fragments: tuple[Span, ...]
    text: str
    key: str


@dataclass(frozen=True, slots=True)
class Shape:
    """A mention's type and words."""

    type: str
    fragments: tuple[Span, ...]
    text: str

    @classmethod
    def of(cls, mention: Mention) -> "Shape":
        return cls(mention.type, mention.fragments, mention.text)


@dataclass(frozen=True, slots=True)
class Decision:
    """One change to one mention. It holds only what it changes, so that it can be undone alone."""

    verdict: Verdict
    label: Label = field(default_factory=Label)
    settled: bool = False
    """A curator has ruled on its parts, which takes it off the composites queue."""
    bulk: bool = False
    """Nobody looked at this very mention."""
    effect: Effect = Effect.SET
    new_type: str | None = None
    new_words: Words | None = None
    new_ids: Mapping[str, str] | None = None
    """By the id that each replaces."""
    note: str | None = None
    shown: Shape | None = field(default=None, compare=False)
    """The mention when this was decided. A label without it is for the imported mention, and
    words without it move both boundaries."""
    new_attributes: AttributeChanges | None = None

    @property
    def is_edit(self) -> bool:
        return self.verdict in (Verdict.ADD, Verdict.RESHAPE)


def parts_link(parts: Iterable[Part]) -> Link:
    return distinct(concept for part in parts for concept in part.link or ())


class CompositeProblem(StrEnum):
    UNLABELED = "unlabeled"
    ONE_ID = "one_id"
    NO_PARTS = "no_parts"
    SUSPECTED = "suspected"
    """It has one id and no role, but its words or the model suggest several."""


def composite_problem(label: Label, *, settled: bool) -> CompositeProblem | None:
    if label.is_unlabeled_composite:
        return CompositeProblem.UNLABELED
    if label.role is not Role.COMPOSITE or settled:
        return None
    if len(label.link or ()) < 2:
        return CompositeProblem.ONE_ID
    return None if label.parts else CompositeProblem.NO_PARTS
