"""A document as a release's files have it: its mentions, their attributes, and its relations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from core.corpus.attributes import Attributes
from core.corpus.documents import Split
from core.corpus.mentions import Mention, Role
from core.relations.statements import Statement, concepts_of


class LinkStatus(StrEnum):
    """Where a mention's link came from. Each mention has exactly one."""

    REVIEWED = "reviewed"
    BULK = "bulk"
    IMPORTED = "imported"
    PREDICTED = "predicted"
    UNLINKED = "unlinked"

    @property
    def words(self) -> str:
        return {self.BULK: "accepted in bulk", self.UNLINKED: "not linked"}.get(self, self.value)


@dataclass(frozen=True, slots=True)
class FrozenMention:
    id: int
    mention: Mention
    status: LinkStatus
    attributes: Attributes = field(default_factory=dict)
    is_unsure: bool = False

    @property
    def is_composite(self) -> bool:
        label = self.mention.label
        return label.role is Role.COMPOSITE or label.is_unlabeled_composite


@dataclass(frozen=True, slots=True)
class FrozenRelation:
    id: int
    statement: Statement
    mention: int | None = None
    """One of its mentions, at which Review opens."""


@dataclass(frozen=True, slots=True)
class FrozenDocument:
    id: int
    split: Split
    mentions: tuple[FrozenMention, ...] = ()
    relations: tuple[FrozenRelation, ...] = ()
    curators: tuple[str, ...] = ()
    """Those whose decisions it holds."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Of its concepts, as the vocabularies had them."""

    @property
    def linked(self) -> list[FrozenMention]:
        """List the mentions that a sample is drawn from. "No concept" is a link too."""
        return [frozen for frozen in self.mentions if frozen.status is not LinkStatus.UNLINKED]

    @property
    def concepts(self) -> set[str]:
        ends = {end.concept for relation in self.relations for end in relation.statement.ends}
        return linked_concepts(self.mentions) | set(filter(None, ends))


def linked_concepts(mentions: Iterable[FrozenMention]) -> set[str]:
    return {concept for frozen in mentions for concept in concepts_of(frozen.mention)}
