"""Concepts, and the entity types that a vocabulary serves."""

from collections.abc import Sequence
from dataclasses import dataclass

# The NCBI disease corpus types its mentions by their form; all of them are diseases.
NCBI_COMPOSITE_TYPE = "CompositeMention"
_NCBI_DISEASE_TYPES = {"SpecificDisease", "DiseaseClass", "Modifier", NCBI_COMPOSITE_TYPE}
UNTYPED = "Entity"


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    spelling: str
    """The id as its vocabulary writes it."""
    name: str
    """Empty for a node that is known only from a hierarchy."""
    synonyms: tuple[str, ...] = ()
    alt_ids: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    definition: str = ""


def entity_type(written: str) -> str:
    written = written.strip()
    if written in _NCBI_DISEASE_TYPES or written.casefold() == "disease":
        return "Disease"
    if written.casefold() == "chemical":
        return "Chemical"
    return written or UNTYPED


def same_type(first: str, second: str) -> bool:
    return entity_type(first).casefold() == entity_type(second).casefold()


def serves(types: Sequence[str], wanted: str) -> bool:
    """Whether a vocabulary for `types` serves a type. One for no type in particular serves all."""
    return not types or any(same_type(each, wanted) for each in types)
