"""What a curator says about a mention, and which composites still need a look."""

from dataclasses import dataclass, field
from enum import StrEnum

from core.mentions import Label, Role
from core.offsets import Span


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
    ADD = "add"
    RESHAPE = "reshape"
    """Other words, or another type."""


@dataclass(frozen=True, slots=True)
class Shape:
    """Which words a mention is, and of what type."""

    type: str
    fragments: tuple[Span, ...]
    text: str
    key: str


@dataclass(frozen=True, slots=True)
class Decision:
    """A mention's whole label, or its whole shape, or a doubt. The newest of each kind counts."""

    verdict: Verdict
    label: Label = field(default_factory=Label)
    settled: bool = False
    """A curator has ruled on its parts, which takes it off the composites queue."""
    bulk: bool = False
    """Nobody looked at this very mention."""
    shape: Shape | None = None
    note: str | None = None

    @property
    def only_gives_role(self) -> bool:
        return self.bulk and self.verdict in (Verdict.ONE_ENTITY, Verdict.ROLE_ONLY)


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
