"""The changes that can be made to many mentions at once, and why one may leave a hit out."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from core.vocabulary.identifiers import Link


@dataclass(frozen=True, slots=True)
class Mark:
    type: str
    link: Link | None = None
    do: Literal["mark"] = "mark"


@dataclass(frozen=True, slots=True)
class Relink:
    link: Link
    """Empty for "no concept"."""
    replacing: tuple[str, ...] = ()
    """The ids that give way in a composite. Its other concepts stay."""
    do: Literal["relink"] = "relink"


@dataclass(frozen=True, slots=True)
class Retype:
    type: str
    do: Literal["retype"] = "retype"


@dataclass(frozen=True, slots=True)
class SetValues:
    values: Mapping[str, str | None]
    """By attribute. None takes a value away."""
    do: Literal["attribute"] = "attribute"


@dataclass(frozen=True, slots=True)
class Remove:
    do: Literal["remove"] = "remove"


@dataclass(frozen=True, slots=True)
class RenameType:
    old: str
    new: str
    merges: bool = False
    """The corpus has a type with the new name already."""
    do: Literal["rename_type"] = "rename_type"


@dataclass(frozen=True, slots=True)
class MergeConcepts:
    old: str
    new: str
    do: Literal["merge_concepts"] = "merge_concepts"


HitChange = Mark | Relink | Retype | SetValues | Remove
Change = HitChange | RenameType | MergeConcepts


class Skip(StrEnum):
    BLIND = "blind"
    TEST_SPLIT = "test_split"
    UNMARKED = "unmarked"
    REMOVED = "removed"
    UNCHANGED = "unchanged"
    MARKED = "marked"
    OVERLAP = "overlap"
    DUPLICATE = "duplicate"
    COMPOSITE = "composite"
    OTHER_VOCABULARY = "other_vocabulary"
    OTHER_TYPE = "other_type"
    RELATION = "relation"

    @property
    def reason(self) -> str:
        return _REASONS[self]


_REASONS = {
    Skip.BLIND: "The document is being annotated blind",
    Skip.TEST_SPLIT: "The document is in the test split",
    Skip.UNMARKED: "The words are no mention",
    Skip.REMOVED: "It was marked as not an entity",
    Skip.UNCHANGED: "It has that already",
    Skip.MARKED: "The words are a mention already",
    Skip.OVERLAP: "The words overlap another mention",
    Skip.DUPLICATE: "The words would be a mention of that type twice",
    Skip.COMPOSITE: "In a composite, only the concept that you search for can be replaced, by one",
    Skip.OTHER_VOCABULARY: "The vocabularies for its type lack that concept",
    Skip.OTHER_TYPE: "The schema doesn't give its type that attribute",
    Skip.RELATION: "A relation would lose its mention",
}
