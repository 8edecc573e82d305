"""Concepts, and the entity types that a vocabulary serves."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from core.vocabulary.semantic_types import split_type

# The NCBI disease corpus types its mentions by their form; all of them are diseases.
NCBI_COMPOSITE_TYPE = "CompositeMention"
_NCBI_DISEASE_TYPES = {"SpecificDisease", "DiseaseClass", "Modifier", NCBI_COMPOSITE_TYPE}
UNTYPED = "Entity"
ALL_TYPES = "all"
"""Given as a vocabulary's type, it stands for any type that has no vocabulary of its own."""


class Scope(StrEnum):
    EXACT = "exact"
    BROAD = "broad"
    NARROW = "narrow"
    RELATED = "related"


class Atom(NamedTuple):
    """A name as one source gives it."""

    name: str
    source: str
    id: str = ""
    scope: Scope = Scope.EXACT


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    spelling: str
    """The id as its vocabulary writes it."""
    name: str
    """Empty for a node that is known only from a hierarchy, and for a retired id."""
    synonyms: tuple[str, ...] = ()
    """Exact ones alone."""
    alt_ids: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    definition: str = ""
    atoms: tuple[Atom, ...] = ()
    """Where the file tells: each name's origin, and the names that aren't exact."""
    semantic_types: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()

    @classmethod
    def of_atoms(cls, id: str, spelling: str, atoms: Sequence[Atom], **fields: Any) -> "Concept":
        """Build a concept whose preferred name is that of its first exact atom."""
        names = tuple(dict.fromkeys(atom.name for atom in atoms if atom.scope is Scope.EXACT))
        name = names[0] if names else ""
        return cls(id, spelling, name, names[1:], atoms=tuple(dict.fromkeys(atoms)), **fields)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.synonyms) if self.name else ()

    def loose_names(self, scope: Scope) -> list[str]:
        """List its broad, its narrow or its related synonyms."""
        return list(dict.fromkeys(atom.name for atom in self.atoms if atom.scope is scope))


@lru_cache(maxsize=1024)
def entity_type(written: str) -> str:
    written = written.strip()
    if written in _NCBI_DISEASE_TYPES or written.casefold() == "disease":
        return "Disease"
    if written.casefold() == "chemical":
        return "Chemical"
    return split_type(written)[0] or UNTYPED


@lru_cache(maxsize=1024)
def same_type(first: str, second: str) -> bool:
    return entity_type(first).casefold() == entity_type(second).casefold()


def serves(types: Sequence[str], wanted: str) -> bool:
    """Say whether a vocabulary for `types` serves a type. One without types serves all."""
    return not types or any(same_type(served, wanted) for served in types)
