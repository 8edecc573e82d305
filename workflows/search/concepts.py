"""The concepts that a search or a change names: by name or id, and with all of their ids."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import CuralinkError
from core.search.query import NO_CONCEPT
from core.text.words import fold
from core.vocabulary.identifiers import canonical_id, means_no_concept, split_ids
from db.corpora.corpora import Corpus
from db.vocabularies import synonym_verdicts
from db.vocabularies.descendants import Offspring
from db.vocabularies.vocabularies import Vocabulary, current_ids
from workflows.corpora.corpora import corpus_vocabularies
from workflows.project.guidelines import concept_notes, note_on
from workflows.synonymy.verdicts import additions_to
from workflows.vocabularies.concepts import describe_concepts, search_concepts
from workflows.workspace.caches import cached
from workflows.workspace.workspace import Workspace

_LONGEST_ID = 300
_CHOICES_NAMED = 5


@dataclass(frozen=True, slots=True)
class OfferedConcept:
    id: str
    name: str
    """Empty for an id that the vocabularies lack."""
    note: str
    is_exact: bool
    """The text is its id, or one of its names."""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name else f"{self.id} (not in the vocabulary)"


def offered_concepts(
    workspace: Workspace, corpus: Corpus, text: str, entity_type: str | None = None
) -> list[OfferedConcept]:
    """List what a typed name or id may mean, best first. An unknown id is offered as it is."""
    if not (text := text.strip()) or not text.isprintable() or len(text) > _LONGEST_ID:
        return []
    vocabularies, notes = corpus_vocabularies(workspace, corpus), concept_notes(workspace)
    typed = canonical_id(text)
    is_one_word = split_ids(text) == text.split() == [text]
    is_an_id = is_one_word and (":" in typed or text.isdecimal() or not vocabularies)
    if known := describe_concepts(workspace, vocabularies, [typed]).get(typed):
        return [OfferedConcept(known.id, known.name, note_on(notes, typed, known), True)]
    hits = search_concepts(workspace, vocabularies, entity_type, text)
    concepts = describe_concepts(workspace, vocabularies, (hit.concept for hit in hits))
    offers = [
        OfferedConcept(
            hit.concept,
            concept.name,
            note_on(notes, hit.concept, concept),
            fold(hit.matched) == fold(text) or text.startswith("http"),
        )
        for hit in hits
        if (concept := concepts.get(hit.concept))
    ]
    if is_one_word and not any(offer.is_exact for offer in offers):
        unknown = OfferedConcept(typed, "", note_on(notes, typed, None), is_an_id)
        return [unknown] if is_an_id else [*offers, unknown]
    return offers


def named_concept(workspace: Workspace, corpus: Corpus, text: str) -> str:
    """Return the id of the one concept that has this id or name, or refuse."""
    offers = offered_concepts(workspace, corpus, text)
    exact = [offer for offer in offers if offer.is_exact]
    preferred = [offer for offer in exact if fold(offer.name) == fold(text)]
    for choices in (exact, preferred):
        if len(choices) == 1:
            return choices[0].id
    # Nothing but an id has such a form, and a corpus may have ids that no vocabulary has.
    if not exact and offers and not offers[-1].name and any(map(str.isdigit, text)):
        return offers[-1].id
    named = "; ".join(str(offer) for offer in (exact or offers)[:_CHOICES_NAMED] if offer.name)
    problem = "Several concepts are" if exact else "No concept is"
    advice = f"give an id, such as that of {named}" if named else "give its id"
    raise CuralinkError(f"{problem} named {text[:80]!r}; {advice}.")


def searched_concept(workspace: Workspace, corpus: Corpus, text: str) -> str:
    """Give a query's concept, which may be none or "no concept"."""
    return text and (
        NO_CONCEPT if means_no_concept(text) else named_concept(workspace, corpus, text)
    )


def ids_of(
    workspace: Workspace, corpus: Corpus, concept_id: str, *, descendants: bool = False
) -> frozenset[str]:
    """Collect the ids under which mentions may be linked to the concept, or to one below it."""
    return _ids_of(
        workspace, tuple(corpus_vocabularies(workspace, corpus)), concept_id, descendants
    )


@cached(size=16, stamp=lambda workspace, *_: workspace.database.query(synonym_verdicts.last_change))
def _ids_of(
    workspace: Workspace, vocabularies: tuple[Vocabulary, ...], concept_id: str, descendants: bool
) -> frozenset[str]:
    ids = {concept_id}
    if concept := describe_concepts(workspace, vocabularies, ids).get(concept_id):
        ids |= {concept.id, *concept.alt_ids}
    own = {concept.id if concept else concept_id}
    if descendants:
        below = _descendants(workspace, vocabularies, ids)
        ids, own = ids | below[0], own | below[1]
    # An alternate id may also be another concept's own, and then it means that one.
    with workspace.database.read() as connection:
        meant: dict[str, str] = {}
        for vocabulary in reversed(vocabularies):
            meant |= current_ids(connection, vocabulary.id, ids - own)
    return frozenset(ids - {key for key, concept in meant.items() if concept not in own})


def _descendants(
    workspace: Workspace, vocabularies: Sequence[Vocabulary], ids: set[str]
) -> tuple[set[str], set[str]]:
    """Return all the ids of the descendants, and their own ones alone."""
    trees = [
        _offspring(workspace, vocabulary.id)
        for vocabulary in vocabularies
        if describe_concepts(workspace, [vocabulary], ids, briefly=True)
    ]
    # The top of a hierarchy may have no name.
    trees = trees or [_offspring(workspace, vocabulary.id) for vocabulary in vocabularies]
    local = [additions_to(workspace, vocabulary).local_children for vocabulary in vocabularies]
    found: set[str] = set()
    own: set[str] = set()
    level = ids
    while level:
        children = {child for tree in trees for child in tree.children(level)}
        children |= {c.id for made in local for parent in made.keys() & level for c in made[parent]}
        own |= children
        level = children.union(*(tree.alternates(children) for tree in trees)) - found
        found |= level
    return found, own


@cached(size=4, once=True)
def _offspring(workspace: Workspace, release: int) -> Offspring:
    return workspace.database.query(Offspring, release)
