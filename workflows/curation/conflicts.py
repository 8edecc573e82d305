"""Detects a save that was made without seeing someone else's newer decision."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.curation.decisions import Decision, Effect, Verdict
from core.curation.stored_mention import StoredDecision, StoredMention
from core.errors import CuralinkError
from core.vocabulary.identifiers import same_link

MentionDecisions = Sequence[tuple[StoredMention, Decision]]


@dataclass(frozen=True, slots=True)
class SeenVersion:
    """What the sender knew: all actions up to `seen`, and whatever these clients sent."""

    seen: int
    clients: frozenset[str]

    def covers(self, action: int, client: str | None) -> bool:
        return action <= self.seen or client in self.clients


class UnseenChangeError(CuralinkError):
    """Someone else has changed an attribute, a relation, a thread or a convention."""

    def __init__(self, curator: str, action: int, summary: str) -> None:
        self.curator, self.action, self.summary = curator, action, summary
        super().__init__(f"{curator} has changed this meanwhile: {summary}.")


class ConflictError(CuralinkError):
    def __init__(self, unseen: Sequence[tuple[StoredMention, StoredDecision]]) -> None:
        self.mentions = list(dict.fromkeys(mention.id for mention, _ in unseen))
        self.mention, self.newest = max(unseen, key=lambda pair: pair[1].counts_since)
        text = self.mention.curated.text
        super().__init__(f"{self.newest.curator} has changed “{text}” meanwhile.")


def check_conflicts(version: SeenVersion | None, decisions: MentionDecisions) -> None:
    """Refuse if the sender missed a decision on these mentions, unless it says the same."""
    if version is None:
        return
    unseen = [
        (mention, other)
        for mention, decision in decisions
        for other in mention.standing
        if not version.covers(other.counts_since, other.client)
        if other.decision.verdict is not Verdict.ATTRIBUTE
        if other.decision.effect is not Effect.AMEND and not _is_the_same(mention, other, decision)
    ]
    if unseen:
        raise ConflictError(unseen)


def _is_the_same(mention: StoredMention, other: StoredDecision, mine: Decision) -> bool:
    theirs = other.decision
    if theirs.label.link is None or mine.label.link is None:
        return theirs == mine
    keeps_parts = mine.effect is Effect.LINK or mine.label.parts == mention.label.parts
    return same_link(theirs.label.link, mine.label.link) and keeps_parts
