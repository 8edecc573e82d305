"""A mention in its curated state, with the decisions that led there."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from core.corpus.attributes import Attributes, with_changes
from core.corpus.mentions import Label, Mention
from core.curation.decisions import Decision, Effect, Shape, Verdict

NO_ATTRIBUTES: Attributes = {}


class Detection(StrEnum):
    """What detectors say of a suggested mention. A withdrawn one stays: a decision may come."""

    FOUND = "found"
    WITHDRAWN = "withdrawn"
    OFFERED = "offered"
    """None has found it. It was stored to be offered as the repeat of an added mention."""


@dataclass(frozen=True, slots=True)
class StoredDecision:
    id: int
    action: int
    curator: str
    client: str | None
    decision: Decision
    counts_since: int
    """Its action, or the one that restored it."""
    made_in: int | None
    """The document that the curator was in."""
    private: bool = False
    undone: bool = False
    replaces: int | None = None

    @property
    def bulk(self) -> bool:
        return self.decision.bulk


@dataclass(frozen=True, slots=True)
class StoredMention:
    """A mention as it was imported and as it is curated, with the decisions between the two."""

    id: int
    document: int
    key: str
    """Its text with abbreviations written out, folded. Mentions with one key are repeats."""
    imported: Mention
    """For one that a curator added, as it was added."""
    curated: Mention
    exists: bool
    """False for an added one that was undone or is another annotator's, and for a suggested one
    that is withdrawn and has no decision."""
    detection: Detection | None = None
    decided: StoredDecision | None = None
    """The decision that gave its label, or else the one that amended the imported label."""
    unsure: StoredDecision | None = None
    outdated: StoredDecision | None = None
    """The decision that gave its label before an edit reopened it."""
    edits: tuple[StoredDecision, ...] = ()
    settled: bool = False
    withheld: bool = False
    was_reshaped: bool = False
    """Someone has edited it at some time. A stored prediction may then be for other words."""
    is_touched: bool = False
    """A curator's work on it stands."""
    side_effect: StoredDecision | None = None
    """The newest offer or withdrawal that stands."""
    is_withdrawn: bool = False
    """It was suggested, and so may still be on a screen. A decision brings it back."""
    limited: frozenset[int] = frozenset()
    """The ids of its decisions that were kept from its repeats."""
    first_action: int = 0
    """The oldest action that stands on it."""
    first_link: StoredDecision | None = None
    """The oldest decision that stands, and gave it a link."""
    imported_attributes: Attributes = field(default_factory=lambda: NO_ATTRIBUTES)
    attribute_decisions: tuple[StoredDecision, ...] = ()
    with_new_ids: Label | None = None
    """The imported label, if ids were replaced since. Keeping it mustn't bring those back."""

    @property
    def decided_attributes(self) -> Mapping[str, str | None]:
        """Return what curators have said. None is a value that they took away or turned down."""
        changes = (stored.decision.new_attributes or {} for stored in self.attribute_decisions)
        return {name: value for change in changes for name, value in change.items()}

    @property
    def attributes(self) -> Attributes:
        return with_changes(self.imported_attributes, self.decided_attributes)

    @property
    def label(self) -> Label:
        return self.curated.label

    @property
    def shape(self) -> Shape:
        return Shape.of(self.curated)

    @property
    def keepable(self) -> Label:
        """Return the imported label, without its parts if an edit left one outside the words."""
        label = self.with_new_ids or self.imported.label
        if not self.edits:
            return label
        return replace(self.curated, label=label).without_stray_parts().label

    @property
    def has_the_words_decided_on(self) -> bool:
        """Say whether the text is still the one that was decided on.

        A link outlasts a moved boundary, but says nothing about repeats of the new words.
        """
        shown = self.decided and (self.decided.decision.shown or self.imported)
        return bool(shown and shown.text == self.curated.text)

    @property
    def edited(self) -> StoredDecision | None:
        return self.edits[-1] if self.edits else None

    @property
    def was_added(self) -> bool:
        return self.imported.annotation is None and self.detection is None

    @property
    def is_added(self) -> bool:
        """Say whether a curator's adding stands, which may be of words that were once suggested."""
        return any(edit.decision.verdict is Verdict.ADD for edit in self.edits)

    @property
    def is_suggestion(self) -> bool:
        """Say whether it is only found or offered, with nobody's work on it."""
        return self.exists and self.detection is not None and not self.is_touched

    @property
    def is_offered(self) -> bool:
        return bool(self.side_effect and self.side_effect.decision.verdict is Verdict.OFFER)

    @property
    def is_retracted(self) -> bool:
        """Say whether a curator's action elsewhere has taken this suggestion away."""
        return not self.exists and self.side_effect is not None

    @property
    def is_entity(self) -> bool:
        return self.exists and self._verdict is not Verdict.NOT_ENTITY

    @property
    def is_decided(self) -> bool:
        """Say whether a curator has decided its link, which an amendment doesn't do."""
        has_verdict = self.decided and self.decided.decision.effect is not Effect.AMEND
        return bool(has_verdict and not self.unsure)

    @property
    def is_open(self) -> bool:
        return self.exists and not self.is_decided and not self.unsure

    @property
    def takes_bulk(self) -> bool:
        """Say whether a bulk decision, which nobody made for this very mention, may reach it."""
        was_looked_at = self.unsure or self.withheld or (self.decided and not self.decided.bulk)
        return self.exists and not was_looked_at

    @property
    def gold(self) -> Mention:
        """Return the mention to score against: as a curator chose, else as its file labels it."""
        decided = self.decided
        if decided is None or decided.decision.effect is Effect.AMEND:
            return self.curated.gold
        if decided.bulk and self._verdict is Verdict.ACCEPT:
            return replace(self.curated, label=self.imported.gold.label)
        return self.curated

    @property
    def is_unseen(self) -> bool:
        """Say whether its link rests on a prediction alone."""
        return self.label.link is not None and self.gold.label.link is None

    @property
    def standing(self) -> list[StoredDecision]:
        """List the decisions that make it differ from what was imported."""
        labelling = filter(None, (self.outdated, self.decided, self.unsure))
        return [*self.edits, *labelling, *self.attribute_decisions]

    def as_shown(self, *, aided: bool) -> "StoredMention":
        """Leave out the imported link and attributes for an annotator who works without them."""
        if aided:
            return self
        return replace(
            self,
            imported=replace(self.imported, label=Label()),
            curated=self.curated if self.decided else replace(self.curated, label=Label()),
            imported_attributes=NO_ATTRIBUTES,
            with_new_ids=None,
        )

    def had_type(self, entity_type: str) -> bool:
        """Say whether it is of this type, or has had its label carried from this type."""
        if entity_type == self.curated.type:
            return True
        for decision in (edit.decision for edit in reversed(self.edits) if edit.decision.new_type):
            if decision.effect is Effect.SET:
                break
            if (decision.shown or self.imported).type == entity_type:
                return True
        return False

    def replaced_by(self, decision: Decision) -> int | None:
        """Return the id of the decision that a new one replaces: the last edit, or the label's."""
        earlier = self.edited if decision.is_edit else self.decided
        return earlier.id if earlier else None

    @property
    def _verdict(self) -> Verdict | None:
        return self.decided.decision.verdict if self.decided else None
