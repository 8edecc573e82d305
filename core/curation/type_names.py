"""The names that a corpus's entity types have now.

A renaming changes no stored row. Names are translated as they are read, so that suggestions stay
suggestions, blind work and predictions go on counting, and an undo loses nothing decided since.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from core.corpus.mentions import Mention
from core.curation.stored_mention import StoredDecision
from core.vocabulary.semantic_types import split_type

_NOW = 2**62


@dataclass(frozen=True, slots=True)
class Renaming:
    old: str
    new: str
    action: int
    merges: bool = False
    """The corpus had a type with the new name already."""
    turns: tuple[int, ...] = ()
    """The actions that undid or restored it."""

    def stands_at(self, action: int) -> bool:
        return self.action <= action and sum(turn <= action for turn in self.turns) % 2 == 0


@dataclass(frozen=True)
class TypeNames:
    renamings: tuple[Renaming, ...] = ()
    """Oldest first, with those that are undone."""
    _names_at: dict[int, Mapping[str, str]] = field(default_factory=dict, compare=False, repr=False)

    def __bool__(self) -> bool:
        return bool(self.renamings)

    @cached_property
    def former(self) -> Mapping[str, str]:
        """Map each name that was given up to the one that has its place."""
        return self._at(_NOW)

    @cached_property
    def changes(self) -> list[int]:
        """List the actions at which names changed, oldest first."""
        return sorted(action for r in self.renamings for action in (r.action, *r.turns))

    def current(self, name: str, written_at: int | None = None) -> str:
        """Give today's name for one in a file or a row, or for one that an action wrote."""
        if written_at is not None:
            name = self.original(name, written_at)
        return self.former.get(name, name)

    def later(self, name: str, written_at: int, at: int | None = None) -> str:
        """Give what a type that had this name after one action is called after a later one."""
        original = self.original(name, written_at)
        return self._at(_NOW if at is None else at).get(original, original)

    def was_current(self, name: str, at: int) -> bool:
        return name not in self._at(at)

    def all_current(self, names: Iterable[str]) -> frozenset[str]:
        former = self.former
        return frozenset(former.get(name, name) for name in names)

    def original(self, name: str, at: int = _NOW) -> str:
        """Give the name that a type had before any renaming. A row under it outlasts an undo."""
        for renaming in reversed(self.renamings):
            if name == renaming.new and not renaming.merges and renaming.stands_at(at):
                name = renaming.old
        return name

    def mention(
        self, imported: Mention, trail: Sequence[StoredDecision]
    ) -> tuple[Mention, list[StoredDecision]]:
        """Write today's names into a stored mention and its decisions."""
        own, renamed = [imported.type], []
        for stored in trail:
            decision, then = stored.decision, self._at(stored.action)
            if shown := decision.shown:
                # While two types are merged, only the mention can tell which of them was shown.
                meant = next((n for n in reversed(own) if then.get(n, n) == shown.type), None)
                name = self.current(meant) if meant else self.current(shown.type, stored.action)
                if name != shown.type:
                    decision = replace(decision, shown=replace(shown, type=name))
            if decision.new_type is not None:
                given = split_type(decision.new_type)[0]
                own.append(self.original(given, stored.action))
                if (name := self.current(own[-1])) != given:
                    decision = replace(decision, new_type=name)
            is_same = decision is stored.decision
            renamed.append(stored if is_same else replace(stored, decision=decision))
        if name := self.former.get(imported.type, ""):
            imported = replace(imported, type=name, semantic_types="")
        return imported, renamed

    def _at(self, action: int) -> Mapping[str, str]:
        passed = bisect_right(self.changes, action)
        since = self.changes[passed - 1] if passed else 0
        if since not in self._names_at:
            self._names_at[since] = _composed(r for r in self.renamings if r.stands_at(since))
        return self._names_at[since]


def _composed(renamings: Iterable[Renaming]) -> dict[str, str]:
    """Map former names to current ones. No name is both, in whatever order things were undone."""
    names: dict[str, str] = {}
    for renaming in renamings:
        old, new = (names.get(name, name) for name in (renaming.old, renaming.new))
        new = renaming.new if new == old else new
        names = {former: new if now == old else now for former, now in names.items()} | {old: new}
        names.pop(new, None)
    return names


AS_STORED = TypeNames()
