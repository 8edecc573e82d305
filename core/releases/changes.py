"""How a document differs between two releases, or between a release and now."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from core.corpus.attributes import describe
from core.corpus.mentions import Label, Mention, Role
from core.releases.frozen import FrozenDocument, FrozenMention, FrozenRelation
from core.text.plurals import counted
from core.vocabulary.identifiers import Link, same_link

T = TypeVar("T", bound=FrozenMention | FrozenRelation)
Names = Mapping[str, str]


class ChangeKind(StrEnum):
    DOCUMENT_ADDED = "document_added"
    SPLIT_CHANGED = "split_changed"
    TYPE_RENAMED = "type_renamed"
    ADDED = "added"
    REMOVED = "removed"
    MOVED = "moved"
    RETYPED = "retyped"
    RELINKED = "relinked"
    PARTS_CHANGED = "parts_changed"
    STATUS_CHANGED = "status_changed"
    ATTRIBUTES_CHANGED = "attributes_changed"
    RELATION_ADDED = "relation_added"
    RELATION_REMOVED = "relation_removed"
    RELATION_CHANGED = "relation_changed"

    @property
    def words(self) -> str:
        return _WORDS.get(self, self.replace("_", " ").capitalize())


_WORDS = {
    ChangeKind.SPLIT_CHANGED: "Document in another split",
    ChangeKind.ADDED: "Mention added",
    ChangeKind.REMOVED: "Mention removed",
    ChangeKind.MOVED: "Boundaries moved",
    ChangeKind.PARTS_CHANGED: "Composite's role or parts changed",
    ChangeKind.STATUS_CHANGED: "Same link, another status",
}


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    document: int
    before: str
    after: str
    mention: int | None = None
    words: Mention | None = None
    """The mention as it is or, if it was removed, as it was."""


def document_changes(old: FrozenDocument | None, new: FrozenDocument) -> Iterator[Change]:
    """Yield a change of each kind that a mention or relation has. A new document is one change."""
    if old is None:
        held = counted(len(new.mentions), "mention"), counted(len(new.relations), "relation")
        yield Change(ChangeKind.DOCUMENT_ADDED, new.id, "", f"{new.split}: {', '.join(held)}")
        return
    if old.split != new.split:
        yield Change(ChangeKind.SPLIT_CHANGED, new.id, old.split.value, new.split.value)
    # A concept that one side's vocabulary lacks still gets its name.
    names = {**new.names, **old.names}, {**old.names, **new.names}
    for before, after in _paired(old.mentions, new.mentions, _shape, _place):
        shown = after or before
        assert shown
        for kind, was, now in _mention_changes(before, after, *names):
            yield Change(kind, new.id, was, now, shown.id, shown.mention)
    yield from _relation_changes(old, new, *names)


def with_later_types(document: FrozenDocument, later: Callable[[str], str]) -> FrozenDocument:
    """Write in the names that its types were given since."""

    def mention_of(frozen: FrozenMention) -> FrozenMention:
        if (name := later(frozen.mention.type)) == frozen.mention.type:
            return frozen
        return replace(frozen, mention=replace(frozen.mention, type=name, semantic_types=""))

    def relation_of(frozen: FrozenRelation) -> FrozenRelation:
        ends = tuple(replace(end, type=later(end.type)) for end in frozen.statement.ends)
        return replace(frozen, statement=replace(frozen.statement, ends=ends))

    mentions, relations = map(mention_of, document.mentions), map(relation_of, document.relations)
    return replace(document, mentions=tuple(mentions), relations=tuple(relations))


def link_text(link: Link | None, names: Names) -> str:
    if link is None:
        return "Not linked"
    named = (f"{names[concept]} ({concept})" if concept in names else concept for concept in link)
    return " + ".join(named) or "No concept"


def _paired(
    old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]
) -> list[tuple[T | None, T | None]]:
    """Pair by id, and the rest by each key in turn: what was removed and made anew is the same."""
    partners: dict[int, T] = {}
    left = {item.id: item for item in old}
    for key in (_identity, *keys):
        waiting = {key(item): item.id for item in left.values()}
        for item in new:
            if item.id not in partners and key(item) in waiting:
                partners[item.id] = left.pop(waiting.pop(key(item)))
    return [*((partners.get(item.id), item) for item in new), *((i, None) for i in left.values())]


def _identity(item: FrozenMention | FrozenRelation) -> Hashable:
    return item.id


def _shape(frozen: FrozenMention) -> Hashable:
    return frozen.mention.fragments, frozen.mention.type


def _place(frozen: FrozenMention) -> Hashable:
    return frozen.mention.fragments


def _mention_changes(
    old: FrozenMention | None, new: FrozenMention | None, old_names: Names, new_names: Names
) -> Iterator[tuple[ChangeKind, str, str]]:
    if old is None or new is None:
        kind = ChangeKind.ADDED if new else ChangeKind.REMOVED
        yield kind, _whole(old, old_names), _whole(new, new_names)
        return
    was, now = old.mention, new.mention
    if was.fragments != now.fragments:
        yield ChangeKind.MOVED, _words(was), _words(now)
    if was.written_type != now.written_type:
        yield ChangeKind.RETYPED, was.written_type, now.written_type
    if not same_link(was.label.link, now.label.link):
        links = link_text(was.label.link, old_names), link_text(now.label.link, new_names)
        yield ChangeKind.RELINKED, *links
    elif _structure(was.label) != _structure(now.label):
        yield ChangeKind.PARTS_CHANGED, _parts(was.label, old_names), _parts(now.label, new_names)
    elif (old.status, old.is_unsure) != (new.status, new.is_unsure):
        yield ChangeKind.STATUS_CHANGED, _status(old), _status(new)
    if old.attributes != new.attributes:
        yield ChangeKind.ATTRIBUTES_CHANGED, _values(old.attributes), _values(new.attributes)


def _structure(label: Label) -> object:
    links = {p.fragments: p.link if p.link is None else set(p.link) for p in label.parts}
    return label.role, links


def _whole(frozen: FrozenMention | None, names: Names) -> str:
    if frozen is None:
        return ""
    values = f"; {_values(frozen.attributes)}" if frozen.attributes else ""
    return f"{frozen.mention.type}: {link_text(frozen.mention.label.link, names)}{values}"


def _words(mention: Mention) -> str:
    return f"“{mention.text}” at {', '.join(f'{a}–{b}' for a, b in mention.fragments)}"


def _parts(label: Label, names: Names) -> str:
    role = {None: "No role", Role.COMPOSITE: "Composite", Role.INDIVIDUAL: "Part"}[label.role]
    return "; ".join([role, *(f"“{p.text}”: {link_text(p.link, names)}" for p in label.parts)])


def _status(frozen: FrozenMention) -> str:
    return frozen.status.words + ", unsure" * frozen.is_unsure


def _values(values: Mapping[str, str]) -> str:
    return ", ".join(describe(*pair) for pair in sorted(values.items())) or "none"


def _relation_changes(
    old: FrozenDocument, new: FrozenDocument, old_names: Names, new_names: Names
) -> Iterator[Change]:
    for before, after in _paired(old.relations, new.relations, lambda r: r.statement.key()):
        if before and after and _said(before) == _said(after):
            continue
        kind = ChangeKind.RELATION_CHANGED if before else ChangeKind.RELATION_ADDED
        shown, side = (after, new) if after else (before, old)
        assert shown
        words = next((m.mention for m in side.mentions if m.id == shown.mention), None)
        was, now = _relation(before, old, old_names), _relation(after, new, new_names)
        kind = kind if after else ChangeKind.RELATION_REMOVED
        yield Change(kind, new.id, was, now, shown.mention, words)


def _said(relation: FrozenRelation) -> object:
    return relation.statement.key(), dict(relation.statement.values)


def _relation(relation: FrozenRelation | None, document: FrozenDocument, names: Names) -> str:
    if relation is None:
        return ""
    statement = relation.statement
    texts = {m.fragments: m.text for frozen in document.mentions for m in frozen.mention.with_parts}
    ends = (
        link_text((end.concept,), names)
        if end.concept
        else f"{end.type} “{texts.get(end.fragments, '')}”"
        for end in statement.ends
    )
    values = f"; {_values(statement.values)}" if statement.values else ""
    return f"{statement.type}: {' → '.join(ends)}{values}"
