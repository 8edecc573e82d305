"""The reference model's relations. It shares no code with the product."""

from dataclasses import dataclass, field, replace

from tests.workflows.curation.state_machine.corpus import FEVER, RENAL

IMPORTED_ID = 1


@dataclass(frozen=True)
class RelationChange:
    relation: int
    document: str
    holds: bool | None = None
    ends: tuple | None = None
    """Each is a mention's id, or a concept with what its mentions were: id, type and concepts."""
    values: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Said:
    """A relation, as someone sees it."""

    holds: bool = False
    ends: tuple = ()
    values: dict = field(default_factory=dict)
    since: int = 0
    is_decided: bool = False
    is_lost: bool = False
    has_followed: bool = False


def anchored(end, states):
    if isinstance(end, int):
        return end
    having = standing_on(states).items()
    return end, tuple((m, s.type, frozenset(s.concepts)) for m, s in having if end in s.concepts)


def standing_on(states):
    return {m: s for m, s in states.items() if s.is_entity and not s.is_suggestion}


def document_states(reference, document, annotator=None, round=None):
    ids = [m for m, imported in reference.imported.items() if imported.document == document]
    return {mention: reference.state(mention, annotator, round) for mention in ids}


def relations_in(reference, document, annotator=None, round=None):
    """Return the document's relations by id, also those that don't hold."""
    said = {}
    if document == "1":
        imported = {m: s for m, s in reference.imported.items() if s.document == "1" and s.link}
        ends = tuple(anchored(concept, imported) for concept in (FEVER, RENAL))
        said[IMPORTED_ID] = Said(True, ends, {"novel": "No"})
    for action in reference.work(annotator, document, round):
        for change in (change for change in action.relations if change.document == document):
            old = said.get(change.relation, Said())
            values = ({} if change.holds else old.values) | change.values
            said[change.relation] = Said(
                old.holds if change.holds is None else change.holds,
                change.ends or old.ends,
                {name: value for name, value in values.items() if value},
                action.id if change.ends else old.since,
                is_decided=True,
            )
    states = standing_on(document_states(reference, document, annotator, round))
    return {
        relation: _followed(reference, one, states)
        for relation, one in sorted(said.items())
        if one.ends
    }


def shown(relations):
    """Pick what Review lists: one of those that say the same, and each that lost an end."""
    first = {}
    for relation, said in sorted(relations.items(), key=lambda p: (p[1].has_followed, p[0])):
        if said.holds:
            first.setdefault(relation if said.is_lost else said.ends, relation)
    return {relation: relations[relation] for relation in sorted(first.values())}


def _followed(reference, said, states):
    if isinstance(said.ends[0], int):
        return replace(said, is_lost=not set(said.ends) <= states.keys())
    concepts = [concept for concept, _ in said.ends]
    new = [_successor(reference, *end, said.since, states) for end in said.ends]
    ends = tuple(successor or concept for successor, concept in zip(new, concepts, strict=True))
    is_lost = None in new or ends[0] == ends[1]
    return replace(said, ends=ends, is_lost=is_lost, has_followed=list(ends) != concepts)


def _successor(reference, concept, anchors, since, states):
    later = [
        (mention, entity_type, frozenset(link))
        for mention, state in states.items()
        if state.first_link and reference.imported[mention].link is None
        for action, entity_type, link in [state.first_link]
        if action > since and concept in link
    ]
    successors = set()
    for mention, entity_type, old in (*anchors, *later):
        if state := states.get(mention):
            gained = state.concepts - old
            is_swap = (
                entity_type in (state.type, *state.former_types)
                and len(old - state.concepts) == len(gained) == 1
            )
            successors.add(
                concept if concept in state.concepts else min(gained) if is_swap else None
            )
    if not successors or concept in successors:
        is_there = any(concept in state.concepts for state in states.values())
        return concept if is_there or not anchors else None
    return successors.pop() if len(successors) == 1 else None
