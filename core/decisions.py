"""What a curator says about a mention, and which composites still need a look."""

from dataclasses import dataclass
from enum import StrEnum

from core.mentions import Label, Role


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


@dataclass(frozen=True, slots=True)
class Decision:
    """A mention's whole label after a verdict, so the newest decision alone tells its state."""

    verdict: Verdict
    label: Label
    settled: bool = False
    """A curator has ruled on its parts, which takes it off the composites queue."""


class CompositeProblem(StrEnum):
    UNLABELED = "unlabeled"
    ONE_ID = "one_id"
    NO_PARTS = "no_parts"


def composite_problem(label: Label, *, settled: bool) -> CompositeProblem | None:
    if label.is_unlabeled_composite:
        return CompositeProblem.UNLABELED
    if label.role is not Role.COMPOSITE or settled:
        return None
    if len(label.link or ()) < 2:
        return CompositeProblem.ONE_ID
    return None if label.parts else CompositeProblem.NO_PARTS
