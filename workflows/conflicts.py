"""Notices a save that rests on a view which someone else's decision has outdated."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.decisions import Decision
from core.errors import CuralinkError
from core.identifiers import same_link
from db.mentions import StoredDecision, StoredMention


@dataclass(frozen=True, slots=True)
class Basis:
    """What the sender knew: all actions up to `seen`, and whatever these clients sent."""

    seen: int
    clients: frozenset[str]


class ConflictError(CuralinkError):
    def __init__(self, text: str, unseen: dict[int, StoredDecision]) -> None:
        self.unseen = unseen
        self.newest = max(unseen.values(), key=lambda each: each.counts_since)
        super().__init__(f"{self.newest.curator} has changed “{text}” meanwhile.")


def check_basis(basis: Basis | None, made: Iterable[tuple[StoredMention, Decision]]) -> None:
    """Someone who did the very same meanwhile is no conflict."""
    if basis is None:
        return
    text, unseen = "", {}
    for mention, decision in made:
        for other in mention.standing:
            is_news = other.counts_since > basis.seen and other.client not in basis.clients
            if is_news and not _says_the_same(other.decision, decision):
                text, unseen[mention.id] = mention.curated.text, other
    if unseen:
        raise ConflictError(text, unseen)


def _says_the_same(first: Decision, second: Decision) -> bool:
    if first.label.link is None or second.label.link is None:
        return first == second
    return same_link(first.label.link, second.label.link) and (
        first.label.parts == second.label.parts
    )
