"""The receipt that answers a browser's operations, with the conflicts that kept some unsaved."""

from pydantic import Field

from core.curation.decisions import Shape, Verdict
from core.synonymy.additions import TermRelation
from core.vocabulary.identifiers import Link
from workflows.curation.operations import Numbered, WireMessage


class MentionConflict(WireMessage):
    """The newest of the decisions that the sender hadn't seen."""

    mentions: list[int]
    seen: int
    curator: str
    verdict: Verdict
    link: Link | None
    note: str | None
    shape: Shape | None


class UnseenVerdict(WireMessage):
    action: int
    curator: str
    term_concept: str | None
    relation: TermRelation
    concept: str | None


class TermConflict(WireMessage):
    verdicts: list[UnseenVerdict]


class StringConflict(WireMessage):
    seen: int
    curator: str
    link: Link


class UnseenChange(WireMessage):
    """To an attribute, a relation, a thread or a convention."""

    seen: int
    curator: str
    summary: str


Conflict = MentionConflict | TermConflict | StringConflict | UnseenChange


class Refusal(Numbered):
    reason: str
    conflict: Conflict | None = None


class Receipt(WireMessage):
    acknowledged: dict[str, int] = Field(default_factory=dict)
    """For each client, the highest `seq` that is dealt with: committed, or listed as refused."""
    refused: list[Refusal] = Field(default_factory=list)
    failure: str | None = None
    """Why the other operations aren't saved. The browser keeps them, and sends them again."""
    failed: Numbered | None = None
    """The operation that the server failed on. Later ones wait, so that the order is kept."""
