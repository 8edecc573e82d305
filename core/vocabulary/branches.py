"""Which of a release's concepts are in use: whole branches, or the concepts of semantic types."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.errors import CuralinkError
from core.vocabulary.concepts import Concept, entity_type, serves

WHOLE = "all"
"""Given as a branch, it stands for the whole release."""


@dataclass(frozen=True, slots=True)
class Branch:
    """A branch as a user asks for it."""

    key: str
    """The id of its top concept, or the name of a semantic type."""
    type: str = ""
    """The entity type that it is for. Empty for each type that the vocabulary serves."""
    is_semantic_type: bool = False

    @classmethod
    def parse(cls, written: str, *, is_semantic_type: bool = False) -> "Branch":
        """Read `KEY` or `TYPE=KEY`."""
        kind, equals, key = written.partition("=")
        if not equals or "://" in kind:
            kind, key = "", written
        if not key.strip():
            raise CuralinkError(f"{written!r} names no branch; write ID, or TYPE=ID.")
        return cls(key.strip(), kind.strip() and entity_type(kind), is_semantic_type)

    @property
    def is_whole(self) -> bool:
        return self.key.casefold() == WHOLE


def parse_branches(ids: Iterable[str], semantic_types: Iterable[str] = ()) -> list[Branch]:
    by_semantic_type = (Branch.parse(name, is_semantic_type=True) for name in semantic_types)
    return [*map(Branch.parse, ids), *by_semantic_type]


@dataclass(frozen=True, slots=True)
class Selection:
    """The concepts under some roots, and those of some semantic types. Without either, all."""

    concept_count: int
    name_count: int
    roots: tuple[tuple[str, str], ...] = ()
    """Each one's id and name, in the order of the ids."""
    semantic_types: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    """The entity types that it is for. Empty for each type that the vocabulary serves."""

    @classmethod
    def whole(cls, concepts: Sequence[Concept]) -> "Selection":
        return cls(len(concepts), sum(1 + len(c.synonyms) for c in concepts if c.name))

    @property
    def is_whole(self) -> bool:
        return not (self.roots or self.semantic_types)

    @property
    def description(self) -> str:
        roots = (describe_root(*root) for root in self.roots)
        return ", ".join((*roots, *self.semantic_types)) or "All"

    def fingerprint(self, release: str) -> str:
        """Identify these concepts of the release, whichever entity types they serve."""
        if self.is_whole:
            return release
        return _digest((release, [root for root, _ in self.roots], self.semantic_types))


@dataclass(frozen=True, slots=True)
class BranchChoice:
    in_use: Selection
    """The concepts that serve any type."""
    by_type: tuple[Selection, ...] = ()
    """Where the types' concepts differ: the distinct selections, with each type in one."""

    @property
    def is_whole(self) -> bool:
        return self.in_use.is_whole and not self.by_type

    @property
    def selections(self) -> tuple[Selection, ...]:
        return self.by_type or (self.in_use,)

    @property
    def distinct_types(self) -> tuple[str, ...]:
        """The types with branches to themselves, so that a name there says which type it is of."""
        return tuple(s.types[0] for s in self.by_type if len(s.types) == 1 and not s.is_whole)

    @property
    def description(self) -> str:
        parts = (f"{s.description} for {' and '.join(s.types)}" for s in self.by_type)
        return "; ".join(parts) or self.in_use.description

    def fingerprint(self, release: str) -> str:
        """Identify what linking and detection see of the release."""
        if self.is_whole:
            return release
        parts = sorted((sorted(s.types), s.fingerprint(release)) for s in self.selections)
        return f"{release}+{_digest(parts)[:8]}"

    def as_asked(self, types: Iterable[str]) -> list[Branch]:
        """Return the branches that would make this choice again, for those of the types."""
        wanted = list(types)
        branches = []
        for selection in self.selections:
            own = [name for name in wanted if serves(selection.types, name)]
            for name in own if selection.types else [""]:
                branches += [Branch(root, name) for root, _ in selection.roots]
                branches += [Branch(key, name, True) for key in selection.semantic_types]
        return branches


def describe_root(concept: str, name: str) -> str:
    return f"{name} ({concept})" if name else concept


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
