"""Ties a relation's ends to mentions, so that it follows them when they are relinked or moved."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from core.corpus.mentions import Mention, Part
from core.corpus.offsets import Span
from core.curation.stored_mention import StoredMention
from core.relations.statements import End, concepts_of
from core.vocabulary.identifiers import Link


@dataclass(frozen=True, slots=True)
class Anchor:
    """A mention as it was when a relation was stated."""

    mention: int
    type: str
    concepts: tuple[str, ...] = ()
    parts: tuple[tuple[Span, ...], ...] = ()
    """The fragments of its parts that were the end."""

    @classmethod
    def of(cls, mention_id: int, mention: Mention, end: End) -> "Anchor | None":
        """Return None if the mention has nothing to do with the end."""
        parts, concepts = mention.label.parts, concepts_of(mention)
        if end.concept:
            own = tuple(part.fragments for part in parts if part.link == (end.concept,))
            anchor = cls(mention_id, mention.type, tuple(sorted(concepts)), own)
            return anchor if end.concept in concepts else None
        if mention.type != end.type:
            return None
        if mention.fragments == end.fragments:
            return cls(mention_id, mention.type)
        is_a_part = any(part.fragments == end.fragments for part in parts)
        return cls(mention_id, mention.type, parts=(end.fragments,)) if is_a_part else None

    def successor(self, concept: str, now: Mention, *, has_its_type: bool) -> str | None:
        """Return the one concept that has taken this one's place in the mention, if any."""
        old, new = set(self.concepts), concepts_of(now)
        if concept in new:
            return concept
        if not has_its_type:
            return None
        of_parts = (part.link or () for part in now.label.parts if part.fragments in self.parts)
        candidates = {candidate for link in of_parts for candidate in link}
        if not candidates and len(old - new) == 1:
            candidates = new - old
        return candidates.pop() if len(candidates) == 1 else None


@dataclass(frozen=True, slots=True)
class AnchoredEnd:
    end: End
    anchors: tuple[Anchor, ...]


@dataclass(frozen=True, slots=True)
class FollowedEnd:
    end: End
    mentions: tuple[int, ...]
    """Those that it stands for now."""
    is_lost: bool = False
    """It had mentions, and they are gone or have no one concept in its place."""


def anchored(end: End, mentions: Iterable[tuple[int, Mention]]) -> AnchoredEnd:
    anchors = [anchor for id, mention in mentions if (anchor := Anchor.of(id, mention, end))]
    # A part may have the words of another mention, which then is the one that is meant.
    return AnchoredEnd(end, tuple(anchors if end.concept else sorted(anchors, key=_is_part)[:1]))


def _link_of(member: Mention | Part) -> Link | None:
    return member.label.link if isinstance(member, Mention) else member.link


def _is_part(anchor: Anchor) -> bool:
    return bool(anchor.parts)


class CuratedMentions:
    """A document's mentions that an end can stand on: the entities that aren't only suggested."""

    def __init__(self, stored: Sequence[StoredMention]) -> None:
        self.by_id = {m.id: m for m in stored if m.is_entity and not m.is_suggestion}
        self._by_concept: dict[str, list[StoredMention]] = {}
        self._first_linked_to: dict[str, list[StoredMention]] = {}
        for mention in self.by_id.values():
            for concept in concepts_of(mention.curated):
                self._by_concept.setdefault(concept, []).append(mention)
            if mention.first_link and mention.imported.label.link is None:
                for concept in mention.first_link.decision.label.link or ():
                    self._first_linked_to.setdefault(concept, []).append(mention)

    def having(self, concept: str) -> list[StoredMention]:
        return self._by_concept.get(concept, [])

    def words(self, end: End) -> str:
        """Return the text of the mention or part that an end is, or of its concept's first."""
        if end.concept:
            members = (p for m in self.having(end.concept) for p in m.curated.with_parts)
            return next((p.text for p in members if _link_of(p) == (end.concept,)), "")
        for mention in self.by_id.values():
            curated, imported = mention.curated, mention.imported
            for member in (*curated.with_parts, *imported.label.parts):
                if (member.fragments, curated.type) == (end.fragments, end.type):
                    return member.text
        return ""

    def anchor(self, end: End) -> AnchoredEnd:
        mentions = self.having(end.concept) if end.concept else self.by_id.values()
        return anchored(end, ((mention.id, mention.curated) for mention in mentions))

    def follow(self, stated: AnchoredEnd, since: int | None) -> FollowedEnd:
        """Give the end as it is now. A mention first linked after the action `since` counts too."""
        end = stated.end
        if end.concept is None:
            return self._follow_mention(stated)
        anchors = [*stated.anchors, *(() if since is None else self._linked_later(end, since))]
        successors = {
            anchor.successor(end.concept, now.curated, has_its_type=now.had_type(anchor.type))
            for anchor in anchors
            if (now := self.by_id.get(anchor.mention))
        }
        if not successors or end.concept in successors:
            return self._at(end, end.concept, had_mentions=bool(stated.anchors))
        if len(successors) == 1 and (successor := successors.pop()):
            return self._at(end, successor, had_mentions=True)
        return FollowedEnd(end, (), is_lost=True)

    def _at(self, end: End, concept: str, *, had_mentions: bool) -> FollowedEnd:
        mentions = self.having(concept)
        types = [mention.curated.type for mention in mentions] or [end.type]
        now = End(end.type if end.type in types else types[0], concept)
        return FollowedEnd(now, tuple(m.id for m in mentions), had_mentions and not mentions)

    def _linked_later(self, end: End, since: int) -> Iterable[Anchor]:
        for mention in self._first_linked_to.get(end.concept or "", ()):
            if (first := mention.first_link) and first.action > since:
                shape = first.decision.shown or mention.imported
                then = Mention((), "", shape.type, first.decision.label)
                yield from filter(None, [Anchor.of(mention.id, then, end)])

    def _follow_mention(self, stated: AnchoredEnd) -> FollowedEnd:
        for anchor in stated.anchors:
            if now := self.by_id.get(anchor.mention):
                parts = [part.fragments for part in now.curated.label.parts]
                # An export keeps an imported part that a relation names, even if it is one no more.
                parts += [part.fragments for part in now.imported.label.parts]
                is_part = anchor.parts and anchor.parts[0] in parts
                fragments = anchor.parts[0] if is_part else now.curated.fragments
                return FollowedEnd(End(now.curated.type, fragments=fragments), (now.id,))
        return FollowedEnd(stated.end, (), is_lost=True)


def moved(stated: AnchoredEnd, ids: Mapping[int, int]) -> AnchoredEnd:
    """Anchor an end at the mentions that stand for its own in another view of the document."""
    anchors = (replace(a, mention=ids.get(a.mention, a.mention)) for a in stated.anchors)
    return AnchoredEnd(stated.end, tuple(anchors))
