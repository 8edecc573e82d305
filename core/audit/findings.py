"""What an audit can find, and how it is put into words."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from core.corpus.offsets import Span
from core.text.plurals import counted
from core.vocabulary.identifiers import Link


class Problem(StrEnum):
    CONTRADICTED = "contradicted"
    INCONSISTENT = "inconsistent"
    UNKNOWN_ID = "unknown_id"
    UNLABELED_COMPOSITE = "unlabeled_composite"
    ONE_ID = "composite_with_one_id"
    NO_PARTS = "composite_without_parts"
    PARTS_DISAGREE = "parts_disagree"
    MISPLACED = "misplaced"
    TWO_SPLITS = "two_splits"
    LONE_RELATION = "relation_without_mention"
    MISFIT_RELATION = "relation_outside_schema"

    @property
    def heading(self) -> str:
        return _HEADINGS[self]


_HEADINGS = {
    Problem.CONTRADICTED: "Contradicted by the model",
    Problem.INCONSISTENT: "Linked otherwise elsewhere",
    Problem.UNKNOWN_ID: "Retired or unknown id",
    Problem.UNLABELED_COMPOSITE: "Unlabeled composite",
    Problem.ONE_ID: "Composite with one id",
    Problem.NO_PARTS: "Composite without parts",
    Problem.PARTS_DISAGREE: "Parts disagree",
    Problem.MISPLACED: "Text misses its offsets",
    Problem.TWO_SPLITS: "Document in two splits",
    Problem.LONE_RELATION: "Relation without a mention",
    Problem.MISFIT_RELATION: "Relation outside the schema",
}


@dataclass(frozen=True, slots=True)
class Finding:
    """One problem with the occurrences of one string in one document, or with a document."""

    problem: Problem
    score: float
    """From 0 to 1; the higher, the sooner it deserves a look."""
    document: int
    mentions: tuple[int, ...]
    spans: tuple[Span, ...]
    text: str
    type: str = ""
    key: str = ""
    """The string's, or what is wrong with the relation."""
    link: Link | None = None
    other: Link = ()
    """What speaks against it: a link, the unknown ids, the misplaced texts, or the splits.

    For a relation, its type and its ends.
    """
    chances: tuple[float, float] = (0.0, 0.0)
    """What the model gives the label, and what it gives `other`."""
    votes: tuple[int, int] = (0, 0)
    """The other documents that give the string this label, and those that give it `other`."""
    relation: int = 0

    @property
    def identity(self) -> str:
        return (
            f"{self.problem}-{self.document}-{self.mentions[0] if self.mentions else self.relation}"
        )

    def reason(self, name: Callable[[Link | None], str]) -> str:
        """Explain the finding in a sentence. `name` puts a link into words."""
        match self.problem:
            case Problem.CONTRADICTED:
                support, confidence = self.chances
                return (
                    f"Out of fold, the model predicts {name(self.other)} with {confidence:.0%}, "
                    f"and gives the label {support:.0%}."
                )
            case Problem.INCONSISTENT:
                same, differing = self.votes
                return (
                    f"The same string is linked differently, to {name(self.other)}, in "
                    f"{counted(differing, 'other document')}, and as here in {same or 'none'}."
                )
            case Problem.UNKNOWN_ID:
                return f"Retired, or unknown to the vocabulary: {', '.join(self.other)}."
            case Problem.UNLABELED_COMPOSITE:
                return "An unlabeled composite: it has several concepts, but no composite role."
            case Problem.ONE_ID:
                return f"It is marked as a composite, but has {'one' if self.link else 'no'} id."
            case Problem.NO_PARTS:
                return "It is marked as a composite, but has no parts."
            case Problem.PARTS_DISAGREE:
                return f"Its parts disagree with the composite: they have {name(self.other)}."
            case Problem.MISPLACED:
                return f"The text “{self.other[0]}” doesn't match what stands at its offsets."
            case Problem.TWO_SPLITS:
                return f"This document is in two splits or more: {', '.join(self.other)}."
            case Problem.LONE_RELATION | Problem.MISFIT_RELATION:
                kind, *ends = self.other
                first, *others = (end if " " in end or "“" in end else name((end,)) for end in ends)
                return f"{first} → {kind} → {', '.join(others)}. {self.key}"

    def to_row(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]

    @classmethod
    def from_row(cls, row: list[Any]) -> "Finding":
        """Rebuild a finding from its fields in order, as JSON gives them back."""
        problem, *values = map(_frozen, row)
        return cls(Problem(problem), *values)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
