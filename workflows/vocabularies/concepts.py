"""Looks concepts up by id, and searches for them by name."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from core.curation.teams import Person
from core.vocabulary.concepts import Concept, serves
from core.vocabulary.identifiers import LOCAL_PREFIX, canonical_id, pasted_id
from db.corpora import mentions
from db.corpora.corpora import Corpus
from db.curation import assignments
from db.vocabularies.vocabularies import Vocabulary, find_concepts, find_headings
from workflows.synonymy.verdicts import additions_to
from workflows.teams import policy
from workflows.teams.policy import Permission
from workflows.vocabularies.vocabularies import open_index, open_lexicon
from workflows.workspace.workspace import Workspace

_LONGEST_QUERY = 300
_STRINGS_SHOWN = 8
_CACHED_CONCEPTS = 10_000


@dataclass(frozen=True, slots=True)
class SearchHit:
    concept: str
    matched: str


@dataclass(frozen=True, slots=True)
class ConceptUse:
    mentions: int
    documents: int
    strings: list[tuple[str, int]]


def describe_concepts(
    workspace: Workspace,
    vocabularies: Sequence[Vocabulary],
    ids: Iterable[str],
    *,
    briefly: bool = False,
) -> dict[str, Concept]:
    """Look concepts up by id, local ones too. An id that the vocabularies lack is left out.

    `briefly` loads only their spellings and preferred names.
    """
    wanted = set(ids)
    concepts: dict[str, Concept] = {}
    for vocabulary in vocabularies:
        concepts |= _find_cached(workspace, vocabulary, wanted - concepts.keys(), briefly)
    for vocabulary in vocabularies if wanted - concepts.keys() else ():
        local = additions_to(workspace, vocabulary).local_concepts
        concepts |= {
            concept_id: local[concept_id]
            for concept_id in (wanted - concepts.keys()) & local.keys()
        }
    return concepts


def concept_name(workspace: Workspace, vocabularies: Sequence[Vocabulary], concept_id: str) -> str:
    """Return nothing for an id that the vocabularies lack."""
    concept = describe_concepts(workspace, vocabularies, [concept_id]).get(concept_id)
    return concept.name if concept else ""


def spelling(concept_id: str, concepts: Mapping[str, Concept]) -> str:
    """Spell an id as its vocabulary does. An alternate id stays the id that it is."""
    concept = concepts.get(concept_id)
    return concept.spelling if concept and concept.id == concept_id else concept_id


def _find_cached(
    workspace: Workspace, vocabulary: Vocabulary, ids: set[str], briefly: bool
) -> dict[str, Concept]:
    """Look concepts up through a cache: a screen asks for much the same ones after each key."""
    find = find_headings if briefly else find_concepts
    cache = workspace.caches.named("headings" if briefly else "concepts", _CACHED_CONCEPTS)
    concepts = {key: cache.get((vocabulary.id, key), default=False) for key in ids}
    if missing := {concept_id for concept_id, concept in concepts.items() if concept is False}:
        stored = workspace.database.query(find, vocabulary.id, missing)
        for concept_id in missing:
            concepts[concept_id] = stored.get(concept_id)
            cache.put((vocabulary.id, concept_id), concepts[concept_id])
    return {concept_id: concept for concept_id, concept in concepts.items() if concept}


def describe_link(link: Sequence[str] | None, concepts: dict[str, Concept]) -> str:
    if link is None:
        return "Not linked"
    named = (
        f"{concepts[key].name} ({key})" if key in concepts else f"{key} (not in the vocabulary)"
        for key in link
    )
    return " + ".join(named) or "No concept"


def search_concepts(
    workspace: Workspace,
    vocabularies: Sequence[Vocabulary],
    entity_type: str | None,
    text: str,
    limit: int = 12,
) -> list[SearchHit]:
    """Search by id, name or synonym, accepted ones too. With no type, search every vocabulary.

    Names are sought in the chosen branches, and an id in the whole release.
    """
    text = text.strip()[:_LONGEST_QUERY]
    serving = [v for v in vocabularies if entity_type is None or serves(v.types, entity_type)]
    if by_id := describe_concepts(workspace, serving, [canonical_id(text), pasted_id(text)]):
        return list({SearchHit(concept.id, concept.name) for concept in by_id.values()})
    lexicon = open_lexicon(workspace, serving)
    indexes = lexicon.all_indexes if entity_type is None else lexicon.indexes(entity_type)
    matches = [match for index in indexes for match in index.nearest(text, limit)]
    scored = [
        (concept, name, score)
        for vocabulary in serving
        for concept, name, score in additions_to(workspace, vocabulary).search(text, limit)
        if is_offered(workspace, vocabulary, entity_type, concept)
    ]
    scored += [(match.concept, match.name, match.score) for match in matches]
    hits: dict[str, SearchHit] = {}
    for concept, name, _ in sorted(scored, key=lambda hit: -round(hit[2], 4)):
        hits.setdefault(concept, SearchHit(concept, name))
    return list(hits.values())[:limit]


def is_offered(
    workspace: Workspace, vocabulary: Vocabulary, entity_type: str | None, concept: str
) -> bool:
    """Say whether the choice of branches lets a concept be proposed for the type, or for any."""
    if vocabulary.branches.is_whole or concept.startswith(f"{LOCAL_PREFIX}:"):
        return True
    if entity_type is None:
        return concept in open_index(workspace, vocabulary)
    return open_lexicon(workspace, [vocabulary]).index_of(entity_type, concept) is not None


def concept_use(
    workspace: Workspace, person: Person, corpus: Corpus, ids: Sequence[str]
) -> ConceptUse:
    """Count a concept's curated links outside blind documents. `ids` are all of its ids."""
    policy.require(person, Permission.VIEW)
    with workspace.database.read() as connection:
        blind = assignments.blind_documents(connection, corpus.id)
        linked = [
            mention
            for mention in mentions.possibly_linked_to(connection, corpus.id, ids)
            if mention.document not in blind and set(mention.label.link or ()) & set(ids)
        ]
    strings = Counter(mention.curated.text for mention in linked).most_common(_STRINGS_SHOWN)
    return ConceptUse(len(linked), len({mention.document for mention in linked}), strings)
