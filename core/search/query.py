"""What a search asks for, and what it can tell of a mention."""

from dataclasses import dataclass
from enum import StrEnum

from core.curation.stored_mention import StoredMention

NO_CONCEPT = "-"
"""As a query's concept, it finds the mentions that are linked to none."""


class HitStatus(StrEnum):
    REVIEWED = "reviewed"
    BULK = "bulk"
    IMPORTED = "imported"
    UNDECIDED = "undecided"
    """A mention that has no link yet."""
    SUGGESTED = "suggested"
    UNSURE = "unsure"
    NOT_ENTITY = "not_entity"
    UNMARKED = "unmarked"
    """Words that are no mention."""

    @property
    def words(self) -> str:
        special = {HitStatus.BULK: "decided in bulk", HitStatus.NOT_ENTITY: "not an entity"}
        return special.get(self, self.value)


@dataclass(frozen=True, slots=True)
class Query:
    """A hit meets all that is given."""

    words: str = ""
    whole: bool = False
    """Leave out the mentions that have more words than these, or fewer."""
    concept: str = ""
    descendants: bool = False
    type: str = ""
    curator: str = ""
    statuses: frozenset[HitStatus] = frozenset()
    attribute: str = ""
    """A name, for any value, or `name=value`."""

    @property
    def needs_a_mention(self) -> bool:
        return bool(self.concept or self.type or self.curator or self.attribute)

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.statuses or self.needs_a_mention)

    def takes(self, status: HitStatus) -> bool:
        """Say whether a hit may have the status. Removed mentions have no type to be found by."""
        if self.statuses:
            return status in self.statuses
        if status is HitStatus.NOT_ENTITY:
            return bool(self.curator or (self.words and not self.needs_a_mention))
        return True


@dataclass(frozen=True, slots=True)
class Facets:
    """All that a search asks of a mention, but for its place, its link and its file's infons."""

    type: str
    status: HitStatus
    curators: frozenset[str]
    decided_attributes: tuple[tuple[str, str | None], ...]
    aided: bool

    @classmethod
    def of(cls, mention: StoredMention, *, aided: bool) -> "Facets | None":
        if not mention.exists:
            return None
        return cls(
            mention.curated.type,
            status_of(mention, aided=aided),
            frozenset(stored.curator for stored in mention.standing),
            tuple(sorted(mention.decided_attributes.items())),
            aided,
        )


def status_of(mention: StoredMention, *, aided: bool = True) -> HitStatus:
    if not mention.is_entity:
        return HitStatus.NOT_ENTITY
    if mention.unsure:
        return HitStatus.UNSURE
    if mention.decided:
        return HitStatus.BULK if mention.decided.bulk else HitStatus.REVIEWED
    if mention.is_suggestion:
        return HitStatus.SUGGESTED
    if not aided or mention.label.link is None:
        return HitStatus.UNDECIDED
    return HitStatus.BULK if mention.is_unseen else HitStatus.IMPORTED
