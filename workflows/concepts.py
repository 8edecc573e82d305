"""Looking concepts up by id, and searching for them by name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.concepts import Concept, serves
from core.identifiers import canonical_id
from db import vocabularies
from db.vocabularies import Vocabulary
from workflows.vocabularies import open_lexicon
from workflows.workspace import Workspace

_LONGEST_QUERY = 300


@dataclass(frozen=True, slots=True)
class SearchHit:
    concept: str
    matched: str


def describe_concepts(
    workspace: Workspace, chosen: Sequence[Vocabulary], ids: Iterable[str]
) -> dict[str, Concept]:
    """An id that the vocabularies lack is missing from the result."""
    wanted = set(ids)
    found: dict[str, Concept] = {}
    with workspace.database.read() as connection:
        for vocabulary in chosen:
            found |= vocabularies.find_concepts(connection, vocabulary.id, wanted - found.keys())
    return found


def name_link(link: Sequence[str] | None, concepts: dict[str, Concept]) -> str:
    if link is None:
        return "Not linked"
    named = (
        f"{concepts[each].name} ({each})" if each in concepts else f"{each} (not in the vocabulary)"
        for each in link
    )
    return " + ".join(named) or "No concept"


def search_concepts(
    workspace: Workspace, chosen: Sequence[Vocabulary], entity_type: str, text: str, limit: int = 12
) -> list[SearchHit]:
    """By id, name or synonym."""
    text = text.strip()[:_LONGEST_QUERY]
    serving = [each for each in chosen if serves(each.types, entity_type)]
    by_id = describe_concepts(workspace, serving, [canonical_id(text)])
    if by_id:
        return [SearchHit(concept.id, concept.name) for concept in by_id.values()]
    matches = open_lexicon(workspace, serving).search(entity_type, text, limit)
    return [SearchHit(match.concept, match.name) for match in matches]
